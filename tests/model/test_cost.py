"""The cost of a report and the weight function, against closed forms."""

import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from pytest import approx

from scoreviz import explain
from scoreviz.model.analysis import analyze
from scoreviz.model.cost import kinks, weight_function
from scoreviz.model.scene import Scene

ETAS = np.array([1e-6, 0.02, 0.3, 0.5, 0.75, 0.999])


def objective(**options):
    return analyze(Scene().changed(**options)).pair.objective


def kl(eta, q):
    return float(eta * mpmath.log(eta / q) + (1 - eta) * mpmath.log((1 - eta) / (1 - q)))


@pytest.mark.parametrize("eta", ["1e-30", "0.02", "0.5000001", "0.75", "0.999999999999"])
@pytest.mark.parametrize("loss", [{}, {"formula": "log(1+exp(-t))"}])
def test_the_logistic_cost_is_the_kl_divergence(eta, loss):
    with mpmath.workdps(100):
        true = mpmath.mpf(eta)
        expected = kl(true, true**2 / (true**2 + (1 - true) ** 2))
    assert explain(eta=eta, link="exponential", **loss).cost == approx(expected, rel=1e-6, abs=0)


def test_other_costs():
    # η = 0.9 is read as 3/4, whose own score is ½ log 3.
    exponential = 0.9 / math.sqrt(3) + 0.1 * math.sqrt(3) - 0.6
    assert explain(eta=0.9, loss="exponential", link="logistic").cost == approx(exponential)
    assert explain(loss="squared", link="identity").cost == approx(4 * (0.75 - 0.5) ** 2)
    # With weight 3, η = ½ is read as 3/4. The loss sees these as 3/4 and 9/10, with a mass of 2.
    assert explain(eta=0.5, weight=3, link="logistic").cost == approx(2 * kl(0.75, 0.9))
    q = 1 / (1 + 1 / -math.log(0.25))  # σ of the best score, log(−log(1 − η))
    assert explain(loss="cloglog", link="logistic").cost == approx(kl(0.75, q))
    assert explain().cost == explain(eta=1, link="probit").cost == 0
    assert explain(eta=0.9, link="linear").cost == math.inf


@pytest.mark.parametrize(
    "options",
    [
        {"loss": "hinge", "link": "logistic"},
        {"link": "identity"},
        {"loss": "dwd", "eta": 0.5, "link": "logistic"},
        {"loss": "dwd", "link": "dwd:scale=0.1"},
        {"eta": "1e-200", "link": "probit"},
    ],
)
def test_where_there_is_no_cost(options):
    assert explain(**options).cost is None


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, 1 / (ETAS * (1 - ETAS))),
        ({"loss": "exponential"}, 0.5 * (ETAS * (1 - ETAS)) ** -1.5),
        ({"formula": "exp(-t/2)"}, 0.5 * (ETAS * (1 - ETAS)) ** -1.5),
        ({"loss": "exponential", "weight": 4}, (ETAS * (1 - ETAS)) ** -1.5),
        ({"loss": "cloglog"}, 1 / (ETAS * (1 - ETAS))),
        ({"formula": "(t-1)^2", "negative": "t^2"}, np.full(6, 2)),
        ({"loss": "squared_hinge"}, np.full(6, 8)),
        ({"loss": "hinge"}, [0, 0, 0, np.nan, 0, 0]),
    ],
)
def test_weight_functions(options, expected):
    found = weight_function(objective(**options), ETAS.tolist())
    assert found == approx(expected, rel=1e-5, nan_ok=True)


@pytest.mark.parametrize("loss", ["hinge", "dwd", "sigmoid", "ramp", "zero_one"])
def test_kinks_of_h(loss):
    assert kinks(objective(loss=loss, weight=3)) == (Fraction(1, 4),)


@pytest.mark.parametrize("loss", ["logistic", "savage", "focal", "smooth_hinge", "perceptron"])
def test_a_smooth_h_has_none(loss):
    assert not kinks(objective(loss=loss))
