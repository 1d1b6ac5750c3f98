"""Train in the real window, worked by mouse and keys."""

import csv
import shlex
from fractions import Fraction
from threading import Event

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication
from scipy.special import expit

import scoreviz
from helpers.driver import CONTROL, text_of
from scoreviz.core.progress import Progress
from scoreviz.gui.dialogs.export import ExportDialog
from scoreviz.gui.worker import Worker
from scoreviz.lessons.lesson import Step
from scoreviz.model.training.demonstrations import FIRST_SCENE
from scoreviz.plotting.export.page import parse_page
from scoreviz.plotting.marks import Scatter, drawable
from scoreviz.scenes.files import scene_json
from scoreviz.workspaces.training.lesson import SUBJECT
from scoreviz.workspaces.training.plots import FURTHER_FITS


def settle(app):
    app.wait(lambda: app.store.complete)
    QApplication.processEvents()


def mark(app, plot, key):
    return app.plot(plot).content.mark(key)


def said(app):
    return text_of(app["train_status"])


@pytest.fixture
def train(open_window):
    settle(app := open_window(showing=FIRST_SCENE))
    return app


def test_more_data_cures_only_the_matching_link_and_no_named_or_typed_other(train):
    assert "Link mismatch" in said(train)
    wrong, right = (mark(train, "learning", key).y for key in ("chosen", "matching"))
    assert right[-1] < 0.02 < 0.08 < wrong[-1]
    scores = mark(train, "score", "model").y
    assert mark(train, "probability", "chosen").y == pytest.approx(expit(scores))
    assert mark(train, "probability", "matching").y == pytest.approx(expit(2 * scores))
    train.click("train_matching_link")
    train.wait(lambda: "Link matches" in said(train))
    train.choose("train_link", "formula")
    train.type("train_link_formula", "sigmoid(t/a); a=4")
    settle(train)
    assert "Link mismatch" in said(train) and train["train_link_a"].value() == 4


def test_a_run_plays_from_nothing_with_still_views_and_undoes_as_one(train):
    before = {name: train.plot(name).content for name in train.scene.shown}
    train.click("train_play")
    assert train.scene.step == 0 and not mark(train, "score", "model").y.any()
    train.wait(lambda: train.scene.step >= 2)
    train.click("train_play")
    paused = train.scene.step
    train.qtbot.wait(300)
    train.click("step_on")
    assert train.scene.step == paused + 1 and f"Step {paused + 1} of" in said(train)
    for name, plot in before.items():
        assert train.plot(name).content.still is plot.still
        assert train.plot(name).content.view == plot.view
    train.menu("undo")
    train.menu("undo")
    assert train.scene == FIRST_SCENE

    # From the step before the last, it ends on the trained model.
    train["train_step_slider"].setFocus()
    train.press(Qt.Key.Key_Left)
    train.click("train_play")
    train.wait(lambda: train.scene.step is None and "Train" in train["train_play"].text())
    assert "converged" in train["train_step_shown"].text()


def test_a_handle_drags_the_truth_in_one_undo_and_a_click_adds_an_outlier(train):
    x, eta = train.scene.handles[4]
    train.store.replace(start := train.scene.showing(["probability"]))
    settle(train)
    train.drag("probability", (x, eta), (x, 0.5), (x + 0.2, 0.8))
    settle(train)
    truth = mark(train, "probability", "truth")
    assert np.interp(x, truth.x, truth.y) == pytest.approx(0.8, abs=0.01)
    assert train.scene.zoom == () and train["train_data"].currentIndex() == -1
    train.menu("undo")
    assert train.store.scene == start and train["train_data"].currentData() == "two_bumps"

    train.drag("probability", (-1.5, -0.085))
    ((x, positive),) = train.store.scene.outliers
    assert x == pytest.approx(-1.5, abs=0.02) and not positive
    train.click("clear_outliers")
    assert train.store.scene.outliers == ()


