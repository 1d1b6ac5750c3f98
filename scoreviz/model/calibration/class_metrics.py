"""Measures a map of K classes out of fold: in all, by confidence, and class by class."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from scoreviz.core.progress import Progress
from scoreviz.model.calibration.class_maps import PRIOR_ROWS, ClassMap, as_block, small_blocks
from scoreviz.model.calibration.comparison import binned_gaps
from scoreviz.model.calibration.counts import Bins, effective_weights
from scoreviz.model.calibration.dataset import Dataset, Indices, Scores
from scoreviz.model.calibration.logistic import FOLDS, split_folds
from scoreviz.model.calibration.result import Candidate, ErrorEstimate
from scoreviz.model.functions import Floats

# The edges of narrow bins of confidence, which can be joined into even bins or on a log-odds scale.
_EDGES = np.union1d(np.arange(1, 200) / 200, expit(np.linspace(-12, 12, 199)))


class Folds(NamedTuple):
    """The rows of a dataset, dealt into folds."""

    scores: Scores
    y: Indices
    weights: Floats  # which add up to the effective number of rows
    rows: tuple[Indices, ...]  # of each fold

    @classmethod
    def of(cls, dataset: Dataset) -> "Folds":
        """Deal the rows at random. Folds balanced by class would flatter the class offsets."""
        ones = np.ones(len(dataset.y), np.uint8)
        weights = effective_weights(ones / 1 if dataset.weights is None else dataset.weights)
        rows = tuple(map(np.flatnonzero, split_folds(ones, np.random.default_rng(0))))
        return cls(np.asarray(dataset.scores), dataset.y, weights, rows)

    def blocks(self, fold: int) -> list[Indices]:
        """Split one fold's rows into small blocks."""
        rows = self.rows[fold]
        return [rows[part] for part in small_blocks(len(rows), self.scores.shape[1])]

    def thinned(self, cells: int) -> "Folds":
        """Keep only about this many scores in the folds, from all parts of the table."""
        step = max(self.scores.size // cells, 1)
        return self._replace(rows=tuple(rows[::step] for rows in self.rows))

    def capped_loss(self, log_true: Floats) -> float:
        """Return the total log loss, to which no row adds more than a probability of 1/nK does."""
        cap = math.log(self.weights.sum() * self.scores.shape[1])
        return float(self.weights @ np.minimum(-log_true, cap))

    def base_rate_loss(self) -> float:
        """Return the capped loss, out of fold, of ignoring the scores."""
        classes, log_true = self.scores.shape[1], np.zeros(len(self.y))
        counts = np.bincount(self.y, self.weights, classes) + PRIOR_ROWS
        for rows in self.rows:
            others = counts - np.bincount(self.y[rows], self.weights[rows], classes)
            log_true[rows] = np.log(others / others.sum())[self.y[rows]]
        return self.capped_loss(log_true)


class ByRow(NamedTuple):
    log_true: Floats  # the logarithm of the probability given to the label
    confidence: Floats  # the largest probability
    right: NDArray[np.bool_]  # whether that is the label's


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassCandidate(Candidate[ClassMap]):
    """A map of K classes. All its figures but `log_loss` are out of fold if it is fitted."""

    accuracy: float
    confidence: float
    by_prediction: Bins  # the right and wrong rows of each predicted class, at its mean confidence
    shares: Floats  # each class's mean probability
    count_variances: Floats  # of each class's count of rows, were the probabilities right


class FittedMap(NamedTuple):
    map: ClassMap  # from all rows
    by_fold: Sequence[ClassMap]  # each from the rows outside one fold
    log_loss: float | None = None  # the mean for `map`, if anything was fitted

    @classmethod
    def fixed(cls, class_map: ClassMap) -> "FittedMap":
        return cls(class_map, [class_map] * FOLDS)


def measure(
    name: str, fitted: FittedMap, folds: Folds, progress: Progress
) -> tuple[ClassCandidate, ByRow]:
    """Put each fold's rows through that fold's map."""
    (count, classes), weights = folds.scores.shape, folds.weights
    log_true, confidence, squares = np.empty((3, count))
    predicted, (totals, squared_totals) = np.empty(count, np.intp), np.zeros((2, classes))
    for fold, class_map in enumerate(fitted.by_fold):
        for rows in folds.blocks(fold):
            progress.check()
            logits = class_map.logits(as_block(folds.scores[rows]))
            true = logits[np.arange(len(rows)), folds.y[rows]]
            predicted[rows] = logits.argmax(axis=1)
            powers = np.exp(logits, out=logits)
            confidence[rows] = top = 1 / powers.sum(axis=1)
            log_true[rows] = true + np.log(top)
            totals += (weights[rows] * top) @ powers
            powers *= powers
            squares[rows] = powers.sum(axis=1) * top**2
            squared_totals += (weights[rows] * top**2) @ powers
    if share := fitted.by_fold[0].even_share:  # too small to matter to any other figure
        log_true = np.logaddexp(log_true + math.log1p(-share), math.log(share / classes))
    right, shares = predicted == folds.y, weights / weights.sum()

    def grouped(places: Indices, size: int) -> Bins:
        sums, hits, misses = (
            np.bincount(places, weights * each, size) for each in (confidence, right, ~right)
        )
        return Bins(sums / np.maximum(hits + misses, np.finfo(float).tiny), hits, misses)

    by_confidence = grouped(_EDGES.searchsorted(confidence, "right"), 0)
    log_loss = -float(shares @ log_true) + 0.0
    candidate = ClassCandidate(
        name=name,
        map=fitted.map,
        log_loss=log_loss if fitted.log_loss is None else fitted.log_loss,
        out_of_fold=None if fitted.log_loss is None else log_loss,
        penalized_log_loss=folds.capped_loss(log_true),
        brier=float(shares @ (squares - 2 * np.exp(log_true) + 1)),
        ece=float(np.abs(binned_gaps(by_confidence)).sum() / weights.sum()),
        accuracy=float(np.average(right, weights=weights)),
        confidence=float(shares @ confidence),
        predicted=by_confidence.select(by_confidence.rows > 0),
        by_prediction=grouped(predicted, classes),
        shares=totals / weights.sum(),
        count_variances=(totals - squared_totals).clip(0),
    )
    return candidate, ByRow(log_true, confidence, right)


def error_against(
    now: ClassCandidate, best: ClassMap, folds: Folds, design_effect: float, progress: Progress
) -> ErrorEstimate:
    """Measure the probability that a map puts on other classes than `best` does, ½ Σ |p − q|."""
    parts = []
    for rows in (rows for fold in range(FOLDS) for rows in folds.blocks(fold)):
        progress.check()
        scores = folds.scores[rows]
        p, q = now.map.probabilities(scores), best.probabilities(scores)
        # The error is the excess on the overrated classes, so it varies as their count does.
        overrated = (q * (p > q)).sum(axis=1)
        apart = np.abs(p - q).sum(axis=1) / 2
        parts.append([folds.weights[rows], apart, overrated * (1 - overrated)])
    weights, apart, variances = np.concatenate(parts, axis=1)
    mean, variance = (np.average(each, weights=weights) for each in (apart, variances))
    count = folds.weights.sum()
    standard_error = math.sqrt((variance + 1 / count) * design_effect / count)
    return ErrorEstimate.of(mean, standard_error, apart.max(), 0, now.confidence - now.accuracy)
