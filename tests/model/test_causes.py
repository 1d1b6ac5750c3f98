import itertools
import random
from math import log, sqrt

import pytest
from pytest import approx
from scipy.special import expit, logit

from scoreviz import explain
from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.specs import link_parameters


def shares(**options):
    return {each.cause: each.share for each in explain(**options).causes}


def test_a_slight_weight_is_not_blamed_for_the_wrong_link():
    result = explain(loss="focal", link="logistic", weight="1.01")
    link, weight = result.causes
    assert (link.cause, weight.cause) == ("link", "weight")
    assert 0 < weight.share < -link.share / 50
    assert "weight" not in result.findings[0].detail.partition(". ")[0]


def test_shares_are_the_mean_over_every_order():
    def error(acting):
        score = (logit(0.8) + (log(5) if "weight" in acting else 0)) / 2
        score += -1 / 3 if "offset" in acting else 0
        score *= 3 if "scale" in acting else 1
        return expit(score if "link" in acting else 2 * score) - 0.8

    orders = list(itertools.permutations(["link", "scale", "offset", "weight"]))
    expected = dict.fromkeys(orders[0], 0)
    for order, at in itertools.product(orders, range(4)):
        expected[order[at]] += (error(order[: at + 1]) - error(order[:at])) / len(orders)
    found = shares(eta=0.8, loss="exponential", link="logistic:scale=3,offset=-1", weight=5)
    assert found == approx(expected)


@pytest.mark.parametrize(
    ("loss", "link", "weight", "cause", "reported"),
    [
        ("logistic", "logistic", 3, "weight", 0.9),
        ("logistic", "logistic:scale=2", 1, "scale", 0.9),
        ("savage", "exponential", 3, "weight", 0.9),
        ("focal:gamma=0", "logistic", 3, "weight", 0.9),
        ("exponential", "logistic:scale=2", 3, "weight", 0.9),
        ("exponential", "logistic:scale=2,offset=1", 1, "offset", expit(log(3) + 1)),
        ("exponential", f"logistic:offset={-log(2)}", 4, "link", sqrt(3) / (1 + sqrt(3))),
        ("logistic", "logistic:offset=-1.386", 4, "offset+weight", expit(log(12) - 1.386)),
        ("exponential", "logistic:scale=2.01", 1, "link+scale", expit(1.005 * log(3))),
    ],
)
def test_only_what_acts_is_named(loss, link, weight, cause, reported):
    assert shares(loss=loss, link=link, weight=weight) == {cause: approx(reported - 0.75)}


def test_a_nearly_undone_weight_does_not_lead():
    found = shares(loss="exponential", link="logistic:offset=-0.69", weight=4)
    assert list(found) == ["link", "offset+weight"]


def test_a_cause_that_does_nothing_at_this_eta_is_left_out():
    assert shares(eta=0.5, loss="logistic", link="logistic", weight=3) == {"weight": approx(0.25)}
    assert shares(eta=1, loss="squared", link="linear:scale=0.5", weight=3) == {"scale": -0.25}


def test_without_an_error_here_the_shares_are_of_the_mean():
    # The mean of |2η − 1 − η| over all η is ½.
    (only,) = explain(eta=1, loss="squared", link="identity").causes
    assert (only.cause, only.share, only.of) == ("link", approx(0.5), "mean_error")


def test_no_mismatch_has_no_causes():
    assert shares(weight=3) == shares(loss="hinge", link="logistic") == {}


def test_a_typed_loss_has_the_causes_of_its_named_twin():
    options = {"link": "logistic", "weight": 3}
    assert shares(formula="exp(-t)", **options) == approx(shares(loss="exponential", **options))


def test_shares_add_up_to_the_error():
    pick = random.Random(0).choice
    for _ in range(80):
        shift = f"scale={pick([1, 2, -1, 1e12, 1e-12])},offset={pick([0, 0, 1, -1e12])}"
        result = explain(
            eta=pick([0, 1e-300, 0.2, 0.5, 0.75, 1]),
            loss=pick(list(LOSSES)),
            link=f"{pick(list(link_parameters())[1:])}:{shift}",
            weight=pick([1, 3, 1e-6]),
        )
        assert bool(result.causes) == any(f.code == "link_mismatch" for f in result.findings)
        if result.causes and result.causes[0].of == "error":
            sizes = [each.share for each in result.causes]
            rounding = 1e-12 * max(map(abs, sizes))
            assert sum(sizes) == approx(result.probability - result.eta, abs=rounding)
        assert all(len(f.gist) <= 50 and "unknown" not in f.detail for f in result.findings)
