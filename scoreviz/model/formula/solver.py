"""Finds the minimizer of a typed loss at one η, from its samples.

The samples become a row of steps from t = −∞ to +∞: the derivative at each sample, and a jump into
or out of each knot that has one. (`sampling` explains knots.) At a given η, the conditional risk
goes down, up or neither at each step. A local minimum lies wherever down is followed by up, and a
root search locates it. The lowest local minima make up the minimizer. They are compared by their
differences, so that no additive constant can cost digits.

The module's functions must be called under `precision(MOST_BITS)`, as `Solver` does.
"""

import math
from bisect import bisect_left, bisect_right
from itertools import groupby, pairwise, product
from typing import NamedTuple

import numpy as np
from flint import arb

from scoreviz.core.errors import InputError
from scoreviz.model.formula.balls import MOST_BITS, UNKNOWN, precision, sign, widened
from scoreviz.model.formula.sampling import (
    CLASSES,
    FARTHEST,
    NEGATIVE,
    POSITIVE,
    LossSamples,
    LossValues,
    as_log_odds,
)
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
_ZERO = arb(0)
_ARRIVING, _DERIVATIVE, _LEAVING = -1, 0, 1
_TIED_LOG_ODDS = 1e-14  # log-odds this close, relatively, are equal
_MISPLACED = 2.0**-40  # how far, relatively, a stationary score can be from the true one
_FEWEST_TAIL_SAMPLES = 8
_TAIL_SPAN = 6  # a tail has settled if it barely moves over this many last samples
_SETTLED = 1e-9  # "barely", relative to how far the loss has moved since t = 0
_NOISE = arb((1, -1200))  # or, for a loss that has not moved at all, to its size

_Stretch = tuple[int, int, float, float]  # between knots: its first and last step, and its ends


class LocalMinimum(NamedTuple):
    """A local minimum of the conditional risk, or a limit that the risk falls toward."""

    place: Interval | Unattained
    losses: LossValues  # without their constants
    uncertainty: arb = _ZERO  # how much lower the true minimum can be, at a rounded score


def weighted_sum(posterior: Posterior, losses: LossValues) -> arb:
    """Return η ℓ₊ + (1 − η) ℓ₋. A term of weight 0 is 0, even where the loss is infinite."""
    terms = zip((posterior.positive, posterior.negative), losses, strict=True)
    return sum((weight * cost for weight, cost in terms if weight), arb(0))


def excess(minimum: LocalMinimum, other: LocalMinimum, posterior: Posterior) -> arb:
    """Return how far one local minimum lies above another, allowing for the rounding of η."""
    positive, negative = (a - b for a, b in zip(minimum.losses, other.losses, strict=True))
    if abs(posterior.gap) < _NEAR_HALF:
        tilt = posterior.gap * (positive - negative)
        found = (positive + negative + tilt + tilt * _ROUNDING) / 2
    else:
        found = weighted_sum(posterior, (positive * (1 + _ROUNDING), negative * (1 + _ROUNDING)))
    return widened(found, minimum.uncertainty + other.uncertainty)


def lowest(minima: list[LocalMinimum], posterior: Posterior) -> list[LocalMinimum]:
    """Return the finite local minima that are not certainly above another."""
    finite = [each for each in minima if weighted_sum(posterior, each.losses).is_finite()]
    if not finite:
        raise InputError(f"At this η the minimizer lies beyond {FARTHEST:g}, or cannot be found.")
    return [
        minimum
        for minimum in finite
        if not any(
            excess(minimum, other, posterior) > 0 for other in finite if other is not minimum
        )
    ]


def min_risk(minima: list[LocalMinimum], constants: LossValues, posterior: Posterior) -> float:
    """Return the lowest risk among local minima, with the additive constants put back."""

    def risk(minimum: LocalMinimum) -> float:
        positive, negative = (
            arb(0) if sign(total := cost + constant) == UNKNOWN else total
            for cost, constant in zip(minimum.losses, constants, strict=True)
        )
        return float(weighted_sum(posterior, (positive, negative)).mid()) + 0.0

    return min(map(risk, minima))


