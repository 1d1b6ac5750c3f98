"""The three answers for more than two classes."""

import json
import pickle

import numpy as np
import pytest
import scipy
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, logit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import accuracy_score, brier_score_loss, log_loss

from helpers.arrays import approx
from helpers.many_classes import checked, drawn, judged
from scoreviz.core.errors import InputError
from scoreviz.core.progress import Cancelled, Progress

Z, Y = drawn(5000, 5)
P = softmax(Z, axis=1)
SHIFT = np.array([1.5, 0, 0, -1, 0])
RANDOM = np.random.default_rng(2)
WEIGHTS = RANDOM.lognormal(size=len(Y))


class Given(ClassifierMixin, BaseEstimator):
    """A model whose features are its scores."""

    def fit(self, scores, labels):
        self.classes_ = np.unique(labels)
        return self

    def decision_function(self, scores):
        return scores

    def predict(self, scores):
        return scores.argmax(axis=1)


def peer_temperature(scores, labels, weights=None):
    peer = CalibratedClassifierCV(
        FrozenEstimator(Given().fit(scores, labels)), method="temperature"
    )
    peer.fit(scores, labels, **({} if weights is None else {"sample_weight": weights}))
    return 1 / peer.calibrated_classifiers_[0].calibrators[0].beta_


@pytest.mark.filterwarnings("ignore:Since FrozenEstimator")
@pytest.mark.parametrize(
    ("scores", "weights"),
    [
        (Z * 1.7, None),
        (Z / 300, None),
        (Z * 900, None),
        (Z + SHIFT, WEIGHTS),
        (softmax(Z / 2, 1), None),
    ],
)
def test_the_temperature_is_scikit_learns(scores, weights):
    found = checked(scores, Y, weights=weights)
    assert found.temperature == approx(peer_temperature(scores, Y, weights), rel=2e-5)


@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_the_figures_are_scikit_learns(weights):
    found, p = checked(2 * Z, Y, weights=weights), softmax(2 * Z, axis=1)
    assert found.log_loss == approx(log_loss(Y, p, sample_weight=weights))
    assert found.accuracy == approx(accuracy_score(Y, p.argmax(axis=1), sample_weight=weights))
    assert found.confidence == approx(np.average(p.max(axis=1), weights=weights))
    brier = brier_score_loss(Y, p, sample_weight=weights)
    assert found.candidates["softmax"]["brier"] == approx(brier)
    fixed = log_loss(Y, found.probabilities(2 * Z), sample_weight=weights)
    assert found.candidates["temperature"]["log_loss"] == approx(fixed, rel=1e-5)


def test_the_offsets_are_near_maximum_likelihood():
    scores = 2 * (Z + SHIFT)

    def loss(at):
        return -log_softmax(at[0] * scores + np.r_[0, at[1:]], axis=1)[np.arange(len(Y)), Y].mean()

    best, found = minimize(loss, np.ones(5)).x, checked(scores, Y)
    assert np.subtract(found.offsets, found.offsets[0])[1:] == approx(best[1:], abs=0.02)
    assert found.candidates["offsets"]["temperature"] == approx(1 / best[0], rel=0.005)
    assert "the odds of class 0 against class 3 are 12 times too large" in found.summary
    assert found.worst_classes[0]["class"] == "0"


@pytest.mark.parametrize(
    ("scores", "using", "kind"),
    [
        (Z, None, "logits"),
        (Z - 1e4, None, "logits"),
        (np.asfortranarray(Z, np.float32), None, "logits"),
        (P, None, "probabilities"),
        (P.astype(np.float16), None, "probabilities"),
        (P.round(2), "probability", "probabilities"),
        (100 * P, None, "percentages"),
        (np.log(P), "log_probability", "log_probabilities"),
        (2 * Z, "softmax:temperature=2", "logits"),
        (softmax(2 * Z, axis=1), "probability:temperature=2", "probabilities"),
        (logit(P), "sigmoid", "logits"),
    ],
)
def test_a_true_map_is_calibrated(scores, using, kind):
    found = checked(scores, Y, using)
    assert (found.status, found.input, found.cause) == ("calibrated", kind, None)
    assert found.error < 0.01
    assert ("This assumes" in found.summary) == (using is None)
    # The map in use is measured even on rows that are too few to fit another.
    given, written = (checked(scores[:19], Y[:19], each) for each in (using, found.using))
    assert written.log_loss == given.log_loss


