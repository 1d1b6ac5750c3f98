"""The explorer's plots, by name."""

from functools import partial

from scoreviz.model.analysis import Analysis, analyze
from scoreviz.model.scene import Scene
from scoreviz.plotting.hidden_parts import is_remark, only_marks
from scoreviz.plotting.marks import Cell, Plot
from scoreviz.plotting.registry import PlotKind, PlotRegistry
from scoreviz.workspaces.explore.findings import findings
from scoreviz.workspaces.explore.plots import drags
from scoreviz.workspaces.explore.plots.cost_plots import report_risk_plot, tangent_plot, weight_plot
from scoreviz.workspaces.explore.plots.eta_plots import least_risk_plot, minimizer_plot, psi_plot
from scoreviz.workspaces.explore.plots.link_plots import link_plot, recovery_plot
from scoreviz.workspaces.explore.plots.precision_plot import precision_plot
from scoreviz.workspaces.explore.plots.risk_plots import loss_plot, risk_plot

PLOTS = PlotRegistry[Scene, Analysis](
    PlotKind(
        "risk", "Conditional risk", risk_plot, drags.PROBE, build_log=partial(risk_plot, log=True)
    ),
    PlotKind("link", "Score to probability", link_plot, drags.ETA_UP),
    PlotKind("minimizer", "Best score against η", minimizer_plot, drags.ETA_ACROSS),
    PlotKind("recovery", "Reported against true probability", recovery_plot, drags.ETA_ACROSS),
    PlotKind(
        "loss",
        "Loss against the 0-1 loss",
        loss_plot,
        drags.PROBE,
        build_log=partial(loss_plot, log=True),
    ),
    PlotKind("bayes_risk", "Least risk H(η)", least_risk_plot, drags.ETA_ACROSS),
    PlotKind("psi", "ψ-transform", psi_plot, drags.GAP_ACROSS),
    PlotKind("tangent", "Cost of the report: tangent to H", tangent_plot, drags.ETA_ACROSS),
    PlotKind(
        "report_risk", "Risk against reported probability", report_risk_plot, drags.ETA_ACROSS
    ),
    PlotKind(
        "weight_function",
        "Weight function −H″",
        weight_plot,
        drags.ETA_ACROSS,
        build_log=partial(weight_plot, log=True),
    ),
    PlotKind("precision", "Rounding near 0 and 1", precision_plot, drags.PROBE, Cell(tall=True)),
)


def shown_plots(analysis: Analysis) -> list[Plot]:
    """Return the plots that the analysis's scene shows."""
    return PLOTS.plots(analysis.scene, analysis)


def draft_plots(draft: Analysis) -> list[Plot]:
    """Return the plots of a draft, without the labels that would give an unverified number."""
    return [only_marks(plot, lambda mark: not is_remark(mark)) for plot in shown_plots(draft)]


def with_fixed_axes(scene: Scene) -> Scene:
    """The scene with views that hold still through a sweep of η."""
    ends = [shown_plots(analyze(scene.changed(eta=eta))) for eta in ("0.03", "0.97")]
    views = {
        low.name: max(low.view, high.view, key=lambda view: (view.width, view.height))
        for low, high in zip(*ends, strict=True)
    }
    return scene.changed(zoom=views)


def solve_and_cache(scene: Scene) -> Analysis:
    """Analyses a scene and fills the caches of its plots and findings, off the GUI thread."""
    analysis = analyze(scene)
    shown_plots(analysis)
    findings(analysis)
    return analysis
