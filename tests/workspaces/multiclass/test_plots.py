"""The plots of K classes, against closed forms and matplotlib's geometry."""

import csv
import io
import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from matplotlib.path import Path
from pytest import approx
from scipy.special import expit, log_softmax, softmax

from scoreviz.core.progress import Progress
from scoreviz.core.view import View
from scoreviz.model.multiclass.analysis import analyze_classes
from scoreviz.model.multiclass.catalogue import CLASS_LINKS, CLASS_LOSSES
from scoreviz.model.multiclass.geometry import tour
from scoreviz.model.multiclass.scene import ClassScene
from scoreviz.plotting.export.figure_spec import curves_csv
from scoreviz.plotting.export.layout import lay_out
from scoreviz.plotting.export.page import parse_page
from scoreviz.plotting.layout.frame import Box
from scoreviz.plotting.layout.labels import LabelPlacer
from scoreviz.plotting.layout.patches import outlines_of
from scoreviz.plotting.marks import Area, Arrows, Guide, Label, Point, Role
from scoreviz.workspaces.multiclass.plots.registry import ETA, shown_plots
from scoreviz.workspaces.multiclass.scene_kind import figure_of

CORNERS = np.array([[0.5, math.sqrt(3) / 2], [0, 0], [1, 0]])
ETA_631 = np.array([0.6, 0.3, 0.1])


def plots_of(**options):
    return shown_plots(analyze_classes(ClassScene().changed(**options)))


def place(point):
    return [point.x, point.y]


def covered(plot, prefix, point):
    areas = [m for m in plot.marks if isinstance(m, Area) and m.key.startswith(prefix)]
    return any(Path(np.c_[area.x, area.y]).contains_point(point) for area in areas)


def test_doubled_scores_are_read_as_squared_probabilities():
    triangle, risk, bars = plots_of(loss="exponential", link="softmax")
    reported = ETA_631**2 / (ETA_631**2).sum()
    assert place(triangle.mark("true")) == approx(ETA_631 @ CORNERS)
    assert place(triangle.mark("reported")) == approx(reported @ CORNERS)
    assert place(risk.mark("best")) == approx([2 * math.log(6), 2 * math.log(3)])
    assert bars.mark("reported").heights == approx(reported)
    field = triangle.mark("field")
    true = np.linalg.solve(np.r_[CORNERS.T, [[1, 1, 1]]], [field.x, field.y, 0 * field.x + 1]).T
    way = (true**2 / (true**2).sum(axis=1, keepdims=True) - true) @ CORNERS @ [1, 1j]
    assert np.sign(field.to_x - field.x + 1j * (field.to_y - field.y)) == approx(np.sign(way))


def test_a_matching_link_has_dots_and_no_arrows():
    triangle = plots_of(loss="focal", weight="1:2:3")[0]
    assert not any(isinstance(mark, Arrows) for mark in triangle.marks)
    assert len(triangle.mark("field.kept").x) > 50


def test_each_contour_has_the_risk_that_it_names():
    risk = plots_of()[1]
    for contour in (risk.mark(f"contour.{k}") for k in range(8)):
        scores = np.c_[contour.x, contour.y, 0 * contour.x][np.isfinite(contour.x)]
        level = float(contour.name.removeprefix("risk "))
        assert -log_softmax(scores, axis=1) @ ETA_631 == approx(level, abs=0.003)


def test_crammer_singer_is_shaded_exactly_where_no_class_has_a_majority():
    triangle = plots_of(loss="crammer_singer")[0]
    for eta in np.random.default_rng(0).dirichlet([1, 1, 1], 200):
        assert covered(triangle, "failure", eta @ CORNERS) == (eta.max() < 0.5)


