"""Opens a score file with the reader that its name calls for."""

import codecs
import gzip
import io
import re
import sys
import zlib
from collections import deque
from pathlib import Path

from bs4 import UnicodeDammit

from scoreviz.core.documents import check_size
from scoreviz.core.errors import InputError
from scoreviz.core.progress import Progress
from scoreviz.tables import STANDARD_INPUT
from scoreviz.tables.arrays import read_arrow, read_numpy, read_parquet
from scoreviz.tables.json_file import LARGEST_JSON, read_json
from scoreviz.tables.packed import blocks, read_all
from scoreviz.tables.table import LARGEST_FILE, Table, TextFormat
from scoreviz.tables.text import read_text

_WORKBOOKS = (".xlsx", ".xlsm")
_BINARY = {
    ".parquet": read_parquet,
    ".pq": read_parquet,
    ".feather": read_arrow,
    ".arrow": read_arrow,
    ".arrows": read_arrow,
    ".npy": read_numpy,
    ".npz": read_numpy,
}
_JSON = (".json", ".jsonl", ".ndjson")
_NOT_READ = (".xls", ".ods", ".zip", ".bz2", ".xz", ".zst", ".pkl", ".pickle", ".joblib", ".pt")
_CONTROL_CHARACTER = re.compile(r"[\0-\x08\x0e-\x1a]")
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
    if separator is not None and (is_json or suffix in (*_WORKBOOKS, *_BINARY)):
        raise InputError("Only a text table has a separator.")
    content = _content(path, LARGEST_JSON if is_json else LARGEST_FILE, progress)
    if content in (b"", codecs.BOM_UTF8):
        raise InputError("The file is empty.")
    if suffix in _WORKBOOKS:
        from scoreviz.tables.workbook import read_workbook  # its library is slow to import

        return read_workbook(path, content, sheet, progress)
    if suffix in _BINARY:
        return _BINARY[suffix](path, content, progress)
    content, saved_as = _as_utf8(content)
    if not (is_json or (path == STANDARD_INPUT and _JSON_START.match(content))):
        return read_text(path, content, saved_as, separator, progress)
    if len(content) > LARGEST_JSON:
        raise InputError(f"The limit for JSON is {LARGEST_JSON // 10**6} MB. Save it as CSV.")
    return read_json(path, content, progress)


def _content(path: Path, limit: int, progress: Progress) -> bytes:
    if path == STANDARD_INPUT:
        if sys.stdin is None:
            raise InputError("Standard input is closed.")
        return read_all(sys.stdin.buffer, limit, progress)
    check_size(path, limit)
    with path.open("rb") as stream:
        content = read_all(stream, limit, progress)
    if path.suffix.lower() != ".gz":
        return content
    try:
        with gzip.open(io.BytesIO(content)) as unpacked:
            # gzip states no size that can be trusted, so a first pass only measures it.
            deque(blocks(unpacked, limit, progress), maxlen=0)
            unpacked.rewind()
            return read_all(unpacked, limit, progress)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError("The gzip file is damaged or cut short.") from None


def _as_utf8(content: bytes) -> tuple[bytes, TextFormat]:
    # Latin-1 has the five bytes that Windows-1252 lacks, so any code page is written back intact.
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "cp1252", "latin-1"])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    if 20 * len(_CONTROL_CHARACTER.findall(top := text[:4096])) > len(top):
        raise InputError("This is not text, or it is UTF-16 without a byte-order mark.")
    mark = content[: len(content) - len(decoded.markup)]
    utf8 = decoded.markup if encoding == "utf-8" else text.encode()
    return utf8, TextFormat(encoding=encoding, byte_order_mark=mark)
