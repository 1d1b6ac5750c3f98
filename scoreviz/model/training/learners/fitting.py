"""Fits any of the five models to labelled points."""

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
    options: FitOptions,
    loss: ArrayLoss,
    x: ArrayLike,
    positive: ArrayLike,
    domain: Domain,
    progress: Progress | None = None,
    *,
    row_weights: ArrayLike | None = None,
) -> TrainingRun:
    """Minimize the mean loss plus the penalty over the points `x`, whose labels are `positive`.

    Bins, knots and hidden units are spread over `domain`, though points may lie outside it.
    `row_weights` are the points' sample weights.

    Raises
    ------
    InputError
        If the model follows gradients and the loss gives it none.
    """
    if options.model != "bins" and (reason := _why_gradients_fail(loss)):
        raise InputError(
            f"The model '{options.model}' learns by following the slope of the loss, and {reason}, "
            "so nothing says which way to move. The model 'bins' needs no slope."
        )
    points = np.asarray(x, dtype=float)
    weights = np.ones(len(points)) if row_weights is None else np.asarray(row_weights, dtype=float)
    data = TrainingSet.of(loss, points, np.asarray(positive, dtype=bool), weights)
    progress = progress or Progress()
    run = _LEARNERS[options.model](data, options.settings(len(points)), domain, progress)
    progress.reach(1.0)
    return run


def _why_gradients_fail(loss: ArrayLoss) -> str | None:
    if not loss.steepness:
        return "this loss is level wherever it has a slope"
    if (
        not loss.loss.convex
        and 0 not in loss.loss.corners
        and not np.any(loss.loss.derivatives(0.0))
    ):
        return "this loss is level at 0, the score of an untrained model"
    return None
