"""Finds the minimizer of a surveyed loss at one η.

A knot is a score at which the formula changes shape, as max(0, 1 − t) does at 1.
The survey becomes a row of steps from t = −∞ to +∞: a slope at each sample, and a jump into and out
of each knot that has one. At a given η each step goes down, up or neither. A valley lies wherever
down is followed by up, and the lowest valleys are the minimizer.
"""

import math
from bisect import bisect_left, bisect_right
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from flint import arb

from scoreviz.core.errors import InputError
from scoreviz.model.formula.balls import UNKNOWN, blurred, sign
from scoreviz.model.formula.precision import FLOAT_BITS, precision
from scoreviz.model.formula.survey import FARTHEST, Survey, log_ratio, pair_at
from scoreviz.model.functions import root_between
from scoreviz.model.minimizer import Interval, Minimizer, Optimum, ScoreSet, Unattained, Unique
from scoreviz.model.posterior import Posterior

_ARRIVING, _SLOPE, _LEAVING = -1, 0, 1
_ROUNDING = arb(0, 2.0**-51)  # the relative error of a risk, from η being a float
_TIED_LOG_ODDS = 1e-14  # log-odds this close, relatively, are equal
_FEWEST_TAIL_SAMPLES = 8
_TAIL_SPAN = 6  # a tail has settled if it barely moves over this many last samples
_SETTLED = 1e-9  # "barely", relative to the size of the loss


class _Move(NamedTuple):
    score: float
    kind: int
    positive: int  # which way φ(t) goes
    negative: int  # which way φ(−t) goes
    log_odds: float  # at which the two cancel, if they go opposite ways

    def mirrored(self) -> "_Move":
        return _Move(0.0 - self.score, -self.kind, -self.negative, -self.positive, -self.log_odds)


class _Valley(NamedTuple):
    place: Interval | Unattained
    risk: arb


