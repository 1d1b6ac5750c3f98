"""Elementary functions that keep their relative accuracy in the tails."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Function = Callable[[Floats], Floats]


def evaluate(function: Function, scores: ArrayLike) -> Floats:
    """Apply a function quietly: overflow gives infinity, and an unused branch may be undefined."""
    with np.errstate(all="ignore"):
        return np.asarray(function(np.asarray(scores, dtype=np.float64)), dtype=np.float64)


def sigmoid(t: Floats) -> Floats:
    small = np.exp(-np.abs(t))
    return np.asarray(np.where(t >= 0, 1.0, small) / (1 + small))


def log_sigmoids(t: Floats) -> tuple[Floats, Floats]:
    """log σ(t) and log σ(−t), for the price of one."""
    shared = np.log1p(np.exp(-np.abs(t)))
    return np.minimum(t, 0) - shared, np.minimum(-t, 0) - shared


def softplus(t: Floats) -> Floats:
    return np.asarray(np.logaddexp(0.0, t))


def positive_part(t: Floats) -> Floats:
    return np.asarray(np.maximum(t, 0.0))


def sorted_union(*samples: ArrayLike) -> Floats:
    """The distinct values in order. np.union1d would import numpy.ma, and slow the start."""
    values = np.sort(np.concatenate([np.ravel(each) for each in samples]))
    return np.asarray(values[np.diff(values, prepend=-np.inf) > 0])


def special(name: str, t: ArrayLike) -> Floats:
    """A function of scipy.special, which is too slow to import at start-up."""
    import scipy.special

    return np.asarray(getattr(scipy.special, name)(t))


def root_between(function: Callable[[float], float], low: float, high: float) -> float:
    """The root of a function that changes sign on [low, high], to float precision."""
    from scipy.optimize import brentq

    return float(brentq(function, low, high, xtol=1e-320, maxiter=1200, disp=False))
