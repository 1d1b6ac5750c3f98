"""The plots of the conditional risk and of the loss against the score. Both can take a log axis."""

import math
from dataclasses import replace
from functools import lru_cache

from scoreviz.core.view import View
from scoreviz.model.analysis import Analysis, Probe, Slopes
from scoreviz.model.functions import Floats
from scoreviz.model.losses.loss import Loss, partial_losses, risk_terms
from scoreviz.model.minimizer import Unattained, Unique
from scoreviz.model.sampling import least_risks, scores_in
from scoreviz.model.specs import Spec, build_loss
from scoreviz.notation import names, text
from scoreviz.plotting import markers
from scoreviz.plotting.markers import Marks, Wordings, cached_marks, curve_name, labelled, note
from scoreviz.plotting.marks import Curve, Guide, Label, Mark, Plot, Point, Role
from scoreviz.plotting.scale import flat_view
from scoreviz.workspaces.explore import summary
from scoreviz.workspaces.explore.plots import common
from scoreviz.workspaces.explore.plots.common import AllSeries, Series

_HEADROOM = 2.8  # the height of the axis, over the loss at a score of 0
_HEADROOM_OF_ETAS, _HEADROOM_OF_SLOPES = 2.0, 1.4  # these look closer at the minimum
_TAIL = 0.6  # how far out a tail's value is read, as a share of the way to the edge
_REACH = 0.1  # half a tangent's length, as a share of the view's width


@lru_cache(maxsize=32)
def _sampled(loss: Loss, view: View) -> tuple[Floats, Floats]:
    scores = scores_in(view, loss, 201)
    return scores, partial_losses(loss, scores)


def _risks(analysis: Analysis, view: View) -> tuple[Floats, Floats, Floats, Floats]:
    """Return scores across the view, and at those the two terms of the risk and their sum."""
    scores, losses = _sampled(analysis.loss, view)
    return scores, *risk_terms(losses, analysis.class_weights)


def _view(analysis: Analysis, top: float, log: bool) -> View:
    scores = common.score_range(analysis)
    if log:
        return View(*scores, *common.log_risk_range(analysis.loss, scores, top))
    return View(*scores, *common.risk_range(analysis, top))


def _risk_words(analysis: Analysis, main: Series) -> Wordings:
    scene, words = analysis.scene, main.names
    if scene.compare_eta:
        at = common.eta_name(scene.eta)
        return (f"{at}\n{words[0]}", at) if scene.compare else (at,)
    if isinstance(scene.loss, Spec):
        words = main.name, words[0]
    return words if scene.compare or scene.slopes else (f"C(η, t)\n{words[0]}", *words)


def _risk_curves(analysis: Analysis, view: View) -> Marks:
    main, *others = common.losses_of(analysis)
    scores, positive, negative, risk = _risks(analysis, view)
    terms = ("positive", Role.POSITIVE, positive, 0.87), ("negative", Role.NEGATIVE, negative, 0.13)
    for key, role, values, across in terms if analysis.scene.shows_terms else ():
        yield Curve(key, role, scores, values, words := f"{key} term")
        if not analysis.at_endpoint:  # where one is zero, and the other is the risk itself
            yield curve_name(key, role, (across, 0.12), words, f"{key}s", minor=True)
    yield Curve("risk", Role.MAIN, scores, risk, f"risk of the {names.loss_name(analysis.loss)}")
    yield curve_name("risk", Role.MAIN, (0.35, 0.85), *_risk_words(analysis, main), bold=True)
    for each in others:
        scores, *_, risk = _risks(each.solved, view)
        yield from each.curve(scores, risk, (0.15, 0.6))


@cached_marks
def _other_eta_curves(main: Series, etas: AllSeries, view: View) -> Marks:
    """Yield the path of the minimum over all η, and the risk at each compared η."""
    words = "path of the minimum", "path of\nthe minimum", "minima"
    for mark in replace(main, role=Role.TRACE).minimizer_curves("path", View(*view[:2], 0, 1)):
        path = replace(mark, y=least_risks(main.objective, mark.y.tolist()))
        yield replace(path, name=words[0]) if isinstance(path, Curve) else path
    yield curve_name("path", Role.TRACE, (0.9, 0.1), *words, minor=True)
    for each in etas:
        scores, *_, risk = _risks(each.solved, view)
        yield from each.curve(scores, risk, (0.2 if each.eta > 0.5 else 0.8, 0.8), "risk at")


def _tangent_end(
    score: float, value: float, slope: float, side: int, view: View, log: bool
) -> tuple[float, float]:
    """Return the left (−1) or right (1) end of a tangent to a curve as it is drawn."""
    if log:
        slope, view = slope / value / math.log(10), flat_view(view)
    angle = math.atan(0.5 * slope * view.width / view.height)
    run = side * _REACH * view.width * math.cos(angle)
    rise = side * _REACH * 2 * view.height * math.sin(angle)
    return score + run, value * 10**rise if log else value + rise


