"""Names what a two-class miscalibration looks like, if any simple cause explains it."""

import math

import numpy as np
from scipy.special import expit

from scoreviz.model.calibration.anomalies import saturation
from scoreviz.model.calibration.comparison import PENALTIES, BinaryCandidate
from scoreviz.model.calibration.counts import Bins, ScoreCounts
from scoreviz.model.calibration.logistic import fit_offset, fit_platt, fit_scale
from scoreviz.model.calibration.maps import Axis
from scoreviz.model.calibration.named_links import CATALOGUE, NAMED
from scoreviz.model.calibration.result import Cause
from scoreviz.model.calibration.rule import MARGIN
from scoreviz.model.functions import Floats

_EXPLAINED = 0.85  # the share of the excess loss that a cause must account for
_MAX_REMAINDER = 0.03  # of the loss: past this the cause is not the whole story
_SATURATED_SHARE = 0.1  # of the rows
_NEAR_A_HALF = (0.42, 0.6)  # temperatures
# Some line fits nearly any rising curve, so only one that training could have caused is a cause.
_MAX_ODDS, _MAX_ODDS_WITH_SLOPE, _MAX_TEMPERATURE_WITH_ODDS = 1e4, 20, 5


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
    if stuck and stuck.share >= _SATURATED_SHARE:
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
    if (
        in_use.name in ("logistic", "identity")
        and _NEAR_A_HALF[0] <= temperature <= _NEAR_A_HALF[1]
    ):
        return Cause("half_log_odds", temperature)
    also = next((name for name in candidates if name in CATALOGUE), None)
    return Cause("overconfident" if temperature > 1 else "underconfident", temperature, link=also)
