"""The geometry of the plane of score gaps and of the probability simplex, mostly for three classes.

A gap is a score less the last class's score. A point of the simplex is a row of probabilities, and
its place in the triangle is that row times `CORNERS`.
"""

import math
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise, permutations

import numpy as np

from scoreviz.model.functions import Floats
from scoreviz.model.multiclass.analysis import ClassAnalysis, ClassLossLinkPair
from scoreviz.model.multiclass.catalogue import ClassLoss, temperature_of
from scoreviz.model.multiclass.scene import ClassScene, Vector
from scoreviz.model.multiclass.simplex import normalized, softmax

HEIGHT = math.sqrt(3) / 2
CORNERS = np.array([[0.5, HEIGHT], [0.0, 0.0], [1.0, 0.0]])  # of A, B and C
STEPS = 13  # of the lattice of arrows. It is odd, so that no point has a class at exactly ½
_CERTAIN = np.eye(3)  # the corners as probabilities
_SATURATED = 40  # a gap this many times the temperature is as good as infinite to softmax
# The sides of a hinge's optimal face run at multiples of 45°, so each of these meets a corner.
_DIRECTIONS = np.exp(1j * math.pi * (np.arange(8) + 0.5) / 4)
_CURVE_POINTS = 201
_OUTLINE_POINTS = 30  # on each side
_LEAST_AREA = 1e-14  # of a polygon that is more than rounding


def gaps(scores: Floats) -> Floats:
    """Subtract the last score from each of the others."""
    return np.asarray(scores[..., :-1] - scores[..., -1:])


def descent_ray(analysis: ClassAnalysis) -> tuple[Floats, Floats]:
    """Return the start and direction of a ray of gaps on which the risk falls to its infimum."""
    limit = analysis.minimizer.points[0]
    finite = np.isfinite(limit)
    return gaps(np.where(finite, limit, 0.0)), gaps(np.where(finite, 0.0, np.sign(limit)))


def set_corners(analysis: ClassAnalysis, far: float) -> Floats:
    """Return the gaps at a set's corners in order round it, cut off where scores fall by `far`."""
    members = gaps(analysis.minimizer.vertices(far))
    outermost = (members @ [_DIRECTIONS.real, _DIRECTIONS.imag]).argmax(axis=0)
    return members[list(dict.fromkeys(outermost.tolist()))]


def set_image(analysis: ClassAnalysis) -> Floats:
    """Return the corners of the minimizer set's image under softmax, for three classes.

    Along a side of the set only one score moves, and softmax turns that into a straight line.
    """
    far = _SATURATED * max(float(temperature_of(analysis.scene.link)), 1)
    corners = set_corners(analysis, far)
    return analysis.pair.read(np.c_[corners, np.zeros(len(corners))])


@np.errstate(all="ignore")
def risk_on_grid(analysis: ClassAnalysis, points: int, *ranges: tuple[float, float]) -> Floats:
    """Return the risk under the best shift, at this many points across the range of each gap.

    The first gap changes along a row.
    """
    masses = analysis.eta * analysis.pair.weights
    return _losses_on_grid(analysis.loss, points, *ranges)[..., masses > 0] @ masses[masses > 0]


@lru_cache(maxsize=8)
def _losses_on_grid(loss: ClassLoss, points: int, *ranges: tuple[float, float]) -> Floats:
    grids = np.meshgrid(*(np.linspace(*ends, points) for ends in ranges))
    return loss.value(loss.optimally_shifted(np.stack([*grids, np.zeros_like(grids[0])], axis=-1)))


def two_class_reports(pair: ClassLossLinkPair) -> tuple[Floats, Floats]:
    """Return class A's true probability from 0 to 1 and its reported one, with NaN at a jump."""
    true = np.linspace(0, 1, _CURVE_POINTS)
    reported = pair.read(pair.best(np.c_[true, 1 - true]))[:, 0]
    if pair.loss.needs_majority:
        tie = pair.weights[1] / pair.weights.sum()
        reported[np.abs(true - tie) < true[1]] = np.nan
    return true, np.where(np.isfinite(reported), reported, np.nan)


