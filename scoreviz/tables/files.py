"""Opens a score file with the reader that its name calls for, and writes its rows again."""

import gzip
import io
import json
import re
import sys
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl
from bs4 import UnicodeDammit

from scoreviz.core.documents import check_size
from scoreviz.core.errors import InputError, quoted
from scoreviz.core.progress import Progress
from scoreviz.model.functions import Floats
from scoreviz.tables import STANDARD_INPUT
from scoreviz.tables.binary import read_arrow, read_numpy, read_workbook
from scoreviz.tables.json_file import LARGEST_JSON, read_json
from scoreviz.tables.table import LARGEST_FILE, Table, TextFormat, cancellable, failing_as
from scoreviz.tables.text import read_text

_WORKBOOKS = (".xlsx", ".xlsm")
_PARQUET, _NUMPY = (".parquet", ".pq"), (".npy", ".npz")
_BINARY = (*_WORKBOOKS, *_PARQUET, *_NUMPY, ".feather", ".arrow", ".arrows")
_BAD_GZIP = (gzip.BadGzipFile, EOFError, zlib.error)
_BLOCK_BYTES = 8_000_000
_JSON = (".json", ".jsonl", ".ndjson")
_NOT_READ = (".xls", ".ods", ".zip", ".bz2", ".xz", ".zst", ".pkl", ".pickle", ".joblib", ".pt")
_CONTROL_CHARACTER = re.compile(rb"[\0-\x08\x0e-\x1a]")
_BLANK = re.compile(rb"(\xef\xbb\xbf)?\s*+")  # with or without a byte-order mark
_JSON_START = re.compile(rb"\s*(\{|\[\s*[\[{\d-])")


def open_table(
    path: Path, progress: Progress, sheet: str | None = None, separator: str | None = None
) -> Table:
    """Read a file into memory, close it, and return its table.

    Parameters
    ----------
    path : Path
        The file, or `STANDARD_INPUT`, which holds text or JSON.
    progress : Progress
        Only asked whether to stop. `Table.pieces` reports how far the reading is.
    sheet : str, optional
        The sheet of a workbook.
    separator : str, optional
        The character between the cells of a text table, or its name in `SEPARATORS`.

    Raises
    ------
    InputError
        If the file is damaged, holds no table or is past a limit.
    """
    suffix = path.suffix.lower()
    is_json = path.name.lower().removesuffix(".gz").endswith(_JSON)
    if suffix in _NOT_READ:
        raise InputError(f"{suffix} files are not read. Save the table as CSV, Parquet or xlsx.")
    if sheet is not None and suffix not in _WORKBOOKS:
        raise InputError("Only a workbook has sheets.")
    if separator is not None and (is_json or suffix in _BINARY):
        raise InputError("Only a text table has a separator.")
    content = _content(path, LARGEST_JSON if is_json else LARGEST_FILE, progress)
    if _BLANK.fullmatch(content):
        raise InputError("The file is empty.")
    if suffix in _BINARY:
        table = cancellable(partial(_binary_table, path, content, sheet, progress), progress)
    else:
        content, saved_as = _as_utf8(content)
        if 20 * len(_CONTROL_CHARACTER.findall(top := content[:4096])) > len(top):
            raise InputError("This is not text, or it is UTF-16 without a byte-order mark.")
        if is_json or (path == STANDARD_INPUT and _JSON_START.match(content)):
            table = read_json(content, progress)
        else:
            table = read_text(content, saved_as, separator, progress)
    table.path = path
    return table


def _binary_table(path: Path, content: bytes, sheet: str | None, progress: Progress) -> Table:
    if (suffix := path.suffix.lower()) in _WORKBOOKS:
        return read_workbook(content, sheet, progress)
    if suffix in _NUMPY:
        return read_numpy(content, path.stem.encode(errors="replace").decode())
    return read_arrow(content, "Parquet" if suffix in _PARQUET else "Arrow")


def _content(path: Path, limit: int, progress: Progress) -> bytes:
    def blocks(stream: BinaryIO | gzip.GzipFile) -> Iterator[bytes]:
        size = 0
        while block := stream.read(_BLOCK_BYTES):
            progress.check()
            if (size := size + len(block)) > limit:
                raise InputError(f"The content is longer than the limit of {limit // 10**6:,} MB.")
            yield block

    content = io.BytesIO()  # joining a list of blocks would hold everything twice
    if path == STANDARD_INPUT:
        if sys.stdin is None:
            raise InputError("Standard input is closed.")
        content.writelines(blocks(sys.stdin.buffer))
        return content.getvalue()
    check_size(path, limit)
    damaged = failing_as("The gzip file is damaged or cut short.", *_BAD_GZIP)
    with damaged, gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
        if isinstance(stream, gzip.GzipFile):  # its stated size cannot be trusted, so measure it
            deque(blocks(stream), maxlen=0)
            stream.rewind()
        content.writelines(blocks(stream))
    return content.getvalue()


