"""The plots of the loss against a probability: its minimizer, H, ψ, and what a report costs."""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

import numpy as np

from scoreviz.core.view import View
from scoreviz.model import sampling
from scoreviz.model.analysis import Analysis
from scoreviz.model.cost import Cost, NoCostReason, cost_of, kinks, tangents, weight_function
from scoreviz.model.functions import Floats, sorted_union
from scoreviz.model.links.link import Link
from scoreviz.model.loss_link_pair import Objective
from scoreviz.model.losses.loss import Loss
from scoreviz.model.losses.properties import has_psi, psi
from scoreviz.model.minimizer import Minimizer, Unattained, Unique
from scoreviz.model.sampling import etas_in, least_risks, sampled
from scoreviz.model.specs import Spec, build_loss
from scoreviz.notation import names, text
from scoreviz.plotting import markers
from scoreviz.plotting.axis_ranges import UNIT, from_zero, round_up
from scoreviz.plotting.markers import Marks, Wordings, cached_marks, labelled, note
from scoreviz.plotting.marks import Curve, Guide, Label, Mark, Plot, Point, Role, Shape
from scoreviz.workspaces.explore.plots import common
from scoreviz.workspaces.explore.plots.common import AllSeries, Series
from scoreviz.workspaces.explore.summary import loss_text

_LIMIT_SHAPES: dict[Shape, Shape] = {"up": "rising", "down": "falling"}
# The height of an axis, over a typical value.
_ABOVE_H, _ABOVE_REPORTS, _ABOVE_WEIGHTS, _ABOVE_LOSSES = 1.4, 2.5, 4, 6


def _bayes_regions(view: View) -> Marks:
    """Yield the two quadrants where a score has the sign of the Bayes class, with their labels."""
    for sign, edges in ((1, View(0.5, 1, 0, view.top)), (-1, View(0, 0.5, view.bottom, 0))):
        seen = View(*np.clip(edges[:2], *view[:2]), *np.clip(edges[2:], *view[2:]))
        if seen.width > 0 and seen.height > 0:
            key, bayes = f"bayes{sign:+}", f"Bayes class {text.class_name(sign)}"
            words = f"{bayes}, and t {'>' if sign > 0 else '<'} 0", bayes
            corner = (1 - sign) / 2, (1 + sign) / 2
            yield markers.block(key, Role.REFERENCE, seen)
            yield note(f"{key}.label", seen, corner, *words, within=seen, minor=True)


def _limits(loss: Series, view: View) -> Iterator[Point]:
    """Yield a row of small markers that replaces the curve where the infimum is not attained."""
    etas = [eta for eta in np.linspace(view.left, view.right, 32).tolist() if 0 < eta < 1]
    for k, best in enumerate(loss.objective.minimizers(etas)):
        for limit in best.limits if isinstance(best, Unattained) else ():
            point = markers.point_or_arrow(f"{loss.key}.limit{k}", loss.role, etas[k], limit, view)
            yield point._replace(shape=_LIMIT_SHAPES.get(point.shape, "ring"))


