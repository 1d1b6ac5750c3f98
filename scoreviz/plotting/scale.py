"""Supports log axes, by turning a plot into one on linear axes whose y values are logarithms."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.functions import Floats
from scoreviz.plotting.marks import Area, Arrows, Curve, Guide, Label, Mark, Plot, Scatter, drawable

_MOST_DECADES = 305  # either side of 1


def _height(value: float) -> float:
    return math.log10(value) if value > 0 else -math.inf


def true_value(height: float) -> float:
    """Return the y value whose logarithm to base 10 is `height`."""
    return math.pow(10, min(max(height, -_MOST_DECADES), _MOST_DECADES))


def flat_view(view: View) -> View:
    """Return the view with its bottom and top replaced by their logarithms."""
    return view._replace(bottom=_height(view.bottom), top=_height(view.top))


def true_view(view: View) -> View:
    """Undo `flat_view`."""
    return view._replace(bottom=true_value(view.bottom), top=true_value(view.top))


def _flat_mark(mark: Mark) -> Mark:
    """Take the logarithm of a mark's y. A curve that reaches 0 leaves by the bottom edge."""
    if isinstance(mark, Curve | Area | Scatter):
        with np.errstate(divide="ignore"):
            return replace(mark, y=np.log10(np.maximum(mark.y, 0)))
    if isinstance(mark, Guide):
        return mark._replace(y=(_height(mark.y[0]), _height(mark.y[1])))
    if isinstance(mark, Arrows) or (isinstance(mark, Label) and mark.along):
        return mark
    return mark._replace(y=_height(mark.y))


@lru_cache(maxsize=8)  # still marks must stay the same objects
def _flat_marks(marks: tuple[Mark, ...]) -> tuple[Mark, ...]:
    return tuple(map(_flat_mark, marks))


def on_linear_axes(plot: Plot) -> Plot:
    """Return the plot that looks the same on linear axes."""
    if not plot.log_y:
        return plot
    still, moving = _flat_marks(plot.still), _flat_marks(plot.moving)
    return replace(plot, view=flat_view(plot.view), still=still, moving=moving, log_y=False)


def drawn_values(mark: Curve | Area | Scatter | Guide, plot: Plot) -> tuple[Floats, Floats]:
    """Return `drawable` coordinates as true values, for a renderer with its own log scale."""
    if not plot.log_y:
        return drawable(mark, plot.view)
    flattened = _flat_mark(mark)
    assert isinstance(flattened, Curve | Area | Scatter | Guide)
    x, y = drawable(flattened, flat_view(plot.view))
    return x, 10 ** np.clip(y, -_MOST_DECADES, _MOST_DECADES)
