"""Lessons, in the real window."""

import csv
import re
import subprocess
import sys
from base64 import b64decode

import pytest
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QAction, QImage, QPixmap, QRegion, QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox, QProgressDialog, QPushButton, QWidget

from helpers import DATA
from helpers.driver import text_of
from scoreviz.app.workspaces import WORKSPACES
from scoreviz.gui.lessons.prose_view import ProseView
from scoreviz.gui.lessons.step_dialog import StepDialog
from scoreviz.gui.widgets.labels import CodeLine
from scoreviz.lessons.reader import open_lesson
from scoreviz.lessons.shipped import MISTAKES
from scoreviz.notation.prose import Markup

OWN = DATA / "format-1.toml"
Key = Qt.Key


def said(app):
    return text_of(app["lesson"])


def place(app):
    app.wait(lambda: not app.window.lessons.reader.busy)
    return said(app).splitlines()[0]


def open_own(app, path=DATA / "format-2.toml"):
    app.drop(path)
    app.wait(lambda: app.window.lessons.lesson and app.scene == app.store.scene)


def test_start_up_builds_and_imports_no_lesson(app):
    assert app.window.findChild(QWidget, "lesson") is None
    code = "import sys, scoreviz.gui.shell.window; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert "scoreviz.lessons" not in loaded.stdout and "markdown_it" not in loaded.stdout


def test_the_first_step_shows_only_points_and_closing_brings_all_back(app):
    app.menu("lesson_1")
    app.wait(lambda: app.store.result.trained)
    assert [mark.key for mark in app.plot("probability").content.marks] == ["points"]
    for name in ("edit_step", "step_later", "delete_step"):  # a shipped lesson cannot be changed
        assert not app.window.findChild(QAction, name).isEnabled()
    assert not any(word in app.text for word in ("η", "Trained", "Read with", "t*", "Your turn"))
    app.click("show_answer")
    assert "true η(x): drag it" in app.labels("probability")
    app["lesson_dock"].close()
    assert not [
        word for word in ("Trained with", "Read with", "error rate") if word not in app.text
    ]
    assert app["train_plots_fold"].isVisible() and len(app.scene.shown) == 4


def test_a_wrong_try_gives_nothing_away(app):
    app.menu("lesson_3")
    app.window.lessons.go_to(2)
    app.menu("toggle_derivation")
    app["lesson_dock"].raise_()
    for entry, reply in (
        ("", "No answer yet"),
        ("what", "Not understood"),
        ("1.386", "That is the logistic minimizer."),
        ("7", "Solve $"),
    ):
        app.type("answer", entry)
        assert reply in said(app) and "0.693" not in app.text + str(app.labels("risk"))
        assert ("0 of 1 at first try" in said(app)) == entry[:1].isdigit()
    app.click("show_answer")
    assert "log 2 = 0.693" in said(app) and not app["answer"].isVisible()


def test_hints_come_one_by_one(app):
    open_own(app)
    for entry, hint in (("5", "First hint."), ("6", "Second hint."), ("7", "Second hint.")):
        app.type("answer", entry)
        assert hint in said(app)


def test_a_choice_is_marked_by_a_click_on_its_text(app):
    app.menu("lesson_3")
    app.click(app["choice_2"].label)
    app.click(app["choice_0"].label)
    marked = [app[f"choice_{k}"].outcome for k in range(3)]
    assert marked == ["right at first try", None, "not right yet"]


def test_a_task_counts_only_a_move_in_its_own_scene(app):
    app.menu("lesson_5")
    app.click("lesson_next")
    app.click("check_answer")
    assert "Nothing has moved" in said(app)
    app.choose("loss", "probit")
    app.drag("recovery", (0.5, 0.5), (0.9, 0.5))
    assert "Now at η = 0.9" in said(app) and "Nothing has moved" not in said(app)
    app.click("check_answer")
    assert app.scene.loss.name == "exponential" and "at first try" not in said(app)
    app.click("show_answer")
    assert float(app.scene.eta) == pytest.approx(0.893, abs=1e-3)


