"""The plots whose horizontal axis follows η: minimizer, recovery, least risk and ψ."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.analysis import Analysis
from scoreviz.model.losses.loss import Loss
from scoreviz.model.losses.psi import psi
from scoreviz.model.minimizer import Interval, Minimizer, Unattained
from scoreviz.model.setup import Objective, Setup, readings
from scoreviz.model.specs import Spec, build_loss
from scoreviz.plots.explore import ranges
from scoreviz.plots.markers import band, labelled, note, pointer, stretch, traces, upright_guide
from scoreviz.plots.marks import (
    AnyRole,
    Area,
    Compared,
    Curve,
    Guide,
    Mark,
    Plot,
    Point,
    Role,
    Shape,
)
from scoreviz.report import summary, text

_LIMIT_SHAPES: dict[Shape, Shape] = {"up": "rising", "down": "falling"}
_ETA_AXIS = "class probability η"


def _block(key: str, role: AnyRole, edges: View) -> Area:
    left, right, bottom, top = edges
    x, y = np.array([left, right, right, left]), np.array([bottom, bottom, top, top])
    return Area(key, role, x, y)


def _drawn(objective: Objective, rival: Objective | None) -> list[tuple[str, AnyRole, Objective]]:
    """The losses of a plot, the main one last so that it lies on top."""
    behind = [("rival", Compared(0, 0), rival)] if rival else []
    return [*behind, ("main", Role.MAIN, objective)]


@lru_cache(maxsize=16)
def _bayes_regions(view: View) -> tuple[tuple[Mark, ...], tuple[Mark, ...]]:
    """The two quadrants where a score has the Bayes sign, and their names."""
    areas, names = [], []
    for sign, edges in ((1, View(0.5, 1, 0, view.top)), (-1, View(0, 0.5, view.bottom, 0))):
        seen = View(*np.clip(edges[:2], *view[:2]), *np.clip(edges[2:], *view[2:]))
        if seen.width > 0 and seen.height > 0:
            key, words = f"bayes{sign:+}", f"Bayes class {text.class_name(sign)}"
            areas.append(_block(key, Role.REFERENCE, seen))
            name = note(f"{key}.label", words, 0.5 - sign * 0.24, 0.5 + sign * 0.36, seen)
            names.append(name._replace(within=seen))
    return tuple(areas), tuple(names)


def _limits(key: str, role: AnyRole, objective: Objective, view: View) -> Iterator[Point]:
    """A row of small markers stands in for the curve wherever no score is best."""
    etas = [eta for eta in np.linspace(view.left, view.right, 32).tolist() if 0 < eta < 1]
    for index, (eta, best) in enumerate(zip(etas, objective.minimizers(etas), strict=True)):
        for limit in best.limits if isinstance(best, Unattained) else ():
            point = pointer(f"{key}.limit{index}", role, eta, limit, view)
            yield point._replace(shape=_LIMIT_SHAPES.get(point.shape, "ring"))


@lru_cache(maxsize=16)
def _minimizer_curves(
    objective: Objective, rival: Objective | None, view: View
) -> tuple[Mark, ...]:
    marks = [*_bayes_regions(view)[0], Guide("zero", Role.REFERENCE, (0, 1), (0, 0))]
    etas = ranges.etas_in(view, objective.tie)
    for key, role, each in _drawn(objective, rival):
        best = each.minimizers(etas)
        marks += traces(key, role, etas, [m.pieces for m in best], summary.loss_name(each.loss))
        marks += _limits(key, role, each, view)
    return tuple(marks)


def minimizer_plot(analysis: Analysis, zoom: View | None) -> Plot:
    reach, eta = 1.06 * ranges.reach(analysis), float(analysis.scene.eta)
    view = zoom or View(*ranges.UNIT, -reach, reach)
    marks: list[Mark] = [upright_guide(eta, view)]
    found: list[tuple[str, AnyRole, Minimizer]] = [("best", Role.MAIN, analysis.minimizer)]
    if analysis.rival_optimum:
        found.append(("rival_best", Compared(0, 0), analysis.rival_optimum.minimizer))
    for key, role, best in found:
        marks += stretch(key, role, best.pieces, eta, text.statement(best), view, upright=True)
    marks += _bayes_regions(view)[1]
    still = _minimizer_curves(analysis.setup.objective, analysis.rival, view)
    title = "How does the best score follow η?"
    return Plot(title, _ETA_AXIS, "best score t*", view, still, tuple(marks), unit_x=True)


@lru_cache(maxsize=16)
def _recovery_curves(setup: Setup, view: View) -> tuple[Mark, ...]:
    marks: list[Mark] = []
    for index, flip in enumerate(setup.flips):
        edges = View(*flip, view.bottom, view.top)
        marks.append(_block(f"flip{index}", Role.FLIP, edges))
    if setup.flips or 2 * setup.threshold != 1:
        level = (float(setup.threshold),) * 2
        marks.append(
            Curve("threshold", Role.REFERENCE, np.array(view[:2]), np.array(level), "threshold")
        )
    etas = ranges.etas_in(view, setup.objective.tie)
    x = np.array(etas, dtype=float)
    if setup.matching:
        marks.append(Curve("matching", Role.MAIN, x, x, "matching link"))
    else:
        marks.append(Curve("ideal", Role.POSITIVE, x, x, "η itself"))
    if setup.link is None:
        marks.append(note("no_link", summary.missing_link(setup), 0.25, 0.8, view))
    elif not setup.matched and etas:
        low, high = readings(setup.link, setup.objective.minimizers(etas))
        known = ~np.isnan(low)
        values = [[Interval(*ends)] for ends in zip(low.tolist(), high.tolist(), strict=True)]
        marks.append(band("error", Role.CHOSEN, x[known], x[known], low[known]))
        marks += traces("chosen", Role.CHOSEN, etas, values, summary.link_name(setup))
    return tuple(marks)


def recovery_plot(analysis: Analysis, zoom: View | None) -> Plot:
    setup, reading, eta = analysis.setup, analysis.reading, float(analysis.scene.eta)
    view = zoom or View(*ranges.UNIT, *ranges.UNIT)
    marks: list[Mark] = [upright_guide(eta, view)]
    if reading is None or setup.matched:
        words = f"{'η comes back:' if reading else 'η ='} {text.probability(analysis.scene.eta)}"
        marks += labelled("true", Role.MAIN, eta, eta, words, view)
    else:
        words = summary.reported(analysis).note
        marks.append(pointer("true", Role.MAIN, eta, eta, view))
        marks += stretch("read", Role.CHOSEN, [Interval(*reading)], eta, words, view, upright=True)
    title, still = "Does the link give η back?", _recovery_curves(setup, view)
    return Plot(
        title,
        "true probability η",
        "reported q(t*)",
        view,
        still,
        tuple(marks),
        unit_x=True,
    )


@lru_cache(maxsize=16)
def _least_risk_curves(
    objective: Objective, rival: Objective | None, view: View
) -> tuple[Mark, ...]:
    etas = ranges.etas_in(view, objective.tie)
    floor = ("zero_one", Role.POSITIVE, Objective(build_loss(Spec("zero_one")), objective.weight))
    return tuple(
        Curve(
            key,
            role,
            np.array(etas, dtype=float),
            np.array([each.optimum(eta).risk for eta in etas]),
            summary.loss_name(each.loss),
        )
        for key, role, each in (floor, *_drawn(objective, rival))
    )


@lru_cache(maxsize=16)
def _highest_least_risk(objective: Objective, rival: Objective | None) -> float:
    curves = _least_risk_curves(objective, rival, View(0, 1, 0, 1))
    return max(float(curve.y.max()) for curve in curves if isinstance(curve, Curve))


def least_risk_plot(analysis: Analysis, zoom: View | None) -> Plot:
    objective, eta = analysis.setup.objective, float(analysis.scene.eta)
    top = 1.1 * _highest_least_risk(objective, analysis.rival)
    view = zoom or View(*ranges.UNIT, *ranges.from_zero(top))
    words = f"H = {text.trimmed(analysis.min_risk)}"
    marks = (
        upright_guide(eta, view),
        *labelled("least", Role.MAIN, eta, analysis.min_risk, words, view),
    )
    title, still = "How low can the risk go?", _least_risk_curves(objective, analysis.rival, view)
    return Plot(title, _ETA_AXIS, "least risk H(η)", view, still, marks, unit_x=True)


@lru_cache(maxsize=16)
def _psi_curves(objective: Objective, rival: Objective | None, view: View) -> tuple[Mark, ...]:
    gaps = np.array(ranges.etas_in(view, objective.tie), dtype=float)
    suffix = "" if objective.weight == 1 else ", unweighted"
    return tuple(
        Curve(key, role, gaps, psi(each.loss, gaps), summary.loss_name(each.loss) + suffix)
        for key, role, each in _drawn(objective, rival)
    )


@lru_cache(maxsize=16)
def _highest_psi(loss: Loss) -> float:
    return float(psi(loss, np.ones(1))[0])


def psi_plot(analysis: Analysis, zoom: View | None) -> Plot:
    objective, gap = analysis.setup.objective, float(abs(2 * analysis.scene.eta - 1))
    top = max(_highest_psi(each.loss) for *_, each in _drawn(objective, analysis.rival))
    view = zoom or View(*ranges.UNIT, *ranges.from_zero(top))
    cost = float(psi(analysis.loss, np.array([gap]))[0])
    words = f"ψ({text.probability(gap)}) = {text.trimmed(cost)}"
    marks = upright_guide(gap, view), *labelled("cost", Role.MAIN, gap, cost, words, view)
    title, still = "What must a wrong sign cost?", _psi_curves(objective, analysis.rival, view)
    return Plot(title, "excess 0-1 risk θ = |2η − 1|", "ψ(θ)", view, still, marks, unit_x=True)
