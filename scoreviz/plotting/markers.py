"""Builds the marks that several plots share, such as a labelled point or a set of scores."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.functions import Floats
from scoreviz.model.link_choice import LinkFormula
from scoreviz.model.loss_link_pair import Eta, LossLinkPair
from scoreviz.model.minimizer import Interval
from scoreviz.notation.inline import LONGEST_WHOLE, marked, of_score, unmarked
from scoreviz.notation.names import link_name
from scoreviz.plotting.layout.frame import wrap
from scoreviz.plotting.marks import (
    AnyRole,
    Area,
    Bars,
    ComparedRole,
    Curve,
    Guide,
    Label,
    Mark,
    Point,
    Role,
    Shape,
)
from scoreviz.plotting.scale import flat_view, true_value

Wordings = tuple[str, ...]  # the wordings of a label, longest first; none for no label

_SHAPES: dict[AnyRole, Shape] = {Role.CHOSEN: "diamond", Role.PROBE: "square"}
THICK: dict[AnyRole, Role] = {Role.MAIN: Role.SET, Role.CHOSEN: Role.CHOSEN_SET}


_ARROW_INSET = (0.004, 0.03)  # from the view's edges, as shares of its width and height


def point_or_arrow(
    key: str, role: AnyRole, x: float, y: float, view: View, *, log: bool = False
) -> Point:
    """Return the point or, if it is out of view, an arrow toward it. `log` is for the y axis."""
    if view.contains(x, y):
        shape = "dot" if isinstance(role, ComparedRole) else _SHAPES.get(role, "circle")
        return Point(key, role, x, y, shape)
    if view.left <= x <= view.right:
        shape = "up" if y > view.top else "down"
    else:
        shape = "right" if x > view.right else "left"
    seen = flat_view(view) if log else view
    across, down = _ARROW_INSET[0] * seen.width, _ARROW_INSET[1] * seen.height
    low, high = seen.bottom + down, seen.top - down
    if log:
        low, high = true_value(low), true_value(high)
    x = min(max(x, view.left + across), view.right - across)
    return Point(key, role, x, min(max(y, low), high), shape)


def _label_at(point: Point, words: Wordings, minor: bool = False) -> list[Mark]:
    if not words:
        return []
    minor = minor or isinstance(point.role, ComparedRole)
    label = Label(f"{point.key}.label", point.role, point.x, point.y, words[0], shorter=words[1:])
    return [label._replace(bold=not minor, minor=minor)]


def labelled(
    key: str,
    role: AnyRole,
    x: float,
    y: float,
    words: Wordings,
    view: View,
    *,
    log: bool = False,
    shape: Shape | None = None,
    minor: bool = False,
) -> list[Mark]:
    """Return a point and its label, or nothing if a coordinate is NaN."""
    if math.isnan(x) or math.isnan(y):
        return []
    point = point_or_arrow(key, role, x, y, view, log=log)
    return [point._replace(shape=shape or point.shape), *_label_at(point, words, minor)]


def wordings_of(formula: str) -> Wordings:
    """Return text with a marked formula, and the same in narrow lines for when room is short."""
    lines = (
        line
        for row in formula.replace(", where ", "\n").split("\n")
        for line in wrap(row, LONGEST_WHOLE, lambda text, _: len(unmarked(text)))
    )
    return tuple(dict.fromkeys((formula.replace(", where ", ", "), "\n".join(lines))))


def link_words(pair: LossLinkPair) -> Wordings:
    """Return a link's name with its settings and then without them, or its typed formula."""
    if pair.link and isinstance(pair.chosen, LinkFormula):
        formula = marked(pair.link.formula)
        return of_score("q") + wordings_of(formula)[0], *wordings_of(formula)
    name = link_name(pair)
    return tuple(dict.fromkeys((name, name.partition(" (")[0])))


def curve_name(curve: str, role: AnyRole, across: float, up: float, *words: str) -> Label:
    """Return a label for the curve with this key, near these fractions of the view."""
    return Label(f"{curve}.name", role, across, up, words[0], along=curve, shorter=words[1:])


