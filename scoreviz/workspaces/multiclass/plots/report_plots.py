"""The plots of the reported against the true probabilities, for any number of classes."""

from functools import lru_cache

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.minimizer import Interval
from scoreviz.model.multiclass.analysis import ClassAnalysis, ReportedRange
from scoreviz.model.multiclass.geometry import two_class_reports
from scoreviz.model.multiclass.loss_link_pair import ClassLossLinkPair
from scoreviz.plotting.markers import bars, curve_name, interval_marks, note
from scoreviz.plotting.marks import Arrows, Curve, Guide, Label, Mark, Plot, Point, Role
from scoreviz.workspaces.multiclass.plots.common import (
    class_ticks,
    label_at,
    report_role,
    reported_name,
    view_limit,
)

_TRUE_SIDE, _REPORTED_SIDE = (-0.37, -0.015), (0.015, 0.37)  # of a class's place
_HEADROOM = 0.2  # of the range of the bars, for their numbers
_KEY_HEIGHT, _KEY_ACROSS = 0.93, (0.2, 0.66)  # shares of the view
_MOST_VALUES = 4  # classes whose bars have numbers
_MARGIN = 0.03
_MARKER_GAP = 0.5  # ems
_NO_LINK = "no link exists"


def _range(reading: ReportedRange | None) -> tuple[float, float]:
    """Return the range 0 to 1, widened if a report lies outside it."""
    if reading is None or reading.in_range:
        return 0, 1
    return -view_limit(np.minimum(reading.low, 0), 1), view_limit(np.maximum(reading.high, 0), 1)


def _two_decimals(value: float) -> str:
    """Write a number to two decimals, but never as 0 or 1 unless it is exactly that."""
    rounded = f"{value:.{2 if abs(value) < 10 else 0}f}".replace("-", "−")
    if value in (0, 1):
        return f"{value:.0f}".lstrip("-")
    return {"0.00": "≈0", "−0.00": "≈0", "1.00": "≈1"}.get(rounded, rounded)


def bars_plot(analysis: ClassAnalysis, zoom: View | None) -> Plot:
    """Plot a pair of bars for each class: its true and its reported probability."""
    reading, count = analysis.reading, analysis.scene.count
    low, high = _range(reading)
    room = _HEADROOM * (high - low)
    view = zoom or View(0.5, count + 0.5, low and low - room, high + room)
    places, right = np.arange(1.0, count + 1), report_role(analysis) is Role.MAIN
    marks: list[Mark] = [bars("true", Role.MAIN_BAR, places, analysis.eta, _TRUE_SIDE, "true")]
    columns = [("true", Role.MAIN, _TRUE_SIDE, analysis.eta)]
    tallest = analysis.eta
    if reading:
        single = np.isfinite(reading.low) & (reading.low == reading.high)
        role = Role.MATCHING_BAR if right else Role.CHOSEN_BAR
        marks.append(
            bars("reported", role, places[single], reading.low[single], _REPORTED_SIDE, "reported")
        )
        for k in np.flatnonzero(~single).tolist():
            piece = Interval(float(reading.low[k]), float(reading.high[k]))
            place = places[k] + sum(_REPORTED_SIDE) / 2
            marks += interval_marks(
                f"reported.{k}", Role.CHOSEN, [piece], place, (), view, upright=True
            )
        values = np.where(single, reading.low, np.nan)
        columns.append(("reported", report_role(analysis), _REPORTED_SIDE, values))
        tallest = np.maximum(tallest, reading.high)
    for key, role, side, heights in columns if count <= _MOST_VALUES else ():
        for k, height in enumerate(heights.tolist()):
            if view.contains(*(top := (k + 1 + sum(side) / 2, height))):
                way = (0, 1 if height >= 0 else -1)
                value = label_at(f"{key}.{k}.value", role, top, _two_decimals(height), way)
                marks.append(value._replace(minor=True))
    marks += _key(analysis, _KEY_ACROSS[int(2 * tallest.argmax() + 1 < count)], view)
    y_title = "probability" if (low, high) == (0, 1) else "value"
    return Plot(
        "class",
        y_title,
        view,
        _bounds(view) if low else (),
        tuple(marks),
        x_names=class_ticks(analysis),
        unit_y=True,
    )


