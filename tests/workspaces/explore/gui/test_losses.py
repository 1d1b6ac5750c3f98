"""Typed losses and the loss × link table, in the real window."""

import math

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from helpers.driver import CONTROL, LEFT, text_of
from helpers.typed import parse
from scoreviz import InputError
from scoreviz.app.workspaces import WORKSPACES
from scoreviz.gui.dialogs.manual import Manual
from scoreviz.gui.worker import Worker
from scoreviz.lessons.reader import parse_lesson
from scoreviz.model.analysis import analyze
from scoreviz.model.formula.balls import precision
from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.scene import Scene
from scoreviz.notation.latex import latex_lines
from scoreviz.notation.outlines import typeset
from scoreviz.workspaces.explore.gui.pair_table import PairTable


def test_every_loss_and_link_can_be_chosen(app):
    for name in LOSSES:
        app.choose("loss", name)
        assert app.scene.loss.name == name
    for name in [app["link"].itemData(k) for k in range(app["link"].count())]:
        app.choose("link", name)
        assert app.scene.link.name == name
    app.choose("loss", "hinge")
    assert "No link" in app.status


def test_focal_alpha_appears_once_it_is_asked_for(app):
    app.choose("loss", "focal")
    switch = app["loss_with_alpha"]
    assert not switch.isChecked()
    QTest.keyClick(switch, Qt.Key.Key_Space)
    assert str(app.scene.loss) == "focal:alpha=0.25" and app["loss_alpha"].isVisible()
    app.type("loss_alpha", "0.4")
    assert "η = 0.600" in app.status
    QTest.keyClick(switch, Qt.Key.Key_Space)
    assert str(app.scene.loss) == "focal"
    app.choose("loss", "hinge")
    assert not switch.isVisible()


def test_typing_a_loss(app):
    assert not app["formula"].isVisible()
    app.choose("loss", "formula")
    assert app["formula"].hasFocus()
    app.wait(lambda: not app.scene.quick)
    app.type("formula", "exp(-3t)", enter=False)
    app.wait(lambda: "0.183" in app.status)
    assert "Numerical result" in app.status and "t* ≈ 0.183" in app.labels("risk")[0]
    app.wait(lambda: app["loss_formula"].pictures)

    app.type("formula", "1 - t")
    app.wait(lambda: "must have a lower bound" in text_of(app["controls_dock"]))
    app.type("eta", "0.9")
    assert (str(app.scene.loss), app["formula"].text()) == ("exp(-3t)", "1 - t")

    app.choose("loss", "logistic")
    assert app.scene.quick and not app["formula"].isVisible()
    app.menu("undo")
    assert (app["loss"].currentData(), app["formula"].text()) == ("formula", "exp(-3t)")


def let_late_results_arrive(app):
    """Each thread takes its jobs in turn, so one more job arrives after all the others."""
    app.wait(lambda: not any(each.isActive() for each in app["formula"].findChildren(QTimer)))
    for lane in ("formula", "scene"):
        last = Worker(app.window, lane)
        last.start(lambda _: None, lambda _: None)
        app.wait(lambda last=last: not last.busy)


def test_a_late_formula_does_not_override_a_newer_choice(app):
    app.choose("loss", "formula")
    app.type("formula", "+".join(f"erf(t/{k})" for k in range(1, 6)) + "+5")
    app.choose("loss", "hinge")
    let_late_results_arrive(app)
    assert app.scene.loss.name == "hinge"


def test_the_window_carries_on_while_a_typed_loss_is_being_solved(open_window):
    app = open_window(formula="exp(-t/4)")
    app.click("weight_fold")
    with precision(96):  # holds the solver's lock, so that it is as slow as any formula could be
        app.type("weight", "9")
        app.scroll("minimizer", 0.5, 0, 1)
        app.type("eta", "1/2")
        assert app.scene.weight == 1 and "Solving" in text_of(app.window)
    app.wait(lambda: f"{2 * math.log(9):.3f}" in app.status)
    assert app.scene.view_of("minimizer") and "Solving" not in text_of(app.window)

    with precision(96):
        app.type("weight", "7")
        app.choose("loss", "exponential")
        assert f"{math.log(7) / 2:.3f}" in app.status
    let_late_results_arrive(app)
    assert app.scene.quick
    app.menu("undo")
    app.menu("undo")
    app.wait(lambda: (str(app.scene.loss), app.scene.weight) == ("exp(-t/4)", 9))


def test_an_eta_that_a_typed_loss_cannot_solve_is_refused(open_window):
    app = open_window(formula="(1 + max(t, 0))^-0.06 + 1e-40 max(0, -t)")
    app.type("eta", "1e-300")
    assert "lies beyond" in app.dialog(QMessageBox).text()
    assert app.scene.eta == app["eta"].value() == 0.75
    assert not app.store.can_undo


