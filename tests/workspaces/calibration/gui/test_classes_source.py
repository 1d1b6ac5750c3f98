"""Files of several classes, in the real window."""

import shlex

import numpy as np
import polars as pl
from PySide6.QtWidgets import QApplication
from pytest import approx
from scipy.special import softmax

from helpers import DATA
from helpers.class_files import PETS, P, Y, Z, table
from scoreviz import load_map


def shows(app, words):
    app.wait(lambda: words in app.text and not app.store.worker.busy)


def test_the_order_of_the_classes_is_asked_for_and_the_fix_applied(app, run, tmp_path):
    (tmp_path / "a.csv").write_text(table(("z0,z1,z2", Z), ("label", PETS[Y])))
    app.drop(tmp_path / "a.csv")
    shows(app, "Say which label each column is for")
    assert app["ask_classes"].text() == "dog,cat,bird"
    app.type("ask_classes", "dog,cat")
    shows(app, "but 2 classes were named")
    app.type("ask_classes", "dog, cat, bird", enter=False)
    app.click("ask_classes_use")
    shows(app, "Miscalibrated.")
    assert app["score_column"].currentText() == "z*"
    assert not app["threshold_fold"].isVisible()

    app.click("save_map")
    app.pick_file(tmp_path / "map.json")
    app.click("apply")
    app.pick_file(tmp_path / "out.csv")
    app.wait(lambda: "out.csv" in app.text)
    expected = softmax(Z / load_map(tmp_path / "map.json").function.temperature, axis=1)
    assert pl.read_csv(tmp_path / "out.csv")[:, -3:].to_numpy() == approx(expected, abs=1e-6)

    app.click("temperature_fold")
    app.type("classes_using_temperature", "2")
    app.wait(lambda: app.store.result.checked.calibration.using == "softmax:temperature=2")
    app.menu("copy_command")
    out = run(*shlex.split(QApplication.clipboard().text())[1:])[1]
    assert "softmax(t / 2)" in out and not out.count("Miscalibrated")


def test_one_class_is_judged_against_the_rest_and_then_all_again(app):
    app.menu("check_file")
    app.pick_file(DATA / "cases" / "four_class_probabilities.csv")
    shows(app, "4 classes")
    app.choose("classes_using", "softmax")
    shows(app, "Miscalibrated.")
    app.click("reading_fold")
    app.choose("positive_column", "B")
    shows(app, "'A', 'C' and 'D' counted as negative")
    assert app["threshold_fold"].isVisible() and app["using"].currentData() == "identity"
    app.choose("positive_column", None)
    shows(app, "4 classes")


def test_one_score_among_many_labels_asks_whose_it_is(app, tmp_path):
    labels = np.where(Y == 0, 0, 1 + np.arange(len(Y)) % 5)
    (tmp_path / "a.csv").write_text(table(("p", P[:, 0]), ("label", labels), ("note", PETS[Y])))
    app.drop(tmp_path / "a.csv")
    shows(app, "Say which class it is for")
    assert app["ask_predicted"].isVisible()
    app.choose("ask_positive", "0")
    shows(app, f"{(Y == 0).sum()} positive")
    app.drop(DATA / "cases" / "top_class_confidence.csv")
    shows(app, "right 78.5% of the time")
