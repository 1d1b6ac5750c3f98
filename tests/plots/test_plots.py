from itertools import combinations, permutations

import numpy as np
import pytest
from matplotlib.path import Path
from matplotlib.transforms import Bbox
from pytest import approx

from scoreviz.model.analysis import analyze
from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.scene import Scene
from scoreviz.plots.explore.registry import PLOTS, shown_plots
from scoreviz.plots.layout.frame import arrange, ticks
from scoreviz.plots.layout.labels import Placer
from scoreviz.plots.marks import Curve, Label, Point, drawable


def plot(name, **options):
    return shown_plots(analyze(Scene().changed(plots=name, **options)))[0]


def measure(text, bold):
    return 0.6 * len(text)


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
def test_every_plot_has_a_curve_and_room_for_its_labels(loss):
    options = {"loss": loss, "link": "exponential", "compare": "logistic", "probe": 0.4}
    for eta in ("0", "1e-300", "0.01", "1/2", "0.51", "3/4", "0.999", "1"):
        for each in (plot(name, eta=eta, **options) for name in PLOTS.kinds):
            curves = [drawable(m, each.view) for m in each.marks if isinstance(m, Curve)]
            assert any(np.isfinite(y).sum() > 2 for _, y in curves)
            assert all(each.view.contains(m.x, m.y) for m in each.marks if isinstance(m, Point))
            axes = arrange(each, 40, 22, measure).axes
            placer = Placer(each.view, axes, measure)
            labels = placer.place(each.still) + placer.place(each.moving)
            boxes = [placed.box for placed in labels]
            for one, other in permutations(labels, 2):
                text = Bbox.from_bounds(*other.box).padded(-0.2)
                assert not (
                    one.leader and Path(np.reshape(one.leader, (2, 2))).intersects_bbox(text)
                )
            assert len(boxes) >= sum(isinstance(m, Label) and not m.within for m in each.marks)
            for a in boxes:
                assert axes.left <= a.left and a.right <= axes.right
                assert axes.top <= a.top and a.bottom <= axes.bottom
            for a, b in combinations(boxes, 2):
                assert (
                    a.right <= b.left or b.right <= a.left or a.bottom <= b.top or b.bottom <= a.top
                )
