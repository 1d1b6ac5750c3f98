"""The rule that turns the maps' losses into a verdict.

Each loss here is a `Candidate.charged`: a total log loss in nats, plus a charge for fitting.
The reference is the loss of the better flexible fit, Platt's or the isotonic one.
"""

import math
from typing import Literal

from scoreviz.check.maps import NAMED
from scoreviz.check.pool import Pool

Kind = Literal["fits", "unconfirmed", "tie", "none", "abstain"]
Obstacle = Literal["few_rows", "few_scores", "separation", "no_signal", "reversed"]

FEWEST_ROWS = 10  # of each class
_FEWEST_SCORES = 3  # a line passes through any two

# Fitting a parameter to noise gains about this much over what fresh rows would give (Akaike).
_PARAMETER_CHARGE = 1
CHARGES = {"offset": _PARAMETER_CHARGE, "platt": 2 * _PARAMETER_CHARGE}
STEP_CHARGE = 2 * _PARAMETER_CHARGE  # an isotonic step has a place and a level

_MARGIN = 4.6  # the least difference in loss that counts: a likelihood ratio of 100
# No real model follows a link exactly, so on many rows this share of the reference is forgiven.
_FORGIVEN_SHARE = 0.005
# A link is confirmed if its excess loss, allowing for chance, is under this share of the reference.
_CONFIRMED_SHARE = 0.01
# Chance moves the square root of an excess loss with a standard deviation near 1/√2. This is about
# 1.7 of those: a one-sided 95% bound.
_CHANCE_ALLOWANCE = 1.2


def obstacle_to_fitting(pool: Pool) -> Obstacle | None:
    """Why no map can be fitted to these rows, if none can."""
    if min(pool.positive_count, pool.negative_count) < FEWEST_ROWS:
        return "few_rows"
    if len(pool.scores) < _FEWEST_SCORES:
        return "few_scores"
    return "separation" if pool.separated else None


def obstacle_to_advice(pool: Pool, losses: dict[str, float], auc: float) -> Obstacle | None:
    """Why none of the maps, whose losses are given by name, can be advised, if none can."""
    counts = pool.positive_count, pool.negative_count
    base_rate_loss = -sum(count * math.log(count / pool.count) for count in counts)
    if base_rate_loss + _PARAMETER_CHARGE - _reference(losses) <= _MARGIN:
        return "no_signal"
    return "reversed" if auc < 0.5 else None


def _reference(losses: dict[str, float]) -> float:
    return min(losses.get("platt", math.inf), losses["isotonic"])


def decide(losses: dict[str, float]) -> tuple[Kind, list[str], str]:
    """The verdict, the surviving links and the map to use, from each map's loss by name."""
    reference = _reference(losses)
    tolerance = max(_MARGIN, _FORGIVEN_SHARE * reference)
    named = sorted((name for name in losses if name in NAMED), key=losses.__getitem__)
    best = next(
        (n for n in (named[0], "offset") if losses.get(n, math.inf) - reference <= tolerance), None
    )
    if best is None:
        wins = losses.get("platt", math.inf) - losses["isotonic"] > tolerance
        return "none", [], "isotonic" if wins else "platt"
    rivals = [name for name in named if name != best and losses[name] - losses[best] <= _MARGIN]
    if rivals:
        return "tie", [best, *rivals], best
    # Taking Platt's charge back out of the reference gives the excess that was really seen.
    excess = max(losses[best] - reference + CHARGES["platt"], 0)
    sure = (math.sqrt(excess) + _CHANCE_ALLOWANCE) ** 2 <= _CONFIRMED_SHARE * reference
    return "fits" if sure else "unconfirmed", [best], best
