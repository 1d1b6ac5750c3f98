"""The rule that turns the maps' losses into a verdict.

Each loss here is a `Candidate.charged`: a total log loss in nats, plus a charge for fitting.
The reference is the loss of the best flexible fit: Platt's, the smooth or the isotonic one.
"""

import math
from typing import Literal

from scoreviz.model.calibration.fitting.maps import CATALOGUE, NAMED
from scoreviz.model.calibration.pool import ScoreCounts

Kind = Literal["fits", "unconfirmed", "tie", "none", "abstain"]
Status = Literal["calibrated", "miscalibrated", "cannot_tell"]
Obstacle = Literal["few_rows", "few_scores", "separation", "weak_signal", "no_signal", "reversed"]

FEWEST_ROWS = 10  # of each class
_FEWEST_SCORES = 3  # a line passes through any two

# Fitting a parameter to noise gains about this much over what fresh rows would give (Akaike).
_PARAMETER_CHARGE = 1
CHARGES = {
    "offset": _PARAMETER_CHARGE,
    "temperature": _PARAMETER_CHARGE,
    "platt": 2 * _PARAMETER_CHARGE,
    "smooth": 5 * _PARAMETER_CHARGE,  # about what its bent fits have in effect
    **dict.fromkeys(CATALOGUE, _PARAMETER_CHARGE),  # for being the best of many
}
_LINES = ("offset", "temperature", "platt")
STEP_CHARGE = 2 * _PARAMETER_CHARGE  # an isotonic step has a place and a level

MARGIN = 4.6  # the least difference in loss that counts: a likelihood ratio of 100
# No real model follows a link exactly, so on many rows this share of the reference is forgiven.
_FORGIVEN_SHARE = 0.005
_TIED_SHARE = _FORGIVEN_SHARE / 2  # two links that are closer than this are not told apart
# A link is confirmed if its excess loss, allowing for chance, is under this share of the reference.
_CONFIRMED_SHARE = 0.01
# Chance moves the square root of an excess loss with a standard deviation near 1/√2. This is about
# 1.7 of those: a one-sided 95% bound.
_CHANCE_ALLOWANCE = 1.2
_HINT_OF_SIGNAL = 1.92  # a gain in loss that chance gives one time in twenty
_ROWS_TO_DENY_SIGNAL = 200  # on fewer, a useful model can look like noise
# Too little to name a link can still be enough for a cautious map: rows in all, and of each class.
_ROWS_FOR_CAUTIOUS_MAP, _EACH_FOR_CAUTIOUS_MAP = 100, 2


def obstacle_to_fitting(pool: ScoreCounts) -> Obstacle | None:
    """Why no map can be fitted to these rows, if none can."""
    if min(pool.unweighted.positive_count, pool.unweighted.negative_count) < FEWEST_ROWS:
        return "few_rows"
    if len(pool.scores) < _FEWEST_SCORES:
        return "few_scores"
    return "separation" if pool.separated else None


def obstacle_to_advice(pool: ScoreCounts, losses: dict[str, float], auc: float) -> Obstacle | None:
    """Why no link can be chosen among the maps, whose losses are given by name, if none can."""
    gain = _base_rate_loss(pool) - _reference(losses)
    if gain > MARGIN:
        return "reversed" if auc < 0.5 else None
    hinted = auc > 0.5 and gain + _PARAMETER_CHARGE > _HINT_OF_SIGNAL
    return "weak_signal" if hinted or pool.count < _ROWS_TO_DENY_SIGNAL else "no_signal"


def allows_a_map(pool: ScoreCounts, obstacle: Obstacle | None, auc: float) -> bool:
    """Whether a map can be advised, if only a cautious one."""
    rows = pool.unweighted
    return obstacle is None or (
        obstacle in ("few_rows", "weak_signal")
        and auc > 0.5
        and len(pool.scores) >= _FEWEST_SCORES
        and rows.count >= _ROWS_FOR_CAUTIOUS_MAP
        and min(rows.positive_count, rows.negative_count) >= _EACH_FOR_CAUTIOUS_MAP
    )


def _base_rate_loss(pool: ScoreCounts) -> float:
    counts = pool.positive_count, pool.negative_count
    loss = -sum(count * math.log(count / pool.count) for count in counts)
    return loss / pool.excess_noise + _PARAMETER_CHARGE


def _reference(losses: dict[str, float]) -> float:
    return min(losses.get(name, math.inf) for name in ("platt", "smooth", "isotonic"))


def _tolerance(reference: float) -> float:
    return max(MARGIN, _FORGIVEN_SHARE * reference)


def is_confirmed(loss: float, reference: float, charge: float = CHARGES["platt"]) -> bool:
    # Taking its charge back out of the reference gives the excess that was really seen.
    excess = max(loss - reference + charge, 0)
    return (math.sqrt(excess) + _CHANCE_ALLOWANCE) ** 2 <= _CONFIRMED_SHARE * reference


def status_of(
    pool: ScoreCounts, loss: float, losses: dict[str, float], obstacle: Obstacle | None
) -> Status:
    """Whether the map in use, which has this loss, is rejected, confirmed or neither."""
    if not (pool.positive_count and pool.negative_count):
        return "cannot_tell"
    reference = min(_reference(losses), _base_rate_loss(pool))
    if not is_as_good(loss, reference):
        return "miscalibrated"
    return "calibrated" if obstacle is None and is_confirmed(loss, reference) else "cannot_tell"


def is_as_good(loss: float, best: float) -> bool:
    """Whether a map with this loss is within the tolerance of one with the best."""
    return loss - best <= _tolerance(best)


def stands_out(name: str, losses: dict[str, float]) -> bool:
    """Whether a link of the catalogue clearly beats every other link and line.

    Less would prove nothing: some focal link comes close to almost any temperature below 1.
    """
    rivals = (losses[n] for n in losses if n != name and n in (*NAMED, *_LINES))
    return min(rivals) - losses[name] > MARGIN


def decide(losses: dict[str, float]) -> tuple[Kind, list[str]]:
    """The verdict and the surviving links, from each map's loss by name."""
    reference = _reference(losses)
    named = [n for n in losses if n in NAMED and (n not in CATALOGUE or stands_out(n, losses))]
    named.sort(key=losses.__getitem__)
    accepted = [n for n in (*named, "offset") if is_as_good(losses.get(n, math.inf), reference)]
    best = accepted[0] if accepted else None
    if best is None:
        return "none", []
    close = max(MARGIN, _TIED_SHARE * reference)
    rivals = [n for n in named if n != best and losses[n] - losses[best] <= close]
    if rivals:
        return "tie", [best, *rivals]
    return "fits" if is_confirmed(losses[best], reference) else "unconfirmed", [best]
