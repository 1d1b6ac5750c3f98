"""The plots of the reported probability: against the score, against η, and near 0 and 1."""

from functools import lru_cache

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.analysis import Analysis
from scoreviz.model.functions import Floats
from scoreviz.model.links.link import Link
from scoreviz.model.links.rounding import Precision
from scoreviz.model.loss_link_pair import LossLinkPair, reported_ranges
from scoreviz.model.minimizer import Interval, Unattained, Unique, span
from scoreviz.model.sampling import etas_for, etas_in, scores_in
from scoreviz.model.saturation import (
    SaturationPoint,
    exact_steps_from,
    saturation_point,
    score_within_steps,
    steps_from,
)
from scoreviz.notation import names, text
from scoreviz.plotting import axis_ranges
from scoreviz.plotting.markers import (
    Wordings,
    band,
    block,
    curve_name,
    interval_marks,
    labelled,
    link_words,
    note,
    set_valued_curves,
)
from scoreviz.plotting.marks import Curve, Guide, Label, Mark, Plot, Role
from scoreviz.workspaces.explore import rounding, summary
from scoreviz.workspaces.explore.plots.common import (
    ETA_AXIS,
    PlottedLink,
    PlottedLoss,
    compared_etas,
    compared_losses,
    links_of,
    losses_of,
    minimizer_curves,
    ring_if_limit,
    score_range,
)

_FLIP_STRIP = 0.06  # its height, as a share of the view's
_VISIBLE = 0.005  # a distance between curves, likewise


def _matching_words(losses: tuple[PlottedLoss, ...]) -> Wordings:
    """Return the wordings for the matching link, which name its loss if there are several."""
    whose = (f"matching link\n{losses[0].names[0]}",) if len(losses) > 1 else ()
    return *whose, "matching link", "matching"


def _rounded(
    precision: Precision, x: Floats, rounded: Floats, exact: Floats, view: View
) -> list[Mark]:
    """Return the curve of rounded reports, if it can be told from the exact one in this view."""
    seen = (exact >= view.bottom) & (exact <= view.top)
    if not np.any(np.abs(rounded[seen] - exact[seen]) > _VISIBLE * view.height):
        return []
    name = curve_name("rounded", Role.ROUNDED, 0.8, 0.8, f"in {precision}")
    return [Curve("rounded", Role.ROUNDED, x, rounded, f"reported in {precision}"), name]


@lru_cache(maxsize=16)
def _link_curves(
    pair: LossLinkPair,
    losses: tuple[PlottedLoss, ...],
    links: tuple[PlottedLink, ...],
    view: View,
    precision: Precision | None,
) -> tuple[Mark, ...]:
    t = scores_in(view, pair.loss, 401)
    marks: list[Mark] = []
    if pair.matching:
        marks.append(Curve("matching", Role.MAIN, t, pair.matching.probability(t), "matching link"))
        marks.append(curve_name("matching", Role.MAIN, 0.5, 0.1, *_matching_words(losses)))
    else:
        marks += minimizer_curves(losses[0]._replace(key="shared"), view)
        marks.append(curve_name("shared", Role.MAIN, 0.5, 0.2, "η with this minimizer", "true η"))
        marks.append(note("no_link", names.missing_link(pair), 0.15, 0.9, view))
    if pair.link and not pair.matched:
        words = link_words(pair)
        marks.append(Curve("chosen", Role.CHOSEN, t, pair.link.probability(t), words[0]))
        marks.append(curve_name("chosen", Role.CHOSEN, 0.13, 0.3, *words))
    for compared in losses[1:]:
        if link := compared.objective.matching:
            marks.append(compared.curve(t, link.probability(t), "link of the"))
        else:
            marks += minimizer_curves(compared, view)
        marks.append(compared.label(0.75, 0.8))
    marks += compared_link_curves(links, t)
    if pair.link and precision:
        marks += _rounded(
            precision, t, precision.report(pair.link, t), pair.link.probability(t), view
        )
    return tuple(marks)


def compared_link_curves(links: tuple[PlottedLink, ...], scores: Floats) -> list[Mark]:
    """Return each compared link's curve against the score, and its name."""
    marks: list[Mark] = []
    for key, role, pair in links:
        if pair.link:
            words = link_words(pair)
            marks.append(Curve(key, role, scores, pair.link.probability(scores), words[0]))
            marks.append(curve_name(key, role, 0.3, 0.25, *words))
    return marks


