"""What a drag or an arrow key does to η."""

import math
from fractions import Fraction

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.multiclass.scene import ClassScene
from scoreviz.model.multiclass.vectors import Vector
from scoreviz.plotting.layout.navigation import snapped
from scoreviz.plotting.registry import Drag, Grip
from scoreviz.workspaces.multiclass.plots.triangle import CORNERS, shares_at

_PULL = 0.014  # of the view's width: how near an edge or a landmark takes η onto it
_STEP = Fraction(1, 100)
_LANDMARKS = ((1, 1, 1), (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0), (1, 0, 1), (0, 1, 1))
_PLACES = np.array([np.dot(ratio, CORNERS) / sum(ratio) for ratio in _LANDMARKS])
_GRIDS = (1000, 10_000)
_PLACES_ACROSS = 80  # the fewest values of η across the view


def _pattern(eta: Vector) -> list[int]:
    """The order of the classes, with its ties and its zeros."""
    ranks = sorted({Fraction(0), *eta})
    return [ranks.index(share) for share in eta]


def slid(scene: ClassScene, index: int, share: Fraction) -> ClassScene:
    """As `with_share`, but the others are rounded unless that would make or break a tie or a 0."""
    exact = scene.with_share(index, min(max(share, Fraction(0)), Fraction(1)))
    for grid in _GRIDS:
        rounded = exact.dragged_to(map(float, exact.eta), grid)
        if rounded.eta[index] == exact.eta[index] and _pattern(rounded.eta) == _pattern(exact.eta):
            return rounded
    return exact


def _in_triangle(scene: ClassScene, x: float, y: float, view: View) -> ClassScene:
    place, pull, shares = np.array([x, y]), _PULL * view.width, shares_at(x, y)
    if shares.min() < pull:  # near an edge or beyond it: take that edge's nearest point
        first, second = np.delete(np.arange(3), shares.argmin())
        along = np.clip((place - CORNERS[first]) @ (CORNERS[second] - CORNERS[first]), 0, 1)
        shares = np.zeros(3)
        shares[[first, second]] = 1 - along, along
        place = shares @ CORNERS
    distances = np.hypot(*(_PLACES - place).T)
    if distances.min() < pull:
        return scene.changed(eta=":".join(map(str, _LANDMARKS[distances.argmin()])))
    digits = max(math.ceil(math.log10(_PLACES_ACROSS / view.width)), 2)
    return scene.dragged_to(shares, 10**digits)


def _to_point(scene: ClassScene, x: float, y: float, view: View) -> ClassScene:
    if scene.count == 3:
        return _in_triangle(scene, x, y, view)
    return slid(scene, 0, snapped(x, view.width))


def stepped_up(scene: ClassScene, steps: int, _view: View | None = None) -> ClassScene:
    """Toward class A, or away from it."""
    return slid(scene, 0, (round(scene.eta[0] / _STEP) + steps) * _STEP)


def stepped_across(scene: ClassScene, steps: int, _view: View | None = None) -> ClassScene:
    """In the triangle, from class B to class C."""
    if scene.count != 3:
        return stepped_up(scene, steps)
    a, b, c = scene.eta
    moved = min(max(steps * _STEP, -c), b)
    return scene.changed(eta=(a, b - moved, c + moved))


def _to_bar(scene: ClassScene, x: float, y: float, view: View) -> ClassScene:
    return slid(scene, min(max(round(x), 1), scene.count) - 1, snapped(y, 2 * view.height))


ETA = Drag[ClassScene]("move η", _to_point, stepped_across, stepped_up)
BAR = Drag[ClassScene]("set a class's probability", _to_bar, stepped_up)
CLASS = Grip[ClassScene]("move its class", lambda scene, k, x, _: slid(scene, k, snapped(x, 2)))