def test_answers_survive_and_are_handed_in(open_window, tmp_path):
    app = open_window()
    app.menu("lesson_4")
    app.click("choice_0")
    app.click("lesson_next")
    app.type("eta", "1/2")
    app.click("check_answer")
    app.click("lesson_next")
    app.type("answer", "0")
    assert "2 of 3 at first try" in said(app)
    app.window.close()
    app = open_window()
    app.menu("lesson_4")
    assert "Not yet" in said(app) and app["choice_0"].outcome == "not right yet"
    for _ in range(3):
        app.click("lesson_next")
    assert "2 of 3 right at first try\n1 not right yet." in said(app)
    app.click("save_summary")
    assert "Type your name" in said(app)
    app.type("student_name", "<b>A student")
    app.pick_file(path := tmp_path / "mine.csv")
    app.wait(path.exists)
    rows = list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["student"], row["right"]) for row in rows] == [("<b>A student", k) for k in "011"]
    for key in (Key.Key_Return, Key.Key_Escape):
        app.click("start_again")
        box = app.dialog(QMessageBox)
        assert "your 3 answers" in box.text()
        QTest.keyClick(box, key)
        assert not box.isVisible() and app.window.lessons.record.attempted == 3
    app.menu("restart_lesson")
    app.click(app.dialog(QMessageBox).findChild(QWidget, "confirm"))
    assert place(app).endswith("1 of 3") and app["choice_0"].outcome is None


def test_two_windows_on_one_lesson_erase_nothing(open_window):
    first, second = open_window(), open_window()
    for app in (first, second):
        app.menu("lesson_4")
    first.click("choice_0")
    second.click("choice_2")
    first.click("choice_1")  # too late: the question is settled
    assert "Right." in said(first)
    for _ in range(2):
        first.click("lesson_next")
    first.type("answer", "0")
    second.menu("restart_lesson")
    assert "your 2 answers" in second.dialog(QMessageBox).text()
    third = open_window()
    third.menu("lesson_4")
    answers = third.window.lessons.record.answers.values()
    assert [each.tries for each in answers] == [("0", "2"), (), ("0",)]


def test_leaving_the_step_dialog_asks_before_discarding_text(app):
    for field in ("step_title", "step_text"):
        type_and_leave(app, field)


def type_and_leave(app, field):
    app.menu("add_step")
    QTest.keyClick(app[field], Key.Key_Escape)  # nothing is typed, so nothing is asked
    app.wait(lambda: not app.window.findChild(StepDialog))
    app.menu("add_step")
    dialog = app.dialog(StepDialog)
    QTest.keyClicks(app[field], "Mine")
    escape, cancel = lambda: QTest.keyClick(app[field], Key.Key_Escape), app["cancel_step"]
    for leave in (escape, dialog.close, lambda: app.click(cancel)):
        leave()
        QTest.keyClick(app.dialog(QMessageBox), Key.Key_Escape)
        assert dialog.isVisible()
        assert app["step_title"].text() + app["step_text"].toPlainText() == "Mine"
    escape()
    app.click(app.dialog(QMessageBox).findChild(QWidget, "confirm"))
    app.wait(lambda: not app.window.findChild(StepDialog))


def test_presenter_keys_work_while_a_question_is_open(app):
    app.menu("lesson_3")
    app.window.lessons.go_to(2)
    app.menu("present")
    app.press(Key.Key_Right)
    app.press(Key.Key_L)
    assert float(app.scene.eta) == 0.81 and app.scene.link.name != "matched"
    app.click("answer")
    app.press(Key.Key_Left)
    assert float(app.scene.eta) == 0.8
    app.type("answer", "log 4")
    app.press(Key.Key_R)
    assert "The answer is" in said(app)


