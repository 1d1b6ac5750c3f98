import math

import numpy as np
import pytest
from scipy.special import ndtri

from helpers.learning import drawn, fitted

CENTRES = [-2.5, -1.5, -0.5, 0.5, 1.5, 2.5]
# Shares of 0, 1/4, 1/2, none, 3/4 and 1.
X = np.repeat([-2.5, -1.5, -0.5, 1.5, 2.5], 4)
Y = np.array([0, 0, 0, 0, 1, 0, 0, 0, 1, 1, 0, 0, 1, 1, 1, 0, 1, 1, 1, 1])


@pytest.mark.parametrize("weight", [1, 3])
@pytest.mark.parametrize(
    ("loss", "best"),
    [
        ("logistic", lambda p: np.log(p / (1 - p))),
        ("exp(-t)", lambda p: np.log(p / (1 - p)) / 2),
        ("probit", ndtri),
        ("squared", lambda p: 2 * p - 1),
        ("cloglog", lambda p: np.log(-np.log1p(-p))),
    ],
)
def test_each_bin_is_the_best_score_of_its_share(loss, best, weight):
    x, y = drawn(3000, "wave")
    positives, negatives = (np.histogram(x[rows], 6, (-3, 3))[0] for rows in (y, ~y))
    expected = best(weight * positives / (weight * positives + negatives))
    run = fitted("bins", loss, x, y, weight, capacity=6)
    assert run.scores(CENTRES) == pytest.approx(expected, abs=1e-12)


def test_pure_bins_are_infinite_and_empty_ones_untrained():
    run = fitted("bins", "logistic", X, Y, capacity=6)
    odds = math.log(3)
    assert run.scores(CENTRES) == pytest.approx([-math.inf, -odds, 0, 0, odds, math.inf])
    assert (run.ending.kind, run.empty_bins) == ("diverging", 1)
    entropy = math.log(4) - 0.75 * odds
    assert run.risk_at(-1) == pytest.approx((2 * entropy + math.log(2)) / 5)


@pytest.mark.parametrize(("loss", "risk"), [("hinge", 0.4), ("zero_one", 0.2)])
def test_a_set_gives_a_member(loss, risk):
    run = fitted("bins", loss, X, Y, capacity=6)
    assert run.scores(CENTRES).tolist() == [-1, -1, 0, 0, 1, 1]
    assert run.risk_at(-1) == pytest.approx(risk)
    assert run.ending.kind == "converged"


def test_a_tie_that_the_weight_makes_is_exact():
    assert fitted("bins", "hinge", X, Y, weight=3, capacity=6).scores(-1.5) == 0


def test_the_penalty_adds_labels_to_each_bin():
    run = fitted("bins", "logistic", X, Y, capacity=6, penalty=2 * 6 / 20)  # one of each class
    assert run.scores(CENTRES) == pytest.approx(np.log([1 / 5, 2 / 4, 1, 1, 4 / 2, 5]))
