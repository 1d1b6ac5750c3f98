"""Labels that are a 1 among zeros, turned into a column of classes."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from scoreviz.workspaces.calibration.reading.cell_errors import bad_cell
from scoreviz.workspaces.calibration.reading.classes.family import Family, scores_of
from scoreviz.workspaces.calibration.reading.table import Piece, Table

_TRUTHS = {"true": "1", "false": "0"}


def label_name(family: Family) -> str:
    return f"{family} (one-hot)"


def with_class_column(table: Table, family: Family) -> Table:
    """The table with one more column. A row of zeros has no label."""
    heads = pl.Series(family.heads)

    def classes(piece: Piece) -> pl.Series:
        cells = [_as_digits(piece.column(name)).alias(name) for name in family.columns]
        marks = scores_of(table, piece._replace(cells=pl.DataFrame(cells)), family)
        ones = marks == 1
        odd = (ones.sum(axis=1) > 1) | (~ones & (marks != 0) & ~np.isnan(marks)).any(axis=1)
        for index in np.flatnonzero(odd)[:1].tolist():
            problem = "a one-hot label is one 1 among zeros, and this is not"
            raise bad_cell(piece.first_row + index, str(family), problem)
        found = heads.gather(ones.argmax(axis=1)).set(pl.Series(~ones.any(axis=1)), None)
        return found.alias(label_name(family))

    def pieces() -> Iterator[Piece]:
        for piece in table.pieces():
            yield piece._replace(cells=piece.cells.hstack([classes(piece)]))

    width, labels = len(table.names), classes(next(table.pieces()))
    head = [
        [*(row + [""] * width)[:width], label or ""]
        for row, label in zip(table.head, labels, strict=False)
    ]
    return replace(table, names=[*table.names, label_name(family)], head=head, pieces=pieces)


def _as_digits(cells: pl.Series) -> pl.Series:
    if cells.dtype == pl.Boolean:
        return cells.cast(pl.UInt8)
    return cells.str.to_lowercase().replace(_TRUTHS) if cells.dtype == pl.String else cells
