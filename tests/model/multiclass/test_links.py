"""Which links match, and what is said of those that do not."""

import numpy as np
import pytest
from scipy.special import expit

from helpers.arrays import approx
from helpers.classes import LINKED, codes
from scoreviz import explain_classes
from scoreviz.model.multiclass.analysis import analyze_classes
from scoreviz.model.multiclass.scene import ClassScene


@pytest.mark.parametrize("loss", [*LINKED, "focal:gamma=10", "focal:gamma=0.1", "softmax_twice"])
@pytest.mark.parametrize("count", [2, 3, 10])
def test_the_matching_link_inverts_the_best_scores(loss, count):
    random = np.random.default_rng(count)
    weight = random.uniform(0.2, 5, count)
    pair = analyze_classes(ClassScene().changed(eta=[1] * count, weight=weight, loss=loss)).pair
    eta = random.dirichlet(np.full(count, 5000 if loss == "softmax_twice" else 1), 200) / weight
    eta /= eta.sum(axis=1, keepdims=True)
    assert pair.read(pair.shown(pair.best(eta))) == approx(eta, rel=1e-8)


@pytest.mark.parametrize(
    ("loss", "eta", "weight", "link"),
    [
        ("cross_entropy", "6:3:1", None, "softmax"),
        ("cross_entropy", "6:3:1", "2:2:2", "softmax"),
        ("cross_entropy", "6:3:1", "1:1:4", "matched"),
        ("focal:gamma=0", "6:3:1", None, "softmax"),
        ("smoothed:epsilon=1e-9", "6:3:1", None, "matched"),
        ("exponential", "3:1", None, "softmax"),
        ("exponential", "6:3:1", None, "softmax:temperature=2"),
        ("exponential", [1] * 10, None, "softmax:temperature=9"),
        ("one_vs_rest", "6:3:1", None, "sigmoid"),
        ("squared", "6:3:1", None, "identity"),
        ("focal", "6:3:1", None, "matched"),
    ],
)
def test_the_matching_link_is_named_and_matches(loss, eta, weight, link):
    scene = {"loss": loss, "eta": eta, "weight": weight}
    assert explain_classes(**scene, link="softmax:temperature=0.7").matching_link == link
    found = explain_classes(**scene, link=link)
    assert found.matched and found.probabilities == found.eta and codes(found)[0] == "link_matched"


def test_matching_is_a_property_of_functions():
    assert explain_classes(eta="3:1", loss="one_vs_rest", link="softmax:temperature=2").matched
    assert not explain_classes(loss="exponential", link="softmax:temperature=2.000001").matched
    uniform = explain_classes(eta="1:1:1", loss="exponential", link="softmax")
    assert uniform.probabilities == approx(uniform.eta) and not uniform.matched
    assert codes(uniform)[0] == "link_mismatch" and "wrong at others" in uniform.findings[0].message


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"loss": "exponential"}, ["overconfident", "2 × log-probabilities", "temperature of 2"]),
        ({"loss": "exponential", "eta": "1:1e-100:1e-100"}, ["overconfident"]),
        ({"loss": "focal"}, ["underconfident"]),
        ({"weight": "1:1:4"}, ["underconfident", "weights are left in"]),
        ({"weight": "1:1:4", "loss": "one_vs_rest"}, ["sigmoid", "weights"]),
    ],
)
def test_a_mismatch_names_its_symptom_and_cause(options, words):
    first = explain_classes(link="softmax", **options).findings[0]
    assert first.code == "link_mismatch" and all(word in first.message for word in words)


def test_numbers_that_are_no_probabilities_are_called_so():
    sigmoids = explain_classes(link="sigmoid")
    assert sigmoids.probabilities == approx(expit(sigmoids.scores))
    assert {"not_normalized", "shift_dependent"} <= set(codes(sigmoids))
    assert "out_of_range" not in codes(sigmoids)
    assert "out_of_range" in codes(explain_classes(link="identity"))
    endless = explain_classes(eta="1:1:0", link="identity")
    assert endless.probabilities is None and "out_of_range" in codes(endless)


def test_crammer_singer_has_no_link():
    found = explain_classes(loss="crammer_singer")
    assert found.probabilities is found.matching_link is None and codes(found)[0] == "no_link"
    assert "link_mismatch" not in codes(explain_classes(loss="crammer_singer", link="softmax"))


@pytest.mark.parametrize(
    ("options", "predicted", "recovered"),
    [
        ({"eta": "2:2:1"}, "AB", True),
        ({"eta": "2:2:1", "weight": "1:2:1"}, "B", True),
        ({"weight": "1:2:1"}, "AB", False),
        ({"weight": "1:1:9"}, "C", False),
        ({"eta": ["1", "1.00000000000000000001", "1"]}, "B", True),
        ({"eta": "5:3:2", "loss": "crammer_singer"}, "ABC", False),
        ({"eta": "1:1:0", "loss": "crammer_singer"}, "ABC", False),
        ({"eta": "1:1:1", "loss": "crammer_singer"}, "ABC", True),
        ({"eta": "8:7:5", "loss": "crammer_singer", "weight": "2:1:1"}, "A", True),
    ],
)
def test_class_recovery_with_ties_and_weights(options, predicted, recovered):
    found = explain_classes(**options)
    assert (found.predicted, found.class_recovered) == (tuple(predicted), recovered)
    assert ("class_not_recovered" in codes(found)) != recovered
