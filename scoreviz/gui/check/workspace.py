"""The check workspace: the source on the left, and the results or an invitation on the right."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from scoreviz.gui.check.session import Session
from scoreviz.gui.check.source_panel import SourcePanel
from scoreviz.gui.dialogs.export import Exportable
from scoreviz.gui.widgets.basic import column, holder, restyle, row
from scoreviz.gui.widgets.words import Words

if TYPE_CHECKING:
    from scoreviz.gui.check.results import Results

_INVITATION = (
    "Which link turns your model's scores into probabilities?",
    "Drop a CSV, TSV, Parquet or Excel file here, with a score and a label for each held-out row.\n"
    "Or try a sample, on the left.",
)


class CheckWorkspace(QWidget):
    explore = Signal(object)
    export = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("check")
        self.session = Session(self)
        self.source = SourcePanel(self.session)
        self.results: Results | None = None
        self._headline, self._detail = Words(), Words(hue="muted")
        restyle(self._headline, scale=1.5, bold=True)
        for words in (self._headline, self._detail):
            words.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages = QStackedWidget()
        self._pages.addWidget(
            holder(column(None, self._headline, self._detail, None, margin=60, spacing=12))
        )
        self.setLayout(row(self.source, self._pages, spacing=0))
        self.session.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        state = self.session.state
        if state is None or state.checked is None:
            headline, detail = (
                ("This file needs a closer look", state.problem) if state else _INVITATION
            )
            self._headline.setText(headline)
            self._detail.setText(detail)
            self._pages.setCurrentIndex(0)
            return
        if self.results is None:
            from scoreviz.gui.check.results import Results  # needs SciPy, which is loaded by now

            self.results = Results(self.session)
            self.results.explore.connect(self.explore)
            self.results.export.connect(self.export)
            self._pages.addWidget(self.results)
        self._pages.setCurrentIndex(1)
        self.results.show_state(state)

    def exportable(self) -> Exportable | None:
        return self.results.exportable() if self.results and self._pages.currentIndex() else None
