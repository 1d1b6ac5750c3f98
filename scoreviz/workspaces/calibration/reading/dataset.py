"""Turns scores and labels into a Dataset, by the same rules for files and for arrays."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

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
from scoreviz.workspaces.calibration.reading.labels import (
    MOST_CLASSES,
    NO_CLASS,
    Labels,
    class_of,
    classes_of,
    finder,
    match_columns,
    positive_class,
    usual_sign,
)

LARGEST_SCORE = 1e100
MOST_SCORES = 100_000_000
UNIT_RANGE = (-ROUNDING, 1 + ROUNDING)
CONFIDENCE_RULE = "is not a confidence from 0 to 1"
_MOST_WITH_STRAYS = 4  # labels that could be two classes and some to leave out
_FEWEST_TO_DOUBT = 20  # rows; fewer logits could be all positive or whole by chance
_NEARLY_ALL = 0.95
_FRACTION = re.compile(r"0?[.,]\d+|\d[.,]\d+e-\d+")


@dataclass(frozen=True)
class Inputs:
    """Every row as it was given, with NaN for a missing number, and the user's choices."""

    scores: Scores
    labels: Labels
    place: Callable[[str, int], str]  # names a row of 'scores', 'labels' or 'sample_weight'
    heads: Sequence[str] = ()  # the class of each column of scores, as its name gives it
    classes: Sequence[str] | None = None  # the same, as the user gives it
    positive: object = None
    predicted: Labels | None = None
    weights: Floats | None = None
    skip_labels: Sequence[str] = ()
    from_python: bool = False  # so that columns may be in the order of `predict_proba`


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
    values: Scores, low: float, high: float, place_of: Callable[[int], str], rule: str
) -> None:
    """Raise InputError, with its place and the `rule`, at the first value outside the limits."""
    for rows in row_blocks(values):
        block = values[rows]
        for index in np.argwhere((block < low) | (block > high))[:1]:
            cell = block[tuple(index)]
            raise InputError(f"{place_of(rows.start + int(index[0]))}: '{cell:g}' {rule}.")


def _check_numbers(inputs: Inputs) -> None:
    scores, place = inputs.scores, partial(inputs.place, "scores")
    if inputs.predicted:
        refuse_outside(scores, *UNIT_RANGE, place, CONFIDENCE_RULE)
    if inputs.weights is not None:
        rule = f"is not a weight from 0 to {LARGEST_SCORE:g}"
        refuse_outside(
            inputs.weights, 0, LARGEST_SCORE, partial(inputs.place, "sample_weight"), rule
        )
    for rows in row_blocks(scores) if scores.itemsize > 4 else ():
        for index in np.argwhere(
            (np.abs(scores[rows]) > LARGEST_SCORE) & np.isfinite(scores[rows])
        ):
            raise InputError(f"{place(rows.start + int(index[0]))}: a score is beyond ±1e100.")
    if scores.ndim == 2:  # a few bad cells would make probabilities pass for logits
        sample = scores[next(row_blocks(scores))]
        usual = sample[~(np.abs(sample - 0.5) > 0.5 + ROUNDING).any(axis=1)]
        is_nearly_all = len(usual) >= max(_NEARLY_ALL * len(sample), _FEWEST_TO_DOUBT)
        has_stray_infinity = np.isinf(sample).any() and are_probabilities(
            sample[np.isfinite(sample)]
        )
        if (is_nearly_all and are_distributions(usual)) or (has_stray_infinity and len(usual)):
            refuse_outside(scores, *UNIT_RANGE, place, "is no probability, as the other scores are")


def _count(rows: int) -> str:
    return "1 row" if rows == 1 else f"{rows:,} rows"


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
    is_missing = inputs.predicted.lookup(lambda label: 0 if class_of(label) else None) == NO_CLASS
    if 2 * np.count_nonzero(predicted != NO_CLASS) < np.count_nonzero(~is_missing):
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
    view = dataset.top_class(np.where(is_missing, np.nan, dataset.scores), predicted)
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
    sides = predicted.lookup(
        lambda each: int(name == positive) if (name := class_of(each)) else None
    )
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
    dataset = match_columns(
        *(scores, labels, inputs.heads, inputs.classes, inputs.skip_labels),
        may_be_sorted=inputs.from_python,
    )
    y, names, notes = dataset.y, dataset.class_names, dataset.notes
    if modelled := [each for each in inputs.skip_labels if finder(names)(each) is not None]:
        notes += (
            f"The model still gives {quoted_list(modelled)} a share, which now looks too high.",
        )
    if len(scores) >= _FEWEST_TO_DOUBT and not is_of_one and always_fall(scores[:10_000]):
        notes += (
            "The scores fall from left to right in every row. If they were sorted, the columns are "
            "not classes: check the first as the confidence in the predicted class.",
        )
    if not is_of_one:
        return replace(dataset, notes=notes), y != NO_CLASS
    if wanted is None:  # either of two classes gives the same verdict
        column = int(usual_sign(names[0]) <= usual_sign(names[1]))
    elif finder(names)(str(wanted)) is None and class_of(wanted) in classes_of(labels.spellings):
        rows = labels.lookup(lambda label: int(class_of(label) == class_of(wanted)))
        column = max(int(y[rows.argmax()]), 0)
    else:
        column = names.index(positive_class(names, wanted) or "")
    view = dataset.against_rest(column)
    notes = (*_against_rest_note(names[column], names), *notes)
    if view.from_logits and len(names) > 2:
        notes += (f"The score of {quoted(names[column])} is its log-odds under softmax.",)
    return replace(view, notes=notes), y != NO_CLASS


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
            notes.append(f"Skipped {_count(count)} {reason}.")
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
        f"The scores were read as probabilities, and clipped to [0, 1] in {_count(outside)} "
        f"where they lie outside it by at most {max(-low, high - 1):.2g}."
    )
    return replace(dataset, scores=scores.clip(0, 1), notes=(*dataset.notes, note))


def require_map(dataset: Dataset) -> None:
    """Ask for the map in use if the scores are neither probabilities nor like log-odds."""
    scores = dataset.scores
    if not dataset.is_binary or dataset.from_logits or len(scores) < _FEWEST_TO_DOUBT:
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
