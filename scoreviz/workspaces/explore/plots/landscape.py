"""The plot of the excess risk over the score and η, whose valley is the set of minimizers."""

from fractions import Fraction
from functools import lru_cache

import numpy as np
from contourpy import contour_generator

from scoreviz.core.view import View
from scoreviz.model.analysis import Analysis
from scoreviz.model.link_choice import LinkFormula
from scoreviz.model.loss_link_pair import LossLinkPair, Objective
from scoreviz.model.minimizer import Unattained, Unique
from scoreviz.model.risk_geometry import excess_risks
from scoreviz.notation import text
from scoreviz.plotting.markers import band, curve_name, interval_marks, link_words, note
from scoreviz.plotting.marks import Area, Curve, Guide, Label, Mark, Plot, Point, Role
from scoreviz.workspaces.explore.plots.common import (
    ETA_AXIS,
    PlottedLink,
    PlottedLoss,
    compared_etas,
    links_of,
    losses_of,
    minimizer_curves,
    score_range,
)
from scoreviz.workspaces.explore.plots.link_plots import compared_link_curves, compared_readings

MISSES = "misses it"
_INSIDE_BANDS = (0.08, 0.15, 0.23, 0.32, 0.42, 0.53, 0.66)  # shares of the view, to suit any loss
_HEIGHTS = (-0.032, 1.032)  # with room for the arrows along η = 0 and 1
_LIMIT_ETAS = [Fraction(tenths, 10) for tenths in range(11)]


@lru_cache(maxsize=8)
def _bands(objective: Objective, view: View) -> tuple[Mark, ...]:
    """Return tints that add up toward the valley, and the contour that bounds each."""
    scores, etas, excess = excess_risks(objective, view)
    if len(etas) < 2:
        return ()
    even = excess[np.searchsorted(etas, np.linspace(etas[0], etas[-1], 51))]
    above = even[even > 1e-9 * np.median(even)]  # a flat floor would take up every level
    if not above.size:
        return (band("band0.0", Role.SET, scores[[0, -1]], etas[[0, 0]], etas[[-1, -1]]),)
    tracer = contour_generator(scores, etas, excess, line_type="ChunkCombinedNan")
    levels = sorted({float(f"{level:.2g}") for level in np.quantile(above, _INSIDE_BANDS)})
    tints: list[Mark] = []
    contours: list[Mark] = []
    for index, level in enumerate(levels):
        # The excess is convex in η, so no band has a hole.
        for part, outline in enumerate(tracer.filled(-np.inf, level)[0]):
            tints.append(Area(f"band{index}.{part}", Role.BAND, *np.asarray(outline).T))
        if (points := tracer.lines(level)[0][0]) is not None:
            x, y = np.transpose(points)
            contours.append(Curve(f"band{index}", Role.LEVEL, x, y, f"excess risk {level:g}"))
    return *tints, *contours


def _valley_ends(objective: Objective, view: View) -> list[Mark]:
    """Return the minimizers at η = 0 and 1, and an arrow wherever the valley lies at infinity."""
    marks: list[Mark] = []
    for eta, best in zip(_LIMIT_ETAS, objective.minimizers(_LIMIT_ETAS), strict=True):
        is_end, key = eta in (0, 1), f"valley.at{float(eta):g}"
        if view.bottom <= eta <= view.top and (is_end or isinstance(best, Unattained)):
            words = (text.statement(best),) if is_end and isinstance(best, Unattained) else ()
            for mark in interval_marks(key, Role.MAIN, best.pieces, float(eta), words, view):
                if isinstance(mark, Label):
                    marks.append(mark._replace(bold=False, minor=True))
                elif not isinstance(mark, Point) or mark.shape != "circle":  # the dot is for t*
                    marks.append(mark)
    return marks


@lru_cache(maxsize=16)
def _still_marks(
    pair: LossLinkPair, losses: tuple[PlottedLoss, ...], links: tuple[PlottedLink, ...], view: View
) -> tuple[Mark, ...]:
    marks = [
        *_bands(pair.objective, view),
        *minimizer_curves(losses[0]._replace(key="valley"), view),
    ]
    marks += _valley_ends(pair.objective, view)
    if pair.matching:
        words = "the valley is the matching link", "valley: matching link", "matching link"
    else:
        words = "the valley is the set of minimizers", "valley: the minimizers", "minimizers"
    name = curve_name("valley", Role.MAIN, 0.5, 0.88, *words)
    marks.append(name._replace(key="matching.name", bold=True))
    for each in losses[1:]:
        marks += [*minimizer_curves(each, view), each.label(0.75, 0.8)]
    t = np.linspace(view.left, view.right, 401)
    marks += compared_link_curves(links, t)
    if pair.link and not pair.matched:
        names = link_words(pair)
        marks.append(Curve("chosen", Role.CHOSEN, t, pair.link.probability(t), names[0]))
        named = f"{names[0]}\n" if isinstance(pair.chosen, LinkFormula) else f"the {names[-1]} "
        misses = (f"{named}{MISSES}",) if pair.matching else ()
        marks.append(curve_name("chosen", Role.CHOSEN, 0.75, 0.6, *misses, *names))
    key = note("key", "stronger tint: less excess risk", 0.95, 0.12, view)
    return *marks, key._replace(shorter=("tint: low excess risk",), minor=True)


def landscape_plot(analysis: Analysis, zoom: View | None) -> Plot:
    """Plot the excess risk C(η, t) − H(η), with the link over it and the present η as a slice."""
    best, eta, reported = analysis.minimizer, float(analysis.scene.eta), analysis.probability
    view = zoom or View(*score_range(analysis), *_HEIGHTS)
    across, at = np.array(view[:2]), f"η = {text.fraction(analysis.scene.eta)}"
    words = f"this slice is the risk curve at {at}", f"slice at {at}", at
    marks: list[Mark] = [
        Curve("slice", Role.TRACE, across, np.full(2, eta), f"slice at {at}"),
        curve_name("slice", Role.TRACE, 0.1 if eta >= 0.5 else 0.9, eta, *words),
    ]
    for each in compared_etas(analysis):
        marks.append(Curve(each.key, each.role, across, np.full(2, each.eta), each.name))
        marks.append(curve_name(each.key, each.role, float(each.eta < 0.5), each.eta, each.name))
    marks += compared_readings(analysis, view, labels=False)
    if reported is not None and not analysis.pair.matched:
        if isinstance(best, Unique):
            marks.append(Guide("read.gap", Role.CHOSEN_THIN, (best.score,) * 2, (eta, reported)))
        marks += interval_marks("read", Role.CHOSEN, best.pieces, reported, (), view)
    marks += interval_marks("best", Role.MAIN, best.pieces, eta, (), view)
    still = _still_marks(analysis.pair, losses_of(analysis), links_of(analysis), view)
    return Plot("score t", ETA_AXIS, view, still, tuple(marks), unit_y=True)
