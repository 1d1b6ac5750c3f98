"""From arrays, DataFrames or tensors of any number of classes to a verdict."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scoreviz.core.errors import InputError, quoted
from scoreviz.core.progress import Progress
from scoreviz.model.calibration.classes.rows import ClassRows, Scores
from scoreviz.model.calibration.classes.verdict import ClassVerdict, judge_classes
from scoreviz.model.calibration.pool import LARGEST_SCORE, Rows
from scoreviz.model.calibration.validation import HAIR, first_huge_score, onto_unit, usable_rows
from scoreviz.model.calibration.verdict import Verdict, judge
from scoreviz.model.functions import Floats
from scoreviz.workspaces.calibration.intake import rows as intake
from scoreviz.workspaces.calibration.intake.binary_arrays import (
    as_array,
    flat,
    numbers_of,
    rows_of,
    weights_of,
)
from scoreviz.workspaces.calibration.intake.heads import (
    counted,
    keys_in_order,
    likeliest_heads,
    pairs_in,
)
from scoreviz.workspaces.calibration.intake.labels import NeedsChoice
from scoreviz.workspaces.calibration.intake.matching import Heads, match_labels, named_heads
from scoreviz.workspaces.calibration.intake.spellings import (
    MOST_CLASSES,
    Labels,
    split_names,
    whole_number,
)

Array = NDArray[np.generic]


def judge_arrays(
    scores: ArrayLike,
    labels: ArrayLike,
    *,
    positive: object,
    using: str | None,
    sample_weight: ArrayLike | None,
    classes: Iterable[object] | None,
    predicted: ArrayLike | None,
) -> tuple[Verdict | ClassVerdict, intake.TopClass | None]:
    """The arguments are those of `check_scores`."""
    given, names = _named_columns(scores)
    if given.ndim > 2:
        raise InputError(
            f"scores must hold one row an example, but has shape {given.shape}. If its last axis "
            f"is the classes, pass scores.reshape(-1, {given.shape[-1]}) and labels.ravel()."
        )
    rows: Rows | ClassRows
    predicted_classes = 0
    try:
        if predicted is not None:
            if positive is not None or classes is not None:
                raise InputError("With predicted=, there is no positive= or classes= to give.")
            rows, predicted_classes = _top_class(given, labels, predicted, sample_weight)
        elif classes is not None or (given.ndim == 2 and given.shape[1] > 2):
            rows = _of_classes(given, names, labels, classes, positive, sample_weight)
        elif positive is not None and len((marks := _labels(labels, "labels")).classes) > 2:
            values, weights = _one_score(given, marks, sample_weight)
            rows = intake.one_against_rest(values, marks, positive, weights)[0]
        else:
            rows = rows_of(given, labels, positive, sample_weight)
    except NeedsChoice as choice:
        keyword = "positive" if choice.role == "positive" else "classes"
        example = split_names(choice.value) if choice.role == "classes" else []
        raise InputError(
            f"{choice} Use {keyword}={example if 0 < len(example) < 30 else ''}."
        ) from None
    if isinstance(rows, ClassRows):
        return judge_classes(rows, Progress(), using=using), None
    rows = usable_rows(rows)
    rows = onto_unit(rows) or rows
    verdict = judge(rows, Progress(), using=using)
    return verdict, intake.top_class_of(rows, predicted_classes) if predicted_classes else None


def _column_names(values: object) -> list[str]:
    return [str(name) for name in getattr(values, "column_names", getattr(values, "columns", ()))]


def _named_columns(scores: ArrayLike) -> tuple[Array, list[str]]:
    """Rows may be {class: score}, or Hugging Face's lists of label and score."""
    given = as_array(scores, "scores")
    if not (given.size and isinstance(given.flat[0], dict)):
        return given, _column_names(scores)
    rows = [pairs_in(row) or {} for row in given.tolist()]
    names = keys_in_order(rows)
    if not names or any(len(row) < len(names) for row in rows):
        raise InputError("Each row of scores must give every class's label and score.")
    return np.array([[row[name] for name in names] for row in rows]), list(names)


