"""Reads the options that only Train has."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from scoreviz.core.errors import InputError, quoted, unknown_name
from scoreviz.core.numbers import parse_between, parse_number, short_text
from scoreviz.model.training.data import DOMAIN, Outlier, Population

MOST_OUTLIERS = 50
MOST_HANDLES = 50
_IN_THOUSANDS = re.compile(r"\d{1,3}(?:[,_ ]\d{3})+")
_LABELS = {1: True, -1: False, 0: False}


def name_among(given: object, kind: str, known: Iterable[str]) -> str:
    """A known name, in any case, and with spaces or hyphens for underscores."""
    name = re.sub(r"[\s-]+", "_", given.strip().lower()) if isinstance(given, str) else None
    if name is None or name not in known:
        raise unknown_name(kind, given, known)
    return name


def whole_number(given: object, name: str, low: int, high: int) -> int:
    """Reads 20000, '20,000' or '2e4'."""
    if isinstance(given, str) and _IN_THOUSANDS.fullmatch(given.strip()):
        given = re.sub(r"\D", "", given)
    number = parse_number(given, name)
    if number.denominator != 1 or not low <= number <= high:
        raise InputError(
            f"{name} must be a whole number from {low:,} to {high:,}, not {short_text(number)}."
        )
    return int(number)


def parse_curve(given: object) -> tuple[float, ...]:
    if isinstance(given, str):
        given = given.split(",", MOST_HANDLES)
    if not (isinstance(given, list | tuple | np.ndarray) and 2 <= len(given) <= MOST_HANDLES):
        raise InputError(f"A curve is a list of 2 to {MOST_HANDLES} values of η.")
    return tuple(float(parse_between(each, "η at a handle", 0, 1)) for each in given)


def parse_outliers(given: object, population: Population) -> tuple[Outlier, ...]:
    """Each is 'x:label' or a pair. An x alone gets the label that is less likely there."""
    if given is None:
        return ()
    listed = given if isinstance(given, Sequence) and not isinstance(given, str) else [given]
    if len(listed) > MOST_OUTLIERS:
        raise InputError(f"At most {MOST_OUTLIERS} outliers can be added.")
    return tuple(_outlier(each, population) for each in listed)


def _outlier(given: object, population: Population) -> Outlier:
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
