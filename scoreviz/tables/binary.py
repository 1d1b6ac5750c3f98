"""Reads the binary formats: Parquet and Arrow, NumPy's files, and Excel workbooks.

Their libraries cannot be stopped, so each reader is meant to run under `cancellable`.
"""

import io
import re
import shutil
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from functools import partial
from tokenize import TokenError
from typing import Any

import numpy as np
import polars as pl
from fastexcel import ExcelReader, FastExcelError, read_excel
from numpy.typing import NDArray

from scoreviz.core.errors import InputError, NeedsChoice, quoted, quoted_list, unknown_name
from scoreviz.core.progress import Progress
from scoreviz.tables.cells import find_layout
from scoreviz.tables.table import (
    HEAD_ROWS,
    LARGEST_FILE,
    LONGEST_SPREAD_LIST,
    MOST_ROWS,
    PIECE_BYTES,
    Table,
    check_shape,
    failing_as,
    sliced_table,
)

MOST_CELLS = 500_000_000  # as many as the largest text file could hold
_BAD_ARROW = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)
_BAD_NUMPY_HEADER = (ValueError, TypeError, EOFError, OverflowError, SyntaxError, TokenError)
# zipfile raises RuntimeError for a password, and for a version or method that it lacks.
_BAD_ARCHIVE = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError, OSError)

LARGEST_WORKBOOK = 300_000_000  # bytes, after unpacking
MOST_SHEET_CELLS = 20_000_000  # from A1 to the last row and column in use
_SUMMARY_ROWS = 20  # a sheet with fewer is no rival to a longer one
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c [^>]*?\br=["']([A-Za-z]{1,9})(\d{1,18})[^>]*+(?<!/)>""")
_SHARED_TEXT = re.compile(rb' t="s"[^>]*+><v>(\d+)<')
_DAY_ZERO = "1899-12-31"  # the date that the reader gives to a time of day

Array = NDArray[Any]


def read_arrow(content: bytes, kind: str) -> Table:
    """Return the table in a file of the `kind` 'Parquet' or 'Arrow', or in an Arrow stream."""
    damaged = partial(failing_as, f"The {kind} file is damaged.", *_BAD_ARROW)
    with damaged():
        if content.startswith(b"\xff" * 4):
            frame = pl.read_ipc_stream(content, n_rows=MOST_ROWS + 1).lazy()
        else:
            frame = pl.scan_parquet(content) if kind == "Parquet" else pl.scan_ipc(content)
        rows, schema = frame.select(pl.len()).collect().item(), frame.collect_schema()
        check_shape(rows, len(schema))
        _check_cells(rows * len(schema))
        # Columns are taken by number, since polars takes a name such as ^a$ for a pattern.
        frame = frame.rename({name: str(k) for k, name in enumerate(schema)})
        columns: list[tuple[str, pl.Expr]] = []
        for k, (name, dtype) in enumerate(schema.items()):
            columns += _spread(frame, rows, name, pl.col(str(k)), dtype)
    flat = frame.select(column.alias(str(k)) for k, (_, column) in enumerate(columns))

    def fetch(start: int, size: int) -> pl.DataFrame:
        with damaged():
            return flat.slice(start, size).collect()

    return sliced_table([name for name, _ in columns], rows, fetch)


def _spread(
    frame: pl.LazyFrame, rows: int, name: str, column: pl.Expr, dtype: object
) -> Iterator[tuple[str, pl.Expr]]:
    """Yield a column for each field of a struct, and each place in a short list of floats."""
    if isinstance(dtype, pl.Struct):
        for k, field in enumerate(dtype.fields):
            yield from _spread(frame, rows, f"{name}.{field.name}", column.struct[k], field.dtype)
        return
    if isinstance(dtype, pl.List | pl.Array) and dtype.inner.is_float():
        lists = column.cast(pl.List(dtype.inner))
        lengths = lists.list.len().drop_nulls().unique()
        length = max(frame.head(HEAD_ROWS).select(lengths).collect().to_series(), default=0)
        _check_cells(rows * length)
        is_short = 0 < length <= LONGEST_SPREAD_LIST
        if is_short and len(frame.select(lengths).collect(engine="streaming")) == 1:
            yield from ((f"{name}[{k}]", lists.list.get(k)) for k in range(length))
            return
    yield name, column


def _check_cells(count: int) -> None:
    if count > MOST_CELLS:
        raise InputError(f"The file unpacks to {count:,} cells, and the limit is {MOST_CELLS:,}.")


def read_numpy(content: bytes, stem: str) -> Table:
    """Return the table of a .npy file's array, or of a .npz file's arrays of the main length.

    A lone column is called by the `stem` of the file's name.
    """
    if content.startswith(np.lib.format.MAGIC_PREFIX):
        array = _array(content)
        arrays = {stem if array.ndim == 1 and not array.dtype.names else "": array}
    else:
        parts = _archive_parts(content, "NumPy file", LARGEST_FILE)
        arrays = {name.removesuffix(".npy"): _array(part) for name, part in parts}
    lengths = {name: len(array) for name, array in arrays.items() if array.ndim in (1, 2)}
    counts = Counter(lengths.values())
    rows = max(counts, key=lambda length: (counts[length] * length, length), default=0)
    kept = [name for name in lengths if lengths[name] == rows]
    if not (columns := [each for name in kept for each in _array_columns(name, arrays[name])]):
        raise InputError("The file holds no array of shape (rows,) or (rows, columns).")

    def fetch(start: int, size: int) -> pl.DataFrame:
        blocks = (_native(array[start : start + size]) for _, array in columns)
        return pl.DataFrame([pl.Series(str(k), block) for k, block in enumerate(blocks)])

    table = sliced_table([name for name, _ in columns], rows, fetch)
    table.arrays = {n: a for n, (_, a) in zip(table.names, columns, strict=True) if a.ndim == 2}
    if others := ", ".join(quoted(name) for name in arrays if name not in kept):
        table.notes = (f"Passed over arrays that do not have {rows:,} rows: {others}.",)
    return table


