"""Losses made for a link, against closed forms and mpmath."""

import json
import math
import random
import shlex
from fractions import Fraction
from itertools import chain

import mpmath
import numpy as np
import pytest
from matplotlib.mathtext import MathTextParser

from helpers.arrays import approx
from scoreviz import InputError, explain, train
from scoreviz.model.analysis import analyze
from scoreviz.model.cost import weight_function
from scoreviz.model.loss_choice import loss_for, parse_compared
from scoreviz.model.loss_link_pair import Objective
from scoreviz.model.minimizer import Posterior, span
from scoreviz.model.scene import Scene
from scoreviz.model.specs import link_parameters
from scoreviz.notation.formulas import formulas
from scoreviz.scenes.command_text import command_for

RULES = {
    "log": lambda q, rest: -mpmath.log(q),
    "brier": lambda q, rest: rest**2,
    "boosting": lambda q, rest: mpmath.sqrt(rest / q),
}
CLIPPED = {
    *("linear", "identity", "smoothed_logistic", "tangent", "squared", "squared_hinge"),
    *("modified_huber", "smooth_hinge", "least_squares"),
}
NAMED = [
    (rule, link)
    for link in link_parameters()
    for rule in RULES
    if link != "matched" and (rule == "brier" or link not in CLIPPED)
] + [
    ("brier", "smooth_hinge:gamma=0.3"),
    ("brier", "smooth_hinge:gamma=1.4,scale=3,offset=1"),
    ("brier", "linear:scale=-2"),
    ("log", "focal:alpha=0.25"),
    ("log", "logistic:scale=-1"),
    ("boosting", "dwd:scale=0.5,offset=-2"),
    ("log", "0.5 + 0.5*erf(t/sqrt(2))"),
    ("boosting", "1/(1 + exp(-t^3))"),
    ("log", "sigmoid(max(t - 1, 0) + min(t + 2, 0))"),
    ("brier", "max(0, t)"),
]


def made(rule, link):
    return loss_for(parse_compared(f"{rule} rule for {link}"))


@pytest.mark.parametrize(("rule", "link"), NAMED)
def test_what_is_declared_holds_of_the_partial_losses(rule, link):
    loss, t = made(rule, link), np.linspace(-5, 5, 1001) + 0.00317
    values, slopes = np.array(loss.terms(t)), np.array(loss.derivatives(t))
    change = np.subtract(loss.terms(t + 1e-6), loss.terms(t - 1e-6))
    assert slopes == approx(change / 2e-6, rel=1e-5, abs=1e-8)
    assert loss.convex == bool(np.all(np.diff(values, 2) >= -1e-12 * (1 + values[:, 1:-1])))
    if loss.chord:
        between = np.linspace(*loss.chord, 999)
        sides = loss.terms(between)
        assert any((v > np.linspace(v[0], v[-1], 999)).any() for v in sides)
    for eta in (0, 0.1, 0.5, 0.75, 1):
        best, least = loss.optimum(Posterior.of(eta))
        assert (np.array([eta, 1 - eta]) @ values).min() >= least - 1e-12
        for end in span(best):
            assert loss.risk(eta, 1 - eta, end) == approx(least, abs=1e-12)
            assert loss.link.probability(end) == approx(eta, abs=1e-12)
    far = np.outer([-1, 1], [0, 1e-320, 40, 750, 1e10, 1e300, 1.7e308, np.inf])
    assert np.all(np.array(loss.terms(far)) >= 0)
    assert np.isfinite(loss.derivatives(far[:, :5]))[np.less(loss.terms(far[:, :5]), 1e200)].all()


@pytest.mark.parametrize(
    ("rule", "link", "known", "factor"),
    [
        ("log", "logistic", "logistic", 1),
        ("log", "probit", "probit", 1),
        ("log", "cloglog", "cloglog", 1),
        ("brier", "logistic", "brier", 1),
        ("brier", "identity", "least_squares", 1),
        ("brier", "(1 + t)/2", "squared", 0.25),
        ("boosting", "logistic:scale=2", "exponential", 1),
        ("boosting", "0.5 + 0.5*tanh(t)", "exponential", 1),
        ("boosting", "matsushita", "matsushita", 1),
    ],
)
def test_known_losses_come_out(rule, link, known, factor):
    ours, theirs = made(rule, link), loss_for(parse_compared(known))
    t = [-300, -30, -1.5, 0, 0.2, 3, 30, 300]
    for part in ("terms", "derivatives"):
        expected = factor * np.array(getattr(theirs, part)(t))
        assert np.array(getattr(ours, part)(t)) == approx(expected, rel=1e-8, abs=1e-280)
    for claim in ("symmetric", "convex", "calibrated"):
        assert getattr(ours, claim) == getattr(theirs, claim)
    for eta in (Fraction(1, 10**30), Fraction(1, 2) + Fraction(1, 10**20), Fraction(3, 4), 1):
        best = span(theirs.minimizer(Posterior.of(eta)))
        assert span(ours.minimizer(Posterior.of(eta))) == approx(best, rel=1e-12, abs=0)


