"""The list of the explorer's plots, and what a drag on each of them sets."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial

from scoreviz.core.view import View
from scoreviz.model.analysis import Analysis, analyze
from scoreviz.model.sampling import eta_with_optimum_near
from scoreviz.model.scene import Scene
from scoreviz.plotting.hidden_parts import is_remark, only_marks
from scoreviz.plotting.marks import Cell, Plot
from scoreviz.plotting.registry import Drag, Grip, Hold, PlotKind, PlotRegistry, snapped
from scoreviz.workspaces.explore.findings import findings
from scoreviz.workspaces.explore.plots import eta_plots, link_plots, risk_plots

_PROBE_STEPS = 50  # key presses to cross a plot
_BEST = "best", "best.high", "best.1"  # the keys of the minimizer's dots
_AT_ETA = *_BEST, "true", "true.high", "least", "cost", "weight"  # and of the others that η moves


def _at_eta(scene: Scene, eta: Fraction) -> Scene:
    return scene.changed(eta=min(max(eta, Fraction(0)), Fraction(1)))


def stepped_eta(scene: Scene, hundredths: int, _view: View | None = None) -> Scene:
    """Return the scene with η rounded to a hundredth and moved by so many hundredths."""
    return _at_eta(scene, Fraction(round(100 * scene.eta) + hundredths, 100))


def _at_gap(scene: Scene, x: float, _y: float, view: View) -> Scene:
    """Set η from a place on the axis of |2η − 1|, keeping η on its side of ½."""
    gap = max(snapped(x, view.width), Fraction(0))
    return _at_eta(scene, (1 + gap if 2 * scene.eta >= 1 else 1 - gap) / 2)


def _at_score(scene: Scene, hold: Hold, score: float, risk: float | None = None) -> Scene:
    """Set η to where this score is best, as finely as the view can show."""
    pair, view = hold.result.pair, hold.view
    if pair.matching is None:
        return _at_eta(scene, eta_with_optimum_near(pair.objective, scene.eta, score, risk, view))
    around = [score + share * view.width / 100 for share in (-1, 0, 1)]
    before, eta, after = pair.matching.probability(around).tolist()
    extent = min(max(50 * abs(after - before), 1e-12), 1)  # of η, across a view at this slope
    return _at_eta(scene, snapped(eta, extent)) if math.isfinite(eta + extent) else scene


def _at_class_loss(scene: Scene, hold: Hold) -> Scene:
    """Set η from a class's dot on the loss. Against the margin, the negatives' is at −t*."""
    mirrored = hold.handle == 1 and risk_plots.is_by_margin(hold.result)
    return _at_score(scene, hold, -hold.x if mirrored else hold.x)


def _stepped_probe(scene: Scene, steps: int, view: View) -> Scene:
    step = snapped(view.width / _PROBE_STEPS, view.width)
    return scene.changed(probe=snapped(scene.probe or 0, view.width) + steps * step)


_eta_drag = partial(Drag[Scene], "set η", by_steps=stepped_eta, points=_AT_ETA)
ETA_ACROSS = _eta_drag(lambda scene, x, _, view: _at_eta(scene, snapped(x, view.width)))
ETA_UP = _eta_drag(lambda scene, _, y, view: _at_eta(scene, snapped(y, view.height)))
GAP_ACROSS = _eta_drag(_at_gap)
PROBE = Drag[Scene](
    "move the probe (Esc removes it)",
    lambda scene, x, _, view: scene.changed(probe=snapped(x, view.width)),
    _stepped_probe,
    points=("probe",),
)
MINIMUM = Grip[Scene]("set η", lambda scene, hold: _at_score(scene, hold, hold.x, hold.y), _BEST)
BEST_SCORE = Grip[Scene]("set η", lambda scene, hold: _at_score(scene, hold, hold.x), _BEST)
CLASS_LOSS = Grip[Scene]("set η", _at_class_loss, ("positive", "negative"))


def _with_log(
    name: str, title: str, build: Callable[..., Plot], drag: Drag[Scene], grip: Grip[Scene] | None
) -> PlotKind[Scene, Analysis]:
    """Return the kind of a plot whose function also takes `log`."""
    return PlotKind(name, title, build, drag, build_log=partial(build, log=True), grip=grip)


PLOTS = PlotRegistry[Scene, Analysis](
    _with_log("risk", "Conditional risk", risk_plots.risk_plot, PROBE, MINIMUM),
    PlotKind("link", "Link: score to probability", link_plots.link_plot, ETA_UP),
    PlotKind("minimizer", "Minimizer against η", eta_plots.minimizer_plot, ETA_ACROSS),
    PlotKind("recovery", "Reported probability against η", link_plots.recovery_plot, ETA_ACROSS),
    _with_log("loss", "Surrogate loss", risk_plots.loss_plot, PROBE, CLASS_LOSS),
    PlotKind("bayes_risk", "Minimum risk H(η)", eta_plots.least_risk_plot, ETA_ACROSS),
    PlotKind("psi", "ψ-transform", eta_plots.psi_plot, GAP_ACROSS),
    PlotKind("tangent", "Excess risk: tangent to H", eta_plots.tangent_plot, ETA_ACROSS),
    PlotKind("report_risk", "Risk against probability", eta_plots.report_risk_plot, ETA_ACROSS),
    _with_log("weight_function", "Weight function −H″", eta_plots.weight_plot, ETA_ACROSS, None),
    PlotKind(
        "precision",
        "Rounding near 0 and 1",
        link_plots.precision_plot,
        PROBE,
        Cell(tall=True),
        grip=BEST_SCORE,
    ),
    PlotKind("landscape", "Excess risk at every η", link_plots.landscape_plot, ETA_UP),
    PlotKind("true_class", "Loss against probability", eta_plots.true_class_plot),
)


def shown_plots(analysis: Analysis) -> list[Plot]:
    """Return the plots that the analysis's scene shows."""
    return PLOTS.plots(analysis.scene, analysis)


def draft_plots(draft: Analysis) -> list[Plot]:
    """Return the plots of a draft, without the labels that would give an unverified number."""
    return [only_marks(plot, lambda mark: not is_remark(mark)) for plot in shown_plots(draft)]


def with_fixed_axes(scene: Scene) -> Scene:
    """Return the scene with views that hold still through a sweep of η."""
    ends = [shown_plots(analyze(scene.changed(eta=eta))) for eta in ("0.03", "0.97")]
    views = {
        low.name: max(low.view, high.view, key=lambda view: (view.width, view.height))
        for low, high in zip(*ends, strict=True)
    }
    return scene.changed(zoom=views)


def solve_and_cache(scene: Scene) -> Analysis:
    """Analyse a scene and fill the caches of its plots and findings, off the GUI thread."""
    analysis = analyze(scene)
    shown_plots(analysis)
    findings(analysis)
    return analysis
