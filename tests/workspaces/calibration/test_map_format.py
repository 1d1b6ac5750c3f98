"""Saved maps: exact round trips, files of every release, and damaged ones."""

import json
import pickle
from fractions import Fraction
from math import atan, exp, log, sqrt

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from pytest import approx
from scipy.special import expit, log_softmax, logit, ndtr, softmax

from helpers import DATA
from helpers.maps import CATALOGUE, PROBABILITIES, RAW_SCORES
from helpers.scores import SCORES, sample
from helpers.typed import typed
from scoreviz import InputError, check_scores, load_map
from scoreviz.workspaces.calibration.map_format import MAP_TYPES, save_map
from scoreviz.workspaces.calibration.score_map import ScoreMap

FIXTURE = DATA / "map-format-1.json"
GOOD = json.loads(FIXTURE.read_text("utf-8"))
LOGISTIC = {"type": "logistic"}
STEPS = {"type": "isotonic", "low": [0, 1], "high": [0.25, 2], "positives": [1, 3]}
STEPS["negatives"] = [3, 1]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "map.json"


def focal_slope(t):
    return expit(-t) ** 2 * (2 * expit(t) * log(1 + exp(-t)) + expit(-t))


# Each type as a released file spells it, and its value at 0.6. Never change a line: only add.
RELEASED = [
    (LOGISTIC, expit(0.6)),
    ({"type": "probit"}, ndtr(0.6)),
    ({"type": "linear"}, 0.8),
    ({"type": "raw_score"}, 0.6),
    ({"type": "identity"}, 0.6),
    ({"type": "double_sigmoid"}, log(1.5)),
    ({"type": "matsushita"}, 0.5 + 0.3 / sqrt(1.36)),
    ({"type": "scaled", "map": {"type": "tangent"}, "scale": 0.5, "offset": 0}, 0.5 + atan(0.3)),
    ({"type": "tangent"}, 1),
    ({"type": "cloglog"}, 1 - exp(-exp(0.6))),
    ({"type": "least_squares"}, 0.6),
    ({"type": "focal", "gamma": 2}, focal_slope(-0.6) / (focal_slope(-0.6) + focal_slope(0.6))),
    ({"type": "smoothed_logistic", "epsilon": 0.2}, (expit(0.6) - 0.1) / 0.8),
    ({"type": "smooth_hinge", "gamma": 1}, 1 / 1.4),
    ({"type": "dwd", "q": 1}, 1.44 / 2.44),
    ({"type": "unweighted", "map": LOGISTIC, "weight": 4}, expit(0.6 - log(4))),
    ({"type": "on_axis", "map": LOGISTIC, "logit": True, "floor": 0.45}, 0.55),
    ({"type": "log_probability"}, 1),
    ({"type": "scaled", "map": {"type": "log_probability"}, "scale": -1, "offset": 0}, exp(-0.6)),
    ({"type": "curve", "knots": [0, 1], "log_odds": [-1, 4]}, expit(2)),
    ({"type": "clipped", "map": LOGISTIC, "floor": 0.4}, 0.6),
    (STEPS, 0.25 + 0.5 * 0.35 / 0.75),
    ({"type": "typed", "formula": "sigmoid(a*t); a=3"}, expit(1.8)),
]


@pytest.mark.parametrize(("description", "expected"), RELEASED)
def test_each_released_type_keeps_its_meaning(path, description, expected):
    path.write_text(json.dumps(GOOD | {"input": "scores", "map": description}))
    assert load_map(path).probabilities(0.6) == approx(expected, rel=1e-12)


def test_every_type_is_pinned_above():
    assert {description["type"] for description, _ in RELEASED} == set(MAP_TYPES)


