"""The plots against η that depend only on the loss: the minimizer, the least risk and ψ."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.analysis import Analysis
from scoreviz.model.loss_link_pair import Objective
from scoreviz.model.losses.loss import Loss
from scoreviz.model.losses.properties import has_psi, psi
from scoreviz.model.minimizer import Minimizer, Unattained, Unique
from scoreviz.model.sampling import etas_for, etas_in, least_risks
from scoreviz.model.specs import Spec, build_loss
from scoreviz.notation import text
from scoreviz.plotting import axis_ranges
from scoreviz.plotting.markers import (
    block,
    curve_name,
    interval_marks,
    labelled,
    note,
    point_or_arrow,
    set_valued_curves,
)
from scoreviz.plotting.marks import Curve, Guide, Label, Mark, Plot, Point, Role, Shape
from scoreviz.workspaces.explore.plots.common import (
    ETA_AXIS,
    PlottedLoss,
    compared_etas,
    compared_least_risks,
    compared_losses,
    losses_of,
    ring_if_limit,
    risk_name,
    risk_range,
    score_range,
)

_LIMIT_SHAPES: dict[Shape, Shape] = {"up": "rising", "down": "falling"}


def _bayes_regions(view: View) -> Iterator[Mark]:
    """Yield the two quadrants where a score has the sign of the Bayes class, with their labels."""
    for sign, edges in ((1, View(0.5, 1, 0, view.top)), (-1, View(0, 0.5, view.bottom, 0))):
        seen = View(*np.clip(edges[:2], *view[:2]), *np.clip(edges[2:], *view[2:]))
        if seen.width > 0 and seen.height > 0:
            key, bayes = f"bayes{sign:+}", f"Bayes class {text.class_name(sign)}"
            words = f"{bayes}, and t {'>' if sign > 0 else '<'} 0"
            name = note(f"{key}.label", words, (1 - sign) / 2, (1 + sign) / 2, seen)
            yield block(key, Role.REFERENCE, seen)
            yield name._replace(within=seen, shorter=(bayes,), minor=True)


def _limits(plotted: PlottedLoss, view: View) -> list[Point]:
    """Return a row of small markers that replaces the curve where the infimum is not attained."""
    etas = [eta for eta in np.linspace(view.left, view.right, 32).tolist() if 0 < eta < 1]
    minimizers = plotted.objective.minimizers(etas)
    points = [
        point_or_arrow(f"{plotted.key}.limit{index}", plotted.role, etas[index], limit, view)
        for index, best in enumerate(minimizers)
        if isinstance(best, Unattained)
        for limit in best.limits
    ]
    return [point._replace(shape=_LIMIT_SHAPES.get(point.shape, "ring")) for point in points]


@lru_cache(maxsize=16)
def _minimizer_curves(losses: tuple[PlottedLoss, ...], view: View) -> tuple[Mark, ...]:
    marks = [*_bayes_regions(view), Guide("zero", Role.REFERENCE, (0, 1), (0, 0))]
    main = losses[0].objective
    x = float(main.boundary or 0.5)
    if not main.loss.symmetric and x != 0.5 and view.contains(x, 0):
        at = text.probability(x)
        words = f"sign changes at η = {at}", f"η = {at}"
        marks += labelled("boundary", Role.REFERENCE, x, 0, words, view, shape="dot", minor=True)
    for each in losses:
        etas = etas_for(each.objective, view)
        best = [minimizer.pieces for minimizer in each.objective.minimizers(etas)]
        limits = _limits(each, view)
        marks += [*set_valued_curves(each.key, each.role, etas, best, each.name), *limits]
        if len(losses) > 1 and limits:
            x, y = limits[len(limits) // 4][2:4]
            marks.append(Label(f"{each.key}.name", each.role, x, y, each.names[0]))
        elif len(losses) > 1:
            marks.append(each.label(0.12, 0.2))
    return tuple(marks)


def _score_words(best: Minimizer) -> tuple[str]:
    exact_point = isinstance(best, Unique) and best.exact
    return (text.scores(best) if exact_point else text.statement(best),)


def minimizer_plot(analysis: Analysis, zoom: View | None) -> Plot:
    """Plot the minimizer t* against η."""
    losses, eta = losses_of(analysis), float(analysis.scene.eta)
    view = zoom or View(*axis_ranges.UNIT, *score_range(analysis))
    marks: list[Mark] = []
    for other in compared_etas(analysis):
        key, pieces = f"{other.key}_best", other.solved.minimizer.pieces
        marks += interval_marks(
            key, other.role, pieces, other.eta, (other.name,), view, upright=True
        )
    for each, solved in (*compared_losses(analysis), (losses[0], analysis)):
        best, main = solved.minimizer, solved is analysis
        key = "best" if main else f"{each.key}_best"
        words = _score_words(best) if main or len(losses) == 2 else ()
        marks += interval_marks(key, each.role, best.pieces, eta, words, view, upright=True)
    still = _minimizer_curves(losses, view)
    return Plot(ETA_AXIS, "minimizer t*", view, still, tuple(marks), unit_x=True)


@lru_cache(maxsize=16)
def _least_risk_curves(losses: tuple[PlottedLoss, ...], view: View) -> tuple[Mark, ...]:
    main = losses[0].objective
    etas = etas_in(view, main.tie)
    x = np.array(etas, dtype=float)
    zero_one = Objective(build_loss(Spec("zero_one")), main.weight)
    floor = PlottedLoss("zero_one", Role.POSITIVE, zero_one, ("0-1 loss",), "0-1 loss")
    curves = (each.curve(x, least_risks(each.objective, etas)) for each in (floor, *losses))
    labels = (each.label(0.3, 0.8) for each in losses)
    return *curves, *labels, floor.label(0.4, 0.1)._replace(minor=True)


@lru_cache(maxsize=16)
def _highest_least_risk(losses: tuple[PlottedLoss, ...]) -> float:
    curves = _least_risk_curves(losses, View(0, 1, 0, 1))
    return max(float(curve.y.max()) for curve in curves if isinstance(curve, Curve))


def least_risk_plot(analysis: Analysis, zoom: View | None) -> Plot:
    """Plot the least risk H(η), with that of the 0-1 loss."""
    losses, eta = losses_of(analysis), float(analysis.scene.eta)
    view = zoom or View(*axis_ranges.UNIT, *risk_range(analysis, 1.1 * _highest_least_risk(losses)))
    marks = compared_least_risks(analysis, view)
    least = text.trimmed(analysis.min_risk)
    words = f"{risk_name(analysis)} {least}", least
    marks += ring_if_limit(
        analysis, labelled("least", Role.MAIN, eta, analysis.min_risk, words, view)
    )
    still = _least_risk_curves(losses, view)
    return Plot(ETA_AXIS, "minimum risk H(η)", view, still, tuple(marks), unit_x=True)


@lru_cache(maxsize=16)
def _psi_curves(losses: tuple[PlottedLoss, ...], view: View) -> tuple[Mark, ...]:
    gaps = np.array(etas_in(view, losses[0].objective.tie), dtype=float)
    suffix = "" if losses[0].objective.weight == 1 else ", unweighted"
    marks: list[Mark] = []
    if lacking := [each for each in losses if not has_psi(each.loss)]:
        whose = "" if len(losses) == 1 else f" for {text.listed([e.names[0] for e in lacking])}"
        known = all(each.loss.calibrated is False for each in lacking)
        why = (
            "not classification-calibrated"
            if known
            else "not known to be classification-calibrated"
        )
        place = (0.5, 0.5) if len(lacking) == len(losses) else (0.3, 0.85)
        words = f"No ψ{whose}:\n{why}", f"No ψ{whose}"
        marks.append(note("no_psi", words[0], *place, view)._replace(shorter=words[1:]))
    for each in (each for each in losses if each not in lacking):
        marks.append(Curve(each.key, each.role, gaps, psi(each.loss, gaps), each.name + suffix))
        marks.append(curve_name(each.key, each.role, 0.85, 0.7, *(n + suffix for n in each.names)))
    return tuple(marks)


@lru_cache(maxsize=16)
def _highest_psi(loss: Loss) -> float:
    return float(psi(loss, np.ones(1))[0])


def psi_plot(analysis: Analysis, zoom: View | None) -> Plot:
    """Plot the ψ-transform, which bounds the excess 0-1 risk by the excess surrogate risk."""
    losses, gap = losses_of(analysis), float(abs(2 * analysis.scene.eta - 1))
    top = max((_highest_psi(each.loss) for each in losses if has_psi(each.loss)), default=1.0)
    view = zoom or View(*axis_ranges.UNIT, *axis_ranges.from_zero(top))
    marks: tuple[Mark, ...] = ()
    if has_psi(analysis.loss):
        cost = float(psi(analysis.loss, np.array([gap]))[0])
        words = f"ψ({text.probability(gap)}) = {text.trimmed(cost)}", text.trimmed(cost)
        marks = tuple(labelled("cost", Role.MAIN, gap, cost, words, view))
    still = _psi_curves(losses, view)
    return Plot("excess 0-1 risk θ = |2η − 1|", "ψ(θ)", view, still, marks, unit_x=True)
