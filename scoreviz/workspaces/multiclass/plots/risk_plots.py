"""The plot of the minimizer: a risk curve for two classes, contours for three, else the scores."""

import math
from collections.abc import Iterable

import numpy as np
from contourpy import contour_generator

from scoreviz.core.view import View
from scoreviz.model.minimizer import Interval
from scoreviz.model.multiclass.analysis import ClassAnalysis
from scoreviz.model.multiclass.geometry import descent_ray, gaps, risk_on_grid, set_corners
from scoreviz.notation import text
from scoreviz.plotting.layout.patches import shares_in_view
from scoreviz.plotting.markers import Marks, cached_marks, interval_marks, named_curve, note
from scoreviz.plotting.marks import Area, Arrows, Curve, Guide, Mark, Plot, Role
from scoreviz.workspaces.multiclass.plots import common
from scoreviz.workspaces.multiclass.plots.common import class_ticks, labelled_point, view_limit

_INSIDE_CONTOURS = np.array([0.012, 0.05, 0.11, 0.2, 0.32, 0.47, 0.65, 0.84])  # shares of the view
_TINTED = 5  # of the contours, from the innermost
_MARGIN = 1.08  # keeps round ticks out of the corners
_ESCAPE_FROM = 0.55  # the share of the way to the view's edge at which its arrow starts
_CURVE_POINTS, _GRID_POINTS = 201, 61
_MOST_VALUES = 6  # classes whose scores are written out
_SLICES = {"squared": "scores add up to 1", "one_vs_rest": "sigmoids add up to 1"}
_LEADS = (("A", 1, 0), ("B", 0, 1), ("C", 0, 0))  # with the corner of the view in which each does


def risk_plot(analysis: ClassAnalysis, zoom: View | None) -> Plot:
    """Plot the minimizer in the way that suits the number of classes."""
    plot = {2: _curve_plot, 3: _contour_plot}.get(analysis.scene.count, _scores_plot)
    return plot(analysis, zoom)


def _usual_reach(analysis: ClassAnalysis) -> float:
    usual = {"squared": 1.25, "crammer_singer": 2.5, "exponential": 5 * (analysis.scene.count - 1)}
    return usual.get(analysis.scene.loss.name, 5)


def _gap_reach(analysis: ClassAnalysis) -> float:
    best = analysis.minimizer
    places = descent_ray(analysis)[0] if best.kind == "unattained" else gaps(best.points)
    return view_limit(places, _usual_reach(analysis))


def _best_words(analysis: ClassAnalysis) -> tuple[str, ...]:
    risk = text.trimmed(analysis.min_risk)
    return {
        "unique": (f"t*: risk {risk}", "t*"),
        "set": (f"a set of minimizers\nminimum risk {risk}", "minimizers"),
        "unattained": (f"not attained\nrisk → {risk}", "not attained"),
    }[analysis.minimizer.kind]


def _slice_note(analysis: ClassAnalysis, view: View) -> Marks:
    if where := _SLICES.get(analysis.scene.loss.name):
        yield note("slice", view, (0.5, 0), f"slice: {where}", backed=True)


def _curve_plot(analysis: ClassAnalysis, zoom: View | None) -> Plot:
    reach, best, least = _gap_reach(analysis), analysis.minimizer, analysis.min_risk
    level = float(risk_on_grid(analysis, 1, (0, 0))[0])
    top = math.pow(2, math.ceil(math.log2(2.5 * level))) if level > 0 else 1
    view = zoom or View(-reach, reach, 0, top)
    x = np.linspace(view.left, view.right, _CURVE_POINTS)
    risk = risk_on_grid(analysis, _CURVE_POINTS, view[:2])
    if best.kind == "unattained":
        ends = descent_ray(analysis)[1] * math.inf
    else:
        ends = gaps(best.vertices(far=2 * max(map(abs, view[:2])) + 2))
    pieces = [Interval(float(ends.min()), float(ends.max()))]
    moving = (
        *named_curve("risk", Role.MAIN, x, risk, (0.2, 0.7), "risk", minor=True),
        *interval_marks("best", Role.MAIN, pieces, least, _best_words(analysis), view),
        *_slice_note(analysis, view),
    )
    return Plot("score A − score B", "average loss C(η, t)", view, (), moving)


def _contour_plot(analysis: ClassAnalysis, zoom: View | None) -> Plot:
    reach = _MARGIN * _gap_reach(analysis)
    view = zoom or View(-reach, reach, -reach, reach)
    moving = (*_contours(analysis, view), *_best(analysis, view), *_slice_note(analysis, view))
    return Plot("score A − score C", "score B − score C", view, _leads(view), moving)


