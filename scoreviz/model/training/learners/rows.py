"""Training points under a loss: the mean loss of any scores, and its derivatives."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from scoreviz.model.functions import Floats
from scoreviz.model.posterior import Posterior
from scoreviz.model.training.learners.losses import ArrayLoss, Side

Domain = tuple[float, float]
_BLOCK = 6000  # rows at a time, so that a loss's temporary arrays stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Rows:
    """The first `positives` rows are the positive ones. `shares` are above 0, and sum to 1."""

    loss: ArrayLoss
    x: Floats
    positives: int
    shares: Floats

    @classmethod
    def of(cls, loss: ArrayLoss, x: Floats, positive: NDArray[np.bool_], weights: Floats) -> "Rows":
        first, rest = (np.flatnonzero(label & (weights > 0)) for label in (positive, ~positive))
        order = np.concatenate([first, rest])
        return cls(loss, x[order], len(first), weights[order] / weights.sum())

    def _by_class(self, positive: float, negative: float) -> Floats:
        return np.repeat([positive, negative], [self.positives, len(self.x) - self.positives])

    @cached_property
    def weights(self) -> Floats:
        """The shares, with the class weight."""
        return self.shares * self._by_class(float(self.loss.weight), 1.0)

    @cached_property
    def escapes(self) -> Floats:
        """The direction in which each row's loss falls without end, or 0."""
        return self._by_class(*self.loss.escapes)

    @cached_property
    def unit(self) -> float:
        """A large change of the mean loss, against which small ones are judged."""
        return self.loss.steepness * min(float(self.loss.weight), 1.0)

    @cached_property
    def floor(self) -> float:
        """The mean loss if every row had its own best score."""
        least = (self.loss.loss.optimum(Posterior.of(eta)).risk for eta in (1, 0))
        return float(self.weights @ self._by_class(*least))

    @cached_property
    def _blocks(self) -> list[tuple[Side, slice]]:
        stretches = (0, self.positives), (self.positives, len(self.x))
        return [
            (side, slice(start, min(start + _BLOCK, end)))
            for side, (first, end) in zip(self.loss.sides, stretches, strict=True)
            for start in range(first, end, _BLOCK)
        ]

    def risk(self, scores: Floats, rounding: float = 0.0) -> float:
        """The mean loss: infinite or NaN where it overflows."""
        with np.errstate(all="ignore"):
            return sum(
                float(self.weights[block] @ side.value(scores[block], rounding))
                for side, block in self._blocks
            )

    def derivatives(self, scores: Floats, rounding: float) -> tuple[Floats, Floats]:
        """The mean loss's slope and curvature in each row's score."""
        both = np.empty((2, len(scores)))
        with np.errstate(all="ignore"):
            for side, block in self._blocks:
                both[:, block] = side.derivatives(scores[block], rounding)
            both *= self.weights
        both[~np.isfinite(both)] = 0  # such as 0 × ∞, far out in a level tail
        return both[0], both[1]

    def separated_by(self, scores: Floats) -> bool:
        """Whether scaling these scores up takes every row toward its unattained best."""
        return bool(np.all(self.escapes * scores > 0))

    def totals(self, edges: Floats) -> tuple[Floats, Floats]:
        """The shares of the positives and of the negatives in each cell that `edges` cut."""
        cells, cut = cell_of(edges, self.x), self.positives
        positive, negative = (
            np.bincount(cells[part], self.shares[part], len(edges) + 1).astype(float)
            for part in (slice(cut), slice(cut, None))
        )
        return positive, negative


def cell_of(edges: Floats, x: Floats) -> NDArray[np.intp]:
    """A point on an edge belongs to the cell on its right."""
    return np.searchsorted(edges, x, side="right")