def _labels(values: ArrayLike, name: str) -> Labels:
    given = as_array(values, name)
    if given.ndim == 2 and given.shape[1] > 1:
        return _from_one_hot(given, _column_names(values), name)
    marks = flat(given, name)
    spellings, codes = np.unique(
        marks if marks.dtype.kind in "biufU" else marks.astype(str), return_inverse=True
    )
    if len(spellings) > MOST_CLASSES:
        raise InputError(f"{name} has too many different values to hold classes.")
    return Labels([str(each) for each in spellings.tolist()], codes)


def _from_one_hot(marks: Array, names: list[str], name: str) -> Labels:
    ones = marks == 1
    count = ones.sum(axis=1)
    for row in np.flatnonzero((count > 1) | (count + (marks == 0).sum(axis=1) < marks.shape[1]))[
        :1
    ]:
        raise InputError(
            f"{name} must hold one value a row, or one 1 among zeros, and {name}[{row}] does not."
        )
    heads = likeliest_heads(names, ()) if names else counted(marks.shape[1])
    return Labels([*heads, ""], np.where(count, ones.argmax(axis=1), len(heads)))


def _same_length(scores: Array, labels: Labels, name: str = "labels") -> None:
    if len(scores) != len(labels.codes):
        turned = scores.shape[1:] == labels.codes.shape
        raise InputError(
            f"There are {len(scores):,} scores but {len(labels.codes):,} {name}."
            + (" Each row of scores must be one example's: pass scores.T." if turned else "")
        )


def _one_score(
    given: Array, labels: Labels, sample_weight: ArrayLike | None
) -> tuple[Floats, Floats | None]:
    values = numbers_of(given, "scores")
    _same_length(values, labels)
    if (huge := first_huge_score(values)) is not None:
        raise InputError(f"scores[{huge}] is {values[huge]}, beyond ±{LARGEST_SCORE:g}.")
    return values, None if sample_weight is None else weights_of(sample_weight, len(values))


def _top_class(
    given: Array, labels: ArrayLike, predicted: ArrayLike, sample_weight: ArrayLike | None
) -> tuple[Rows, int]:
    marks, said = _labels(labels, "labels"), _labels(predicted, "predicted")
    values, weights = _one_score(given, marks, sample_weight)
    _same_length(values, said, "predicted classes")
    for row in np.flatnonzero((values < -HAIR) | (values > 1 + HAIR))[:1]:
        raise InputError(f"scores[{row}] is {values[row]:g}, not a confidence from 0 to 1.")
    rows, classes = intake.top_class_rows(values, marks, said, weights)
    return rows, len(classes)


def _matrix(given: Array) -> Scores:
    if given.ndim != 2 or given.shape[1] < 2:
        raise InputError(f"scores must have a column for each class, but has shape {given.shape}.")
    intake.check_cells(*given.shape)
    if given.dtype.kind in "biuf":
        return intake.as_scores(given)
    return np.stack([numbers_of(each, f"scores[:, {k}]") for k, each in enumerate(given.T)], axis=1)


def _heads(names: list[str], width: int, labels: Labels, classes: Iterable[object] | None) -> Heads:
    if classes is None:
        heads = likeliest_heads(names, labels.classes) if names else counted(width)
        return Heads(heads, may_be_sorted=all(whole_number(each) is not None for each in heads))
    if isinstance(classes, str):
        return named_heads(split_names(classes), width)
    if not isinstance(classes, Iterable):
        raise InputError(f"classes must be a list of labels, not {quoted(classes)}.")
    return named_heads(
        [str(each) for each in flat(np.array(list(classes), object), "classes")], width
    )


def _of_classes(
    given: Array,
    names: list[str],
    labels: ArrayLike,
    classes: Iterable[object] | None,
    positive: object,
    sample_weight: ArrayLike | None,
) -> Rows | ClassRows:
    scores, marks = _matrix(given), _labels(labels, "labels")
    _same_length(scores, marks)
    weights = None if sample_weight is None else weights_of(sample_weight, len(scores))
    match = match_labels(scores, marks, _heads(names, scores.shape[1], marks, classes), ())
    rows = intake.class_rows(scores, marks, match, weights)
    column = intake.positive_column(positive, marks, match)
    return rows if column is None else intake.column_against_rest(rows, column)[0]
