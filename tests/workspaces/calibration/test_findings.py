"""Each sentence of the answer is read back, and held against the scores that it describes."""

import json
import re
from functools import cache
from itertools import product

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit, softmax

from helpers import judging, many_classes
from helpers.many_classes import drawn
from scoreviz import check_scores
from scoreviz.workspaces.calibration.result import check_result
from scoreviz.workspaces.calibration.summary import key_numbers

FAULTS = {  # the model's log-odds, from the true ones
    "none": lambda z: z,
    "high": lambda z: z + 1.4,
    "low": lambda z: z - 0.8,
    "steep": lambda z: 2.2 * z,
    "half": lambda z: z / 2,
    "flat": lambda z: z / 4,
    "both": lambda z: 2 * z + 1.5,
    "bent": lambda z: z + 1.2 * np.sin(z),
}
CLASS_FAULTS = {
    "none": lambda z: z,
    "steep": lambda z: 2 * z,
    "flat": lambda z: z / 2,
    "prior": lambda z: z + np.eye(z.shape[1])[1] * 1.5,
    "both": lambda z: 2 * z + np.eye(z.shape[1])[1] * 1.5,
    "twice": lambda z: softmax(softmax(z, axis=1), axis=1),
}
BINARY = [(2, *each) for each in product(FAULTS, (150, 1000, 8000), (0, -2.5))]
MANY = [(4, *each, 0) for each in product(CLASS_FAULTS, (100, 3000))]
every_case = pytest.mark.parametrize("case", BINARY + MANY, ids=str)
NUMBER = r"(−?[\d,]*\.?\d+)"


@cache
def checked(classes, fault, rows, centre):
    """The result, the scores, and the reported and the true probabilities."""
    if classes > 2:
        z, labels = drawn(rows, classes, seed=rows)
        scores = CLASS_FAULTS[fault](z)
        reported = scores if fault == "twice" else softmax(scores, axis=1)
        return check_scores(scores, labels), scores, reported, softmax(z, axis=1)
    random = np.random.default_rng(rows)
    z = random.normal(centre, 1.7, rows)
    scores, labels = FAULTS[fault](z), random.random(rows) < expit(z)
    return check_scores(scores, labels, threshold=0.3), scores, expit(scores), expit(z)


def said(result, pattern):
    """The numbers in the first sentence like this, where # stands for a number."""
    found = re.search(pattern.replace("#", NUMBER), " ".join(str(result).split()))
    return found and [float(x.replace("−", "-").replace(",", "")) for x in found.groups()]


@every_case
def test_there_is_one_verdict_and_it_is_the_status(case):
    result = checked(*case)[0]
    text = str(result)
    title = result.status.replace("_", " ").capitalize()
    assert re.findall(r"Miscalibrated|Calibrated|Cannot tell", result.details()) == [title]
    assert text.startswith(f"{title}. ") and result.summary in " ".join(text.split())
    assert "Brier" not in text and "Brier" in result.details() and result.details().startswith(text)
    assert not re.search(r"timid|too sure|chance|\bnan\b|None\b(?! of)", text)
    assert ("The fix is" in text or "partial fix" in text) <= (result.status == "miscalibrated")
    assert ("Nothing needs to change" in text) == (result.status == "calibrated")
    assert ("partial fix" in text) == bool(result.remaining_error and "fix is" in text)
    for loss in re.findall(r"[^.]*(?:exponential|squared) loss[^.]*", text):
        assert "ossible cause" in " ".join(loss.split())
    json.dumps(result.to_dict(), allow_nan=False)


@every_case
def test_the_error_and_its_direction(case):
    result, _, reported, true = checked(*case)
    if result.error is None:
        assert "mean error" not in str(result)
        return
    mean, low, high = said(result, r"mean error is # \(95% interval # to #\)")
    assert (mean, low, high) == approx((result.error, *result.error_interval), abs=5e-4)
    assert low <= mean <= high
    real = np.abs(reported - true).mean() * case[0] / 2
    assert low - (high - low) / 2 <= real <= high + (high - low) / 2
    entropies = [np.mean(p * (1 - p)) for p in (reported, true)]
    claims = {
        "are too high.": reported.mean() > true.mean(),
        "are too low.": reported.mean() < true.mean(),
        "are overconfident.": entropies[0] < entropies[1],
        "are underconfident.": entropies[0] > entropies[1],
    }
    assert all(is_true for words, is_true in claims.items() if words in result.summary)