def as_minimizer(minima: list[LocalMinimum]) -> Minimizer:
    """Combine the local minima that tie for the lowest risk into one minimizer."""
    places = [minimum.place for minimum in minima]
    attained = tuple(place for place in places if isinstance(place, Interval))
    if len(attained) == 1 and attained[0].low == attained[0].high:
        return Unique(attained[0].low, exact=False)
    if attained:
        return ScoreSet(attained, exact=False)
    limits = [place for place in places if isinstance(place, Unattained)]
    both_ways = sum(limit.jump is None for limit in limits) == 2
    return Unattained(0, exact=False) if both_ways else limits[-1]


class _Step(NamedTuple):
    score: float
    kind: int
    positive: int  # which way ℓ₊ goes
    negative: int  # which way ℓ₋ goes
    log_odds: float  # at which the two cancel, if they go opposite ways


class Solver:
    """Minimizes a sampled loss at any η. A loss with no lower bound raises InputError."""

    @precision(MOST_BITS)
    def __init__(self, samples: LossSamples) -> None:
        self._samples = samples
        self._steps = sorted([*self._derivative_steps(), *self._jump_steps()])
        _, _, self._positive, self._negative, self._log_odds = (
            np.array(self._steps).reshape(-1, 5).T
        )
        self._opposed = self._positive * self._negative < 0
        self._stretches = self._find_stretches()
        samples.refuse_poles()
        jumps = self.jumps(POSITIVE) + self.jumps(NEGATIVE)
        # The minimizer can come nearer to these knots than a float shows, but it never stays.
        self.never_optimal = tuple(
            knot
            for knot in samples.knots
            if knot not in jumps and any(samples.falls_on_leaving(knot, way) for way in (1, -1))
        )
        # ℓ₊ comes first, so that a refusal of a margin loss names φ's own score.
        tails = {(label, way): self._tail(label, way) for label in CLASSES for way in (1, -1)}
        self._tails = {way: (tails[POSITIVE, way], tails[NEGATIVE, way]) for way in (1, -1)}

    def jumps(self, label: int) -> tuple[float, ...]:
        """Return the scores at which one class's loss jumps."""
        steps = (step for step in self._steps if step.kind != _DERIVATIVE)
        return tuple(dict.fromkeys(s.score for s in steps if (s.positive, s.negative)[label]))

    @property
    def complete(self) -> bool:
        """Whether the derivatives are known at every sample, out to where each tail has settled."""
        known = {step.score for step in self._steps}
        return len(self._stretches) == len(self._samples.knots) + 1 and all(
            [seen for seen, _ in groupby(t in known for t in self._samples.outward(way))]
            in ([True], [True, False])
            for way in (1, -1)
        )

    @precision(MOST_BITS)
    def optimum(self, posterior: Posterior) -> Optimum:
        """Return the minimizer and the infimum of the conditional risk."""
        found = lowest(self._local_minima(posterior), posterior)
        constants = self._samples.partials.constants
        return Optimum(as_minimizer(found), min_risk(found, constants, posterior))

    @precision(MOST_BITS)
    def wrong_sign_excess(self, posterior: Posterior) -> float:
        """Return H⁻(η) − H(η), where H⁻ is the infimum over t ≤ 0, or over t ≥ 0 if η < ½."""
        minima = self._local_minima(posterior)
        wrong = [
            minimum
            for minimum in minima
            if _reaches_negative(minimum.place.mirrored() if posterior.gap < 0 else minimum.place)
        ]
        wrong.append(LocalMinimum(Interval(0, 0), self._samples.values(0.0)))
        gap = excess(lowest(wrong, posterior)[0], lowest(minima, posterior)[0], posterior)
        return float(gap.mid()) if gap > 0 else 0.0

    def _derivative_steps(self) -> list[_Step]:
        steps = []
        for t, pair in self._samples.pairs.items():
            if UNKNOWN not in (signs := pair.signs):
                steps.append(_Step(t, _DERIVATIVE, *signs, pair.log_odds))
        if not steps:
            raise InputError("The formula could not be evaluated accurately at any score.")
        return steps

    def _jump_steps(self) -> list[_Step]:
        steps = []
        for knot, way in product(self._samples.knots, (_ARRIVING, _LEAVING)):
            limits, losses = self._samples.limits(knot, way), self._samples.values(knot)
            rises = [way * (limits[label] - losses[label]) for label in CLASSES]
            signs = [0 if sign(rise) == UNKNOWN else sign(rise) for rise in rises]
            if any(signs):
                log_odds = as_log_odds(abs(rises[NEGATIVE] / rises[POSITIVE]).log())
                steps.append(_Step(knot, way, signs[POSITIVE], signs[NEGATIVE], log_odds))
        return steps

    def _find_stretches(self) -> list[_Stretch]:
        ends = [-math.inf, *self._samples.knots, math.inf]
        scores = [step.score for step in self._steps]
        found = [
            (bisect_right(scores, a), bisect_left(scores, b) - 1, a, b) for a, b in pairwise(ends)
        ]
        return [stretch for stretch in found if stretch[0] <= stretch[1]]

    def _tail(self, label: int, way: int) -> arb:
        """Return the limit of one class's loss toward +∞ or −∞."""
        samples, partials = self._samples, self._samples.partials
        seen = [t for t in samples.outward(way) if samples.sample(label, t).value.is_finite()]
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

    def _local_minima(self, posterior: Posterior) -> list[LocalMinimum]:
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
        return [self._local_minimum(int(index[k]), int(index[k + 1]), posterior) for k in turns]

    def _local_minimum(self, down: int, up: int, posterior: Posterior) -> LocalMinimum:
        """Locate the local minimum between the last step down and the first step up."""
        steps = self._steps
        left_open = down >= 0 and steps[down].kind == _LEAVING
        right_open = up < len(steps) and steps[up].kind == _ARRIVING
        if flat := [each for each in self._stretches if down < each[0] and each[1] < up]:
            ends = [end for end in (flat[0][2], flat[-1][3]) if end in self.never_optimal]
            if ends and posterior.positive and posterior.negative:
                return LocalMinimum(Interval(ends[0], ends[0]), self._samples.values(ends[0]))
            place = Interval(flat[0][2], flat[-1][3], not left_open, not right_open)
            scores = (step.score for step in steps[flat[0][0] : flat[0][1] + 1])
            easiest = min(scores, key=lambda t: abs(math.log(abs(t))))  # the nearest 1 in size
            return LocalMinimum(place, self._samples.values(easiest))
        if down < 0 or up == len(steps):
            way = -1 if down < 0 else 1
            return LocalMinimum(Unattained(way, False), self._tails[way])
        low, high = steps[down].score, steps[up].score
        if left_open or right_open:
            knot, way = (low, 1) if left_open else (high, -1)
            return LocalMinimum(Unattained(-way, False, knot), self._samples.limits(knot, way))
        if knots := [knot for knot in self._samples.knots if low <= knot <= high]:
            t = min(knots, key=abs)
            return LocalMinimum(Interval(t, t), self._samples.values(t))
        if up - down > 1:
            t = steps[(down + up) // 2].score
        else:
            t = self._stationary(steps[down], steps[up], posterior.log_odds)
        positive, negative = (self._samples.partials.sharp(label, t) for label in CLASSES)
        uncertainty = (
            abs(weighted_sum(posterior, (positive.slope, negative.slope)) * t) * _MISPLACED
        )
        return LocalMinimum(Interval(t, t), (positive.value, negative.value), uncertainty)

    def _stationary(self, down: _Step, up: _Step, target: float) -> float:
        known = {down.score: down.log_odds, up.score: up.log_odds}
        if (down.log_odds - target) * (up.log_odds - target) > 0 or math.isinf(target):
            return (down.score + up.score) / 2  # a derivative has faded out between two samples

        def lead(t: float) -> float:
            return (known[t] if t in known else self._samples.partials.pair(t).log_odds) - target

        return root_between(lead, down.score, up.score)


def _reaches_negative(place: Interval | Unattained) -> bool:
    if isinstance(place, Interval):
        return place.low < 0
    return place.limits[0] < 0 or (place.jump == 0 and place.direction > 0)