@cached_marks
def _minimizer_curves(losses: AllSeries, view: View) -> Marks:
    yield from _bayes_regions(view)
    yield Guide("zero", Role.REFERENCE, (0, 1), (0, 0))
    main = losses[0].objective
    x = float(main.boundary or 0.5)
    if not main.loss.symmetric and x != 0.5 and view.contains(x, 0):
        at = text.probability(x)
        words = f"sign changes at η = {at}", f"η = {at}"
        yield from labelled("boundary", Role.REFERENCE, x, 0, words, view, shape="dot", minor=True)
    for each in losses:
        etas = sampling.etas_for(each.objective, *view[:2])
        best = [minimizer.pieces for minimizer in each.objective.minimizers(etas)]
        yield from markers.set_valued_curves(each.key, each.role, etas, best, each.name)
        limits = [] if each.solved.loss.link else list(_limits(each, view))
        yield from limits
        if len(losses) > 1 and limits:
            x, y = limits[len(limits) // 4][2:4]
            yield Label(f"{each.key}.name", each.role, x, y, each.names[0])
        elif len(losses) > 1:
            yield each.label((0.12, 0.2))


def _score_words(best: Minimizer) -> Wordings:
    exact_point = isinstance(best, Unique) and best.exact
    return (text.scores(best) if exact_point else text.statement(best),)


def minimizer_plot(analysis: Analysis, zoom: View | None) -> Plot:
    """Plot the minimizer t* against η."""
    losses, best, eta = common.losses_of(analysis), analysis.minimizer, float(analysis.scene.eta)
    view, marks = zoom or View(*UNIT, *common.score_range(analysis)), list[Mark]()
    for each in common.other_optima(analysis):
        is_only_rival = len(losses) == 2 and each is losses[1]
        words = _score_words(each.solved.minimizer) if is_only_rival else each.dot_names
        marks += each.minimizer_marks(each.eta, words, view, upright=True)
    words = _score_words(best)
    marks += markers.interval_marks("best", Role.MAIN, best.pieces, eta, words, view, upright=True)
    still = _minimizer_curves(losses, view)
    return Plot(common.ETA_AXIS, "minimizer t*", view, still, tuple(marks), unit_x=True)


def _risk_name(analysis: Analysis) -> str:
    """Return the name of H(η), which is a minimum only if some score attains it."""
    return "infimum" if isinstance(analysis.minimizer, Unattained) else "minimum risk"


def _with_compared(analysis: Analysis, own: list[Mark], view: View) -> tuple[Mark, ...]:
    """Return a point on H for each compared η and loss, and over those the scene's own marks."""
    marks: list[Mark] = []
    for each in common.other_optima(analysis):
        least = each.solved.min_risk
        point = labelled(f"{each.key}_least", each.role, each.eta, least, each.dot_names, view)
        marks += common.ring_if_limit(each.solved, point)
    return *marks, *common.ring_if_limit(analysis, own)


@lru_cache(maxsize=16)
def _least_risks(losses: AllSeries, left: float, right: float) -> list[Floats]:
    """Return values of η in a range, and there H of the 0-1 loss and of each of these losses."""
    main = losses[0].objective
    etas = etas_in(left, right, main.tie)
    zero_one = Objective(build_loss(Spec("zero_one")), main.weight)
    objectives = zero_one, *(each.objective for each in losses)
    return [np.array(etas, dtype=float), *(least_risks(each, etas) for each in objectives)]


@cached_marks
def _least_risk_curves(losses: AllSeries, view: View) -> Marks:
    etas, floor, *curves = _least_risks(losses, *view[:2])
    yield Curve("zero_one", Role.POSITIVE, etas, floor, "0-1 loss")
    for each, risks in zip(losses, curves, strict=True):
        yield from each.curve(etas, risks, (0.3, 0.8))
    yield markers.curve_name("zero_one", Role.POSITIVE, (0.4, 0.1), "0-1 loss", minor=True)


def least_risk_plot(analysis: Analysis, zoom: View | None) -> Plot:
    """Plot the least risk H(η), with that of the 0-1 loss."""
    losses, eta, least = common.losses_of(analysis), float(analysis.scene.eta), analysis.min_risk
    highest = float(np.max(_least_risks(losses, *UNIT)[1:]))
    view = zoom or View(*UNIT, *common.risk_range(analysis, 1.1 * highest))
    words = f"{_risk_name(analysis)} {text.trimmed(least)}", text.trimmed(least)
    marks = _with_compared(analysis, labelled("least", Role.MAIN, eta, least, words, view), view)
    still = _least_risk_curves(losses, view)
    return Plot(common.ETA_AXIS, "minimum risk H(η)", view, still, marks, unit_x=True)


@cached_marks
def _psi_curves(losses: AllSeries, view: View) -> Marks:
    gaps = np.array(etas_in(*view[:2], losses[0].objective.tie), dtype=float)
    suffix = "" if losses[0].objective.weight == 1 else ", unweighted"
    if lacking := [each for each in losses if not has_psi(each.solved.loss)]:
        whose = "" if len(losses) == 1 else f" for {text.listed([e.names[0] for e in lacking])}"
        known = all(each.solved.loss.calibrated is False for each in lacking)
        why = f"{'not' if known else 'not known to be'} classification-calibrated"
        place = (0.5, 0.5) if len(lacking) == len(losses) else (0.3, 0.85)
        yield note("no_psi", view, place, f"No ψ{whose}:\n{why}", f"No ψ{whose}")
    for each in (each for each in losses if each not in lacking):
        named = replace(each, name=each.name + suffix, names=tuple(n + suffix for n in each.names))
        yield from named.curve(gaps, psi(each.solved.loss, gaps), (0.85, 0.7))


@lru_cache(maxsize=32)  # the top of the axis and each compared η are asked for at every frame
def _psi_at(loss: Loss, gap: float) -> float:
    return float(psi(loss, np.array([gap]))[0])


def psi_plot(analysis: Analysis, zoom: View | None) -> Plot:
    """Plot the ψ-transform, which bounds the excess 0-1 risk by the excess surrogate risk."""
    losses, marks = common.losses_of(analysis), list[Mark]()
    tops = (_psi_at(each.solved.loss, 1.0) for each in losses if has_psi(each.solved.loss))
    view = zoom or View(*UNIT, *from_zero(max(tops, default=1.0)))
    for each in (*common.compared_etas(analysis), losses[0]) if has_psi(analysis.loss) else ():
        gap = float(abs(2 * each.solved.scene.eta - 1))
        cost = _psi_at(analysis.loss, gap)
        key, words = f"{each.key}_cost", each.dot_names
        if each.solved is analysis:
            value = text.trimmed(cost)
            key, words = "cost", (f"ψ({text.probability(gap)}) = {value}", value)
        marks += labelled(key, each.role, gap, cost, words, view)
    still = _psi_curves(losses, view)
    return Plot("excess 0-1 risk θ = |2η − 1|", "ψ(θ)", view, still, tuple(marks), unit_x=True)


def _cost_view(analysis: Analysis, headroom: float) -> View:
    curves = (sampled(least_risks, each.objective, *UNIT)[1] for each in common.losses_of(analysis))
    highest = max(float(risks.max()) for risks in curves)
    return View(*UNIT, *common.risk_range(analysis, headroom * highest))


def _no_cost_note(analysis: Analysis, reason: NoCostReason, across: float, view: View) -> Label:
    return note("no_cost", view, (across, 0.92), reason.value or names.missing_link(analysis.pair))


def _cost_words(cost: Cost) -> Wordings:
    excess = loss_text(cost.excess)
    return f"excess risk {excess}", f"excess {excess}", f"+{excess}"


def _reported_words(cost: Cost) -> Wordings:
    value = text.probability(cost.report)
    return f"reported {value}", value


@cached_marks
def _h_curves(losses: AllSeries, view: View) -> Marks:
    for each in losses:
        named = each if len(losses) > 1 else replace(each, names=("minimum risk H(η)", "H(η)"))
        etas, risks = sampled(least_risks, each.objective, *view[:2])
        yield from named.curve(etas, risks, (0.25, 0.35), "minimum risk of the")


def _tangent_line(cost: Cost, view: View) -> Marks:
    """Yield the tangent to H at the report. At 0 or 1 it may be vertical."""
    at_zero, at_one = (float(height[0]) for height in cost.tangent)
    role, report = Role.CHOSEN_THIN if cost.excess else Role.MAIN_THIN, float(cost.report)
    if math.isinf(at_zero + at_one):
        yield Guide("tangent", role, (report, report), view[2:])
    elif not math.isnan(at_zero + at_one):
        # A renderer pulls far ends in, which would tilt a steep line, so it is cut at the view.
        rise, ends = at_one - at_zero, np.array(view[:2])
        if rise:
            ends = np.clip([(height - at_zero) / rise for height in view[2:]], *view[:2])
        heights = np.clip(at_zero + rise * ends, view.bottom - view.height, view.top + view.height)
        yield Guide("tangent", role, tuple(ends.tolist()), tuple(heights.tolist()))


def tangent_plot(analysis: Analysis, zoom: View | None) -> Plot:
    """Plot H(η) with its tangent at the report. The gap between them at η is the excess risk."""
    eta, least = float(analysis.scene.eta), analysis.min_risk
    view, cost = zoom or _cost_view(analysis, _ABOVE_H), cost_of(analysis)
    if isinstance(cost, NoCostReason):
        marks = labelled("least", Role.MAIN, eta, least, (), view)
        marks.append(_no_cost_note(analysis, cost, 0.5, view))
    elif not cost.excess:
        words: Wordings = "no gap: no excess risk", "no gap"
        marks = [*_tangent_line(cost, view), *labelled("least", Role.MAIN, eta, least, words, view)]
    else:
        report, touch = float(cost.report), float(cost.tangent.at(cost.report)[0])
        gap = Guide("gap", Role.CHOSEN_SET, (eta, eta), (least, min(cost.risk, view.top)))
        marks, words = [*_tangent_line(cost, view), gap], _reported_words(cost)
        marks += labelled("least", Role.MAIN, eta, least, (), view, shape="dot")
        marks += labelled("touch", Role.CHOSEN, report, touch, words, view, minor=True)
        upper: Shape | None = "dot" if cost.risk <= view.top else None
        marks += labelled("cost", Role.CHOSEN, eta, cost.risk, _cost_words(cost), view, shape=upper)
    still = _h_curves(common.losses_of(analysis), view)
    moving = _with_compared(analysis, marks, view)
    return Plot(common.ETA_AXIS, "conditional risk", view, still, moving, unit_x=True)


def report_risk_plot(analysis: Analysis, zoom: View | None) -> Plot:
    """Plot the conditional risk against the probability that is reported."""
    eta, least, marks = analysis.scene.eta, analysis.min_risk, list[Mark]()
    view, cost = zoom or _cost_view(analysis, _ABOVE_REPORTS), cost_of(analysis)
    for each in common.losses_of(analysis):
        reports, lines = sampled(tangents, each.objective, *view[:2])
        near = 0.2 if 2 * eta >= 1 else 0.8, 0.7
        marks += each.curve(reports, lines.at(eta), near, "risk of the")
    true = text.probability(eta)
    words = f"{_risk_name(analysis)} at q = η = {true}", f"η = {true}"
    wrong = isinstance(cost, Cost) and cost.excess > 0
    if isinstance(cost, NoCostReason):
        marks.append(_no_cost_note(analysis, cost, 0.5, view))
    elif wrong:
        report, top = float(cost.report), min(cost.risk, view.top)
        marks.append(Guide("level", Role.GUIDE, (float(eta), report), (least, least)))
        marks.append(Guide("gap", Role.CHOSEN_SET, (report, report), (least, top)))
        both = f"{_reported_words(cost)[0]}\n{_cost_words(cost)[0]}"
        marks += labelled("cost", Role.CHOSEN, report, cost.risk, (both, *_cost_words(cost)), view)
    marks += labelled("least", Role.MAIN, float(eta), least, words, view, minor=wrong)
    moving = _with_compared(analysis, marks, view)
    return Plot("reported probability q", "conditional risk", view, (), moving, unit_x=True)


@cached_marks
def _true_class_curves(link: Link | None, losses: AllSeries, view: View) -> Marks:
    reports = np.array(etas_in(*view[:2], Fraction(1, 2)), dtype=float)
    for each in losses:
        if read_by := link or each.objective.matching:
            values = sampling.positive_losses_at(each.solved.loss, read_by, reports)
            yield from each.curve(reports, values, (0.2, 0.3))
    if link is None:
        yield note("no_link", view, (0.7, 0.9), names.missing_link(losses[0].solved.pair))


def true_class_plot(analysis: Analysis, zoom: View | None) -> Plot:
    """Plot the loss on a positive against the probability that the link gives to its class."""
    losses = common.losses_of(analysis)
    top = _ABOVE_LOSSES * max(common.usual_height(each.solved.loss) for each in losses)
    view = zoom or View(*UNIT, *common.risk_range(analysis, top))
    still = _true_class_curves(analysis.pair.link, losses, view)
    return Plot("probability of the true class", "loss on a positive", view, still, unit_x=True)


@lru_cache(maxsize=64)
def _typical_weight(objective: Objective) -> float:
    etas, weights = sampled(weight_function, objective, *UNIT)
    middle = np.sort(weights[(np.abs(etas - 0.5) < 0.4) & (weights > 0)])
    return float(middle[len(middle) // 2]) if len(middle) else 0.0


@cached_marks
def _weight_curves(losses: AllSeries, view: View, log: bool) -> Marks:
    for each in losses:
        etas, weights = sampled(weight_function, each.objective, *view[:2])
        yield from each.curve(etas, weights, (0.15, 0.5), "weight function of the")
        for index, kink in enumerate(map(float, kinks(each.objective))):
            key, role = f"{each.key}.spike{index}", each.role
            if view.left <= kink <= view.right:
                words = ("a spike: H(η) has a kink", "spike") if role is Role.MAIN else ()
                yield Guide(f"{key}.stem", role, (kink, kink), view[2:])
                yield from labelled(key, role, kink, math.inf, words, view, log=log, minor=True)


def _between(objective: Objective, ends: tuple[float, float], view: View) -> Marks:
    """Yield the area under the weight function from the report to η."""
    etas, weights = sampled(weight_function, objective, *view[:2])
    if (known := np.isfinite(weights)).any():
        x = sorted_union(etas[(etas > min(ends)) & (etas < max(ends))], ends)
        tops = np.interp(x, etas[known], weights[known])
        yield markers.band("between", Role.CHOSEN, x, np.full_like(x, view.bottom), tops)


def weight_plot(analysis: Analysis, zoom: View | None, *, log: bool = False) -> Plot:
    """Plot the weight function −H″(η), which shows where an error costs most."""
    losses, eta, objective = common.losses_of(analysis), analysis.scene.eta, analysis.pair.objective
    typical = max(_typical_weight(each.objective) for each in losses)
    heights = from_zero(_ABOVE_WEIGHTS * typical)
    if log:
        heights = round_up(typical) / 100, round_up(typical) * 1000
    view, cost, marks = zoom or View(*UNIT, *heights), cost_of(analysis), list[Mark]()
    if isinstance(cost, NoCostReason):
        marks.append(_no_cost_note(analysis, cost, 0.25, view))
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
    plot = Plot(common.ETA_AXIS, y_title, view, still, tuple(marks), unit_x=True, log_y=log)
    return replace(plot, suggests_log=here > view.top)
