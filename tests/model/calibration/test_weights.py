"""Row weights, against scikit-learn and against repeating rows."""

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, log_loss, roc_auc_score

from helpers.arrays import approx
from helpers.judging import checked, downsampled, drawn, judged


@pytest.mark.parametrize("rows", [3000, 50_000])
def test_weighted_statistics(rows):
    scores, labels = drawn(rows)
    scores, weights = scores.round(5), np.random.default_rng(1).lognormal(0, 1, rows)
    result = checked(scores, labels, weights)
    effective = weights.sum() ** 2 / (weights**2).sum()
    assert (result.rows, result.positives) == (rows, labels.sum())
    assert result.effective_rows == approx(effective)
    line = LogisticRegression(C=np.inf, tol=1e-12, solver="newton-cholesky")
    p = line.fit(scores[:, None], labels, weights).predict_proba(scores[:, None])[:, 1]
    assert (result.slope, result.intercept) == approx((line.coef_[0, 0], line.intercept_[0]))
    design = np.column_stack([scores, np.ones(rows)])
    information = design.T * (weights * p * (1 - p)) @ design * effective / weights.sum()
    assert result.slope_se == approx(np.linalg.inv(information)[0, 0] ** 0.5, rel=1e-4)
    assert result.auc == approx(roc_auc_score(labels, scores, sample_weight=weights))
    found = result.candidates["logistic"]
    assert found["log_loss"] == approx(log_loss(labels, expit(scores), sample_weight=weights))
    assert found["brier"] == approx(brier_score_loss(labels, expit(scores), sample_weight=weights))
    steps = IsotonicRegression().fit_transform(scores, labels, sample_weight=weights)
    assert result.probabilities(scores, "isotonic") == approx(steps)


def test_weights_undo_downsampling():
    scores, labels, weights = downsampled(9000)
    assert judged(scores, labels, weights).status == "calibrated"
    assert judged(scores, labels).cause.odds == approx(0.1, rel=0.1)


def test_heavy_weights_on_a_few_positives_raise_no_false_alarm():
    for seed in range(20):
        log_odds, labels = drawn(2700, seed, centre=-1.5)
        kept = ~labels | (np.random.default_rng(seed).random(len(labels)) < 0.1)
        weights = np.where(labels[kept], 10.0, 1.0)
        assert judged(log_odds[kept], labels[kept], weights).status != "miscalibrated"


@pytest.mark.parametrize("scale", [1e-200, 3, 1e200])
def test_only_the_ratios_of_weights_count(scale):
    scores, labels, weights = downsampled(1000)
    plain, scaled = (judged(logit(scores) + 1, labels, w) for w in (weights, scale * weights))
    assert (scaled.status, scaled.advised) == (plain.status, plain.advised)
    assert (*scaled.error, *scaled.platt) == approx((*plain.error, *plain.platt))
    equal = checked(scores, labels, np.full(len(scores), float(scale)))
    assert equal.to_dict() == checked(scores, labels).to_dict()


def test_a_contradicted_row_counts_once_whatever_its_weight():
    scores, labels, weights = downsampled(1000)
    verdict = judged(np.r_[scores, 0], np.r_[labels, True], np.r_[weights, 0.01])
    assert (verdict.in_use.contradicted, verdict.in_use.log_loss) == (1, np.inf)
