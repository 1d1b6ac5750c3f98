"""The plots that show a link: against the score, over the landscape, against η, and rounded."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.analysis import Analysis
from scoreviz.model.functions import Floats
from scoreviz.model.link_choice import LinkFormula
from scoreviz.model.links.link import Link
from scoreviz.model.links.rounding import Precision, score_within_steps
from scoreviz.model.loss_link_pair import (
    LossLinkPair,
    Objective,
    SaturationPoint,
    reported_ranges,
    saturation,
)
from scoreviz.model.minimizer import Interval, Unattained, Unique, span
from scoreviz.model.sampling import etas_for, etas_in, excess_risks, scores_in
from scoreviz.notation import names, text
from scoreviz.plotting import markers
from scoreviz.plotting.axis_ranges import PROBABILITIES, UNIT
from scoreviz.plotting.markers import Marks, curve_name, interval_marks, labelled, note
from scoreviz.plotting.marks import Area, Curve, Guide, Label, Mark, Plot, Point, Role
from scoreviz.workspaces.explore import summary
from scoreviz.workspaces.explore.plots import common
from scoreviz.workspaces.explore.plots.common import AllSeries, Series

_FLIP_STRIP = 0.06  # its height, as a share of the view's
_VISIBLE = 0.005  # a distance between curves, likewise


def _matching_curve(losses: AllSeries, x: Floats, y: Floats, near: markers.Place) -> Marks:
    """Yield the matching link's curve, with a label that names its loss if there are several."""
    whose = (f"matching link\n{losses[0].names[0]}",) if len(losses) > 1 else ()
    yield Curve("matching", Role.MAIN, x, y, "matching link")
    yield curve_name("matching", Role.MAIN, near, *whose, "matching link", "matching")


def _rounded(precision: Precision, x: Floats, rounded: Floats, exact: Floats, view: View) -> Marks:
    """Yield the curve of rounded reports, if it can be told from the exact one in this view."""
    seen = (exact >= view.bottom) & (exact <= view.top)
    if np.any(np.abs(rounded[seen] - exact[seen]) > _VISIBLE * view.height):
        yield Curve("rounded", Role.ROUNDED, x, rounded, f"reported in {precision}")
        yield curve_name("rounded", Role.ROUNDED, (0.8, 0.8), f"in {precision}")


def _compared_link_curves(links: AllSeries, scores: Floats) -> Marks:
    for each in links[1:]:
        if link := each.solved.pair.link:
            yield from each.curve(scores, link.probability(scores), (0.3, 0.25))


@markers.cached_marks
def _link_curves(losses: AllSeries, links: AllSeries, view: View) -> Marks:
    pair, precision = links[0].solved.pair, links[0].solved.scene.precision
    t = scores_in(view, pair.loss, 401)
    if pair.matching:
        yield from _matching_curve(losses, t, pair.matching.probability(t), (0.5, 0.1))
    else:
        yield from losses[0].minimizer_curves("shared", view)
        yield curve_name("shared", Role.MAIN, (0.5, 0.2), "η with this minimizer", "true η")
        yield note("no_link", view, (0.15, 0.9), names.missing_link(pair))
    if pair.link and not pair.matched:
        yield from links[0].curve(t, pair.link.probability(t), (0.13, 0.3))
    for each in losses[1:]:
        if link := each.objective.matching:
            yield from each.curve(t, link.probability(t), (0.75, 0.8), "link of the")
        else:
            yield from (*each.minimizer_curves(each.key, view), each.label((0.75, 0.8)))
    yield from _compared_link_curves(links, t)
    if (link := pair.link) and precision:
        yield from _rounded(precision, t, precision.report(link, t), link.probability(t), view)


