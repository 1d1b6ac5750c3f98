"""Figures that explain a verdict: what a wrong map costs, and what is odd about the scores."""

import math
from typing import NamedTuple

import numpy as np

from scoreviz.check.pool import Pool
from scoreviz.check.verdict import Verdict

_HABITS = ("identity", "logistic", "exponential")  # what people apply unasked, likeliest first
_BULK = (0.05, 0.95)  # the quantiles between which scores count as ordinary
_OUTLIER_DISTANCE = 10  # from the bulk, in widths of the bulk
_LEAST_TOP_PERCENTAGE = 5  # scores that never pass this could as well be margins
_STRAY_SHARE = 0.01  # of the rows: any more outside [0, 1], and the scores are no probabilities


class Cost(NamedTuple):
    """What using one map in place of the advised one does."""

    largest_move: float  # of a probability
    loss_ratio: float | None  # None if the advised map's own log loss is infinite


class Outliers(NamedTuple):
    rows: int
    extreme: float  # the farthest score


def habitual_map(verdict: Verdict) -> str:
    """The name of the likeliest map to be in use, other than the advised one."""
    return next(name for name in _HABITS if name in verdict.candidates and name != verdict.advised)


def cost_of(verdict: Verdict, name: str) -> Cost:
    """The named map beside the advised one. Raises InputError if either does not exist."""
    right, wrong = verdict.candidate(None), verdict.candidate(name)
    scores = verdict.groups.scores
    move = float(np.abs(wrong.map.probability(scores) - right.map.probability(scores)).max())
    return Cost(move, wrong.log_loss / right.log_loss if math.isfinite(right.log_loss) else None)


def outliers(pool: Pool) -> Outliers | None:
    """The scores far from all the rest, if there are any. A probability is never one."""
    low, high = map(pool.quantile, _BULK)
    reach = _OUTLIER_DISTANCE * (high - low)
    if pool.in_unit or not reach or not (rows := pool.rows_outside(low - reach, high + reach)):
        return None
    extreme = max(pool.scores[0], pool.scores[-1], key=lambda score: abs(score - low))
    return Outliers(rows, float(extreme))


def may_be_percentages(pool: Pool) -> bool:
    """Whether the scores lie in [0, 100] and reach well above 1."""
    return bool(pool.scores[0] >= 0 and _LEAST_TOP_PERCENTAGE < pool.scores[-1] <= 100)


def strays_from_unit(pool: Pool) -> int:
    """The rows outside [0, 1], if so few that the scores look like probabilities, or else 0."""
    outside = pool.rows_outside(0, 1)
    return outside if outside <= _STRAY_SHARE * pool.count else 0
