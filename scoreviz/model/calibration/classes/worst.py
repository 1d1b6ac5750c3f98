"""The numbers behind the pictures, and the classes that the map in use gets most wrong."""

from typing import NamedTuple

import numpy as np

from scoreviz.model.calibration.classes.scoring import Scored
from scoreviz.model.calibration.classes.verdict import ClassVerdict
from scoreviz.model.calibration.pool import Block
from scoreviz.model.calibration.reliability import (
    Z_FOR_95_PERCENT,
    Estimate,
    crowds_the_corners,
    frequencies,
    reliability_of,
)
from scoreviz.model.functions import Floats


class Excess(NamedTuple):
    """What is reported less what is seen, with a 95% interval. NaN where nothing is seen."""

    value: Floats
    low: Floats
    high: Floats


def worst_predictions(verdict: ClassVerdict, count: int) -> list[int]:
    """The predicted classes whose confidence is furthest from their accuracy, worst first."""
    groups = verdict.in_use.scored.by_prediction
    expected = groups.rows * groups.scores
    order = _by_surprise(groups.positives - expected, expected * (1 - groups.scores))
    return [k for k in order if groups.rows[k]][:count]


def worst_shares(verdict: ClassVerdict, count: int) -> list[int]:
    """The classes whose mean probability is furthest from their share of rows, worst first."""
    now = verdict.in_use.scored
    errors = verdict.counts - verdict.effective_rows * now.shares
    return _by_surprise(errors, now.count_variances)[:count]


def _by_surprise(errors: Floats, variances: Floats) -> list[int]:
    """A row is added to each variance, so that a single mishap does not lead."""
    surprise = np.abs(errors) / np.sqrt(variances + 1)
    return [int(k) for k in np.argsort(-surprise, kind="stable")]


def confidence_excess(scored: Scored, classes: list[int]) -> Excess:
    """Confidence less accuracy, in the rows where each of these classes is predicted."""
    groups = Block(*(each[classes] for each in scored.by_prediction))
    with np.errstate(invalid="ignore", divide="ignore"):
        confidence, accuracy, low, high = frequencies(groups)
    return Excess(confidence - accuracy, confidence - high, confidence - low)


def share_excess(verdict: ClassVerdict, scored: Scored, classes: list[int]) -> Excess:
    """Each of these classes' mean probability, less its share of the rows."""
    rows = verdict.effective_rows
    value = scored.shares[classes] - verdict.counts[classes] / rows
    half = Z_FOR_95_PERCENT * np.sqrt(scored.count_variances[classes]) / rows
    return Excess(value, value - half, value + half)


def wants_log_odds(verdict: ClassVerdict) -> bool:
    """Whether plain axes would hide the rows, because nearly all are very confident."""
    groups = verdict.in_use.scored.by_confidence
    return crowds_the_corners(groups) and bool(groups.positives.any() and groups.negatives.any())


def top_class_reliability(scored: Scored, *, log_odds: bool) -> Estimate:
    """How often the likeliest class is right, against its probability."""
    groups = scored.by_log_odds if log_odds else scored.by_confidence
    held = Block(*(each[groups.rows > 0] for each in groups))
    return reliability_of(held, 0.5 / held.rows.sum(), log_odds=log_odds)
