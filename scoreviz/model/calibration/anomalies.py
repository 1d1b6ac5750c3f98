"""Finds what is odd about two-class scores, whatever map reads them."""

import math
from typing import NamedTuple

from scoreviz.model.calibration.counts import ScoreCounts

_FINE_STEP = 2e-4
_STEPS_BELOW_ONE = (2**-7, 2**-8, 2**-10, 2**-11)  # of bfloat16 and float16
_SATURATED_SHARE = 0.02  # of the rows
_BULK = (0.05, 0.95)  # the quantiles between which scores count as ordinary
_OUTLIER_DISTANCE = 10  # from the bulk, in widths of the bulk
_MIN_TOP_PERCENTAGE = 5  # scores that never pass this could as well be margins
_STRAY_SHARE = 0.01  # of the rows: any more outside [0, 1], and the scores are no probabilities


class Outliers(NamedTuple):
    rows: int
    extreme: float  # the farthest score


class Saturation(NamedTuple):
    value: int  # 0 or 1
    share: float  # of the rows


def saturation(counts: ScoreCounts) -> Saturation | None:
    """Return the end at which many probabilities have rounded to exactly 0 or 1, if any."""
    if not counts.in_unit or len(counts.scores) < 3:
        return None
    rows, found = counts.unweighted, []
    for value, end, beside in (0, 0, 1), (1, -1, -2):
        share = float(rows.positives[end] + rows.negatives[end]) / rows.count
        # The step to the next score must be a float's, and not one vote of many.
        step = abs(counts.scores[beside] - value)
        coarse = value == 1 and any(math.isclose(step, s, rel_tol=0.02) for s in _STEPS_BELOW_ONE)
        if counts.scores[end] == value and (step < _FINE_STEP or coarse):
            found.append(Saturation(value, share))
    return max(
        (e for e in found if e.share >= _SATURATED_SHARE), key=lambda e: e.share, default=None
    )


def outliers(counts: ScoreCounts) -> Outliers | None:
    """Return the finite scores that are far from the rest. A probability is never one."""
    least, low, high, most = map(counts.quantile, (0, *_BULK, 1))
    reach = _OUTLIER_DISTANCE * (high - low)
    if counts.in_unit or not reach:
        return None
    rows = _rows_between(counts, least, most)
    rows -= _rows_between(counts, max(low - reach, least), min(high + reach, most))
    extreme = max(least, most, key=lambda score: abs(score - low))
    return Outliers(rows, extreme) if rows else None


def may_be_percentages(counts: ScoreCounts) -> bool:
    """Return whether the scores lie in [0, 100] and reach well above 1."""
    return bool(counts.scores[0] >= 0 and _MIN_TOP_PERCENTAGE < counts.scores[-1] <= 100)


def strays_from_unit(counts: ScoreCounts) -> int:
    """Count the rows outside [0, 1] if so few that the scores look like probabilities."""
    outside = int(counts.unweighted.count) - _rows_between(counts, 0, 1)
    return outside if outside <= _STRAY_SHARE * counts.unweighted.count else 0


def _rows_between(counts: ScoreCounts, low: float, high: float) -> int:
    scores = counts.scores
    return counts.rows_in(slice(scores.searchsorted(low), scores.searchsorted(high, "right")))
