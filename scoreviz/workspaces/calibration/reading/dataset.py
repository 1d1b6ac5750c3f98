"""Turns scores and labels into a Dataset, by the same rules for files and for arrays."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from scoreviz.core.errors import InputError, NeedsChoice, quoted, quoted_list
from scoreviz.model.calibration.dataset import (
    ROUNDING,
    THE_REST,
    Dataset,
    Scores,
    are_distributions,
    are_probabilities,
    row_blocks,
)
from scoreviz.model.functions import Floats
from scoreviz.tables.cells import is_missing
from scoreviz.tables.table import MOST_ROWS
from scoreviz.workspaces.calibration.reading.columns import class_parts, class_scores, keys_in_order
from scoreviz.workspaces.calibration.reading.labels import (
    FEWEST_ROWS,
    MOST_CLASSES,
    NO_CLASS,
    Inputs,
    Labels,
    class_of,
    classes_of,
    counted,
    encode,
    finder,
    from_one_hot,
    match_columns,
    positive_class,
    usual_sign,
)
from scoreviz.workspaces.calibration.scene import split_names
from scoreviz.workspaces.calibration.summary import rows_text

LARGEST_SCORE = 1e100
MOST_SCORES = 100_000_000
_MOST_WITH_STRAYS = 4  # labels that could be two classes and some to leave out
_NEARLY_ALL = 0.95
_FRACTION = re.compile(r"0?[.,]\d+|\d[.,]\d+e-\d+")


def make_dataset(inputs: Inputs, notes: Sequence[str] = ()) -> Dataset:
    """Encode the labels and leave out the rows that cannot be used. Raises NeedsChoice in doubt."""
    _check_numbers(inputs)
    classes = classes_of(inputs.labels.spellings, inputs.skip_labels)
    if not classes:
        raise InputError("No row has a label.")
    if len(classes) > 2 and len(soft := list(filter(_FRACTION.fullmatch, classes))) > 1:
        raise NeedsChoice(
            f"Labels between 0 and 1, such as {quoted_list(soft[:2])}, are not read. The check "
            "needs the one class that each row turned out to have.",
            label=(),
        )
    if inputs.scores.ndim == 2:
        dataset, known = _of_columns(inputs)
    else:
        y = inputs.labels.places(classes)
        dataset, known = Dataset(inputs.scores, y, tuple(classes)), y != NO_CLASS
        dataset = _of_confidence(dataset, inputs) if inputs.predicted else _of_one(dataset, inputs)
    dataset = _usable_rows(replace(dataset, notes=(*notes, *dataset.notes)), known, inputs)
    return _clipped(dataset) if dataset.is_binary else dataset


def check_size(rows: int, classes: int) -> None:
    """Refuse a score for each class that is past the limits."""
    if classes > MOST_CLASSES:
        raise InputError(f"There are {classes:,} classes, and the limit is {MOST_CLASSES:,}.")
    if rows * classes > MOST_SCORES:
        raise InputError(
            f"{rows:,} rows of {classes:,} classes are over the limit of {MOST_SCORES:,} scores. "
            f"Take a random {MOST_SCORES // classes:,} of the rows."
        )


def refuse_outside(
    values: Scores, place_of: Callable[[int], str], rule: str, low: float, high: float
) -> None:
    """Raise InputError, with its place and the `rule`, at the first value outside the limits."""
    for rows in row_blocks(values):
        block = values[rows]
        for index in np.argwhere((block < low) | (block > high))[:1]:
            cell = block[tuple(index)]
            raise InputError(f"{place_of(rows.start + int(index[0]))}: '{cell:g}' {rule}.")


_require_unit = partial(refuse_outside, low=-ROUNDING, high=1 + ROUNDING)
require_confidence = partial(_require_unit, rule="is not a confidence from 0 to 1")


def _check_numbers(inputs: Inputs) -> None:
    scores, place = inputs.scores, partial(inputs.place, "scores")
    if inputs.predicted:
        require_confidence(scores, place)
    if (weights := inputs.weights) is not None:
        rule = f"is not a weight from 0 to {LARGEST_SCORE:g}"
        refuse_outside(weights, partial(inputs.place, "sample_weight"), rule, 0, LARGEST_SCORE)
    for rows in row_blocks(scores) if scores.itemsize > 4 else ():
        sizes = np.abs(scores[rows])
        for index in np.argwhere((sizes > LARGEST_SCORE) & (sizes < np.inf)):
            raise InputError(f"{place(rows.start + int(index[0]))}: a score is beyond ±1e100.")
    if scores.ndim == 2:  # a few bad cells would make probabilities pass for logits
        sample = scores[next(row_blocks(scores))]
        usual = sample[~(np.abs(sample - 0.5) > 0.5 + ROUNDING).any(axis=1)]
        is_nearly_all = len(usual) >= max(_NEARLY_ALL * len(sample), FEWEST_ROWS)
        has_infinity = np.isinf(sample).any() and are_probabilities(sample[np.isfinite(sample)])
        if (is_nearly_all and are_distributions(usual)) or (has_infinity and len(usual)):
            _require_unit(scores, place, "is no probability, as the other scores are")


def _against_rest_note(positive: str, classes: Sequence[str]) -> tuple[str, ...]:
    rest = [name for name in classes if name != positive]
    negatives = quoted_list(rest, 30)
    note = f"{quoted(positive)} was judged against the rest: {negatives} counted as negative."
    return (note,) if len(rest) > 1 else ()


def _of_one(dataset: Dataset, inputs: Inputs) -> Dataset:
    """Return the view of a positive class, for one score a row."""
    classes = dataset.class_names
    if len(classes) > 2 and inputs.positive is None:
        raise _third_label(dataset, inputs)
    positive = positive_class(classes, inputs.positive) or ""
    rest = [name for name in classes if name != positive] or [""]
    return Dataset(
        dataset.scores,
        (dataset.y == (classes.index(positive) if positive else len(classes))).view(np.uint8),
        (rest[0] if len(rest) == 1 else THE_REST, positive),
        notes=_against_rest_note(positive, classes),
    )


def _third_label(dataset: Dataset, inputs: Inputs) -> NeedsChoice:
    classes = dataset.class_names
    if len(classes) > _MOST_WITH_STRAYS:
        return NeedsChoice(
            f"The labels are of {len(classes):,} classes, and there is one score. Say which class "
            "it is for, to judge that against the rest; or, if it is the confidence in a "
            "predicted class, which column holds that.",
            positive=classes,
            predicted=(),
        )
    # In chess, draws may outnumber wins, so 0 and 1 are the classes however rare.
    rows = {name: np.count_nonzero(dataset.y == k) for k, name in enumerate(classes)}
    ranked = sorted(classes, key=lambda name: (not usual_sign(name), -rows[name]))
    place = inputs.place("labels", int(np.argmax(dataset.y == classes.index(ranked[2]))))
    return NeedsChoice(
        f"{place}: {quoted(ranked[2])} is a third label, beside {quoted_list(ranked[:2])}. "
        "Its rows can be left out, or a positive class judged against the rest.",
        skip_labels=ranked[2:],
        positive=sorted(classes, key=usual_sign, reverse=True),
    )


def _of_confidence(dataset: Dataset, inputs: Inputs) -> Dataset:
    """Return the view for scores that are the confidence in a predicted class."""
    assert inputs.predicted is not None
    classes, find = dataset.class_names, finder(dataset.class_names)
    said = classes_of(inputs.predicted.spellings, inputs.skip_labels)
    strangers = [name for name in said if find(name) is None]
    predicted = inputs.predicted.places(classes)
    is_blank = inputs.predicted.lookup(lambda label: 0 if class_of(label) else None) == NO_CLASS
    if 2 * np.count_nonzero(predicted != NO_CLASS) < np.count_nonzero(~is_blank):
        raise InputError(
            f"The predicted classes are {quoted_list(said)}, but the labels are "
            f"{quoted_list(classes)}. Both must name the classes in the same way."
        )
    if len(classes) <= 2 and not (inputs.from_python and inputs.positive is None):
        view = _of_one(dataset, inputs)
        scores = of_positive_class(dataset.scores, inputs.predicted, view.class_names)
        return replace(view, scores=scores)
    if inputs.positive is not None:
        raise InputError(
            "The confidence in the predicted class does not give the probability of "
            f"{quoted(str(inputs.positive))} when another of {len(classes):,} classes is "
            "predicted. Leave out the positive class, or the predicted one."
        )
    view = dataset.top_class(np.where(is_blank, np.nan, dataset.scores), predicted)
    note = f"No row is labelled {quoted_list(strangers)}, though that is predicted."
    return replace(view, notes=(note,) if strangers else ())


def of_positive_class(confidence: Scores, predicted: Labels, classes: Sequence[str]) -> Floats:
    """Turn the confidence in one of two `classes` into the probability of the second."""
    named = classes_of(classes)
    others = [name for name in classes_of(predicted.spellings) if name not in named]
    if len(named) + len(others) > 2:
        raise InputError(
            f"The predicted class {quoted(others[-1])} is a third one, but the labels are "
            f"{quoted_list(named)}{' and one other class' * (len(named) == 1)}."
        )
    positive = class_of(classes[1])
    sides = predicted.lookup(lambda each: class_of(each) == positive if class_of(each) else None)
    return np.where(sides == NO_CLASS, np.nan, np.where(sides == 1, confidence, 1 - confidence))


def _of_columns(inputs: Inputs) -> tuple[Dataset, NDArray[np.bool_]]:
    """Return the dataset for a score for each class, and which rows have a label."""
    scores, labels, wanted = inputs.scores, inputs.labels, inputs.positive
    is_of_one = wanted is not None or scores.shape[1] == 2
    is_sigmoid_each = is_of_one and scores.shape[1] > 2 and are_probabilities(scores)
    is_never_negative = is_of_one and not (scores[:100_000] < 0).any()
    if is_never_negative and not (is_sigmoid_each or are_distributions(scores)):
        raise NeedsChoice(
            "The scores are never negative, as logits would be, but their rows do not add up to 1. "
            "Give just the positive class's score, or for two logits pass their difference.",
            score=(),
        )
    dataset = match_columns(inputs)
    y, names, notes = dataset.y, dataset.class_names, [*dataset.notes]
    if modelled := quoted_list([k for k in inputs.skip_labels if finder(names)(k) is not None]):
        notes.append(f"The model still gives {modelled} a share, which now looks too high.")
    if not is_of_one:
        if len(scores) >= FEWEST_ROWS and always_fall(scores[:10_000]):
            notes.append(
                "The scores fall from left to right in every row. If they were sorted, the columns "
                "are not classes: check the first as the confidence in the predicted class."
            )
        return replace(dataset, notes=tuple(notes)), y != NO_CLASS
    if wanted is None:  # either of two classes gives the same verdict
        column = int(usual_sign(names[0]) <= usual_sign(names[1]))
    elif finder(names)(str(wanted)) is None and class_of(wanted) in classes_of(labels.spellings):
        rows = labels.lookup(lambda label: int(class_of(label) == class_of(wanted)))
        column = max(int(y[rows.argmax()]), 0)
    else:
        column = names.index(positive_class(names, wanted) or "")
    view = dataset.against_rest(column)
    if view.from_logits and len(names) > 2:
        notes.append(f"The score of {quoted(names[column])} is its log-odds under softmax.")
    return replace(view, notes=(*_against_rest_note(names[column], names), *notes)), y != NO_CLASS


def always_fall(scores: Scores) -> bool:
    """Return whether each row is sorted, as a model's best few scores are."""
    return bool((scores[:, 1:] <= scores[:, :-1]).all() and (scores[:, 1] < scores[:, 0]).any())


