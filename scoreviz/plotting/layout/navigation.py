"""Reads values off a plot: the curve under the pointer, and a round number for a drag."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from scoreviz.plotting.marks import Curve, Plot
from scoreviz.plotting.scale import flat_view


def snapped(value: float, extent: float) -> Fraction:
    """Return a round number near a dragged value, fine enough for a view of this extent."""
    step = Fraction(10) ** math.floor(math.log10(extent / 200))
    step *= 5 if step * 5 <= extent / 200 else 1
    return round(Fraction(value) / step) * step


class CurvePoint(NamedTuple):
    """One computed point of a curve."""

    curve: Curve
    x: float
    y: float


def nearest_point(plot: Plot, x: float, y: float) -> CurvePoint | None:
    """Return the visible computed point nearest to (x, y). Nothing is interpolated."""
    view, best, least = plot.view, None, 0.15
    for curve in plot.marks:
        if isinstance(curve, Curve) and len(curve.x):
            seen = (curve.y >= view.bottom) & (curve.y <= view.top)
            seen &= (curve.x >= view.left) & (curve.x <= view.right)
            xs, ys = curve.x[seen], curve.y[seen]
            up = (
                (np.log10(ys) - math.log10(y)) / flat_view(view).height
                if plot.log_y
                else (ys - y) / view.height
            )
            distances = np.hypot(3 * (xs - x) / view.width, up)
            if len(xs) and distances[index := int(distances.argmin())] <= least:
                best = CurvePoint(curve, float(xs[index]), float(ys[index]))
                least = distances[index]
    return best
