"""Compares the valleys of a risk by their differences, which no added constant can blur.

Call these under `precision(MOST_BITS)`.
"""

from typing import NamedTuple

from flint import arb

from scoreviz.model.formula.balls import UNKNOWN, blurred, sign
from scoreviz.model.minimizer import Interval, Minimizer, ScoreSet, Unattained, Unique
from scoreviz.model.posterior import Posterior

_ROUNDING = arb(0, 2.0**-51)  # the relative error of η as a float
_NEAR_HALF = 0.5  # up to this 2η − 1, the gap holds more of η's digits than η does
_NO_DOUBT = arb(0)

Costs = tuple[arb, arb]  # ℓ₊ and ℓ₋


class Valley(NamedTuple):
    place: Interval | Unattained
    costs: Costs  # without their constants
    doubt: arb = _NO_DOUBT  # how much lower its floor can be, if the place is a rounded score


def weighted_sum(posterior: Posterior, costs: Costs) -> arb:
    """A term of weight zero is zero, even where the loss is infinite."""
    terms = zip((posterior.positive, posterior.negative), costs, strict=True)
    return sum((weight * cost for weight, cost in terms if weight), arb(0))


def excess(valley: Valley, other: Valley, posterior: Posterior) -> arb:
    """How far one valley lies above another, as a ball that allows for η's rounding."""
    positive, negative = (a - b for a, b in zip(valley.costs, other.costs, strict=True))
    if abs(posterior.gap) < _NEAR_HALF:
        tilt = posterior.gap * (positive - negative)
        found = (positive + negative + tilt + tilt * _ROUNDING) / 2
    else:
        found = weighted_sum(posterior, (positive * (1 + _ROUNDING), negative * (1 + _ROUNDING)))
    return blurred(found, valley.doubt + other.doubt)


def lowest(valleys: list[Valley], posterior: Posterior) -> list[Valley]:
    """Those that are not certainly above another."""
    return [
        valley
        for valley in valleys
        if not any(excess(valley, other, posterior) > 0 for other in valleys if other is not valley)
    ]


def least_risk(valleys: list[Valley], constants: Costs, posterior: Posterior) -> float:
    """The risk in the lowest of these, with the constants put back."""

    def risk(valley: Valley) -> float:
        positive, negative = (
            arb(0) if sign(paid := cost + constant) == UNKNOWN else paid
            for cost, constant in zip(valley.costs, constants, strict=True)
        )
        return float(weighted_sum(posterior, (positive, negative)).mid()) + 0.0

    return min(map(risk, valleys))


def as_minimizer(valleys: list[Valley]) -> Minimizer:
    """What valleys that tie for the least risk amount to."""
    places = [valley.place for valley in valleys]
    attained = tuple(place for place in places if isinstance(place, Interval))
    if len(attained) == 1 and attained[0].low == attained[0].high:
        return Unique(attained[0].low, exact=False)
    if attained:
        return ScoreSet(attained, exact=False)
    limits = [place for place in places if isinstance(place, Unattained)]
    both_ways = sum(limit.jump is None for limit in limits) == 2
    return Unattained(0, exact=False) if both_ways else limits[-1]
