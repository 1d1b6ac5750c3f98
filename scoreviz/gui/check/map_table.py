"""Every map that was tried, with the selected one's line of Python."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from scoreviz.check.verdict import Verdict
from scoreviz.gui.check.shipping import Shipping
from scoreviz.gui.check.store import CheckStore
from scoreviz.gui.widgets.basic import button, column, digits_wide, row, scrolling
from scoreviz.gui.widgets.code_line import CodeLine
from scoreviz.gui.widgets.words import heading
from scoreviz.plots.design import Space
from scoreviz.report.check import sentences

_HEIGHT = 220
_EXPLANATIONS = (
    "✓ marks the advised map. Select a row to draw, copy, save or apply that map",
    "Mean log loss on these rows, in nats. A fitted map has seen them, so it looks too good",
    "Mean log loss on rows that were left out of the fit: what to expect on new rows",
    "Expected calibration error, over ten bins of equal width. Out of fold for a fitted map",
    "Mean squared error: miscalibration − discrimination + uncertainty",
    "What isotonic recalibration would save",
    "What the ranking is worth",
)


class MapTable(QWidget):
    def __init__(self, store: CheckStore, shipping: Shipping) -> None:
        super().__init__()
        self._store = store
        self._verdict: Verdict | None = None
        self.table, self.code = self._make_table(), CodeLine()
        explore = button("Show in the explorer", shipping.show_in_explorer, "explore")
        self.code.buttons.insertWidget(1, explore)
        python = scrolling(column(heading("The selected map, in Python"), self.code, None))
        python.setFixedWidth(digits_wide(48))
        self.setLayout(row(self.table, python, margin=Space.MEDIUM, spacing=Space.LARGE))
        self.setFixedHeight(_HEIGHT)

    def _make_table(self) -> QTableWidget:
        table = QTableWidget(0, len(sentences.COLUMNS))
        table.setObjectName("candidates")
        table.setAccessibleName("Candidate maps, by log loss")
        for index, (title, explanation) in enumerate(
            zip(sentences.COLUMNS, _EXPLANATIONS, strict=True)
        ):
            table.setHorizontalHeaderItem(index, header := QTableWidgetItem(title))
            header.setToolTip(explanation)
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

    def show_verdict(self, verdict: Verdict, selected: str) -> None:
        with QSignalBlocker(self.table):
            if verdict is not self._verdict:
                self._verdict = verdict
                self._fill_table(verdict)
            self.table.selectRow(list(verdict.candidates).index(selected))
        self.code.say(sentences.fix_line(verdict.candidate(selected)))

    def _fill_table(self, verdict: Verdict) -> None:
        rows = sentences.table_rows(verdict)
        self.table.setRowCount(len(rows))
        for down, cells in enumerate(rows.values()):
            for across, words in enumerate(cells):
                self.table.setItem(down, across, cell := QTableWidgetItem(words))
                if across:
                    cell.setTextAlignment(
                        Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                    )

    def _select(self, down: int) -> None:
        if self._verdict and down >= 0:
            self._store.select(list(self._verdict.candidates)[down])