def _compared_readings(analysis: Analysis, view: View, *, labels: bool) -> Marks:
    """Yield the minimizers of all that is compared, each at the height of its probability."""
    for each in common.other_optima(analysis):
        yield from each.minimizer_marks(each.eta, each.dot_names if labels else (), view)
    for each in common.links_of(analysis)[1:]:
        if (reported := each.solved.probability) is not None:
            pieces = analysis.minimizer.pieces
            yield from interval_marks(f"{each.key}_read", each.role, pieces, reported, (), view)


def link_plot(analysis: Analysis, zoom: View | None) -> Plot:
    """Plot the chosen and the matching link against the score."""
    scene, best, reported = analysis.scene, analysis.minimizer, analysis.probability
    view = zoom or View(*common.score_range(analysis), *PROBABILITIES)
    (low, high), eta = span(best), float(scene.eta)
    marks: list[Mark] = [Guide("guide", Role.GUIDE, (view.left, high), (eta, eta))]
    if isinstance(best, Unique):
        rise = (view.bottom, max(eta, reported or 0))
        marks.append(Guide("score_guide", Role.GUIDE, (low, low), rise))
    marks += _compared_readings(analysis, view, labels=True)
    true = f"true {text.probability(scene.eta)}"
    misread, limit = reported is not None and not analysis.agrees, isinstance(best, Unattained)
    one_arrow = misread and limit and reported == eta  # both end in a corner: one label for the two
    marks += interval_marks("true", Role.MAIN, best.pieces, eta, () if one_arrow else (true,), view)
    if reported is not None and misread:
        value = text.probability(reported)
        read = f"{'q(t) →' if limit else 'read as'} {value}"
        words = (f"{read}\n{true}", read) if one_arrow else (read, value)
        marks += interval_marks("read", Role.CHOSEN, best.pieces, reported, words, view)
    if scene.probe is not None and (probed := analysis.probe(scene.probe).probability) is not None:
        marks += labelled("probe", Role.PROBE, scene.probe, probed, (), view)
    still = _link_curves(common.losses_of(analysis), common.links_of(analysis), view)
    return Plot("score t", "probability q(t)", view, still, tuple(marks))


MISSES = "misses it"
_INSIDE_BANDS = (0.08, 0.15, 0.23, 0.32, 0.42, 0.53, 0.66)  # shares of the view, to suit any loss
_LANDSCAPE_HEIGHTS = (-0.032, 1.032)  # with room for the arrows along η = 0 and 1
_LIMIT_ETAS = [Fraction(tenths, 10) for tenths in range(11)]


@markers.cached_marks
def _bands(objective: Objective, view: View) -> Marks:
    """Yield tints that add up toward the valley, and then the contour that bounds each."""
    from contourpy import contour_generator  # slow to import

    scores, etas, excess = excess_risks(objective, view)
    if len(etas) < 2:
        return
    even = excess[np.searchsorted(etas, np.linspace(etas[0], etas[-1], 51))]
    above = even[even > 1e-9 * np.median(even)]  # a flat floor would take up every level
    if not above.size:
        yield markers.band("band0.0", Role.SET, scores[[0, -1]], etas[[0, 0]], etas[[-1, -1]])
        return
    tracer = contour_generator(scores, etas, excess, line_type="ChunkCombinedNan")
    levels = sorted({float(f"{level:.2g}") for level in np.quantile(above, _INSIDE_BANDS)})
    for index, level in enumerate(levels):
        # The excess is convex in η, so no band has a hole.
        for part, outline in enumerate(tracer.filled(-np.inf, level)[0]):
            yield Area(f"band{index}.{part}", Role.BAND, *np.asarray(outline).T)
    for index, level in enumerate(levels):
        if (points := tracer.lines(level)[0][0]) is not None:
            x, y = np.transpose(points)
            yield Curve(f"band{index}", Role.LEVEL, x, y, f"excess risk {level:g}")


