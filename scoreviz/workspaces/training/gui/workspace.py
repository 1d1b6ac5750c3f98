"""Train as a workspace: its panels, and what the window may ask of it."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

from PySide6.QtCore import QTemporaryDir
from PySide6.QtWidgets import QWidget

from scoreviz.core.errors import InputError
from scoreviz.gui.canvas.plot_grid import PlotGrid
from scoreviz.gui.footer import Footer
from scoreviz.gui.shell.presenter_keys import loss_keys
from scoreviz.gui.shell.workspace import Exportable, PresenterKeys, Workspace
from scoreviz.gui.widgets.basic import column, holder
from scoreviz.gui.widgets.gesture import Burst
from scoreviz.model.training.demonstrations import FIRST_SCENE
from scoreviz.model.training.scene import FEWEST_POINTS, MOST_POINTS, TrainScene
from scoreviz.plotting.export.figure_spec import FigureSpec
from scoreviz.scenes.command_text import command_for
from scoreviz.scenes.files import scene_json
from scoreviz.workspaces.training.figure import train_figure
from scoreviz.workspaces.training.gui.controls import TrainControls
from scoreviz.workspaces.training.gui.hand_over import check_options, eta_at, explorer_options
from scoreviz.workspaces.training.gui.player import RunPlayer
from scoreviz.workspaces.training.gui.status import TrainStatus
from scoreviz.workspaces.training.gui.store import Trained, TrainStore
from scoreviz.workspaces.training.plots.fit_plots import row_at
from scoreviz.workspaces.training.plots.registry import TRAIN_PLOTS, empty_plots


class TrainWorkspace(Workspace):
    store: TrainStore
    status: TrainStatus

    def __init__(self, window: QWidget, scene: TrainScene | None) -> None:
        super().__init__(window)
        self._burst, self._folder = Burst(), QTemporaryDir()
        self.store = store = TrainStore(scene or FIRST_SCENE, self)
        self.player = RunPlayer(store, window)
        self.controls = TrainControls(store, self.player)
        self.status = TrainStatus(store, self._send_to_check)
        self.plots = PlotGrid(store, TRAIN_PLOTS, "train_")
        self.plots.clicked.connect(self._answer_click)
        self._footer = Footer(store, lambda: store.result.theory, "train_footer")
        stage = column(self.plots, self._footer, spacing=0)
        stage.setStretch(0, 1)
        self.stage = holder(stage)
        self.view_actions = [self.player]
        store.changed.connect(self._show_plots)
        self._show_plots()

    def _show_plots(self) -> None:
        store = self.store
        if (shown := store.pictured) is None:
            plots = empty_plots(store.solved, "not trained" if store.result.problem else "working…")
        else:
            plots = TRAIN_PLOTS.plots(store.solved, shown)
        self.plots.show_plots(plots)

    def _answer_click(self, plot: str, x: float, y: float) -> None:
        scene = self.store.scene
        if self.store.result.study is None:
            return
        if plot == "risk":
            self.player.go_to(round(x))
        elif plot == "probability" and (positive := row_at(y)) is not None:
            try:
                self.store.replace(scene.with_outlier(x, positive))
            except InputError as error:
                self.told.emit(str(error))
        elif self.store.hidden_parts.parts:
            self.told.emit("Close the lesson to open this η in the explorer.")
        else:
            self.handed.emit(
                "explore", explorer_options(scene, x if plot == "theory" else eta_at(scene, x))
            )

    def _send_to_check(self) -> None:
        if study := self.store.result.study:
            path = Path(mkdtemp(dir=self._folder.path())) / "held-out from Train.csv"
            try:
                self.handed.emit(
                    "check", check_options(replace(study, scene=self.store.solved), path)
                )
            except InputError as error:
                self.told.emit(str(error))

    def figure_spec(self, scene: TrainScene, result: Trained) -> FigureSpec:
        assert result.study is not None
        study = replace(result.study, scene=scene)
        return train_figure(study, scene_json(scene))

    def exportable(self) -> Exportable | None:
        return super().exportable() if self.store.result.study else None

    def scene_text(self) -> str:
        return scene_json(self.store.scene)

    def command(self) -> str:
        return command_for(self.store.scene, "train")

    def present(self, scale: float | None) -> None:
        self.status.present(scale)
        self._footer.present(scale)

    def pause(self) -> None:
        self.player.setChecked(False)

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
        self.player.step_by(steps, self._burst.token())

    def _scale_points(self, factor: float) -> None:
        points = round(self.store.scene.points * factor)
        self.store.edit(points=min(max(points, FEWEST_POINTS), MOST_POINTS))


WORKSPACE = TrainWorkspace
