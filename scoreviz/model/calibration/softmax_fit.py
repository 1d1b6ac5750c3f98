"""Fits a temperature, class offsets and a matrix, to all rows and to all but each fold.

Temperature scaling is from Guo, Pleiss, Sun and Weinberger (2017). The matrix acts on
log-probabilities and is penalized, as in the Dirichlet calibration of Kull and others (2019).
The logits are kept in float32, which halves the memory and the time of each pass.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

from scoreviz.core.progress import Progress
from scoreviz.model.calibration.class_maps import (
    CACHED_CELLS,
    MASKED,
    TEMPERATURES,
    ClassMap,
    as_block,
)
from scoreviz.model.calibration.counts import effective_weights
from scoreviz.model.calibration.dataset import Dataset, Indices, Scores, row_blocks
from scoreviz.model.calibration.logistic import FOLDS, LossTerms, newton, split_folds
from scoreviz.model.functions import Floats

_NEGLIGIBLE = -40  # a lower logit adds nothing, and its exponential would be slow to work with
_TOLERANCE, _TOLERANCE_IN_A_FOLD = 1e-6, 1e-4  # of the temperature's fit, as shares of the loss
_MAX_EVALUATIONS = 100
# A fit of many parameters ends when no gradient is above this, in standard errors: with few
# classes, and with so many that the largest gradient is far above the usual one.
_SETTLED = (0.02, 0.25)
_OFFSET_SPREADS = (0.05, 3)  # the least and the most that the offsets are expected to vary
_MATRIX_SPREADS = (0.04, 0.08, 0.16, 0.32, 0.64, 1.28)  # for log-probabilities of unit variance
_ALL = range(FOLDS)
_TRAINING = [[fold for fold in _ALL if fold != held_out] for held_out in _ALL]


class Folds(NamedTuple):
    """The rows of a dataset, dealt into folds."""

    scores: Scores
    y: Indices
    weights: Floats  # which add up to the effective number of rows
    rows: tuple[Indices, ...]  # of each fold

    @classmethod
    def of(cls, dataset: Dataset) -> "Folds":
        """Deal the rows at random. Folds balanced by class would flatter the class offsets."""
        ones = np.ones(len(dataset.y), np.uint8)
        weights = effective_weights(ones / 1 if dataset.weights is None else dataset.weights)
        rows = tuple(map(np.flatnonzero, split_folds(ones, np.random.default_rng(0))))
        return cls(np.asarray(dataset.scores), dataset.y, weights, rows)

    def blocks(self, fold: int) -> list[Indices]:
        """Split one fold's rows into small blocks."""
        blocks = (self.rows[fold][part] for part in row_blocks(self.scores, CACHED_CELLS))
        return [rows for rows in blocks if len(rows)]

    def thinned(self, cells: int) -> "Folds":
        """Keep only about this many scores in the folds, from all parts of the table."""
        step = max(self.scores.size // cells, 1)
        return self._replace(rows=tuple(rows[::step] for rows in self.rows))


class FittedMap(NamedTuple):
    map: ClassMap  # from all rows
    by_fold: Sequence[ClassMap] = ()  # each from the rows outside one fold
    log_loss: float | None = None  # the mean for `map`, if anything was fitted


class _Block(NamedTuple):
    logits: NDArray[np.float32]  # each row's largest is 0
    y: Indices
    weights: Floats
    true: Floats  # the logit of each row's label
    features: NDArray[np.float32] | None = None  # what the matrix multiplies


class SoftmaxFitter:
    """Fits maps that read the scores as `plain` does.

    A point holds the slope, which is 1 / temperature, then any offsets, and then any matrix.
    """

    def __init__(self, folds: Folds, plain: ClassMap, progress: Progress) -> None:
        self._plain, self._progress, self._classes = plain, progress, len(plain.classes)
        self._blocks = [[self._block(folds, rows) for rows in folds.blocks(k)] for k in _ALL]
        self._rows = sum(float(folds.weights[rows].sum()) for rows in folds.rows)
        self._known: dict[tuple[int, bytes], LossTerms] = {}
        self._last_tried = 1.0
        self.loss = self._terms(_ALL, [1.0]).loss
        self.slope = self._best_slope(_ALL, _TOLERANCE)
        self._near = self._last_tried
        self.loss = self._terms(_ALL, [self._near]).loss  # the total at the best temperature

    def _block(self, folds: Folds, rows: Indices) -> _Block:
        self._progress.check()
        logits = self._plain.logits(as_block(folds.scores[rows])).clip(MASKED).astype(np.float32)
        true = logits[np.arange(len(rows)), folds.y[rows]].astype(float)
        return _Block(logits, folds.y[rows], folds.weights[rows], true)

    def temperature(self) -> FittedMap:
        """Fit the temperature of greatest likelihood."""
        by_fold = []
        for folds in _TRAINING:
            self._last_tried = self._near
            by_fold.append(self._map([self._best_slope(folds, _TOLERANCE_IN_A_FOLD)]))
        return FittedMap(self._map([self.slope]), by_fold, self.loss / self._rows)

    def offsets(self) -> FittedMap:
        """Fit offsets too, drawn towards 0 so that a class with few rows gets a mild one."""
        start = np.r_[self._near, np.zeros(self._classes)]
        curvature = self._terms(_ALL, [self._near]).hessian
        point = self._minimize(_ALL, start, self._offset_ridge(_ALL), curvature)
        loss, _, curvature = self._terms(_ALL, point)
        by_fold = [self._minimize(f, point, self._offset_ridge(f), curvature) for f in _TRAINING]
        return FittedMap(self._map(point), list(map(self._map, by_fold)), loss / self._rows)

    def matrix(self) -> FittedMap:
        """Fit a matrix too, drawn towards the temperature as hard as cross-validation prefers."""
        classes = self._classes
        logits = np.concatenate([block.logits for fold in self._blocks for block in fold])
        every = log_softmax(logits.astype(float), axis=1)
        centre, scale = every.mean(axis=0), every.std() or 1.0

        def with_features(block: _Block) -> _Block:
            features = (log_softmax(block.logits.astype(float), axis=1) - centre) / scale
            return block._replace(features=features.astype(np.float32))

        self._blocks = [list(map(with_features, fold)) for fold in self._blocks]
        points = [np.r_[self._near, np.zeros(classes + classes**2)]] * FOLDS
        curvature = self._terms(_ALL, points[0]).hessian
        least, chosen = math.inf, np.zeros(0)
        for spread in _MATRIX_SPREADS:
            ridge = np.r_[self._offset_ridge(_ALL), np.full(classes**2, spread**-2)]
            tried = [self._minimize(_TRAINING[k], points[k], ridge, curvature) for k in _ALL]
            loss = sum(self._terms([k], tried[k], curved=False).loss for k in _ALL)
            if loss >= least:
                break
            least, chosen, points = loss, ridge, tried
            if loss >= self.loss and spread > _MATRIX_SPREADS[0]:
                break
        point = self._minimize(_ALL, np.mean(points, axis=0), chosen, curvature)

        def as_map(point: Floats) -> ClassMap:
            slope, offsets = point[0], point[1 : classes + 1]
            changes = point[classes + 1 :].reshape(classes, classes) / scale
            matrix = (np.eye(classes) + changes / slope).round(6) + 0.0
            plain = self._map(np.r_[slope, offsets - centre @ changes])
            return replace(plain, matrix=tuple(map(tuple, matrix.tolist())))

        loss = self._terms(_ALL, point, curved=False).loss / self._rows
        return FittedMap(as_map(point), list(map(as_map, points)), loss)

    def _map(self, point: Any) -> ClassMap:
        """Return the map, rounded so that its line of Python is short."""
        offsets = tuple((np.round(point[1:], 4) + 0.0).tolist()) or None
        return replace(self._plain, temperature=float(f"{1 / point[0]:.6g}"), offsets=offsets)

    def _best_slope(self, folds: Sequence[int], tolerance: float) -> float:
        """Search from the slope that was last tried, on a logarithmic scale."""
        start = self._last_tried

        def objective(log_ratio: Floats) -> LossTerms:
            self._last_tried = slope = start * math.exp(log_ratio[0])
            loss, gradient, hessian = self._terms(folds, [slope])
            inside = TEMPERATURES[0] < slope < TEMPERATURES[1]
            return LossTerms(loss, gradient[:1] * slope * inside, hessian[None, :1] * slope**2)

        tolerance *= min(self.loss, self._rows)
        log_ratio, *_ = newton(objective, np.zeros(1), tolerance, max_step=1.5)
        return float(np.clip(start * math.exp(log_ratio[0]), *TEMPERATURES))

    def _offset_ridge(self, folds: Sequence[int]) -> Floats:
        """Return the offsets' penalty, from how far the classes' counts stray beyond chance."""
        _, errors, variances = self._terms(folds, [self._near])
        errors, variances, trust = errors[1:], variances[1:], 1 / (variances[1:] + 1)
        variance = trust @ (errors**2 - variances) / (trust @ variances**2 + 1)
        ridge = 1 / np.clip(variance, *np.square(_OFFSET_SPREADS))
        return np.append(0, np.full(self._classes, ridge))

    def _minimize(
        self, folds: Sequence[int], start: Floats, ridge: Floats, curvature: Floats
    ) -> Floats:
        """Minimize by L-BFGS-B, since the Hessian of so many parameters is too costly."""
        unit = (curvature * len(folds) / FOLDS + ridge + 1e-12) ** -0.5  # about a standard error

        def objective(steps: Floats) -> tuple[float, Floats]:
            point = start + unit * steps
            loss, gradient, _ = self._terms(folds, point, curved=False)
            return loss + float(ridge @ point**2) / 2, unit * (gradient + ridge * point)

        # With a bound on everything, L-BFGS-B tries a whole Newton step first.
        ends = np.array([TEMPERATURES, *[(-100, 100)] * (len(start) - 1)])
        settled = min(_SETTLED[0] * math.sqrt(self._classes), _SETTLED[1])
        found = minimize(
            objective,
            np.zeros(len(start)),
            jac=True,
            method="L-BFGS-B",
            bounds=(ends - start[:, None]) / unit[:, None],
            options={"gtol": settled, "ftol": 0, "maxfun": _MAX_EVALUATIONS},
        )
        return np.asarray(start + unit * found.x)

    def _terms(self, folds: Sequence[int], point: Any, *, curved: bool = True) -> LossTerms:
        """Sum over these folds. Curved terms are kept, since each fold's fit starts from them."""
        point, parts = np.asarray(point, float), []
        for fold in folds:
            key = fold, point.tobytes()
            if (terms := self._known.get(key)) is None:
                self._progress.check()
                terms = LossTerms.total(_block_terms(b, point, curved) for b in self._blocks[fold])
                if curved:
                    self._known[key] = terms
            parts.append(terms if curved else terms._replace(hessian=np.zeros(1)))
        return LossTerms.total(parts)


def _block_terms(block: _Block, point: Floats, curved: bool) -> LossTerms:
    """Return the loss, its gradient and, if `curved`, the diagonal of its Hessian.

    The derivatives cover the offsets even where the point has none.
    """
    z, y, weights, true, x = block
    (count, classes), slope = z.shape, point[0]
    offsets, matrix = np.split(point[1:].astype(np.float32), [classes])
    powers, own = z * np.float32(slope), slope * true
    if offsets.size:
        powers += offsets if x is None else offsets + x @ matrix.reshape(classes, classes)
        powers -= powers.max(axis=1, keepdims=True)
        own = powers[np.arange(count), y].astype(float)
    np.exp(np.maximum(powers, _NEGLIGIBLE, out=powers), out=powers)
    ones = np.ones(classes, np.float32)
    sums: Floats = (powers @ ones).astype(float)
    moments, shares = powers * z, (weights / sums).astype(np.float32)
    mean, expected = moments @ ones / sums, shares @ powers
    gradient: list[Any] = [[weights @ (mean - true)], expected - np.bincount(y, weights, classes)]
    curvature: list[Any] = [[0.0]]
    if curved:
        spread = weights @ ((moments * z) @ ones / sums - mean**2)
        curvature = [[spread], expected - (weights / sums**2).astype(np.float32) @ powers**2]
    if x is not None:
        residuals = powers * shares[:, None]
        if curved:
            curvature.append((x.T**2 @ (residuals * (1 - powers / sums[:, None]))).ravel())
        residuals[np.arange(count), y] -= weights
        gradient.append((x.T @ residuals).ravel())
    loss = float(weights @ (np.log(sums) - own))
    return LossTerms(loss, np.concatenate(gradient), np.concatenate(curvature).clip(0))
