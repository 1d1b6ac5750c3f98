"""Finds what is odd about two-class scores, and any simple cause of their miscalibration."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from scoreviz.model.calibration.comparison import PENALTIES, BinaryCandidate
from scoreviz.model.calibration.counts import Bins, ScoreCounts
from scoreviz.model.calibration.logistic import fit_offset, fit_platt, fit_scale
from scoreviz.model.calibration.maps import Axis
from scoreviz.model.calibration.named_links import CATALOGUE, NAMED
from scoreviz.model.calibration.result import Cause
from scoreviz.model.calibration.rule import MARGIN
from scoreviz.model.functions import Floats

_FINE_STEP = 2e-4
_STEPS_BELOW_ONE = (2**-7, 2**-8, 2**-10, 2**-11)  # of bfloat16 and float16
_SATURATED_SHARE = 0.02  # of the rows
_BULK = (0.05, 0.95)  # the quantiles between which scores count as ordinary
_OUTLIER_DISTANCE = 10  # from the bulk, in widths of the bulk
_MIN_TOP_PERCENTAGE = 5  # scores that never pass this could as well be margins
_STRAY_SHARE = 0.01  # of the rows: any more outside [0, 1], and the scores are no probabilities
_EXPLAINED = 0.85  # the share of the excess loss that a cause must account for
_MAX_REMAINDER = 0.03  # of the loss: past this the cause is not the whole story
_SATURATED_CAUSE = 0.1  # the share of the rows from which saturation comes before other causes
_NEAR_A_HALF = (0.42, 0.6)  # temperatures
# Some line fits nearly any rising curve, so only one that training could have caused is a cause.
_MAX_ODDS, _MAX_ODDS_WITH_SLOPE, _MAX_TEMPERATURE_WITH_ODDS = 1e4, 20, 5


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
        is_rounded = counts.scores[end] == value and (step < _FINE_STEP or coarse)
        if is_rounded and share >= _SATURATED_SHARE:
            found.append(Saturation(value, share))
    return max(found, key=lambda each: each.share, default=None)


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


def likely_cause(
    counts: ScoreCounts,
    groups: Bins,
    in_use: BinaryCandidate,
    candidates: dict[str, BinaryCandidate],
    links: list[str],
) -> Cause | None:
    """Find the simplest change to the map in use that removes most of its excess loss."""
    stuck = saturation(counts)
    saturated = Cause("saturation", share=stuck.share) if stuck else None
    if stuck and stuck.share >= _SATURATED_CAUSE:
        return saturated

    def loss(p: Floats) -> float:
        return groups.log_loss(p, counts.half_a_row)

    now = in_use.map.probability(groups.scores)
    smooth = candidates["smooth"].map.probability(groups.scores)
    best = loss(smooth)
    allowed = best + max(MARGIN, min((1 - _EXPLAINED) * (loss(now) - best), _MAX_REMAINDER * best))
    z = np.subtract(*in_use.map.logs(groups.scores))
    if in_use.contradicted and loss(np.where(np.isinf(z), smooth, now)) <= allowed:
        only_clipped = in_use.map.function.level_outside
        return saturated or (None if only_clipped else Cause("zeros"))
    z = Axis(is_logit=False).close_up(z)

    losses = {
        Cause("link", link=name): loss(each.map.probability(groups.scores)) + PENALTIES.get(name, 0)
        for name, each in candidates.items()
        if name in NAMED and name != in_use.name and (name not in CATALOGUE or name in links)
    }
    offset, scale, line = (fit(z, groups) for fit in (fit_offset, fit_scale, fit_platt))
    if abs(shift := offset.coefficients[0]) <= math.log(_MAX_ODDS):
        losses[Cause("odds", odds=math.exp(-shift))] = loss(expit(offset.log_odds)) + 1
    tempered = None
    if (slope := float(scale.coefficients[0])) > 0:
        tempered = _temperature_cause(1 / slope, in_use, candidates)
        losses[tempered] = loss(expit(scale.log_odds)) + 1
    if losses and losses[cause := min(losses, key=losses.__getitem__)] <= allowed:
        if tempered and cause.code == "link" and losses[tempered] - losses[cause] <= MARGIN:
            # Regularisation alone gives any temperature, so a link that does no better is no cause.
            return tempered._replace(link=None if cause.link == "exponential" else cause.link)
        return cause
    shift, slope = line.coefficients.tolist()
    plausible = 1 / _MAX_TEMPERATURE_WITH_ODDS <= slope <= _MAX_TEMPERATURE_WITH_ODDS
    plausible &= abs(shift) <= math.log(_MAX_ODDS_WITH_SLOPE)
    if plausible and loss(expit(line.log_odds)) <= allowed:
        return Cause("slope_and_odds", temperature=1 / slope, odds=math.exp(-shift))
    return saturated


def _temperature_cause(
    temperature: float, in_use: BinaryCandidate, candidates: dict[str, BinaryCandidate]
) -> Cause:
    is_log_odds = in_use.name in ("logistic", "identity")
    if is_log_odds and _NEAR_A_HALF[0] <= temperature <= _NEAR_A_HALF[1]:
        return Cause("half_log_odds", temperature)
    also = next((name for name in candidates if name in CATALOGUE), None)
    return Cause("overconfident" if temperature > 1 else "underconfident", temperature, link=also)
