"""Places and paths in the simplex. Its triangle has B at (0, 0), C at (1, 0) and A above."""

import math
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

import numpy as np

from scoreviz.model.functions import Floats
from scoreviz.model.multiclass.scene import ClassScene
from scoreviz.model.multiclass.vectors import Vector

_GRIDS = (1000, 10_000)
HEIGHT = math.sqrt(3) / 2

CORNERS = np.array([[0.5, HEIGHT], [0.0, 0.0], [1.0, 0.0]])


def shares_at(x: float, y: float) -> Floats:
    """Return the probabilities of A, B and C at a place. Off the triangle, some are negative."""
    a = y / HEIGHT
    return np.array([a, 1 - x - a / 2, x - a / 2])


def nearest_on_edge(place: Floats, absent: int) -> Floats:
    """Return the probabilities nearest to a place, on the edge where class `absent` has none."""
    first, second = np.delete(np.arange(3), absent)
    along = np.clip((place - CORNERS[first]) @ (CORNERS[second] - CORNERS[first]), 0, 1)
    shares = np.zeros(3)
    shares[[first, second]] = 1 - along, along
    return shares


def _pattern(eta: Vector) -> list[int]:
    """Return the order of the classes, with its ties and its zeros."""
    ranks = sorted({Fraction(0), *eta})
    return [ranks.index(share) for share in eta]


def with_rounded_share(scene: ClassScene, index: int, share: Fraction) -> ClassScene:
    """Set one class's probability, and round the others if that keeps their ties and zeros."""
    exact = scene.with_share(index, min(max(share, Fraction(0)), Fraction(1)))
    for grid in _GRIDS:
        rounded = exact.dragged_to(map(float, exact.eta), grid)
        if rounded.eta[index] == exact.eta[index] and _pattern(rounded.eta) == _pattern(exact.eta):
            return rounded
    return exact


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
