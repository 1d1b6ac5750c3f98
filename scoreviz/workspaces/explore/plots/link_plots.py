"""The plots of what a link reports: against the score, and against the true probability."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.analysis import Analysis
from scoreviz.model.functions import Floats
from scoreviz.model.links.link import Link
from scoreviz.model.links.rounding import Precision
from scoreviz.model.loss_link_pair import LossLinkPair, reported_ranges
from scoreviz.model.minimizer import Interval, Unattained, Unique, span
from scoreviz.notation import names, text
from scoreviz.plotting import axis_ranges
from scoreviz.plotting.markers import (
    Words,
    band,
    block,
    curve_name,
    labelled,
    note,
    stretch,
    traces,
)
from scoreviz.plotting.marks import Curve, Guide, Label, Mark, Plot, Role
from scoreviz.workspaces.explore import summary
from scoreviz.workspaces.explore.plots import ranges
from scoreviz.workspaces.explore.plots.compared import Drawn, losses_of, rival_optima

_FLIP_STRIP = 0.06  # its height, as a share of the view's
_VISIBLE = 0.005  # a distance between curves, likewise


def _link_words(pair: LossLinkPair) -> Words:
    name = names.link_name(pair)
    return tuple(dict.fromkeys((name, name.partition(" (")[0])))


def _matching_words(losses: tuple[Drawn, ...]) -> Words:
    """Among several losses, it must say whose matching link it is."""
    whose = (f"matching link\n{losses[0].names[0]}",) if len(losses) > 1 else ()
    return *whose, "matching link", "matching"


def _rounded(
    precision: Precision, x: Floats, rounded: Floats, exact: Floats, view: View
) -> list[Mark]:
    """What is really reported, once a view is close enough to tell it from the exact curve."""
    seen = (exact >= view.bottom) & (exact <= view.top)
    if not np.any(np.abs(rounded[seen] - exact[seen]) > _VISIBLE * view.height):
        return []
    name = curve_name("rounded", Role.ROUNDED, 0.8, 0.8, f"in {precision}")
    return [Curve("rounded", Role.ROUNDED, x, rounded, f"reported in {precision}"), name]


@lru_cache(maxsize=16)
def _link_curves(
    pair: LossLinkPair, losses: tuple[Drawn, ...], view: View, precision: Precision | None
) -> tuple[Mark, ...]:
    t = ranges.scores_in(view, pair.loss, 401)
    marks: list[Mark] = []
    if pair.matching:
        marks.append(Curve("matching", Role.MAIN, t, pair.matching.probability(t), "matching link"))
        marks.append(curve_name("matching", Role.MAIN, 0.5, 0.1, *_matching_words(losses)))
    else:
        marks += _shared_scores(losses[0]._replace(key="shared"), view)
        marks.append(curve_name("shared", Role.MAIN, 0.5, 0.2, "η with this best score", "true η"))
        marks.append(note("no_link", names.missing_link(pair), 0.15, 0.9, view))
    if pair.link and not pair.matched:
        words = _link_words(pair)
        marks.append(Curve("chosen", Role.CHOSEN, t, pair.link.probability(t), words[0]))
        marks.append(curve_name("chosen", Role.CHOSEN, 0.13, 0.3, *words))
    for rival in losses[1:]:
        if link := rival.objective.matching:
            name = f"link of the {names.compared_loss_name(rival.loss)}"
            marks.append(Curve(rival.key, rival.role, t, link.probability(t), name))
        else:
            marks += _shared_scores(rival, view)
        marks.append(rival.label(0.75, 0.8))
    if pair.link and precision:
        marks += _rounded(
            precision, t, precision.report(pair.link, t), pair.link.probability(t), view
        )
    return tuple(marks)


def _shared_scores(drawn: Drawn, view: View) -> list[Mark]:
    """Where no link exists: every η, above its best scores."""
    etas = ranges.etas_for(drawn.objective, View(*view[2:], 0, 1))
    best = [minimizer.pieces for minimizer in drawn.objective.minimizers(etas)]
    name = f"η with this best score, {names.compared_loss_name(drawn.loss)}"
    return [replace(m, x=m.y, y=m.x) for m in traces(drawn.key, drawn.role, etas, best, name)]


def link_plot(analysis: Analysis, zoom: View | None) -> Plot:
    pair, minimizer, eta = analysis.pair, analysis.minimizer, float(analysis.scene.eta)
    reported = analysis.probability
    view = zoom or View(*ranges.score_range(analysis), *axis_ranges.PROBABILITIES)
    low, high = span(minimizer)
    marks: list[Mark] = [Guide("guide", Role.GUIDE, (view.left, high), (eta, eta))]
    if isinstance(minimizer, Unique):
        rise = (view.bottom, max(eta, reported or 0))
        marks.append(Guide("score_guide", Role.GUIDE, (low, low), rise))
    for rival, (best, _) in rival_optima(analysis):
        marks += stretch(f"{rival.key}_best", rival.role, best.pieces, eta, (), view)
    true = f"true {text.probability(analysis.scene.eta)}"
    misread, limit = (
        reported is not None and (not pair.matched or bool(analysis.error)),
        isinstance(minimizer, Unattained),
    )
    one_arrow = misread and limit and reported == eta  # both end in a corner: one label for the two
    marks += stretch("true", Role.MAIN, minimizer.pieces, eta, () if one_arrow else (true,), view)
    if reported is not None and misread:
        value = text.probability(reported)
        read = f"{'reading →' if limit else 'read as'} {value}"
        words = (f"{read}\n{true}", read) if one_arrow else (read, value)
        marks += stretch("read", Role.CHOSEN, minimizer.pieces, reported, words, view)
    if analysis.scene.probe is not None:
        probe = analysis.probe(analysis.scene.probe)
        if probe.probability is not None:
            marks += labelled("probe", Role.PROBE, probe.score, probe.probability, (), view)
    title = "What probability does that score mean?"
    still = _link_curves(pair, losses_of(analysis), view, analysis.scene.precision)
    return Plot(title, "score t", "probability", view, still, tuple(marks))


def _decision_marks(pair: LossLinkPair, view: View) -> list[Mark]:
    """The threshold, and a strip under the values of η at which the decision flips."""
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


def _read_back(drawn: Drawn, link: Link, name: str, view: View) -> list[Mark]:
    """What a link makes of a loss's best score, at each η."""
    etas = ranges.etas_for(drawn.objective, view)
    if not etas:
        return []
    low, high = reported_ranges(link, drawn.objective.minimizers(etas))
    values = [[Interval(*ends)] for ends in zip(low.tolist(), high.tolist(), strict=True)]
    marks: list[Mark] = [*traces(drawn.key, drawn.role, etas, values, name)]
    if drawn.role is Role.CHOSEN:
        known = ~np.isnan(low)
        x = np.array(etas, dtype=float)[known]
        marks.insert(0, band("error", Role.CHOSEN, x, x, low[known]))
    return marks


