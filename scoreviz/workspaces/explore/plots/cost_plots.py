"""The plots of what a report costs: its loss and risk, the tangent to H, and the weights."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.analysis import Analysis
from scoreviz.model.cost import Cost, NoCostReason, cost_of, kinks, tangents, weight_function
from scoreviz.model.functions import sorted_union
from scoreviz.model.links.link import Link
from scoreviz.model.loss_link_pair import Objective
from scoreviz.model.sampling import etas_in, least_risks, positive_losses_at, sampled
from scoreviz.notation import text
from scoreviz.notation.names import missing_link
from scoreviz.plotting.axis_ranges import UNIT, from_zero, round_up
from scoreviz.plotting.markers import Wordings, band, labelled, note
from scoreviz.plotting.marks import Guide, Label, Mark, Plot, Role, Shape
from scoreviz.workspaces.explore.plots.common import (
    ETA_AXIS,
    PlottedLoss,
    compared_least_risks,
    losses_of,
    ring_if_limit,
    risk_name,
    risk_range,
    usual_height,
)
from scoreviz.workspaces.explore.summary import cost_text, no_cost_note

_ABOVE_H, _ABOVE_REPORTS, _ABOVE_WEIGHTS = 1.4, 2.5, 4  # an axis's height, over a typical value
_ABOVE_LOSSES = 6


def _highest(losses: tuple[PlottedLoss, ...]) -> float:
    return max(float(sampled(least_risks, each.objective, *UNIT)[1].max()) for each in losses)


def _no_cost_label(analysis: Analysis, reason: NoCostReason, view: View) -> Label:
    return note("no_cost", no_cost_note(analysis, reason), 0.5, 0.92, view)


def _cost_words(cost: Cost) -> Wordings:
    return f"excess risk {cost_text(cost)}", f"excess {cost_text(cost)}", f"+{cost_text(cost)}"


def _reported_words(cost: Cost) -> Wordings:
    value = text.probability(cost.report)
    return f"reported {value}", value


def _gap(x: float, low: float, high: float, view: View) -> Guide:
    return Guide("gap", Role.CHOSEN_SET, (x, x), (low, min(high, view.top)))


@lru_cache(maxsize=16)
def _h_curves(losses: tuple[PlottedLoss, ...], view: View) -> tuple[Mark, ...]:
    marks: list[Mark] = []
    for each in losses:
        etas, risks = sampled(least_risks, each.objective, *view[:2])
        marks.append(each.curve(etas, risks, "minimum risk of the"))
        alone = each._replace(names=("minimum risk H(η)", "H(η)"))
        marks.append((each if len(losses) > 1 else alone).label(0.25, 0.35))
    return tuple(marks)


def _tangent_line(cost: Cost, view: View) -> list[Mark]:
    """Return the tangent to H at the report. At 0 or 1 it may be vertical."""
    at_zero, at_one = (float(height[0]) for height in cost.tangent)
    role, report = Role.CHOSEN_THIN if cost.excess else Role.MAIN_THIN, float(cost.report)
    if math.isnan(at_zero + at_one):
        return []
    if math.isinf(at_zero + at_one):
        return [Guide("tangent", role, (report, report), view[2:])]
    # A renderer pulls far ends in, which would tilt a steep line, so it is cut at the view.
    rise, ends = at_one - at_zero, np.array(view[:2])
    if rise:
        ends = np.clip([(height - at_zero) / rise for height in view[2:]], *view[:2])
    heights = np.clip(at_zero + rise * ends, view.bottom - view.height, view.top + view.height)
    return [Guide("tangent", role, tuple(ends.tolist()), tuple(heights.tolist()))]


def tangent_plot(analysis: Analysis, zoom: View | None) -> Plot:
    """Plot H(η) with its tangent at the report. The gap between them at η is the excess risk."""
    losses, eta, least = losses_of(analysis), float(analysis.scene.eta), analysis.min_risk
    view = zoom or View(*UNIT, *risk_range(analysis, _ABOVE_H * _highest(losses)))
    cost, marks = cost_of(analysis), list[Mark]()
    if isinstance(cost, NoCostReason):
        marks += labelled("least", Role.MAIN, eta, least, (), view)
        marks.append(_no_cost_label(analysis, cost, view))
    elif not cost.excess:
        words = "no gap: no excess risk", "no gap"
        marks += _tangent_line(cost, view) + labelled("least", Role.MAIN, eta, least, words, view)
    else:
        report, touch = float(cost.report), float(cost.tangent.at(cost.report)[0])
        marks += [*_tangent_line(cost, view), _gap(eta, least, cost.risk, view)]
        marks += labelled("least", Role.MAIN, eta, least, (), view, shape="dot")
        marks += labelled(
            "touch", Role.CHOSEN, report, touch, _reported_words(cost), view, minor=True
        )
        upper: Shape | None = "dot" if cost.risk <= view.top else None
        marks += labelled("cost", Role.CHOSEN, eta, cost.risk, _cost_words(cost), view, shape=upper)
    marks = compared_least_risks(analysis, view) + ring_if_limit(analysis, marks)
    still = _h_curves(losses, view)
    return Plot(ETA_AXIS, "conditional risk", view, still, tuple(marks), unit_x=True)


def report_risk_plot(analysis: Analysis, zoom: View | None) -> Plot:
    """Plot the conditional risk against the probability that is reported."""
    losses, eta, least = losses_of(analysis), analysis.scene.eta, analysis.min_risk
    view = zoom or View(*UNIT, *risk_range(analysis, _ABOVE_REPORTS * _highest(losses)))
    cost, marks = cost_of(analysis), list[Mark]()
    for each in losses:
        reports, lines = sampled(tangents, each.objective, *view[:2])
        marks.append(each.curve(reports, lines.at(eta), "risk of the"))
        marks.append(each.label(0.2 if 2 * eta >= 1 else 0.8, 0.7))
    true = text.probability(eta)
    words = f"{risk_name(analysis)} at q = η = {true}", f"η = {true}"
    wrong = isinstance(cost, Cost) and cost.excess > 0
    if isinstance(cost, NoCostReason):
        marks.append(_no_cost_label(analysis, cost, view))
    elif wrong:
        report = float(cost.report)
        marks.append(Guide("level", Role.GUIDE, (float(eta), report), (least, least)))
        marks.append(_gap(report, least, cost.risk, view))
        both = f"{_reported_words(cost)[0]}\n{_cost_words(cost)[0]}"
        marks += labelled("cost", Role.CHOSEN, report, cost.risk, (both, *_cost_words(cost)), view)
    marks += labelled("least", Role.MAIN, float(eta), least, words, view, minor=wrong)
    marks = compared_least_risks(analysis, view) + ring_if_limit(analysis, marks)
    return Plot("reported probability q", "conditional risk", view, (), tuple(marks), unit_x=True)


@lru_cache(maxsize=16)
def _true_class_curves(
    link: Link | None, losses: tuple[PlottedLoss, ...], view: View
) -> tuple[Mark, ...]:
    marks: list[Mark] = []
    reports = np.array(etas_in(view, Fraction(1, 2)), dtype=float)
    for each in losses:
        if read_by := link or each.objective.matching:
            values = positive_losses_at(each.loss, read_by, reports)
            marks += [each.curve(reports, values), each.label(0.2, 0.3)]
    return tuple(marks)


def true_class_plot(analysis: Analysis, zoom: View | None) -> Plot:
    """Plot the loss on a positive against the probability that the link gives to its class."""
    losses, pair = losses_of(analysis), analysis.pair
    top = _ABOVE_LOSSES * max(usual_height(each.loss) for each in losses)
    view = zoom or View(*UNIT, *risk_range(analysis, top))
    still = _true_class_curves(pair.link, losses, view)
    if pair.link is None:
        still += (note("no_link", missing_link(pair), 0.7, 0.9, view),)
    across = "probability of the true class"
    return Plot(across, "loss on a positive", view, still, unit_x=True)


@lru_cache(maxsize=64)
def _typical_weight(objective: Objective) -> float:
    etas, weights = sampled(weight_function, objective, *UNIT)
    middle = np.sort(weights[(np.abs(etas - 0.5) < 0.4) & (weights > 0)])
    return float(middle[len(middle) // 2]) if len(middle) else 0.0


@lru_cache(maxsize=16)
def _weight_curves(losses: tuple[PlottedLoss, ...], view: View, log: bool) -> tuple[Mark, ...]:
    marks: list[Mark] = []
    for each in losses:
        etas, weights = sampled(weight_function, each.objective, *view[:2])
        marks += [each.curve(etas, weights, "weight function of the"), each.label(0.15, 0.5)]
        for index, kink in enumerate(map(float, kinks(each.objective))):
            key, role = f"{each.key}.spike{index}", each.role
            if view.left <= kink <= view.right:
                words = ("a spike: H(η) has a kink", "spike") if role is Role.MAIN else ()
                marks.append(Guide(f"{key}.stem", role, (kink, kink), view[2:]))
                marks += labelled(key, role, kink, math.inf, words, view, log=log, minor=True)
    return tuple(marks)


def _between(objective: Objective, ends: tuple[float, float], view: View) -> list[Mark]:
    """Return the area under the weight function from the report to η."""
    etas, weights = sampled(weight_function, objective, *view[:2])
    if not (known := np.isfinite(weights)).any():
        return []
    low, high = sorted(ends)
    x = sorted_union(etas[(etas > low) & (etas < high)], ends)
    tops = np.interp(x, etas[known], weights[known])
    return [band("between", Role.CHOSEN, x, np.full_like(x, view.bottom), tops)]


def weight_plot(analysis: Analysis, zoom: View | None, *, log: bool = False) -> Plot:
    """Plot the weight function −H″(η), which shows where an error costs most."""
    losses, eta, objective = losses_of(analysis), analysis.scene.eta, analysis.pair.objective
    typical = max(_typical_weight(each.objective) for each in losses)
    heights = from_zero(_ABOVE_WEIGHTS * typical)
    if log:
        heights = round_up(typical) / 100, round_up(typical) * 1000
    view = zoom or View(*UNIT, *heights)
    cost, marks = cost_of(analysis), list[Mark]()
    if isinstance(cost, NoCostReason):
        marks.append(note("no_cost", no_cost_note(analysis, cost), 0.25, 0.92, view))
    elif cost.excess:
        report, there = float(cost.report), float(weight_function(objective, [cost.report])[0])
        marks += _between(objective, (report, float(eta)), view)
        words = _reported_words(cost)
        marks += labelled("report", Role.CHOSEN, report, there, words, view, log=log, minor=True)
    here = float(weight_function(objective, [eta])[0])
    words = f"weight {text.number(here)} at η", text.number(here)
    marks += labelled("weight", Role.MAIN, float(eta), here, words, view, log=log)
    still = _weight_curves(losses, view, log)
    y_title = "weight (log axis)" if log else "weight −H″(η)"
    plot = Plot(ETA_AXIS, y_title, view, still, tuple(marks), unit_x=True, log_y=log)
    return replace(plot, suggests_log=here > view.top)
