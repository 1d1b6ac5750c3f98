"""Represents what a label must avoid as closely spaced dots. Lengths are in ems."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from scoreviz.core.view import View
from scoreviz.model.functions import Floats
from scoreviz.plotting.layout.clipping import arrow_outlines
from scoreviz.plotting.layout.frame import Box, locate
from scoreviz.plotting.mark_style import OUTLINES, SOLIDS, TEXTURES
from scoreviz.plotting.marks import (
    Area,
    Arrows,
    Curve,
    Guide,
    Mark,
    Point,
    Role,
    Scatter,
    drawable,
    guide_ends,
)

SPACING = 0.25  # between the dots of a line
CLEARANCE = 0.24  # between a label's box and any dot
_BAR_EDGE = 0.15  # how much farther than a line's the edges of a thick bar lie
_TILES = 6  # to the em, in the table that counts dots
_NO_DOTS = np.empty((2, 0))
_OUTLINED = SOLIDS | {Role.FLIP}  # areas that text keeps off

Segment = tuple[float, float, float, float]


def _along(x: Floats, y: Floats) -> Floats:
    """Return evenly spaced dots on a path with gaps. Row 0 is x, and row 1 is y."""
    if len(x) < 2:
        return _NO_DOTS
    travelled = np.zeros(len(x))
    travelled[1:] = np.fmax(np.hypot(x[1:] - x[:-1], y[1:] - y[:-1]), 0).cumsum()
    even = np.arange(SPACING / 4, travelled[-1], SPACING)
    return np.array([np.interp(even, travelled, x), np.interp(even, travelled, y)])


def segment_dots(segment: Segment) -> Floats:
    """Return evenly spaced dots on a segment."""
    x, y, end_x, end_y = segment
    length = math.hypot(end_x - x, end_y - y)
    if not math.isfinite(length):
        return _NO_DOTS
    steps = int(length / SPACING) + 1
    shares = np.arange(steps + 1) / steps
    return np.array([x + shares * (end_x - x), y + shares * (end_y - y)])


def crosses(segment: Segment, box: Box) -> bool:
    """Return whether a segment comes within the clearance of a box."""
    x, y, end_x, end_y = segment
    first, last = 0.0, 1.0
    for start, run, low, high in (
        (x, end_x - x, box.left, box.right),
        (y, end_y - y, box.top, box.bottom),
    ):
        low, high = low - CLEARANCE - start, high + CLEARANCE - start
        if run:
            enters, leaves = sorted((low / run, high / run))
            first, last = max(first, enters), min(last, leaves)
        elif not low < 0 < high:
            return False
    return first < last


_MARKER_DOTS = {
    shape: _along(*np.array([*outline, outline[0]]).T) * [[1], [-1]]
    for shape, outline in OUTLINES.items()
}


def dots_of(mark: Mark, view: View, axes: Box) -> Floats:
    """Return the dots of a mark. A texture or a pale area has none, since text may lie on it."""
    if mark.role in TEXTURES:
        return _NO_DOTS
    if isinstance(mark, Arrows):
        return np.hstack(
            [_NO_DOTS, *(_along(*each.T) for each in arrow_outlines(mark, view, axes))]
        )
    if isinstance(mark, Point):
        centre = np.array(locate(mark.x, mark.y, view, axes))[:, None]
        return np.asarray(_MARKER_DOTS[mark.shape] + centre)
    if isinstance(mark, Scatter):
        return np.array(locate(*drawable(mark, view), view, axes))
    if isinstance(mark, Guide):
        start, end = (locate(x, y, view, axes) for x, y in guide_ends(mark, view))
        dots = segment_dots((*start, *end))
        thick = mark.role in (Role.SET, Role.CHOSEN_SET)
        return np.hstack([dots - _BAR_EDGE, dots + _BAR_EDGE]) if thick else dots
    if isinstance(mark, Curve) or (isinstance(mark, Area) and mark.role in _OUTLINED):
        x, y = dots = _along(*locate(*drawable(mark, view), view, axes))
        across = np.abs(x - (axes.left + axes.width / 2)) <= axes.width / 2 + SPACING
        down = np.abs(y - (axes.top + axes.height / 2)) <= axes.height / 2 + SPACING
        return dots[:, across & down]
    return _NO_DOTS


def distances(dots: Floats, centres: Floats, half: Floats) -> Floats:
    """Return the distance from each box, given by centre and half size, to the nearest dot."""
    across = np.maximum(np.abs(dots[0] - centres[0][:, None]) - half[0], 0)
    down = np.maximum(np.abs(dots[1] - centres[1][:, None]) - half[1], 0)
    nearest: Floats = np.sqrt((across * across + down * down).min(axis=1, initial=np.inf))
    return nearest


class Obstacles:
    """Tests boxes against the dots of everything that is drawn on one pair of axes."""

    def __init__(self, axes: Box, dots: list[Floats]) -> None:
        self._axes = axes
        self._dots = np.concatenate([_NO_DOTS, *dots], axis=1)
        self._x, self._y = self._dots

    def touch(self, box: Box) -> bool:
        """Return whether any dot is within the clearance of this box."""
        left, top, width, height = box
        ys = self._y[np.abs(self._x - (left + width / 2)) < width / 2 + CLEARANCE]
        return bool(np.count_nonzero(np.abs(ys - (top + height / 2)) < height / 2 + CLEARANCE))

    def clear(self, centres: Floats, half: Floats) -> NDArray[np.bool_]:
        """Return which of many boxes touch nothing. A near miss may count as touching."""
        left, top = self._tiles(centres - half - CLEARANCE)
        right, bottom = self._tiles(centres + half + CLEARANCE) + 1
        sums = self._sums
        inside = sums[right, bottom] - sums[left, bottom] - sums[right, top] + sums[left, top]
        return np.asarray(inside == 0)

    @cached_property
    def _last_tile(self) -> NDArray[np.intp]:
        size = np.array([[self._axes.width + 2], [self._axes.height + 2]])
        return np.asarray(size * _TILES, dtype=np.intp)

    def _tiles(self, places: Floats) -> NDArray[np.intp]:
        corner = np.array([[self._axes.left - 1], [self._axes.top - 1]])
        tiles = np.minimum(np.maximum((places - corner) * _TILES, 0), self._last_tile)
        return np.asarray(tiles, dtype=np.intp)

    @cached_property
    def _sums(self) -> NDArray[np.int32]:
        """A summed-area table, counting the occupied tiles above and left of each tile."""
        occupied = np.zeros(self._last_tile[:, 0] + 2, dtype=np.int32)
        across, down = self._tiles(self._dots) + 1
        occupied[across, down] = 1
        return occupied.cumsum(axis=0, dtype=np.int32).cumsum(axis=1, dtype=np.int32)