def _reader(pair: LossLinkPair, rival: Drawn) -> Link | None:
    """A compared loss is read with the scene's link, or with its own if the scene has none."""
    return pair.link or rival.objective.matching


@lru_cache(maxsize=16)
def _recovery_curves(
    pair: LossLinkPair, losses: tuple[Drawn, ...], view: View, precision: Precision | None
) -> tuple[Mark, ...]:
    marks = _decision_marks(pair, view)
    x = np.array(ranges.etas_in(view, pair.objective.tie), dtype=float)
    if pair.matching:
        marks.append(Curve("matching", Role.MAIN, x, x, "matching link"))
        marks.append(curve_name("matching", Role.MAIN, 0.4, 0.2, *_matching_words(losses)))
    else:
        marks.append(Curve("ideal", Role.POSITIVE, x, x, "η itself"))
        marks.append(curve_name("ideal", Role.POSITIVE, 0.2, 0.1, "η itself"))
    if pair.link is None:
        marks.append(note("no_link", names.missing_link(pair), 0.15, 0.9, view))
    elif not pair.matched:
        words, chosen = _link_words(pair), losses[0]._replace(key="chosen", role=Role.CHOSEN)
        marks += _read_back(chosen, pair.link, words[0], view)
        marks.append(curve_name("chosen", Role.CHOSEN, 0.13, 0.48, *words))
    for rival in losses[1:]:
        if link := _reader(pair, rival):
            marks += _read_back(rival, link, names.compared_loss_name(rival.loss), view)
            marks.append(rival.label(0.15, 0.4))
    if pair.link and pair.matching and precision:
        best = pair.objective.minimizers(x.tolist())
        (low, high), (exact, _) = (
            reported_ranges(pair.link, best, precision),
            reported_ranges(pair.link, best),
        )
        marks += _rounded(precision, x, np.where(low == high, low, np.nan), exact, view)
    return tuple(marks)


def _error_words(analysis: Analysis) -> str:
    if not (error := analysis.error):
        return summary.reported(analysis).note
    return f"{text.number(abs(error))} too {'high' if error > 0 else 'low'}"


def recovery_plot(analysis: Analysis, zoom: View | None) -> Plot:
    pair, reading, eta = analysis.pair, analysis.reported, float(analysis.scene.eta)
    view = zoom or View(*axis_ranges.UNIT, *axis_ranges.PROBABILITIES)
    marks: list[Mark] = []
    for rival, (best, _) in rival_optima(analysis):
        if link := _reader(pair, rival):
            low, high = (
                float(ends[0]) for ends in reported_ranges(link, [best], analysis.scene.precision)
            )
            if low <= high:
                key, read = f"{rival.key}_read", [Interval(low, high)]
                marks += stretch(key, rival.role, read, eta, (), view, upright=True)
    if reading is None or (pair.matched and not analysis.error):
        true = text.probability(analysis.scene.eta)
        words = (f"{true} comes back" if reading else f"η = {true}", true)
        marks += labelled("true", Role.MAIN, eta, eta, words, view)
    else:
        marks += labelled("true", Role.MAIN, eta, eta, (), view)
        error, read = (_error_words(analysis),), [Interval(*reading)]
        marks += stretch("read", Role.CHOSEN, read, eta, error, view, upright=True)
    title = "Does the link give η back?"
    still = _recovery_curves(pair, losses_of(analysis), view, analysis.scene.precision)
    return Plot(title, "true probability η", "reported", view, still, tuple(marks), unit_x=True)
