"""Fits the two models whose score is constant on each of some cells: bins and boosted stumps."""

import math
from fractions import Fraction

import numpy as np

from scoreviz.core.progress import Progress
from scoreviz.model.functions import Floats, simplified
from scoreviz.model.minimizer import Minimizer, Posterior, Unattained
from scoreviz.model.training.data import DOMAIN
from scoreviz.model.training.scene import FitSettings
from scoreviz.model.training.training_set import (
    CONVERGED,
    DIVERGING,
    SEPARATED,
    STALLED,
    Ending,
    TrainingRun,
    TrainingSet,
    out_of_steps,
    stationary_ending,
)

_LARGEST_DENOMINATOR = 10**6  # above any count of points, so that ratios of counts are exact
_MOST_CELLS = 128
_LEARNING_RATE = 0.7
# A leaf's largest step, in the loss's scale. A longer one could reach a nonconvex loss's flat tail.
_LONGEST_MOVE, _LONGEST_IF_NOT_CONVEX = 2.0, 0.5
_FIRST_SMOOTHING, _LAST_SMOOTHING = 0.5, 0.01


class _Cells:
    """The cells between some edges. Points in a cell share a score, so they are pooled by label."""

    def __init__(self, data: TrainingSet, edges: Floats) -> None:
        self._edges, self.count = edges, len(edges) + 1
        cells = edges.searchsorted(data.x, "right")
        # The total weight of the positives in each cell, and then that of the negatives.
        self.totals = [np.bincount(cells[k], data.shares[k], self.count) for _, k in data.classes]
        numbers = np.tile(np.arange(float(self.count)), 2)
        labels = np.repeat([True, False], self.count)
        self.pooled = TrainingSet.of(data.loss, numbers, labels, np.concatenate(self.totals))
        self.of_pooled = self.pooled.x.astype(np.intp)  # the cell of each pooled point

    def summed(self, values: Floats) -> Floats:
        """Add up a value of each pooled point by cell."""
        return np.asarray(np.bincount(self.of_pooled, values), dtype=float)

    def run(self, states: Floats, ending: Ending, empty_bins: int = 0) -> TrainingRun:
        """Return the run in which the cells have these scores, with a row for each step."""
        return TrainingRun(
            states,
            lambda state, x: state[self._edges.searchsorted(x, "right")],
            lambda step: self.pooled.risk(states[step][self.of_pooled]),
            ending,
            empty_bins,
        )


def fit_bins(data: TrainingSet, settings: FitSettings, progress: Progress) -> TrainingRun:
    """Give each of some equally wide bins t* of its share of positives, from left to right."""
    count, loss = settings.capacity, data.loss
    cells = _Cells(data, np.linspace(*DOMAIN, count + 1)[1:-1])
    positive, negative = cells.totals
    scores, best = np.zeros(count), []
    prior = settings.penalty / count / 2
    for place in np.flatnonzero(positive + negative):
        progress.reach(place / count)
        favour, against = Fraction(positive[place] + prior), Fraction(negative[place] + prior)
        share = simplified(favour / (favour + against), _LARGEST_DENOMINATOR, 1e-10)  # for ties
        best.append(loss.loss.minimizer(Posterior.of(share, loss.weight)))
        scores[place] = _representative(best[-1])
    steps = min(settings.steps, count)
    settled = np.arange(count) * steps < np.arange(steps + 1)[:, None] * count
    unattained = sum(isinstance(each, Unattained) for each in best)
    reason = f"In {unattained} of {count} bins there is no minimizer: the infimum is not attained."
    ending = Ending("diverging", reason) if unattained else CONVERGED
    return cells.run(np.where(settled, scores, 0.0), ending, count - len(best))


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


