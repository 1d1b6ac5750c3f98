"""One class's new probability is put back among the others."""

import numpy as np
from pytest import approx

from scoreviz.model.calibration.dataset import are_distributions, share_rest


def test_the_others_keep_their_proportions():
    scores = np.array([[0.1, 0.6, 0.3], [0, 1, 0], [np.nan, 0.5, 0.5]])
    expected = np.array([[0.2, 0.2, 0.6], [0.05, 0.9, 0.05], [np.nan] * 3])
    with np.errstate(divide="ignore"):
        logits = np.log(scores) + 800
    for given in scores, logits:
        found = share_rest(given, 1, np.array([0.2, 0.9, 0.5]), given is logits)
        assert found == approx(expected, nan_ok=True)


def test_which_rows_are_distributions():
    assert are_distributions(np.array([[0.33, 0.66], [np.nan, 1]]))
    for rows in [[0.3, 0.3]], [[-1, 2]], [[1]]:
        assert not are_distributions(np.array(rows, float))
