"""pytest's `approx`, made quick for long arrays, which it would compare number by number."""

import numpy as np
import pytest


class _ApproxArray:
    """Accepts an array that is within pytest's tolerance, and leaves anything else to pytest."""

    __array_ufunc__ = None  # so that `array == self` comes here

    def __init__(self, expected, rel, abs):
        self._slow = pytest.approx(expected, rel=rel, abs=abs)
        self._expected = expected.astype(float)
        self._rel = rel if rel is not None else 1e-6 if abs is None else 0
        self._abs = abs if abs is not None else 1e-12

    def _is_close(self, actual):
        expected = self._expected
        if not (_is_floats(actual) and actual.shape == expected.shape):
            return False
        with np.errstate(all="ignore"):
            near = abs(actual - expected) <= np.maximum(self._rel * abs(expected), self._abs)
        return bool(np.where(np.isfinite(expected), near, actual == expected).all())

    def __eq__(self, actual):
        return self._is_close(actual) or actual == self._slow

    def __repr__(self):
        return repr(self._slow)


def _is_floats(values):
    return type(values) is np.ndarray and values.dtype in (np.float32, np.float64)


def approx(expected, rel=None, abs=None, **options):
    if _is_floats(expected) and expected.size > 20 and not options:
        return _ApproxArray(expected, rel, abs)
    return pytest.approx(expected, rel=rel, abs=abs, **options)
