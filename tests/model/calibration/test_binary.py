"""The verdict and its statistics, against statsmodels, scikit-learn and simulation."""

import json
import runpy

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit, ndtr
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, log_loss, roc_auc_score

from helpers.arrays import approx
from helpers.judging import judged
from helpers.scores import SCORES, sample
from scoreviz import InputError, check_scores
from scoreviz.model.analysis import analyze
from scoreviz.workspaces.calibration.figure import scene_for

EXPECTED = json.loads((SCORES / "expected.json").read_text())
# Each true link, with a spread of scores that gives an AUC near 0.84.
TRUTHS = {
    "logistic": (expit, 1.7),
    "exponential": (lambda t: expit(2 * t), 0.85),
    "probit": (ndtr, 1.0),
    "linear": (lambda t: np.clip((1 + t) / 2, 0, 1), 0.6),
}


def simulated(name, rows, seed=0):
    link, spread = TRUTHS[name]
    random = np.random.default_rng(seed)
    scores = random.normal(0, spread, rows)
    return scores, random.random(rows) < link(scores)


@pytest.mark.parametrize("name", EXPECTED)
def test_real_models(run, name):
    found, expected = json.loads(run("check", SCORES / name, "--json")[1]), EXPECTED[name]
    for key in ("rows", "positives", "verdict", "links"):
        assert found[key] == expected[key]
    for key in ("slope", "intercept", "slope_se", "intercept_se"):
        assert found[key] == approx(expected[key], rel=1e-6)
    for link in ("logistic", "exponential"):
        for key, value in expected[link].items():
            assert found["candidates"][link][key] == approx(value, rel=1e-9)
    parts = [
        found["candidates"]["logistic"][k]
        for k in ("miscalibration", "discrimination", "uncertainty")
    ]
    assert parts == approx(list(expected["brier_parts_logistic"].values()), rel=1e-9)
    found.pop("columns")
    assert found == check_scores(*sample(name)).to_dict()


@pytest.mark.parametrize("truth", TRUTHS)
@pytest.mark.parametrize(("rows", "runs"), [(200, 60), (2000, 40), (20_000, 10)])
def test_the_true_link_is_kept_and_no_wrong_one_confirmed(truth, rows, runs):
    results = [judged(*simulated(truth, rows, seed)) for seed in range(runs)]
    assert sum(truth in result.links for result in results) >= 0.95 * runs
    assert all(result.links == (truth,) for result in results if result.kind == "fits")
    if rows == 20_000:
        assert all(result.kind == "fits" for result in results)


def test_a_large_sample_against_scikit_learn():
    scores, labels = simulated("exponential", 150_000)
    scores = scores.round(5)
    result = check_scores(scores, labels)
    platt = LogisticRegression(C=np.inf, tol=1e-12, solver="newton-cholesky").fit(
        scores[:, None], labels
    )
    assert (result.slope, result.intercept) == approx(
        (platt.coef_[0, 0], platt.intercept_[0]), abs=1e-7
    )
    assert result.auc == approx(roc_auc_score(labels, scores), rel=1e-12)
    steps = IsotonicRegression(out_of_bounds="clip").fit(scores, labels)
    fresh = np.linspace(-5, 5, 1001)
    assert result.probabilities(fresh, "isotonic") == approx(steps.predict(fresh))
    for name, found in result.candidates.items():
        p = result.probabilities(scores, name)
        recalibrated = brier_score_loss(labels, IsotonicRegression().fit_transform(p, labels))
        assert found["brier"] == approx(brier_score_loss(labels, p))
        assert found["miscalibration"] == approx(found["brier"] - recalibrated, abs=1e-10)
        assert found["log_loss"] == (np.inf if name == "linear" else approx(log_loss(labels, p)))
    assert result.to_dict()["candidates"]["linear"]["log_loss"] == "inf"


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda t, y: (t[:15], y[:15]), "needs 10 rows"),
        (lambda t, y: (t, y * 0), "positive class has 0"),
        (lambda t, y: (t > 0, y), "3 distinct"),
        (lambda t, y: (t, t > 0.2), "separate"),
        (lambda t, y: (t, ~y), "reversed"),
        (lambda t, y: (t, y[::-1]), "no signal"),
    ],
)
def test_abstaining(change, reason):
    result = check_scores(*change(*simulated("logistic", 2000)))
    assert (result.verdict, result.links, result.fix) == ("abstain", [], None)
    assert reason in result.reason and reason in str(result)
    json.dumps(result.to_dict(), allow_nan=False)


