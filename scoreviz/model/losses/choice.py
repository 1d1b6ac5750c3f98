"""The loss of a scene: one of the catalogue, or a typed formula.

Code that holds a `LossChoice` need not ask which. A formula has a name that no built-in loss has,
and `loss_for` builds either kind.
"""

import re
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache

from scoreviz.core.documents import located
from scoreviz.core.errors import InputError, quoted
from scoreviz.model.formula.reading.meaning import ReadLoss
from scoreviz.model.formula.syntax import parse, tidy
from scoreviz.model.losses.loss import Loss
from scoreviz.model.specs import Spec, build_loss, parse_loss

_LIKE_A_NAME = re.compile(r"[\w\s-]*(:.*)?", re.DOTALL)  # with any settings


@dataclass(frozen=True)
class Formula:
    text: str
    negative: str | None = None
    settings: tuple[tuple[str, Fraction], ...] = ()
    labels: str | None = None
    name = "formula"

    def with_setting(self, name: str, value: Fraction) -> "Formula":
        return replace(self, settings=tuple(sorted((dict(self.settings) | {name: value}).items())))

    def __str__(self) -> str:
        return self.text


LossChoice = Spec | Formula


@lru_cache(maxsize=256)
def read_formula(formula: Formula) -> ReadLoss:
    """Quick, and solves nothing."""
    negative = None if formula.negative is None else parse(formula.negative)
    return ReadLoss(parse(formula.text), negative, {})


def parse_formula(text: object) -> Formula:
    """Checks the syntax alone. Whether the formula is a loss shows once it is solved."""
    parse(text)
    return Formula(tidy(text))


def in_compared(text: object) -> AbstractContextManager[None]:
    """Makes an error say which compared formula it is about."""
    return located(f"In the compared formula {quoted(str(text))}")


def parse_compared(given: object) -> LossChoice:
    """A loss of the catalogue by its name, or else a formula in t."""
    if isinstance(given, Formula):
        return given
    if not isinstance(given, str):
        return parse_loss(given)
    try:
        with in_compared(given):
            tree = parse(given)
    except InputError:
        if not _LIKE_A_NAME.fullmatch(given):
            raise
        return parse_loss(given)
    # '0-1' reads as a number, but is meant as a name.
    return parse_loss(given) if tree.constant else Formula(tidy(given))


def loss_for(choice: LossChoice) -> Loss:
    """Slow for a new formula, and raises InputError for one that is no loss."""
    return build_loss(choice) if isinstance(choice, Spec) else _solved(choice)


@lru_cache(maxsize=32)
def _solved(formula: Formula) -> Loss:
    from scoreviz.model.formula.typed_loss import typed_loss  # slow to import

    read = read_formula(formula)
    loss = typed_loss(read.positive, read.negative)
    negative = loss.negative and replace(loss.negative, formula=formula.negative or "")
    return replace(loss, formula=formula.text, negative=negative)


def as_option(choice: LossChoice) -> dict[str, str]:
    """The option that chooses this loss, on the command line or in a file."""
    return {"formula" if isinstance(choice, Formula) else "loss": str(choice)}
