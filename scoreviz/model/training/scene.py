"""Everything that the user has chosen in Train: one frozen value, validated in one place."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from scoreviz.core.errors import InputError, quoted, unknown_name
from scoreviz.core.framing import FRAMING_READERS, BaseScene, Reader, optional
from scoreviz.core.numbers import parse_between
from scoreviz.model.loss_choice import TYPED_OPTIONS, LossChoice
from scoreviz.model.scene import Scene
from scoreviz.model.specs import MATCHED, Spec
from scoreviz.model.training.data import DOMAIN, HANDLES, PRESETS, Outlier, Population, parse_truth
from scoreviz.model.training.learners import MODELS, MOST_PENALTY, FitOptions
from scoreviz.model.training.learners.settings import FitSettings
from scoreviz.model.training.reading import name_among, parse_curve, parse_outliers, whole_number

FEWEST_POINTS, MOST_POINTS = 10, 100_000
LARGEST_SEED = 2**32 - 1
MOST_NOISE = 0.5
LOSS_OPTIONS = ("loss", "formula", *TYPED_OPTIONS, "link", "weight", "compare")
_OF_THE_MODEL = ("capacity", "penalty", "steps", "step")


@dataclass(frozen=True, kw_only=True)
class TrainScene(BaseScene):
    """Make one with `TrainScene().changed(...)`, which reads each option and fits nothing."""

    kind = "train"

    data: str = "two_bumps"  # a preset
    truth: str | None = None  # a formula in x, in place of the preset
    curve: tuple[float, ...] | None = None  # the heights of dragged handles, in place of η
    points: int = 1000
    seed: int = 0
    noise: float = 0.0
    outliers: tuple[Outlier, ...] = ()
    model: str = "smooth"
    capacity: int | None = None  # None, here and for the next two, is the model's default
    penalty: float | None = None
    steps: int | None = None
    step: int | None = None  # the one shown; None is the last
    loss: LossChoice = Spec("logistic")  # noqa: RUF009 (a Spec is immutable)
    link: Spec = Spec(MATCHED)  # noqa: RUF009
    weight: Fraction = Fraction(1)
    compare: tuple[LossChoice, ...] = ()  # at most one
    plots: tuple[str, ...] = ("score", "probability", "learning", "theory")

    def changed(self, /, **options: object) -> "TrainScene":
        """The options are the fields, and `formula` with `TYPED_OPTIONS`, to give the loss.

        New data drops a dragged curve, and a new model drops the settings of the old one.
        """
        if unknown := [key for key in options if key not in _OPTIONS]:
            raise unknown_name("option", unknown[0], _OPTIONS)
        if options.get("truth") is not None and "data" in options:
            raise InputError("Give data or a truth, not both.")
        values = {key: _READERS[key](options[key]) for key in options if key in _READERS}
        if "data" in values or values.get("truth"):
            values = {"data": TrainScene.data, "truth": None, "curve": None} | values
        if values.get("model", self.model) != self.model:
            values = dict.fromkeys(_OF_THE_MODEL) | values
        if "plots" in values:
            values.setdefault("enlarged", None)
        values |= _model_settings(values.get("model", self.model), options)
        scene = replace(self, **values, **self._losses(options))
        if "outliers" not in options:
            return scene
        return replace(scene, outliers=parse_outliers(options["outliers"], scene.population))

    def _losses(self, options: dict[str, object]) -> dict[str, Any]:
        """Read by the explorer's scene, so that they mean the same in both."""
        given = {key: options[key] for key in LOSS_OPTIONS if key in options}
        read = self.explored.changed(**given)
        if len(read.compare) > 1:
            raise InputError(
                "One other loss can be trained beside the first, "
                f"so there is no room for {quoted(str(read.compare[1]))}."
            )
        return {key: getattr(read, key) for key in ("loss", "link", "weight", "compare")}

    @property
    def explored(self) -> Scene:
        """The explorer's scene with the same losses, link and weight."""
        return Scene(loss=self.loss, link=self.link, weight=self.weight, compare=self.compare)

    @property
    def population(self) -> Population:
        return Population(self.data, self.truth, self.curve, self.noise)

    @property
    def fit_options(self) -> FitOptions:
        """A typed truth has no penalty unless one is given."""
        penalty = 0.0 if self.penalty is None and self.truth else self.penalty
        return FitOptions(self.model, self.capacity, penalty, self.steps, self.seed)

    @property
    def settings(self) -> FitSettings:
        """The recipe with every default filled in."""
        return self.fit_options.settings(self.points + len(self.outliers))

    @property
    def handles(self) -> tuple[tuple[float, float], ...]:
        """The points (x, η) by which the true curve is dragged. They lie on it, noise and all."""
        x = np.linspace(*DOMAIN, len(self.curve) if self.curve else HANDLES)
        return tuple(zip(x.tolist(), self.population.eta(x).tolist(), strict=True))

    def with_handle(self, index: int, eta: float) -> "TrainScene":
        """With one handle moved as near to this η as the label noise allows."""
        x = np.array([place for place, _ in self.handles])
        heights = self.population.clean_eta(x)
        if self.noise < MOST_NOISE:
            heights[index] = (eta - self.noise) / (1 - 2 * self.noise)
        return replace(self, curve=tuple(np.clip(heights, 0, 1).round(4).tolist()))

    def with_outlier(self, x: float, positive: bool) -> "TrainScene":
        """With one more point. Raises InputError if there is no room for it."""
        added = Outlier(round(float(np.clip(x, *DOMAIN)), 3), bool(positive))
        return self.changed(outliers=[*self.outliers, added])

    def with_new_sample(self) -> "TrainScene":
        return replace(self, seed=(self.seed + 1) % (LARGEST_SEED + 1))


def _model_settings(model: str, options: dict[str, object]) -> dict[str, int | None]:
    """The options whose limits depend on the model."""
    kind = MODELS[model]
    limits: dict[str, tuple[str, int, int]] = {
        "steps": (f"The steps of the {model} model", 1, kind.most_steps),
        "step": ("The step to show", 0, kind.most_steps),
    }
    if kind.capacity:
        name = f"The capacity ({kind.capacity.name}) of the {model} model"
        limits["capacity"] = (name, kind.capacity.least, kind.capacity.most)
    elif options.get("capacity") is not None:
        raise InputError(f"The {model} model has no capacity to set. Try the smooth model.")
    given = [key for key in ("capacity", "steps", "step") if key in options]
    return {
        key: None if options[key] is None else whole_number(options[key], *limits[key])
        for key in given
    }


_READERS: dict[str, Reader] = {
    "data": lambda name: name_among(name, "data", PRESETS),
    "truth": optional(parse_truth),
    "curve": optional(parse_curve),
    "points": lambda n: whole_number(n, "The number of points", FEWEST_POINTS, MOST_POINTS),
    "seed": lambda seed: whole_number(seed, "The seed", 0, LARGEST_SEED),
    "noise": lambda value: float(parse_between(value, "The label noise", 0, MOST_NOISE)),
    "model": lambda name: name_among(name, "model", MODELS),
    "penalty": optional(lambda value: float(parse_between(value, "The penalty", 0, MOST_PENALTY))),
} | FRAMING_READERS
_OPTIONS = tuple(dict.fromkeys((*_READERS, "outliers", *_OF_THE_MODEL, *LOSS_OPTIONS)))
