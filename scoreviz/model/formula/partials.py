"""The two partial losses ℓ₊ and ℓ₋ of a typed loss, evaluated together in ball arithmetic."""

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
_FAINT = arb((1, -2200))  # a slope that the highest precision cannot tell from zero
_NEARLY_FAINT = arb((1, -1180))  # its ratio to a faint slope still fits in a float
_LOG_ODDS_SIZES = (math.ulp(0.0), 1e300)


class LossSample(NamedTuple):
    """ℓ₊ and ℓ₋ at one score."""

    samples: tuple[Evaluation, Evaluation]
    log_odds: float  # log|ℓ₋′ / ℓ₊′|: the log-odds at which the two slopes balance

    @property
    def signs(self) -> tuple[int, int]:
        """Of the two slopes. One too faint to resolve counts as zero, as does any near its size."""
        positive, negative = self.samples[POSITIVE].slope, self.samples[NEGATIVE].slope
        found = sign(positive), sign(negative)
        if UNKNOWN not in found:
            return found
        with precision(FLOAT_BITS):
            positive, negative = abs(positive), abs(negative)
        if positive < _NEARLY_FAINT and negative < _NEARLY_FAINT:
            return 0, 0
        return 0 if positive < _FAINT else found[0], 0 if negative < _FAINT else found[1]

    @property
    def opposed(self) -> bool:
        """Whether one loss falls and the other rises, so that some η balances them."""
        return math.prod(self.signs) == -1

    @property
    def negative_is_steeper(self) -> bool:
        """Whether |ℓ₋′| is certainly above |ℓ₊′|."""
        with precision(FLOAT_BITS):
            return bool(abs(self.samples[NEGATIVE].slope) > abs(self.samples[POSITIVE].slope))

    def mirrored(self) -> "LossSample":
        """A margin loss's pair at the opposite score."""
        positive, negative = self.samples
        return LossSample((_turned(negative), _turned(positive)), -self.log_odds)


def _turned(sample: Evaluation) -> Evaluation:
    return Evaluation(sample.value, sample.slope.neg(exact=True), sample.watched)


def log_ratio(numerator: arb, denominator: arb) -> arb:
    return abs(numerator / denominator).log()


def as_log_odds(balance: arb) -> float:
    """A finite float with the ball's sign, or 0 if it has none."""
    if sign(balance) not in (1, -1) or not balance.is_finite():
        return 0.0
    least, most = _LOG_ODDS_SIZES
    return sign(balance) * max(least, min(abs(float(balance.mid())), most))


class BallLosses:
    """ℓ₊ and ℓ₋ without the constants added to them, which could only cost digits.

    `negative` is None for a margin loss. `constants` holds what was left out of each.
    """

    def __init__(self, positive: Node, negative: Node | None) -> None:
        trees = (positive,) if negative is None else (positive, negative)
        self.symmetric = negative is None
        self._programs = [BallFormula(split_constant(tree)[0]) for tree in trees]
        constants = [self._constant(label, tree) for label, tree in enumerate(trees)]
        self.constants = constants[0], constants[-1]

    @property
    def distinct(self) -> tuple[int, ...]:
        """The classes whose losses have formulas of their own."""
        return CLASSES[: len(self._programs)]

    @property
    def work(self) -> float:
        """What the evaluations have cost, for each formula."""
        return sum(program.work for program in self._programs) / len(self._programs)

    def name(self, label: int) -> str:
        """How a message starts."""
        return "The loss" + ("" if self.symmetric else (" on a positive", " on a negative")[label])

    def at(self, label: int, t: arb, bits: int, snap: frozenset[int] = frozenset()) -> Evaluation:
        """As `BallFormula.at`, for one class. Raises InputError where its loss has no value."""
        if self.symmetric and label == NEGATIVE:
            return _turned(self.at(POSITIVE, -t, bits, snap))
        try:
            return self._programs[label].at(t, bits, snap)
        except Undefined as fault:
            raise self._undefined(label, float(t.mid()), fault) from None

    def pair(self, t: float) -> LossSample:
        """Both losses, at a precision that gives their slopes and balance every digit."""
        score = arb(t)
        for bits in PRECISIONS:
            with precision(bits):
                positive, negative = self.at(POSITIVE, score, bits), self.at(NEGATIVE, score, bits)
                balance = log_ratio(negative.slope, positive.slope)
            settled = accurate(positive.slope) and accurate(negative.slope)
            if settled and (accurate(balance) or not balance.is_finite()):
                break
        return LossSample((positive, negative), as_log_odds(balance))

    def sharp(self, label: int, t: float) -> Evaluation:
        """With digits to spare, so that values far larger than their difference can be compared."""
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
