"""Maps of several classes: their numbers, their lines of Python and their files."""

import json
from functools import cache

import numpy as np
import pytest
import scipy
from scipy.special import expit, log_softmax, softmax

from helpers.arrays import approx
from helpers.many_classes import checked, drawn
from helpers.scores import DATA
from scoreviz import load_map
from scoreviz.core.errors import InputError
from scoreviz.model.calibration.class_maps import READINGS

FIXTURE = DATA / "class-map-format-1.json"
GOOD = json.loads(FIXTURE.read_text("utf-8"))
Z, Y = drawn(600, 4)
P = softmax(Z, axis=1)
SCORES = {
    "logits": (2 * Z + [1, 0, 0, 0], [[np.inf, 0, -np.inf, 1], [3e38, -3e38, 0, 0]]),
    "rounded": (softmax(3 * Z, axis=1).round(3), [[1, 0, 0, 0], [0, 0, 0, 0]]),
    "sigmoids": (expit(Z), [[1, 1, 0, 0.5]]),
    "twice": (softmax(P, axis=1), [[0.25] * 4, [1, 0, 0, 0]]),
    "log twice": (log_softmax(P, axis=1), [[0, -np.inf, -9, -9]]),
}


@cache
def result_of(kind):
    return checked(SCORES[kind][0], Y)


@pytest.mark.parametrize("kind", SCORES)
@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_every_map_is_the_same_printed_saved_and_in_memory(kind, precision, tmp_path):
    scores, extremes = SCORES[kind]
    found, new = result_of(kind), np.r_[scores, extremes].astype(precision)
    for name, candidate in found._calibration.candidates.items():
        p = found.probabilities(new, name)
        assert p.sum(axis=1) == approx(1)
        assert 0 < p.astype(np.float32).min() <= p.astype(np.float32).max() < 1
        printed = eval(candidate.map.python, {"numpy": np, "scipy": scipy, "score": new})
        assert printed == approx(p, rel=1e-6)
        found.save_map(tmp_path / "map.json", name)
        assert (load_map(tmp_path / "map.json").probabilities(new) == p).all()


def test_those_scores_reach_every_reading():
    tried = (result_of(kind)._calibration.candidates.values() for kind in SCORES)
    assert {each.map.reading for maps in tried for each in maps} == set(READINGS)


def test_format_1_opens():
    saved = load_map(FIXTURE)
    assert (saved.classes, saved.columns[0]) == (("cat", "dog", "fox"), "logit_cat")
    assert saved.probabilities([2, 0, 4]) == approx(softmax([1.5, 0, 1.5]), abs=1e-6)
    assert saved.probabilities([0, -np.inf, -np.inf]) == approx(
        softmax([0.5, -10, -10.5]), abs=1e-6
    )


def test_a_row_with_a_gap_gives_only_gaps():
    p = load_map(FIXTURE).probabilities([[0, None, 1], [0, 0, 0]])
    assert np.isnan(p).tolist() == [[True] * 3, [False] * 3]


@pytest.mark.parametrize("scores", [np.zeros((5, 4)), np.zeros((3, 2)), np.zeros(6), 1.0])
def test_the_wrong_number_of_columns_is_refused(scores):
    with pytest.raises(InputError, match="needs 3 scores in each row"):
        load_map(FIXTURE).probabilities(scores)


def test_the_wrong_kind_of_score_is_refused():
    with pytest.raises(InputError, match="This map is for probabilities"):
        checked(P, Y).probabilities(Z)
    with pytest.raises(InputError, match="array of numbers"):
        load_map(FIXTURE).probabilities([["a", "b", "c"]])


@pytest.mark.parametrize(
    ("change", "inner", "words"),
    [
        ({"classes": [1, 2, 3]}, {}, "'classes' must be a list in which each entry is text"),
        ({"classes": ["a", "b"]}, {}, "an offset for each"),
        ({"columns": {"score": "a"}}, {}, "columns"),
        ({"input": "scores"}, {}, "'input' must be one of"),
        ({"positive": "cat"}, {}, "positive"),
        ({}, {"type": "logistic"}, "softmax"),
        ({}, {"reading": "os.system"}, "'reading' must be one of"),
        ({}, {"temperature": 0}, "'temperature' must be a number from"),
        ({}, {"offsets": [0, "1", 2]}, "'offsets' must be a list"),
        ({}, {"least_log": 1}, "'least_log'"),
    ],
)
def test_a_damaged_file_is_refused(change, inner, words, tmp_path):
    path = tmp_path / "map.json"
    path.write_text(json.dumps(GOOD | change | {"map": GOOD["map"] | inner}))
    with pytest.raises(InputError, match=words):
        load_map(path)
