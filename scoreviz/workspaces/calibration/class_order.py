"""Which column of scores belongs to which label. Where that is not clear, the user is asked."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from scoreviz.core.errors import NeedsChoice, quoted, quoted_list
from scoreviz.model.calibration.dataset import Indices, Scores
from scoreviz.workspaces.calibration.column_names import counted
from scoreviz.workspaces.calibration.labels import (
    NO_CLASS,
    Labels,
    are_whole_numbers,
    class_of,
    finder,
    have_usual_names,
    in_order,
    joined_names,
    usual_sign,
    whole_number,
)

_SAMPLE_CELLS = 2_000_000
_SAMPLE_ROWS = 20_000
_FEWEST_ROWS = 20
_MOST_TO_REORDER = 1000  # classes; the work grows with their cube
_STANDARD_ERRORS = 4  # by which another order must fit better
_SAY_WHICH = "Say which label each column is for, in the columns' order."

Places = dict[str, int]  # the column of each spelling of a label


class ClassOrder(NamedTuple):
    y: Indices  # the column of each row's label, or NO_CLASS
    names: tuple[str, ...]  # of the classes, in the columns' order
    notes: tuple[str, ...]


def match_columns(
    scores: Scores,
    labels: Labels,
    heads: Sequence[str],
    classes: Sequence[str] | None,
    skip: Sequence[str],
    *,
    may_be_sorted: bool,
) -> ClassOrder:
    """Match labels to columns by name, or else by position if the scores do not contradict it.

    `heads` are the classes as the columns' names give them, and `classes` as the user does. With
    `may_be_sorted`, columns that are only numbered are in the sorted order of `predict_proba`.
    """
    width = scores.shape[1]
    if classes is not None and (len(classes) != width or len({*classes} - {""}) != width):
        problem = f"There are {width:,} columns of scores, but {len({*classes} - {''}):,} classes"
        raise NeedsChoice(f"{problem} were named. {_SAY_WHICH}", classes=())
    heads = tuple(classes or heads)
    find, skipped = finder(heads), set(map(class_of, skip)) - {None}
    found = [  # a label such as NA is a class if it has a column
        each
        for each in labels.spellings
        if class_of(each) not in skipped and (class_of(each) or find(each) is not None)
    ]
    places, names, note = _places(found, heads, is_given=classes is not None)
    y = labels.lookup(places.get)
    spelt = list(names)
    for label, column in places.items():
        spelt[column] = _spelt(label) if whole_number(label) is not None else names[column]
    # One of two words may well be the negative class, so their order must earn its place.
    is_doubtful = width == 2 and bool(note) and heads != counted(2)
    order = _better_order(scores, y, 0 if is_doubtful else _STANDARD_ERRORS)
    better = [spelt[k] for k in order or range(width)]
    if note is None and not (may_be_sorted and are_whole_numbers(heads)):
        raise NeedsChoice(
            f"The labels are {quoted_list(names)}, but the columns are for {quoted_list(heads)}. "
            f"{_SAY_WHICH} The order suggested is "
            f"{'the one that fits the scores best' if order else 'the sorted one'}.",
            classes=[joined_names(better)],
        )
    if note and classes is None and len(set(places.values())) == 2 < width:
        raise NeedsChoice(
            f"The labels are only {quoted_list(_distinct(found))}, but the columns are for "
            f"{quoted_list(heads)}. Say that the labels count the columns, or choose one score.",
            classes=[joined_names(names)],
            score=(),
        )
    if order and classes is None and (note != "" or are_whole_numbers(names)):
        raise NeedsChoice(
            f"The scores do not fit the labels {quoted_list(spelt)} in that order, and fit "
            f"{quoted_list(better)} far better. {_SAY_WHICH}",
            classes=[joined_names(better)],
        )
    if note is None:
        note = f"The columns were taken to be {quoted_list(names)}, as in predict_proba."
    notes = [note] if note else []
    if moved := [names[k] for k, label in enumerate(order) if k != label]:
        notes.append(
            f"The columns of {quoted_list(moved)} would fit the labels far better if they "
            "changed places."
        )
    return ClassOrder(y, names, tuple(notes))


def _spelt(label: str) -> str:
    """Return a word as it was written, and a number or a truth value in its one spelling."""
    name = class_of(label) or label
    return name if whole_number(name) is not None or name in ("true", "false") else label.strip()


def _distinct(labels: Sequence[str]) -> list[str]:
    return in_order({class_of(each) or each: _spelt(each) for each in reversed(labels)}.values())


def _places(
    found: list[str], heads: tuple[str, ...], *, is_given: bool
) -> tuple[Places, tuple[str, ...], str | None]:
    """Return each label's column, the classes' names, and what was assumed: None if only sorted."""
    width, find, classes = len(heads), finder(heads), _distinct(found)
    by_name = {each: k for each in found if (k := find(each)) is not None}
    if len(by_name) == len(found):
        return by_name, heads, ""
    signs = list(map(usual_sign, heads))
    if have_usual_names(heads) and have_usual_names(classes):
        names = sorted(classes, key=usual_sign, reverse=signs[0] > 0)
        return {each: signs.index(usual_sign(each)) for each in found}, tuple(names), ""
    numbers = {each: k for each in found if (k := whole_number(each)) is not None}
    nearest, are_numbered = by_name, are_whole_numbers(heads)
    for first in () if is_given and are_numbered else (0, 1):
        by_index = {each: k - first for each, k in numbers.items() if 0 <= k - first < width}
        if len(by_index) == len(found):
            note = f"Labels were taken to count the columns from {first}"
            if are_numbered:
                return by_index, tuple(str(first + k) for k in range(width)), f"{note}."
            return by_index, heads, f"{note}, so {first} is {quoted(heads[0])}."
        nearest = max(nearest, by_index, key=len)
    strays = _distinct([each for each in found if each not in nearest])
    is_mostly_named = 2 * len(by_name) > len(found) and (is_given or not are_numbered)
    is_filler = len(strays) == 1 and abs(whole_number(strays[0]) or 0) > width + 1  # as -100 is
    if len(classes) == width and not is_mostly_named and not (is_filler and len(nearest) > 1):
        place = finder(classes)
        return {each: place(each) or 0 for each in found}, tuple(classes), None
    if 2 * len(nearest) > len(found):
        raise NeedsChoice(
            f"The label {quoted_list(strays)} has no column: those are for {quoted_list(heads)}. "
            "Its rows can be left out, or the columns' classes named.",
            skip_labels=strays,
            classes=(),
        )
    problem = f"There are {len(classes):,} labels, {quoted_list(classes)}, but {width:,} columns"
    if len(classes) > width:
        raise NeedsChoice(f"{problem}. Choose other scores or another label.", score=(), label=())
    raise NeedsChoice(f"{problem}, for {quoted_list(heads)}. {_SAY_WHICH}", classes=())


def _better_order(scores: Scores, y: Indices, standard_errors: float) -> list[int]:
    """Return the class that each column fits best, or nothing unless that beats the match made.

    The order is chosen on half of a sample and tested on the other half. Columns are standardised,
    so that a shifted prior does not look like a wrong order.
    """
    width = scores.shape[1]
    step = max(len(y) // min(_SAMPLE_ROWS, _SAMPLE_CELLS // width), 1)
    rows = np.flatnonzero(y[::step] != NO_CLASS) * step
    if len(rows) < _FEWEST_ROWS or width > _MOST_TO_REORDER:
        return []
    sample, labels = np.array(scores[rows], float), y[rows]
    if not (finite := np.isfinite(sample)).any():
        return []
    lowest = sample[finite].min()
    sample = np.nan_to_num(sample, nan=lowest, neginf=lowest, posinf=sample[finite].max())
    sample /= np.abs(sample).max() or 1
    sample -= sample.mean(axis=1, keepdims=True)  # softmax ignores a row's level
    sample -= sample.mean(axis=0)
    sample /= np.maximum(sample.std(axis=0), np.finfo(float).eps)
    chooses = np.random.default_rng(0).random(len(rows)) < 0.5
    fit = np.eye(width) * np.finfo(np.float32).eps  # a class with no rows stays where it is
    np.add.at(fit, labels[chooses], sample[chooses])
    best = linear_sum_assignment(fit, maximize=True)[1]
    tested = np.flatnonzero(~chooses)
    gains = sample[tested, best[labels[tested]]] - sample[tested, labels[tested]]
    is_better = gains.sum() > standard_errors * np.sqrt(gains @ gains)
    return np.argsort(best).tolist() if is_better else []
