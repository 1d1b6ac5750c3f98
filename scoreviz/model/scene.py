"""The explorer's scene, and the options of the loss and link, which Train shares."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self

from scoreviz.core.errors import InputError, quoted
from scoreviz.core.numbers import parse_between, parse_eta
from scoreviz.core.options import Option, Reader, listed, number, option, switch
from scoreviz.core.scene import BaseScene
from scoreviz.model.link_choice import LinkChoice, parse_link_choice
from scoreviz.model.links.rounding import Precision, parse_precision
from scoreviz.model.loss_choice import (
    Formula,
    LossChoice,
    MadeLoss,
    as_option,
    formulas_among,
    parse_compared,
    parse_formula,
    parse_loss_choice,
    parse_rule,
    with_typed_options,
)
from scoreviz.model.specs import MATCHED, Spec

MOST_COMPARED = 5
COMPARISONS = ("compare", "compare_eta", "compare_link")  # the options that share that limit
_PRECISION_PLOT = "precision"  # it comes and goes with a precision

FORMULA_OPTIONS = (
    Option(
        "A loss of your own, in place of a named one: in the score t, as in 'exp(-t)', or with the "
        "label y and p = σ(t), as in '(y - p)^2'. LaTeX, NumPy and PyTorch spellings will do. It "
        "is parsed, and never run as code.",
        name="formula",
        read=parse_formula,
        always_copied=True,
    ),
    Option(
        "The loss on negatives. The formula is then the loss on positives.",
        name="negative",
        metavar="FORMULA",
    ),
    Option(
        "The values of a formula's parameters, as in a=2 or, in Python, {'a': 2}. Each is 1 unless "
        "it is set.",
        name="set",
        takes="mapping of str to number",
        metavar="NAME=VALUE",
        repeated=True,
    ),
    Option(
        "The values of y, '0,1' or '-1,1', for a formula that could mean either.",
        name="labels",
        metavar="0,1|-1,1",
    ),
    Option(
        "What the names in a formula stand for, as in 't=label,d=score'. Each is a score, "
        "probability, label or parameter.",
        name="roles",
        takes="str or mapping of str to str",
        metavar="NAME=ROLE,...",
        repeated=True,
    ),
)
_LOSS_FOR_LINK = Option(
    "In place of a loss, the proper scoring rule from which to make one for the link. Wherever a "
    "loss is named, such a loss is written as in 'log rule for probit'.",
    name="loss_for_link",
    read=parse_rule,
    metavar="log|brier|boosting",
)


def _compared(parse: Reader, plural: str) -> Reader:
    """Return a reader of the different losses, links or values of η that are to be compared."""

    def read(given: object) -> tuple[object, ...]:
        choices: dict[object, None] = {}
        for each in listed(given):
            choices[parse(each)] = None
            if len(choices) > MOST_COMPARED:
                raise InputError(
                    f"At most {MOST_COMPARED} {plural} can be compared, "
                    f"so there is no room for {quoted(str(each))}."
                )
        return tuple(choices)

    return read


def parse_threshold(value: object) -> Fraction:
    """Read the probability above which a decision is positive."""
    threshold = parse_between(value, "The threshold", 0, 1)
    if not 1e-7 < threshold < 1 - 1e-7:
        raise InputError("The threshold must lie strictly between 0 and 1, over 1e-7 from each.")
    return threshold


@dataclass(frozen=True, kw_only=True)
class LossScene(BaseScene):
    """A scene with a loss and a link for two classes."""

    loss: LossChoice = option(
        Spec("logistic"),
        parse_loss_choice,
        "A surrogate loss with any parameters, as in 'focal:gamma=2'; 'scoreviz list' names them.",
        always_copied=True,
        companions=(*FORMULA_OPTIONS, _LOSS_FOR_LINK),
    )
    link: LinkChoice = option(
        Spec(MATCHED),
        parse_link_choice,
        "The link from score to probability, named as in 'logistic:scale=0.5,offset=1', or as a "
        "formula in t, as in '0.5 + 0.5*tanh(t)'. The link 'matched' is the loss's own.",
        always_copied=True,
    )
    compare: tuple[LossChoice, ...] = option(
        (),
        _compared(parse_compared, "losses"),
        "Other losses to set beside the first, named or typed, as in 'focal:gamma=1' or "
        "'exp(-t/2)'. The explorer takes up to five, and Train takes one.",
        takes="str or sequence of str",
        metavar="LOSS",
        repeated=True,
    )
    weight: Fraction = number(
        Fraction(1), "The class weight", 1e-6, 1e6, "The weight on the positive class.", Fraction
    )

    def _reconcile(self, values: dict[str, Any]) -> None:
        super()._reconcile(values)
        typed = {o.name: values.pop(o.name) for o in FORMULA_OPTIONS if o.name in values}
        formula, rule = typed.pop("formula", None), values.pop("loss_for_link", None)
        if rule and (formula or "loss" in values):
            raise InputError("Give a loss, a formula or a loss for the link, but only one.")
        if formula and "loss" in values:
            raise InputError("Give a loss or a formula, not both.")
        if formula or rule:
            values["loss"] = formula or MadeLoss(rule, values.get("link", self.link))
        if typed or values.keys() & self._choices:
            chosen = {name: values.get(name, now) for name, now in self._choices.items()}
            values |= with_typed_options(chosen, typed, new=values.keys())

    @property
    def _choices(self) -> dict[str, Any]:
        """The options that hold losses and links."""
        names = "link", "compare_link", "loss", "compare"
        return {name: getattr(self, name) for name in names if hasattr(self, name)}

    def options(self) -> dict[str, Any]:
        """Return the scene's plain values, with a typed loss under `formula` and its companions."""
        loss, chosen = as_option(self.loss), self._choices
        if isinstance(self.loss, Formula) and len(formulas_among(chosen, new=chosen)) > 1:
            loss = {"formula": str(self.loss)}  # `set` and `labels` would reach the others too
        return loss | {key: value for key, value in super().options().items() if key != "loss"}

    @property
    def typed(self) -> tuple[Formula, ...]:
        """The losses, main or compared, that are formulas."""
        return tuple(each for each in (self.loss, *self.compare) if isinstance(each, Formula))

    @property
    def quick(self) -> bool:
        """Whether it is solved in closed form, and so within a frame."""
        made = (each for each in (self.loss, *self.compare) if isinstance(each, MadeLoss))
        return not self.typed and all(isinstance(each.link, Spec) for each in made)


