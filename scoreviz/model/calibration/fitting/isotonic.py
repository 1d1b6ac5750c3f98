"""Isotonic regression: the best map from score to probability that never goes down."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import xlogy

from scoreviz.model.calibration.pool import Block, ScoreCounts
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

    def probability(self, scores: Floats) -> Floats:
        """Level within a step and straight between steps, as scikit-learn does."""
        corners = np.column_stack([self.low, self.high]).ravel()
        return np.asarray(np.interp(scores, corners, self.levels.repeat(2)))

    def log_loss(self, floor: float = 0) -> float:
        levels = np.clip(self.levels, floor, 1 - floor)
        return -float((xlogy(self.positives, levels) + xlogy(self.negatives, 1 - levels)).sum())

    @property
    def squared_error(self) -> float:
        return float((self.negatives * self.levels).sum())

    def pooled(self) -> "Staircase":
        """Adjacent violators merged."""
        fit = isotonic_regression(self.levels, weights=self.positives + self.negatives)
        merged = self._merged(fit.blocks[:-1])
        # Rounding in the fit can leave two equal levels apart, and each step is charged for.
        return merged._merged(np.flatnonzero(np.diff(merged.levels, prepend=-1)))

    def _merged(self, starts: "np.ndarray[tuple[int, ...], np.dtype[np.integer]]") -> "Staircase":
        ends = np.append(starts[1:], len(self.low)) - 1
        positives, negatives = (
            np.add.reduceat(c, starts) for c in (self.positives, self.negatives)
        )
        return Staircase(self.low[starts], self.high[ends], positives, negatives)


def steps_of(block: Block) -> Staircase:
    return Staircase(block.scores, *block).pooled()


def _joined(parts: Iterable[Staircase]) -> Staircase:
    return Staircase(*map(np.concatenate, zip(*parts, strict=True))).pooled()


def isotonic(pool: ScoreCounts) -> Staircase:
    """Fitted block by block and then joined, which gives the same steps in far less memory."""
    return _joined(pool.each_block(steps_of))


def clipped(pool: ScoreCounts, steps: Staircase, level_outside: tuple[float, float]) -> Staircase:
    """The fit when all scores at or beyond either end count as one, as under a clipped link.

    `steps` is the pool's own fit. Its steps that lie wholly between the ends need no refitting.
    """
    scores = pool.scores
    first = max(int(scores.searchsorted(level_outside[0], "right")), 1)
    last = max(min(int(scores.searchsorted(level_outside[1])), len(scores) - 1), first)
    starts, ends = scores.searchsorted(steps.low), scores.searchsorted(steps.high, "right")
    kept = (starts >= first) & (ends <= last)

    def lumped(part: slice) -> list[Staircase]:
        counts = (np.array([float(c[part].sum())]) for c in (pool.positives, pool.negatives))
        return (
            [Staircase(scores[part][:1], scores[part][-1:], *counts)] if scores[part].size else []
        )

    def refitted(part: slice) -> list[Staircase]:
        rows = ScoreCounts(scores[part], pool.positives[part], pool.negatives[part])
        return rows.each_block(steps_of) if rows.scores.size else []

    low, high = (starts[kept][0], ends[kept][-1]) if kept.any() else (first, first)
    return _joined(
        [
            *lumped(slice(first)),
            *refitted(slice(first, low)),
            Staircase._make(each[kept] for each in steps),
            *refitted(slice(high, last)),
            *lumped(slice(last, None)),
        ]
    )
