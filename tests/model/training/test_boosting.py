import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingRegressor

from helpers.learning import GRID, drawn, fitted


def test_squared_loss_equals_scikit_learn():
    x, y = drawn(100, "wave")
    peer = GradientBoostingRegressor(n_estimators=8, learning_rate=0.7, max_depth=1, init="zero")
    expected = peer.fit(x[:, None], np.where(y, 1, -1)).predict(x[:, None])
    assert fitted("boosting", "squared", x, y, capacity=8).scores(x) == pytest.approx(expected)


def test_the_penalty_is_on_the_squared_scores():
    x, y = np.repeat([0.0, 1.0], 4), [1, 1, 1, 0, 0, 0, 0, 0]
    run = fitted("boosting", "squared", x, y, penalty=1, capacity=100)
    assert run.scores([0, 1]) == pytest.approx([0.25, -0.5], abs=1e-6)
    assert run.ending.kind == "converged"


def test_a_pure_stretch_is_never_called_converged():
    x, y = np.repeat([0.0, 1.0], 4), [1, 1, 1, 0, 0, 0, 0, 0]
    assert fitted("boosting", "logistic", x, y, capacity=2000).ending.kind == "diverging"


def test_hinge_scores_collapse():
    scores = fitted("boosting", "hinge", *drawn(5000, "wave")).scores(GRID)
    assert np.median(np.abs(np.abs(scores) - 1)) < 0.05
