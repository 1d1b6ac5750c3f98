"""Every map that was tried, with the selected one's line of Python."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from scoreviz.gui.widgets.basic import button, column, digits_wide, row, scroll_area
from scoreviz.gui.widgets.labels import CodeLine, heading
from scoreviz.model.calibration.verdict import Verdict
from scoreviz.plotting.style import Space
from scoreviz.workspaces.calibration.gui.shipping import Shipping
from scoreviz.workspaces.calibration.gui.store import CheckStore
from scoreviz.workspaces.calibration.report import sentences
from scoreviz.workspaces.calibration.report.wording import AnyVerdict, Wording

_HEIGHT = 220


class MapTable(QWidget):
    def __init__(self, store: CheckStore, shipping: Shipping) -> None:
        super().__init__()
        self._store = store
        self._verdict: AnyVerdict | None = None
        self.table, self.code = self._make_table(), CodeLine()
        self._explore = button("Show in the explorer", shipping.show_in_explorer, "explore")
        self.code.buttons.insertWidget(1, self._explore)
        python = scroll_area(column(heading("The selected map, in Python"), self.code, None))
        python.setFixedWidth(digits_wide(48))
        self.setLayout(row(self.table, python, margin=Space.MEDIUM, spacing=Space.LARGE))
        self.setFixedHeight(_HEIGHT)

    def _make_table(self) -> QTableWidget:
        table = QTableWidget(0, len(sentences.COLUMNS))
        table.setObjectName("candidates")
        table.setAccessibleName("Candidate maps, by log loss")
        table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        table.horizontalHeader().setHighlightSections(False)
        table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        table.verticalHeader().hide()
        table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        table.setTabKeyNavigation(False)
        table.setShowGrid(False)
        table.setWordWrap(False)
        table.currentCellChanged.connect(self._select)
        return table

    def show_verdict(self, verdict: AnyVerdict, selected: str, words: Wording) -> None:
        with QSignalBlocker(self.table):
            if verdict is not self._verdict:
                self._verdict = verdict
                self._fill_table(words)
            self.table.selectRow(list(verdict.candidates).index(selected))
        self.code.show_text(words.python)
        self._explore.setVisible(isinstance(verdict, Verdict))

    def _fill_table(self, words: Wording) -> None:
        self.table.setColumnCount(len(words.columns))
        for index, (title, explanation) in enumerate(words.columns.items()):
            self.table.setHorizontalHeaderItem(index, header := QTableWidgetItem(title))
            header.setToolTip(explanation)
        rows = words.table
        self.table.setRowCount(len(rows))
        for down, cells in enumerate(rows.values()):
            for across, text in enumerate(cells):
                self.table.setItem(down, across, cell := QTableWidgetItem(text))
                if across:
                    cell.setTextAlignment(
                        Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                    )

    def _select(self, down: int) -> None:
        if self._verdict and down >= 0:
            self._store.select(list(self._verdict.candidates)[down])
