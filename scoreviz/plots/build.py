"""From an analysis to its plots, by name."""

from collections.abc import Callable

from scoreviz.model.analysis import Analysis
from scoreviz.plots.eta_plots import least_risk_plot, minimizer_plot, psi_plot, recovery_plot
from scoreviz.plots.marks import Plot
from scoreviz.plots.score_plots import link_plot, loss_plot, risk_plot

BUILDERS: dict[str, Callable[[Analysis], Plot]] = {
    "risk": risk_plot,
    "link": link_plot,
    "minimizer": minimizer_plot,
    "recovery": recovery_plot,
    "loss": loss_plot,
    "bayes_risk": least_risk_plot,
    "psi": psi_plot,
}


def shown_plots(analysis: Analysis) -> list[Plot]:
    return [BUILDERS[name](analysis) for name in analysis.scene.shown]
