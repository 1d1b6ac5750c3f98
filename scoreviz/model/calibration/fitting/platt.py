"""Platt scaling: the logistic regression σ(a·z + b) of the label on one variable.

J. Platt (1999), "Probabilistic outputs for support vector machines and comparisons to regularized
likelihood methods". Unlike there the labels are not smoothed, so this is plain maximum likelihood.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize

from scoreviz.model.calibration.fitting.runs import MOST_ONE_BY_ONE, Runs
from scoreviz.model.calibration.pool import Block, ScoreCounts
from scoreviz.model.functions import Floats, Function

_SETTLED = 1e-13  # nats a row: twice what one more Newton step may still gain, near rounding
_MOST_STEPS = 200
_FIRST_RADIUS, _LARGEST_RADIUS = 100.0, 1e100  # wide: nearly separate classes need a steep line


class Line(NamedTuple):
    slope: float
    intercept: float
    slope_se: float
    intercept_se: float


class _Loss(NamedTuple):
    """A total log loss, up to a constant, with its derivatives in the slope and the intercept."""

    value: float
    gradient: Floats
    hessian: Floats


class _Fit(NamedTuple):
    point: Floats  # slope and intercept
    covariance: Floats


def fit_line(pool: ScoreCounts, rough: Block, z_of: Function, *, free_slope: bool) -> Line | None:
    """The likeliest line through the log-odds, or None if the fit does not settle.

    Args:
        pool: The rows, of both classes.
        rough: The pool in groups. Fitting that first leaves a pass or two over the pool itself.
        z_of: Gives the variable z from the scores.
        free_slope: Whether the slope is fitted. If not, it stays 1.
    """
    z = z_of(rough.scores)
    centre = float(np.median(z))
    spread = float(np.ptp(np.quantile(z, [0.1, 0.9])) or np.ptp(z) or 1)

    def block_loss(block: Block, point: Floats) -> _Loss:
        return _log_loss(block, (z_of(block.scores) - centre) / spread, point, free_slope)

    def pool_loss(point: Floats) -> _Loss:
        return _total(pool.each_block(lambda block: block_loss(block, point)))

    def loss_near(guess: Floats) -> Callable[[Floats], _Loss]:
        if len(pool.scores) <= MOST_ONE_BY_ONE:
            return pool_loss

        def logits(scores: Floats) -> list[Floats]:
            return [guess[0] * z_of(scores) / spread]

        blocks = pool.each_block(lambda block: Runs(block).condensed(logits))
        return lambda point: _total([block_loss(block, point) for block in blocks])

    def fit(loss: Callable[[Floats], _Loss], start: Floats) -> _Fit | None:
        return _minimum(loss, start, np.array([free_slope, True]), _SETTLED * pool.count)

    base_rate = np.log(pool.positive_count / pool.negative_count)
    start = np.array([0 if free_slope else spread, base_rate])
    with np.errstate(all="ignore"):
        found = fit(lambda point: block_loss(rough, point), start)
        if len(rough.scores) < len(pool.scores):
            # Grouping can hide the few rows that keep the classes from separating.
            found = (found and fit(loss_near(found.point), found.point)) or fit(pool_loss, start)
    if found is None:
        return None
    # Dividing by the spread comes last: its square may be beyond a float.
    to_z = np.array([[1, 0], [-centre / spread, 1]])
    slope, intercept = (to_z @ found.point).tolist()
    variances = np.diag(to_z @ found.covariance @ to_z.T)
    slope_se, intercept_se = np.sqrt(np.maximum(variances, 0)).tolist()
    line = Line(slope / spread, intercept, slope_se / spread, intercept_se)
    return line if np.isfinite(line).all() else None


def _total(parts: list[_Loss]) -> _Loss:
    return _Loss(*(np.sum(each, axis=0) for each in zip(*parts, strict=True)))


def _log_loss(block: Block, x: Floats, point: Floats, free_slope: bool) -> _Loss:
    slope, intercept = point
    logit = slope * x + intercept
    small = np.exp(-np.abs(logit))
    rows, larger = block.positives + block.negatives, 1 / (1 + small)
    residual = rows * np.where(logit > 0, larger, small * larger) - block.positives
    weight = rows * small * larger * larger
    wrong = np.where(logit > 0, block.negatives, -block.positives)
    if free_slope:
        wrong_side = wrong * logit
    else:
        # Leave out what no intercept changes: one far outlier's loss would round the rest away.
        wrong_at_zero = np.where(x > 0, block.negatives, -block.positives)
        wrong_side = wrong * intercept + (wrong - wrong_at_zero) * slope * x
    weighted_x = weight * x
    cross = weighted_x.sum()
    return _Loss(
        float((wrong_side - rows * np.log(larger)).sum()),
        np.array([(residual * x).sum(), residual.sum()]),
        np.array([[(weighted_x * x).sum(), cross], [cross, weight.sum()]]),
    )


def _minimum(
    loss: Callable[[Floats], _Loss], start: Floats, free: NDArray[np.bool_], tolerance: float
) -> _Fit | None:
    """Where the loss is least, moving only the `free` coordinates of `start`."""

    def point_with(values: ArrayLike) -> Floats:
        point = start.copy()
        point[free] = values
        return point

    @cache  # SciPy asks for the value and each derivative apart, and one pass gives all three
    def at(*values: float) -> _Loss:
        whole = loss(point_with(values))
        return _Loss(whole.value, whole.gradient[free], whole.hessian[np.ix_(free, free)])

    def value(values: Floats) -> float:
        return at(*values).value

    def gradient(values: Floats) -> Floats:
        return at(*values).gradient

    def hessian(values: Floats) -> Floats:
        return at(*values).hessian

    def newton_step(values: Floats) -> Floats:
        return np.asarray(np.linalg.solve(hessian(values), gradient(values)), float)

    def settled(values: Floats) -> bool:
        """Unlike SciPy's test of the gradient, this does not depend on the scale of the scores."""
        return bool(0 <= newton_step(values) @ gradient(values) < tolerance)

    def stop_if_settled(xk: Floats) -> None:
        if settled(xk):
            raise StopIteration

    values = start[free]
    try:
        if not settled(values):
            values = minimize(
                value,
                values,
                method="dogleg",
                jac=gradient,
                hess=hessian,
                callback=stop_if_settled,
                options={
                    "gtol": 0,
                    "maxiter": _MOST_STEPS,
                    "initial_trust_radius": _FIRST_RADIUS,
                    "max_trust_radius": _LARGEST_RADIUS,
                },
            ).x
        if not (settled(values) and 0 < np.linalg.det(hessian(values)) < np.inf):
            return None
    except ValueError:  # the Hessian is singular or has overflowed
        return None
    covariance = np.zeros((2, 2))
    covariance[np.ix_(free, free)] = np.linalg.inv(hessian(values))
    # The last step doubles the correct digits, and needs no further pass over the rows.
    return _Fit(point_with(values - newton_step(values)), covariance)
