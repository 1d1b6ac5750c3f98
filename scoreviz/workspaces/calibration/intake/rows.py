"""The rows to judge: of all classes, of one against the rest, or of the predicted class."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp

from scoreviz.core.errors import InputError, quoted
from scoreviz.model.calibration.classes.rows import ClassRows, Scores
from scoreviz.model.calibration.pool import LARGEST_SCORE, Rows
from scoreviz.model.calibration.validation import HAIR, count_rows, weight_notes
from scoreviz.model.functions import Floats
from scoreviz.workspaces.calibration.intake.labels import NeedsChoice, class_of, positive_class
from scoreviz.workspaces.calibration.intake.matching import NO_COLUMN, Match
from scoreviz.workspaces.calibration.intake.spellings import (
    MOST_CLASSES,
    Labels,
    class_named,
    finder,
    listed,
)

MOST_CELLS = 100_000_000
_NEGATIVES_LISTED = 30
_BLOCK_CELLS = 1_000_000

Mask = NDArray[np.bool_]


class TopClass(NamedTuple):
    """Of a model that gives only its predicted class, and its confidence in that."""

    classes: int
    accuracy: float
    confidence: float


def check_cells(rows: int, classes: int) -> None:
    if classes > MOST_CLASSES:
        raise InputError(f"There are {classes:,} classes, and the limit is {MOST_CLASSES:,}.")
    if rows * classes > MOST_CELLS:
        raise InputError(
            f"{rows:,} rows of {classes:,} classes are over the limit of {MOST_CELLS:,} scores. "
            f"Take a random {MOST_CELLS // classes:,} of the rows."
        )


def as_scores(numbers: NDArray[Any]) -> Scores:
    """Floats are not copied."""
    return numbers if numbers.dtype.kind == "f" else numbers.astype(float)


def blocks(scores: Scores) -> list[slice]:
    size = max(_BLOCK_CELLS // scores.shape[1], 1)
    return [slice(start, start + size) for start in range(0, len(scores), size)]


def _skip_notes(labels: Labels, skip: Collection[str]) -> list[str]:
    counts = dict.fromkeys(filter(None, map(class_of, skip)), 0)
    for spelling, count in zip(labels.spellings, labels.counts().tolist(), strict=True):
        if (name := class_of(spelling)) and name in counts:
            counts[name] += count
    return [f"Left out {count_rows(n)} labelled {quoted(name)}." for name, n in counts.items()]


def _largest_scores(scores: Scores) -> Floats:
    """Of each row; NaN if one is missing. A score past the limit is refused."""
    largest = np.empty(len(scores))
    for rows in blocks(scores):
        block = scores[rows]
        largest[rows] = block.max(axis=1)
        if float(np.finfo(block.dtype).max) > LARGEST_SCORE:
            for huge in block[(np.abs(block) > LARGEST_SCORE) & np.isfinite(block)][:1]:
                raise InputError(f"The score {huge:g} is beyond ±{LARGEST_SCORE:g}.")
    return largest


def class_rows(
    scores: Scores, labels: Labels, match: Match, weights: Floats | None, skip: Collection[str] = ()
) -> ClassRows:
    """The scores are copied only if rows must be left out."""
    largest, notes = _largest_scores(scores), [*match.notes, *_skip_notes(labels, skip)]
    find = finder(match.names)
    if modelled := [each for each in skip if find(each) is not None]:
        notes.append(f"The model still gives {listed(modelled)} a share, which now looks too high.")
    keep = (match.columns != NO_COLUMN) & ~np.isnan(largest)
    if infinite := int((keep & np.isinf(largest)).sum()):
        notes.append(f"Left out {count_rows(infinite)} with a score of +∞, or only of −∞.")
    keep &= np.isfinite(largest)
    if weights is not None:
        notes += weight_notes([weights[keep]])
        keep &= weights > 0
    if not keep.any():
        raise InputError("No row has both a label and a score for every class.")
    kept = slice(None) if keep.all() else keep
    return ClassRows(
        scores[kept],
        match.columns[kept],
        match.names,
        None if weights is None else weights[kept],
        int((~keep).sum()),
        tuple(notes),
    )


def _split(scores: Floats, known: Mask, positive: Mask, weights: Floats | None) -> Rows:
    known = known & ~np.isnan(scores)
    ones, zeros = known & positive, known & ~positive
    both = None if weights is None else (weights[ones], weights[zeros])
    return Rows(scores[ones], scores[zeros], int((~known).sum()), (), both)


def _rest_note(positive: str, rest: list[str]) -> str:
    negative = listed(rest, _NEGATIVES_LISTED)
    return f"{quoted(positive)} was judged against the rest: {negative} counted as negative."


def _not_among(wanted: object, classes: Collection[str]) -> NeedsChoice:
    problem = f"The labels are {listed(list(classes))}, so none is {quoted(str(wanted))}."
    return NeedsChoice(problem, "positive", classes)


def one_against_rest(
    scores: Floats,
    labels: Labels,
    wanted: object,
    weights: Floats | None,
    skip: Collection[str] = (),
) -> tuple[Rows, str]:
    """For the score of one class. Also gives that class."""
    skipped = set(map(class_of, skip))
    classes = [name for name in labels.classes if name not in skipped]
    if (place := finder(classes)(str(wanted))) is None:
        raise _not_among(wanted, classes)
    positive = classes[place]
    rows = _split(scores, labels.rows_with(set(classes)), labels.rows_with({positive}), weights)
    rest = [name for name in classes if name != positive]
    return rows._replace(notes=(_rest_note(positive, rest), *_skip_notes(labels, skip))), positive


def are_probabilities(scores: Scores) -> bool:
    return all(scores[r].min() >= -HAIR and scores[r].max() <= 1 + HAIR for r in blocks(scores))


def log_odds_of(scores: Scores, column: int) -> Floats:
    """Of one class against the rest, under softmax. NaN where a score is missing."""
    odds = np.empty(len(scores))
    for rows in blocks(scores):
        block = np.array(scores[rows], float)
        own, block[:, column] = block[:, column].copy(), -np.inf
        with np.errstate(invalid="ignore"):  # ∞ − ∞ is a missing score
            odds[rows] = own - logsumexp(block, axis=1)
    return odds


def positive_column(wanted: object, labels: Labels, match: Match) -> int | None:
    """As the labels or the columns name it. Of just two classes, one must be positive."""
    if wanted is None and len(match.names) > 2:
        return None
    if wanted is None:
        wanted = positive_class([class_of(name) or name for name in match.names])
    if (column := finder(match.names)(str(wanted))) is not None:
        return column
    columns = match.columns[labels.rows_with({class_of(wanted)} - {None})]
    if not len(columns) or columns[0] == NO_COLUMN:
        raise _not_among(wanted, match.names)
    return int(columns[0])


def column_against_rest(rows: ClassRows, column: int) -> tuple[Rows, bool]:
    """Also gives whether the scores were logits, of which the class's log-odds were taken."""
    logits, name = not are_probabilities(rows.scores), rows.names[column]
    scores = log_odds_of(rows.scores, column) if logits else rows.scores[:, column].astype(float)
    found = _split(scores, np.ones(len(scores), bool), rows.labels == column, rows.weights)
    rest = [rows.names[k] for k in np.unique(rows.labels) if k != column]
    note = _rest_note(name, rest) if rest else ""
    note += " Its score is its log-odds under softmax." if logits else ""
    notes = tuple(filter(None, (note.strip(), *rows.notes)))
    return found._replace(skipped=rows.skipped, notes=notes), logits


