"""`check_scores` with a score for each class, in the containers that models give."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

from helpers.class_files import NOISE, PETS, P, Y, Z, assert_read
from scoreviz import InputError, check_scores

WORDS = PETS[Y]


class Tensor:
    """As PyTorch's behaves when it has gradients."""

    def __array__(self, dtype=None, copy=None):
        raise RuntimeError("Can't call numpy() on Tensor that requires grad.")

    def tolist(self):
        return Z.tolist()


FORMS = {
    "array": (Z, Y),
    "lists, from 1": (P.tolist(), (Y + 1).tolist()),
    "one-hot": (Z, np.eye(3)[Y]),
    "predict_proba": (P[:, ::-1], WORDS),
    "pandas": (pd.DataFrame(P, columns=PETS), pd.Series(WORDS, dtype="category")),
    "dummies": (pd.DataFrame(P, columns=PETS), pd.get_dummies(WORDS)),
    "polars": (pl.DataFrame(Z, schema=[f"logit_{name}" for name in PETS]), pl.Series(WORDS)),
    "a column of lists": (pd.Series(list(Z)), Y),
    "tensor": (Tensor(), Y),
    "Hugging Face": (
        [[{"label": PETS[k], "score": row[k]} for k in np.argsort(-row)] for row in P],
        WORDS,
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms(form):
    assert_read(check_scores(*FORMS[form]).to_dict())


def test_an_order_that_the_scores_contradict_is_asked_for():
    with pytest.raises(InputError, match=r"Use classes=\['dog', 'cat', 'bird'\]"):
        check_scores(P, WORDS)
    result = pickle.loads(pickle.dumps(check_scores(P, WORDS, classes=PETS)))
    assert_read(result.to_dict())
    assert result.figure().axes
    assert "changed places" in check_scores(P, WORDS, classes=sorted(PETS)).notes[0]
    assert "as in predict_proba" in check_scores(P[:, ::-1], WORDS).notes[0]


def test_a_poor_model_is_no_wrong_order():
    assert check_scores(NOISE, Y).rows == check_scores(Z + np.array([9, 0, -9]), Y).rows == len(Y)


def test_one_against_the_rest_and_the_predicted_class():
    auc = roc_auc_score(Y == 2, P[:, 2])
    assert check_scores(Z, Y, positive=2).auc == approx(auc)
    one = check_scores(P[:, 2], WORDS, positive="bird")
    assert one.auc == approx(auc) and "'cat' and 'dog' counted as negative" in one.notes[0]
    top = check_scores(P.max(axis=1), Y, predicted=P.argmax(axis=1))
    assert (top.accuracy, top.confidence) == approx(((P.argmax(1) == Y).mean(), P.max(1).mean()))
    assert f"right {top.accuracy:.1%} of the time" in str(top)


@pytest.mark.parametrize(
    ("scores", "labels", "options", "cause"),
    [
        (Z.T, Y, {}, "pass scores.T"),
        (Z.reshape(20, 20, 3), Y.reshape(20, 20), {}, r"pass scores.reshape\(-1, 3\)"),
        (Z, np.r_[Y[1:], 7], {}, "'7' has no column"),
        (Z, np.ones((400, 3)), {}, r"labels\[0\]: a one-hot label must"),
        (Z * 1e200, Y, {}, "is beyond"),
        (Z * np.nan, Y, {}, "No row"),
        (Z, Y, {"classes": "aab"}, "3 columns of scores, but 1"),
        (Z, Y, {"classes": 3}, "must be a list"),
        (Z, Y, {"threshold": 0.3}, "between two classes"),
        (Z[:, 0], Y, {"predicted": Y}, "not a confidence"),
        (np.broadcast_to(0.5, (100_001, 1000)), Y, {}, "over the limit"),
    ],
)
def test_refusals(scores, labels, options, cause):
    with pytest.raises(InputError, match=cause):
        check_scores(scores, labels, **options)
