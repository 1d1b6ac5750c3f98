import numpy as np
import pytest
from scipy.optimize import minimize

from helpers.learning import GRID, drawn, fitted


def test_rests_at_a_minimum_of_the_network_written_out():
    x, y = drawn(300, "wave")
    run = fitted("network", "logistic", x, y, capacity=4, penalty=1e-3)

    def scores(parameters, x):
        w, b, v = parameters[:-1].reshape(3, -1)
        return np.tanh(np.outer(x, w) + b) @ v + parameters[-1]

    def objective(parameters):
        w, _, v = parameters[:-1].reshape(3, -1)
        margins = np.where(y, 1, -1) * scores(parameters, x)
        return np.logaddexp(0, -margins).mean() + 1e-3 * (w @ w + v @ v)

    ours = run.states[-1]
    assert run.ending.kind == "local_minimum"
    assert run.scores(GRID) == pytest.approx(scores(ours, GRID), abs=1e-3)
    assert minimize(objective, ours).fun == pytest.approx(objective(ours), abs=1e-7)


def test_the_seed_decides_the_run():
    x, y = drawn(100, "wave")
    first, again, other = (fitted("network", "logistic", x, y, seed=s, steps=20) for s in (1, 1, 2))
    assert np.array_equal(first.scores(GRID), again.scores(GRID))
    assert not np.allclose(first.scores(GRID), other.scores(GRID))
