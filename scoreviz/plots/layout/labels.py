"""Places labels inside the axes, clear of each other and, where possible, of lines and points.

It runs at every step of η, so it keeps to a few array operations for each label.
"""

import math
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.functions import Floats
from scoreviz.plots.ink import OUTLINES
from scoreviz.plots.layout.frame import LINE, Box, Measure, locate, wrap
from scoreviz.plots.marks import (
    AnyRole,
    Curve,
    Guide,
    Label,
    Mark,
    Plot,
    Point,
    Role,
    drawable,
    guide_ends,
)
from scoreviz.plots.scale import flat

PADDING = 0.2
_MARGIN = 0.25
_REGION_INSET = np.array([[0.6], [0.1]])
_SPACING = 0.6  # between the dots that stand for a line
_POINT_COST = 40.0
# Sides of the anchor, best first, at growing distances. Row 0 is across, and row 1 down.
_SIDES = np.array([(0, -1), (1, -1), (-1, -1), (1, 1), (-1, 1), (0, 1), (1, 0), (-1, 0)] * 4).T
_GAPS = np.repeat([0.6, 1.3, 2.4, 3.8], 8)
_DISTANCE_COSTS = _GAPS * 2.2 + np.arange(len(_GAPS)) * 0.01
_ANYWHERE = np.array([(x, y) for x in np.linspace(0, 1, 9) for y in np.linspace(0, 1, 9)]).T
_OUTLINE_DOTS = {
    shape: [(x, -y) for x, y in outline[:: max(len(outline) // 8, 1)]]
    for shape, outline in OUTLINES.items()
}

Segment = tuple[float, float, float, float]


class Placed(NamedTuple):
    label: Label
    box: Box
    lines: tuple[str, ...]
    leader: Segment | None  # a hairline that ties a far label to what it names

    @property
    def rows(self) -> list[tuple[float, float, str, bool]]:
        """For each line: the x and y of its centre, its text, and whether it is semibold.

        It is written in the colour of `label.role`, with nothing behind it.
        """
        x, top, bold = self.box.left + self.box.width / 2, self.box.top, self.label.bold
        return [
            (x, top + (row + 0.5) * LINE, line, bold and row == 0)
            for row, line in enumerate(self.lines)
        ]


def _leader(x: float, y: float, box: Box) -> Segment | None:
    end_x, end_y = min(max(x, box.left), box.right), min(max(y, box.top), box.bottom)
    length = math.hypot(end_x - x, end_y - y)
    if length < 1.5:
        return None
    return x + (end_x - x) * 0.65 / length, y + (end_y - y) * 0.65 / length, end_x, end_y


def _crosses(leader: Segment | None, box: Box) -> bool:
    if leader is None:
        return False
    x, y, end_x, end_y = leader
    count = int(math.hypot(end_x - x, end_y - y) / 0.3) + 1
    return any(
        box.left < x + (end_x - x) * k / count < box.right
        and box.top < y + (end_y - y) * k / count < box.bottom
        for k in range(count + 1)
    )


def _line_cost(role: AnyRole) -> float:
    if role in (Role.SET, Role.CHOSEN_SET):
        return _POINT_COST
    return 0.6 if role in (Role.GUIDE, Role.REFERENCE) else 2.0


class Placer:
    """Remembers what is drawn on one pair of axes. Lengths are in ems, and y points down."""

    def __init__(self, view: View, axes: Box, measure: Measure) -> None:
        self._view, self._axes, self._measure = view, axes, measure
        self._ink = np.empty((3, 0))  # x, y and what it costs to cover
        self._taken: list[Placed] = []

    def copy(self) -> "Placer":
        twin = Placer(self._view, self._axes, self._measure)
        twin._ink, twin._taken = self._ink, list(self._taken)
        return twin

    def place(self, marks: tuple[Mark, ...]) -> list[Placed]:
        """Note the lines and points among these marks, then find room for their labels."""
        ink = [self._ink, *(self._curve_ink(mark) for mark in marks if isinstance(mark, Curve))]
        dots = [n for mark in marks if isinstance(mark, Guide | Point) for n in self._dots(mark)]
        self._ink = np.concatenate([*ink, np.array(dots).reshape(-1, 3).T], axis=1)
        found = (self._fit(mark) for mark in marks if isinstance(mark, Label))
        return [placed for placed in found if placed]

    def _dots(self, mark: Guide | Point) -> list[float]:
        view, axes = self._view, self._axes
        if isinstance(mark, Point):
            x, y = locate(mark.x, mark.y, view, axes)
            return [
                n for dx, dy in _OUTLINE_DOTS[mark.shape] for n in (x + dx, y + dy, _POINT_COST)
            ]
        (x, y), (end_x, end_y) = (locate(*end, view, axes) for end in guide_ends(mark, view))
        count, cost = int(math.hypot(end_x - x, end_y - y) / _SPACING) + 1, _line_cost(mark.role)
        dx, dy = (end_x - x) / count, (end_y - y) / count
        return [n for k in range(count) for n in (x + k * dx, y + k * dy, cost)]

    def _curve_ink(self, curve: Curve) -> Floats:
        x, y = locate(*drawable(curve, self._view), self._view, self._axes)
        along = np.zeros(len(x))
        along[1:] = np.fmax(np.hypot(x[1:] - x[:-1], y[1:] - y[:-1]), 0).cumsum()
        even = np.arange(0, along[-1] if len(x) else 0, _SPACING)
        ink = np.full((3, len(even)), _line_cost(curve.role))
        if len(even):
            ink[0], ink[1] = np.interp(even, along, x), np.interp(even, along, y)
        return ink

    def _fit(self, label: Label) -> Placed | None:
        axes, measure = self._axes, self._measure
        widest = axes.width - 2 * (_MARGIN + PADDING)
        lines = tuple(part for row in label.text.split("\n") for part in wrap(row, widest, measure))
        width, height = max(measure(line, False) for line in lines) + 2 * PADDING, LINE * len(lines)
        if width > axes.width - 2 * _MARGIN + 1e-9 or height > axes.height - 2 * _MARGIN:
            return None
        x, y = locate(label.x, label.y, self._view, axes)
        half, anchor, first, last = np.array(
            [
                (width / 2, height / 2),
                (x, y),
                (axes.left + _MARGIN + width / 2, axes.top + _MARGIN + height / 2),
                (axes.right - _MARGIN - width / 2, axes.bottom - _MARGIN - height / 2),
            ]
        )[:, :, None]
        centres = anchor + _SIDES * (half + _GAPS - 0.6 * label.centred)
        if label.centred:
            centres[:, :1] = anchor
        if region := label.within:
            corners = (region.left, region.top), (region.right, region.bottom)
            start, end = np.array([locate(*c, self._view, axes) for c in corners])[:, :, None]
            inset = half + _REGION_INSET
            centres = np.minimum(np.maximum(centres, start + inset), end - inset)
        centres = np.minimum(np.maximum(centres, first), last)
        near = self._free_boxes(centres, _DISTANCE_COSTS, half, _POINT_COST if region else math.inf)
        best = None
        for box in near if region else chain(near, self._anywhere(anchor, first, last, half)):
            leader = None if label.centred else _leader(x, y, box)
            if not any(_crosses(leader, each.box) for each in self._taken):
                best = Placed(label, box, lines, leader)
                break
            best = best or Placed(label, box, lines, None)  # rather than strike through a label
        self._taken += [best] if best else []
        return best

    def _anywhere(self, anchor: Floats, first: Floats, last: Floats, half: Floats) -> Iterator[Box]:
        centres = first + _ANYWHERE * (last - first)
        yield from self._free_boxes(centres, np.hypot(*(centres - anchor)), half, math.inf)

    def _free_boxes(
        self, centres: Floats, costs: Floats, half: Floats, most: float
    ) -> Iterator[Box]:
        """The places that no label or leader has taken, cheapest first."""
        near = np.abs(self._ink[:2, None] - centres[:, :, None]) < half[:, :, None] + 0.1
        costs = costs + (near[0] & near[1]) @ self._ink[2]
        (across,), (down,) = half.tolist()
        for index in costs.argsort().tolist():
            if costs[index] >= most:
                break
            x, y = centres[:, index].tolist()
            box = Box(x - across, y - down, 2 * across, 2 * down)
            if not any(box.overlaps(t.box) or _crosses(t.leader, box) for t in self._taken):
                yield box


def place_labels(plot: Plot, axes: Box, measure: Measure) -> list[Placed]:
    """The labels that there is room for, in the units of `axes`, which are ems."""
    plot = flat(plot)
    return Placer(plot.view, axes, measure).place(plot.marks)
