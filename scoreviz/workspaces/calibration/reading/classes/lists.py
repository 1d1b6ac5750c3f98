"""Cells that hold a score for every class: a list of numbers, or of classes with their scores."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl

from scoreviz.core.errors import quoted
from scoreviz.model.calibration.classes.rows import Scores
from scoreviz.workspaces.calibration.intake.heads import counted, keys_in_order, pairs_in
from scoreviz.workspaces.calibration.intake.labels import MISSING_NUMBER
from scoreviz.workspaces.calibration.intake.spellings import listed
from scoreviz.workspaces.calibration.reading.cell_errors import bad_cell, plain_cells, refuse
from scoreviz.workspaces.calibration.reading.cells import as_numbers, is_list, is_missing
from scoreviz.workspaces.calibration.reading.table import Piece

# Brackets, quotes, "tensor(", "np.float32(", and what follows the list, as in "], dtype=float32)".
_WRAPPING = r"""\][^\]]*$|[A-Za-z_][\w.]*\(|[\[\](){}"']"""


def _items(cells: pl.Series) -> pl.Series:
    """Text as lists of text. Beside semicolons, a comma is a decimal mark."""
    text = cells.cast(pl.String).str.strip_chars()
    text = text.set(text.str.to_lowercase().is_in(MISSING_NUMBER).fill_null(True), None)
    semicolons = text.str.contains(";", literal=True).fill_null(False)
    text = text.str.replace_all(",", ".", literal=True).zip_with(semicolons, text)
    return text.str.replace_all(_WRAPPING, " ").str.extract_all(r"[^\s,;]+")


def heads_of(first_cells: Sequence[str]) -> tuple[tuple[str, ...], bool] | None:
    """A list column's classes, and whether its cells name them. None for any other column."""
    filled = [cell for cell in first_cells if not is_missing(cell)]
    lists = [cell for cell in filled if is_list(cell)]
    if 2 * len(lists) <= len(filled):
        return None
    if ":" not in lists[0].partition("]")[0]:
        length = Counter(_items(pl.Series(lists)).list.len()).most_common(1)[0][0]
        return (counted(length), False) if length > 1 else None
    names = keys_in_order(filter(None, map(pairs_in, lists)))
    return (names, True) if len(names) > 1 else None


def listed_scores(piece: Piece, column: str, width: int) -> Scores:
    cells = piece.column(column)
    with plain_cells(column):
        if isinstance(cells.dtype, pl.Array):
            cells = cells.arr.to_list()
        lists = cells if isinstance(cells.dtype, pl.List) else _items(cells)
        lengths = lists.list.len().fill_null(0).to_numpy()
        items = (
            lists.filter(lengths > 0).explode()
            if lengths.any()
            else pl.Series([], dtype=pl.Float64)
        )
        numbers, bad = (items, None) if items.dtype == pl.Float32 else as_numbers(items, ".")
    for place in [] if bad is None else bad.arg_true()[:1]:
        index = int(np.searchsorted(lengths.cumsum(), place, side="right"))
        problem = f"{quoted(items[place])} is not a number"
        if items[place] == "...":
            problem = "the list was cut short with '...' when it was printed. Save it with tolist()"
        raise bad_cell(piece.first_row + index, column, problem)
    for index in np.flatnonzero((lengths > 0) & (lengths != width))[:1].tolist():
        problem = f"the list has {lengths[index]:,} scores, but the first rows have {width:,}"
        raise bad_cell(piece.first_row + index, column, problem)
    found: Scores = numbers.to_numpy().reshape(-1, width)
    if lengths.all():
        return found
    scores = np.full((len(cells), width), np.nan, found.dtype)
    scores[lengths > 0] = found
    return scores


def keyed_scores(piece: Piece, column: str, heads: Sequence[str]) -> Scores:
    scores = np.full((len(piece.cells), len(heads)), np.nan)
    for index, cell in enumerate(piece.column(column).to_list()):
        if (
            not cell
            or (isinstance(cell, str) and is_missing(cell))
            or (pairs := pairs_in(cell)) == {}
        ):
            continue
        if pairs is None:
            raise refuse(piece, column, index, "is not a list of labels with their scores")
        if odd := sorted(pairs.keys() ^ set(heads)):
            raise bad_cell(
                piece.first_row + index,
                column,
                f"{listed(odd)} {'is' if len(odd) == 1 else 'are'} scored in only some rows. Save "
                "every class's score, as a Hugging Face pipeline does with top_k=None",
            )
        scores[index] = [pairs[name] for name in heads]
    return scores
