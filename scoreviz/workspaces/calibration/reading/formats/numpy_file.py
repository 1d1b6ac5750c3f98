"""Reads NumPy's files. A large .npy is mapped into memory, and its rows are read when needed."""

import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from tokenize import TokenError

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoreviz.core.errors import InputError, quoted
from scoreviz.workspaces.calibration.reading.layout import HEAD_ROWS, unique_names
from scoreviz.workspaces.calibration.reading.table import (
    BAD_ARCHIVE,
    LARGEST_FILE,
    LONGEST_LIST,
    MOST_COLUMNS,
    Table,
    check_columns,
    check_rows,
    check_unpacked,
    sliced_table,
)

MAPPED_FROM = 20_000_000  # bytes. A smaller file is copied, so that saving it again does no harm
_PLAIN = {"f": float, "i": np.int64, "u": np.uint64, "b": bool}
# A header is read as a Python literal.
_BAD_ARRAY = (ValueError, TypeError, EOFError, MemoryError, OverflowError, SyntaxError, TokenError)

Array = NDArray[np.generic]


def read_numpy(path: Path) -> Table:
    try:
        arrays = _arrays(path)
        lengths = {name: len(array) for name, array in arrays.items() if array.ndim in (1, 2)}
        counts = Counter(lengths.values())
        rows = max(counts, key=lambda length: (counts[length] * length, length), default=0)
        check_rows(rows)
        kept = [name for name in lengths if lengths[name] == rows]
        parts = [each for name in kept for each in _fields(name, arrays[name])]
    except InputError:
        raise
    except (*_BAD_ARRAY, *BAD_ARCHIVE):
        raise InputError(
            "The NumPy file is damaged, or holds Python objects, which are never unpickled. Save "
            "arrays of numbers or of str."
        ) from None
    if not parts:
        raise InputError("The file holds no array of shape (rows,) or (rows, columns).")
    others = ", ".join(quoted(name) for name in arrays if name not in kept)
    notes = (f"Passed over arrays that do not have {rows:,} rows: {others}.",) if others else ()
    saved = _state(path) if any(isinstance(each, np.memmap) for each in arrays.values()) else None

    def table(*, folded: bool) -> Table:
        return replace(_table(path, parts, saved, folded=folded), notes=notes)

    if not any(_is_wide(array) for _, array in parts):
        return table(folded=False)
    return replace(table(folded=True), spread=cache(lambda: table(folded=False)))


def _arrays(path: Path) -> dict[str, Array]:
    with path.open("rb") as stream:
        is_one_array = stream.read(6) == np.lib.format.MAGIC_PREFIX
        if not is_one_array and zipfile.is_zipfile(path):
            check_unpacked(path, LARGEST_FILE)
        stream.seek(0)
        if is_one_array and path.stat().st_size >= MAPPED_FROM:
            loaded = np.load(path, mmap_mode="r", allow_pickle=False)
        else:
            loaded = np.load(stream, allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            name = path.stem.encode(errors="replace").decode()
            return {name if loaded.ndim == 1 and not loaded.dtype.names else "": loaded}
        return {name: np.asarray(array) for name, array in loaded.items()}


def _fields(name: str, array: Array) -> Iterator[tuple[str, Array]]:
    """Each is of shape (rows, columns), and holds numbers or str."""
    if array.dtype.names:
        for field in array.dtype.names:
            yield from _fields(f"{name}.{field}".lstrip("."), array[field])  # type: ignore[call-overload]
    elif array.ndim <= 2 and 0 not in array.shape[1:]:
        plain = array if array.dtype.kind in _PLAIN else array.astype(str)
        yield name, np.asarray(plain if array.ndim == 2 else plain[:, None])


@np.errstate(invalid="ignore")  # some NaNs warn at any use
def _is_wide(array: Array) -> bool:
    """Whether it is kept in one piece. One that starts or ends with its labels is a table."""
    if array.shape[1] <= LONGEST_LIST or array.dtype.kind not in _PLAIN:
        return False
    top = array[: HEAD_ROWS if array.shape[1] <= MOST_COLUMNS else 0].astype(float)
    whole = (top == top.round()).all(axis=0) & (top.max(axis=0, initial=0) > 1)
    return whole.sum() != 1 or not (whole[0] or whole[-1])


def _state(path: Path) -> tuple[int, ...]:
    """It changes if the file is written again."""
    return (status.st_size, status.st_mtime_ns) if path.exists() and (status := path.stat()) else ()


def _table(
    path: Path, parts: list[tuple[str, Array]], saved: tuple[int, ...] | None, *, folded: bool
) -> Table:
    """If `folded`, the first column of a wide array stands for all of it."""
    wide = [folded and _is_wide(array) for _, array in parts]
    shown = [array[:, :1] if fold else array for (_, array), fold in zip(parts, wide, strict=True)]
    check_columns(sum(array.shape[1] for array in shown))
    names = unique_names(
        [
            f"{name}[{k}]" if array.shape[1] > 1 else name + ("[*]" if fold else "")
            for (name, _), array, fold in zip(parts, shown, wide, strict=True)
            for k in range(array.shape[1])
        ]
    )
    unused = iter(names)
    columns = [tuple(next(unused) for _ in range(array.shape[1])) for array in shown]

    def fetch(start: int, size: int) -> pl.DataFrame:
        if saved is not None and _state(path) != saved:  # its old rows may be gone
            raise InputError("The NumPy file has changed since it was opened.")
        blocks = (array[start : start + size].T for array in shown)
        cells = (row for b in blocks for row in b.astype(_PLAIN.get(b.dtype.kind, str), order="C"))
        return pl.DataFrame([pl.Series(str(k), each) for k, each in enumerate(cells)])

    arrays = {
        key: array
        for key, (_, array) in zip(columns, parts, strict=True)
        if array.shape[1] > 1 and array.dtype.kind in _PLAIN
    }
    return replace(sliced_table(path, names, len(shown[0]), fetch), arrays=arrays)
