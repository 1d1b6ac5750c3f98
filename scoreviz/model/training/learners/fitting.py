"""Fits any of the models."""

import numpy as np
from numpy.typing import ArrayLike

from scoreviz.core.errors import InputError
from scoreviz.core.progress import Progress
from scoreviz.model.training.learners.bins import fit_bins
from scoreviz.model.training.learners.boosting import fit_boosting
from scoreviz.model.training.learners.linear import fit_line, fit_smooth
from scoreviz.model.training.learners.network import fit_network
from scoreviz.model.training.learners.run import TrainingRun
from scoreviz.model.training.learners.settings import FitOptions
from scoreviz.model.training.learners.training_set import ArrayLoss, Domain, TrainingSet

_LEARNERS = {
    "bins": fit_bins,
    "line": fit_line,
    "smooth": fit_smooth,
    "boosting": fit_boosting,
    "network": fit_network,
}


def fit(
    recipe: FitOptions,
    loss: ArrayLoss,
    x: ArrayLike,
    positive: ArrayLike,
    domain: Domain,
    progress: Progress | None = None,
    *,
    row_weights: ArrayLike | None = None,
    keep_steps: bool = True,
) -> TrainingRun:
    """Minimize the mean loss, plus the recipe's penalty, over the points `x`.

    `positive` holds their labels, and `row_weights` how much each counts. Bins, knots and hidden
    units are spread over `domain`; points may lie outside it. Without `keep_steps` the fit is the
    same, but the run holds only its start and end. Raises InputError if the model cannot train
    under the loss, and Cancelled if `progress` is cancelled.
    """
    if recipe.model != "bins" and (flaw := _useless_slope(loss)):
        raise InputError(
            f"The model '{recipe.model}' learns by following the slope of the loss, and {flaw}, "
            "so nothing says which way to move. The model 'bins' needs no slope."
        )
    points = np.asarray(x, dtype=float)
    weights = np.ones(len(points)) if row_weights is None else np.asarray(row_weights, dtype=float)
    rows = TrainingSet.of(loss, points, np.asarray(positive, dtype=bool), weights)
    progress = progress or Progress()
    run = _LEARNERS[recipe.model](rows, recipe.settings(len(points)), domain, progress)
    progress.reach(1.0)
    return run if keep_steps else run.ends_only()


def _useless_slope(loss: ArrayLoss) -> str | None:
    if not loss.steepness:
        return "this loss is level wherever it has a slope"
    if not loss.loss.convex and 0 not in loss.loss.corners and not np.any(loss.slopes(0.0)):
        return "this loss is level at 0, the score of an untrained model"
    return None
