"""The tangents on the plot of the risk: the probe's, and those of the two terms at t*."""

import math

from scoreviz.core.view import View
from scoreviz.model.analysis import Analysis
from scoreviz.model.minimizer import Unattained, Unique
from scoreviz.model.risk_geometry import Slopes, TangentLine
from scoreviz.notation import text
from scoreviz.plotting.markers import note
from scoreviz.plotting.marks import Guide, Label, Mark, Point, Role
from scoreviz.plotting.scale import flat_view

_REACH = 0.1  # half a tangent's length, as a share of the view's width


def tangent_end(
    score: float, value: float, slope: float, side: int, view: View, log: bool
) -> tuple[float, float]:
    """Return the left (−1) or right (1) end of a tangent to a curve as it is drawn."""
    if log:
        slope, view = slope / value / math.log(10), flat_view(view)
    angle = math.atan(0.5 * slope * view.width / view.height)
    run = side * _REACH * view.width * math.cos(angle)
    rise = side * _REACH * 2 * view.height * math.sin(angle)
    return score + run, value * 10**rise if log else value + rise


def slope_text(tangent: TangentLine) -> str:
    """Format a slope, as in '+0.188', or at a kink as in '−0.750 left, 0 right'."""
    left, right = (text.number(each, signed=True) if each else "0" for each in tangent[1:])
    return f"{left} left, {right} right" if tangent.is_kink else left


def why_no_slopes(analysis: Analysis) -> str:
    """Say why `slopes_at_minimizer` gives none."""
    if isinstance(analysis.minimizer, Unattained):
        return "no minimizer at which slopes could cancel"
    return "the loss has no slope at t*"


def slope_marks(analysis: Analysis, slopes: Slopes | None, view: View, log: bool) -> list[Mark]:
    """Return the tangents of the risk and its terms, with the slope of each term."""
    if slopes is None:
        return [note("slopes.note", why_no_slopes(analysis), 0.5, 0.95, view)._replace(minor=True)]
    marks: list[Mark] = []
    where = (
        "" if isinstance(analysis.minimizer, Unique) else f"\nat t = {text.trimmed(slopes.score)}"
    )
    for name, tangent in zip(Slopes._fields[1:], slopes[1:], strict=True):
        if tangent is None or not view.contains(slopes.score, tangent.value):
            continue
        key, point = f"slopes.{name}", (slopes.score, tangent.value)
        ends = [
            tangent_end(*point, slope, side, view, log)
            for side, slope in zip((-1, 1), tangent[1:], strict=True)
        ]
        for half, (x, y) in zip(("left", "right"), ends, strict=True):
            marks.append(Guide(f"{key}.{half}", Role.TANGENT, (point[0], x), (point[1], y)))
        if name != "risk" and not analysis.at_endpoint:  # there the one term is the risk itself
            # The outer end is clear of the other term, and a low one of the risk.
            in_order = ends if slopes.score < 0 else ends[::-1]
            seen = [end for end in in_order if view.contains(*end)] or [point]
            x, y = min(seen, key=lambda end: end[1] > 0.9 * slopes.risk.value)
            value = slope_text(tangent)
            shorter = f"slope {value}".replace(", ", ",\n"), value.replace(", ", ",\n")
            marks.append(Point(key, Role.TANGENT, *point, "dot"))
            label = Label(f"{key}.label", Role.TANGENT, x, y, f"slope {value}{where}", on=name)
            marks.append(label._replace(shorter=shorter))
    if log and marks and not analysis.at_endpoint:
        words = "a log axis tilts each tangent by slope / height"
        marks.append(note("slopes.note", words, 0.5, 0.05, view)._replace(minor=True))
    return marks
