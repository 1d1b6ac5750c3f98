"""Lists the places that a label could take, and finds which of them are free.

What a label must avoid is held as closely spaced dots. Lengths are in ems.
"""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoreviz.core.view import View
from scoreviz.model.functions import Floats
from scoreviz.plotting.layout.frame import Box, locate
from scoreviz.plotting.layout.patches import outlines_of
from scoreviz.plotting.mark_style import OUTLINES, SOLIDS, TEXTURES
from scoreviz.plotting.marks import Area, Arrows, Curve, Guide, Mark, Point, Role, Scatter, drawable

SPACING = 0.25  # between the dots of a line
_CLEARANCE = 0.24  # between a label's box and any dot
_BAR_EDGE = 0.15  # how much farther than a line's the edges of a thick bar lie
_TILES = 6  # to the em, in the table that counts dots
NO_DOTS = np.empty((2, 0))
_OUTLINED = SOLIDS | {Role.FLIP}  # areas that text keeps off
# From a label's box to what it names: beside it, on a short leader, and on a long one.
_POINT_GAPS = ((0.8, 1.1, 1.5), (2.0, 2.7, 3.5), (4.5, 6, 8, 10, 13, 16))
_CURVE_GAPS = ((0.45, 0.7), (1.2, 1.8, 2.6), (3.5, 4.5, 6, 8, 11))
_PINNED_GAPS = (0.35, 0.95, 1.2)  # the larger ones clear a marker
_LEANS = np.array([0, -0.13, 0.13])  # radians off its direction, to clear a neighbour
_GAP_COST = 2.0  # for each em
_DETOUR_COST = 0.25  # for each em between a curve's label and where it would like to be
_SIDE_COST = 0.3  # for lying straight below a point, and not straight above
_SQUARENESS = 3  # how soon a slanting direction meets a box at its corner
_MOST_FEET = 80
_ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_AROUND = np.array([np.sin(_ANGLES), -np.cos(_ANGLES)])
_GRID = np.array(np.meshgrid(np.linspace(0, 1, 17), np.linspace(0, 1, 17))).reshape(2, -1)

Segment = tuple[float, float, float, float]


def _along(x: Floats, y: Floats) -> Floats:
    """Return evenly spaced dots on a path with gaps. Row 0 is x, and row 1 is y."""
    if len(x) < 2:
        return NO_DOTS
    travelled = np.zeros(len(x))
    travelled[1:] = np.fmax(np.hypot(x[1:] - x[:-1], y[1:] - y[:-1]), 0).cumsum()
    even = np.arange(SPACING / 4, travelled[-1], SPACING)
    return np.array([np.interp(even, travelled, x), np.interp(even, travelled, y)])


def segment_dots(segment: Iterable[float]) -> Floats:
    """Return evenly spaced dots on a segment, given by the x and y of each end."""
    x, y, end_x, end_y = segment
    length = math.hypot(end_x - x, end_y - y)
    if not math.isfinite(length):
        return NO_DOTS
    steps = int(length / SPACING) + 1
    shares = np.arange(steps + 1) / steps
    return np.array([x + shares * (end_x - x), y + shares * (end_y - y)])


def crosses(segment: Segment | None, box: Box) -> bool:
    """Return whether there is a segment, and it comes within the clearance of a box."""
    if segment is None:
        return False
    (x, y, end_x, end_y), near = segment, box.grown(_CLEARANCE, _CLEARANCE)
    run, fall = end_x - x, end_y - y
    if not near.overlaps(Box(min(x, end_x), min(y, end_y), abs(run), abs(fall))):
        return False
    # It can now miss the box only by leaving all four corners on one side.
    aside = run * (near.top + near.height / 2 - y) - fall * (near.left + near.width / 2 - x)
    return 2 * abs(aside) <= abs(run) * near.height + abs(fall) * near.width


_MARKER_DOTS = {
    shape: _along(*np.array([*outline, outline[0]]).T) * [[1], [-1]]
    for shape, outline in OUTLINES.items()
}


def dots_of(mark: Mark, view: View, axes: Box) -> Floats:
    """Return the dots of a mark. A texture or a pale area has none, since text may lie on it."""
    if mark.role in TEXTURES:
        return NO_DOTS
    if isinstance(mark, Arrows):
        return np.hstack([NO_DOTS, *(_along(*each.T) for each in outlines_of(mark, view, axes))])
    if isinstance(mark, Point):
        centre = np.array(locate(mark.x, mark.y, view, axes))[:, None]
        return np.asarray(_MARKER_DOTS[mark.shape] + centre)
    if isinstance(mark, Scatter):
        return np.array(locate(*drawable(mark, view), view, axes))
    if isinstance(mark, Guide):
        dots = segment_dots(outlines_of(mark, view, axes).ravel().tolist())
        thick = mark.role in (Role.SET, Role.CHOSEN_SET)
        return np.hstack([dots - _BAR_EDGE, dots + _BAR_EDGE]) if thick else dots
    if isinstance(mark, Curve) or (isinstance(mark, Area) and mark.role in _OUTLINED):
        x, y = dots = _along(*locate(*drawable(mark, view), view, axes))
        across = np.abs(x - (axes.left + axes.width / 2)) <= axes.width / 2 + SPACING
        down = np.abs(y - (axes.top + axes.height / 2)) <= axes.height / 2 + SPACING
        return dots[:, across & down]
    return NO_DOTS