def _usable_rows(dataset: Dataset, known: NDArray[np.bool_], inputs: Inputs) -> Dataset:
    """Leave out rows, and count each under its first reason. Nothing is copied if all are kept."""
    scores, weights = dataset.scores, inputs.weights
    if dataset.is_binary:
        has_score = ~np.isnan(scores)
    else:
        has_score = np.concatenate([scores[k].max(axis=1) > -np.inf for k in row_blocks(scores)])
    skipped = classes_of(inputs.skip_labels)
    reasons = {f"labelled {quoted(k)}": inputs.labels.places([k]) == 0 for k in skipped}
    reasons["with a missing score or label"] = ~(known & has_score)
    if weights is not None:
        reasons["with a weight of 0"] = weights == 0
        reasons["with a weight that is missing"] = np.isnan(weights)
    keep, notes = np.ones(len(scores), bool), []
    for reason, rows in reasons.items():
        if count := int(np.count_nonzero(rows & keep)):
            notes.append(f"Skipped {rows_text(count)} {reason}.")
            keep &= ~rows
    if not keep.any():
        if (known & has_score).any():
            raise InputError("Every row's weight is 0 or missing.")
        raise InputError("No row has both a score and a label.")
    kept = keep if notes else slice(None)
    return replace(
        dataset,
        scores=scores[kept],
        y=dataset.y[kept],
        weights=None if weights is None else weights[kept],
        skipped=len(keep) - int(np.count_nonzero(keep)),
        notes=(*notes, *dataset.notes),
    )


