"""The Beta family, against mpmath and against the losses that it contains."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest
from pytest import approx

from scoreviz import InputError, explain, train
from scoreviz.model.cost import weight_function
from scoreviz.model.loss_link_pair import Objective
from scoreviz.model.specs import build_loss, parse_loss

SCORES = [-300, -42.01, -41.99, -17.3, -2, -1e-9, 0, 0.7, 9.99, 42, 43, 300]


def beta(alpha, beta):
    return build_loss(parse_loss(f"beta:alpha={alpha},beta={beta}"))


@pytest.mark.parametrize(
    ("a", "b"), [(-0.999, -0.999), (-0.5, 0.3), (1e-9, -1e-9), (2.5, -0.9), (6, 14), (16, 16)]
)
def test_partial_losses_have_twelve_digits_out_to_the_tails(a, b):
    with mpmath.workdps(160):
        one, p = mpmath.mpf(1), [1 / (1 + mpmath.exp(-mpmath.mpf(t))) for t in SCORES]
        positive = [float(mpmath.betainc(b + one, a, 0, 1 - each)) for each in p]
        negative = [float(mpmath.betainc(a + one, b, 0, each)) for each in p]
    found = np.array(beta(a, b).terms(SCORES))
    assert found == approx(np.array([positive, negative]), rel=1e-12, abs=1e-300)


@pytest.mark.parametrize(
    ("value", "name", "factor", "scale"),
    [(0, "logistic", 1, 1), (1, "brier", 0.5, 1), (-0.5, "exponential", 2, 0.5)],
)
def test_it_contains_three_known_losses(value, name, factor, scale):
    t = np.array([-np.inf, *SCORES, np.inf])
    known = factor * build_loss(parse_loss(name)).terms(scale * t)[0]
    assert beta(value, value).terms(t)[0] == approx(known, rel=1e-13, abs=0)


@pytest.mark.parametrize("weight", [1, 3])
def test_the_weight_function_is_the_curvature_of_the_least_risk(weight):
    def least(eta):
        p = weight * eta / (weight * eta + 1 - eta)
        return weight * eta * mpmath.betainc(0.5, 6, 0, 1 - p) + (1 - eta) * mpmath.betainc(
            7, -0.5, 0, p
        )

    objective, etas = Objective(beta(6, -0.5), Fraction(weight)), [0.001, 0.3, 0.99]
    with mpmath.workdps(40):
        curvatures = [-float(mpmath.diff(least, mpmath.mpf(eta), 2)) for eta in etas]
    assert weight_function(objective, etas) == approx(curvatures, rel=1e-12, abs=0)
    assert objective.optimum(0.3).risk == approx(float(least(0.3)), rel=1e-12)


@pytest.mark.parametrize("setting", ["alpha=-1", "beta=-1.5", "alpha=17"])
def test_a_parameter_out_of_range_is_refused(setting):
    with pytest.raises(InputError, match=setting.partition("=")[0]):
        explain(loss=f"beta:{setting}")


def test_it_trains_as_the_logistic_loss_does():
    ours, known = (
        train(loss=loss, model="line", points=200).to_dict() for loss in ("beta", "logistic")
    )
    for key in ("error_rate", "excess_risk", "probability_error"):
        assert ours[key] == approx(known[key], rel=1e-6)