def _valley_ends(objective: Objective, view: View) -> Marks:
    """Yield the minimizers at η = 0 and 1, and an arrow wherever the valley lies at infinity."""
    for eta, best in zip(_LIMIT_ETAS, objective.minimizers(_LIMIT_ETAS), strict=True):
        is_end, key = eta in (0, 1), f"valley.at{float(eta):g}"
        if view.bottom <= eta <= view.top and (is_end or isinstance(best, Unattained)):
            words = (text.statement(best),) if is_end and isinstance(best, Unattained) else ()
            for mark in interval_marks(key, Role.MAIN, best.pieces, float(eta), words, view):
                if isinstance(mark, Label):
                    yield mark._replace(bold=False, minor=True)
                elif not isinstance(mark, Point) or mark.shape != "circle":  # the dot is for t*
                    yield mark


@markers.cached_marks
def _landscape(losses: AllSeries, links: AllSeries, view: View) -> Marks:
    chosen, pair, t = links[0], links[0].solved.pair, np.linspace(view.left, view.right, 401)
    yield from _bands(pair.objective, view)
    yield from losses[0].minimizer_curves("valley", view)
    yield from _valley_ends(pair.objective, view)
    if pair.matching:
        words = "the valley is the matching link", "valley: matching link", "matching link"
    else:
        words = "the valley is the set of minimizers", "valley: the minimizers", "minimizers"
    name = curve_name("valley", Role.MAIN, (0.5, 0.88), *words, bold=True)
    yield name._replace(key="matching.name")
    for each in losses[1:]:
        yield from (*each.minimizer_curves(each.key, view), each.label((0.75, 0.8)))
    yield from _compared_link_curves(links, t)
    if pair.link and not pair.matched:
        if pair.matching:
            is_typed = isinstance(pair.chosen, LinkFormula)
            named = f"{chosen.name}\n" if is_typed else f"the {chosen.names[-1]} "
            chosen = replace(chosen, names=(named + MISSES, *chosen.names))
        yield from chosen.curve(t, pair.link.probability(t), (0.75, 0.6))
    key = "stronger tint: less excess risk", "tint: low excess risk"
    yield note("key", view, (0.95, 0.12), *key, minor=True)


def landscape_plot(analysis: Analysis, zoom: View | None) -> Plot:
    """Plot the excess risk C(η, t) − H(η), with the link over it and the present η as a slice."""
    best, eta, reported = analysis.minimizer, float(analysis.scene.eta), analysis.probability
    view = zoom or View(*common.score_range(analysis), *_LANDSCAPE_HEIGHTS)
    across, at = np.array(view[:2]), f"η = {text.fraction(analysis.scene.eta)}"
    words = f"this slice is the risk curve at {at}", f"slice at {at}", at
    marks: list[Mark] = [Curve("slice", Role.TRACE, across, np.full(2, eta), words[1])]
    marks.append(curve_name("slice", Role.TRACE, (0.1 if eta >= 0.5 else 0.9, eta), *words))
    for each in common.compared_etas(analysis):
        marks += each.curve(across, np.full(2, each.eta), (float(each.eta < 0.5), each.eta))
    marks += _compared_readings(analysis, view, labels=False)
    if reported is not None and not analysis.pair.matched:
        if isinstance(best, Unique):
            marks.append(Guide("read.gap", Role.CHOSEN_THIN, (best.score,) * 2, (eta, reported)))
        marks += interval_marks("read", Role.CHOSEN, best.pieces, reported, (), view)
    marks += interval_marks("best", Role.MAIN, best.pieces, eta, (), view)
    still = _landscape(common.losses_of(analysis), common.links_of(analysis), view)
    return Plot("score t", common.ETA_AXIS, view, still, tuple(marks), unit_y=True)


