"""Observed shares as marks: a point with its interval for each bin."""

from collections.abc import Container
from typing import NamedTuple

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.calibration.classes.verdict import ClassVerdict
from scoreviz.model.calibration.classes.worst import Excess
from scoreviz.model.calibration.reliability import Estimate
from scoreviz.model.calibration.verdict import Verdict
from scoreviz.model.functions import Floats
from scoreviz.plotting import axis_ranges
from scoreviz.plotting.axis_ranges import Spacing, padded
from scoreviz.plotting.markers import curve_name
from scoreviz.plotting.marks import Curve, Mark, Plot, Point, Role, Shape

LOG_ODDS_SCALE = ", on a log-odds scale"
_BARS = {Role.MAIN: Role.MAIN_THIN, Role.CHOSEN: Role.CHOSEN_THIN}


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


def reliability_plot(
    titles: tuple[str, str, str],
    found: dict[Drawn, Estimate],
    fitted: Container[str | None],
    zoom: View | None,
    *,
    log_odds: bool,
) -> Plot:
    """Each map's curve, beside the diagonal. `titles` are the plot's and its axes'."""
    places = np.concatenate([np.r_[each.x, each.value] for each in found.values()])
    ends = padded(places.min(), places.max()) if log_odds else axis_ranges.PROBABILITIES
    view = zoom or View(*ends, *ends)
    diagonal = np.array(view[:2] if log_odds else axis_ranges.UNIT, float)
    marks: list[Mark] = [Curve("diagonal", Role.POSITIVE, diagonal, diagonal, "perfect")]
    for (name, key, role, words), each in found.items():
        held_out = (f"{words[0]}\ncross-validated",) if name in fitted else ()
        marks.append(Curve(key, role, each.x, each.value, words[0]))
        marks += estimate_marks(key, role, each, words[0], view)
        spot = (0.75, 0.35) if role is Role.CHOSEN else (0.4, 0.6)
        marks.append(curve_name(key, role, *spot, *held_out, *words)._replace(bold=True))
    marks.append(curve_name("diagonal", Role.POSITIVE, 0.85, 0.95, "perfect"))
    (title, across, up), spacing = titles, Spacing.ODDS if log_odds else Spacing.EVEN
    across += LOG_ODDS_SCALE if log_odds else ""
    return Plot(title, across, up, view, tuple(marks), x_spacing=spacing, y_spacing=spacing)


def spans(drawn: Drawn, names: list[str], heights: Floats, found: Excess, view: View) -> list[Mark]:
    """For each class named, a point with a level interval at its height."""
    _, key, role, words = drawn
    marks: list[Mark] = []
    rows = zip(names, heights, *found, strict=True)
    for place, (name, y, value, low, high) in enumerate(rows):
        if not np.isnan(value):
            x, words_in_full = np.array([low, value, high]), f"{words[0]}, 95% interval of {name}"
            marks.append(
                Curve(f"{key}.interval.{place}", _BARS[role], x, np.full(3, y), words_in_full)
            )
    return [*marks, *_points(key, role, found.value, heights, view)]


def estimate_marks(key: str, role: Role, found: Estimate, name: str, view: View) -> list[Mark]:
    x, value, low, high = found
    bars = np.column_stack([low, high, np.full(len(x), np.nan)]).ravel()
    return [
        Curve(f"{key}.interval", _BARS.get(role, role), x.repeat(3), bars, f"{name}, 95% interval"),
        *_points(key, role, x, value, view),
    ]


def _points(key: str, role: Role, x: Floats, y: Floats, view: View) -> list[Mark]:
    shape: Shape = "diamond" if role is Role.CHOSEN else "dot"
    points = enumerate(zip(x.tolist(), y.tolist(), strict=True))
    return [Point(f"{key}.{k}", role, *at, shape) for k, at in points if view.contains(*at)]
