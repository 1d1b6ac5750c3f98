"""What the evaluators need of `reading`: a formula in t as a tree of allowed operations."""

import re

from scoreviz.core.errors import InputError, quoted
from scoreviz.model.formula.reading.meaning import read_loss
from scoreviz.model.formula.reading.tree import COMPARISONS, FUNCTIONS, MAGNITUDE, Node

__all__ = ["COMPARISONS", "FUNCTIONS", "MAGNITUDE", "Node", "parse", "tidy"]

LONGEST = 400


def tidy(text: object) -> str:
    """The formula on one line, without a leading 'φ(t) ='."""
    if not isinstance(text, str):
        raise InputError(f"A formula must be text, not {quoted(text)}.")
    if len(text) > LONGEST:
        raise InputError(f"The formula has {len(text):,} characters, and the limit is {LONGEST}.")
    return re.sub(r"^(?:φ|phi) ?\(t\) ?=(?!=) ?", "", " ".join(text.split()))


def parse(text: object) -> Node:
    """The loss on positives, with any parameter at its default."""
    return read_loss(tidy(text), None, {}, None).positive