@cached_marks
def _leads(view: View) -> Marks:
    """Yield the three regions in which each class has the largest score, with their names."""
    for k, end in enumerate(2 * max(map(abs, view)) * np.array([(1, 1), (-1, 0), (0, -1)])):
        yield from common.line(f"border.{k}", Role.BORDER, np.zeros(2), end, view)
    for name, across, up in _LEADS if view.contains(0, 0) else ():
        sides = ((view.left, 0), (view.right / 2, view.right))[across]
        corner = View(*sides, *((view.bottom, 0), (view.top / 2, view.top))[up])
        words = note(f"leads.{name}", view, (across, up), f"{name} leads", within=corner)
        yield words._replace(minor=True, backed=True)


def _contours(analysis: ClassAnalysis, view: View) -> list[Mark]:
    """Return contours that each enclose a fixed share of the view, so that they suit any loss."""
    x, y = np.linspace(*view[:2], _GRID_POINTS), np.linspace(*view[2:], _GRID_POINTS)
    risk = risk_on_grid(analysis, _GRID_POINTS, view[:2], view[2:])
    ranked = np.sort(risk, axis=None)
    levels = ranked[(_INSIDE_CONTOURS * len(ranked)).astype(int)]
    tracer = contour_generator(x, y, risk, line_type="ChunkCombinedNan")
    tints: list[Mark] = []
    marks: list[Mark] = []
    for k, level in enumerate(levels.tolist()):
        # On a flat floor, a contour would trace nothing but rounding.
        real = math.isfinite(level) and not math.isclose(level, ranked[0], rel_tol=1e-9)
        points = tracer.lines(level)[0][0] if real else None
        across, up = np.empty((2, 0)) if points is None else np.transpose(points)
        marks.append(Curve(f"contour.{k}", Role.CONTOUR, across, up, f"risk {text.number(level)}"))
        if real and k < _TINTED:
            pieces = enumerate(tracer.filled(-math.inf, level)[0])
            tints += [Area(f"depth.{k}.{n}", Role.DEPTH, *np.asarray(each).T) for n, each in pieces]
    return tints + marks


def _best(analysis: ClassAnalysis, view: View) -> Iterable[Mark]:
    best, words = analysis.minimizer, _best_words(analysis)
    far = 4 * max(map(abs, view)) + 4
    if best.kind == "unique":
        return labelled_point("best", Role.MAIN, gaps(best.points[0]), words, view)
    if best.kind == "set":
        return common.whole_set("best", Role.MAIN, set_corners(analysis, far), words, view)
    start, direction = descent_ray(analysis)
    way = far * direction
    enters, leaves = shares_in_view(start, start + way, view)
    if enters >= leaves:
        return labelled_point("best", Role.MAIN, start + way, words, view)
    tail = start + (enters + _ESCAPE_FROM * (leaves - enters)) * way
    (x, to_x), (y, to_y) = np.c_[tail, start + way][:, :, None]
    return [
        Arrows("best", Role.MAIN, x, y, to_x, to_y, "toward the infimum"),
        labelled_point("best", Role.MAIN, tail, words, view)[-1],
    ]


def _scores_plot(analysis: ClassAnalysis, zoom: View | None) -> Plot:
    """Plot a stem for each class or, for a set, a range with the largest score held at 0."""
    best, count, felt = analysis.minimizer, analysis.scene.count, analysis.loss.shift == "sensitive"
    centred = best.kind == "unique" and not felt
    scores = analysis.pair.shown(best.points) if centred else best.vertices()
    reach = view_limit(scores, _usual_reach(analysis) * (1 if felt else 0.5))
    view = zoom or View(0.5, count + 0.5, -1.25 * reach, (1.25 if centred or felt else 0.4) * reach)
    marks: list[Mark] = []
    for (place, name), column in zip(class_ticks(analysis), scores.T.tolist(), strict=True):
        if not view.left <= place <= view.right:
            continue
        key, low, high = f"best.{name}", min(column), max(column)
        ends = Interval(low, high)
        if low == high:
            marks.append(Guide(f"{key}.stem", Role.MAIN_THIN, (place, place), (0, low)))
        marks += interval_marks(key, Role.MAIN, [ends], place, (), view, upright=True)
        if low == high and count <= _MOST_VALUES and view.contains(place, low):
            marks.append(common.value_label(key, Role.MAIN, place, low, text.trimmed(low)))
    words = _best_words(analysis)
    in_one_line = words[0].replace("\n", ": ")
    marks.append(note("best.label", view, (1, 1), in_one_line, *words, role=Role.MAIN))
    y_title = "minimizer t*" if felt else "score, centred" if centred else "score − largest score"
    zero = Guide("zero", Role.REFERENCE, view[:2], (0, 0))
    return Plot("class", y_title, view, (zero,), tuple(marks), x_names=class_ticks(analysis))
