"""The stable form of a formula keeps, in float64, the digits that mpmath finds."""

import mpmath
import pytest
from mpmath import cosh, erf, exp, log, tanh
from pytest import approx

from helpers.typed import parse
from scoreviz.model.formula.arrays import step_by_step
from scoreviz.model.formula.stable import split_constant, stabilize
from scoreviz.model.links.rounding import Precision


def sigmoid(t):
    return 1 / (1 + exp(-t))


@pytest.mark.parametrize(
    ("formula", "exact"),
    [
        ("-log(1 - sigmoid(t))", lambda t: -log(1 - sigmoid(t))),
        ("log1p(-sigmoid(t))", lambda t: log(1 - sigmoid(t))),
        ("log(1 - e^t / (e^t + 1))", lambda t: log(1 - sigmoid(t))),
        ("(sigmoid(t) - 1)^2 + 0", lambda t: (sigmoid(t) - 1) ** 2),
        ("3 / (1 + exp(-t))", lambda t: 3 * sigmoid(t)),
        ("log(1 + exp(t)) - t", lambda t: log(1 + exp(t)) - t),
        ("-t + log1p(exp(t))", lambda t: log(1 + exp(t)) - t),
        ("t + softplus(-t)", lambda t: log(1 + exp(t))),
        ("log(1 - exp(-exp(t)))", lambda t: log(1 - exp(-exp(t)))),
        ("log(1 - (1 - exp(-exp(t))))", lambda t: -exp(t)),
        ("1 - tanh(t)", lambda t: 1 - tanh(t)),
        ("tanh(t) + 1", lambda t: 1 + tanh(t)),
        ("1 - 0.5 (1 + erf(t / 4))", lambda t: 1 - (1 + erf(t / 4)) / 2),
        ("log(cosh(30t))", lambda t: log(cosh(30 * t))),
        ("1 - max(sigmoid(t), 0.25)", lambda t: 1 - max(sigmoid(t), 0.25)),
    ],
)
def test_the_tails_keep_their_digits(formula, exact):
    tree = stabilize(parse(formula))
    for t in (-60, -3, -1e-9, 1e-9, 0.7, 5, 60):
        with mpmath.workdps(200):
            expected = float(exact(mpmath.mpf(t)))
        assert step_by_step(tree, t, Precision("float64")) == approx(expected, rel=1e-12, abs=0)


def test_constants_are_found_through_sums_and_factors():
    varying, constant = split_constant(parse("7 - 2 * (t^2 - 3) / 4"))
    assert step_by_step(varying, 3, Precision("float64")) == -4.5
    assert step_by_step(constant, 3, Precision("float64")) == 8.5
