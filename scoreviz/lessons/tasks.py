"""Questions that are answered by dragging a number of the scene."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from scoreviz.core.errors import InputError
from scoreviz.core.scene import BaseScene
from scoreviz.lessons.questions import Question, Reply, read_number
from scoreviz.notation import text

_DEFAULT_TOLERANCE = 0.02  # of the handle's range
_SLIDER_STEPS = 40
_COARSE, _FINE, _ZOOMS = 101, 11, 4  # grid sizes; each zoom narrows the search five times
_MAX_LOCAL_MINIMA = 6
_TIE = 1e-3  # as a share of the typical gap between a position's cost and the least cost
_FLAT = 1e-9


class Handle(NamedTuple):
    """A number in a scene that the student can drag."""

    name: str  # as in "η = 0.5"
    instruction: str  # tells the student what to drag
    read: Callable[[Any], float | None]
    with_value: Callable[[Any, float], BaseScene]
    limits: Callable[[Any], tuple[float, float]]
    # Takes the task's scene and the student's, and returns the latter without harmless changes.
    normalize: Callable[[Any, Any], BaseScene] = lambda _, theirs: theirs
    steady: Callable[[Any], BaseScene] = lambda scene: scene  # fixes the axes for a slider
    part: str = "eta"  # the part of the controls whose slider moves it


class Measure(NamedTuple):
    """A quantity that a task asks the student to bring to a goal."""

    name: str  # as in "the error"
    of: Callable[[Any], float | None]  # takes a scene


@dataclass(frozen=True)
class DragTask(Question):
    """A question whose entry is the position at which the handle was left."""

    scene: BaseScene
    handle: Handle
    measure: Measure
    targets: tuple[float, ...]
    flat: bool  # whether the targets fill an interval
    tolerance: float

    @property
    def solution(self) -> str:
        if self.flat:
            return f"{self.describe(repr(self.targets[len(self.targets) // 2]))}, among others"
        return " or ".join(self.describe(repr(target)) for target in self.targets)

    def describe(self, entry: str) -> str:
        return f"{self.handle.name} = {text.trimmed(round(read_number(entry).value, 3))}"

    def entry_in(self, scene: BaseScene) -> str:
        """Return the position of the handle in `scene`, or "" if it has not been moved."""
        position = self.handle.read(scene)
        return "" if position in (None, self.handle.read(self.scene)) else repr(position)

    def scene_at(self, entry: str) -> BaseScene:
        return self.handle.with_value(self.scene, read_number(entry).value)

    def slider_positions(self) -> tuple[list[float], int]:
        """Return the positions of a slider that stands in for the drag, and the one to start at.

        They are evenly spaced, so that none stands out, unless that would miss every target.
        """
        handle, (low, high) = self.handle, self.handle.limits(self.scene)
        even = (low + (high - low) * step / _SLIDER_STEPS for step in range(_SLIDER_STEPS + 1))
        positions = {handle.read(handle.with_value(self.scene, at)) or 0.0 for at in even}
        if not any(self.check(repr(at)).right for at in positions):
            positions.add(self.targets[-1])
        own, ordered = handle.read(self.scene), sorted(positions)
        start = high if own is None else own
        return ordered, ordered.index(min(ordered, key=lambda at: abs(at - start)))

    def matches_scene(self, scene: BaseScene) -> bool:
        """Return whether `scene` differs from the task's only in the handle and the view."""
        if (position := self.handle.read(scene)) is None:
            position = self.targets[0]
        ours, theirs = (self.handle.with_value(each, position) for each in (self.scene, scene))
        return ours.with_usual_plots() == self.handle.normalize(ours, theirs).with_usual_plots()

    def check(self, entry: str) -> Reply:
        if not entry:
            raise InputError(f"Nothing has moved yet. {self.handle.instruction}")
        given = read_number(entry)
        nearest = min(self.targets, key=lambda target: abs(target - given.value))
        if given.is_near(nearest, self.tolerance):
            return Reply(True)
        for mistake, message in self.mistakes:
            if given.is_near(mistake, self.tolerance):
                return Reply(False, message)
        advice = f"Try a {'higher' if nearest > given.value else 'lower'} {self.handle.name}."
        found = self.measure.of(self.scene_at(entry))
        if found is None or not math.isfinite(found):
            return Reply(False, advice)
        there = f"At {self.describe(entry)}, {self.measure.name} is {text.trimmed(found)}."
        return Reply(False, f"{there} {advice}")


def make_task(scene: BaseScene, handle: Handle, measure: Measure, goal: str | float) -> DragTask:
    """Return the task of moving `handle` until `measure` is "largest", "least" or a number.

    Its targets are found on a grid. Raise InputError if none reaches the goal, or if all do.
    """

    def cost(position: float) -> float:
        found = measure.of(handle.with_value(scene, position))
        if found is None or not math.isfinite(found):
            return math.inf
        if isinstance(goal, str):
            return -found if goal == "largest" else found
        return abs(found - goal)

    low, high = handle.limits(scene)
    grid = np.linspace(low, high, _COARSE)
    costs = np.array([cost(position) for position in grid.tolist()])
    finite = costs[np.isfinite(costs)]
    if not finite.size or np.ptp(finite) <= _FLAT:
        raise InputError(f"In this scene, {measure.name} does not change with {handle.name}.")
    padded = np.r_[np.inf, costs, np.inf]
    minima = np.flatnonzero((costs <= padded[:-2]) & (costs <= padded[2:]) & np.isfinite(costs))
    lowest = minima[np.argsort(costs[minima], kind="stable")][:_MAX_LOCAL_MINIMA]
    refined = [_refine(cost, grid[max(k - 1, 0)], grid[min(k + 1, _COARSE - 1)]) for k in lowest]
    least = min(finite.min(), *(found for found, _ in refined))
    margin = _TIE * float(np.mean(np.sort(finite)[: max(finite.size // 2, 2)]) - least) + _FLAT
    if not isinstance(goal, str) and least > margin:
        raise InputError(f"No {handle.name} makes {measure.name} {text.trimmed(goal)}.")
    level = costs <= least + _FLAT
    flat = bool((level[:-2] & level[1:-1] & level[2:]).any())
    best = grid[level].tolist() if flat else [at for gap, at in refined if gap <= least + margin]
    targets = sorted({round(handle.read(handle.with_value(scene, at)) or 0.0, 4) for at in best})
    tolerance = _DEFAULT_TOLERANCE * (high - low)
    return DragTask(scene, handle, measure, tuple(targets), flat, tolerance)


def _refine(cost: Callable[[float], float], low: float, high: float) -> tuple[float, float]:
    """Return the least cost in an interval and its position. The cost need not be continuous."""
    for _ in range(_ZOOMS):
        grid = np.linspace(low, high, _FINE).tolist()
        least, k = min((cost(position), k) for k, position in enumerate(grid))
        low, high = grid[max(k - 1, 0)], grid[min(k + 1, _FINE - 1)]
    return least, grid[k]
