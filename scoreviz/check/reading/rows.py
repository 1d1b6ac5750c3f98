"""Reads the chosen columns strictly: a cell is good, missing and counted, or named as bad."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import polars as pl

from scoreviz.check.labels import class_of, positive_class, real_classes
from scoreviz.check.pool import LARGEST_SCORE, Rows
from scoreviz.check.reading.cells import as_numbers, decimal_mark, is_number
from scoreviz.check.reading.columns import Columns
from scoreviz.check.reading.table import Piece, Table
from scoreviz.core.errors import InputError, quoted
from scoreviz.core.progress import Progress
from scoreviz.model.functions import Floats

_MOST_SPELLINGS = 50


class ClassifiedRows(NamedTuple):
    rows: Rows
    positive: str | None
    classes: tuple[str, ...]


def _bad_cell(row: int, column: str, problem: str) -> InputError:
    return InputError(f"Row {row}, column {quoted(column)}: {problem}.")


@contextmanager
def _plain_cells(column: str) -> Iterator[None]:
    try:
        yield
    except pl.exceptions.PolarsError:
        raise InputError(f"Column {quoted(column)} holds neither plain numbers nor text.") from None


def scores_in(table: Table, piece: Piece, columns: Columns) -> Floats:
    """NaN where a score is missing."""

    def numbers(name: str) -> Floats:
        cells, mark = piece.cells[name], decimal_mark(table.column(name))
        with _plain_cells(name):
            values, bad = as_numbers(cells, mark)
        for index in bad.arg_true()[:1]:
            mixed = f" with the decimal mark '{mark}'" if is_number(str(cells[index])) else ""
            raise _bad_cell(
                piece.first_row + index, name, f"{quoted(str(cells[index]))} is not a number{mixed}"
            )
        array = values.to_numpy()
        for index in np.flatnonzero(np.abs(array) > LARGEST_SCORE)[:1].tolist():
            raise _bad_cell(
                piece.first_row + index,
                name,
                f"{quoted(str(cells[index]))} is beyond ±{LARGEST_SCORE:g}",
            )
        return array

    return (
        numbers(columns.score) - numbers(columns.minus) if columns.minus else numbers(columns.score)
    )


def blank_rows(cells: pl.DataFrame) -> pl.Series:
    def blank(name: str, kind: pl.DataType) -> pl.Expr:
        column = pl.nth(cells.columns.index(name))
        return (
            (column.str.strip_chars() == "").fill_null(True)
            if kind == pl.String
            else column.is_null()
        )

    return cells.select(
        pl.all_horizontal(blank(*each) for each in cells.schema.items())
    ).to_series()


def read_rows(
    table: Table, columns: Columns, positive: str | None, progress: Progress
) -> ClassifiedRows:
    by_class: dict[str, list[Floats]] = {}
    first_seen: dict[str, tuple[int, str]] = {}
    filled = 0
    for piece in table.pieces():
        scores = scores_in(table, piece, columns)
        present, used = ~np.isnan(scores), 0
        labels = piece.cells[columns.label]
        with _plain_cells(columns.label):
            labels = labels if labels.dtype.is_numeric() else labels.cast(pl.String)
        unread = labels.is_not_null().to_numpy(writable=True)
        for _ in range(_MOST_SPELLINGS):
            if not unread[index := int(unread.argmax())]:
                break
            same = (labels == labels[index]).fill_null(False).to_numpy()
            unread &= ~same
            if name := class_of(labels[index]):
                first_seen.setdefault(name, (piece.first_row + index, str(labels[index])))
                by_class.setdefault(name, []).append(kept := scores[same & present])
                used += len(kept)
        _check_two_classes(by_class, first_seen, columns.label)
        if unread.any():
            raise InputError(f"Column {quoted(columns.label)} spells its labels in too many ways.")
        filled += len(scores) - (int(blank_rows(piece.cells).sum()) if used < len(scores) else 0)
        progress.reach(piece.done)
    classes = real_classes(sorted(by_class))
    chosen = positive_class(classes, positive)
    ones, zeros = (
        np.concatenate(
            [np.empty(0), *(a for n in classes if (n == chosen) == wanted for a in by_class.pop(n))]
        )
        for wanted in (True, False)
    )
    return ClassifiedRows(
        Rows(ones, zeros, filled - len(ones) - len(zeros), table.notes), chosen, tuple(classes)
    )


def _check_two_classes(
    by_class: dict[str, list[Floats]], first_seen: dict[str, tuple[int, str]], column: str
) -> None:
    commonest = sorted(real_classes(by_class), key=lambda name: -sum(map(len, by_class[name])))
    if len(commonest) > 2:
        row, cell = min(first_seen[name] for name in commonest[2:])
        usual = " and ".join(quoted(first_seen[name][1]) for name in commonest[:2])
        raise _bad_cell(row, column, f"{quoted(cell)} is a third label, beside {usual}")
