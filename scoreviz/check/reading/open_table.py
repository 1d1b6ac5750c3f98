"""Opens a file with the reader that its name calls for."""

from pathlib import Path

from scoreviz.check.reading.binary_file import read_parquet, read_workbook
from scoreviz.check.reading.table import Table
from scoreviz.check.reading.text_file import read_text
from scoreviz.core.documents import check_size
from scoreviz.core.errors import InputError

LARGEST_FILE = 1_000_000_000
MOST_COLUMNS = 2000


def open_table(path: Path, sheet: str | None = None) -> Table:
    check_size(path, LARGEST_FILE)
    suffix = path.suffix.lower()
    if suffix in (".xls", ".ods", ".gz", ".zip", ".json", ".jsonl", ".npy", ".npz", ".pkl"):
        raise InputError(f"{suffix} files are not read. Save the table as CSV, Parquet or xlsx.")
    if suffix in (".xlsx", ".xlsm"):
        table = read_workbook(path, sheet)
    elif sheet is not None:
        raise InputError("Only a workbook has sheets.")
    else:
        table = read_parquet(path) if suffix in (".parquet", ".pq") else read_text(path)
    if len(table.names) > MOST_COLUMNS:
        raise InputError(
            f"The table has {len(table.names):,} columns, and the limit is {MOST_COLUMNS:,}."
        )
    return table
