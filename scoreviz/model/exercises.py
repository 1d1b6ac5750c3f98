"""The mathematics that only lessons need: the goal of a dragging task, and common wrong answers."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

_COARSE, _FINE, _ZOOMS = 101, 11, 4  # grid sizes; each zoom narrows the search five times
_MAX_LOCAL_MINIMA = 6
_TIE = 1e-3  # as a share of the typical gap between a position's cost and the least cost
_FLAT = 1e-9


class BestPositions(NamedTuple):
    """The positions that reach a goal. There are none if the goal is a value out of reach."""

    positions: list[float]
    flat: bool  # whether they fill an interval


def search_positions(
    measure: Callable[[float], float | None], low: float, high: float, goal: str | float
) -> BestPositions | None:
    """Search a grid for where `measure` is "largest", "least" or equal to a number.

    Return None if the measure is constant, or nowhere finite, between `low` and `high`.
    """

    def cost(position: float) -> float:
        found = measure(position)
        if found is None or not math.isfinite(found):
            return math.inf
        if isinstance(goal, str):
            return -found if goal == "largest" else found
        return abs(found - goal)

    grid = np.linspace(low, high, _COARSE)
    costs = np.array([cost(position) for position in grid.tolist()])
    finite = costs[np.isfinite(costs)]
    if not finite.size or np.ptp(finite) <= _FLAT:
        return None
    padded = np.r_[np.inf, costs, np.inf]
    minima = np.flatnonzero((costs <= padded[:-2]) & (costs <= padded[2:]) & np.isfinite(costs))
    lowest = minima[np.argsort(costs[minima], kind="stable")][:_MAX_LOCAL_MINIMA]
    refined = [_refine(cost, grid[max(k - 1, 0)], grid[min(k + 1, _COARSE - 1)]) for k in lowest]
    least = min(finite.min(), *(found for found, _ in refined))
    margin = _TIE * float(np.mean(np.sort(finite)[: max(finite.size // 2, 2)]) - least) + _FLAT
    if not isinstance(goal, str) and least > margin:
        return BestPositions([], flat=False)
    level = costs <= least + _FLAT
    if (level[:-2] & level[1:-1] & level[2:]).any():
        return BestPositions(grid[level].tolist(), flat=True)
    return BestPositions([at for found, at in refined if found <= least + margin], flat=False)


def _refine(cost: Callable[[float], float], low: float, high: float) -> tuple[float, float]:
    """Return the least cost in an interval and its position. The cost need not be continuous."""
    for _ in range(_ZOOMS):
        grid = np.linspace(low, high, _FINE).tolist()
        least, k = min((cost(position), k) for k, position in enumerate(grid))
        low, high = grid[max(k - 1, 0)], grid[min(k + 1, _FINE - 1)]
    return least, grid[k]


def in_log_base(score: float, base: float) -> float:
    """Return what a score that is a natural logarithm becomes with logarithms to another base."""
    return score / math.log(base)


def odds(eta: float) -> float:
    """Return η / (1 − η), which is infinite at η = 1."""
    return eta / (1 - eta) if eta < 1 else math.inf
