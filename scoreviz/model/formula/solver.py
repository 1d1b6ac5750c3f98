"""Compares the valleys of a risk by their differences, which no added constant can blur.

Call these under `precision(MOST_BITS)`.
"""

import math
from bisect import bisect_left, bisect_right
from itertools import groupby, pairwise, product
from typing import NamedTuple

import numpy as np
from flint import arb

from scoreviz.core.errors import InputError
from scoreviz.model.formula.balls import MOST_BITS, UNKNOWN, precision, sign, widened
from scoreviz.model.formula.partials import CLASSES, NEGATIVE, POSITIVE, as_log_odds, log_ratio
from scoreviz.model.formula.sampling import FARTHEST, LossSamples
from scoreviz.model.functions import root_between
from scoreviz.model.minimizer import (
    Interval,
    Minimizer,
    Optimum,
    Posterior,
    ScoreSet,
    Unattained,
    Unique,
)

_ROUNDING = arb(0, 2.0**-51)  # the relative error of η as a float
_NEAR_HALF = 0.5  # up to this 2η − 1, the gap holds more of η's digits than η does
_NO_DOUBT = arb(0)

LossValues = tuple[arb, arb]  # ℓ₊ and ℓ₋


class LocalMinimum(NamedTuple):
    place: Interval | Unattained
    costs: LossValues  # without their constants
    doubt: arb = _NO_DOUBT  # how much lower its floor can be, if the place is a rounded score


def weighted_sum(posterior: Posterior, costs: LossValues) -> arb:
    """A term of weight zero is zero, even where the loss is infinite."""
    terms = zip((posterior.positive, posterior.negative), costs, strict=True)
    return sum((weight * cost for weight, cost in terms if weight), arb(0))


def excess(valley: LocalMinimum, other: LocalMinimum, posterior: Posterior) -> arb:
    """How far one valley lies above another, as a ball that allows for η's rounding."""
    positive, negative = (a - b for a, b in zip(valley.costs, other.costs, strict=True))
    if abs(posterior.gap) < _NEAR_HALF:
        tilt = posterior.gap * (positive - negative)
        found = (positive + negative + tilt + tilt * _ROUNDING) / 2
    else:
        found = weighted_sum(posterior, (positive * (1 + _ROUNDING), negative * (1 + _ROUNDING)))
    return widened(found, valley.doubt + other.doubt)


def lowest(valleys: list[LocalMinimum], posterior: Posterior) -> list[LocalMinimum]:
    """Those that are not certainly above another."""
    return [
        valley
        for valley in valleys
        if not any(excess(valley, other, posterior) > 0 for other in valleys if other is not valley)
    ]


def least_risk(valleys: list[LocalMinimum], constants: LossValues, posterior: Posterior) -> float:
    """The risk in the lowest of these, with the constants put back."""

    def risk(valley: LocalMinimum) -> float:
        positive, negative = (
            arb(0) if sign(paid := cost + constant) == UNKNOWN else paid
            for cost, constant in zip(valley.costs, constants, strict=True)
        )
        return float(weighted_sum(posterior, (positive, negative)).mid()) + 0.0

    return min(map(risk, valleys))


def as_minimizer(valleys: list[LocalMinimum]) -> Minimizer:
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


_ARRIVING, _SLOPE, _LEAVING = -1, 0, 1
_TIED_LOG_ODDS = 1e-14  # log-odds this close, relatively, are equal
_MISPLACED = 2.0**-40  # how far, relatively, a stationary score can be from the true one
_FEWEST_TAIL_SAMPLES = 8
_TAIL_SPAN = 6  # a tail has settled if it barely moves over this many last samples
_SETTLED = 1e-9  # "barely", relative to how far the loss has moved since t = 0
_NOISE = arb((1, -1200))  # or, for a loss that has not moved at all, to its size


_Stretch = tuple[int, int, float, float]  # between knots: its first and last step, and its ends


class _Move(NamedTuple):
    score: float
    kind: int
    positive: int  # which way ℓ₊ goes
    negative: int  # which way ℓ₋ goes
    log_odds: float  # at which the two cancel, if they go opposite ways


