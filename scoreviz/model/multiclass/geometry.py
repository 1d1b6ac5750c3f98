"""The geometry of two and three classes: the plane of score gaps, and the probability simplex.

A gap is a score less the last class's score. A point of the simplex is a row of probabilities.
"""

import math
from functools import lru_cache
from itertools import permutations, product

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.functions import Floats
from scoreviz.model.multiclass.analysis import ClassAnalysis
from scoreviz.model.multiclass.catalogue import ClassLoss, temperature_of
from scoreviz.model.multiclass.loss_link_pair import ClassLossLinkPair
from scoreviz.model.multiclass.simplex import ClassProbabilities, softmax

_SATURATED = 40  # a gap this many times the temperature is as good as infinite to softmax
# The sides of a hinge's optimal face run at multiples of 45°, so each of these meets a corner.
_DIRECTIONS = np.exp(1j * math.pi * (np.arange(8) + 0.5) / 4)
_CURVE_POINTS = 201


def gaps(scores: Floats) -> Floats:
    """Subtract the last score from each of the others."""
    return np.asarray(scores[..., :-1] - scores[..., -1:])


def descent_ray(analysis: ClassAnalysis) -> tuple[Floats, Floats]:
    """Return the start and direction of a ray of gaps on which the risk falls to its infimum."""
    limit = analysis.minimizer.points[0]
    finite = np.isfinite(limit)
    return gaps(np.where(finite, limit, 0.0)), gaps(np.where(finite, 0.0, np.sign(limit)))


def set_members(analysis: ClassAnalysis, far: float) -> Floats:
    """Return minimizers whose convex hull is the whole set, cut off where scores fall by `far`."""
    best = analysis.minimizer
    alone = np.eye(analysis.scene.count)[list(best.falling)]
    falls = far * np.array(list(product((0, 1), repeat=len(alone)))) @ alone
    return np.concatenate([point - falls for point in best.points])


def set_corners(analysis: ClassAnalysis, far: float) -> Floats:
    """Return the gaps at the corners of `set_members` for three classes, in order round the set."""
    members = gaps(set_members(analysis, far))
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
def rescaled(reports: Floats) -> Floats:
    """Scale each row to add up to 1. A row with an entry outside [0, 1] becomes NaN."""
    possible = ((reports >= 0) & (reports <= 1)).all(axis=-1, keepdims=True)
    return np.where(possible, reports / reports.sum(axis=-1, keepdims=True), np.nan)


@np.errstate(all="ignore")
def two_class_risk(analysis: ClassAnalysis, gap: Floats) -> Floats:
    """Return the risk at each value of score A − score B, under the shift of least risk."""
    loss, masses = analysis.loss, analysis.eta * analysis.pair.weights
    losses = loss.value(loss.optimally_shifted(np.c_[gap, np.zeros(len(gap))]))
    return np.asarray(losses[:, masses > 0] @ masses[masses > 0])


@lru_cache(maxsize=8)
def two_class_reports(pair: ClassLossLinkPair) -> tuple[Floats, Floats]:
    """Return class A's true probability from 0 to 1 and its reported one, with NaN at a jump."""
    true = np.linspace(0, 1, _CURVE_POINTS)
    reported = pair.read(pair.best(np.c_[true, 1 - true]))[:, 0]
    if pair.loss.needs_majority:
        tie = pair.weights[1] / pair.weights.sum()
        reported[np.abs(true - tie) < true[1]] = np.nan
    return true, np.where(np.isfinite(reported), reported, np.nan)


_GRID_POINTS = 61  # a side


def risk_surface(
    analysis: ClassAnalysis, view: View, points: int = _GRID_POINTS
) -> tuple[Floats, ...]:
    """Return a grid's x and y gaps, and a row of risks for each y, under the best shift."""
    x, y, losses = _losses_on_grid(analysis.loss, view, points)
    masses = analysis.eta * analysis.pair.weights
    with np.errstate(over="ignore"):
        return x, y, losses[..., masses > 0] @ masses[masses > 0]


@lru_cache(maxsize=8)
@np.errstate(all="ignore")
def _losses_on_grid(loss: ClassLoss, view: View, points: int) -> tuple[Floats, Floats, Floats]:
    x, y = np.linspace(view.left, view.right, points), np.linspace(view.bottom, view.top, points)
    scores = np.stack([*np.meshgrid(x, y), np.zeros((points, points))], axis=-1)
    return x, y, loss.value(loss.optimally_shifted(scores))


_CORNERS = np.eye(3)
STEPS = 13  # of the lattice of arrows. It is odd, so that no point has a class at exactly ½
_OUTLINE_POINTS = 30  # on each side
_LEAST_AREA = 1e-14  # of a polygon that is more than rounding


@lru_cache(maxsize=32)
def link_field(pair: ClassLossLinkPair) -> tuple[Floats, Floats]:
    """Return a lattice's inner points and what the link reports at each. No link gives none."""
    inner = [(a, b, STEPS - a - b) for a in range(1, STEPS) for b in range(1, STEPS - a)]
    true = np.array(inner) / STEPS
    if not pair.has_link:
        return true[:0], true[:0]
    return true, pair.read(pair.best(true))


@lru_cache(maxsize=32)
def failure_region(pair: ClassLossLinkPair) -> tuple[Floats, ...]:
    """Return disjoint convex polygons that cover the η whose Bayes class is not recovered."""
    masses = _CORNERS * pair.weights  # row k gives class k's weighted probability, unscaled
    majority = 2 * masses - pair.weights
    pieces = [clip_polygon(_CORNERS, -majority)] if pair.loss.needs_majority else []
    for likeliest, leader in permutations(range(3), 2):
        leads = majority[[leader]] if pair.loss.needs_majority else masses[leader] - masses
        pieces.append(clip_polygon(_CORNERS, np.vstack([_CORNERS[likeliest] - _CORNERS, leads])))
    return tuple(piece for piece in pieces if _area(piece) > _LEAST_AREA)


@lru_cache(maxsize=32)
def attained_outline(pair: ClassLossLinkPair) -> Floats | None:
    """Return the closed curve outside which the minimizer is unattained, if there is one."""
    if not pair.loss.bounded:
        return None
    along = np.linspace(0, 1, _OUTLINE_POINTS)[:, None]
    edge = np.vstack([(1 - along) * _CORNERS[k - 1] + along * _CORNERS[k] for k in range(3)])
    return ClassProbabilities.normalized(softmax(edge) / pair.weights).p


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
