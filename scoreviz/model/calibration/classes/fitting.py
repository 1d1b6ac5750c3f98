"""Fits a temperature, and class offsets, to all rows and to all but each fold.

The logits are kept in float32, which halves the memory and the time of each pass. Sums over rows
are in float64. Temperature scaling is from Guo, Pleiss, Sun and Weinberger (2017).
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from scoreviz.core.progress import Progress
from scoreviz.model.calibration.classes.folds import Folds
from scoreviz.model.calibration.classes.maps import ClassMap
from scoreviz.model.calibration.classes.readings import MASKED
from scoreviz.model.calibration.classes.rows import Indices
from scoreviz.model.calibration.classes.survey import TEMPERATURES
from scoreviz.model.functions import Floats

_NEGLIGIBLE = -40  # a lower logit adds nothing, and its exponential would be slow to work with
_MOST_STEPS = 60
_LARGEST_STEP = 4  # as a factor of the slope
# Newton's error after a step is about the square of the step, as shares of the slope.
_LAST_STEP, _LAST_STEP_IN_A_FOLD = 3e-4, 1e-2
# The offsets' fit ends when no gradient is above this, in standard errors: with few classes, and
# with so many that the largest is far above the usual one.
_SETTLED = (0.02, 0.25)
_OFFSETS = (-100, 100)
_SPREADS = (0.05, 3)  # the least and most that the offsets are expected to vary


class Fitted(NamedTuple):
    map: ClassMap  # from all rows
    by_fold: tuple[ClassMap, ...]  # each from the rows outside one fold
    log_loss: float | None = None  # the mean for `map`


class _Block(NamedTuple):
    logits: NDArray[np.float32]  # each row's largest is 0
    labels: Indices
    weights: Floats
    true: Floats  # the logit of each row's label


class _Terms(NamedTuple):
    """Of the total log loss. The slope, which is 1 / temperature, comes before the offsets."""

    loss: float
    gradient: Floats
    curvature: Floats  # the diagonal of the Hessian


class Fitter:
    """Fits maps that read the scores as `plain` does."""

    def __init__(self, dealt: Folds, plain: ClassMap, progress: Progress) -> None:
        self._plain, self._progress, self._classes = plain, progress, len(plain.classes)
        self._folds = [[self._block(dealt, rows) for rows in fold] for fold in dealt.folds]
        self._all, self._rows = range(len(self._folds)), float(dealt.weights.sum())
        self._known: dict[tuple[int, float, bytes], _Terms] = {}
        self._slope, self._last_tried = self._best_slope(self._all, 1, _LAST_STEP)

    def _block(self, dealt: Folds, rows: Indices) -> _Block:
        self._progress.check()
        logits = np.maximum(self._plain.logits(dealt.block(rows)), MASKED).astype(np.float32)
        labels = dealt.labels[rows]
        true = logits[np.arange(len(rows)), labels].astype(float)
        return _Block(logits, labels, dealt.weights[rows], true)

    @property
    def loss(self) -> float:
        """The total log loss at the best temperature."""
        return self._terms(self._all, self._last_tried).loss

    @property
    def best_temperature(self) -> float:
        return 1 / self._slope

    def temperature(self) -> Fitted:
        slopes = [
            self._best_slope(folds, self._last_tried, _LAST_STEP_IN_A_FOLD)[0]
            for folds in self._training()
        ]
        return Fitted(self._map(self._slope), tuple(map(self._map, slopes)), self.loss / self._rows)

    def offsets(self, progress: Progress) -> Fitted:
        found = [self._best_offsets(self._all, np.r_[self._last_tried, np.zeros(self._classes)])]
        for folds in self._training():
            progress.reach(len(found) / (len(self._all) + 1))
            found.append(self._best_offsets(folds, found[0]))
        whole, *by_fold = (self._map(each[0], each[1:]) for each in found)
        loss = self._terms(self._all, found[0][0], found[0][1:]).loss
        return Fitted(whole, tuple(by_fold), loss / self._rows)

    def _training(self) -> list[list[int]]:
        return [[fold for fold in self._all if fold != held] for held in self._all]

    def _map(self, slope: float, offsets: Floats | None = None) -> ClassMap:
        """Rounded, so that its line of Python is short."""
        shifts = None if offsets is None else tuple((offsets.round(4) + 0.0).tolist())
        return replace(self._plain, temperature=float(f"{1 / slope:.6g}"), offsets=shifts)

    def _best_slope(self, folds: Sequence[int], slope: float, last: float) -> tuple[float, float]:
        """By Newton's method within a bracket. Also gives the last slope that was tried."""
        low, high = TEMPERATURES
        for _ in range(_MOST_STEPS):
            tried, terms = slope, self._terms(folds, slope)
            gradient, curvature = float(terms.gradient[0]), float(terms.curvature[0])
            low, high = (low, slope) if gradient > 0 else (slope, high)
            slope -= gradient / max(curvature, np.finfo(np.float32).tiny.item())
            slope = min(max(slope, tried / _LARGEST_STEP), tried * _LARGEST_STEP)
            if not low <= slope <= high:
                slope = math.sqrt(low * high)
            if abs(slope - tried) <= last * tried:
                break
        return slope, tried

    def _best_offsets(self, folds: Sequence[int], start: Floats) -> Floats:
        """They are drawn towards 0, so that a class with few rows or none gets a mild one."""
        plain = self._terms(folds, self._last_tried)
        ridge = np.r_[0, np.full(self._classes, _spread(plain) ** -2)]
        near = self._terms(folds, start[0], start[1:] if start[1:].any() else None, curved=True)
        unit = (near.curvature + ridge + np.finfo(float).eps) ** -0.5  # about a standard error

        def objective(steps: Floats) -> tuple[float, Floats]:
            at = start + unit * steps
            terms = self._terms(folds, at[0], at[1:], curved=False) if steps.any() else near
            return terms.loss + ridge @ at**2 / 2, unit * (terms.gradient + ridge * at)

        # With a bound on everything, L-BFGS-B tries a whole Newton step first.
        ends = np.array([TEMPERATURES, *[_OFFSETS] * self._classes])
        settled = min(_SETTLED[0] * math.sqrt(self._classes), _SETTLED[1])
        found = minimize(
            objective,
            np.zeros(len(start)),
            jac=True,
            method="L-BFGS-B",
            bounds=(ends - start[:, None]) / unit[:, None],
            options={"gtol": settled, "ftol": 0, "maxfun": _MOST_STEPS},
        )
        return np.asarray(start + unit * found.x)

    def _terms(
        self, folds: Sequence[int], slope: float, offsets: Floats | None = None, curved: bool = True
    ) -> _Terms:
        """Each fold's terms are remembered, since every fold's fit starts from the same point."""
        parts = []
        for fold in folds:
            key = fold, slope, b"" if offsets is None else offsets.tobytes()
            if (terms := self._known.get(key)) is None:
                terms = self._sum([])
                for block in self._folds[fold]:
                    self._progress.check()
                    terms = self._sum([terms, _block_terms(block, slope, offsets, curved)])
                if curved:
                    self._known[key] = terms
            parts.append(terms)
        return self._sum(parts)

    def _sum(self, parts: list[_Terms]) -> _Terms:
        zeros = np.zeros(self._classes + 1)
        gradient = sum((part.gradient for part in parts), zeros)
        curvature = sum((part.curvature for part in parts), zeros)
        return _Terms(sum(part.loss for part in parts), gradient, curvature)


