"""The check workspace, in the real window."""

import shlex

import polars as pl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from pytest import approx
from scipy.special import expit

from helpers.driver import LEFT
from helpers.process import python
from helpers.scores import PLAIN, SCORES, T, Y, text, workbook
from scoreviz.gui.dialogs.export import ExportDialog


def shows(app, words):
    app.wait(lambda: words in app.text and not app.store.worker.busy)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("logistic_regression", "behave like σ(t), the logistic link"),
        ("exponential_boosting", "behave like σ(2t)"),
        ("adaboost", "Use Platt scaling"),
        ("class_weights", "shifted by a class weight"),
        ("svm", "No standard link"),
    ],
)
def test_samples(app, name, words):
    app.menu("switch")
    assert not app["eta"].isVisible()
    app.click(f"sample_{name}")
    shows(app, words)
    app.click("explore")
    app.wait(app["eta"].isVisible)
    assert ("Link mismatch" in app.status) == (name != "logistic_regression")


def test_select_copy_apply_and_export(app, tmp_path):
    app.drop(SCORES / "gb_exponential.csv")
    shows(app, "slope 1.990 ± 0.066")
    assert (app["score_column"].currentText(), app["label_column"].currentText()) == (
        "score",
        "label",
    )
    table = app["candidates"]
    (cell,) = table.findItems("logistic", Qt.MatchFlag.MatchStartsWith)
    QTest.mouseClick(table.viewport(), LEFT, pos=table.visualItemRect(cell).center())
    assert "logistic" in app.plot("reliability").content.x_title
    app.click(app.window.workspace.results.code.copy_button)
    assert QApplication.clipboard().text() == "p = scipy.special.expit(numpy.asarray(score, float))"
    app.scroll("classes", 0, 0.01, 3)
    assert app.plot("classes").reset_button.isVisible()

    app.click("apply")
    app.pick_file(tmp_path / "out.csv")
    app.wait(lambda: "Saved" in app.text)
    written = pl.read_csv(tmp_path / "out.csv")
    assert written["probability"].to_numpy() == approx(expit(written["score"].to_numpy()))

    app.click("export_button")
    app.dialog(ExportDialog).save_to(tmp_path / "check.svg")
    app.wait((tmp_path / "check.svg").exists)
    assert "by the logistic map" in (tmp_path / "check.svg").read_text(encoding="utf-8")


def test_the_window_asks_what_is_not_clear(app, tmp_path):
    rows = text(
        "a,<b>b,kind", lambda t, y, k: f"{k % 7 - t / 2},{k % 7 + t / 2},{['ham', 'spam'][y]}"
    )
    (tmp_path / "pair.csv").write_text(rows)
    app.menu("check_file")
    app.pick_file(tmp_path / "pair.csv")
    shows(app, "could be either of 'a' and '<b>b'")
    app.choose("score_column", "<b>b")
    shows(app, "which is the positive class")
    app.choose("minus_column", "a")
    shows(app, "which is the positive class")
    app.choose("positive_column", "spam")
    shows(app, "exponential")
    assert "600 rows" in app.text


def test_a_refused_or_cancelled_file_keeps_the_last_result(app, tmp_path):
    app.drop(SCORES / "logreg.csv")
    shows(app, "the logistic link")
    (tmp_path / "empty.csv").touch()
    app.drop(tmp_path / "empty.csv")
    shows(app, "empty.csv: The file is empty.")
    (tmp_path / "big.csv").write_text(PLAIN + PLAIN.partition("\n")[2] * 3000)
    app.drop(tmp_path / "big.csv")
    app.click("cancel_check")
    app.qtbot.wait(800)
    assert "4,000 rows" in app.text and not app["cancel_check"].isVisible()


def test_the_explorer_starts_without_any_of_this(tmp_path):
    script = (
        "from PySide6.QtWidgets import QApplication; import scoreviz, sys; "
        "a = QApplication([]); scoreviz.show(); a.processEvents(); print(*sys.modules)"
    )
    loaded = set(
        python(
            "-c", script, QT_QPA_PLATFORM="offscreen", XDG_CONFIG_HOME=str(tmp_path)
        ).stdout.split()
    )
    assert "scoreviz.gui.shell.window" in loaded
    assert not loaded & {"scoreviz.check", "polars", "scipy", "matplotlib", "flint"}


def test_the_window_asks_which_sheet(app, tmp_path):
    rows = [("score", "label"), *zip(T, Y, strict=True)]
    workbook(tmp_path / "a.xlsx", Train=rows[:101], Test=rows)
    app.drop(tmp_path / "a.xlsx")
    shows(app, "Say which to read")
    assert not app["score_column"].isVisible()
    app.choose("sheet_column", "Test")
    shows(app, "600 rows")
    app.choose("sheet_column", "Train")
    shows(app, "100 rows")
    app.drop(SCORES / "logreg.csv")
    shows(app, "4,000 rows")
    assert not app["sheet_column"].isVisible()


def test_undo_copy_and_present_act_on_the_check(app, run):
    app.drop(SCORES / "logreg.csv")
    shows(app, "the logistic link")
    app.drop(SCORES / "gb_exponential.csv")
    shows(app, "slope 1.990")
    app.menu("copy_command")
    assert "slope 1.990" in run(*shlex.split(QApplication.clipboard().text())[1:])[1]
    app.menu("undo")
    shows(app, "logreg.csv")
    app.press(Qt.Key.Key_F5)
    app.wait(app.window.isFullScreen)
    assert app.plot("reliability").isVisible() and not app.plot("risk").isVisible()