def test_a_click_opens_its_eta_in_the_explorer_and_a_drag_pans(train):
    train.type("train_points", "500")
    train.store.edit(truth="sigmoid(x)", weight=2, plots="score")
    settle(train)
    train.drag("score", (0, 0), (1, 0))
    assert train.scene.kind == "train" and train.scene.view_of("score").left < -3.5
    train.drag("score", (1, 0))
    scene = train.scene
    assert float(scene.eta) == pytest.approx(expit(1), abs=0.005)
    assert (scene.loss.name, scene.link.name, scene.weight) == ("exponential", "logistic", 2)


def test_the_check_judges_fresh_scores_of_each_model_with_the_link_in_use(train):
    trainer = train.window.workspace

    def verdict(**options):
        train.window.tabs.show(trainer)
        train.store.replace(FIRST_SCENE.changed(plots="probability", points=50_000, **options))
        train.wait(lambda: not train.store.worker.busy)
        train.click("send_to_check")
        train.wait(lambda: train.store.result.checked and not train.store.worker.busy)
        assert "Fresh held-out points from Train" in train.text
        return train.store.result.checked.calibration

    wrong, right, unnamed = verdict(), verdict(link="matched"), verdict(link="matched", weight=3)
    assert (wrong.using, right.using, unnamed.using) == ("logistic", "exponential", "identity")
    assert wrong.status == "miscalibrated" not in (right.status, unnamed.status)
    slopes = wrong.platt.slope, verdict(loss="logistic").platt.slope
    assert slopes == pytest.approx([2, 1], rel=0.1)


def test_a_model_that_cannot_train_says_why_and_keeps_the_choice(train):
    train.store.edit(plots="score")
    train.choose("train_loss", "zero_one")
    settle(train)
    assert "Cannot train" in said(train) and "needs no slope" in said(train)
    assert train["train_loss"].currentData() == "zero_one"
    assert mark(train, "score", "model") is None and train.window.workspace.exportable() is None
    train.click("use_bins")
    settle(train)
    assert mark(train, "score", "model") and "Cannot train" not in said(train)


def test_a_bad_formula_is_named_and_stays_to_be_mended(train):
    train.store.edit(plots="probability")
    train.choose("train_data", "typed")
    train.type("train_truth", "2x")
    assert "between 0 and 1" in train.text
    train.click("new_sample")
    settle(train)
    assert train["train_truth"].text() == "2x"
    train.type("train_truth", "1/4")
    settle(train)
    assert mark(train, "probability", "truth").y == pytest.approx(0.25)


def test_quick_changes_all_count_and_no_stale_extra_is_shown(train):
    stale = mark(train, "learning", "matching").y
    train.choose("train_model", "bins")
    train.type("train_points", "300")
    train.type("train_capacity", "4")
    train.wait(lambda: not train.store.worker.busy)
    shown = mark(train, "learning", "matching")
    assert shown is None or not np.array_equal(shown.y, stale)
    settle(train)
    assert len(mark(train, "probability", "points").x) == 300
    assert len(set(mark(train, "score", "model").y)) == 4
    train.choose("train_model", "network")
    assert "hidden units" in train.text and train["train_capacity"].maximum() == 64
    train.choose("train_model", "line")
    assert not train["train_capacity"].isVisible()


def test_a_demonstration_and_a_second_loss_and_a_question_that_conceals_the_findings(train):
    train.menu("demonstrate_outlier")
    settle(train)
    assert "Outlier" in said(train) and train["train_compare_1"].currentData() == "logistic"
    assert {"exponential loss", "logistic loss"} <= set(train.labels("score"))

    train.store.hide(Step("", "", SUBJECT, train.scene).hidden_parts(asking=True))
    assert "Your turn" in said(train) and "%" not in said(train)
    train.drag("score", (1, 0))
    assert train.scene.kind == "train"