class Solver:
    """Raises InputError for a loss that has no lower bound."""

    @precision(MOST_BITS)
    def __init__(self, survey: LossSamples) -> None:
        self._survey = survey
        self._steps = sorted([*self._slopes(), *self._jumps()])
        _, _, self._positive, self._negative, self._log_odds = (
            np.array(self._steps).reshape(-1, 5).T
        )
        self._opposed = self._positive * self._negative < 0
        self._stretches = self._find_stretches()
        self._within: dict[_Stretch, LossValues] = {}
        self._refuse_poles()
        jumps = self.jumps(POSITIVE) + self.jumps(NEGATIVE)
        # The best score can come nearer to these knots than a float shows, but it never stays.
        self.passed = tuple(
            knot
            for knot in survey.knots
            if knot not in jumps and any(survey.falls_on_leaving(knot, way) for way in (1, -1))
        )
        # ℓ₊ comes first, so that a refusal of a margin loss names φ's own score.
        tails = {(label, way): self._tail(label, way) for label in CLASSES for way in (1, -1)}
        self._tails = {way: (tails[POSITIVE, way], tails[NEGATIVE, way]) for way in (1, -1)}

    def jumps(self, label: int) -> tuple[float, ...]:
        """The scores at which one class's loss jumps."""
        steps = (step for step in self._steps if step.kind != _SLOPE)
        return tuple(dict.fromkeys(s.score for s in steps if (s.positive, s.negative)[label]))

    @property
    def complete(self) -> bool:
        """Whether the slopes are known at every sample, out to where each tail has settled."""
        known = {step.score for step in self._steps}
        return len(self._stretches) == len(self._survey.knots) + 1 and all(
            [seen for seen, _ in groupby(t in known for t in self._survey.outward(way))]
            in ([True], [True, False])
            for way in (1, -1)
        )

    @precision(MOST_BITS)
    def optimum(self, posterior: Posterior) -> Optimum:
        best = self._lowest(self._valleys(posterior), posterior)
        return Optimum(as_minimizer(best), self._risk(best, posterior))

    @precision(MOST_BITS)
    def wrong_sign_risk(self, posterior: Posterior) -> float:
        """H⁻(η): the infimum of the risk over t ≤ 0, or over t ≥ 0 if η < ½."""
        return self._risk(self._wrong(self._valleys(posterior), posterior), posterior)

    @precision(MOST_BITS)
    def wrong_sign_excess(self, posterior: Posterior) -> float:
        """H⁻(η) − H(η), accurate however large the two are."""
        valleys = self._valleys(posterior)
        wrong, best = self._wrong(valleys, posterior), self._lowest(valleys, posterior)
        cost = excess(wrong[0], best[0], posterior)
        return float(cost.mid()) if cost > 0 else 0.0

    def _risk(self, valleys: list[LocalMinimum], posterior: Posterior) -> float:
        return least_risk(valleys, self._survey.partials.constants, posterior)

    def _lowest(self, valleys: list[LocalMinimum], posterior: Posterior) -> list[LocalMinimum]:
        finite = [each for each in valleys if weighted_sum(posterior, each.costs).is_finite()]
        if not finite:
            raise InputError(
                f"At this η the best score lies beyond {FARTHEST:g}, or cannot be found."
            )
        return lowest(finite, posterior)

    def _wrong(self, valleys: list[LocalMinimum], posterior: Posterior) -> list[LocalMinimum]:
        """The lowest places among the scores that lack the Bayes sign."""
        wrong = [
            valley
            for valley in valleys
            if _reaches_negative(valley.place.mirrored() if posterior.gap < 0 else valley.place)
        ]
        return self._lowest([*wrong, LocalMinimum(Interval(0, 0), self._costs(0.0))], posterior)

    def _costs(self, t: float) -> LossValues:
        return self._survey.value(POSITIVE, t), self._survey.value(NEGATIVE, t)

    def _costs_within(self, stretch: _Stretch) -> LossValues:
        """At the score of a stretch nearest to 1 in size, which is the easiest to evaluate."""
        if stretch not in self._within:
            scores = (step.score for step in self._steps[stretch[0] : stretch[1] + 1])
            self._within[stretch] = self._costs(min(scores, key=lambda t: abs(math.log(abs(t)))))
        return self._within[stretch]

    def _limits(self, knot: float, way: int) -> LossValues:
        limit_at = self._survey.limit_at
        return limit_at(POSITIVE, knot, way), limit_at(NEGATIVE, knot, way)

    def _slopes(self) -> list[_Move]:
        steps = []
        for t, pair in self._survey.pairs.items():
            if UNKNOWN not in (signs := pair.signs):
                steps.append(_Move(t, _SLOPE, *signs, pair.log_odds))
        if not steps:
            raise InputError("The formula could not be evaluated accurately at any score.")
        return steps

    def _jumps(self) -> list[_Move]:
        steps = []
        for knot, way in product(self._survey.knots, (_ARRIVING, _LEAVING)):
            limits, costs = self._limits(knot, way), self._costs(knot)
            rises = [way * (limits[label] - costs[label]) for label in CLASSES]
            signs = [0 if sign(rise) == UNKNOWN else sign(rise) for rise in rises]
            if any(signs):
                log_odds = as_log_odds(log_ratio(rises[NEGATIVE], rises[POSITIVE]))
                steps.append(_Move(knot, way, signs[POSITIVE], signs[NEGATIVE], log_odds))
        return steps

    def _find_stretches(self) -> list[_Stretch]:
        ends = [-math.inf, *self._survey.knots, math.inf]
        scores = [step.score for step in self._steps]
        found = [
            (bisect_right(scores, a), bisect_left(scores, b) - 1, a, b) for a, b in pairwise(ends)
        ]
        return [stretch for stretch in found if stretch[0] <= stretch[1]]

    def _refuse_poles(self) -> None:
        survey = self._survey
        for label, knot, way in product(survey.partials.distinct, survey.knots, (1, -1)):
            if survey.falls_without_limit(label, knot, way):
                raise InputError(
                    f"{survey.partials.name(label)} falls without limit near t = {knot:.6g}. "
                    "It may be negative, but must have a lower bound."
                )

    def _tail(self, label: int, way: int) -> arb:
        """The limit of one class's loss toward +∞ or −∞."""
        survey, partials = self._survey, self._survey.partials
        seen = [t for t in survey.outward(way) if survey.sample(label, t).value.is_finite()]
        if len(seen) < _FEWEST_TAIL_SAMPLES:
            raise InputError("The formula could not be evaluated accurately at enough scores.")
        last, earlier, start, unit = (
            partials.at(label, arb(t), MOST_BITS).value
            for t in (seen[-1], seen[-_TAIL_SPAN], 0, way)
        )
        drift, moved = abs(last - earlier), abs(last - start) + abs(unit - start)
        if drift.is_zero() or drift < _SETTLED * moved or drift < _NOISE * abs(last):
            return widened(last, 2 * drift)
        if not last < earlier:
            return arb("inf")
        falling = f"{partials.name(label)} is still falling at t = {seen[-1]:.0e}"
        if last + partials.constants[label] < 0:
            raise InputError(f"{falling}. It may be negative, but must have a lower bound.")
        raise InputError(f"{falling}, so its limit is unknown.")

    def _valleys(self, posterior: Posterior) -> list[LocalMinimum]:
        target = posterior.log_odds
        if math.isfinite(target):
            lead = target - self._log_odds
            tied = np.abs(lead) <= _TIED_LOG_ODDS * abs(target)
            winner = np.where(tied, 0, np.sign(lead)) * self._positive
            signs = np.where(self._opposed, winner, np.sign(self._positive + self._negative))
        else:
            signs = self._positive if target > 0 else self._negative
        moving = np.flatnonzero(signs)
        index = np.concatenate([[-1], moving, [len(signs)]])
        turns = np.flatnonzero(np.diff(np.concatenate([[-1], signs[moving], [1]])) == 2)
        return [self._valley(int(index[k]), int(index[k + 1]), posterior) for k in turns]

    def _valley(self, down: int, up: int, posterior: Posterior) -> LocalMinimum:
        """What lies between the last step down and the first step up."""
        steps = self._steps
        left_open = down >= 0 and steps[down].kind == _LEAVING
        right_open = up < len(steps) and steps[up].kind == _ARRIVING
        if flat := [each for each in self._stretches if down < each[0] and each[1] < up]:
            ends = [end for end in (flat[0][2], flat[-1][3]) if end in self.passed]
            if ends and posterior.positive and posterior.negative:
                return LocalMinimum(Interval(ends[0], ends[0]), self._costs(ends[0]))
            place = Interval(flat[0][2], flat[-1][3], not left_open, not right_open)
            return LocalMinimum(place, self._costs_within(flat[0]))
        if down < 0 or up == len(steps):
            way = -1 if down < 0 else 1
            return LocalMinimum(Unattained(way, False), self._tails[way])
        low, high = steps[down].score, steps[up].score
        if left_open or right_open:
            knot, way = (low, 1) if left_open else (high, -1)
            return LocalMinimum(Unattained(-way, False, knot), self._limits(knot, way))
        if knots := [knot for knot in self._survey.knots if low <= knot <= high]:
            t = min(knots, key=abs)
            return LocalMinimum(Interval(t, t), self._costs(t))
        if up - down > 1:
            t = steps[(down + up) // 2].score
        else:
            t = self._stationary(steps[down], steps[up], posterior.log_odds)
        positive, negative = (self._survey.partials.sharp(label, t) for label in CLASSES)
        doubt = abs(weighted_sum(posterior, (positive.slope, negative.slope)) * t) * _MISPLACED
        return LocalMinimum(Interval(t, t), (positive.value, negative.value), doubt)

    def _stationary(self, down: _Move, up: _Move, target: float) -> float:
        known = {down.score: down.log_odds, up.score: up.log_odds}
        if (down.log_odds - target) * (up.log_odds - target) > 0 or math.isinf(target):
            return (down.score + up.score) / 2  # a slope has faded out between two samples

        def lead(t: float) -> float:
            return (known[t] if t in known else self._survey.partials.pair(t).log_odds) - target

        return root_between(lead, down.score, up.score)


def _reaches_negative(place: Interval | Unattained) -> bool:
    if isinstance(place, Interval):
        return place.low < 0
    return place.limits[0] < 0 or (place.jump == 0 and place.direction > 0)