def _as_utf8(content: bytes) -> tuple[bytes, TextFormat]:
    # Latin-1 has the five bytes that Windows-1252 lacks, so any code page is written back.
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "cp1252", "latin-1"])
    encoding, mark = str(decoded.original_encoding), content[: len(content) - len(decoded.markup)]
    utf8 = decoded.markup if encoding == "utf-8" else str(decoded.unicode_markup).encode()
    return utf8, TextFormat(encoding=encoding, byte_order_mark=mark)


SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", ".npy")

# A sign starts a formula unless only a number, or a price, follows it.
_FORMULA = r"^\s*(?:[=@]|[+-].*[^\d\s.,eE+%\p{Sc}-])"
_NUMBER_IN_WORDS = r"(?i)^\s*[+-](?:inf|infinity|nan)\s*$"


def write_table(
    stream: BinaryIO,
    path: Path,
    table: Table,
    added: list[str],
    frames: Iterable[pl.DataFrame],
    decimal_comma: bool,
    progress: Progress,
) -> list[str]:
    """Write a table again in the format that `path` names, and return notes on what differs.

    Each frame has the table's columns and then the `added` ones. Text is written as it was saved,
    unless the name of the file calls for another separator.
    """
    saved_as, suffix = table.text_format or TextFormat(), path.suffix.lower()
    notes = ["The text above the table was not written."] if table.has_title else []
    if suffix == ".parquet":
        whole = pl.concat(frames)
        if len(set(table.header) - {""}) == len(table.names):
            whole.columns = [*table.header, *added]
        encoded = io.BytesIO()  # polars would hide the OSError of a full disk
        cancellable(partial(whole.write_parquet, encoded), progress)
        stream.write(encoded.getbuffer())
        if not saved_as.encoding.startswith("utf"):
            notes.append("The text is not Unicode, and was read as Western European.")
        return notes
    if suffix == ".tsv" or (suffix == ".csv" and saved_as.separator in " \t"):
        saved_as = saved_as._replace(separator="\t" if suffix == ".tsv" else ",")
    header = [*(table.header if any(table.header) else table.names), *added]
    top = pl.DataFrame([[name] for name in header], orient="col")
    if count := _write_text(stream, chain([top], frames), saved_as, decimal_comma):
        notes.append(
            f"{count:,} {'cell' if count == 1 else 'cells'} got a leading apostrophe, so that a "
            "spreadsheet will not run the text as a formula. Parquet keeps every cell exact."
        )
    return notes


def _write_text(
    stream: BinaryIO, frames: Iterable[pl.DataFrame], text_format: TextFormat, decimal_comma: bool
) -> int:
    """Write rows as delimited text, and return how many cells got an apostrophe."""
    stream.write(text_format.byte_order_mark)
    apostrophes = 0
    for frame in frames:
        columns = [_as_text(column.alias(str(k))) for k, column in enumerate(frame)]
        for k, column in enumerate(columns):
            if column.dtype == pl.String and (risky := column.str.contains(_FORMULA)).any():
                risky = (risky & ~column.str.contains(_NUMBER_IN_WORDS)).fill_null(False)
                columns[k] = ("'" + column).zip_with(risky, column).alias(column.name)
                apostrophes += int(risky.sum())
        text = pl.DataFrame(columns).write_csv(
            include_header=False,
            separator=text_format.separator,
            line_terminator=text_format.line_end,
            decimal_comma=decimal_comma,
            null_value='""' if text_format.separator == " " else "",
        )
        try:
            stream.write(text.encode(text_format.encoding))
        except UnicodeEncodeError as error:
            raise InputError(
                f"The file is in {text_format.encoding}, which has no {quoted(text[error.start])}. "
                "Write Parquet, or save the file as UTF-8 first."
            ) from None
    return apostrophes


def _as_text(column: pl.Series) -> pl.Series:
    """Return a column in a type that CSV can hold. Lists and the like become JSON."""
    if isinstance(column.dtype, pl.Array | pl.List) and column.dtype.inner.is_numeric():
        items = column.cast(pl.List(pl.String)).list.eval(pl.element().fill_null("null"))
        return ("[" + items.list.join(", ") + "]").alias(column.name)
    if column.dtype.is_nested() or column.dtype in (pl.Duration, pl.Binary):
        dump = json.JSONEncoder(default=str, ensure_ascii=False).encode
        write = dump if column.dtype.is_nested() else str
        cells = [None if cell is None else write(cell) for cell in column.to_list()]
        return pl.Series(column.name, cells, pl.String)
    if column.dtype in (pl.String, pl.Categorical, pl.Enum):
        text = column.cast(pl.String)
        return text.set((text == "").fill_null(False), None)  # or polars would write two quotes
    return column


def write_array(stream: BinaryIO, parts: Iterable[Floats]) -> tuple[int, ...]:
    """Write the parts, one below the other, as a .npy file, and return its shape."""
    shape: tuple[int, ...] = (0,)
    stream.seek(128)  # NumPy pads the header to this size, and the shape is known only at the end
    for part in parts:
        stream.write(part.astype("<f8", copy=False).tobytes())
        shape = (shape[0] + len(part), *part.shape[1:])
    stream.seek(0)
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(stream, header)
    return shape
