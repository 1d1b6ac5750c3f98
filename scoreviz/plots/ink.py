"""Colours, line styles and marker outlines. Lengths are in ems of the plot's type."""

import math
from typing import NamedTuple

from scoreviz.plots.design import Theme, blend
from scoreviz.plots.marks import Label, Role, Shape


class Stroke(NamedTuple):
    hue: str
    width: float
    dashes: tuple[float, ...] = ()  # in line widths
    fill: float = 0.14  # opacity of an area
    hatched: bool = False


# No two curves of one plot differ by colour alone.
STROKES = {
    Role.MAIN: Stroke("blue", 0.19),
    Role.CHOSEN: Stroke("orange", 0.19, (4, 1.6)),
    Role.RIVAL: Stroke("green", 0.16, (5, 1.5, 1, 1.5)),
    Role.PROBE: Stroke("purple", 0.11),
    Role.POSITIVE: Stroke("muted", 0.1, (6, 3)),
    Role.NEGATIVE: Stroke("muted", 0.1, (1.6, 2.2)),
    Role.SET: Stroke("blue", 0.42, fill=0.25),
    Role.CHOSEN_SET: Stroke("orange", 0.42, fill=0.25),
    Role.GUIDE: Stroke("muted", 0.075, (2, 3)),
    Role.REFERENCE: Stroke("muted", 0.075, fill=0.09),
    Role.OBSERVED: Stroke("text", 0.1),
    Role.FLIP: Stroke("purple", 0.075, fill=0.4, hatched=True),
}


def colour_of(theme: Theme, role: Role) -> str:
    return str(getattr(theme, STROKES[role].hue))


Outline = list[tuple[float, float]]


def _regular(corners: int, radius: float, turn: float = 0) -> Outline:
    angles = [2 * math.pi * (k + turn) / corners for k in range(corners)]
    return [(radius * math.sin(angle), radius * math.cos(angle)) for angle in angles]


_HALF_ARROW = [(-0.95, 0.55), (-0.95, 0.17), (-1.6, 0.17), (-2.2, 0.17)]
_ARROW = [(0.0, 0.0), *_HALF_ARROW, *((x, -y) for x, y in _HALF_ARROW[::-1])]

# y points up, and an arrow's tip is on its point.
OUTLINES: dict[Shape, Outline] = {
    "circle": _regular(24, 0.46),
    "dot": _regular(24, 0.28),
    "ring": _regular(32, 0.38),
    "diamond": _regular(4, 0.52),
    "square": _regular(4, 0.52, 0.5),
    "triangle": _regular(3, 0.56),
    "rising": _regular(3, 0.42),
    "falling": _regular(3, 0.42, 0.5),
    "right": _ARROW,
    "left": [(-x, y) for x, y in _ARROW],
    "up": [(y, x) for x, y in _ARROW],
    "down": [(y, -x) for x, y in _ARROW],
}
MARKER_EDGE = 0.1
HAIRLINE = 0.07


def marker_colours(theme: Theme, role: Role, shape: Shape) -> tuple[str, str]:
    """Fill and edge. A ring, the end that a set leaves out, is hollow."""
    colours = colour_of(theme, role), theme.background
    if shape in ("left", "right", "up", "down"):
        return colours[0], colours[0]
    return colours[::-1] if shape == "ring" else colours


def backing_colour(theme: Theme, label: Label) -> str:
    """What hides the lines behind a label. A region's name is backed by the region's own shade."""
    share = STROKES[label.role].fill if label.within else 0
    return blend(theme.background, colour_of(theme, label.role), share)
