"""Each column gets its right role, or a question. The cases' values are from statsmodels."""

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from helpers import DATA
from helpers.checking import CLEAN, assert_clean
from helpers.scores import PLAIN, T, Y, text
from scoreviz import InputError, check_scores


def case(name):
    return (DATA / "cases" / f"{name}.csv").read_text()


def said(found):
    return " ".join(found["notes"])


def test_sample_weight_is_used_and_named(check):
    found = check(case("weighted_downsample"))
    assert found["status"] == "calibrated"
    assert [found[key] for key in ("slope", "intercept", "auc")] == approx(
        [1.0447, 0.1065, 0.8452], abs=1e-4
    )
    assert "weighted by 'sample_weight'" in said(found)
    assert found["columns"]["row_weights"] == "sample_weight"
    assert check(None, "--row-weights", "none")["status"] == "miscalibrated"


def test_other_weights_get_a_note_and_are_no_label(check):
    found = check(case("weighted_downsample").replace("label,sample_weight", "died,wgt"))
    assert "'wgt' looks like row weights" in said(found)
    assert found["status"] == "miscalibrated"
    assert check(None, "--row-weights", "wgt")["slope"] == approx(1.0447, abs=1e-4)


def test_odd_weights(check):
    weighted = text("score,label,sample_weight", lambda t, y, k: f"{t},{y},3")
    found = check(weighted + "9,0,0\n9,0,\n9,0,NA\n")
    assert (found["rows"], found["skipped"]) == (600, 3)
    assert found["slope"] == approx(CLEAN.slope)
    assert "1 row with a weight of 0" in said(found)
    assert "2 rows with a weight that is missing" in said(found)
    for bad in ("-1", "inf", "heavy"):
        assert f"Row 602, column 'sample_weight': '{bad}'" in check(f"{weighted}1,1,{bad}\n")
    assert "Every row's weight" in check(weighted.replace(",3\n", ",0\n"))


def test_weights_in_python_are_repeated_rows():
    counts = np.arange(600) % 4
    repeated = check_scores(T.repeat(counts), Y.repeat(counts))
    weighted = check_scores(T, Y, sample_weight=counts)
    assert (weighted.slope, weighted.auc) == approx((repeated.slope, repeated.auc))
    with pytest.raises(InputError, match=r"sample_weight\[0\]: '-1' is not a weight"):
        check_scores(T, Y, sample_weight=counts - 1)
    with pytest.raises(InputError, match="600 scores but 2 weights"):
        check_scores(T, Y, sample_weight=[1, 2])


def test_a_label_that_is_the_thresholded_score(check):
    assert "--label groundtruth" in check(case("label_is_prediction"))
    found = check(None, "--label", "groundtruth")
    assert found["columns"]["label"] == "groundtruth"
    assert (found["slope"], found["auc"]) == approx((1.2283, 0.8296), abs=1e-4)
    asked = check(case("label_is_prediction").replace("groundtruth", "churned"))
    assert "'label' is just the class that the scores predict" in asked and "'churned'" in asked


def test_probabilities_a_hair_over_one(check, tmp_path):
    found = check(case("probability_just_over_one"), "--apply", tmp_path / "out.csv")
    assert found["candidates"]["identity"]["brier"] == approx(0.05951, abs=1e-5)
    assert "in 121 rows" in said(found)
    assert len(pl.read_csv(tmp_path / "out.csv")) == 3000


def test_a_third_label_names_its_remedy(check):
    assert "--skip-label 0.5" in check(case("drawn_games"))
    found = check(None, "--skip-label", "0.5")
    assert found["rows"] == 398
    assert found["candidates"]["identity"]["brier"] == approx(0.20878, abs=1e-5)
    chess = text("p,result,rated", lambda t, y, k: f"{t},{y},{k % 2}") + "0,0.5,1\n" * 900
    assert "'result' and 'rated'" in check(chess)
    assert "--skip-label 0.5" in check(None, "--label", "result")


