"""Train's plots, by name."""

from dataclasses import replace

import numpy as np

from scoreviz.core.progress import Progress
from scoreviz.core.view import View
from scoreviz.model.training.result import TrainingResult
from scoreviz.model.training.scene import TrainScene
from scoreviz.plotting.markers import note
from scoreviz.plotting.marks import Cell, Plot
from scoreviz.plotting.registry import Grip, PlotKind, PlotRegistry
from scoreviz.plotting.spacing import Spacing
from scoreviz.workspaces.training.plots import error_plots, fit_plots
from scoreviz.workspaces.training.plots.subject import Extras, Pictured

_WIDE, _NARROW = Cell(width=1.5, downward=True), Cell(downward=True)
_TO_EXPLORER = "open this η in the explorer"
_RUN_MS, _FRAME_MS, _SLOWEST_MS = 4000, 33, 450

TRAIN_PLOTS = PlotRegistry[TrainScene, Pictured](
    PlotKind("score", "Score against x", fit_plots.score_plot, cell=_WIDE, click=_TO_EXPLORER),
    PlotKind(
        "probability",
        "Probability against x",
        fit_plots.probability_plot,
        cell=_WIDE,
        grip=Grip("reshape η(x)", lambda scene, handle, _, eta: scene.with_handle(handle, eta)),
        click=f"{_TO_EXPLORER}, or among the points to add an outlier",
    ),
    PlotKind("learning", "Error against points", error_plots.learning_plot, cell=_NARROW),
    PlotKind(
        "risk", "Risk against step", error_plots.risk_plot, cell=_NARROW, click="go to this step"
    ),
    PlotKind("theory", "Score against η", fit_plots.theory_plot, cell=_NARROW, click=_TO_EXPLORER),
)
_EMPTY = {
    "score": Plot(*fit_plots.SCORE, View(*fit_plots.ACROSS, -1.5, 1.5), ()),
    "probability": Plot(*fit_plots.PROBABILITY, fit_plots.PROBABILITY_VIEW, ()),
    "learning": Plot(*error_plots.LEARNING, View(1.5, 4.5, 0, 0.25), (), x_spacing=Spacing.LOG),
    "risk": Plot(*error_plots.RISK, View(0, 100, 0, 1), ()),
    "theory": Plot(*fit_plots.THEORY, View(0, 1, -1.5, 1.5), ()),
}


def shown_plots(study: TrainingResult, step: int | None, progress: Progress) -> list[Plot]:
    """The plots of a study's scene at this step, after every further fit that they need."""
    found = Extras.for_plots(study.scene.shown, study, progress)
    return TRAIN_PLOTS.plots(study.scene, Pictured.at(study, found, step))


def empty_plots(scene: TrainScene, words: str) -> list[Plot]:
    """Frames that hold only these words, for when there is no model to draw."""
    return [
        replace(
            _EMPTY[name],
            still=(note("empty", words, 0.5, 0.6, _EMPTY[name].view),),
            name=name,
            cell=TRAIN_PLOTS.kinds[name].cell,
        )
        for name in scene.shown
    ]


def last_step(study: TrainingResult) -> int:
    """Of the longer run, if two losses are trained."""
    return max(study.run.steps, study.compared.run.steps if study.compared else 0)


def paced(last: int, frames: int = _RUN_MS // _FRAME_MS) -> tuple[list[int], int]:
    """The steps that a playing of a run shows, most closely at its start, and each one's time."""
    spread = np.linspace(0, 1, frames) ** 2 * last if last >= frames else np.arange(last + 1)
    steps: list[int] = np.unique(spread.round().astype(int)).tolist()
    return steps, min(_RUN_MS // len(steps), _SLOWEST_MS)
