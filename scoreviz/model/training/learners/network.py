"""A network with one hidden layer: score = c + Σ v tanh(w u + b), for x rescaled to u in [−3, 3].

It is evaluated on a fine table of x and interpolated linearly, both in training and after.
A step then costs points + units, and not their product.
"""

from dataclasses import dataclass

import numpy as np

from scoreviz.core.progress import Progress
from scoreviz.model.functions import Floats, sorted_union
from scoreviz.model.training.learners.newton import BandedBasis, NewtonModel, fit_by_newton
from scoreviz.model.training.learners.run import TrainingRun, local_minimum
from scoreviz.model.training.learners.settings import FitSettings
from scoreviz.model.training.learners.training_set import Domain, TrainingSet, cell_of

_RADIUS = 3.0
_TABLE, _TABLE_OUTSIDE = 401, 32


@dataclass(frozen=True, eq=False)
class _Network(NewtonModel):
    """The parameters are every w, every b, every v, and c."""

    inputs: Floats
    scale: float  # the unit of v and c
    tolerance = 1e-9
    damping_decay = 3.0
    least_damping = 1e-10
    patience = 15
    trust_radius = 0.3

    def parameter_scale(self, score_scale: float) -> float:
        return 1.0

    def coefficients(self, parameters: Floats) -> Floats:
        return self.scale * _outputs(parameters, self.inputs)

    def derivatives(
        self, parameters: Floats, slopes: Floats, curvatures: Floats
    ) -> tuple[Floats, Floats]:
        weights, biases, outputs = parameters[:-1].reshape(3, -1)
        u, gradient = self.inputs[:, None], self.basis.gradient(slopes * self.scale)
        hidden = np.tanh(u * weights + biases)
        rate = 1 - hidden * hidden
        jacobian = np.hstack([u * rate * outputs, rate * outputs, hidden, np.ones_like(u)])
        hessian = self.basis.hessian(curvatures * self.scale**2, jacobian)
        # Add each unit's second derivatives in its own three parameters.
        moments = gradient * self.inputs ** np.arange(3)[:, None]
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


def _outputs(parameters: Floats, inputs: Floats) -> Floats:
    weights, biases, outputs = parameters[:-1].reshape(3, -1)
    return np.asarray(np.tanh(inputs[:, None] * weights + biases) @ outputs + parameters[-1])


def _initial_parameters(units: int, seed: int) -> Floats:
    """Centre each unit at random in its own interval of x, with an output weight of 0."""
    random = np.random.default_rng(seed)
    centres = _RADIUS * (2 * (np.arange(units) + random.uniform(0.2, 0.8, units)) / units - 1)
    weights = random.uniform(0.7, 1.3, units) * max(units / (2 * _RADIUS), 0.5)
    return np.concatenate([weights, -weights * centres, np.zeros(units + 1)])


def fit_network(
    data: TrainingSet, settings: FitSettings, domain: Domain, progress: Progress
) -> TrainingRun:
    """Fit a network of `settings.capacity` hidden units, started from `settings.seed`."""
    low, high = domain
    table = sorted_union(
        np.linspace(min(data.x.min(), low), low, _TABLE_OUTSIDE),
        np.linspace(low, high, _TABLE),
        np.linspace(high, max(data.x.max(), high), _TABLE_OUTSIDE),
    )
    first = cell_of(table[1:-1], data.x)
    along = (data.x - table[first]) / np.diff(table)[first]
    inputs = _RADIUS * (2 * (table - low) / (high - low) - 1)
    units, scale = settings.capacity, data.loss.loss.scale
    network = _Network(
        BandedBasis(first, np.column_stack([1 - along, along]), len(table)),
        settings.penalty * np.diag(np.repeat([1, 0, scale**2, 0], [units, units, units, 1])),
        _initial_parameters(units, settings.seed),
        local_minimum("a network's loss is not convex in its weights"),
        inputs,
        scale,
    )

    def predict(parameters: Floats, x: Floats) -> Floats:
        return np.interp(x, table, network.coefficients(parameters))

    return fit_by_newton(network, data, predict, settings.steps, progress)
