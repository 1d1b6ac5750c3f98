"""Reads an Excel workbook."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from scoreviz.core.errors import InputError, quoted, unknown_name
from scoreviz.model.calibration.fitting.rule import FEWEST_ROWS
from scoreviz.workspaces.calibration.reading.layout import find_layout
from scoreviz.workspaces.calibration.reading.table import (
    BAD_ARCHIVE,
    Table,
    as_grid,
    check_unpacked,
    sliced_table,
)

LARGEST_WORKBOOK = 300_000_000  # unpacked


def read_workbook(path: Path, sheet: str | None) -> Table:
    import fastexcel

    try:
        check_unpacked(path, LARGEST_WORKBOOK)
        book = fastexcel.read_excel(path.read_bytes())
    except (*BAD_ARCHIVE, fastexcel.FastExcelError):
        raise InputError("The workbook is damaged, or protected by a password.") from None
    tables, problems, unread = {}, {}, []
    for name in book.sheet_names:
        try:
            texts, numbers = (
                book.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind).to_polars()
                for kind in ("string", "float")
            )
            tables[name] = _sheet(path, texts, numbers)
        except InputError as problem:
            problems[name] = f"Sheet {quoted(name)}: {problem}"
        except fastexcel.FastExcelError as error:
            cause = str(error).splitlines()[0].rpartition("error: ")[2]
            problems[name] = f"Sheet {quoted(name)} cannot be read ({cause})."
            unread.append(problems[name])
    table = _chosen_sheet(tables, problems, sheet)
    return table if sheet else replace(table, notes=(*table.notes, *unread))


def _chosen_sheet(tables: dict[str, Table], problems: dict[str, str], wanted: str | None) -> Table:
    every = [*tables, *problems]
    scored = [name for name, table in tables.items() if table.has_numbers]
    if wanted is None:
        # A summary of a few rows is no rival to the data.
        long = [name for name in scored if len(tables[name].head) >= 2 * FEWEST_ROWS]
        names = [name for name in long if len(tables[name].names) > 1] or long or scored or every
    elif not (names := [name for name in every if name.casefold() == wanted.casefold()]):
        raise unknown_name("sheet", wanted, every)
    if not names or names[0] in problems:
        raise InputError(problems[names[0]] if names else "The workbook has no sheet.")
    table = tables[names[0]]
    which_sheet = (f"Read the sheet “{names[0]}”.",) if len(every) > 1 else ()
    return replace(
        table,
        notes=which_sheet + table.notes,
        sheets=tuple(scored) if len(scored) > 1 else (),
        sheet=names[0] if len(names) == 1 else None,
    )


def _sheet(path: Path, texts: pl.DataFrame, numbers: pl.DataFrame) -> Table:
    def exact(text: pl.Series, number: pl.Series) -> pl.Series:
        """As text, a number has been cut to nine decimals."""
        cut = (text.cast(pl.Float64, strict=False) != number).fill_null(False)
        return number.cast(pl.String).zip_with(cut, text).alias(text.name)

    cells = pl.DataFrame([exact(*pair) for pair in zip(texts, numbers, strict=True)])
    layout = find_layout(as_grid(cells))
    data = cells.slice(layout.start)
    table = sliced_table(path, layout.names, len(data), data.slice, layout.start + 1)
    return replace(table, notes=layout.notes, header=layout.header)
