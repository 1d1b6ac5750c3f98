"""Scores that are a weighted sum of a few neighbouring coefficients."""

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
from scoreviz.model.training.learners.run import (
    CONVERGED,
    ESCAPING,
    SEPARATED,
    STUCK,
    Ending,
    TrainingRun,
    out_of_steps,
)
from scoreviz.model.training.learners.training_set import TrainingSet


class Basis:
    """Row i scores `values[i] @ coefficients[first[i]:][:width]`, so all its sums cost O(rows)."""

    def __init__(self, first: NDArray[np.integer], values: Floats, size: int) -> None:
        self.size, self._width = size, values.shape[1]
        self._matrix = _sparse(first, np.arange(self._width), values, size)
        self._transpose = self._matrix.T
        low, high = np.array([(a, b) for b in range(self._width) for a in range(b + 1)]).T
        products = values[:, low] * values[:, high]
        self._bands = _sparse(first, (high - low) * size + low, products, self._width * size).T

    def scores(self, coefficients: Floats) -> Floats:
        return np.asarray(self._matrix @ coefficients)

    def gradient(self, slopes: Floats) -> Floats:
        """In the coefficients, from the slope in each row's score."""
        return np.asarray(self._transpose @ slopes)

    def hessian(self, curvatures: Floats, jacobian: Floats) -> Floats:
        """In parameters that move the coefficients by `jacobian`, taken as constant."""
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


_ROUNDINGS = [0.3**stage for stage in range(18)]  # of kinks, in the loss's scale
_RIDGE = 1e-14  # of each parameter's curvature, so that rounding error moves nothing
# A long Newton move is walked in several steps, so that a run can be watched.
_STRIDE, _MOST_STRIDES = 0.025, 16
# Scores escape if they grow by this share, for this little gain, so many moves in a row.
_GROWTH, _FAINT_GAIN, _ESCAPING_MOVES = 0.01, 1e-8, 4
_FAINT_IF_ENDLESS = 1e-5
_FARTHEST = 1e12


@dataclass(frozen=True, eq=False)
class Model:
    """Scores linear in the parameters θ, and a penalty of θ · `penalty` · θ."""

    basis: Basis
    penalty: Floats
    start: Floats
    at_rest: Ending
    endless: bool = field(default=False, kw_only=True)  # proved to have no best parameters
    tolerance = 1e-13  # the gain at which it is at rest, in units of the loss
    easing = 10.0  # how much the damping falls after a good move
    least_damping = 1e-24  # of the largest curvature
    patience = 100  # moves at each rounding of the kinks
    reach = 1.0  # of one move, as a share of the scores' size

    def parameter_scale(self, score_scale: float) -> float:
        return score_scale

    def coefficients(self, parameters: Floats) -> Floats:
        return parameters

    def derivatives(
        self, parameters: Floats, slopes: Floats, curvatures: Floats
    ) -> tuple[Floats, Floats]:
        """The gradient and Hessian of the mean loss, from its derivatives in each score."""
        return self.basis.gradient(slopes), self.basis.hessian(curvatures, np.eye(self.basis.size))


class _Point(NamedTuple):
    parameters: Floats
    scores: Floats
    objective: float


