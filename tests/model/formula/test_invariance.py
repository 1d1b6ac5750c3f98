"""Adding a constant to a loss, or scaling it, changes none of its properties."""

import random
from fractions import Fraction

import numpy as np
import pytest
from pytest import approx

from helpers.typed import TWINS, typed, typed_once
from scoreviz.model.analysis import analyze
from scoreviz.model.losses.properties import psi
from scoreviz.model.minimizer import Posterior
from scoreviz.model.scene import Scene
from scoreviz.workspaces.explore.plots.registry import shown_plots

LOSSES = [
    *((formula,) for _, formula in TWINS),
    ("softplus(-t) + 1 - exp(-4(t - 4)^2)/2 - exp(-t^2)/3",),
    ("log(1 + (t - 1)^2)",),
    ("softplus(-p)", "softplus(p)"),
    ("-log(1 - exp(-exp(t)))", "exp(t)"),
    ("min(1, max(0, 1 - t))", "if(t > 0, 1, 0)"),
]
ETAS = [Fraction(eta) for eta in ("0", "1e-30", "0.2", "0.5", "0.500000001", "0.7", "1")]
GAPS = np.array([0.1, 0.9])


def assert_same(changed, plain, scale, constant):
    for claim in ("convex", "calibrated", "has_link", "corners"):
        assert getattr(changed, claim) == getattr(plain, claim), claim
    for posterior in map(Posterior.of, ETAS):
        (found, risk), (expected, least) = changed.optimum(posterior), plain.optimum(posterior)
        assert found.kind == expected.kind
        assert np.ravel(found.pieces) == approx(np.ravel(expected.pieces), rel=1e-9, abs=0)
        assert risk == approx(scale * least + constant, rel=1e-9, abs=0)


@pytest.mark.parametrize("sides", LOSSES, ids=str)
def test_a_constant_and_a_scale_change_nothing(sides):
    generator = random.Random(str(sides))
    sign = generator.choice((1, -1))
    for scale, constant in [
        (1e-30, 1e30),
        (10.0 ** generator.randint(-30, 30), sign * 10.0 ** generator.randint(-9, 30)),
    ]:
        changed = typed_once(*(f"{scale:g} * ({side}) + {constant:g}" for side in sides))
        assert_same(changed, typed(*sides), scale, constant)


@pytest.mark.parametrize(
    ("formula", "plain", "constant"),
    [
        ("1e7+min(1,max(0,1-t))", "min(1, max(0, 1 - t))", 1e7),
        ("min(1e30 + 1, max(1e30, 1e30 + 1 - t))", "min(1, max(0, 1 - t))", 1e30),
        ("1e20 + 1 if t < 0 else 1e20", "if(t < 0, 1, 0)", 1e20),
        ("abs(1e30 + 1 - tanh(t))", "1 - tanh(t)", 1e30),
        ("log(exp(1e2) * (1 + exp(-t)))", "softplus(-t)", 100),
    ],
)
def test_a_constant_changes_nothing_wherever_it_is_written(formula, plain, constant):
    assert_same(typed(formula), typed(plain), 1, constant)
    assert psi(typed(formula), GAPS) == approx(psi(typed(plain), GAPS), abs=1e-12)


def test_a_loss_below_zero_is_in_view():
    plots = ["risk", "loss", "bayes_risk", "tangent", "report_risk"]
    for plot in shown_plots(analyze(Scene().changed(formula="exp(-t) - 5", plots=plots))):
        assert plot.view.bottom < -5 < 0 < plot.view.top
