"""Writes a table as text or Parquet, or an array as .npy, a piece at a time."""

import io
import json
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from scoreviz.core.errors import InputError, quoted
from scoreviz.core.progress import Progress
from scoreviz.model.functions import Floats
from scoreviz.tables.table import Table, TextFormat, cancellable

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
    if count := _write_text(stream, header, frames, saved_as, decimal_comma):
        notes.append(
            f"{count:,} {'cell' if count == 1 else 'cells'} got a leading apostrophe, so that a "
            "spreadsheet will not run the text as a formula. Parquet keeps every cell exact."
        )
    return notes


def _write_text(
    stream: BinaryIO,
    header: Sequence[str],
    frames: Iterable[pl.DataFrame],
    text_format: TextFormat,
    decimal_comma: bool,
) -> int:
    """Write a delimited table, and return how many cells got an apostrophe."""
    stream.write(text_format.byte_order_mark)
    apostrophes = 0
    for frame in chain([pl.DataFrame([[name] for name in header], orient="col")], frames):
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

    def write_header() -> None:
        stream.seek(0)
        header = {"descr": "<f8", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(stream, header)

    shape: tuple[int, ...] = (0,)
    write_header()  # NumPy pads it to 128 bytes, so that the true one fits in its place
    for part in parts:
        stream.write(part.astype("<f8", copy=False).tobytes())
        shape = (shape[0] + len(part), *part.shape[1:])
    write_header()
    return shape
