"""The scores and probabilities at which curves are evaluated, and some curves evaluated there."""

import math
from bisect import insort_left
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import TypeVar

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.cost import kinks
from scoreviz.model.functions import Floats, sorted_union
from scoreviz.model.links.link import Link
from scoreviz.model.loss_link_pair import Eta, Objective
from scoreviz.model.losses.loss import Loss

_T = TypeVar("_T")
_scores_of = lru_cache(maxsize=8)(Link.score)  # a search, which losses with one link can share
_SAMPLES = 121
_NEAR_END = Fraction(1, 10**18)  # where even the probit score has left the view
_EDGE = np.geomspace(1e-6, 0.02, 24)  # the landscape's rows close up near 0 and 1, where H is steep
_ROWS = sorted_union(np.sin(np.linspace(0, np.pi / 2, 121)) ** 2, _EDGE, 1 - _EDGE)


def scores_in(view: View, loss: Loss, count: int) -> Floats:
    """Return evenly spaced scores in a view, and both sides of each corner of the loss."""
    corners = np.array(loss.corners)
    corners = corners[(corners > view.left) & (corners < view.right)]
    beside = np.add.outer(corners, np.array([-1, 0, 1]) * view.width * 1e-7)
    return sorted_union(np.linspace(view.left, view.right, count), beside)


@lru_cache(maxsize=16)
def etas_in(left: float, right: float, tie: Fraction) -> Sequence[Eta]:
    """Return values of η in a range: evenly spaced, denser near 0 and 1, and the tie exactly."""
    low, high = max(left, 0.0), min(right, 1.0)
    if low >= high:
        return []
    edge = np.geomspace(1e-9, 0.02, 24) * (high - low)
    beside = float(tie) + np.array([-1e-6, 1e-6]) * min(high - low, tie, 1 - tie)
    grid = sorted_union(np.linspace(low, high, 181), low + edge, high - edge, beside)
    kept = (low <= grid) & (grid <= high) & (abs(grid - float(tie)) > 1e-15)
    etas: list[Eta] = grid[kept].tolist()
    for exact in (tie, _NEAR_END, 1 - _NEAR_END):
        if low <= exact <= high:
            insort_left(etas, exact, key=float)
    return etas


def least_risks(objective: Objective, etas: Sequence[Eta]) -> Floats:
    """Return the least risk H at each η, keeping any NaN that marks a gap in a line."""
    return np.array([math.nan if math.isnan(eta) else objective.optimum(eta).risk for eta in etas])


def excess_risks(objective: Objective, view: View) -> tuple[Floats, Floats, Floats]:
    """Return scores across a view, values of η up it, and C(η, t) − H(η) with a row for each η."""
    scores = scores_in(view, objective.loss, 161)
    low, high = np.clip(view[2:], 0, 1)
    corners = [float(eta) for eta in kinks(objective) if low < eta < high]
    etas = sorted_union(low + (high - low) * _ROWS, corners)
    least = least_risks(objective, etas.tolist())
    # Capped, so that a weight of 0 cancels a loss that has overflowed.
    positive, negative = np.minimum(objective.loss.terms(scores), 1e300)
    risks = np.outer(float(objective.weight) * etas, positive) + np.outer(1 - etas, negative)
    return scores, etas, np.maximum(risks - least[:, None], 0)


def positive_losses_at(loss: Loss, link: Link, reports: Floats) -> Floats:
    """Return the loss on a positive at the score that gives each report, or NaN if none does."""
    scores = _scores_of(link, tuple(reports))
    finite, losses = np.isfinite(scores), np.full(len(reports), np.nan)
    reached = finite & np.isclose(link.probability(np.where(finite, scores, 0)), reports)
    losses[reached] = loss.terms(scores[reached])[0]
    return losses


def eta_with_optimum_near(
    objective: Objective, eta: Fraction, score: float, risk: float | None, view: View
) -> Fraction:
    """Return the whole percentage of η whose minimizer, and least risk if given, look nearest.

    It serves a loss without a link, where many η may be as near. The one nearest `eta` is taken.
    """

    def distance(tried: Fraction) -> tuple[float, Fraction]:
        minimizer, least = objective.optimum(tried)
        ends = np.clip([piece[:2] for piece in minimizer.pieces], view.left, view.right)
        across = float(np.abs(ends - score).min()) / view.width
        up = 0 if risk is None else (least - risk) / view.height
        return round(math.hypot(across, up), 9), abs(tried - eta)

    return min((Fraction(percent, 100) for percent in range(101)), key=distance)


def etas_for(objective: Objective, left: float, right: float) -> Sequence[Eta]:
    """Return `etas_in`, with more values wherever else the loss's minimizer jumps or diverges."""
    etas = etas_in(left, right, objective.boundary or objective.tie)
    if not objective.recoverable_range:
        return etas
    low, high = map(float, objective.recoverable_range)
    steps = np.geomspace(1e-9, 0.05, 24) * (high - low)
    ends = sorted_union(low + steps, high - steps).tolist()
    more = {eta for eta in ends if left <= eta <= right} - {*etas}
    return sorted([*etas, *more], key=float)


@lru_cache(maxsize=192)
def sampled(
    curve: Callable[[Objective, Sequence[Eta]], _T], objective: Objective, left: float, right: float
) -> tuple[Floats, _T]:
    """Return probabilities in a range, and a curve such as `least_risks` at each of them.

    They are denser near 0 and 1, and hold each kink of H with its two sides.
    """
    low, high = max(left, 0.0), min(right, 1.0)
    edge = np.geomspace(1e-6, 0.02, 14) * (high - low)
    corners = [float(k + s * min(k, 1 - k) / 1000) for k in kinks(objective) for s in (-1, 0, 1)]
    grid = sorted_union(np.linspace(low, high, _SAMPLES), low + edge, high - edge, corners)
    etas = grid[(grid >= low) & (grid <= high) & (low < high)]
    return etas, curve(objective, etas.tolist())
