"""From arrays, lists or Series to rows."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scoreviz.check.labels import NeedsChoice, class_of, positive_class, real_classes
from scoreviz.check.pool import LARGEST_SCORE, MOST_ROWS, Rows
from scoreviz.core.errors import InputError, quoted


def _flat(values: ArrayLike, name: str) -> NDArray[np.generic]:
    try:  # in a list, a masked value is None
        array = np.asarray(values.tolist() if isinstance(values, np.ma.MaskedArray) else values)
    except ValueError:
        raise InputError(f"{name} must hold one value a row.") from None
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        hint = ""
        if name == "scores":
            hint = " For two logits pass their difference; for predict_proba, column 1."
        raise InputError(f"{name} must hold one value a row, but has shape {array.shape}.{hint}")
    if len(array) > MOST_ROWS:
        raise InputError(f"There are {len(array):,} {name}, and the limit is {MOST_ROWS:,}.")
    return array


def _as_number(position: int, value: object) -> float:
    if value is None or class_of(value) is None:
        return np.nan
    try:
        return float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"scores[{position}] is {quoted(value)}, not a number.") from None


def rows_of(scores: ArrayLike, labels: ArrayLike, positive: object) -> Rows:
    given, marks = _flat(scores, "scores"), _flat(labels, "labels")
    if len(given) != len(marks):
        raise InputError(f"There are {len(given):,} scores but {len(marks):,} labels.")
    numeric = given.dtype.kind in "biuf"
    values = np.asarray(
        given if numeric else [_as_number(*each) for each in enumerate(given.tolist())], float
    )
    for position in np.flatnonzero(np.abs(values) > LARGEST_SCORE)[:1]:
        raise InputError(f"scores[{position}] is {values[position]}, beyond ±{LARGEST_SCORE:g}.")
    marks = marks if marks.dtype.kind in "biufU" else marks.astype(str)
    spellings = np.unique(marks)
    names = [class_of(spelling) for spelling in spellings[:1000].tolist()]
    classes = real_classes(sorted({name for name in names if name is not None}))
    if len(classes) > 2:
        raise InputError(
            f"labels must have two classes, but has {', '.join(map(quoted, classes[:3]))}…"
        )
    try:
        chosen = positive_class(classes, positive)
    except NeedsChoice as choice:
        raise InputError(f"{choice} Use positive=.") from None

    def having(wanted: list[str | None]) -> NDArray[np.float64]:
        kept = [
            spelling
            for spelling, name in zip(spellings, names, strict=False)
            if name and name in wanted
        ]
        return np.asarray(values[np.isin(marks, kept) & ~np.isnan(values)])

    ones, zeros = having([chosen]), having([name for name in classes if name != chosen])
    return Rows(ones, zeros, len(values) - len(ones) - len(zeros))