@lru_cache(maxsize=8)
def _bounds(view: View) -> tuple[Mark, ...]:
    """Return the lines at 0 and 1, between which a value is a probability."""
    return tuple(Guide(f"bound.{y}", Role.BORDER, view[:2], (y, y)) for y in (0, 1))


def _key(analysis: ClassAnalysis, across: float, view: View) -> list[Mark]:
    """Return the bars' names, in their order and colours, on the side away from the tallest bar."""
    wording = _NO_LINK if analysis.reading is None else reported_name(analysis)
    if report_role(analysis) is Role.MAIN:
        both = note("true.name", f"true = {wording}", across, _KEY_HEIGHT, view)
        return [both._replace(role=Role.MAIN, bold=True)]
    place = view.left + across * view.width, view.bottom + _KEY_HEIGHT * view.height
    reported = label_at("reported.name", Role.CHOSEN, place, wording, (1, 0))
    return [
        label_at("true.name", Role.MAIN, place, "true", (-1, 0))._replace(bold=True),
        reported._replace(bold=True, shorter=("reported",) if analysis.reading else ("no link",)),
    ]


def diagonal_plot(analysis: ClassAnalysis, zoom: View | None) -> Plot:
    """Plot each class's report against its η. This replaces the triangle unless K is 3."""
    low, high = _range(analysis.reading)
    margin = _MARGIN * (high - low)
    view = zoom or View(-2 * _MARGIN, 1 + _MARGIN, low - margin, high + margin)
    still, moving = _diagonal(analysis.pair, view), tuple(_report_marks(analysis, view))
    return Plot("true probability η", "reported probability", view, still, moving, unit_x=True)


@lru_cache(maxsize=8)
def _diagonal(pair: ClassLossLinkPair, view: View) -> tuple[Mark, ...]:
    ends = np.array([max(view.left, view.bottom, 0), min(view.right, view.top, 1)])
    marks: list[Mark] = [
        Curve("diagonal", Role.MAIN_THIN, ends, ends, "reported = true"),
        curve_name("diagonal", Role.MAIN, 0.9, 0.8, "reported = true")._replace(minor=True),
    ]
    if not pair.has_link:
        marks.append(note("reported.label", _NO_LINK, 0, 1, view)._replace(role=Role.CHOSEN))
    elif pair.count == 2 and (not pair.matched or pair.loss.bounded):
        marks += [
            Curve("chosen", Role.CHOSEN, *two_class_reports(pair), "reported for A"),
            curve_name("chosen", Role.CHOSEN, 0.1, 0.3, "A, at any η")._replace(minor=True),
        ]
    return tuple(marks)


def _report_marks(analysis: ClassAnalysis, view: View) -> list[Mark]:
    reading, eta = analysis.reading, analysis.eta
    shown = reading if reading and not analysis.agrees else ReportedRange(eta, eta)
    alike: dict[tuple[float, ...], list[int]] = {}
    for k, where in enumerate(np.c_[eta, shown.low, shown.high].tolist()):
        alike.setdefault(tuple(where), []).append(k)
    marks: list[Mark] = []
    if shown is reading:
        one = np.isfinite(shown.low) & (shown.low == shown.high)
        x, to_y = eta[one], shown.low[one]
        marks.append(Arrows("sent", Role.ARROW, x, x, x, to_y, "from η to the report", _MARKER_GAP))
    for (true, low, high), members in alike.items():
        if not view.left <= true <= view.right:
            continue
        key, role = members[0], Role.CHOSEN if shown is reading else Role.MAIN
        if shown is reading:
            marks += interval_marks(
                f"reported.{key}", role, [Interval(low, high)], true, (), view, upright=True
            )
        if view.contains(true, true):
            names = ", ".join(analysis.scene.names[k] for k in members)
            label = Label(f"true.{key}.label", Role.OBSERVED, true, true, names, bold=True)
            if key not in analysis.likeliest:  # in a crowd, a name must be right by its point
                label = label._replace(minor=True, toward=(1, -0.6) if high > true else (-1, 0.6))
            marks += [Point(f"true.{key}", Role.MAIN, true, true, handle=key), label]
    return marks
