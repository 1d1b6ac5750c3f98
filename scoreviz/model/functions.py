"""Elementary functions that keep their relative accuracy in the tails, and small array helpers."""

import math
import struct
from collections.abc import Callable
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Function = Callable[[Floats], Floats]


def evaluate(function: Function, scores: ArrayLike) -> Floats:
    """Apply a function without warnings: overflow gives ∞, and an unused branch may be NaN."""
    with np.errstate(all="ignore"):
        return np.asarray(function(np.asarray(scores, dtype=np.float64)), dtype=np.float64)


def sigmoid(t: Floats) -> Floats:
    """Return the logistic function σ(t) = 1 / (1 + e^−t)."""
    small = np.exp(-np.abs(t))
    return np.asarray(np.where(t >= 0, 1.0, small) / (1 + small))


def log_sigmoids(t: Floats) -> tuple[Floats, Floats]:
    """Return log σ(t) and log σ(−t), which share most of their work."""
    shared = np.log1p(np.exp(-np.abs(t)))
    return np.minimum(t, 0) - shared, np.minimum(-t, 0) - shared


def softplus(t: Floats) -> Floats:
    """Return log(1 + e^t)."""
    return np.asarray(np.logaddexp(0.0, t))


def sorted_union(*samples: ArrayLike) -> Floats:
    """Return the distinct values in order. np.union1d would import numpy.ma, which is slow."""
    values = np.sort(np.concatenate([np.ravel(each) for each in samples]))
    return np.asarray(values[np.diff(values, prepend=-np.inf) > 0])


def simplified(eta: Fraction, denominator: int = 10**4, rounding: float = 1e-13) -> Fraction:
    """Return a probability as a simple fraction if only rounding keeps it from being one."""
    simple = eta.limit_denominator(denominator)
    return simple if abs(simple - eta) <= rounding * min(eta, 1 - eta) else eta


def special(name: str, t: ArrayLike) -> Floats:
    """Call a function of scipy.special by name. That module is too slow to import at start-up."""
    import scipy.special

    return np.asarray(getattr(scipy.special, name)(t))


def root_between(function: Callable[[float], float], low: float, high: float) -> float:
    """Return the root of a function that changes sign on [low, high], to float precision."""
    from scipy.optimize import brentq

    return float(brentq(function, low, high, xtol=1e-320, maxiter=1200, disp=False))


def secant_root(
    function: Callable[[float], float], worse: float, best: float, target: float = 0.0
) -> float:
    """Return where a smooth function equals `target`, to float precision, from two first guesses.

    The function must be nearly straight, or else rise and be convex with both starts to the right
    of the root or near it. Each secant step is then an improvement, until rounding ends the search.
    A curve needs hundreds of roots, and this takes a fifth of the time of `root_between`.
    """
    worse_miss, best_miss = function(worse) - target, function(best) - target
    if abs(worse_miss) < abs(best_miss):
        worse, best, worse_miss, best_miss = best, worse, best_miss, worse_miss
    while best_miss != worse_miss:
        step = best - best_miss * (best - worse) / (best_miss - worse_miss)
        if step == best or not abs(miss := function(step) - target) < abs(best_miss):
            break
        worse, best, worse_miss, best_miss = best, step, best_miss, miss
    return best


def bisect_floats(
    holds: Callable[[float], bool], outside: float, inside: float, *, ulps: int = 1
) -> float:
    """Return the float, to within `ulps`, from which a condition holds all the way to `inside`.

    Read as integers, floats keep their order. So 64 halvings are enough, even between −∞ and ∞.
    """
    fails, passes = _rank(outside), _rank(inside)
    while abs(passes - fails) > ulps:
        middle = (fails + passes) // 2
        fails, passes = (fails, middle) if holds(_at_rank(middle)) else (middle, passes)
    return _at_rank(passes)


def least_sizes(
    holds: Callable[[Floats], ArrayLike], shape: tuple[int, ...], *, ulps: int = 1
) -> Floats:
    """Return for each of an array of conditions the least float above 0 that meets it, or NaN.

    This is `bisect_floats` for arrays. A small array is cut in more places at once, at no cost.
    """
    fails, passes = np.zeros(shape, np.int64), np.full(shape, _rank(math.inf) + 1)
    shares = np.linspace(0, 1, 3 + 64 // (math.prod(shape) or 1))[1:-1]
    while (passes - fails > ulps).any():
        cuts = fails + np.multiply.outer(shares, passes - fails).astype(np.int64)
        passes = np.where(holds(cuts.view(np.float64)), cuts, passes).min(axis=0)
        fails = np.where(cuts < passes, cuts, fails).max(axis=0)
    return np.where(passes > _rank(math.inf), np.nan, passes.view(np.float64))


def _rank(number: float) -> int:
    size: int = struct.unpack("q", struct.pack("d", abs(number)))[0]
    return size if number >= 0 else -size


def _at_rank(rank: int) -> float:
    return math.copysign(struct.unpack("d", struct.pack("q", abs(rank)))[0], rank)
