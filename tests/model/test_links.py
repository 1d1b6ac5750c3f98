"""Matching, class weights and thresholds, with mistakes reported in public projects."""

from math import exp, log

import numpy as np
import pytest
from pytest import approx

from scoreviz import explain
from scoreviz.model.analysis import analyze
from scoreviz.model.scene import Scene


def found(**options):
    return {finding.code: finding for finding in explain(**options).findings}


def flips(**options):
    return [end for flip in analyze(Scene().changed(**options)).pair.flips for end in flip]


@pytest.mark.parametrize(
    ("options", "matches"),
    [
        ({"loss": "savage", "link": "exponential"}, True),
        ({"loss": "logistic", "link": "exponential:scale=0.5"}, True),
        ({"loss": "focal:gamma=0", "link": "logistic"}, True),
        ({"loss": "focal:gamma=3", "link": "focal:gamma=3"}, True),
        ({"loss": "modified_huber", "link": "squared"}, True),
        ({"loss": "squared", "link": "identity:scale=0.5,offset=0.5"}, True),
        ({"weight": 32, "link": f"logistic:offset={-log(32)}"}, True),
        ({"loss": "focal:gamma=3", "link": "focal"}, False),
        ({"link": "logistic:scale=1.00001"}, False),
        ({"link": "logistic:scale=-1"}, False),
        ({"weight": 2, "link": "logistic"}, False),
        ({"loss": "probit", "link": "logistic:scale=1.702"}, False),
    ],
)
def test_matching_compares_functions(options, matches):
    assert ("link_matched" in found(**options), "link_mismatch" in found(**options)) == (
        matches,
        not matches,
    )


@pytest.mark.parametrize(
    ("options", "reported"),
    [
        ({"loss": "exponential", "link": "logistic"}, 0.634),
        ({"link": "exponential"}, 0.900),
        ({"link": "identity", "eta": 0.89}, 2.091),
        ({"link": "logistic", "weight": 32, "eta": 0.03}, 0.497),
        ({"loss": "focal", "link": "logistic"}, 0.601),
    ],
)
def test_mistakes_from_the_field(options, reported):
    assert explain(**options).probability == approx(reported, abs=5e-4)


def test_a_raw_margin_is_not_a_probability():
    assert "2.091" in found(link="identity", eta=0.89)["out_of_range"].message
    assert explain(link="identity", eta=1).probability is None


def test_a_raw_margin_cut_at_one_half():
    assert flips(link="identity") == approx([0.5, 1 / (1 + exp(-0.5))])
    assert "η = 0.622" in found(link="identity")["decision_flip"].message


def test_a_hinge_score_holds_no_probability():
    assert [explain(loss="hinge", eta=eta).minimizer.score for eta in (0.75, 0.9)] == [1, 1]
    assert explain(loss="hinge").probability is None
    assert "3/4 and η = 9/10 share the minimizer 1" in found(loss="hinge")["no_link"].message


def test_large_scores_saturate():
    link = analyze(Scene()).pair.link
    assert link.probability(36.73) < 1 == link.probability(36.74)


def test_a_symmetric_link_flips_decisions_only_away_from_one_half():
    wrong = {"loss": "exponential", "link": "logistic"}
    assert flips(**wrong) == []
    assert flips(**wrong, threshold=0.75) == approx([0.75, 0.9])
    assert flips(**wrong, threshold=0.25) == approx([0.1, 0.25])
    assert flips(loss="exponential", threshold=0.75) == []
    assert found(**wrong, threshold=0.75, eta=0.8)["decision_flip"].severity == "warning"
    assert found(**wrong, threshold=0.75, eta=0.95)["decision_flip"].severity == "info"


@pytest.mark.parametrize("loss", ["logistic", "exponential", "squared", "focal", "dwd"])
def test_the_matching_link_undoes_a_weight(loss):
    analysis = analyze(Scene().changed(loss=loss, weight=9, eta=0.2))
    t = np.linspace(-3, 3, 600_001)
    risks = 9 * 0.2 * analysis.loss.value(t) + 0.8 * analysis.loss.value(-t)
    assert analysis.minimizer.score == approx(t[risks.argmin()], abs=1e-5)
    assert analysis.min_risk == approx(risks.min())
    assert analysis.pair.link.probability(analysis.minimizer.score) == approx(0.2)
    assert "η = 0.100" in found(loss=loss, weight=9, eta=0.2)["sign_not_recovered"].message


def test_sets_and_limits_are_worded_as_what_they_are():
    assert "(−∞, −1] ∪ [1, ∞)" in found(loss="ramp", eta=0.5)["not_unique"].message
    assert "(0, ∞)" in found(loss="zero_one")["not_unique"].message
    assert "infimum 0.500 as t → +∞" in found(loss="sigmoid")["unattained"].message
    assert "t* = 0.546" in found(loss="tangent", eta=1)["endpoint"].message
    assert {"not_calibrated", "sign_not_recovered"} <= found(loss="perceptron").keys()
    assert explain(loss="dwd", eta=0.5, link="dwd:scale=0.5").probability == 0.5
    assert explain(loss="hinge", eta=0.5, link="logistic").probability is None


def test_the_sign_is_said_to_survive_only_if_it_always_does():
    weighted = {"loss": "exponential", "link": "logistic", "weight": 9}
    assert "class is right," not in found(**weighted)["link_mismatch"].message
    assert "agrees here" in str(explain(**weighted, eta=0.9))


def test_an_end_that_is_left_out_flips_no_decision():
    assert flips(loss="zero_one", link="logistic") == []
    assert flips(loss="perceptron", link="logistic") == [0.5, 1]
