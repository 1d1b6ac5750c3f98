"""Hints, keys, ticks, the recap and the hand-in file, and how presenting keeps apart from them."""

import csv

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QLabel

from helpers.driver import text_of
from scoreviz.gui.widgets.typeset import FormulaView
from scoreviz.lessons.shipped import course_titles

Key = Qt.Key


def said(app):
    return text_of(app["lesson"])


def open_at(app, number, step):
    app.menu(f"lesson_{number}")
    for _ in range(step - 1):
        app.click("lesson_next")
    app.wait(lambda: app.scene == app.store.scene and not app.store.worker.busy)


def action(app, name):
    app.window.lessons_menu.aboutToShow.emit()
    return app.window.findChild(QAction, name)


def test_a_hint_costs_no_try(app):
    open_at(app, 3, 3)
    for hint in ("multiply by", "Solve $"):
        app.click("show_hint")
        assert hint in said(app) and "first try" not in said(app)
    assert not app["show_hint"].isVisible()
    app.type("answer", "log 2")
    assert "1 of 1 at first try" in said(app) and "Solve $" not in said(app)


def test_a_letter_picks_its_choice(app):
    app.menu("lesson_4")
    for key in (Key.Key_D, Key.Key_B, Key.Key_C, Key.Key_A):  # there is no D, and A comes too late
        app.press(key)
    assert app.window.lessons.record.answers[0].tries == ("1", "2")


def test_a_task_is_done_with_the_arrow_keys_and_enter(app):
    do_task_by_keys(app, 1, 5, Key.Key_Right)
    for number, step in ((2, 7), (4, 2), (8, 4)):
        do_task_by_keys(app, number, step, Key.Key_Left)


def do_task_by_keys(app, number, step, key):
    open_at(app, number, step)
    task = app.window.lessons.lesson.steps[step - 1].question
    app.press(key)
    app.press(Key.Key_Return)
    assert "Not yet" in said(app)
    short = 1.3 * task.tolerance * (1 if key == Key.Key_Left else -1)  # spares a hundred presses
    app.store.replace(task.scene_at(repr(task.targets[0] + short)))
    assert not task.check(task.entry_in(app.store.scene)).right
    for _ in range(400):
        if task.check(task.entry_in(app.store.scene)).right:
            break
        app.press(key)
    app.press(Key.Key_Return)
    assert "Right." in said(app) and QApplication.focusWidget() is app["lesson_next"]


def test_ticks_continue_and_one_file_for_the_course(open_window, tmp_path):
    app = open_window()
    assert not action(app, "continue_course").isVisible()
    open_at(app, 4, 2)
    app.click("show_answer")
    app.window.close()
    app = open_window()
    app.menu("continue_course")
    assert "2 of 3" in said(app) and action(app, "lesson_4").icon().isNull()
    app.click("lesson_back")
    app.click("choice_2")
    for _ in range(2):
        app.click("lesson_next")
    app.type("answer", "zero")
    app.click("lesson_next")
    assert "Recap" in said(app) and "classification-calibrated" in said(app)
    ticked = [k for k in range(1, 12) if not action(app, f"lesson_{k}").icon().isNull()]
    assert ticked == [4] and "lesson 5, page 1" in action(app, "continue_course").text()
    app.type("student_name", "A student", enter=False)
    app.click("save_course")
    app.pick_file(path := tmp_path / "all.csv")
    app.wait(path.exists)
    rows = list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))
    assert [*dict.fromkeys(row["lesson"] for row in rows)] == [*course_titles().values()]
    results = [row["result"] for row in rows if row["result"] != "not tried"]
    assert results == ["right at first try", "answer shown", "right at first try"]


def test_a_lesson_waits_while_another_tab_is_showing(app):
    app.menu("lesson_4")
    app.window.tabs.show_at(1)
    assert "waiting for you in the Explore tab" in said(app) and not app["choice_0"].isVisible()
    app.click("return_to_lesson")
    assert app.scene.kind == "explore" and app["choice_0"].isVisible()


def test_a_step_opens_the_derivation_once_it_is_answered(app):
    app.menu("present")  # leaving this restores a layout from before the lesson
    open_at(app, 3, 7)
    app.menu("present")
    assert not app["derivation_dock"].isVisible()
    app.click("choice_2")
    assert "matching link" in text_of(app["derivation_dock"]).lower()
    assert not app["derivation_dock"].visibleRegion().isEmpty()
    assert not app["lesson"].visibleRegion().isEmpty()
    app.click("lesson_next")
    assert not app["derivation_dock"].isVisible()


def test_a_step_opens_the_derivation_at_the_section_that_it_names(app):
    open_at(app, 5, 3)
    app.click("show_answer")
    labels = app["derivation_dock"].findChildren(QLabel)
    (heading,) = (each for each in labels if each.text().endswith("Chosen link"))
    section = heading.parentWidget()
    app.wait(lambda: section.findChild(FormulaView).pictures)
    app.wait(lambda: section.visibleRegion().boundingRect().height() >= section.height() - 1)
    assert "Make a loss" in said(app)  # the banner now offers it


def test_a_presentation_starts_blank_and_saves_nothing(open_window):
    app = open_window()
    app.menu("lesson_4")
    app.click("choice_2")
    for _ in range(2):  # the rehearsal, and then the lecture
        app.menu("present")
        for key in (Key.Key_PageDown, Key.Key_PageUp):
            assert app["show_answer"].isVisible()
            app.press(Key.Key_R)
            assert "answer" in said(app) and not app["show_answer"].isVisible()
            app.press(key)
        assert "That is the answer." in said(app)
        app.menu("present")
        assert "Right." in said(app) and "1 of 1 at first try" in said(app)
    app.window.close()
    other = open_window()
    other.menu("lesson_4")
    outcomes = [answer.outcome for answer in other.window.lessons.record.answers.values()]
    assert outcomes == ["right at first try", "not tried", "not tried"]
