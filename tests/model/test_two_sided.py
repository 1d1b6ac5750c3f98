"""The catalogue's two-sided losses and proper scores, against a reference and mpmath."""

import json
import math
from fractions import Fraction

import mpmath as mp
import pytest
from pytest import approx

from helpers import DATA
from helpers.reference import assert_matches
from helpers.scenes import parse_scene
from scoreviz import explain
from scoreviz.model.analysis import analyze
from scoreviz.model.links.link import LOGISTIC
from scoreviz.model.losses.loss import Loss, PartialLoss
from scoreviz.model.losses.properties import sign_change
from scoreviz.model.minimizer import Unique, between
from scoreviz.model.scene import Scene
from scoreviz.scenes.files import scene_json
from scoreviz.workspaces.explore.plots.registry import shown_plots

NAMES = {
    "(y - p)^2": "brier",
    "softplus(-p)": "sigmoid_twice",
    "-log(p)": "asymmetric",
    "-0.25(1-p)^2*log(p)": "focal:alpha=0.25",
    "-log(1-exp(-exp(t)))": "cloglog",
    "(t-1)^2": "least_squares",
}
ROWS = [row for row in json.loads((DATA / "pairs.json").read_text()) if row["formula"] in NAMES]


def of_p(positive, negative):
    return lambda t: (positive(p := 1 / (1 + mp.exp(-t))), negative(p))


def clipped_focal(gamma, margin):
    return lambda p: -(max(p - margin, 0) ** gamma) * mp.log(1 - max(p - margin, 0))


SIDES = {
    "focal:gamma=1.5,alpha=0.8": of_p(
        lambda p: -0.8 * (1 - p) ** 1.5 * mp.log(p), lambda p: -0.2 * p**1.5 * mp.log(1 - p)
    ),
    "asymmetric": of_p(lambda p: -mp.log(p), clipped_focal(4, 0.05)),
    "asymmetric:gamma=1,margin=0.2": of_p(lambda p: -mp.log(p), clipped_focal(1, 0.2)),
    "sigmoid_twice": of_p(lambda p: mp.log(1 + mp.exp(-p)), lambda p: mp.log(1 + mp.exp(p))),
    "cloglog": lambda t: (-mp.log(1 - mp.exp(-mp.exp(t))), mp.exp(t)),
    "least_squares": lambda t: ((t - 1) ** 2, t**2),
    "brier": of_p(lambda p: (1 - p) ** 2, lambda p: p**2),
    "spherical": of_p(
        lambda p: 1 - p / mp.hypot(p, 1 - p), lambda p: 1 - (1 - p) / mp.hypot(p, 1 - p)
    ),
}


def codes(result):
    return [finding.code for finding in result.findings]


def message(result, code):
    return result.findings[codes(result).index(code)].message


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{NAMES[row['formula']]}-{row['eta']}")
def test_reference(row):
    assert_matches(explain(loss=NAMES[row["formula"]], eta=row["eta"]), row, 1e-10)


@pytest.mark.parametrize("weight", ["1", "3", "0.4"])
@pytest.mark.parametrize("loss", SIDES)
@mp.workdps(60)
def test_against_mpmath(loss, weight):
    for eta in ("1e-9", "0.02", "0.3", "0.45", "0.6", "0.78", "0.999999999"):
        result = explain(loss=loss, eta=eta, weight=weight)

        def risk(t, eta=eta):
            positive, negative = SIDES[loss](t)
            return mp.mpf(weight) * mp.mpf(eta) * positive + (1 - mp.mpf(eta)) * negative

        if result.minimizer.kind == "unattained":
            best = result.minimizer.direction * mp.mpf(60)
        else:
            best = mp.findroot(lambda t: mp.diff(risk, t), (s := result.minimizer.score, s + 1e-9))
            assert result.minimizer.score == approx(float(best), rel=1e-10, abs=0)
        assert result.min_risk == approx(float(risk(best)), rel=1e-10, abs=0)
        assert all(risk(mp.mpf(t)) >= risk(best) for t in range(-8, 5))
        if link := analyze(Scene().changed(loss=loss, weight=weight)).pair.link:
            assert link.probability(float(best)) == approx(float(eta), rel=1e-9)


def test_the_asymmetric_loss_keeps_its_digits_at_a_tiny_eta():
    result = explain(loss="asymmetric", eta="1e-300")
    assert result.minimizer.score == approx(math.log(1 / 19), rel=1e-14)
    assert result.min_risk == approx(1e-300 * math.log(20), rel=1e-12, abs=0)