def test_a_bent_relation_gets_the_smooth_map():
    scores, labels = simulated("logistic", 20_000)
    result = check_scores(scores**3, labels)
    assert (result.verdict, result.map) == ("none", "smooth")


def test_warnings():
    scores, labels = simulated("logistic", 3000)
    assert check_scores(scores, labels).notes == []
    assert "9999" in check_scores(np.r_[scores, 9999], np.r_[labels, 0]).notes[0]
    percentages = check_scores(100 * expit(scores), labels, using="logistic")
    assert "divide them by 100" in percentages.notes[0]
    assert check_scores(100 * expit(scores), labels, using="identity:scale=0.01").notes == []
    stray = check_scores(np.r_[expit(scores), 1.02], np.r_[labels, 1], using="logistic")
    assert "except in 1 row" in stray.notes[0]
    result = check_scores(np.r_[expit(scores), 1, 0], np.r_[labels, 0, 0])
    assert result.candidates["identity"]["contradicted"] == 1
    assert "infinite" in result.notes[0] and np.isfinite(result.slope)


@pytest.mark.parametrize("scale", [1e-200, 1e60])
def test_the_fit_does_not_depend_on_scale(scale):
    scores, labels = simulated("logistic", 1000)
    scaled, plain = (check_scores(t, labels, using="logistic") for t in (scale * scores, scores))
    assert (scaled.slope * scale, scaled.slope_se * scale) == approx((plain.slope, plain.slope_se))


def test_a_map_of_probabilities_refuses_other_scores():
    scores, labels = simulated("logistic", 3000)
    result = check_scores(expit(scores), labels)
    assert result.probabilities([0, 0.3, 1], "identity") == approx([0, 0.3, 1], abs=2e-7)
    with pytest.raises(InputError, match=r"in \[0, 1\]"):
        result.probabilities([0.5, 3], "platt")


@pytest.mark.parametrize("name", ["xgb_spw9.csv", "proba.csv", "proba_double_sigmoid.csv"])
def test_each_line_of_python_computes_its_map(tmp_path, name):
    scores, labels = sample(name)
    result = check_scores(scores, labels)
    known = {"score": scores, "held_out_score": scores, "held_out_is_positive": labels}
    for key, candidate in result._calibration.candidates.items():
        (tmp_path / "fix.py").write_text(
            f"import numpy, scipy.special, sklearn.isotonic\np = {candidate.map.python}"
        )
        p = runpy.run_path(str(tmp_path / "fix.py"), known)["p"]
        assert p == approx(result.probabilities(scores, key), abs=1e-7), key


@pytest.mark.parametrize("name", ["xgb_spw9.csv", "gb_exponential.csv", "adaboost.csv"])
def test_the_explorers_scene_has_the_map_that_was_found(name):
    result = check_scores(*sample(name))
    best = analyze(scene_for(result._calibration, result.map)).minimizer.score
    assert result.probabilities([best])[0] == approx(0.75, abs=0.003)


def test_series_lists_and_missing_values():
    scores, labels = simulated("logistic", 500)
    original, plain = scores.copy(), check_scores(scores, labels).to_dict()
    assert np.array_equal(scores, original)
    words = pd.Series(np.where(labels, "spam", "ham"), dtype="category")
    assert check_scores(pd.Series(scores), words, positive="spam").to_dict() == plain
    assert check_scores(list(scores), (2 * labels - 1)[:, None]).to_dict() == plain
    masked = check_scores(np.ma.masked_equal([*scores, -999], -999), [*labels, True])
    assert (masked.skipped, masked.slope) == (1, plain["slope"])
    gappy = check_scores(
        pd.Series([*scores, None, 1], dtype="Float64"),
        pd.Series([*labels, True, None], dtype="boolean"),
    )
    assert (gappy.rows, gappy.skipped, gappy.slope) == (500, 2, plain["slope"])
    assert check_scores(expit(scores), labels).slope == approx(
        check_scores(logit(expit(scores)), labels).slope
    )


@pytest.mark.parametrize(
    ("scores", "labels", "cause"),
    [
        ([1, 2], [0], "2 scores but 1 labels"),
        ([], [], "No row"),
        (np.zeros((4, 2)), [0, 1, 0, 1], "pass their difference"),
        ([1, "x"], [0, 1], r"scores\[1\] is 'x'"),
        ([1, 1e200], [0, 1], r"scores\[1\]: a score is beyond ±1e100"),
        ([1, 2, 3], [0, 1, 2], "a third label"),
        ([1, 2], ["a", "b"], "which is the positive class. Use positive="),
    ],
)
def test_bad_arrays(scores, labels, cause):
    with pytest.raises(InputError, match=cause):
        check_scores(scores, labels)
