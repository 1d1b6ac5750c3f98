"""The line and the spline, whose scores are linear in their parameters."""

from functools import lru_cache

import numpy as np
from scipy.interpolate import BSpline

from scoreviz.core.progress import Progress
from scoreviz.model.functions import Floats
from scoreviz.model.training.learners.newton import Basis, Model, descend
from scoreviz.model.training.learners.run import TrainingRun, at_rest
from scoreviz.model.training.learners.settings import FitSettings
from scoreviz.model.training.learners.training_set import Domain, TrainingSet


def fit_line(
    rows: TrainingSet, settings: FitSettings, domain: Domain, progress: Progress
) -> TrainingRun:
    middle, radius = (domain[0] + domain[1]) / 2, (domain[1] - domain[0]) / 2
    count = len(rows.x)
    features = np.column_stack([np.ones(count), (rows.x - middle) / radius])
    basis = Basis(np.zeros(count, int), features, 2)
    penalty = np.diag([0, settings.penalty / radius**2])
    model = Model(basis, penalty, np.zeros(2), at_rest(rows.loss.loss.convex))

    def read(parameters: Floats, x: Floats) -> Floats:
        return np.asarray(parameters[0] + parameters[1] * (x - middle) / radius)

    return descend(model, rows, read, settings.steps, progress)


def fit_smooth(
    rows: TrainingSet, settings: FitSettings, domain: Domain, progress: Progress
) -> TrainingRun:
    """A sum of `capacity` B-splines on even knots: cubic from four on, level past the domain."""
    size = settings.capacity
    knots, degree, roughness = _splines(size, *domain)
    # Clipped points need no check of their range, which SciPy makes slowly.
    design = BSpline.design_matrix(np.clip(rows.x, *domain), knots, degree, extrapolate=True)
    basis = Basis(design.indices[:: degree + 1], design.data.reshape(-1, degree + 1), size)
    ending = at_rest(rows.loss.loss.convex)
    endless = not settings.penalty and _has_pure_spline(basis, rows)
    model = Model(basis, settings.penalty * roughness, np.zeros(size), ending, endless=endless)

    def read(parameters: Floats, x: Floats) -> Floats:
        return np.asarray(BSpline.construct_fast(knots, parameters, degree)(np.clip(x, *domain)))

    return descend(model, rows, read, settings.steps, progress)


def _has_pure_spline(basis: Basis, rows: TrainingSet) -> bool:
    """Whether a spline covers only rows whose loss falls for ever in the same direction."""
    if not rows.loss.loss.convex:
        return False
    down, stay, up = (basis.gradient(1.0 * (rows.escapes == way)) > 0 for way in (-1, 0, 1))
    return bool(np.any((down != up) & ~stay))


@lru_cache(maxsize=32)
def _splines(size: int, low: float, high: float) -> tuple[Floats, int, Floats]:
    """The knots, the degree, and the quadratic form that gives the mean squared slope."""
    degree = min(3, size - 1)
    breaks = np.linspace(low, high, size - degree + 1)
    knots = np.pad(breaks, degree, mode="edge")
    nodes, weights = np.polynomial.legendre.leggauss(3)  # exact for a squared quadratic
    x = (breaks[:-1, None] + np.diff(breaks)[:, None] * (nodes + 1) / 2).ravel()
    slopes = BSpline(knots, np.eye(size), degree)(x, nu=1)
    shares = np.tile(weights / 2, size - degree) / (size - degree)
    return knots, degree, (slopes.T * shares) @ slopes
