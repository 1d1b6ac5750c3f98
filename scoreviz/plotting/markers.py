"""Builds the marks that several plots share, such as a labelled point or a set of scores."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scoreviz.core.view import View
from scoreviz.model.functions import Floats
from scoreviz.model.link_choice import LinkFormula
from scoreviz.model.loss_link_pair import Eta, LossLinkPair
from scoreviz.model.minimizer import Interval
from scoreviz.notation.inline import LONGEST_WHOLE, marked, of_score, unmarked
from scoreviz.notation.names import link_name
from scoreviz.plotting.layout.frame import wrap
from scoreviz.plotting.marks import AnyRole, Area, Curve, Guide, Label, Mark, Point, Role, Shape
from scoreviz.plotting.scale import flat_view, true_value

Marks = Iterator[Mark]
Wordings = tuple[str, ...]  # the wordings of a label, longest first; none for no label
Place = tuple[float, float]  # across and up, as fractions of the view

_SHAPES: dict[AnyRole, Shape] = {Role.CHOSEN: "diamond", Role.PROBE: "square"}
THICK: dict[AnyRole, Role] = {Role.MAIN: Role.SET, Role.CHOSEN: Role.CHOSEN_SET}
THIN = {Role.MAIN: Role.MAIN_THIN, Role.CHOSEN: Role.CHOSEN_THIN}
_GAP = np.full((2, 1), np.nan)  # between two lines of one curve
_ARROW_INSET = (0.004, 0.03)  # from the view's edges, as shares of its width and height


def cached_marks(build: Callable[..., Iterable[Mark]]) -> Callable[..., tuple[Mark, ...]]:
    """Cache the marks that a function yields, so that they are a plot's `still` marks."""
    return lru_cache(maxsize=16)(lambda *arguments: tuple(build(*arguments)))


def point_or_arrow(
    key: str, role: AnyRole, x: float, y: float, view: View, *, log: bool = False
) -> Point:
    """Return the point or, if it is out of view, an arrow toward it. `log` is for the y axis."""
    if view.contains(x, y):
        shape = _SHAPES.get(role, "circle") if isinstance(role, Role) else "dot"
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
    point = point._replace(shape=shape) if shape else point
    if not words:
        return [point]
    minor = minor or not isinstance(role, Role)  # it is only compared
    label = Label(f"{key}.label", role, point.x, point.y, words[0], shorter=words[1:])
    return [point, label._replace(bold=not minor, minor=minor)]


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


def curve_name(curve: str, role: AnyRole, near: Place, *words: str, **look: Any) -> Label:
    """Return a label for the curve with this key. `look` sets further fields of the Label."""
    return Label(f"{curve}.name", role, *near, words[0], along=curve, shorter=words[1:], **look)


def named_curve(
    key: str, role: AnyRole, x: ArrayLike, y: ArrayLike, near: Place, *words: str, **look: Any
) -> tuple[Curve, Label]:
    """Return a curve that the first wording names, and its label. One y gives a level line."""
    x, y = np.array(np.broadcast_arrays(x, y), float)
    return Curve(key, role, x, y, words[0]), curve_name(key, role, near, *words, **look)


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
        start, end = pieces[-1][:2]
        middle = start if start == end else (max(start, low) + min(end, high)) / 2
        marks += labelled(key, role, *at(middle), words, view, log=log)[1:]
    return marks


def note(
    key: str, view: View, near: Place, *words: str, role: AnyRole = Role.REFERENCE, **look: Any
) -> Label:
    """Return text at a fixed place in the view. `look` sets further fields of the Label."""
    x, y = view.left + near[0] * view.width, view.bottom + near[1] * view.height
    return Label(key, role, x, y, words[0], centred=True, shorter=words[1:], **look)


def block(key: str, role: AnyRole, edges: View) -> Area:
    """Return a filled rectangle."""
    left, right, bottom, top = edges
    x, y = np.array([left, left, right, right]), np.array([bottom, top, top, bottom])
    return Area(key, role, x, y)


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

    edges: list[tuple[Floats, Floats]] = []
    for run, (wide, group) in enumerate(groupby(zip(etas, values, strict=True), form)):
        rows = list(group)
        x = np.array([float(eta) for eta, _ in rows])
        for index, is_wide in enumerate(wide):
            low, high = np.array([pieces[index][:2] for _, pieces in rows]).T
            if is_wide and len(rows) == 1:
                edges.append((np.r_[x, x], np.r_[low, high]))
            else:
                edges += [_broken_at_jumps(x, y) for y in (low, high)[: 1 + is_wide]]
                if is_wide:
                    yield band(f"{key}.{run}.{index}", role, x, low, high)
    if edges:
        x, y = np.hstack([part for edge in edges for part in (edge, _GAP)])[:, :-1]
        yield Curve(key, role, x, y, name)
