"""Samples a typed loss once, so that each η is then quick to solve, and describes its graph.

Every allowed function is analytic except where some inner part changes sign, as 1 − t does in
max(0, 1 − t). Such scores are called knots. They are found by watching the sign of each inner part
on a wide grid, and bisecting wherever one changes. Between two knots the conditional risk is either
constant throughout or nowhere constant. That tells a true ray of minimizers from a tail that has
merely become too small to see.

Where ℓ₊′ and ℓ₋′ have opposite signs, the conditional risk is stationary at exactly one η, whose
log-odds are log|ℓ₋′ / ℓ₊′|. The solver needs little more than those signs and log-odds.
"""

import math
from bisect import insort
from collections.abc import Collection, Iterable
from itertools import product
from statistics import fmean
from typing import NamedTuple

import numpy as np
from flint import arb

from scoreviz.core.errors import InputError
from scoreviz.model.formula.arrays import SIZES
from scoreviz.model.formula.balls import (
    FLOAT_BITS,
    MOST_BITS,
    PRECISIONS,
    UNKNOWN,
    BallFormula,
    Evaluation,
    Undefined,
    accurate,
    precision,
    sign,
    widened,
)
from scoreviz.model.formula.reading.tree import Node
from scoreviz.model.formula.stable import split_constant
from scoreviz.model.functions import bisect_floats

LossValues = tuple[arb, arb]  # ℓ₊ and ℓ₋

POSITIVE, NEGATIVE = CLASSES = (0, 1)  # the place of each class's loss in any pair
# Powers of two, as (mantissa, exponent), which is exact at any precision.
_NEGLIGIBLE = arb((1, -2200))  # a derivative that the highest precision cannot tell from zero
_NEARLY_NEGLIGIBLE = arb((1, -1180))  # its ratio to a negligible one still fits in a float
_LOG_ODDS_SIZES = (math.ulp(0.0), 1e300)
MOST_KNOTS = 40
_MOST_WORK = 600_000  # about a second, but counted so that every machine accepts the same formulas
_NEAREST, FARTHEST = 1e-300, 1e300
_BESIDE = 2.0**-46  # how close to a knot, relatively, its two sides are sampled
_WIDER_GAP = 64  # times that
MOSTLY = 0.99  # of a derivative or its change over the wider gap, left over the narrow one
_ERROR_MARGIN = 64  # times the change that the derivative predicts between a knot and its side
# Round scores come first, so that a refusal names one.
_GRID = np.r_[1, 2, 0.5, SIZES, np.logspace(-300, 300, 31)].tolist()
_AROUND = [side * 10 ** (-k / 2) for k in range(1, 25) for side in (1, -1)]


class LossSample(NamedTuple):
    """The values and derivatives of ℓ₊ and ℓ₋ at one score."""

    samples: tuple[Evaluation, Evaluation]
    log_odds: float  # log|ℓ₋′ / ℓ₊′|: the log-odds at which the risk is stationary here

    @property
    def signs(self) -> tuple[int, int]:
        """The signs of both derivatives. One too small to resolve is 0, as is any near its size."""
        positive, negative = self.samples[POSITIVE].slope, self.samples[NEGATIVE].slope
        found = sign(positive), sign(negative)
        if UNKNOWN not in found:
            return found
        with precision(FLOAT_BITS):
            positive, negative = abs(positive), abs(negative)
        if positive < _NEARLY_NEGLIGIBLE and negative < _NEARLY_NEGLIGIBLE:
            return 0, 0
        return 0 if positive < _NEGLIGIBLE else found[0], 0 if negative < _NEGLIGIBLE else found[1]

    @property
    def opposed(self) -> bool:
        """Whether one loss falls and the other rises, so that the risk is stationary at some η."""
        return math.prod(self.signs) == -1

    @property
    def negative_is_steeper(self) -> bool:
        """Whether |ℓ₋′| is certainly above |ℓ₊′|."""
        with precision(FLOAT_BITS):
            return bool(abs(self.samples[NEGATIVE].slope) > abs(self.samples[POSITIVE].slope))

    def mirrored(self) -> "LossSample":
        """Return a margin loss's sample at the opposite score."""
        positive, negative = self.samples
        return LossSample((_reflected(negative), _reflected(positive)), -self.log_odds)


def _reflected(sample: Evaluation) -> Evaluation:
    return Evaluation(sample.value, sample.slope.neg(exact=True), sample.watched)


def as_log_odds(log_odds: arb) -> float:
    """Return a finite float with the ball's sign, or 0 if it has none."""
    if sign(log_odds) not in (1, -1) or not log_odds.is_finite():
        return 0.0
    least, most = _LOG_ODDS_SIZES
    return sign(log_odds) * max(least, min(abs(float(log_odds.mid())), most))


