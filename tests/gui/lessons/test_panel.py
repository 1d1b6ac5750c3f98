"""Lessons, in the real window."""

import pytest
from PySide6.QtWidgets import QApplication, QMessageBox

from helpers import DATA
from helpers.driver import text_of
from scoreviz.teach.lesson import shipped, shipped_lessons

OWN = DATA / "format-1.toml"
# Each step's right and wrong answer, worked out apart from the code. A number is a choice.
ANSWERS = {
    1: [None, (1, 0), None, ("1", "0"), ("0", "0.5")],
    2: [
        ("-1/4", "1/4"),
        ("log 3", "0.549"),
        ("-1.386", "log(4)"),
        ("3/4 * log(4/3) + log(4)/4", "0.866"),
        ("0.881", "0.119"),
    ],
    3: [("log(3)/2", "1.099"), (1, 0), ("-ln 2", "-log 4"), ("√3/2", "0.549"), (2, 0)],
    4: [("0,693", "2"), ("½ log 2", "0.693"), (1, 0), ("0", "1")],
    5: [("sqrt(3)/(1+sqrt(3))", "3/4"), (0, 2), ("90%", "0.75"), (1, 0), None],
    6: [("e^-5", "0"), ("none", "inf"), (1, 2), ("log 999", "none")],
    7: [("1", "log 3"), (1, 0), ("0.601", "0.75"), ("0", "-log 4"), ("1/2", "1/5")],
}


def answer(app, given):
    if isinstance(given, int):
        app.click(f"choice_{given}")
    else:
        app.type("answer", "", enter=False)
        app["answer"].insert(given)  # QTest cannot type ½ or √
        app.click("check_answer")


def test_a_student_walks_every_lesson(app):
    app.menu("lesson_1")
    for lesson, pairs in zip(shipped_lessons(), ANSWERS.values(), strict=True):
        for step, pair in zip(lesson.steps, pairs, strict=True):
            assert app.scene == step.scene and step.title in text_of(app["lesson"])
            assert app.window.lessons.spotlight.isVisible()
            assert (pair is None) == (step.question is None)
            if pair:
                assert app.status.count("?") == 2 and "best score" not in text_of(
                    app["controls_dock"]
                )
                shown = [each for name in step.scene.shown for each in app.plot(name).labels]
                assert all(each.label.along for each in shown)  # curves' names, and no answers
                answer(app, pair[1])
                assert "Not yet" in text_of(app["lesson"]), step.title
                assert "?" not in app.status
                answer(app, pair[0])
                assert "Right." in text_of(app["lesson"]), step.title
            app.click("lesson_next")
    assert "Practice · 1 of 8" in text_of(app["lesson"])


def test_nonsense_is_no_try_and_closing_reveals(app):
    app.menu("lesson_3")
    app.menu("toggle_derivation")
    assert "log 3" not in text_of(app.window)
    app["lesson_dock"].raise_()
    app.type("answer", "what")
    assert "Not understood" in text_of(app["lesson"]) and "?" in app.status
    app["lesson_dock"].close()
    assert "0.549" in app.status and not app.window.lessons.spotlight.isVisible()


def test_giving_up_shows_the_answer(app):
    app.menu("lesson_3")
    app.type("answer", "1.1")
    assert "That is the logistic score." in text_of(app["lesson"])
    app.click("show_answer")
    assert "½ log 3 = 0.549" in text_of(app["lesson"])
    assert "0 of 1 at first try" in text_of(app["lesson"])


def test_a_lecturers_file_stays_text(app):
    app.drop(OWN)
    app.wait(lambda: not app.scene.quick)
    assert "Is 1 < 2 & <i>this</i> still text?" in text_of(app["lesson"])
    assert "A <b>lecturer's</b> lesson" in text_of(app["lesson"])
    assert app.window.lessons.spotlight.target is app.plot("psi")
    app.type("answer", "0.8")
    assert "It is 2η − 1." in text_of(app["lesson"])


def test_a_broken_lesson_in_the_window(app, tmp_path):
    (tmp_path / "bad.toml").write_text('format = 1\ntitle = "x"\n[[step]]\ntitle = "y"')
    app.menu("open_lesson")
    app.pick_file(tmp_path / "bad.toml")
    assert app.dialog(QMessageBox).text().endswith("bad.toml: step 1: 'text' is missing.")


@pytest.mark.parametrize(
    ("number", "shown"),
    list(
        enumerate(["0.634", "0.900", "2.091", "0.622", "0.497", "0.601", "No link", "1.00e−17"], 1)
    ),
)
def test_each_real_mistake_is_one_click(app, number, shown):
    app.menu(f"mistake_{number}")
    app.click("status_more")
    assert shown in app.status
    app.click(app.window.lessons._code.copy_button)
    assert QApplication.clipboard().text() == shipped("mistakes.toml").steps[number - 1].code