def interval_marks(
    key: str,
    role: AnyRole,
    pieces: Sequence[Interval],
    level: float,
    words: Wordings,
    view: View,
    *,
    upright: bool = False,
    log: bool = False,
) -> list[Mark]:
    """Return marks for points, intervals, rays and limits on one axis, at `level` on the other."""
    low, high = view[2:] if upright else view[:2]
    inset = 0.03 * (high - low)

    def at(value: float) -> tuple[float, float]:
        return (level, value) if upright else (value, level)

    marks: list[Mark] = []
    for index, piece in enumerate(pieces):
        name = f"{key}.{index}" if index else key
        start = piece.low if piece.low > low else low + inset
        end = piece.high if piece.high < high else high - inset
        if start < end and piece.low < high and piece.high > low:
            x, y = zip(at(start), at(end), strict=True)
            marks.append(Guide(f"{name}.span", THICK.get(role, role), x, y))
        ends = {piece.low: piece.includes_low, piece.high: piece.includes_high}
        for suffix, (value, included) in zip(("", ".high"), ends.items(), strict=False):
            point = point_or_arrow(name + suffix, role, *at(value), view, log=log)
            if piece.low < piece.high and view.contains(*at(low)):  # an arrow in line with its bar
                point = point._replace(x=level) if upright else point._replace(y=level)
            hollow = not included and view.contains(*at(value))
            marks.append(point._replace(shape="ring") if hollow else point)
    if words:
        last = pieces[-1]
        middle = (
            last.low if last.low == last.high else (max(last.low, low) + min(last.high, high)) / 2
        )
        marks += _label_at(point_or_arrow(key, role, *at(middle), view, log=log), words)
    return marks


def note(key: str, text: str, across: float, up: float, view: View) -> Label:
    """Return text at a fixed place, given as fractions of the view."""
    x, y = view.left + across * view.width, view.bottom + up * view.height
    return Label(key, Role.REFERENCE, x, y, text, centred=True)


def block(key: str, role: AnyRole, edges: View) -> Area:
    """Return a filled rectangle."""
    left, right, bottom, top = edges
    x, y = np.array([left, left, right, right]), np.array([bottom, top, top, bottom])
    return Area(key, role, x, y)


def bars(
    key: str, role: AnyRole, places: Floats, heights: Floats, span: tuple[float, float], name: str
) -> Bars:
    """Return a bar at each place. `span` holds the offsets of a bar's left and right sides."""
    x = places[:, None] + np.repeat(span, 2)
    y = heights[:, None] * np.array([0, 1, 1, 0])
    return Bars(key, role, x.ravel(), y.ravel(), places, heights, name)


def band(key: str, role: AnyRole, x: Floats, low: Floats, high: Floats) -> Area:
    """Return the area between two curves."""
    return Area(key, role, np.r_[x, x[::-1]], np.r_[low, high[::-1]])


def _broken_at_jumps(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Insert a gap at each jump, which is a step far steeper than both its neighbours."""
    if len(x) < 4:
        return x, y
    with np.errstate(all="ignore"):
        rise = np.abs(np.diff(y))
        steep = rise / np.diff(x)
        beside = np.maximum(np.r_[steep[1:], np.inf], np.r_[np.inf, steep[:-1]])
        jumps = np.flatnonzero((steep > 20 * beside) & (rise > 1e-3 * np.ptp(y))) + 1
    return np.insert(x, jumps, np.nan), np.insert(y, jumps, np.nan)


def set_valued_curves(
    key: str, role: AnyRole, etas: Sequence[Eta], values: Sequence[Sequence[Interval]], name: str
) -> Iterator[Curve | Area]:
    """Draw a set-valued function of η: lines for points, bands for intervals, and no limits."""

    def form(row: tuple[Eta, Sequence[Interval]]) -> tuple[bool, ...]:
        return tuple(p.low < p.high for p in row[1] if p.low < p.high or p.includes_low)

    line_x: list[Floats] = []
    line_y: list[Floats] = []
    gap = np.array([np.nan])
    for run, (wide, group) in enumerate(groupby(zip(etas, values, strict=True), form)):
        rows = list(group)
        x = np.array([float(eta) for eta, _ in rows])
        for index, is_wide in enumerate(wide):
            low, high = np.array([pieces[index][:2] for _, pieces in rows]).T
            if is_wide and len(rows) == 1:
                edges = [(np.r_[x, x], np.r_[low, high])]
            else:
                edges = [_broken_at_jumps(x, y) for y in (low, high)[: 1 + is_wide]]
                if is_wide:
                    yield band(f"{key}.{run}.{index}", role, x, low, high)
            for edge_x, edge_y in edges:
                line_x += [edge_x, gap]
                line_y += [edge_y, gap]
    if line_x:
        yield Curve(key, role, np.concatenate(line_x[:-1]), np.concatenate(line_y[:-1]), name)
