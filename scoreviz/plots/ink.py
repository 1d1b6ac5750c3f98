"""Colours, line styles and marker outlines. Lengths are in ems of the plot's type."""

import math
from typing import NamedTuple

from scoreviz.plots.design import Theme, blend
from scoreviz.plots.marks import AnyRole, Compared, Role, Shape


class Ink(NamedTuple):
    """How a mark looks. A label takes the colour alone."""

    colour: str
    width: float
    dashes: tuple[float, ...] = ()  # on and off, in line widths
    fill: float = 0.12  # opacity of an area
    hatched: bool = False  # an area is hatched at that opacity, not filled
    strength: float = 1  # of its colour, against the background
    texture: bool = False  # it covers so much that labels lie on it, and are `backed`


# Colours are named by the theme's fields. No two curves of one plot differ by colour alone.
_INKS = {
    Role.MAIN: Ink("blue", 0.18),
    Role.CHOSEN: Ink("orange", 0.17, (4, 1.7)),
    Role.PROBE: Ink("purple", 0.11),
    Role.POSITIVE: Ink("muted", 0.08),
    Role.NEGATIVE: Ink("muted", 0.08, (4, 2.4)),
    Role.SET: Ink("blue", 0.42, fill=0.25),
    Role.CHOSEN_SET: Ink("orange", 0.42, fill=0.25),
    Role.GUIDE: Ink("muted", 0.065, (1.2, 2.2)),
    Role.REFERENCE: Ink("muted", 0.055, fill=0.075),
    Role.OBSERVED: Ink("text", 0.1),
    Role.MAIN_THIN: Ink("blue", 0.075),
    Role.CHOSEN_THIN: Ink("orange", 0.075),
    Role.ROUNDED: Ink("orange", 0.13),
    Role.COUNT: Ink("muted", 0.055, fill=0.3),
    Role.FAINT: Ink("blue", 0.06, strength=0.22),
    Role.SAMPLE: Ink("muted", 0.055),
    Role.FLIP: Ink("orange", 0.075, fill=0.45, hatched=True),
    Role.MAIN_BAR: Ink("blue", 0.055, fill=1),
    Role.CHOSEN_BAR: Ink("orange", 0.055, fill=1),
    Role.MATCHING_BAR: Ink("blue", 0.055, fill=1, strength=0.5),
    Role.ARROW: Ink("orange", 0.18),
    Role.FIELD: Ink("orange", 0.075, strength=0.48, texture=True),
    Role.KEPT: Ink("blue", 0.075, strength=0.45, texture=True),
    Role.CONTOUR: Ink("blue", 0.07, strength=0.5, texture=True),
    Role.DEPTH: Ink("blue", 0.07, fill=0.045),
    Role.EDGE: Ink("muted", 0.095),
    Role.BORDER: Ink("muted", 0.065, (5, 4), strength=0.6, texture=True),
    Role.FAILURE: Ink("muted", 0.065, fill=0.17),
}
TEXTURES = frozenset(role for role, ink in _INKS.items() if ink.texture)
SOLIDS = frozenset(role for role, ink in _INKS.items() if ink.fill == 1)
_COMPARED_WIDTH = 0.125
_COMPARED_DASHES = (
    (7, 1.6, 1.2, 1.6),
    (1.2, 1.4),
    (10, 2.2),
    (3, 1.6),
    (5, 1.4, 1.2, 1.4, 1.2, 1.4),
)


def ink_of(theme: Theme, role: AnyRole) -> Ink:
    """The ink of any mark, from its `role`."""
    if isinstance(role, Compared):
        colour = blend(*theme.compared[role.hue], role.shade)
        return Ink(colour, _COMPARED_WIDTH, _COMPARED_DASHES[role.rank % len(_COMPARED_DASHES)])
    ink = _INKS[role]
    return ink._replace(colour=blend(theme.background, getattr(theme, ink.colour), ink.strength))


def line_width(role: AnyRole) -> float:
    return _COMPARED_WIDTH if isinstance(role, Compared) else _INKS[role].width


Outline = list[tuple[float, float]]


def _regular(corners: int, radius: float, turn: float = 0) -> Outline:
    angles = [2 * math.pi * (k + turn) / corners for k in range(corners)]
    return [(radius * math.sin(angle), radius * math.cos(angle)) for angle in angles]


_HALF_ARROW = [(-0.85, 0.45), (-0.85, 0.11), (-1.6, 0.11)]
_ARROW = [(0.0, 0.0), *_HALF_ARROW, *((x, -y) for x, y in _HALF_ARROW[::-1])]

# y points up, and an arrow's tip is on its point.
OUTLINES: dict[Shape, Outline] = {
    "circle": _regular(24, 0.4),
    "dot": _regular(24, 0.3),
    "ring": _regular(32, 0.38),
    "diamond": _regular(4, 0.47),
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
BACKING_OPACITY, BACKING_RADIUS = 0.85, 0.3


def marker_colours(theme: Theme, role: AnyRole, shape: Shape) -> tuple[str, str]:
    """Fill and edge. A ring, the end that a set leaves out, is hollow."""
    colours = ink_of(theme, role).colour, theme.background
    if shape in ("left", "right", "up", "down"):
        return colours[0], colours[0]
    return colours[::-1] if shape == "ring" else colours
