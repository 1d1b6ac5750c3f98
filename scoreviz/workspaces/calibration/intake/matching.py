"""Which column of scores belongs to which label. Where that is not clear, it asks."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from scoreviz.core.errors import InputError, quoted
from scoreviz.model.calibration.classes.rows import Scores
from scoreviz.workspaces.calibration.intake.labels import NeedsChoice, class_of
from scoreviz.workspaces.calibration.intake.spellings import (
    Labels,
    class_named,
    finder,
    in_order,
    joined_names,
    listed,
    whole_number,
)

NO_COLUMN = -1
_SAMPLE_CELLS = 2_000_000
_SAMPLE_ROWS = 20_000
_FEWEST_ROWS = 20
_MOST_TO_REORDER = 1000  # classes; the work grows with their cube
_CLEAR = 4  # standard errors
_RANKED = (
    "The scores fall from left to right in every row. If they were sorted, the columns are not "
    "classes: check the first as the confidence in the predicted class."
)
_SAY_WHICH = "Say which label each column is for, in the columns' order."


class Heads(NamedTuple):
    """What the columns of scores are called."""

    names: tuple[str, ...]
    given: bool = False  # the user has said that these are the classes
    may_be_sorted: bool = False  # they are nameless, and may be in the order of `predict_proba`


class Match(NamedTuple):
    columns: NDArray[np.intp]  # of each row's label, or NO_COLUMN
    names: tuple[str, ...]  # of the classes, in the columns' order
    notes: tuple[str, ...]  # on what was assumed, and on any doubt


def named_heads(classes: Sequence[str], width: int) -> Heads:
    if len(classes) != width:
        raise NeedsChoice(
            f"There are {width:,} columns of scores, but {len(classes):,} classes were named. "
            f"{_SAY_WHICH}",
            "classes",
        )
    if not all(classes) or len(set(classes)) < width:
        raise NeedsChoice(f"Each class needs a name of its own. {_SAY_WHICH}", "classes")
    return Heads(tuple(classes), given=True)


def match_labels(scores: Scores, labels: Labels, heads: Heads, skip: Collection[str]) -> Match:
    """By name, or else by position. A match that the scores contradict is never assumed."""
    find, skipped = finder(heads.names), {class_of(each) for each in skip} - {None}
    found = [
        each
        for each in labels.spellings
        if class_of(each) not in skipped and (class_named(each) or find(each) is not None)
    ]
    if not found:
        raise InputError("No row has a label.")
    places, names, assumed = _places(found, heads)
    by_spelling = [places.get(each, NO_COLUMN) for each in labels.spellings]
    columns = np.array(by_spelling, np.intp)[labels.codes]
    order = _clearly_better_order(scores, columns)
    called = dict(enumerate(names)) | {k: class_of(each) or each for each, k in places.items()}
    spelt = [called[k] if whole_number(called[k]) is not None else names[k] for k in called]
    better = joined_names([spelt[k] for k in order]) if order else ""
    if assumed is None:
        raise NeedsChoice(
            f"The labels are {listed(_distinct(found))}, but the columns are for "
            f"{listed(heads.names)}. {_SAY_WHICH} The order suggested is "
            f"{'the one that fits the scores best' if better else 'just the sorted one'}.",
            "classes",
            value=better or joined_names(spelt),
        )
    if order and not heads.given and (assumed or _are_numbers(names)):
        raise NeedsChoice(
            f"The scores do not fit the labels {listed(spelt)} in that order, and fit "
            f"{listed([spelt[k] for k in order])} far better. {_SAY_WHICH}",
            "classes",
            value=better,
        )
    moved = [names[k] for k, label in enumerate(order) if k != label]
    doubt = (
        f"The columns of {listed(moved)} would fit the labels far better if they changed places."
    )
    notes = assumed, doubt if moved else "", _RANKED if _always_fall(scores) else ""
    return Match(columns, names, tuple(filter(None, notes)))


def _always_fall(scores: Scores) -> bool:
    sample = scores[:: max(scores.size // _SAMPLE_CELLS, 1)]
    return len(sample) >= _FEWEST_ROWS and bool((sample[:, 1:] <= sample[:, :-1]).all())


def _are_numbers(names: Collection[str]) -> bool:
    return all(whole_number(name) is not None for name in names)


def _distinct(labels: Collection[str]) -> list[str]:
    """One spelling of each class, in order."""
    first = {class_of(each) or each: each.strip() for each in reversed(list(labels))}
    return in_order([name if _are_numbers([name]) else each for name, each in first.items()])


def _places(found: list[str], heads: Heads) -> tuple[dict[str, int], tuple[str, ...], str | None]:
    """Each label's column; the classes' names; what was assumed, or None for a mere guess."""
    names, width, find = heads.names, len(heads.names), finder(heads.names)
    by_name = {each: k for each in found if (k := find(each)) is not None}
    if len(by_name) == len(found):
        return by_name, names, ""
    numbers = {each: k for each in found if (k := whole_number(each)) is not None}
    nearest, nameless = by_name, _are_numbers(names)
    for first in () if heads.given and nameless else (0, 1):
        by_index = {each: k - first for each, k in numbers.items() if 0 <= k - first < width}
        if len(by_index) == len(found):
            counted = tuple(str(first + k) for k in range(width))
            reading = f"Labels were taken to count the columns from {first}"
            example = "." if nameless else f", so {first} is {quoted(names[0])}."
            return by_index, counted if nameless else names, reading + example
        nearest = max(nearest, by_index, key=len)
    classes = _distinct(found)
    is_mostly_named = 2 * len(by_name) > len(found) and (heads.given or not nameless)
    if len(classes) == width and not is_mostly_named and not _has_filler(numbers, nearest):
        place = finder(classes)
        by_order = {each: k for each in found if (k := place(each)) is not None}
        assumed = f"The columns were taken to be {listed(classes)}, as in predict_proba."
        return by_order, tuple(classes), assumed if heads.may_be_sorted else None
    if 2 * len(nearest) > len(found):
        stray = next(each for each in found if each not in nearest).strip()
        raise NeedsChoice(
            f"The label {quoted(stray)} has no column: those are for {listed(names)}. Its rows "
            "can be left out, or the columns' classes named.",
            "skip_labels",
            [*_distinct([each for each in found if each not in nearest]), *_distinct(nearest)],
            stray,
            other="classes",
        )
    raise NeedsChoice(
        f"There are {len(classes):,} labels, {listed(classes)}, but {width:,} columns, for "
        f"{listed(names)}. {_SAY_WHICH}",
        "classes",
    )


def _has_filler(numbers: dict[str, int], indices: dict[str, int]) -> bool:
    """Whether the labels are indices but for one far from them, such as PyTorch's −100."""
    others = [k for each, k in numbers.items() if each not in indices]
    return len(others) == 1 and not -1 <= others[0] <= len(numbers) + 1 and len(indices) > 1


