"""The effect of a floating-point type on the reported probability, as text."""

import math

import numpy as np

from scoreviz.model.analysis import Analysis
from scoreviz.model.functions import sigmoid
from scoreviz.model.saturation import SaturationPoint, saturation_points
from scoreviz.notation import text

_RELATIONS = {1: "≥", -1: "≤"}
_LOG_ODDS_OF_A_TAIL = 12  # beyond this, η or 1 − η is written with an exponent


def _eta_text(log_odds: float) -> str:
    """Write the η that has these log-odds, which may be too near 0 or 1 for any float."""
    if abs(log_odds) < _LOG_ODDS_OF_A_TAIL:
        return text.probability(float(sigmoid(np.array(log_odds))))
    exponent, digits = divmod(-abs(log_odds) / math.log(10), 1)
    mantissa, carried = f"{10**digits:.2e}".split("e")
    small = f"{mantissa}e−{-int(exponent) - int(carried):.6g}"
    return f"1 − {small}" if log_odds > 0 else small


def scores_of(found: SaturationPoint) -> str:
    """Write the scores that are reported as exactly 0 or 1, as in 't ≥ 17.329'."""
    near_one = 0 < 1 - abs(found.score) < 1e-3  # where a clipped link ends
    size = text.probability(abs(found.score)) if near_one else text.trimmed(abs(found.score))
    if found.score < 0:
        size = f"−({size})" if " " in size else f"−{size}"
    return f"t {_RELATIONS[found.side]} {size}"


def etas_of(found: SaturationPoint) -> str:
    """Write the η that have those scores, as in 'η ≥ 1 − 2.98e−8', or nothing if none do."""
    if found.eta is None:
        return ""
    if math.isinf(found.log_odds):
        return "every η"
    return f"η {_RELATIONS[found.eta_side]} {_eta_text(found.log_odds)}"


def saturation_texts(analysis: Analysis) -> dict[int, str]:
    """Say where the report reaches 1 and 0, for each of the two that it does reach."""
    return {
        end: f"{scores_of(found)} ({etas_of(found) or 'beyond every minimizer'})"
        for end, found in saturation_points(analysis).items()
        if found
    }


def loss_text(value: float) -> str:
    """Write a loss that may be infinite or undefined."""
    return "undefined" if math.isnan(value) else text.number(value).lstrip("+")
