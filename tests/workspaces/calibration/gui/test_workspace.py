"""The check workspace, in the real window."""

import shlex
from threading import Event

import numpy as np
import polars as pl
import scipy
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from pytest import approx
from scipy.special import expit, logit

from helpers.driver import LEFT
from helpers.process import python
from helpers.scores import PLAIN, SCORES, T, Y, text, workbook
from scoreviz import load_map
from scoreviz.gui.dialogs.export import ExportDialog
from scoreviz.gui.worker import Worker


def shows(app, words):
    app.wait(lambda: words in app.text and not app.store.worker.busy)


SAMPLES = {
    "logistic_regression": "Calibrated.",
    "exponential_boosting": "half-log-odds",
    "adaboost": "underconfident",
    "class_weights": "times too large",
    "svm": "Miscalibrated.",
}


def test_samples(app):
    for name, words in SAMPLES.items():
        is_wrong = name != "logistic_regression"
        for _ in range(3):
            app.menu("switch")
        assert not app["eta"].isVisible()
        if is_wrong:
            app.choose("sample", name)
        else:  # only the empty tab has a button for each
            app.click(f"sample_{name}")
        shows(app, words)
        assert app["apply"].isVisible() == is_wrong
        assert not app["candidates"].isVisible()
        app.click("maps_fold")
        app.click("explore")
        app.wait(app["eta"].isVisible)
        # A typed loss is solved off the window's thread, so the status may come a moment later.
        app.wait(lambda is_wrong=is_wrong: ("Link mismatch" in app.status) == is_wrong)
        app["maps_fold"].setChecked(False)


def test_the_fix_is_copied_saved_applied_and_exported(app, tmp_path):
    app.drop(SCORES / "gb_exponential.csv")
    shows(app, "Miscalibrated.")
    assert (app["score_column"].currentText(), app["label_column"].currentText()) == (
        "score",
        "label",
    )
    assert {"as you read them now", "with the fix"} <= set(app.labels("reliability"))
    app.click("copy_python")
    names = {"numpy": np, "scipy": scipy, "score": np.array([-1, 0.3])}
    exec(QApplication.clipboard().text(), names)
    assert names["p"] == approx(expit([-2, 0.6]))

    app.click("save_map")
    app.pick_file(tmp_path / "map.json")
    assert load_map(tmp_path / "map.json").probabilities([0.3]) == approx(expit(0.6))

    app.click("apply")
    app.pick_file(tmp_path / "out.csv")
    app.wait(lambda: "out.csv" in app.text)
    written = pl.read_csv(tmp_path / "out.csv")
    assert written["probability"].to_numpy() == approx(
        expit(2 * written["score"].to_numpy()), abs=1e-3
    )

    app.click("export_button")
    app.dialog(ExportDialog).save_to(tmp_path / "check.svg")
    app.wait((tmp_path / "check.svg").exists)
    assert "with the fix" in (tmp_path / "check.svg").read_text(encoding="utf-8")


def test_the_threshold_the_map_in_use_and_another_from_the_table(app):
    app.drop(SCORES / "gb_exponential.csv")
    shows(app, "Miscalibrated.")
    app.click("threshold_fold")
    app.type("check_threshold", "0.8")
    t = pl.read_csv(SCORES / "gb_exponential.csv")["score"].to_numpy()
    changed = ((expit(t) >= 0.8) != (expit(2 * t) >= 0.8)).sum()
    shows(app, f"turns {changed:,} rows to positive")
    assert f"{changed:,} rows change" in app.labels("decisions")[0]
    app.menu("copy_command")
    assert "--threshold=0.8" in shlex.split(QApplication.clipboard().text())

    app.choose("using", "formula")  # its example is the exponential link
    shows(app, "Calibrated.")
    app.type("using_formula", "sigmoid(a*t)")
    shows(app, "Miscalibrated.")
    app.type("using_a", "2")
    shows(app, "Calibrated.")

    app.choose("using", "logistic")
    shows(app, "Miscalibrated.")
    app.choose("using", "exponential")
    shows(app, "Calibrated.")
    assert not app["apply"].isVisible()
    app.click("maps_fold")
    table = app["candidates"]
    (cell,) = table.findItems("probit", Qt.MatchFlag.MatchStartsWith)
    table.scrollToItem(cell)
    QTest.mouseClick(table.viewport(), LEFT, pos=table.visualItemRect(cell).center())
    assert "the probit map" in app.labels("reliability")
    assert app["apply"].isVisible() and app["apply"].text() == "Apply this map…"


def test_rare_positives_get_log_odds_axes(app, tmp_path):
    random = np.random.default_rng(0)
    t = random.normal(-5, 1.5, 20_000)
    table = pl.DataFrame({"score": t + 2, "label": random.random(len(t)) < expit(t)})
    table.write_csv(tmp_path / "rare.csv")
    app.drop(tmp_path / "rare.csv")
    shows(app, "too high")
    ticks = {label: place for place, label in app.plot("reliability").frame.x_ticks}
    assert ticks["0.01"] == approx(logit(0.01)) and ticks["0.1"] == approx(logit(0.1))


