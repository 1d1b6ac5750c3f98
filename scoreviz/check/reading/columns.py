"""Which columns hold the score and the label."""

import re
from itertools import pairwise
from typing import NamedTuple

import polars as pl

from scoreviz.check.labels import NeedsChoice, class_of, real_classes, usual_sign
from scoreviz.check.reading.cells import as_numbers, decimal_mark, is_missing, is_number
from scoreviz.check.reading.layout import LABEL_NAMES, SCORE_NAMES, plain_name
from scoreviz.check.reading.table import Table
from scoreviz.core.errors import InputError, quoted, unknown_name

_SCORE_WORDS = re.compile(r"score|margin|logit|decision|prob|pred|^p$|^raw|^output")
_LABEL_WORDS = re.compile(r"label|target|outcome|truth")
_INDEX_NAMES = re.compile(r"(.*_)?(id|index|idx)|row|unnamed_\d+|index_level_\d+")


class Columns(NamedTuple):
    score: str
    label: str
    minus: str | None = None  # subtracted from the score, for a pair of logits

    def less(self, minus: str | None) -> "Columns":
        if len({self.score, self.label, minus}) < 3:
            raise InputError("The same column is used twice. Each role needs its own.")
        return self._replace(minus=minus)

    @property
    def score_text(self) -> str:
        return f"{self.score} - {self.minus}" if self.minus else self.score


def _find(table: Table, wanted: str) -> str | None:
    """A column by its name, in any letter case, or by its number."""
    for same in (str, lambda name: name.strip().casefold()):
        if len(found := [name for name in table.names if same(name) == same(wanted)]) == 1:
            return found[0]
    numbered = {str(number): name for number, name in enumerate(table.names, start=1)}
    return numbered.get(wanted.strip())


def _named(table: Table, wanted: str) -> str:
    if (name := _find(table, wanted)) is None:
        raise unknown_name("column", wanted, table.names[:30])
    return name


def _score_named(table: Table, wanted: str) -> tuple[str, str | None]:
    for dash in () if _find(table, wanted) else re.finditer("[-−]", wanted):
        first, second = _find(table, wanted[: dash.start()]), _find(table, wanted[dash.end() :])
        if first and second:
            return first, second
    return _named(table, wanted), None


def _values(table: Table, name: str) -> list[str]:
    return [cell for cell in table.column(name) if not is_missing(cell)]


def _could_be_label(table: Table, name: str) -> bool:
    classes = real_classes({each for cell in table.column(name) if (each := class_of(cell))})
    # In a sorted file, the first rows show one class only.
    return len(classes) == 2 or (
        len(classes) == 1 and bool(usual_sign(classes[0]) or _LABEL_WORDS.search(plain_name(name)))
    )


def _could_be_score(table: Table, name: str) -> bool:
    values = _values(table, name)
    if 2 * sum(map(is_number, values)) <= len(values) or _INDEX_NAMES.fullmatch(plain_name(name)):
        return False
    whole = all(value.isascii() and value.isdigit() and len(value) < 19 for value in values)
    counts_up = whole and len(values) > 2 and all(int(b) == int(a) + 1 for a, b in pairwise(values))
    unnamed_index = (
        whole and name == "column 1" and len(set(values)) == len(values) and len(table.names) > 2
    )
    return not (counts_up or unnamed_index)


def _only(role: str, table: Table, *shortlists: list[str]) -> str:
    """The one name on the first list that has any."""
    names = next((names for names in shortlists if names), [])
    if len(names) == 1:
        return names[0]
    listed = ", ".join(map(quoted, (names or table.names)[:12]))
    problem = (
        f"The {role} could be any of {listed}"
        if names
        else f"No column looks like the {role}: there are {listed}"
    )
    raise NeedsChoice(f"{problem}. Say which is the {role}.", role)


def _add_up_to_one(first: list[str], second: list[str]) -> bool:
    one, other = (
        as_numbers(pl.Series(cells, dtype=pl.String), decimal_mark(cells))[0]
        for cells in (first[: len(second)], second[: len(first)])
    )
    return bool(((one + other - 1).abs() < 0.011).all())  # each may be rounded to two decimals


def _of_a_pair(table: Table, names: list[str]) -> str:
    """The score, when two columns could be it: perhaps they are one for each class."""
    signs = [usual_sign(plain_name(name).rpartition("_")[2]) for name in names]
    negative, positive = names[::-1] if signs[0] > signs[1] else names
    both = f"{quoted(negative)} and {quoted(positive)}"
    if _add_up_to_one(*map(table.column, names)):
        if sorted(signs) == [-1, 1]:
            return positive
        raise NeedsChoice(
            f"{both} add up to 1. Say which is the probability of the positive class.", "score"
        )
    raise NeedsChoice(
        f"The score could be either of {both}. Say which, or, if they are a pair of logits, take "
        f"their difference, {positive}-{negative}.",
        "score",
    )


def guess_label(table: Table, taken: tuple[str | None, ...] = ()) -> str:
    free = [name for name in table.names if name not in taken]
    named = [name for name in free if plain_name(name) in LABEL_NAMES]
    binary = [
        n for n in free if _could_be_label(table, n) and not _SCORE_WORDS.search(plain_name(n))
    ]
    # With one other column left, a stray third value should be reported as the bad cell it is.
    last = [name for name in free if len(set(_values(table, name))) <= 5] if len(free) <= 2 else []
    return _only("label", table, [name for name in named if name in binary], named, binary, last)


def _guess_score(table: Table, label: str) -> str:
    free = [name for name in table.names if name != label]
    named = [name for name in free if plain_name(name) in SCORE_NAMES]
    numeric = [name for name in free if _could_be_score(table, name)]
    varied = [name for name in numeric if len(set(_values(table, name))) > 2]
    hinted = [name for name in numeric if _SCORE_WORDS.search(plain_name(name))]
    likely = named or [name for name in hinted if name in varied] or varied
    if len(likely) == 2:
        return _of_a_pair(table, likely)
    if not named and not set(likely) & set(hinted):  # predicted classes beside a feature, perhaps
        likely = hinted + likely
    return _only("score", table, likely, numeric, free if len(free) == 1 else [])


def pick_columns(table: Table, score: str | None = None, label: str | None = None) -> Columns:
    """Raises NeedsChoice for a column that is not given and is not clear."""
    if table.sheets and table.sheet is None:
        sheets = ", ".join(map(quoted, table.sheets[:12]))
        raise NeedsChoice(f"The sheets {sheets} each hold a table. Say which to read.", "sheet")
    first, minus = (None, None) if score is None else _score_named(table, score)
    label = guess_label(table, (first, minus)) if label is None else _named(table, label)
    if first is None:
        first = _guess_score(table, label)
    return Columns(first, label).less(minus)
