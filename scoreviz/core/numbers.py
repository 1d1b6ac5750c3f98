"""Reads and writes numbers as people type them, without rounding."""

import math
import re
from collections.abc import Callable
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import cache
from numbers import Rational, Real

from scoreviz.core.errors import InputError, quoted

_LONGEST_TEXT = 800
_LARGEST_EXPONENT = 400
_SMALLEST_ETA = Fraction(1, 10**300)
_DECIMAL = r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?"
_NUMBER = re.compile(rf"({_DECIMAL})\s*(?:/\s*({_DECIMAL}))?\s*(%?)", re.ASCII)
_IN_THOUSANDS = re.compile(r"\d{1,3}(?:[,_ ]\d{3})+")
_SPELLINGS = str.maketrans(
    {",": ".", "−": "-", "⁄": "/", "\u00a0": " ", "\u202f": " "}
    | {"½": " 1/2", "⅓": " 1/3", "⅔": " 2/3", "¼": " 1/4", "¾": " 3/4", "⅕": " 1/5"}
)


def parse_number(value: object, name: str) -> Fraction:
    """Read 0.75, '0,75', '3/4', '75%' or '1e-9'; `name` is for the message."""
    if isinstance(value, str | Decimal):
        return _from_text(str(value), name)
    if isinstance(value, bool) or not isinstance(value, Real):
        raise InputError(f"{name} must be a number, not {quoted(value)}.")
    if isinstance(value, Fraction):
        return value
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if not math.isfinite(value):
        raise InputError(f"{name} must be a finite number.")
    # The float 2/3 means two thirds; any other float means exactly what it holds.
    held = Fraction(float(value))
    simple = held.limit_denominator(1000)
    return simple if float(simple) == float(value) else held


def _from_text(text: str, name: str) -> Fraction:
    if len(text) > _LONGEST_TEXT:
        raise InputError(f"{name} is longer than {_LONGEST_TEXT} characters.")
    match = _NUMBER.fullmatch(text.translate(_SPELLINGS).strip().lower())
    if match is None:
        raise InputError(f"{name} must be a number such as 0.75, 3/4 or 75%, not {quoted(text)}.")
    top, bottom = match[1], match[2] or "1"
    if any(abs(int(part.partition("e")[2] or 0)) > _LARGEST_EXPONENT for part in (top, bottom)):
        raise InputError(f"The exponent of {name} must lie within ±{_LARGEST_EXPONENT}.")
    if Fraction(bottom) == 0:
        raise InputError(f"{name} divides by zero: {quoted(text)}.")
    return Fraction(top) / Fraction(bottom) / (100 if match[3] else 1)


@cache
def _bound(limit: float, looser: Callable[[Fraction, Fraction], Fraction]) -> Fraction:
    """Return the looser of a limit's decimal and float values, so that 0.9 admits both."""
    return looser(Fraction(repr(limit)), Fraction(limit))


def parse_between(value: object, name: str, low: float, high: float) -> Fraction:
    """Read a number that must lie between two limits, or at one of them."""
    number = parse_number(value, name)
    if not _bound(low, min) <= number <= _bound(high, max):
        raise InputError(f"{name} must be between {low:g} and {high:g}, not {short_text(number)}.")
    return number


def parse_whole_number(value: object, name: str, low: float, high: float) -> int:
    """Read a whole number between two limits, such as 20000, '20,000' or '2e4'."""
    if isinstance(value, str) and _IN_THOUSANDS.fullmatch(value.strip()):
        value = re.sub(r"\D", "", value)
    number = parse_number(value, name)
    if number.denominator != 1 or not low <= number <= high:
        raise InputError(
            f"{name} must be a whole number from {low:,} to {high:,}, not {short_text(number)}."
        )
    return int(number)


def parse_eta(value: object) -> Fraction:
    """Read a class probability that floating point can tell apart from 0, ½ and 1."""
    eta = parse_between(value, "η", 0, 1)
    if eta.denominator < _SMALLEST_ETA.denominator // 2:  # too coarse to be that near anything
        return eta
    if 0 < min(eta, 1 - eta) < _SMALLEST_ETA:
        raise InputError("η must be exactly 0 or 1, or at least 1e-300 away from both.")
    if 0 < abs(2 * eta - 1) < _SMALLEST_ETA:
        raise InputError("η must be exactly 1/2, or at least 1e-300 away from it.")
    return eta


def _rounded(number: Fraction, digits: int) -> Decimal:
    with localcontext(prec=digits):
        return (Decimal(number.numerator) / Decimal(number.denominator)).normalize()


def _decimal_text(number: Decimal) -> str:
    return f"{number:f}" if -5 <= number.adjusted() <= 9 else f"{number:e}".replace("e+", "e")


def exact_text(number: Fraction) -> str:
    """Return text that `parse_number` reads back to the same number."""
    decimal = _rounded(number, 330)
    return _decimal_text(decimal) if Fraction(decimal) == number else str(number)


def short_text(number: Fraction) -> str:
    """Return the exact text if that is short, and otherwise 16 significant digits."""
    if max(abs(number.numerator), number.denominator) < 10**20:
        text = exact_text(number)
        if len(text) <= 20:
            return text
    return _decimal_text(_rounded(number, 16))
