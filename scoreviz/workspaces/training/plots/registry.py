"""The list of Train's plots, and the pace at which a run is played."""

from dataclasses import replace

import numpy as np

from scoreviz.core.progress import Progress
from scoreviz.core.view import View
from scoreviz.model.training.result import TrainingResult
from scoreviz.model.training.scene import TrainScene
from scoreviz.plotting.axis_ranges import Spacing
from scoreviz.plotting.markers import note
from scoreviz.plotting.marks import Cell, Plot
from scoreviz.plotting.registry import Grip, PlotKind, PlotRegistry
from scoreviz.workspaces.training.plots import error_plots, fit_plots
from scoreviz.workspaces.training.plots.common import FurtherFits, TrainingFrame

_WIDE, _NARROW = Cell(width=1.5, downward=True), Cell(downward=True)
_TO_EXPLORER = "open this η in the explorer"
_RUN_MS, _FRAME_MS, _SLOWEST_MS = 4000, 33, 450

TRAIN_PLOTS = PlotRegistry[TrainScene, TrainingFrame](
    PlotKind("score", "Score against x", fit_plots.score_plot, cell=_WIDE, click=_TO_EXPLORER),
    PlotKind(
        "probability",
        "Probability against x",
        fit_plots.probability_plot,
        cell=_WIDE,
        grip=Grip("reshape η(x)", lambda scene, hold: scene.with_handle(hold.handle, hold.y)),
        click=f"{_TO_EXPLORER}, or among the points to add an outlier",
    ),
    PlotKind("learning", "Learning curve", error_plots.learning_plot, cell=_NARROW),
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


def shown_plots(trained: TrainingResult, step: int | None, progress: Progress) -> list[Plot]:
    """Return the scene's plots at this step, after making every further fit that they need."""
    further = FurtherFits.for_plots(trained.scene.shown, trained, progress)
    return TRAIN_PLOTS.plots(trained.scene, TrainingFrame.at(trained, further, step))


def empty_plots(scene: TrainScene, words: str) -> list[Plot]:
    """Return empty axes that hold only these words, for when there is no model to draw."""
    return [
        replace(
            _EMPTY[name],
            still=(note("empty", words, 0.5, 0.6, _EMPTY[name].view),),
            name=name,
            title=TRAIN_PLOTS.titles[name],
            cell=TRAIN_PLOTS.kinds[name].cell,
        )
        for name in scene.shown
    ]


def last_step(trained: TrainingResult) -> int:
    """Return the last step of the run, or of the longer run if two losses are trained."""
    return max(trained.run.steps, trained.compared.run.steps if trained.compared else 0)


def paced(last: int, frames: int = _RUN_MS // _FRAME_MS) -> tuple[list[int], int]:
    """Return the steps to play, densest at the start, and the milliseconds to show each."""
    spread = np.linspace(0, 1, frames) ** 2 * last if last >= frames else np.arange(last + 1)
    steps: list[int] = np.unique(spread.round().astype(int)).tolist()
    return steps, min(_RUN_MS // len(steps), _SLOWEST_MS)
