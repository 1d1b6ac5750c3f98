"""Searches for the counterexamples that show a loss has no link or is not calibrated."""

from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from scoreviz.core.errors import InputError
from scoreviz.model.losses.loss import Loss
from scoreviz.model.minimizer import Minimizer, Unattained, sign_of
from scoreviz.model.posterior import Posterior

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
def _tried(loss: Loss) -> dict[Fraction, Minimizer]:
    """Of a margin loss only η ≥ ½, since symmetry gives the rest."""
    halves = [(TRIED_ETAS, _EXTREME)]
    if not loss.symmetric:
        halves.append((_mirrored(TRIED_ETAS), _mirrored(_EXTREME)))
    best = {eta: loss.minimizer(Posterior.of(eta)) for eta in loss.telling_etas}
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
    best = _tried(loss)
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
    best = _tried(loss)
    etas = (eta for eta in (*_round_etas(loss), *best) if 2 * eta != 1)
    return next((eta for eta in etas if sign_of(best[eta]) != (1 if 2 * eta > 1 else -1)), None)
