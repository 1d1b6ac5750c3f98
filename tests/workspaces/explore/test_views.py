"""Compared η and links, the landscape and the slopes, against closed forms."""

import json

import mpmath
import numpy as np
import pytest
from matplotlib.path import Path
from pytest import approx
from scipy.special import expit, logit, ndtr, xlogy

import scoreviz
from scoreviz.core.errors import InputError
from scoreviz.model.analysis import analyze
from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.scene import Scene
from scoreviz.plotting.hidden_parts import ANSWERS, HiddenParts
from scoreviz.plotting.mark_style import style_of
from scoreviz.plotting.marks import Area, Curve, Label, Point
from scoreviz.plotting.style import LIGHT
from scoreviz.workspaces.explore.lesson import SUBJECT
from scoreviz.workspaces.explore.plots.registry import PLOTS, shown_plots

EVERYTHING = {"compare_eta": ["1/5", 1], "compare_link": ["probit", "0.5 + t/(2 + 2*abs(t))"]}


def plot(name, **options):
    return shown_plots(analyze(Scene().changed(plots=name, **options)))[0]


def slopes(**options):
    return analyze(Scene().changed(**options)).slopes


def entropy(eta):
    return -xlogy(eta, eta) - xlogy(1 - eta, 1 - eta)


def test_explain_reports_each_compared_eta_and_link():
    result = scoreviz.explain(loss="exponential", link="logistic", **EVERYTHING)
    found = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    fifth, certain = found["compared_eta"]
    assert fifth["minimizer"]["score"] == approx(-np.log(2))
    assert (fifth["eta"], fifth["min_risk"], fifth["probability"]) == approx((0.2, 0.8, 1 / 3))
    assert (certain["minimizer"]["kind"], certain["probability"]) == ("unattained", 1)
    t = np.log(3) / 2
    reported = [each["probability"] for each in found["compared_links"]]
    assert reported == approx([ndtr(t), 0.5 + t / (2 + 2 * t)])
    assert "η = 1/5: t* = −0.693, reported 0.333" in str(result)
    assert "probit link: t* = 0.549, reported 0.709" in str(result)


def test_a_set_of_minimizers_or_a_missing_link_reports_no_single_probability():
    result = scoreviz.explain(
        loss="hinge", link="logistic", compare_eta=0.5, compare_link="matched"
    )
    assert result.compared_eta[0].minimizer.to_dict()["intervals"] == [[-1, 1]]
    assert result.compared_eta[0].probability is result.compared_links[0].probability is None


def test_five_things_are_compared_in_all_and_each_has_its_own_look():
    five = Scene().changed(compare="exponential", plots="landscape", **EVERYTHING)
    drawn = shown_plots(analyze(five))[0]
    keys = "rival", "link1", "link2", "eta1", "eta2"
    styles = [style_of(LIGHT, drawn.mark(key).role) for key in keys]
    assert len({each.colour for each in styles}) == len({each.dashes for each in styles}) == 5
    with pytest.raises(InputError, match="in all, but there are 6"):
        five.changed(compare=["exponential", "hinge"])


def test_the_path_of_the_minimum_runs_through_each_curves_minimum():
    risk = plot("risk", loss="exponential", compare_eta=["1/5", 1])
    path, fifth = risk.mark("path"), risk.mark("eta1")
    assert path.y == approx(1 / np.cosh(path.x), abs=1e-7)
    assert fifth.y == approx(0.2 * np.exp(-fifth.x) + 0.8 * np.exp(fifth.x))
    assert risk.mark("eta1_best")[2:4] == approx((-np.log(2), 0.8))
    assert risk.mark("eta2_best").shape == "right"


