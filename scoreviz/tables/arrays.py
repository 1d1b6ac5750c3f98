"""Reads the files whose columns have types: Parquet, Arrow and NumPy."""

import io
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoreviz.core.errors import InputError, quoted
from scoreviz.core.progress import Progress
from scoreviz.tables.table import (
    HEAD_ROWS,
    LARGEST_FILE,
    LONGEST_SPREAD_LIST,
    MOST_ROWS,
    Table,
    archive_parts,
    cancellable,
    check_shape,
    sliced_table,
)

MOST_CELLS = 500_000_000  # as many as the largest text file could hold
_PAST_LIMIT = MOST_ROWS + 1
_BAD_HEADER = (ValueError, TypeError, EOFError, OverflowError, SyntaxError, TokenError)

Array = NDArray[Any]


def read_parquet(path: Path, content: bytes, progress: Progress) -> Table:
    """Return the table in a Parquet file."""
    with _damaged("Parquet"):
        return _frame_table(path, "Parquet", pl.scan_parquet(content), progress)


def read_arrow(path: Path, content: bytes, progress: Progress) -> Table:
    """Return the table in an Arrow file, which is also called Feather, or in an Arrow stream."""
    with _damaged("Arrow"):
        if content.startswith(b"\xff" * 4):
            stream = cancellable(partial(pl.read_ipc_stream, content, n_rows=_PAST_LIMIT), progress)
            return _frame_table(path, "Arrow", stream.lazy(), progress)
        return _frame_table(path, "Arrow", pl.scan_ipc(content), progress)


@contextmanager
def _damaged(kind: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise InputError(f"The {kind} file is damaged.") from None


def _frame_table(path: Path, kind: str, frame: pl.LazyFrame, progress: Progress) -> Table:
    def spread(name: str, column: pl.Expr, dtype: object) -> Iterator[tuple[str, pl.Expr]]:
        """Yield a column for each field of a struct, and each place in a short list of floats."""
        if isinstance(dtype, pl.Struct):
            for place, field in enumerate(dtype.fields):
                yield from spread(f"{name}.{field.name}", column.struct[place], field.dtype)
            return
        if isinstance(dtype, pl.List | pl.Array) and dtype.inner.is_float():
            lists = column.cast(pl.List(dtype.inner))
            lengths = lists.list.len().drop_nulls().unique()
            length = max(frame.head(HEAD_ROWS).select(lengths).collect().to_series(), default=0)
            _check_cells(rows * length)
            is_short, every = 0 < length <= LONGEST_SPREAD_LIST, frame.select(lengths)
            if (
                is_short
                and cancellable(lambda: len(every.collect(engine="streaming")), progress) == 1
            ):
                yield from ((f"{name}[{k}]", lists.list.get(k)) for k in range(length))
                return
        yield name, column

    rows, schema = frame.select(pl.len()).collect().item(), frame.collect_schema()
    check_shape(rows, len(schema))
    _check_cells(rows * len(schema))
    # Columns are taken by number, since polars takes a name such as ^a$ for a pattern.
    frame = frame.rename({name: str(k) for k, name in enumerate(schema)})
    columns = [
        each
        for k, (name, dtype) in enumerate(schema.items())
        for each in spread(name, pl.col(str(k)), dtype)
    ]
    flat = frame.select(column.alias(str(k)) for k, (_, column) in enumerate(columns))

    def fetch(start: int, size: int) -> pl.DataFrame:
        with _damaged(kind):
            return flat.slice(start, size).collect()

    return sliced_table(path, [name for name, _ in columns], rows, fetch)


def _check_cells(count: int) -> None:
    if count > MOST_CELLS:
        raise InputError(f"The file unpacks to {count:,} cells, and the limit is {MOST_CELLS:,}.")


def read_numpy(path: Path, content: bytes, progress: Progress) -> Table:
    """Return the table of a .npy file's array, or of a .npz file's arrays of the main length."""
    if content.startswith(np.lib.format.MAGIC_PREFIX):
        array = _array(content)
        stem = path.stem.encode(errors="replace").decode()
        arrays = {stem if array.ndim == 1 and not array.dtype.names else "": array}
    else:
        parts = archive_parts(content, "NumPy file", LARGEST_FILE, progress)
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

    table = sliced_table(path, [name for name, _ in columns], rows, fetch)
    others = ", ".join(quoted(name) for name in arrays if name not in kept)
    return replace(
        table,
        notes=(f"Passed over arrays that do not have {rows:,} rows: {others}.",) if others else (),
        arrays={name: a for name, (_, a) in zip(table.names, columns, strict=True) if a.ndim == 2},
    )


def _array(content: bytes) -> Array:
    """Return a view of the array in a .npy file. Unlike `np.load`, it trusts no stated size."""
    npy, stream = np.lib.format, io.BytesIO(content)
    try:
        version = npy.read_magic(stream)
        read_header = npy.read_array_header_1_0 if version == (1, 0) else npy.read_array_header_2_0
        shape, fortran_order, dtype = read_header(stream)
        if not dtype.hasobject and dtype.itemsize and min(shape, default=0) >= 0:
            array = np.ndarray(
                shape, dtype, content, stream.tell(), None, "F" if fortran_order else "C"
            )
            # Only NumPy's own reader knows that version 3 has its field names in UTF-8.
            return array if version < (3, 0) else np.load(io.BytesIO(content))
    except _BAD_HEADER:
        pass
    raise InputError(
        "The NumPy file is damaged, or holds Python objects, which are never unpickled. Save "
        "arrays of numbers or of str."
    )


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
    try:
        return np.char.decode(block if kind == "S" else np.char.encode(block.astype(str)))
    except ValueError:
        raise InputError("The NumPy file holds cells that are neither numbers nor text.") from None
