"""The best scores of K classes, against reference values and other solvers."""

import itertools
import json
import math

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.optimize import linprog, minimize
from scipy.special import log_softmax, softmax

from helpers import ROOT
from helpers.classes import ALL_LOSSES, LINKED, LINKS, codes, risk
from scoreviz import explain, explain_classes

REFERENCE = json.loads((ROOT / "tests" / "data" / "classes.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("row", REFERENCE, ids=lambda row: f"{row['loss']}-{row['eta']}")
def test_the_reference_values(row):
    found = explain_classes(eta=row["eta"], loss=row["loss"], link="softmax")
    assert found.min_risk == approx(row["min_risk"], abs=1e-9)
    assert found.class_recovered == row["class_recovered"]
    if "scores" in row:
        assert found.scores == approx(row["scores"], abs=2e-7)
        assert found.probabilities == approx(row["by_softmax"], abs=2e-7)


@pytest.mark.parametrize("loss", [*LINKED, "focal:gamma=0.3", "smoothed:epsilon=0.7"])
@pytest.mark.parametrize("count", [2, 4, 10])
def test_scipy_finds_the_same_weighted_minimum(loss, count):
    random = np.random.default_rng(count)
    eta, weight = random.dirichlet(np.full(count, 4)), random.uniform(0.5, 3, count)
    found = explain_classes(eta=eta, weight=weight, loss=loss)
    best = minimize(lambda t: risk(loss, eta * weight, t), np.zeros(count), tol=1e-9)
    shift = 0 if loss in ("one_vs_rest", "squared") else best.x.mean()
    assert found.scores == approx(best.x - shift, abs=2e-4)
    assert found.min_risk == approx(best.fun, abs=1e-9)


@pytest.mark.parametrize("gamma", [1e-6, 0.5, 2, 10])
@pytest.mark.parametrize("eta", ["6:3:1", "1:1e-300:1e-100", "1:1:1e-40", "1:0.999999:0.5:1e-9"])
def test_focal_scores_balance_the_slopes_in_high_precision(gamma, eta):
    found = explain_classes(eta=eta, loss=f"focal:gamma={gamma}")
    with mpmath.workdps(400):
        powers = [mpmath.exp(score) for score in found.scores]
        pulls = [
            mpmath.mpf(part) * (1 - s) ** (gamma - 1) * ((1 - s) / s - gamma * mpmath.log(s))
            for part, s in zip(eta.split(":"), (p / sum(powers) for p in powers), strict=True)
        ]
        assert [float(pull / pulls[0]) for pull in pulls] == approx([1] * len(pulls), rel=1e-10)
    assert not found.exact and "numerical" in codes(found)


@pytest.mark.parametrize("seed", range(24))
def test_softmax_twice_is_the_optimum_over_the_closed_simplex(seed):
    random = np.random.default_rng(seed)
    count = (2, 3, 3, 4, 6, 10)[seed % 6]
    eta = random.dirichlet(np.full(count, (0.5, 3, 20, 300)[seed // 6]))
    best = minimize(
        lambda s: -eta @ log_softmax(s),
        np.full(count, 1 / count),
        jac=lambda s: softmax(s) - eta,
        bounds=[(0, 1)] * count,
        constraints={"type": "eq", "fun": lambda s: s.sum() - 1},
        tol=1e-15,
    )
    found = explain_classes(eta=eta, loss="softmax_twice", link="softmax")
    assert found.min_risk == approx(best.fun, abs=1e-10)
    assert found.probabilities == approx(best.x, abs=1e-5)
    attained = best.x.min() > 1e-7
    assert found.kind == ("unique" if attained else "unattained")
    assert (found.scores is not None) == attained


def test_softmax_twice_reads_back_only_what_it_attains():
    inside, outside = (explain_classes(eta=e, loss="softmax_twice") for e in ("40:35:25", "9:1:1"))
    assert inside.probabilities == approx([0.4, 0.35, 0.25]) and not inside.has_link
    assert outside.probabilities == approx(softmax([1, 0, 0]))
    assert codes(outside)[0] == "no_link" and "link_matched" not in codes(outside)


def hinge_program(masses):
    """Scores, then slacks, with the likeliest class's score held at 0."""
    count = len(masses)
    unit = np.eye(count)
    pairs = itertools.permutations(range(count), 2)
    rows = np.array([[*(unit[k] - unit[y]), *-unit[y]] for y, k in pairs])
    bounds = [(0, 0) if k == np.argmax(masses) else (None, None) for k in range(count)]
    return np.r_[np.zeros(count), masses], rows, bounds + [(0, None)] * count


@pytest.mark.parametrize(
    ("eta", "weight"),
    [
        *((eta, None) for eta in ("6:3:1", "8:7:5", "5:3:2", "1:1:0", "1:0:0", "7:3:0", "1:1")),
        *((eta, None) for eta in ("1:1:1", "2:2:1:0", "2:1:1:0:0", "0:1:0:1", "3:1", "0:1")),
        ("6:3:1", "1:1:9"),
        ("6:3:1", "1:2:6"),
        ("1:1:1", "1:1:5"),
    ],
)
def test_crammer_singer_gives_the_whole_optimal_face(eta, weight):
    found = explain_classes(eta=eta, weight=weight, loss="crammer_singer")
    cost, rows, bounds = hinge_program(np.multiply(found.eta, found.weight))
    least = linprog(cost, rows, -np.ones(len(rows)), bounds=bounds).fun
    assert found.min_risk == approx(least)
    vertices = np.array(found.vertices or [found.scores])
    falling = [found.classes.index(name) for name in found.falling or ()]
    count, face = len(found.eta), (np.vstack([rows, cost]), [*-np.ones(len(rows)), least + 1e-12])
    # Two convex sets are equal if they reach equally far in every direction.
    for direction in np.random.default_rng(0).normal(size=(25, count)):
        direction -= direction.mean()
        furthest = linprog(np.r_[-direction, np.zeros(count)], *face, bounds=bounds)
        if (direction[falling] < 0).any():
            assert not furthest.success
        else:
            assert -furthest.fun == approx((vertices @ direction).max(), abs=1e-6)
    assert found.kind == ("set" if len(vertices) > 1 or falling else "unique")


def test_a_set_is_read_as_a_range():
    found = explain_classes(eta="5:3:2", loss="crammer_singer", link="softmax")
    assert found.scores is found.probabilities is None
    assert found.probability_range[0] == approx((1 / 3, math.e / (math.e + 2)))
    found = explain_classes(eta="1:1:0", loss="crammer_singer", link="softmax")
    assert found.probability_range[2] == approx((0, 1 / 3))
    assert found.probability_range[0] == approx((1 / (math.e + 2), math.e / (math.e + 1)))


ENTROPY = -0.75 * math.log(0.75) - 0.25 * math.log(0.25)


@pytest.mark.parametrize(
    ("loss", "infimum", "by_softmax"),
    [
        ("cross_entropy", ENTROPY, [0.75, 0.25, 0]),
        ("smoothed:epsilon=0", ENTROPY, [0.75, 0.25, 0]),
        ("exponential", 0, [0.9, 0.1, 0]),
        ("one_vs_rest", 2 * ENTROPY, [0.9, 0.1, 0]),
    ],
)
def test_an_edge_has_an_infimum_and_a_limit_but_no_scores(loss, infimum, by_softmax):
    found = explain_classes(eta="3:1:0", loss=loss, link="softmax")
    assert (found.kind, found.scores, found.to_dict()["limit"][2]) == ("unattained", None, "-inf")
    assert found.min_risk == approx(infimum) and found.probabilities == approx(by_softmax)
    corner = explain_classes(eta="0:1:0", loss=loss, link="softmax")
    assert (corner.kind, corner.min_risk, corner.probabilities) == ("unattained", 0, (0, 1, 0))


@pytest.mark.parametrize("loss", ["smoothed", "squared"])
def test_some_losses_attain_a_corner(loss):
    found = explain_classes(eta="1:0:0", loss=loss)
    assert found.kind == "unique" and "endpoint" in codes(found)
    assert found.min_risk == approx(risk(loss, [1, 0, 0], found.scores))


def test_a_tiny_probability_keeps_its_digits():
    found = explain_classes(eta="1:1e-300:1e-300", link="softmax:temperature=2")
    assert found.min_risk == approx(2e-300 * (1 + 300 * math.log(10)), rel=1e-12, abs=0)
    assert found.probabilities[1] == approx(1e-150, rel=1e-12, abs=0)


@pytest.mark.parametrize(
    ("loss", "counterpart", "score_scale", "risk_scale"),
    [
        ("cross_entropy", "logistic", 1, 1),
        ("smoothed:epsilon=0.3", "smoothed_logistic:epsilon=0.3", 1, 1),
        ("focal:gamma=3", "focal:gamma=3", 1, 1),
        ("exponential", "exponential", 2, 1),
        ("one_vs_rest", "logistic", 2, 2),
        ("squared", "squared", 1, 0.5),
        ("crammer_singer", "hinge", 1, 1),
    ],
)
@pytest.mark.parametrize(("eta", "weight"), [(0.75, 1), (0.1, 1), (0.4, 5)])
def test_two_classes_agree_with_the_explorer(
    loss, counterpart, score_scale, risk_scale, eta, weight
):
    found = explain_classes(eta=[eta, 1 - eta], weight=[weight, 1], loss=loss)
    explored = explain(eta=eta, weight=weight, loss=counterpart)
    assert found.scores[0] - found.scores[1] == approx(score_scale * explored.minimizer.score)
    assert found.min_risk == approx(risk_scale * explored.min_risk)


PARTS = st.sampled_from(["0", "1", "1", "2", "3", "0.999999999", "1e-9", "1e-40", "1e-299"])
EXTREME_LOSSES = ["focal:gamma=10", "focal:gamma=1e-9", "smoothed:epsilon=1e-320"]
EXTREME_LINKS = ["softmax:temperature=1e-12", "softmax:temperature=1e12"]


@settings(max_examples=200)
@given(
    st.lists(st.tuples(PARTS, st.sampled_from([1, 1, 2, 1e-6, 1e6])), min_size=1, max_size=9),
    st.sampled_from(ALL_LOSSES + EXTREME_LOSSES),
    st.sampled_from(LINKS + EXTREME_LINKS),
)
def test_extremes_give_numbers_and_the_order_of_classes_does_not_matter(classes, loss, link):
    eta, weight = zip(("1", 1), *classes, strict=True)
    found = explain_classes(eta=eta, weight=weight, loss=loss, link=link)
    json.dumps(found.to_dict(), allow_nan=False)
    assert not {"nan", "unknown"} & set(str(found).split()) and 0 <= found.min_risk < math.inf
    backward = explain_classes(eta=eta[::-1], weight=weight[::-1], loss=loss, link=link)
    assert backward.min_risk == approx(found.min_risk, rel=1e-9, abs=0)
    assert (backward.kind, backward.class_recovered) == (found.kind, found.class_recovered)
    if found.scores:
        assert backward.scores[::-1] == approx(found.scores, abs=1e-8)
