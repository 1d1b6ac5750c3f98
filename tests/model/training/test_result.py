import math

import numpy as np
import pytest
from pytest import approx
from scipy import integrate, stats
from scipy.special import entr, expit

from helpers.training import studied
from scoreviz import InputError
from scoreviz.core.progress import Cancelled, Progress
from scoreviz.model.training.diagnostics import diagnose, other_samples, risks_by_step
from scoreviz.model.training.result import train_model
from scoreviz.model.training.scene import MODELS, TrainScene

WAVE = "0.5+0.4*sin(2*x)"


def wave(x):
    return 0.5 + 0.4 * np.sin(2 * x)


def mean(function, cuts=13):
    edges = np.linspace(-3, 3, cuts + 1)
    pieces = zip(edges[:-1], edges[1:], strict=True)  # noqa: RUF007
    return sum(integrate.quad(function, *ends, epsabs=1e-7, limit=200)[0] for ends in pieces) / 6


@pytest.mark.parametrize("model", [{"model": "bins", "capacity": 13}, {"model": "line"}])
def test_every_error_is_its_integral(model):
    found = studied(truth=WAVE, loss="exponential", link="logistic", **model)

    def t(x):
        return float(found.run.scores(x))

    def excess(x):
        eta = wave(x)
        return eta * math.exp(-t(x)) + (1 - eta) * math.exp(t(x)) - 2 * math.sqrt(eta * (1 - eta))

    expected = (
        mean(lambda x: 1 - wave(x) if t(x) > 0 else wave(x)),
        mean(lambda x: min(wave(x), 1 - wave(x))),
        mean(excess),
        mean(lambda x: abs(expit(t(x)) - wave(x))),
        mean(lambda x: abs(expit(2 * t(x)) - wave(x))),
        mean(lambda x: abs(1 / (1 + math.sqrt(1 / wave(x) - 1)) - wave(x))),
    )
    assert found.errors == approx(expected, abs=1e-4)


def test_a_preset_is_averaged_over_its_own_x():
    normal = stats.norm(1).cdf
    expected = (normal(0) - normal(-3)) / (normal(3) - normal(-3))
    assert studied(data="two_gaussians").errors.bayes_error == approx(expected, abs=1e-6)


def test_label_noise_is_part_of_eta():
    errors = studied(data="separable", noise=0.1, model="bins", capacity=2, points=20_000).errors
    assert errors.bayes_error == approx(0.1) and errors.matched_error < 0.01


def test_the_untrained_model_tosses_a_coin():
    errors = studied(truth="0.8").at(0).errors
    entropy = entr(0.8) + entr(0.2)
    assert errors == approx((0.5, 0.2, math.log(2) - entropy, 0.3, 0.3, 0))


@pytest.mark.parametrize(
    ("options", "reported"),
    [
        ({"weight": 4, "link": "logistic"}, lambda eta: 4 * eta / (1 + 3 * eta)),
        ({"loss": "squared", "link": "identity"}, lambda eta: 2 * eta - 1),
        ({"loss": "hinge", "link": "linear"}, lambda eta: float(eta > 0.5)),
        ({"formula": "exp(-t/2)", "link": "exponential"}, lambda p: p**2 / (p**2 + (1 - p) ** 2)),
        ({"loss": "savage", "link": "exponential"}, lambda eta: eta),
    ],
)
def test_the_error_at_the_best_score(options, reported):
    expected = mean(lambda x: abs(reported(expit(2 * x - 1)) - expit(2 * x - 1)), 12)
    found = studied(truth="sigmoid(2x-1)", model="line", points=100, **options)
    assert found.errors.limit_error == approx(expected, abs=1e-4)


def test_the_risk_carries_the_class_weight():
    found = studied(truth="0.25", weight=2, loss="exponential", model="bins", capacity=1)
    t = float(found.run.scores(0))
    expected = 0.5 * math.exp(-t) + 0.75 * math.exp(t) - 2 * math.sqrt(0.5 * 0.75)
    assert found.errors.excess_risk == approx(expected)


def test_a_pure_bin_has_infinite_risk_only_where_it_can_be_wrong():
    bins = {"model": "bins", "capacity": 10, "points": 60}
    assert studied(truth="sigmoid(4x)", **bins).errors.excess_risk == math.inf
    assert studied(data="separable", **bins).errors[:3] == approx((0, 0, 0))


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("data", ["two_gaussians", "two_bumps", "rare_positives"])
def test_with_its_defaults_each_model_finds_a_smooth_eta(model, data):
    error = studied(data=data, model=model, points=20_000).errors.matched_error
    assert error > 0.15 if (model, data) == ("line", "two_bumps") else error < 0.03


def test_a_new_link_or_step_refits_nothing():
    first = studied(points=123)
    again = studied(points=123, link="probit", step=1, plots="score")
    assert again.run is first.run and again.errors == approx(again.at(None).at(1).errors)


def test_cancelled_work_is_not_remembered():
    scene, stopped = TrainScene().changed(points=321), Progress()
    stopped.cancel()
    with pytest.raises(Cancelled):
        train_model(scene, stopped)
    assert len(train_model(scene, Progress()).sample.x) == 321


def test_a_compared_loss_that_cannot_train_is_named():
    with pytest.raises(InputError, match=r"compared loss.*slope"):
        studied(compare="zero_one")


def test_held_out_points_are_fresh_and_wrong_at_the_error_rate():
    found = studied(points=100)
    scores, positive = found.held_out_scores(50_000)
    assert not np.isin(scores, found.run.scores(found.sample.x)).any()
    assert np.mean((scores > 0) != positive) == approx(found.errors.error_rate, abs=0.008)


def test_other_samples_scatter_about_the_best_score():
    found = studied(truth="sigmoid(x)", model="line")
    others = np.array(other_samples(found.scene, Progress()))
    assert others.std(axis=0).min() > 0.02
    assert others.mean(axis=0) == approx(found.grid.x, abs=0.15)


def test_risks_start_at_log_2_and_stay_above_the_entropy():
    risks = risks_by_step(studied(truth=WAVE).scene, Progress())
    assert (risks.training[0], risks.true[0]) == approx((math.log(2),) * 2)
    assert risks.least == approx(mean(lambda x: entr(wave(x)) + entr(1 - wave(x))), abs=1e-5)
    assert risks.true.min() > risks.least


def test_the_error_of_capacity_is_that_of_the_best_bins():
    # In each of four bins, a straight η is off its mean by a quarter of its rise of 1/4.
    found = studied(truth="(x+3)/6", model="bins", capacity=4, link="probit")
    split = diagnose(found.scene, Progress()).split
    assert split.capacity == approx(1 / 16, abs=1e-5)
    assert sum(split) == approx(found.errors.probability_error)
