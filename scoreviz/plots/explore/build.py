"""From an analysis to its plots, by name."""

from collections.abc import Callable
from dataclasses import replace

from scoreviz.model.analysis import Analysis, analyze
from scoreviz.model.scene import Scene
from scoreviz.plots.explore.eta_plots import (
    least_risk_plot,
    minimizer_plot,
    psi_plot,
    recovery_plot,
)
from scoreviz.plots.explore.score_plots import link_plot, loss_plot, risk_plot
from scoreviz.plots.marks import Curve, Label, Plot, Point
from scoreviz.report.findings import findings

BUILDERS: dict[str, Callable[[Analysis], Plot]] = {
    "risk": risk_plot,
    "link": link_plot,
    "minimizer": minimizer_plot,
    "recovery": recovery_plot,
    "loss": loss_plot,
    "bayes_risk": least_risk_plot,
    "psi": psi_plot,
}


def shown_plots(analysis: Analysis, *, concealed: bool = False) -> list[Plot]:
    plots = [BUILDERS[name](analysis) for name in analysis.scene.shown]
    return [_concealed(plot) for plot in plots] if concealed else plots


def _concealed(plot: Plot) -> Plot:
    """The curves and the probe, without the marks and words that would answer a question."""
    kept = [mark for mark in plot.moving if isinstance(mark, Curve) or mark.key == "probe"]
    still = tuple(mark for mark in plot.still if not isinstance(mark, Label | Point))
    return replace(plot, still=still, moving=tuple(kept))


def steadied(scene: Scene) -> Scene:
    """The scene with views that hold still through a sweep of η."""
    ends = [shown_plots(analyze(scene.changed(eta=eta))) for eta in ("0.03", "0.97")]
    views = {
        low.name: max(low.view, high.view, key=lambda view: (view.width, view.height))
        for low, high in zip(*ends, strict=True)
    }
    return scene.changed(zoom=views)


def warmed(scene: Scene) -> Scene:
    """Does a scene's slow work and caches it. Call it off the GUI thread."""
    analysis = analyze(scene)
    shown_plots(analysis)
    findings(analysis)
    return scene
