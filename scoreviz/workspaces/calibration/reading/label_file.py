"""Brings in labels that are kept in a second file."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, repeat
from pathlib import Path

import polars as pl

from scoreviz.core.errors import InputError, quoted
from scoreviz.workspaces.calibration.reading.cell_errors import bad_cell
from scoreviz.workspaces.calibration.reading.names import ID_NAMES, plain_name
from scoreviz.workspaces.calibration.reading.open_table import open_table
from scoreviz.workspaces.calibration.reading.rows import blank_rows
from scoreviz.workspaces.calibration.reading.table import Piece, Table, frame_table


def _whole_column(table: Table, name: str) -> pl.Series:
    parts = [piece.column(name).filter(~blank_rows(piece.cells)) for piece in table.pieces()]
    return pl.concat(parts) if parts else pl.Series(dtype=pl.String)


def _as_keys(cells: pl.Series) -> pl.Series:
    return cells.cast(pl.String).str.strip_chars()


def _shared_id(table: Table, labels: Table) -> tuple[str, str] | None:
    """The name, in each table, of an id that tells the labels' rows apart."""
    theirs = {plain_name(name): name for name in labels.names}
    for name in table.names:
        twin = theirs.get(plain_name(name)) if ID_NAMES.fullmatch(plain_name(name)) else None
        if twin and _whole_column(labels, twin).is_unique().all():
            return name, twin
    return None


def open_labels(path: Path) -> Table:
    labels = open_table(path)
    if labels.sheets and labels.sheet is None:
        raise InputError("Several sheets hold a table. Save the labels in a file of their own.")
    return labels


def without_header(labels: Table) -> Table:
    """A file of one column, with its name as the first label."""
    (name,) = labels.names
    cells = pl.concat([pl.Series([name]), _whole_column(labels, name)])
    return frame_table(labels.path, [("", cells)])


def with_labels(table: Table, labels: Table, label: str) -> tuple[Table, str]:
    """The table with one more column, and a sentence on how the rows were matched."""
    name = f"{label} in {labels.path.name}"
    values, shared = _whole_column(labels, label), _shared_id(table, labels)

    def by_id(ours: str, theirs: str) -> Iterator[Piece]:
        keys = _as_keys(_whole_column(labels, theirs))
        for piece in table.pieces():
            wanted = _as_keys(piece.column(ours))
            places = wanted.replace_strict(keys, pl.int_range(len(keys), eager=True), default=None)
            for index in (places.is_null() & ~blank_rows(piece.cells)).arg_true()[:1]:
                problem = f"{quoted(wanted[index] or '')} is not in {labels.path.name}"
                raise bad_cell(piece.first_row + index, ours, problem)
            yield piece._replace(cells=piece.cells.hstack([values.gather(places).alias(name)]))

    def in_order() -> Iterator[Piece]:
        count = 0
        for piece in table.pieces():
            filled = ~blank_rows(piece.cells)
            places = (filled.cast(pl.Int64).cum_sum() + (count - 1)).set(~filled, None)
            count += int(filled.sum())
            if count <= len(values):
                yield piece._replace(cells=piece.cells.hstack([values.gather(places).alias(name)]))
        if count != len(values):
            raise InputError(
                f"There are {count:,} rows of scores, but {len(values):,} labels in "
                f"{labels.path.name}."
            )

    # The first labels stand in for the matched ones: they only show what kind of column this is.
    width, first = len(table.names), labels.column(label)
    head = [
        [*(row + [""] * width)[:width], cell]
        for row, cell in zip(table.head, chain(first, repeat("")), strict=False)
    ]
    joined = replace(
        table,
        names=[*table.names, name],
        head=head,
        pieces=lambda: by_id(*shared) if shared else in_order(),
    )
    return joined, f"Rows were matched {f'by {quoted(shared[0])}' if shared else 'in order'}."
