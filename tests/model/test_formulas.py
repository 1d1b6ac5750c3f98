"""Typed losses, against their built-in twins and closed forms."""

from math import exp, inf, log, sqrt

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import minimize_scalar

from helpers.reference import REFERENCE, assert_matches
from helpers.typed import TWINS, typed
from scoreviz import InputError, explain
from scoreviz.model.formula.typed_loss import constant_value
from scoreviz.model.losses.properties import psi
from scoreviz.model.specs import build_loss, parse_loss


def minimizer(formula, eta):
    found = explain(formula=formula, eta=eta).to_dict()["minimizer"]
    assert found.pop("exact") is False
    return found


def test_every_loss_has_a_twin():
    assert {name for name, _ in TWINS} == {row["loss"] for row in REFERENCE}


@pytest.mark.parametrize(("name", "formula"), TWINS)
def test_a_retyped_loss_agrees_with_its_twin(name, formula):
    for row in (row for row in REFERENCE if row["loss"] == name):
        assert_matches(explain(formula=formula, eta=row["eta"]), row, 1e-9)
    found, twin = typed(formula), build_loss(parse_loss(name))
    for claim in ("convex", "calibrated", "has_link", "kinks", "jumps"):
        assert getattr(found, claim) == getattr(twin, claim), claim
    if twin.link:
        t = np.r_[-inf, -1e6, -70, np.linspace(-5, 5, 41), 70, 1e6, inf]
        assert found.link.probability(t) == approx(twin.link.probability(t), abs=1e-12)
        assert "link_matched" in [f.code for f in explain(formula=formula, link=name).findings]
    gaps = np.array([0.1, 0.5, 1])
    assert psi(found, gaps) == approx(psi(twin, gaps), abs=1e-9)
    extreme = explain(loss=name, eta="1e-300").to_dict()
    row = extreme["minimizer"] | {"min_risk": extreme["min_risk"]}
    assert_matches(explain(formula=formula, eta="1e-300"), row, 1e-9)


@pytest.mark.parametrize(
    ("formula", "eta", "score"),
    [
        ("exp(-t / 1e9)", "3/4", 1e9 * log(3) / 2),
        ("exp(-1e9 t)", "3/4", 1e-9 * log(3) / 2),
        ("exp(-t * 1e-40)", "1/2", 0),
        ("1e-40 exp(-t)", "1/5", -log(2)),
        ("1e20 + exp(-t)", "1/5", -log(2)),
        ("exp(-t)", "0.50000000000000000001", 2e-20),
        ("exp(t)", "3/4", -log(3) / 2),
        ("(t - 1e7)^2", "0.6", 2e6),
        ("2^(-t)", "0.8", 1),
        ("log2(1 + 2^-t)", "0.8", 2),
        ("abs(t - 0.1)", "0.7", 0.1),
        ("max(0, 1e-8 - t)", "0.7", 1e-8),
        ("max(0, sqrt(2) - t)", "0.7", sqrt(2)),
        ("sqrt(abs(t - pi))", "0.9", np.pi),
        ("min((t - 1)^2 + 0.1, (t - 500)^2)", "1", 500),
        ("1 - 0.5 exp(-(t - 1)^2) - 0.9 exp(-1e6 (t - 1234.5)^2)", "0.9", 1234.5),
        ("min(1, t^2 - 2000t + 1000000)", "0.9", 1000),
        ("(t - 1)^2 exp(-t)", "1", 1),
        ("if(t == 2, 0, 1)", "0.9", 2),
    ],
)
def test_hard_minimizers(formula, eta, score):
    assert minimizer(formula, eta) == {"kind": "unique", "score": approx(score, rel=1e-9, abs=0)}


@pytest.mark.parametrize(
    ("formula", "eta", "intervals", "closed"),
    [
        ("max(0, abs(t - 2) - 0.3)", 1, [[1.7, 2.3]], [[True, True]]),
        ("min(abs(t - 0.1), abs(t - 0.3))", 1, [[0.1, 0.1], [0.3, 0.3]], [[True, True]] * 2),
        ("(t^2 - 4)^2", 0.7, [[-2, -2], [2, 2]], [[True, True]] * 2),
        ("if(t <= 0.1, 1, 0)", 0.7, [[0.1, "inf"]], [[False, False]]),
        ("if(t < 0.1, 1, 0)", 0.7, [[0.1, "inf"]], [[True, False]]),
        ("if(1 < t <= 2, 0, 1)", 0.7, [[1, 2]], [[False, True]]),
        ("max(0, 1 - t, 1 - 3t)", "3/4", [[0, 1]], [[True, True]]),
        ("max(0, 1 - t / 1e12)", 1, [[1e12, "inf"]], [[True, False]]),
        ("7", 0.9, [["-inf", "inf"]], [[False, False]]),
    ],
)
def test_sets(formula, eta, intervals, closed):
    assert minimizer(formula, eta) == {"kind": "set", "intervals": intervals, "closed": closed}


@pytest.mark.parametrize(
    ("formula", "eta", "expected", "risk"),
    [
        ("exp(-t)", 1, {"direction": 1}, 0),
        ("exp(-exp(t))", 1, {"direction": 1}, 0),
        ("1 + exp(-1000t)", 0, {"direction": -1}, 1),
        ("max(0, 1 - tanh(t))", 0.8, {"direction": 1}, 0.4),
        ("1 - erf(t)", 0.8, {"direction": 1}, 0.4),
        ("pi/2 - atan(t)", 0.8, {"direction": 1}, 0.2 * np.pi),
        ("exp(-t^2)", 0.8, {"direction": 0}, 0),
        ("if(t < 1, 1 - t, 5)", 1, {"direction": 1, "jump": 1}, 0),
    ],
)
def test_an_infimum_is_not_mistaken_for_a_ray(formula, eta, expected, risk):
    assert minimizer(formula, eta) == {"kind": "unattained"} | expected
    assert explain(formula=formula, eta=eta).min_risk == approx(risk, rel=1e-9, abs=0)


