"""Typed losses with two sides, against closed forms and mpmath."""

import json
import pickle
import random
from fractions import Fraction
from math import exp, inf, log

import mpmath
import numpy as np
import pytest
from pytest import approx
from scipy.special import expit, logit, ndtr, ndtri

from helpers import DATA
from helpers.reference import assert_matches
from helpers.typed import typed, typed_once
from scoreviz import InputError, explain
from scoreviz.model.losses.properties import shared_score, wrong_sign_eta
from scoreviz.model.minimizer import Posterior, span
from scoreviz.model.specs import build_loss, parse_loss

CLAMPED = "min(max(p, 1e-8), 1 - 1e-8)"
NORM = "sqrt(p^2 + (1 - p)^2)"
PHI = "(1 + erf(t / sqrt(2))) / 2"
SOFT = "log(1 + exp(-abs(t)))"


def optimum(loss, eta):
    return loss.optimum(Posterior.of(Fraction(eta)))


@pytest.mark.parametrize("row", json.loads((DATA / "pairs.json").read_text()), ids=str)
def test_the_reference_values(row):
    result = explain(formula=row["formula"], negative=row["negative"], eta=row["eta"])
    assert_matches(result, row, 1e-12)


@pytest.mark.parametrize(
    ("name", "positive", "negative"),
    [
        ("focal:alpha=0.25", "-0.25 (1 - p)^2 log(p)", "-0.75 p^2 log(1 - p)"),
        ("asymmetric", "-log(p)", "-max(p - 0.05, 0)^4 * log(1 - max(p - 0.05, 0))"),
        ("sigmoid_twice", "softplus(-p)", "softplus(p)"),
        ("cloglog", "-log(1 - exp(-exp(t)))", "exp(t)"),
        ("least_squares", "(t - 1)^2", "t^2"),
        ("brier", "(1 - p)^2", "p^2"),
        ("spherical", f"1 - p / {NORM}", f"1 - (1 - p) / {NORM}"),
    ],
)
def test_a_retyped_pair_agrees_with_the_catalogue(name, positive, negative):
    found, twin = typed(positive, negative), build_loss(parse_loss(name))
    for claim in ("convex", "calibrated", "has_link", "corners"):
        assert getattr(found, claim) == getattr(twin, claim), claim
    for eta in (0, "1e-300", "1e-9", "0.3", "0.5", "0.6", "0.75", "0.97", "0.999999", 1):
        (minimizer, risk), (expected, least) = optimum(found, eta), optimum(twin, eta)
        assert minimizer.kind == expected.kind
        assert span(minimizer) == approx(span(expected), rel=1e-9, abs=1e-15)
        assert risk == approx(least, rel=1e-9, abs=0)
    t = np.linspace(-30, 30, 61)
    assert np.ravel(found.terms(t)) == approx(np.ravel(twin.terms(t)), rel=1e-9)
    assert np.ravel(found.derivatives(t)) == approx(np.ravel(twin.derivatives(t)), rel=1e-9)
    if twin.link:
        assert found.link.probability(t) == approx(twin.link.probability(t), rel=1e-9)


def entropy(eta):
    return -eta * log(eta) - (1 - eta) * np.log1p(-eta)


def variance(eta):
    return eta * (1 - eta)


# ℓ₊, ℓ₋, t*(η), H(η), the link, and whether it is convex and calibrated.
PROPER = [
    ("-log(p)", "-log(1 - p)", logit, entropy, expit, True, True),
    ("softplus(t) - t", "softplus(t)", logit, entropy, expit, True, True),
    (f"max(t, 0) - t + {SOFT}", f"max(t, 0) + {SOFT}", logit, entropy, expit, True, True),
    ("(1 - p)^2", "p^2", logit, variance, expit, False, True),
    (
        f"-p / {NORM}",
        f"-(1 - p) / {NORM}",
        logit,
        lambda eta: -np.hypot(eta, 1 - eta),
        expit,
        False,
        True,
    ),
    (f"-log({PHI})", f"-log(1 - {PHI})", ndtri, entropy, ndtr, True, True),
    (
        "-log(1 - exp(-exp(t)))",
        "exp(t)",
        lambda eta: log(-np.log1p(-eta)),
        entropy,
        lambda t: -np.expm1(-np.exp(t)),
        True,
        False,
    ),
    ("(t - 1)^2", "t^2", float, variance, lambda t: np.clip(t, 0, 1), True, False),
    (
        "(min(max(t, 0), 1) - 1)^2",
        "min(max(t, 0), 1)^2",
        float,
        variance,
        lambda t: np.clip(t, 0, 1),
        False,
        False,
    ),
    (
        "exp(t) - t",
        "exp(t)",
        log,
        lambda eta: eta - eta * log(eta),
        lambda t: np.exp(np.minimum(t, 0)),
        True,
        False,
    ),
    (
        "1e-9 exp(t)",
        "1e9 exp(-t)",
        lambda eta: (log(1e18) - logit(eta)) / 2,
        lambda eta: 2 * variance(eta) ** 0.5,
        lambda t: expit(log(1e18) - 2 * t),
        True,
        False,
    ),
]


