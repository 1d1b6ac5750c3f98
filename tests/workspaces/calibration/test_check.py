import json
import shlex

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit

from helpers import DATA
from helpers.scores import PLAIN, T, Y
from scoreviz import InputError, check_scores, load_map
from scoreviz.core.progress import Progress
from scoreviz.workspaces.calibration.lesson import SUBJECT
from scoreviz.workspaces.calibration.reading.score_file import ScoreFile
from scoreviz.workspaces.calibration.scene import Source, check_command_for

WEIGHTED = DATA / "cases" / "weighted_downsample.csv"


def test_the_columns_are_named_before_the_answer(run):
    first = run("check", WEIGHTED)[1].splitlines()[0]
    assert first == "Score: score. Label: label. Positive class: 1. Row weights: sample_weight."


def test_a_miscalibrated_map_fails_and_still_saves_its_fix(run, tmp_path):
    assert run("check", WEIGHTED, "--fail-if-miscalibrated")[0] == 0
    flags = "--row-weights", "none", "--save-map", tmp_path / "map.json"
    assert run("check", WEIGHTED, *flags, "--fail-if-miscalibrated")[0] == 1
    # One negative in 20 was kept, so the odds on these rows are 20 times the model's.
    assert load_map(tmp_path / "map.json").probabilities([1 / 21]) == approx([0.5], abs=0.02)
    assert run("check", WEIGHTED, *flags)[0] == 0


def test_using_and_threshold_agree_with_python(run, tmp_path):
    (tmp_path / "a.csv").write_text(PLAIN)
    flags = "--using", "exponential", "--threshold", "1/4", "--json"
    found = json.loads(run("check", tmp_path / "a.csv", *flags)[1])
    expected = check_scores(T, Y, using="exponential", threshold=0.25)
    assert (found["using"], found["decisions"]) == ("exponential", expected.decisions)
    assert expit(2 * found["decisions"]["cut_now"]) == approx(0.25)
    for bad in ({"threshold": 1}, {"using": 3}):
        with pytest.raises(InputError):
            check_scores(T, Y, **bad)


def test_the_copied_command_repeats_the_check(run):
    source = Source(DATA / "cases" / "drawn_games.csv", skip_labels=("0.5",), weights="none")
    words = shlex.split(check_command_for(source, "platt", 0.3))
    found = json.loads(run(*words[1:], "--json")[1])
    assert (found["rows"], found["map"], found["decisions"]["threshold"]) == (398, "platt", 0.3)


def test_the_copied_command_names_no_score_until_one_is_chosen():
    source = Source(DATA / "cases" / "drawn_games.csv")
    assert "--score" not in check_command_for(source, None)


def test_details_add_the_table_to_the_one_answer(run):
    short, long = (run("check", WEIGHTED, *flags)[1] for flags in ((), ("--details",)))
    assert long.startswith(short.rstrip()) and long.count("Calibrated.") == 1
    assert "Discrimination" in long and "Discrimination" not in short


def test_one_bad_cell_does_not_turn_probabilities_into_logits():
    scores = np.c_[expit(T), expit(-T) / 2, expit(-T) / 2]
    scores[41, 1] = np.inf
    with pytest.raises(InputError, match=r"scores\[41\]: 'inf' is no probability"):
        check_scores(scores, np.arange(600) % 3)


def test_an_accent_is_one_class_however_it_is_encoded():
    labels = np.where(Y, np.where(T > 0, "caf\u00e9", "cafe\u0301"), "tea")
    assert check_scores(T, labels, positive="caf\u00e9").positives == Y.sum()


@pytest.mark.parametrize("named", [{}, {"score": "b"}])
def test_a_lesson_s_minus_is_a_difference_of_columns(tmp_path, named):
    (tmp_path / "a.csv").write_text("a,b,label\n0.5,2.25,1\n1.5,0.25,0\n-1.5,0.5,1\n")
    source = SUBJECT.read({"file": "a.csv", "minus": "a"} | named, tmp_path).source
    file = ScoreFile(source, Progress())
    assert file.read(Progress()).scores.tolist() == [1.75, -1.25, 2.0]
    assert file.source.score == "b-a"


def test_set_gives_a_typed_link_its_values(run, tmp_path):
    (path := tmp_path / "a.csv").write_text(PLAIN)
    flags = "--using", "sigmoid(a*t); a=5", "--set", "a=2", "--threshold", "1/4", "--json"
    found = json.loads(run("check", path, *flags)[1])
    assert expit(2 * found["decisions"]["cut_now"]) == approx(0.25)
    assert "--set is for a typed link" in run("check", path, "--set", "a=2")[2]
    assert (
        check_scores(T, Y, using="sigmoid(a*t)", set={"a": 2}, threshold=0.25).decisions
        == found["decisions"]
    )
    with pytest.raises(InputError, match="set= is for a typed link"):
        check_scores(T, Y, set={"a": 2})


def test_the_repr_of_a_result_names_its_attributes():
    assert repr(check_scores(T, Y)).startswith(f"CheckResult(rows={len(T)}, skipped=0, ")
