"""The user's own lesson is changed in the window and in an editor, and is presented."""

import tomllib

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox, QWidget

from helpers.driver import CONTROL, text_of
from scoreviz.gui.lessons.step_dialog import StepDialog

Key = Qt.Key
BOTH = CONTROL | Qt.KeyboardModifier.ShiftModifier
HEAD = '# My deck\nformat = 3\ntitle = "Week 3"\n\n'
ONE = '# Go slowly\n[[step]]\ntitle = "One"  # short\ntext = "Look."\nscene = { eta = 0.90 }\n\n'
TWO = '[[step]]\ntitle = "Two"\nquestion = "Where?"\nanswer = "score"\n'


@pytest.fixture
def deck(app, tmp_path):
    (path := tmp_path / "deck.toml").write_text(HEAD + ONE + TWO)
    app.drop(path)
    wait_for(app, "One")
    return path


def wait_for(app, title):
    lessons = app.window.lessons
    app.wait(lambda: lessons.step and lessons.step.title == title and not lessons.reader.busy)


def save(app, title):
    app.type("step_title", title)
    app.wait(lambda: not app.window.findChild(StepDialog))
    wait_for(app, title)
    app.window.activateWindow()
    app.wait(app.window.isActiveWindow)


def test_editing_a_step_changes_only_what_was_edited(app, deck):
    app.press(Key.Key_E, BOTH)
    assert app["step_text"].toPlainText() == "Look."
    save(app, "First")
    assert deck.read_text() == HEAD + ONE.replace("One", "First") + TWO
    assert "First" in text_of(app["lesson"])
    app.choose("loss", "hinge")
    app.menu("edit_step")
    app.choose("step_plots", "screen")
    save(app, "Hinge")
    first, second = tomllib.loads(deck.read_text())["step"]
    assert first["scene"]["loss"] == "hinge" and second["answer"] == "score"


def test_a_step_moves_with_its_comments(app, deck):
    assert not app.window.findChild(QAction, "step_earlier").isEnabled()
    app.press(Key.Key_PageDown, BOTH)
    app.wait(lambda: app.window.lessons.index == 1)
    assert deck.read_text() == f"{HEAD}{TWO}\n{ONE[:-1]}"
    app.menu("step_earlier")
    app.wait(lambda: app.window.lessons.index == 0)
    assert deck.read_text() == HEAD + ONE + TWO and app.window.lessons.step.title == "One"


def test_deleting_asks_first(app, deck):
    app.menu("delete_step")
    QTest.keyClick(app.dialog(QMessageBox), Key.Key_Return)
    assert deck.read_text() == HEAD + ONE + TWO
    app.menu("delete_step")
    app.click(app.dialog(QMessageBox).findChild(QWidget, "confirm"))
    wait_for(app, "Two")
    assert deck.read_text() == HEAD + TWO
    assert not app.window.findChild(QAction, "delete_step").isEnabled()  # a lesson needs a step


def test_an_edit_that_clashes_with_an_editor_loses_neither_text(app, deck):
    app.menu("edit_step")
    deck.write_text(theirs := HEAD + ONE.replace("Look.", "Theirs.") + TWO)
    QTest.keyClicks(app["step_text"], "Mine. ")
    app.click("confirm_step")
    app.wait(lambda: "changed elsewhere" in text_of(app.dialog(StepDialog)))
    assert deck.read_text() == theirs and app["step_text"].toPlainText() == "Mine. Look."


def test_changes_in_an_editor_are_shown_and_a_broken_file_is_survived(app, deck):
    deck.write_text(HEAD + "[[step]\n")
    app.wait(lambda: "not valid TOML" in app.text)
    assert "Look." in app.text
    (new := deck.with_name("new")).write_text(HEAD + TWO + ONE.replace("0.90", "0.2"))
    new.replace(deck)
    app.wait(lambda: float(app.scene.eta) == 0.2)
    assert app.window.lessons.index == 1 and "not valid TOML" not in app.text


def test_a_step_of_text_alone_takes_the_place_of_the_plots(app, deck):
    app.menu("add_step")
    QTest.keyClicks(app["step_text"], "Only words.")
    app.choose("step_plots", "none")
    save(app, "Summary")
    assert "Only words." in text_of(app["step_page"]) and not app.plot("risk").isVisible()
    assert app.text.count("Only words.") == 1
    app.press(Key.Key_F5)
    assert app["step_page"].isVisible() and not app["lesson"].isVisible()
    app.press(Key.Key_PageUp)
    assert app.plot("risk").isVisible() and not app["step_page"].isVisible()


def test_a_short_step_gives_its_room_to_the_plots_while_presenting(app, deck):
    app.press(Key.Key_F5)
    app.wait(lambda: app.window.workspace.plots.width() == app.window.width())
    assert text_of(app["step_caption"]) == "One\nLook."
    app.press(Key.Key_PageDown)  # a question needs the panel
    assert app["lesson"].isVisible() and not app["step_caption"].isVisible()
    app.press(Key.Key_PageUp)
    app.press(Key.Key_Escape)
    assert app["lesson"].isVisible() and not app["step_caption"].isVisible()