def compared_readings(analysis: Analysis, view: View, *, labels: bool) -> list[Mark]:
    """Return the minimizers of all that is compared, each at the height of its probability."""
    eta, marks = float(analysis.scene.eta), list[Mark]()
    for loss, solved in compared_losses(analysis):
        pieces = solved.minimizer.pieces
        marks += interval_marks(f"{loss.key}_best", loss.role, pieces, eta, (), view)
    for each in compared_etas(analysis):
        pieces, words = each.solved.minimizer.pieces, (each.name,) if labels else ()
        marks += interval_marks(f"{each.key}_best", each.role, pieces, each.eta, words, view)
    for link, solved in zip(links_of(analysis), analysis.compared_links, strict=True):
        if (reported := solved.probability) is not None:
            pieces = solved.minimizer.pieces
            marks += interval_marks(f"{link.key}_read", link.role, pieces, reported, (), view)
    return marks


def link_plot(analysis: Analysis, zoom: View | None) -> Plot:
    """Plot the chosen and the matching link against the score."""
    pair, minimizer, eta = analysis.pair, analysis.minimizer, float(analysis.scene.eta)
    reported = analysis.probability
    view = zoom or View(*score_range(analysis), *axis_ranges.PROBABILITIES)
    low, high = span(minimizer)
    marks: list[Mark] = [Guide("guide", Role.GUIDE, (view.left, high), (eta, eta))]
    if isinstance(minimizer, Unique):
        rise = (view.bottom, max(eta, reported or 0))
        marks.append(Guide("score_guide", Role.GUIDE, (low, low), rise))
    marks += compared_readings(analysis, view, labels=True)
    true = f"true {text.probability(analysis.scene.eta)}"
    misread = reported is not None and (not pair.matched or bool(analysis.error))
    limit = isinstance(minimizer, Unattained)
    one_arrow = misread and limit and reported == eta  # both end in a corner: one label for the two
    marks += interval_marks(
        "true", Role.MAIN, minimizer.pieces, eta, () if one_arrow else (true,), view
    )
    if reported is not None and misread:
        value = text.probability(reported)
        read = f"{'q(t) →' if limit else 'read as'} {value}"
        words = (f"{read}\n{true}", read) if one_arrow else (read, value)
        marks += interval_marks("read", Role.CHOSEN, minimizer.pieces, reported, words, view)
    if analysis.scene.probe is not None:
        probe = analysis.probe(analysis.scene.probe)
        if probe.probability is not None:
            marks += labelled("probe", Role.PROBE, probe.score, probe.probability, (), view)
    still = _link_curves(
        pair, losses_of(analysis), links_of(analysis), view, analysis.scene.precision
    )
    return Plot("score t", "probability q(t)", view, still, tuple(marks))


def _decision_marks(pair: LossLinkPair, view: View) -> list[Mark]:
    """Return the threshold, and a strip under the values of η at which the decision flips."""
    marks: list[Mark] = []
    top = view.bottom + _FLIP_STRIP * view.height
    for index, flip in enumerate(pair.flips):
        marks.append(block(f"flip{index}", Role.FLIP, View(*flip, view.bottom, top)))
    seen = [(max(low, view.left), min(high, view.right)) for low, high in pair.flips]
    if middles := [(low + high) / 2 for low, high in seen if low < high]:
        marks.append(Label("flip.label", Role.FLIP, middles[0], top, "decision flips", minor=True))
    if pair.flips or 2 * pair.threshold != 1:
        x, level = np.array(view[:2]), np.full(2, float(pair.threshold))
        marks.append(Curve("threshold", Role.REFERENCE, x, level, "threshold"))
        marks.append(
            curve_name("threshold", Role.REFERENCE, 0, 1, "threshold")._replace(minor=True)
        )
    return marks


def _reported_curves(plotted: PlottedLoss, link: Link, name: str, view: View) -> list[Mark]:
    """Return the curves of what a link reports for a loss's minimizer at each η."""
    etas = etas_for(plotted.objective, view)
    if not etas:
        return []
    low, high = reported_ranges(link, plotted.objective.minimizers(etas))
    values = [[Interval(*ends)] for ends in zip(low.tolist(), high.tolist(), strict=True)]
    marks: list[Mark] = [*set_valued_curves(plotted.key, plotted.role, etas, values, name)]
    if plotted.role is Role.CHOSEN:
        known = ~np.isnan(low)
        x = np.array(etas, dtype=float)[known]
        marks.insert(0, band("error", Role.CHOSEN, x, x, low[known]))
    return marks


