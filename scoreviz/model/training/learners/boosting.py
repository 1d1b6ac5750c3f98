"""Gradient boosting with stumps: each step adds the one split that promises most."""

import numpy as np

from scoreviz.core.progress import Progress
from scoreviz.model.functions import Floats
from scoreviz.model.training.learners.run import (
    ESCAPING,
    SEPARATED,
    STUCK,
    Ending,
    TrainingRun,
    at_rest,
    out_of_steps,
)
from scoreviz.model.training.learners.settings import FitSettings
from scoreviz.model.training.learners.training_set import Domain, TrainingSet, cell_of

_MOST_CELLS = 128
_LEARNING_RATE = 0.7
# Of a leaf, in the loss's scale. A loss that is not convex may have level tails to be lost on.
_LONGEST_MOVE, _LONGEST_IF_NOT_CONVEX = 2.0, 0.5
_FIRST_ROUNDING, _LAST_ROUNDING = 0.5, 0.01


def fit_boosting(
    rows: TrainingSet, settings: FitSettings, domain: Domain, progress: Progress
) -> TrainingRun:
    """Points between the same two possible splits share a score, so they are pooled first."""
    edges = _splits(rows)
    count, scale = len(edges) + 1, rows.loss.loss.scale
    labels = np.repeat([True, False], count)
    pooled = TrainingSet.of(
        rows.loss, np.tile(np.arange(count), 2), labels, np.concatenate(rows.totals(edges))
    )
    cells = pooled.x.astype(np.intp)
    stiffness = 2 * settings.penalty * _by_cell(pooled, pooled.shares)

    def objective(levels: Floats, rounding: float) -> float:
        return pooled.risk(levels[cells], rounding) + float(stiffness @ levels**2) / 2

    states = [np.zeros(count)]
    roundings = scale * np.geomspace(_FIRST_ROUNDING, _LAST_ROUNDING, settings.capacity)
    longest = scale * (_LONGEST_MOVE if rows.loss.loss.convex else _LONGEST_IF_NOT_CONVEX)
    ending = None
    for step, rounding in enumerate(roundings[: settings.steps].tolist()):
        progress.reach(step / settings.capacity)
        levels = states[-1]
        if _is_level(pooled, levels, stiffness):
            pure = np.abs(_by_cell(pooled, pooled.escapes)) == np.bincount(cells)
            endless = not settings.penalty and pure.any()
            ending = ESCAPING if endless else at_rest(rows.loss.loss.convex)
            break
        slopes, curvatures = pooled.derivatives(levels[cells], rounding)
        # Where the loss is straight or concave, Newton's step would have no bound.
        curvatures = np.maximum(curvatures, np.abs(slopes) / longest)
        stump = _LEARNING_RATE * _best_stump(
            _by_cell(pooled, slopes) + stiffness * levels,
            _by_cell(pooled, curvatures) + stiffness,
        )
        before = objective(levels, rounding)
        tries = (levels + stump / 2**halvings for halvings in range(30))
        better = next((each for each in tries if objective(each, rounding) < before), None)
        if better is None and not rows.loss.kinked:
            ending = STUCK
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


def _splits(rows: TrainingSet) -> Floats:
    """Halfway between neighbouring points: everywhere, or at evenly spaced ranks."""
    x = np.unique(rows.x)
    ranks = np.unique(np.linspace(0, len(x), _MOST_CELLS + 1).astype(int))[1:-1]
    middles = (x[ranks - 1] + x[ranks]) / 2
    return np.asarray(np.where(middles > x[ranks - 1], middles, x[ranks]))


def _is_level(pooled: TrainingSet, levels: Floats, stiffness: Floats) -> bool:
    """Whether no cell gains by a small move either way, which holds at a kink too."""
    cells, scale = pooled.x.astype(np.intp), pooled.loss.loss.scale
    for way in (1, -1):
        slopes, _ = pooled.derivatives(levels[cells] + way * 1e-9 * scale, 0.0)
        rates = way * (_by_cell(pooled, slopes) + stiffness * levels)
        if rates.min() * scale < -1e-7 * pooled.unit:
            return False
    return True


def _best_stump(slopes: Floats, curvatures: Floats) -> Floats:
    """Newton's move for the cells on each side of the best split."""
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
