"""Automatic views, and the points at which curves are sampled in a view."""

import math
from fractions import Fraction
from functools import lru_cache

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.analysis import Analysis
from scoreviz.model.functions import Floats, sorted_union
from scoreviz.model.loss_link_pair import Eta, Objective
from scoreviz.model.losses.loss import Loss
from scoreviz.model.minimizer import Minimizer, Posterior, Unattained
from scoreviz.plotting.axis_ranges import from_zero, round_up

_FEWEST_DECADES, _MOST_DECADES = 3, 8  # below the top of a linear axis, on its log twin
_NEAR_END = Fraction(1, 10**18)  # where even the probit score has left the view


@lru_cache(maxsize=64)
def _depth(loss: Loss) -> float:
    """How far below zero either side of a typed loss goes among the usual scores."""
    if not loss.numerical:
        return 0.0
    centre, usual = _usual_scores(loss)
    values = np.ravel(loss.terms(np.linspace(centre - usual, centre + usual, 17)))
    return -float(values[np.isfinite(values)].min(initial=0.0))


def risks(analysis: Analysis, top: float) -> tuple[float, float]:
    """The ends of a linear axis of risk, which starts at zero unless the loss is seen below it."""
    depth = max(_depth(analysis.loss), -analysis.min_risk)
    if depth <= max(top, 0.0) / 1000:
        return from_zero(top)
    return -from_zero(depth)[1], from_zero(max(top, depth / 4))[1]


@lru_cache(maxsize=64)
def decades(loss: Loss, scores: tuple[float, float], top: float) -> tuple[float, float]:
    """The bottom and top of a log axis that holds the loss's tails, if they are not too thin."""
    positive, negative = loss.terms(scores)
    top, tails = round_up(top), (float(positive[1]) / 10, float(negative[0]) / 10)
    bottom = min(top / 10**_FEWEST_DECADES, *(tail or math.inf for tail in tails))
    return round_up(max(bottom, top / 10**_MOST_DECADES)), 10 * top


def _finite_ends(minimizer: Minimizer) -> list[float]:
    return [end for piece in minimizer.pieces for end in piece[:2] if abs(end) < math.inf]


def _farthest(minimizer: Minimizer, centre: float) -> float:
    return max((abs(end - centre) for end in _finite_ends(minimizer)), default=0.0)


@lru_cache(maxsize=64)
def _usual_scores(loss: Loss) -> tuple[float, float]:
    """The middle of the score axis, and how far it runs each way.

    It is the same for the logistic and exponential losses, so that the factor of two shows.
    """
    best = (loss.minimizer(Posterior.of(Fraction(tenths, 10))) for tenths in (1, 9))
    ends = [end for minimizer in best for end in _finite_ends(minimizer)] or [0.0]
    low, high = min(ends), max(ends)
    if low < high and low * high > 0:  # zero is not among the scores that matter
        usual = round_up(1.25 * (high - low))
        return round(4 * (low + high) / usual) * usual / 8, usual
    typical = max(-low, high) or loss.scale
    if not 0.3 <= typical <= 3:
        return 0.0, round_up(2 * typical)
    return 0.0, 4.0 if typical > 1.05 else 2.5


def score_range(analysis: Analysis) -> tuple[float, float]:
    """The ends of the score axes: far enough apart to hold the best scores, with some to spare."""
    centre, usual = _usual_scores(analysis.loss)
    needed = 1.1 * _farthest(analysis.minimizer, centre)
    for rival in analysis.compared:
        needed = max(needed, min(1.1 * _farthest(rival.optimum.minimizer, centre), 8 * usual))
    if isinstance(analysis.minimizer, Unattained) and analysis.at_endpoint:
        needed = 2 * usual
    reach = usual * 2.0 ** math.ceil(math.log2(needed / usual)) if needed > usual else usual
    return centre - 1.04 * reach, centre + 1.04 * reach


@lru_cache(maxsize=64)
def usual_height(loss: Loss) -> float:
    """A value of the loss that sets the scale of the risk axis."""
    centre, usual = _usual_scores(loss)
    middle, *beside = np.maximum(*loss.terms(centre + usual * np.array([0, 1, -1]) / 3)).tolist()
    if not loss.symmetric:  # a loss that never gets much higher would lie flat along the bottom
        middle = min(middle, 0.4 * float(np.max(loss.terms([centre - usual, centre + usual]))))
    heights = middle, max(beside), _depth(loss) / 12
    return next((value for value in heights if 0 < value < 1e290), 1.0)


def scores_in(view: View, loss: Loss, count: int) -> Floats:
    """Even samples, and both sides of each corner of either partial loss."""
    corners = np.array(loss.corners)
    corners = corners[(corners > view.left) & (corners < view.right)]
    beside = np.add.outer(corners, np.array([-1, 0, 1]) * view.width * 1e-7)
    return sorted_union(np.linspace(view.left, view.right, count), beside)


def etas_in(view: View, tie: Fraction) -> list[Eta]:
    """Even samples, crowded toward 0 and 1 where t* runs off, and the tie exactly."""
    low, high = max(view.left, 0.0), min(view.right, 1.0)
    if low >= high:
        return []
    edge = np.geomspace(1e-9, 0.02, 24) * (high - low)
    beside = float(tie) + np.array([-1e-6, 1e-6]) * min(high - low, tie, 1 - tie)
    grid = sorted_union(np.linspace(low, high, 181), low + edge, high - edge, beside)
    etas: list[Eta] = [e for e in grid.tolist() if low <= e <= high and abs(e - tie) > 1e-15]
    exact = (tie, _NEAR_END, 1 - _NEAR_END)
    return sorted([*etas, *(eta for eta in exact if low <= eta <= high)])


def etas_for(objective: Objective, view: View) -> list[Eta]:
    """As `etas_in`, and crowded wherever else this loss's best score jumps or runs off."""
    etas = etas_in(view, objective.boundary or objective.tie)
    if not objective.recoverable_range:
        return etas
    low, high = map(float, objective.recoverable_range)
    steps = np.geomspace(1e-9, 0.05, 24) * (high - low)
    ends = sorted_union(low + steps, high - steps).tolist()
    return sorted({*etas, *(eta for eta in ends if view.left <= eta <= view.right)})
