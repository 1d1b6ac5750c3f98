"""The plot of the simplex of three classes, as a triangle with A at the top."""

from functools import lru_cache

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.functions import Floats
from scoreviz.model.multiclass.analysis import ClassAnalysis
from scoreviz.model.multiclass.geometry import (
    STEPS,
    attained_outline,
    failure_region,
    link_field,
    rescaled,
    set_image,
)
from scoreviz.model.multiclass.loss_link_pair import SAME, ClassLossLinkPair
from scoreviz.model.multiclass.positions import CORNERS, HEIGHT
from scoreviz.notation import text
from scoreviz.plotting.markers import note
from scoreviz.plotting.marks import Arrows, Curve, Label, Mark, Plot, Role, Scatter, Shape
from scoreviz.workspaces.multiclass.plots.common import (
    label_at,
    labelled_point,
    line,
    outline,
    region,
    report_role,
    reported_name,
    whole_set,
)

_VIEW = View(-0.09, 1.09, -0.1, HEIGHT + 0.125)
_CENTRE = CORNERS.mean(axis=0)
_OUTWARD = ((0, 1), (-1, -0.6), (1, -0.6))  # from each corner to its name
_LONGEST = 0.85 / STEPS  # of the field's arrows, so that none reaches the next
_MARKER_GAP = 0.5  # ems
_SHADED = (
    "shaded: the Bayes\nclass is not recovered",
    "shaded: class\nnot recovered",
    "shaded:\nclass lost",
)


def triangle_plot(analysis: ClassAnalysis, zoom: View | None) -> Plot:
    """Plot η and the reported probabilities in the triangle, with the link's effect elsewhere."""
    view = zoom or _VIEW
    return Plot("", "", view, _still(analysis.pair, view), _moving(analysis, view), diagram=True)


@lru_cache(maxsize=8)
def _still(pair: ClassLossLinkPair, view: View) -> tuple[Mark, ...]:
    marks = _failure(pair, view)
    for k in range(3):
        marks += line(f"border.{k}", Role.BORDER, _CENTRE, (CORNERS[k] + CORNERS[k - 1]) / 2, view)
    marks += [
        *_field(pair, view),
        *_attained_region(pair),
        *outline("edge", Role.EDGE, CORNERS, view),
    ]
    for name, corner, way in zip("ABC", CORNERS.tolist(), _OUTWARD, strict=True):
        if view.contains(*corner):
            marks.append(
                label_at(f"corner.{name}", Role.OBSERVED, corner, name, way)._replace(bold=True)
            )
    return tuple(marks)


def _failure(pair: ClassLossLinkPair, view: View) -> list[Mark]:
    pieces = [piece @ CORNERS for piece in failure_region(pair)]
    marks = [
        mark
        for k, piece in enumerate(pieces)
        for mark in region(f"failure.{k}", Role.FAILURE, piece, view)
    ]
    if not marks:
        return []
    return [*marks, _corner_note("failure.name", Role.OBSERVED, _SHADED, 1, view)]


def _field(pair: ClassLossLinkPair, view: View) -> list[Mark]:
    """Return an arrow from each η of a grid toward its report, or a dot where the two are equal.

    Long arrows are shortened most, so that they keep apart.
    """
    true, reported = link_field(pair)
    starts, ways = true @ CORNERS, (rescaled(reported) - true) @ CORNERS
    lengths = np.hypot(*ways.T)
    kept, moved = np.abs(reported - true).max(axis=1) <= SAME, lengths > SAME
    marks: list[Mark] = []
    words: tuple[str, ...] = ()
    if kept.any():
        x, y = starts[kept].T
        marks.append(Scatter("field.kept", Role.KEPT, x, y, "η that is recovered", size=0.28))
        words = "dots: other values of η\nthat are recovered", "dots:\nη recovered"
    if moved.any():
        shrink = _LONGEST * np.tanh(lengths[moved] / _LONGEST) / lengths[moved]
        (x, y), (to_x, to_y) = starts[moved].T, (starts[moved] + shrink[:, None] * ways[moved]).T
        marks.append(Arrows("field", Role.FIELD, x, y, to_x, to_y, "toward the report, shortened"))
        words = "small arrows: the link's\nerror at other η", "small arrows:\nany other η"
    if words:
        marks.append(
            _corner_note("field.name", Role.REFERENCE, words, 0, view)._replace(minor=True)
        )
    return marks


def _corner_note(key: str, role: Role, words: tuple[str, ...], side: int, view: View) -> Label:
    """Return a note at the top left or the top right, where the triangle leaves room."""
    left = view.left + side * view.width / 2
    corner = View(left, left + view.width / 2, view.top - view.height / 3, view.top)
    label = note(key, words[0], side, 1, view)
    return label._replace(role=role, shorter=words[1:], within=corner, backed=True)


def _attained_region(pair: ClassLossLinkPair) -> list[Mark]:
    if (edge := attained_outline(pair)) is None:
        return []
    x, y = (edge @ CORNERS).T
    words = "a minimizer exists\nonly inside"
    name = Label("attained.name", Role.MAIN, 0.5, 0.2, words, along="attained")
    return [
        Curve("attained", Role.MAIN_THIN, x, y, "edge of the attained"),
        name._replace(minor=True, backed=True),
    ]


def _limit_shape(analysis: ClassAnalysis) -> Shape | None:
    """Return a ring for a value that is only a limit, and else None, for the usual marker."""
    return "ring" if analysis.minimizer.kind == "unattained" else None


def _moving(analysis: ClassAnalysis, view: View) -> tuple[Mark, ...]:
    true, limit = analysis.eta @ CORNERS, _limit_shape(analysis)
    if analysis.agrees:
        words = (f"true η = {reported_name(analysis)}", "η = limit" if limit else "η = reported")
        return tuple(labelled_point("true", Role.MAIN, true, words, view, limit))
    return (
        *_report(analysis, true, view),
        *labelled_point("true", Role.MAIN, true, ("true η",), view),
    )


def _report(analysis: ClassAnalysis, true: Floats, view: View) -> list[Mark]:
    reading, reported = analysis.reading, analysis.probabilities
    if reading is None:
        return _no_report(view, "no link exists, so\nnothing is reported", "no link")
    if not reading.in_range:
        why = "reported: outside [0, 1],\nand so off the triangle"
        return _no_report(view, why, "reported:\noutside [0, 1]")
    if reported is None and analysis.scene.link.name == "softmax":
        words: tuple[str, ...] = ("reported:\nany of these", "reported")
        return whole_set("reported", Role.CHOSEN, set_image(analysis) @ CORNERS, words, view)
    if reported is None or not reading.total:
        return _no_report(view, "the values do not\nadd up to 1", "sum ≠ 1")
    place = rescaled(reported) @ CORNERS
    wording, role, shape = reported_name(analysis), report_role(analysis), _limit_shape(analysis)
    (x, to_x), (y, to_y) = np.c_[true, place][:, :, None]
    arrow = Arrows("sent", Role.ARROW, x, y, to_x, to_y, f"from η to the {wording}", _MARKER_GAP)
    if reading.adds_up:
        return [arrow, *labelled_point("reported", role, place, (wording,), view, shape)]
    words = (f"{wording}, rescaled\nit adds up to {text.trimmed(reading.total)}", "rescaled")
    return [arrow, *labelled_point("reported", Role.CHOSEN, place, words, view, "ring")]


def _no_report(view: View, *words: str) -> list[Mark]:
    return [_corner_note("reported.label", Role.CHOSEN, words, 0, view)]
