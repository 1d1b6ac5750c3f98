"""Files that were once misread. The values are from NumPy, SciPy and scikit-learn."""

import json
import shlex

import pytest
from pytest import approx

from helpers import DATA
from scoreviz import load_map


@pytest.fixture
def check(run, monkeypatch):
    monkeypatch.chdir(DATA / "cases")

    def check(arguments):
        code, out, errors = run("check", *shlex.split(arguments), "--json")
        assert code in (0, 2)
        return errors if code else json.loads(out)

    return check


SPARSE = "sparse_scores.txt --label-file sparse_labels.txt"
VALUES = {
    "infinite_logits.csv --score logit": {"rows": 12_000, "auc": 0.8698, "status": "miscalibrated"},
    "infinite_logits.csv --score p": {"rows": 12_000, "auc": 0.8698, "status": "miscalibrated"},
    "none.csv --positive severe": {
        "rows": 3000,
        "positives": 1022,
        "auc": 0.7857,
        "status": "calibrated",
    },
    "tied_at_one.csv": {"auc": 0.6586},
    "flag_column.txt --positive 2:drop": {"rows": 300, "auc": 0.8291},
    "choices_twice.jsonl --score 'filtered_resps[*][0]'": {"classes": 4, "log_loss": 0.9280},
    "votes.csv --score model_pred --positive a": {"auc": 0.9375},
    "deciles.csv --using none": {"auc": 0.7429, "status": "cannot_tell"},
    "draws.csv --positive 1": {"rows": 100, "positives": 46, "auc": 0.7301},
    "margin_and_probability.csv --score Score": {"auc": 0.8320},
    "margin_and_probability.csv --score Probability": {"auc": 0.8320},
    f"{SPARSE} --score 1": {"auc": 0.7961},
    f"{SPARSE} --score 1,-1": {"auc": 0.7961},
    "skip_twice.csv --skip-label void --positive hit": {"rows": 90, "skipped": 10},
    "wrapped-header.csv": {"rows": 300, "auc": 0.7700},
}
REFUSALS = {
    "starred_pair.txt --separator space --positive 2:drop": "No column looks like the score",
    "choices_ragged.jsonl": "of scores: the list has 3 scores, but the first rows have 4",
    "choices_twice.jsonl": "--score 'filtered_resps[*][0]'",
    "votes.csv": "or --score model_pred.",
    "deciles.csv": "Use --using none",
    "soft_labels.csv": "Labels between 0 and 1",
    "soft_labels.csv --positive 1": "Labels between 0 and 1",
    "repeats.csv": "or --score score_0",
    "margin_and_probability.csv": "Use --score Score, or --score Probability.",
    SPARSE: "Use --score 1,-1",
    "stray-corner.xlsx": "limit",
}


@pytest.mark.parametrize(("arguments", "right"), VALUES.items(), ids=list(VALUES))
def test_values(check, arguments, right):
    found = check(arguments)
    assert {key: found[key] for key in right} == approx(right, abs=5e-5)


@pytest.mark.parametrize(("arguments", "words"), REFUSALS.items(), ids=list(REFUSALS))
def test_questions_and_refusals(check, arguments, words):
    assert words in check(arguments)


def test_scores_that_are_tied_at_one_or_only_rank_get_a_map(check, tmp_path):
    check(f"tied_at_one.csv --save-map {shlex.quote(str(tmp_path / 'map.json'))}")
    assert load_map(tmp_path / "map.json").probabilities(1.0) == approx(0.07, abs=0.01)
    assert check("deciles.csv --using none")["map"]


def test_skipped_rows_are_reported_once(check):
    found = check("skip_twice.csv --skip-label void --positive hit")
    assert [note for note in found["notes"] if "10 rows" in note] == [
        "Skipped 10 rows labelled 'void'."
    ]


def test_a_narrow_band_is_not_put_down_to_absurd_odds(check):
    assert "times too" not in check("narrow_band.csv")["summary"]


@pytest.mark.parametrize(
    "arguments", ["soft_labels.csv", "starred_pair.txt --separator space --positive 2:drop"]
)
def test_no_option_is_named_if_no_column_could_answer_it(check, arguments):
    assert "--" not in check(arguments)
