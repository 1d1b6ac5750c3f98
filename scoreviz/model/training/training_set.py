"""What every fitter works with: a loss on whole arrays, the training points, and the run."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scoreviz.model.formula.arrays import with_array_functions
from scoreviz.model.functions import Floats, evaluate
from scoreviz.model.loss_choice import Formula, LossChoice, loss_for, read_formula
from scoreviz.model.losses.loss import Loss, PartialLoss
from scoreviz.model.minimizer import Posterior, span

_KINK_MARGIN = 1e-12  # this near a kink, a formula may round to either side of it


@dataclass(frozen=True, eq=False)
class LossTerm:
    """The loss on one class, with its kinks optionally smoothed.

    A kink at k adds a multiple of |t − k|. With a `smoothing` r, that becomes √((t − k)² + r²),
    which Newton's method can follow, and which tends to the loss itself as r shrinks.
    """

    side: PartialLoss
    scale: float

    @cached_property
    def kinks(self) -> list[tuple[float, float]]:
        """The place k of each kink, and its multiple of |t − k|. Cusps are left out."""
        found = []
        for place in self.side.kinks + self.side.jumps:
            offsets = self._margin(place) * np.array([-1, 1, -100, 100])
            near, far = np.diff(evaluate(self.side.derivative, place + offsets))[::2].tolist()
            if near and math.isclose(near, far, rel_tol=1e-3):
                found.append((place, near / 2))
        return found

    def _margin(self, place: float) -> float:
        return _KINK_MARGIN * max(abs(place), self.scale)

    def value(self, t: Floats, smoothing: float = 0.0) -> Floats:
        value = self.side.value(t)
        for place, size in self.kinks if smoothing else ():
            gap = np.abs(t - place)
            value = value + size * smoothing**2 / (np.sqrt(gap * gap + smoothing**2) + gap)
        return value

    def derivatives(self, t: Floats, smoothing: float) -> tuple[Floats, Floats]:
        """Return the first and second derivatives of the smoothed loss."""
        step = 1e-7 * (self.scale + np.abs(t))
        slope, ahead = self._slope_without_kinks(np.array([t, t + step]))
        curvature = (ahead - slope) / step
        for place, size in self.kinks:
            gap = t - place
            inverse = 1 / np.sqrt(gap * gap + smoothing**2)
            slope = slope + size * gap * inverse
            curvature += size * smoothing**2 * inverse * inverse * inverse
        return slope, curvature

    def _slope_without_kinks(self, t: Floats) -> Floats:
        for place in self.side.kinks + self.side.jumps:
            t = np.where(np.abs(t - place) < self._margin(place), place + self._margin(place), t)
        slope = self.side.derivative(t)
        for place, size in self.kinks:
            slope = slope - size * np.sign(t - place)
        return slope


@dataclass(frozen=True, eq=False)
class ArrayLoss:
    """A loss with its weight on positives, and its terms ℓ₊ and ℓ₋ as NumPy functions."""

    loss: Loss
    weight: Fraction
    sides: tuple[LossTerm, LossTerm]

    @property
    def kinked(self) -> bool:
        return any(side.kinks for side in self.sides)

    @cached_property
    def steepness(self) -> float:
        """The typical change of the loss over one unit of its scale, or 0 if it is flat."""
        for reach in (1.0, 30.0, 1000.0):
            scores = self.loss.scale * reach * np.linspace(-1, 1, 400)
            between = np.convolve([0.0, *self.loss.corners, 0.0], [0.5, 0.5], "valid")
            scores = np.setdiff1d(np.append(scores, between), self.loss.corners)
            sizes = np.abs(self.loss.derivatives(scores))
            if (nonzero := sizes[np.isfinite(sizes) & (sizes > 0)]).size:
                return float(np.median(nonzero)) * self.loss.scale
        return 0.0

    @cached_property
    def divergence(self) -> tuple[int, int]:
        """For a positive and a negative: ±1 if its loss is least at the score ±∞, else 0."""
        ends = [span(self.loss.minimizer(Posterior.of(eta))) for eta in (1, 0)]
        positive, negative = ((low == math.inf) - (high == -math.inf) for low, high in ends)
        return positive, negative


@lru_cache(maxsize=64)
def array_loss(choice: LossChoice, weight: Fraction = Fraction(1)) -> ArrayLoss:
    """Prepare a named or typed loss for training, with positives counting `weight` times."""
    loss = loss_for(choice)
    if isinstance(choice, Formula):
        loss = with_array_functions(loss, read_formula(choice))
    positive, negative = (LossTerm(side, loss.scale) for side in loss.sides)
    return ArrayLoss(loss, Fraction(weight), (positive, negative))


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Weighted training points under a loss, with the `positives` positive points first.

    `shares` are the sample weights, which are above 0 and sum to 1.
    """

    loss: ArrayLoss
    x: Floats
    positives: int
    shares: Floats

    @classmethod
    def of(
        cls, loss: ArrayLoss, x: Floats, positive: NDArray[np.bool_], weights: Floats | None = None
    ) -> "TrainingSet":
        weights = np.ones(len(x)) if weights is None else weights
        first, rest = (np.flatnonzero(label & (weights > 0)) for label in (positive, ~positive))
        order = np.concatenate([first, rest])
        return cls(loss, x[order], len(first), weights[order] / weights.sum())

    def _by_class(self, positive: float, negative: float) -> Floats:
        return np.repeat([positive, negative], [self.positives, len(self.x) - self.positives])

    @cached_property
    def weights(self) -> Floats:
        """The sample weights, multiplied by the class weight."""
        return self.shares * self._by_class(float(self.loss.weight), 1.0)

    @cached_property
    def divergence(self) -> Floats:
        """For each point: ±1 if its loss is least at the score ±∞, else 0."""
        return self._by_class(*self.loss.divergence)

    @cached_property
    def unit(self) -> float:
        """A large change in the mean loss, to which tolerances are relative."""
        return self.loss.steepness * min(float(self.loss.weight), 1.0)

    @cached_property
    def least_risk(self) -> float:
        """The mean loss if every point had the score that minimizes its own loss."""
        least = (self.loss.loss.optimum(Posterior.of(eta)).risk for eta in (1, 0))
        return float(self.weights @ self._by_class(*least))

    @property
    def classes(self) -> list[tuple[LossTerm, slice]]:
        positive, negative = self.loss.sides
        return [(positive, slice(self.positives)), (negative, slice(self.positives, None))]

    def risk(self, scores: Floats, smoothing: float = 0.0) -> float:
        """Return the empirical risk, which is infinite or NaN if it overflows."""
        with np.errstate(all="ignore"):
            return sum(
                float(self.weights[rows] @ side.value(scores[rows], smoothing))
                for side, rows in self.classes
            )

    def derivatives(self, scores: Floats, smoothing: float) -> tuple[Floats, Floats]:
        """Return the empirical risk's first and second derivatives in each point's score."""
        both = np.empty((2, len(scores)))
        with np.errstate(all="ignore"):
            for side, rows in self.classes:
                both[:, rows] = side.derivatives(scores[rows], smoothing)
            both *= self.weights
        both[~np.isfinite(both)] = 0  # such as 0 × ∞, far out in a level tail
        return both[0], both[1]

    def separated_by(self, scores: Floats) -> bool:
        """Return whether scaling these scores up takes every point's loss to its infimum."""
        return bool(np.all(self.divergence * scores > 0))


