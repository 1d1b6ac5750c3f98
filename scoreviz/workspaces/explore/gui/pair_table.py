"""The loss × link table, which shows what each link reports for each loss's minimizer."""

import re
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QBrush, QShowEvent
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from scoreviz.core.progress import Progress
from scoreviz.gui.dialogs.common import ToolWindow, resize_within_screen
from scoreviz.gui.theme import current_theme, tinted
from scoreviz.gui.widgets.basic import column
from scoreviz.gui.widgets.labels import ThemedLabel
from scoreviz.gui.worker import Worker
from scoreviz.model.analysis import Analysis, analyze
from scoreviz.model.equivalence import same_links
from scoreviz.model.link_choice import LinkChoice
from scoreviz.model.loss_choice import LossChoice, loss_for
from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.scene import Scene
from scoreviz.model.specs import Spec, link_parameters, link_title
from scoreviz.notation import text
from scoreviz.workspaces.explore.gui.store import ExplorerStore
from scoreviz.workspaces.explore.summary import reported


class _Cell(NamedTuple):
    text: str
    tip: str = ""
    error: float = 0


class _Column(NamedTuple):
    link: LinkChoice
    same: list[LinkChoice]  # all the links that are that function
    cells: list[_Cell]


class _Contents(NamedTuple):
    scene: Scene
    losses: list[LossChoice]
    titles: list[str]  # of the losses
    columns: list[_Column]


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


def contents_of(scene: Scene, progress: Progress) -> _Contents:
    """Analyze every loss with every link. Only the scene's own two keep their settings."""
    losses = [*({name: Spec(name) for name in LOSSES} | {scene.loss.name: scene.loss}).values()]
    links = {name: Spec(name) for name in link_parameters()} | {scene.link.name: scene.link}
    alone, columns = scene.alone, []
    for same in same_links(list(links.values())):
        progress.check()
        link = scene.link if scene.link in same else same[0]
        cells = [_cell(analyze(replace(alone, loss=loss, link=link))) for loss in losses]
        columns.append(_Column(link, same, cells))
    return _Contents(scene, losses, [loss_for(loss).title for loss in losses], columns)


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
            self._worker.start(partial(contents_of, self._store.solved), self._fill)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _fill(self, contents: _Contents) -> None:
        self._shown, table = contents, self.table
        (scene, losses, titles, columns), hidden = contents, self._store.hidden_parts.answers
        weight = "" if scene.weight == 1 else f", class weight {text.fraction(scene.weight)}"
        self._heading.setText(
            f"The reported probability q(t*) at η = {text.fraction(scene.eta)}{weight}, "
            "for each loss (row) and link (column)"
        )
        table.setRowCount(len(losses))
        table.setColumnCount(len(columns))
        table.setVerticalHeaderLabels(titles)
        for across, (link, same, cells) in enumerate(columns):
            table.setHorizontalHeaderItem(across, _header(link, same))
            for down, cell in enumerate(cells):
                table.setItem(down, across, _item(_Cell("?") if hidden else cell))
            if link == scene.link:
                table.setCurrentCell(losses.index(scene.loss), across)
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
        self._store.edit(link=self._shown.columns[across].link, loss=self._shown.losses[down])


def _header(link: LinkChoice, same: list[LinkChoice]) -> QTableWidgetItem:
    title = link_title(link.name) + (" *" if link.settings else "")
    title += f" (+{len(same) - 1})" if len(same) > 1 else ""
    item = QTableWidgetItem(re.sub(" |(?<=-)", "\n", title, count=1))
    item.setToolTip(" = ".join(map(str, same)))
    return item


def _item(cell: _Cell) -> QTableWidgetItem:
    item, theme = QTableWidgetItem(cell.text), current_theme()
    item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
    item.setToolTip(cell.tip)
    if cell.error:
        hue = theme.orange if cell.error > 0 else theme.blue
        item.setBackground(QBrush(tinted(hue, 0.08 + min(abs(cell.error) * 1.6, 0.4))))
    return item