def _clipped(dataset: Dataset) -> Dataset:
    """Clip probabilities that rounding has carried outside [0, 1]."""
    scores = dataset.scores
    low, high = float(scores.min()), float(scores.max())
    # The margin is in proportion to the largest score, so that tiny raw scores stay raw.
    if not (-ROUNDING * high <= low < 1 and high <= 1 + ROUNDING) or (low >= 0 and high <= 1):
        return dataset
    outside = int(np.count_nonzero((scores < 0) | (scores > 1)))
    note = (
        f"The scores were read as probabilities, and clipped to [0, 1] in {rows_text(outside)} "
        f"where they lie outside it by at most {max(-low, high - 1):.2g}."
    )
    return replace(dataset, scores=scores.clip(0, 1), notes=(*dataset.notes, note))


def require_map(dataset: Dataset) -> None:
    """Ask for the map in use if the scores are neither probabilities nor like log-odds."""
    scores = dataset.scores
    if not dataset.is_binary or dataset.from_logits or len(scores) < FEWEST_ROWS:
        return
    low, high = float(scores.min()), float(scores.max())
    if low >= 0 and high <= 1:
        return
    is_exact = max(-low, high) < 2**53  # every larger float is whole
    blocks = (scores[rows] for rows in row_blocks(scores))
    if is_exact and all((block == block.round()).all() for block in blocks):
        what = "whole numbers"
    elif low >= 0:
        what = "never negative"
    elif high > 0.5 and np.mean((scores >= 0) & (scores <= 1)) >= _NEARLY_ALL:
        what = "nearly all in [0, 1]"
    else:
        return
    are_percentages = low >= 0 and 10 < high <= 100
    raise NeedsChoice(
        f"The scores run from {low:.4g} to {high:.4g} and are {what}, so they look like neither "
        "probabilities nor log-odds. Say how you turn them into probabilities, or that they "
        f"only rank{', or that they are percentages' if are_percentages else ''}.",
        using=["none", *["identity:scale=0.01"] * are_percentages, "logistic"],
    )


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