class BallLosses:
    """The losses ℓ₊ and ℓ₋ without their additive constants, which could only cost digits.

    `negative` is None for a margin loss. `constants` holds what was left out of each.
    """

    def __init__(self, positive: Node, negative: Node | None) -> None:
        trees = (positive,) if negative is None else (positive, negative)
        self.symmetric = negative is None
        self.formulas = [BallFormula(split_constant(tree)[0]) for tree in trees]
        self.distinct = CLASSES[: len(trees)]  # the classes that have formulas of their own
        constants = [self._constant(label, tree) for label, tree in enumerate(trees)]
        self.constants = constants[0], constants[-1]

    def name(self, label: int) -> str:
        """Return the words with which a message names one class's loss."""
        return "The loss" + ("" if self.symmetric else (" on a positive", " on a negative")[label])

    def at(self, label: int, t: arb, bits: int, snap: Collection[int] = ()) -> Evaluation:
        """Evaluate one class's loss under `precision(bits)`. No value raises InputError."""
        if self.symmetric and label == NEGATIVE:
            return _reflected(self.at(POSITIVE, -t, bits, snap))
        try:
            return self.formulas[label].at(t, bits, snap)
        except Undefined as fault:
            raise self._undefined(label, float(t.mid()), fault) from None

    def pair(self, t: float) -> LossSample:
        """Evaluate both losses precisely enough for every digit of the derivatives and log-odds."""
        score = arb(t)
        for bits in PRECISIONS:
            with precision(bits):
                positive, negative = self.at(POSITIVE, score, bits), self.at(NEGATIVE, score, bits)
                log_odds = abs(negative.slope / positive.slope).log()
            settled = accurate(positive.slope) and accurate(negative.slope)
            if settled and (accurate(log_odds) or not log_odds.is_finite()):
                break
        return LossSample((positive, negative), as_log_odds(log_odds))

    def sharp(self, label: int, t: float) -> Evaluation:
        """Evaluate one loss with digits to spare, so that nearly equal values can be compared."""
        for bits in list(PRECISIONS)[1:]:
            with precision(bits):
                sample = self.at(label, arb(t), bits)
                if accurate(sample.value) and accurate(sample.value + self.constants[label]):
                    break
        return sample

    @precision(MOST_BITS)
    def _constant(self, label: int, tree: Node) -> arb:
        if split_constant(tree)[0] == tree:
            return arb(0)
        try:
            whole = BallFormula(tree).at(arb(0), MOST_BITS).value
        except Undefined as fault:
            raise self._undefined(label, 0, fault) from None
        return whole - self.at(label, arb(0), MOST_BITS).value

    def _undefined(self, label: int, t: float, fault: Undefined) -> InputError:
        hint = "" if self.symmetric else " The score t can be any number; p is a probability."
        return InputError(f"{self.name(label)} is undefined at t = {t + 0.0:.6g}: {fault}.{hint}")


def beside(knot: float) -> tuple[float, float]:
    """Return the scores just left and just right of a knot."""
    gap = abs(knot) * _BESIDE or _NEAREST
    return knot - gap, knot + gap


