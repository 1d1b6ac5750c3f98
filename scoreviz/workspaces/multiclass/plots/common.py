"""The marks that the plots of K classes share. Their points are given as rows of x and y."""

import math

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.functions import Floats
from scoreviz.model.multiclass.analysis import ClassAnalysis
from scoreviz.model.multiclass.geometry import clip_polygon
from scoreviz.plotting.layout.patches import shares_in_view
from scoreviz.plotting.markers import THICK, THIN, Marks, Wordings, labelled
from scoreviz.plotting.marks import Area, Bars, Guide, Label, Mark, Role, Shape, Ticks

_FILLED = 0.92  # the share of a view that the values in it may take


def class_ticks(analysis: ClassAnalysis) -> Ticks:
    """Return the ticks of an axis of classes, with A at 1, B at 2, and so on."""
    return tuple((float(k), name) for k, name in enumerate(analysis.scene.names, 1))


def line(key: str, role: Role, start: Floats, end: Floats, view: View) -> Marks:
    """Yield the part of a straight line that is in view, if any is."""
    enters, leaves = shares_in_view(start, end, view)
    if enters < leaves:
        (x, y), (to_x, to_y) = ((start + s * (end - start)).tolist() for s in (enters, leaves))
        yield Guide(key, role, (x, to_x), (y, to_y))


def outline(key: str, role: Role, corners: Floats, view: View) -> Marks:
    """Yield the parts of a polygon's sides that are in view."""
    for k, corner in enumerate(corners):
        yield from line(f"{key}.{k}", role, corner, corners[(k + 1) % len(corners)], view)


def region(key: str, role: Role, corners: Floats, view: View) -> list[Mark]:
    """Return the part of a filled polygon that is in view, if any is."""
    sides = [[1, 0, -view.left], [-1, 0, view.right], [0, 1, -view.bottom], [0, -1, view.top]]
    x, y, _ = clip_polygon(np.c_[corners, np.ones(len(corners))], np.array(sides)).T
    return [Area(key, role, x, y)] if len(x) else []


def labelled_point(
    key: str, role: Role, place: Floats, words: Wordings, view: View, *, ring: bool = False
) -> list[Mark]:
    """Return a point, or a pointer to it, and last its label, which has a background."""
    x, y = place.tolist()
    shape: Shape | None = "ring" if ring and view.contains(x, y) else None
    marks = labelled(key, role, x, y, words, view, shape=shape)
    return [mark._replace(backed=True) if isinstance(mark, Label) else mark for mark in marks]


def whole_set(key: str, role: Role, corners: Floats, words: Wordings, view: View) -> Marks:
    """Yield a segment or a convex polygon, with a marker on each corner that is in view."""
    if len(corners) == 2:
        yield from line(f"{key}.span", THICK[role], corners[0], corners[1], view)
    else:
        yield from region(f"{key}.set", THICK[role], corners, view)
        yield from outline(f"{key}.side", THIN[role], corners, view)
    seen = [corner for corner in corners.tolist() if view.contains(*corner)]
    yield from (labelled(f"{key}.{k}", role, x, y, (), view)[0] for k, (x, y) in enumerate(seen))
    yield labelled_point(key, role, np.mean(seen or corners, axis=0), words, view)[-1]


def bars(
    key: str, role: Role, places: Floats, heights: Floats, span: tuple[float, float], name: str
) -> Bars:
    """Return a bar at each place. `span` holds the offsets of a bar's left and right sides."""
    x = places[:, None] + np.repeat(span, 2)
    y = heights[:, None] * np.array([0, 1, 1, 0])
    return Bars(key, role, x.ravel(), y.ravel(), places, heights, name)


def value_label(key: str, role: Role, x: float, y: float, value: str) -> Label:
    """Return the number at the end of a bar or a stem that stands on 0."""
    return Label(f"{key}.value", role, x, y, value, minor=True, toward=(0, 1 if y >= 0 else -1))


def view_limit(values: Floats, usual: float) -> float:
    """Return `usual`, doubled until it holds the finite values, so that a view seldom moves."""
    needed = np.abs(values[np.isfinite(values)]).max(initial=0) / (_FILLED * usual)
    return usual * math.pow(2, math.ceil(math.log2(max(needed, 1))))
