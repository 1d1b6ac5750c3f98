"""Newton's method, folds, and logistic regressions of the label on one variable z.

The fits to groups smooth the labels as in J. Platt (1999), "Probabilistic outputs for support
vector machines", so that they are always finite. `fit_line` is plain maximum likelihood.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import nnls
from scipy.special import expit

from scoreviz.model.calibration.counts import Bins, map_blocks
from scoreviz.model.functions import Floats, Function, log_sigmoids

FOLDS = 5
_MAX_STEPS, _MAX_HALVINGS = 100, 40
_RIDGE = 1e-9  # keeps the Hessian positive where a parameter touches no rows
_KNOTS = 7
_MIN_SPREAD = 1e-280  # a slope across less would be beyond a float
_TOLERANCE, _EXACT_TOLERANCE = 1e-3, 1e-14  # in nats: in all, and for each row


class LossTerms(NamedTuple):
    """A total loss with its first and second derivatives."""

    loss: float
    gradient: Floats
    hessian: Floats

    @classmethod
    def total(cls, parts: Iterable["LossTerms"]) -> "LossTerms":
        return cls._make(map(sum, zip(*parts, strict=True)))


@np.errstate(all="ignore")
def newton(
    objective: Callable[[Floats], LossTerms],
    start: Floats,
    tolerance: float,
    *,
    monotone: bool = False,
    max_step: float = np.inf,
) -> tuple[Floats, Floats, bool]:
    """Minimize a loss by Newton's method, halving any step that does not lower it.

    Returns the last point, the Hessian there, and whether the method converged.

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
    hessian = identity = np.eye(len(start))
    for _ in range(_MAX_STEPS):
        if not np.isfinite(terms.hessian).all():
            break
        hessian = terms.hessian + _RIDGE * (terms.hessian + 1) * identity
        step = -np.linalg.solve(hessian, terms.gradient)
        if monotone and ((point + step)[1:] < 0).any():
            step = _nearest_monotone(point + step, hessian) - point
        step *= min(1, max_step / np.abs(step).max())
        if -terms.gradient @ step < tolerance:
            return point + step, hessian, True
        for _ in range(_MAX_HALVINGS):
            trial = objective(point + step)
            # The gradient still shows progress where one huge loss rounds the others away.
            if trial.loss < terms.loss or trial.gradient @ step <= 0:
                break
            step /= 2
        else:
            break
        point, terms = point + step, trial
    return point, hessian, False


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


class FittedCurve(NamedTuple):
    """A fit to groups, with its log-odds at every group, even those that hold no rows."""

    log_odds: Floats
    coefficients: Floats
    degrees_of_freedom: float


class Line(NamedTuple):
    """The log-odds a·z + b, with the standard errors of a and b."""

    slope: float
    intercept: float
    slope_se: float
    intercept_se: float


def fit_offset(z: Floats, groups: Bins) -> FittedCurve:
    """Fit the log-odds z + b."""
    start = np.array([_base_log_odds(groups) - np.median(z)])
    return _fit(np.ones((len(z), 1)), groups, start, fixed=z)


def fit_scale(z: Floats, groups: Bins) -> FittedCurve:
    """Fit the log-odds a·z."""
    size = max(np.abs(z).max(), _MIN_SPREAD)
    curve = _fit(z[:, None] / size, groups, np.zeros(1))
    return curve._replace(coefficients=curve.coefficients / size)


def fit_platt(z: Floats, groups: Bins) -> FittedCurve:
    """Fit the log-odds b + a·z with a ≥ 0. The coefficients are b and a."""
    centre, spread = _centre_and_spread(z, groups)
    curve = _fit(_with_ones((z - centre) / spread), groups, np.array([_base_log_odds(groups), 0]))
    level, slope = curve.coefficients
    return curve._replace(coefficients=np.array([level - slope * centre / spread, slope / spread]))


LINE_FITS = {"offset": fit_offset, "temperature": fit_scale, "platt": fit_platt}


def fit_splines(z: Floats, groups: Bins, penalties: Sequence[float]) -> list[FittedCurve]:
    """Fit a rising linear spline for each penalty on the squared changes of slope."""
    centre, spread = _centre_and_spread(z, groups)
    x = (z - centre) / spread
    # The classes count alike, or a rare one would have all its rows past the last knot.
    balanced = sum(counts / (counts.sum() + 1) for counts in groups[1:])
    knots = np.unique(_quantiles(x, np.asarray(balanced), np.linspace(0, 1, _KNOTS)))
    lows, highs = np.r_[-np.inf, knots[1:-1]], np.r_[knots[1:-1], np.inf]
    # Each stretch has a column, so that a coefficient is that stretch's slope.
    design = _with_ones(x[:, None].clip(lows, highs) - np.clip(0, lows, highs))
    changes = np.diff(np.eye(design.shape[1])[1:], axis=0)
    start, curves = np.r_[_base_log_odds(groups), np.zeros(len(lows))], []
    for penalty in penalties:
        curves.append(_fit(design, groups, start, roughness=penalty * changes.T @ changes))
        start = curves[-1].coefficients
    return curves