class Ending(NamedTuple):
    """The way in which training ended, and the reason as the user reads it."""

    kind: Literal["converged", "local_minimum", "unfinished", "diverging"]
    reason: str


CONVERGED = Ending("converged", "No other setting of this model does better on these points.")
SEPARATED = Ending(
    "diverging",
    "The model separates the classes, so larger scores always lower the loss. "
    "They grow without end, and only stopping keeps them finite.",
)
DIVERGING = Ending(
    "diverging",
    "Some scores keep growing while the loss barely falls: there is no finite minimizer. "
    "Only stopping keeps them finite.",
)
STALLED = Ending(
    "unfinished",
    "Training stalled: the slope points to a lower loss, but steps along it gain next to nothing.",
)


def local_minimum(cause: str) -> Ending:
    return Ending(
        "local_minimum",
        f"No small change lowers the loss, but {cause}, so a better fit may lie elsewhere.",
    )


def stationary_ending(convex: bool | None) -> Ending:
    """Return the ending at a stationary point of a model that is linear in its parameters."""
    if convex:
        return CONVERGED
    return local_minimum(f"this loss is not {'known to be ' if convex is None else ''}convex")


def out_of_steps(steps: int) -> Ending:
    return Ending("unfinished", f"The loss was still falling at step {steps:,}, the last allowed.")


@dataclass(frozen=True, eq=False)
class TrainingRun:
    """One fit. `states` has the parameters at each step, and `predict` turns them into scores."""

    states: Floats
    predict: Callable[[Floats, Floats], Floats]
    risk_at: Callable[[int], float]  # the mean training loss after a step, without the penalty
    ending: Ending
    empty_bins: int = 0  # they hold no point, and keep the untrained score of 0

    @property
    def steps(self) -> int:
        """The number of the last step. Step 0 is the untrained model, which scores 0."""
        return len(self.states) - 1

    def scores(self, x: ArrayLike, step: int = -1) -> Floats:
        """Return the scores after a step, by default the last. They may be infinite."""
        return self.predict(self.states[step], np.asarray(x, dtype=float))
