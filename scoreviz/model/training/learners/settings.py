"""The five models, with their limits and defaults, and the options of one fit."""

from dataclasses import dataclass
from typing import NamedTuple

MOST_PENALTY = 1000.0


@dataclass(frozen=True)
class Capacity:
    """A model's size parameter, such as its bins. The default is `factor` × points^`power`."""

    name: str
    least: int
    most: int
    factor: float
    power: float

    def default(self, points: int) -> int:
        return min(max(round(self.factor * float(points**self.power)), self.least), self.most)


@dataclass(frozen=True)
class ModelKind:
    """One model's limits and defaults. `penalized` names what the penalty multiplies."""

    title: str
    capacity: Capacity | None
    default_steps: int
    default_penalty: float
    penalized: str
    most_steps: int = 5000


MODELS = {
    "bins": ModelKind(
        "One score a bin",
        Capacity("bins", 1, 500, 2, 1 / 3),
        default_steps=60,
        default_penalty=0.0,
        penalized="the bins' mean loss on a label that is a coin toss",
    ),
    "line": ModelKind(
        "Line",
        None,
        default_steps=500,
        default_penalty=0.0,
        penalized="the squared slope",
    ),
    "smooth": ModelKind(
        "Smooth curve",
        Capacity("flexibility", 2, 100, 3, 1 / 5),
        default_steps=500,
        default_penalty=1e-4,
        penalized="the mean squared slope of the curve",
    ),
    "boosting": ModelKind(
        "Boosted stumps",
        Capacity("stumps", 1, 2000, 2.2, 1 / 2),
        default_steps=2000,
        default_penalty=0.0,
        penalized="the mean squared score of the points",
    ),
    "network": ModelKind(
        "Small network",
        Capacity("hidden units", 1, 64, 1.7, 1 / 5),
        default_steps=250,
        default_penalty=1e-5,
        penalized="the sum of the squared weights, without the biases",
    ),
}


class FitSettings(NamedTuple):
    """The fit options with every default filled in. A line has the capacity 2."""

    capacity: int
    penalty: float
    steps: int
    seed: int


@dataclass(frozen=True)
class FitOptions:
    """The options of one fit, which the scene has validated. None means the model's default."""

    model: str = "smooth"
    capacity: int | None = None
    penalty: float | None = None
    steps: int | None = None
    seed: int = 0

    def settings(self, points: int) -> FitSettings:
        """Fill in the defaults for a fit to this many points."""
        kind = MODELS[self.model]
        return FitSettings(
            (self.capacity or kind.capacity.default(points)) if kind.capacity else 2,
            kind.default_penalty if self.penalty is None else float(self.penalty),
            self.steps or kind.default_steps,
            self.seed,
        )
