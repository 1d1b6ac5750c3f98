"""Solves a typed loss on a grid of floats, so that it can be drawn while a parameter moves.

The minimizer is the grid's lowest point, refined by interpolating the derivative's zero. It is good
to about three digits, and no property is claimed. The verified loss replaces it soon after.
"""

from dataclasses import dataclass, replace

import numpy as np

from scoreviz.model.formula.arrays import with_array_functions
from scoreviz.model.formula.reading.meaning import ReadLoss
from scoreviz.model.functions import Floats
from scoreviz.model.links.function import LinkFunction
from scoreviz.model.losses.loss import Loss
from scoreviz.model.minimizer import (
    Interval,
    Minimizer,
    Optimum,
    Posterior,
    ScoreSet,
    Unattained,
    Unique,
)

_GRID = np.sinh(np.linspace(-6, 6, 1501)) / 2  # in steps of 0.004 near 0, out to ±100
_TIE = 1e-12  # risks this close, as a ratio, are equal
_LOWEST = -1e-6  # a loss that dips further is left for the verified search to judge


@dataclass(frozen=True, eq=False)
class _Tabulated(LinkFunction):
    scores: Floats
    probabilities: Floats

    def probability(self, t: Floats) -> Floats:
        return np.asarray(np.interp(t, self.scores, self.probabilities))


class _LossGrid:
    """Both partial losses and their derivatives on the grid, with one row for each class."""

    def __init__(self, scores: Floats, values: Floats, derivatives: Floats) -> None:
        self.scores, self.values, self.derivatives = scores, values, derivatives

    def optimum(self, posterior: Posterior) -> Optimum:
        weights = np.array(posterior[:2])
        risks = weights @ self.values
        least = risks[risks.argmin()]
        tied = (risks <= least + _TIE * abs(least)).nonzero()[0]
        return Optimum(self._minimizer(weights, int(tied[0]), int(tied[-1])), float(least))

    def _minimizer(self, weights: Floats, first: int, last: int) -> Minimizer:
        t, end = self.scores, len(self.scores) - 1
        if first < last and not weights @ self.derivatives[:, (first + last) // 2]:
            low, high = -np.inf if first == 0 else t[first], np.inf if last == end else t[last]
            return ScoreSet((Interval(float(low), float(high)),), exact=False)
        if first == 0 or last == end:
            return Unattained((last == end) - (first == 0), exact=False)
        left, here, right = (weights @ self.derivatives[:, last - 1 : last + 2]).tolist()
        start, before, after = (last, here, right) if here < 0 else (last - 1, left, here)
        share = before / (before - after) if before < 0 <= after else last - start
        return Unique(float(t[start] + share * (t[start + 1] - t[start])), exact=False)


def draft_loss(read: ReadLoss, like: Loss) -> Loss | None:
    """Return an approximate loss, or None if floats cannot draw it.

    `like` is the verified loss of the same formula at other values of its parameters.
    """
    t = _GRID * min(max(like.scale, 0.1), 10)
    quick = with_array_functions(like, read)
    values, derivatives = np.array(quick.terms(t)), np.array(quick.derivatives(t))
    with np.errstate(all="ignore"):
        known = np.isfinite(values.sum(axis=0) + derivatives.prod(axis=0))
        if known.sum() < len(t) / 2 or values[:, known].min() < _LOWEST:
            return None
        table = _LossGrid(t[known], values[:, known], derivatives[:, known])
        falling, rising = table.derivatives
        stationary = (falling * rising <= 0) & (falling != rising)  # at some η, which is the link
        function = _Tabulated(table.scores[stationary], (rising / (rising - falling))[stationary])
    link = like.link if stationary.any() else None
    return Loss(
        title=like.title,
        formula=like.formula,
        value=quick.value,
        derivative=quick.derivative,
        negative=quick.negative and replace(quick.negative, kinks=(), jumps=()),
        minimize=table.optimum,
        minimizer_formula="",
        link=link and replace(link, function=function),
        convex=None,
        calibrated=None,
        numerical=True,
        link_uncertain=link is None,
        scale=like.scale,
    )