def test_the_command_gives_the_same_scene(train, run, tmp_path):
    options = {"truth": "sigmoid(2 x)", "outliers": "-1:+1", "noise": 0.1, "penalty": 0.01}
    train.store.edit(weight=Fraction(3, 2), compare="squared", plots="theory", step=2, **options)
    train.store.replace(train.store.scene.with_handle(2, 0.7))
    train.press(Qt.Key.Key_K, CONTROL)
    _, *words = shlex.split(QApplication.clipboard().text())
    assert run(*words, "--figure", tmp_path / "copy.scoreviz")[0] == 0
    assert (tmp_path / "copy.scoreviz").read_text() == scene_json(train.store.scene)


def test_every_export(train, tmp_path):
    train.store.edit(model="line", steps=3, points=5000, link="matched")
    train.wait(lambda: not train.store.worker.busy)
    figure_spec = train.window.workspace.exportable().figure_spec(["probability"])
    for kind in figure_spec.formats:
        figure_spec.save(tmp_path / f"run.{kind}", parse_page({"dpi": 50}, 1), Progress())
    with Image.open(tmp_path / "run.gif") as animation:
        assert animation.n_frames == 4
    assert "only marks" in (tmp_path / "run.tex").read_text()
    with (tmp_path / "run.csv").open(encoding="utf-8-sig") as stream:
        labels = [row["y"] for row in csv.DictReader(stream) if row["curve"] == "points"]
    assert len(labels) == 5000 and set(labels) == {"0.0", "1.0"}
    plot = figure_spec.plots[0]
    assert isinstance(plot.mark("points"), Scatter) and plot.mark("handle.0") is None
    assert len(drawable(plot.mark("points"), plot.view)[0]) == 2000


def test_a_plot_does_not_share_its_name_with_the_explorers(open_window):
    train = open_window()
    train.press(Qt.Key.Key_F2)
    assert train.store.scene == FIRST_SCENE
    train.store.edit(plots=["risk"])
    settle(train)
    assert train["train_plot_risk"].isVisible() and not train["plot_risk"].isVisible()


def test_a_step_before_the_last_shows_the_numbers_that_python_gives(train, tmp_path):
    train.store.edit(model="boosting", capacity=20, step=19, plots="theory")
    settle(train)
    (path := tmp_path / "run.scoreviz").write_text(scene_json(train.store.scene), "utf-8")
    exact, shown = scoreviz.train(scene=path), train.store.result.trained.errors
    assert (shown.error_rate, shown.matched_error) == (exact.error_rate, exact.matched_error)
    assert f"{exact.matched_error:.3f}" in said(train)


def test_a_further_fit_that_fails_is_named_and_leaves_the_model(train):
    # It is undefined only between two of the x that are checked, where a large sample has a point.
    train.store.edit(truth="0.5 + 0*sqrt(abs(x - 0.00012) - 0.0001)", points=50, model="line")
    settle(train)
    train.click("train_status_more")
    assert "further fits failed" in said(train) and "undefined at x = 0.000" in said(train)
    assert train.labels("learning") == ["the further fits failed"] and mark(train, "score", "model")


def test_the_export_dialog_leaves_missing_fits_to_its_own_thread(open_window):
    settle(app := open_window(showing=FIRST_SCENE.changed(plots="probability", seed=53)))
    release = Event()
    Worker(app.window, "matplotlib").start(lambda _: release.wait(20), lambda _: None)
    app.menu("export")
    dialog = app.dialog(ExportDialog)
    dialog.form.plots["learning"].setChecked(True)
    app.wait(lambda: any(worker.busy for worker in dialog.findChildren(Worker)))
    app.click(dialog.copy_button)
    assert FURTHER_FITS["learning"].if_done(app.scene) is None
    release.set()
    app.wait(lambda: not app.window.findChildren(ExportDialog))
    assert FURTHER_FITS["learning"].if_done(app.scene) is not None
