"""Turns marks into polygons and lines that any renderer can draw. Lengths are in ems."""

from dataclasses import dataclass

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.functions import Floats
from scoreviz.plotting.layout.frame import Box, locate
from scoreviz.plotting.mark_style import OUTLINES, Paint, style_of
from scoreviz.plotting.marks import Area, Arrows, Guide, Point, drawable
from scoreviz.plotting.style import LIGHT

_QUARTER_TURNS = np.exp(0.5j * np.pi * (np.arange(4)[:, None] + np.linspace(0, 1, 5)))


@dataclass(frozen=True, eq=False)
class Patch:
    """Some polygons or lines with one paint."""

    key: str
    outlines: Floats  # indexed by outline, corner and axis
    paint: Paint


def rounded_box(key: str, box: Box, radius: float, paint: Paint) -> Patch:
    """Return a rectangle with rounded corners."""
    inner = box.grown(-radius, -radius)
    x = np.c_[[inner.right, inner.left, inner.left, inner.right]] + radius * _QUARTER_TURNS.real
    y = np.c_[[inner.bottom, inner.bottom, inner.top, inner.top]] + radius * _QUARTER_TURNS.imag
    corners = np.c_[x.ravel(), y.ravel()]
    return Patch(key, np.array([[*corners, corners[0]]]), paint)


def outlines_of(mark: Area | Guide | Arrows | Point, view: View, axes: Box) -> Floats:
    """Return a mark's outlines on linear axes, limited to near the view as by `drawable`."""
    if isinstance(mark, Arrows):
        return _arrow_outlines(mark, view, axes)
    if isinstance(mark, Point):
        return np.multiply([OUTLINES[mark.shape]], (1, -1)) + locate(mark.x, mark.y, view, axes)
    if isinstance(mark, Area):
        return np.column_stack(locate(*drawable(mark, view), view, axes))[None]
    # Guides move in every frame, and plain floats are quicker for two points.
    xs = (min(max(x, view.left - view.width), view.right + view.width) for x in mark.x)
    ys = (min(max(y, view.bottom - view.height), view.top + view.height) for y in mark.y)
    return np.array([[locate(x, y, view, axes) for x, y in zip(xs, ys, strict=True)]])


def shares_in_view(starts: Floats, ends: Floats, view: View) -> tuple[Floats, Floats]:
    """Return the fractions along each segment at which it enters and leaves the view.

    `starts` and `ends` hold x and y, as numbers or rows. A segment that misses the view enters it
    later than it leaves. Cut a slanting line with this: limiting each coordinate would tilt it.
    """
    with np.errstate(all="ignore"):
        near, far = ((corner - starts.T).T / (ends - starts) for corner in (view[::2], view[1::2]))
    enters, leaves = np.minimum(near, far), np.maximum(near, far)
    return np.fmax(np.fmax(*enters), 0), np.fmin(np.fmin(*leaves), 1)


_HEAD_LENGTH = (0.22, 3.0)  # in ems, and more for each em of the shaft's width
_HEAD_SPREAD = 0.4  # half its width, against its length
_NOTCH = 0.8  # the share of the head that lies beyond the shaft
_SHORTEST = 0.25  # ems: a shorter arrow would show no direction


def _arrow_outlines(arrows: Arrows, view: View, axes: Box) -> Floats:
    """Return a polygon for each visible arrow. One that leaves the view ends on its edge."""
    tails, tips = np.array([arrows.x, arrows.y]), np.array([arrows.to_x, arrows.to_y])
    enters, leaves = shares_in_view(tails, tips, view)
    xs, ys = tails[:, None] + np.clip([enters, leaves], 0, 1) * (tips - tails)[:, None]
    across, down = locate(xs, ys, view, axes)
    tail, tip = across + 1j * down
    gap = np.where(leaves < 1, 0, arrows.gap)
    length = np.abs(tip - tail) - gap
    seen = (enters < leaves) & (length >= _SHORTEST)
    tail, tip, length = tail[seen], tip[seen], length[seen]
    width = style_of(LIGHT, arrows.role).width  # the same in every theme
    head = np.minimum(_HEAD_LENGTH[0] + _HEAD_LENGTH[1] * width, length)
    shaft = np.full(len(head), 0.5j * width)
    # As complex numbers: along the arrow from its tail, and across it.
    side = np.array(
        [shaft, length - _NOTCH * head + shaft, length + (_HEAD_SPREAD * 1j - 1) * head]
    )
    corners = tail + np.vstack([side, length, side[::-1].conj()]) * np.sign(tip - tail)
    return np.stack([corners.real.T, corners.imag.T], axis=-1)
