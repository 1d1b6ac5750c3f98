"""Dragging the minimizer's dot sets η, and the pointer says so."""

import math
from fractions import Fraction

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from helpers.driver import LEFT


@pytest.fixture
def app(open_window):
    return open_window(loss="exponential", eta="3/4", plots=["risk", "loss"])


def dot(app, plot, key):
    return app.plot(plot).content.mark(key)[2:4]


def test_the_dot_sets_eta_to_where_its_score_is_best_and_the_probe_starts_elsewhere(app):
    for plot, key, sign in [("risk", "best", 1), ("loss", "positive", 1), ("loss", "negative", -1)]:
        app.drag(plot, dot(app, plot, key), (0, 1), (-sign * math.log(2), 1))
        assert float(app.scene.eta) == pytest.approx(1 / 5, abs=0.006)
        assert app.scene.probe is None
        app.store.undo()
        assert app.scene.eta == Fraction(3, 4)
    app.drag("risk", dot(app, "risk", "best"))  # a mere click changes nothing
    assert (app.scene.eta, app.scene.probe) == (Fraction(3, 4), None)
    app.drag("risk", (-1, 1), (-1.5, 1))
    assert (app.scene.eta, app.scene.probe) == (Fraction(3, 4), pytest.approx(-1.5, abs=0.02))


def test_the_dot_does_not_run_away_when_the_view_widens(app):
    plot = app.plot("risk")
    app.drag("risk", dot(app, "risk", "best"), *[(3.7 + k / 100, 0.5) for k in range(6)])
    assert plot.content.view.right > 5
    assert app.store.result.minimizer.score == pytest.approx(3.75, abs=0.04)


def test_without_a_link_the_dot_follows_the_least_risk(app):
    app.store.edit(loss="hinge")  # its least risk is 2 min(η, 1 − η), at the sign of η − ½
    app.drag("risk", dot(app, "risk", "best"), (-1, 0.8))
    assert float(app.scene.eta) == pytest.approx(0.4, abs=0.011)


def test_the_pointer_is_a_hand_on_what_can_be_dragged(app):
    app.store.edit(plots=["risk", "link", "minimizer"])
    for name, key in (("risk", "best"), ("link", "true"), ("minimizer", "best")):
        plot = app.plot(name)
        port, spot = plot.viewport(), plot.to_screen(*dot(app, name, key)).toPoint()
        QTest.mouseMove(port, spot / 2)
        assert port.cursor().shape() == Qt.CursorShape.CrossCursor
        QTest.mouseMove(port, spot)
        assert port.cursor().shape() == Qt.CursorShape.OpenHandCursor
        QTest.mousePress(port, LEFT, pos=spot)
        assert port.cursor().shape() == Qt.CursorShape.ClosedHandCursor
        QTest.mouseRelease(port, LEFT, pos=spot)
