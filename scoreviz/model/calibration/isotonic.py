"""Isotonic regression: the best map from score to probability that never falls."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass

import numpy as np
from scipy.optimize import isotonic_regression

from scoreviz.model.calibration.counts import Bins, ScoreCounts, map_blocks
from scoreviz.model.calibration.dataset import Indices
from scoreviz.model.functions import Floats
from scoreviz.model.links.function import LinkFunction


@dataclass(frozen=True, eq=False)
class Isotonic(LinkFunction):
    """Is level from each `low` to its `high`, and straight between, as in scikit-learn."""

    low: Floats
    high: Floats
    positives: Floats
    negatives: Floats

    @property
    def levels(self) -> Floats:
        return self.positives / (self.positives + self.negatives)

    @property
    def corners(self) -> list[float]:
        return list(np.column_stack([self.low, self.high]).ravel().tolist())

    @property
    def squared_error(self) -> float:
        return float(self.negatives @ self.levels)

    def probability(self, t: Floats) -> Floats:
        return np.asarray(np.interp(t, self.corners, self.levels.repeat(2)))

    def python(self, argument: str) -> str:
        return f"numpy.interp({argument}, {self.corners}, numpy.repeat({self.levels.tolist()}, 2))"

    def pooled(self) -> "Isotonic":
        """Pool adjacent violators, so that the levels rise."""
        fit = isotonic_regression(self.levels, weights=self.positives + self.negatives)
        merged = self._merged(fit.blocks[:-1])
        # Rounding in the fit can leave two equal levels apart, and each step is penalized.
        return merged._merged(np.flatnonzero(np.diff(merged.levels, prepend=-1)))

    def clipped(self, low: float, high: float) -> "Isotonic":
        """Merge the steps at or beyond either end, which a clipped link cannot tell apart."""
        return self._merged(np.flatnonzero(np.diff(self.low.clip(low, high), prepend=-np.inf)))

    def _merged(self, starts: Indices) -> "Isotonic":
        ends = np.append(starts[1:], len(self.low)) - 1
        counts = (np.add.reduceat(each, starts) for each in (self.positives, self.negatives))
        return Isotonic(self.low[starts], self.high[ends], *counts)


def fit_isotonic(groups: Bins) -> Isotonic:
    """Fit steps to groups that are in order and not empty."""
    return Isotonic(groups.scores, *groups).pooled()


def isotonic_pieces(counts: ScoreCounts, ends: Iterable[tuple[float, float]]) -> Isotonic:
    """Fit each block on its own. Pooling the result gives the whole fit, in far less memory.

    No piece reaches across any of the `ends`, so the result can be clipped there.
    """
    search = counts.scores.searchsorted
    cuts = [int(cut) for low, high in ends for cut in (search(low, "right"), search(high))]
    pieces = map(astuple, map_blocks(fit_isotonic, counts.blocks(cuts)))
    return Isotonic(*map(np.concatenate, zip(*pieces, strict=True)))
