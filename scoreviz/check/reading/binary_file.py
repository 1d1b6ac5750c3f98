"""Reads a Parquet file or an Excel workbook."""

import zipfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import polars as pl

from scoreviz.check.reading.layout import HEAD_ROWS, Grid, find_layout
from scoreviz.check.reading.table import Piece, Table, check_rows, data_rows
from scoreviz.check.rule import FEWEST_ROWS
from scoreviz.core.errors import InputError, quoted, unknown_name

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
            raise InputError(
                "The Parquet file is damaged, or has changed since it was opened."
            ) from None

    frame = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
    check_rows(rows := collected(frame.select(pl.len())).item())
    head = collected(frame.head(HEAD_ROWS))

    def pieces() -> Iterator[Piece]:
        return _sliced(lambda start, size: collected(frame.slice(start, size)), rows, head.width, 1)

    return Table(path, head.columns, _as_grid(head), pieces)


def read_workbook(path: Path, sheet: str | None) -> Table:
    import fastexcel

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > LARGEST_WORKBOOK:
                raise InputError(
                    f"The workbook unpacks to over {LARGEST_WORKBOOK // 10**6} MB. Save it as CSV."
                )
        book = fastexcel.read_excel(path)
        tables, problems = {}, {}
        for name in book.sheet_names:
            texts, numbers = (
                book.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind).to_polars()
                for kind in ("string", "float")
            )
            try:
                tables[name] = _sheet(path, texts, numbers)
            except InputError as problem:
                problems[name] = InputError(f"Sheet {quoted(name)}: {problem}")
    except (zipfile.BadZipFile, fastexcel.FastExcelError):
        raise InputError("The workbook is damaged, or protected by a password.") from None
    return _chosen_sheet(tables, problems, sheet)


def _chosen_sheet(
    tables: dict[str, Table], problems: dict[str, InputError], wanted: str | None
) -> Table:
    every = [*tables, *problems]
    if wanted is None:
        # A summary of a few rows is no rival to the data.
        long = [name for name, table in tables.items() if len(table.head) >= 2 * FEWEST_ROWS]
        names = long or list(tables) or every
    elif not (names := [name for name in every if name.casefold() == wanted.casefold()]):
        raise unknown_name("sheet", wanted, every)
    if not names or names[0] in problems:
        raise problems[names[0]] if names else InputError("The workbook has no sheet.")
    table = tables[names[0]]
    which_sheet = (f"Read the sheet “{names[0]}”.",) if len(every) > 1 else ()
    return replace(
        table,
        notes=which_sheet + table.notes,
        sheets=tuple(tables) if len(tables) > 1 else (),
        sheet=names[0] if len(names) == 1 else None,
    )


def _sheet(path: Path, texts: pl.DataFrame, numbers: pl.DataFrame) -> Table:
    def exact(text: pl.Series, number: pl.Series) -> pl.Series:
        """As text, a number has been cut to nine decimals."""
        cut = (text.cast(pl.Float64, strict=False) != number).fill_null(False)
        return number.cast(pl.String).zip_with(cut, text).alias(text.name)

    cells = pl.DataFrame([exact(*pair) for pair in zip(texts, numbers, strict=True)])
    grid = _as_grid(cells)
    layout = find_layout(grid)
    data = cells.slice(layout.start)
    data.columns = layout.names

    def pieces() -> Iterator[Piece]:
        return _sliced(data.slice, len(data), data.width, layout.start + 1)

    return Table(path, layout.names, data_rows(grid, layout), pieces, layout.notes)
