"""Maps a typed loss once, so that each η is then quick to solve.

Every allowed function is analytic except where some inner part changes sign. The survey finds those
scores, the knots. Between two knots a risk is either flat throughout or nowhere flat, which is what
tells a true ray from a tail that has merely become too small to see.
"""

import math
from bisect import insort
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from flint import arb

from scoreviz.core.errors import InputError
from scoreviz.model.formula.balls import (
    PRECISIONS,
    UNKNOWN,
    Evaluation,
    Program,
    Undefined,
    accurate,
    blurred,
    sign,
)
from scoreviz.model.formula.precision import FLOAT_BITS, precision

MOST_KNOTS = 40
_MOST_WORK = 600_000  # about a second, but counted so that every machine accepts the same formulas
_NEAREST, FARTHEST = 1e-300, 1e300
_BESIDE = 2.0**-46  # how close to a knot, relatively, its two sides are sampled
_, _MIDDLE_BITS, _MOST_BITS = PRECISIONS
# Powers of two, as (mantissa, exponent), which is exact at any precision.
_FAINT = arb((1, -2200))  # a slope that the highest precision cannot tell from zero
_NEARLY_FAINT = arb((1, -1180))  # its ratio to a faint slope still fits in a float
_MOST_LOG_ODDS = 1e300
_BLUR_MARGIN = 64  # times the change that the slope predicts between a knot and its side
_GRID = [
    *(1.0, 2.0, 0.5),  # first, so that a refusal names a round score
    *(np.arange(1, 193) / 24).tolist(),
    *np.logspace(-7, 8, 151).tolist(),
    *np.logspace(-60, 60, 121).tolist(),
    *np.logspace(-300, 300, 31).tolist(),
]
_AROUND = [side * 10 ** (-k / 2) for k in range(1, 25) for side in (1, -1)]


class Pair(NamedTuple):
    """The loss at t and at −t."""

    ahead: Evaluation
    behind: Evaluation
    log_odds: float  # log|φ′(−t) / φ′(t)|: the log-odds at which the two slopes balance

    @property
    def signs(self) -> tuple[int, int]:
        """Of the two slopes. One too faint to resolve counts as zero, as does any near its size."""
        ahead, behind = self.ahead.slope, self.behind.slope
        found = sign(ahead), sign(behind)
        if UNKNOWN not in found:
            return found
        with precision(FLOAT_BITS):
            ahead, behind = abs(ahead), abs(behind)
        if ahead < _NEARLY_FAINT and behind < _NEARLY_FAINT:
            return 0, 0
        return 0 if ahead < _FAINT else found[0], 0 if behind < _FAINT else found[1]

    @property
    def steeper_behind(self) -> bool:
        """Whether |φ′(−t)| is certainly above |φ′(t)|."""
        with precision(FLOAT_BITS):
            return bool(abs(self.behind.slope) > abs(self.ahead.slope))


def log_ratio(numerator: arb, denominator: arb) -> arb:
    return abs(numerator / denominator).log()


def pair_at(program: Program, t: float) -> Pair:
    for bits in PRECISIONS:
        with precision(bits):
            ahead, behind = _defined(program, t, bits), _defined(program, -t, bits)
            balance = log_ratio(behind.slope, ahead.slope)
        settled = all(accurate(sample.slope) for sample in (ahead, behind))
        if settled and (accurate(balance) or not balance.is_finite()):
            break
    if sign(balance) not in (1, -1) or not balance.is_finite():
        return Pair(ahead, behind, 0.0)
    return Pair(ahead, behind, max(-_MOST_LOG_ODDS, min(float(balance.mid()), _MOST_LOG_ODDS)))


def _defined(
    program: Program, t: float, bits: int, snap: frozenset[int] = frozenset()
) -> Evaluation:
    try:
        sample = program.at(arb(t, abs(t) * _BESIDE / 8 if snap else 0), bits, snap)
    except Undefined as fault:
        raise InputError(f"The loss is undefined at t = {t + 0.0:.6g}: {fault}.") from None
    if sample.value < 0:
        raise InputError(f"A loss cannot be negative, but this one is at t = {t + 0.0:.6g}.")
    return sample


def sides(knot: float) -> tuple[float, float]:
    """The scores just left and just right of a knot."""
    gap = abs(knot) * _BESIDE or _NEAREST
    return knot - gap, knot + gap


