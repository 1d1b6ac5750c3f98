"""Opens a file with the reader that its name calls for."""

import gzip
import re
import sys
import zlib
from pathlib import Path

from scoreviz.core.documents import check_size
from scoreviz.core.errors import InputError
from scoreviz.workspaces.calibration.reading.formats.frames import read_feather, read_parquet
from scoreviz.workspaces.calibration.reading.formats.json_file import read_json
from scoreviz.workspaces.calibration.reading.formats.numpy_file import read_numpy
from scoreviz.workspaces.calibration.reading.formats.text_file import as_utf8, read_text
from scoreviz.workspaces.calibration.reading.formats.workbook import read_workbook
from scoreviz.workspaces.calibration.reading.table import LARGEST_FILE, Table, check_columns
from scoreviz.workspaces.calibration.scene import STANDARD_INPUT

_WORKBOOKS = (".xlsx", ".xlsm")
_BINARY = {
    ".parquet": read_parquet,
    ".pq": read_parquet,
    ".feather": read_feather,
    ".arrow": read_feather,
    ".npy": read_numpy,
    ".npz": read_numpy,
}
_JSON = (".json", ".jsonl", ".ndjson")
_NOT_READ = (".xls", ".ods", ".zip", ".bz2", ".xz", ".zst", ".pkl", ".pickle", ".joblib", ".pt")
_JSON_START = re.compile(rb"\s*(\{|\[\s*[\[{\d-])")


def open_table(path: Path, sheet: str | None = None, separator: str | None = None) -> Table:
    """`path` may be `STANDARD_INPUT`, which holds text."""
    if path != STANDARD_INPUT:
        check_size(path, LARGEST_FILE)
    suffix = path.suffix.lower()
    if suffix in _NOT_READ:
        raise InputError(f"{suffix} files are not read. Save the table as CSV, Parquet or xlsx.")
    if sheet is not None and suffix not in _WORKBOOKS:
        raise InputError("Only a workbook has sheets.")
    if separator is not None and suffix in (*_WORKBOOKS, *_BINARY, *_JSON):
        raise InputError("Only a text table has a separator.")
    if suffix in _WORKBOOKS:
        table = read_workbook(path, sheet)
    elif suffix in _BINARY:
        table = _BINARY[suffix](path)
    else:
        content = as_utf8(_content(path))
        is_json = path.name.lower().removesuffix(".gz").endswith(_JSON) or (
            path == STANDARD_INPUT and _JSON_START.match(content)
        )
        table = read_json(path, content) if is_json else read_text(path, content, separator)
    check_columns(len(table.names))
    return table


def _content(path: Path) -> bytes:
    if path == STANDARD_INPUT:
        if sys.stdin is None:
            raise InputError("Standard input is closed.")
        content = sys.stdin.buffer.read(LARGEST_FILE + 1)
    elif path.suffix.lower() == ".gz":
        try:
            with gzip.open(path) as stream:
                content = stream.read(LARGEST_FILE + 1)
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise InputError("The gzip file is damaged or cut short.") from None
    else:
        return path.read_bytes()
    if len(content) > LARGEST_FILE:
        raise InputError(f"The text is longer than the limit of {LARGEST_FILE // 10**6:,} MB.")
    return content