def test_choosing_a_sample_lets_a_running_apply_finish(app, tmp_path):
    app.drop(SCORES / "gb_exponential.csv")
    shows(app, "Miscalibrated.")
    gate = Event()
    Worker(app.window, "apply").start(lambda _: gate.wait(30), bool)  # the writing waits its turn
    app.click("apply")
    app.pick_file(tmp_path / "out.csv")
    app.choose("sample", "logistic_regression")
    shows(app, "Calibrated.")
    gate.set()
    app.wait(lambda: "out.csv" in app.text)
    assert pl.read_csv(tmp_path / "out.csv").height == 4000


def test_the_window_asks_what_is_not_clear(app, tmp_path):
    rows = text(
        "a,<b>b,kind", lambda t, y, k: f"{k % 7 - t / 2},{k % 7 + t / 2},{['ham', 'spam'][y]}"
    )
    (tmp_path / "pair.csv").write_text(rows)
    app.menu("check_file")
    app.pick_file(tmp_path / "pair.csv")
    shows(app, "could be any of 'a' and '<b>b'")
    app.choose("ask_score", "<b>b")
    shows(app, "which is the positive class")
    app.choose("score_column", "<b>b-a")
    shows(app, "which is the positive class")
    app.choose("ask_positive", "spam")
    shows(app, "600 rows")
    app.click("reading_fold")
    assert "Positive class: spam." in app.text

    (tmp_path / "games.csv").write_text(PLAIN + "0.1,0.5\n" * 20)
    app.drop(tmp_path / "games.csv")
    shows(app, "third label")
    app.choose("ask_skip_labels", "0.5")
    shows(app, "600 rows")

    rows = [("score", "label"), *zip(T, Y, strict=True)]
    workbook(tmp_path / "a.xlsx", Train=rows[:101], Test=rows)
    app.drop(tmp_path / "a.xlsx")
    shows(app, "Say which to read")
    assert not app["score_column"].isVisible()
    app.choose("ask_sheet", "Test")
    shows(app, "600 rows")
    app.choose("sheet_column", "Train")
    shows(app, "100 rows")
    app.drop(SCORES / "logreg.csv")
    shows(app, "4,000 rows")
    assert not app["sheet_column"].isVisible()


def test_a_difference_of_columns_drops_the_class_order(app, tmp_path):
    rows = text("a,score,label", lambda t, y, k: f"{k % 7 - 2.5},{k % 7 - 2.5 + t},{y}")
    (tmp_path / "pair.csv").write_text(rows)
    app.drop(tmp_path / "pair.csv")
    shows(app, "600 rows")
    app.store.choose("classes", "cat,dog,bird")
    shows(app, "Classes were named")
    app.choose("score_column", "score-a")
    shows(app, "600 rows")
    assert "--classes" not in app.window.workspace.command()


def test_a_column_of_the_last_file_is_not_asked_of_the_one_being_read(app, tmp_path):
    (tmp_path / "old.csv").write_text(text("a,score,label", lambda t, y, k: f"{k % 7},{t},{y}"))
    (tmp_path / "new.csv").write_text(PLAIN)
    app.drop(tmp_path / "old.csv")
    shows(app, "600 rows")
    gate = Event()
    Worker(app.window, "check").start(lambda _: gate.wait(30), bool)  # the reading waits its turn
    app.drop(tmp_path / "new.csv")
    app.choose("score_column", "a")
    gate.set()
    shows(app, "new.csv")
    assert app.store.result.checked and app.store.result.source.score == "score"


def test_a_refused_or_cancelled_file_keeps_the_last_result(app, tmp_path):
    app.drop(SCORES / "logreg.csv")
    shows(app, "Calibrated.")
    (tmp_path / "empty.csv").touch()
    app.drop(tmp_path / "empty.csv")
    shows(app, "empty.csv: The file is empty.")
    (tmp_path / "next.csv").write_text(PLAIN)
    gate, after = Event(), []
    Worker(app.window, "check").start(lambda _: gate.wait(30), bool)  # the reading waits its turn
    app.drop(tmp_path / "next.csv")
    app.click("cancel_check")
    gate.set()
    Worker(app.window, "check").start(bool, after.append)  # any late result would come first
    app.wait(lambda: after)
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
    assert not loaded & {"scoreviz.model.calibration", "polars", "scipy", "matplotlib", "flint"}


def test_undo_copy_and_present_act_on_the_check(app, run):
    app.drop(SCORES / "logreg.csv")
    shows(app, "Calibrated.")
    app.drop(SCORES / "gb_exponential.csv")
    shows(app, "Miscalibrated.")
    app.menu("copy_command")
    assert "slope 1.990" in run(*shlex.split(QApplication.clipboard().text())[1:], "--details")[1]
    app.menu("undo")
    shows(app, "logreg.csv")
    app.press(Qt.Key.Key_F5)
    app.wait(app.window.isFullScreen)
    assert app.plot("reliability").isVisible() and not app.plot("risk").isVisible()
