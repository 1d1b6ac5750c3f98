"""Searches over η for the properties of a loss, and computes its ψ-transform.

The minimizer is found at a fixed list of η. Two values of η with the same minimizer show that the
loss has no link. A minimizer without the sign of η − ½ shows that it is not
classification-calibrated.

The ψ-transform gives the least excess surrogate risk that goes with an excess 0-1 risk θ. It is the
lower convex envelope of H⁻(η) − H(η) at η = (1 + θ) / 2, where H⁻ is the infimum of the conditional
risk over the scores of the wrong sign.
"""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from scoreviz.core.errors import InputError
from scoreviz.model.functions import Floats, simplified, sorted_union
from scoreviz.model.losses.loss import Loss
from scoreviz.model.minimizer import Minimizer, Posterior, Unattained, Unique, sign_of

# Round values come first, so that a counterexample is easy to read.
ROUND_ETAS = (Fraction(3, 4), Fraction(9, 10))
TRIED_ETAS = tuple(
    sorted(
        {Fraction(k, 100) for k in range(50, 101)}
        | {1 - Fraction(1, 10**k) for k in range(3, 13)}
        | {Fraction(1, 2) + Fraction(1, 10**k) for k in (3, 4, 6, 9)}
    )
)
# A clipped loss loses its link only far out.
_EXTREME = tuple(1 - Fraction(1, 10**k) for k in (16, 20, 30, 50, 100, 200, 299, 300))
_HALF = Fraction(1, 2)
_BESIDE = Fraction(1, 10**9)  # how near an η its two sides are looked at, relative to 0 and 1


class SharedScore(NamedTuple):
    """Two values of η with the same minimizer, or the same limit if neither attains one."""

    first: Fraction
    second: Fraction
    score: float


def _both_halves(loss: Loss, etas: tuple[Fraction, ...]) -> tuple[Fraction, ...]:
    """Add 1 − η for each η. For a margin loss, η ≥ ½ is enough."""
    return etas if loss.symmetric else (*etas, *(1 - eta for eta in etas))


def _minimizer_at(loss: Loss, eta: Fraction) -> Minimizer:
    return loss.minimizer(Posterior.of(eta))


@lru_cache(maxsize=32)
def _tried_minimizers(loss: Loss) -> dict[Fraction, Minimizer]:
    """Return the minimizer at each η of the search, in order."""
    usual = (*loss.critical_etas, *_both_halves(loss, TRIED_ETAS))
    minimizers = {eta: _minimizer_at(loss, eta) for eta in usual}
    for eta in _both_halves(loss, _EXTREME):
        with suppress(InputError):  # the minimizer has run past float64's range
            minimizers[eta] = _minimizer_at(loss, eta)
    return dict(sorted(minimizers.items(), key=lambda item: (float(item[0]), item[0])))  # faster


def _common_score(first: Minimizer, second: Minimizer) -> float | None:
    if isinstance(first, Unattained) and isinstance(second, Unattained):
        return next((limit for limit in first.limits if limit in second.limits), None)
    for a in first.pieces:
        for b in second.pieces:
            for score in (a.member, b.member) if a.low < a.high or a.includes_low else ():
                if a.contains(score) and b.contains(score):
                    return score
    return None


def shared_score(loss: Loss) -> SharedScore | None:
    """Find two values of η with the same minimizer, which rules out a link."""
    minimizers = _tried_minimizers(loss)
    rounds = _both_halves(loss, ROUND_ETAS)
    for first, second in (*zip(rounds[::2], rounds[1::2], strict=True), *pairwise(minimizers)):
        score = _common_score(minimizers[first], minimizers[second])
        # Anywhere else, two unique minimizers are equal only through rounding.
        single = "unique" in (minimizers[first].kind, minimizers[second].kind)
        if score is not None and (not single or loss.sticks_at(score)):
            return SharedScore(min(first, second), max(first, second), score)
    return None


def wrong_sign_eta(loss: Loss) -> Fraction | None:
    """Find an η ≠ ½ at which a score without the Bayes class's sign minimizes the risk."""
    minimizers = _tried_minimizers(loss)
    others = list(minimizers)
    if not loss.symmetric:
        others.sort(key=lambda eta: (eta in (0, 1), eta.denominator))
    for eta in (*_both_halves(loss, ROUND_ETAS), *others):
        if 2 * eta != 1 and sign_of(minimizers[eta]) != (1 if 2 * eta > 1 else -1):
            return eta
    return None


def _boundary(holds: Callable[[Fraction], bool], inside: Fraction, outside: Fraction) -> Fraction:
    """Bisect for the η at which a condition stops holding, between `inside` and `outside`."""
    while True:
        middle = (inside + outside) / 2
        room = min(Posterior.of(middle)[:2])  # to the nearer end; floats are faster to compare
        if room < 1e-18 or abs(float(inside - outside)) <= 2e-16 * room:
            return simplified(middle)
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)