def _decision_marks(pair: LossLinkPair, view: View) -> Marks:
    """Yield the threshold, and a strip under the values of η at which the decision flips."""
    top = view.bottom + _FLIP_STRIP * view.height
    for index, flip in enumerate(pair.flips):
        yield markers.block(f"flip{index}", Role.FLIP, View(*flip, view.bottom, top))
    seen = [(max(low, view.left), min(high, view.right)) for low, high in pair.flips]
    if middles := [(low + high) / 2 for low, high in seen if low < high]:
        yield Label("flip.label", Role.FLIP, middles[0], top, "decision flips", minor=True)
    if pair.flips or 2 * pair.threshold != 1:
        line = view[:2], float(pair.threshold), (0, 1)
        yield from markers.named_curve("threshold", Role.REFERENCE, *line, "threshold", minor=True)


def _link_of(series: Series, pair: LossLinkPair) -> Link | None:
    """Return the link that reads a series. The scene's link, if any, reads every compared loss."""
    if series.solved.pair.chosen != pair.chosen:
        return series.solved.pair.link
    return pair.link or series.objective.matching


def _reported_curves(series: Series, link: Link, view: View) -> Marks:
    """Yield the curves of what a link reports for the series's minimizer at each η."""
    if etas := etas_for(series.objective, *view[:2]):
        low, high = reported_ranges(link, series.objective.minimizers(etas))
        if series.role is Role.CHOSEN:
            known = ~np.isnan(low)
            x = np.array(etas, dtype=float)[known]
            yield markers.band("error", Role.CHOSEN, x, x, low[known])
        values = [[Interval(*ends)] for ends in zip(low.tolist(), high.tolist(), strict=True)]
        yield from markers.set_valued_curves(series.key, series.role, etas, values, series.name)


@markers.cached_marks
def _recovery_curves(losses: AllSeries, links: AllSeries, view: View) -> Marks:
    pair, precision = links[0].solved.pair, links[0].solved.scene.precision
    x = np.array(etas_in(*view[:2], pair.objective.tie), dtype=float)
    yield from _decision_marks(pair, view)
    if pair.matching:
        yield from _matching_curve(losses, x, x, (0.4, 0.2))
    else:
        yield from markers.named_curve("ideal", Role.POSITIVE, x, x, (0.2, 0.1), "η itself")
    if pair.link is None:
        yield note("no_link", view, (0.15, 0.9), names.missing_link(pair))
    chosen = () if pair.matched else links[:1]
    for kind, near in ((chosen, (0.13, 0.48)), (losses[1:], (0.15, 0.4)), (links[1:], (0.85, 0.6))):
        for each in kind:
            if link := _link_of(each, pair):
                yield from (*_reported_curves(each, link, view), each.label(near))
    if pair.link and pair.matching and precision:
        best = pair.objective.minimizers(x.tolist())
        low, high = reported_ranges(pair.link, best, precision)
        exact, _ = reported_ranges(pair.link, best)
        yield from _rounded(precision, x, np.where(low == high, low, np.nan), exact, view)


def recovery_plot(analysis: Analysis, zoom: View | None) -> Plot:
    """Plot the reported probability against the true one."""
    scene, reading, eta = analysis.scene, analysis.reported, float(analysis.scene.eta)
    view, links, marks = zoom or View(*UNIT, *PROBABILITIES), common.links_of(analysis), []
    for each in common.other_optima(analysis) + links[1:]:
        link = _link_of(each, analysis.pair)
        if link and (read := each.solved.read_by(link)).low <= read.high:
            key, words = f"{each.key}_read", each.dot_names
            point = interval_marks(key, each.role, [read], each.eta, words, view, upright=True)
            marks += common.ring_if_limit(each.solved, point)
    if reading is None or analysis.agrees:
        true = text.probability(scene.eta)
        value = "q(t) →" if isinstance(analysis.minimizer, Unattained) else "q(t*) ="
        words = (f"{value} {true} = η" if reading else f"η = {true}", true)
        own = labelled("true", Role.MAIN, eta, eta, words, view)
    else:
        own = labelled("true", Role.MAIN, eta, eta, (), view)
        words = (summary.reported(analysis).note,)
        own += interval_marks("read", Role.CHOSEN, [reading], eta, words, view, upright=True)
    marks += common.ring_if_limit(analysis, own)
    still = _recovery_curves(common.losses_of(analysis), links, view)
    return Plot(common.ETA_AXIS, "reported q(t*)", view, still, tuple(marks), unit_x=True)


