"""The scene of Train, with its options and the five models that it can choose."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

import numpy as np

from scoreviz.core.errors import InputError, name_among, quoted
from scoreviz.core.numbers import parse_between, parse_number, parse_whole_number, short_text
from scoreviz.core.options import as_given, listed, number, option
from scoreviz.model.scene import LossScene, Scene
from scoreviz.model.training.data import DOMAIN, HANDLES, PRESETS, Outlier, Population, parse_truth

FEWEST_POINTS, MOST_POINTS = 10, 100_000
LARGEST_SEED = 2**32 - 1
MOST_NOISE = 0.5
MOST_OUTLIERS = 50
MOST_HANDLES = 50
MOST_PENALTY = 1000.0
MOST_STEPS = 5000
_MODEL_SETTINGS = ("capacity", "penalty", "steps", "step")
_HOW_SHOWN = ("step", "plots", "enlarged", "zoom", "log", "saved_figure")
_LABELS = {1: True, -1: False, 0: False}


class Capacity(NamedTuple):
    """A model's size parameter, such as its bins. The default is `factor` × points^`power`."""

    name: str
    least: int
    most: int
    factor: float
    power: float

    def default(self, points: int) -> int:
        return min(max(round(self.factor * float(points**self.power)), self.least), self.most)


class ModelKind(NamedTuple):
    """One model's limits and defaults. `penalized` names what the penalty multiplies."""

    title: str
    capacity: Capacity | None
    default_steps: int
    default_penalty: float
    penalized: str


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
    """How to fit a model, with every default filled in. A line has the capacity 2."""

    model: str
    capacity: int
    penalty: float
    steps: int
    seed: int


def _read_curve(given: object) -> tuple[float, ...]:
    if isinstance(given, str):
        given = given.split(",", MOST_HANDLES)
    if not (isinstance(given, list | tuple | np.ndarray) and 2 <= len(given) <= MOST_HANDLES):
        raise InputError(f"A curve is a list of 2 to {MOST_HANDLES} values of η.")
    return tuple(float(parse_between(each, "η at a handle", 0, 1)) for each in given)


