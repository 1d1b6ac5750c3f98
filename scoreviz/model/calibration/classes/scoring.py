"""How well a map does on the rows: in all, by confidence, and class by class."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from scoreviz.core.progress import Progress
from scoreviz.model.calibration.classes.folds import Folds
from scoreviz.model.calibration.classes.maps import ClassMap
from scoreviz.model.calibration.pool import Block
from scoreviz.model.functions import Floats

_GROUPS, _ECE_BINS = 200, 10
_LOG_ODDS_EDGES = expit(np.linspace(-12, 12, _GROUPS - 1))
PRIOR_ROWS = 0.5  # Jeffreys's: so that what was never seen keeps some probability


class ByRow(NamedTuple):
    log_true: Floats  # the logarithm of the probability given to the label
    confidence: Floats  # the largest probability
    right: NDArray[np.bool_]  # whether that is the label's


class Scored(NamedTuple):
    """Means and counts are weighted."""

    log_loss: float
    capped_loss: float  # the total, to which no row adds more than one of probability 1/nK
    brier: float
    accuracy: float
    confidence: float
    ece: float
    by_confidence: Block  # the rows that are right and wrong, in narrow even bins
    by_log_odds: Block  # the same in bins that are even in log-odds
    by_prediction: Block  # the same for each predicted class, at its mean confidence
    shares: Floats  # each class's mean probability
    count_variances: Floats  # of each class's count of rows, were the probabilities right


def capped_total(log_true: Floats, weights: Floats, classes: int) -> float:
    return -float(weights @ np.maximum(log_true, -math.log(weights.sum() * classes)))


def base_rate_loss(dealt: Folds) -> float:
    """The capped loss, out of fold, of ignoring the scores."""
    classes, log_true = dealt.scores.shape[1], np.zeros(len(dealt.labels))
    counts = np.bincount(dealt.labels, dealt.weights, classes) + PRIOR_ROWS
    for rows in (np.concatenate(fold) for fold in dealt.folds if fold):
        others = counts - np.bincount(dealt.labels[rows], dealt.weights[rows], classes)
        log_true[rows] = np.log(others / others.sum())[dealt.labels[rows]]
    return capped_total(log_true, dealt.weights, classes)


def score(dealt: Folds, by_fold: Sequence[ClassMap], progress: Progress) -> tuple[Scored, ByRow]:
    """Each fold's rows go through that fold's map."""
    (count, classes), weights, share = dealt.scores.shape, dealt.weights, by_fold[0].even_share
    log_true, confidence, squares = np.empty((3, count))
    predicted, (totals, squared_totals) = np.empty(count, np.intp), np.zeros((2, classes))
    for done, (fold, class_map) in enumerate(zip(dealt.folds, by_fold, strict=True)):
        progress.reach(done / len(by_fold))
        for rows in fold:
            progress.check()
            logits = class_map.logits(dealt.block(rows))
            true = logits[np.arange(len(rows)), dealt.labels[rows]]
            predicted[rows] = logits.argmax(axis=1)
            powers = np.exp(logits, out=logits)
            confidence[rows] = top = 1 / powers.sum(axis=1)
            log_true[rows] = true + np.log(top)
            totals += (weights[rows] * top) @ powers
            powers *= powers
            squares[rows] = powers.sum(axis=1) * top**2
            squared_totals += (weights[rows] * top**2) @ powers
    if share:  # too small to matter to any other figure
        log_true = np.logaddexp(log_true + math.log1p(-share), math.log(share / classes))
    by_row, shares = ByRow(log_true, confidence, predicted == dealt.labels), weights / weights.sum()
    places = np.minimum(confidence * _GROUPS, _GROUPS - 1).astype(int)
    groups = _grouped(by_row, weights, places, _GROUPS)
    gaps = (groups.scores * groups.rows - groups.positives).reshape(_ECE_BINS, -1).sum(axis=1)
    scored = Scored(
        log_loss=-float(shares @ log_true) + 0.0,
        capped_loss=capped_total(log_true, weights, classes),
        brier=float(shares @ (squares - 2 * np.exp(log_true) + 1)),
        accuracy=float(np.average(by_row.right, weights=weights)),
        confidence=float(shares @ confidence),
        ece=float(np.abs(gaps).sum() / weights.sum()),
        by_confidence=groups,
        by_log_odds=_grouped(by_row, weights, _LOG_ODDS_EDGES.searchsorted(confidence), _GROUPS),
        by_prediction=_grouped(by_row, weights, predicted, classes),
        shares=totals / weights.sum(),
        count_variances=(totals - squared_totals).clip(0),
    )
    return scored, by_row


def _grouped(by_row: ByRow, weights: Floats, places: NDArray[np.intp], count: int) -> Block:
    sums, right, wrong = (
        np.asarray(np.bincount(places, weights * each, count), float)
        for each in (by_row.confidence, by_row.right, ~by_row.right)
    )
    return Block(sums / np.maximum(right + wrong, np.finfo(float).tiny), right, wrong)


def distances(
    dealt: Folds, one: ClassMap, other: ClassMap, progress: Progress
) -> tuple[float, float]:
    """The probability that the maps place differently in a row: its mean, and its largest."""
    total, weight, largest = 0.0, 0.0, 0.0
    for rows in dealt.blocks:
        progress.check()
        block = dealt.block(rows)
        apart = np.abs(one.of_block(block) - other.of_block(block)).sum(axis=1) / 2
        total, weight = total + dealt.weights[rows] @ apart, weight + dealt.weights[rows].sum()
        largest = max(largest, apart.max())
    return float(total / weight), float(largest)