class _Descent:
    def __init__(self, model: Model, rows: TrainingSet, steps: int, progress: Progress) -> None:
        self.model, self.rows, self.steps, self.progress = model, rows, steps, progress
        self.scale = rows.loss.loss.scale
        self.damping = 1e-3 * rows.unit / model.parameter_scale(self.scale) ** 2
        self.here = self.kept = self._point(model.start, 0.0)
        self.path = [model.start]
        self.rounding = 0.0  # of the last move

    def run(self) -> Ending:
        """Kinks are rounded less and less, each fit starting from the one before."""
        *rough, last = _ROUNDINGS if self.rows.loss.kinked else [0.0]
        for rounding in rough:
            if self._is_perfect():
                return CONVERGED
            self._descend(rounding * self.scale, 1e-3 * rounding, self.model.patience)
        moves = self.model.patience if rough else self.steps
        ending = self._descend(last * self.scale, self.model.tolerance, moves)
        if ending is None and len(self.path) > self.steps:
            return out_of_steps(self.steps)
        return ending or STUCK

    def _is_perfect(self) -> bool:
        """Rounded kinks would push on past a fit that gives every row its least loss."""
        if any(self.rows.loss.escapes):
            return False
        # Untrained scores can be had at no penalty.
        paid = self.kept.objective if len(self.path) > 1 else self.rows.risk(self.kept.scores)
        return paid <= self.rows.floor + 1e-14 * self.rows.unit

    def _descend(self, rounding: float, tolerance: float, moves: int) -> Ending | None:
        """None if the moves or the steps run out."""
        unit, escaping = self.rows.unit, 0
        if rounding:
            self.here = self._point(self.here.parameters, rounding)
        for _ in range(moves):
            if len(self.path) > self.steps:
                break
            self.progress.reach((len(self.path) - 1) / self.steps)
            before = self.here
            move, promised = self._newton_move(rounding, tolerance * unit)
            if promised <= tolerance * unit:
                self._finish(move, rounding)
                return ESCAPING if escaping > 1 or self.model.endless else self.model.at_rest
            if not self._advance(move, promised, rounding):
                if escaping > 1 or self.model.endless:
                    return ESCAPING
                return STUCK if promised > 1e-6 * unit else self.model.at_rest
            self._keep(rounding)
            escaping = escaping + 1 if self._escapes(before) else 0
            if escaping == _ESCAPING_MOVES:
                return ESCAPING
        return None

    def _point(self, parameters: Floats, rounding: float) -> _Point:
        scores = self.model.basis.scores(self.model.coefficients(parameters))
        penalty = float(parameters @ self.model.penalty @ parameters)
        return _Point(parameters, scores, self.rows.risk(scores, rounding) + penalty)

    def _newton_move(self, rounding: float, negligible: float) -> tuple[Floats, float]:
        """The move, and the fall of the objective that its slope promises."""
        parameters, penalty = self.here.parameters, self.model.penalty
        slopes, curvatures = self.rows.derivatives(self.here.scores, rounding)
        if rounding < self.rounding:
            # A sharper kink has left its rows behind. The old curvature knows where they go.
            _, curvatures = self.rows.derivatives(self.here.scores, self.rounding)
        self.rounding = rounding
        gradient, hessian = self.model.derivatives(parameters, slopes, curvatures)
        gradient, hessian = gradient + 2 * penalty @ parameters, hessian + 2 * penalty
        diagonal = np.abs(hessian.diagonal())
        least = self.model.least_damping * max(diagonal.max(), 1e-20 * self.rows.unit)

        def solved(damping: float) -> tuple[Floats, float] | None:
            _, move, indefinite = dposv(hessian + np.diag(damping + _RIDGE * diagonal), -gradient)
            return None if indefinite else (move, -float(gradient @ move))

        self.damping = max(self.damping, least)
        while not (found := solved(self.damping)):
            self.damping *= 4
            if not math.isfinite(self.damping):
                return np.zeros_like(gradient), math.inf
        # The damping alone may be what makes the promise small.
        return (found[1] <= negligible and solved(least)) or found

    def _advance(self, move: Floats, promised: float, rounding: float) -> bool:
        """Take as much of the move as lowers the objective, if any of it does."""
        here, share = self.here, 1.0
        # A longer leap could land on a level tail of the loss, with no slope to return by.
        reach = self.model.reach * (self.scale + self._size(here.scores))
        for _ in range(60):
            there = self._point(here.parameters + share * move, rounding)
            gain = here.objective - there.objective
            leap = self._size(there.scores - here.scores)
            if 1e-4 * share * promised < gain < math.inf and leap <= reach:
                self.here = there
                self.damping *= 1 / self.model.easing if share == 1 else 2
                return True
            if share * promised < 1e-16 * abs(here.objective):
                break
            share *= 0.9 * reach / leap if reach < leap < math.inf else 0.5
        return False

    def _finish(self, move: Floats, rounding: float) -> None:
        """The last move gains too little to measure, but doubles the correct digits."""
        there = self._point(self.here.parameters + move, rounding)
        if not rounding and move.any() and there.objective <= self.here.objective:
            self.here = there
            self._keep(rounding)

    def _size(self, scores: Floats) -> float:
        return math.sqrt(self.rows.shares @ (scores * scores))

    def _squashed(self, scores: Floats) -> Floats:
        return np.asarray(scores / (self.scale + np.abs(scores) / 4))

    def _keep(self, rounding: float) -> None:
        """Extend the path, unless only the rounded loss has fallen."""
        here = self._point(self.here.parameters, 0.0) if rounding else self.here
        last = self.kept
        if rounding and here.objective >= last.objective:
            return
        # Scores far from 0 count for less, as they do to the eye and to a link.
        length = self._size(self._squashed(here.scores) - self._squashed(last.scores))
        strides = min(int(length / _STRIDE) + 1, _MOST_STRIDES)
        shares = np.arange(1, strides)[:, None] / strides
        self.path += [*(last.parameters + shares * (here.parameters - last.parameters))]
        self.path.append(here.parameters)
        self.kept = here

    def _escapes(self, before: _Point) -> bool:
        """Whether the last move took some score on toward its unattained best, for little gain."""
        scores, gain = self.here.scores, (before.objective - self.here.objective) / self.rows.unit
        if self.model.endless:
            return gain < _FAINT_IF_ENDLESS
        if gain > _FAINT_GAIN and np.abs(scores).max() < _FARTHEST * self.scale:
            return False
        if self.model.penalty.any() and scores.min() < 0 < scores.max():
            return False  # only a shift of every score is free of the penalty
        was, now = self.rows.escapes * before.scores, self.rows.escapes * scores
        return bool(np.any((was > self.scale) & (now > (1 + _GROWTH) * was)))


def descend(
    model: Model,
    rows: TrainingSet,
    read: Callable[[Floats, Floats], Floats],
    steps: int,
    progress: Progress,
) -> TrainingRun:
    """Train for at most `steps` steps. `read` gives the scores of any parameters at any x."""
    descent = _Descent(model, rows, steps, progress)
    with np.errstate(all="ignore"):  # a move that overflows is refused
        ending = descent.run()
    path = np.array(descent.path[: steps + 1])
    if len(descent.path) > len(path):
        ending = out_of_steps(steps)

    def scores(step: int) -> Floats:
        return model.basis.scores(model.coefficients(path[step]))

    if not model.penalty.any() and rows.separated_by(scores(-1)):
        ending = SEPARATED
    return TrainingRun(path, read, lambda step: rows.risk(scores(step)), ending)
