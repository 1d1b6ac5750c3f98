"""Places labels inside the axes, clear of each other and, where possible, of lines and points."""

import math
from typing import NamedTuple

import numpy as np

from scoreviz.model.functions import Floats
from scoreviz.model.view import View
from scoreviz.plots.frame import LINE, Box, Measure, wrap
from scoreviz.plots.marks import Area, Curve, Guide, Label, Mark, Point, Role, drawable
from scoreviz.plots.theme import OUTLINES

PADDING = 0.2
_MARGIN = 0.25
_POINT_COST = 40.0
# Sides of the anchor, best first, at growing distances.
_SIDES = np.array([(0, -1), (1, -1), (-1, -1), (1, 1), (-1, 1), (0, 1), (1, 0), (-1, 0)] * 4)
_GAPS = np.repeat([0.6, 1.3, 2.4, 3.8], 8)
_ANYWHERE = np.array([(x, y) for x in np.linspace(0, 1, 9) for y in np.linspace(0, 1, 9)])


class Placed(NamedTuple):
    label: Label
    box: Box
    lines: list[str]
    leader: (
        tuple[float, float, float, float] | None
    )  # x0, y0, x1, y1: ties a far label to its point


def _leader(x: float, y: float, box: Box) -> tuple[float, float, float, float] | None:
    end_x, end_y = min(max(x, box.left), box.right), min(max(y, box.top), box.bottom)
    length = math.hypot(end_x - x, end_y - y)
    if length < 1.5:
        return None
    return x + (end_x - x) * 0.65 / length, y + (end_y - y) * 0.65 / length, end_x, end_y


class Placer:
    """Remembers what is drawn on one pair of axes. Lengths are in ems, and y points down."""

    def __init__(self, view: View, axes: Box, measure: Measure) -> None:
        self._view, self._axes, self._measure = view, axes, measure
        self._ink = np.empty((3, 0))  # x, y and what it costs to cover
        self._taken: list[Box] = []

    def copy(self) -> "Placer":
        twin = Placer(self._view, self._axes, self._measure)
        twin._ink, twin._taken = self._ink, list(self._taken)
        return twin

    def place(self, marks: tuple[Mark, ...]) -> list[Placed]:
        """Note the lines and points among these marks, then find room for their labels."""
        drawn = [self._ink_of(m) for m in marks if not isinstance(m, Label | Area)]
        self._ink = np.concatenate([self._ink, *drawn], axis=1)
        found = (self._fit(mark) for mark in marks if isinstance(mark, Label))
        return [placed for placed in found if placed]

    def _across(self, x: Floats) -> Floats:
        return self._axes.left + (x - self._view.left) * (self._axes.width / self._view.width)

    def _down(self, y: Floats) -> Floats:
        return self._axes.top + (self._view.top - y) * (self._axes.height / self._view.height)

    def _ink_of(self, mark: Curve | Guide | Point) -> Floats:
        if isinstance(mark, Point):
            outline = np.array(OUTLINES[mark.shape])
            x = self._across(np.asarray(mark.x)) + outline[:, 0]
            y = self._down(np.asarray(mark.y)) - outline[:, 1]
            return np.array([x, y, np.full(len(x), _POINT_COST)])
        x, y = drawable(mark, self._view)
        x, y = self._across(x), self._down(y)
        steps = np.hypot(x[1:] - x[:-1], y[1:] - y[:-1])
        along = np.concatenate([[0], np.cumsum(np.where(steps > 0, steps, 0))])
        even = np.arange(0, along[-1], 0.6)
        cost = 0.6 if mark.role in (Role.GUIDE, Role.REFERENCE) else 2.0
        return np.array([np.interp(even, along, x), np.interp(even, along, y), even * 0 + cost])

    def _fit(self, label: Label) -> Placed | None:
        axes = self._axes
        widest = axes.width - 2 * (_MARGIN + PADDING)
        lines = [
            part for row in label.text.split("\n") for part in wrap(row, widest, self._measure)
        ]
        width = max(self._measure(line, False) for line in lines) + 2 * PADDING
        height = LINE * len(lines)
        spare = axes.width - width - 2 * _MARGIN, axes.height - height - 2 * _MARGIN
        if min(spare) < -1e-9:
            return None
        x, y = float(self._across(np.asarray(label.x))), float(self._down(np.asarray(label.y)))
        gaps = _GAPS - (label.centred * 0.6)
        lefts = x - width / 2 + _SIDES[:, 0] * (width / 2 + gaps)
        tops = y - height / 2 + _SIDES[:, 1] * (height / 2 + gaps)
        if label.centred:
            lefts[0], tops[0] = x - width / 2, y - height / 2
        if label.within:
            start, end = self._across(np.array(label.within[:2]))
            floor, ceiling = self._down(np.array(label.within[2:]))
            lefts = np.minimum(np.maximum(lefts, start), end - width)
            tops = np.minimum(np.maximum(tops, ceiling), floor - height)
        first_left, first_top = axes.left + _MARGIN, axes.top + _MARGIN
        near = (
            np.minimum(np.maximum(lefts, first_left), first_left + spare[0]),
            np.minimum(np.maximum(tops, first_top), first_top + spare[1]),
            _GAPS * 2.2 + np.arange(len(_GAPS)) * 0.01,
        )
        box = self._cheapest(*near, width, height, _POINT_COST if label.within else np.inf)
        if box is None and not label.within:
            lefts = first_left + _ANYWHERE[:, 0] * spare[0]
            tops = first_top + _ANYWHERE[:, 1] * spare[1]
            distance = np.hypot(lefts + width / 2 - x, tops + height / 2 - y)
            box = self._cheapest(lefts, tops, distance, width, height, np.inf)
        if box is None:
            return None
        self._taken.append(box)
        return Placed(label, box, lines, None if label.centred else _leader(x, y, box))

    def _cheapest(
        self, lefts: Floats, tops: Floats, costs: Floats, width: float, height: float, most: float
    ) -> Box | None:
        x, y, weight = self._ink
        covers = (np.abs(x - (lefts + width / 2)[:, None]) < width / 2 + 0.1) & (
            np.abs(y - (tops + height / 2)[:, None]) < height / 2 + 0.1
        )
        costs = costs + covers @ weight
        for box in self._taken:
            across = (lefts < box.right) & (lefts + width > box.left)
            costs[across & (tops < box.bottom) & (tops + height > box.top)] = np.inf
        best = int(np.argmin(costs))
        if costs[best] >= most:
            return None
        return Box(float(lefts[best]), float(tops[best]), width, height)
