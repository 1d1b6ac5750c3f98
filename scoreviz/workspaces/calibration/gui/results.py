"""What a check found: the answer, the pictures and, on request, every map that was tried."""

from PySide6.QtWidgets import QWidget

from scoreviz.gui.widgets.basic import column
from scoreviz.gui.worker import Worker
from scoreviz.gui.workspace import Workspace
from scoreviz.model.calibration.decisions import decisions
from scoreviz.model.calibration.verdict import Verdict
from scoreviz.workspaces.calibration.gui.map_table import MapTable
from scoreviz.workspaces.calibration.gui.shipping import Shipping
from scoreviz.workspaces.calibration.gui.source_panel import SourcePanel
from scoreviz.workspaces.calibration.gui.status import CheckStatus
from scoreviz.workspaces.calibration.gui.store import CheckStore
from scoreviz.workspaces.calibration.report.answer import decisions_sentence
from scoreviz.workspaces.calibration.report.wording import wording


class Results(QWidget):
    def __init__(
        self, workspace: Workspace, store: CheckStore, controls: SourcePanel, writer: Worker
    ) -> None:
        super().__init__()
        self._plots, self._store, self._controls = workspace.plots, store, controls
        self._shipping, self._presenting = Shipping(workspace, store, writer), False
        self.status, self.maps = CheckStatus(self._shipping), MapTable(store, self._shipping)
        self.setLayout(column(self._plots, self.maps, spacing=0))
        controls.maps_fold.button.toggled.connect(self._show_maps)

    def refresh(self) -> None:
        outcome, scene = self._store.result, self._store.solved
        self.status.setVisible(outcome.checked is not None)
        if outcome.checked is None or outcome.plots is None:
            return
        verdict, selected = outcome.checked.verdict, self._shipping.shown()[1]
        words = wording(verdict, selected)
        self.status.show_verdict(verdict, selected, words)
        self.maps.show_verdict(verdict, selected, words)
        if isinstance(verdict, Verdict):
            changes = decisions(verdict, selected, scene.cut)
            self._controls.threshold.outcome.show_text(decisions_sentence(changes))
        self._plots.registry = outcome.plots.registry
        self._plots.show_plots(outcome.plots.of(scene))

    def present(self, scale: float | None) -> None:
        self._presenting = scale is not None
        self.status.present(scale)
        self._show_maps()

    def _show_maps(self) -> None:
        self.maps.setVisible(self._controls.maps_fold.button.isChecked() and not self._presenting)
