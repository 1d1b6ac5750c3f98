"""A 1280×720 projector."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QScrollBar

from helpers.driver import text_of
from helpers.scores import SCORES

WIDTH, HEIGHT = 1280, 720


def project(app):
    """The test screen has another size, so the window is given the projector's."""
    app.press(Qt.Key.Key_F5)
    QApplication.processEvents()
    app.window.resize(WIDTH, HEIGHT)
    app.wait(lambda: app.window.height() == HEIGHT)
    app.qtbot.wait(50)
    assert app.window.presentation.scale == pytest.approx(4 / 3)


def assert_fills(app, share):
    for _ in range(3):
        QApplication.processEvents()
    assert not any(bar.isVisible() for bar in app.window.findChildren(QScrollBar))
    for name in app.scene.shown:
        assert (
            app.plot(name).axes.height() >= share * HEIGHT and app.plot(name).canvas_style.em >= 17
        )


@pytest.mark.parametrize("options", [{"loss": "exponential"}, {"loss": "dwd", "weight": 3}])
def test_the_explorer(open_window, options):
    app = open_window(link="logistic", **options)
    project(app)
    assert_fills(app, 0.25)
    app.press(Qt.Key.Key_2)
    assert_fills(app, 0.6)
    assert "logistic link" in text_of(app["footer"])
    app.wait(lambda: all(each.pictures for each in app["footer"].formulas))
    assert app.window.size().toTuple() == (WIDTH, HEIGHT)


def test_the_check(app):
    app.drop(SCORES / "logreg.csv")
    app.wait(lambda: "4,000" in app.text)
    project(app)
    assert_fills(app, 0.25)
    app.press(Qt.Key.Key_1)
    assert_fills(app, 0.6)


def test_train(app):
    app.press(Qt.Key.Key_F2)
    app.wait(lambda: app.store.complete)
    project(app)
    assert_fills(app, 0.25)
    for key in (Qt.Key.Key_2, Qt.Key.Key_BracketLeft, Qt.Key.Key_M, Qt.Key.Key_Home):
        app.press(key)
    app.wait(lambda: app.store.complete)
    assert (app.scene.points, app.scene.link.name, app.scene.step) == (100, "matched", 0)
    assert_fills(app, 0.6)
    assert "exponential loss" in text_of(app["train_footer"])
    app.wait(lambda: app["train_footer"].formulas[0].pictures)
    assert app.window.size().toTuple() == (WIDTH, HEIGHT)


def test_three_classes(app):
    for _ in range(2):
        app.press(Qt.Key.Key_F2)
    project(app)
    assert_fills(app, 0.25)
    for key in (Qt.Key.Key_1, Qt.Key.Key_Home, Qt.Key.Key_Right, Qt.Key.Key_Down, Qt.Key.Key_M):
        app.press(key)
    a, b, c = app.scene.eta
    assert b < a < c and (app.scene.loss.name, app.scene.link.name) == ("one_vs_rest", "matched")
    assert_fills(app, 0.6)
    assert "matching link" in text_of(app["classes_footer"])
    app.wait(lambda: app["classes_footer"].formulas[0].pictures)
    assert app.window.size().toTuple() == (WIDTH, HEIGHT)


def test_the_keys_follow_to_each_next_workspace(app):
    app.press(Qt.Key.Key_F5)
    assert "F2" in app.text and "lesson" not in app.window.presentation.hints.text()
    for presses in (1, 1, 2):  # Train, Three classes, and past the check to Explore
        for _ in range(presses):
            app.press(Qt.Key.Key_F2)
        app.press(Qt.Key.Key_1)
        assert app.store.scene.enlarged == app.store.scene.plots[0]
