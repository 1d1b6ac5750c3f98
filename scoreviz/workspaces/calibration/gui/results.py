"""What a check found: the answer, the plots and, on request, the table of every map."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QApplication, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from scoreviz.core.files import refuse_input
from scoreviz.gui.dialogs.common import ask_for_file, show_warning
from scoreviz.gui.widgets.basic import column, digits_wide, named, row, scroll_area
from scoreviz.gui.widgets.buttons import Button
from scoreviz.gui.widgets.labels import CodeLine, ThemedLabel, heading, reporting
from scoreviz.gui.widgets.status_panel import Headline, StatusPanel
from scoreviz.gui.worker import Worker
from scoreviz.gui.workspace import Workspace
from scoreviz.model.calibration.binary import BinaryCalibration
from scoreviz.model.calibration.diagrams import decisions
from scoreviz.plotting.style import Space
from scoreviz.workspaces.calibration import findings, summary
from scoreviz.workspaces.calibration.figure import scene_for
from scoreviz.workspaces.calibration.gui.source_panel import SourcePanel
from scoreviz.workspaces.calibration.gui.store import CheckStore
from scoreviz.workspaces.calibration.map_format import save_map
from scoreviz.workspaces.calibration.plots import CHECK_PLOTS, CLASS_CHECK_PLOTS, check_plots
from scoreviz.workspaces.calibration.reading.score_file import ScoreFile

_DETAILS_HEIGHT = 240
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_TABLES = "Tables (*.csv *.tsv *.txt *.parquet *.npy)"


class Results(QWidget):
    """Holds the plots and the details, and keeps them and the status panel up to date.

    Its buttons act on the selected map. `writer` applies one off the window's thread.
    """

    _checked: ScoreFile
    _selected: str
    _in_table: ScoreFile | None = None

    def __init__(
        self, workspace: Workspace, store: CheckStore, controls: SourcePanel, writer: Worker
    ) -> None:
        super().__init__()
        self._workspace, self._store = workspace, store
        self._controls, self._writer, self._presenting = controls, writer, False
        self.status, self._details = StatusPanel("check_status", store), QWidget()
        self._make_details()
        self.setLayout(column(workspace.plots, self._details, spacing=0))
        self._apply = self.status.banner_button("Apply the fix…", self._ask_to_apply, "apply")
        self._apply.setToolTip("Save the file's rows with a column of probabilities")
        self._buttons = (
            self._apply,
            self.status.banner_button("Save the map…", self._ask_to_save, "save_map", "quiet"),
            self.status.banner_button("Copy as Python", self._copy_python, "copy_python", "quiet"),
        )
        # A second run would cancel the first.
        writer.busy_changed.connect(lambda: self._apply.setEnabled(not writer.busy))
        controls.maps_fold.button.toggled.connect(self._show_details)

    def _make_details(self) -> None:
        """Make the table of every map that was tried, beside the selected one's line of Python."""
        table = self._table = named(QTableWidget(0, 1), "candidates", "Candidate maps, by log loss")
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
        self._code, self._sentences = CodeLine(), ThemedLabel(hue="muted")
        self._explore = Button("Show in the explorer", self._show_in_explorer, "explore")
        self._code.buttons.insertWidget(1, self._explore)
        python = scroll_area(column(heading("The selected map, in Python"), self._code, None))
        python.setFixedWidth(digits_wide(48))
        maps = column(table, self._sentences)
        self._details.setLayout(row(maps, python, margin=Space.MEDIUM, spacing=Space.LARGE))
        self._details.setFixedHeight(_DETAILS_HEIGHT)

    def refresh(self) -> None:
        """Show the store's result."""
        checked, scene = self._store.result.checked, self._store.solved
        self.status.setVisible(checked is not None)
        if checked is None:
            return
        calibration, plots = checked.calibration, self._workspace.plots
        self._checked, self._selected = checked, scene.selected or calibration.first_choice
        self._show_answer()
        with QSignalBlocker(self._table):
            if checked is not self._in_table:
                self._in_table = checked
                self._fill_table()
            if self._selected in calibration.candidates:
                self._table.selectRow(list(calibration.candidates).index(self._selected))
        self._code.show_text(summary.python_line(calibration, self._selected))
        if isinstance(calibration, BinaryCalibration):
            changes = decisions(calibration, self._selected, scene.cut)
            outcome = findings.decisions_sentence(calibration, changes)
            self._controls.threshold.outcome.show_text(outcome)
        plots.registry = CHECK_PLOTS if calibration.dataset.is_binary else CLASS_CHECK_PLOTS
        plots.show_plots(check_plots(calibration, scene))

    def present(self, scale: float | None) -> None:
        """Become large and brief for presentation mode, or return to normal for None."""
        self._presenting = scale is not None
        self.status.present(scale)
        self._show_details()

    def _show_details(self) -> None:
        is_open = self._controls.maps_fold.button.isChecked()
        self._details.setVisible(is_open and not self._presenting)

    def _show_answer(self) -> None:
        calibration, selected = self._checked.calibration, self._selected
        said, cards = findings.Answer(calibration), summary.key_numbers(calibration, selected)
        is_other = selected != calibration.first_choice
        self._apply.setText("Apply the fix…" if selected == calibration.fix else "Apply this map…")
        actions = self._buttons if is_other or calibration.needs_fix else ()
        shown = f"Shown: {summary.map_title(calibration, selected)}."
        detail, advice = said.cause or said.error, shown if is_other else said.fix
        headline = Headline(said.severity, said.title, said.gist, detail, advice=advice)
        notes = [f"⚠ {note}" for note in findings.notes(calibration)]
        more = [each for each in said.paragraphs[1:] if each not in (detail, advice)]
        self.status.show_status(cards, headline, [*more, *notes], actions)

    def _fill_table(self) -> None:
        columns, rows = summary.table_of_maps(calibration := self._checked.calibration)
        self._table.setColumnCount(len(columns))
        for index, (title, explanation) in enumerate(columns.items()):
            self._table.setHorizontalHeaderItem(index, header := QTableWidgetItem(title))
            header.setToolTip(explanation)
        self._table.setRowCount(len(rows))
        for down, cells in enumerate(rows):
            for across, text in enumerate(cells):
                self._table.setItem(down, across, cell := QTableWidgetItem(text))
                if across:
                    cell.setTextAlignment(_RIGHT)
        self._sentences.show_text(" ".join(summary.detail_sentences(calibration)))
        self._explore.setVisible(calibration.dataset.is_binary)

    def _select(self, down: int) -> None:
        if down >= 0:
            self._store.select(list(self._checked.calibration.candidates)[down])

    def _show_in_explorer(self) -> None:
        assert isinstance(self._checked.calibration, BinaryCalibration)
        with reporting(partial(show_warning, self)):
            scene = scene_for(self._checked.calibration, self._selected)
            self._workspace.scene_requested.emit("explore", scene.options())

    def _copy_python(self) -> None:
        line = summary.python_line(self._checked.calibration, self._selected)
        QApplication.clipboard().setText(line)
        self._workspace.notified.emit("Copied a line of Python")

    def _ask_to_apply(self) -> None:
        table = self._checked.table
        usual = ".parquet" if table.path.suffix == ".parquet" else ".csv"
        suffix = ".npy" if table.arrays else usual
        name = f"{table.path.stem}-probabilities{suffix}"
        then = partial(self._write_rows, self._checked, self._selected)
        ask_for_file(self, "Save the rows with probabilities", _TABLES, then, name)

    def _write_rows(self, checked: ScoreFile, selected: str, path: Path) -> None:
        def announce(notes: list[str]) -> None:
            self._workspace.notified.emit(" · ".join([f"Saved {path}", *notes]))

        self._writer.start(partial(checked.apply, selected, path), announce)

    def _ask_to_save(self) -> None:
        name = f"{self._checked.table.path.stem}-map.json"
        then = partial(self._save, self._checked, self._selected)
        ask_for_file(self, "Save the map", "Maps (*.json)", then, name)

    def _save(self, checked: ScoreFile, selected: str, path: Path) -> None:
        with reporting(partial(show_warning, self)):
            refuse_input(path, *checked.inputs)
            save_map(checked.score_map(selected), path)
            self._workspace.notified.emit(f"Saved {path}")