def test_a_compared_eta_is_marked_in_the_other_plots():
    options = {"link": "exponential", "compare_eta": "1/5"}
    assert plot("link", **options).mark("eta1_best")[2:4] == approx((logit(0.2), 0.2))
    assert plot("minimizer", **options).mark("eta1_best")[2:4] == approx((0.2, logit(0.2)))
    assert plot("recovery", **options).mark("eta1_read")[2:4] == approx((0.2, 1 / 17))
    assert plot("bayes_risk", **options).mark("eta1_least")[2:4] == approx((0.2, entropy(0.2)))
    losses = plot("loss", **options)
    assert losses.mark("positive_eta1")[2:4] == approx((-np.log(4), np.log(5)))
    assert losses.mark("negative_eta1")[2:4] == approx((np.log(4), np.log(5 / 4)))
    assert plot("psi", **options).mark("eta1_cost")[2:4] == approx((0.6, np.log(2) - entropy(0.2)))
    stairs = plot("precision", precision="bf16", compare_eta="127/128")  # two steps of 1/256 from 1
    assert stairs.mark("eta1_best")[2:4] == approx((np.log(127), 2))


def test_a_compared_link_is_drawn_with_what_it_reports():
    for name in ("link", "landscape"):
        drawn = plot(name, compare_link="probit")
        assert drawn.mark("link1").y == approx(ndtr(drawn.mark("link1").x))
        assert drawn.mark("link1_read")[2:4] == approx((np.log(3), ndtr(np.log(3))))
    curve = plot("recovery", compare_link="probit").mark("link1")
    assert curve.y == approx(ndtr(logit(curve.x)), abs=1e-9)


def contours(landscape):
    for mark in landscape.still:
        if isinstance(mark, Curve) and mark.key.startswith("band"):
            known = ~np.isnan(mark.x)
            yield float(mark.name.split()[-1]), mark.x[known], mark.y[known]


@pytest.mark.parametrize(
    ("options", "excess"),
    [
        ({}, lambda t, eta: np.logaddexp(0, t) - eta * t - entropy(eta)),
        ({"loss": "squared"}, lambda t, eta: (t - 2 * eta + 1) ** 2),
        (
            {"formula": "exp(-t)", "weight": 3},
            lambda t, eta: (np.sqrt(3 * eta * np.exp(-t)) - np.sqrt((1 - eta) * np.exp(t))) ** 2,
        ),
    ],
)
def test_each_band_ends_where_the_excess_risk_has_its_level(options, excess):
    found = list(contours(plot("landscape", **options)))
    assert len(found) == 7
    for level, t, eta in found:
        assert excess(t, eta) == approx(level, rel=0.05)


@pytest.mark.parametrize("loss", LOSSES)
def test_the_minimizer_lies_in_the_deepest_band_and_a_step_of_eta_keeps_the_bands(loss):
    first, second = (plot("landscape", loss=loss, eta=eta) for eta in ("3/5", "2/3"))
    assert first.still is second.still
    deepest = [m for m in first.still if isinstance(m, Area) and m.key.startswith("band0.")]
    best = first.mark("best.high") or first.mark("best")
    assert any(Path(np.c_[m.x, m.y]).contains_point((best.x, best.y)) for m in deepest)


def test_the_valley_is_the_matching_link_and_runs_off_to_infinity():
    landscape = plot("landscape", loss="exponential", link="logistic")
    valley = landscape.mark("valley")
    assert valley.y == approx(expit(2 * valley.x))
    assert [landscape.mark(f"valley.at{end}").shape for end in (0, 1)] == ["left", "right"]
    assert landscape.mark("read")[2:4] == approx((np.log(3) / 2, expit(np.log(3) / 2)))
    assert "set of minimizers" in plot("landscape", loss="hinge").mark("matching.name").text
    assert plot("landscape", loss="squared").mark("valley.at1") is None  # it ends at t = 1


