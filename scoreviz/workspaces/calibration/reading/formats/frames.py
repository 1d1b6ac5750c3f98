"""Reads files whose columns have types: Parquet and Feather."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from scoreviz.core.errors import InputError
from scoreviz.workspaces.calibration.reading.layout import unique_names
from scoreviz.workspaces.calibration.reading.table import (
    LONGEST_LIST,
    Table,
    check_rows,
    sliced_table,
)


def read_parquet(path: Path) -> Table:
    with path.open("rb") as stream:  # polars takes only names in UTF-8, and keeps its own handle
        return _scanned(path, pl.scan_parquet(stream), "Parquet")


def read_feather(path: Path) -> Table:
    with path.open("rb") as stream:
        return _scanned(path, pl.scan_ipc(stream), "Feather")


def _scanned(path: Path, frame: pl.LazyFrame, kind: str) -> Table:
    def collected(query: pl.LazyFrame) -> pl.DataFrame:
        try:
            return query.collect()
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
            raise InputError(
                f"The {kind} file is damaged, or has changed since it was opened."
            ) from None

    def spread(name: str, column: pl.Expr, dtype: object) -> Iterator[tuple[str, pl.Expr]]:
        """A column for each field of a struct, and for each place in a short list of floats."""
        if isinstance(dtype, pl.Struct):
            for place, field in enumerate(dtype.fields):
                yield from spread(f"{name}.{field.name}", column.struct[place], field.dtype)
            return
        if isinstance(dtype, pl.List | pl.Array) and dtype.inner in (pl.Float32, pl.Float64):
            lists = column.cast(pl.List(pl.Float64))
            lengths = collected(frame.select(lists.list.len().drop_nulls().unique())).to_series()
            if len(lengths) == 1 and 0 < lengths[0] <= LONGEST_LIST:
                yield from ((f"{name}[{k}]", lists.list.get(k)) for k in range(lengths[0]))
                return
        yield name, column

    check_rows(rows := collected(frame.select(pl.len())).item())
    schema = collected(frame.head(0)).schema
    # By number, since polars takes a name such as ^a$ for a pattern.
    frame = frame.rename({name: str(k) for k, name in enumerate(schema)})
    columns = [
        each
        for k, (name, dtype) in enumerate(schema.items())
        for each in spread(name, pl.col(str(k)), dtype)
    ]
    flat = frame.select(column.alias(str(k)) for k, (_, column) in enumerate(columns))
    names = unique_names([name for name, _ in columns])
    return sliced_table(path, names, rows, lambda start, size: collected(flat.slice(start, size)))
