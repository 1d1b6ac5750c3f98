"""The numbers behind the pictures, and the decisions at a threshold."""

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit, logit
from scipy.stats import binomtest
from sklearn.calibration import calibration_curve

from helpers.judging import downsampled, drawn, judged
from scoreviz import InputError
from scoreviz.model.calibration import diagrams
from scoreviz.model.calibration.diagrams import decisions

Z, Y = drawn(900)
SHIFTED = judged(expit(Z + 1), Y, cross_validate=True)


def test_bins_intervals_and_ece_against_scikit_learn_and_scipy():
    verdict, p = judged(Z, Y), expit(Z)
    shares, means = calibration_curve(Y, p, n_bins=10, strategy="uniform")
    rows = np.histogram(p, 10, (0, 1))[0]
    found = diagrams.reliability(verdict.now.predicted)
    assert found.x == approx(means) and found.value == approx(shares)
    interval = binomtest(round(shares[3] * rows[3]), rows[3]).proportion_ci(method="wilson")
    assert (found.low[3], found.high[3]) == approx(interval)
    assert verdict.in_use.ece == approx(np.average(np.abs(shares - means), weights=rows))
    assert np.array_equal(diagrams.reported_histogram(verdict, bins=10)[0], rows)


def test_isotonic_regression_is_not_drawn_on_its_own_rows():
    x, shares, *_ = diagrams.reliability(SHIFTED.candidate("isotonic").predicted)
    assert np.abs(x - shares).max() > 0.03  # on its own rows it would be exactly 0


def test_log_odds_axes_show_a_rare_class():
    log_odds, labels = drawn(100_000, centre=-6)
    verdict = judged(expit(log_odds + 1), labels, cross_validate=True)
    assert diagrams.wants_log_odds(verdict) and not diagrams.wants_log_odds(SHIFTED)
    for found, shift in (
        (diagrams.reliability(verdict.now.predicted, log_odds=True), 1),
        (diagrams.observed_log_odds(verdict), 1),
        (diagrams.reliability(verdict.candidate("offset").predicted, log_odds=True), 0),
    ):
        held = (found.low < found.x - shift) & (found.x - shift < found.high)
        assert len(held) >= 8 and held.mean() > 0.75
    assert diagrams.map_log_odds(verdict, "identity", np.array([-3.0, 2])) == approx([-3, 2])


@pytest.mark.parametrize("threshold", [0.2, 0.5])
def test_the_cuts_and_the_band(threshold):
    found, cut = (
        decisions(SHIFTED, "offset", threshold),
        logit(threshold) - SHIFTED.offset.intercept,
    )
    assert (found.cut_now, found.cut_fixed) == approx((threshold, expit(cut)))
    assert found.band == approx((threshold, expit(cut)))
    assert found.to_negative == np.sum((logit(threshold) <= Z + 1) & (cut > Z + 1))


@pytest.mark.parametrize("using", ["logistic:offset=-2", "logistic:scale=-1", "linear"])
def test_changed_decisions_are_counted_by_row(using):
    scores, labels, weights = downsampled(900)
    verdict = judged(t := logit(scores), labels, weights, using)
    other = verdict.candidate(None if verdict.needs_fix else "smooth")
    now, fixed = (c.map.probability(t) >= 0.1 for c in (verdict.in_use, other))
    found = decisions(verdict, None, 0.1)
    assert (found.to_positive, found.to_negative) == (np.sum(fixed & ~now), np.sum(now & ~fixed))


@pytest.mark.parametrize("threshold", [0, 1, np.nan])
def test_a_threshold_is_between_0_and_1(threshold):
    with pytest.raises(InputError, match="between 0 and 1"):
        decisions(SHIFTED, None, threshold)


@pytest.mark.parametrize(("shift", "is_off"), [(0, False), (0.1, True)])
def test_a_green_status_is_counted_against_the_fitted_map(shift, is_off):
    log_odds, labels = drawn(100_000)
    result = judged(log_odds - shift, labels)
    found = decisions(result, None, 0.5)
    assert (result.status, found.against, found.cut_is_off) == ("calibrated", "smooth", is_off)
    assert found.cut_fixed == approx(-shift, abs=0.04)
    assert found.changed == approx(np.sum((log_odds >= 0) & (log_odds < shift)), abs=900)


def test_infinite_logits_are_drawn_at_finite_places():
    result = judged(np.where(np.abs(Z) > 3, np.inf * Z, Z), Y)
    assert np.isfinite(diagrams.observed_log_odds(result)).all()
    assert np.isfinite(diagrams.reliability(result.now.predicted, log_odds=True)).all()
    assert diagrams.reported_histogram(result, log_odds=True)[0].sum() == len(Y)
