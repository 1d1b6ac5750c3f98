"""The logistic and exponential losses against closed forms and mpmath."""

import re
from fractions import Fraction
from math import exp, log, sqrt

import mpmath
import numpy as np
import pytest
from pytest import approx

from scoreviz import explain
from scoreviz.model.analysis import analyze
from scoreviz.model.scene import Scene

BOTH = ["logistic", "exponential"]


def codes(**options):
    return [finding.code for finding in explain(**options).findings]


@pytest.mark.parametrize(
    ("loss", "eta", "score", "risk"),
    [
        ("logistic", "3/4", log(3), 0.75 * log(4 / 3) + 0.25 * log(4)),
        ("logistic", "1/5", -log(4), 0.2 * log(5) + 0.8 * log(5 / 4)),
        ("logistic", "2/3", log(2), log(3) - 2 / 3 * log(2)),
        ("exponential", "3/4", log(3) / 2, sqrt(3) / 2),
        ("exponential", "1/5", -log(2), 0.8),
        ("exponential", "2/3", log(2) / 2, 2 * sqrt(2) / 3),
    ],
)
def test_minimizer_risk_and_sign(loss, eta, score, risk):
    result = explain(loss=loss, eta=eta)
    assert result.minimizer.score == approx(score, rel=1e-15)
    assert result.min_risk == approx(risk, rel=1e-14)
    assert result.bayes_class == np.sign(score)
    assert codes(loss=loss, eta=eta) == ["link_matched", "sign_recovered"]


@pytest.mark.parametrize(
    ("loss", "link", "reported", "words"),
    [
        ("logistic", "exponential", 0.9, ("away from ½", "0.150 too high")),
        ("exponential", "logistic", sqrt(3) / (1 + sqrt(3)), ("toward ½", "0.116 too low")),
    ],
)
def test_the_other_link_misreads(loss, link, reported, words):
    result = explain(loss=loss, link=link)
    assert result.probability == approx(reported, rel=1e-15)
    assert result.findings[0].code == "link_mismatch"
    for phrase in (*words, "The class is right"):
        assert phrase in " ".join(str(result).split())


@pytest.mark.parametrize("eta", [0, 0.5, 1])
def test_a_mismatch_is_flagged_where_the_values_agree(eta):
    result = explain(eta=eta, loss="exponential", link="logistic")
    assert result.probability == eta
    assert result.findings[0].code == "link_mismatch"
    assert re.search(
        "(right at|tends to) this η, but (is )?wrong at others", result.findings[0].gist
    )


@pytest.mark.parametrize("loss", BOTH)
@pytest.mark.parametrize(("eta", "direction"), [(0, -1), (1, 1)])
def test_endpoints_have_no_minimizer(loss, eta, direction):
    result = explain(loss=loss, eta=eta).to_dict()
    assert result["minimizer"] == {"kind": "unattained", "direction": direction, "exact": True}
    assert result["min_risk"] == 0
    assert result["findings"][0]["code"] == "endpoint"


@pytest.mark.parametrize("loss", BOTH)
def test_the_tie(loss):
    result = explain(loss=loss, eta=0.5)
    assert (result.minimizer.score, result.bayes_class) == (0, 0)
    assert "bayes_tie" in codes(loss=loss, eta=0.5)


def test_risk_at_an_endpoint_falls_but_stays_positive():
    analysis = analyze(Scene().changed(loss="exponential", eta=1))
    assert analysis.probe(5).risk == approx(exp(-5), rel=1e-15)
    assert analysis.probe(800).risk == 0  # the other class weighs nothing, though its φ overflows


@pytest.mark.parametrize("t", [-3, -0.2, 0, 1.7])
def test_slopes(t):
    logistic, exponential = (analyze(Scene().changed(loss=x, eta=0.3)).probe(t) for x in BOTH)
    assert logistic.slope == approx((0.7 * exp(t) - 0.3) / (1 + exp(t)))
    assert exponential.slope == approx(0.7 * exp(t) - 0.3 * exp(-t))


EXTREME = [Fraction(1, 10**k) for k in (300, 200, 100, 30, 15, 8, 2)]
EXTREME += [1 - Fraction(1, 10**k) for k in (15, 12, 6)] + [1 - 1e-15, 1e-300 * 1.01]
EXTREME += [Fraction(1, 2) + Fraction(sign, 10**k) for k in (4, 15, 40) for sign in (1, -1)]


@pytest.mark.parametrize("eta", EXTREME, ids=lambda eta: f"{float(eta):.17g}")
def test_relative_error_against_mpmath(eta):
    with mpmath.workdps(400):
        p = mpmath.mpf(Fraction(eta).numerator) / Fraction(eta).denominator
        odds = p / (1 - p)
        expected = {
            "logistic": (
                mpmath.log(odds),
                -p * mpmath.log(p) - (1 - p) * mpmath.log(1 - p),
                mpmath.sqrt(odds) ** 4 / (1 + odds**2),
            ),
            "exponential": (
                mpmath.log(odds) / 2,
                2 * mpmath.sqrt(p * (1 - p)),
                mpmath.sqrt(odds) / (1 + mpmath.sqrt(odds)),
            ),
        }
    for loss, other in (BOTH, BOTH[::-1]):
        result = explain(eta=eta, loss=loss, link=other)
        found = result.minimizer.score, result.min_risk, result.probability
        assert found == approx([float(value) for value in expected[loss]], rel=1e-12, abs=0)