def _clearly_better_order(scores: Scores, columns: NDArray[np.intp]) -> list[int]:
    """For each column, the class that it fits best; or nothing, unless that beats the match made.

    The order is chosen on half of a sample, and tested on the other half. Columns are standardised,
    so that a shifted prior does not look like a wrong order.
    """
    width, rows = scores.shape[1], np.flatnonzero(columns != NO_COLUMN)
    size = min(len(rows), _SAMPLE_ROWS, _SAMPLE_CELLS // width)
    if size < _FEWEST_ROWS or width > _MOST_TO_REORDER:
        return []
    random = np.random.default_rng(0)
    rows = np.sort(random.choice(rows, size, replace=False))
    sample, labels = np.array(scores[rows], float), columns[rows]
    if not (finite := np.isfinite(sample)).any():
        return []
    sample[~finite] = sample[finite].min()
    sample /= np.abs(sample).max() or 1
    sample -= sample.mean(axis=1, keepdims=True)  # softmax ignores a row's level
    sample -= sample.mean(axis=0)
    sample /= np.maximum(sample.std(axis=0), np.finfo(float).eps)
    chooses = random.random(size) < 0.5
    fit = np.eye(width) * np.finfo(np.float32).eps  # a class with no rows stays where it is
    np.add.at(fit, labels[chooses], sample[chooses])
    best = linear_sum_assignment(fit, maximize=True)[1]
    tested = np.flatnonzero(~chooses)
    gains = sample[tested, best[labels[tested]]] - sample[tested, labels[tested]]
    is_clear = gains.sum() > _CLEAR * np.sqrt(gains @ gains)
    return np.argsort(best).tolist() if is_clear else []
