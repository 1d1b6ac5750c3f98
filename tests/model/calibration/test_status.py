"""Is the map in use right, by how much is it wrong, and why? Against simulated truths."""

import numpy as np
import pytest
from scipy.special import expit, logit, ndtr
from sklearn.metrics import roc_auc_score

from helpers.arrays import approx
from helpers.judging import checked, downsampled, drawn, judged
from scoreviz import InputError
from scoreviz.workspaces.calibration.findings import Answer

Z, Y = drawn(20_000)


@pytest.mark.parametrize(("rows", "runs"), [(200, 17), (2000, 10), (20_000, 3)])
def test_a_true_map_is_seldom_called_miscalibrated(rows, runs):
    statuses = []
    for seed in range(runs):
        rare, labels = drawn(rows, seed, centre=-4)
        cases = drawn(rows, seed), (expit(rare), labels), downsampled(rows, seed)
        statuses += [judged(*case).status for case in cases]
    assert statuses.count("miscalibrated") <= 0.02 * len(statuses)
    assert set(statuses) == {"calibrated"} or rows < 20_000
    assert "calibrated" not in statuses or rows > 200


@pytest.mark.parametrize(
    ("scores", "code", "size", "gist"),
    [
        (expit(Z + np.log(4)), "odds", {"odds": 4}, "too high"),
        (Z - np.log(3), "odds", {"odds": 1 / 3}, "too low"),
        (expit(1.65 * Z), "overconfident", {"temperature": 1.65}, "overconfident"),
        (Z / 5, "underconfident", {"temperature": 0.2}, "underconfident"),
        (Z / 2, "half_log_odds", {"temperature": 0.5}, "underconfident"),
        (expit(Z / 2), "half_log_odds", {"temperature": 0.5}, "underconfident"),
        (3 * (Z + 1), "slope_and_odds", {"temperature": 3, "odds": np.e}, "overconfident"),
        (np.log(expit(Z)), "link", {"link": "log_probability"}, "too low"),
        (expit(expit(Z)), "link", {"link": "double_sigmoid"}, "too high"),
        (logit(0.8 * expit(Z) + 0.1), "link", {"link": "smoothed_logistic"}, "underconfident"),
    ],
)
def test_the_cause_and_size_of_a_fault(scores, code, size, gist):
    verdict = judged(scores, Y)
    said, now = Answer(verdict), verdict.in_use.map.probability(scores)
    assert (verdict.status, said.severity) == ("miscalibrated", "warning")
    assert verdict.error.mean == approx(np.abs(now - expit(Z)).mean(), abs=0.008)
    assert verdict.cause.code == code and gist in said.gist
    for key, value in size.items():
        assert getattr(verdict.cause, key) == (value if key == "link" else approx(value, rel=0.06))
    assert verdict.candidate(None).map.probability(scores) == approx(expit(Z), abs=0.04)


def test_a_smoothed_loss_is_recognised():
    log_odds, labels = drawn(40_000, spread=4)
    verdict = judged(expit(log_odds) * 0.8 + 0.1, labels)
    assert (verdict.cause.link, verdict.links) == ("smoothed_logistic", ("smoothed_logistic",))
    assert "ε = 0.2" in Answer(verdict).cause


def test_the_best_scores_of_a_focal_loss_are_recognised():
    t = np.linspace(-6, 6, 6001)
    loss = expit(-t) ** 2 * np.logaddexp(0, -t)
    slope = np.gradient(loss, t)
    verdict = judged(np.interp(Z, np.log(slope[::-1] / slope), t), Y)
    assert "focal (γ = 2)" in Answer(verdict).cause


def test_green_needs_the_map_in_use_to_be_right():
    right = judged(Z / 2 + 1, Y, using="logistic:scale=2,offset=-2")
    assert (right.status, right.advised, right.cause) == ("calibrated", "in_use", None)
    assert Answer(right).severity == "ok" and Answer(right).fix == "Nothing needs to change."
    assert "assumes" not in Answer(right).reading
    wrong = judged(Z / 2, Y)
    assert (wrong.kind, wrong.using, Answer(wrong).severity) == ("fits", "logistic", "warning")
    assert "assumes" in Answer(wrong).reading and "σ(t)" in Answer(wrong).reading
    assert judged(Z, Y, using="probit").in_use.map.probability(0.3) == approx(ndtr(0.3))
    assert judged(expit(Z), Y, using="Probability").using == "identity"


@pytest.mark.parametrize(
    ("using", "cause"),
    [("identity", "not probabilities"), ("matched", "no loss"), ("probt", "probit")],
)
def test_a_map_that_cannot_be_in_use(using, cause):
    with pytest.raises(InputError, match=cause):
        judged(Z[:100], Y[:100], using=using)


