"""`probabilities` takes what `check_scores` took, and gives the same shape, saved or not."""

import json
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import expit, softmax

from helpers import DATA
from helpers.arrays import approx
from helpers.many_classes import drawn
from scoreviz import InputError, check_scores, load_map

RANDOM = np.random.default_rng(0)
T = RANDOM.normal(-1, 2, 6000)
IS_POSITIVE = RANDOM.random(len(T)) < expit(T)
WRONG, TRUE = expit(T + 1.5), expit(T)  # the model's probability of the positive class, and η
Z, Y = drawn(6000, 3)
PETS = np.array(["cat", "dog", "fox"])


@pytest.fixture
def fix(tmp_path):
    """Check some scores, and return the function that mends more, both in memory and saved."""

    def fix(*arguments, **options):
        result = check_scores(*arguments, **options)
        result.save_map(tmp_path / "map.json")
        saved = load_map(tmp_path / "map.json")

        def mend(scores):
            try:
                found = result.probabilities(scores)
            except InputError as error:
                with pytest.raises(InputError, match=re.escape(str(error))):
                    saved.probabilities(scores)
                raise
            np.testing.assert_array_equal(saved.probabilities(scores), found, strict=True)
            return found

        return mend

    return fix


def pair(p, positive_first):
    return np.column_stack([p, 1 - p] if positive_first else [1 - p, p])


@pytest.mark.parametrize("negative", ["genuine", "clean"])
@pytest.mark.parametrize("checked", ["both columns", "one column"])
def test_predict_proba_with_the_positive_class_in_either_column(fix, negative, checked):
    first, labels = negative > "fraud", np.where(IS_POSITIVE, "fraud", negative)
    given = pair(WRONG, first)
    mend = fix(given if checked == "both columns" else WRONG, labels, positive="fraud")
    assert mend(given) == approx(pair(TRUE, first), abs=0.03)
    assert mend(given).sum(axis=1) == approx(1)
    assert mend(WRONG) == approx(TRUE, abs=0.03)
    assert mend(given[:1]).shape == (1, 2) and mend(WRONG[:, None]).shape == (len(T), 1)


def test_two_logits(fix):
    given = np.column_stack([T + 5, 2 * T + 6.5])
    assert fix(given, IS_POSITIVE)(given) == approx(pair(TRUE, False), abs=0.03)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_dataframe_of_two_classes_in_another_order(fix, frame):
    columns = {"p_spam": WRONG, "p_ham": 1 - WRONG}
    mend = fix(frame(columns), np.where(IS_POSITIVE, "spam", "ham"), positive="spam")
    assert mend(frame(columns)) == approx(pair(TRUE, True), abs=0.03)
    assert mend(frame(dict(reversed(columns.items())))) == approx(pair(TRUE, False), abs=0.03)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_dataframe_of_many_classes_in_another_order(fix, frame):
    columns = dict(zip(PETS.tolist(), (2 * Z + [1, 0, -1]).T, strict=True))
    mend, expected = fix(frame(columns), PETS[Y]), softmax(Z, axis=1)
    assert mend(frame(columns)) == approx(expected, abs=0.05)
    assert mend(frame(dict(reversed(columns.items())))) == approx(expected[:, ::-1], abs=0.05)


def test_default_column_names_name_no_class(fix):
    given = pd.DataFrame(2 * Z + [1, 0, -1])
    assert fix(given, 2 - Y, classes=[2, 1, 0])(given) == approx(softmax(Z, axis=1), abs=0.05)


@pytest.mark.parametrize("read", [lambda z: z, lambda z: softmax(z, axis=1)], ids=["logits", "p"])
def test_one_class_against_the_rest(fix, read):
    given = read(Z + np.array([0, 1.5, 0]))
    found = fix(given, PETS[Y], positive="dog")(given)
    assert found == approx(softmax(Z, axis=1), abs=0.03) and found.sum(axis=1) == approx(1)


def test_a_row_with_a_gap_has_no_probabilities(fix):
    found = fix(pair(WRONG, False), IS_POSITIVE)([[None, 0.5], [0.5, 0.5]])
    assert np.isnan(found).tolist() == [[True, True], [False, False]]


def test_columns_that_cannot_be_told_apart_are_refused(fix):
    with pytest.raises(InputError, match="needs 2 scores in each row"):
        fix(pair(WRONG, False), IS_POSITIVE)(softmax(Z, axis=1))
    with pytest.raises(InputError, match="add up to 1, as probabilities do"):
        fix(T / 2, IS_POSITIVE)(pair(WRONG, False))
    with pytest.raises(InputError, match="Pass that column alone"):
        fix(softmax(Z, axis=1)[:, 1], PETS[Y], positive="dog")(pair(WRONG, False))


def test_a_map_of_format_1_takes_predict_proba_only_if_it_knows_the_column(tmp_path):
    saved = DATA / "map-format-1.json"  # its positive class is 'yes'
    assert load_map(saved).probabilities([[0.5, 0.5]]) == approx(np.array([expit([1, -1])]))
    document = json.loads(saved.read_text("utf-8")) | {"positive": None}
    (tmp_path / "map.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match="Pass that column alone"):
        load_map(tmp_path / "map.json").probabilities([[0.5, 0.5]])
