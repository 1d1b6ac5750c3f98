"""Zooming, panning and reading values off a plot."""

import math
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from scoreviz.core.view import View
from scoreviz.plotting.axis_ranges import UNIT
from scoreviz.plotting.marks import Curve, Plot
from scoreviz.plotting.scale import flat_view, true_value, true_view


def _kept_near_unit(view: View, plot: Plot) -> View:
    if not plot.unit_x:
        return view
    width = min(view.width, UNIT[1] - UNIT[0])
    left = min(max(view.left, UNIT[0]), UNIT[1] - width)
    return view._replace(left=left, right=left + width)


def _flat_axes(plot: Plot) -> Plot:
    return replace(plot, view=flat_view(plot.view), log_y=False)


def middle(plot: Plot) -> tuple[float, float]:
    """The point that is drawn in the middle of the axes."""
    if not plot.log_y:
        return plot.view.centre
    x, height = flat_view(plot.view).centre
    return x, true_value(height)


def zoomed(plot: Plot, x: float, y: float, factor: float) -> View:
    """The view scaled about (x, y); a factor below 1 looks closer."""
    if plot.log_y:
        return true_view(zoomed(_flat_axes(plot), x, math.log10(y), factor))
    centres = (x, x, y, y)
    edges = (c + (edge - c) * factor for edge, c in zip(plot.view, centres, strict=True))
    return _kept_near_unit(View(*edges), plot)


def panned(plot: Plot, across: float, up: float) -> View:
    """The view moved by these fractions of its size."""
    if plot.log_y:
        return true_view(panned(_flat_axes(plot), across, up))
    view = plot.view
    dx, dy = across * view.width, up * view.height
    return _kept_near_unit(
        View(view.left + dx, view.right + dx, view.bottom + dy, view.top + dy), plot
    )


def snapped(value: float, extent: float) -> Fraction:
    """A round number near a dragged value, fine enough for a view of this extent."""
    step = Fraction(10) ** math.floor(math.log10(extent / 200))
    step *= 5 if step * 5 <= extent / 200 else 1
    return round(Fraction(value) / step) * step


class CurvePoint(NamedTuple):
    curve: Curve
    x: float
    y: float


def nearest_point(plot: Plot, x: float, y: float) -> CurvePoint | None:
    """The visible computed point nearest to (x, y). Nothing is interpolated."""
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
                best, least = (
                    CurvePoint(curve, float(xs[index]), float(ys[index])),
                    distances[index],
                )
    return best