@pytest.mark.parametrize(
    ("scores", "using", "cause", "advised"),
    [
        (2 * Z, None, "overconfident", "temperature"),
        (softmax(2 * Z, axis=1).round(4), None, "overconfident", "temperature"),
        (Z / 2, None, "underconfident", "temperature"),
        (Z, "softmax:temperature=2", "underconfident", "softmax"),
        (Z + SHIFT, None, "prior", "offsets"),
        (logit(P), None, "sigmoid_each", "sigmoid"),
        (expit(Z), None, "softmax_logits", "logit"),
        (Z, "sigmoid", "softmax_logits", "softmax"),
        (softmax(P, axis=1).round(4), None, "softmax_twice", "softmax_twice"),
        (log_softmax(P, axis=1), None, "softmax_twice", "softmax_twice"),
        (softmax(softmax(2 * Z, 1), 1), None, "softmax_twice", "softmax_twice_temperature"),
        (P, "softmax", "softmax_twice", "identity"),
        (P, "sigmoid", "probabilities", "identity"),
    ],
)
def test_a_planted_fault_is_named_measured_and_undone(scores, using, cause, advised):
    found = checked(scores, Y, using)
    assert (found.status, found.cause["code"], found.map) == ("miscalibrated", cause, advised)
    true_error = (
        np.abs(found.probabilities(scores, found._calibration.in_use_name) - P).sum(axis=1).mean()
        / 2
    )
    assert found.error == approx(true_error, abs=0.015)
    assert np.abs(found.probabilities(scores) - P).sum(axis=1).mean() / 2 < 0.025


def test_a_fault_of_no_candidates_shape_is_still_seen():
    logits, labels = drawn(5000, 5, spread=8)
    labels[:750] = RANDOM.integers(5, size=750)
    found = checked(logits / 3.9, labels)
    assert found.temperature == approx(1, abs=0.1)
    assert (found.status, found.cause) == ("miscalibrated", None)
    assert "A partial fix" in checked(logits, labels).summary


def test_true_maps_are_seldom_rejected():
    sizes = [(200, 3), (300, 10), (200, 100)]
    runs = [judged(*drawn(*size, seed=seed)) for size in sizes for seed in range(10)]
    assert sum(each.status == "miscalibrated" for each in runs) <= 1


def test_fitted_maps_are_scored_on_rows_that_they_have_not_seen():
    logits, labels = drawn(1500, 100)
    shifted = logits + RANDOM.normal(size=100)
    found, (fresh, answers) = checked(shifted, labels), drawn(1500, 100, seed=9)
    own, held_out = (found.candidates["offsets"][k] for k in ("log_loss", "out_of_fold_log_loss"))
    truth = log_loss(labels, softmax(logits, axis=1), labels=range(100))
    assert own < truth < held_out
    new = log_loss(answers, found.probabilities(fresh + (shifted - logits)), labels=range(100))
    excess = new - log_loss(answers, softmax(fresh, axis=1), labels=range(100))
    assert held_out - truth == approx(excess, abs=0.03)


def test_equal_weights_are_no_weights():
    equal = checked(Z[:100], Y[:100], weights=np.full(100, 3.0))
    assert equal.to_dict() == checked(Z[:100], Y[:100]).to_dict()


def test_weights_undo_a_thinned_class():
    kept = (Y != 0) | (np.arange(len(Y)) % 10 == 0)
    assert checked(Z[kept], Y[kept]).cause["code"] == "prior"
    weights = np.where(Y[kept] == 0, 1e7, 1e6)
    found = checked(Z[kept], Y[kept], weights=weights)
    assert found.status == "calibrated"
    assert found.effective_rows == approx(weights.sum() ** 2 / (weights**2).sum())


@pytest.mark.parametrize("mask", [-np.inf, -1e9])
def test_masked_classes(mask):
    logits = np.where((np.arange(len(Y))[:, None] % 7 == np.arange(5)), mask, Z)
    labels = (logits + np.random.default_rng(3).gumbel(size=Z.shape)).argmax(axis=1)
    assert checked(logits, labels).status == "calibrated"
    assert checked(2 * logits, labels).temperature == approx(2, rel=0.05)
    wrong = checked(logits, Y)
    assert (wrong.status, wrong.log_loss) == ("miscalibrated", np.inf)
    assert "gives probability 0 to the true label" in wrong.notes[0]


def test_votes_are_blamed_for_their_zeros():
    assert checked(np.random.default_rng(4).multinomial(20, P) / 20, Y).cause["code"] == "zeros"


def test_a_class_with_no_rows_is_named_and_keeps_some_probability():
    found = checked(Z[Y != 2], Y[Y != 2], names="abcde")
    assert found.notes[0].startswith("There are no rows of 'c'.")
    assert found.probabilities(Z)[:, 2].mean() > 0.001


