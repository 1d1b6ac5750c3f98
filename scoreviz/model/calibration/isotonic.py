"""Isotonic regression: the best map from score to probability that never falls."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression

from scoreviz.model.calibration.counts import Bins, ScoreCounts, map_blocks
from scoreviz.model.calibration.dataset import Indices
from scoreviz.model.functions import Floats


class Staircase(NamedTuple):
    """Level stretches of score, from `low` to `high`, with the rows in each."""

    low: Floats
    high: Floats
    positives: Floats
    negatives: Floats

    @property
    def levels(self) -> Floats:
        return self.positives / (self.positives + self.negatives)

    @property
    def corners(self) -> Floats:
        """Both ends of every step, in order."""
        return np.column_stack([self.low, self.high]).ravel()

    @property
    def squared_error(self) -> float:
        return float(self.negatives @ self.levels)

    def probability(self, scores: Floats) -> Floats:
        """Interpolate between the steps, as scikit-learn does."""
        return np.asarray(np.interp(scores, self.corners, self.levels.repeat(2)))

    def pooled(self) -> "Staircase":
        """Pool adjacent violators, so that the levels rise."""
        fit = isotonic_regression(self.levels, weights=self.positives + self.negatives)
        merged = self._merged(fit.blocks[:-1])
        # Rounding in the fit can leave two equal levels apart, and each step is penalized.
        return merged._merged(np.flatnonzero(np.diff(merged.levels, prepend=-1)))

    def clipped(self, low: float, high: float) -> "Staircase":
        """Merge the steps at or beyond either end, which a clipped link cannot tell apart."""
        return self._merged(np.flatnonzero(np.diff(self.low.clip(low, high), prepend=-np.inf)))

    def _merged(self, starts: Indices) -> "Staircase":
        ends = np.append(starts[1:], len(self.low)) - 1
        positives, negatives = (np.add.reduceat(counts, starts) for counts in self[2:])
        return Staircase(self.low[starts], self.high[ends], positives, negatives)


def fit_isotonic(groups: Bins) -> Staircase:
    """Fit steps to groups that are in order and not empty."""
    return Staircase(groups.scores, *groups).pooled()


def isotonic_pieces(counts: ScoreCounts, ends: Iterable[tuple[float, float]]) -> Staircase:
    """Fit each block on its own. Pooling the result gives the whole fit, in far less memory.

    No piece reaches across any of the `ends`, so the result can be clipped there.
    """
    cuts = []
    for low, high in ends:
        cuts += [
            int(counts.scores.searchsorted(low, "right")),
            int(counts.scores.searchsorted(high)),
        ]
    pieces = map_blocks(fit_isotonic, counts.blocks(cuts))
    return Staircase._make(map(np.concatenate, zip(*pieces, strict=True)))
