"""A network with one hidden layer: score = c + Σ v tanh(w u + b), for x rescaled to u in [−3, 3].

It is evaluated on a fine table of x and read linearly in between, both in training and after.
A step then costs points + units, and not their product.
"""

from dataclasses import dataclass

import numpy as np

from scoreviz.core.progress import Progress
from scoreviz.model.functions import Floats, sorted_union
from scoreviz.model.training.learners.newton import Basis, Model, descend
from scoreviz.model.training.learners.run import TrainingRun, local_minimum
from scoreviz.model.training.learners.settings import FitSettings
from scoreviz.model.training.learners.training_set import Domain, TrainingSet, cell_of

_RADIUS = 3.0
_TABLE, _TABLE_OUTSIDE = 401, 32


@dataclass(frozen=True, eq=False)
class _Network(Model):
    """The parameters are every w, every b, every v, and c."""

    inputs: Floats
    scale: float  # the unit of v and c
    tolerance = 1e-9
    easing = 3.0
    least_damping = 1e-10
    patience = 15
    reach = 0.3

    def parameter_scale(self, score_scale: float) -> float:
        return 1.0

    def coefficients(self, parameters: Floats) -> Floats:
        return self.scale * _outputs(parameters, self.inputs)

    def derivatives(
        self, parameters: Floats, slopes: Floats, curvatures: Floats
    ) -> tuple[Floats, Floats]:
        weights, biases, outputs = parameters[:-1].reshape(3, -1)
        u, pull = self.inputs[:, None], self.basis.gradient(slopes * self.scale)
        hidden = np.tanh(u * weights + biases)
        rate = 1 - hidden * hidden
        jacobian = np.hstack([u * rate * outputs, rate * outputs, hidden, np.ones_like(u)])
        hessian = self.basis.hessian(curvatures * self.scale**2, jacobian)
        # Each unit also bends in its own three parameters.
        moments = pull * self.inputs ** np.arange(3)[:, None]
        bend, turn = moments @ (-2 * hidden * rate * outputs), moments @ rate
        own = np.array(
            [
                [bend[2], bend[1], turn[1]],
                [bend[1], bend[0], turn[0]],
                [turn[1], turn[0], 0 * biases],
            ]
        )
        places = np.arange(len(parameters) - 1).reshape(3, -1)
        hessian[places[:, None], places[None, :]] += own
        return pull @ jacobian, hessian


def _outputs(parameters: Floats, inputs: Floats) -> Floats:
    weights, biases, outputs = parameters[:-1].reshape(3, -1)
    return np.asarray(np.tanh(inputs[:, None] * weights + biases) @ outputs + parameters[-1])


def _untrained(units: int, seed: int) -> Floats:
    """Each unit turns at a random place in its own stretch of x, and none is heard yet."""
    random = np.random.default_rng(seed)
    centres = _RADIUS * (2 * (np.arange(units) + random.uniform(0.2, 0.8, units)) / units - 1)
    weights = random.uniform(0.7, 1.3, units) * max(units / (2 * _RADIUS), 0.5)
    return np.concatenate([weights, -weights * centres, np.zeros(units + 1)])


def fit_network(
    rows: TrainingSet, settings: FitSettings, domain: Domain, progress: Progress
) -> TrainingRun:
    low, high = domain
    table = sorted_union(
        np.linspace(min(rows.x.min(), low), low, _TABLE_OUTSIDE),
        np.linspace(low, high, _TABLE),
        np.linspace(high, max(rows.x.max(), high), _TABLE_OUTSIDE),
    )
    first = cell_of(table[1:-1], rows.x)
    along = (rows.x - table[first]) / np.diff(table)[first]
    inputs = _RADIUS * (2 * (table - low) / (high - low) - 1)
    units, scale = settings.capacity, rows.loss.loss.scale
    network = _Network(
        Basis(first, np.column_stack([1 - along, along]), len(table)),
        settings.penalty * np.diag(np.repeat([1, 0, scale**2, 0], [units, units, units, 1])),
        _untrained(units, settings.seed),
        local_minimum("a network's loss is not convex in its weights"),
        inputs,
        scale,
    )

    def read(parameters: Floats, x: Floats) -> Floats:
        return np.interp(x, table, network.coefficients(parameters))

    return descend(network, rows, read, settings.steps, progress)
