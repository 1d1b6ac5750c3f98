"""The check as a workspace: its panels, and what the window may ask of it."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QStackedWidget, QWidget

from scoreviz.gui.canvas.plot_grid import PlotGrid
from scoreviz.gui.widgets.basic import column, container
from scoreviz.gui.worker import Worker
from scoreviz.gui.workspace import Exportable, Workspace
from scoreviz.plotting.export.figure_spec import FigureSpec
from scoreviz.workspaces.calibration.gui.source_panel import SourcePanel
from scoreviz.workspaces.calibration.gui.store import CheckStore, Outcome
from scoreviz.workspaces.calibration.gui.welcome_page import WelcomePage
from scoreviz.workspaces.calibration.plots import CHECK_PLOTS
from scoreviz.workspaces.calibration.scene import CheckScene, check_command_for

if TYPE_CHECKING:  # these bring SciPy, which an empty workspace has no need of
    from scoreviz.workspaces.calibration.gui.results import Results


class CheckWorkspace(Workspace):
    store: CheckStore
    controls: SourcePanel

    def __init__(self, window: QWidget, _scene: object) -> None:
        super().__init__(window)
        self.store, self._writer = CheckStore(self), Worker(self, "apply")
        self.controls = SourcePanel(self.store, self._writer)
        self.plots = PlotGrid(self.store, CHECK_PLOTS)
        self.results: Results | None = None
        self._answer_slot = column()
        self.status = container(self._answer_slot)
        self._invitation = WelcomePage(self.store, self.controls)
        self.plot_area = self._pages = QStackedWidget()
        self._pages.addWidget(self._invitation)
        self.store.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        outcome = self.store.result
        if outcome.checked and self.results is None:
            from scoreviz.workspaces.calibration.gui.results import Results

            self.results = Results(self, self.store, self.controls, self._writer)
            self._answer_slot.addWidget(self.results.status)
            self._pages.addWidget(self.results)
            self.results.present(self.scale)
        self._pages.setCurrentIndex(1 if outcome.checked else 0)
        if self.results:
            self.results.refresh()
        self._invitation.show_outcome(outcome)

    def open(self, path: Path) -> None:
        self.store.open(path)

    def figure_spec(self, scene: CheckScene, result: Outcome) -> FigureSpec:
        from scoreviz.workspaces.calibration.figure import check_figure

        assert result.checked is not None
        return check_figure(result.checked.calibration, result.checked.table.path.name, scene)

    def exportable(self) -> Exportable | None:
        checked, shown = self.store.result.checked, super().exportable()
        return shown._replace(protected=checked.inputs) if checked and shown else None

    def command(self) -> str:
        outcome, scene = self.store.result, self.store.solved
        threshold = None if outcome.is_of_every_class else scene.threshold
        source = outcome.source
        return check_command_for(source, scene.selected, threshold) if source else ""

    def present(self, scale: float | None) -> None:
        if self.results:
            self.results.present(scale)
