"""Observed shares as marks: a point with its interval for each bin."""

from collections.abc import Container
from typing import NamedTuple

import numpy as np

from scoreviz.check.classes.verdict import ClassVerdict
from scoreviz.check.classes.worst import Excess
from scoreviz.check.reliability import Estimate
from scoreviz.check.verdict import Verdict
from scoreviz.core.view import View
from scoreviz.model.functions import Floats
from scoreviz.plots.markers import curve_name
from scoreviz.plots.marks import Curve, Mark, Point, Role, Shape

_BARS = {Role.MAIN: Role.MAIN_THIN, Role.CHOSEN: Role.CHOSEN_THIN}
_MARGIN = 0.06  # of the range, on each side


class Drawn(NamedTuple):
    """How one map appears."""

    name: str | None  # None for the one in use
    key: str
    role: Role
    words: tuple[str, ...]  # its label, longest first


def drawn_maps(verdict: Verdict | ClassVerdict, selected: str) -> list[Drawn]:
    """The map in use, and the selected one if that is another."""
    role = Role.MAIN if verdict.status == "calibrated" else Role.CHOSEN
    if selected == verdict.in_use.name:
        return [Drawn(None, "now", role, ("as you read them", "now"))]
    name = selected.replace("_", " ")
    advised = ("with the fix", "the fix") if verdict.status == "miscalibrated" else ()
    words = (advised if selected == verdict.advised else ()) or (f"the {name} map", name)
    return [
        Drawn(None, "now", Role.CHOSEN, ("as you read them now", "now")),
        Drawn(selected, "fixed", Role.MAIN, words),
    ]


def reliability_marks(
    found: dict[Drawn, Estimate], fitted: Container[str | None], ends: tuple[float, ...], view: View
) -> list[Mark]:
    """Each map's curve, beside a diagonal with these ends."""
    diagonal = np.array(ends, float)
    marks: list[Mark] = [Curve("diagonal", Role.POSITIVE, diagonal, diagonal, "perfect")]
    for (name, key, role, words), each in found.items():
        held_out = (f"{words[0]}\ncross-validated",) if name in fitted else ()
        marks.append(Curve(key, role, each.x, each.value, words[0]))
        marks += estimate_marks(key, role, each, words[0], view)
        spot = (0.75, 0.35) if role is Role.CHOSEN else (0.4, 0.6)
        marks.append(curve_name(key, role, *spot, *held_out, *words)._replace(bold=True))
    return [*marks, curve_name("diagonal", Role.POSITIVE, 0.85, 0.95, "perfect")]


def spans(drawn: Drawn, heights: Floats, found: Excess, view: View) -> list[Mark]:
    """A point with a level interval at each height."""
    (_, key, role, words), seen = drawn, ~np.isnan(found.value)
    y, value, low, high = (each[seen] for each in (heights, *found))
    bars = _bar_ends(low, high)
    interval = Curve(f"{key}.interval", _BARS[role], bars, y.repeat(3), f"{words[0]}, 95% interval")
    name = curve_name(interval.key, role, 0.9 if role is Role.CHOSEN else 0.1, 0.9, words[-1])
    return [interval, *_points(key, role, value, y, view), name._replace(bold=True, minor=True)]


def estimate_marks(key: str, role: Role, found: Estimate, name: str, view: View) -> list[Mark]:
    x, value, low, high = found
    bars = _bar_ends(low, high)
    return [
        Curve(f"{key}.interval", _BARS.get(role, role), x.repeat(3), bars, f"{name}, 95% interval"),
        *_points(key, role, x, value, view),
    ]


def _bar_ends(low: Floats, high: Floats) -> Floats:
    return np.column_stack([low, high, np.full(len(low), np.nan)]).ravel()


def _points(key: str, role: Role, x: Floats, y: Floats, view: View) -> list[Mark]:
    shape: Shape = "diamond" if role is Role.CHOSEN else "dot"
    points = enumerate(zip(x.tolist(), y.tolist(), strict=True))
    return [Point(f"{key}.{k}", role, *at, shape) for k, at in points if view.contains(*at)]


def padded(low: float, high: float) -> tuple[float, float]:
    """A range with a margin, which is never empty."""
    pad = max(_MARGIN * (high - low), 1e-6 * abs(high), 1e-90) if high > low else max(abs(high), 1)
    return low - pad, high + pad
