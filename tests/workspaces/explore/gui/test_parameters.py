"""Sliders for a typed loss's free parameters."""

import math

from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from pytest import approx

from helpers.driver import LEFT


def test_a_drag_shows_a_draft_and_then_verified_figures(open_window):
    app = open_window(formula="exp(-a*t)")
    slider, seen = app["loss_a_slider"], []
    app.store.drafted.connect(lambda: seen.append((app.status, app.labels("risk"))))
    QTest.mousePress(slider, LEFT, pos=slider.rect().center())
    QTest.mouseMove(slider, slider.rect().center() + QPoint(20, 0))
    QTest.mouseRelease(slider, LEFT, pos=slider.rect().center() + QPoint(20, 0))
    assert seen and all("not verified" in status and "✓" not in status for status, _ in seen)
    assert not any("t*" in label for _, labels in seen for label in labels)
    a = app["loss_a"].value()
    app.wait(lambda: "Link matches" in app.status)
    assert a > 2 and app.store.result.minimizer.score == approx(math.log(3) / (2 * a))
    app.menu("undo")
    app.wait(lambda: "0.549" in app.status and "Link matches" in app.status)


def test_a_typed_value_widens_the_slider_and_another_formula_replaces_it(open_window):
    app = open_window(formula="exp(-a*t)")
    app.type("loss_a", "20")
    app.wait(lambda: app.store.result.minimizer.score == approx(math.log(3) / 40))
    assert app["loss_a_slider"].value() < app["loss_a_slider"].maximum()
    app.type("formula", "max(0, b - t)")
    app.wait(lambda: "No link" in app.status)
    assert app["loss_b"].value() == 1 and "loss_a" not in [
        each.objectName()
        for each in app["controls_dock"].findChildren(type(app["loss_b"]))
        if each.isVisible()
    ]