def test_weak_and_saturated_scores(check):
    found = check(case("weak_signal_90_rows"))
    assert (found["slope"], found["slope_se"]) == approx((1.04, 0.39), abs=0.005)
    assert found["status"] == "cannot_tell" and "no signal" not in found["summary"].lower()
    assert "56% of the scores are exactly 1" in said(check(case("bf16_saturated")))


def test_the_confidence_in_the_predicted_class(check, tmp_path):
    content = case("winner_confidence_binary")
    found = check(content, "--map", "identity", "--apply", tmp_path / "out.csv")
    assert found["slope"] == approx(1.02, abs=0.005) and found["auc"] == approx(0.8656, abs=1e-4)
    out = pl.read_csv(tmp_path / "out.csv")
    expected = np.where(out["predicted"], out["confidence"], 1 - out["confidence"])
    assert out["probability"].to_numpy() == approx(expected, abs=1e-3)
    assert check(None, "--positive", "0")["auc"] == approx(found["auc"])
    assert check(None, "--predicted", "none")["auc"] < 0.6
    assert "'inf' is not a confidence" in check(content + "1,1,inf\n")
    assert "Use --predicted answer" in check(content.replace("predicted", "answer"))
    assert check(None, "--predicted", "answer")["auc"] == found["auc"]


def test_high_probabilities_beside_their_own_cut_are_no_confidence(check):
    row = lambda t, y, k: f"{0.5 + expit(t) / 2},{int(t > 0)},{y}"  # noqa: E731
    assert check(text("prob,predicted,label", row))["auc"] == approx(CLEAN.auc)


@pytest.mark.parametrize(
    ("header", "row", "question"),
    [
        ("smoker,prob,prediabetes", lambda t, y, k: f"{k % 2},{expit(t)},{y}", "--label"),
        ("smoker,prob,diagnosis", lambda t, y, k: f"{k % 2},{t},{'AB'[k > 400]}", "--label"),
        ("smoker,prob,late", lambda t, y, k: f"{k % 2},{t},{y if k > 400 else ''}", "--label"),
        ("smoker,prob,died", lambda t, y, k: f"{k % 2},{t},{2 if k == 500 else y}", "--label"),
        ("class,prob,survived", lambda t, y, k: f"{k % 3},{t},{y}", "--label"),
        ("apache_score,risk,died", lambda t, y, k: f"{k % 41}.5,{expit(t)},{y}", "--score"),
        ("credit_score,pd,default", lambda t, y, k: f"{k % 41}.5,{expit(t)},{y}", "--score"),
        ("score,model,label", lambda t, y, k: f"{k % 5},{t},{y}", "--score"),
        ("id,score", lambda t, y, k: f"{k},{t}", "--label-file"),
        ("score", lambda t, y, k: f"{t}", "--label-file"),
    ],
)
def test_a_doubtful_column_is_asked_for(check, header, row, question):
    assert question in check(text(header, row))


def test_a_column_that_stops_being_two_classes_is_no_rival(check):
    assert_clean(check(text("fold,f,died", lambda t, y, k: f"{k // 150},{t},{y}"), "--score", "f"))


def test_infinite_scores_are_kept(check):
    found = check(PLAIN + "inf,1\n-Infinity,1\n")
    assert (found["rows"], found["skipped"]) == (602, 0)
    assert found["auc"] == approx(roc_auc_score([*Y, 1, 1], [*T, 99, -99]))
    assert "probability 0 to the true label of 1 row" in said(found)
    assert check_scores([*T, np.inf, -np.inf], [*Y, 1, 1]).auc == found["auc"]


def test_predict_proba_in_python():
    both = np.c_[expit(-T), expit(T)]
    assert check_scores(both, Y).slope == approx(CLEAN.slope)
    words = np.where(Y, "fraud", "honest")
    assert check_scores(both[:, ::-1], words, positive="fraud").slope == approx(CLEAN.slope)
    assert check_scores(both, np.where(Y, 10, 2), positive=10).slope == approx(CLEAN.slope)
