"""Gradient boosting with decision stumps: each step adds the split of greatest predicted gain."""

import numpy as np

from scoreviz.core.progress import Progress
from scoreviz.model.functions import Floats
from scoreviz.model.training.learners.run import (
    DIVERGING,
    SEPARATED,
    STALLED,
    Ending,
    TrainingRun,
    out_of_steps,
    stationary_ending,
)
from scoreviz.model.training.learners.settings import FitSettings
from scoreviz.model.training.learners.training_set import Domain, TrainingSet, cell_of

_MOST_CELLS = 128
_LEARNING_RATE = 0.7
# A leaf's largest step, in the loss's scale. A longer one could reach a nonconvex loss's flat tail.
_LONGEST_MOVE, _LONGEST_IF_NOT_CONVEX = 2.0, 0.5
_FIRST_SMOOTHING, _LAST_SMOOTHING = 0.5, 0.01


def fit_boosting(
    data: TrainingSet, settings: FitSettings, domain: Domain, progress: Progress
) -> TrainingRun:
    """Fit the stumps. Points between two candidate splits share a score, so are pooled first."""
    edges = _candidate_splits(data)
    count, scale = len(edges) + 1, data.loss.loss.scale
    labels = np.repeat([True, False], count)
    pooled = TrainingSet.of(
        data.loss, np.tile(np.arange(count), 2), labels, np.concatenate(data.totals(edges))
    )
    cells = pooled.x.astype(np.intp)
    ridge = 2 * settings.penalty * _by_cell(pooled, pooled.shares)

    def objective(levels: Floats, smoothing: float) -> float:
        return pooled.risk(levels[cells], smoothing) + float(ridge @ levels**2) / 2

    states = [np.zeros(count)]
    smoothings = scale * np.geomspace(_FIRST_SMOOTHING, _LAST_SMOOTHING, settings.capacity)
    longest = scale * (_LONGEST_MOVE if data.loss.loss.convex else _LONGEST_IF_NOT_CONVEX)
    ending = None
    for step, smoothing in enumerate(smoothings[: settings.steps].tolist()):
        progress.reach(step / settings.capacity)
        levels = states[-1]
        if _is_stationary(pooled, levels, ridge):
            pure = np.abs(_by_cell(pooled, pooled.divergence)) == np.bincount(cells)
            unattained = not settings.penalty and pure.any()
            ending = DIVERGING if unattained else stationary_ending(data.loss.loss.convex)
            break
        slopes, curvatures = pooled.derivatives(levels[cells], smoothing)
        # Where the loss is straight or concave, Newton's step would have no bound.
        curvatures = np.maximum(curvatures, np.abs(slopes) / longest)
        stump = _LEARNING_RATE * _best_stump(
            _by_cell(pooled, slopes) + ridge * levels,
            _by_cell(pooled, curvatures) + ridge,
        )
        before = objective(levels, smoothing)
        tries = (levels + stump / 2**halvings for halvings in range(30))
        better = next((each for each in tries if objective(each, smoothing) < before), None)
        if better is None and not data.loss.kinked:
            ending = STALLED
            break
        states.append(levels if better is None else better)
    if not settings.penalty and pooled.separated_by(states[-1][cells]):
        ending = SEPARATED
    return TrainingRun(
        np.array(states),
        lambda state, x: state[cell_of(edges, x)],
        lambda step: pooled.risk(states[step][cells]),
        ending or _unfinished(settings),
    )


def _by_cell(pooled: TrainingSet, values: Floats) -> Floats:
    return np.asarray(np.bincount(pooled.x.astype(np.intp), values), dtype=float)


def _candidate_splits(data: TrainingSet) -> Floats:
    """Return midpoints between neighbouring points: all, or those at evenly spaced ranks."""
    x = np.unique(data.x)
    ranks = np.unique(np.linspace(0, len(x), _MOST_CELLS + 1).astype(int))[1:-1]
    middles = (x[ranks - 1] + x[ranks]) / 2
    return np.asarray(np.where(middles > x[ranks - 1], middles, x[ranks]))


def _is_stationary(pooled: TrainingSet, levels: Floats, ridge: Floats) -> bool:
    """Return whether no cell gains by a small move either way. This test works at a kink too."""
    cells, scale = pooled.x.astype(np.intp), pooled.loss.loss.scale
    for way in (1, -1):
        slopes, _ = pooled.derivatives(levels[cells] + way * 1e-9 * scale, 0.0)
        rates = way * (_by_cell(pooled, slopes) + ridge * levels)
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
    return np.asarray(
        np.where(np.arange(len(slopes)) <= split, left_moves[split], right_moves[split])
    )


def _unfinished(settings: FitSettings) -> Ending:
    if settings.steps < settings.capacity:
        return out_of_steps(settings.steps)
    return Ending(
        "unfinished",
        f"Boosting stopped at stump {settings.capacity:,}, its last. More would lower the training "
        "loss further; stopping early is how boosting avoids overfitting.",
    )
