"""Clips segments, polygons and arrows to a view. Limiting each coordinate would tilt them."""

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.functions import Floats


def shares_in_view(starts: Floats, ends: Floats, view: View) -> tuple[Floats, Floats]:
    """Return the fractions along each segment at which it enters and leaves the view.

    The rows of `starts` and `ends` are x and y. A segment that misses the view enters it later than
    it leaves.
    """
    low, high = np.array([[view.left], [view.bottom]]), np.array([[view.right], [view.top]])
    with np.errstate(all="ignore"):
        near, far = (low - starts) / (ends - starts), (high - starts) / (ends - starts)
    enters, leaves = np.minimum(near, far), np.maximum(near, far)
    return np.fmax(np.fmax(*enters), 0), np.fmin(np.fmin(*leaves), 1)


def polygon_in_view(corners: Floats, view: View) -> Floats:
    """Return the part of a polygon that is in view, by the Sutherland–Hodgman algorithm."""
    points = list(corners.T)
    for axis, edge, side in zip((0, 0, 1, 1), view, (1, -1, 1, -1), strict=True):
        kept = []
        for start, end in zip(points, points[1:] + points[:1], strict=True):
            inside = side * (start[axis] - edge) >= 0
            if inside:
                kept.append(start)
            if inside != (side * (end[axis] - edge) >= 0):
                share = (edge - start[axis]) / (end[axis] - start[axis])
                kept.append(start + share * (end - start))
        points = kept
    return np.reshape(points, (-1, 2)).T
