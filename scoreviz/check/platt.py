"""Unpenalised logistic regression on one variable: σ(a·z + b), by Newton's method."""

from typing import NamedTuple

import numpy as np

from scoreviz.check.pool import Block, Pool
from scoreviz.model.functions import Floats, Function


class Line(NamedTuple):
    slope: float
    intercept: float
    slope_se: float
    intercept_se: float


def fit_line(pool: Pool, rough: Block, z_of: Function, *, free_slope: bool) -> Line | None:
    """Without `free_slope` the slope stays 1. None if the fit does not settle.

    `rough` is the pool in groups. Fitting that first leaves a pass or two over the pool itself.
    """
    z = z_of(rough.scores)
    centre, spread = (
        float(np.median(z)),
        float(np.ptp(np.quantile(z, [0.1, 0.9])) or np.ptp(z) or 1),
    )
    free = slice(0 if free_slope else 1, 2)
    tolerance = 1e-13 * pool.count

    def sums(block: Block, theta: Floats) -> Floats:
        """The loss, its gradient and its Hessian, as rows."""
        x = (z_of(block.scores) - centre) / spread
        logit = theta[0] * x + theta[1]
        small = np.exp(-np.abs(logit))
        rows, larger = block.positives + block.negatives, 1 / (1 + small)
        residual = rows * np.where(logit > 0, larger, small * larger) - block.positives
        weight = rows * small * larger * larger
        wrong_side = np.where(logit > 0, block.negatives, -block.positives) * logit
        loss, weighted_x = (wrong_side - rows * np.log(larger)).sum(), weight * x
        cross = weighted_x.sum()
        return np.array(
            [
                [loss, 0],
                [(residual * x).sum(), residual.sum()],
                [(weighted_x * x).sum(), cross],
                [cross, weight.sum()],
            ]
        )

    def settle(theta: Floats, whole: bool) -> tuple[Floats, Floats] | None:
        def at(point: Floats) -> Floats:
            if whole:
                return np.asarray(np.sum(pool.each_block(lambda block: sums(block, point)), axis=0))
            return sums(rough, point)

        here = at(theta)
        for _ in range(100):
            hessian = here[2:][free, free]
            if not (np.isfinite(here).all() and np.linalg.det(hessian) > 0):
                return None
            covariance = np.zeros((2, 2))
            covariance[free, free] = np.linalg.inv(hessian)
            step = covariance @ here[1]
            if step @ here[1] < tolerance:
                return theta - step, covariance
            for _ in range(60):
                if (there := at(theta - step))[0, 0] <= here[0, 0] + tolerance:
                    break
                step = step / 2
            theta, here = theta - step, there
        return None

    base_rate = np.log(pool.positive_count / pool.negative_count)
    start = np.array([0 if free_slope else spread, base_rate])
    with np.errstate(all="ignore"):
        found = settle(start, whole=False)
        if len(rough.scores) < len(pool.scores):
            # Grouping can hide the few rows that keep the classes from separating.
            found = (found and settle(found[0], whole=True)) or settle(start, whole=True)
    if found is None:
        return None
    # Dividing by the spread comes last: its square may be beyond a float.
    to_z = np.array([[1, 0], [-centre / spread, 1]])
    slope, intercept = (to_z @ found[0]).tolist()
    slope_se, intercept_se = np.sqrt(np.maximum(np.diag(to_z @ found[1] @ to_z.T), 0)).tolist()
    line = Line(slope / spread, intercept, slope_se / spread, intercept_se)
    return line if np.isfinite(line).all() else None