@pytest.mark.parametrize("row", PROPER, ids=lambda row: row[0])
def test_closed_forms(row):
    positive, negative, score, least, link, convex, calibrated = row
    loss = typed(positive, negative)
    assert (loss.convex, loss.calibrated, loss.has_link) == (convex, calibrated, True)
    for eta in (1e-200, 1e-9, 0.2, 0.5, 0.75, 1 - 2**-20):
        minimizer, risk = optimum(loss, eta)
        assert minimizer.score == approx(score(eta), rel=1e-11, abs=0)
        assert risk == approx(least(eta), rel=1e-11, abs=0)
    t = np.r_[-inf, -1e6, -800, np.linspace(-40, 40, 33), np.linspace(-2, 2, 17), 800, 1e6, inf]
    copy = pickle.loads(pickle.dumps(loss.link))
    with np.errstate(over="ignore"):
        assert copy.probability(t) == approx(link(t), rel=1e-11, abs=1e-300)
    assert copy.score([0.2, 0.9]) == approx([score(0.2), score(0.9)], rel=1e-9)
    assert not np.isnan([*loss.terms(t[2:-2]), *loss.derivatives(t[2:-2])]).any()


def test_kinks_that_cancel_leave_the_true_slope():
    loss = typed(f"max(t, 0) - t + {SOFT}", f"max(t, 0) + {SOFT}")
    assert loss.corners == ()
    assert loss.derivatives(0) == approx((-0.5, 0.5))


PINBALL = ("max(0.3 (1 - t), 0.7 (t - 1))", "max(-0.3t, 0.7t)")
EDGE = logit(1e-8)


@pytest.mark.parametrize(
    ("sides", "eta", "kind", "ends", "risk"),
    [
        (PINBALL, "0.6", "unique", (0, 0), 0.18),
        (PINBALL, "0.7", "set", (0, 1), 0.21),
        (PINBALL, "0.8", "unique", (1, 1), 0.14),
        (("max(0, 1 - t)", "3 max(0, 1 + t)"), "0.75", "set", (-1, 1), 1.5),
        (("max(0, 1 - t)", "3 max(0, 2 + t)"), 0, "set", (-inf, -2), 0),
        (("if(t > 0.3, 0, 1)", "if(t > 0.3, 2, 0)"), "0.6", "set", (-inf, 0.3), 0.6),
        (("if(t > 0.3, 0, 1)", "if(t > 0.3, 2, 0)"), "2/3", "set", (-inf, inf), 2 / 3),
        (("if(t < 1, 1 - t, 5)", "0"), "0.1", "unattained", (1, 1), 0),
        ((f"-log({CLAMPED})", f"-log(1 - {CLAMPED})"), 0, "set", (-inf, EDGE), 1.000000005e-8),
        (("-log(p + 1e-7)", "-log(1 - p + 1e-7)"), 1, "unattained", (inf, inf), -0.99999995e-7),
        (("softplus(-p)", "softplus(p)"), "0.5", "unattained", (-inf, -inf), log(2)),
        (("softplus(-p)", "softplus(p)"), 1, "unattained", (inf, inf), log(1 + exp(-1))),
        (("-log(p)", "max(p - 0.05, 0)^4"), 0, "set", (-inf, logit(0.05)), 0),
        (("exp(-t)", "0"), 0, "set", (-inf, inf), 0),
        (("exp(-t)", "0"), "1e-9", "unattained", (inf, inf), 0),
        (("3", "(t + 2)^2 - 1"), "0.5", "unique", (-2, -2), 1),
    ],
)
def test_losses_without_a_link(sides, eta, kind, ends, risk):
    loss = typed(*sides)
    minimizer, least = optimum(loss, eta)
    assert (minimizer.kind, span(minimizer)) == (kind, approx(ends, rel=1e-12))
    assert least == approx(risk, rel=1e-12, abs=0)
    assert loss.has_link is False
    first, second, score = shared_score(loss)
    assert first < second
    for each in (first, second):
        low, high = span(optimum(loss, each).minimizer)
        assert low <= score <= high


def test_each_side_has_its_own_corners():
    positive, negative = typed("abs(t + 3) + if(t < 2, 1, 0)", "max(0, t - 0.5)").sides
    assert (positive.kinks, positive.jumps) == ((-3,), (2,))
    assert (negative.kinks, negative.jumps) == ((0.5,), ())


def test_scores_that_tie_on_two_branches_are_both_best():
    minimizer, risk = optimum(typed("((t - 1)^2 - 1)^2", "(t - 1)^4"), "0.3")
    assert [piece.low for piece in minimizer.pieces] == approx([1 - 0.3**0.5, 1 + 0.3**0.5])
    assert risk == approx(0.21)


def test_corners_that_no_float_hits_still_tie():
    minimizer, _ = optimum(typed("min(abs(t - 0.1), abs(t - 0.7))", "(t - 0.4)^2"), "0.9")
    assert [piece.low for piece in minimizer.pieces] == [0.1, 0.7]


