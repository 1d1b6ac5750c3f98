"""The record of one fit: the model at every step, and how training ended."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from scoreviz.model.functions import Floats

EndingKind = Literal["converged", "local_minimum", "unfinished", "diverging"]


@dataclass(frozen=True)
class Ending:
    """How training ended, with a sentence or two that say why."""

    kind: EndingKind
    reason: str


CONVERGED = Ending("converged", "No other setting of this model does better on these points.")
SEPARATED = Ending(
    "diverging",
    "The model separates the classes, so larger scores always lower the loss. "
    "They grow without end, and only stopping keeps them finite.",
)
ESCAPING = Ending(
    "diverging",
    "Some scores keep growing while the loss barely falls: no finite score is best there. "
    "Only stopping keeps them finite.",
)
STUCK = Ending(
    "unfinished",
    "Training stalled: the slope points to a lower loss, but steps along it gain next to nothing.",
)


def local_minimum(culprit: str) -> Ending:
    return Ending(
        "local_minimum",
        f"No small change lowers the loss, but {culprit}, so a better fit may lie elsewhere.",
    )


def at_rest(convex: bool | None) -> Ending:
    """Where no small change helps a model that is linear in its parameters."""
    if convex:
        return CONVERGED
    return local_minimum(f"this loss is not {'known to be ' if convex is None else ''}convex")


def out_of_steps(steps: int) -> Ending:
    return Ending("unfinished", f"The loss was still falling at step {steps:,}, the last allowed.")


@dataclass(frozen=True, eq=False)
class TrainingRun:
    """`states` has one row a step, from the untrained model on; `read` turns a row into scores."""

    states: Floats
    read: Callable[[Floats, Floats], Floats]
    risk_at: Callable[[int], float]
    ending: Ending
    empty_bins: int = 0  # they hold no point, and keep the untrained score of 0
    tied_bins: int = 0  # their best score is a set, of which they take a member nearest 0

    @property
    def steps(self) -> int:
        """The last step. Step 0 is the untrained model, which scores 0 everywhere."""
        return len(self.states) - 1

    def scores(self, x: ArrayLike, step: int | None = None) -> Floats:
        """The score at each x after `step` steps, or at the end; ±∞ for an unattained best."""
        last = self.steps if step is None else min(step, self.steps)
        points = np.asarray(x, dtype=float)
        return self.read(self.states[last], points.ravel()).reshape(points.shape)

    @cached_property
    def training_risks(self) -> Floats:
        """The mean loss, without the penalty, at steps 0 to `steps`. Worked out on first use."""
        return np.array([self.risk_at(step) for step in range(self.steps + 1)])

    def ends_only(self) -> "TrainingRun":
        """With the whole of training as one step, and no hold on the training points."""
        kept = sorted({0, self.steps})
        risks = [self.risk_at(step) for step in kept]
        return replace(self, states=self.states[kept], risk_at=risks.__getitem__)