@pytest.mark.parametrize("presenting", [False, True])
def test_page_up_undoes_page_down_across_lessons(app, presenting):
    app.menu("lesson_11")
    if presenting:
        app.menu("present")
    seen = []
    for _ in range(16):  # on through the check, and into a second round of practice
        seen.append((place(app), app.store.scene))
        app.press(Key.Key_PageDown)
    assert place(app) == "Practice · 3 of 8"
    for page in reversed(seen):
        app.press(Key.Key_PageUp)
        assert (place(app), app.store.scene) == page
    app.press(Key.Key_PageUp)
    app.press(Key.Key_PageDown)  # while the lesson before is still being read
    assert place(app) == seen[0][0]


def test_pages_turn_wherever_the_focus_is(app):
    app.menu("lesson_5")
    app.click("lesson_next")
    app.drag("recovery", (0.5, 0.5), (0.9, 0.5))
    app.plot("recovery").setFocus()
    app.press(Key.Key_PageDown)
    assert place(app).endswith("3 of 5")
    app["eta"].setFocus()
    app.press(Key.Key_PageUp)
    assert place(app).endswith("2 of 5")


def test_tab_runs_from_the_choices_to_the_buttons_below(app):
    app.menu("lesson_4")
    names = []
    for _ in range(6):
        names.append(QApplication.focusWidget().objectName())
        app.press(Key.Key_Tab)
    assert names == ["choice_0", "choice_1", "choice_2", "show_hint", "show_answer", "lesson_back"]


def test_the_tally_stays_on_one_line_in_the_smallest_window(app):
    app.menu("lesson_3")
    app.click("show_answer")
    app.window.resize(1, 1)
    app.wait(lambda: app.window.width() <= 1024)
    tally = app["lesson_tally"]
    assert tally.heightForWidth(tally.width()) < 1.5 * tally.fontMetrics().height()


def test_the_lesson_comes_back_with_a_page_turned_in_another_tab(app):
    app.menu("lesson_1")
    app.menu("present")
    for _ in range(2):
        app.press(Key.Key_PageDown)
    app.window.tabs.show_at(0)
    assert "waiting for you in the Train tab" in said(app)
    app.press(Key.Key_PageDown)
    assert "waiting" not in said(app) and place(app).endswith("4 of 7")


def test_a_file_of_ones_own_ends_the_lesson_on_checking(app):
    app.menu("lesson_11")
    app.drop(DATA / "scores/gb_exponential.csv")
    app.wait(lambda: "Miscalibrated" in app.text)
    assert not app["lesson"].isVisible() and len(app.scene.shown) == 3


def test_a_deck_is_built_from_every_workspace(app, tmp_path):
    scenes = []
    for index in range(len(app.window.tabs.entries)):
        app.window.tabs.show_at(index)
        if app.scene.kind == "check":
            app.drop(DATA / "scores/logreg.csv")
        scenes.append(app.store.scene)
        app.menu("add_step")
        app.click("confirm_step")
        assert "Give the step a title" in app.text
        if not index:  # afterwards it is remembered
            app.type("step_file", str(tmp_path / "deck"), enter=False)
        QTest.keyClicks(app["step_text"], r"At $\eta$")
        app.type("step_title", f"Slide {index}")
        app.wait(lambda: not app.window.findChild(QWidget, "step_title"))
        app.window.activateWindow()
    open_own(app, tmp_path / "deck.toml")
    for index, scene in enumerate(scenes[:-1]):
        assert app.store.scene == scene and f"Slide {index}\nAt $\\eta$" in said(app)
        app.click("lesson_next")
    app.wait(lambda: app.scene == app.store.scene and "Calibrated" in app.text)
    assert app.scene.source.path == tmp_path / "logreg.csv" and not app["lesson_next"].isEnabled()


