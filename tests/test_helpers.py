"""A helper that passed everything would hide faults in the tests that use it."""

from itertools import product

import numpy as np
import pytest

from helpers.arrays import approx

NUMBERS = (0, 1e-13, 1e-11, 1e-4, 1, 1 + 1e-10, 1 + 1e-7, 1 + 1e-5, 1.01, np.inf, -np.inf, np.nan)


@pytest.mark.parametrize(("rel", "abs"), list(product((None, 0, 1e-9), (None, 0, 1e-3))))
def test_arrays_are_compared_as_pytest_compares_them(rel, abs):
    for found, expected in product(NUMBERS, repeat=2):
        verdict = found == pytest.approx(expected, rel=rel, abs=abs)
        close = approx(np.r_[expected, np.ones(30)], rel=rel, abs=abs)
        assert (np.r_[found, np.ones(30)] == close) is verdict, (found, expected)


def test_arrays_of_other_shapes_differ():
    assert np.ones((1, 30)) != approx(np.ones(30))