@np.errstate(all="ignore")
def fit_line(blocks: list[Bins], groups: Bins, z_of: Function, *, free_slope: bool) -> Line | None:
    """Fit a line to all rows, or return None if the fit does not converge.

    `groups` summarizes the `blocks` and gives the start. Without `free_slope`, the slope is 1.
    """
    z = z_of(groups.scores)
    centre, spread = _centre_and_spread(z, groups)

    def objective(point: Floats) -> LossTerms:
        def terms(block: Bins) -> LossTerms:
            z = z_of(block.scores)
            design = _with_ones((z - centre) / spread) if free_slope else np.ones((len(z), 1))
            return _log_loss(design, 0 if free_slope else z, block.positives, block.rows, point)

        return LossTerms.total(map_blocks(terms, blocks))

    fit = fit_platt if free_slope else fit_offset
    start = fit((z - centre) / spread if free_slope else z, groups).coefficients
    point, hessian, converged = newton(objective, start, _EXACT_TOLERANCE * groups.rows.sum())
    if not converged:
        return None
    covariance = np.linalg.inv(hessian)
    if not free_slope:
        return Line(1.0, float(point[0]), 0.0, float(np.sqrt(covariance[0, 0])))
    # Dividing the slope by the spread comes last, since the spread's square may be beyond a float.
    to_z = np.array([[0, 1], [1, -centre / spread]])
    errors = np.sqrt(np.diag(to_z @ covariance @ to_z.T).clip(0))
    line = np.r_[to_z @ point, errors] / [spread, 1, spread, 1]
    return Line(*line.tolist()) if np.isfinite(line).all() else None


def _fit(
    design: Floats,
    groups: Bins,
    start: Floats,
    fixed: Floats | float = 0.0,
    roughness: Floats | None = None,
) -> FittedCurve:
    """Fit smoothed labels, with every coefficient but the first kept from being negative."""
    positives, negatives, rows = groups.positives.sum(), groups.negatives.sum(), groups.rows
    targets = groups.positives * (1 - 1 / (positives + 2)) + groups.negatives / (negatives + 2)
    penalty = np.zeros((len(start), len(start))) if roughness is None else roughness

    def objective(point: Floats) -> LossTerms:
        loss, gradient, hessian = _log_loss(design, fixed, targets, rows, point)
        shrinkage = penalty @ point
        return LossTerms(
            loss + float(point @ shrinkage) / 2, gradient + shrinkage, hessian + penalty
        )

    point, hessian, _ = newton(objective, start, _TOLERANCE, monotone=True)
    freedom = len(start) - float(np.trace(np.linalg.solve(hessian, penalty)))
    return FittedCurve(design @ point + fixed, point, freedom)


def _log_loss(
    design: Floats, fixed: Floats | float, positives: Floats, rows: Floats, point: Floats
) -> LossTerms:
    log_odds = design @ point + fixed
    p = expit(log_odds)
    loss = -float(rows @ log_sigmoids(log_odds)[1] + positives @ log_odds)
    hessian = design.T * (rows * p * (1 - p)) @ design
    return LossTerms(loss, design.T @ (rows * p - positives), hessian)


def _with_ones(columns: Floats) -> Floats:
    return np.column_stack([np.ones(len(columns)), columns])


def _base_log_odds(groups: Bins) -> float:
    return float(np.log((groups.positives.sum() + 1) / (groups.negatives.sum() + 1)))


def _quantiles(z: Floats, weights: Floats, shares: Floats) -> Floats:
    # NumPy's weighted quantile does the same, but its checks took a sixth of a small check's time.
    order = np.flatnonzero(weights)[z[weights > 0].argsort()]
    total = weights[order].cumsum()
    return np.asarray(z[order[total.searchsorted(shares * total[-1])]])


def _centre_and_spread(z: Floats, groups: Bins) -> tuple[float, float]:
    """Return the mean and the standard deviation, with the far tails drawn in."""
    low, high = _quantiles(z, groups.rows, np.array([0.005, 0.995]))
    if low == high:
        low, high = z.min(), z.max()
    width = max(high - low, _MIN_SPREAD)  # dividing by it first keeps the squares within a float
    unit = (z.clip(low, high) - low) / width
    shares = groups.rows / groups.rows.sum()
    mean = shares @ unit
    deviation = np.sqrt(shares @ (unit - mean) ** 2) or 1.0
    return float(low + width * mean), float(width * deviation)