def random_link(seed):
    """Return a mixture of three rising curves as a formula, and as a function for mpmath."""
    pick = random.Random(seed)
    curves = {
        "sigmoid(U)": lambda u: 1 / (1 + mpmath.exp(-u)),
        "(1/2 + atan(U)/pi)": lambda u: 0.5 + mpmath.atan(u) / mpmath.pi,
        "(1/2 + U/(2*(1 + abs(U))))": lambda u: 0.5 + u / (2 * (1 + abs(u))),
        "(1 + erf(U))/2": lambda u: (1 + mpmath.erf(u)) / 2,
    }
    parts = [
        (share, pick.choice([*curves]), pick.randint(1, 16) / 4, pick.randint(-8, 8) / 4)
        for share in pick.choice([(0.5, 0.25, 0.25), (0.125, 0.125, 0.75)])
    ]
    text = " + ".join(f"{w}*{c.replace('U', f'({a}*t + {b})')}" for w, c, a, b in parts)
    return text, lambda t: sum(w * curves[c](a * mpmath.mpf(t) + b) for w, c, a, b in parts)


@pytest.mark.parametrize("seed", range(9))
def test_the_minimizer_inverts_a_random_rising_link(seed):
    (text, q), (name, rule) = random_link(seed), [*RULES.items()][seed % 3]
    loss = made(name, text)
    with mpmath.workdps(60):
        for eta in (1e-6, 0.2, 0.5, 0.75, 1 - 2**-20):
            best, least = loss.optimum(Posterior.of(eta))
            report = q(best.score)
            assert [float(report), float(1 - report)] == approx([eta, 1 - eta], rel=1e-9, abs=0)
            terms = [float(rule(report, 1 - report)), float(rule(1 - report, report))]
            assert np.array(loss.terms(best.score)) == approx(terms, rel=1e-9, abs=0)
            assert least == approx(eta * terms[0] + (1 - eta) * terms[1], rel=1e-9)
            up, down = np.array(loss.derivatives(best.score)) * [eta, 1 - eta]
            assert -up == approx(down, rel=1e-8, abs=0)
    assert span(loss.minimizer(Posterior.of(1))) == (math.inf, math.inf)


@pytest.mark.parametrize(
    ("link", "eta", "scores"),
    [
        ("linear", 1, (1, math.inf)),
        ("tangent", 0, (-math.inf, -math.tan(0.5))),
        ("identity", 1, (1, 1)),
        ("dwd", 0.5, (-0.5, 0.5)),
        ("smooth_hinge:gamma=0.25", 0.5, (-0.75, 0.75)),
        ("0.3 + max(t - 2, 0) + min(t + 1, 0)", 0.3, (-1, 2)),
        ("max(0, min(1, t^3))", 0, (-math.inf, 0)),
    ],
)
def test_a_level_stretch_is_a_set_of_minimizers(link, eta, scores):
    found = explain(loss_for_link="brier", link=link, eta=eta)
    assert span(found.minimizer) == approx(scores)
    assert found.probability == eta
    json.dumps(found.to_dict(), allow_nan=False)


@pytest.mark.parametrize(
    ("rule", "link", "convex"),
    [
        ("log", "1/(1 + exp(50 - t))", True),
        ("log", "exp(-exp(-t))", True),
        ("boosting", "0.5 + 0.5*t/sqrt(1 + t^2)", True),
        ("log", "0.5 + 0.5*t/sqrt(1 + t^2)", False),
        ("log", "sigmoid(t - 0.01*max(t - 40, 0))", False),
    ],
)
def test_convexity_is_reported_as_a_search(rule, link, convex):
    found = explain(loss_for_link=rule, link=link)
    assert found.convex is convex
    (message,) = (each.message for each in found.findings if each.code.endswith("convex"))
    assert ("A search finds" if convex else "above the chord") in message