def _spread(plain: _Terms) -> float:
    """How widely the true offsets vary: what the classes' errors show beyond chance."""
    errors, variances = plain.gradient[1:], plain.curvature[1:]
    trust = 1 / (variances + 1)
    beyond_chance, scale = trust @ (errors**2 - variances), trust @ variances**2
    least, most = _SPREADS
    return float(np.sqrt(np.clip(beyond_chance / (scale + 1), least**2, most**2)))


def _block_terms(block: _Block, slope: float, offsets: Floats | None, curved: bool) -> _Terms:
    """Without `curved`, the curvature is left at 0. Without offsets, they are 0."""
    z, weights = block.logits, block.weights
    powers, true = z * np.float32(slope), slope * block.true
    if offsets is not None:
        powers += offsets.astype(np.float32)
        top = powers.max(axis=1)
        powers -= top[:, None]
        true += offsets[block.labels] - top
    np.exp(np.maximum(powers, _NEGLIGIBLE, out=powers), out=powers)
    ones = np.ones(z.shape[1], np.float32)
    sums: Floats = (powers @ ones).astype(float)
    moments = powers * z
    mean = moments @ ones / sums
    expected = (weights / sums).astype(np.float32) @ powers
    gradient, curvature = np.zeros((2, z.shape[1] + 1))
    gradient[0] = weights @ (mean - block.true)
    gradient[1:] = expected - np.bincount(block.labels, weights, z.shape[1])
    if curved:
        moments *= z
        powers *= powers
        curvature[0] = weights @ (moments @ ones / sums - mean**2)
        curvature[1:] = expected - (weights / sums**2).astype(np.float32) @ powers
    return _Terms(float(weights @ (np.log(sums) - true)), gradient, curvature.clip(0))
