"""Questions answered by dragging. The places that answer one are found by searching the model."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from scoreviz.core.errors import InputError
from scoreviz.core.framing import BaseScene
from scoreviz.lessons.questions import Mistakes, Question, Reply
from scoreviz.lessons.typed_answer import read_number
from scoreviz.notation import text

EXTREMES = ("largest", "least")
_COARSE, _FINE, _ZOOMS = 101, 11, 4  # places tried; each zoom narrows the search five times
_MOST_VALLEYS = 6
_AS_GOOD = 1e-3  # of the usual gap between a place's cost and the least
_FLAT = 1e-9
_USUAL_TOLERANCE = 0.02  # of the handle's range


class Handle(NamedTuple):
    """A number in a scene that can be dragged."""

    name: str  # as in "η = 0.5"
    how: str  # tells the student what to drag
    read: Callable[[Any], float | None]
    put: Callable[[Any, float], BaseScene]
    ends: Callable[[Any], tuple[float, float]]
    # Given the task's scene and the student's: the latter, less any harmless difference.
    forgiven: Callable[[Any, Any], BaseScene] = lambda _, theirs: theirs


class Measure(NamedTuple):
    name: str  # as in "the error"
    of: Callable[[Any], float | None]  # given a scene


@dataclass(frozen=True, kw_only=True)
class Task(Question):
    """An entry is where the handle was left."""

    scene: BaseScene
    handle: Handle
    measure: Measure
    targets: tuple[float, ...]
    flat: bool  # whether the targets fill a stretch
    tolerance: float
    mistakes: Mistakes = ()

    @property
    def solution(self) -> str:
        if self.flat:
            return f"{self.worded(repr(self.targets[len(self.targets) // 2]))}, among others"
        return " or ".join(self.worded(repr(target)) for target in self.targets)

    @property
    def texts(self) -> tuple[str, ...]:
        return *super().texts, *(message for _, message in self.mistakes)

    def worded(self, entry: str) -> str:
        return f"{self.handle.name} = {text.trimmed(round(read_number(entry).value, 3))}"

    def entry_in(self, scene: BaseScene) -> str:
        """Where this scene has the handle. Empty until it has been moved."""
        place = self.handle.read(scene)
        return "" if place in (None, self.handle.read(self.scene)) else repr(place)

    def scene_at(self, entry: str) -> BaseScene:
        return self.handle.put(self.scene, read_number(entry).value)

    def keeps_to(self, scene: BaseScene) -> bool:
        """Whether the scene is still the task's own, but for the handle and the view."""
        if (place := self.handle.read(scene)) is None:
            place = self.targets[0]
        ours, theirs = (self.handle.put(each, place) for each in (self.scene, scene))
        return ours.with_usual_plots() == self.handle.forgiven(ours, theirs).with_usual_plots()

    def check(self, entry: str) -> Reply:
        if not entry:
            raise InputError(f"Nothing has moved yet. {self.handle.how}")
        given = read_number(entry)
        nearest = min(self.targets, key=lambda target: abs(target - given.value))
        if given.is_near(nearest, self.tolerance):
            return Reply(True)
        for mistake, message in self.mistakes:
            if given.is_near(mistake, self.tolerance):
                return Reply(False, message)
        way = f"Try a {'higher' if nearest > given.value else 'lower'} {self.handle.name}."
        found = self.measure.of(self.scene_at(entry))
        if found is None or not math.isfinite(found):
            return Reply(False, way)
        there = f"At {self.worded(entry)}, {self.measure.name} is {text.trimmed(found)}."
        return Reply(False, f"{there} {way}")


def task_for(scene: BaseScene, handle: Handle, measure: Measure, goal: str | float) -> Task:
    """The task of moving `handle` until `measure` is one of `EXTREMES`, or else a given value.

    Raises InputError if no place of the handle would do, or every place would.
    """

    def cost(place: float) -> float:
        found = measure.of(handle.put(scene, place))
        if found is None or not math.isfinite(found):
            return math.inf
        if isinstance(goal, str):
            return -found if goal == "largest" else found
        return abs(found - goal)

    low, high = handle.ends(scene)
    places = np.linspace(low, high, _COARSE)
    costs = np.array([cost(place) for place in places.tolist()])
    known = costs[np.isfinite(costs)]
    if not known.size or np.ptp(known) <= _FLAT:
        raise InputError(f"In this scene, {measure.name} does not change with {handle.name}.")
    padded = np.r_[np.inf, costs, np.inf]
    valleys = np.flatnonzero((costs <= padded[:-2]) & (costs <= padded[2:]) & np.isfinite(costs))
    deepest = valleys[np.argsort(costs[valleys], kind="stable")][:_MOST_VALLEYS]
    floors = [_floor(cost, places[max(k - 1, 0)], places[min(k + 1, _COARSE - 1)]) for k in deepest]
    least = min(known.min(), *(found for found, _ in floors))
    margin = _AS_GOOD * float(np.mean(np.sort(known)[: max(known.size // 2, 2)]) - least) + _FLAT
    if not isinstance(goal, str) and least > margin:
        raise InputError(f"No {handle.name} makes {measure.name} {text.trimmed(goal)}.")
    level = costs <= least + _FLAT
    flat = bool((level[:-2] & level[1:-1] & level[2:]).any())
    best = places[level].tolist() if flat else [at for c, at in floors if c <= least + margin]
    tolerance = _USUAL_TOLERANCE * (high - low)
    targets = sorted({round(handle.read(handle.put(scene, at)) or 0.0, 4) for at in best})
    return Task(
        scene=scene,
        handle=handle,
        measure=measure,
        targets=tuple(targets),
        flat=flat,
        tolerance=tolerance,
    )


def _floor(cost: Callable[[float], float], low: float, high: float) -> tuple[float, float]:
    """The least cost between two places, and where it is. It may jump, so no slope is used."""
    for _ in range(_ZOOMS):
        places = np.linspace(low, high, _FINE).tolist()
        least, k = min((cost(place), k) for k, place in enumerate(places))
        low, high = places[max(k - 1, 0)], places[min(k + 1, _FINE - 1)]
    return least, places[k]
