"""What a miscalibration looks like. It is a likeness: other causes can leave the same mark."""

import math
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import expit

from scoreviz.model.calibration.advice.curves import fit_offset, fit_scale, fit_straight
from scoreviz.model.calibration.advice.smooth import finite_axis
from scoreviz.model.calibration.diagnosis import saturation
from scoreviz.model.calibration.fitting.candidates import Candidate
from scoreviz.model.calibration.fitting.maps import CATALOGUE, NAMED
from scoreviz.model.calibration.fitting.rule import CHARGES, MARGIN
from scoreviz.model.calibration.fitting.shapes import Axis
from scoreviz.model.calibration.pool import Block, ScoreCounts

Code = Literal[
    "odds",
    "overconfident",
    "underconfident",
    "half_log_odds",
    "slope_and_odds",
    "link",
    "saturation",
]
_EXPLAINED = 0.85  # the share of the excess loss that a cause must account for
_LARGEST_REMAINDER = 0.03  # of the loss: past this the cause is not the whole story
_SATURATED_SHARE = 0.1  # of the rows
_NEAR_A_HALF = (0.42, 0.6)  # temperatures
_LARGEST_LOG = 700


class Cause(NamedTuple):
    code: Code
    odds: float | None = None  # how many times too large the odds are
    temperature: float | None = None  # what the log-odds should be divided by
    link: str | None = None  # the candidate that the scores behave like, or that fits as well
    share: float | None = None  # of the rows, that are saturated


def likely_cause(
    pool: ScoreCounts,
    groups: Block,
    in_use: Candidate,
    candidates: dict[str, Candidate],
    links: list[str],
) -> Cause | None:
    """The simplest change to the map in use that removes most of its excess loss, if any does."""
    stuck = saturation(pool)
    saturated = Cause("saturation", share=stuck.share) if stuck else None
    if stuck and stuck.share >= _SATURATED_SHARE:
        return saturated
    now = in_use.map.probability(groups.scores)
    log_p, log_rest = in_use.map.logs(groups.scores)
    z = log_p - log_rest
    if not np.isfinite(z).all():
        z = finite_axis(now, Axis(is_logit=True))
    floor = pool.half_a_row
    offset, scale, line = (fit(z, groups) for fit in (fit_offset, fit_scale, fit_straight))
    losses = {
        Cause("link", link=name): groups.log_loss(each.map.probability(groups.scores), floor)
        + CHARGES.get(name, 0)
        for name, each in candidates.items()
        if name in NAMED and name != in_use.name and (name not in CATALOGUE or name in links)
    }
    shift = Cause("odds", odds=_odds(offset.coefficients[0]))
    losses[shift] = groups.log_loss(expit(offset.log_odds), floor) + CHARGES["offset"]
    if (slope := float(scale.coefficients[0])) > 0:
        loss = groups.log_loss(expit(scale.log_odds), floor) + CHARGES["temperature"]
        losses[_of_temperature(1 / slope, in_use)] = loss
    best = groups.log_loss(candidates["smooth"].map.probability(groups.scores), floor)
    excess = groups.log_loss(expit(z), floor) - best
    if excess <= MARGIN:  # the fault lies in exact 0s and 1s alone
        return saturated
    allowed = best + max(MARGIN, min((1 - _EXPLAINED) * excess, _LARGEST_REMAINDER * best))
    cause = min(losses, key=losses.__getitem__)
    if losses[cause] <= allowed:
        if _is_half(cause, slope, in_use):
            return _of_temperature(1 / slope, in_use)
        if cause.code in ("overconfident", "underconfident"):
            return cause._replace(link=next((n for n in candidates if n in CATALOGUE), None))
        return cause
    intercept, slope = line.coefficients.tolist()
    if slope > 0 and groups.log_loss(expit(line.log_odds), floor) <= allowed:
        return Cause("slope_and_odds", _odds(intercept), 1 / slope)
    return saturated


def _odds(intercept: float) -> float:
    return math.exp(np.clip(-intercept, -_LARGEST_LOG, _LARGEST_LOG))


def _is_half(cause: Cause, slope: float, in_use: Candidate) -> bool:
    """Whether the likeness is to σ(2t), which is better told as half-log-odds."""
    return cause.link == "exponential" and slope > 0 and in_use.name == "logistic"


def _of_temperature(temperature: float, in_use: Candidate) -> Cause:
    plain = in_use.name in ("logistic", "identity")
    if plain and _NEAR_A_HALF[0] <= temperature <= _NEAR_A_HALF[1]:
        return Cause("half_log_odds", temperature=temperature)
    return Cause("overconfident" if temperature > 1 else "underconfident", temperature=temperature)
