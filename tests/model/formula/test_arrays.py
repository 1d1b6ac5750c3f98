"""The NumPy evaluator, against mpmath and against NumPy's own narrow floats."""

import mpmath as mp
import numpy as np
import pytest
from pytest import approx

from helpers.typed import parse
from scoreviz.model.formula.arrays import step_by_step, value_and_slope
from scoreviz.model.links.rounding import Precision

SCORES = np.array([-7.3, -1.1, -0.2, 0.4, 1.7, 9.5])


@pytest.mark.parametrize(
    ("formula", "exact"),
    [
        ("e^(-t) / pi", lambda t: mp.exp(-t) / mp.pi),
        ("sigmoid(-t)^2 * softplus(-t)", lambda t: mp.log1p(mp.exp(-t)) / (1 + mp.exp(t)) ** 2),
        ("max(0, 1 - t, -4t)^1.5", lambda t: max(0, 1 - t, -4 * t) ** 1.5),
        (
            "if(-1 < t < 1, log2(2 + t), abs(t))",
            lambda t: mp.log(2 + t, 2) if t * t < 1 else abs(t),
        ),
        ("sqrt(1 + t^2) - tanh(t)", lambda t: mp.sqrt(1 + t * t) - mp.tanh(t)),
        ("min(2, atan(t) * erf(t))", lambda t: min(2, mp.atan(t) * mp.erf(t))),
        ("(1 + t^2)^(-t) + log1p(t^2)", lambda t: (1 + t * t) ** -t + mp.log1p(t * t)),
        ("3", lambda t: mp.mpf(3)),
    ],
)
def test_values_and_slopes(formula, exact):
    value, slope = value_and_slope(parse(formula), SCORES)
    assert value == approx([float(exact(mp.mpf(t))) for t in SCORES], rel=1e-12)
    assert slope == approx([float(mp.diff(exact, t)) for t in SCORES], rel=1e-9)


def test_a_clamp_that_rounds_to_one_does_not_protect():
    tree = parse("-log(1 - min(sigmoid(t), 1 - 1e-8))")
    assert step_by_step(tree, 20, Precision("float64")) == approx(-np.log(1e-8))
    assert step_by_step(tree, 20, Precision("float32")) == np.inf


def test_every_step_is_rounded():
    t, one = np.float16(0.3), np.float16(1)
    assert step_by_step(parse("(1 - t) * (1 + t) / 3"), 0.3, Precision("float16")) == (
        (one - t) * (one + t) / np.float16(3)
    )


def test_corners_that_cancel_leave_the_true_slope():
    tree = parse("max(t, 0) - t + log(1 + exp(-abs(t)))")
    assert value_and_slope(tree, np.zeros(1))[1] == approx([-0.5])
