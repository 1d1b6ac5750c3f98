"""The Train tab and its status panel."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

from PySide6.QtCore import QTemporaryDir
from PySide6.QtWidgets import QWidget

from scoreviz.core.errors import InputError
from scoreviz.core.findings import Readout
from scoreviz.gui.controls.presenter_keys import loss_keys
from scoreviz.gui.scene_workspace import SceneStatus, SceneWorkspace
from scoreviz.gui.widgets.status_panel import Headline, headline_of
from scoreviz.gui.workspace import Exportable, PresenterKeys
from scoreviz.model.training.demonstrations import FIRST_SCENE
from scoreviz.model.training.scene import FEWEST_POINTS, MOST_POINTS, TrainScene
from scoreviz.plotting.export.figure_spec import FigureSpec
from scoreviz.plotting.marks import Plot
from scoreviz.workspaces.training.figure import train_figure
from scoreviz.workspaces.training.findings import findings
from scoreviz.workspaces.training.gui.controls import TrainControls
from scoreviz.workspaces.training.gui.hand_over import check_options, eta_at, explorer_options
from scoreviz.workspaces.training.gui.store import RunPlayer, TrainOutcome, TrainStore
from scoreviz.workspaces.training.plots.common import TrainingFrame
from scoreviz.workspaces.training.plots.fit_plots import row_at
from scoreviz.workspaces.training.plots.registry import TRAIN_PLOTS, empty_plots, last_step
from scoreviz.workspaces.training.scene_kind import KIND
from scoreviz.workspaces.training.summary import key_numbers

_NO_FIGURES = [
    Readout(name, "–", hue="muted") for name in ("error rate", "matching link", "excess risk")
]
_CLICK = "Click any x to open its η in the explorer."


def _figures(frame: TrainingFrame) -> list[Readout]:
    pair = frame.trained.pair
    hues = (
        "text",
        "blue" if pair.matching else "muted",
        "orange" if pair.link and not pair.matched else "text",
    )
    numbers = key_numbers(frame.trained, frame.now.errors)
    return [each._replace(hue=hue) for each, hue in zip(numbers, hues, strict=True)]


class TrainStatus(SceneStatus[TrainStore]):
    """Shows three errors of the model, and the findings."""

    figure_parts = ("model", "link", "link")

    def __init__(self, store: TrainStore, check: Callable[[], object]) -> None:
        super().__init__(store, "train_")
        self._bins = self.banner_button("Use bins", lambda: store.edit(model="bins"), "use_bins")
        self._check = self.banner_button("Check it", check, "send_to_check", "quiet")
        self._check.setToolTip("Send this model's scores of fresh points to Check a model")

    def refresh(self) -> None:
        store, frame = self.store, self.store.frame
        if frame is None:
            self._show_untrained(store.result.problem)
        elif store.hidden_parts.answers:
            self.show_question(_figures(frame), 0, "text")
        elif (step := store.solved.step) is not None and step < frame.trained.run.steps:
            where = f"Step {step:,} of {last_step(frame.trained):,}."
            headline = Headline("info", "Training", where, "The findings follow at the last step.")
            self.show_status(_figures(frame), headline, actions=[self._check])
        else:
            self._show_trained(frame)

    def _show_untrained(self, problem: str) -> None:
        headline = Headline("info", "Training", "The first fit is on its way.")
        if problem:
            headline = Headline("warning", "Cannot train", "Not with these choices.", problem)
        actions = [self._bins] if problem and self.store.solved.model != "bins" else []
        self.show_status(_NO_FIGURES, headline, actions=actions)

    def _show_trained(self, frame: TrainingFrame) -> None:
        result = self.store.result
        found = findings(replace(frame.trained, scene=self.store.solved), result.diagnosis)
        headline = headline_of((found[0], *(x for x in found[1:] if x.severity == "warning")))
        more = [each.line for each in found[1:]]
        if problem := result.extras.problem:
            more.append(f"⚠ The further fits failed. {problem}")
        headline = headline._replace(aside=headline.aside or _CLICK)
        self.show_status(_figures(frame), headline, more, [*self.cures(found), self._check])


class TrainWorkspace(SceneWorkspace):
    """The Train tab."""

    store: TrainStore
    player: RunPlayer
    command_words = ("train",)

    def __init__(self, window: QWidget, scene: TrainScene | None) -> None:
        super().__init__(window)
        self._folder = QTemporaryDir()
        self.store = store = TrainStore(scene or FIRST_SCENE, self)
        self.player = RunPlayer(store, window, "Play the tr&aining run", "play_run", "Ctrl+R")
        self.controls = TrainControls(store, self.player)
        self.status = TrainStatus(store, self._send_to_check)
        self.assemble(KIND, "train_")
        self.plots.clicked.connect(self._answer_click)

    def analysis(self) -> object:
        return self.store.result.theory

    def current_plots(self) -> list[Plot]:
        store = self.store
        if store.frame is None:
            return empty_plots(store.solved, "not trained" if store.result.problem else "working…")
        return TRAIN_PLOTS.plots(store.solved, store.frame._replace(prompts=not self.presenting))

    def _answer_click(self, plot: str, x: float, y: float) -> None:
        scene = self.store.scene
        if self.store.result.trained is None:
            return
        if plot == "risk":
            self.player.go_to(round(x))
        elif plot == "probability" and (positive := row_at(y)) is not None:
            try:
                self.store.replace(scene.with_outlier(x, positive))
            except InputError as error:
                self.notified.emit(str(error))
        elif self.store.hidden_parts.parts:
            self.notified.emit("Close the lesson to open this η in the explorer.")
        else:
            self.scene_requested.emit(
                "explore", explorer_options(scene, x if plot == "theory" else eta_at(scene, x))
            )

    def _send_to_check(self) -> None:
        if trained := self.store.result.trained:
            path = Path(mkdtemp(dir=self._folder.path())) / "held-out from Train.csv"
            try:
                self.scene_requested.emit(
                    "check", check_options(replace(trained, scene=self.store.solved), path)
                )
            except InputError as error:
                self.notified.emit(str(error))

    def figure_spec(self, scene: TrainScene, result: TrainOutcome) -> FigureSpec:
        assert result.trained is not None
        return train_figure(replace(result.trained, scene=scene))

    def exportable(self) -> Exportable | None:
        return super().exportable() if self.store.result.trained else None

    def presenter_keys(self) -> list[PresenterKeys]:
        store = self.store
        steps = {
            "Left": partial(self._step, -1),
            "Right": partial(self._step, 1),
            "Home": partial(store.edit, step=0),
            "End": partial(store.edit, step=None),
        }
        points = {"[": partial(self._scale_points, 0.1), "]": partial(self._scale_points, 10)}
        return [
            PresenterKeys("Space train", {"Space": self.player.toggle}, "run"),
            PresenterKeys("← → step", steps, "run"),
            PresenterKeys("[ ] points", points),
            PresenterKeys("N sample", {"N": lambda: store.replace(store.scene.with_new_sample())}),
            *loss_keys(store),
        ]

    def _step(self, steps: int) -> None:
        self.player.step_by(steps, self.key_presses.token())

    def _scale_points(self, factor: float) -> None:
        points = round(self.store.scene.points * factor)
        self.store.edit(points=min(max(points, FEWEST_POINTS), MOST_POINTS))


WORKSPACE = TrainWorkspace
