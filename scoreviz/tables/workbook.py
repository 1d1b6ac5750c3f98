"""Reads one sheet of an Excel workbook."""

import re
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

import fastexcel
import polars as pl

from scoreviz.core.errors import InputError, NeedsChoice, quoted, quoted_list, unknown_name
from scoreviz.core.progress import Progress
from scoreviz.tables.cells import find_layout
from scoreviz.tables.table import (
    HEAD_ROWS,
    LARGEST_FILE,
    PIECE_BYTES,
    Table,
    archive_parts,
    cancellable,
    sliced_table,
)

LARGEST_WORKBOOK = 300_000_000  # bytes, after unpacking
MOST_SHEET_CELLS = 20_000_000  # from A1 to the last row and column in use
_SUMMARY_ROWS = 20  # a sheet with fewer is no rival to a longer one
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c [^>]*?\br=["']([A-Za-z]{1,9})(\d{1,18})[^>]*+(?<!/)>""")
_SHARED_TEXT = re.compile(rb' t="s"[^>]*+><v>(\d+)<')
_DAY_ZERO = "1899-12-31"  # the date that the reader gives to a time of day


def read_workbook(path: Path, content: bytes, sheet: str | None, progress: Progress) -> Table:
    """Return the table on the named sheet, or else on the sheet that holds the data."""
    _check_size(content, progress)
    try:
        book = cancellable(partial(fastexcel.read_excel, content), progress)
    except fastexcel.FastExcelError:
        raise InputError("The workbook is damaged, or protected by a password.") from None
    tables, problems, unread = {}, {}, []
    for name in book.sheet_names:
        try:
            tables[name] = cancellable(partial(_sheet_table, path, book, name), progress)
        except InputError as problem:
            problems[name] = f"Sheet {quoted(name)}: {problem}"
        except fastexcel.FastExcelError as error:
            cause = str(error).splitlines()[0].rpartition("error: ")[2]
            problems[name] = f"Sheet {quoted(name)} cannot be read ({cause})."
            unread.append(problems[name])
    every = [*tables, *problems]
    scored = [name for name, table in tables.items() if table.has_numbers]
    if sheet is None:
        long = [name for name in scored if tables[name].rows >= _SUMMARY_ROWS]
        names = [name for name in long if len(tables[name].names) > 1] or long or scored or every
    elif not (names := [name for name in every if name.casefold() == sheet.casefold()]):
        raise unknown_name("sheet", sheet, every)
    if len(names) > 1 and names[0] in scored:
        question = f"The sheets {quoted_list(scored)} each hold a table. Say which to read."
        raise NeedsChoice(question, sheet=scored)
    if not names or names[0] in problems:
        raise InputError(problems[names[0]] if names else "The workbook has no sheet.")
    which = [f"Read the sheet “{names[0]}”."] if len(every) > 1 else []
    return replace(
        tables[names[0]],
        notes=(*which, *tables[names[0]].notes, *([] if sheet else unread)),
        sheets=tuple(scored) if len(scored) > 1 else (),
        sheet=names[0],
    )


def _check_size(content: bytes, progress: Progress) -> None:
    """Raise InputError if the reader would allocate too much, as it can for a small file.

    It allocates the empty cells of a sheet too, and a copy of a shared text for each use.
    """
    text_sizes: list[int] = []
    uses: Counter[bytes] = Counter()
    for name, xml in archive_parts(content, "workbook", LARGEST_WORKBOOK, progress):
        if name.lower().endswith("sharedstrings.xml"):
            text_sizes = list(map(len, xml.split(b"</si>")))
        last_row, last_column, step = 0, b"", PIECE_BYTES // 4
        for start in range(0, len(xml), step):
            progress.check()
            uses.update(_SHARED_TEXT.findall(xml, start, start + step))
            if cells := _FILLED_CELL.findall(xml, start, start + step + 1000):
                columns, rows = zip(*cells, strict=True)
                last_row = max(last_row, *map(int, set(rows)))
                last_column = max(last_column, *set(columns), key=lambda each: (len(each), each))
        width = sum((letter - 64) * 26**k for k, letter in enumerate(last_column.upper()[::-1]))
        if width * last_row > MOST_SHEET_CELLS:
            raise InputError(
                f"A sheet reaches to cell {last_column.decode()}{last_row}, and so spans more than "
                f"the limit of {MOST_SHEET_CELLS:,} cells. Delete stray cells far from the table."
            )
    if sum(size * uses[b"%d" % k] for k, size in enumerate(text_sizes)) > LARGEST_FILE:
        raise InputError(f"The cells' text is over the limit of {LARGEST_FILE // 10**6:,} MB.")


def _sheet_table(path: Path, book: fastexcel.ExcelReader, name: str) -> Table:
    load = partial(book.load_sheet, name, header_row=None, skip_rows=0)
    texts, numbers = load(dtypes="string").to_polars(), load(dtypes="float").to_polars()
    cells = pl.DataFrame([_with_every_digit(*pair) for pair in zip(texts, numbers, strict=True)])
    layout = find_layout([[cell or "" for cell in row] for row in cells.head(HEAD_ROWS).rows()])
    data = cells.slice(layout.start)
    if any(column.str.contains(r"^\d{4}-\d\d-\d\d \d\d:").any() for column in data):
        moments = load(dtypes="duration").to_polars().slice(layout.start)
        data = pl.DataFrame([_as_shown(*pair) for pair in zip(data, moments, strict=True)])
    table = sliced_table(path, layout.header, len(data), data.slice, layout.start + 1)
    return replace(table, notes=layout.notes, has_title=layout.has_title)


def _with_every_digit(text: pl.Series, number: pl.Series) -> pl.Series:
    """Return a column's text, with the digits that the reader cuts after the ninth decimal."""
    cut = (text.cast(pl.Float64, strict=False) != number).fill_null(False)
    return number.cast(pl.String).zip_with(cut, text).alias(text.name)


def _as_shown(text: pl.Series, moments: pl.Series) -> pl.Series:
    """Return a column with its times free of a date, and its dates free of a time.

    `moments` is null but where Excel holds a date or a time, so that other text is left alone.
    """
    is_moment = moments.is_not_null()
    shown = text.str.strip_prefix(f"{_DAY_ZERO} ")
    # Excel has no dates before 1900, so its first two months are durations, such as 36:00.
    hours = moments.dt.total_hours()
    is_duration = hours.is_between(24, 60 * 24 - 1).fill_null(False)
    shown = (hours.cast(pl.String) + text.str.slice(13)).zip_with(is_duration, shown)
    for ending in (" 00:00:00", ":00"):
        if shown.filter(is_moment).str.ends_with(ending).all():
            shown = shown.str.strip_suffix(ending)
            break
    return shown.zip_with(is_moment, text).alias(text.name)
