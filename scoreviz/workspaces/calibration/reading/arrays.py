"""From arrays, lists, DataFrames and tensors to a Dataset."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from scoreviz.core.errors import InputError, quoted
from scoreviz.model.calibration.dataset import Dataset, Scores
from scoreviz.tables.cells import is_missing
from scoreviz.tables.table import MOST_ROWS
from scoreviz.workspaces.calibration.reading.columns import class_parts, class_scores, keys_in_order
from scoreviz.workspaces.calibration.reading.dataset import Inputs, check_size, make_dataset
from scoreviz.workspaces.calibration.reading.labels import (
    Labels,
    classes_of,
    counted,
    encode,
    from_one_hot,
)
from scoreviz.workspaces.calibration.scene import split_names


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
    values, names = score_array(scores)
    if values.ndim > 2:
        raise InputError(
            f"scores must hold one row an example, but has shape {values.shape}. If its last axis "
            f"is the classes, pass scores.reshape(-1, {values.shape[-1]}) and labels.ravel()."
        )
    values = _by_row(values, "scores", 2, values)
    if not values.size:
        raise InputError("No row has both a score and a label.")
    check_size(len(values), values[0].size)
    if values.ndim == 2 and predicted is not None:
        raise InputError("With predicted=, scores must hold one confidence a row.")
    if values.ndim == 1 and classes is not None:
        raise InputError("With classes=, scores must have a column for each class.")
    if not isinstance(classes, Iterable | None):
        raise InputError(f"classes must be a list of labels, not {quoted(classes)}.")
    classes = split_names(classes) if isinstance(classes, str) else classes
    y, weights = _labels(labels, "labels", values), None
    if sample_weight is not None:
        weights = _by_row(score_array(sample_weight, "sample_weight")[0], "weights", 1, values)
    inputs = Inputs(
        scores=np.asarray(values, float) if values.ndim == 1 else values,
        labels=y,
        place="{}[{}]".format,
        heads=class_parts(names, classes_of(y.spellings)) if names else counted(values[0].size),
        classes=None if classes is None else [str(each) for each in classes],
        positive=positive,
        predicted=None if predicted is None else _labels(predicted, "predicted classes", values),
        weights=None if weights is None else np.asarray(weights, float),
        skip_labels=[str(k) for k in ([skip_labels] if np.isscalar(skip_labels) else skip_labels)],
        from_python=True,
    )
    return make_dataset(inputs)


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


def _by_row(array: NDArray[Any], name: str, most_axes: int, scores: Scores) -> NDArray[Any]:
    """Return an array that has a row for each row of scores, with a single column as a vector."""
    array = array[:, 0] if array.shape[1:] == (1,) else array
    if not 1 <= array.ndim <= most_axes:
        raise InputError(f"{name} must hold one value a row, but has shape {array.shape}.")
    if len(array) > MOST_ROWS:
        raise InputError(f"There are {len(array):,} {name}, and the limit is {MOST_ROWS:,}.")
    if len(array) != len(scores):
        is_turned = scores.shape[1:] == array.shape[:1]
        raise InputError(
            f"There are {len(scores):,} scores but {len(array):,} {name}."
            + (" Each row of scores must be one example's: pass scores.T." if is_turned else "")
        )
    return array


def _labels(values: ArrayLike, name: str, scores: Scores) -> Labels:
    given, names = _by_row(_as_array(values, name), name, 2, scores), _column_names(values)
    if given.ndim == 2:
        heads = class_parts(names) if names else counted(given.shape[1])
        return from_one_hot(given, heads, lambda row: f"{name}[{row}]")
    if given.dtype.kind in "biuf":
        native = given.dtype.newbyteorder("=") if given.dtype != np.longdouble else float
        return encode(pl.Series(given.astype(native, copy=False)), name)
    texts = [None if each is None else str(each) for each in given.tolist()]
    return encode(pl.Series(texts, dtype=pl.String), name)