def fit_boosting(data: TrainingSet, settings: FitSettings, progress: Progress) -> TrainingRun:
    """Fit by gradient boosting: each step adds the stump of greatest predicted gain."""
    cells, loss = _Cells(data, _candidate_splits(data)), data.loss.loss
    pooled = cells.pooled
    ridge = 2 * settings.penalty * cells.summed(pooled.shares)

    def objective(levels: Floats, smoothing: float) -> float:
        return pooled.risk(levels[cells.of_pooled], smoothing) + float(ridge @ levels**2) / 2

    states = [np.zeros(cells.count)]
    smoothings = loss.scale * np.geomspace(_FIRST_SMOOTHING, _LAST_SMOOTHING, settings.capacity)
    longest = loss.scale * (_LONGEST_MOVE if loss.convex else _LONGEST_IF_NOT_CONVEX)
    last_stump = Ending(
        "unfinished",
        f"Boosting stopped at stump {settings.capacity:,}, its last. More would lower the training "
        "loss further; stopping early is how boosting avoids overfitting.",
    )
    ending = out_of_steps(settings.steps) if settings.steps < settings.capacity else last_stump
    for step, smoothing in enumerate(smoothings[: settings.steps].tolist()):
        progress.reach(step / settings.capacity)
        levels = states[-1]
        if _is_stationary(cells, levels, ridge):
            pure = np.abs(cells.summed(pooled.divergence)) == np.bincount(cells.of_pooled)
            unattained = not settings.penalty and pure.any()
            ending = DIVERGING if unattained else stationary_ending(loss.convex)
            break
        slopes, curvatures = pooled.derivatives(levels[cells.of_pooled], smoothing)
        # Where the loss is straight or concave, Newton's step would have no bound.
        curvatures = np.maximum(curvatures, np.abs(slopes) / longest)
        stump = _best_stump(cells.summed(slopes) + ridge * levels, cells.summed(curvatures) + ridge)
        before = objective(levels, smoothing)
        tries = (levels + _LEARNING_RATE * stump / 2**halvings for halvings in range(30))
        better = next((each for each in tries if objective(each, smoothing) < before), None)
        if better is None and not data.loss.kinked:
            ending = STALLED
            break
        states.append(levels if better is None else better)
    if not settings.penalty and pooled.separated_by(states[-1][cells.of_pooled]):
        ending = SEPARATED
    return cells.run(np.array(states), ending)


def _candidate_splits(data: TrainingSet) -> Floats:
    """Return midpoints between neighbouring points: all, or those at evenly spaced ranks."""
    x = np.unique(data.x)
    ranks = np.unique(np.linspace(0, len(x), _MOST_CELLS + 1).astype(int))[1:-1]
    middles = (x[ranks - 1] + x[ranks]) / 2
    return np.asarray(np.where(middles > x[ranks - 1], middles, x[ranks]))


def _is_stationary(cells: _Cells, levels: Floats, ridge: Floats) -> bool:
    """Return whether no cell gains by a small move either way. This test works at a kink too."""
    pooled, scale = cells.pooled, cells.pooled.loss.loss.scale
    for way in (1, -1):
        slopes, _ = pooled.derivatives(levels[cells.of_pooled] + way * 1e-9 * scale, 0.0)
        rates = way * (cells.summed(slopes) + ridge * levels)
        if rates.min() * scale < -1e-7 * pooled.unit:
            return False
    return True


def _best_stump(slopes: Floats, curvatures: Floats) -> Floats:
    """Return each cell's Newton step under the best split."""
    both = np.array([slopes, curvatures + 1e-12 * curvatures.max() + 1e-300])
    left = np.cumsum(both, axis=1)
    right = np.zeros_like(left)
    right[:, :-1] = np.cumsum(both[:, :0:-1], axis=1)[:, ::-1]
    right[1, -1] = 1  # the last split has nothing on its right, and moves every score alike
    left_moves, right_moves = -left[0] / left[1], -right[0] / right[1]
    split = np.argmin(left[0] * left_moves + right[0] * right_moves)
    on_left = np.arange(len(slopes)) <= split
    return np.asarray(np.where(on_left, left_moves[split], right_moves[split]))
