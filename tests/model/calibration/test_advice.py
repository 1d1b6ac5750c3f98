"""The advised map, on fresh rows."""

from operator import attrgetter

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit, logit
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_val_predict

from helpers.judging import drawn, judged
from scoreviz.model.calibration.counts import Bins
from scoreviz.model.calibration.logistic import fit_splines

DISTORTIONS = {
    "none": lambda z: z,
    "probability": expit,
    "votes": lambda z: expit(2 * z).round(1),
    "saturated": lambda z: expit(30 * z),
    "linear": lambda z: 2 * expit(z) - 1,
    "cubed": lambda z: z**3,
    "placeholder": lambda z: np.r_[z[:-1], 1e99],
}


@pytest.mark.parametrize("rows", [150, 5000])
@pytest.mark.parametrize("kind", DISTORTIONS)
def test_the_advice_never_falls_and_is_never_certain(kind, rows):
    log_odds, labels = drawn(rows)
    verdict = judged(DISTORTIONS[kind](log_odds), labels)
    fresh = np.r_[-np.inf, -1e300, np.linspace(-800, 800, 16_001), 1e300, np.inf]
    p = verdict.candidate(None).map.probability(expit(fresh) if verdict.counts.in_unit else fresh)
    assert p.astype(np.float32).min() > 0 and p.astype(np.float32).max() < 1
    assert np.diff(p).min() > -1e-15


def test_the_advice_beats_platt_and_isotonic_on_fresh_rows():
    losses = []
    for seed, distort in enumerate(3 * [*DISTORTIONS.values()][:-1]):
        log_odds, labels = drawn(10_600, seed)
        seen, fresh = np.split(distort(log_odds), [600])
        line = LogisticRegression(C=np.inf).fit(seen[:, None], labels[:600])
        steps = IsotonicRegression(y_min=0.001, y_max=0.999, out_of_bounds="clip")
        maps = (
            judged(seen, labels[:600]).candidate(None).map.probability(fresh),
            line.predict_proba(fresh[:, None])[:, 1],
            steps.fit(seen, labels[:600]).predict(fresh),
        )
        losses.append([log_loss(labels[600:], p) for p in maps])
    ours, *peers = np.mean(losses, axis=0)
    assert ours < min(peers) - 0.005


def test_a_simple_map_is_advised_when_it_is_as_good():
    log_odds, labels = drawn(20_000)
    scores = log_odds / 2, log_odds + 2, log_odds * 3, log_odds * 3 + 4, log_odds**3
    advised = [judged(each, labels).advised for each in scores]
    assert advised == ["exponential", "offset", "temperature", "platt", "smooth"]


def test_a_rare_class_gets_a_cautious_map_but_no_link():
    log_odds, labels = drawn(150, centre=-4.5)
    verdict = judged(log_odds + 4, labels)
    assert 2 <= labels.sum() < 10 and (verdict.kind, verdict.status) == ("abstain", "miscalibrated")
    assert verdict.candidate(None).map.probability(log_odds + 4).mean() < 0.07


def test_fitted_maps_are_scored_on_rows_that_they_have_not_seen():
    scores, labels = drawn(400)
    found = judged(scores, labels, cross_validate=True).candidates
    line = LogisticRegression(C=np.inf)
    held_out = cross_val_predict(line, scores[:, None], labels, method="predict_proba")
    assert found["platt"].out_of_fold == approx(log_loss(labels, held_out), abs=0.005)
    assert found["isotonic"].out_of_fold > found["isotonic"].log_loss + 0.03
    assert found["logistic"].out_of_fold is None


@pytest.mark.parametrize("kind", DISTORTIONS)
def test_cross_validation_changes_no_finding(kind):
    log_odds, labels = drawn(300)
    findings = attrgetter("status", "kind", "links", "advised", "error", "cause", "rows_needed")
    plain, full = (
        judged(DISTORTIONS[kind](log_odds), labels, cross_validate=each) for each in (False, True)
    )
    assert findings(plain) == findings(full)
    assert plain.candidate().map.python == full.candidate().map.python


def test_a_bent_fit_is_level_where_the_rows_fall():
    z = np.linspace(-3, 3, 61)
    p = expit(np.abs(z) * 2 - 3 + z)
    (curve,) = fit_splines(z, Bins(z, 1e4 * p, 1e4 * (1 - p)), (1.0,))
    assert np.ptp(curve.log_odds[z < 0]) < 1e-6 and np.diff(curve.log_odds).min() > -1e-9
    assert curve.log_odds[z > 1.5] == approx(logit(p[z > 1.5]), abs=0.3)


@pytest.mark.parametrize("positives", [1, 2])
@pytest.mark.parametrize("rank", [0, 5, 100])
def test_even_one_positive_gets_a_map_near_the_base_rate(positives, rank):
    scores = np.sort(drawn(150)[0])[::-1] + 1
    labels = np.isin(np.arange(150), rank + np.arange(positives))
    p = judged(scores, labels).candidate().map.probability(scores)
    assert 0.5 * positives < p.sum() < positives + 2
    assert p.min() > 0 and np.diff(p).max() <= 0


def test_with_rare_positives_the_advice_beats_platt_on_few_rows():
    losses = []
    for seed in range(12):
        log_odds, labels = drawn(5150, seed, centre=-4.7, spread=1.5)
        seen, fresh = np.split([log_odds, log_odds + 3, log_odds / 2][seed % 3], [150])
        if (count := labels[:150].sum()) == 0:
            continue
        target = np.where(labels[:150], (count + 1) / (count + 2), 1 / (152 - count))
        line = LogisticRegression(C=np.inf)
        line.fit(np.r_[seen, seen][:, None], np.arange(300) < 150, np.r_[target, 1 - target])
        ours = judged(seen, labels[:150]).candidate().map.probability(fresh)
        losses.append(
            [log_loss(labels[150:], p) for p in (ours, line.predict_proba(fresh[:, None]))]
        )
    ours, platt = np.mean(losses, axis=0)
    assert ours < platt


def test_a_good_model_is_mostly_left_alone_on_few_rows():
    results = [judged(expit(z), y) for z, y in (drawn(200, seed) for seed in range(20))]
    assert sum(each.needs_fix for each in results) <= 5
    assert all(each.rows_needed > 200 for each in results if each.status == "cannot_tell")
