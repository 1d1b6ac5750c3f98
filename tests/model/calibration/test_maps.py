"""The check's maps are links like any other, and its results pickle."""

import pickle

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import expit, logit
from sklearn.metrics import log_loss

from helpers.arrays import approx
from helpers.judging import judged
from helpers.scores import sample
from scoreviz import check_scores
from scoreviz.core.progress import Progress
from scoreviz.model.calibration.comparison import CalibratorComparison
from scoreviz.model.calibration.maps import Axis, Isotonic, OnAxis
from scoreviz.model.links.function import Shifted
from scoreviz.model.links.link import LOGISTIC, Link
from scoreviz.model.specs import MATCHED, build_link, link_parameters, parse_link


@pytest.mark.parametrize("name", ["xgb_spw9.csv", "proba.csv", "proba_double_sigmoid.csv"])
def test_a_result_pickles_and_its_maps_invert(name):
    scores, labels = sample(name)
    result = check_scores(scores, labels)
    copy = pickle.loads(pickle.dumps(result))
    assert (copy, str(copy)) == (result, str(result))
    for key, candidate in result._calibration.candidates.items():
        p = copy.probabilities(scores, key)
        assert np.array_equal(p, result.probabilities(scores, key))
        assert candidate.map.probability(candidate.map.score(p)) == approx(p, abs=1e-9), key


def test_the_inverse_of_steps():
    low, high, positives, negatives = np.array([[1, 4], [2, 5], [1, 3], [3, 1]], float)
    link = Link("", "", Isotonic(low, high, positives, negatives))
    assert link.score([0.1, 0.25, 0.5, 0.75, 1]) == approx([np.nan, 0, 3, 4, np.nan], nan_ok=True)


def test_the_inverse_of_a_line_through_logits():
    link = Link("", "", OnAxis(Shifted(LOGISTIC.function, 2, 1), Axis(is_logit=True, floor=0.01)))
    assert link.score(0.3) == approx(expit((logit(0.3) - 1) / 2))
    assert np.isnan(link.score([0, 1e-9, 1])).all()


def test_any_link_of_the_catalogue_can_be_scored():
    random = np.random.default_rng(0)
    scores = random.uniform(-1, 1, 500)
    labels = random.random(500) < expit(scores)
    counts = judged(scores, labels).counts
    names = link_parameters().keys() - {MATCHED}
    maps = {name: build_link(parse_link(f"{name}:scale=0.2,offset=0.25")) for name in names}
    scored = CalibratorComparison(counts, maps, Progress()).measure(isotonic=False)
    for name, link in maps.items():
        assert scored[name].log_loss == approx(log_loss(labels, link.probability(scores))), name


@pytest.mark.parametrize("placeholder", [9999, 1e9, 1e99])
def test_the_offset_is_fitted_despite_one_far_score_on_the_wrong_side(placeholder):
    scores, labels = sample("xgb_spw9.csv")
    scores, labels = np.r_[scores, placeholder], np.r_[labels, 0]
    expected = brentq(lambda b: expit(scores + b).sum() - labels.sum(), -10, 10)
    assert judged(scores, labels).offset.intercept == approx(expected)
