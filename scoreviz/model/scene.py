"""A scene is everything the user has chosen: one frozen value, validated in one place."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from scoreviz.core.errors import InputError, quoted, unknown_name
from scoreviz.core.framing import FRAMING_READERS, BaseScene, Reader, optional
from scoreviz.core.numbers import parse_between, parse_eta
from scoreviz.model.links.rounding import Precision, parse_precision
from scoreviz.model.loss_choice import (
    TYPED_OPTIONS,
    Formula,
    LossChoice,
    apply_typed_options,
    parse_compared,
    parse_formula,
)
from scoreviz.model.specs import MATCHED, Spec, parse_link, parse_loss

MOST_COMPARED = 5
_STAIRCASE = "precision"  # the plot that comes and goes with a precision


@dataclass(frozen=True, kw_only=True)
class Scene(BaseScene):
    """Make one with `Scene().changed(...)`, which reads each option and solves nothing."""

    kind = "explore"

    eta: Fraction = Fraction(3, 4)
    loss: LossChoice = Spec("logistic")  # noqa: RUF009 (a Spec is immutable)
    link: Spec = Spec(MATCHED)  # noqa: RUF009
    compare: tuple[LossChoice, ...] = ()
    weight: Fraction = Fraction(1)
    threshold: Fraction = Fraction(1, 2)
    precision: Precision | None = None  # None is exact
    probe: float | None = None
    terms: bool = True
    plots: tuple[str, ...] = ("risk", "link", "minimizer", "recovery")

    def changed(self, /, **options: object) -> "Scene":
        """The options are the fields, and `formula` with `TYPED_OPTIONS`, to give the loss."""
        if unknown := [key for key in options if key not in _OPTIONS]:
            raise unknown_name("option", unknown[0], _OPTIONS)
        if options.get("formula") is not None and "loss" in options:
            raise InputError("Give a loss or a formula, not both.")
        values = {key: _READERS[key](options[key]) for key in options if key in _READERS}
        if formula := values.pop("formula", None):
            values["loss"] = formula
        if "plots" not in values and bool(values.get("precision", self.precision)) != bool(
            self.precision
        ):
            others = tuple(name for name in self.plots if name != _STAIRCASE) or Scene.plots
            values["plots"] = others if self.precision else (*others, _STAIRCASE)
        if options.keys() & {"loss", "formula", "compare", *TYPED_OPTIONS}:
            losses = values.get("loss", self.loss), values.get("compare", self.compare)
            values["loss"], values["compare"] = apply_typed_options(*losses, options)
        if "plots" in values:
            values.setdefault("enlarged", None)
        return replace(self, **values)

    @property
    def typed(self) -> tuple[Formula, ...]:
        """The losses, main or compared, that are formulas."""
        return tuple(each for each in (self.loss, *self.compare) if isinstance(each, Formula))

    @property
    def quick(self) -> bool:
        """Whether it is solved in closed form, and so within a frame."""
        return not self.typed


def _compare(given: object) -> tuple[LossChoice, ...]:
    if given is None:
        return ()
    listed = given if isinstance(given, Sequence) and not isinstance(given, str) else [given]
    choices: dict[LossChoice, None] = {}
    for each in listed:
        choices[parse_compared(each)] = None
        if len(choices) > MOST_COMPARED:
            raise InputError(
                f"At most {MOST_COMPARED} losses can be compared, "
                f"so there is no room for {quoted(str(each))}."
            )
    return tuple(choices)


def parse_threshold(value: object) -> Fraction:
    threshold = parse_between(value, "The threshold", 0, 1)
    if not 1e-7 < threshold < 1 - 1e-7:
        raise InputError("The threshold must lie strictly between 0 and 1, over 1e-7 from each.")
    return threshold


def _terms(value: object) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"terms must be true or false, not {quoted(value)}.")
    return value


_READERS: dict[str, Reader] = {
    "eta": parse_eta,
    "loss": lambda value: value if isinstance(value, Formula) else parse_loss(value),
    "formula": optional(parse_formula),
    "link": parse_link,
    "compare": _compare,
    "weight": lambda value: parse_between(value, "The class weight", 1e-6, 1e6),
    "threshold": parse_threshold,
    "probe": optional(lambda value: float(parse_between(value, "The probe", -1e305, 1e305))),
    "precision": parse_precision,
    "terms": _terms,
} | FRAMING_READERS
_OPTIONS = (*_READERS, *TYPED_OPTIONS)
