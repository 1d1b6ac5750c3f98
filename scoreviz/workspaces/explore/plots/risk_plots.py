"""The plots of the conditional risk and of the loss against the score. Both can take a log axis."""

from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

from scoreviz.core.view import View
from scoreviz.model.analysis import Analysis, Probe
from scoreviz.model.functions import Floats
from scoreviz.model.loss_choice import Formula
from scoreviz.model.losses.loss import Loss, partial_losses, risk_terms
from scoreviz.model.made_loss import MadeLoss
from scoreviz.model.minimizer import Unattained, Unique
from scoreviz.model.risk_geometry import Slopes, least_risks_at, slopes_at_minimizer
from scoreviz.model.sampling import scores_in
from scoreviz.model.specs import Spec, build_loss
from scoreviz.notation import names, text
from scoreviz.plotting.markers import Wordings, curve_name, interval_marks, labelled
from scoreviz.plotting.marks import AnyRole, Curve, Guide, Label, Mark, Plot, Role
from scoreviz.workspaces.explore import summary
from scoreviz.workspaces.explore.plots.common import (
    PlottedLoss,
    compared_etas,
    compared_losses,
    eta_name,
    log_risk_range,
    losses_of,
    minimizer_curves,
    risk_range,
    score_range,
    usual_height,
)
from scoreviz.workspaces.explore.plots.tangents import slope_marks, slope_text, tangent_end

_HEADROOM = 2.8  # the height of the axis, over the loss at a score of 0
_HEADROOM_OF_ETAS, _HEADROOM_OF_SLOPES = 2.0, 1.4  # these look closer at the minimum
_TAIL = 0.6  # how far out a tail's value is read, as a share of the way to the edge


@lru_cache(maxsize=32)
def _sampled(loss: Loss, view: View) -> tuple[Floats, Floats]:
    scores = scores_in(view, loss, 201)
    return scores, partial_losses(loss, scores)


def _view(analysis: Analysis, top: float, log: bool) -> View:
    scores = score_range(analysis)
    heights = log_risk_range(analysis.loss, scores, top) if log else risk_range(analysis, top)
    return View(*scores, *heights)


def _risk_curves(analysis: Analysis, view: View) -> list[Mark]:
    eta, (main, *others) = analysis.scene.eta, losses_of(analysis)
    weights, (scores, sampled) = main.objective.class_weights(eta), _sampled(main.loss, view)
    positive, negative, risk = risk_terms(sampled, weights)
    name = names.loss_name(main.loss)
    marks: list[Mark] = []
    if analysis.scene.shows_terms:
        for key, role, values, across in (
            ("positive", Role.POSITIVE, positive, 0.87),
            ("negative", Role.NEGATIVE, negative, 0.13),
        ):
            marks.append(Curve(key, role, scores, values, words := f"{key} term"))
            if not analysis.at_endpoint:  # where one is zero, and the other is the risk itself
                label = curve_name(key, role, across, 0.12, words, f"{key}s")
                marks.append(label._replace(minor=True))
    marks.append(Curve("risk", Role.MAIN, scores, risk, f"risk of the {name}"))
    is_busy = others or analysis.scene.slopes
    wordings: Wordings = (
        (name, main.names[0]) if is_busy else (f"C(η, t)\n{name}", name, main.names[0])
    )
    if isinstance(analysis.scene.loss, Formula | MadeLoss):
        wordings = main.names if is_busy else (f"C(η, t)\n{main.names[0]}", *main.names)
    if analysis.compared_eta:
        at = eta_name(eta)
        wordings = (f"{at}\n{main.names[0]}", at) if others else (at,)
    marks.append(curve_name("risk", Role.MAIN, 0.35, 0.85, *wordings)._replace(bold=True))
    for compared in others:
        scores, sampled = _sampled(compared.loss, view)
        marks += [
            compared.curve(scores, risk_terms(sampled, weights)[2]),
            compared.label(0.15, 0.6),
        ]
    return marks


@lru_cache(maxsize=16)
def _other_eta_curves(
    main: PlottedLoss, others: tuple[tuple[str, AnyRole, Fraction], ...], view: View
) -> tuple[Mark, ...]:
    """Return the path of the minimum over all η, and the risk at each compared η."""
    marks: list[Mark] = []
    for mark in minimizer_curves(main._replace(key="path", role=Role.TRACE), View(*view[:2], 0, 1)):
        path = replace(mark, y=least_risks_at(main.objective, mark.y))
        marks.append(replace(path, name="path of the minimum") if isinstance(path, Curve) else path)
    name = curve_name(
        "path", Role.TRACE, 0.9, 0.1, "path of the minimum", "path of\nthe minimum", "minima"
    )
    marks.append(name._replace(minor=True))
    scores, sampled = _sampled(main.loss, view)
    for key, role, eta in others:
        risk = risk_terms(sampled, main.objective.class_weights(eta))[2]
        at = eta_name(eta)
        marks.append(Curve(key, role, scores, risk, f"risk at {at}"))
        marks.append(curve_name(key, role, 0.2 if 2 * eta > 1 else 0.8, 0.8, at))
    return tuple(marks)


