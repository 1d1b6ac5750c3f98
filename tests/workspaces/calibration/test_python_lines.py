"""Every printed line of Python is run, and must give the product's own numbers."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose

from helpers.maps import CATALOGUE, PROBABILITIES, RAW_SCORES, run_line
from helpers.scores import SCORES, sample
from scoreviz import check_scores
from scoreviz.workspaces.calibration.result import check_result

both_precisions = pytest.mark.parametrize("dtype", [np.float32, np.float64])


def assert_same(line, scores, expected):
    p = run_line(line, scores)["p"]
    assert p.dtype == np.float64
    assert_allclose(p, expected, rtol=1e-10, atol=1e-15, equal_nan=False, err_msg=line[:200])


@both_precisions
@pytest.mark.parametrize("spec", CATALOGUE)
def test_the_line_of_each_link_of_the_catalogue(spec, dtype):
    link, scores = CATALOGUE[spec], RAW_SCORES.astype(dtype)
    assert_same(f"p = {link.python}", scores, link.probability(scores))


@pytest.mark.parametrize("spec", ["focal", "probit", "linear"])
def test_the_line_of_a_link_that_undoes_a_weight(spec):
    link = CATALOGUE[spec].unweighted(Fraction(32))
    assert_same(f"p = {link.python}", RAW_SCORES, link.probability(RAW_SCORES))


@pytest.mark.parametrize("name", sorted(path.name for path in SCORES.glob("*.csv")))
def test_the_line_of_every_candidate(name):
    scores, labels = sample(name)
    checked = check_scores(scores, labels)
    fresh = PROBABILITIES if 0 <= scores.min() <= scores.max() <= 1 else RAW_SCORES
    for key in checked.candidates:
        result = check_result(checked._calibration, key)
        for dtype in (np.float32, np.float64):
            given = np.r_[scores, fresh].astype(dtype)
            assert_same(result.fix, given, result.probabilities(given))


def test_a_line_takes_a_list_or_one_number():
    line = f"p = {CATALOGUE['exponential'].python}"
    assert_same(line, [0, np.log(3) / 2], [0.5, 0.75])
    assert_same(line, 0, 0.5)
