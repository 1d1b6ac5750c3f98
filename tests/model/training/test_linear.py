import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linprog
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.preprocessing import SplineTransformer
from sklearn.svm import SVC
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.tools.tools import add_constant

from helpers.learning import DOMAIN, GRID, drawn, fitted

SIZE = 9


def features(model, x):
    if model == "line":
        return add_constant(x)
    knots = np.linspace(*DOMAIN, SIZE - 2)[:, None]
    return SplineTransformer(knots=knots).fit_transform(x[:, None])


@pytest.mark.parametrize("model", ["line", "smooth"])
@pytest.mark.parametrize("points", [200, 5000])
@pytest.mark.parametrize(
    ("loss", "link"),
    [
        ("logistic", "Logit"),
        ("log(1+exp(-t))", "Logit"),
        ("probit", "Probit"),
        ("cloglog", "CLogLog"),
    ],
)
def test_equals_statsmodels(model, points, loss, link):
    x, y = drawn(points, "wave")
    family = families.Binomial(getattr(families.links, link)())
    peer = GLM(y, features(model, x), family).fit(tol=1e-13)
    run = fitted(model, loss, x, y, capacity=SIZE)
    assert run.scores(GRID) == pytest.approx(features(model, GRID) @ peer.params, abs=1e-6)
    assert run.risk_at(-1) == pytest.approx(-peer.llf / points)
    assert run.ending.kind == "converged"


@pytest.mark.parametrize(("loss", "negative"), [("squared", -1), ("least_squares", 0)])
def test_a_weighted_squared_loss_is_least_squares(loss, negative):
    x, y = drawn(300)
    peer = LinearRegression().fit(x[:, None], np.where(y, 1, negative), np.where(y, 3, 1))
    run = fitted("line", loss, x, y, weight=3)
    assert run.scores(GRID) == pytest.approx(peer.predict(GRID[:, None]), abs=1e-6)


@pytest.mark.parametrize("truth", ["rising", "separable"])
def test_the_penalty_is_on_the_squared_slope(truth):
    x, y = drawn(400, truth)
    peer = LogisticRegression(
        C=1 / (2 * 400 * 0.01), class_weight={1: 4, 0: 1}, solver="newton-cholesky", tol=1e-12
    ).fit(x[:, None], y)
    # Two B-splines make a line, whose mean squared slope is its squared slope.
    for model in ("line", "smooth"):
        run = fitted(model, "logistic", x, y, weight=4, penalty=0.01, capacity=2)
        assert run.scores(GRID) == pytest.approx(peer.decision_function(GRID[:, None]), abs=1e-6)
        assert run.ending.kind == "converged"


def test_a_penalized_hinge_is_a_support_vector_machine():
    x, y = drawn(300)
    peer = SVC(kernel="linear", C=1 / (2 * 300 * 0.05), tol=1e-9).fit(x[:, None], y)
    ends = fitted("line", "hinge", x, y, penalty=0.05).scores([0, 1])
    assert ends[1] - ends[0] == pytest.approx(peer.coef_[0, 0], abs=1e-5)


@pytest.mark.parametrize("model", ["line", "smooth"])
@pytest.mark.parametrize(("points", "weight"), [(10, 1), (30, 1), (200, 3), (1000, 1)])
@pytest.mark.parametrize(
    ("loss", "pieces"),
    [
        ("hinge", [(0, 0), (1, -1)]),
        ("perceptron", [(0, 0), (0, -1)]),
        ("abs(1-t)", [(-1, 1), (1, -1)]),
        ("max(0, 1/3-t, -3*t)", [(0, 0), (1 / 3, -1), (0, -3)]),
    ],
)
def test_a_kinked_loss_reaches_the_optimum_of_its_linear_program(
    model, points, weight, loss, pieces
):
    x, y = drawn(points, seed=1)
    margins = features(model, x) * np.where(y, 1, -1)[:, None]
    peer = linprog(
        np.r_[np.zeros(margins.shape[1]), np.where(y, weight, 1) / points],
        sparse.vstack([sparse.hstack([b * margins, -sparse.eye(points)]) for _, b in pieces]),
        np.repeat([-a for a, _ in pieces], points),
        bounds=(None, None),
    )
    run = fitted(model, loss, x, y, weight, capacity=SIZE)
    assert run.risk_at(-1) == pytest.approx(peer.fun, abs=1e-7)
    assert run.ending.kind == "converged"


@pytest.mark.parametrize("model", ["line", "smooth"])
@pytest.mark.parametrize("points", [10, 30, 200, 2000])
def test_scores_are_called_endless_just_when_a_linear_program_separates(model, points):
    for seed in range(4):
        x, y = drawn(points, seed=seed)
        margins = features(model, x) * np.where(y, 1, -1)[:, None]
        gain = -linprog(-margins.sum(axis=0), -margins, np.zeros(points), bounds=(-1, 1)).fun
        for loss in ("logistic", "exponential", "matsushita"):
            ending = fitted(model, loss, x, y, capacity=SIZE).ending
            assert ending.kind == ("diverging" if gain > 1e-7 else "converged")
