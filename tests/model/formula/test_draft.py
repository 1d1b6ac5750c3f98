"""Drafts of typed losses, against closed forms."""

import math

import pytest
from pytest import approx

from scoreviz.model.analysis import analyze, draft_analysis
from scoreviz.model.scene import Scene


def draft(formula, a, **options):
    scene = Scene().changed(formula=formula, **options)
    return draft_analysis(scene.changed(set={"a": a}), analyze(scene))


@pytest.mark.parametrize("eta", [0.01, 0.2, 0.75, 0.999])
@pytest.mark.parametrize(
    ("formula", "negative", "best"),
    [
        ("exp(-a*t)", None, lambda eta: math.log(eta / (1 - eta)) / 5),
        ("(t - a)^2", "t^2", lambda eta: 2.5 * eta),
        ("-a*log(p)", "-log(1-p)", lambda eta: math.log(2.5 * eta / (1 - eta))),
    ],
)
def test_the_best_score_and_its_link(formula, negative, best, eta):
    found = draft(formula, 2.5, negative=negative, eta=eta)
    assert found.minimizer.score == approx(best(eta), abs=1e-3) and not found.minimizer.exact
    assert found.pair.link.probability(best(eta)) == approx(eta, abs=1e-3)
    assert found.loss.convex is None and found.loss.calibrated is None


def test_no_finite_score_is_made_up():
    assert draft("exp(-a*t)", 4, eta=1).minimizer.limits == (math.inf,)
    assert draft("1 - tanh(a*t)", 4, eta=0.2).minimizer.limits == (-math.inf,)
    assert draft("max(0, a - t)", 2, eta=1).minimizer.pieces[0][:2] == approx((2, math.inf), 0.01)


def test_another_formula_has_no_draft():
    scene = Scene().changed(formula="exp(-a*t)")
    assert draft_analysis(scene.changed(formula="exp(-2*a*t)"), analyze(scene)) is None
