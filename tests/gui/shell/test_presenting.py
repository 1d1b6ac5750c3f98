"""Presenting: the layout on a 1280×720 projector, and the keys."""

import math

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QScrollBar

from helpers.driver import CONTROL, text_of
from helpers.scores import SCORES
from scoreviz.model.multiclass.scene import ClassScene
from scoreviz.workspaces.explore.gui.pair_table import PairTable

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


def enter(app, key, text):
    """Type through whichever widget has the focus, so that a shortcut could take any key."""
    app.press(key)
    for letter in text:
        QTest.keyClicks(QApplication.focusWidget(), letter)
    app.press(Qt.Key.Key_Return)
    app.wait(lambda: "Working…" not in app.text and app.scene == app.store.scene)


def test_eta_a_loss_and_a_link_can_be_typed(app):
    app.press(Qt.Key.Key_F5)
    enter(app, Qt.Key.Key_E, "9/10")
    enter(app, Qt.Key.Key_F, "Expon")
    enter(app, Qt.Key.Key_Q, "logistic")
    assert app.store.result.probability == pytest.approx(3 / 4)  # σ(½ log 9)
    enter(app, Qt.Key.Key_F, "max(0, 1 - t)^2")  # M, 0, 1, 2 and Space are all shortcuts
    assert app.store.result.probability == pytest.approx(1 / (1 + math.exp(-0.8)))
    assert (app.scene.link.name, app.scene.enlarged) == ("logistic", None)
    enter(app, Qt.Key.Key_Q, "0.5 + 0.5*tanh(t)")
    assert app.store.result.probability == pytest.approx(0.5 + 0.5 * math.tanh(0.8))
    enter(app, Qt.Key.Key_F, "focal:gamma=3")
    app.press(Qt.Key.Key_M)
    assert (str(app.scene.loss), app.scene.link.name) == ("focal:gamma=3", "matched")


def test_a_refused_entry_says_why_and_stays_to_be_corrected(app):
    app.press(Qt.Key.Key_F5)
    before = app.scene
    for key, text, cause in [
        (Qt.Key.Key_E, "3/2", "between 0 and 1"),
        (Qt.Key.Key_F, "hnige", "Did you mean 'hinge'"),
        (Qt.Key.Key_F, "squ", "Type more of the name"),
        (Qt.Key.Key_F, "exp(-t", "Expected ')'"),
        (Qt.Key.Key_Q, "sigmoid", "has no link"),
    ]:
        enter(app, key, text)
        app.press(Qt.Key.Key_Down)
        assert cause in app.text and app["presenter_entry"].text() == text
        app.press(Qt.Key.Key_Escape)
        assert app.store.scene == before and app.window.presentation.active
        assert not app["presenter_entry"].isVisible()


def test_three_classes_take_typed_values_and_drop_their_prompt(open_window):
    app = open_window(showing=ClassScene())
    assert any("drag it" in label for label in app.labels("simplex"))
    app.press(Qt.Key.Key_F5)
    app.wait(lambda: not any("drag it" in label for label in app.labels("simplex")))
    enter(app, Qt.Key.Key_E, "1:1:2")
    enter(app, Qt.Key.Key_F, "foc")
    assert (app.scene.eta, app.scene.loss.name) == ((0.25, 0.25, 0.5), "focal")


def test_numbers_keep_their_meaning_and_train_drops_its_prompt(open_window):
    app = open_window(eta="3/4", loss="exponential")
    app.press(Qt.Key.Key_F5)
    assert "½ log 3" in app.status
    app.press(Qt.Key.Key_F2)
    app.wait(lambda: app.store.complete)
    assert "mean error" in text_of(app["train_status"])
    assert not any("drag it" in label for label in app.labels("probability"))
    app.press(Qt.Key.Key_Escape)
    app.wait(lambda: any("drag it" in label for label in app.labels("probability")))


def test_escape_closes_the_table_first(app):
    app.press(Qt.Key.Key_F5)
    app.press(Qt.Key.Key_T, CONTROL)
    table = app.dialog(PairTable)
    app.press(Qt.Key.Key_Escape)
    assert not table.isVisible() and app.window.presentation.active
    app.wait(app.window.isActiveWindow)
    app.press(Qt.Key.Key_Escape)
    assert not app.window.presentation.active