def test_a_weak_signal_is_not_called_none():
    verdict = judged(*drawn(90, spread=0.5))
    assert (verdict.status, verdict.advised) == ("cannot_tell", None)
    assert "too few rows" in Answer(verdict).cause


def test_confident_noise_is_miscalibrated_and_has_no_fix():
    verdict = judged(expit(Z), Y[::-1])
    assert (verdict.status, verdict.advised) == ("miscalibrated", None)
    assert verdict.error.mean == approx(np.abs(expit(Z) - Y.mean()).mean(), abs=1e-3)


def test_probabilities_that_rounded_to_one_in_bfloat16():
    bits = expit(Z + 6.5).astype(np.float32).view(np.uint32)
    scores = ((bits + 0x8000) & 0xFFFF0000).view(np.float32).astype(float)
    found, share = checked(scores, Y), np.mean(scores == 1)
    assert (found.cause["code"], found.cause["share"]) == ("saturation", approx(share))
    assert f"{share:.0%} of the scores are exactly 1" in found.notes[0]
    assert "logits" in found.notes[0]


def test_shares_of_votes_are_not_saturated():
    votes = np.random.default_rng(0).binomial(300, expit(4 * Z)) / 300
    assert np.mean(votes == 1) > 0.1 and "saturated" not in Answer(judged(votes, Y)).cause


def test_margin_links_leave_the_table_of_probabilities_but_still_work():
    result = checked(expit(Z), Y, map_name="probit")
    assert "σ(t)" not in result.details() and "logistic" in result.candidates
    assert result.probabilities([0.4]) == approx(ndtr(0.4))


@pytest.mark.parametrize("wrong", [0, 60])
def test_infinite_logits_are_probabilities_of_0_and_1(wrong):
    p = np.where(np.abs(Z) > 5.5, Z > 0, expit(Z))
    p[np.flatnonzero(Y)[:wrong]] = 0
    plain, infinite = judged(p, Y), judged(logit(p), Y)
    assert plain.status == infinite.status == ("miscalibrated" if wrong else "calibrated")
    assert infinite.in_use.contradicted == np.sum(p == ~Y)
    assert infinite.auc == approx(roc_auc_score(Y, p))
    assert infinite.platt.slope == approx(plain.platt.slope, rel=0.01)
    assert (infinite.cause and infinite.cause.code) == ("zeros" if wrong else None)
    for name in "platt", "smooth", "isotonic":
        found = infinite.candidate(name).map.probability(logit(p))
        assert found == approx(plain.candidate(name).map.probability(p), abs=0.03)


def test_a_tie_across_the_classes_is_no_separation():
    labels = np.arange(1000) < 50
    scores = np.r_[np.ones(700), np.linspace(0.01, 0.99, 300)]
    result = judged(scores, labels)
    assert (result.obstacle, result.platt) == (None, None)
    assert result.candidate().map.probability(1) == approx(50 / 700, abs=0.01)


@pytest.mark.parametrize("scores", [expit(Z / 100 - 1.7), 1.5 * Z + 9])
def test_an_implausible_line_is_no_cause(scores):
    result = judged(scores, Y)
    assert (result.status, result.cause) == ("miscalibrated", None)


def test_scores_that_only_rank_get_a_map_and_no_status():
    deciles = np.digitize(Z, np.quantile(Z, np.arange(10) / 10)).astype(float)
    result = judged(deciles, Y, using="none")
    assert (result.status, result.in_use, result.error) == ("cannot_tell", None, None)
    rates = [Y[deciles == k].mean() for k in range(1, 11)]
    assert result.candidate().map.probability(np.arange(1, 11)) == approx(rates, abs=0.02)


@pytest.mark.parametrize(("slope", "shift"), [(1, 0), (1.3, 0), (1, 0.5), (0.5, -0.3)])
def test_the_interval_holds_the_true_error(slope, shift):
    held = 0
    for seed in range(6):
        log_odds, labels = drawn(1000, seed)
        error = judged(p := expit(slope * log_odds + shift), labels).error
        held += error.low <= np.abs(p - expit(log_odds)).mean() <= error.high
        assert error.high - error.low < 0.06
    assert held >= 5


def test_the_rows_that_are_asked_for_settle_the_question():
    needed = [judged(*drawn(200, seed)).rows_needed for seed in range(10)]
    statuses = [judged(*drawn(rows, seed)).status for seed, rows in enumerate(needed)]
    assert statuses.count("calibrated") >= 8 and np.median(needed) < 3000