def _link_for(pair: LossLinkPair, compared: PlottedLoss) -> Link | None:
    """Return the link for a compared loss: the scene's, or its own if the scene has none."""
    return pair.link or compared.objective.matching


@lru_cache(maxsize=16)
def _recovery_curves(
    pair: LossLinkPair,
    losses: tuple[PlottedLoss, ...],
    links: tuple[PlottedLink, ...],
    view: View,
    precision: Precision | None,
) -> tuple[Mark, ...]:
    marks = _decision_marks(pair, view)
    x = np.array(etas_in(view, pair.objective.tie), dtype=float)
    if pair.matching:
        marks.append(Curve("matching", Role.MAIN, x, x, "matching link"))
        marks.append(curve_name("matching", Role.MAIN, 0.4, 0.2, *_matching_words(losses)))
    else:
        marks.append(Curve("ideal", Role.POSITIVE, x, x, "η itself"))
        marks.append(curve_name("ideal", Role.POSITIVE, 0.2, 0.1, "η itself"))
    if pair.link is None:
        marks.append(note("no_link", names.missing_link(pair), 0.15, 0.9, view))
    elif not pair.matched:
        words, chosen = link_words(pair), losses[0]._replace(key="chosen", role=Role.CHOSEN)
        marks += _reported_curves(chosen, pair.link, words[0], view)
        marks.append(curve_name("chosen", Role.CHOSEN, 0.13, 0.48, *words))
    for compared in losses[1:]:
        if link := _link_for(pair, compared):
            marks += _reported_curves(compared, link, compared.name, view)
            marks.append(compared.label(0.15, 0.4))
    for key, role, other in links:
        if other.link:
            words, plotted = link_words(other), losses[0]._replace(key=key, role=role)
            marks += _reported_curves(plotted, other.link, words[0], view)
            marks.append(curve_name(key, role, 0.85, 0.6, *words))
    if pair.link and pair.matching and precision:
        best = pair.objective.minimizers(x.tolist())
        low, high = reported_ranges(pair.link, best, precision)
        exact, _ = reported_ranges(pair.link, best)
        marks += _rounded(precision, x, np.where(low == high, low, np.nan), exact, view)
    return tuple(marks)


def recovery_plot(analysis: Analysis, zoom: View | None) -> Plot:
    """Plot the reported probability against the true one."""
    pair, reading, eta = analysis.pair, analysis.reported, float(analysis.scene.eta)
    view = zoom or View(*axis_ranges.UNIT, *axis_ranges.PROBABILITIES)
    marks: list[Mark] = []
    for compared, solved in compared_losses(analysis):
        if link := _link_for(pair, compared):
            ends = reported_ranges(link, [solved.minimizer], analysis.scene.precision)
            low, high = np.ravel(ends).tolist()
            if low <= high:
                key, read = f"{compared.key}_read", [Interval(low, high)]
                point = interval_marks(key, compared.role, read, eta, (), view, upright=True)
                marks += ring_if_limit(solved, point)
    others = zip(links_of(analysis), analysis.compared_links, strict=True)
    for key, role, solved, named in (
        *((link.key, link.role, solved, ()) for link, solved in others),
        *((*each, (each.name,)) for each in compared_etas(analysis)),
    ):
        if solved.reported and solved.reported.low <= solved.reported.high:
            read, at = [Interval(*solved.reported)], float(solved.scene.eta)
            point = interval_marks(f"{key}_read", role, read, at, named, view, upright=True)
            marks += ring_if_limit(solved, point)
    if reading is None or (pair.matched and not analysis.error):
        true = text.probability(analysis.scene.eta)
        value = "q(t) →" if isinstance(analysis.minimizer, Unattained) else "q(t*) ="
        words = (f"{value} {true} = η" if reading else f"η = {true}", true)
        own = labelled("true", Role.MAIN, eta, eta, words, view)
    else:
        own = labelled("true", Role.MAIN, eta, eta, (), view)
        error, read = (summary.reported(analysis).note,), [Interval(*reading)]
        own += interval_marks("read", Role.CHOSEN, read, eta, error, view, upright=True)
    marks += ring_if_limit(analysis, own)
    still = _recovery_curves(
        pair, losses_of(analysis), links_of(analysis), view, analysis.scene.precision
    )
    return Plot(ETA_AXIS, "reported q(t*)", view, still, tuple(marks), unit_x=True)


