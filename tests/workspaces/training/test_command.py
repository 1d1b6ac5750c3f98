import csv
import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import scoreviz
from helpers.scenes import parse_scene
from scoreviz.model.training.scene import TrainScene
from scoreviz.scenes.files import scene_json


def rows_of(path):
    with path.open(encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


def test_the_saved_points_give_scikit_learn_the_same_line(run, tmp_path):
    out = tmp_path / "points.csv"
    code, printed, errors = run(
        "train", "--truth", "sigmoid(2x)", "--model", "line", "--save", out, "--json"
    )
    assert (code, errors) == (0, f"Saved {out}\n") and json.loads(printed)["penalty"] == 0
    x, label, eta, score, probability = np.loadtxt(out, delimiter=",", skiprows=1).T
    theirs = LogisticRegression(C=1e12, tol=1e-10).fit(x[:, None], label)
    assert score == approx(theirs.decision_function(x[:, None]), abs=1e-4)
    assert (eta, probability) == (approx(expit(2 * x)), approx(expit(score)))


def test_no_score_or_probability_is_made_up(run, tmp_path):
    out, options = tmp_path / "points.csv", ("--data", "separable", "--model", "bins")
    run("train", *options, "--save", out)
    assert {(row["label"], row["score"]) for row in rows_of(out)} == {("1", "inf"), ("-1", "-inf")}
    run("train", *options, "--loss", "zero_one", "--save", out)
    assert {row["probability"] for row in rows_of(out)} == {""}


def test_a_figure_carries_its_scene(run, tmp_path):
    out = tmp_path / "a.svg"
    code, printed, _ = run("train", "--demo", "outlier", "--plot", "score", "--figure", out)
    assert code == 0 and "Outlier." in printed
    assert scoreviz.train(scene=out) == scoreviz.train(demo="outlier")
    assert "a scene for 'scoreviz train'" in run("explain", "--scene", out)[2]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--points 100001", "100,000"),
        ("--truth x", "x = −3"),
        ("--loss zero_one", "slope"),
        ("--demo nothing", "Unknown demonstration"),
        ("--demo hinge --scene a.scoreviz", "not both"),
        ("--save a.txt", ".csv"),
        ("--figure a.bmp", "format"),
        ("--save a.csv --figure a.csv", "same file"),
        ("--plot psi", "Unknown plot"),
    ],
)
def test_refusals_take_one_line_and_write_nothing(run, tmp_path, monkeypatch, flags, message):
    monkeypatch.chdir(tmp_path)
    code, printed, errors = run("train", *flags.split())
    assert (code, printed, errors.count("\n")) == (2, "", 1) and message in errors
    assert not list(tmp_path.iterdir())


def test_no_package_hides_the_function_train():
    code = "import scoreviz.workspaces.training.result; assert callable(scoreviz.train)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_result_pickles_and_still_draws():
    result = scoreviz.train(formula="exp(-t)", compare="hinge", points=50, plots="theory")
    copy = pickle.loads(pickle.dumps(result))
    assert copy == result and (copy.sample.score == result.sample.score).all()
    assert [axes.get_label() for axes in copy.figure(size="6x4in").axes] == ["theory"]


@pytest.mark.parametrize(
    "options",
    [
        {"formula": "exp(-a*t)", "negative": "t^2", "set": {"a": 2}, "compare": "exp(-b*t); b=3"},
        {"truth": "cos(x)^2", "curve": [0.1, 1 / 3], "noise": 0.07, "outliers": [-1e-7, 3]},
        {"data": "separable", "curve": [0, 1], "model": "line", "penalty": 1e-5, "step": 0},
    ],
)
def test_a_scene_survives_its_file(options):
    scene = TrainScene().changed(**options)
    assert parse_scene(scene_json(scene)) == scene
