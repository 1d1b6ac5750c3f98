import json

import numpy as np
import pytest
from pytest import approx

from helpers.training import result_of, said, studied
from scoreviz.core.progress import Progress
from scoreviz.model.specs import catalogue_specs
from scoreviz.model.training.demonstrations import DEMONSTRATIONS
from scoreviz.model.training.diagnostics import learning_curve, risks_by_step
from scoreviz.workspaces.training.findings import key_numbers

SCENES = {name: demonstration.scene for name, demonstration in DEMONSTRATIONS.items()}
each_seed = pytest.mark.parametrize("seed", range(4))


@each_seed
def test_more_data_cures_the_matching_link_and_never_the_wrong_one(seed):
    first = result_of(SCENES["mismatch"], seed=seed).findings[0]
    assert (first.code, first.gist) == ("link_mismatch", "More data will not cure it.")
    curve = learning_curve(SCENES["mismatch"].changed(seed=seed), Progress())
    assert (np.diff(curve.matched) < 0).all() and curve.matched[-1] < 0.02
    assert curve.chosen.min() > 0.08 and curve.chosen[-1] == approx(curve.limit, abs=0.01)


@each_seed
def test_on_separable_data_scores_grow_without_end(seed):
    found = studied(SCENES["separable"], seed=seed)
    top = [found.at(step).scores[-1] for step in range(found.run.steps + 1)]
    assert (np.diff(top) > 0).all() and top[-1] > 50
    assert result_of(found.scene).findings[0].code == "diverging"
    assert result_of(found.scene, penalty=0.01).ending == "converged"


@each_seed
def test_overfitting_is_overconfidence(seed):
    found = studied(SCENES["overfitting"], seed=seed)
    risks = risks_by_step(found.scene, Progress())
    assert risks.training[-1] < risks.least < risks.true.min() < risks.true[-1] - 0.2
    assert (
        abs(found.pair.matching.probability(found.scores) - 0.5).mean()
        > abs(found.grid.eta - 0.5).mean() + 0.1
    )
    assert result_of(found.scene).findings[0].code == "overfitting"
    assert "overfitting" not in said(result_of(points=2000, seed=seed))


@each_seed
def test_an_outlier_drags_exponential_loss_further(seed):
    def slopes(found):
        return np.array([np.diff(each.run.scores([0, 1]))[0] for each in (found, found.compared)])

    scene = SCENES["outlier"].changed(seed=seed)
    exponential, logistic = 1 - slopes(studied(scene)) / slopes(studied(scene, outliers=[]))
    assert exponential > 1.8 * logistic > 0
    first = result_of(scene).findings[0]
    assert first.code == "outlier" and "exponential loss is the more sensitive" in first.detail
    swapped = result_of(scene, loss="logistic", compare="exponential")
    assert "exponential loss is the more sensitive" in said(swapped)["outlier"].detail


@each_seed
def test_hinge_scores_collapse(seed):
    result = result_of(SCENES["hinge"], seed=seed)
    assert np.mean(np.isclose(abs(result.sample.score), 1)) > 0.9
    assert [finding.code for finding in result.findings[:2]] == ["collapsed", "no_link"]
    assert result.matched_error is None and result.split is None
    assert "collapsed" not in said(result_of(truth="sigmoid(x)", loss="hinge", model="line"))


def test_a_wrong_link_that_wins_is_said_to():
    options = {"loss": "exponential", "link": "logistic", "model": "bins", "capacity": 6}
    results = [result_of(points=150, seed=seed, truth="0.6", **options) for seed in range(4)]
    results.append(result_of(points=50_000, truth="0.6", **options))
    wins = [each.probability_error < each.matched_error for each in results]
    assert any(wins) and not wins[-1]
    assert ["happens to win" in said(each)["link_mismatch"].gist for each in results] == wins


@pytest.mark.parametrize(
    ("options", "present", "absent"),
    [
        ({"model": "line", "points": 20_000}, "too_little_capacity", "too_little_data"),
        ({"points": 60, "data": "two_gaussians"}, "too_little_data", "too_little_capacity"),
        ({"penalty": 1, "points": 20_000}, "too_little_capacity", "link_mismatch"),
        ({"weight": 5, "link": "logistic"}, "weight_left_in", "link_matched"),
        ({"weight": 5, "link": "probit"}, "link_mismatch", "weight_left_in"),
        ({"weight": 5}, "boundary_shifted", "weight_left_in"),
        ({"formula": "(t-1)^2", "negative": "t^2"}, "sign_not_recovered", "boundary_shifted"),
        ({"steps": 1}, "unfinished", "local_minimum"),
        ({"loss": "tangent", "model": "line"}, "local_minimum", "unfinished"),
        ({"loss": "perceptron"}, "not_calibrated", "link_matched"),
        ({"loss": "savage", "link": "exponential"}, "link_matched", "link_mismatch"),
        ({"step": 1}, "mid_run", "error_split"),
        ({"model": "bins", "capacity": 100, "points": 20}, "empty_bins", "unfinished"),
    ],
)
def test_a_finding_appears_with_its_cause(options, present, absent):
    codes = said(result_of(**options))
    assert present in codes and absent not in codes


def test_a_wrong_link_that_costs_nothing_here_is_no_warning():
    result = result_of(truth="0.5", loss="exponential", link="logistic")
    assert said(result)["link_mismatch"].severity == "info"


@pytest.mark.parametrize("loss", [str(spec) for spec in catalogue_specs()])
def test_no_loss_gives_a_nan(loss):
    for options in ({"link": "identity"}, {"data": "separable", "weight": 3}):
        found = studied(loss=loss, model="bins", points=12, **options)
        result = result_of(found.scene)
        json.dumps(result.to_dict(), allow_nan=False)
        assert "nan" not in f"{result} {key_numbers(found)}"
