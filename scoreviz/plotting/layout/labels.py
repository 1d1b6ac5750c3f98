"""Places labels inside the axes, so that they touch no line, marker or other label.

A label goes beside what it names. Failing that it takes a leader line, then a shorter wording, and
at last is left out. Labels are placed one by one, each in the best place that the earlier ones have
left. While η moves, a label keeps its place for as long as that stays clear, which holds it steady
and spares the search. Lengths are in ems, and y points down.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from scoreviz.model.functions import Floats
from scoreviz.plotting.layout import spots
from scoreviz.plotting.layout.frame import Box, Measure, Text, line_height, locate, wrap
from scoreviz.plotting.layout.patches import Patch, rounded_box
from scoreviz.plotting.layout.spots import NO_DOTS, SPACING, Obstacles, Segment, distances
from scoreviz.plotting.mark_style import HAIRLINE, TEXTURES, Paint, style_of
from scoreviz.plotting.marks import Curve, Label, Mark, Plot, Role
from scoreviz.plotting.scale import on_linear_axes
from scoreviz.plotting.style import Theme

_FAINT = TEXTURES | {Role.FAINT}  # curves that no label could be taken to name
_LARGEST_STEP = 3.0  # a point that moves farther in one step has not been dragged there
_SEARCH_INTERVAL = 20  # small steps between searches for something better than a place that will do
_PADDING = 0.1  # either side of the text
_MARGIN = 0.1  # inside the axes
_REGION_MARGIN = 0.4
_APART = (0.5, 0.15)  # between two labels, across and down
_NEARER_BY = 0.4  # than any other curve, for a label to need no leader
_STILL_NEARER_BY = -0.05  # the same to keep its place, which allows for the spacing of dots
_MARKER_RADIUS = 0.6  # where a point's leader starts
_BACKING_OPACITY, _BACKING_RADIUS = 0.85, 0.3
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
    wording: int  # 0 for its text, and then its shorter ones
    lines: tuple[str, ...]
    box: Box
    foot: tuple[float, float]  # the point that it stands off from
    has_leader: bool

    @property
    def leader(self) -> Segment | None:
        """The hairline that ties a far label to what it names."""
        if not self.has_leader:
            return None
        (x, y), box, start = self.foot, self.box, 0 if self.label.along else _MARKER_RADIUS
        end_x, end_y = min(max(x, box.left), box.right), min(max(y, box.top), box.bottom)
        share = start / max(math.hypot(end_x - x, end_y - y), start, 1e-9)
        return x + (end_x - x) * share, y + (end_y - y) * share, end_x, end_y

    def texts(self, plot: str) -> list[Text]:
        """Return the lines of text of this label of the named plot."""
        label, box, pitch = self.label, self.box, self.box.height / len(self.lines)
        x, y = box.left + box.width / 2, box.top + pitch / 2
        return [
            Text(plot, label.key, label.role, x, y + row * pitch, line, label.bold and not row)
            for row, line in enumerate(self.lines)
        ]

    def patches(self, theme: Theme) -> list[Patch]:
        """Return the label's backing and leader, if it has them."""
        patches, key = [], self.label.key
        if self.label.backed:
            paint = Paint(theme.background, _BACKING_OPACITY)
            patches.append(rounded_box(f"{key}.backing", self.box, _BACKING_RADIUS, paint))
        if leader := self.leader:
            paint = Paint(line=style_of(theme, self.label.role).colour, width=HAIRLINE)
            patches.append(Patch(f"{key}.leader", np.reshape(leader, (1, 2, 2)), paint))
        return patches


class _Pass(NamedTuple):
    """The outcome of placing every label once."""

    placed: dict[str, PlacedLabel]
    missing: int  # labels that matter, and found no room
    terse: bool  # each label has its shortest wording


def _priority(label: Label) -> tuple[bool, ...]:
    """Return a sort key. A point's label has the fewest possible places, so it goes first."""
    return label.minor, not label.toward, bool(label.within or label.centred), bool(label.along)


