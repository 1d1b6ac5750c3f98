"""pyqtgraph's own items draw the plots."""

import numpy as np
import pyqtgraph as pg
import pytest
from pyqtgraph.exporters import ImageExporter
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from pytest import approx

from helpers.driver import LEFT
from scoreviz.core.progress import Progress
from scoreviz.core.view import View
from scoreviz.plotting.export.figure_spec import Animation, AnimationFrame, FigureSpec
from scoreviz.plotting.export.page import parse_page
from scoreviz.plotting.layout.frame import arrange
from scoreviz.plotting.markers import curve_name
from scoreviz.plotting.marks import Area, Arrows, Curve, Label, Plot, Role, Scatter
from scoreviz.workspaces.multiclass.plots.common import bars


@pytest.fixture
def app(open_window):
    return open_window(loss="exponential", link="logistic", eta=0.75)


def curves(plot):
    items = plot.box.allChildren()
    return {i.name(): i for i in items if isinstance(i, pg.PlotCurveItem) and i.isVisible()}


def main_curve(plot):
    marks = plot.content.marks
    return curves(plot)[next(m.key for m in marks if isinstance(m, Curve) and m.role is Role.MAIN)]


def is_blue(image, spot):
    colour = QColor(image.pixelColor(spot.toPoint()))
    return colour.blue() > colour.red() + 60


def test_curve_items_hold_the_data_and_are_updated_in_place(app):
    plot = app.plot("risk")
    item, everything = main_curve(plot), set(plot.scene().items())
    for eta in (0.75, 0.7):
        app.type("eta", str(eta))
        app.wait(lambda eta=eta: app["eta"].value() == eta and main_curve(plot) is item)
        QApplication.processEvents()
        t, risk = item.getData()
        seen = risk < plot.content.view.top
        assert seen.sum() > 50
        assert risk[seen] == approx((eta * np.exp(-t) + (1 - eta) * np.exp(t))[seen])
    assert everything <= set(plot.scene().items())
    assert np.ravel(plot.box.viewRange()) == approx(plot.content.view)


@pytest.mark.parametrize(
    ("name", "x", "y"),
    [("risk", -0.5, 0.75 * np.exp(0.5) + 0.25 * np.exp(-0.5)), ("link", 1, 1 / (1 + np.exp(-2)))],
)
def test_pyqtgraphs_exporter_sees_the_curves(app, name, x, y):
    plot = app.plot(name)
    image = ImageExporter(plot.scene()).export(toBytes=True)
    assert is_blue(image, plot.to_screen(x, y))
    assert not is_blue(image, plot.to_screen(x, y / 2))


@pytest.mark.parametrize("size", [1e-3, 1e-40])
def test_an_extreme_zoom_is_drawn_and_can_be_zoomed_further(app, size):
    plot, view = app.plot("recovery"), View(0, size, 0, size)
    app.store.replace(app.scene.zoomed("recovery", view))
    app.wait(lambda: plot.content.view == view)
    assert is_blue(plot.grab().toImage(), plot.to_screen(size / 3, size / 3))
    app.scroll("recovery", size / 2, size / 2, 1)
    edges = np.array(app.scene.view_of("recovery")) / size
    assert edges == approx([0.075, 0.925, 0.075, 0.925])


def test_a_probability_axis_cannot_be_panned_or_zoomed_past_0_and_1(app):
    app.scroll("recovery", 0.3, 0.5, -3)
    assert app.scene.view_of("recovery")[:2] == (0, 1)
    app.scroll("recovery", 0.5, 0.5, 1)
    app.drag("recovery", (0.2, 0.5), (0.8, 0.5), button=Qt.MouseButton.RightButton)
    assert app.scene.view_of("recovery")[:2] == approx((0, 0.85))


def test_partial_repaints_leave_no_trace(app):
    plot = app.plot("link")

    def on_screen():
        for _ in range(3):
            QApplication.processEvents()
        return app.window.screen().grabWindow(app.window.winId()).toImage()

    app.drag("recovery", (0.3, 0.5), (0.4, 0.5), (0.9, 0.5))
    app.wait(lambda: float(app.scene.eta) == approx(0.9, abs=0.01))
    area = plot.rect().translated(plot.mapTo(app.window, QPoint()))
    patched = on_screen().copy(area)
    plot.viewport().update()
    assert on_screen().copy(area) == patched


def test_dragging_a_slider_until_no_arrow_is_left(app):
    bar = app["workspace"]
    QTest.mouseClick(bar, LEFT, pos=bar.tabRect(2).center())
    app.store.replace(app.scene.changed(eta=[3, 1], loss="crammer_singer", link="softmax"))
    QApplication.processEvents()
    slider, counts = app["classes_eta_A_slider"], set()
    start = QPoint(slider.width() * 3 // 4, slider.height() // 2)
    QTest.mousePress(slider, LEFT, pos=start)
    for x in (*range(start.x(), -20, -20), slider.width() // 2, slider.width() + 20):
        QTest.mouseMove(slider, QPoint(x, start.y()))
        QApplication.processEvents()
        counts |= {len(m.x) for m in app.plot("simplex").content.moving if isinstance(m, Arrows)}
    QTest.mouseRelease(slider, LEFT, pos=start)
    assert 0 in counts and len(counts) > 1


def plot_of(values, log_y=False):
    """Return a plot with one mark of each kind that holds arrays."""
    values = np.array(values, float)
    marks = (
        Curve("curve", Role.MAIN, values, values),
        Area("area", Role.FLIP, values, values),
        bars("bars", Role.MAIN_BAR, values, values, (-0.1, 0.1), "bars"),
        Scatter("dots", Role.SAMPLE, values, values),
        Arrows("arrows", Role.ARROW, values, values, values, values),
        curve_name("curve", Role.MAIN, (0.5, 0.5), "no curve to name"),
        Label("note", Role.MAIN, 0.5, 0.5, "note"),
    )
    return Plot("x", "y", View(0, 1, 0.1, 1), (), marks, log_y=log_y, name="empty", title="Title")


@pytest.mark.parametrize("log_y", [False, True])
def test_empty_marks_draw_nothing_in_the_window(app, log_y):
    canvas = app.plot("risk")
    for values in ([0.2, 0.8], []):
        plot, style = plot_of(values, log_y), canvas.canvas_style
        frame = arrange(plot, canvas.width() / style.em, canvas.height() / style.em, style.measure)
        canvas.show_plot(plot, style, frame)
        QTest.mouseMove(canvas.viewport(), canvas.to_screen(0.2, 0.2).toPoint())
        assert is_blue(canvas.grab().toImage(), canvas.to_screen(0.2, 0.15)) == bool(values)
    assert app.labels("risk") == ["note"] and canvas.hovered is None


@pytest.mark.parametrize("kind", ["png", "svg", "pdf", "tex", "csv", "gif"])
def test_empty_marks_are_exported(kind, tmp_path):
    plots, path = [plot_of([]), plot_of([], log_y=True)], tmp_path / f"empty.{kind}"
    animation = Animation("Animation", lambda: [AnimationFrame(plots, "", 100)])
    FigureSpec(plots, "", animation=animation).save(path, parse_page({"dpi": 50}, 2), Progress())
    start = {
        "png": b"PNG",
        "svg": b"xml",
        "pdf": b"PDF",
        "tex": b"%",
        "csv": b"plot",
        "gif": b"GIF",
    }
    assert start[kind] in path.read_bytes()[:10]
    if kind == "csv":
        assert len(path.read_bytes().splitlines()) == 1