def _best_words(analysis: Analysis, slopes: Slopes | None, log: bool) -> Wordings:
    minimizer, least = analysis.minimizer, text.trimmed(analysis.min_risk)
    best = text.statement(minimizer)
    if isinstance(minimizer, Unattained):
        verdict = "no finite minimizer" if minimizer.jump is None else "no minimizer"
        return f"{verdict}\nrisk → {least} as {best}", f"{verdict}\n{best}", best
    if log and analysis.min_risk == 0:
        return f"{best}\nrisk exactly 0, below any log axis", f"{best}\nrisk exactly 0"
    if slopes:
        slope = f"{'a kink: ' if slopes.risk.is_kink else ''}slope {slope_text(slopes.risk)}"
        return f"{best}\n{slope}", f"{best}\n{'a kink' if slopes.risk.is_kink else slope}", best
    return (
        (best,)
        if analysis.compared or analysis.compared_eta
        else (f"{best}\nminimum risk {least}", best)
    )


def _tail(analysis: Analysis, view: View) -> tuple[float, float] | None:
    """Return a score and its risk on a tail that looks like 0 but never reaches it, or None."""
    minimizer = analysis.minimizer
    if not isinstance(minimizer, Unattained) or not analysis.at_endpoint or analysis.min_risk:
        return None
    edge = view.right if minimizer.direction > 0 else view.left
    score = float(f"{_TAIL * edge:.1g}")
    risk = analysis.probe(score).risk
    return (score, risk) if risk > 0 and view.contains(score, risk) else None


def _best_marks(analysis: Analysis, view: View, log: bool) -> list[Mark]:
    slopes = slopes_at_minimizer(analysis) if analysis.scene.slopes else None
    words, marks = _best_words(analysis, slopes, log), list[Mark]()
    if not analysis.compared and not analysis.compared_eta and (tail := _tail(analysis, view)):
        still = f"still {text.number(tail[1])} at t = {text.trimmed(tail[0])}"
        if log:  # a line marks the place, since a dot would be taken for a minimizer
            marks.append(Guide("tail", Role.GUIDE, (tail[0], tail[0]), (view.bottom, tail[1])))
            marks.append(Label("tail.label", Role.MAIN, *tail, still, minor=True))
        else:  # the tail runs under the infimum's label, so the two share it
            words = (f"{words[0]}\n{still}", f"{words[1]}\n{still}", *words)
    pieces, least = analysis.minimizer.pieces, analysis.min_risk
    best = interval_marks("best", Role.MAIN, pieces, least, words, view, log=log)
    return (
        (slope_marks(analysis, slopes, view, log) if analysis.scene.slopes else []) + best + marks
    )


def risk_plot(analysis: Analysis, zoom: View | None, *, log: bool = False) -> Plot:
    """Plot the conditional risk C(η, t) against the score, with its minimizer and the probe."""
    scene, minimizer, least = analysis.scene, analysis.minimizer, analysis.min_risk
    height = max(usual_height(each.loss) for each in losses_of(analysis))
    weights = map(analysis.pair.objective.class_weights, (scene.eta, *scene.compare_eta))
    total_weight = max(map(sum, weights))
    headroom = _HEADROOM_OF_ETAS if scene.compare_eta else _HEADROOM
    top = (_HEADROOM_OF_SLOPES if scene.slopes else headroom) * height * total_weight
    view = zoom or _view(analysis, max(top, 1.1 * least), log)
    marks = _risk_curves(analysis, view)
    if isinstance(minimizer, Unique):
        marks.append(Guide("guide", Role.GUIDE, (minimizer.score,) * 2, (view.bottom, least)))
    for each, solved in compared_losses(analysis):
        key, best, risk = f"{each.key}_best", solved.minimizer, solved.min_risk
        words = (text.statement(best),) if len(analysis.compared) == 1 else ()
        marks += interval_marks(key, each.role, best.pieces, risk, words, view, log=log)
    etas = compared_etas(analysis)
    for key, role, solved in etas:
        pieces = solved.minimizer.pieces
        marks += interval_marks(f"{key}_best", role, pieces, solved.min_risk, (), view, log=log)
    others = tuple((key, role, solved.scene.eta) for key, role, solved in etas)
    marks += _best_marks(analysis, view, log)
    if scene.probe is not None:
        marks += _probe_marks(analysis.probe(scene.probe), view, log)
    return Plot(
        "score t",
        "C(η, t), log axis" if log else "average loss C(η, t)",
        view,
        _other_eta_curves(losses_of(analysis)[0], others, view) if others else (),
        tuple(marks),
        log_y=log,
        suggests_log=analysis.at_endpoint and analysis.min_risk >= 0,
    )


