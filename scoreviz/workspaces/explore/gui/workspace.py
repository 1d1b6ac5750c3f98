"""The explorer as a workspace: its panels, and what the window may ask of it."""

from functools import partial

from PySide6.QtWidgets import QApplication, QWidget

from scoreviz.gui.canvas.plot_grid import PlotGrid
from scoreviz.gui.footer import Footer
from scoreviz.gui.shell.presenter_keys import loss_keys
from scoreviz.gui.shell.workspace import PresenterKeys, SidePanel, Workspace
from scoreviz.gui.widgets.basic import column, complain, holder
from scoreviz.gui.widgets.gesture import Burst
from scoreviz.gui.widgets.menus import make_action
from scoreviz.model.analysis import Analysis
from scoreviz.model.scene import Scene
from scoreviz.plotting.export.figure_spec import FigureSpec
from scoreviz.scenes.command_text import command_for
from scoreviz.scenes.files import scene_json
from scoreviz.workspaces.explore.figure import figure_of
from scoreviz.workspaces.explore.gui.controls import Controls
from scoreviz.workspaces.explore.gui.derivation import DerivationPanel
from scoreviz.workspaces.explore.gui.player import Player
from scoreviz.workspaces.explore.gui.status import ExplorerStatus
from scoreviz.workspaces.explore.gui.store import ExplorerStore
from scoreviz.workspaces.explore.plots.drags import stepped_eta
from scoreviz.workspaces.explore.plots.registry import PLOTS, draft_plots, shown_plots


class Explorer(Workspace):
    store: ExplorerStore
    status: ExplorerStatus

    def __init__(self, window: QWidget, scene: Scene | None) -> None:
        super().__init__(window)
        scene = scene or Scene()
        self._window, self._burst = window, Burst()
        self.store = store = ExplorerStore(scene, self)
        store.refused.connect(self._refuse)
        self.player = Player(store, window)
        self.controls = controls = Controls(store, self.player)
        self.status = ExplorerStatus(store)
        self.plots = PlotGrid(store, PLOTS)
        self._footer = Footer(store, lambda: store.result, "footer")
        stage = column(self.plots, self._footer, spacing=0)
        stage.setStretch(0, 1)
        self.stage = holder(stage)
        self.derivation = DerivationPanel(store)
        self.side_panels = [SidePanel("Derivation", self.derivation, "Ctrl+D")]
        table = make_action(
            self, "Loss × link ta&ble", self._show_table, "Ctrl+T", name="pair_table"
        )
        controls.more_plots.offer([table])
        self.view_actions = [table, self.player]
        store.changed.connect(self._show_plots)
        store.drafted.connect(self._show_draft)
        self._show_plots()

    def _show_plots(self) -> None:
        self.plots.show_plots(shown_plots(self.store.result))

    def _show_draft(self) -> None:
        if self.store.draft and not self.store.hidden_parts.answers:
            self.plots.show_plots(draft_plots(self.store.draft))

    def _refuse(self, reason: str) -> None:
        if QApplication.mouseButtons():  # a message box would take the drag away
            self.told.emit(reason)
        else:
            complain(self._window, reason)

    def _show_table(self) -> None:
        from scoreviz.workspaces.explore.gui.pair_table import PairTable

        table = self._window.findChild(PairTable) or PairTable(self.store, self._window)
        table.show()
        table.raise_()
        table.activateWindow()

    def figure_spec(self, scene: Scene, result: Analysis) -> FigureSpec:
        return figure_of(scene)

    def scene_text(self) -> str:
        return scene_json(self.store.scene)

    def command(self) -> str:
        return command_for(self.store.scene)

    def present(self, scale: float | None) -> None:
        self.status.present(scale)
        self._footer.present(scale)

    def pause(self) -> None:
        self.player.setChecked(False)

    def escape(self) -> None:
        if self.store.scene.probe is None:
            super().escape()
        else:
            self.store.edit(probe=None)

    def presenter_keys(self) -> list[PresenterKeys]:
        edit = self.store.edit
        eta = {
            "Left": partial(self._step_eta, -1),
            "Right": partial(self._step_eta, 1),
            "Home": partial(edit, eta=0),
            "End": partial(edit, eta=1),
        }
        return [
            PresenterKeys("← → η", eta),
            *loss_keys(self.store),
            PresenterKeys("Space play", {"Space": self.player.toggle}),
        ]

    def _step_eta(self, hundredths: int) -> None:
        self.store.replace(stepped_eta(self.store.scene, hundredths), self._burst.token())


WORKSPACE = Explorer
