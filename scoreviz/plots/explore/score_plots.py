"""The plots whose horizontal axis is the score: risk, link and loss."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.analysis import Analysis
from scoreviz.model.functions import Floats
from scoreviz.model.losses.loss import Loss
from scoreviz.model.minimizer import Unattained, Unique, span
from scoreviz.model.risk import Costs, costs, risk_terms
from scoreviz.model.setup import Objective, Setup
from scoreviz.model.specs import Spec, build_loss
from scoreviz.plots.explore import ranges
from scoreviz.plots.markers import labelled, note, stretch, traces
from scoreviz.plots.marks import AnyRole, Compared, Curve, Guide, Mark, Plot, Role
from scoreviz.report import summary, text


def _view(analysis: Analysis, bottom: float, top: float) -> View:
    reach = 1.02 * ranges.reach(analysis)
    return View(-reach, reach, bottom, top)


@lru_cache(maxsize=32)
def _sampled(loss: Loss, view: View) -> Costs:
    return costs(loss, ranges.scores_in(view, loss, 201))


def _risk_curves(analysis: Analysis, loss: Loss, view: View) -> tuple[Floats, ...]:
    """t, the two class terms and their sum."""
    paid = _sampled(loss, view)
    return paid.scores, *risk_terms(
        paid, analysis.setup.objective.class_weights(analysis.scene.eta)
    )


def risk_plot(analysis: Analysis, zoom: View | None, *, log: bool = False) -> Plot:
    scene, minimizer, rival = analysis.scene, analysis.minimizer, analysis.rival
    height = max(ranges.usual_height(t.loss) for t in (analysis.setup.objective, rival) if t)
    total_weight = sum(analysis.setup.objective.class_weights(scene.eta))
    view = zoom or _view(analysis, *ranges.heights(2.8 * height * total_weight, log))
    t, positive, negative, risk = _risk_curves(analysis, analysis.loss, view)
    marks: list[Mark] = []
    if scene.terms:
        weight = "" if scene.weight == 1 else "w "
        marks.append(Curve("positive", Role.POSITIVE, t, positive, f"{weight}η φ(t)"))
        marks.append(Curve("negative", Role.NEGATIVE, t, negative, "(1 − η) φ(−t)"))
    if rival:
        rival_t, *_, rival_risk = _risk_curves(analysis, rival.loss, view)
        marks.append(
            Curve("rival", Compared(0, 0), rival_t, rival_risk, summary.loss_name(rival.loss))
        )
    marks.append(Curve("risk", Role.MAIN, t, risk, "risk C(η, t)"))
    words = text.statement(minimizer)
    if isinstance(minimizer, Unique):
        foot = (view.bottom, analysis.min_risk)
        marks.append(Guide("guide", Role.GUIDE, (minimizer.score,) * 2, foot))
    elif isinstance(minimizer, Unattained):
        lack = "no finite minimizer" if minimizer.jump is None else "no minimizer"
        words = f"{lack}\nrisk → {text.trimmed(analysis.min_risk)} as {words}"
    marks += stretch("best", Role.MAIN, minimizer.pieces, analysis.min_risk, words, view)
    if analysis.rival_optimum:
        best, least = analysis.rival_optimum
        marks += stretch(
            "rival_best", Compared(0, 0), best.pieces, least, text.statement(best), view
        )
    if scene.probe is not None:
        marks += _probe_marks(analysis, scene.probe, view)
    title = "Which score has the least risk?"
    return Plot(title, "score t", "risk C(η, t)", view, (), tuple(marks), log_y=log)


def _probe_marks(analysis: Analysis, score: float, view: View) -> list[Mark]:
    probe = analysis.probe(score)
    lines = summary.probe_lines(probe)
    words = f"{', '.join(lines[:2])}\n{', '.join(lines[2:])}"
    marks = labelled("probe", Role.PROBE, score, probe.risk, words, view)
    if probe.slope is not None and math.isfinite(probe.slope) and view.contains(score, probe.risk):
        run = 0.1 * view.width / math.hypot(1, 0.5 * probe.slope * view.width / view.height)
        rise = (probe.risk - run * probe.slope, probe.risk + run * probe.slope)
        marks.insert(0, Guide("tangent", Role.PROBE, (score - run, score + run), rise))
    return marks


@lru_cache(maxsize=16)
def _link_curves(setup: Setup, rival: Objective | None, view: View) -> tuple[Mark, ...]:
    t = ranges.scores_in(view, setup.loss, 401)
    marks: list[Mark] = []
    if rival and rival.matching:
        values, legend = (
            rival.matching.probability(t),
            f"link of the {summary.loss_name(rival.loss)}",
        )
        # Two dashed lines on top of each other read as neither.
        if not (setup.link and np.allclose(values, setup.link.probability(t))):
            marks.append(Curve("rival", Compared(0, 0), t, values, legend))
    if setup.matching:
        marks.append(
            Curve("matching", Role.MAIN, t, setup.matching.probability(t), "matching link")
        )
    else:
        etas = ranges.etas_in(View(*view[2:], 0, 1), setup.objective.tie)
        best = [minimizer.pieces for minimizer in setup.objective.minimizers(etas)]
        for mark in traces("shared", Role.MAIN, etas, best, "η with this best score"):
            marks.append(replace(mark, x=mark.y, y=mark.x))
        marks.append(note("no_link", summary.missing_link(setup), 0.2, 0.88, view))
    if setup.link and not setup.matched:
        legend = summary.link_name(setup)
        marks.append(Curve("chosen", Role.CHOSEN, t, setup.link.probability(t), legend))
    return tuple(marks)


def link_plot(analysis: Analysis, zoom: View | None) -> Plot:
    setup, minimizer, eta = analysis.setup, analysis.minimizer, float(analysis.scene.eta)
    view = zoom or _view(analysis, *ranges.UNIT)
    low, high = span(minimizer)
    marks: list[Mark] = [Guide("guide", Role.GUIDE, (view.left, high), (eta, eta))]
    reported = analysis.probability
    if isinstance(minimizer, Unique):
        rise = (view.bottom, max(eta, reported or 0))
        marks.append(Guide("score_guide", Role.GUIDE, (low, low), rise))
    true = f"true η = {text.probability(analysis.scene.eta)}"
    marks += stretch("true", Role.MAIN, minimizer.pieces, eta, true, view)
    if reported is not None and not setup.matched:
        verb = "reading →" if isinstance(minimizer, Unattained) else "read as"
        words = f"{verb} {text.probability(reported)}"
        marks.insert(0, Guide("read_guide", Role.GUIDE, (view.left, high), (reported, reported)))
        marks += stretch("read", Role.CHOSEN, minimizer.pieces, reported, words, view)
    if analysis.rival and analysis.rival.matching and analysis.rival_optimum:
        marks += stretch(
            "rival_best", Compared(0, 0), analysis.rival_optimum[0].pieces, eta, "", view
        )
    if analysis.scene.probe is not None:
        probe = analysis.probe(analysis.scene.probe)
        if probe.probability is not None:
            marks += labelled("probe", Role.PROBE, probe.score, probe.probability, "", view)
    title = "What probability does a score mean?"
    still = _link_curves(setup, analysis.rival, view)
    return Plot(title, "score t", "probability q(t)", view, still, tuple(marks))


@lru_cache(maxsize=16)
def _loss_curves(loss: Loss, rival: Objective | None, view: View) -> tuple[Mark, ...]:
    drawn: dict[str, tuple[AnyRole, Loss]] = {
        "zero_one": (Role.POSITIVE, build_loss(Spec("zero_one")))
    }
    if rival:
        drawn["rival"] = (Compared(0, 0), rival.loss)
    drawn["loss"] = (Role.MAIN, loss)
    return tuple(
        Curve(key, role, *_sampled(each, view)[:2], summary.loss_name(each))
        for key, (role, each) in drawn.items()
    )


def loss_plot(analysis: Analysis, zoom: View | None, *, log: bool = False) -> Plot:
    loss, minimizer = analysis.loss, analysis.minimizer
    view = zoom or _view(analysis, *ranges.heights(max(2.8 * ranges.usual_height(loss), 1.5), log))
    marks: list[Mark] = []
    if isinstance(minimizer, Unique):
        for sign, key in ((1, "positive"), (-1, "negative")):
            margin = sign * minimizer.score
            cost = float(loss.at(margin))
            words = f"class {text.class_name(sign)} pays {text.magnitude(cost)} at t*"
            marks += labelled(key, Role.MAIN, margin, cost, words, view)
    still = _loss_curves(loss, analysis.rival, view)
    title = "What does each margin cost?"
    return Plot(title, "margin y·t", "loss φ", view, still, tuple(marks), log_y=log)
