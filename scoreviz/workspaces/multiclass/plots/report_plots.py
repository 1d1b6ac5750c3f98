"""The plots of the reported against the true probabilities: as bars, and in the simplex."""

from collections.abc import Iterable

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.functions import Floats
from scoreviz.model.minimizer import Interval
from scoreviz.model.multiclass import geometry
from scoreviz.model.multiclass.analysis import SAME, ClassAnalysis, ClassLossLinkPair, ReportedRange
from scoreviz.model.multiclass.geometry import CORNERS, rescaled
from scoreviz.notation import text
from scoreviz.plotting import markers
from scoreviz.plotting.markers import Marks, Wordings, cached_marks, curve_name, note
from scoreviz.plotting.marks import Arrows, Curve, Guide, Label, Mark, Plot, Point, Role, Scatter
from scoreviz.workspaces.multiclass.findings import reported_name
from scoreviz.workspaces.multiclass.plots import common
from scoreviz.workspaces.multiclass.plots.common import bars, labelled_point, view_limit

_TRUE_SIDE, _REPORTED_SIDE = (-0.37, -0.015), (0.015, 0.37)  # of a class's place
_HEADROOM = 0.2  # of the range of the bars, for their numbers
_KEY_HEIGHT, _KEY_ACROSS = 0.93, (0.2, 0.66)  # shares of the view
_MOST_VALUES = 4  # classes whose bars have numbers
_MARGIN = 0.03
_MARKER_GAP = 0.5  # ems
_NO_LINK = "no link exists"
_TRIANGLE_VIEW = View(-0.09, 1.09, -0.1, geometry.HEIGHT + 0.125)
_OUTWARD = ((0, 1), (-1, -0.6), (1, -0.6))  # from each corner to its name
_LONGEST = 0.85 / geometry.STEPS  # of the field's arrows, so that none reaches the next
_SHADED = (
    "shaded: the Bayes\nclass is not recovered",
    "shaded: class\nnot recovered",
    "shaded:\nclass lost",
)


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
    places, tallest = np.arange(1.0, count + 1), analysis.eta
    marks: list[Mark] = [bars("true", Role.MAIN_BAR, places, analysis.eta, _TRUE_SIDE, "true")]
    values = list(_bar_values("true", Role.MAIN, _TRUE_SIDE, analysis.eta, view))
    if reading:
        single, tallest = reading.single, np.maximum(tallest, reading.high)
        heights, side = np.where(single, reading.low, np.nan), _REPORTED_SIDE
        role = Role.MATCHING_BAR if analysis.recovers else Role.CHOSEN_BAR
        marks.append(bars("reported", role, places[single], heights[single], side, "reported"))
        for k in np.flatnonzero(~single).tolist():
            x, ends = k + 1 + sum(side) / 2, (float(reading.low[k]), float(reading.high[k]))
            marks += _reported_range(k, x, *ends, view)
        role = Role.MAIN if analysis.recovers else Role.CHOSEN
        values += _bar_values("reported", role, side, heights, view)
    marks += values if count <= _MOST_VALUES else []
    marks += _key(analysis, _KEY_ACROSS[int(2 * tallest.argmax() + 1 < count)], view)
    y_title = "probability" if (low, high) == (0, 1) else "value"
    bounds = tuple(Guide(f"bound.{y}", Role.BORDER, view[:2], (y, y)) for y in (0, 1) if low)
    ticks = common.class_ticks(analysis)
    return Plot("class", y_title, view, bounds, tuple(marks), x_names=ticks, unit_y=True)


def _bar_values(
    key: str, role: Role, side: tuple[float, ...], heights: Floats, view: View
) -> Marks:
    for k, y in enumerate(heights.tolist()):
        if view.contains(x := k + 1 + sum(side) / 2, y):
            yield common.value_label(f"{key}.{k}", role, x, y, _two_decimals(y))


def _reported_range(k: int, x: float, low: float, high: float, view: View) -> list[Mark]:
    key, ends = f"reported.{k}", [Interval(low, high)]
    return markers.interval_marks(key, Role.CHOSEN, ends, x, (), view, upright=True)


