"""Samples a typed loss once, so that each η is then quick to solve, and describes its graph.

Every allowed function is analytic except where some inner part changes sign, as 1 − t does in
max(0, 1 − t). Such scores are called knots. They are found by watching the sign of each inner part
on a wide grid, and bisecting wherever one changes. Between two knots the conditional risk is either
constant throughout or nowhere constant. That tells a true ray of minimizers from a tail that has
merely become too small to see.
"""

import math
from bisect import insort
from collections.abc import Iterable
from fractions import Fraction
from itertools import pairwise

import numpy as np
from flint import arb

from scoreviz.core.errors import InputError
from scoreviz.model.formula.balls import (
    FLOAT_BITS,
    MOST_BITS,
    PRECISIONS,
    UNKNOWN,
    Evaluation,
    precision,
    sign,
    widened,
)
from scoreviz.model.formula.partials import CLASSES, BallLosses, LossSample
from scoreviz.model.functions import bisect_floats, sigmoid

MOST_KNOTS = 40
_MOST_WORK = 600_000  # about a second, but counted so that every machine accepts the same formulas
_NEAREST, FARTHEST = 1e-300, 1e300
_BESIDE = 2.0**-46  # how close to a knot, relatively, its two sides are sampled
_WIDER_GAP = 64  # times that
MOSTLY = 0.99  # of a derivative or its change over the wider gap, left over the narrow one
_ERROR_MARGIN = 64  # times the change that the derivative predicts between a knot and its side
_GRID = [
    *(1.0, 2.0, 0.5),  # first, so that a refusal names a round score
    *(np.arange(1, 193) / 24).tolist(),
    *np.logspace(-7, 8, 151).tolist(),
    *np.logspace(-60, 60, 121).tolist(),
    *np.logspace(-300, 300, 31).tolist(),
]
_AROUND = [side * 10 ** (-k / 2) for k in range(1, 25) for side in (1, -1)]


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

    def value(self, label: int, t: float) -> arb:
        """Return one class's loss without its constant, accurate at a knot too."""
        if t in self._knot_values:
            return self._knot_values[t][label]
        return self.partials.sharp(label, t).value

    @precision(MOST_BITS)
    def limit_at(self, label: int, knot: float, way: int) -> arb:
        """Return the limit of `value` as t tends to a knot from the left (−1) or the right (1)."""
        t = beside(knot)[way > 0]
        value, slope = self.value(label, t), self.sample(label, t).slope
        if not slope.is_finite():
            return value
        return widened(value, _ERROR_MARGIN * abs(slope) * abs(t - knot))

    def approach(self, knot: float, way: int) -> tuple[LossSample, LossSample]:
        """Return the sample just beside a knot and one a little farther off, to show a trend."""
        t = beside(knot)[way > 0]
        if t not in self._farther:
            self._farther[t] = self.partials.pair(knot + _WIDER_GAP * (t - knot))
        return self.pairs[t], self._farther[t]

    def falls_without_limit(self, label: int, knot: float, way: int) -> bool:
        """Return whether a loss falls toward a knot at least as fast as a logarithm."""
        near, far = (pair.samples[label] for pair in self.approach(knot, way))
        with precision(MOST_BITS):
            diving = way * near.slope > MOSTLY * _WIDER_GAP * abs(far.slope) > 0
            return bool(diving and near.value < 0)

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
    def _values_on(self, knot: float) -> list[arb]:
        """Evaluate both losses on a knot. A float may miss it, so vanishing parts are set to 0."""
        exact, vanishing = False, []
        for label in CLASSES:
            left, right = ([*map(sign, self.sample(label, t).watched)] for t in beside(knot))
            changing = [slot for slot in range(len(left)) if left[slot] != right[slot]]
            on = self.partials.at(label, arb(knot), MOST_BITS).watched
            exact |= any(left[slot] * right[slot] == -1 and on[slot].is_zero() for slot in changing)
            vanishing.append(frozenset(slot - slot % 2 for slot in changing))
        score = arb(knot, 0 if exact else abs(knot) * _BESIDE / 8)
        return [
            self.partials.at(label, score, MOST_BITS, vanishing[label]).value for label in CLASSES
        ]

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
        if self.partials.work > _MOST_WORK:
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


_LEAST_KINK = 1e-12  # relative to the derivative; a smaller change is rounding
_NEARLY_HALF = 0.49  # so that a move of exactly half counts, however it rounds
_SCALES = (1e-60, 1e60)  # beyond these, the samples are too sparse to give a scale
_MOST_LOG_ODDS = 25  # keeps an η written with 13 digits short of 1


@precision(FLOAT_BITS)
def is_kink(samples: LossSamples, label: int, knot: float) -> bool:
    """Return whether the derivative changes as much over a tiny gap as over a wider one."""
    (left, far_left), (right, far_right) = (
        [pair.samples[label].slope for pair in samples.approach(knot, way)] for way in (-1, 1)
    )
    change = abs(right - left)
    return bool(change > MOSTLY * abs(far_right - far_left) and change > _LEAST_KINK * abs(left))


def is_flat_point(samples: LossSamples, knot: float) -> bool:
    """Return whether both derivatives vanish at a knot, which makes it stationary at every η."""
    return all(
        math.prod(sign(samples.sample(label, t).slope) for t in beside(knot)) <= 0
        for label in CLASSES
    )


def nonconvex_chord(
    samples: LossSamples, label: int, jumps: tuple[float, ...]
) -> tuple[float, float] | None:
    """Find two scores that disprove convexity: the derivative falls, or the loss jumps."""
    if jumps:
        gap = abs(jumps[0]) / 100 or 0.01
        return jumps[0] - gap, jumps[0] + gap
    slopes = {t: samples.sample(label, t).slope for t in samples.scores}
    known = [t for t, slope in slopes.items() if slope.is_finite()]
    readable = [t for t in known if float(f"{t:.4g}") == t]
    # The pair is quoted to the user, so the roundest scores are tried first.
    for tried in ([t for t in readable if abs(t) <= 8 and t % 0.5 == 0], readable, known):
        if falls := [(a, b) for a, b in pairwise(tried) if slopes[a] > slopes[b]]:
            return max(falls, key=lambda ends: (ends[1] - ends[0]) / (1 + ends[0] * ends[0]))
    return None


@precision(MOST_BITS)
def scale(samples: LossSamples) -> float:
    """Return the smallest |t| at which a loss has moved by half of its greatest fall from t = 0."""
    sizes = []
    for label in samples.partials.distinct:
        start = samples.value(label, 0.0)
        moves = {t: samples.sample(label, t).value - start for t in samples.scores}
        falls = [-move.upper() for move in moves.values() if move < 0]
        if falls:
            enough = _NEARLY_HALF * max(falls)
            sizes += [abs(t) for t, move in moves.items() if abs(move) > enough]
    size = min(sizes, default=1.0)
    return size if _SCALES[0] < size < _SCALES[1] else 1.0


def critical_etas(samples: LossSamples, corners: tuple[float, ...]) -> tuple[Fraction, ...]:
    """Return two values of η for each corner, inside the range of η that it may minimize."""
    etas = set()
    for knot in corners:
        low, high = (samples.pairs[t].log_odds for t in beside(knot))
        inside = np.clip(np.linspace(low, high, 6)[3:5], -_MOST_LOG_ODDS, _MOST_LOG_ODDS)
        for log_odds in np.abs(inside) if samples.partials.symmetric else inside:
            etas.add(Fraction(f"{sigmoid(log_odds):.13g}"))
    return tuple(sorted(etas))
