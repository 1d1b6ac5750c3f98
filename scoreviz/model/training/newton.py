"""Damped Newton descent, for the line, the spline and the network.

SciPy's minimizers would stall at a kink, wander where few points leave the Hessian singular, and
report success where scores only grow. So the loop is here, and the linear algebra is SciPy's.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.lapack import dposv
from scipy.sparse import csr_array

from scoreviz.core.progress import Progress
from scoreviz.model.functions import Floats
from scoreviz.model.training.training_set import (
    CONVERGED,
    DIVERGING,
    SEPARATED,
    STALLED,
    Ending,
    TrainingRun,
    TrainingSet,
    out_of_steps,
)

_SMOOTHINGS = [0.3**stage for stage in range(18)]  # of kinks, in the loss's scale
_RIDGE = 1e-14  # of each parameter's curvature, so that rounding error moves nothing
# A long Newton move is walked in several steps, so that a run can be watched.
_STRIDE, _MOST_STRIDES = 0.025, 16
# Scores diverge if they grow by this share, for this little gain, so many moves in a row.
_GROWTH, _SMALL_GAIN, _DIVERGING_MOVES = 0.01, 1e-8, 4
_SMALL_IF_UNATTAINED = 1e-5
_FARTHEST = 1e12


class BandedBasis:
    """A design matrix whose row i holds `values[i]` from column `first[i]` on, and 0 elsewhere."""

    def __init__(self, first: NDArray[np.integer], values: Floats, size: int) -> None:
        self.size, self._width = size, values.shape[1]
        self.matrix = _sparse(first, np.arange(self._width), values, size)
        self._transpose = self.matrix.T
        low, high = np.array([(a, b) for b in range(self._width) for a in range(b + 1)]).T
        products = values[:, low] * values[:, high]
        self._bands = _sparse(first, (high - low) * size + low, products, self._width * size).T

    def gradient(self, slopes: Floats) -> Floats:
        """Return the gradient in the coefficients, given the derivative in each score."""
        return np.asarray(self._transpose @ slopes)

    def hessian(self, curvatures: Floats, jacobian: Floats) -> Floats:
        """Return the Gauss–Newton Hessian in parameters, given the coefficients' Jacobian."""
        bands = np.asarray(self._bands @ curvatures).reshape(self._width, self.size, 1)
        half = bands[0] * jacobian / 2
        for offset in range(1, self._width):
            half[:-offset] += bands[offset, :-offset] * jacobian[offset:]
        upper = jacobian.T @ half
        return np.asarray(upper + upper.T)


def _sparse(
    first: NDArray[np.integer], offsets: NDArray[np.integer], values: Floats, columns: int
) -> "csr_array[np.float64, tuple[int, int]]":
    places = first.astype(np.int32)[:, None] + offsets.astype(np.int32)
    starts = np.arange(0, values.size + 1, len(offsets), dtype=np.int32)
    return csr_array((values.ravel(), places.ravel(), starts), shape=(len(first), columns))


@dataclass(frozen=True, eq=False)
class NewtonModel:
    """A model whose scores are linear in its parameters θ, with the penalty θ · `penalty` · θ."""

    basis: BandedBasis
    curve: Callable[[Floats, Floats], Floats]  # gives the scores of any coefficients at any x
    penalty: Floats
    start: Floats
    stationary_ending: Ending
    unattained: bool = field(default=False, kw_only=True)  # proved to have no best parameters
    tolerance = 1e-13  # the gain below which it has converged, in units of the loss
    damping_decay = 10.0  # how much the damping falls after a good move
    least_damping = 1e-24  # of the largest curvature
    patience = 100  # moves at each smoothing of the kinks
    trust_radius = 1.0  # the longest move, as a share of the scores' size
    has_score_units = True  # whether the parameters grow with the loss's scale

    def coefficients(self, parameters: Floats) -> Floats:
        return parameters

    def scores(self, parameters: Floats) -> Floats:
        """Return the scores of the training points."""
        return np.asarray(self.basis.matrix @ self.coefficients(parameters))

    def derivatives(
        self, parameters: Floats, slopes: Floats, curvatures: Floats
    ) -> tuple[Floats, Floats]:
        """Return the mean loss's gradient and Hessian, given its derivatives in each score."""
        return self.basis.gradient(slopes), self.basis.hessian(curvatures, np.eye(self.basis.size))


