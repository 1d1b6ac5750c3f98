"""Reads a Parquet file or an Excel workbook."""

import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

import polars as pl

from scoreviz.check.reading.layout import (
    HEAD_ROWS,
    Grid,
    find_layout,
)
from scoreviz.check.reading.table import Piece, Table, check_rows, data_rows
from scoreviz.model.errors import InputError

LARGEST_WORKBOOK = 300_000_000  # unpacked
_PIECE_CELLS = 2_000_000


def _as_grid(cells: pl.DataFrame) -> Grid:
    return [
        ["" if cell is None else str(cell).strip() for cell in row]
        for row in cells.head(HEAD_ROWS).rows()
    ]


def _sliced(
    fetch: Callable[[int, int], pl.DataFrame], rows: int, width: int, first_row: int
) -> Iterator[Piece]:
    size = max(_PIECE_CELLS // max(width, 1), 1)
    for start in range(0, rows, size):
        yield Piece(fetch(start, size), first_row + start, min((start + size) / rows, 1))


def read_parquet(path: Path) -> Table:
    def collected(query: pl.LazyFrame) -> pl.DataFrame:
        try:
            return query.collect()
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
            raise InputError("The Parquet file is damaged.") from None

    frame = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
    check_rows(rows := collected(frame.select(pl.len())).item())
    head = collected(frame.head(HEAD_ROWS))

    def pieces() -> Iterator[Piece]:
        return _sliced(lambda start, size: collected(frame.slice(start, size)), rows, head.width, 1)

    return Table(path, head.columns, _as_grid(head), pieces)


def read_workbook(path: Path) -> Table:
    import fastexcel

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > LARGEST_WORKBOOK:
                raise InputError(
                    f"The workbook unpacks to over {LARGEST_WORKBOOK // 10**6} MB. Save it as CSV."
                )
        book = fastexcel.read_excel(path)
        problems = []
        for name in book.sheet_names:
            texts, numbers = (
                book.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind).to_polars()
                for kind in ("string", "float")
            )
            try:
                notes = (f"Read the sheet “{name}”.",) * (len(book.sheet_names) > 1)
                return _sheet(path, texts, numbers, notes)
            except InputError as problem:
                problems.append(problem)
    except (zipfile.BadZipFile, fastexcel.FastExcelError):
        raise InputError("The workbook is damaged, or protected by a password.") from None
    raise problems[0] if problems else InputError("The workbook has no sheet.")


def _sheet(path: Path, texts: pl.DataFrame, numbers: pl.DataFrame, notes: tuple[str, ...]) -> Table:
    def exact(text: pl.Series, number: pl.Series) -> pl.Series:
        """As text, a number has been cut to nine decimals."""
        whole = (number == number.round()).fill_null(True)
        return text.zip_with(
            whole | text.cast(pl.Float64, strict=False).is_null(), number.cast(pl.String)
        )

    cells = pl.DataFrame([exact(*pair) for pair in zip(texts, numbers, strict=True)])
    grid = _as_grid(cells)
    layout = find_layout(grid)
    data = cells.slice(layout.start)
    data.columns = layout.names

    def pieces() -> Iterator[Piece]:
        return _sliced(data.slice, len(data), data.width, layout.start + 1)

    return Table(path, layout.names, data_rows(grid, layout), pieces, notes + layout.notes)