@np.errstate(all="ignore")
def rescaled(reports: Floats) -> Floats:
    """Scale each row to add up to 1. A row with an entry outside [0, 1] becomes NaN."""
    possible = ((reports >= 0) & (reports <= 1)).all(axis=-1, keepdims=True)
    return np.where(possible, normalized(reports), np.nan)


def link_field(pair: ClassLossLinkPair) -> tuple[Floats, Floats]:
    """Return a lattice's inner points, and what the link, which must exist, reports at each."""
    inner = [(a, b, STEPS - a - b) for a in range(1, STEPS) for b in range(1, STEPS - a)]
    true = np.array(inner) / STEPS
    return true, pair.read(pair.best(true))


def failure_region(pair: ClassLossLinkPair) -> tuple[Floats, ...]:
    """Return disjoint convex polygons that cover the η whose Bayes class is not recovered."""
    masses = _CERTAIN * pair.weights  # row k gives class k's weighted probability, unscaled
    majority = 2 * masses - pair.weights
    pieces = [clip_polygon(_CERTAIN, -majority)] if pair.loss.needs_majority else []
    for likeliest, leader in permutations(range(3), 2):
        leads = majority[[leader]] if pair.loss.needs_majority else masses[leader] - masses
        pieces.append(clip_polygon(_CERTAIN, np.vstack([_CERTAIN[likeliest] - _CERTAIN, leads])))
    return tuple(piece for piece in pieces if _area(piece) > _LEAST_AREA)


def attained_outline(pair: ClassLossLinkPair) -> Floats:
    """Return the closed curve outside which a bounded loss's minimizer is unattained."""
    along = np.linspace(0, 1, _OUTLINE_POINTS)[:, None]
    edge = np.vstack([(1 - along) * _CERTAIN[k - 1] + along * _CERTAIN[k] for k in range(3)])
    return normalized(softmax(edge) / pair.weights)


def clip_polygon(polygon: Floats, conditions: Floats) -> Floats:
    """Return the part of a polygon in which point · row ≥ 0 for every row (Sutherland–Hodgman)."""
    for condition in conditions:
        values, kept = polygon @ condition, []
        for k, point in enumerate(polygon):
            before, now = values[k - 1], values[k]
            if before * now < 0:
                kept.append(polygon[k - 1] + (point - polygon[k - 1]) * before / (before - now))
            if now >= 0:
                kept.append(point)
        polygon = np.reshape(kept, (-1, 3))
    return polygon


def _area(polygon: Floats) -> float:
    """Return a polygon's area as a share of the simplex."""
    x, y = polygon[:, 0], polygon[:, 1]
    return abs(float(x @ np.roll(y, 1) - y @ np.roll(x, 1)))


def shares_near(place: Floats, pull: float) -> Floats:
    """Return the probabilities at a place, or on an edge if it is within `pull` of it or beyond."""
    x, a = place[0], place[1] / HEIGHT
    shares = np.array([a, 1 - x - a / 2, x - a / 2])
    if shares.min() >= pull:
        return shares
    first, second = np.delete(np.arange(3), shares.argmin())
    along = np.clip((place - CORNERS[first]) @ (CORNERS[second] - CORNERS[first]), 0, 1)
    return np.asarray((1 - along) * _CERTAIN[first] + along * _CERTAIN[second])


@lru_cache(maxsize=8)
def tour(count: int, steps: int) -> tuple[Vector, ...]:
    """Return a path from the centre toward A, B, C and A, and back, with `steps` a leg."""
    leaning = [4 * count + 4, 3, *[1] * (count - 2)]
    turns = [*range(min(count, 3)), 0]
    ratios = [[1] * count, *(leaning[-k:] + leaning[:-k] for k in turns), [1] * count]
    stops = [ClassScene().changed(eta=ratio) for ratio in ratios]
    path = []
    for start, end in pairwise(stops):
        path.append(start.eta)
        for share in (Fraction(step, steps) for step in range(1, steps)):
            between = (a + share * (b - a) for a, b in zip(start.eta, end.eta, strict=True))
            path.append(start.dragged_to(map(float, between)).eta)
    return tuple(path)
