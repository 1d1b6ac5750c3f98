"""Reads a number as a student types it."""

import math
import re
from typing import NamedTuple

from scoreviz.core.errors import InputError
from scoreviz.core.numbers import parse_number

LONGEST = 400  # characters
_LARGEST = 1e300
_EXACT_ENOUGH = 2e-3  # relative: three digits
_HALF_A_PLACE = 0.51  # a little over, so that a tie may be rounded either way
_HEDGE = re.compile(r"^(about|around|roughly|approx(imately|\.)?|~)\s*")
_DIGITS = re.compile(r"[+\-−]?(\d*)(?:[.,](\d+))? ?(%?)")


class Typed(NamedTuple):
    value: float
    slack: float = 0  # how far rounding may have moved it

    def is_near(self, value: float, tolerance: float | None = None) -> bool:
        if tolerance is None:
            return math.isclose(self.value, value, rel_tol=_EXACT_ENOUGH, abs_tol=self.slack)
        return abs(self.value - value) <= tolerance + 1e-12 * max(abs(value), tolerance)


def bare_answer(entry: str) -> str:
    """What is left of "t* = about 0.55." once all but the answer is taken away."""
    last = entry[:LONGEST].lower().replace("≈", "=").rpartition("=")[2]
    typed = _HEDGE.sub("", last.strip().rstrip("."))
    return re.sub(r"\s*per ?cent$", "%", re.sub(r"^[–—−-]\s*", "-", typed)).strip()


def read_number(typed: str) -> Typed:
    """A decimal, fraction, percentage or formula. Raises InputError for anything else."""
    try:
        number = parse_number(typed, "The answer")
    except InputError:
        from scoreviz.model.formula.typed_loss import constant_value  # slow to import

        # On paper, ln3 and 1/2 log 3 are clear enough.
        typed = re.sub(r"(ln|log|sqrt)(\d+)(?![\w(])", r"\1 \2", typed)
        return Typed(constant_value(re.sub(r"^(-?\d+/\d+) *(?=[a-z√])", r"\1*", typed)))
    if abs(number) > _LARGEST:
        raise InputError("That number is too large.")
    digits = _DIGITS.fullmatch(typed)
    if not digits or len((digits[1] + (digits[2] or "")).lstrip("0")) < 2:
        return Typed(float(number))
    places = len(digits[2] or "") + (2 if digits[3] else 0)
    return Typed(float(number), _HALF_A_PLACE * 10.0**-places if places else 0)
