import numpy as np
import pytest
from pytest import approx

import scoreviz
from scoreviz.model.analysis import analyze
from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.scene import Scene
from scoreviz.plotting.layout.frame import ticks
from scoreviz.plotting.mark_style import style_of
from scoreviz.plotting.marks import Curve, Point, drawable
from scoreviz.plotting.style import LIGHT
from scoreviz.workspaces.explore.plots.registry import PLOTS, shown_plots


def plot(name, **options):
    return shown_plots(analyze(Scene().changed(plots=name, **options)))[0]


def test_the_risk_is_the_sum_of_its_terms():
    risk = plot("risk", loss="exponential")
    t = risk.mark("risk").x
    assert risk.mark("positive").y == approx(0.75 * np.exp(-t))
    assert risk.mark("negative").y == approx(0.25 * np.exp(t))
    assert risk.mark("risk").y == approx(0.75 * np.exp(-t) + 0.25 * np.exp(t))
    assert risk.mark("best")[2:4] == approx((np.log(3) / 2, np.sqrt(3) / 2))


def test_the_overlay_shows_the_factor_of_two():
    both = plot("minimizer", compare="exponential")
    assert both.mark("main").y == approx(2 * both.mark("rival").y)
    assert both.mark("best").y == approx(2 * both.mark("rival_best").y)


def test_the_recovery_curve_of_a_wrong_link():
    curve = plot("recovery", link="exponential").mark("chosen")
    eta = curve.x
    assert curve.y == approx(eta**2 / (eta**2 + (1 - eta) ** 2))


def test_flipped_decisions_are_shaded():
    area = plot("recovery", loss="exponential", link="logistic", threshold=0.75).mark("flip0")
    assert (area.x.min(), area.x.max()) == approx((0.75, 0.9))


@pytest.mark.parametrize(("eta", "arrows"), [(0, ("left", "down")), (1, ("right", "up"))])
def test_an_endpoint_is_an_arrow_and_not_a_point(eta, arrows):
    assert tuple(plot(name, eta=eta).mark("best").shape for name in ("risk", "minimizer")) == arrows


def test_the_minimizer_is_kept_in_view_or_pointed_to():
    assert plot("risk", eta="1e-300").mark("best").x == approx(-300 * np.log(10))
    assert plot("risk", zoom={"risk": (-3, -2, 0, 3)}).mark("best").shape == "right"


def test_sets_show_which_ends_belong():
    assert plot("risk", loss="zero_one").mark("best").shape == "ring"
    hinge = plot("risk", loss="hinge", eta=0.5)
    assert hinge.mark("best.span").x == (-1, 1)
    assert hinge.mark("best").shape == hinge.mark("best.high").shape == "circle"


def test_probability_axes_have_ticks_at_both_ends():
    for most in (2, 3, 5, 8, 12):
        assert {"0", "1"} <= {label for _, label in ticks(-0.035, 1.035, most)}


@pytest.mark.parametrize("loss", LOSSES)
def test_every_plot_has_a_curve_and_its_points_in_view(loss):
    options = {"loss": loss, "link": "exponential", "compare": "logistic", "probe": 0.4}
    for eta in ("0", "1e-300", "0.01", "1/2", "0.51", "3/4", "0.999", "1"):
        for each in shown_plots(analyze(Scene().changed(plots=[*PLOTS.kinds], eta=eta, **options))):
            curves = [drawable(m, each.view) for m in each.marks if isinstance(m, Curve)]
            assert any(np.isfinite(y).sum() > 2 for _, y in curves)
            assert all(each.view.contains(m.x, m.y) for m in each.marks if isinstance(m, Point))


FIVE = ["exponential", "hinge", "squared", "savage", "exp(-t/2)"]
FOCAL = [f"focal:gamma={gamma}" for gamma in (0, 1, 2, 5)]


def inks(name, compare):
    marks = plot(name, compare=compare).marks
    return [style_of(LIGHT, m.role) for m in marks if isinstance(m, Curve) and "rival" in m.key]


@pytest.mark.parametrize("name", [name for name in PLOTS.kinds if name != "precision"])
def test_compared_losses_differ_in_colour_and_in_dashes(name):
    found = inks(name, [*FOCAL, "exp(-t/2)"])
    assert len({ink.colour for ink in found}) == len({ink.dashes for ink in found}) == 5


def test_a_compared_loss_keeps_its_colour():
    together = [ink.colour for ink in inks("risk", FIVE)]
    assert together == [inks("loss", [loss])[0].colour for loss in FIVE]


def test_a_compared_loss_is_read_back_with_the_scenes_link():
    curve = plot("recovery", link="logistic", compare="exponential").mark("rival")
    assert curve.y == approx(curve.x**0.5 / (curve.x**0.5 + (1 - curve.x) ** 0.5), abs=1e-8)


def test_an_exported_log_axis_holds_true_values():
    (axes,) = scoreviz.figure(loss="exponential", eta=1, plots="risk", log="risk").axes
    assert axes.get_yscale() == "log" and axes.get_ylim()[0] < np.exp(-5)
    tails = [np.interp(5, *line.get_data()) for line in axes.lines if len(line.get_xdata()) > 99]
    assert approx(np.exp(-5), rel=0.01) in tails


def test_the_tangent_touches_h_at_the_report_and_leaves_the_cost_at_eta():
    options = {"eta": 0.9, "loss": "exponential", "link": "logistic"}
    drawn, risk = plot("tangent", **options), 0.9 / np.sqrt(3) + 0.1 * np.sqrt(3)
    line = np.poly1d(np.polyfit(drawn.mark("tangent").x, drawn.mark("tangent").y, 1))
    assert line([0.75, 0.9]) == approx([np.sqrt(3) / 2, risk])
    assert drawn.mark("gap").y == approx((0.6, risk))
    curve = plot("report_risk", **options).mark("main")
    odds = curve.x[1:-1] / (1 - curve.x[1:-1])
    assert curve.y[1:-1] == approx(0.9 / np.sqrt(odds) + 0.1 * np.sqrt(odds))


@pytest.mark.parametrize("name", ["tangent", "report_risk", "weight_function"])
def test_a_cost_that_does_not_exist_is_a_note(name):
    assert plot(name, loss="hinge", link="logistic").mark("no_cost").text == "No link exists"
    assert "kink" in plot(name, loss="dwd", link="dwd:scale=0.1").mark("no_cost").text


def test_the_staircase_comes_down_to_zero():
    stairs = plot("precision", precision="float32").mark("rounded")
    assert set(stairs.y) >= set(range(8)) and np.all(np.diff(stairs.y) <= 0)
    assert stairs.x[stairs.y == 0].min() == approx(25 * np.log(2), abs=0.01)


def test_a_close_view_shows_the_rounded_report():
    assert plot("link", precision="float32").mark("rounded") is None
    zoom = {"recovery": (0.98, 1, 0.98, 1.001)}
    reported = plot("recovery", precision="bf16", zoom=zoom).mark("rounded").y
    assert set(reported) == {1 - steps / 256 for steps in range(6)}
