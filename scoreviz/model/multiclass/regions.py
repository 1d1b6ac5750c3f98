"""What a setup does over the whole simplex of three classes. Points are rows of probabilities."""

from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from scoreviz.model.functions import Floats
from scoreviz.model.multiclass.loss_link_pair import ClassLossLinkPair
from scoreviz.model.multiclass.shares import Shares, softmax

_CORNERS = np.eye(3)
_STEPS = 11  # of the lattice of arrows. It is odd, so that no point has a class at exactly ½
_OUTLINE_POINTS = 30  # on each side
_LEAST_AREA = 1e-14  # of a polygon that is more than rounding


class Field(NamedTuple):
    """Each row of `true` is reported as that row of `reported`, which may be off the simplex."""

    true: Floats
    reported: Floats


@lru_cache(maxsize=32)
def link_field(pair: ClassLossLinkPair, steps: int = _STEPS) -> Field:
    """At the inner points of a lattice. It is empty if there is no link."""
    inner = [(a, b, steps - a - b) for a in range(1, steps) for b in range(1, steps - a)]
    true = np.array(inner) / steps
    if not pair.readable:
        return Field(true[:0], true[:0])
    return Field(true, pair.read(pair.best(true)))


@lru_cache(maxsize=32)
def failure_region(pair: ClassLossLinkPair) -> tuple[Floats, ...]:
    """Convex polygons, which do not overlap, of the η whose likeliest class is not recovered."""
    masses = _CORNERS * pair.weights  # row k gives class k's weighted probability, unscaled
    majority = 2 * masses - pair.weights
    pieces = [_where(-majority)] if pair.loss.needs_majority else []
    for likeliest, leader in permutations(range(3), 2):
        leads = majority[[leader]] if pair.loss.needs_majority else masses[leader] - masses
        pieces.append(_where(np.vstack([_CORNERS[likeliest] - _CORNERS, leads])))
    return tuple(piece for piece in pieces if _area(piece) > _LEAST_AREA)


@lru_cache(maxsize=32)
def attained_outline(pair: ClassLossLinkPair) -> Floats | None:
    """The closed curve outside which the minimizer is unattained, if that is not the edge."""
    if not pair.loss.bounded:
        return None
    along = np.linspace(0, 1, _OUTLINE_POINTS)[:, None]
    edge = np.vstack([(1 - along) * _CORNERS[k - 1] + along * _CORNERS[k] for k in range(3)])
    return Shares.in_proportion(softmax(edge) / pair.weights).p


def _where(conditions: Floats) -> Floats:
    """The polygon in which η · row ≥ 0 for every row, by Sutherland and Hodgman's clipping."""
    polygon = _CORNERS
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
    """As a share of the simplex."""
    x, y = polygon[:, 0], polygon[:, 1]
    return abs(float(x @ np.roll(y, 1) - y @ np.roll(x, 1)))