def _slope_marks(analysis: Analysis, view: View, log: bool) -> list[Mark]:
    """Return the tangents of the risk and its terms, with the slope of each term."""
    if (slopes := analysis.slopes) is None:
        return [note("slopes.note", view, (0.5, 0.95), summary.why_no_slopes(analysis), minor=True)]
    marks, score = list[Mark](), slopes.score
    where = "" if isinstance(analysis.minimizer, Unique) else f"\nat t = {text.trimmed(score)}"
    for name, tangent in zip(Slopes._fields[1:], slopes[1:], strict=True):
        if tangent is None or not view.contains(score, tangent.value):
            continue
        key, point = f"slopes.{name}", (score, tangent.value)
        left = _tangent_end(*point, tangent.left, -1, view, log)
        right = _tangent_end(*point, tangent.right, 1, view, log)
        for half, (x, y) in (("left", left), ("right", right)):
            marks.append(Guide(f"{key}.{half}", Role.TANGENT, (score, x), (tangent.value, y)))
        if name != "risk" and not analysis.at_endpoint:  # there the one term is the risk itself
            # The outer end is clear of the other term, and a low one of the risk.
            in_order = (left, right) if score < 0 else (right, left)
            seen = [end for end in in_order if view.contains(*end)] or [point]
            x, y = min(seen, key=lambda end: end[1] > 0.9 * slopes.risk.value)
            value = summary.slope_text(tangent)
            shorter = f"slope {value}".replace(", ", ",\n"), value.replace(", ", ",\n")
            label = Label(f"{key}.label", Role.TANGENT, x, y, f"slope {value}{where}", on=name)
            marks += [Point(key, Role.TANGENT, *point, "dot"), label._replace(shorter=shorter)]
    if log and marks and not analysis.at_endpoint:
        words = "a log axis tilts each tangent by slope / height"
        marks.append(note("slopes.note", view, (0.5, 0.05), words, minor=True))
    return marks


def _best_words(analysis: Analysis, log: bool) -> Wordings:
    minimizer, least = analysis.minimizer, text.trimmed(analysis.min_risk)
    best = text.statement(minimizer)
    if isinstance(minimizer, Unattained):
        verdict = "no finite minimizer" if minimizer.jump is None else "no minimizer"
        return f"{verdict}\nrisk → {least} as {best}", f"{verdict}\n{best}", best
    if log and analysis.min_risk == 0:
        return f"{best}\nrisk exactly 0, below any log axis", f"{best}\nrisk exactly 0"
    if analysis.scene.slopes and (slopes := analysis.slopes):
        slope, is_kink = f"slope {summary.slope_text(slopes.risk)}", slopes.risk.is_kink
        whole, short = (f"a kink: {slope}", "a kink") if is_kink else (slope, slope)
        return f"{best}\n{whole}", f"{best}\n{short}", best
    return (best,) if common.other_optima(analysis) else (f"{best}\nminimum risk {least}", best)


def _tail(analysis: Analysis, view: View) -> tuple[float, float] | None:
    """Return a score and its risk on a tail that looks like 0 but never reaches it, or None."""
    minimizer = analysis.minimizer
    if not isinstance(minimizer, Unattained) or not analysis.at_endpoint or analysis.min_risk:
        return None
    edge = view.right if minimizer.direction > 0 else view.left
    score = float(f"{_TAIL * edge:.1g}")
    risk = analysis.probe(score).risk
    return (score, risk) if risk > 0 and view.contains(score, risk) else None


def _best_marks(analysis: Analysis, view: View, log: bool) -> Marks:
    words = _best_words(analysis, log)
    if not common.other_optima(analysis) and (tail := _tail(analysis, view)):
        still = f"still {text.number(tail[1])} at t = {text.trimmed(tail[0])}"
        if log:  # a line marks the place, since a dot would be taken for a minimizer
            yield Guide("tail", Role.GUIDE, (tail[0], tail[0]), (view.bottom, tail[1]))
            yield Label("tail.label", Role.MAIN, *tail, still, minor=True)
        else:  # the tail runs under the infimum's label, so the two share it
            words = (f"{words[0]}\n{still}", f"{words[1]}\n{still}", *words)
    pieces, least = analysis.minimizer.pieces, analysis.min_risk
    yield from markers.interval_marks("best", Role.MAIN, pieces, least, words, view, log=log)


def _probe_marks(probe: Probe, view: View, log: bool) -> Marks:
    score, risk, lines = probe.score, probe.risk, summary.probe_lines(probe)
    first = ", ".join(lines[:2])
    words = f"{first}\n{', '.join(lines[2:])}", "\n".join(lines), "\n".join(lines[:2])
    if probe.stepwise:
        steps = summary.stepwise_line(probe.stepwise)
        narrow = steps.replace(": ", ":\n").replace(", ", "\n")
        words = f"{words[0]}\n{steps}", f"{first}\n{steps}", narrow
    if probe.slope is not None and view.contains(score, risk):
        ends = (_tangent_end(score, risk, probe.slope, side, view, log) for side in (-1, 1))
        yield Guide("tangent", Role.PROBE, *zip(*ends, strict=True))
    yield from labelled("probe", Role.PROBE, score, risk, words, view, log=log)