class LossSamples:
    """Samples of both losses, and the knots of either. A margin loss is searched at t > 0 only."""

    def __init__(self, partials: BallLosses) -> None:
        self.partials = partials
        self.knots = [0.0]
        self.pairs: dict[float, LossSample] = {}
        self._signs: dict[float, list[int]] = {}  # at the scores searched
        self._farther: dict[float, LossSample] = {}
        ways = (1,) if partials.symmetric else (1, -1)
        for t in (0.0, 1.0, -1.0):
            for label in partials.distinct:
                partials.sharp(label, t)
        self._add(way * size for size in (*_GRID, _NEAREST, FARTHEST) for way in ways)
        for way in ways:
            while (knot := self._next_knot(way)) is not None:
                self._add_knot(knot)
        self.scores = sorted(self.pairs)
        self._knot_values = {knot: self._values_on(knot) for knot in self.knots}

    def sample(self, label: int, t: float) -> Evaluation:
        return self.pairs[t].samples[label]

    def outward(self, way: int) -> list[float]:
        """Return the scores sampled on the right (1) or the left (−1), starting from zero."""
        return [t for t in self.scores[::way] if way * t > 0]

    def values(self, t: float) -> LossValues:
        """Return both losses without their constants, accurate at a knot too."""
        sharp = self.partials.sharp
        return self._knot_values.get(t) or (sharp(POSITIVE, t).value, sharp(NEGATIVE, t).value)

    @precision(MOST_BITS)
    def limits(self, knot: float, way: int) -> LossValues:
        """Return the limits of `values` as t tends to a knot from the left (−1) or right (1)."""
        t = beside(knot)[way > 0]
        positive, negative = (
            widened(value, _ERROR_MARGIN * abs(slope) * abs(t - knot))
            if slope.is_finite()
            else value
            for value, (_, slope, _) in zip(self.values(t), self.pairs[t].samples, strict=True)
        )
        return positive, negative

    def approach(self, knot: float, way: int) -> tuple[LossSample, LossSample]:
        """Return the sample just beside a knot and one a little farther off, to show a trend."""
        t = beside(knot)[way > 0]
        if t not in self._farther:
            self._farther[t] = self.partials.pair(knot + _WIDER_GAP * (t - knot))
        return self.pairs[t], self._farther[t]

    @precision(MOST_BITS)
    def refuse_poles(self) -> None:
        """Raise InputError if a loss falls toward a knot at least as fast as a logarithm."""
        for label, knot, way in product(self.partials.distinct, self.knots, (1, -1)):
            near, far = (pair.samples[label] for pair in self.approach(knot, way))
            if way * near.slope > MOSTLY * _WIDER_GAP * abs(far.slope) > 0 and near.value < 0:
                raise InputError(
                    f"{self.partials.name(label)} falls without limit near t = {knot:.6g}. "
                    "It may be negative, but must have a lower bound."
                )

    @precision(MOST_BITS)
    def falls_on_leaving(self, knot: float, way: int) -> bool:
        """Return whether the risk falls on leaving a knot, at every η but 0 and 1.

        It does where one loss falls at a steady rate, and the other does not rise at one.
        """
        near, far = self.approach(knot, way)
        rates = (
            way * sign(a.slope)
            for a, b in zip(near.samples, far.samples, strict=True)
            if abs(a.slope) > MOSTLY * abs(b.slope)
        )
        return sum(rates) < 0

    @precision(MOST_BITS)
    def _values_on(self, knot: float) -> LossValues:
        """Evaluate both losses on a knot. A float may miss it, so vanishing parts are set to 0."""
        exact, vanishing = False, []
        for label in CLASSES:
            left, right = ([*map(sign, self.sample(label, t).watched)] for t in beside(knot))
            changing = [slot for slot in range(len(left)) if left[slot] != right[slot]]
            on = self.partials.at(label, arb(knot), MOST_BITS).watched
            exact |= any(left[slot] * right[slot] == -1 and on[slot].is_zero() for slot in changing)
            vanishing.append(changing)
        score = arb(knot, 0 if exact else abs(knot) * _BESIDE / 8)
        positive, negative = (self.partials.at(k, score, MOST_BITS, vanishing[k]) for k in CLASSES)
        return positive.value, negative.value

    def _add(self, scores: Iterable[float]) -> None:
        gaps = [beside(knot) for knot in self.knots]
        for t in scores:
            if t not in self.pairs and not any(low < t < high for low, high in gaps):
                self._record(t)

    def _record(self, t: float) -> None:
        self.pairs[t] = pair = self.partials.pair(t)
        if self.partials.symmetric:
            self.pairs[-t] = pair.mirrored()
        self._signs[t] = [sign(part) for sample in pair.samples for part in sample.watched]
        if fmean(formula.work for formula in self.partials.formulas) > _MOST_WORK:
            raise InputError("The formula takes too much work to analyse. Simplify it.")

    def _add_knot(self, knot: float) -> None:
        if len({abs(each) for each in self.knots}) >= MOST_KNOTS:
            raise InputError(f"The formula changes shape at more than {MOST_KNOTS} scores.")
        kept = {t for each in self.knots for t in beside(each)}
        for each in (knot, -knot) if self.partials.symmetric else (knot,):
            low, high = beside(each)
            for t in [t for t in self.pairs if low < t < high and t not in kept]:
                del self.pairs[t]
                self._signs.pop(t, None)
            insort(self.knots, each)
        for t in beside(knot):
            self._record(t)
        self._add(knot * (1 + offset) for offset in _AROUND)
        self._add(float(f"{knot * share:.3g}") for share in (0.98, 1.02))  # round, for messages

    def _next_knot(self, way: int) -> float | None:
        """Find a change of sign between two samples on one side of 0 that no knot explains."""
        scores = np.array(sorted((t for t in self._signs if way * t > 0), key=abs))
        signs = np.array([self._signs[t] for t in scores.tolist()], dtype=np.int8)
        stretch = np.searchsorted(self.knots, scores)
        for column in range(signs.shape[1]):
            known = np.flatnonzero(signs[:, column] != UNKNOWN)
            changes = (np.diff(signs[known, column]) != 0) & (np.diff(stretch[known]) == 0)
            for index in np.flatnonzero(changes)[:1]:
                near, far = np.abs(scores[known[index : index + 2]]).tolist()
                return way * self._bisect(way, near, far, column)
        return None

    def _bisect(self, way: int, low: float, high: float, column: int) -> float:
        """Find the |t| between `low` and `high` at which a watched part changes sign."""
        slots = len(self.sample(0, way * low).watched)
        label, slot = (0, column) if column < slots else (1, column - slots)
        before = self._signs[way * low][column]

        def changed(size: float) -> bool:
            for bits in PRECISIONS:
                with precision(bits):
                    found = sign(self.partials.at(label, arb(way * size), bits).watched[slot])
                if found != UNKNOWN:
                    break
            return found != before

        high = bisect_floats(changed, low, high)
        short = float(f"{high:.14g}")
        return short if abs(short - high) <= 2 * math.ulp(high) else high
