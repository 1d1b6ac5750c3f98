"""Searches over η: for where the sign changes, and for what rules out a link or calibration."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from scoreviz.core.errors import InputError
from scoreviz.model.functions import Floats, sorted_union
from scoreviz.model.losses.loss import Loss
from scoreviz.model.minimizer import Minimizer, Posterior, Unattained, sign_of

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
    """Two values of η with the same best score, or the same limit if neither attains one."""

    first: Fraction
    second: Fraction
    score: float


def _mirrored(etas: tuple[Fraction, ...]) -> tuple[Fraction, ...]:
    return tuple(1 - eta for eta in etas)


def _round_etas(loss: Loss) -> tuple[Fraction, ...]:
    return ROUND_ETAS if loss.symmetric else (*ROUND_ETAS, *_mirrored(ROUND_ETAS))


@lru_cache(maxsize=32)
def _tried_minimizers(loss: Loss) -> dict[Fraction, Minimizer]:
    """Of a margin loss only η ≥ ½, since symmetry gives the rest."""
    halves = [(TRIED_ETAS, _EXTREME)]
    if not loss.symmetric:
        halves.append((_mirrored(TRIED_ETAS), _mirrored(_EXTREME)))
    best = {eta: loss.minimizer(Posterior.of(eta)) for eta in loss.critical_etas}
    for usual, extreme in halves:
        best |= {eta: loss.minimizer(Posterior.of(eta)) for eta in usual}
        with suppress(InputError):  # the best score has run past float64's range
            for eta in extreme:
                best[eta] = loss.minimizer(Posterior.of(eta))
    return dict(sorted(best.items()))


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
    best = _tried_minimizers(loss)
    sticking = {*loss.corners, *loss.stalls, *(-t for t in loss.stalls if loss.symmetric)}
    sticking -= {*loss.passed}
    rounds = _round_etas(loss)
    for first, second in (*zip(rounds[::2], rounds[1::2], strict=True), *pairwise(best)):
        score = _common_score(best[first], best[second])
        # One best score can stay put only at a corner or a stall. Elsewhere it is just rounding.
        single = "unique" in (best[first].kind, best[second].kind)
        if score is not None and (not single or score in sticking):
            return SharedScore(min(first, second), max(first, second), score)
    return None


def wrong_sign_eta(loss: Loss) -> Fraction | None:
    """An η ≠ ½ at which a score without the Bayes sign has the least risk."""
    best = _tried_minimizers(loss)
    others = (
        best if loss.symmetric else sorted(best, key=lambda eta: (eta in (0, 1), eta.denominator))
    )
    etas = (eta for eta in (*_round_etas(loss), *others) if 2 * eta != 1)
    return next((eta for eta in etas if sign_of(best[eta]) != (1 if 2 * eta > 1 else -1)), None)


def _minimizer_at(loss: Loss, eta: Fraction) -> Minimizer:
    return loss.minimizer(Posterior.of(eta))


def _edge(holds: Callable[[Fraction], bool], inside: Fraction, outside: Fraction) -> Fraction:
    """Where something that holds at one η and not at another stops holding."""
    while abs(inside - outside) * 10**16 > min(inside + outside, 2 - inside - outside):
        middle = (inside + outside) / 2
        if min(middle, 1 - middle) < _BESIDE**2:
            break
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return _rounded((inside + outside) / 2)


def _rounded(eta: Fraction) -> Fraction:
    """A simple fraction, if only rounding keeps η from being one."""
    simple = eta.limit_denominator(10**4)
    return simple if abs(simple - eta) * 10**13 <= min(eta, 1 - eta) else eta


@lru_cache(maxsize=64)
def sign_change(loss: Loss) -> Fraction | None:
    """The η at which t* changes sign. None if it never does, or not at just one η."""
    if loss.calibrated:
        return _HALF

    def sign(eta: Fraction) -> int:
        return sign_of(_minimizer_at(loss, eta))

    def changes_at(eta: Fraction) -> bool:
        step = _BESIDE * min(eta, 1 - eta)
        return sign(eta - step) * sign(eta + step) < 0

    if loss.symmetric:
        return _HALF if changes_at(_HALF) else None
    signs = [
        (eta, side) for eta, best in _tried_minimizers(loss).items() if (side := sign_of(best))
    ]
    changes = [(a, b) for a, b in pairwise(signs) if a[1] != b[1]]
    if len(changes) != 1:
        return None
    (low, before), (high, _) = changes[0]
    positive, negative = map(float, loss.derivatives(0.0))
    if positive != negative and low <= (level := negative / (negative - positive)) <= high:
        stationary = _rounded(Fraction(level))  # where the risk is level at t = 0
        if changes_at(stationary):
            return stationary
    found = _edge(lambda eta: sign(eta) == before, low, high)
    return found if changes_at(found) else None


@lru_cache(maxsize=32)
def recoverable_range(loss: Loss) -> tuple[Fraction, Fraction] | None:
    """Of a smooth loss without a link: the one stretch on which each η has a score of its own."""
    best = _tried_minimizers(loss)
    etas = [eta for eta in best if 0 < eta < 1]
    runs = [[*run] for single, run in groupby(etas, lambda e: best[e].kind == "unique") if single]
    if loss.symmetric or loss.corners or loss.stalls or len(runs) != 1 or len(runs[0]) < 2:
        return None

    def single(eta: Fraction) -> bool:
        return _minimizer_at(loss, eta).kind == "unique"

    first, last = runs[0][0], runs[0][-1]
    below, above = [e for e in etas if e < first], [e for e in etas if e > last]
    return (
        _edge(single, first, below[-1]) if below else Fraction(0),
        _edge(single, last, above[0]) if above else Fraction(1),
    )


_GAPS = sorted_union(np.linspace(0, 1, 201), 1 - np.geomspace(1e-6, 0.03, 20))


def has_psi(loss: Loss) -> bool:
    """A two-sided loss has one only if it is calibrated, and its H⁻ is known."""
    known = loss.wrong_sign_excess or loss.wrong_sign_risk or loss.convex or loss.link
    return loss.symmetric or bool(loss.calibrated and known)


def _cost_at(loss: Loss, gap: float) -> float:
    """H⁻(η) − H(η) at η = (1 + gap) / 2."""
    posterior = Posterior((1 + gap) / 2, (1 - gap) / 2, gap)
    if loss.wrong_sign_excess:
        return loss.wrong_sign_excess(posterior)
    if loss.wrong_sign_risk:
        wrong = loss.wrong_sign_risk(posterior)
    else:
        wrong = float(loss.at(0.0)) if loss.symmetric else loss.risk(*posterior[:2], 0.0)
    return max(wrong - loss.optimum(posterior).risk, 0.0)


def _cost_of_wrong_sign(loss: Loss, gap: float) -> float:
    """The bound must hold on both sides of ½, so the cheaper one counts."""
    cost = _cost_at(loss, gap)
    return cost if loss.symmetric else min(cost, _cost_at(loss, -gap))


@lru_cache(maxsize=16)
def _envelope(loss: Loss) -> tuple[Floats, Floats]:
    """The corners of the lower convex hull of that cost."""
    hull: list[tuple[float, float]] = []
    for x, y in ((gap, _cost_of_wrong_sign(loss, gap)) for gap in _GAPS.tolist()):
        while len(hull) > 1:
            (x0, y0), (x1, y1) = hull[-2:]
            if (y1 - y0) * (x - x0) < (y - y0) * (x1 - x0):
                break
            hull.pop()
        hull.append((x, y))
    corners = np.array(hull)
    return corners[:, 0], corners[:, 1]


def psi(loss: Loss, gaps: Floats) -> Floats:
    """ψ at each excess 0-1 risk in [0, 1]: the cost itself wherever that is already convex."""
    chords = np.interp(gaps, *_envelope(loss))
    return np.asarray(np.minimum(chords, [_cost_of_wrong_sign(loss, g) for g in gaps.tolist()]))