@pytest.mark.parametrize(
    ("rule", "link", "name"),
    [
        ("log", "logistic", "logistic"),
        ("log", "1/(1 + exp(-t))", "logistic"),
        ("boosting", "logistic:scale=2", "exponential"),
        ("boosting", "0.5 + 0.5*tanh(t)", "exponential"),
        ("log", "probit", "probit"),
        ("brier", "logistic", "brier"),
        ("boosting", "logistic:scale=2.001", None),
        ("brier", "probit", None),
    ],
)
def test_a_catalogue_loss_is_recognized(rule, link, name):
    assert explain(loss_for_link=rule, link=link).equivalent_loss == name


def test_a_tail_stays_finite_where_the_link_underflows():
    positive, _ = made("log", "sigmoid(max(t, 2*t))").terms([-720, -800, -1e5])
    assert positive == approx([720, 800, 1e5])


def test_a_far_offset_still_matches_although_the_minimizer_is_rounded():
    found = explain(loss_for_link="log", link="logistic:offset=1e9")
    assert "link_matched" in [each.code for each in found.findings]


@pytest.mark.parametrize(
    ("loss", "shown"),
    [
        ("log rule for probit:scale=2", r"g(t) = \Phi (u)"),
        ("boosting rule for focal:alpha=0.3", r"f\text{: focal loss}"),
        ("brier rule for sigmoid(a*t); a=3", "a = 3"),
    ],
)
def test_it_is_typeset_with_its_own_link(loss, shown):
    written = formulas(analyze(Scene().changed(loss=loss, link="linear", weight=2)))
    assert shown in written.loss
    for line in chain(*written):
        MathTextParser("path").parse(f"${line}$".replace("tfrac", "frac"))


def test_kinks_are_on_the_side_that_has_them():
    assert made("brier", "linear").kinks == (-1,)
    assert made("log", "dwd").kinks == (-0.5, 0.5)
    assert made("log", "0.5 + t/(2*(1 + abs(t)))").kinks == ()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "named or typed link"),
        ({"link": "probit", "loss": "hinge"}, "only one"),
        ({"link": "probit", "formula": "exp(-t)"}, "only one"),
        ({"link": "probit", "loss_for_link": "spherical"}, "scoring rule"),
        ({"link": "linear"}, "log rule is infinite"),
        ({"link": "identity"}, "log rule is infinite"),
        ({"link": "tangent", "loss_for_link": "boosting"}, "boosting rule is infinite"),
        ({"link": "0.1 + 0.8*sigmoid(t)"}, "from 0.1 to 0.9"),
        ({"link": "sigmoid(t + 1) if t > 2 else sigmoid(t)"}, "jumps .* at t = 2"),
        ({"link": "logistic:offset=1000", "loss_for_link": "boosting"}, "above 1e100"),
    ],
)
def test_a_loss_that_cannot_be_made_is_refused_with_the_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        explain(**{"loss_for_link": "log"} | options)


@pytest.mark.parametrize("link", ["probit", "identity"])
def test_a_class_weight_moves_the_minimizer_as_for_any_loss(link):
    found = explain(loss_for_link="brier", link=link, weight=3, eta=0.5)
    assert (found.probability, found.min_risk) == approx((0.75, 2 * 0.75 * 0.25))
    assert [each.cause for each in found.causes] == ["weight"]
    assert explain(loss=found.loss, weight=3, eta=0.5).probability == 0.5


@pytest.mark.parametrize(("rule", "weight"), [("log", 16 / 3), ("brier", 2), ("boosting", 6.1584)])
def test_the_weight_function_is_the_rules(rule, weight):
    objective = Objective(made(rule, "probit"), Fraction(1))
    assert weight_function(objective, [0.75]) == approx([weight], rel=1e-5)


def test_the_loss_keeps_its_link_and_survives_a_command():
    scene = Scene().changed(loss_for_link="Log", link="sigmoid(a*t)", set="a=2")
    later = scene.changed(set="a=4", compare="brier rule for probit:scale=2")
    assert str(later.loss) == "log rule for sigmoid(a*t); a=2"
    assert Scene().changed(**later.options()) == later
    words = shlex.split(command_for(later))[1:]
    found = explain(
        **{flag[2:]: value for flag, value in zip(words[::2], words[1::2], strict=True)}
    )
    assert (found.minimizer.score, found.probability) == approx((math.log(3) / 2, 0.9))
    assert found.compared[0].minimizer.score == approx(0.6744897501960817 / 2)


@pytest.mark.parametrize("model", ["line", "bins", "boosting", "network"])
def test_it_trains_as_the_loss_that_it_equals(model):
    ours = train(loss_for_link="boosting", link="0.5 + 0.5*tanh(t)", model=model, points=200)
    known = train(loss="exponential", model=model, points=200)
    assert ours.probability_error == approx(known.probability_error, rel=1e-3)