class _Iterate(NamedTuple):
    parameters: Floats
    scores: Floats
    objective: float


class _Descent:
    def __init__(
        self, model: NewtonModel, data: TrainingSet, steps: int, progress: Progress
    ) -> None:
        self.model, self.data, self.steps, self.progress = model, data, steps, progress
        self.scale = data.loss.loss.scale
        self.damping = 1e-3 * data.unit / (self.scale**2 if model.has_score_units else 1)
        self.here = self.kept = self._iterate(model.start, 0.0)
        self.path = [model.start]
        self.smoothing = 0.0  # of the last move

    def run(self) -> Ending:
        """Minimize with the kinks smoothed less and less, starting each stage from the last."""
        *rough, last = _SMOOTHINGS if self.data.loss.kinked else [0.0]
        for smoothing in rough:
            if self._is_perfect():
                return CONVERGED
            self._descend(smoothing * self.scale, 1e-3 * smoothing, self.model.patience)
        moves = self.model.patience if rough else self.steps
        ending = self._descend(last * self.scale, self.model.tolerance, moves)
        if ending is None and len(self.path) > self.steps:
            return out_of_steps(self.steps)
        return ending or STALLED

    def _is_perfect(self) -> bool:
        """Return whether every point has its least loss. Smoothed kinks would push past that."""
        if any(self.data.loss.divergence):
            return False
        # Untrained scores can be had at no penalty.
        objective = self.kept.objective if len(self.path) > 1 else self.data.risk(self.kept.scores)
        return objective <= self.data.least_risk + 1e-14 * self.data.unit

    def _descend(self, smoothing: float, tolerance: float, moves: int) -> Ending | None:
        """Minimize at one smoothing, and return the ending, or None if the moves run out."""
        unit, diverging = self.data.unit, 0
        if smoothing:
            self.here = self._iterate(self.here.parameters, smoothing)
        for _ in range(moves):
            if len(self.path) > self.steps:
                break
            self.progress.reach((len(self.path) - 1) / self.steps)
            before = self.here
            move, predicted_gain = self._newton_move(smoothing, tolerance * unit)
            unbounded = diverging > 1 or self.model.unattained
            if predicted_gain <= tolerance * unit:
                self._finish(move, smoothing)
                return DIVERGING if unbounded else self.model.stationary_ending
            if not self._line_search(move, predicted_gain, smoothing):
                if unbounded:
                    return DIVERGING
                return STALLED if predicted_gain > 1e-6 * unit else self.model.stationary_ending
            self._record(smoothing)
            diverging = diverging + 1 if self._is_diverging(before) else 0
            if diverging == _DIVERGING_MOVES:
                return DIVERGING
        return None

    def _iterate(self, parameters: Floats, smoothing: float) -> _Iterate:
        scores = self.model.scores(parameters)
        penalty = float(parameters @ self.model.penalty @ parameters)
        return _Iterate(parameters, scores, self.data.risk(scores, smoothing) + penalty)

    def _newton_move(self, smoothing: float, negligible: float) -> tuple[Floats, float]:
        """Return the damped Newton move, and the fall in the objective that it predicts."""
        parameters, penalty = self.here.parameters, self.model.penalty
        slopes, curvatures = self.data.derivatives(self.here.scores, smoothing)
        if smoothing < self.smoothing:
            # Points have fallen outside the narrower kink, where the new curvature is nearly 0.
            _, curvatures = self.data.derivatives(self.here.scores, self.smoothing)
        self.smoothing = smoothing
        gradient, hessian = self.model.derivatives(parameters, slopes, curvatures)
        gradient, hessian = gradient + 2 * penalty @ parameters, hessian + 2 * penalty
        diagonal = np.abs(hessian.diagonal())
        least = self.model.least_damping * max(diagonal.max(), 1e-20 * self.data.unit)

        def solved(damping: float) -> tuple[Floats, float] | None:
            _, move, indefinite = dposv(hessian + np.diag(damping + _RIDGE * diagonal), -gradient)
            return None if indefinite else (move, -float(gradient @ move))

        self.damping = max(self.damping, least)
        while not (found := solved(self.damping)):
            self.damping *= 4
            if not math.isfinite(self.damping):
                return np.zeros_like(gradient), math.inf
        # The damping alone may be what makes the predicted gain small.
        return (found[1] <= negligible and solved(least)) or found

    def _line_search(self, move: Floats, predicted_gain: float, smoothing: float) -> bool:
        """Take as much of the move as lowers the objective, and return whether any did."""
        here, share = self.here, 1.0
        # A longer move could land on a flat tail of the loss, with no slope to return by.
        reach = self.model.trust_radius * (self.scale + self._rms(here.scores))
        for _ in range(60):
            there = self._iterate(here.parameters + share * move, smoothing)
            gain = here.objective - there.objective
            length = self._rms(there.scores - here.scores)
            if 1e-4 * share * predicted_gain < gain < math.inf and length <= reach:
                self.here = there
                self.damping *= 1 / self.model.damping_decay if share == 1 else 2
                return True
            if share * predicted_gain < 1e-16 * abs(here.objective):
                break
            share *= 0.9 * reach / length if reach < length < math.inf else 0.5
        return False

    def _finish(self, move: Floats, smoothing: float) -> None:
        """Take a last move, which gains too little to measure but doubles the correct digits."""
        there = self._iterate(self.here.parameters + move, smoothing)
        if not smoothing and move.any() and there.objective <= self.here.objective:
            self.here = there
            self._record(smoothing)

    def _rms(self, scores: Floats) -> float:
        return math.sqrt(self.data.shares @ (scores * scores))

    def _squashed(self, scores: Floats) -> Floats:
        return np.asarray(scores / (self.scale + np.abs(scores) / 4))

    def _record(self, smoothing: float) -> None:
        """Extend the path, unless only the smoothed loss has fallen."""
        here = self._iterate(self.here.parameters, 0.0) if smoothing else self.here
        last = self.kept
        if smoothing and here.objective >= last.objective:
            return
        # Scores far from 0 count for less, as they do to the eye and to a link.
        length = self._rms(self._squashed(here.scores) - self._squashed(last.scores))
        strides = min(int(length / _STRIDE) + 1, _MOST_STRIDES)
        shares = np.arange(1, strides)[:, None] / strides
        self.path += [*(last.parameters + shares * (here.parameters - last.parameters))]
        self.path.append(here.parameters)
        self.kept = here

    def _is_diverging(self, before: _Iterate) -> bool:
        """Return whether the last move took a score toward infinity for little gain."""
        scores, gain = self.here.scores, (before.objective - self.here.objective) / self.data.unit
        if self.model.unattained:
            return gain < _SMALL_IF_UNATTAINED
        if gain > _SMALL_GAIN and np.abs(scores).max() < _FARTHEST * self.scale:
            return False
        if self.model.penalty.any() and scores.min() < 0 < scores.max():
            return False  # only a shift of every score is free of the penalty
        was, now = self.data.divergence * before.scores, self.data.divergence * scores
        return bool(np.any((was > self.scale) & (now > (1 + _GROWTH) * was)))


def fit_by_newton(
    model: NewtonModel, data: TrainingSet, steps: int, progress: Progress
) -> TrainingRun:
    """Train the model for at most `steps` steps."""
    descent = _Descent(model, data, steps, progress)
    with np.errstate(all="ignore"):  # a move that overflows is refused
        ending = descent.run()
    path = np.array(descent.path[: steps + 1])
    if len(descent.path) > len(path):
        ending = out_of_steps(steps)
    if not model.penalty.any() and data.separated_by(model.scores(path[-1])):
        ending = SEPARATED
    return TrainingRun(
        path,
        lambda parameters, x: model.curve(model.coefficients(parameters), x),
        lambda step: data.risk(model.scores(path[step])),
        ending,
    )
