"""Defines a plot and its marks (curves, points, labels and so on), in data coordinates.

A renderer takes the frame from `layout.frame.arrange`, each mark's look from `mark_style.paint_of`,
its coordinates from `drawable` or `layout.patches`, and the labels from `layout.labels`. A mark's
arrays may be empty, and then nothing is drawn.
"""

from dataclasses import dataclass
from enum import Enum, unique
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.functions import Floats
from scoreviz.plotting.axis_ranges import Spacing

_MOST_DOTS = 2000

Ticks = tuple[tuple[float, str], ...]
Dot = Literal["circle", "dot", "diamond", "square"]  # the filled markers
Pointer = Literal["left", "right", "up", "down"]  # arrows toward a point that is out of view
Shape = Dot | Pointer | Literal["ring", "rising", "falling"]


class MarkStyle(NamedTuple):
    """The look of a mark. A label uses only the colour."""

    colour: str
    width: float
    dashes: tuple[float, ...] = ()  # on and off, in line widths
    fill: float = 0.12  # opacity of an area
    hatched: bool = False  # an area is hatched at that opacity, not filled
    strength: float = 1  # of its colour, against the background
    texture: bool = False  # it covers so much that labels lie on it, and are `backed`


@unique
class Role(Enum):
    """Says what a mark stands for, and so how it looks. Colours are named by the theme's fields.

    No two curves of one plot differ by colour alone.
    """

    MAIN = MarkStyle("blue", 0.18)
    CHOSEN = MarkStyle("orange", 0.17, (4, 1.7))
    PROBE = MarkStyle("purple", 0.11)
    POSITIVE = MarkStyle("muted", 0.08)
    NEGATIVE = MarkStyle("muted", 0.08, (4, 2.4))
    SET = MarkStyle("blue", 0.42, fill=0.25)
    CHOSEN_SET = MarkStyle("orange", 0.42, fill=0.25)
    GUIDE = MarkStyle("muted", 0.065, (1.2, 2.2))
    REFERENCE = MarkStyle("muted", 0.055, fill=0.075)
    FLIP = MarkStyle("orange", 0.075, fill=0.45, hatched=True)
    OBSERVED = MarkStyle("text", 0.1)
    MAIN_THIN = MarkStyle("blue", 0.075)  # an interval
    CHOSEN_THIN = MarkStyle("orange", 0.075)
    ROUNDED = MarkStyle("orange", 0.13)  # what is reported in a precision
    COUNT = MarkStyle("muted", 0.055, fill=0.3)  # a histogram
    FAINT = MarkStyle("blue", 0.06, strength=0.22)  # what other samples would have given
    SAMPLE = MarkStyle("muted", 0.055)  # the training points
    MAIN_BAR = MarkStyle("blue", 0.055, fill=1)
    CHOSEN_BAR = MarkStyle("orange", 0.055, fill=1)
    MATCHING_BAR = MarkStyle("blue", 0.055, fill=1, strength=0.5)  # beside an equal main bar
    ARROW = MarkStyle("orange", 0.18)  # from the truth to what a wrong link reports
    FIELD = MarkStyle("orange", 0.075, strength=0.48, texture=True)  # the same from many points
    KEPT = MarkStyle("blue", 0.075, strength=0.45, texture=True)  # those that a link gives back
    CONTOUR = MarkStyle("blue", 0.07, strength=0.5, texture=True)
    DEPTH = MarkStyle("blue", 0.07, fill=0.045)  # inside a contour: tints add up toward the least
    BAND = MarkStyle("blue", 0.07, fill=0.055)  # the same in the landscape
    LEVEL = MarkStyle("blue", 0.04, strength=0.14, texture=True)  # the edge of a band
    TANGENT = MarkStyle("text", 0.115)
    TRACE = MarkStyle("text", 0.085, (1.2, 2.2))  # a slice, or the path of a point
    EDGE = MarkStyle("muted", 0.095)  # of a diagram
    BORDER = MarkStyle("muted", 0.065, (5, 4), strength=0.6, texture=True)  # between its regions
    FAILURE = MarkStyle("muted", 0.065, fill=0.17)  # a large region where something goes wrong
    TITLE = MarkStyle("text", 0)
    AXIS = MarkStyle("muted", 0)  # its title, ticks and line

    __hash__ = object.__hash__  # Enum's own is in Python, and a frame hashes hundreds of roles


class ComparedRole(NamedTuple):
    """The role of a compared loss, link or η. `rank` sets its dashes."""

    hue: int  # among the theme's colours for compared losses
    shade: float  # from 0 to 1
    rank: int = 0  # its place in the comparison


AnyRole = Role | ComparedRole


@dataclass(frozen=True, eq=False)
class Series:
    """A mark that holds arrays, and so is compared by identity."""

    key: str
    role: AnyRole
    x: Floats
    y: Floats


@dataclass(frozen=True, eq=False)
class Curve(Series):
    """A line through the points (x, y). A NaN leaves a gap."""

    name: str = ""  # in full, for the pointer and for CSV


