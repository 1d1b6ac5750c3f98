"""Gives each mark its colour, line style and marker outline. Lengths are in ems."""

import math
import zlib
from functools import lru_cache
from typing import NamedTuple, get_args

from scoreviz.model.loss_choice import LossChoice
from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.scene import Scene
from scoreviz.model.specs import Spec
from scoreviz.plotting.marks import (
    AnyRole,
    Area,
    Arrows,
    ComparedRole,
    Mark,
    MarkStyle,
    Point,
    Pointer,
    Role,
    Scatter,
    Shape,
)
from scoreviz.plotting.style import GREY, LIGHT, Theme, blend

TEXTURES = frozenset(role for role in Role if role.value.texture)
SOLIDS = frozenset(role for role in Role if role.value.fill == 1)
_COMPARED_WIDTH = 0.125
_COMPARED_DASHES = (
    (7, 1.6, 1.2, 1.6),
    (1.2, 1.4),
    (10, 2.2),
    (3, 1.6),
    (5, 1.4, 1.2, 1.4, 1.2, 1.4),
)


@lru_cache(maxsize=256)
def style_of(theme: Theme, role: AnyRole) -> MarkStyle:
    """Return the style that a theme gives to a role."""
    if isinstance(role, ComparedRole):
        # With no hues to tell them apart, neighbours alternate between grey and black.
        colour = blend(*theme.compared[role.rank % 2 if theme is GREY else role.hue], role.shade)
        dashes = _COMPARED_DASHES[role.rank % len(_COMPARED_DASHES)]
        return MarkStyle(colour, _COMPARED_WIDTH, dashes)
    colour = blend(theme.background, getattr(theme, role.value.colour), role.value.strength)
    return role.value._replace(colour=colour)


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
    "rising": _regular(3, 0.42),
    "falling": _regular(3, 0.42, 0.5),
    "right": _ARROW,
    "left": [(-x, y) for x, y in _ARROW],
    "up": [(y, x) for x, y in _ARROW],
    "down": [(y, -x) for x, y in _ARROW],
}
_MARKER_EDGE = 0.1
HAIRLINE = 0.07


class Paint(NamedTuple):
    """How a shape is filled, and how its line is drawn. With no colour, either is left out."""

    fill: str = ""
    opacity: float = 1
    hatched: bool = False
    line: str = ""
    width: float = 0
    dashes: tuple[float, ...] = ()  # on and off, in line widths


def paint_of(mark: Mark, theme: Theme, line_scale: float = 1) -> Paint:
    """Return how every renderer paints a mark. `line_scale` thickens curves and guides."""
    style = style_of(theme, mark.role)
    match mark:
        case Area():
            return Paint(style.colour, style.fill, style.hatched)
        case Scatter():
            return Paint(style.colour, mark.opacity)
        case Arrows():
            return Paint(style.colour)
        case Point(shape="ring"):  # an open end
            return Paint(theme.background, line=style.colour, width=_MARKER_EDGE)
        case Point():
            edge = style.colour if mark.shape in get_args(Pointer) else theme.background
            return Paint(style.colour, line=edge, width=_MARKER_EDGE)
    return Paint(line=style.colour, width=style.width * line_scale, dashes=style.dashes)


_HUES = len(LIGHT.compared)

# Losses that are often compared have different hues. Those that share one differ in shade.
_SHADES_BY_HUE = (
    {"exponential": 0.0, "perceptron": 0.45, "squared_hinge": 0.8},
    {"savage": 0.0, "modified_huber": 0.8},
    {"squared": 0.0, "sigmoid": 0.8},
    {"hinge": 0.0, "matsushita": 0.8},
    {"logistic": 0.0, "ramp": 0.45, "tangent": 0.8},
    {"probit": 0.0, "zero_one": 0.9},
)

# A loss with a parameter runs through the hues as that grows, since shades alone are too alike.
_RAMP = (2, 0, 1, 3, 5, 4)

_RAMP_SHADE = 0.3


def role_of(choice: LossChoice, rank: int = 0) -> ComparedRole:
    """Return a compared loss's role. `rank` is its place in the list, and picks its dashes."""
    for hue, shades in enumerate(_SHADES_BY_HUE):
        if choice.name in shades:
            return ComparedRole(hue, shades[choice.name], rank)
    code = zlib.crc32(str(choice.name if isinstance(choice, Spec) else choice).encode())
    if not isinstance(choice, Spec) or not (parameters := LOSSES[choice.name].parameters):
        return ComparedRole(code % _HUES, 0.15 + code // _HUES % 5 / 10, rank)
    key, parameter = next(iter(parameters.items()))
    steps = float(choice.values(parameters)[key]) / (2 * parameter.step)
    # Whole steps up to 2 each get a hue of their own, and after that each doubling does.
    place = steps if steps <= 2 else 1 + math.log2(steps)
    others = sum(name != key for name, _ in choice.settings)  # so that α, say, shows too
    start = (0 if choice.name == "focal" else code) + 2 * others
    shade = _RAMP_SHADE + (1 - _RAMP_SHADE) * (place % 1)
    return ComparedRole(_RAMP[(start + int(place)) % _HUES], shade, rank)


def link_and_eta_roles(scene: Scene) -> tuple[list[ComparedRole], list[ComparedRole]]:
    """Return the roles of the compared links and of the compared η, in hues that no loss has."""
    taken, links = {role_of(each).hue for each in scene.compare}, len(scene.compare_link)
    free = [hue for hue in range(_HUES) if hue not in taken]
    # Dots come last, since the path of the minimum and the landscape's slice have them too.
    ranks = [rank for rank in (0, 2, 3, 4, 1) if rank >= len(scene.compare)]
    roles = [ComparedRole(hue, 0, rank) for hue, rank in zip(free, ranks, strict=False)]
    return roles[:links], roles[links : links + len(scene.compare_eta)]
