"""The plots of a check."""

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit, softmax
from statsmodels.stats.proportion import proportion_confint

from helpers.many_classes import drawn
from scoreviz import check_scores
from scoreviz.plotting.axis_ranges import Spacing
from scoreviz.workspaces.calibration.plots import CLASS_CHECK_PLOTS, check_plots
from scoreviz.workspaces.calibration.scene import CheckScene

Z, Y = drawn(4000, 8)
NAMES = np.array(list("abcdefgh"))
EVERY = CheckScene(plots=tuple(CLASS_CHECK_PLOTS.kinds))


def plots_of(scores, labels, **options):
    calibration = check_scores(scores, labels, **options)._calibration
    return {plot.name: plot for plot in check_plots(calibration, EVERY)}


def test_reliability_before_and_after():
    plot = plots_of(2 * Z, Y)["reliability"]
    now, fixed = plot.mark("now"), plot.mark("fixed")
    confidence = softmax(2 * Z, axis=1).max(axis=1)
    top = confidence >= 0.9
    seen = confidence[top].mean(), (Z.argmax(axis=1) == Y)[top].mean()
    assert (now.x[-1], now.y[-1]) == approx(seen)
    assert (now.x - now.y).mean() > 0.15
    assert fixed.y == approx(fixed.x, abs=0.07)


def test_a_very_confident_model_gets_log_odds_axes():
    assert plots_of(*drawn(4000, 8, spread=30))["reliability"].x_spacing is Spacing.ODDS


def test_the_worst_class_is_on_top_with_its_name():
    scores = Z + 2 * (np.arange(8) == 5)
    plots, p = plots_of(scores, NAMES[Y], classes=NAMES), softmax(scores, axis=1)
    said = p.argmax(axis=1) == 5
    low, high = proportion_confint((Y[said] == 5).sum(), said.sum(), method="wilson")
    span = p[said, 5].mean() - np.array([high, (Y[said] == 5).mean(), low])
    assert plots["decisions"].mark("now.interval.0").x == approx(span, abs=1e-6)
    assert plots["frequency"].mark("now.0").x == approx(p[:, 5].mean() - (Y == 5).mean())
    for name in ("decisions", "frequency"):
        assert max(plots[name].y_names)[1] == "f"
        assert "worst 6 of 8" in plots[name].y_title


@pytest.mark.parametrize(
    ("scores", "labels"), [(Z[:1], Y[:1]), (0 * Z, Y), (99 * Z, Z.argmax(axis=1)), (99 * Z, Y)]
)
def test_odd_rows_have_finite_views(scores, labels):
    for plot in plots_of(scores, labels, classes=range(8)).values():
        assert 0 < plot.view.width * plot.view.height < np.inf


@pytest.mark.parametrize("using", [None, "none"])
def test_two_classes_with_infinite_logits_have_finite_views(using):
    scores, labels = Z[:, 0].copy(), np.random.default_rng(0).random(len(Z)) < expit(Z[:, 0])
    scores[:100], scores[100:200] = np.inf, -np.inf
    plots = plots_of(scores, labels, using=using)
    assert all(0 < plot.view.width * plot.view.height < np.inf for plot in plots.values())
    assert any(mark.key == "now" for mark in plots["reliability"].marks) == (using is None)