def _plot(analysis: Analysis, plot: Plot, log: bool) -> Plot:
    """Give a plot its kind of axis. A log axis is suggested where a tail hides along zero."""
    return replace(plot, log_y=log, suggests_log=analysis.at_endpoint and analysis.min_risk >= 0)


def risk_plot(analysis: Analysis, zoom: View | None, *, log: bool = False) -> Plot:
    """Plot the conditional risk C(η, t) against the score, with its minimizer and the probe."""
    scene, minimizer, least = analysis.scene, analysis.minimizer, analysis.min_risk
    losses, etas = common.losses_of(analysis), common.compared_etas(analysis)
    height = max(common.usual_height(each.solved.loss) for each in losses)
    total_weight = max(sum(each.class_weights) for each in (analysis, *analysis.compared_eta))
    headroom = _HEADROOM_OF_SLOPES if scene.slopes else _HEADROOM_OF_ETAS if etas else _HEADROOM
    view = zoom or _view(analysis, max(headroom * height * total_weight, 1.1 * least), log)
    marks = list(_risk_curves(analysis, view))
    if isinstance(minimizer, Unique):
        marks.append(Guide("guide", Role.GUIDE, (minimizer.score,) * 2, (view.bottom, least)))
    for each in common.other_optima(analysis):
        is_only_rival = len(losses) == 2 and each is losses[1]
        words = (text.statement(each.solved.minimizer),) if is_only_rival else ()
        marks += each.minimizer_marks(each.solved.min_risk, words, view, log=log)
    if scene.slopes:
        marks += _slope_marks(analysis, view, log)
    marks += _best_marks(analysis, view, log)
    if scene.probe is not None:
        marks += _probe_marks(analysis.probe(scene.probe), view, log)
    still = _other_eta_curves(losses[0], etas, view) if etas else ()
    y_title = "C(η, t), log axis" if log else "average loss C(η, t)"
    return _plot(analysis, Plot("score t", y_title, view, still, tuple(marks)), log)


@cached_marks
def _margin_curves(losses: AllSeries, view: View) -> Marks:
    """Yield each loss against the margin, over the 0-1 loss."""
    scores, (steps, _) = _sampled(build_loss(Spec("zero_one")), view)
    yield Curve("zero_one", Role.POSITIVE, scores, steps, "0-1 loss")
    yield Guide("zero_one.step", Role.GUIDE, (0, 0), (max(view.bottom, 0), 1))
    for each in losses:
        scores, (values, _) = _sampled(each.solved.loss, view)
        yield from each.curve(scores, values, (0.3, 0.8))
    yield curve_name("zero_one", Role.POSITIVE, (0.1, 0.3), "0-1 loss", "0-1", minor=True)


@cached_marks
def _partial_curves(losses: AllSeries, view: View) -> Marks:
    """Yield each class's loss against the score."""
    for each in losses:
        scores, sides = _sampled(each.solved.loss, view)
        for sign, key, values in ((1, each.key, sides[0]), (-1, f"{each.key}_negative", sides[1])):
            whose = f"class {text.class_name(sign)}"
            yield Curve(key, each.role, scores, values, f"{each.name}, on {whose}")
            named = (f"{short}, {whose}" for short in each.names) if len(losses) > 1 else ()
            near, minor = (0.5 - 0.25 * sign, 0.8), each.role is not Role.MAIN and sign < 0
            yield curve_name(key, each.role, near, *named, f"on {whose}", minor=minor)


def is_by_margin(analysis: Analysis) -> bool:
    """Return whether the loss plot is against the margin, which needs only margin losses."""
    return all(each.loss.symmetric for each in (analysis, *analysis.compared))


def loss_plot(analysis: Analysis, zoom: View | None, *, log: bool = False) -> Plot:
    """Plot the loss against the margin or the score, with each class's loss at t*."""
    main, *others = common.losses_of(analysis)
    losses, by_margin = (replace(main, key="loss"), *others), is_by_margin(analysis)
    top = _HEADROOM * common.usual_height(analysis.loss)
    view, marks = zoom or _view(analysis, max(top, 1.5) if by_margin else top, log), list[Mark]()
    for each in (*common.compared_etas(analysis), main):
        if not isinstance(best := each.solved.minimizer, Unique):
            continue
        costs = map(float, analysis.loss.terms(best.score))
        for sign, key, cost in zip((1, -1), ("positive", "negative"), costs, strict=True):
            value, whose = text.magnitude(cost), text.class_name(sign)
            words: Wordings = f"loss {value} on class {whose} at t*", f"{value} on {whose}"
            if each is not main:
                key, words = f"{key}_{each.key}", (f"{each.name}, on {whose}", each.name)
            x = sign * best.score if by_margin else best.score
            marks += labelled(key, each.role, x, cost, words, view, log=log)
    still = (_margin_curves if by_margin else _partial_curves)(losses, view)
    titles = "margin y·t" if by_margin else "score t", "loss (log axis)" if log else "loss"
    return _plot(analysis, Plot(*titles, view, still, tuple(marks)), log)