def _probe_marks(probe: Probe, view: View, log: bool) -> list[Mark]:
    score, risk, lines = probe.score, probe.risk, summary.probe_lines(probe)
    first = ", ".join(lines[:2])
    words = f"{first}\n{', '.join(lines[2:])}", "\n".join(lines), "\n".join(lines[:2])
    if probe.stepwise:
        steps = summary.stepwise_line(probe.stepwise)
        narrow = steps.replace(": ", ":\n").replace(", ", "\n")
        words = f"{words[0]}\n{steps}", f"{first}\n{steps}", narrow
    marks = labelled("probe", Role.PROBE, score, risk, words, view, log=log)
    if probe.slope is None or not view.contains(score, risk):
        return marks
    x, y = zip(*(tangent_end(score, risk, probe.slope, s, view, log) for s in (-1, 1)), strict=True)
    return [Guide("tangent", Role.PROBE, x, y), *marks]


@lru_cache(maxsize=16)
def _loss_curves(losses: tuple[PlottedLoss, ...], view: View) -> tuple[Mark, ...]:
    scores, (steps, _) = _sampled(build_loss(Spec("zero_one")), view)
    marks: list[Mark] = [Curve("zero_one", Role.POSITIVE, scores, steps, "0-1 loss")]
    marks.append(Guide("zero_one.step", Role.GUIDE, (0, 0), (max(view.bottom, 0), 1)))
    for each in losses:
        scores, (values, _) = _sampled(each.loss, view)
        marks += [each.curve(scores, values), each.label(0.3, 0.8)]
    name = curve_name("zero_one", Role.POSITIVE, 0.1, 0.3, "0-1 loss", "0-1")
    return *marks, name._replace(minor=True)


@lru_cache(maxsize=16)
def _partial_curves(losses: tuple[PlottedLoss, ...], view: View) -> tuple[Mark, ...]:
    """Return the curves of each class's loss against the score."""
    marks: list[Mark] = []
    for each in losses:
        scores, sides = _sampled(each.loss, view)
        for sign, sampled, curve in zip(
            (1, -1), sides, (each.key, f"{each.key}_negative"), strict=True
        ):
            whose = f"class {text.class_name(sign)}"
            marks.append(Curve(curve, each.role, scores, sampled, f"{each.name}, on {whose}"))
            named = (f"{short}, {whose}" for short in each.names) if len(losses) > 1 else ()
            label = curve_name(curve, each.role, 0.5 - 0.25 * sign, 0.8, *named, f"on {whose}")
            marks.append(label._replace(minor=each.role is not Role.MAIN and sign < 0))
    return tuple(marks)


def loss_plot(analysis: Analysis, zoom: View | None, *, log: bool = False) -> Plot:
    """Plot the loss against the margin or, if it is not symmetric, against the score."""
    loss, minimizer, (main, *others) = analysis.loss, analysis.minimizer, losses_of(analysis)
    losses = main._replace(key="loss"), *others
    by_margin = all(each.loss.symmetric for each in losses)
    top = _HEADROOM * usual_height(loss)
    view = zoom or _view(analysis, max(top, 1.5) if by_margin else top, log)
    marks: list[Mark] = []
    if isinstance(minimizer, Unique):
        sampled = map(float, loss.terms(minimizer.score))
        for sign, key, cost in zip((1, -1), ("positive", "negative"), sampled, strict=True):
            x = sign * minimizer.score if by_margin else minimizer.score
            value, whose = text.magnitude(cost), text.class_name(sign)
            words = f"loss {value} on class {whose} at t*", f"{value} on {whose}"
            marks += labelled(key, Role.MAIN, x, cost, words, view, log=log)
    return Plot(
        "margin y·t" if by_margin else "score t",
        "loss (log axis)" if log else "loss",
        view,
        (_loss_curves if by_margin else _partial_curves)(losses, view),
        tuple(marks),
        log_y=log,
        suggests_log=analysis.at_endpoint and analysis.min_risk >= 0,
    )