def formula_boxes(view):
    """Where Qt puts the ink of each picture in the view's text."""
    document = QTextDocument(documentMargin=0, defaultFont=view.font())
    document.setHtml(view.text())
    document.setTextWidth(view.width())
    pictures = iter(re.findall(r'base64,([^"]+)', view.text()))
    for at in range(document.characterCount()):
        if document.characterAt(at) == "\ufffc":
            block = document.findBlock(at)
            corner = document.documentLayout().blockBoundingRect(block).topLeft()
            line = block.layout().lineForTextPosition(at := at - block.position())
            picture = QPixmap.fromImage(QImage.fromData(b64decode(next(pictures))))
            top = line.y() + (line.height() - picture.height()) / 2
            ink = QRectF(QRegion(picture.mask()).boundingRect())
            assert not ink.isEmpty()
            yield ink.translated(line.cursorToX(at)[0], top).translated(corner)


def test_a_power_in_plain_text_is_raised_and_html_is_not_read(qtbot):
    qtbot.addWidget(view := ProseView())
    view.show_text("e^{2t} <i>")
    assert "e<sup>2t</sup>" in view.text() and "&lt;i&gt;" in view.text()


@pytest.mark.parametrize("width", [90, 140, 200, 330])
def test_a_formula_stays_whole_and_inside_the_text(qtbot, width):
    qtbot.addWidget(view := ProseView())
    view.show_text(Markup(r"𝑡 is $a + b + c + d + e + f = \frac{1}{2}$, so $x$. And $y$ $z$."))
    view.setFixedWidth(width)
    view.show()
    view.resize(width, view.heightForWidth(width))
    boxes = list(formula_boxes(view))
    assert len(boxes) == 4 and all(view.rect().toRectF().contains(box) for box in boxes)
    assert not any(a.intersects(b) for a in boxes for b in boxes if a is not b)


def test_a_lecturers_file_stays_text(app):
    app.drop(OWN)
    app.wait(lambda: not app.scene.quick and app.window.lessons.lesson)
    assert "Is 1 < 2 & <i>this</i> still text?" in text_of(app["lesson"])
    assert "A <b>lecturer's</b> lesson" in text_of(app["lesson"])
    assert app.window.lessons.stage.spotlight.target is app.plot("psi")
    app.type("answer", "0.8")
    assert "It is 2η − 1." in text_of(app["lesson"])


def test_the_open_lesson_is_exported_unless_that_is_cancelled(app, tmp_path):
    deck = 'format = 3\ntitle = "Deck"\n[[step]]\ntitle = "First"\nscene.plots = ["loss"]'
    (tmp_path / "deck.toml").write_text(deck)
    app.drop(tmp_path / "deck.toml")
    assert place(app) == "Deck · 1 of 1"
    app.menu("lesson_pdf")
    app.pick_file(tmp_path / "cancelled.pdf")
    app.click(app.dialog(QProgressDialog).findChild(QPushButton))
    app.wait(lambda: not app.window.findChild(QProgressDialog))
    app.menu("lesson_html")
    app.pick_file(tmp_path / "deck.html")
    app.wait(lambda: not app.window.findChild(QProgressDialog))
    assert ">First</h2>" in (tmp_path / "deck.html").read_text("utf-8")
    assert not (tmp_path / "cancelled.pdf").exists()


def test_a_broken_lesson_in_the_window(app, tmp_path):
    (tmp_path / "bad.toml").write_text('format = 1\ntitle = "x"\n[[step]]\ntext = "y"')
    app.menu("open_lesson")
    app.pick_file(tmp_path / "bad.toml")
    assert app.dialog(QMessageBox).text().endswith("bad.toml: step 1: 'title' is missing.")


def test_each_real_mistake_is_one_click(app):
    numbers = "0.634", "0.900", "2.091", "0.622", "0.497", "0.601", "No link", "1.00e−17"
    steps = open_lesson(MISTAKES, WORKSPACES, solve=False).steps
    for number, (shown, step) in enumerate(zip(numbers, steps, strict=False), start=1):
        app.menu(f"mistake_{number}")
        if not app["status_more"].isChecked():
            app.click("status_more")
        assert shown in app.status, step.title
        app.click(app["lesson"].findChild(CodeLine).copy_button)
        assert QApplication.clipboard().text() == step.code