@lru_cache(maxsize=64)
def sign_change(loss: Loss) -> Fraction | None:
    """Return the η at which t* changes sign, or None unless there is exactly one."""
    if loss.calibrated:
        return _HALF

    def sign(eta: Fraction) -> int:
        return sign_of(_minimizer_at(loss, eta))

    def changes_at(eta: Fraction) -> bool:
        step = _BESIDE * min(eta, 1 - eta)
        return sign(eta - step) * sign(eta + step) < 0

    if loss.symmetric:
        return _HALF if changes_at(_HALF) else None
    signs = {eta: sign_of(minimizer) for eta, minimizer in _tried_minimizers(loss).items()}
    changes = [(a, b) for a, b in pairwise(filter(signs.get, signs)) if signs[a] != signs[b]]
    if len(changes) != 1:
        return None
    low, high = changes[0]
    positive, negative = map(float, loss.derivatives(0.0))
    if positive != negative and low <= (level := negative / (negative - positive)) <= high:
        stationary = simplified(Fraction(level))  # where the risk is stationary at t = 0
        if changes_at(stationary):
            return stationary
    found = _boundary(lambda eta: sign(eta) == signs[low], low, high)
    return found if changes_at(found) else None


@lru_cache(maxsize=32)
def recoverable_range(loss: Loss) -> tuple[Fraction, Fraction] | None:
    """Return the one range of η with distinct minimizers, for a loss without a link."""

    def is_distinct(best: Minimizer) -> bool:
        return isinstance(best, Unique) and not loss.sticks_at(best.score)

    def distinct_at(eta: Fraction) -> bool:
        return is_distinct(_minimizer_at(loss, eta))

    # A denominator of 1 means η = 0 or 1. The η of a margin loss below ½ are mirror images.
    tried = [each for each in _tried_minimizers(loss).items() if each[0].denominator > 1]
    tried = [each for each in tried if not loss.symmetric or each[0] >= _HALF]
    run = [index for index, (_, best) in enumerate(tried) if is_distinct(best)]
    if len(run) < 2 or run[-1] - run[0] >= len(run) or (loss.symmetric and run[0]):
        return None  # there is no range, or there are several

    def end(index: int, step: int) -> Fraction:
        if not 0 <= index + step < len(tried):
            return Fraction(step > 0)
        return _boundary(distinct_at, tried[index][0], tried[index + step][0])

    high = end(run[-1], 1)
    return 1 - high if loss.symmetric else end(run[0], -1), high


_GAPS = sorted_union(np.linspace(0, 1, 201), 1 - np.geomspace(1e-6, 0.03, 20))


def has_psi(loss: Loss) -> bool:
    """Return whether ψ is available. A two-sided loss must be calibrated, with a known H⁻."""
    known = loss.wrong_sign_excess or loss.convex or loss.link
    return loss.symmetric or bool(loss.calibrated and known)


def _excess_at(loss: Loss, gap: float) -> float:
    """Return H⁻(η) − H(η) at η = (1 + gap) / 2."""
    posterior = Posterior((1 + gap) / 2, (1 - gap) / 2, gap)
    if loss.wrong_sign_excess:
        return loss.wrong_sign_excess(posterior)
    return max(loss.risk(*posterior[:2], 0.0) - loss.optimum(posterior).risk, 0.0)


def _wrong_sign_excess(loss: Loss, gap: float) -> float:
    """Return the smaller excess of the two sides of ½, since the bound must hold on both."""
    excess = _excess_at(loss, gap)
    return excess if loss.symmetric else min(excess, _excess_at(loss, -gap))


@lru_cache(maxsize=16)
def _envelope(loss: Loss) -> tuple[Floats, Floats]:
    """Return the vertices of the lower convex hull of `_wrong_sign_excess`."""
    hull: list[tuple[float, float]] = []
    for x, y in ((gap, _wrong_sign_excess(loss, gap)) for gap in _GAPS.tolist()):
        while len(hull) > 1:
            (x0, y0), (x1, y1) = hull[-2:]
            if (y1 - y0) * (x - x0) < (y - y0) * (x1 - x0):
                break
            hull.pop()
        hull.append((x, y))
    corners = np.array(hull)
    return corners[:, 0], corners[:, 1]


def psi(loss: Loss, gaps: Floats) -> Floats:
    """Return ψ at each excess 0-1 risk in [0, 1]. It is exact where H⁻ − H is already convex."""
    chords = np.interp(gaps, *_envelope(loss))
    return np.asarray(np.minimum(chords, [_wrong_sign_excess(loss, g) for g in gaps.tolist()]))
