"""The held-out rows that a check judges, whether they came from a file or from arrays."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp, softmax

from scoreviz.model.functions import Floats

Scores = NDArray[np.floating[Any]]
Indices = NDArray[np.integer[Any]]

ROUNDING = 1e-3  # how far rounding may carry a probability outside [0, 1]; float16 steps by 0.00098
THE_REST = "the rest"  # the name of the negative class, if it is several classes
TOP_CLASS_NAMES = ("wrong", "right")
_SUM_SLACK = 0.0055  # for each of a row's probabilities, which may be rounded to two decimals
_MOST_SUM_SLACK = 0.05


@dataclass(frozen=True, eq=False)
class Dataset:
    """Scores with their true classes. Rows that cannot be used have already been left out.

    Attributes
    ----------
    scores : ndarray of shape (n,) or (n, K)
        The positive class's score as float64, or a score of any float type for each of K > 2
        classes. None is NaN. A score of -inf or +inf is a probability of 0 or 1. The array may be
        the caller's own or a read-only memory map, so it must not be changed.
    y : ndarray of shape (n,)
        Each row's true class as an index into `class_names`, in a small integer type.
    class_names : tuple of str
        The negative and the positive class, or the class of each column of `scores`.
    weights : ndarray of shape (n,), optional
        Each row's weight, which is above 0.
    skipped : int
        The number of rows that were left out.
    notes : tuple of str
        Sentences on what was left out or assumed.
    column_classes : tuple of str
        If the one score was taken from a score for each class, the class of each of those columns.
    from_logits : bool
        Whether those columns were logits, so that the score is the positive class's log-odds.
    top_class_of : tuple of str
        If a row is positive when its predicted class is right, the classes that were predicted.
    """

    scores: Scores
    y: Indices
    class_names: tuple[str, ...]
    weights: Floats | None = None
    skipped: int = 0
    notes: tuple[str, ...] = ()
    column_classes: tuple[str, ...] = ()
    from_logits: bool = False
    top_class_of: tuple[str, ...] = ()

    @property
    def is_binary(self) -> bool:
        return self.scores.ndim == 1

    @property
    def positive(self) -> str | None:
        """The name of the positive class, or None if no one class is positive."""
        return (self.class_names[1] or None) if self.is_binary and not self.top_class_of else None

    def against_rest(self, column: int) -> "Dataset":
        """Return the two-class view of one column's class against all the others."""
        logits = not are_probabilities(self.scores)
        scores = log_odds(self.scores, column) if logits else self.scores[:, column].astype(float)
        others = self.class_names[:column] + self.class_names[column + 1 :]
        return replace(
            self,
            scores=scores,
            y=(self.y == column).view(np.uint8),
            class_names=(others[0] if len(others) == 1 else THE_REST, self.class_names[column]),
            column_classes=self.class_names,
            from_logits=logits,
        )

    def top_class(self, confidence: Floats, predicted: Indices) -> "Dataset":
        """Return the two-class view in which a row is positive if its predicted class is right."""
        return replace(
            self,
            scores=confidence,
            y=(self.y == predicted).view(np.uint8),
            class_names=TOP_CLASS_NAMES,
            top_class_of=self.class_names,
        )


def row_blocks(scores: Scores, cells: int = 1_000_000) -> Iterator[slice]:
    """Split the rows into slices of about this many scores, which are cheap to copy."""
    size = max(cells * len(scores) // max(scores.size, 1), 1)
    return (slice(start, start + size) for start in range(0, len(scores), size))


def are_probabilities(scores: Scores) -> bool:
    """Return whether every score that is not missing lies in [0, 1], but for rounding."""
    blocks = (scores[rows] for rows in row_blocks(scores))
    return not any(((block < -ROUNDING) | (block > 1 + ROUNDING)).any() for block in blocks)


def log_odds(logits: Scores, column: int) -> Floats:
    """Return one class's log-odds against the rest under softmax, or NaN where it has none."""
    odds = np.empty(len(logits))
    for rows in row_blocks(logits):
        block = np.array(logits[rows], float)
        own, block[:, column] = block[:, column].copy(), -np.inf
        rest = block[:, 1 - column] if block.shape[1] == 2 else logsumexp(block, axis=1)
        with np.errstate(invalid="ignore"):  # the difference of two infinities is missing
            odds[rows] = own - rest
    return odds


def are_distributions(scores: Scores) -> bool:
    """Return whether the rows, of two columns or more, are probabilities that add up to 1."""
    slack = min(_SUM_SLACK * scores.shape[1], _MOST_SUM_SLACK)
    misses = (np.abs(scores[rows].sum(axis=1, dtype=float) - 1) for rows in row_blocks(scores))
    is_off = (bool((each > slack).any()) for each in misses)
    return scores.shape[1] > 1 and are_probabilities(scores) and not any(is_off)


def share_rest(scores: Scores, column: int, probability: Floats, from_logits: bool) -> Floats:
    """Return rows that add up to 1, in which one column's class has this probability.

    The other classes share the remainder in the proportions that `scores` gives them, or evenly
    where it rules all of them out.
    """
    others = np.delete(scores, column, axis=1).astype(float)
    if from_logits:
        others = softmax(others.clip(-1e300, 1e300), axis=1)
    others[~others.any(axis=1)] = 1
    others = others / others.sum(axis=1, keepdims=True) * (1 - probability[:, None])
    rows: Floats = np.insert(others, column, probability, axis=1)
    rows[np.isnan(rows).any(axis=1)] = np.nan
    return rows