def test_a_file_of_format_1(path):
    score_map = pickle.loads(pickle.dumps(load_map(str(FIXTURE))))
    expected = expit(logit([[0.001, 0.3], [0.999, np.nan]]) / 2 - 1)
    assert_array_equal(np.isnan(score_map.probabilities([None, 0.5])), [True, False])
    assert score_map.probabilities([[0, 0.3], [1.00001, np.nan]]) == approx(expected, nan_ok=True)
    save_map(score_map, path)
    added = {"format": 2, "negative": None, "classes": [], "from_logits": False}
    assert json.loads(path.read_text("utf-8")) == GOOD | added | {
        "map": GOOD["map"] | {"limit": None}
    }


def test_a_file_of_format_2_keeps_its_positive_column(path):
    score_map, fraud = load_map(DATA / "map-format-2.json"), expit(logit(0.3) / 2 - 1)
    assert score_map.probabilities([[0.3, 0.7]]) == approx(np.array([[fraud, 1 - fraud]]))
    save_map(score_map, path)
    assert path.read_text("utf-8") == (DATA / "map-format-2.json").read_text("utf-8")


def test_a_file_of_format_2_with_a_matrix(path):
    a, b, c = log_softmax([2, 0, 4])
    expected = softmax([a - c / 2 + 0.5, a / 4 + b / 2, 2 * c - 0.5])
    save_map(load_map(DATA / "class-map-format-2.json"), path)
    for each in DATA / "class-map-format-2.json", path:
        assert load_map(each).probabilities([2, 0, 4]) == approx(expected, abs=1e-6)
    document = json.loads(path.read_text("utf-8"))
    document["map"]["matrix"][1].pop()
    path.write_text(json.dumps(document))
    with pytest.raises(InputError, match="a row and a column for each class"):
        load_map(path)


def test_a_map_of_probabilities_refuses_raw_scores_and_words():
    with pytest.raises(InputError, match=r"for probabilities.* -1\.5"):
        load_map(FIXTURE).probabilities([0.2, -1.5])
    with pytest.raises(InputError, match="numbers"):
        load_map(FIXTURE).probabilities(["high"])


def test_every_link_of_the_catalogue_returns_exactly(path):
    for link in [*CATALOGUE.values(), CATALOGUE["focal"].unweighted(Fraction(1, 3))]:
        save_map(ScoreMap.of_link(link), path)
        assert load_map(path).function.function == link.function
        assert_array_equal(load_map(path).probabilities(RAW_SCORES), link.probability(RAW_SCORES))


@pytest.mark.parametrize("name", sorted(path.name for path in SCORES.glob("*.csv")))
def test_every_candidate_returns_exactly(path, name):
    scores, labels = sample(name)
    result = check_scores(scores, labels)
    given = np.r_[scores, PROBABILITIES if 0 <= scores.min() <= scores.max() <= 1 else RAW_SCORES]
    for key in result.candidates:
        result.save_map(path, key)
        assert_array_equal(load_map(path).probabilities(given), result.probabilities(given, key))


def test_a_map_of_log_probabilities_refuses_probabilities(path):
    scores, labels = sample("proba.csv")
    check_scores(np.log(scores), labels).save_map(str(path), "log_probability")
    assert load_map(path).probabilities(log(0.3)) == approx(0.3)
    with pytest.raises(InputError, match="for log-probabilities"):
        load_map(path).probabilities(scores)


def test_a_logit_axis_keeps_any_score_within_0_and_1(path):
    on_axis = {"type": "on_axis", "map": LOGISTIC, "logit": True, "floor": 0}
    path.write_text(json.dumps(GOOD | {"input": "scores", "map": scaled(on_axis, scale=4)}))
    assert load_map(path).probabilities([0, 0.1, 1]) == approx([0, 0.4, 1])


def test_an_axis_with_a_limit_keeps_infinite_scores_off_0_and_1(path):
    on_axis = {"type": "on_axis", "map": LOGISTIC, "logit": False, "floor": 0, "limit": 3}
    path.write_text(json.dumps(GOOD | {"format": 2, "input": "scores", "map": on_axis}))
    save_map(load_map(path), path)
    assert load_map(path).probabilities([-np.inf, 1, 9]) == approx(expit([-3, 1, 3]))


