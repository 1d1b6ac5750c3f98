"""The staircase by which a rounded report reaches 0 or 1."""

from functools import lru_cache

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.analysis import Analysis
from scoreviz.model.links.link import Link
from scoreviz.model.links.rounding import Precision
from scoreviz.model.minimizer import Unique
from scoreviz.model.saturation import (
    SaturationPoint,
    exact_steps_from,
    saturation_point,
    score_within_steps,
    steps_from,
)
from scoreviz.notation import names, text
from scoreviz.plotting import axis_ranges
from scoreviz.plotting.markers import curve_name, labelled, note
from scoreviz.plotting.marks import Curve, Mark, Plot, Role
from scoreviz.workspaces.explore import rounding

_STAIRS = 8  # in view
_BEYOND = 0.4  # the room past the edge, as a share of the stairs' width
_NARROWEST = 1e-8  # of a view whose ticks can be told apart, as a share of the score
_SAMPLES = 601
_EXAMPLE = Precision("float32")  # shown, as what would happen, while the scene is exact


def _view(link: Link, precision: Precision, found: SaturationPoint) -> View:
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
    return Plot("Where is the report exactly 0 or 1?", "score t", "steps", view, marks)


def precision_plot(analysis: Analysis, zoom: View | None) -> Plot:
    """It shows the end nearer to the probe, or else to η; or the other, if that is not reached."""
    scene, link = analysis.scene, analysis.pair.link
    precision = scene.precision or _EXAMPLE
    if link is None:
        return _without_stairs(names.missing_link(analysis.pair), zoom)
    nearer = int(
        (scene.eta if scene.probe is None else float(link.probability(scene.probe))) >= 0.5
    )
    found = saturation_point(analysis.pair, precision, nearer) or saturation_point(
        analysis.pair, precision, 1 - nearer
    )
    if found is None:
        return _without_stairs("No finite score gets there", zoom)
    view, marks = zoom or _view(link, precision, found), list[Mark]()
    best = analysis.minimizer
    if isinstance(best, Unique):
        height = float(steps_from(found.end, precision, precision.report(link, best.score)))
        words = (text.statement(best),)
        marks += labelled("best", Role.MAIN, best.score, height, words, view, minor=True)
    if scene.probe is not None:
        height = float(steps_from(found.end, precision, precision.report(link, scene.probe)))
        marks += labelled("probe", Role.PROBE, scene.probe, height, (), view)
    distance = "(1 − reported)" if found.end else "reported"
    return Plot(
        f"Where {'does' if scene.precision else 'would'} {precision} report exactly {found.end}?",
        "score t",
        f"{distance} / {text.number(precision.step(found.end))}",
        view,
        _stairs(link, precision, found, view),
        tuple(marks),
    )