@pytest.mark.parametrize(
    ("scores", "labels", "status", "reason"),
    [
        (Z[:1], Y[:1], "cannot_tell", "at least 20 rows"),
        (Z[:7], Y[:7], "cannot_tell", "at least 20 rows"),
        (Z, 0 * Y, "cannot_tell", "the same label"),
        (Z, Z.argmax(axis=1), "cannot_tell", "separate the classes perfectly"),
        (0 * Z, Y, "cannot_tell", "no signal"),
        (Z, Y[::-1], "miscalibrated", "no signal"),
        (np.eye(5)[Z.argmax(axis=1)], Y, "miscalibrated", "predicted classes"),
    ],
)
def test_what_cannot_be_fitted_says_why(scores, labels, status, reason):
    found = checked(scores, labels)
    assert (found.status, found.map, found.temperature) == (status, None, None)
    assert reason in found.reason
    assert "nan" not in str(found) + json.dumps(found.to_dict(), allow_nan=False)
    with pytest.raises(InputError, match="No map can be advised"):
        found.probabilities(scores)


def test_few_rows_a_class_confirm_nothing():
    found = checked(*drawn(900, 300))
    assert (found.status, found.map) == ("cannot_tell", "softmax")
    assert found.rows_needed >= 5 * 300


@pytest.mark.parametrize(
    ("using", "words"),
    [
        ("probit", "map for more than two classes"),
        ("probability", "not probabilities"),
        ("softmax:scale=2", "Unknown setting"),
        ("softmax:temperature=0", "must be between"),
        ("softmax:temperature=hot", "temperature"),
    ],
)
def test_a_wrong_map_in_use_is_refused(using, words):
    with pytest.raises(InputError, match=words):
        judged(Z, Y, using)


def test_the_result_pickles_without_its_scores():
    found = checked(2 * Z, Y)
    assert pickle.loads(data := pickle.dumps(found)) == found
    assert len(data) < Z.nbytes / 3


def test_progress_only_rises_and_can_cancel():
    seen = []
    judged(softmax(P, axis=1), Y, progress=Progress(seen.append))
    assert np.diff(seen).min() > -1e-12
    progress = Progress(lambda done: done > 0.5 and progress.cancel())
    with pytest.raises(Cancelled):
        judged(Z, Y, progress=progress)


def confused(rows, classes=12):
    """Return scores that leak into other classes, their true probabilities, and labels."""
    logits, labels = drawn(rows, classes)
    leaks = np.random.default_rng(5).normal(0, 0.25, (classes, classes))
    return logits @ (np.eye(classes) + leaks), softmax(logits, axis=1), labels


def test_a_matrix_mends_confused_classes_on_new_rows():
    scores, truth, labels = confused(6000)
    found = judged(scores[:1500], labels[:1500])
    assert (found.status, found.advised, found.cause.code) == (
        "miscalibrated",
        "matrix",
        "confusion",
    )
    p = found.candidate().map.probabilities(scores[1500:])
    loss = log_loss(labels[1500:], p)
    # Fitting d parameters to n rows costs about d / 2n, and twice that is allowed.
    allowed = log_loss(labels[1500:], truth[1500:]) + 12**2 / 1500
    assert loss < allowed < found.candidates["offsets"].log_loss
    assert loss == approx(found.candidate().out_of_fold, abs=0.08)
    # On so few rows the matrix is itself uncertain, which makes the fix a partial one.
    left = np.abs(p - truth[1500:]).sum(axis=1).mean() / 2
    assert found.remaining_error == approx(left, rel=0.5)
    new = {"numpy": np, "scipy": scipy, "score": scores[1500:]}
    assert eval(found.candidate().map.python, new) == approx(p)


def test_no_matrix_is_offered_without_the_rows_or_the_need():
    scores, _, labels = confused(200)
    assert "matrix" not in judged(scores, labels).candidates
    assert "matrix" not in judged(2 * Z + SHIFT, Y).candidates


@pytest.mark.parametrize("wrong", [0, 100])
def test_an_infinite_logit_is_a_probability_of_1(wrong):
    logits, certain = Z.copy(), np.r_[Y[:300], (Y[300 : 300 + wrong] + 1) % 5]
    logits[np.arange(len(certain)), certain] = np.inf
    found = judged(logits, Y)
    assert found.status == ("miscalibrated" if wrong else "calibrated")
    assert (found.in_use.contradicted, np.isinf(found.in_use.log_loss)) == (wrong, wrong > 0)
    assert found.candidate().map.probabilities(logits).min() > 0


def test_an_undecided_check_asks_for_more_rows_and_its_interval_holds_0():
    runs = [judged(*drawn(100, 5, seed=seed)) for seed in range(10)]
    assert sum(each.error.low == 0 for each in runs) >= 8
    assert sum(each.needs_fix for each in runs) <= 2
    needed = runs[0].rows_needed
    assert (runs[0].status, judged(Z[:needed], Y[:needed]).status) == ("cannot_tell", "calibrated")