@dataclass(frozen=True, kw_only=True)
class Scene(LossScene):
    """Everything that the user has chosen in the explorer. Make one with `Scene().changed`."""

    kind = "explore"

    eta: Fraction = option(
        Fraction(3, 4),
        parse_eta,
        "The probability η of the positive class, as in 0.75, 3/4, 75% or 1e-9.",
        takes="number",
        always_copied=True,
    )
    compare_eta: tuple[Fraction, ...] = option(
        (),
        _compared(parse_eta, "values of η"),
        "Other values of η to set beside the first. Up to five losses, links and values of η can "
        "be compared in all.",
        takes="number or sequence of numbers",
        metavar="ETA",
        repeated=True,
    )
    compare_link: tuple[LinkChoice, ...] = option(
        (),
        _compared(parse_link_choice, "links"),
        "Other links to set beside the first, named or typed.",
        takes="str or sequence of str",
        metavar="LINK",
        repeated=True,
    )
    threshold: Fraction = option(
        Fraction(1, 2),
        parse_threshold,
        "The decision is positive when the reported probability exceeds this.",
        takes="number",
        metavar="C",
    )
    precision: Precision | None = option(
        None,
        parse_precision,
        "The type to which the score, and then the probability, are rounded: float64, float32, "
        "float16, bfloat16, or a name such as 'half' or 'bf16'. By default they are 'exact'. It "
        "adds the plot 'precision', unless plots are named.",
        metavar="TYPE",
    )
    probe: float | None = number(
        None, "The probe", -1e305, 1e305, "A score at which to read C(η, t), its slope and q(t)."
    )
    terms: bool = switch(
        True, "terms", "Whether to draw the two terms of C(η, t), if no η is compared."
    )
    slopes: bool = switch(
        False, "slopes", "Whether to draw the tangents of the two terms of C(η, t) at t*."
    )
    plots: tuple[str, ...] = ("risk", "link", "minimizer", "recovery")

    @property
    def shows_terms(self) -> bool:
        """Whether the risk's terms are drawn. Slopes need them, and other η displace them."""
        return self.slopes or (self.terms and not self.compare_eta)

    @property
    def alone(self) -> Self:
        """The scene with nothing compared."""
        return replace(self, compare=(), compare_eta=(), compare_link=())

    def _reconcile(self, values: dict[str, Any]) -> None:
        is_rounded = bool(values.get("precision", self.precision))
        if "plots" not in values and is_rounded != bool(self.precision):
            others = tuple(name for name in self.plots if name != _PRECISION_PLOT) or Scene.plots
            values["plots"] = (*others, _PRECISION_PLOT) if is_rounded else others
        super()._reconcile(values)
        count = sum(len(values.get(name, getattr(self, name))) for name in COMPARISONS)
        if count > MOST_COMPARED:
            raise InputError(
                f"At most {MOST_COMPARED} losses, links and values of η can be compared in all, "
                f"but there are {count}."
            )