class Survey:
    """Samples at scores t > 0, each paired with −t, and the knots t ≥ 0 of either."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.knots = [0.0]
        self.pairs: dict[float, Pair] = {}
        self._signs: dict[float, list[int]] = {}
        for t in (0.0, 1.0, -1.0):
            with precision(_MIDDLE_BITS):
                _defined(program, t, _MIDDLE_BITS)
        self._add([*_GRID, _NEAREST, FARTHEST])
        while (knot := self._next_knot()) is not None:
            self._add_knot(knot)
        self.scores = sorted(self.pairs)
        self.signed_knots = [-knot for knot in self.knots[:0:-1]] + self.knots
        self._knot_values = {knot: self._value_on(knot) for knot in self.signed_knots}

    def sample(self, t: float) -> Evaluation:
        pair = self.pairs[abs(t)]
        return pair.ahead if t > 0 else pair.behind

    def value(self, t: float) -> arb:
        """φ(t), sharp at a knot too."""
        if t in self._knot_values:
            return self._knot_values[t]
        return self.program.value(t)

    @precision(FLOAT_BITS)
    def limit_at(self, knot: float, side: int) -> arb:
        """φ as t nears a knot from the left (−1) or the right (1)."""
        t = sides(knot)[side > 0]
        value = self.program.value(t)
        slope = self.sample(t).slope
        if not slope.is_finite():
            return value
        return blurred(value, _BLUR_MARGIN * abs(slope) * abs(t - knot))

    def _value_on(self, knot: float) -> arb:
        # A float only nears the knot, so the parts that vanish on it are set to zero.
        left, right = ([sign(part) for part in self.sample(t).watched] for t in sides(knot))
        vanishing = frozenset(
            slot
            for slot in range(0, len(left), 2)
            if left[slot : slot + 2] != right[slot : slot + 2]
        )
        with precision(_MOST_BITS):
            return _defined(self.program, knot, _MOST_BITS, vanishing).value

    def _add(self, scores: Iterable[float]) -> None:
        gaps = [sides(knot) for knot in self.knots]
        for t in scores:
            if t not in self.pairs and not any(low < t < high for low, high in gaps):
                self._record(t)

    def _record(self, t: float) -> None:
        self.pairs[t] = pair = pair_at(self.program, t)
        self._signs[t] = [sign(part) for part in pair.ahead.watched + pair.behind.watched]
        if self.program.work > _MOST_WORK:
            raise InputError("The formula takes too much work to analyse. Simplify it.")

    def _add_knot(self, knot: float) -> None:
        if len(self.knots) >= MOST_KNOTS:
            raise InputError(f"The formula changes shape at more than {MOST_KNOTS} scores.")
        low, high = sides(knot)
        kept = {side for each in self.knots for side in sides(each)}
        for t in [t for t in self.pairs if low < t < high and t not in kept]:
            del self.pairs[t], self._signs[t]
        insort(self.knots, knot)
        self._record(low)
        self._record(high)
        self._add(knot * (1 + offset) for offset in _AROUND)
        self._add(float(f"{knot * share:.3g}") for share in (0.98, 1.02))  # round, for messages

    def _next_knot(self) -> float | None:
        """A change of sign, between two samples, that no known knot accounts for."""
        scores = np.array(sorted(self.pairs))
        signs = np.array([self._signs[t] for t in scores.tolist()], dtype=np.int8)
        stretch = np.searchsorted(self.knots, scores)
        for column in range(signs.shape[1]):
            known = np.flatnonzero(signs[:, column] != UNKNOWN)
            changes = (np.diff(signs[known, column]) != 0) & (np.diff(stretch[known]) == 0)
            for index in np.flatnonzero(changes)[:1]:
                low, high = scores[known[index : index + 2]].tolist()
                return self._bisect(low, high, column)
        return None

    def _bisect(self, low: float, high: float, column: int) -> float:
        behind, slot = divmod(column, self.program.slots)
        before = self._signs[low][column]
        while high - low > math.ulp(low):
            middle = math.sqrt(low) * math.sqrt(high) if high > 2 * low else (low + high) / 2
            for bits in PRECISIONS:
                with precision(bits):
                    found = sign(
                        _defined(self.program, -middle if behind else middle, bits).watched[slot]
                    )
                if found != UNKNOWN:
                    break
            low, high = (middle, high) if found == before else (low, middle)
        short = float(f"{high:.14g}")
        return short if abs(short - high) <= 2 * math.ulp(high) else high
