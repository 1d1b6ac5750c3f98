"""The loss × link table: what each link reports for each loss's best score."""

import re

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QBrush, QShowEvent
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from scoreviz.gui.explore.store import ExplorerStore
from scoreviz.gui.look.theme import current_theme, tinted
from scoreviz.gui.widgets.basic import ToolWindow, column, restyle
from scoreviz.gui.widgets.words import Words
from scoreviz.model.analysis import Analysis
from scoreviz.model.pairings import pairings
from scoreviz.model.specs import link_title
from scoreviz.report import text
from scoreviz.report.explore.summary import reported


class PairTable(ToolWindow):
    def __init__(self, store: ExplorerStore, parent: QWidget) -> None:
        super().__init__(parent, "Every loss against every link")
        self._store = store
        self._heading = Words()
        restyle(self._heading, bold=True)
        self.table = QTableWidget()
        self.table.setAccessibleName("Reported probability, for each loss and link")
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.table.setTabKeyNavigation(False)
        self.table.setWordWrap(False)
        self.table.cellClicked.connect(self._open)
        self.table.cellActivated.connect(self._open)
        key = (
            "✓ equals η here   ▲ too high   ▼ too low   – no single value.   "
            "A deeper colour is a larger error. Click a cell to open that pair."
        )
        self.setLayout(column(self._heading, self.table, Words(key, "muted"), margin=10))
        self._soon = QTimer(self, singleShot=True, interval=60)
        self._soon.timeout.connect(self._fill)
        store.changed.connect(self._schedule)
        self.table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.resize(1290, 700)

    def _schedule(self) -> None:
        if self.isVisible() and not self._soon.isActive():
            self._soon.start()

    def showEvent(self, event: QShowEvent) -> None:
        self._fill()

    def _fill(self) -> None:
        scene, table = self._store.solved, self.table
        self._shown = losses, links, columns = pairings(scene)
        weight = "" if scene.weight == 1 else f", class weight {text.fraction(scene.weight)}"
        self._heading.setText(
            f"The probability reported at η = {text.fraction(scene.eta)}{weight}: "
            "losses down, links across"
        )
        table.setRowCount(len(losses))
        table.setColumnCount(len(links))
        table.setVerticalHeaderLabels([loss.title for loss in losses.values()])
        titles = [link_title(link.name) + (" *" if link.settings else "") for link in links]
        table.setHorizontalHeaderLabels([re.sub(" |(?<=-)", "\n", t, count=1) for t in titles])
        for across, analyses in enumerate(columns):
            if header := table.horizontalHeaderItem(across):
                header.setToolTip(str(links[across]))
            for down, analysis in enumerate(analyses):
                table.setItem(down, across, self._cell(analysis))
        table.setCurrentCell(list(losses).index(scene.loss), links.index(scene.link))
        # The scene's pair is bold and underlined, since a selection colour would read as an error.
        font = table.font()
        font.setBold(True)
        font.setUnderline(True)
        table.currentItem().setFont(font)
        table.resizeColumnsToContents()

    def _cell(self, analysis: Analysis) -> QTableWidgetItem:
        cell, theme = QTableWidgetItem("–"), current_theme()
        cell.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
        reading, value, error = analysis.reading, analysis.probability, analysis.error
        if self._store.concealed:
            cell.setText("?")
        elif reading is None:
            cell.setToolTip("No link matches this loss.")
        elif value is None or error is None:
            cell.setToolTip(reported(analysis).note)
        elif error == 0:
            cell.setText(f"✓ {text.probability(analysis.scene.eta)}")
        else:
            symbol, hue = ("▲", theme.orange) if error > 0 else ("▼", theme.blue)
            cell.setText(f"{symbol} {text.probability(value)}")
            cell.setToolTip(reported(analysis).note)
            cell.setBackground(QBrush(tinted(hue, 0.08 + min(abs(error) * 1.6, 0.4))))
        return cell

    def _open(self, down: int, across: int) -> None:
        loss, link = list(self._shown.losses)[down], self._shown.links[across]
        self._store.edit(link=link, loss=loss)
