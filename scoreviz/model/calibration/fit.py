"""What all fitted maps share: Newton's method, and the folds for cross-validation."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import nnls

from scoreviz.model.functions import Floats

FOLDS = 5
_MAX_STEPS, _MAX_HALVINGS = 100, 40
_RIDGE = 1e-9  # keeps the Hessian positive where a parameter touches no rows


class LossTerms(NamedTuple):
    """A total loss with its first and second derivatives."""

    loss: float
    gradient: Floats
    hessian: Floats

    @classmethod
    def total(cls, parts: Iterable["LossTerms"]) -> "LossTerms":
        return cls._make(map(sum, zip(*parts, strict=True)))


class Minimum(NamedTuple):
    point: Floats
    hessian: Floats
    converged: bool


@np.errstate(all="ignore")
def newton(
    objective: Callable[[Floats], LossTerms],
    start: Floats,
    tolerance: float,
    *,
    monotone: bool = False,
    max_step: float = np.inf,
) -> Minimum:
    """Minimize a loss by Newton's method, halving any step that does not lower it.

    Parameters
    ----------
    objective : callable
        Gives the loss and its derivatives at a point.
    start : ndarray
        The first point.
    tolerance : float
        The last step is the first that promises to gain less than half of this.
    monotone : bool
        Whether every coordinate but the first is kept from being negative.
    max_step : float
        The most that a step may change a coordinate.
    """
    point, terms = start, objective(start)
    hessian = np.eye(len(start))
    for _ in range(_MAX_STEPS):
        if not np.isfinite(terms.hessian).all():
            break
        hessian = terms.hessian + _RIDGE * np.diag(np.diag(terms.hessian) + 1)
        step = -np.linalg.solve(hessian, terms.gradient)
        if monotone and ((point + step)[1:] < 0).any():
            step = _nearest_monotone(point + step, hessian) - point
        step *= min(1, max_step / np.abs(step).max())
        if -terms.gradient @ step < tolerance:
            return Minimum(point + step, hessian, True)
        for _ in range(_MAX_HALVINGS):
            trial = objective(point + step)
            # The gradient still shows progress where one huge loss rounds the others away.
            if trial.loss < terms.loss or trial.gradient @ step <= 0:
                break
            step /= 2
        else:
            break
        point, terms = point + step, trial
    return Minimum(point, hessian, False)


def _nearest_monotone(point: Floats, hessian: Floats) -> Floats:
    """Project a point, in the Hessian's metric, so that only its first coordinate is negative."""
    root = np.linalg.cholesky(hessian).T
    rest = nnls(root[1:, 1:], root[1:, 1:] @ point[1:], maxiter=1000)[0]
    return np.asarray(np.r_[point[0] + hessian[0, 1:] @ (point[1:] - rest) / hessian[0, 0], rest])


def split_folds(sizes: NDArray[Any], random: np.random.Generator) -> NDArray[Any]:
    """Deal groups of rows into folds at random, and return each fold's rows from each group."""
    folds = np.zeros((FOLDS, len(sizes)), sizes.dtype)
    # Single rows are dealt in turn, so that a rare class reaches every fold.
    single, several = np.flatnonzero(sizes == 1), sizes > 1
    folds[random.permutation(len(single)) % FOLDS, single] = 1
    folds[:, several] = random.multinomial(sizes[several], np.full(FOLDS, 1 / FOLDS)).T
    return folds
