"""Figures that explain a verdict: what a wrong map costs, and what is odd about the scores."""

import math
from typing import NamedTuple

import numpy as np

from scoreviz.model.calibration.pool import Block, ScoreCounts
from scoreviz.model.functions import Floats

_FINE_STEP = 2e-4
_STEPS = (2**-7, 2**-8, 2**-10, 2**-11)  # of bfloat16 and float16 below 1
_SATURATED_SHARE = 0.02  # of the rows
_BULK = (0.05, 0.95)  # the quantiles between which scores count as ordinary
_OUTLIER_DISTANCE = 10  # from the bulk, in widths of the bulk
_LEAST_TOP_PERCENTAGE = 5  # scores that never pass this could as well be margins
_STRAY_SHARE = 0.01  # of the rows: any more outside [0, 1], and the scores are no probabilities


class Outliers(NamedTuple):
    rows: int
    extreme: float  # the farthest score


class Saturation(NamedTuple):
    value: int  # 0 or 1
    share: float  # of the rows


class Gap(NamedTuple):
    """The map in use less the best estimate of the truth, in probability."""

    mean: float  # of its size
    largest: float
    bias: float  # its mean: above 0 if the probabilities are too high
    spread: float  # as `bias`, but counted away from ½: above 0 if too extreme


def gap_between(now: Floats, best: Floats, groups: Block) -> Gap:
    """From the two maps' probabilities at the groups."""
    gaps, shares = now - best, groups.rows / groups.rows.sum()
    outward = np.sign(now - 0.5)
    sizes = np.abs(gaps)
    return Gap(*map(float, (shares @ sizes, sizes.max(), shares @ gaps, shares @ (gaps * outward))))


def saturation(pool: ScoreCounts) -> Saturation | None:
    """The end at which many probabilities have rounded to exactly 0 or 1, if there is one."""
    rows, found = pool.unweighted, []
    if not pool.in_unit or len(pool.scores) < 3:
        return None
    for value, end, beside in (0, 0, 1), (1, -1, -2):
        share = float(rows.positives[end] + rows.negatives[end]) / rows.count
        rounded = pool.scores[end] == value and _is_rounding(
            abs(pool.scores[beside] - value), value
        )
        if rounded and share >= _SATURATED_SHARE:
            found.append(Saturation(value, share))
    return max(found, key=lambda each: each.share, default=None)


def _is_rounding(step: float, end: int) -> bool:
    """Whether the step from an end to the next score is a float's, and not one vote of many."""
    return step < _FINE_STEP or (
        end == 1 and any(math.isclose(step, s, rel_tol=0.02) for s in _STEPS)
    )


def outliers(pool: ScoreCounts) -> Outliers | None:
    """The scores far from all the rest, if there are any. A probability is never one."""
    low, high = map(pool.quantile, _BULK)
    reach = _OUTLIER_DISTANCE * (high - low)
    if pool.in_unit or not reach or not (rows := pool.rows_outside(low - reach, high + reach)):
        return None
    extreme = max(pool.scores[0], pool.scores[-1], key=lambda score: abs(score - low))
    return Outliers(rows, float(extreme))


def may_be_percentages(pool: ScoreCounts) -> bool:
    """Whether the scores lie in [0, 100] and reach well above 1."""
    return bool(pool.scores[0] >= 0 and _LEAST_TOP_PERCENTAGE < pool.scores[-1] <= 100)


def strays_from_unit(pool: ScoreCounts) -> int:
    """The rows outside [0, 1], if so few that the scores look like probabilities, or else 0."""
    outside = pool.rows_outside(0, 1)
    return outside if outside <= _STRAY_SHARE * pool.unweighted.count else 0
