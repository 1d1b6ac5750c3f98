"""The columns that play a role, and finding one by what the user typed."""

import re
from typing import TYPE_CHECKING, NamedTuple

from scoreviz.core.errors import unknown_name
from scoreviz.workspaces.calibration.reading.table import Table
from scoreviz.workspaces.calibration.scene import NO_COLUMN

if TYPE_CHECKING:
    from scoreviz.workspaces.calibration.reading.classes.family import OneOfFamily


class Columns(NamedTuple):
    score: str
    label: str | None = None
    minus: str | None = None  # subtracted from the score, for a pair of logits
    weights: str | None = None
    predicted: str | None = None  # if given, the score is the confidence in this class
    classes: tuple[str, ...] = ()  # that `predicted` may name, the positive one first
    clipped: bool = False  # the scores are probabilities, some a hair outside [0, 1]
    among: "OneOfFamily | None" = None  # if `score` is one class's part of a score for each

    @property
    def score_text(self) -> str:
        if self.among and self.among.logits:
            return f"{self.score} among {self.among.family}"
        return f"{self.score} - {self.minus}" if self.minus else self.score


def find_column(table: Table, wanted: str) -> str | None:
    """A column by its name, in any letter case, or by its number."""
    for same in (str, lambda name: name.strip().casefold()):
        if len(found := [name for name in table.names if same(name) == same(wanted)]) == 1:
            return found[0]
    numbered = {str(number): name for number, name in enumerate(table.names, start=1)}
    return numbered.get(wanted.strip())


def named_column(table: Table, wanted: str) -> str:
    if (name := find_column(table, wanted)) is None:
        raise unknown_name("column", wanted, table.names[:30])
    return name


def optional_column(table: Table, wanted: str | None) -> str | None:
    """None if nothing is wanted, or `none` is and no column is called so."""
    if wanted is None or (wanted == NO_COLUMN and not find_column(table, wanted)):
        return None
    return named_column(table, wanted)


def named_score(table: Table, wanted: str) -> tuple[str, str | None]:
    """A column, and the one to subtract from it if `wanted` is a difference."""
    for dash in () if find_column(table, wanted) else re.finditer("[-−]", wanted):
        first = find_column(table, wanted[: dash.start()])
        second = find_column(table, wanted[dash.end() :])
        if first and second:
            return first, second
    return named_column(table, wanted), None