def _key(analysis: ClassAnalysis, across: float, view: View) -> list[Mark]:
    """Return the bars' names, in their order and colours, on the side away from the tallest bar."""
    wording = reported_name(analysis) if analysis.reading else _NO_LINK
    both = f"true = {wording}"
    name = note("true.name", view, (across, _KEY_HEIGHT), both, role=Role.MAIN, bold=True)
    if analysis.recovers:
        return [name]
    true = name._replace(text="true", centred=False, toward=(-1, 0))
    reported = true._replace(key="reported.name", role=Role.CHOSEN, text=wording, toward=(1, 0))
    return [true, reported._replace(shorter=("reported" if analysis.reading else "no link",))]


def simplex_plot(analysis: ClassAnalysis, zoom: View | None) -> Plot:
    """Plot η and the report in a triangle or, unless K is 3, each class's report against its η."""
    if analysis.scene.count == 3:
        view = zoom or _TRIANGLE_VIEW
        still, moving = _triangle(analysis.pair, view), tuple(_in_triangle(analysis, view))
        return Plot("", "", view, still, moving, diagram=True)
    low, high = _range(analysis.reading)
    margin = _MARGIN * (high - low)
    view = zoom or View(-2 * _MARGIN, 1 + _MARGIN, low - margin, high + margin)
    still, moving = _diagonal(analysis.pair, view), tuple(_on_diagonal(analysis, view))
    return Plot("true probability η", "reported probability", view, still, moving, unit_x=True)


@cached_marks
def _diagonal(pair: ClassLossLinkPair, view: View) -> Marks:
    ends = np.array([max(view.left, view.bottom, 0), min(view.right, view.top, 1)])
    yield Curve("diagonal", Role.MAIN_THIN, ends, ends, "reported = true")
    yield curve_name("diagonal", Role.MAIN, (0.9, 0.8), "reported = true", minor=True)
    if not pair.has_link:
        yield note("reported.label", view, (0, 1), _NO_LINK, role=Role.CHOSEN)
    elif pair.count == 2 and (not pair.matched or pair.loss.bounded):
        yield Curve("chosen", Role.CHOSEN, *geometry.two_class_reports(pair), "reported for A")
        yield curve_name("chosen", Role.CHOSEN, (0.1, 0.3), "A, at any η", minor=True)


def _on_diagonal(analysis: ClassAnalysis, view: View) -> Marks:
    reading, eta = analysis.reading, analysis.eta
    shown = reading if reading and not analysis.agrees else ReportedRange(eta, eta)
    alike: dict[tuple[float, ...], list[int]] = {}
    for k, where in enumerate(np.c_[eta, shown.low, shown.high].tolist()):
        alike.setdefault(tuple(where), []).append(k)
    if shown is reading:
        x, to_y = eta[shown.single], shown.low[shown.single]
        yield Arrows("sent", Role.ARROW, x, x, x, to_y, "from η to the report", _MARKER_GAP)
    for (true, low, high), members in alike.items():
        if not view.left <= true <= view.right:
            continue
        key = members[0]
        if shown is reading:
            yield from _reported_range(key, true, low, high, view)
        if view.contains(true, true):
            names = ", ".join(analysis.scene.names[k] for k in members)
            label = Label(f"true.{key}.label", Role.OBSERVED, true, true, names, bold=True)
            if key not in analysis.likeliest:  # in a crowd, a name must be right by its point
                label = label._replace(minor=True, toward=(1, -0.6) if high > true else (-1, 0.6))
            yield from (Point(f"true.{key}", Role.MAIN, true, true, handle=key), label)


@cached_marks
def _triangle(pair: ClassLossLinkPair, view: View) -> Marks:
    """Yield the triangle, with A at the top, and what the loss and the link do all over it."""
    shaded: list[Mark] = []
    for k, piece in enumerate(geometry.failure_region(pair)):
        shaded += common.region(f"failure.{k}", Role.FAILURE, piece @ CORNERS, view)
    if shaded:
        yield from (*shaded, _corner_note("failure.name", Role.OBSERVED, _SHADED, 1, view))
    for k in range(3):
        middle = (CORNERS[k] + CORNERS[k - 1]) / 2
        yield from common.line(f"border.{k}", Role.BORDER, CORNERS.mean(axis=0), middle, view)
    if pair.has_link:
        yield from _field(pair, view)
    if pair.loss.bounded:
        x, y = (geometry.attained_outline(pair) @ CORNERS).T
        words = "a minimizer exists\nonly inside"
        yield Curve("attained", Role.MAIN_THIN, x, y, "edge of the attained")
        yield curve_name("attained", Role.MAIN, (0.5, 0.2), words, minor=True, backed=True)
    yield from common.outline("edge", Role.EDGE, CORNERS, view)
    for letter, (x, y), way in zip("ABC", CORNERS.tolist(), _OUTWARD, strict=True):
        if view.contains(x, y):
            yield Label(f"corner.{letter}", Role.OBSERVED, x, y, letter, bold=True, toward=way)