@every_case
def test_the_cause_gives_the_planted_numbers(case):
    classes, fault, rows, _ = case
    result = checked(*case)[0]
    if found := said(result, "temperature of #"):
        assert found[0] == approx(result.cause["temperature"] or result.temperature, rel=0.006)
        assert "are overconfident" not in result.summary or found[0] > 1
        assert "are underconfident" not in result.summary or found[0] < 1
    if rows < 3000:
        return
    if temperature := {"steep": 2.2 if classes == 2 else 2, "half": 0.5}.get(fault):
        assert found == approx([temperature], rel=0.1)
    if fault in ("high", "low", "prior"):
        size, shift = {"high": ("large", 1.4), "low": ("small", 0.8), "prior": ("large", 1.5)}[
            fault
        ]
        assert said(result, f"are # times too {size}") == approx([np.exp(shift)], rel=0.25)
        assert fault != "prior" or "odds of class 1 against" in result.summary


@every_case
def test_the_advice_is_true_of_the_advised_map(case):
    result, scores, reported, true = checked(*case)
    if "fix is" in result.summary:
        assert np.abs(result.probabilities(scores) - true).mean() < np.abs(reported - true).mean()
    if "Leave the model alone" in result.summary:
        assert result.probabilities(scores) == approx(reported, abs=0.01)
    if result.status == "cannot_tell" and result.reason is None:
        needed, rows = said(result, "about # rows to settle this, and there are #")
        assert needed == result.rows_needed > rows == case[2]
        assert "Leave the model alone" in result.summary or "may help" in result.summary


@pytest.mark.parametrize("case", BINARY, ids=str)
def test_the_decisions_are_counted_against_another_map(case):
    result, scores, reported, _ = checked(*case)
    if result.decisions is None:
        assert result.map is None
        return
    against = result.decisions["against"]
    assert against != "logistic"
    was, will = reported >= 0.3, result.probabilities(scores, against) >= 0.3
    for side, count in ("positive", np.sum(will & ~was)), ("negative", np.sum(was & ~will)):
        assert said(result, f"# rows? to {side}") == ([count] if count else None)
    assert ("no decision changes" in result.decisions["message"]) == (was == will).all()
    assert expit(said(result, "in use cuts the score at #")) == approx([0.3], abs=1e-3)


def test_a_green_status_still_says_that_a_cut_is_off():
    random = np.random.default_rng(0)
    t = random.normal(0, 2, 200_000)
    labels = random.random(len(t)) < expit(t + 0.08)
    result = check_scores(t, labels, threshold=0.5)
    assert result.status == "calibrated"
    assert result.decisions["to_positive"] == approx(np.sum((t < 0) & (t > -0.08)), rel=0.4)
    assert "show that it is off, so move it" in result.decisions["message"]


@every_case
def test_the_cards_set_a_log_loss_beside_a_log_loss(case):
    result = checked(*case)[0]
    calibration = result._calibration
    now, other, error = key_numbers(calibration, calibration.first_choice)
    assert (now.caption, other.caption) == ("log loss now", "log loss after")
    assert error.caption == "mean error now"
    assert (other.note == "with a fitted map") == (not calibration.needs_fix)
    assert float(now.value) == approx(calibration.in_use.log_loss, abs=5e-4)
    assert other.note != "with the fix" or float(other.value) < float(now.value)


def test_scores_that_only_rank_get_a_map_and_no_verdict():
    _, scores, _, true = checked(2, "none", 8000, 0)
    labels = np.random.default_rng(1).random(len(true)) < true
    result = check_scores(10 * scores + 50, labels, using="none", threshold=0.5)
    assert (result.status, result.error, result.ece) == ("cannot_tell", None, None)
    assert "No map is in use" in result.summary and "To turn the scores" in result.summary
    assert said(result, "cuts the score at #") == approx([50], abs=1.5)


def test_a_formula_states_the_clipping_that_it_needs():
    scores, labels = np.r_[np.ones(700), np.linspace(0.01, 0.99, 300)], np.arange(1000) < 50
    result = check_scores(scores, labels)
    shift, floor, _ = said(result, r"σ\(logit p − #\), with p clipped to \[#, 1 − #\]")
    assert expit(np.log((1 - floor) / floor) - shift) == approx(50 / 700, abs=0.005)


def test_the_error_is_not_said_to_be_that_of_the_certain_rows():
    log_odds, labels = judging.drawn(3000)
    log_odds[np.flatnonzero(labels)[:40]] = -np.inf
    assert "wrong on some rows. The mean error is" in check_scores(log_odds, labels).summary


def test_a_right_model_is_never_told_that_a_map_is_likely_to_help():
    results = [check_result(judging.judged(*judging.drawn(90, seed))) for seed in range(20)]
    hinted = [each.summary for each in results if each.map not in (None, "logistic")]
    assert 0 < len(hinted) <= 4
    assert all("could be luck" in text or "Miscalibrated" in text for text in hinted)


def test_rows_are_said_to_be_divided_only_if_they_were():
    logits, labels = many_classes.drawn(15, 4)
    for using in "probability", "softmax":
        note = many_classes.checked(expit(logits), labels, using).notes[0]
        assert ("divided by its sum" in note) == (using == "probability")
