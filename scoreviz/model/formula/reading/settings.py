"""Parses the values that are given to a formula's parameters."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

from scoreviz.core.errors import InputError, quoted, unknown_name
from scoreviz.core.numbers import parse_number
from scoreviz.model.formula.reading.tokens import plain_name
from scoreviz.model.formula.reading.tree import MAGNITUDE, in_range

_MOST_SETTINGS = 50
_BEFORE_A_NAME = re.compile(r",(?=\s*[^\W\d][\w ]*=)")  # so 'a=0,5' stays one setting


def parse_settings(given: object) -> dict[str, Fraction]:
    """Parse a mapping, or one or several texts such as 'a=2'. γ is the same name as gamma."""
    if isinstance(given, str | Sequence):
        given = by_name([given] if isinstance(given, str) else given)
    if not isinstance(given, Mapping) or len(given) > _MOST_SETTINGS:
        raise InputError("set must give a few parameters their values, as in {'a': 2}.")
    values = {}
    for key, value in given.items():
        name = plain_name(str(key))
        values[name] = parse_number(value, f"The parameter {quoted(name)}")
        if not in_range(values[name]):
            raise InputError(
                f"The parameter {quoted(name)} must be 0, "
                f"or from 1e-{MAGNITUDE} to 1e{MAGNITUDE} in size."
            )
    return values


def check_names(given: Iterable[str], parameters: Sequence[str]) -> None:
    """Raise InputError if a given name is not one of the parameters."""
    for name in given:
        if not parameters:
            raise InputError(f"There is no {quoted(name)} to set: the formula has no parameters.")
        if name not in parameters:
            raise unknown_name("parameter", name, parameters)


def by_name(entries: Sequence[object]) -> dict[str, str]:
    """Return the value of each name in texts such as 'a=2' or 'a=2, b=0'."""
    found = {}
    for entry in entries:
        if not isinstance(entry, str) or "=" not in entry:
            raise InputError(f"Give a parameter its value as in a=2, not {quoted(entry)}.")
        is_text = entry.partition("=")[0].strip() in ("roles", "negative")
        for setting in [entry] if is_text else _BEFORE_A_NAME.split(entry):
            name, _, value = setting.partition("=")
            found[name.strip()] = value.strip()
    return found