def _field(pair: ClassLossLinkPair, view: View) -> Marks:
    """Yield an arrow from each η of a grid toward its report, or a dot where the two are equal.

    Long arrows are shortened most, so that they keep apart.
    """
    true, reported = geometry.link_field(pair)
    starts, ways = true @ CORNERS, (rescaled(reported) - true) @ CORNERS
    lengths = np.hypot(*ways.T)
    kept, moved = np.abs(reported - true).max(axis=1) <= SAME, lengths > SAME
    words: Wordings = ()
    if kept.any():
        x, y = starts[kept].T
        yield Scatter("field.kept", Role.KEPT, x, y, "η that is recovered", size=0.28)
        words = "dots: other values of η\nthat are recovered", "dots:\nη recovered"
    if moved.any():
        shrink = _LONGEST * np.tanh(lengths[moved] / _LONGEST) / lengths[moved]
        (x, y), (to_x, to_y) = starts[moved].T, (starts[moved] + shrink[:, None] * ways[moved]).T
        yield Arrows("field", Role.FIELD, x, y, to_x, to_y, "toward the report, shortened")
        words = "small arrows: the link's\nerror at other η", "small arrows:\nany other η"
    if words:
        yield _corner_note("field.name", Role.REFERENCE, words, 0, view)._replace(minor=True)


def _corner_note(key: str, role: Role, words: Wordings, side: int, view: View) -> Label:
    """Return a note at the top left or the top right, where the triangle leaves room."""
    left = view.left + side * view.width / 2
    corner = View(left, left + view.width / 2, view.top - view.height / 3, view.top)
    return note(key, view, (side, 1), *words, role=role, within=corner, backed=True)


def _in_triangle(analysis: ClassAnalysis, view: View) -> list[Mark]:
    true, is_limit = analysis.eta @ CORNERS, analysis.minimizer.kind == "unattained"
    if analysis.agrees:
        words = f"true η = {reported_name(analysis)}", "η = limit" if is_limit else "η = reported"
        return labelled_point("true", Role.MAIN, true, words, view, ring=is_limit)
    report = _report(analysis, true, view)
    return [*report, *labelled_point("true", Role.MAIN, true, ("true η",), view)]


def _report(analysis: ClassAnalysis, true: Floats, view: View) -> Iterable[Mark]:
    def without_place(*words: str) -> list[Mark]:
        return [_corner_note("reported.label", Role.CHOSEN, words, 0, view)]

    reading, reported = analysis.reading, analysis.probabilities
    if reading is None:
        return without_place("no link exists, so\nnothing is reported", "no link")
    if not reading.in_range:
        why = "reported: outside [0, 1],\nand so off the triangle"
        return without_place(why, "reported:\noutside [0, 1]")
    if reported is None and analysis.scene.link.name == "softmax":
        names = "reported:\nany of these", "reported"
        image = geometry.set_image(analysis) @ CORNERS
        return common.whole_set("reported", Role.CHOSEN, image, names, view)
    if reported is None or not reading.total:
        return without_place("the values do not\nadd up to 1", "sum ≠ 1")
    place, wording = rescaled(reported) @ CORNERS, reported_name(analysis)
    (x, to_x), (y, to_y) = np.c_[true, place][:, :, None]
    arrow = Arrows("sent", Role.ARROW, x, y, to_x, to_y, f"from η to the {wording}", _MARKER_GAP)
    words: Wordings = (wording,)
    if not reading.adds_up:
        words = f"{wording}, rescaled\nit adds up to {text.trimmed(reading.total)}", "rescaled"
    ring = analysis.minimizer.kind == "unattained" or not reading.adds_up
    return [arrow, *labelled_point("reported", Role.CHOSEN, place, words, view, ring=ring)]