@pytest.mark.parametrize(
    ("options", "boundary"),
    [
        ({}, 0.5),
        ({"loss": "hinge", "weight": 3}, 0.25),
        ({"loss": "focal:alpha=0.25"}, 0.75),
        ({"loss": "focal:alpha=0.25", "weight": 3}, 0.5),
        ({"loss": "focal:alpha=0.5"}, 0.5),
        ({"loss": "sigmoid_twice"}, 1 / (1 + math.exp(-0.5))),
        ({"loss": "cloglog"}, 1 - 1 / math.e),
        ({"loss": "cloglog", "weight": 2}, (math.e - 1) / (math.e + 1)),
        ({"loss": "least_squares"}, None),
        ({"loss": "perceptron"}, None),
    ],
)
def test_boundary(options, boundary):
    result = explain(**options)
    assert result.to_dict()["boundary"] == (boundary and approx(boundary, rel=1e-14))
    assert ("boundary_shifted" in codes(result)) == (boundary not in (0.5, None))


@pytest.mark.parametrize(
    ("best", "expected"),
    [
        (lambda p: Unique(math.copysign(1, p.positive - 1 / math.pi)), 1 / math.pi),
        (lambda p: Unique(0.3 - p.positive), 0.3),
        (lambda p: Unique(max(p.gap - 0.2, 0) + min(p.gap + 0.2, 0)), None),
        (lambda p: between(-1, 1), None),
        (lambda p: Unique(math.cos(9 * p.positive)), None),
    ],
)
def test_a_sign_change_that_the_slopes_do_not_show(best, expected):
    side = {"formula": "", "value": abs, "derivative": abs}
    declared = {"minimizer_formula": "", "link": None, "calibrated": False}
    found = sign_change(Loss(**side, negative=PartialLoss(**side), minimize=best, **declared))
    assert (found and float(found)) == (expected and approx(expected, rel=1e-14))


@pytest.mark.parametrize("hundredths", [1, 7, 30, 45, 55, 70, 93, 99])
def test_the_focal_score_is_exactly_zero_at_one_minus_alpha(hundredths):
    alpha = Fraction(hundredths, 100)
    assert explain(loss=f"focal:alpha={alpha}", eta=1 - alpha).minimizer.score == 0


def test_a_weight_is_undone_on_a_link_without_symmetry():
    link = LOGISTIC.shifted(Fraction(1), Fraction(1)).unweighted(Fraction(3))
    assert link.probability(0.5) == approx(1 / (1 + 3 * math.exp(-1.5)))


def test_the_findings_give_the_numbers():
    twice = explain(loss="sigmoid_twice", eta=0.55)
    assert "η = 0.622" in message(twice, "boundary_shifted")
    assert "from 0.500 to 0.731" in message(twice, "no_link")
    assert "sign_not_recovered" in codes(twice)
    assert "score at t = −0.367" in message(explain(loss="cloglog"), "boundary_shifted")
    squares = explain(loss="least_squares", link="identity")
    assert "class is −1" in message(squares, "not_calibrated")
    assert "link_matched" in codes(squares)
    focal = explain(loss="focal:alpha=0.25", link="logistic", eta=0.9, weight=2)
    assert codes(focal)[0] == "link_mismatch"
    assert sum(cause.share for cause in focal.causes) == approx(focal.probability - 0.9)


def test_a_score_that_falls_with_eta_is_right_only_between_the_boundary_and_a_half():
    result = explain(formula="exp(t)", negative="2exp(-t)", eta=0.6)
    assert result.boundary == approx(2 / 3) and "sign_recovered" in codes(result)
    assert "Except between" in message(result, "boundary_shifted")


def test_the_score_axis_goes_where_the_best_scores_are():
    scene = Scene().changed(formula="(t-101)^2", negative="(t-100)^2")
    view = shown_plots(analyze(scene))[0].view
    assert 99 < view.left < 100 and 101 < view.right < 102


def test_the_loss_plot_shows_both_sides_and_psi_says_why_it_is_empty():
    scene = Scene().changed(loss="least_squares", eta=0.2, plots=["loss", "psi"])
    loss, psi = shown_plots(analyze(scene))
    marks = {mark.key: mark for mark in loss.still + loss.moving}
    assert marks["loss"].y == approx((marks["loss"].x - 1) ** 2)
    assert marks["loss_negative"].y == approx(marks["loss"].x ** 2)
    assert marks["negative"][2:4] == approx((0.2, 0.04))
    assert [mark.key for mark in psi.still + psi.moving] == ["no_psi"]


@pytest.mark.parametrize(
    "options",
    [
        {"loss": "focal:gamma=2", "link": "dwd:q=2,scale=3", "compare": "focal:gamma=1"},
        {"loss": "focal:alpha=0.25"},
        {"loss": "brier"},
        {"link": "cloglog"},
        {"link": "focal:alpha=0.5"},
        {"compare": "least_squares"},
    ],
)
def test_every_loss_and_link_is_written_in_the_newest_format(options):
    scene = Scene().changed(**options)
    assert json.loads(written := scene_json(scene))["format"] == 3
    assert parse_scene(written) == scene
