"""The root finder that the curves of focal and asymmetric loss rest on."""

import math

import pytest

from scoreviz.model.functions import secant_root


@pytest.mark.parametrize("root", [-700, -3, -1e-3, -5e-5, 0])
def test_the_secant_method_reaches_float_precision_on_a_convex_function(root):
    found = secant_root(lambda x: x - root + 50 * (math.exp(x) - math.exp(root)), 0, -1e-4)
    assert found == pytest.approx(root, rel=1e-15, abs=2e-16)