def _array(content: bytes) -> Array:
    """Return a view of the array in a .npy file. Unlike `np.load`, it trusts no stated size."""
    npy, stream = np.lib.format, io.BytesIO(content)
    problem = "The NumPy file is damaged, or holds Python objects, which are never unpickled."
    with failing_as(f"{problem} Save arrays of numbers or of str.", *_BAD_NUMPY_HEADER):
        version = npy.read_magic(stream)
        read_header = npy.read_array_header_1_0 if version == (1, 0) else npy.read_array_header_2_0
        shape, is_fortran, dtype = read_header(stream)
        if dtype.hasobject or not dtype.itemsize or min(shape, default=0) < 0:
            raise ValueError(problem)
        array = np.ndarray(shape, dtype, content, stream.tell(), order="F" if is_fortran else "C")
        # Only NumPy's own reader knows that version 3 has its field names in UTF-8.
        return array if version < (3, 0) else np.load(io.BytesIO(content))


def _array_columns(name: str, array: Array) -> Iterator[tuple[str, Array]]:
    """Yield each field and column of an array. A wide array of scores stays whole."""
    if array.dtype.names:
        for field in array.dtype.names:
            yield from _array_columns(f"{name}.{field}".lstrip("."), array[field])
    elif array.ndim == 1 or array.shape[1:] == (1,):
        yield name, array.reshape(-1)
    elif array.ndim == 2 and array.shape[1] > LONGEST_SPREAD_LIST and array.dtype.kind in "fiub":
        yield f"{name}[*]", array
    elif array.ndim == 2:
        check_shape(*array.shape)
        yield from ((f"{name}[{k}]", column) for k, column in enumerate(array.T))


@np.errstate(invalid="ignore")  # some NaNs warn at any use
def _native(block: Array) -> Array:
    """Return some rows in a type that polars takes."""
    kind = block.dtype.kind
    if kind == "f":
        return block.astype(np.float32 if block.itemsize <= 4 else np.float64, order="C")
    if kind in "iub":
        return block.astype(block.dtype.newbyteorder("="), order="C")
    with failing_as("The NumPy file holds cells that are neither numbers nor text.", ValueError):
        return np.char.decode(block if kind == "S" else np.char.encode(block.astype(str)))


def _archive_parts(content: bytes, kind: str, limit: int) -> Iterator[tuple[str, bytes]]:
    """Yield the name and bytes of each part of a ZIP archive, which unpacks to at most `limit`."""
    damaged = failing_as(f"The {kind} is damaged, or protected by a password.", *_BAD_ARCHIVE)
    with damaged, zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > limit:
            raise InputError(f"The file unpacks to over the limit of {limit // 10**6:,} MB.")
        for part in archive.infolist():
            with archive.open(part) as stream:
                unpacked = io.BytesIO()  # one read would hold everything twice
                shutil.copyfileobj(stream, unpacked)
            yield part.filename, unpacked.getvalue()


def read_workbook(content: bytes, sheet: str | None, progress: Progress) -> Table:
    """Return the table on the named sheet, or else on the sheet that holds the data."""
    _check_workbook_size(content, progress)
    with failing_as("The workbook is damaged, or protected by a password.", FastExcelError):
        book = read_excel(content)
    tables, problems, unread = {}, {}, []
    for name in book.sheet_names:
        progress.check()
        try:
            tables[name] = _sheet_table(book, name)
        except InputError as problem:
            problems[name] = f"Sheet {quoted(name)}: {problem}"
        except FastExcelError as error:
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
    table, which = tables[names[0]], [f"Read the sheet “{names[0]}”."] if len(every) > 1 else []
    table.notes = (*which, *table.notes, *([] if sheet else unread))
    table.sheet, table.sheets = names[0], tuple(scored) if len(scored) > 1 else ()
    return table


def _check_workbook_size(content: bytes, progress: Progress) -> None:
    """Raise InputError if the reader would allocate too much, as it can for a small file.

    It allocates the empty cells of a sheet too, and a copy of a shared text for each use.
    """
    text_sizes: list[int] = []
    uses: Counter[bytes] = Counter()
    for name, xml in _archive_parts(content, "workbook", LARGEST_WORKBOOK):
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


def _sheet_table(book: ExcelReader, name: str) -> Table:
    load = partial(book.load_sheet, name, header_row=None, skip_rows=0)
    texts, numbers = load(dtypes="string").to_polars(), load(dtypes="float").to_polars()
    cells = pl.DataFrame([_with_every_digit(*pair) for pair in zip(texts, numbers, strict=True)])
    layout = find_layout([[cell or "" for cell in row] for row in cells.head(HEAD_ROWS).rows()])
    data = cells.slice(layout.start)
    if any(column.str.contains(r"^\d{4}-\d\d-\d\d \d\d:").any() for column in data):
        moments = load(dtypes="duration").to_polars().slice(layout.start)
        data = pl.DataFrame([_as_shown(*pair) for pair in zip(data, moments, strict=True)])
    table = sliced_table(layout.header, len(data), data.slice, layout.start + 1)
    table.notes, table.has_title = layout.notes, layout.has_title
    return table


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
