"""The models on offer, and the settings of one fit."""

from dataclasses import dataclass
from typing import NamedTuple

from scoreviz.core.errors import InputError, unknown_name

MOST_PENALTY = 1000.0


@dataclass(frozen=True)
class Capacity:
    """What a model has more or fewer of. By default, `factor` × points^`power`."""

    name: str
    least: int
    most: int
    factor: float
    power: float

    def default(self, points: int) -> int:
        return min(max(round(self.factor * float(points**self.power)), self.least), self.most)


@dataclass(frozen=True)
class ModelKind:
    """Training minimizes the mean loss + penalty × `penalized`."""

    title: str
    capacity: Capacity | None
    default_steps: int
    most_steps: int
    default_penalty: float
    penalized: str


MODELS = {
    "bins": ModelKind(
        "One score a bin",
        Capacity("bins", 1, 500, 2, 1 / 3),
        default_steps=60,
        most_steps=5000,
        default_penalty=0.0,
        penalized="the bins' mean loss on a label that is a coin toss",
    ),
    "line": ModelKind(
        "Line",
        None,
        default_steps=500,
        most_steps=5000,
        default_penalty=0.0,
        penalized="the squared slope",
    ),
    "smooth": ModelKind(
        "Smooth curve",
        Capacity("flexibility", 2, 100, 3, 1 / 5),
        default_steps=500,
        most_steps=5000,
        default_penalty=1e-4,
        penalized="the mean squared slope of the curve",
    ),
    "boosting": ModelKind(
        "Boosted stumps",
        Capacity("stumps", 1, 2000, 2.2, 1 / 2),
        default_steps=2000,
        most_steps=5000,
        default_penalty=0.0,
        penalized="the mean squared score of the points",
    ),
    "network": ModelKind(
        "Small network",
        Capacity("hidden units", 1, 64, 1.7, 1 / 5),
        default_steps=250,
        most_steps=5000,
        default_penalty=1e-5,
        penalized="the sum of the squared weights, without the biases",
    ),
}


class FitSettings(NamedTuple):
    """A recipe with its defaults filled in. A line's capacity is its two numbers."""

    capacity: int
    penalty: float
    steps: int
    seed: int


@dataclass(frozen=True)
class FitOptions:
    """How to fit; None is the model's default. Raises InputError past the model's limits."""

    model: str = "smooth"
    capacity: int | None = None
    penalty: float | None = None
    steps: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise unknown_name("model", self.model, MODELS)
        if size := self.kind.capacity:
            self._check(f"capacity ({size.name})", self.capacity, size.least, size.most)
        self._check("penalty", self.penalty, 0, MOST_PENALTY)
        self._check("steps", self.steps, 1, self.kind.most_steps)

    def _check(self, name: str, value: float | None, least: float, most: float) -> None:
        if value is not None and not least <= value <= most:
            raise InputError(
                f"The {name} of the model '{self.model}' must be from {least:g} to {most:,g}."
            )

    @property
    def kind(self) -> ModelKind:
        return MODELS[self.model]

    def settings(self, points: int) -> FitSettings:
        """What a fit to this many points uses."""
        kind = self.kind
        return FitSettings(
            (self.capacity or kind.capacity.default(points)) if kind.capacity else 2,
            kind.default_penalty if self.penalty is None else float(self.penalty),
            self.steps or kind.default_steps,
            self.seed,
        )