@dataclass(frozen=True, eq=False)
class Area(Series):
    """A filled polygon."""


@dataclass(frozen=True, eq=False)
class Bars(Area):
    """Bars that stand on 0, drawn as one polygon."""

    places: Floats
    heights: Floats
    name: str  # in full, for CSV


@dataclass(frozen=True, eq=False)
class Arrows(Series):
    """Straight arrows from each (x, y) to its (to_x, to_y), on linear axes."""

    to_x: Floats
    to_y: Floats
    name: str = ""  # in full, for CSV
    gap: float = 0  # ems short of its end, where a marker lies


@dataclass(frozen=True, eq=False)
class Scatter(Series):
    """Many dots. If thousands are in view, an evenly spaced subset is drawn."""

    name: str = ""  # in full, for CSV
    size: float = 0.36  # a dot's diameter, in ems
    opacity: float = 0.8
    lift: Floats | float = 0.0  # added to y in drawing alone, to part dots that would coincide


class Guide(NamedTuple):
    """A straight line from (x[0], y[0]) to (x[1], y[1])."""

    key: str
    role: AnyRole
    x: tuple[float, float]
    y: tuple[float, float]


class Point(NamedTuple):
    """A marker at one point."""

    key: str
    role: AnyRole
    x: float
    y: float
    shape: Shape = "circle"
    handle: int | None = None  # its number, if it can be dragged


class Label(NamedTuple):
    """Text that the label placer puts near (x, y), or on it if `centred`.

    If it goes `along` a curve, x and y are fractions of the view's width and height.
    """

    key: str
    role: AnyRole
    x: float
    y: float
    text: str
    centred: bool = False
    within: View | None = None  # the region that it names: it stays inside, or is left out
    along: str = ""  # the key of the curve that it names
    on: str = ""  # the key of the curve that its point belongs to, if it could seem another's
    bold: bool = False  # of its first line
    shorter: tuple[str, ...] = ()  # other wordings, for when room is short
    minor: bool = False  # placed last, and so the first to be left out
    toward: tuple[float, float] | None = None  # across and up: its only way from (x, y)
    backed: bool = False  # by the background's colour, since it may lie on a texture


Mark = Curve | Area | Arrows | Scatter | Guide | Point | Label


class Cell(NamedTuple):
    """The room that a plot asks for in a grid."""

    tall: bool = False  # a column to itself, beside the others stacked
    width: float = 1  # of its column, against the usual
    downward: bool = False  # the grid is filled column by column


@dataclass(frozen=True, eq=False)
class Plot:
    """Everything that one plot shows: its titles, its view and its marks."""

    x_title: str
    y_title: str
    view: View
    still: tuple[Mark, ...]  # the same object while only η moves, so that its picture is cached
    moving: tuple[Mark, ...] = ()
    unit_x: bool = False  # x is a probability, so there is nothing to see outside [0, 1]
    log_y: bool = False  # y is drawn on a log axis. Marks and the view still hold true values
    suggests_log: bool = False  # a log axis would show what this one hides
    x_spacing: Spacing = Spacing.EVEN
    y_spacing: Spacing = Spacing.EVEN
    x_names: Ticks = ()  # places and their names, in place of numbers. Long ones are cut short
    y_names: Ticks = ()
    unit_y: bool = False  # y is a probability, so the room outside [0, 1] has no ticks
    diagram: bool = False  # it has no axes, and a unit is as long across as up
    name: str = ""  # this, the title and the cell are given by the registry
    title: str = ""
    cell: Cell = Cell()  # noqa: RUF009 (a Cell is immutable)

    @property
    def marks(self) -> tuple[Mark, ...]:
        return self.still + self.moving

    def mark(self, key: str) -> Mark | None:
        """Return the mark with this key, or None."""
        return next((mark for mark in self.marks if mark.key == key), None)


@lru_cache(maxsize=16)  # both the label placer and the renderer ask
def drawable(mark: Curve | Area | Scatter | Guide, view: View) -> tuple[Floats, Floats]:
    """Return a mark's coordinates, limited to near the view: a huge one makes a line vanish."""
    if isinstance(mark, Scatter):
        x, y = mark.x, mark.y + mark.lift
        across = (view.left <= x) & (x <= view.right)
        seen = np.flatnonzero(across & (view.bottom <= y) & (y <= view.top))
        if len(seen) > _MOST_DOTS:
            seen = seen[np.linspace(0, len(seen) - 1, _MOST_DOTS).astype(int)]
        return x[seen], y[seen]
    x = np.minimum(np.maximum(mark.x, view.left - view.width), view.right + view.width)
    y = np.minimum(np.maximum(mark.y, view.bottom - view.height), view.top + view.height)
    if isinstance(mark, Curve) and len(y) > 2:
        # Stroking costs the same out of sight, so leave out what is well outside.
        for outside in (y > view.top, y < view.bottom):
            y[1:-1][outside[:-2] & outside[1:-1] & outside[2:]] = np.nan
    return x, y
