"""Every link has an inverse and accurate logarithms, and pickles."""

import math
import pickle
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from pytest import approx
from scipy.special import expit, logit
from scipy.stats import norm

from helpers.typed import typed
from scoreviz import explain
from scoreviz.model.links.link import LOGISTIC
from scoreviz.model.specs import MATCHED, build_link, link_parameters, parse_link

NAMES = [name for name in link_parameters() if name != MATCHED]
P = np.array([1e-4, 0.1, 0.4, 0.5, 0.75, 0.999])
T = np.linspace(-3, 3, 25)


def named(text):
    return build_link(parse_link(text))


def variants(name):
    shifted = named(f"{name}:scale=-2,offset=0.3")
    return [
        named(name),
        shifted,
        named(name).unweighted(Fraction(9)),
        shifted.unweighted(Fraction(1, 3)),
    ]


@pytest.mark.parametrize("name", NAMES)
def test_the_inverse_the_logs_and_a_pickled_copy_agree_with_the_link(name):
    for link in variants(name):
        scores = link.score(P)
        assert link.probability(scores) == approx(P, rel=1e-9)
        assert np.exp(link.logs(scores)) == approx(np.array([P, 1 - P]), rel=1e-9)
        assert link.score(0.75) == approx(scores[4]) and link.score(0.75).shape == ()
        assert np.isnan(link.score([-0.1, 1.1, math.nan])).all()
        copy = pickle.loads(pickle.dumps(link))
        assert (copy.title, copy.formula, copy.function) == (
            link.title,
            link.formula,
            link.function,
        )
        assert np.array_equal(copy.probability(T), link.probability(T))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("logistic", logit(P)),
        ("exponential:scale=2,offset=1", (logit(P) / 2 - 1) / 2),
        ("probit", norm.ppf(P)),
        ("linear:scale=-1", 1 - 2 * P),
        ("focal:gamma=0", logit(P)),
        ("matsushita", (P - 0.5) / np.sqrt(P * (1 - P))),
        ("tangent", np.tan(P - 0.5)),
        ("smooth_hinge:gamma=2", 2 * P - 1),
        ("dwd", np.sign(P - 0.5) * np.sqrt(np.maximum(P / (1 - P), (1 - P) / P)) / 2),
    ],
)
def test_the_inverse_and_the_search_against_closed_forms(text, expected):
    link = named(text)
    assert link.score(P) == approx(expected, rel=1e-10)
    assert [link.score(p) for p in P] == approx(expected, rel=1e-10)  # one at a time cuts finer


@pytest.mark.parametrize(
    ("text", "end"),
    [
        *((name, math.inf) for name in ("logistic", "probit", "focal", "matsushita", "dwd")),
        ("linear", 1),
        ("smooth_hinge:gamma=0.5", 1),
        ("tangent", math.tan(0.5)),
        ("smoothed_logistic", math.log(19)),
    ],
)
def test_certainty_is_where_clipping_starts_or_else_infinitely_far(text, end):
    link = named(text)
    assert link.score([0, 0.5, 1]) == approx([-end, 0, end])
    assert link.function.level_outside == (None if end == math.inf else approx((-end, end)))


def test_logs_keep_tails_that_a_probability_cannot():
    assert named("exponential").logs(500)[1] == approx(-1000)
    assert named("probit").logs(50)[1] == approx(float(mpmath.log(mpmath.ncdf(-50))))
    assert named("dwd").logs(1e200)[1] == approx(-2 * math.log(2e200))
    assert LOGISTIC.unweighted(Fraction(9)).logs(-1000)[0] == approx(-1000 - math.log(9))


def test_a_weight_is_undone_without_symmetry_and_without_losing_digits():
    link = named("logistic:offset=1").unweighted(Fraction(3))
    assert link.probability(T) == approx(expit(T + 1 - math.log(3)))
    assert LOGISTIC.unweighted(Fraction(10**15)).score(P) == approx(logit(P) + math.log(1e15))


@pytest.mark.parametrize(
    ("formula", "inverse"),
    [
        ("exp(-t)", lambda p: logit(p) / 2),
        ("log(1+exp(t))", lambda p: -logit(p)),
        ("max(0,1-t)^2", lambda p: 2 * p - 1),
    ],
)
def test_the_link_of_a_typed_loss_pickles_and_inverts(formula, inverse):
    link = pickle.loads(pickle.dumps(typed(formula).link))
    p = np.array([0, 0.2, 0.5, 0.9, 1])
    assert link.score(p) == approx(inverse(p))
    assert link.probability(inverse(p)) == approx(p)


def test_a_shift_of_a_shift_in_python_keeps_its_brackets():
    assert named("exponential:offset=1").python == (
        "scipy.special.expit(2 * (numpy.asarray(score, float) + 1))"
    )


@pytest.mark.parametrize(
    "options",
    [{"loss": "focal", "weight": 3}, {"loss": "ramp"}, {"formula": "exp(-t)", "eta": 1}],
)
def test_an_explanation_pickles(options):
    result = explain(**options)
    copy = pickle.loads(pickle.dumps(result))
    assert (copy, str(copy), copy.to_dict()) == (result, str(result), result.to_dict())
