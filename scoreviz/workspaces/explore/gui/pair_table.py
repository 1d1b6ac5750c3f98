"""The loss × link table, which shows what each link reports for each loss's minimizer."""

import re
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QBrush, QShowEvent
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from scoreviz.core.progress import Progress
from scoreviz.gui.dialogs.common import ToolWindow
from scoreviz.gui.theme import current_theme, tinted
from scoreviz.gui.widgets.basic import column, resize_within_screen
from scoreviz.gui.widgets.labels import ThemedLabel
from scoreviz.gui.worker import Worker
from scoreviz.model.analysis import Analysis, Pairings, pairings
from scoreviz.model.scene import Scene
from scoreviz.model.specs import link_title
from scoreviz.notation import text
from scoreviz.workspaces.explore.gui.store import ExplorerStore
from scoreviz.workspaces.explore.summary import reported


class _Cell(NamedTuple):
    text: str
    tip: str = ""
    error: float = 0


class _Contents(NamedTuple):
    scene: Scene
    pairs: Pairings
    columns: list[list[_Cell]]


def _cell(analysis: Analysis) -> _Cell:
    value, error = analysis.probability, analysis.error
    if analysis.reported is None:
        return _Cell("–", "No link matches this loss.")
    if value is None or error is None:
        return _Cell("–", reported(analysis).note)
    if error == 0:
        return _Cell(f"✓ {text.probability(analysis.scene.eta)}")
    symbol = "▲" if error > 0 else "▼"
    return _Cell(f"{symbol} {text.probability(value)}", reported(analysis).note, error)


def _contents(scene: Scene, progress: Progress) -> _Contents:
    pairs = pairings(scene, progress)
    return _Contents(scene, pairs, [list(map(_cell, each)) for each in pairs.columns])


class PairTable(ToolWindow):
    """The window that holds the table. A click on a cell opens that loss and link."""

    def __init__(self, store: ExplorerStore, parent: QWidget) -> None:
        super().__init__(parent, "Every loss against every link")
        self._store = store
        self._heading = ThemedLabel("Working…", bold=True)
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
            "A deeper colour is a larger error. Click a cell to open that pair. "
            "(+1) counts other links that are the same function; point at it for their names."
        )
        self.setLayout(column(self._heading, self.table, ThemedLabel(key, "muted"), margin=10))
        self._worker = Worker(self, "pair_table")
        self._shown: _Contents | None = None
        store.changed.connect(self._follow)
        self.table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        resize_within_screen(self, 1290, 700)

    def _follow(self) -> None:
        """Start on the next table only when the last is done, so as to keep up with a drag."""
        if not self.isVisible() or self._worker.busy:
            return
        if self._shown and self._shown.scene == self._store.solved:
            self._fill(self._shown)  # the theme has changed, or what a lesson hides
        else:
            self._worker.start(partial(_contents, self._store.solved), self._fill)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _fill(self, contents: _Contents) -> None:
        self._shown, table = contents, self.table
        scene, (losses, links, _), columns = contents
        weight = "" if scene.weight == 1 else f", class weight {text.fraction(scene.weight)}"
        self._heading.setText(
            f"The reported probability q(t*) at η = {text.fraction(scene.eta)}{weight}, "
            "for each loss (row) and link (column)"
        )
        table.setRowCount(len(losses))
        table.setColumnCount(len(links))
        table.setVerticalHeaderLabels([loss.title for loss in losses.values()])
        titles = [link_title(link.name) + (" *" if link.settings else "") for link in links]
        titles = [
            f"{t} (+{n})" if (n := len(g) - 1) else t
            for t, g in zip(titles, links.values(), strict=True)
        ]
        table.setHorizontalHeaderLabels([re.sub(" |(?<=-)", "\n", t, count=1) for t in titles])
        for across, (cells, same) in enumerate(zip(columns, links.values(), strict=True)):
            if header := table.horizontalHeaderItem(across):
                header.setToolTip(" = ".join(map(str, same)))
            for down, cell in enumerate(cells):
                table.setItem(
                    down, across, _item(_Cell("?") if self._store.hidden_parts.answers else cell)
                )
        table.setCurrentCell(list(losses).index(scene.loss), list(links).index(scene.link))
        # The scene's pair is bold and underlined, since a selection colour would read as an error.
        font = table.font()
        font.setBold(True)
        font.setUnderline(True)
        table.currentItem().setFont(font)
        table.resizeColumnsToContents()
        if scene != self._store.solved:
            self._follow()

    def _open(self, down: int, across: int) -> None:
        assert self._shown is not None
        losses, links, _ = self._shown.pairs
        self._store.edit(link=list(links)[across], loss=list(losses)[down])


def _item(cell: _Cell) -> QTableWidgetItem:
    item, theme = QTableWidgetItem(cell.text), current_theme()
    item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
    item.setToolTip(cell.tip)
    if cell.error:
        hue = theme.orange if cell.error > 0 else theme.blue
        item.setBackground(QBrush(tinted(hue, 0.08 + min(abs(cell.error) * 1.6, 0.4))))
    return item