def _column(x: float, y: float) -> Floats:
    return np.array([[x], [y]])


def _centre(box: Box) -> Floats:
    return _column(box.left + box.width / 2, box.top + box.height / 2)


def _overlaps(centres: Floats, half: Floats, labels: Iterable[PlacedLabel]) -> Floats:
    """Return how many of these labels each place comes too close to."""
    boxes = np.array([each.box.grown(*_APART) for each in labels]).reshape(-1, 4).T[..., None]
    away = np.abs(centres[:, None] - (boxes[:2] + boxes[2:] / 2))
    return np.asarray((away < half[..., None] + boxes[2:] / 2).all(axis=0).sum(axis=0), float)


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


class LabelPlacer:
    """Places the labels of one plot in each frame of a drag."""

    left_out: set[str]  # the keys of the labels for which the last frame had no room
    _ground: object = None  # what must stay the same for the last frame to be of use

    def place(self, plot: Plot, axes: Box, measure: Measure) -> list[PlacedLabel]:
        """Return the labels that there is room for, in the units of `axes`, which are ems."""
        plot = on_linear_axes(plot)
        if (ground := (plot.view, axes, measure, [m.key for m in plot.still])) != self._ground:
            self._ground, self._view, self._axes, self._measure = ground, plot.view, axes, measure
            self._room, self._steps = axes.grown(-_MARGIN, -_MARGIN), 0
            self._dots: dict[Mark, Floats] = {}
            self._anchors: dict[str, tuple[float, float]] = {}
            self._last: _Pass | None = None
        self._note_marks(plot)
        in_sight = {"", *(key for key, dots in self._curves.items() if dots.shape[1] > 1)}
        labels = [m for m in plot.moving + plot.still if isinstance(m, Label)]
        labels = sorted((label for label in labels if label.along in in_sight), key=_priority)
        self._steps += 1
        last = self._last if self._moved_little(labels) else None
        outcome = self._pass(labels, last.placed, last.terse) if last else self._pass(labels, {})
        if outcome.missing > (last.missing if last else 0):
            outcome = min(outcome, self._pass(labels, {}, terse=True), key=lambda x: x.missing)
        self._last, self.left_out = outcome, {x.key for x in labels} - outcome.placed.keys()
        return list(outcome.placed.values())

    def _note_marks(self, plot: Plot) -> None:
        """Find the dots of each mark that is new in this frame, and which curves have moved."""
        before = self._dots
        self._dots = {
            mark: before[mark] if mark in before else spots.dots_of(mark, self._view, self._axes)
            for mark in plot.marks
            if not isinstance(mark, Label)
        }
        curves = [m for m in self._dots if isinstance(m, Curve) and m.role not in _FAINT]
        self._curves = {curve.key: self._dots[curve] for curve in curves}
        self._moved = {curve.key for curve in curves if curve not in before}
        self._obstacles = Obstacles(self._axes, self._dots.values())

    def _moved_little(self, labels: list[Label]) -> bool:
        """Return whether the labels moved only a little, and note where they are now."""
        before = self._anchors
        self._anchors = {label.key: self._anchor(label) for label in labels if not label.along}
        return before.keys() == self._anchors.keys() and all(
            math.dist(before[key], anchor) < _LARGEST_STEP for key, anchor in self._anchors.items()
        )

    def _pass(
        self, labels: list[Label], before: dict[str, PlacedLabel], terse: bool = False
    ) -> _Pass:
        """Place every label, starting from the places that they had `before`."""
        self._before, self._placed, missing = before, dict[str, PlacedLabel](), 0
        # In a quick pass, a label keeps any place that is clear, with no search for a better one.
        self._quick = bool(before) and self._steps % _SEARCH_INTERVAL != 0
        for label in labels:
            if placed := self._best_place(label, terse):
                self._placed[label.key] = placed
            missing += not (placed or label.minor)
        return _Pass(self._placed, missing, terse)

    def _best_place(self, label: Label, terse: bool) -> PlacedLabel | None:
        was, last = self._before.get(label.key), len(label.shorter)
        wordings = [last] if terse else list(range(last + 1))
        if was and (kept := self._kept(label, was, wordings[0])):
            return kept
        if self._quick and label.minor and not (label.toward or was):
            return None
        tries = [(wording, _BESIDE) for wording in wordings]
        if not (label.within or label.centred or label.toward):
            tries = [(wording, reach) for wording in wordings for reach in (_BESIDE, _SHORT_LEADER)]
            tries += [] if label.minor else [(wording, _LONG_LEADER) for wording in wordings]
        if self._quick and was and was.has_leader:
            tries.sort(key=lambda each: each[1] == _BESIDE)  # it found no room there last time
        return next(filter(None, (self._search(label, *each) for each in tries)), None)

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
        own = self._curves.get(label.along or label.on, NO_DOTS)
        return [dots for dots in self._curves.values() if not (dots is own or _coincide(own, dots))]

    def _kept(self, label: Label, was: PlacedLabel, best_wording: int) -> PlacedLabel | None:
        """Return the label's last place, moved with what it names, if that is still good."""
        same_kind = (was.label.along, was.label.toward) == (label.along, label.toward)
        settled = self._quick or label.along or (was.wording == best_wording and not was.has_leader)
        if not (same_kind and settled and was.wording <= len(label.shorter)):
            return None
        now = was
        if label != was.label or label.along in self._moved:
            if label.within or label.centred:
                return None
            curve = self._curves.get(label.along)
            x, y = self._anchor(label) if curve is None else _followed(curve, *was.foot)
            lines, width, height = was.lines, was.box.width, was.box.height
            if (label.text, label.shorter) != (was.label.text, was.label.shorter):
                lines, width, height = self._typeset(label, was.wording)
            left = was.box.left + (was.box.width - width) / 2 + x - was.foot[0]
            box = Box(left, was.box.top + y - was.foot[1], width, height)
            now = PlacedLabel(label, was.wording, lines, box, (x, y), was.has_leader)
        clear = self._room.holds(now.box) and not self._obstacles.touch(now.box)
        if clear and self._moved and (label.along or label.on) and not was.has_leader:
            half = _column(now.box.width, now.box.height) / 2
            clear = self._nearer_by(label, _centre(now.box), half)[0] > _STILL_NEARER_BY
        return now if clear and self._clear_of_labels(now, stayed=now is was) else None

    def _clear_of_labels(self, placed: PlacedLabel, *, stayed: bool = False) -> bool:
        """Return whether a label touches no other. Two that both stayed put need no test."""
        room, leader = placed.box.grown(*_APART), placed.leader
        return not any(
            room.overlaps(other.box)
            or spots.crosses(leader, other.box)
            or spots.crosses(other.leader, placed.box)
            for key, other in self._placed.items()
            if not (stayed and other is self._before.get(key))
        )

    def _spots(self, label: Label, half: Floats, reach: int) -> spots.Spots:
        anchor = _column(*self._anchor(label))
        if label.along:
            return spots.beside(self._curves[label.along], anchor, half, reach)
        if label.toward:
            return spots.toward(anchor, *label.toward, half)
        if not (label.within or label.centred):
            return spots.around(anchor, half, reach)
        edges = label.within or self._view
        first = _column(*locate(edges.left, edges.top, self._view, self._axes)) + _REGION_MARGIN
        last = _column(*locate(edges.right, edges.bottom, self._view, self._axes)) - _REGION_MARGIN
        return spots.between(first + half, last - half, anchor)

    def _search(self, label: Label, wording: int, reach: int) -> PlacedLabel | None:
        """Return the cheapest free place for a label in one wording and at one reach."""
        lines, width, height = self._typeset(label, wording)
        half = _column(width, height) / 2
        centres, feet, costs = self._spots(label, half, reach)
        slack = _column(self._room.width, self._room.height) / 2 - half
        middle = _centre(self._room)
        if not (label.along or label.within):  # by an edge, a point's label slides along it
            slid = np.clip(centres, middle - 0.999 * slack, middle + 0.999 * slack)
            centres, costs = slid, costs + _SLIDING_COST * np.hypot(*(slid - centres))
        free = np.flatnonzero((np.abs(centres - middle) <= slack).all(axis=0))
        if not label.toward:  # else its few places are tested exactly, below
            free = free[self._obstacles.clear(centres[:, free], half)]
        free = free[_overlaps(centres[:, free], half, self._placed.values()) == 0]
        if not len(free):
            return None
        costs = costs[free] + self._moving_costs(label, centres[:, free], half)
        # The tests that follow are slower, so a curve's many places are thinned out.
        order = costs.argsort()[:: 1 + len(free) // _SHORTLIST if label.along else 1]
        centres, feet, costs = centres[:, free[order]], feet[:, free[order]], costs[order]
        if reach != _BESIDE:
            costs = costs + self._leader_costs(label, centres, feet, half)
        elif label.along or label.on:
            costs[self._nearer_by(label, centres, half) <= _NEARER_BY] = np.inf
        for index in costs.argsort()[: np.isfinite(costs).sum()].tolist():
            (x, y), (foot_x, foot_y) = centres[:, index].tolist(), feet[:, index].tolist()
            box = Box(x - width / 2, y - height / 2, width, height)
            placed = PlacedLabel(label, wording, lines, box, (foot_x, foot_y), reach != _BESIDE)
            # A label that has slid up to its point needs no leader.
            if (leader := placed.leader) and not (label.along or label.on):
                length = math.dist(leader[:2], leader[2:])
                placed = placed._replace(has_leader=length >= _MARKER_RADIUS)
            if not self._obstacles.touch(box) and self._clear_of_labels(placed):
                return placed
        return None

    def _moving_costs(self, label: Label, centres: Floats, half: Floats) -> Floats:
        """Return each place's cost for moving this label and for displacing others."""
        later = [x for key, x in self._before.items() if key not in (label.key, *self._placed)]
        costs = _DISPLACING_COST * _overlaps(centres, half, later)
        if was := self._before.get(label.key):
            costs += _MOVING_COST * np.hypot(*(centres - _centre(was.box)))
        return costs

    def _nearer_by(self, label: Label, centres: Floats, half: Floats) -> Floats:
        """Return how much nearer each box is to what the label names than to any other curve.

        The middle counts as well as the edge, since a wide label can touch its own curve with one
        corner and lie along another.
        """
        others = np.concatenate([NO_DOTS, *self._other_curves(label)], axis=1)
        own = self._curves[label.along] if label.along else _column(*self._anchor(label))
        lead: Floats = (distances(others, centres, half) - distances(own, centres, half)).min(0)
        return lead

    def _leader_costs(self, label: Label, centres: Floats, feet: Floats, half: Floats) -> Floats:
        others = self._other_curves(label)
        leaders = [spots.segment_dots(each.leader) for each in self._placed.values() if each.leader]
        ends, point = np.clip(feet, centres - half, centres + half), np.zeros((2, 1))
        path = (feet[:, :, None] + (ends - feet)[:, :, None] * _LEADER_SHARES).reshape(2, -1)
        crossed = ~Obstacles(self._axes, others + leaders).clear(path, point)
        costs: Floats = _CROSSING_COST * crossed.reshape(-1, len(_LEADER_SHARES)).sum(axis=1) / 2
        if label.along and others:
            nearest, _ = distances(np.hstack(others), feet, point)
            costs += _SHARED_FOOT_COST * np.maximum(1 - nearest / (3 * SPACING), 0)
        return costs
