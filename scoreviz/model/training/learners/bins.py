"""The histogram model: each of some equally wide bins scores t* of its share of positives."""

import math
from fractions import Fraction

import numpy as np

from scoreviz.core.progress import Progress
from scoreviz.model.minimizer import Minimizer, Posterior, ScoreSet, Unattained
from scoreviz.model.training.learners.run import CONVERGED, Ending, TrainingRun
from scoreviz.model.training.learners.settings import FitSettings
from scoreviz.model.training.learners.training_set import Domain, TrainingSet, cell_of

_LARGEST_DENOMINATOR = 10**6  # above any count of points, so that ratios of counts are exact


def fit_bins(
    data: TrainingSet, settings: FitSettings, domain: Domain, progress: Progress
) -> TrainingRun:
    """Fit the bins, whose scores appear from left to right. The outer two are unbounded."""
    count, loss = settings.capacity, data.loss
    edges = np.linspace(*domain, count + 1)[1:-1]
    positive, negative = data.totals(edges)
    masses = np.array([float(loss.weight) * positive, negative])
    untrained = np.array(loss.loss.terms(0.0)) @ masses
    scores, risks, best = np.zeros(count), untrained.copy(), []
    prior = settings.penalty / count / 2
    for place in np.flatnonzero(positive + negative):
        progress.reach(place / count)
        share = _positive_share(positive[place] + prior, negative[place] + prior)
        minimizer, least = loss.loss.optimum(Posterior.of(share, loss.weight))
        best.append(minimizer)
        scores[place] = score = _representative(minimizer)
        if math.isfinite(score):
            risks[place] = loss.loss.risk(masses[0, place], masses[1, place], score)
        else:
            risks[place] = least * masses[:, place].sum()
    steps = min(settings.steps, count)
    settled = np.arange(count) * steps < np.arange(steps + 1)[:, None] * count
    return TrainingRun(
        np.where(settled, scores, 0.0),
        lambda state, x: state[cell_of(edges, x)],
        np.where(settled, risks, untrained).sum(axis=1).tolist().__getitem__,
        _ending(sum(isinstance(each, Unattained) for each in best), count),
        empty_bins=count - len(best),
        tied_bins=sum(isinstance(each, ScoreSet) for each in best),
    )


def _positive_share(positive: float, negative: float) -> Fraction:
    """Return the share as a fraction, undoing any rounding that would hide a tie."""
    share = Fraction(positive) / (Fraction(positive) + Fraction(negative))
    simple = share.limit_denominator(_LARGEST_DENOMINATOR)
    return simple if abs(simple - share) <= 1e-10 * min(share, 1 - share) else share


def _representative(minimizer: Minimizer) -> float:
    """Return a minimizer near 0, or else the limit, which at a jump is the float before it."""
    if isinstance(minimizer, Unattained):
        if minimizer.jump is None:
            return minimizer.limits[-1]
        return math.nextafter(minimizer.jump, -math.inf if minimizer.direction > 0 else math.inf)
    members = []
    for piece in minimizer.pieces[::-1]:
        nearest = min(max(0.0, piece.low), piece.high)
        members.append(nearest if piece.contains(nearest) else piece.member)
    return min(members, key=abs)


def _ending(unattained: int, count: int) -> Ending:
    if not unattained:
        return CONVERGED
    return Ending(
        "diverging",
        f"In {unattained} of {count} bins there is no minimizer: the infimum is not attained.",
    )
