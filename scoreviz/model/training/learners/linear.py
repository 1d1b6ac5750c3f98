"""The line and the spline, whose scores are linear in their parameters."""

from functools import lru_cache

import numpy as np
from scipy.interpolate import BSpline

from scoreviz.core.progress import Progress
from scoreviz.model.functions import Floats
from scoreviz.model.training.learners.newton import BandedBasis, NewtonModel, fit_by_newton
from scoreviz.model.training.learners.run import TrainingRun, stationary_ending
from scoreviz.model.training.learners.settings import FitSettings
from scoreviz.model.training.learners.training_set import Domain, TrainingSet


def fit_line(
    data: TrainingSet, settings: FitSettings, domain: Domain, progress: Progress
) -> TrainingRun:
    """Fit an intercept and a slope. Only the slope is penalized."""
    middle, radius = (domain[0] + domain[1]) / 2, (domain[1] - domain[0]) / 2
    count = len(data.x)
    features = np.column_stack([np.ones(count), (data.x - middle) / radius])
    basis = BandedBasis(np.zeros(count, int), features, 2)
    penalty = np.diag([0, settings.penalty / radius**2])
    model = NewtonModel(basis, penalty, np.zeros(2), stationary_ending(data.loss.loss.convex))

    def predict(parameters: Floats, x: Floats) -> Floats:
        return np.asarray(parameters[0] + parameters[1] * (x - middle) / radius)

    return fit_by_newton(model, data, predict, settings.steps, progress)


def fit_smooth(
    data: TrainingSet, settings: FitSettings, domain: Domain, progress: Progress
) -> TrainingRun:
    """Fit a sum of B-splines on even knots. It is cubic from four on, and flat past the domain."""
    size = settings.capacity
    knots, degree, roughness = _spline_space(size, *domain)
    # Clipped points need no check of their range, which SciPy makes slowly.
    design = BSpline.design_matrix(np.clip(data.x, *domain), knots, degree, extrapolate=True)
    basis = BandedBasis(design.indices[:: degree + 1], design.data.reshape(-1, degree + 1), size)
    ending = stationary_ending(data.loss.loss.convex)
    unattained = not settings.penalty and _has_pure_spline(basis, data)
    model = NewtonModel(
        basis, settings.penalty * roughness, np.zeros(size), ending, unattained=unattained
    )

    def predict(parameters: Floats, x: Floats) -> Floats:
        return np.asarray(BSpline(knots, parameters, degree)(np.clip(x, *domain)))

    return fit_by_newton(model, data, predict, settings.steps, progress)


def _has_pure_spline(basis: BandedBasis, data: TrainingSet) -> bool:
    """Return whether some spline covers only points whose losses fall toward the same infinity."""
    if not data.loss.loss.convex:
        return False
    down, stay, up = (basis.gradient(1.0 * (data.divergence == way)) > 0 for way in (-1, 0, 1))
    return bool(np.any((down != up) & ~stay))


@lru_cache(maxsize=32)
def _spline_space(size: int, low: float, high: float) -> tuple[Floats, int, Floats]:
    """Return the knots, the degree, and the quadratic form that gives the mean squared slope."""
    degree = min(3, size - 1)
    breaks = np.linspace(low, high, size - degree + 1)
    knots = np.pad(breaks, degree, mode="edge")
    nodes, weights = np.polynomial.legendre.leggauss(3)  # exact for a squared quadratic
    x = (breaks[:-1, None] + np.diff(breaks)[:, None] * (nodes + 1) / 2).ravel()
    slopes = BSpline(knots, np.eye(size), degree)(x, nu=1)
    shares = np.tile(weights / 2, size - degree) / (size - degree)
    return knots, degree, (slopes.T * shares) @ slopes
