"""From arrays, lists, DataFrames and tensors to a Dataset."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from scoreviz.core.errors import InputError, quoted
from scoreviz.model.calibration.dataset import ROUNDING, Dataset, Scores
from scoreviz.model.functions import Floats
from scoreviz.tables.cells import is_missing
from scoreviz.tables.table import MOST_ROWS
from scoreviz.workspaces.calibration.column_names import class_parts, counted
from scoreviz.workspaces.calibration.labels import (
    Labels,
    classes_of,
    encode,
    first_not_one_hot,
    from_one_hot,
    split_names,
)
from scoreviz.workspaces.calibration.make_dataset import (
    LARGEST_SCORE,
    WEIGHT_RULE,
    Inputs,
    check_size,
    first_huge,
    first_outside,
    make_dataset,
)
from scoreviz.workspaces.calibration.score_columns import class_scores, keys_in_order


def dataset_of_arrays(
    scores: ArrayLike,
    labels: ArrayLike,
    positive: object = None,
    sample_weight: ArrayLike | None = None,
    classes: Iterable[object] | None = None,
    predicted: ArrayLike | None = None,
    skip_labels: Any = (),
) -> Dataset:
    """Return the Dataset for the arguments of `check_scores`."""
    values, names = _scores(scores)
    if values.ndim == 2 and predicted is not None:
        raise InputError("With predicted=, scores must hold one confidence a row.")
    if values.ndim == 1 and classes is not None:
        raise InputError("With classes=, scores must have a column for each class.")
    y = _labels(labels, "labels", values)
    said = None if predicted is None else _labels(predicted, "predicted classes", values)
    if said and (row := first_outside(values, -ROUNDING, 1 + ROUNDING)) is not None:
        raise InputError(f"scores[{row}] is {values[row]:g}, not a confidence from 0 to 1.")
    if not isinstance(classes, Iterable | None):
        raise InputError(f"classes must be a list of labels, not {quoted(classes)}.")
    classes = split_names(classes) if isinstance(classes, str) else classes
    heads = class_parts(names, classes_of(y.spellings)) if names else counted(values[0].size)
    weights = None if sample_weight is None else _weights(sample_weight, len(values))
    skipped = np.ravel(
        np.array(skip_labels if np.isscalar(skip_labels) else list(skip_labels), object)
    )
    return make_dataset(
        Inputs(
            *(values, y, heads, None if classes is None else [str(each) for each in classes]),
            *(positive, said, weights, [str(each) for each in skipped]),
            from_python=True,
        )
    )


def score_array(scores: ArrayLike, name: str = "scores") -> tuple[Scores, list[str]]:
    """Return scores of any shape as floats, with NaN where missing, and their columns' names.

    A row may also be {class: score}, or Hugging Face's list of labels and scores. An array of
    floats is not copied.
    """
    given, names = _as_array(scores, name), _column_names(scores)
    if given.ndim and given.size and isinstance(given.flat[0], dict):
        rows = [class_scores(row) or {} for row in given.tolist()]
        names = list(keys_in_order(rows))
        if not names or any(len(row) < len(names) for row in rows):
            raise InputError("Each row of scores must give every class's label and score.")
        given = np.array([[row[key] for key in names] for row in rows])
    if given.dtype.kind in "biuf":
        return given if given.dtype.kind == "f" else given.astype(float), names
    numbers = np.empty(given.shape)
    for place, value in np.ndenumerate(given.astype(object)):
        try:
            numbers[place] = np.nan if is_missing(str(value)) else float(value)
        except (TypeError, ValueError, OverflowError):
            problem = f"{name}{list(place) or ''} is {quoted(value)}, not a number"
            raise InputError(f"{name} must be an array of numbers, but {problem}.") from None
    return numbers, names


def _as_array(values: ArrayLike, name: str) -> NDArray[Any]:
    try:  # in a list, a masked value is None
        array = np.asarray(values.tolist() if isinstance(values, np.ma.MaskedArray) else values)
    except (RuntimeError, TypeError):  # a tensor with gradients, on a GPU or in bfloat16
        if not hasattr(values, "tolist"):
            raise InputError(f"{name} cannot be read as an array.") from None
        array = np.asarray(values.tolist())
    except ValueError:
        raise InputError(f"{name} must hold one value a row, or as many in every row.") from None
    if array.dtype == object and array.ndim == 1 and len(array) and np.ndim(array[0]) == 1:
        return _as_array(array.tolist(), name)  # a column of lists
    return array


def _column_names(values: object) -> list[str]:
    return [str(name) for name in getattr(values, "column_names", getattr(values, "columns", ()))]


def _by_row(array: NDArray[Any], name: str, most_axes: int) -> NDArray[Any]:
    """Return an array whose first axis is the rows, with a single column as a vector."""
    array = array[:, 0] if array.shape[1:] == (1,) else array
    if not 1 <= array.ndim <= most_axes:
        raise InputError(f"{name} must hold one value a row, but has shape {array.shape}.")
    if len(array) > MOST_ROWS:
        raise InputError(f"There are {len(array):,} {name}, and the limit is {MOST_ROWS:,}.")
    return array


def _scores(scores: ArrayLike) -> tuple[Scores, list[str]]:
    values, names = score_array(scores)
    if values.ndim > 2:
        raise InputError(
            f"scores must hold one row an example, but has shape {values.shape}. If its last axis "
            f"is the classes, pass scores.reshape(-1, {values.shape[-1]}) and labels.ravel()."
        )
    values = _by_row(values, "scores", 2)
    if not values.size:
        raise InputError("No row has both a score and a label.")
    check_size(len(values), values[0].size)
    if (row := first_huge(values)) is not None:
        raise InputError(f"scores[{row}] is beyond ±{LARGEST_SCORE:g}.")
    return (np.asarray(values, float), []) if values.ndim == 1 else (values, names)


def _labels(values: ArrayLike, name: str, scores: Scores) -> Labels:
    given = _by_row(_as_array(values, name), name, 2)
    if len(given) != len(scores):
        is_turned = scores.shape[1:] == given.shape[:1]
        raise InputError(
            f"There are {len(scores):,} scores but {len(given):,} {name}."
            + (" Each row of scores must be one example's: pass scores.T." if is_turned else "")
        )
    if given.ndim == 2:
        if (row := first_not_one_hot(given)) is not None:
            rule = "must hold one value a row, or one 1 among zeros"
            raise InputError(f"{name} {rule}, and {name}[{row}] does not.")
        names = _column_names(values)
        return from_one_hot(given, class_parts(names) if names else counted(given.shape[1]))
    if given.dtype.kind in "biuf":
        native = given.dtype.newbyteorder("=") if given.dtype != np.longdouble else float
        return encode(pl.Series(given.astype(native, copy=False)), name)
    texts = [None if each is None else str(each) for each in given.tolist()]
    return encode(pl.Series(texts, dtype=pl.String), name)


def _weights(sample_weight: ArrayLike, rows: int) -> Floats:
    weights = _by_row(score_array(sample_weight, "sample_weight")[0], "sample_weight", 1)
    if len(weights) != rows:
        raise InputError(f"There are {rows:,} scores but {len(weights):,} weights.")
    if (row := first_outside(weights := np.asarray(weights, float), 0, LARGEST_SCORE)) is not None:
        raise InputError(f"sample_weight[{row}] is {weights[row]:g}, but {WEIGHT_RULE}.")
    return weights
