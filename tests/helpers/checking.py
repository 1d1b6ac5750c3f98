"""What a clean file gives, for comparing other forms of it."""

import numpy as np
from scipy.special import logit

from helpers.arrays import approx
from helpers.scores import T, Y
from scoreviz import check_scores

CLEAN = check_scores(T, Y)


def assert_clean(found, skipped=0):
    assert isinstance(found, dict), found
    assert (found["rows"], found["positives"], found["skipped"]) == (600, CLEAN.positives, skipped)
    assert found["slope"] == approx(CLEAN.slope, rel=1e-9)


def assert_clean_rows(dataset, skipped=0):
    """The Dataset has the clean file's rows, in any order, as logits or as probabilities."""
    scores = dataset.scores if dataset.scores.min() < 0 else logit(dataset.scores)
    assert dataset.skipped == skipped
    for label in (0, 1):
        assert np.sort(scores[dataset.y == label]) == approx(np.sort(T[label == Y]), abs=1e-9)
