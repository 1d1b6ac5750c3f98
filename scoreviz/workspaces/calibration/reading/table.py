"""A table that is read a piece at a time, whatever its file."""

import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoreviz.core.errors import InputError
from scoreviz.model.calibration.pool import MOST_ROWS
from scoreviz.workspaces.calibration.reading.cells import is_list, is_number
from scoreviz.workspaces.calibration.reading.layout import HEAD_ROWS, Grid, Layout, unique_names

LARGEST_FILE = 1_000_000_000
MOST_COLUMNS = 2000
LONGEST_LIST = 100  # a list in a cell is spread over columns, unless it is longer, as an embedding
_PIECE_CELLS = 2_000_000
# zipfile raises RuntimeError for a password, or a version or method that it lacks.
BAD_ARCHIVE = (zipfile.BadZipFile, zlib.error, RuntimeError)


class Piece(NamedTuple):
    cells: pl.DataFrame
    first_row: int  # as an editor or a spreadsheet numbers it
    done: float  # the share of the file read, with this piece

    def column(self, name: str) -> pl.Series:
        """Without its name, since polars takes one such as ^a$ for a pattern."""
        return self.cells.get_column(name).alias("")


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
    delimited: bool = False  # whether it was text, split at `separator`
    header: tuple[str, ...] = ()  # the names as the file has them, where they were tidied
    rows: int = 0  # if they can be counted without reading them
    arrays: dict[tuple[str, ...], NDArray[np.generic]] = field(default_factory=dict)  # by columns
    spread: "Callable[[], Table] | None" = None  # set if one column stands for a wide array

    def in_full(self) -> "Table":
        """With a column for each of a wide array's."""
        return self.spread() if self.spread else self

    def column(self, name: str) -> list[str]:
        index = self.names.index(name)
        return [row[index] if index < len(row) else "" for row in self.head]

    @property
    def has_numbers(self) -> bool:
        return any(is_number(cell) or is_list(cell) for row in self.head for cell in row)


def check_rows(count: int) -> None:
    if count > MOST_ROWS + HEAD_ROWS:  # titles and a header do not count
        raise InputError(f"The file has {count:,} rows, and the limit is {MOST_ROWS:,}.")


def check_columns(count: int) -> None:
    if count > MOST_COLUMNS:
        raise InputError(f"The table has {count:,} columns, and the limit is {MOST_COLUMNS:,}.")


def check_unpacked(archive_path: Path, limit: int) -> None:
    with zipfile.ZipFile(archive_path) as archive:
        if sum(part.file_size for part in archive.infolist()) > limit:
            raise InputError(f"The file unpacks to over the limit of {limit // 10**6:,} MB.")


def data_rows(grid: Grid, layout: Layout) -> Grid:
    return [row for row in grid[layout.start :] if any(row)]


def as_grid(cells: pl.DataFrame) -> Grid:
    return [
        ["" if cell is None else str(cell).strip() for cell in row]
        for row in cells.head(HEAD_ROWS).rows()
    ]


def sliced_table(
    path: Path,
    names: list[str],
    rows: int,
    fetch: Callable[[int, int], pl.DataFrame],
    first_row: int = 1,
) -> Table:
    """`fetch(start, size)` gives that many rows, under any names."""
    check_rows(rows)
    check_columns(len(names))
    size = _PIECE_CELLS // max(len(names), 1)

    def pieces() -> Iterator[Piece]:
        for start in range(0, rows, size):
            cells = fetch(start, size)
            cells.columns = names
            yield Piece(cells, first_row + start, min((start + size) / rows, 1))

    head = [row for row in as_grid(fetch(0, HEAD_ROWS)) if any(row)]
    return Table(path, names, head, pieces, rows=rows)


def frame_table(
    path: Path, columns: list[tuple[str, pl.Series]], notes: tuple[str, ...] = ()
) -> Table:
    cells = pl.DataFrame([column.alias(str(k)) for k, (_, column) in enumerate(columns)])
    names = unique_names([name for name, _ in columns])
    return replace(sliced_table(path, names, len(cells), cells.slice), notes=notes)