@pytest.mark.parametrize("eta", ["1:1:0", "1:0:0", "0:0:1", "0:1:1"])
def test_a_set_is_drawn_whole_in_both_plots(eta):
    triangle, risk, _ = plots_of(loss="crammer_singer", link="softmax", eta=eta)
    shares = softmax(np.where(np.array(eta.split(":")) == "1", 0, -np.inf))
    inside = 0
    for t in np.c_[np.random.default_rng(0).uniform(-2.5, 2.5, (300, 2)), np.zeros(300)]:
        hinges = [max(0, 1 + np.delete(t, y).max() - t[y]) for y in range(3)]
        best = shares @ hinges == approx(0 if shares.max() == 1 else 1)
        assert covered(risk, "best", t[:2]) == best
        assert covered(triangle, "reported", softmax(t) @ CORNERS) == best
        inside += best
    assert inside > 10


@pytest.mark.parametrize(("eta", "way"), [("2:1:0", (1, 1)), ("0:2:1", (-1, 0))])
def test_an_unattained_minimizer_is_an_arrow_that_leaves_the_plot(eta, way):
    risk = plots_of(eta=eta)[1]
    arrow = risk.mark("best")
    (x,), (y,), (to_x,), (to_y,) = arrow.x, arrow.y, arrow.to_x, arrow.to_y
    assert risk.view.contains(x, y) and not risk.view.contains(to_x, to_y)
    assert tuple(np.sign([to_x - x, to_y - y])) == way
    assert (x - y if way == (1, 1) else y) == approx(math.log(2))
    assert not any(isinstance(mark, Point) for mark in risk.marks)


def test_reports_off_the_simplex_are_said_to_be():
    triangle = plots_of(loss="squared", link="sigmoid")[0]
    total = expit(ETA_631).sum()
    assert place(triangle.mark("reported")) == approx(expit(ETA_631) / total @ CORNERS)
    assert triangle.mark("reported").shape == "ring"
    assert f"adds up to {total:.3f}" in triangle.mark("reported.label").text
    triangle, risk, bars = plots_of(loss="one_vs_rest", link="identity")
    assert triangle.mark("reported") is None and "outside" in triangle.mark("reported.label").text
    assert bars.view.bottom < bars.mark("reported").heights[2] == approx(math.log(1 / 9))
    assert "sigmoids add up to 1" in risk.mark("slice").text


@pytest.mark.parametrize("loss", CLASS_LOSSES)
def test_extreme_scenes_give_finite_marks_that_can_be_laid_out(loss):
    etas = ("1:1e-300:1e-300", "0:1:0", "1:0", "1:1", "1:1:0:0", "1:1e-300:0:1:1")
    links = (*CLASS_LINKS, "softmax:temperature=1e-12", "softmax:temperature=1e12")
    for eta, link in product(etas, links):
        weight = ["1e6", *["1e-6"] * eta.count(":")] if link == "softmax" else None
        for plot in plots_of(loss=loss, link=link, eta=eta, weight=weight):
            assert np.isfinite(plot.view).all() and plot.view.width > 0 < plot.view.height
            for mark in plot.marks:
                if isinstance(mark, Point | Label | Area):
                    assert np.isfinite([mark.x, mark.y]).all(), (eta, link, mark.key)
            for placed in LabelPlacer().place(
                plot, Box(0, 0, 30, 20), lambda text, _: len(text) / 2
            ):
                assert "nan" not in placed.label.text and "unknown" not in placed.label.text


def test_a_close_zoom_keeps_the_slope_of_an_edge_and_the_size_of_a_head():
    x, y = 0.25, math.sqrt(3) / 4
    view = View(x - 1e-6, x + 1e-6, y - 1e-6, y + 1e-6)
    triangle = plots_of(zoom={"simplex": list(view)})[0]
    (edge,) = (m for m in triangle.marks if isinstance(m, Guide) and m.role is Role.EDGE)
    assert np.diff(edge.y) / np.diff(edge.x) == approx(math.sqrt(3))
    arrow = Arrows("a", Role.ARROW, *np.array([[0.0], [y], [1.0], [y]]))
    near, far = (outlines_of(arrow, v, Box(0, 0, 20, 20))[0] for v in (view, View(0, 2, 0, 2)))
    assert np.ptp(near[:, 1]) == approx(np.ptp(far[:, 1]))
    assert (near[:, 0].min(), near[:, 0].max()) == approx((0, 20), abs=1e-6)


