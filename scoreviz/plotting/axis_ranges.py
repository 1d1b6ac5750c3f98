"""Chooses the range of an axis, and says how values are spaced along it."""

import math
from enum import Enum, auto

import numpy as np
from numpy.typing import ArrayLike

from scoreviz.model.functions import Floats, evaluate, sigmoid

UNIT = (0.0, 1.0)

PROBABILITIES = (0.0, 1.03)  # upright, with room for a line that runs along 1

_LADDER = (1, 1.5, 2, 2.5, 3, 4, 6, 8, 10)


def round_up(value: float) -> float:
    """Round up to a round number, since a view that moves smoothly hides a change of scale."""
    if not 1e-90 < value < 1e300:
        return 1.0
    power = 10.0 ** math.floor(math.log10(value))
    return next(step * power for step in _LADDER if step * power >= value * (1 - 1e-9))


def from_zero(top: float) -> tuple[float, float]:
    """Return a range from 0 to a little above `top`."""
    return 0.0, 1.06 * round_up(top)


_MARGIN = 0.06  # of the range, on each side


def padded(low: float, high: float) -> tuple[float, float]:
    """Return the range with a margin on each side. The result is never empty."""
    pad = max(_MARGIN * (high - low), 1e-6 * abs(high), 1e-90) if high > low else max(abs(high), 1)
    return low - pad, high + pad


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
