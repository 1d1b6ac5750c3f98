"""Makes one pass over the labels, giving each the best place that the earlier ones have left."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoreviz.core.view import View
from scoreviz.model.functions import Floats
from scoreviz.plotting.layout import spots
from scoreviz.plotting.layout.frame import Box, Measure, line_height, locate, wrap
from scoreviz.plotting.layout.obstacles import (
    SPACING,
    Obstacles,
    Segment,
    crosses,
    distances,
    segment_dots,
)
from scoreviz.plotting.marks import Label

_PADDING = 0.1  # either side of the text
_MARGIN = 0.1  # inside the axes
_REGION_MARGIN = 0.4
_APART = (0.5, 0.15)  # between two labels, across and down
_NEARER_BY = 0.4  # than any other curve, for a label to need no leader
_AS_NEAR = 1.03  # a ratio of distances, which allows for the spacing of dots
_MARKER_RADIUS = 0.6  # where a point's leader starts
_BESIDE, _SHORT_LEADER, _LONG_LEADER = range(3)
_SHORTLIST = 60  # places that get the slower tests
_MOVING_COST = 0.5  # for each em from where the label was
_SLIDING_COST = 1.0  # for each em that a label is pushed in from the edge
_DISPLACING_COST = 3.0  # for taking the place that a later label had
_CROSSING_COST = 1.5  # for about each curve that a leader crosses
_SHARED_FOOT_COST = 6.0  # for a leader that ends where another curve runs too
_LEADER_SHARES = np.linspace(0.2, 1, 12)


class PlacedLabel(NamedTuple):
    """A label with its position and its text broken into lines."""

    label: Label
    box: Box
    lines: tuple[str, ...]
    leader: Segment | None  # a hairline that ties a far label to what it names

    @property
    def rows(self) -> list[tuple[float, float, str, bool]]:
        """The x and y of each line's centre, its text, and whether it is semibold."""
        x, top, bold = self.box.left + self.box.width / 2, self.box.top, self.label.bold
        pitch = self.box.height / len(self.lines)
        return [
            (x, top + (row + 0.5) * pitch, line, bold and row == 0)
            for row, line in enumerate(self.lines)
        ]


class Placement(NamedTuple):
    """A placed label, with what is needed to put it in the same place in the next frame."""

    placed: PlacedLabel
    foot: tuple[float, float]
    wording: int
    curve: Floats | None  # the dots of the curve that it names


def _column(x: float, y: float) -> Floats:
    return np.array([[x], [y]])


def _centre(box: Box) -> Floats:
    return _column(box.left + box.width / 2, box.top + box.height / 2)


def _overlapping(centres: Floats, half: Floats, box: Box) -> Floats:
    reach = half + _column(box.width / 2 + _APART[0], box.height / 2 + _APART[1])
    return np.asarray((np.abs(centres - _centre(box)) < reach).all(axis=0), dtype=float)


def _leader(x: float, y: float, box: Box, start: float) -> Segment:
    end_x, end_y = min(max(x, box.left), box.right), min(max(y, box.top), box.bottom)
    share = start / max(math.hypot(end_x - x, end_y - y), start, 1e-9)
    return x + (end_x - x) * share, y + (end_y - y) * share, end_x, end_y


def _coincide(one: Floats, other: Floats) -> bool:
    shared = min(one.shape[1], other.shape[1])
    if abs(one.shape[1] - other.shape[1]) > 1 or not shared:
        return False
    return bool(np.abs(one[:, :shared] - other[:, :shared]).max() < SPACING / 2)


def _followed(dots: Floats, x: float, y: float) -> tuple[float, float]:
    """Return the curve's point nearest to (x, y), interpolated so that it moves smoothly."""
    index = min(int(((dots[0] - x) ** 2 + (dots[1] - y) ** 2).argmin()), dots.shape[1] - 2)
    (start_x, end_x), (start_y, end_y) = dots[:, index : index + 2].tolist()
    dx, dy = end_x - start_x, end_y - start_y
    share = ((x - start_x) * dx + (y - start_y) * dy) / max(dx * dx + dy * dy, 1e-12)
    share = min(max(share, -1), 1)
    return start_x + share * dx, start_y + share * dy


