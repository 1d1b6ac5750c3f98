"""Axes whose marks hold logarithms or log-odds, and whose ticks show the values behind them."""

import math
from enum import Enum, auto

import numpy as np
from numpy.typing import ArrayLike

from scoreviz.model.functions import Floats, evaluate, sigmoid

_ODDS_STEPS = (1, 2, 3, 5, 10)  # in powers of ten
_MOST_NINES = 9


class Spacing(Enum):
    """Says whether an axis's coordinates are the values, their logarithms or their log-odds."""

    EVEN = auto()
    LOG = auto()  # coordinates are logarithms to base 10
    ODDS = auto()  # coordinates are the log-odds of probabilities

    def values(self, coordinates: ArrayLike) -> Floats:
        """Return the values that these coordinates stand for."""
        if self is Spacing.EVEN:
            return np.asarray(coordinates, float)
        return evaluate(sigmoid if self is Spacing.ODDS else lambda c: 10.0**c, coordinates)


def odds_ticks(low: float, high: float, most: float) -> tuple[tuple[float, str], ...]:
    """Return ticks such as 0.01, 0.5 and 0.99 at their log-odds. A narrow range has few."""
    found: list[tuple[float, str]] = []
    for step in _ODDS_STEPS:
        found = [(0.0, "0.5")]
        for power in range(step, _MOST_NINES + 1, step):
            place = math.log(10**power - 1)
            small = f"{10.0**-power:.{power}f}" if power <= 4 else f"1e−{power}"
            found += [(-place, small), (place, f"0.{'9' * power}")]
        found = sorted(tick for tick in found if low <= tick[0] <= high)
        if len(found) <= most + 2:
            break
    return tuple(found)
