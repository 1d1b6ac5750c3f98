"""The incomplete beta function of σ(t), of which the Beta family's partial losses are made.

SciPy's needs both parameters to be positive, and loses the digits of 1 − σ(t). Here the integral is
taken over the score, where the integrand is smooth and positive, so nothing cancels.
"""

import math

import numpy as np

from scoreviz.model.functions import Floats, Function, log_sigmoids

_REACH = 42  # beyond this score, the integrand is a plain exponential to every digit
_CELL = 1 / 32


def beta_integrand(t: Floats, a: float, b: float) -> Floats:
    """Return σ(t)^a σ(−t)^b. A factor with the exponent 0 is 1, even at t = ±∞."""
    log_p, log_rest = log_sigmoids(t)
    return np.asarray(np.exp((a * log_p if a else 0) + (b * log_rest if b else 0)))


def incomplete_beta(a: float, b: float) -> Function:
    """Return the function t ↦ ∫ p^(a−1) (1 − p)^(b−1) dp from 0 to σ(t), for a > 0 and any b."""
    nodes, weights = np.polynomial.legendre.leggauss(5)

    def within_cell(start: Floats, width: Floats | float) -> Floats:
        scores = start[..., None] + np.multiply.outer(width, (nodes + 1) / 2)
        return np.asarray(beta_integrand(scores, a, b) @ weights * width / 2)

    starts = np.arange(-_REACH, _REACH + _CELL, _CELL)
    before = np.cumsum(np.r_[math.exp(-a * _REACH) / a, within_cell(starts, _CELL)])

    def integral(t: Floats) -> Floats:
        near, beyond = np.clip(t, -_REACH, _REACH), np.maximum(t - _REACH, 0)
        cell = np.searchsorted(starts, near, side="right") - 1
        tail = -math.exp(-b * _REACH) * np.expm1(-b * beyond) / b if b else beyond
        inside = before[cell] + within_cell(np.asarray(starts[cell]), near - starts[cell])
        return np.where(t < -_REACH, np.exp(a * t) / a, inside + tail)

    return integral
