"""Places labels inside the axes, so that they touch no line, marker or other label.

A label goes beside what it names. Failing that it takes a leader line, then a shorter wording, and
at last is left out. While η moves, a label keeps its place for as long as that stays clear, which
holds it steady and spares the search. Lengths are in ems, and y points down.
"""

import math
from typing import NamedTuple

from scoreviz.core.view import View
from scoreviz.model.functions import Floats
from scoreviz.plotting.layout.frame import Box, Measure, locate
from scoreviz.plotting.layout.obstacles import Obstacles, dots_of
from scoreviz.plotting.layout.placing import PlacedLabel, Placement, PlacementPass
from scoreviz.plotting.mark_style import TEXTURES
from scoreviz.plotting.marks import Curve, Label, Mark, Plot, Role
from scoreviz.plotting.scale import on_linear_axes

_FAINT = TEXTURES | {Role.FAINT}
_LARGEST_STEP = 3.0  # a point that moves farther in one step has not been dragged there
_SEARCH_INTERVAL = 20  # small steps between searches for something better than a place that will do


class _PassResult(NamedTuple):
    placements: dict[str, Placement]
    missing: int  # labels that matter, and found no room
    terse: bool


def _priority(label: Label) -> tuple[bool, ...]:
    """Return a sort key. A point's label has the fewest possible places, so it goes first."""
    return label.minor, not label.toward, bool(label.within or label.centred), bool(label.along)


class LabelPlacer:
    """Places the labels of one plot in each frame of a drag or an animation."""

    _ground: object = None  # what stays the same from one frame to the next

    def _start(self, view: View, axes: Box, measure: Measure) -> None:
        self._still: tuple[Mark, ...] | None = None
        self._view, self._axes, self._measure = view, axes, measure
        self._anchors: dict[str, tuple[float, float]] = {}
        self._last: _PassResult | None = None
        self._steps = 0

    def _note_still(self, still: tuple[Mark, ...]) -> None:
        """Take in new still marks. Curves that a slider has only bent keep their labels' places."""
        if [mark.key for mark in still] != [mark.key for mark in self._still or ()]:
            self._last = None
        self._still = still
        self._still_labels = [mark for mark in still if isinstance(mark, Label)]
        self._still_dots, self._still_curves = self._dots(still)

    def _dots(self, marks: tuple[Mark, ...]) -> tuple[list[Floats], dict[str, Floats]]:
        """Return the dots of all these marks and, by key, those of curves that can be named."""
        drawn = [(m, dots_of(m, self._view, self._axes)) for m in marks if not isinstance(m, Label)]
        curves = {m.key: dots for m, dots in drawn if isinstance(m, Curve) and m.role not in _FAINT}
        return [dots for _, dots in drawn], curves

    def place(self, plot: Plot, axes: Box, measure: Measure) -> list[PlacedLabel]:
        """Return the labels that there is room for, in the units of `axes`, which are ems."""
        plot = on_linear_axes(plot)
        if (ground := (plot.view, axes, measure)) != self._ground:
            self._ground = ground
            self._start(*ground)
        if is_new := plot.still != self._still:
            self._note_still(plot.still)
        moving_dots, curves = self._dots(plot.moving)
        obstacles = Obstacles(self._axes, self._still_dots + moving_dots)
        moved, curves = is_new or bool(curves), self._still_curves | curves
        labels = [mark for mark in plot.moving if isinstance(mark, Label)] + self._still_labels
        in_sight = {key for key, dots in curves.items() if dots.shape[1] > 1}
        labels = sorted((x for x in labels if not x.along or x.along in in_sight), key=_priority)

        def attempt(before: dict[str, Placement], terse: bool) -> _PassResult:
            quick = bool(before) and self._steps % _SEARCH_INTERVAL != 0
            placing = PlacementPass(
                self._view,
                self._axes,
                self._measure,
                obstacles,
                curves,
                before,
                quick=quick,
                curves_moved=moved,
            )
            missing = sum(not placing.add(label, terse) and not label.minor for label in labels)
            return _PassResult(placing.placements, missing, terse)

        self._steps += 1
        last = self._last if self._moved_little(labels) else None
        outcome = attempt(last.placements, last.terse) if last else attempt({}, terse=False)
        if outcome.missing > (last.missing if last else 0):
            outcome = min(outcome, attempt({}, terse=True), key=lambda each: each.missing)
        self._last = outcome
        return [each.placed for each in outcome.placements.values()]

    def _moved_little(self, labels: list[Label]) -> bool:
        """Return whether the labels moved only a little, and note where they are now."""
        before = self._anchors
        self._anchors = {
            label.key: locate(label.x, label.y, self._view, self._axes)
            for label in labels
            if not label.along
        }
        return before.keys() == self._anchors.keys() and all(
            math.dist(before[key], anchor) < _LARGEST_STEP for key, anchor in self._anchors.items()
        )
