"""Lists the candidate places for a label, each with a cost. Lengths are in ems."""

from typing import NamedTuple

import numpy as np

from scoreviz.model.functions import Floats
from scoreviz.plotting.layout.frame import Box

# From a label's box to what it names: beside it, on a short leader, and on a long one.
POINT_GAPS = ((0.8, 1.1, 1.5), (2.0, 2.7, 3.5), (4.5, 6, 8, 10, 13, 16))
CURVE_GAPS = ((0.45, 0.7), (1.2, 1.8, 2.6), (3.5, 4.5, 6, 8, 11))
_PINNED_GAPS = (0.35, 0.95, 1.2)  # the larger ones clear a marker
_LEANS = np.array([0, -0.13, 0.13])  # radians off its direction, to clear a neighbour
_GAP_COST = 2.0  # for each em
_DETOUR_COST = 0.25  # for each em between a curve's label and where it would like to be
_SIDE_COST = 0.3  # for lying straight below a point, and not straight above
_SQUARENESS = 3  # how soon a slanting direction meets a box at its corner
_MOST_FEET = 80
_ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_AROUND = np.array([np.sin(_ANGLES), -np.cos(_ANGLES)])
_GRID = np.array(np.meshgrid(np.linspace(0, 1, 17), np.linspace(0, 1, 17))).reshape(2, -1)


class Spots(NamedTuple):
    """Candidate places for a label. Each array has one column for each place."""

    centres: Floats
    feet: Floats  # the point that the label stands off from
    costs: Floats


def _standing_off(
    feet: Floats, directions: Floats, costs: Floats, gaps: tuple[float, ...], half: Floats
) -> Spots:
    touching = feet + np.clip(_SQUARENESS * directions, -1, 1) * half
    return Spots(
        np.hstack([touching + gap * directions for gap in gaps]),
        np.tile(feet, len(gaps)),
        np.concatenate([costs + _GAP_COST * gap for gap in gaps]),
    )


def around(point: Floats, half: Floats, reach: int) -> Spots:
    """Return places around a point, at the gaps `POINT_GAPS[reach]`."""
    feet, costs = np.broadcast_to(point, _AROUND.shape), _SIDE_COST * (1 + _AROUND[1]) / 2
    return _standing_off(feet, _AROUND, costs, POINT_GAPS[reach], half)


def toward(point: Floats, across: float, up: float, half: Floats) -> Spots:
    """Return places close to a point, in about this direction."""
    angles = np.arctan2(across, up) + _LEANS
    ways = np.array([np.sin(angles), -np.cos(angles)])
    feet = np.broadcast_to(point, ways.shape)
    return _standing_off(feet, ways, np.abs(_LEANS), _PINNED_GAPS, half)


def beside(dots: Floats, preferred: Floats, half: Floats, reach: int) -> Spots:
    """Return places on both sides of a curve, cheapest near `preferred`."""
    step = dots.shape[1] // _MOST_FEET + 1
    feet, (across, down) = dots[:, :-1:step], np.diff(dots)[:, ::step]
    normals = np.array([down, -across]) / np.maximum(np.hypot(across, down), 1e-9)
    feet, normals = np.hstack([feet, feet]), np.hstack([normals, -normals])
    spots = _standing_off(feet, normals, np.zeros(feet.shape[1]), CURVE_GAPS[reach], half)
    return spots._replace(costs=spots.costs + _DETOUR_COST * np.hypot(*(spots.centres - preferred)))


def inside(region: Box, preferred: Floats, half: Floats) -> Spots:
    """Return places all over a region, cheapest near `preferred`. A large label gets none."""
    first = np.array([[region.left], [region.top]]) + half
    last = np.array([[region.right], [region.bottom]]) - half
    centres = np.hstack([np.clip(preferred, first, last), first + _GRID * (last - first)])
    if (last < first).any():
        centres = centres[:, :0]
    return Spots(centres, centres, np.hypot(*(centres - preferred)))