_STAIRS = 8  # in view
_BEYOND = 0.4  # the room past the edge, as a share of the stairs' width
_NARROWEST = 1e-8  # of a view whose ticks can be told apart, as a share of the score
_SAMPLES = 601
_EXAMPLE = Precision("float32")  # shown, as what would happen, while the scene is exact


def _stairs_view(link: Link, precision: Precision, found: SaturationPoint) -> View:
    start, _ = score_within_steps(link, precision, found.end, _STAIRS) or (found.score, 0)
    run = abs(found.score - start)
    if not 0 < run < np.inf:  # the report gets there in one jump
        run = abs(found.score) / 10 or 1
    run = found.side * max(run, _NARROWEST * abs(found.score), 1e-90)
    left, right = sorted((found.score - run, found.score + _BEYOND * run))
    return View(left, right, -0.05 * _STAIRS, 1.1 * _STAIRS)


@lru_cache(maxsize=16)
def _stairs(
    link: Link, precision: Precision, found: SaturationPoint, view: View
) -> tuple[Mark, ...]:
    t, end = np.linspace(view.left, view.right, _SAMPLES), found.end
    exact = exact_steps_from(end, precision, link, t)
    rounded = steps_from(end, precision, precision.report(link, t))
    scores, etas = rounding.scores_of(found), rounding.etas_of(found)
    words = f"exactly {end} for {scores}\n{etas}".strip(), f"{scores}\n{etas}".strip(), scores
    across = 0.2 if found.side > 0 else 0.8
    return (
        Curve("exact", Role.MAIN_THIN, t, exact, "without rounding"),
        Curve("rounded", Role.ROUNDED, t, rounded, f"in {precision}"),
        curve_name("rounded", Role.ROUNDED, across, 0.7, f"in {precision}", str(precision)),
        curve_name("exact", Role.MAIN_THIN, 1 - across, 0.1, "exact")._replace(minor=True),
        *labelled("edge", Role.ROUNDED, found.score, 0, words, view, shape="circle"),
    )


def _without_stairs(reason: str, zoom: View | None) -> Plot:
    view = zoom or View(*axis_ranges.UNIT, 0, _STAIRS)
    marks = (note("no_stairs", reason, 0.5, 0.5, view),)
    return Plot("score t", "steps", view, marks)


def precision_plot(analysis: Analysis, zoom: View | None) -> Plot:
    """Plot the steps by which a rounded report reaches exactly 0 or 1.

    It shows the end nearer to the probe, or else to η, unless only the other end is reached.
    """
    scene, link = analysis.scene, analysis.pair.link
    precision = scene.precision or _EXAMPLE
    if link is None:
        return _without_stairs(names.missing_link(analysis.pair), zoom)
    nearer = int((scene.eta if scene.probe is None else link.probability(scene.probe)) >= 0.5)
    points = (saturation_point(analysis.pair, precision, end) for end in (nearer, 1 - nearer))
    found = next(filter(None, points), None)
    if found is None:
        return _without_stairs(f"No finite score gives 0 or 1 in {precision}", zoom)
    view, marks = zoom or _stairs_view(link, precision, found), list[Mark]()
    best = analysis.minimizer
    if isinstance(best, Unique):
        height = float(steps_from(found.end, precision, precision.report(link, best.score)))
        words = (text.statement(best),)
        marks += labelled("best", Role.MAIN, best.score, height, words, view, minor=True)
    if scene.probe is not None:
        height = float(steps_from(found.end, precision, precision.report(link, scene.probe)))
        marks += labelled("probe", Role.PROBE, scene.probe, height, (), view)
    distance = "(1 − q)" if found.end else "q"
    return Plot(
        "score t",
        f"{distance} / {text.number(precision.step(found.end))}",
        view,
        _stairs(link, precision, found, view),
        tuple(marks),
    )