@pytest.mark.parametrize(
    ("formula", "lines"),
    [
        ("(1-t)^2/2", [r"\dfrac{\left(1 - t\right)^{2}}{2}"]),
        ("2*(-t) - (t - 1e-9)", [r"2\left({-}t\right)", r"- \left(t - 1\cdot 10^{-9}\right)"]),
        ("if(0 <= t < 1, pi, abs(t))", [r"{\pi}\quad\mathrm{if}\ 0 \leq t < 1", r"\left|t\right|"]),
        ("max(log2(t), sqrt(e), 1 if t != 0 else 2)", ["=", r"\mathrm{else}\ 2\right)\right)"]),
    ],
)
def test_the_preview_shows_how_a_formula_was_read(formula, lines):
    for written, ending in zip(latex_lines(parse(formula), r"\phi"), lines, strict=True):
        assert written.endswith(ending)
        assert b"<path" in typeset(written)


def test_the_table_follows_eta_and_opens_a_pair(app):
    app.menu("pair_table")
    table = app.dialog(PairTable).table
    app.wait(table.rowCount)
    assert [table.item(1, k).text() for k in range(3)] == ["✓ 0.750", "▼ 0.634", "✓ 0.750"]
    assert table.item(0, 2).text() == "▲ 0.900"
    assert table.item(list(LOSSES).index("hinge"), 0).text() == "–"
    assert (
        table.item(0, 2).background().color().alpha()
        > table.item(1, 1).background().color().alpha()
    )
    QTest.mouseClick(table.viewport(), LEFT, pos=table.visualItemRect(table.item(1, 1)).center())
    assert (app.scene.loss.name, app.scene.link.name) == ("exponential", "logistic")
    app["eta"].setValue(0.9)
    app.wait(lambda: table.item(1, 1).text() == "▼ 0.750")
    QTest.keyClick(table, Qt.Key.Key_Up)
    QTest.keyClick(table, Qt.Key.Key_Return)
    assert app.scene.loss.name == "logistic"


def test_the_table_is_right_at_the_extremes(app):
    app.menu("pair_table")
    table = app.dialog(PairTable).table
    app.wait(table.rowCount)
    for eta, loss, link, shown in [
        ("1e-300", "squared", "linear", "✓ 1.00e−300"),
        ("0", "smoothed_logistic", "smoothed_logistic", "✓ 0"),
        ("0.9999999999999", "logistic", "exponential", "▲ 1"),  # the odds are squared
    ]:
        row = table.currentRow()
        app.store.edit(eta=eta, loss=loss, link=link)
        app.wait(lambda row=row: table.currentRow() != row)
        assert table.currentItem().text() == shown


SLOW = "sigmoid(-t)^2*softplus(-t)"


def settled(app):
    app.wait(lambda: app.scene == app.store.scene and not app.store.worker.busy)
    return app.scene


def test_no_press_or_wheel_click_is_lost_while_a_loss_is_solved(open_window):
    app = open_window(formula=SLOW)
    app.click("weight_fold")
    width = app.plot("link").content.view.width
    with precision(96):
        for _ in range(10):
            QTest.keyClick(app["weight"], Qt.Key.Key_Up)
            QTest.keyClick(app["eta"], Qt.Key.Key_Down)
            QTest.keyClick(app.plot("recovery"), Qt.Key.Key_Left)
            app.scroll("link", 0, 0.5, 1)
        assert app["weight"].value() == 11
    scene = settled(app)
    assert (scene.weight, float(scene.eta), app["eta"].value()) == (11, 0.55, 0.55)
    assert scene.view_of("link").width == pytest.approx(width * 0.85**10)


def test_a_late_result_leaves_what_is_being_typed(open_window):
    app = open_window(formula=SLOW)
    app.click("weight_fold")
    for weight, name, typed in [(5, "formula", "max(0, 1 -"), (11, "eta", "0.1")]:
        with precision(96):
            app.type("weight", str(weight))
            app.type(name, typed, enter=False)
        assert settled(app).weight == weight and app[name].text() == typed


def test_a_typed_loss_does_not_take_the_name_of_the_loss_before_it():
    lesson = b"""
        format = 1
        title = "Typed"
        [[step]]
        title = "Ask"
        text = "Predict."
        scene = { formula = "exp(-t/3)" }
        question = "What is the best score?"
        answer = "score"
    """
    question = parse_lesson(lesson, WORKSPACES).steps[0].question
    assert "logistic minimizer" in question.check("log 3").message


def test_validating_a_scene_solves_nothing():
    scene = Scene().changed(formula="1 - t")
    with pytest.raises(InputError, match="must have a lower bound"):
        analyze(scene)


@pytest.mark.parametrize(("action", "kind"), [("pair_table", PairTable), ("manual", Manual)])
def test_shortcuts_work_from_the_windows_beside_the_main_one(app, action, kind):
    app.type("eta", "0.3")
    app.menu(action)
    app.dialog(kind).activateWindow()
    app.wait(lambda: app.dialog(kind).isAncestorOf(QApplication.focusWidget()))
    app.press(Qt.Key.Key_Z, CONTROL)
    app.press(Qt.Key.Key_7, CONTROL)
    assert app.scene.eta == 0.75 and "psi" in app.scene.shown
    app.press(Qt.Key.Key_F2)
    assert not app["eta"].isVisible()
