"""Chooses the range of an axis, and says how values are spaced along it."""

import math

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