@pytest.mark.parametrize("view", [(-900, 900, 0, 1), (-1, 1, 2, 3), (1, 2, 0.6, 0.7)])
@pytest.mark.parametrize("loss", ["exponential", "zero_one"])
def test_the_landscape_can_be_zoomed_anywhere(loss, view):
    marks = plot("landscape", loss=loss, zoom={"landscape": view}).still
    bands = [m for m in marks if isinstance(m, Area) and m.key.startswith("band")]
    assert all(np.isfinite(m.x + m.y).all() for m in bands)
    assert bool(bands) == (view[2] < 1)


def test_the_slopes_cancel_at_a_smooth_minimizer():
    found = slopes()
    assert (found.positive.left, found.negative.right) == approx((-3 / 16, 3 / 16))
    assert found.risk[1:] == (0, 0)
    focal = slopes(loss="focal:gamma=2", weight=4, eta="1/3")
    slope = mpmath.diff(
        lambda t: mpmath.log1p(mpmath.exp(-t)) / (1 + mpmath.exp(t)) ** 2, focal.score
    )
    assert focal.positive.left == -focal.negative.left == approx(4 / 3 * float(slope))
    risk = plot("risk", slopes=True)
    labels = [risk.mark(f"slopes.{term}.label").text for term in ("positive", "negative")]
    assert labels == ["slope −0.188", "slope +0.188"]
    line = risk.mark("slopes.negative.right")
    assert np.diff(line.y) / np.diff(line.x) == approx(3 / 16)


@pytest.mark.parametrize("options", [{"loss": "hinge"}, {"formula": "max(0, 1 - t)"}])
def test_at_a_kink_each_side_has_its_own_slope(options):
    found = slopes(**options)
    assert [each[1:] for each in found[1:]] == [(-0.75, 0), (0.25, 0.25), (-0.5, 0.25)]
    assert "sum −0.500 left, +0.250 right" in str(scoreviz.explain(slopes=True, **options))


def test_slopes_on_a_set_at_a_cusp_and_without_a_minimizer():
    flat = slopes(loss="hinge", eta="1/2")
    assert (flat.score, flat.positive.left, flat.negative.left, flat.risk.left) == (0, -0.5, 0.5, 0)
    assert slopes(formula="sqrt(abs(1 - t))").risk[1:] == (-np.inf, np.inf)
    assert slopes(loss="squared", eta=1)[1:3] == ((0, 0, 0), None)
    assert "no minimizer" in plot("risk", slopes=True, eta=1).mark("slopes.note").text


def test_on_a_log_axis_a_tangent_touches_the_curve_as_drawn_and_gives_the_true_slope():
    risk = plot("risk", loss="exponential", slopes=True, log="risk")
    line = risk.mark("slopes.positive.right")
    assert line.y == approx(0.75 * np.exp(-np.array(line.x)))
    assert risk.mark("slopes.positive.label").text == "slope −0.433"


def left_by(part, **options):
    hidden = HiddenParts(frozenset({part}), SUBJECT.marks.get(part, ()), (), SUBJECT.plot_filter)
    scene = Scene().changed(plots=["risk", "landscape"], slopes=True, **EVERYTHING, **options)
    return [mark for each in PLOTS.plots(scene, analyze(scene)) for mark in hidden.over(each).marks]


def test_a_lesson_hides_the_new_marks_with_their_parts():
    def keys(part):
        return " ".join(mark.key for mark in left_by(part, link="exponential"))

    assert not any(word in keys("best") for word in ("best", "slopes", "path", "valley", "read"))
    assert not any(word in keys("link") for word in ("link", "chosen", "read", "matching"))
    asked = left_by(ANSWERS, link="exponential")
    assert not any(isinstance(mark, Point) or "slopes" in mark.key for mark in asked)
    words = " ".join(mark.text for mark in asked if isinstance(mark, Label))
    assert "t*" not in words and "misses" not in words


def test_a_scene_keeps_what_it_compares():
    scene = Scene().changed(slopes=True, plots="landscape", **EVERYTHING)
    assert Scene().changed(**json.loads(json.dumps(scene.options()))) == scene