def test_a_typed_link_is_not_saved(path):
    with pytest.raises(InputError, match="can be saved"):
        save_map(ScoreMap.of_link(typed("exp(-t/3)").link), path)
    assert not path.exists()


def scaled(inner=LOGISTIC, **changes):
    return {"type": "scaled", "map": inner, "scale": 1, "offset": 0} | changes


def nested(depth):
    return scaled(nested(depth - 1)) if depth else LOGISTIC


DAMAGE = [
    ({"format": 3}, "newer scoreviz"),
    ({"format": True}, "format number"),
    ({"kind": "other"}, "kind of map"),
    ({"kind": []}, "kind of map"),
    ({"inputs": "scores"}, "Did you mean 'input'"),
    ({"input": ["scores"]}, "'input' must be"),
    ({"input": "log_probabilities", "map": {"type": "identity"}}, "reads probabilities"),
    ({"title": 3}, "line of text"),
    ({"columns": {"score": 1}}, "must be an object of names"),
    ({"columns": {"minus": "a"}}, "lacks the key 'score'"),
    ({"positive": 1}, "text or null"),
    ({"format": 2, "map": LOGISTIC, "classes": ["a", "b"]}, "must hold its 'positive'"),
    ({"format": 2, "from_logits": 1}, "true or false"),
    ({"map": "logistic"}, "must be an object"),
    ({"map": {"type": "logistik"}}, "Did you mean 'logistic'"),
    ({"map": {"type": "focal"}}, "lacks the key 'gamma'"),
    ({"map": {"type": "focal", "gamma": -1}}, "from 0 to"),
    *(({"map": scaled(scale=v)}, "'scale' must be") for v in ("2", True, np.nan, np.inf, 10**400)),
    ({"map": STEPS | {"low": [1, 0]}}, "in order"),
    ({"map": STEPS | {"low": [0]}}, "one length"),
    ({"map": STEPS | {"low": []}}, "not empty"),
    ({"map": STEPS | {"high": [0, np.nan]}}, "each entry"),
    ({"map": STEPS | {"positives": [0, 1], "negatives": [0, 1]}}, "hold some rows"),
    ({"map": STEPS | {"positives": [9, 1]}}, "never go down"),
    ({"map": {"type": "curve", "knots": [1, 0], "log_odds": [0, 1]}}, "knots must be in order"),
    ({"map": nested(100)}, "nested"),
]
TEXTS = [
    (b"", "damaged at line 1"),
    (FIXTURE.read_bytes()[:-9], "damaged at line"),
    (b"\x80\x04K\x01.", "not plain JSON"),
    (b"[" * 100_000, "not plain JSON"),
    (b"9" * 5000, "not plain JSON"),
    (b"[1]", "not a map"),
    (b'{"format": 1, "format": 1}', "given twice"),
    (b" " * 11_000_000, "limit is 10 MB"),
    *(((DATA / f"format-{n}.scoreviz").read_bytes(), "scene, not a map") for n in (1, 2)),
    *((json.dumps(GOOD | change).encode(), cause) for change, cause in DAMAGE),
]


@pytest.mark.parametrize(("content", "cause"), TEXTS, ids=[cause for _, cause in TEXTS])
def test_a_bad_file_gets_one_line_with_its_cause(path, content, cause):
    path.write_bytes(content)
    with pytest.raises(InputError) as raised:
        load_map(path)
    place, _, message = str(raised.value).partition(": ")
    assert place == str(path) and cause in message and "\n" not in message


@pytest.mark.parametrize("path", [None, "missing.json", ".", "x" * 300], ids=lambda p: str(p)[:9])
def test_a_path_that_is_no_file(path):
    with pytest.raises(InputError):
        load_map(path)
