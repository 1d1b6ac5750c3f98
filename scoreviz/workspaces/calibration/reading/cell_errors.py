"""Reads a column of numbers, and names the row and column of a cell that is wrong."""

from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from scoreviz.core.errors import InputError, quoted
from scoreviz.model.functions import Floats
from scoreviz.workspaces.calibration.reading.cells import as_numbers, decimal_mark, is_number
from scoreviz.workspaces.calibration.reading.table import Piece, Table


def bad_cell(row: int, column: str, problem: str) -> InputError:
    return InputError(f"Row {row}, column {quoted(column)}: {problem}.")


def refuse(piece: Piece, column: str, index: int, problem: str) -> InputError:
    cell = quoted(str(piece.column(column)[index]))
    return bad_cell(piece.first_row + index, column, f"{cell} {problem}")


@contextmanager
def plain_cells(column: str) -> Iterator[None]:
    try:
        yield
    except pl.exceptions.PolarsError:
        raise InputError(f"Column {quoted(column)} holds neither plain numbers nor text.") from None


def numbers_in(table: Table, piece: Piece, name: str, mark: str = "") -> Floats:
    cells, mark = piece.column(name), mark or decimal_mark(table.column(name))
    with plain_cells(name):
        values, bad = as_numbers(cells, mark)
    for index in bad.arg_true()[:1]:
        mixed = f" with the decimal mark '{mark}'" if is_number(str(cells[index])) else ""
        raise refuse(piece, name, index, f"is not a number{mixed}")
    return values.to_numpy()
