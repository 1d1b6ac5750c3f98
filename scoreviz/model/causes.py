"""Splits the error of a mismatched link among the choices that cause it.

There are four choices, and each can be corrected alone: the loss's own link in place of the chosen
one, a scale of 1, an offset of 0 and a class weight of 1. With all four corrected there is no
error. A cause's share is its Shapley value: what it adds to the error, averaged over every order in
which the causes could be introduced.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import combinations, permutations
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from scoreviz.model.analysis import Analysis
from scoreviz.model.functions import Floats
from scoreviz.model.link_choice import link_for, split_shift
from scoreviz.model.loss_link_pair import Eta, LossLinkPair, Objective
from scoreviz.model.minimizer import sign_of, span

Departure = Literal["link", "scale", "offset", "weight"]
ErrorCause = tuple[Departure, ...]  # one choice, or two that all but cancel
ActiveChoices = frozenset[Departure]
_Item = TypeVar("_Item")

_ETAS = tuple(np.arange(0.005, 1, 0.01).tolist())  # stand for all η, evenly
_SAME = 1e-9  # of the largest error; two curves this close are one function
_NEARLY_CANCELLED = 0.1  # what two choices do together, over what the weaker does alone
_OPPOSED: tuple[ErrorCause, ...] = (("link", "scale"), ("offset", "weight"))
_ROUNDING = 1e-13  # of the error


class ErrorShare(NamedTuple):
    """The part of the error that is due to one cause."""

    cause: ErrorCause
    error: float


class ErrorShares(NamedTuple):
    """The shares of all causes, with the largest contribution to the error first.

    If `here` is true they add up to the error at this η. Where that error is zero or undefined,
    they add up to the mean absolute error over all η.
    """

    shares: tuple[ErrorShare, ...]
    here: bool


def _subsets(items: Sequence[_Item]) -> Iterator[tuple[_Item, ...]]:
    """Yield every subset of the items, the smallest first."""
    for size in range(len(items) + 1):
        yield from combinations(items, size)


def _shapley(
    causes: Sequence[ErrorCause], error: Callable[[ActiveChoices], float]
) -> list[ErrorShare]:
    errors = {frozenset(some): error(frozenset().union(*some)) for some in _subsets(causes) if some}
    shares = dict.fromkeys(causes, 0.0)
    for order in permutations(causes):
        for count, cause in enumerate(order):
            added = errors[frozenset(order[: count + 1])] - errors.get(frozenset(order[:count]), 0)
            shares[cause] += added / math.factorial(len(causes))
    return [ErrorShare(*share) for share in shares.items()]


def _ranked(shares: Sequence[ErrorShare], total: float) -> tuple[ErrorShare, ...]:
    acting = [share for share in shares if abs(share.error) >= _ROUNDING * abs(total)]
    return tuple(sorted(acting, key=lambda share: share.error, reverse=total > 0))


def _minimizing_scores(objective: Objective, etas: Sequence[Eta]) -> Floats:
    """Return the minimizer at each η, taking the midpoint of a set of minimizers."""
    return np.array([sum(span(minimizer)) / 2 for minimizer in objective.minimizers(etas)])


class _Mismatch:
    """A mismatched pair, and what it would report if only some of its choices were active."""

    def __init__(self, pair: LossLinkPair) -> None:
        assert pair.loss.link is not None
        plain, scale, offset = split_shift(pair.chosen)
        self._own, self._chosen = pair.loss.link, link_for(plain)
        # As q(scale · (t + shift)), an offset that undoes a weight does so at any scale.
        self._scale, self._shift = float(scale), float(offset / scale)
        self._weighted, self._unweighted = pair.objective, Objective(pair.loss, Fraction(1))
        departs: dict[Departure, bool] = {
            "link": self._chosen.function != self._own.function,
            "scale": scale != 1,
            "offset": offset != 0,
            "weight": pair.objective.weight != 1,
        }
        self._departures = [choice for choice in departs if departs[choice]]

    def errors(self, etas: Sequence[Eta]) -> Callable[[ActiveChoices], Floats]:
        """Return the error at each η, as a function of which choices are active."""
        plain = _minimizing_scores(self._unweighted, etas)
        weighted = _minimizing_scores(self._weighted, etas)
        truth = np.array(etas, dtype=np.float64)

        def under(acting: ActiveChoices) -> Floats:
            scores = weighted if "weight" in acting else plain
            shift = self._shift if "offset" in acting else 0.0
            scale = self._scale if "scale" in acting else 1.0
            link = self._chosen if "link" in acting else self._own
            with np.errstate(over="ignore"):
                return link.probability(scale * (scores + shift)) - truth

        return under

    @cached_property
    def _curves(self) -> dict[ActiveChoices, Floats]:
        under = self.errors(_ETAS)
        curves = {acting: under(acting) for acting in map(frozenset, _subsets(self._departures))}
        known = np.isfinite(list(curves.values())).all(axis=0)
        return {acting: curve[known] for acting, curve in curves.items()}

    def _distance(self, first: ActiveChoices, second: ActiveChoices) -> float:
        return float(np.abs(self._curves[first] - self._curves[second]).max(initial=0))

    @cached_property
    def causes(self) -> list[ErrorCause]:
        """The fewest choices that give the same error at every η. The rest cancel or do nothing."""
        everything = frozenset(self._departures)
        tolerance = _SAME * self._distance(everything, frozenset())
        subsets = (some for some in _subsets(self._departures) if some)
        enough = (s for s in subsets if self._distance(frozenset(s), everything) <= tolerance)
        needed = next(enough, ("link",))
        pairs = [pair for pair in _OPPOSED if set(pair) <= set(needed) and self._cancels(pair)]
        alone = [(choice,) for choice in needed if not any(choice in pair for pair in pairs)]
        return [*alone, *pairs]

    def _cancels(self, pair: ErrorCause) -> bool:
        weaker = min(self._distance(frozenset([choice]), frozenset()) for choice in pair)
        return self._distance(frozenset(pair), frozenset()) < _NEARLY_CANCELLED * weaker

    @cached_property
    def overall(self) -> ErrorShares:
        def mean_error(acting: ActiveChoices) -> float:
            return float(np.abs(self._curves[acting]).sum()) / len(_ETAS)

        shares = _shapley(self.causes, mean_error)
        return ErrorShares(_ranked(shares, sum(share.error for share in shares)), here=False)

    def at(self, eta: Fraction, error: float) -> ErrorShares:
        under, everything = self.errors([eta]), frozenset().union(*self.causes)
        shares = _shapley(
            self.causes, lambda acting: error if acting == everything else float(under(acting)[0])
        )
        if not all(math.isfinite(share.error) for share in shares):
            return self.overall
        return ErrorShares(_ranked(shares, error), here=True)

    @cached_property
    def size_ratio(self) -> float | None:
        scores = _minimizing_scores(self._unweighted, _ETAS)
        for ratio in (0.5, 2.0):
            if np.allclose(self._chosen.probability(scores / ratio), _ETAS, rtol=_SAME, atol=0):
                return ratio
        return None


_mismatch = lru_cache(maxsize=32)(_Mismatch)


def causes(analysis: Analysis) -> ErrorShares:
    """Split a scene's error into shares. There are none if the link matches, or if none can."""
    pair = analysis.pair
    if pair.matching is None or pair.matched:
        return ErrorShares((), here=True)
    if not analysis.error:
        return _mismatch(pair).overall
    return _mismatch(pair).at(analysis.scene.eta, analysis.error)


def size_ratio(pair: LossLinkPair) -> float | None:
    """Return t*(η) / q⁻¹(η) for the link without scale or offset, if that is ½ or 2 at every η."""
    return _mismatch(pair).size_ratio


def score_falls_with_eta(objective: Objective, boundary: Fraction) -> bool:
    """Return whether t* turns from positive to negative as η rises past a boundary other than ½."""
    midway = objective.minimizers([(boundary + Fraction(1, 2)) / 2])[0]
    return sign_of(midway) == (1 if 2 * boundary > 1 else -1)
