"""Splits the error of a mismatched link among the choices that cause it.

There are four choices, and each can be corrected alone: the loss's own link in place of the chosen
one, a scale of 1, an offset of 0 and a class weight of 1. With all four corrected there is no
error. A cause's share is its Shapley value: what it adds to the error, averaged over every order in
which the causes could be introduced.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import combinations, compress, permutations

import numpy as np

from scoreviz.model.analysis import Analysis
from scoreviz.model.functions import Floats
from scoreviz.model.link_choice import link_for, split_shift
from scoreviz.model.loss_link_pair import Eta, LossLinkPair, Objective
from scoreviz.model.minimizer import sign_of, span

ActiveChoices = frozenset[str]  # those that are left uncorrected

_CHOICES = ("link", "scale", "offset", "weight")
_ETAS = tuple(np.arange(0.005, 1, 0.01).tolist())  # stand for all η, evenly
_SAME = 1e-9  # of the largest error; two curves this close are one function
_NEARLY_CANCELLED = 0.1  # what two choices do together, over what the weaker does alone
_OPPOSED = ("link+scale", "offset+weight")
_ROUNDING = 1e-13  # of the error


@dataclass(frozen=True)
class CauseShare:
    """The part of a mismatch that is due to one choice, or to two that all but cancel.

    The shares add up to the error at this η. Where that error is zero or undefined, they add up to
    the mean absolute error over all η.
    """

    cause: str  # such as "link" or "offset+weight"
    share: float
    of: str  # "error" or "mean_error"


def _subsets(names: Sequence[str]) -> list[frozenset[str]]:
    """Return every subset of the names, the smallest first."""
    return [frozenset(some) for size in range(len(names) + 1) for some in combinations(names, size)]


def _choices(*causes: str) -> ActiveChoices:
    return frozenset(choice for cause in causes for choice in cause.split("+"))


def _shapley(
    causes: Sequence[str], error: Callable[[ActiveChoices], float], of: str
) -> tuple[CauseShare, ...]:
    """Return the shares, with the largest part of the error first, or none if one is undefined."""
    errors = {some: error(_choices(*some)) if some else 0 for some in _subsets(causes)}
    shares, total = dict.fromkeys(causes, 0.0), errors[frozenset(causes)]
    for order in permutations(causes):
        for count, cause in enumerate(order):
            added = errors[frozenset(order[: count + 1])] - errors[frozenset(order[:count])]
            shares[cause] += added / math.factorial(len(causes))
    if not all(map(math.isfinite, shares.values())):
        return ()
    ranked = sorted(shares.items(), key=lambda each: each[1], reverse=total > 0)
    return tuple(CauseShare(*each, of) for each in ranked if abs(each[1]) >= _ROUNDING * abs(total))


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
        is_other = self._chosen.function != self._own.function
        departs = is_other, scale != 1, offset != 0, pair.objective.weight != 1
        self._departures = list(compress(_CHOICES, departs))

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
        curves = {acting: under(acting) for acting in _subsets(self._departures)}
        known = np.isfinite(list(curves.values())).all(axis=0)
        return {acting: curve[known] for acting, curve in curves.items()}

    def _distance(self, first: ActiveChoices, second: ActiveChoices = frozenset()) -> float:
        return float(np.abs(self._curves[first] - self._curves[second]).max(initial=0))

    @cached_property
    def causes(self) -> list[str]:
        """The fewest choices that give the same error at every η. The rest cancel or do nothing."""
        subsets = _subsets(self._departures)
        tolerance = _SAME * self._distance(everything := subsets[-1])
        enough = (some for some in subsets[1:] if self._distance(some, everything) <= tolerance)
        needed = next(enough, _choices("link"))
        pairs = [pair for pair in _OPPOSED if _choices(pair) <= needed and self._cancels(pair)]
        return [*sorted(needed - _choices(*pairs), key=_CHOICES.index), *pairs]

    def _cancels(self, pair: str) -> bool:
        weaker = min(self._distance(_choices(choice)) for choice in _choices(pair))
        return self._distance(_choices(pair)) < _NEARLY_CANCELLED * weaker

    @cached_property
    def overall(self) -> tuple[CauseShare, ...]:
        def mean_error(acting: ActiveChoices) -> float:
            return float(np.abs(self._curves[acting]).sum()) / len(_ETAS)

        return _shapley(self.causes, mean_error, "mean_error")

    def at(self, eta: Fraction, error: float) -> tuple[CauseShare, ...]:
        under, everything = self.errors([eta]), _choices(*self.causes)

        def error_under(acting: ActiveChoices) -> float:
            return error if acting == everything else float(under(acting)[0])

        return _shapley(self.causes, error_under, "error") or self.overall


_mismatch = lru_cache(maxsize=32)(_Mismatch)


def causes(analysis: Analysis) -> tuple[CauseShare, ...]:
    """Split a scene's error into shares. There are none if the link matches, or if none can."""
    pair, error = analysis.pair, analysis.error
    if pair.matching is None or pair.matched:
        return ()
    return _mismatch(pair).at(analysis.scene.eta, error) if error else _mismatch(pair).overall


@lru_cache(maxsize=32)
def size_ratio(pair: LossLinkPair) -> float | None:
    """Return t*(η) / q⁻¹(η) for the link without scale or offset, if that is ½ or 2 at every η."""
    link = link_for(split_shift(pair.chosen)[0])
    scores = _minimizing_scores(Objective(pair.loss, Fraction(1)), _ETAS)
    for ratio in (0.5, 2.0):
        if np.allclose(link.probability(scores / ratio), _ETAS, rtol=_SAME, atol=0):
            return ratio
    return None


def score_falls_with_eta(objective: Objective, boundary: Fraction) -> bool:
    """Return whether t* turns from positive to negative as η rises past a boundary other than ½."""
    midway = objective.minimizers([(boundary + Fraction(1, 2)) / 2])[0]
    return sign_of(midway) == (1 if 2 * boundary > 1 else -1)
