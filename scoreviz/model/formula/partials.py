"""Evaluates the two partial losses ℓ₊ and ℓ₋ of a typed loss together, in ball arithmetic.

Where their derivatives have opposite signs, the conditional risk is stationary at exactly one η,
whose log-odds are log|ℓ₋′ / ℓ₊′|. The solver needs little more than those signs and log-odds.
"""

import math
from typing import NamedTuple

from flint import arb

from scoreviz.core.errors import InputError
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
)
from scoreviz.model.formula.reading.tree import Node
from scoreviz.model.formula.stable import split_constant

POSITIVE, NEGATIVE = CLASSES = (0, 1)  # the place of each class's loss in any pair
# Powers of two, as (mantissa, exponent), which is exact at any precision.
_NEGLIGIBLE = arb((1, -2200))  # a derivative that the highest precision cannot tell from zero
_NEARLY_NEGLIGIBLE = arb((1, -1180))  # its ratio to a negligible one still fits in a float
_LOG_ODDS_SIZES = (math.ulp(0.0), 1e300)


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


def log_ratio(numerator: arb, denominator: arb) -> arb:
    """Return log|numerator / denominator|."""
    return abs(numerator / denominator).log()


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
        self._formulas = [BallFormula(split_constant(tree)[0]) for tree in trees]
        constants = [self._constant(label, tree) for label, tree in enumerate(trees)]
        self.constants = constants[0], constants[-1]

    @property
    def distinct(self) -> tuple[int, ...]:
        """The classes whose losses have formulas of their own."""
        return CLASSES[: len(self._formulas)]

    @property
    def work(self) -> float:
        """The average cost so far of evaluating each formula."""
        return sum(formula.work for formula in self._formulas) / len(self._formulas)

    def name(self, label: int) -> str:
        """Return the words with which a message names one class's loss."""
        return "The loss" + ("" if self.symmetric else (" on a positive", " on a negative")[label])

    def at(self, label: int, t: arb, bits: int, snap: frozenset[int] = frozenset()) -> Evaluation:
        """Evaluate one class's loss under `precision(bits)`. No value raises InputError."""
        if self.symmetric and label == NEGATIVE:
            return _reflected(self.at(POSITIVE, -t, bits, snap))
        try:
            return self._formulas[label].at(t, bits, snap)
        except Undefined as fault:
            raise self._undefined(label, float(t.mid()), fault) from None

    def pair(self, t: float) -> LossSample:
        """Evaluate both losses precisely enough for every digit of the derivatives and log-odds."""
        score = arb(t)
        for bits in PRECISIONS:
            with precision(bits):
                positive, negative = self.at(POSITIVE, score, bits), self.at(NEGATIVE, score, bits)
                log_odds = log_ratio(negative.slope, positive.slope)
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
