"""The record of one fit: the model at every step, and why training ended."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from scoreviz.model.functions import Floats

EndingKind = Literal["converged", "local_minimum", "unfinished", "diverging"]


@dataclass(frozen=True)
class Ending:
    """The way in which training ended, and the reason as the user reads it."""

    kind: EndingKind
    reason: str


CONVERGED = Ending("converged", "No other setting of this model does better on these points.")
SEPARATED = Ending(
    "diverging",
    "The model separates the classes, so larger scores always lower the loss. "
    "They grow without end, and only stopping keeps them finite.",
)
DIVERGING = Ending(
    "diverging",
    "Some scores keep growing while the loss barely falls: there is no finite minimizer. "
    "Only stopping keeps them finite.",
)
STALLED = Ending(
    "unfinished",
    "Training stalled: the slope points to a lower loss, but steps along it gain next to nothing.",
)


def local_minimum(cause: str) -> Ending:
    return Ending(
        "local_minimum",
        f"No small change lowers the loss, but {cause}, so a better fit may lie elsewhere.",
    )


def stationary_ending(convex: bool | None) -> Ending:
    """Return the ending at a stationary point of a model that is linear in its parameters."""
    if convex:
        return CONVERGED
    return local_minimum(f"this loss is not {'known to be ' if convex is None else ''}convex")


def out_of_steps(steps: int) -> Ending:
    return Ending("unfinished", f"The loss was still falling at step {steps:,}, the last allowed.")


@dataclass(frozen=True, eq=False)
class TrainingRun:
    """One fit. `states` has the parameters at each step, and `predict` turns them into scores."""

    states: Floats
    predict: Callable[[Floats, Floats], Floats]
    risk_at: Callable[[int], float]
    ending: Ending
    empty_bins: int = 0  # they hold no point, and keep the untrained score of 0
    tied_bins: int = 0  # their best score is a set, of which they take a member nearest 0

    @property
    def steps(self) -> int:
        """The number of the last step. Step 0 is the untrained model, which scores 0."""
        return len(self.states) - 1

    def scores(self, x: ArrayLike, step: int | None = None) -> Floats:
        """Return the scores after a step, by default the last. They may be infinite."""
        last = self.steps if step is None else min(step, self.steps)
        points = np.asarray(x, dtype=float)
        return self.predict(self.states[last], points.ravel()).reshape(points.shape)

    @cached_property
    def training_risks(self) -> Floats:
        """The mean training loss, without the penalty, at each step."""
        return np.array([self.risk_at(step) for step in range(self.steps + 1)])
