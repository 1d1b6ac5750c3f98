"""η and the weights, as people type them."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from helpers.classes import codes
from scoreviz import InputError, explain_classes
from scoreviz.model.multiclass.scene import ClassScene


@pytest.mark.parametrize(
    "eta",
    [
        *("6:3:1", "60 : 30 : 10", "0.6,0.3,0.1", "0.6, 0.3,0.1,", ".6 .3 .1", "[0.6, 0.3, 0.1]"),
        *("3/5,3/10,1/10", "3 / 5, 3 / 10, 1 / 10", "60%,30%,10%", "60 % 30 % 10 %"),
        *("0,6:0,3:0,1", "0,6; 0,3; 0,1", "0.6\t0.3\t0.1\n", "60%,30%, 10%"),
        [0.6, 0.3, 0.1],
        (Fraction(3, 5), "30%", 0.1),
        np.array([0.6, 0.3, 0.1], dtype=np.float32),
        pd.Series([0.6, 0.3, 0.1], index=list("xyz")),
    ],
    ids=repr,
)
def test_spellings_of_one_eta(eta):
    assert ClassScene().changed(eta="1:1").changed(eta=eta) == ClassScene()
    assert "eta_rescaled" not in codes(explain_classes(eta=eta))


@pytest.mark.parametrize("eta", ["0.5,0.3,0.1", "50%:30%:10%", [5, 3, 1], np.array([5, 3, 1])])
def test_rescaling_is_said(eta):
    found = explain_classes(eta=eta)
    assert found.eta == (5 / 9, 3 / 9, 1 / 9) and "eta_rescaled" in codes(found)


def test_floats_mean_what_they_print_as():
    assert explain_classes(eta=[0.5, 0.2345, 0.2655], loss="crammer_singer").kind == "set"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"eta": 0.75}, "one number for each class"),
        ({"eta": "3/4"}, "one number for each class"),
        ({"eta": ""}, "one number for each class"),
        ({"eta": None}, "one number for each class"),
        ({"eta": {0.4, 0.6}}, "not 'set'"),
        ({"eta": np.eye(3)}, r"shape \(3, 3\)"),
        ({"eta": "0,75"}, "decimal points"),
        ({"eta": "0,6 0,3 0,1"}, "decimal points"),
        ({"eta": range(10**12)}, "limit is 10"),
        ({"eta": "1:" * 10 + "1"}, "11 classes"),
        ({"eta": "0:0:0"}, "0 for every class"),
        ({"eta": "6:-3:1"}, "class B cannot be negative"),
        ({"eta": "6::1"}, "class B must be a number"),
        ({"eta": [1, float("nan")]}, "class B must be a finite number"),
        ({"eta": "1:1e-320"}, "at least 1e-300"),
        ({"weight": "1:4"}, "3 classes, but there are 2 weights"),
        ({"weight": 4}, "as in 1:1:4"),
        ({"weight": "1:0:1"}, "class B must be between"),
        ({"loss": "crossentropy"}, "Did you mean 'cross_entropy'"),
        ({"loss": "hinge"}, "Did you mean 'crammer_singer'"),
        ({"loss": "focal:gama=1"}, "Did you mean 'gamma'"),
        ({"link": "softmax:temperature=0"}, "temperature must be between"),
        ({"link": "logistic"}, "'softmax' or 'sigmoid'"),
        ({"weights": "1:1:4"}, "Did you mean 'weight'"),
    ],
)
def test_refusals_name_the_cause(options, words):
    with pytest.raises(InputError, match=words):
        explain_classes(**options)


def test_edits_stay_on_the_simplex_and_keep_the_weights():
    scene = ClassScene().changed(weight="1:2:3")
    assert scene.dragged_to([1 / 3] * 3) == scene.changed(eta="334:333:333")
    assert scene.with_share(0, Fraction(1, 5)) == scene.changed(eta="1:3:1")
    assert scene.changed(eta="1:0:0").with_share(0, Fraction(0)) == scene.changed(eta="0:1:1")
    assert scene.with_count(4) == scene.changed(eta="6:3:1:1", weight="1:2:3:1")
    assert scene.changed(eta="0:0:1").with_count(2) == scene.changed(eta="1:1", weight="1:2")
