"""A table that is read a piece at a time, whatever its file."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import polars as pl

from scoreviz.check.pool import MOST_ROWS
from scoreviz.check.reading.layout import HEAD_ROWS, Grid, Layout
from scoreviz.core.errors import InputError


class Piece(NamedTuple):
    cells: pl.DataFrame
    first_row: int  # as an editor or a spreadsheet numbers it
    done: float  # the share of the file read, with this piece


@dataclass(frozen=True)
class Table:
    path: Path
    names: list[str]
    head: Grid  # the first data rows, as text
    pieces: Callable[[], Iterator[Piece]]
    notes: tuple[str, ...] = ()
    separator: str = ","
    sheets: tuple[str, ...] = ()  # a workbook's sheets that hold a table, if there is a choice
    sheet: str | None = None  # None until that choice is clear

    def column(self, name: str) -> list[str]:
        index = self.names.index(name)
        return [row[index] for row in self.head if index < len(row)]


def check_rows(count: int) -> None:
    if count > MOST_ROWS + HEAD_ROWS:  # titles and a header do not count
        raise InputError(f"The file has {count:,} rows, and the limit is {MOST_ROWS:,}.")


def data_rows(grid: Grid, layout: Layout) -> Grid:
    return [row for row in grid[layout.start :] if any(row)]
