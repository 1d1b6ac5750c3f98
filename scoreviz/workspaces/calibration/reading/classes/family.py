"""Columns that hold a number for each class, and reading them."""

from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
import polars as pl

from scoreviz.model.calibration.classes.rows import Scores
from scoreviz.model.functions import Floats
from scoreviz.workspaces.calibration.intake.rows import as_scores, log_odds_of
from scoreviz.workspaces.calibration.reading.cell_errors import numbers_in
from scoreviz.workspaces.calibration.reading.cells import as_numbers, decimal_mark
from scoreviz.workspaces.calibration.reading.classes.lists import keyed_scores, listed_scores
from scoreviz.workspaces.calibration.reading.table import Piece, Table

_LONGEST_TITLE = 60
_MARKED = 5  # cells, which are enough to show a decimal mark


@dataclass(frozen=True)
class Family:
    """A column for each class, or one column that holds them all."""

    title: str  # as `--score` takes it
    columns: tuple[str, ...]
    heads: tuple[str, ...]  # what is left of the columns' names, or else 0, 1, …
    keys: tuple[str, ...] = ()  # by which each cell names its classes, if it does

    @property
    def is_list(self) -> bool:
        return len(self.columns) == 1

    @property
    def parts(self) -> tuple[str, ...]:
        """A name for each class's scores: the same whether or not a list was spread out."""
        if not self.is_list:
            return self.columns
        name = self.columns[0].removesuffix("[*]")
        places = (f"{name}[{k}]" for k in range(len(self.heads)))
        return tuple(f"{name}.{key}" for key in self.keys) or tuple(places)

    def __str__(self) -> str:
        if self.title == "[*]":
            return f"all {len(self.heads):,} columns"
        if self.is_list or "*" in self.title:
            return self.title
        names = ", ".join(self.columns)
        return names if len(names) < _LONGEST_TITLE else f"{self.columns[0]} to {self.columns[-1]}"


def scores_of(table: Table, piece: Piece, family: Family) -> Scores:
    """Of shape (rows, classes), with NaN where a score is missing."""
    if (array := table.arrays.get(family.columns)) is not None:
        return as_scores(array[piece.first_row - 1 :][: len(piece.cells)])
    if family.is_list:
        name = family.columns[0]
        if family.keys:
            return keyed_scores(piece, name, family.keys)
        return listed_scores(piece, name, len(family.heads))
    marks, cells = _marks(table, family), [piece.column(name) for name in family.columns]
    if len(set(marks)) == 1 and all(each.dtype == pl.String for each in cells):
        numbers, bad = as_numbers(pl.concat(cells), marks[0])  # far quicker than one at a time
        if not bad.any():
            return numbers.to_numpy().reshape(len(cells), -1).T
    columns = zip(family.columns, marks, strict=True)
    return np.stack([numbers_in(table, piece, *each) for each in columns], axis=1)


@dataclass(frozen=True)
class OneOfFamily:
    """One class's score, for judging it against the rest."""

    family: Family
    column: int
    logits: bool  # if so, the score is the class's log-odds under softmax

    def scores(self, table: Table, piece: Piece) -> Floats:
        scores = scores_of(table, piece, self.family)
        if self.logits:
            return log_odds_of(scores, self.column)
        return scores[:, self.column].astype(float)


def _marks(table: Table, family: Family) -> list[str]:
    """A rare class's column may start with nothing but zeros, and then takes the others' mark."""
    first = (table.column(name) for name in family.columns)
    marked = [list(islice((c for c in cells if "." in c or "," in c), _MARKED)) for cells in first]
    usual = decimal_mark(chain(*marked[:_MARKED]))
    return [decimal_mark(cells, strict=False) if cells else usual for cells in marked]


def first_scores(table: Table, family: Family) -> Floats:
    """From the table's head, for telling what a family is."""
    cells = [pl.Series(name, table.column(name), pl.String) for name in family.columns]
    piece = Piece(pl.DataFrame(cells), 1, 0)
    return np.asarray(scores_of(table, piece, family), float)