class Solver:
    @precision(FLOAT_BITS)
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        steps = [*self._slopes(), *self._jumps()]
        self._steps = sorted([*steps, *(step.mirrored() for step in steps)])
        _, _, self._positive, self._negative, self._log_odds = (
            np.array(self._steps).reshape(-1, 5).T
        )
        self._opposed = self._positive * self._negative < 0
        self._stretches = self._find_stretches()
        self._tails = {direction: self._tail(direction) for direction in (1, -1)}

    @property
    def jumps(self) -> tuple[float, ...]:
        return tuple(dict.fromkeys(s.score for s in self._steps if s.kind != _SLOPE and s.positive))

    @property
    def complete(self) -> bool:
        """Whether the slope is known at every sample, out to where each tail has settled."""
        known = {step.score for step in self._steps}
        runs = [seen for seen, _ in groupby(t in known for t in self._survey.scores)]
        return runs in ([True], [True, False]) and len(self._stretches) == 2 * len(
            self._survey.knots
        )

    def _slopes(self) -> list[_Move]:
        steps = []
        for t, pair in self._survey.pairs.items():
            if UNKNOWN not in (signs := pair.signs):
                steps.append(_Move(t, _SLOPE, signs[0], -signs[1], pair.log_odds))
        if not steps:
            raise InputError("The formula could not be evaluated accurately at any score.")
        return steps

    def _jumps(self) -> list[_Move]:
        survey, steps = self._survey, []
        for knot in survey.knots:
            for side in (_ARRIVING, _LEAVING) if knot else (_LEAVING,):
                rises = [
                    side * (survey.limit_at(s * knot, s * side) - survey.value(s * knot))
                    for s in (1, -1)
                ]
                signs = [0 if sign(rise) == UNKNOWN else sign(rise) for rise in rises]
                if any(signs):
                    balance = log_ratio(rises[1], rises[0])
                    log_odds = float(balance.mid()) if sign(balance) in (1, -1) else 0.0
                    steps.append(_Move(knot, side, signs[0], signs[1], log_odds))
        return steps

    def _find_stretches(self) -> list[tuple[int, int, float, float]]:
        """For each stretch between knots: its first and last step, and its two ends."""
        ends = [-math.inf, *self._survey.signed_knots, math.inf]
        scores = [step.score for step in self._steps]
        found = [
            (bisect_right(scores, a), bisect_left(scores, b) - 1, a, b) for a, b in pairwise(ends)
        ]
        return [stretch for stretch in found if stretch[0] <= stretch[1]]

    def _tail(self, direction: int) -> arb:
        """The limit of φ toward +∞ or −∞."""
        survey = self._survey
        seen = [
            direction * t for t in survey.scores if survey.sample(direction * t).value.is_finite()
        ]
        if len(seen) < _FEWEST_TAIL_SAMPLES:
            raise InputError("The formula could not be evaluated accurately at enough scores.")
        last, earlier = survey.value(seen[-1]), survey.value(seen[-_TAIL_SPAN])
        drift = abs(last - earlier)
        if (
            drift < _SETTLED * (abs(last) + abs(survey.value(0.0)) + abs(survey.value(direction)))
            or drift.is_zero()
        ):
            limit = blurred(last, 2 * drift)
            return limit if sign(limit) == 1 else arb(0)
        if last < earlier:
            raise InputError(
                f"The loss is still falling at t = {seen[-1]:.0e}, so its limit is unknown."
            )
        return arb("inf")

    def _valleys(self, posterior: Posterior) -> list[_Valley]:
        target = posterior.log_odds
        if posterior.negative:
            lead = target - self._log_odds
            tied = np.abs(lead) <= _TIED_LOG_ODDS * target
            winner = np.where(tied, 0, np.sign(lead)) * self._positive
            signs = np.where(self._opposed, winner, np.sign(self._positive + self._negative))
        else:
            signs = self._positive
        moving = np.flatnonzero(signs)
        index = np.concatenate([[-1], moving, [len(signs)]])
        turns = np.flatnonzero(np.diff(np.concatenate([[-1], signs[moving], [1]])) == 2)
        return [self._valley(int(index[k]), int(index[k + 1]), posterior) for k in turns]

    def _valley(self, down: int, up: int, posterior: Posterior) -> _Valley:
        """What lies between the last step down and the first step up."""
        survey, steps = self._survey, self._steps

        def risk(ahead: arb, behind: arb) -> arb:
            total = posterior.positive * ahead
            if posterior.negative:
                total += posterior.negative * behind
            return total + total * _ROUNDING if total.is_finite() else total

        def at(place: Interval, t: float) -> _Valley:
            return _Valley(place, risk(survey.value(t), survey.value(0.0 - t)))

        left_open = down >= 0 and steps[down].kind == _LEAVING
        right_open = up < len(steps) and steps[up].kind == _ARRIVING
        if flat := [each for each in self._stretches if down < each[0] and each[1] < up]:
            inside = min(
                (step.score for step in steps[flat[0][0] : flat[0][1] + 1]), key=_awkwardness
            )
            return at(Interval(flat[0][2], flat[-1][3], not left_open, not right_open), inside)
        if down < 0 or up == len(steps):
            way = -1 if down < 0 else 1
            return _Valley(Unattained(way, False), risk(self._tails[way], self._tails[-way]))
        low, high = steps[down].score, steps[up].score
        if left_open or right_open:
            knot, side = (low, 1) if left_open else (high, -1)
            limits = survey.limit_at(knot, side), survey.limit_at(0.0 - knot, -side)
            return _Valley(Unattained(-side, False, knot), risk(*limits))
        if knots := [knot for knot in survey.signed_knots if low <= knot <= high]:
            t = min(knots, key=abs)
        elif up - down > 1:
            t = steps[(down + up) // 2].score
        else:
            t = self._stationary(steps[down], steps[up], posterior.log_odds)
        return at(Interval(t, t), t)

    def _stationary(self, down: _Move, up: _Move, target: float) -> float:
        known = {down.score: down.log_odds, up.score: up.log_odds}
        if (down.log_odds - target) * (up.log_odds - target) > 0 or math.isinf(target):
            return (down.score + up.score) / 2  # a slope has faded out between two samples

        def excess(t: float) -> float:
            return (known[t] if t in known else pair_at(self._survey.program, t).log_odds) - target

        return root_between(excess, down.score, up.score)

    @precision(FLOAT_BITS)
    def optimum(self, posterior: Posterior) -> Optimum:
        """For η ≥ ½."""
        valleys = [valley for valley in self._valleys(posterior) if valley.risk.is_finite()]
        if not valleys:
            raise InputError(
                f"At this η the best score lies beyond {FARTHEST:g}, or cannot be found."
            )
        ceiling = min(valley.risk.upper() for valley in valleys)
        lowest = [valley for valley in valleys if valley.risk.lower() <= ceiling]
        return Optimum(_minimizer([valley.place for valley in lowest]), _least(lowest))

    @precision(FLOAT_BITS)
    def wrong_sign_risk(self, posterior: Posterior) -> float:
        """The infimum of the risk over t ≤ 0."""
        wrong = [
            valley
            for valley in self._valleys(posterior)
            if valley.risk.is_finite() and _reaches_negative(valley.place)
        ]
        return _least([*wrong, _Valley(Interval(0, 0), self._survey.value(0.0))])


def _awkwardness(score: float) -> float:
    """Least for scores of size 1, where a formula is evaluated most accurately."""
    return abs(math.log(abs(score)))


def _reaches_negative(place: Interval | Unattained) -> bool:
    if isinstance(place, Interval):
        return place.low < 0
    return place.limits[0] < 0 or (place.jump == 0 and place.direction > 0)


def _least(valleys: list[_Valley]) -> float:
    return min(float(v.risk.mid()) if sign(v.risk) == 1 else 0.0 for v in valleys)


def _minimizer(places: list[Interval | Unattained]) -> Minimizer:
    attained = tuple(place for place in places if isinstance(place, Interval))
    if len(attained) == 1 and attained[0].low == attained[0].high:
        return Unique(attained[0].low, exact=False)
    if attained:
        return ScoreSet(attained, exact=False)
    limits = [place for place in places if isinstance(place, Unattained)]
    both_ways = sum(limit.jump is None for limit in limits) == 2
    return Unattained(0, exact=False) if both_ways else limits[-1]