class PlacementPass:
    """Places labels one by one.

    `before` holds the last frame's placements. If `quick`, a label keeps its old place as long as
    that is clear, without a search for a better one.
    """

    def __init__(
        self,
        view: View,
        axes: Box,
        measure: Measure,
        obstacles: Obstacles,
        curves: dict[str, Floats],
        before: dict[str, Placement],
        *,
        quick: bool,
        curves_moved: bool,
    ) -> None:
        self._hasty, self._curves_moved = quick, curves_moved
        self._view, self._axes, self._measure = view, axes, measure
        self._obstacles, self._curves, self._before = obstacles, curves, before
        self._room = axes.grown(-_MARGIN, -_MARGIN)
        self.placements: dict[str, Placement] = {}

    def add(self, label: Label, terse: bool) -> bool:
        """Place a label and return whether it fitted. If `terse`, use its shortest wording."""
        if self._hasty and label.minor and not label.toward and label.key not in self._before:
            return False
        last = len(label.shorter)
        wordings = [last] if terse else list(range(last + 1))
        tries = [(wording, _BESIDE) for wording in wordings]
        if not (label.within or label.centred or label.toward):
            tries = [(wording, reach) for wording in wordings for reach in (_BESIDE, _SHORT_LEADER)]
            tries += [] if label.minor else [(wording, _LONG_LEADER) for wording in wordings]
        if self._hasty and (before := self._before.get(label.key)) and before.placed.leader:
            tries.sort(key=lambda each: each[1] == _BESIDE)  # it found no room there last time
        searches = (self._search(label, wording, reach) for wording, reach in tries)
        found = self._kept(label, wordings[0]) or next(filter(None, searches), None)
        if found:
            self.placements[label.key] = found
        return found is not None

    def _typeset(self, label: Label, wording: int) -> tuple[tuple[str, ...], float, float]:
        """Return the label's lines, width and height in this wording."""
        measure, widest = self._measure, self._room.width - 2 * _PADDING
        rows = (label.text, *label.shorter)[wording].split("\n")
        lines = tuple(line for row in rows for line in wrap(row, widest, measure, label.bold))
        width = max(measure(line, label.bold and row == 0) for row, line in enumerate(lines))
        return lines, width + 2 * _PADDING, max(map(line_height, lines)) * len(lines)

    def _anchor(self, label: Label) -> tuple[float, float]:
        axes = self._axes
        if label.along:
            return axes.left + label.x * axes.width, axes.bottom - label.y * axes.height
        return locate(label.x, label.y, self._view, axes)

    def _other_curves(self, label: Label) -> list[Floats]:
        own = self._curves.get(label.along or label.on)
        return [
            dots
            for dots in self._curves.values()
            if own is None or not (dots is own or _coincide(own, dots))
        ]

    def _kept(self, label: Label, best_wording: int) -> Placement | None:
        """Return the label's last place, moved with what it names, if that is still good."""
        before = self._before.get(label.key)
        if before is None or before.placed.label.along != label.along:
            return None
        if before.placed.label.toward != label.toward:
            return None
        was, curve = before.placed, self._curves.get(label.along)
        settled = self._hasty or (before.wording == best_wording and not was.leader)
        if before.wording > len(label.shorter) or not (settled or label.along):
            return None
        if curve is before.curve and label == was.label:
            now = before
        elif label.within or label.centred:
            return None
        else:
            x, y = self._anchor(label) if curve is None else _followed(curve, *before.foot)
            lines, width, height = was.lines, was.box.width, was.box.height
            if (label.text, label.shorter) != (was.label.text, was.label.shorter):
                lines, width, height = self._typeset(label, before.wording)
            left = was.box.left + (was.box.width - width) / 2 + x - before.foot[0]
            box = Box(left, was.box.top + y - before.foot[1], width, height)
            start = 0 if label.along else _MARKER_RADIUS
            placed = PlacedLabel(label, box, lines, was.leader and _leader(x, y, box, start))
            now = Placement(placed, (x, y), before.wording, curve)
        box = now.placed.box
        clear = self._room.holds(box) and not self._obstacles.touch(box)
        if clear and (label.along or label.on) and not was.leader and self._curves_moved:
            clear = self._still_nearest(label, box)
        return now if clear and self._clear_of_labels(now.placed, stayed=now is before) else None

    def _clear_of_labels(self, placed: PlacedLabel, *, stayed: bool = False) -> bool:
        """Return whether a label touches no other. Two that both stayed put need no test."""
        others = [
            each.placed
            for key, each in self.placements.items()
            if not (stayed and each is self._before.get(key))
        ]
        taken = [each.box for each in others]
        if any(map(placed.box.grown(*_APART).overlaps, taken)):
            return False
        if any(each.leader and crosses(each.leader, placed.box) for each in others):
            return False
        return not (placed.leader and any(crosses(placed.leader, box) for box in taken))

    def _spots(self, label: Label, half: Floats, reach: int) -> spots.Spots:
        anchor = _column(*self._anchor(label))
        if label.along:
            return spots.beside(self._curves[label.along], anchor, half, reach)
        if label.toward:
            return spots.toward(anchor, *label.toward, half)
        if not (label.within or label.centred):
            return spots.around(anchor, half, reach)
        edges = label.within or self._view
        left, top = locate(edges.left, edges.top, self._view, self._axes)
        right, bottom = locate(edges.right, edges.bottom, self._view, self._axes)
        region = Box(left, top, right - left, bottom - top)
        return spots.inside(region.grown(-_REGION_MARGIN, -_REGION_MARGIN), anchor, half)

    def _search(self, label: Label, wording: int, reach: int) -> Placement | None:
        lines, width, height = self._typeset(label, wording)
        half = _column(width, height) / 2
        centres, feet, costs = self._spots(label, half, reach)
        slack = _column(self._room.width, self._room.height) / 2 - half
        middle = _centre(self._room)
        if not (label.along or label.within):  # by an edge, a point's label slides along it
            slid = np.clip(centres, middle - 0.999 * slack, middle + 0.999 * slack)
            centres, costs = slid, costs + _SLIDING_COST * np.hypot(*(slid - centres))
        fits = (np.abs(centres - middle) <= slack).all(axis=0)
        free = np.flatnonzero(fits & self._untouched(label, centres, half))
        for each in self.placements.values():
            free = free[_overlapping(centres[:, free], half, each.placed.box) == 0]
        if not len(free):
            return None
        costs = costs[free] + self._moving_costs(label, centres[:, free], half)
        # The tests that follow are slower, so a curve's many places are thinned out.
        order = costs.argsort()[:: 1 + len(free) // _SHORTLIST if label.along else 1]
        centres, feet, costs = centres[:, free[order]], feet[:, free[order]], costs[order]
        if reach != _BESIDE:
            costs = costs + self._leader_costs(label, centres, feet, half)
        elif label.along or label.on:
            costs[~self._nearest_own_curve(label, centres, half)] = np.inf
        for index in costs.argsort()[: np.isfinite(costs).sum()].tolist():
            (x, y), (foot_x, foot_y) = centres[:, index].tolist(), feet[:, index].tolist()
            box = Box(x - width / 2, y - height / 2, width, height)
            start = 0 if label.along else _MARKER_RADIUS
            leader = None if reach == _BESIDE else _leader(foot_x, foot_y, box, start)
            if (
                leader
                and not (label.along or label.on)
                and math.dist(leader[:2], leader[2:]) < _MARKER_RADIUS
            ):
                leader = None  # it has slid up to its point
            if self._clear_of_labels(placed := PlacedLabel(label, box, lines, leader)):
                return Placement(placed, (foot_x, foot_y), wording, self._curves.get(label.along))
        return None

    def _untouched(self, label: Label, centres: Floats, half: Floats) -> NDArray[np.bool_]:
        """Return which places are free. A label with a set direction is tested exactly."""
        if not label.toward:
            return self._obstacles.clear(centres, half)
        size = (2 * half).ravel().tolist()
        corners = (centres - half).T.tolist()
        return np.array([not self._obstacles.touch(Box(*corner, *size)) for corner in corners])

    def _moving_costs(self, label: Label, centres: Floats, half: Floats) -> Floats:
        """Return each place's cost for moving this label and for displacing others."""
        costs = np.zeros(centres.shape[1])
        for key, before in self._before.items():
            if key == label.key:
                costs += _MOVING_COST * np.hypot(*(centres - _centre(before.placed.box)))
            elif key not in self.placements:
                costs += _DISPLACING_COST * _overlapping(centres, half, before.placed.box)
        return costs

    def _nearest_own_curve(self, label: Label, centres: Floats, half: Floats) -> NDArray[np.bool_]:
        """Return which of these boxes are clearly nearest to what the label names.

        The middle counts as well as the edge, since a wide label can touch its own curve with one
        corner and lie along another.
        """
        others = np.hstack([np.empty((2, 0)), *self._other_curves(label)])
        own = self._curves[label.along] if label.along else _column(*self._anchor(label))
        both, sizes = np.hstack([centres, centres]), half.repeat(2 * centres.shape[1], axis=1)
        sizes[:, centres.shape[1] :] = 0
        lead = distances(others, both, sizes[..., None]) - distances(own, both, sizes[..., None])
        return np.asarray((lead > _NEARER_BY).reshape(2, -1).all(axis=0))

    @cached_property
    def _all_dots(self) -> tuple[Floats, list[str], NDArray[np.intp]]:
        """The dots of all curves in sight, with each curve's key and where its dots start."""
        seen = {key: dots for key, dots in self._curves.items() if dots.size}
        starts = np.cumsum([0, *(dots.shape[1] for dots in seen.values())])[:-1]
        return np.concatenate(list(seen.values()), axis=1), list(seen), starts

    def _still_nearest(self, label: Label, box: Box) -> bool:
        """Return whether no other curve has come nearer. It is quick enough for every frame."""
        half = _column(box.width, box.height) / 2
        if label.on:
            return bool(self._nearest_own_curve(label, _centre(box), half)[0])
        dots, keys, starts = self._all_dots
        away = np.abs(dots - _centre(box))
        for across, down in (away, np.maximum(away - half, 0)):
            squares = np.minimum.reduceat(across * across + down * down, starts).tolist()
            if squares[keys.index(label.along)] > _AS_NEAR**2 * min(squares):
                return False
        return True

    def _leader_costs(self, label: Label, centres: Floats, feet: Floats, half: Floats) -> Floats:
        others = self._other_curves(label)
        leaders = (each.placed.leader for each in self.placements.values())
        drawn = Obstacles(self._axes, others + [segment_dots(each) for each in leaders if each])
        ends, point = np.clip(feet, centres - half, centres + half), np.zeros((2, 1))
        path = (feet[:, :, None] + (ends - feet)[:, :, None] * _LEADER_SHARES).reshape(2, -1)
        crossed = ~drawn.clear(path, point).reshape(-1, len(_LEADER_SHARES))
        costs: Floats = _CROSSING_COST * crossed.sum(axis=1) / 2
        if label.along and others:
            nearest = distances(np.hstack(others), feet, point)
            costs += _SHARED_FOOT_COST * np.maximum(1 - nearest / (3 * SPACING), 0)
        return costs
