"""Logistic regressions on groups of rows, whose log-odds never fall.

The labels are smoothed as in Platt (1999), so that every fit is finite.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls
from scipy.special import expit

from scoreviz.model.calibration.pool import Block
from scoreviz.model.functions import Floats, softplus

_KNOTS = 7
_LEAST_SPREAD = 1e-280  # a slope across less would be beyond a float
_MOST_STEPS, _MOST_HALVINGS = 50, 30
_SETTLED = 1e-4  # nats in all
_RIDGE = 1e-9  # of the curvature: keeps it positive where a stretch holds no rows


class FittedCurve(NamedTuple):
    """A fit, with its log-odds at every group, even those that hold no rows."""

    log_odds: Floats
    coefficients: Floats
    freedom: float  # the effective number of parameters


def fit_offset(z: Floats, groups: Block) -> FittedCurve:
    """z + b."""
    start = np.array([_base_log_odds(groups) - np.median(z)])
    return _fit(np.ones((len(z), 1)), groups, start, fixed=z)


def fit_scale(z: Floats, groups: Block) -> FittedCurve:
    """a·z."""
    size = max(np.abs(z).max(), _LEAST_SPREAD)
    curve = _fit(z[:, None] / size, groups, np.zeros(1))
    return curve._replace(coefficients=curve.coefficients / size)


def fit_straight(z: Floats, groups: Block) -> FittedCurve:
    """b + a·z, with a ≥ 0. The coefficients are b and a."""
    centre, spread = _centre_and_spread(z, groups)
    design = np.column_stack([np.ones(len(z)), (z - centre) / spread])
    curve = _fit(design, groups, np.array([_base_log_odds(groups), 0]))
    level, slope = curve.coefficients
    return curve._replace(coefficients=np.array([level - slope * centre / spread, slope / spread]))


def fit_bent(z: Floats, groups: Block, penalties: tuple[float, ...]) -> list[FittedCurve]:
    """Lines that bend at quantiles of z: one for each penalty on the squared changes of slope."""
    centre, spread = _centre_and_spread(z, groups)
    x = (z - centre) / spread
    # The classes count alike, or a rare one would have all its rows past the last knot.
    balanced = sum(counts / (counts.sum() + 1) for counts in (groups.positives, groups.negatives))
    knots = np.unique(_quantiles(x, np.asarray(balanced), np.linspace(0, 1, _KNOTS)))
    lows, highs = np.r_[-np.inf, knots[1:-1]], np.r_[knots[1:-1], np.inf]
    # A column for each stretch, so that a coefficient is that stretch's slope.
    design = np.column_stack(
        [np.ones(len(x)), x[:, None].clip(lows, highs) - np.clip(0, lows, highs)]
    )
    changes = np.diff(np.eye(design.shape[1])[1:], axis=0)
    start, curves = np.r_[_base_log_odds(groups), np.zeros(len(lows))], []
    for penalty in penalties:
        curves.append(_fit(design, groups, start, roughness=penalty * changes.T @ changes))
        start = curves[-1].coefficients
    return curves


def _base_log_odds(groups: Block) -> float:
    return float(np.log((groups.positives.sum() + 1) / (groups.negatives.sum() + 1)))


def _quantiles(z: Floats, weights: Floats, shares: Floats) -> Floats:
    held = weights > 0
    return np.asarray(np.quantile(z[held], shares, weights=weights[held], method="inverted_cdf"))


def _centre_and_spread(z: Floats, groups: Block) -> tuple[float, float]:
    """The mean and standard deviation, with the far tails drawn in."""
    low, high = _quantiles(z, groups.rows, np.array([0.005, 0.995]))
    if low == high:
        low, high = z.min(), z.max()
    width = max(high - low, _LEAST_SPREAD)  # dividing by it first keeps the squares within a float
    unit = (z.clip(low, high) - low) / width
    mean = np.average(unit, weights=groups.rows)
    deviation = np.sqrt(np.average((unit - mean) ** 2, weights=groups.rows)) or 1.0
    return float(low + width * mean), float(width * deviation)


def _fit(
    design: Floats,
    groups: Block,
    start: Floats,
    fixed: Floats | float = 0.0,
    roughness: Floats | None = None,
) -> FittedCurve:
    """Reweighted least squares, with every coefficient but the first kept from being negative."""
    positives, negatives, rows = groups.positives.sum(), groups.negatives.sum(), groups.rows
    targets = groups.positives * (positives + 1) / (positives + 2) + groups.negatives / (
        negatives + 2
    )
    penalty = np.zeros((len(start),) * 2) if roughness is None else roughness

    def loss(point: Floats) -> float:
        log_odds = design @ point + fixed
        return float(rows @ softplus(log_odds) - targets @ log_odds + point @ penalty @ point / 2)

    point, least = start, loss(start)
    for _ in range(_MOST_STEPS):
        p = expit(design @ point + fixed)
        information = design.T @ (design * (rows * p * (1 - p))[:, None])
        curvature = information + penalty
        curvature += _RIDGE * np.diag(np.diag(curvature) + 1)
        gradient = design.T @ (rows * p - targets) + penalty @ point
        step = _least_of_quadratic(curvature, curvature @ point - gradient) - point
        if -gradient @ step < _SETTLED:
            break
        for _ in range(_MOST_HALVINGS):
            if (lower := loss(point + step)) < least:
                point, least = point + step, lower
                break
            step = step / 2
        else:
            break
    freedom = float(np.trace(np.linalg.solve(curvature, information)))
    return FittedCurve(design @ point + fixed, point, freedom)


def _least_of_quadratic(curvature: Floats, pull: Floats) -> Floats:
    """Where x·curvature·x / 2 − pull·x is least, if only the first coordinate may be negative."""
    free = np.linalg.solve(curvature, pull)
    if (free[1:] >= 0).all():
        return np.asarray(free, float)
    root = np.linalg.cholesky(curvature).T
    rest = nnls(root[1:, 1:], root[1:, 1:] @ free[1:], maxiter=1000)[0]
    return np.asarray(np.r_[(pull[0] - curvature[0, 1:] @ rest) / curvature[0, 0], rest])