def test_the_link_is_level_across_scores_that_the_best_one_leaps():
    loss = typed("softplus(-t) + 1 - exp(-4 (t - 2)^2) / 2", "softplus(t)")
    t = np.linspace(-4, 4, 801)
    q = loss.link.probability(t)
    assert np.all(np.diff(q) >= 0) and np.sum(np.diff(q) == 0) > 50
    for eta in (0.1, 0.5, 0.6, 0.9):
        assert loss.link.probability(optimum(loss, eta).minimizer.score) == approx(eta)


@pytest.mark.parametrize(
    ("positive", "negative", "cause"),
    [
        ("-t", "exp(t)", "on a positive is still falling .* lower bound"),
        ("exp(-t)", "t", r"on a negative is still falling at t = -1e\+300"),
        ("-log(t)", "-log(1 - t)", "on a positive is undefined at t = 0.* p is a probability"),
        ("t^2", "sqrt(t + 3)", "on a negative is undefined at t = -3"),
        ("t^2", "t^2 + log(-1)", "on a negative is undefined"),
    ],
)
def test_refusals_name_the_side_and_the_cause(positive, negative, cause):
    with pytest.raises(InputError, match=cause):
        typed(positive, negative)


# Each is a function of the margin u, as text and for NumPy or mpmath (`m`).
SHAPES = [
    ("exp(-U)", lambda u, m: m.exp(-u)),
    ("-log(sigmoid(U))", lambda u, m: m.log1p(m.exp(-u))),
    ("-(1 - sigmoid(U))^2 log(sigmoid(U))", lambda u, m: m.log1p(m.exp(-u)) / (1 + m.exp(u)) ** 2),
    ("(1 - U)^2", lambda u, m: (1 - u) ** 2),
    ("max(0, 1 - U)^2", lambda u, m: ((1 - u + abs(1 - u)) / 2) ** 2),
    ("max(0, 1 - U)", lambda u, m: (1 - u + abs(1 - u)) / 2),
    ("log(cosh(1 - U))", lambda u, m: m.log(m.cosh(1 - u))),
    ("sqrt(1 + U^2) - U", lambda u, m: m.sqrt(1 + u * u) - u),
    ("softplus(-U) - exp(-(U - 2)^2)", lambda u, m: m.log1p(m.exp(-u)) - m.exp(-((u - 2) ** 2))),
]


def random_side(generator, sign):
    text, shape = generator.choice(SHAPES)
    size, rate, shift = (
        round(generator.uniform(*ends), 3) for ends in [(0.3, 3), (0.5, 2), (-1, 1)]
    )
    margin = f"({sign * rate} t + {shift})"
    return (
        f"{size} * ({text.replace('U', margin)})",
        lambda t, m: size * shape(sign * rate * t + shift, m),
    )


def least_by_search(risk, low, high):
    """The best of a grid, narrowed down in mpmath."""
    grid = np.linspace(low, high, 8001)
    index = risk(grid, np).argmin()
    with mpmath.workdps(40):
        low, high = (mpmath.mpf(grid[np.clip(index + step, 0, 8000)]) for step in (-1, 1))
        for _ in range(70):
            a, b = (2 * low + high) / 3, (low + 2 * high) / 3
            low, high = (low, b) if risk(a, mpmath) < risk(b, mpmath) else (a, high)
        return float(low), float(risk(low, mpmath))


@pytest.mark.parametrize("seed", range(14))
def test_random_losses_agree_with_mpmath(seed):
    generator = random.Random(seed)
    (first, positive), (second, negative) = (random_side(generator, sign) for sign in (1, -1))
    loss = typed_once(first, second)

    def risk_at(eta):
        return lambda t, m: eta * positive(t, m) + (1 - eta) * negative(t, m)

    def wrong_sign_risk(eta):
        return least_by_search(risk_at(eta), *((-20, 0) if eta > 0.5 else (0, 20)))[1]

    for eta in (generator.uniform(0.03, 0.5), generator.uniform(0.5, 0.97)):
        score, risk = least_by_search(risk_at(eta), -20, 20)
        minimizer, least = optimum(loss, eta)
        assert least == approx(risk, rel=1e-10, abs=1e-12)
        low, high = span(minimizer)
        assert low - 1e-9 <= score <= high + 1e-9
        assert minimizer.kind == "unique" or risk == 0
        excess = loss.wrong_sign_excess(Posterior.of(eta))
        assert least + excess == approx(wrong_sign_risk(eta), abs=1e-10)
        if loss.link:
            assert loss.link.probability(score) == approx(eta, abs=1e-8)

    # A random shift moves the change of sign off ½, and the counterexample must show that.
    assert loss.calibrated is False
    eta = float(wrong_sign_eta(loss))
    assert wrong_sign_risk(eta) == approx(least_by_search(risk_at(eta), -20, 20)[1], abs=1e-10)
    if loss.convex is False:
        t = np.linspace(*loss.chord, 99)
        sides = positive(t, np), negative(t, np)
        assert any(np.any(side > np.linspace(side[0], side[-1], 99) + 1e-12) for side in sides)
    else:
        assert not any(bent in first + second for bent in ("(1 - sigmoid", "- 2)^2"))
