"""Clips segments and arrows to a view. Limiting each coordinate would tilt them."""

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.functions import Floats
from scoreviz.plotting.layout.frame import Box, locate
from scoreviz.plotting.mark_style import line_width
from scoreviz.plotting.marks import Arrows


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


_HEAD_LENGTH = (0.22, 3.0)  # in ems, and more for each em of the shaft's width
_HEAD_SPREAD = 0.4  # half its width, against its length
_NOTCH = 0.8  # the share of the head that lies beyond the shaft
_SHORTEST = 0.25  # ems: a shorter arrow would show no direction


def arrow_outlines(arrows: Arrows, view: View, axes: Box, em: float = 1) -> Floats:
    """Return a polygon for each visible arrow, indexed by arrow, corner and axis.

    The polygons are in the units of `axes`, of which `em` make an em, so the heads keep their size
    at any zoom. An arrow that leaves the view ends on its edge.
    """
    tails, tips = np.array([arrows.x, arrows.y]), np.array([arrows.to_x, arrows.to_y])
    enters, leaves = shares_in_view(tails, tips, view)
    xs, ys = tails[:, None] + np.clip([enters, leaves], 0, 1) * (tips - tails)[:, None]
    across, down = locate(xs, ys, view, axes)
    tail, tip = across + 1j * down
    gap = np.where(leaves < 1, 0, arrows.gap * em)
    length = np.abs(tip - tail) - gap
    seen = (enters < leaves) & (length >= _SHORTEST * em)
    tail, tip, length = tail[seen], tip[seen], length[seen]
    width = line_width(arrows.role)
    head = np.minimum((_HEAD_LENGTH[0] + _HEAD_LENGTH[1] * width) * em, length)
    shaft = np.full(len(head), 0.5j * width * em)
    # As complex numbers: along the arrow from its tail, and across it.
    side = np.array(
        [shaft, length - _NOTCH * head + shaft, length + (_HEAD_SPREAD * 1j - 1) * head]
    )
    corners = tail + np.vstack([side, length, side[::-1].conj()]) * np.sign(tip - tail)
    return np.stack([corners.real.T, corners.imag.T], axis=-1)