@pytest.mark.parametrize("eta", [0.5001, 0.6, 0.8, 0.95, 0.999])
def test_the_deepest_of_several_valleys(eta):
    def phi(t):
        return np.log1p(np.exp(-t)) + 1 - np.exp(-4 * (t - 4) ** 2) / 2 - np.exp(-t * t) / 3

    def risk(t):
        return eta * phi(t) + (1 - eta) * phi(-t)

    grid = np.linspace(-12, 12, 24_001)
    start = grid[risk(grid).argmin()]
    best = minimize_scalar(risk, bounds=(start - 0.01, start + 0.01), options={"xatol": 1e-10})
    found = explain(formula="softplus(-t) + 1 - exp(-4(t - 4)^2)/2 - exp(-t^2)/3", eta=eta)
    assert found.minimizer.score == approx(best.x, abs=1e-6)
    assert found.min_risk == approx(best.fun, rel=1e-12)


def test_failures_come_with_counterexamples():
    def messages(formula):
        return " ".join(finding.message for finding in explain(formula=formula).findings)

    low, high = typed("1 - tanh(t)").chord
    t = np.linspace(low, high, 50)
    assert np.any(1 - np.tanh(t) > np.interp(t, t[[0, -1]], 1 - np.tanh(t[[0, -1]])) + 1e-9)
    assert "not convex" in messages("1 - tanh(t)")
    assert "At η = 3/4" in messages("exp(t)") and "t* ≈ −0.549" in messages("exp(t)")
    slight_kink = explain(formula="exp(-t) + 1e-5 abs(t)")
    assert (slight_kink.convex, slight_kink.calibrated, slight_kink.has_link) == (
        True,
        False,
        False,
    )


def test_what_rounding_hides_is_not_claimed():
    # The best scores differ with η, but by less than a float can show.
    result = explain(formula="1 - exp(-(t - 1000)^2)")
    assert result.has_link is None
    assert "could not be established" in result.findings[-1].message


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("", "empty"),
        ("1 - t", "must have a lower bound"),
        ("exp(-t) - log(1 + t^2)", "must have a lower bound"),
        ("if(t == 1, 0, log(abs(t - 1)))", "without limit near t = 1"),
        ("log(t)", "undefined at t = 0"),
        ("sqrt(t)", "root of a negative"),
        ("1 / (t - 0.1)^2", "undefined at t = 0.1: it divides by zero"),
        ("exp(-q)", "q=score"),
        ("sigmod(t)", "Did you mean 'sigmoid'"),
        ("__import__('os')", "Unknown name"),
        ("t.real", "Expected a method"),
        ("exp(-t", "Expected '\\)'"),
        ("max(t)", "takes 2"),
        ("t < 0", "belongs in if"),
        ("e^2t", "two ways"),
        ("1/2t", "two ways"),
        ("0,5 * t^2", "with a point"),
        ("t+" * 300 + "t", "limit is 400"),
        ("(" * 99 + "t" + ")" * 99, "24 levels"),
        ("-" * 300 + "t", "24 levels"),
        ("1e99 + t^2", "outside the range"),
        ("9^9^9^9 + t^2", "outside the range"),
        ("1 / log(log(t^2 + 9))", "still falling"),
        ("+".join(f"abs(t-{k})" for k in range(1, 40)), "Simplify|changes shape"),
    ],
)
def test_refusals_name_the_cause(formula, cause):
    with pytest.raises(InputError, match=cause):
        explain(formula=formula)


def test_a_loss_and_a_formula_exclude_each_other():
    with pytest.raises(InputError, match="not both"):
        explain(loss="hinge", formula="exp(-t)")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("½ log 3", log(3) / 2),
        ("√3/2", sqrt(3) / 2),
        ("−2^2", -4),
        ("2^3^2", 512),
        ("e^-5", exp(-5)),
    ],
)
def test_precedence(text, value):
    assert constant_value(text) == approx(value)


@pytest.mark.parametrize("power", [1.1, 1.5, 1.8, 3])
@pytest.mark.parametrize("base", ["max(0, 1 - t)", "abs(1 - t)"])
def test_a_power_hinge_has_a_link_though_its_scores_round_to_one(base, power):
    result = explain(formula=f"{base}^{power}", eta=0.6)
    assert result.has_link
    assert result.minimizer.score == approx(np.tanh(log(1.5) / (power - 1) / 2))
    assert typed(f"{base}^{power}").link.probability(result.minimizer.score) == approx(0.6)


@pytest.mark.parametrize(
    "formula",
    ["min(exp(-t), 1e9)", "-log(max(sigmoid(t), 1e-15))", "(t^2 - 2)^2", "1 if t <= 0 else t"],
)
def test_clipped_and_stalled_losses_have_no_link(formula):
    assert explain(formula=formula).has_link is False
    low, high = typed(formula).chord
    assert high - low > 0.01


@pytest.mark.parametrize(
    ("text", "name"), [("half", "half"), ("one half", "one"), ("a*b", "a"), ("2t", "t"), ("p", "p")]
)
def test_a_name_in_a_constant_is_refused_without_a_word_on_roles(text, name):
    with pytest.raises(InputError, match=f"^'{name}' has no value here. Type a number"):
        constant_value(text)
