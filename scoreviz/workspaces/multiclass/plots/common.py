"""The marks that the plots of K classes share. Their points are given as rows of x and y."""

import math
from collections.abc import Sequence

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.functions import Floats
from scoreviz.model.multiclass.analysis import ClassAnalysis
from scoreviz.model.multiclass.geometry import clip_polygon
from scoreviz.plotting.layout.clipping import shares_in_view
from scoreviz.plotting.markers import THICK, labelled, point_or_arrow
from scoreviz.plotting.marks import Area, Guide, Label, Mark, Role, Shape, Ticks

_FILLED = 0.92  # the share of a view that the values in it may take
_THIN = {Role.MAIN: Role.MAIN_THIN, Role.CHOSEN: Role.CHOSEN_THIN}


def class_ticks(analysis: ClassAnalysis) -> Ticks:
    """Return the ticks of an axis of classes, with A at 1, B at 2, and so on."""
    return tuple((float(k), name) for k, name in enumerate(analysis.scene.names, 1))


def report_role(analysis: ClassAnalysis) -> Role:
    """Return the role of the reported probabilities, which shows whether they are the true ones."""
    return Role.MAIN if analysis.pair.matched and analysis.agrees else Role.CHOSEN


def reported_name(analysis: ClassAnalysis) -> str:
    """Return the label of the reported probabilities, which says if they are only a limit."""
    return "reported limit" if analysis.minimizer.kind == "unattained" else "reported"


def line(key: str, role: Role, start: Floats, end: Floats, view: View) -> list[Mark]:
    """Return the part of a straight line that is in view, if any is."""
    enters, leaves = shares_in_view(start[:, None], end[:, None], view)
    if enters[0] >= leaves[0]:
        return []
    (x, y), (to_x, to_y) = ((start + s * (end - start)).tolist() for s in (enters, leaves))
    return [Guide(key, role, (x, to_x), (y, to_y))]


def outline(key: str, role: Role, corners: Floats, view: View) -> list[Mark]:
    """Return the parts of a polygon's sides that are in view."""
    sides = enumerate(zip(corners, np.roll(corners, -1, axis=0), strict=True))
    return [
        mark for k, (start, end) in sides for mark in line(f"{key}.{k}", role, start, end, view)
    ]


def region(key: str, role: Role, corners: Floats, view: View) -> list[Mark]:
    """Return the part of a filled polygon that is in view, if any is."""
    sides = [[1, 0, -view.left], [-1, 0, view.right], [0, 1, -view.bottom], [0, -1, view.top]]
    x, y, _ = clip_polygon(np.c_[corners, np.ones(len(corners))], np.array(sides)).T
    return [Area(key, role, x, y)] if len(x) else []


def label_at(
    key: str, role: Role, place: Sequence[float], text: str, toward: tuple[float, float]
) -> Label:
    """Return a label that sits on one side of a point."""
    return Label(key, role, float(place[0]), float(place[1]), text, toward=toward)


def labelled_point(
    key: str,
    role: Role,
    place: Floats,
    words: tuple[str, ...],
    view: View,
    shape: Shape | None = None,
) -> list[Mark]:
    """Return a point, or a pointer to it, and last its label, which has a background."""
    x, y = place.tolist()
    marks = labelled(key, role, x, y, words, view, shape=shape if view.contains(x, y) else None)
    return [mark._replace(backed=True) if isinstance(mark, Label) else mark for mark in marks]


def whole_set(
    key: str, role: Role, corners: Floats, words: tuple[str, ...], view: View
) -> list[Mark]:
    """Return a segment or a convex polygon, with a marker on each corner that is in view."""
    if len(corners) == 2:
        marks = line(f"{key}.span", THICK[role], corners[0], corners[1], view)
    else:
        marks = region(f"{key}.set", THICK[role], corners, view)
        marks += outline(f"{key}.side", _THIN[role], corners, view)
    seen = [corner for corner in corners.tolist() if view.contains(*corner)]
    marks += [point_or_arrow(f"{key}.{k}", role, x, y, view) for k, (x, y) in enumerate(seen)]
    return [*marks, labelled_point(key, role, np.mean(seen or corners, axis=0), words, view)[-1]]


def view_limit(values: Floats, usual: float) -> float:
    """Return `usual`, doubled until it holds the finite values, so that a view seldom moves."""
    needed = np.abs(values[np.isfinite(values)]).max(initial=0) / (_FILLED * usual)
    return usual * math.pow(2, math.ceil(math.log2(max(needed, 1))))