_STAIRS = 8  # in view
_BEYOND = 0.4  # the room past the edge, as a share of the stairs' width
_NARROWEST = 1e-8  # of a view whose ticks can be told apart, as a share of the score
_EXAMPLE = Precision("float32")  # shown, as what would happen, while the scene is exact


def _stairs_view(link: Link, precision: Precision, found: SaturationPoint) -> View:
    start, _ = score_within_steps(link, precision, found.end, _STAIRS) or (found.score, 0)
    run = abs(found.score - start)
    if not 0 < run < np.inf:  # the report gets there in one jump
        run = abs(found.score) / 10 or 1
    run = found.side * max(run, _NARROWEST * abs(found.score), 1e-90)
    left, right = sorted((found.score - run, found.score + _BEYOND * run))
    return View(left, right, -0.05 * _STAIRS, 1.1 * _STAIRS)


@markers.cached_marks
def _stairs(link: Link, precision: Precision, found: SaturationPoint, view: View) -> Marks:
    t, end = np.linspace(view.left, view.right, 601), found.end
    exact, rounded = precision.exact_steps_from(end, link, t), precision.steps_from(end, link, t)
    scores, etas = summary.saturated_scores(found), summary.saturated_etas(found)
    across = 0.2 if found.side > 0 else 0.8
    yield Curve("exact", Role.MAIN_THIN, t, exact, "without rounding")
    called = f"in {precision}", str(precision)
    yield from markers.named_curve("rounded", Role.ROUNDED, t, rounded, (across, 0.7), *called)
    yield curve_name("exact", Role.MAIN_THIN, (1 - across, 0.1), "exact", minor=True)
    words = f"exactly {end} for {scores}\n{etas}".strip(), f"{scores}\n{etas}".strip(), scores
    yield from labelled("edge", Role.ROUNDED, found.score, 0, words, view, shape="circle")


def precision_plot(analysis: Analysis, zoom: View | None) -> Plot:
    """Plot the steps by which a rounded report reaches exactly 0 or 1.

    It shows the end nearer to the probe, or else to η, unless only the other end is reached.
    """
    scene, pair, link = analysis.scene, analysis.pair, analysis.pair.link
    precision = scene.precision or _EXAMPLE
    focus = link.probability(scene.probe) if link and scene.probe is not None else scene.eta
    nearer = int(focus >= 0.5)
    found = saturation(pair, precision, nearer) or saturation(pair, precision, 1 - nearer)
    if link is None or found is None:
        why = f"No finite score gives 0 or 1 in {precision}" if link else names.missing_link(pair)
        view = zoom or View(*UNIT, 0, _STAIRS)
        return Plot("score t", "steps", view, (note("no_stairs", view, (0.5, 0.5), why),))
    view, marks = zoom or _stairs_view(link, precision, found), list[Mark]()
    for each in (*common.compared_etas(analysis), common.losses_of(analysis)[0]):
        if isinstance(best := each.solved.minimizer, Unique):
            height = float(precision.steps_from(found.end, link, best.score))
            key = "best" if each.solved is analysis else f"{each.key}_best"
            words = each.dot_names or (text.statement(best),)
            marks += labelled(key, each.role, best.score, height, words, view, minor=True)
    if scene.probe is not None:
        height = float(precision.steps_from(found.end, link, scene.probe))
        marks += labelled("probe", Role.PROBE, scene.probe, height, (), view)
    y_title = f"{'(1 − q)' if found.end else 'q'} / {text.number(precision.step(found.end))}"
    return Plot("score t", y_title, view, _stairs(link, precision, found, view), tuple(marks))
