"""The check as a workspace: its panels, and what the window may ask of it."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from scoreviz.check.scene import CheckScene
from scoreviz.export.command import check_command_for
from scoreviz.export.save import Sheet
from scoreviz.gui.canvas.plot_grid import PlotGrid
from scoreviz.gui.check.source_panel import SourcePanel
from scoreviz.gui.check.store import CheckStore, Outcome
from scoreviz.gui.shell.workspace import Exportable, Workspace
from scoreviz.gui.widgets.basic import column, holder, restyle
from scoreviz.gui.widgets.words import Words
from scoreviz.gui.worker import Worker
from scoreviz.plots.check.registry import CHECK_PLOTS

if TYPE_CHECKING:
    from scoreviz.gui.check.results import Results

_INVITATION = (
    "Which link turns your model's scores into probabilities?",
    "Drop a CSV, TSV, Parquet or Excel file here, with a score and a label for each held-out row.\n"
    "Or try a sample, on the left.",
)


class _Pictures(PlotGrid[CheckScene]):
    def shape(self, count: int) -> tuple[int, int]:
        return 1, count


class CheckWorkspace(Workspace):
    store: CheckStore

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.store, self._writer = CheckStore(self), Worker(self, "apply")
        self.controls = SourcePanel(self.store, self._writer)
        self.plots = _Pictures(self.store, CHECK_PLOTS)
        self.results: Results | None = None
        self._answer_slot = column()
        self.status = holder(self._answer_slot)
        self._headline, self._detail = Words(), Words(hue="muted")
        restyle(self._headline, scale=1.5, bold=True)
        for words in (self._headline, self._detail):
            words.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.stage = self._pages = QStackedWidget()
        self._pages.addWidget(
            holder(column(None, self._headline, self._detail, None, margin=60, spacing=12))
        )
        self.store.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        outcome = self.store.result
        if outcome.checked and self.results is None:
            from scoreviz.gui.check.results import Results  # needs SciPy, which is loaded by now

            self.results = Results(self, self.store, self._writer)
            self._answer_slot.addWidget(self.results.answer)
            self._pages.addWidget(self.results)
        self._pages.setCurrentIndex(1 if outcome.checked else 0)
        if self.results:
            self.results.refresh()
        headline, detail = (
            ("This file needs a closer look", outcome.problem) if outcome.problem else _INVITATION
        )
        self._headline.setText(headline)
        self._detail.setText(detail)

    def open(self, path: Path) -> None:
        self.store.open(path)

    def sheet(self, scene: CheckScene, result: Outcome) -> Sheet:
        from scoreviz.export.check_sheet import check_sheet

        assert result.checked is not None
        return check_sheet(result.checked.verdict, result.checked.table.path.name, scene)

    def exportable(self) -> Exportable | None:
        checked, shown = self.store.result.checked, super().exportable()
        return shown._replace(protected=checked.table.path) if checked and shown else None

    def command(self) -> str:
        source = self.store.result.source
        return check_command_for(source, self.store.solved.selected) if source else ""

    def caption(self) -> str:
        source = self.store.result.source
        return f"Scores of {source.path.name}" if source else ""

    def present(self, presenting: bool) -> None:
        if self.results:
            self.results.details.setVisible(not presenting)
