"""Reads whole columns of a table whose labels are of several classes."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoreviz.core.errors import InputError, quoted
from scoreviz.core.progress import Progress
from scoreviz.model.calibration.classes.rows import Scores
from scoreviz.model.functions import Floats
from scoreviz.workspaces.calibration.intake.rows import as_scores, check_cells
from scoreviz.workspaces.calibration.intake.spellings import MOST_CLASSES, Labels
from scoreviz.workspaces.calibration.reading.cell_errors import plain_cells
from scoreviz.workspaces.calibration.reading.classes.family import Family, scores_of
from scoreviz.workspaces.calibration.reading.rows import blank_rows, weights_in
from scoreviz.workspaces.calibration.reading.table import Piece, Table


class Cells(NamedTuple):
    scores: Scores
    labels: list[Labels]
    weights: Floats | None


def _text(piece: Piece, name: str) -> pl.Series:
    with plain_cells(name):
        return piece.column(name).cast(pl.String).fill_null("")


def spellings_in(table: Table, names: Sequence[str], progress: Progress) -> dict[str, list[str]]:
    """Every distinct cell of these columns, but for a column with too many to be classes."""
    found: dict[str, dict[str, None]] = {name: {} for name in names}
    for piece in table.pieces() if names else ():
        for name, seen in list(found.items()):
            if not (nested := piece.column(name).dtype.is_nested()):
                seen |= dict.fromkeys(_text(piece, name).unique().head(MOST_CLASSES + 1))
            if nested or len(seen) > MOST_CLASSES:
                del found[name]
        progress.reach(piece.done)
    return {name: list(seen) for name, seen in found.items()}


def _coded(cells: pl.Series, name: str) -> Labels:
    spellings = cells.unique(maintain_order=True)
    if len(spellings) > MOST_CLASSES:
        raise InputError(f"Column {quoted(name)} has too many different values to hold classes.")
    codes = cells.cast(pl.Enum(spellings)).to_physical().to_numpy().astype(np.intp)
    return Labels(spellings.to_list(), codes)


def _joined(parts: list[Scores]) -> Scores:
    """Row after row. Each part is let go once it is copied, so that none is held twice for long."""
    end = sum(map(len, parts))
    whole: Scores = np.empty((end, *parts[0].shape[1:]), parts[0].dtype)
    while parts:
        part = parts.pop()
        whole[end - len(part) : end] = part
        end -= len(part)
    return whole


def read_cells(
    table: Table,
    scores: Family | Callable[[Piece], Floats],
    labels: Sequence[str],
    weights: str | None,
    progress: Progress,
) -> Cells:
    """Of the rows that are not blank. An array of the file's is not copied."""
    width = len(scores.heads) if isinstance(scores, Family) else 1
    check_cells(table.rows, width)
    whole = table.arrays.get(scores.columns) if isinstance(scores, Family) else None
    parts: list[Scores] = []
    texts: dict[str, list[pl.Series]] = {name: [] for name in labels}
    weighted, count = [], 0
    for piece in table.pieces():
        filled: NDArray[np.bool_] = ~blank_rows(piece.cells).to_numpy()
        check_cells(count := count + int(filled.sum()), width)
        if whole is None:
            part = scores_of(table, piece, scores) if isinstance(scores, Family) else scores(piece)
            parts.append(part if filled.all() else part[filled])
        for name, found in texts.items():
            found.append(_text(piece, name).filter(filled))
        if weights:
            weighted.append(weights_in(table, piece, weights)[filled])
        progress.reach(piece.done)
    if not count:
        raise InputError("The table has no rows.")
    return Cells(
        _joined(parts) if whole is None else as_scores(whole),
        [_coded(pl.concat(found), name) for name, found in texts.items()],
        np.concatenate(weighted) if weights else None,
    )
