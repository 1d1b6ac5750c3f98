"""A true η(x) that is typed as a formula in x. It is parsed, and never run as code."""

from functools import lru_cache

import numpy as np

from scoreviz.core.documents import located
from scoreviz.core.errors import InputError
from scoreviz.model.formula.arrays import value_and_slope
from scoreviz.model.formula.reading.errors import FormulaError
from scoreviz.model.formula.reading.grammar import written
from scoreviz.model.formula.reading.tree import Node, substituted
from scoreviz.model.formula.reading.vocabulary import symbol
from scoreviz.model.formula.syntax import tidy
from scoreviz.model.functions import Floats

DOMAIN = (-3.0, 3.0)
_WAVES = ("sin", "cos")
_CHECKED = np.arange(-6000, 6001) / 2000  # the domain, with every round number exactly
_ROUNDING = 1e-12  # by which a value may leave [0, 1]
_EXAMPLE = "Try sigmoid(2x)."


@lru_cache(maxsize=32)
def _tree(text: str) -> Node:
    if not text:
        raise InputError(f"The true η(x) is empty. {_EXAMPLE}")
    try:
        tree = written(text, _WAVES, "x").tree
    except FormulaError as error:
        if not text[error.span[0] :].startswith(("<", ">", "≤", "≥")):
            raise
        tree = written(f"({text})", _WAVES, "x").tree  # a bare comparison is 1 where it holds
    if others := [symbol(name) for name in tree.letters if name.lower() != "x"]:
        raise InputError(f"Its only letter may be x, but it has {others[0]}. {_EXAMPLE}")
    return substituted(tree, dict.fromkeys("xX", Node("t")))


def typed_eta(text: str, x: Floats) -> Floats:
    """The formula at each x. Raises InputError, naming an x, where it is no probability."""
    values = value_and_slope(_tree(text), x)[0]
    if (undefined := np.isnan(values)).any():
        raise InputError(
            f"The true η(x) is undefined at x = {_signed(x[undefined][0])}. "
            "It needs a value at every x from −3 to 3."
        )
    outside = np.maximum(-values, values - 1)
    if outside.size and outside[worst := int(outside.argmax())] > _ROUNDING:
        value = _signed(values[worst], 12 if outside[worst] < 1e-3 else 4)
        raise InputError(
            f"The true η(x) must stay between 0 and 1, but is {value} at x = {_signed(x[worst])}. "
            "Put it inside sigmoid(…) or clip(…, 0, 1)."
        )
    return np.clip(values, 0, 1)


def parse_truth(given: object) -> str:
    """The formula on one line, once it is known to be a probability. A number is a constant."""
    is_number = isinstance(given, int | float) and not isinstance(given, bool)
    with located("In the true η(x)"):
        text = tidy(str(given) if is_number else given)
        _tree(text)
    typed_eta(text, _CHECKED)
    return text


def _signed(value: float, digits: int = 4) -> str:
    return f"{value:.{digits}g}".replace("-", "−").replace("inf", "∞")
