"""Isotonic regression: the best map from score to probability that never goes down."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import xlogy

from scoreviz.check.pool import Block, Pool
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


def isotonic(pool: Pool, level_outside: tuple[float, float] | None = None) -> Staircase:
    """Fitted block by block and then joined, which gives the same steps in far less memory.

    With `level_outside`, all scores at or beyond either end count as one, as under a clipped link.
    """
    if level_outside is None:
        return _joined(pool.each_block(steps_of))
    first = max(int(pool.scores.searchsorted(level_outside[0], "right")), 1)
    last = max(min(int(pool.scores.searchsorted(level_outside[1])), len(pool.scores) - 1), first)

    def lumped(part: slice) -> list[Staircase]:
        counts = (np.array([float(c[part].sum())]) for c in (pool.positives, pool.negatives))
        scores = pool.scores[part]
        return [Staircase(scores[:1], scores[-1:], *counts)] if len(scores) else []

    middle = Pool(pool.scores[first:last], pool.positives[first:last], pool.negatives[first:last])
    inner = middle.each_block(steps_of) if first < last else []
    return _joined([*lumped(slice(first)), *inner, *lumped(slice(last, None))])