def distances(dots: Floats, centres: Floats, half: Floats) -> Floats:
    """Return the distances to the nearest dot from the boxes' centres, and from their edges."""
    (x, y), (across, down) = centres.astype(np.float32)[..., None], dots.astype(np.float32)
    across, down, (wide, tall) = np.abs(across - x), np.abs(down - y), half.ravel().tolist()
    gaps = (across, down), (np.maximum(across - wide, 0), np.maximum(down - tall, 0))
    return np.sqrt([(a * a + d * d).min(axis=1, initial=np.inf) for a, d in gaps], dtype=float)


class Obstacles:
    """Tests boxes against the dots of everything that is drawn on one pair of axes."""

    def __init__(self, axes: Box, dots: Iterable[Floats]) -> None:
        self._dots = np.concatenate([NO_DOTS, *dots], axis=1)
        self._x, self._y = self._dots
        self._corner = np.array([[axes.left - 1], [axes.top - 1]])
        self._last_tile = (np.array([[axes.width + 2], [axes.height + 2]]) * _TILES).astype(np.intp)

    def touch(self, box: Box) -> bool:
        """Return whether any dot is within the clearance of this box."""
        left, top, width, height = box
        ys = self._y[np.abs(self._x - (left + width / 2)) < width / 2 + _CLEARANCE]
        return bool(np.count_nonzero(np.abs(ys - (top + height / 2)) < height / 2 + _CLEARANCE))

    def clear(self, centres: Floats, half: Floats) -> NDArray[np.bool_]:
        """Return which of many boxes touch nothing. A near miss may count as touching."""
        left, top = self._tiles(centres - half - _CLEARANCE)
        right, bottom = self._tiles(centres + half + _CLEARANCE) + 1
        sums = self._sums
        inside = sums[right, bottom] - sums[left, bottom] - sums[right, top] + sums[left, top]
        return np.asarray(inside == 0)

    def _tiles(self, places: Floats) -> NDArray[np.intp]:
        tiles = np.minimum(np.maximum((places - self._corner) * _TILES, 0), self._last_tile)
        return np.asarray(tiles, dtype=np.intp)

    @cached_property
    def _sums(self) -> NDArray[np.int32]:
        """A summed-area table, counting the occupied tiles above and left of each tile."""
        occupied = np.zeros(self._last_tile[:, 0] + 2, dtype=np.int32)
        across, down = self._tiles(self._dots) + 1
        occupied[across, down] = 1
        return occupied.cumsum(axis=0, dtype=np.int32).cumsum(axis=1, dtype=np.int32)


class Spots(NamedTuple):
    """Candidate places for a label. Each array has one column for each place."""

    centres: Floats
    feet: Floats  # the point that the label stands off from
    costs: Floats


def _standing_off(
    feet: Floats, directions: Floats, costs: Floats, gaps: tuple[float, ...], half: Floats
) -> Spots:
    touching = feet + np.clip(_SQUARENESS * directions, -1, 1) * half
    steps = np.array(gaps)[:, None]  # a row of places for each gap
    centres = touching[:, None] + steps * directions[:, None]
    feet = feet[:, None] + np.zeros(centres.shape)
    return Spots(centres.reshape(2, -1), feet.reshape(2, -1), (costs + _GAP_COST * steps).ravel())


def around(point: Floats, half: Floats, reach: int) -> Spots:
    """Return places around a point, at the gaps `_POINT_GAPS[reach]`."""
    costs = _SIDE_COST * (1 + _AROUND[1]) / 2
    return _standing_off(point, _AROUND, costs, _POINT_GAPS[reach], half)


def toward(point: Floats, across: float, up: float, half: Floats) -> Spots:
    """Return places close to a point, in about this direction."""
    angles = np.arctan2(across, up) + _LEANS
    ways = np.array([np.sin(angles), -np.cos(angles)])
    return _standing_off(point, ways, np.abs(_LEANS), _PINNED_GAPS, half)


def beside(dots: Floats, preferred: Floats, half: Floats, reach: int) -> Spots:
    """Return places on both sides of a curve, cheapest near `preferred`."""
    step = dots.shape[1] // _MOST_FEET + 1
    feet, (across, down) = dots[:, :-1:step], np.diff(dots)[:, ::step]
    normals = np.array([down, -across]) / np.maximum(np.hypot(across, down), 1e-9)
    feet, normals = np.concatenate([feet, feet], 1), np.concatenate([normals, -normals], 1)
    spots = _standing_off(feet, normals, np.zeros(feet.shape[1]), _CURVE_GAPS[reach], half)
    return spots._replace(costs=spots.costs + _DETOUR_COST * np.hypot(*(spots.centres - preferred)))


def between(first: Floats, last: Floats, preferred: Floats) -> Spots:
    """Return places all over a rectangle, cheapest near `preferred`. An inverted one has none."""
    centres = np.hstack([np.clip(preferred, first, last), first + _GRID * (last - first)])
    if (last < first).any():
        centres = centres[:, :0]
    return Spots(centres, centres, np.hypot(*(centres - preferred)))
