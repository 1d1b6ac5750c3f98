"""Fits the three models whose score is continuous: the line, the spline and the network."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.interpolate import BSpline

from scoreviz.core.progress import Progress
from scoreviz.model.functions import Floats
from scoreviz.model.training.data import DOMAIN
from scoreviz.model.training.newton import BandedBasis, NewtonModel, fit_by_newton
from scoreviz.model.training.scene import FitSettings
from scoreviz.model.training.training_set import (
    TrainingRun,
    TrainingSet,
    local_minimum,
    stationary_ending,
)

_RADIUS = DOMAIN[1]
_TABLE = np.linspace(*DOMAIN, 401)  # the values of x at which the network is evaluated
_INPUTS = _RADIUS * (2 * (_TABLE - DOMAIN[0]) / (DOMAIN[1] - DOMAIN[0]) - 1)  # those x, centred


def fit_line(data: TrainingSet, settings: FitSettings, progress: Progress) -> TrainingRun:
    """Fit an intercept and a slope. Only the slope is penalized."""
    features = np.column_stack([np.ones(len(data.x)), data.x / _RADIUS])
    line = NewtonModel(
        BandedBasis(np.zeros(len(data.x), int), features, 2),
        lambda coefficients, x: coefficients[0] + coefficients[1] * x / _RADIUS,
        np.diag([0, settings.penalty / _RADIUS**2]),
        np.zeros(2),
        stationary_ending(data.loss.loss.convex),
    )
    return fit_by_newton(line, data, settings.steps, progress)


def fit_smooth(data: TrainingSet, settings: FitSettings, progress: Progress) -> TrainingRun:
    """Fit a sum of B-splines on even knots. It is cubic from four on, and flat past the domain."""
    size = settings.capacity
    knots, degree, roughness = _spline_space(size)
    # Clipped points need no check of their range, which SciPy makes slowly.
    design = BSpline.design_matrix(np.clip(data.x, *DOMAIN), knots, degree, extrapolate=True)
    basis = BandedBasis(design.indices[:: degree + 1], design.data.reshape(-1, degree + 1), size)
    spline = NewtonModel(
        basis,
        lambda coefficients, x: BSpline(knots, coefficients, degree)(np.clip(x, *DOMAIN)),
        settings.penalty * roughness,
        np.zeros(size),
        stationary_ending(data.loss.loss.convex),
        unattained=not settings.penalty and _has_pure_spline(basis, data),
    )
    return fit_by_newton(spline, data, settings.steps, progress)


def _has_pure_spline(basis: BandedBasis, data: TrainingSet) -> bool:
    """Return whether some spline covers only points whose losses fall toward the same infinity."""
    if not data.loss.loss.convex:
        return False
    down, stay, up = (basis.gradient(1.0 * (data.divergence == way)) > 0 for way in (-1, 0, 1))
    return bool(np.any((down != up) & ~stay))


@lru_cache(maxsize=32)
def _spline_space(size: int) -> tuple[Floats, int, Floats]:
    """Return the knots, the degree, and the quadratic form that gives the mean squared slope."""
    degree = min(3, size - 1)
    breaks = np.linspace(*DOMAIN, size - degree + 1)
    knots = np.pad(breaks, degree, mode="edge")
    nodes, weights = np.polynomial.legendre.leggauss(3)  # exact for a squared quadratic
    x = (breaks[:-1, None] + np.diff(breaks)[:, None] * (nodes + 1) / 2).ravel()
    slopes = BSpline(knots, np.eye(size), degree)(x, nu=1)
    shares = np.tile(weights / 2, size - degree) / (size - degree)
    return knots, degree, (slopes.T * shares) @ slopes


@dataclass(frozen=True, eq=False)
class _Network(NewtonModel):
    """One hidden layer: score = c + Σ v tanh(w x + b). The parameters are every w, b and v, and c.

    Its coefficients are its scores on a fine table of x, between which it is read linearly.
    A step then costs points + units, and not their product.
    """

    scale: float  # the unit of v and c
    tolerance = 1e-9
    damping_decay = 3.0
    least_damping = 1e-10
    patience = 15
    trust_radius = 0.3
    has_score_units = False

    def coefficients(self, parameters: Floats) -> Floats:
        weights, biases, outputs = parameters[:-1].reshape(3, -1)
        hidden = np.tanh(_INPUTS[:, None] * weights + biases)
        return np.asarray(self.scale * (hidden @ outputs + parameters[-1]))

    def derivatives(
        self, parameters: Floats, slopes: Floats, curvatures: Floats
    ) -> tuple[Floats, Floats]:
        weights, biases, outputs = parameters[:-1].reshape(3, -1)
        x, gradient = _INPUTS[:, None], self.basis.gradient(slopes * self.scale)
        hidden = np.tanh(x * weights + biases)
        rate = 1 - hidden * hidden
        jacobian = np.hstack([x * rate * outputs, rate * outputs, hidden, np.ones_like(x)])
        hessian = self.basis.hessian(curvatures * self.scale**2, jacobian)
        # Add each unit's second derivatives in its own three parameters.
        moments = gradient * _INPUTS ** np.arange(3)[:, None]
        second, mixed = moments @ (-2 * hidden * rate * outputs), moments @ rate
        own = np.array(
            [
                [second[2], second[1], mixed[1]],
                [second[1], second[0], mixed[0]],
                [mixed[1], mixed[0], 0 * biases],
            ]
        )
        places = np.arange(len(parameters) - 1).reshape(3, -1)
        hessian[places[:, None], places[None, :]] += own
        return gradient @ jacobian, hessian


def _initial_parameters(units: int, seed: int) -> Floats:
    """Centre each unit at random in its own interval of x, with an output weight of 0."""
    random = np.random.default_rng(seed)
    centres = _RADIUS * (2 * (np.arange(units) + random.uniform(0.2, 0.8, units)) / units - 1)
    weights = random.uniform(0.7, 1.3, units) * max(units / (2 * _RADIUS), 0.5)
    return np.concatenate([weights, -weights * centres, np.zeros(units + 1)])


def fit_network(data: TrainingSet, settings: FitSettings, progress: Progress) -> TrainingRun:
    """Fit a network of `settings.capacity` hidden units, started from `settings.seed`."""
    first = _TABLE[1:-1].searchsorted(data.x, "right")
    along = np.clip((data.x - _TABLE[first]) / np.diff(_TABLE)[first], 0, 1)
    units, scale = settings.capacity, data.loss.loss.scale
    network = _Network(
        BandedBasis(first, np.column_stack([1 - along, along]), len(_TABLE)),
        lambda coefficients, x: np.interp(x, _TABLE, coefficients),
        settings.penalty * np.diag(np.repeat([1, 0, scale**2, 0], [units, units, units, 1])),
        _initial_parameters(units, settings.seed),
        local_minimum("a network's loss is not convex in its weights"),
        scale,
    )
    return fit_by_newton(network, data, settings.steps, progress)
