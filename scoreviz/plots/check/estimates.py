"""Observed shares as marks: a point with its interval for each bin."""

import numpy as np

from scoreviz.check.reliability import Estimate
from scoreviz.core.view import View
from scoreviz.plots.marks import Curve, Mark, Point, Role, Shape

_BARS = {Role.MAIN: Role.MAIN_THIN, Role.CHOSEN: Role.CHOSEN_THIN}
_MARGIN = 0.06  # of the range, on each side


def estimate_marks(key: str, role: Role, found: Estimate, name: str, view: View) -> list[Mark]:
    x, value, low, high = found
    bars = np.column_stack([low, high, np.full(len(x), np.nan)]).ravel()
    shape: Shape = "diamond" if role is Role.CHOSEN else "dot"
    points = enumerate(zip(x.tolist(), value.tolist(), strict=True))
    return [
        Curve(f"{key}.interval", _BARS.get(role, role), x.repeat(3), bars, f"{name}, 95% interval"),
        *(Point(f"{key}.{k}", role, *at, shape) for k, at in points if view.contains(*at)),
    ]


def padded(low: float, high: float) -> tuple[float, float]:
    """A range with a margin, which is never empty."""
    pad = max(_MARGIN * (high - low), 1e-6 * abs(high), 1e-90) if high > low else max(abs(high), 1)
    return low - pad, high + pad
