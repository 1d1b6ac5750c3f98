"""Past a million distinct scores, runs of neighbours stand in for rows."""

import numpy as np
import pytest
from scipy.special import expit, ndtr
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, log_loss, roc_auc_score

from helpers.judging import dataset_of, judged
from scoreviz.model.calibration.counts import ScoreCounts
from scoreviz.model.calibration.maps import isotonic_pieces


def test_the_figures_are_those_of_every_row():
    random = np.random.default_rng(0)
    crowded = random.normal(random.choice([-1, 0.5], 1_100_000), 0.02)
    scores = np.concatenate([crowded, random.normal(0, 2, 20_000), np.full(500, 0.5)])
    labels = random.random(len(scores)) < expit(2 * scores)
    verdict = judged(scores, labels)
    for name, p in {"logistic": expit(scores), "probit": ndtr(np.clip(scores, -8, 8))}.items():
        found = verdict.candidates[name]
        assert found.log_loss == pytest.approx(log_loss(labels, p), abs=1e-8)
        assert found.brier == pytest.approx(brier_score_loss(labels, p), abs=1e-8)
    ruled_out = np.where(labels, scores <= -1, scores >= 1).sum()
    assert verdict.candidates["linear"].contradicted == ruled_out
    assert verdict.auc == pytest.approx(roc_auc_score(labels, scores), abs=1e-12)
    peer = LogisticRegression(C=1e30, solver="newton-cholesky", tol=1e-12)
    assert verdict.platt.slope == pytest.approx(peer.fit(scores[:, None], labels).coef_[0, 0])


@pytest.mark.parametrize("ends", [(-1, 1), (0, 0.01), (-9, 9), (5, 6), (-9, 0.3)])
@pytest.mark.parametrize("rows", [12, 100_000])
def test_the_steps_under_a_clipped_link_are_those_of_the_clipped_scores(ends, rows):
    random = np.random.default_rng(1)
    scores = random.normal(size=rows).round(5)
    labels = random.random(rows) < expit(scores)
    pieces = isotonic_pieces(ScoreCounts.of(dataset_of(scores, labels)), [ends])
    fitted = IsotonicRegression().fit_transform(scores.clip(*ends), labels)
    expected = np.square(fitted - labels).sum()
    assert pieces.clipped(*ends).pooled().squared_error == pytest.approx(expected, rel=1e-10)
