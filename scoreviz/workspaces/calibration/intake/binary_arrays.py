"""From arrays, lists or Series to rows."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scoreviz.core.errors import InputError, quoted
from scoreviz.model.calibration.pool import LARGEST_SCORE, MOST_ROWS, Rows
from scoreviz.model.calibration.validation import (
    PAIR_SLACK,
    WEIGHT_RULE,
    first_bad_weight,
    first_huge_score,
)
from scoreviz.model.functions import Floats
from scoreviz.workspaces.calibration.intake.labels import (
    NeedsChoice,
    class_of,
    positive_class,
    real_classes,
)

_MOST_SPELLINGS = 1000


def as_array(values: ArrayLike, name: str) -> NDArray[np.generic]:
    try:  # in a list, a masked value is None
        array = np.asarray(values.tolist() if isinstance(values, np.ma.MaskedArray) else values)
    except (RuntimeError, TypeError):  # a tensor with gradients, on a GPU or in bfloat16
        if not hasattr(values, "tolist"):
            raise InputError(f"{name} cannot be read as an array.") from None
        array = np.asarray(values.tolist())
    except ValueError:
        raise InputError(f"{name} must hold one value a row, or as many in every row.") from None
    if array.dtype == object and array.ndim == 1 and len(array) and np.ndim(array[0]) == 1:
        return as_array(array.tolist(), name)  # a column of lists
    if array.ndim and len(array) > MOST_ROWS:
        raise InputError(f"There are {len(array):,} {name}, and the limit is {MOST_ROWS:,}.")
    return array


def flat(values: ArrayLike, name: str) -> NDArray[np.generic]:
    array = as_array(values, name)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise InputError(f"{name} must hold one value a row, but has shape {array.shape}.")
    return array


def numbers_of(values: ArrayLike, name: str) -> Floats:
    """NaN where a value is missing."""

    def number(position: int, value: object) -> float:
        if value is None or class_of(value) is None:
            return np.nan
        try:
            return float(value)  # type: ignore[arg-type]
        except (TypeError, ValueError, OverflowError):
            raise InputError(f"{name}[{position}] is {quoted(value)}, not a number.") from None

    given = flat(values, name)
    if given.dtype.kind in "biuf":
        return np.asarray(given, float)
    return np.array([number(*each) for each in enumerate(given.tolist())], float)


def _scores(scores: ArrayLike, column: int) -> tuple[Floats, tuple[str, ...]]:
    """With a note, if they are one column of `predict_proba`."""
    given = as_array(scores, "scores")
    if given.shape[1:] != (2,):
        return numbers_of(given, "scores"), ()
    pair = [numbers_of(each, "scores") for each in given.T]
    if (np.abs(pair[0] + pair[1] - 1) > PAIR_SLACK).any():
        raise InputError(
            f"scores has shape {given.shape}, but its rows do not add up to 1, as predict_proba's "
            "do. For two logits pass their difference, scores[:, 1] - scores[:, 0]."
        )
    return pair[column], (
        f"Column {column} of the scores was used: the columns were taken to be the classes in "
        "sorted order, as in predict_proba.",
    )


def weights_of(sample_weight: ArrayLike, count: int) -> Floats:
    weights = numbers_of(sample_weight, "sample_weight")
    if len(weights) != count:
        raise InputError(f"There are {count:,} scores but {len(weights):,} weights.")
    if (bad := first_bad_weight(weights)) is not None:
        raise InputError(f"sample_weight[{bad}] is {weights[bad]:g}, but {WEIGHT_RULE}.")
    return weights


def rows_of(
    scores: ArrayLike, labels: ArrayLike, positive: object, sample_weight: ArrayLike | None = None
) -> Rows:
    marks = flat(labels, "labels")
    marks = marks if marks.dtype.kind in "biufU" else marks.astype(str)
    spellings = np.unique(marks)[:_MOST_SPELLINGS]
    names = [class_of(spelling) for spelling in spellings.tolist()]
    classes = real_classes(dict.fromkeys(name for name in names if name is not None))
    if len(classes) > 2:
        raise InputError(
            f"labels must have two classes, but has {', '.join(map(quoted, classes[:3]))}… Pass a "
            "score for each class, or positive= to judge one against the rest, or predicted=."
        )
    if all(name.lstrip("-").isdecimal() for name in classes):
        classes.sort(key=float)  # as numbers, even if they came as objects
    try:
        chosen = positive_class(classes, positive)
    except NeedsChoice as choice:
        raise InputError(f"{choice} Use positive=.") from None
    values, notes = _scores(scores, 0 if len(classes) == 2 and classes[0] == chosen else 1)
    if len(values) != len(marks):
        raise InputError(f"There are {len(values):,} scores but {len(marks):,} labels.")
    if (huge := first_huge_score(values)) is not None:
        raise InputError(f"scores[{huge}] is {values[huge]}, beyond ±{LARGEST_SCORE:g}.")

    def having(wanted: list[str | None]) -> NDArray[np.bool_]:
        kept = spellings[[name is not None and name in wanted for name in names]]
        return np.asarray(np.isin(marks, kept) & ~np.isnan(values))

    ones, zeros = having([chosen]), having([name for name in classes if name != chosen])
    rows = Rows(values[ones], values[zeros], int((~ones & ~zeros).sum()), notes)
    if sample_weight is not None:
        weights = weights_of(sample_weight, len(values))
        rows = rows._replace(weights=(weights[ones], weights[zeros]))
    return rows
