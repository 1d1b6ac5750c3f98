"""Reads the chosen columns strictly: a cell is good, missing and counted, or named as bad."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoreviz.core.errors import InputError, quoted
from scoreviz.core.progress import Progress
from scoreviz.model.calibration.pool import LARGEST_SCORE, Rows
from scoreviz.model.calibration.validation import (
    HAIR,
    WEIGHT_RULE,
    count_rows,
    first_bad_weight,
    first_huge_score,
)
from scoreviz.model.functions import Floats
from scoreviz.workspaces.calibration.intake.labels import (
    NeedsChoice,
    class_of,
    positive_class,
    real_classes,
    usual_sign,
)
from scoreviz.workspaces.calibration.reading.cell_errors import (
    bad_cell,
    numbers_in,
    plain_cells,
    refuse,
)
from scoreviz.workspaces.calibration.reading.columns import Columns
from scoreviz.workspaces.calibration.reading.table import Piece, Table

_MOST_SPELLINGS = 50
_MOST_WITH_STRAYS = 4  # labels, that could be two classes and some to leave out


class ClassifiedRows(NamedTuple):
    rows: Rows
    positive: str | None
    classes: tuple[str, ...]


def by_class(piece: Piece, column: str) -> Iterator[tuple[str, int, NDArray[np.bool_]]]:
    """For each spelling of a label: its class, its first row in the piece, and its rows."""
    labels = piece.column(column)
    with plain_cells(column):
        labels = labels if labels.dtype.is_numeric() else labels.cast(pl.String)
    unread = labels.is_not_null().to_numpy(writable=True)
    for _ in range(_MOST_SPELLINGS):
        if not unread.any():
            return
        index = int(unread.argmax())
        same = (labels == labels[index]).fill_null(False).to_numpy()
        unread &= ~same
        if name := class_of(labels[index]):
            yield name, index, same
    raise InputError(
        f"Column {quoted(column)} has too many different values to hold two classes. One of many "
        "classes is judged against the rest if it is named as positive."
    )


def scores_in(table: Table, piece: Piece, columns: Columns) -> Floats:
    """NaN where a score is missing. A score may be infinite."""

    def numbers(name: str) -> Floats:
        values = numbers_in(table, piece, name)
        if (huge := first_huge_score(values)) is not None:
            raise refuse(piece, name, huge, f"is beyond ±{LARGEST_SCORE:g}")
        return values

    scores = columns.among.scores(table, piece) if columns.among else numbers(columns.score)
    if columns.minus:
        with np.errstate(invalid="ignore"):  # ∞ − ∞ is a missing score
            scores = scores - numbers(columns.minus)
    if columns.predicted:
        scores = _of_the_positive_class(
            piece, columns, columns.predicted, confidences_in(piece, columns, scores)
        )
    return scores.clip(0, 1) if columns.clipped else scores


def confidences_in(piece: Piece, columns: Columns, scores: Floats) -> Floats:
    """The scores, if they can be confidences."""
    for index in np.flatnonzero((scores < -HAIR) | (scores > 1 + HAIR))[:1].tolist():
        raise refuse(piece, columns.score, index, "is not a confidence from 0 to 1")
    return scores


def _of_the_positive_class(
    piece: Piece, columns: Columns, predicted: str, confidence: Floats
) -> Floats:
    scores = np.full(len(confidence), np.nan)
    for name, index, rows in by_class(piece, predicted):
        if name in columns.classes:
            scores[rows] = confidence[rows] if name == columns.classes[0] else 1 - confidence[rows]
        elif name in real_classes([*columns.classes, name]):
            raise refuse(piece, predicted, index, "is not one of the labels")
    return scores


def weights_in(table: Table, piece: Piece, name: str) -> Floats:
    weights = numbers_in(table, piece, name)
    if (bad := first_bad_weight(weights)) is not None:
        raise refuse(piece, name, bad, f"cannot be used: {WEIGHT_RULE}")
    return weights


def blank_rows(cells: pl.DataFrame) -> pl.Series:
    blank = pl.ones(len(cells), pl.Boolean, eager=True)
    for named in cells.get_columns():
        column = named.alias("")
        is_text = column.dtype == pl.String
        blank &= (column.str.strip_chars() == "").fill_null(True) if is_text else column.is_null()
        if not blank.any():
            break
    return blank


def read_rows(
    table: Table,
    columns: Columns,
    positive: str | None,
    skip_labels: Collection[str],
    progress: Progress,
) -> ClassifiedRows:
    assert columns.label is not None
    scores_of: dict[str, list[Floats]] = defaultdict(list)
    weights_of: dict[str, list[Floats]] = defaultdict(list)
    first_seen: dict[str, tuple[int, str]] = {}
    counts: Counter[str] = Counter()
    skipped = {name: 0 for name in map(class_of, skip_labels) if name}
    filled = 0
    for piece in table.pieces():
        scores = scores_in(table, piece, columns)
        weights = weights_in(table, piece, columns.weights) if columns.weights else None
        present, before = ~np.isnan(scores), counts.total()
        for name, index, rows in by_class(piece, columns.label):
            if name in skipped:
                skipped[name] += int(rows.sum())
                continue
            cell = str(piece.column(columns.label)[index])
            first_seen.setdefault(name, (piece.first_row + index, cell))
            kept = np.flatnonzero(rows & present)  # indexing by a mask is several times slower
            scores_of[name].append(scores[kept])
            counts[name] += len(kept)
            if weights is not None:
                weights_of[name].append(weights[kept])
        _check_two_classes(counts, first_seen, columns.label)
        all_used = counts.total() - before == len(scores)
        filled += len(scores) - (0 if all_used else int(blank_rows(piece.cells).sum()))
        progress.reach(piece.done)
    classes = real_classes(sorted(counts))
    chosen = positive_class(classes, positive)

    def joined(parts: dict[str, list[Floats]]) -> tuple[Floats, Floats]:
        def side(names: list[str]) -> Floats:
            return np.concatenate([np.empty(0), *(each for n in names for each in parts.pop(n))])

        return side([chosen] if chosen else []), side([n for n in classes if n != chosen])

    ones, zeros = joined(scores_of)
    notes = tuple(f"Left out {count_rows(n)} labelled {quoted(k)}." for k, n in skipped.items())
    both_weights = joined(weights_of) if columns.weights else None
    found = Rows(ones, zeros, filled - len(ones) - len(zeros), notes, both_weights)
    return ClassifiedRows(found, chosen, tuple(classes))


def _check_two_classes(
    counts: Counter[str], first_seen: dict[str, tuple[int, str]], column: str
) -> None:
    # In chess, draws may outnumber wins, so 0 and 1 are the classes however rare.
    ranked = sorted(real_classes(counts), key=lambda name: (not usual_sign(name), -counts[name]))
    if len(ranked) > _MOST_WITH_STRAYS:
        raise NeedsChoice(
            f"The labels in {quoted(column)} are of more than two classes, and there is one score. "
            "Say which class it is for, to judge that against the rest; or, if it is the "
            "confidence in a predicted class, which column holds that.",
            "positive",
            sorted(ranked),
            other="predicted",
        )
    if len(ranked) > 2:
        row, cell = min(first_seen[name] for name in ranked[2:])
        usual = " and ".join(quoted(first_seen[name][1]) for name in ranked[:2])
        problem = bad_cell(row, column, f"{quoted(cell)} is a third label, beside {usual}")
        raise NeedsChoice(
            f"{problem} Its rows can be left out, or a positive class judged against the rest.",
            "skip_labels",
            ranked,
            cell.strip(),
            other="positive",
        )
