"""Writes a table as text or Parquet, or an array as .npy, a piece at a time."""

import json
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from scoreviz.core.errors import InputError, quoted
from scoreviz.model.functions import Floats
from scoreviz.tables.table import TextFormat

SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", ".npy")

# A sign starts a formula unless only a number, or a price, follows it.
_FORMULA = r"^\s*(?:[=@]|[+-].*[^\d\s.,eE+%\p{Sc}-])"
_NUMBER_IN_WORDS = r"(?i)^\s*[+-](?:inf|infinity|nan)\s*$"


def output_format(saved_as: TextFormat | None, path: Path) -> TextFormat:
    """Return the input's text format, with another separator if the output's name calls for it."""
    saved_as, suffix = saved_as or TextFormat(), path.suffix.lower()
    if suffix == ".tsv":
        return saved_as._replace(separator="\t")
    if suffix == ".csv" and saved_as.separator in " \t":
        return saved_as._replace(separator=",")
    return saved_as


def write_text(
    stream: BinaryIO,
    header: Sequence[str],
    frames: Iterable[pl.DataFrame],
    text_format: TextFormat,
    decimal_comma: bool,
) -> int:
    """Write a delimited table, and return how many cells got an apostrophe.

    The apostrophe goes before text that a spreadsheet would otherwise run as a formula.
    """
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