def top_class_rows(
    confidence: Floats,
    labels: Labels,
    predicted: Labels,
    weights: Floats | None,
    skip: Collection[str] = (),
) -> tuple[Rows, tuple[str, ...]]:
    """A row is positive if its predicted class is right. Also gives the classes."""
    skipped = set(map(class_of, skip))
    classes = [name for name in labels.classes if name not in skipped]
    find = finder(classes)

    def places(column: Labels) -> NDArray[np.intp]:
        found = [find(each) if class_named(each) else None for each in column.spellings]
        return np.array([NO_COLUMN if k is None else k for k in found], np.intp)[column.codes]

    true, said = places(labels), places(predicted)
    has_prediction = predicted.rows_with(set(predicted.classes))
    strangers = [name for name in predicted.classes if find(name) is None and name not in skipped]
    if 2 * (said != NO_COLUMN).sum() < has_prediction.sum():
        raise InputError(
            f"The predicted classes are {listed(predicted.classes)}, but the labels are "
            f"{listed(classes)}. Both must name the classes in the same way."
        )
    rows = _split(confidence, (true != NO_COLUMN) & has_prediction, true == said, weights)
    notes = (
        [f"No row is labelled {listed(strangers)}, though that is predicted."] if strangers else []
    )
    return rows._replace(notes=(*notes, *_skip_notes(labels, skip))), tuple(classes)


def top_class_of(rows: Rows, classes: int) -> TopClass:
    """From the usable rows, of which there is at least one."""
    scores = np.concatenate([rows.positive, rows.negative])
    weights = np.concatenate(rows.weights) if rows.weights else None
    right = np.arange(len(scores)) < len(rows.positive)
    return TopClass(classes, *(float(np.average(x, weights=weights)) for x in (right, scores)))
