"""Splits typed text into a formula's lines and the clauses after it, and parses their values."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

from scoreviz.core.errors import InputError, quoted, unknown_name
from scoreviz.core.numbers import parse_number
from scoreviz.model.formula.reading.tokens import plain_name
from scoreviz.model.formula.reading.tree import MAGNITUDE, in_range

LONGEST = 400
_LONGEST_PASTE = 10_000  # with its comments, indentation and clauses
_NOT_CODE = re.compile(r'""".*?"""|#[^\n]*|^ *(?:import|from) [^\n]*', re.DOTALL | re.MULTILINE)
_ASSIGNMENT = re.compile(r"(?:def .*: *)?\\?([\w{}.]+) *[-+*/]?=(?!=)")
_CLAUSE = re.compile(r"\s*(?:roles\s*=.*|[^=()]*=(?:[\W\d]|(?<=[\d.])[eE])*)", re.DOTALL)
_MOST_SETTINGS = 50
_BEFORE_A_NAME = re.compile(r",(?=\s*[^\W\d][\w ]*=)")  # so 'a=0,5' stays one setting


def one_line(text: object) -> str:
    """Return pasted code on one line, without comments and with '; ' between its statements."""
    if not isinstance(text, str):
        raise InputError(f"A formula must be text, not {quoted(text)}.")
    if len(text) > _LONGEST_PASTE:
        raise _too_long(text)
    if len(text.strip().splitlines()) < 2:
        return text
    statements: list[str] = []
    for line in _NOT_CODE.sub("", text).splitlines():
        line = re.sub(r"(?<!\\)\\$", "", line.strip()).strip()
        if statements and not _starts_statement(line, statements[-1]):
            statements[-1] = f"{statements[-1]} {line}".strip()
        elif line:
            statements.append(line)
    return "; ".join(each.rstrip(";") for each in statements)


def _starts_statement(line: str, before: str) -> bool:
    is_open = sum(map(before.count, "([{")) > sum(map(before.count, ")]}"))
    if not line or is_open or before.endswith((*"+-−*/^=,:&\\",)):
        return False
    if _ASSIGNMENT.match(line) or line.startswith("return "):
        return True
    if not (assigned := _ASSIGNMENT.match(before)):
        return False
    # A line that begins with a sign, or is LaTeX, may carry on the one before.
    uses_it = re.search(rf"(?<!\w){re.escape(assigned[1])}(?!\w)", line)
    return bool(uses_it) or not (line[0] in "+-−*/.$" or "\\" in before + line)


def split_clauses(text: object) -> tuple[str, dict[str, str]]:
    """Split text into a formula and the 'name=value' clauses that follow it after semicolons."""
    first, *parts = re.split(r"(?<!\\);", one_line(text))
    sides, clauses = [[first]], []
    for part in filter(str.strip, parts):
        if re.match(r"\s*negative\s*=", part):
            sides.append([part.partition("=")[2]])
        else:
            sides[-1].append(part)
    for lines in sides:
        results = (at for at, line in enumerate(lines) if not _ASSIGNMENT.match(line.strip()))
        end = next(results, len(lines) - 1) + 1
        while end > 1 and _CLAUSE.fullmatch(lines[end - 1]) and "=" in lines[end - 1]:
            end -= 1
        clauses += lines[end:]
        del lines[end:]
    body, *negatives = map(";".join, sides)
    return body, _by_name([*clauses, *(f"negative={each}" for each in negatives)])


def tidy(text: object) -> str:
    """Return the formula on one line, without a leading 'φ(t) ='."""
    if len(line := one_line(text)) > LONGEST:
        raise _too_long(line)
    return re.sub(r"^(?:φ|phi) ?\(t\) ?=(?!=) ?", "", " ".join(line.split()))


def _too_long(text: str) -> InputError:
    return InputError(f"The formula has {len(text):,} characters, and the limit is {LONGEST}.")


def parse_settings(given: object) -> dict[str, Fraction]:
    """Parse a mapping, or one or several texts such as 'a=2'. γ is the same name as gamma."""
    if isinstance(given, str | Sequence):
        given = _by_name([given] if isinstance(given, str) else given)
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


def _by_name(entries: Sequence[object]) -> dict[str, str]:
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