@pytest.mark.parametrize("size", ["85mm", "170mm", "200x60mm"])
def test_the_triangle_is_equilateral_on_any_page(size):
    panel = lay_out(plots_of(), "", parse_page({"size": size, "style": "paper"}, 3)).panels[0]
    assert panel.axes.width / panel.plot.view.width == approx(
        panel.axes.height / panel.plot.view.height
    )


def test_csv_has_the_bars_and_both_ends_of_the_arrow():
    text = curves_csv(plots_of(loss="exponential", link="softmax"), "").decode("utf-8-sig")
    rows = [(r["curve"], float(r["x"]), float(r["y"])) for r in csv.DictReader(io.StringIO(text))]
    assert [row[1:] for row in rows if row[0] == "true"] == [(1, 0.6), (2, 0.3), (3, 0.1)]
    (end,) = (row[1:] for row in rows if row[0] == "sent.to")
    assert end == approx(np.array([36, 9, 1]) / 46 @ CORNERS)


@pytest.mark.parametrize("eta", ["6:3:1", "1:1", "1:1:1:1:1"])
def test_the_film_moves_eta_and_nothing_else(eta):
    analysis = analyze_classes(ClassScene().changed(eta=eta, loss="exponential", link="identity"))
    stills = list(figure_of(analysis.scene).animation.frames())
    assert len({(still.caption, *(plot.view for plot in still.plots)) for still in stills}) == 1
    assert len({tuple(still.plots[2].mark("true").heights) for still in stills}) >= 15
    assert all(sum(each) == 1 for each in tour(analysis.scene.count, 9))


@pytest.mark.parametrize("kind", ["png", "svg", "pdf", "tex"])
@pytest.mark.parametrize("eta", ["1:1:0", "4:3:2:1"])
def test_every_picture_is_written(tmp_path, kind, eta):
    scene = ClassScene().changed(eta=eta, loss="crammer_singer", link="softmax")
    page = parse_page({"style": "paper", "size": "85mm", "dpi": 40}, 3)
    figure_of(scene).save(path := tmp_path / f"a.{kind}", page, Progress())
    assert path.stat().st_size > 3000
    if kind == "tex":
        assert "xticklabels={{A},{B},{C}" in path.read_text() and "$C$" not in path.read_text()


@pytest.mark.parametrize(
    ("x", "y", "eta"),
    [
        (0.503, 0.285, "1:1:1"),
        (0.5, 2, "1:0:0"),
        (0.004, 0.003, "0:1:0"),
        (0.3, -0.05, "0:7:3"),
        (0.3, 0.006, "0:7:3"),
        (0.745, 0.435, "1:0:1"),
        (*np.array([0.501, 0.298, 0.201]) @ CORNERS, "5:3:2"),
    ],
)
def test_a_drag_snaps(x, y, eta):
    dragged = ETA.to_point(ClassScene(), x, y, plots_of()[0].view)
    assert dragged == ClassScene().changed(eta=eta)


@pytest.mark.parametrize(
    ("before", "after"),
    [("7:2:1", "510:327:163"), ("1:1:1:1", "153:49:49:49"), ("2:1:0", "51:49:0")],
)
def test_a_slider_rounds_the_other_classes_unless_that_breaks_a_tie(before, after):
    scene = ClassScene().changed(eta=before)
    assert scene.with_rounded_share(0, Fraction("0.51")) == scene.changed(eta=after)


def test_a_slider_keeps_a_rare_class_from_vanishing():
    assert ClassScene().changed(eta="1:1:1e-9").with_rounded_share(0, Fraction("0.3")).eta[2] > 0
