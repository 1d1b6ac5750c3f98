"""Parses and writes one number per class: 6:3:1, '0.6, 0.3, 0.1', '60% 30% 10%' or a list."""

import math
import re
from collections.abc import Mapping, Sequence, Set
from fractions import Fraction

import numpy as np

from scoreviz.core.errors import InputError, quoted
from scoreviz.core.numbers import exact_text, parse_between, parse_number, short_text

Vector = tuple[Fraction, ...]

CLASS_NAMES = "ABCDEFGHIJ"
FEWEST_CLASSES, MOST_CLASSES = 2, len(CLASS_NAMES)
LEAST_WEIGHT, MOST_WEIGHT = 1e-6, 1e6
_LONGEST_TEXT = 8000
_MOST_DIGITS = 700  # of the common denominator, so that `vector_text` can be read back
_SMALLEST_SHARE = Fraction(1, 10**301)  # admits 1e-300 beside numbers that add up to more than 1
_ROUNDING = Fraction(1, 10**6)  # a total this near to 1 is float32 rounding, and is not reported
_SIMPLE = 1000  # the largest denominator of a fraction that a float is taken to stand for


def parse_probabilities(given: object) -> tuple[Vector, Fraction]:
    """Return η, and what its numbers added up to, which is 1 if they were plainly a ratio."""
    entries = _entries(given, "η", "6:3:1")
    parts = [_number(entry, f"η of class {CLASS_NAMES[k]}") for k, entry in enumerate(entries)]
    for name, part in zip(CLASS_NAMES, parts, strict=False):
        if part < 0:
            raise InputError(f"η of class {name} cannot be negative, but is {short_text(part)}.")
    total = sum(parts, Fraction(0))
    if not total:
        raise InputError("η cannot be 0 for every class.")
    eta = tuple(part / total for part in parts)
    for name, share in zip(CLASS_NAMES, eta, strict=False):
        if 0 < share < _SMALLEST_SHARE:
            raise InputError(f"η of class {name} must be exactly 0, or at least 1e-300.")
    if math.log10(_common_denominator(eta)) > _MOST_DIGITS:
        raise InputError(f"η needs more than {_MOST_DIGITS} digits. Round its numbers.")
    ratio = isinstance(given, str) and ":" in given and not re.search("[.,/%]", given)
    return eta, Fraction(1) if ratio or abs(total - 1) < _ROUNDING else total


def parse_weights(given: object, count: int) -> Vector:
    """Parse one weight for each of `count` classes. None, or a single 1, means no weighting."""
    if given is None or (isinstance(given, str | int | float | Fraction) and given in (1, "1")):
        return (Fraction(1),) * count
    entries = _entries(given, "The weight", ":".join(["1"] * (count - 1) + ["4"]))
    if len(entries) != count:
        raise InputError(f"η has {count} classes, but there are {len(entries)} weights.")
    names = [f"The weight of class {name}" for name in CLASS_NAMES]
    return tuple(
        parse_between(_number(entry, name), name, LEAST_WEIGHT, MOST_WEIGHT)
        for entry, name in zip(entries, names, strict=False)
    )


def vector_text(vector: Vector) -> str:
    """Write numbers so that they parse back exactly, as in 0.6:0.3:0.1 or 1:1:4."""
    return ":".join(map(exact_text, vector))


def eta_text(eta: Vector) -> str:
    """Write η as decimals if they are exact, and otherwise as a ratio of whole numbers."""
    decimals = vector_text(eta)
    if "/" not in decimals:
        return decimals
    common = _common_denominator(eta)
    return ":".join(str(share * common) for share in eta)


def _common_denominator(vector: Vector) -> int:
    return math.lcm(*(share.denominator for share in vector))


def _number(entry: object, name: str) -> Fraction:
    """Parse a number. A float is read as it prints, so 0.5, 0.2345 and 0.2655 add up to 1."""
    number = parse_number(entry, name)
    if isinstance(entry, float | np.floating) and number.denominator > _SIMPLE:
        return parse_number(str(entry), name)
    return number


def _entries(given: object, name: str, example: str) -> Sequence[object]:
    needs = f"{name} needs one number for each class, as in {example}"
    if isinstance(given, Mapping | Set | bytes):
        raise InputError(f"{needs}, not {quoted(given)}.")
    if isinstance(given, str):
        given = _split(given, name)
    elif hasattr(given, "__array__"):
        given = np.asarray(given)
        if given.ndim != 1:
            raise InputError(f"{needs}, not an array of shape {given.shape}.")
    if not isinstance(given, Sequence | np.ndarray) or len(given) < FEWEST_CLASSES:
        raise InputError(f"{needs}.")
    if len(given) > MOST_CLASSES:
        raise InputError(f"{name} has {len(given):,} classes, and the limit is {MOST_CLASSES}.")
    return list(given)


def _split(typed: str, name: str) -> list[str]:
    if len(typed) > _LONGEST_TEXT:
        raise InputError(f"{name} is longer than {_LONGEST_TEXT} characters.")
    text = " ".join(typed.split()).strip("[]() ")
    text = re.sub(r" ?/ ?", "/", text).replace(" %", "%")
    if re.search("[:;]", text):
        return re.split("[:;]", text.removesuffix(";"))
    if _has_decimal_commas(text):
        raise InputError(
            f"The commas in {quoted(typed)} could be decimal points or could part the classes. "
            "Put colons between the classes, as in 0,6:0,3:0,1."
        )
    return re.split(r" ?, ?| ", text.removesuffix(","))


def _has_decimal_commas(text: str) -> bool:
    if re.search(r"[./]", text) or not re.search(r"\d,\d", text):
        return False
    corner = re.fullmatch(r"[01](, ?[01])+", text)
    return not corner and bool(" " in text or re.fullmatch(r"0,\d+(,0,\d+)*", text))