@dataclass(frozen=True, kw_only=True)
class TrainScene(LossScene):
    """Everything that the user has chosen in Train. Make one with `TrainScene().changed`."""

    kind = "train"

    data: str = option(
        "two_bumps",
        lambda name: name_among(name, "data", PRESETS),
        f"The data, whose x lies in [−3, 3]: one of {', '.join(PRESETS)}.",
        metavar="NAME",
        always_copied=True,
    )
    truth: str | None = option(
        None,
        parse_truth,
        "In place of named data, η as a formula in x, such as 'sigmoid(2x)'. Then x is uniform on "
        "[−3, 3], and there is no penalty unless one is given.",
        metavar="FORMULA",
        always_copied=True,
    )
    curve: tuple[float, ...] | None = option(
        None,
        _read_curve,
        "In place of η, its values at evenly spaced x, as in 0.1,0.9,0.3.",
        takes="sequence of number",
        metavar="ETAS",
    )
    points: int = number(
        1000,
        "The number of points",
        FEWEST_POINTS,
        MOST_POINTS,
        "The size of the sample.",
        int,
        always_copied=True,
    )
    seed: int = number(
        0, "The seed", 0, LARGEST_SEED, "The seed of the sample and of a network's start.", int
    )
    noise: float = number(
        0.0, "The label noise", 0, MOST_NOISE, "The probability that a label is flipped."
    )
    outliers: tuple[Outlier, ...] = option(
        (),
        listed,
        f"Up to {MOST_OUTLIERS} added points, each 'x:label', as in 2.5:-1, or (x, label) in "
        "Python. An x alone gets the less probable label.",
        takes="sequence",
        flag="outlier",
        metavar="X[:LABEL]",
        repeated=True,
    )
    model: str = option(
        "smooth",
        lambda name: name_among(name, "model", MODELS),
        f"The model to fit: one of {', '.join(MODELS)}.",
        metavar="NAME",
        always_copied=True,
    )
    capacity: int | None = option(
        None,
        as_given,
        "The model's bins, flexibility, stumps or hidden units. By default it grows with the "
        "number of points.",
        takes="int",
    )
    penalty: float | None = number(
        None, "The penalty", 0, MOST_PENALTY, "The penalty's strength, if not the model's own."
    )
    steps: int | None = number(
        None, "The number of steps", 1, MOST_STEPS, "The maximum number of training steps.", int
    )
    step: int | None = number(
        None, "The step to show", 0, MOST_STEPS, "The step to report on, if not the last.", int
    )
    plots: tuple[str, ...] = ("score", "probability", "learning", "theory")

    def _reconcile(self, values: dict[str, Any]) -> None:
        """Drop a dragged curve for new data, and the old model's settings for a new model."""
        super()._reconcile(values)
        if len(values.get("compare", ())) > 1:
            raise InputError(
                "One other loss can be trained beside the first, "
                f"so there is no room for {quoted(str(values['compare'][1]))}."
            )
        if "data" in values and values.get("truth"):
            raise InputError("Give data or a truth, not both.")
        if "data" in values or values.get("truth"):
            values.update({"data": TrainScene.data, "truth": None, "curve": None} | values)
        model = values.get("model", self.model)
        if model != self.model:
            values.update(dict.fromkeys(_MODEL_SETTINGS) | values)
        if values.get("capacity") is not None:
            values["capacity"] = _read_capacity(values["capacity"], model)
        if "outliers" in values:
            if len(outliers := values["outliers"]) > MOST_OUTLIERS:
                raise InputError(f"At most {MOST_OUTLIERS} outliers can be added.")
            population = replace(self, **values).population
            values["outliers"] = tuple(_read_outlier(each, population) for each in outliers)

    def options(self) -> dict[str, Any]:
        """Return the scene's plain values, with either the named data or the typed truth."""
        options = super().options()
        del options["data" if self.truth else "truth"]
        return options

    @property
    def explored(self) -> Scene:
        """The explorer's scene with the same losses, link and weight."""
        return Scene(**{name: getattr(self, name) for name in LossScene.__annotations__})

    @property
    def population(self) -> Population:
        return Population(self.data, self.truth, self.curve, self.noise)

    @property
    def settings(self) -> FitSettings:
        """How to fit the model. A typed truth has no penalty unless one is given."""
        kind, points = MODELS[self.model], self.points + len(self.outliers)
        capacity = (self.capacity or kind.capacity.default(points)) if kind.capacity else 2
        usual = 0.0 if self.truth else kind.default_penalty
        penalty = usual if self.penalty is None else self.penalty
        steps = self.steps or kind.default_steps
        return FitSettings(self.model, capacity, penalty, steps, self.seed)

    def step_within(self, last: int) -> int:
        """Return the step to show of a run that ends at `last`."""
        return last if self.step is None else min(self.step, last)

    def fit_key(self, *ignored: str) -> Hashable:
        """Return the options, less those `ignored` and those that only say how a run is shown."""
        names = (each.name for each in fields(self) if each.name not in _HOW_SHOWN + ignored)
        return tuple(getattr(self, name) for name in names)

    @property
    def handles(self) -> tuple[tuple[float, float], ...]:
        """The points (x, η) by which the true curve is dragged. They lie on it, noise and all."""
        x = np.linspace(*DOMAIN, len(self.curve) if self.curve else HANDLES)
        return tuple(zip(x.tolist(), self.population.eta(x).tolist(), strict=True))

    def with_handle(self, index: int, eta: float) -> "TrainScene":
        """Return the scene with one handle moved as near to this η as the label noise allows."""
        x = np.array([place for place, _ in self.handles])
        heights = self.population.clean_eta(x)
        if self.noise < MOST_NOISE:
            heights[index] = (eta - self.noise) / (1 - 2 * self.noise)
        return replace(self, curve=tuple(np.clip(heights, 0, 1).round(4).tolist()))

    def with_outlier(self, x: float, positive: bool) -> "TrainScene":
        """Return the scene with one more point, or raise InputError if there is no room."""
        added = Outlier(round(float(np.clip(x, *DOMAIN)), 3), bool(positive))
        return self.changed(outliers=[*self.outliers, added])

    def with_new_sample(self) -> "TrainScene":
        """Return the scene with the next seed."""
        return replace(self, seed=(self.seed + 1) % (LARGEST_SEED + 1))


def _read_capacity(given: object, model: str) -> int:
    if (size := MODELS[model].capacity) is None:
        raise InputError(f"The {model} model has no capacity to set. Try the smooth model.")
    name = f"The capacity ({size.name}) of the {model} model"
    return parse_whole_number(given, name, size.least, size.most)


def _read_outlier(given: object, population: Population) -> Outlier:
    """Read 'x:label' or a pair. An x alone gets the label that is less likely there."""
    if isinstance(given, Outlier):
        return given
    parts = given.split(":") if isinstance(given, str) else given
    parts = parts if isinstance(parts, Sequence) else [parts]
    if len(parts) not in (1, 2):
        raise InputError(f"An outlier is x or x:label, as in 2.5:-1, not {quoted(str(given))}.")
    x = float(parse_between(parts[0], "An outlier's x", *DOMAIN))
    if len(parts) == 1:
        return Outlier(x, bool(population.eta(np.array([x]))[0] < 0.5))
    label = parse_number(parts[1], "An outlier's label")
    if label not in _LABELS:
        raise InputError(f"An outlier's label must be +1 or −1, not {short_text(label)}.")
    return Outlier(x, _LABELS[int(label)])
