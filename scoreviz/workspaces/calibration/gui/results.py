"""What a check found: the answer, the plots and, on request, the table of every map."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QApplication, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from scoreviz.core.errors import InputError
from scoreviz.core.files import refuse_input
from scoreviz.gui.dialogs.common import ask_for_file, show_warning
from scoreviz.gui.widgets.basic import button, column, digits_wide, row, scroll_area
from scoreviz.gui.widgets.labels import CodeLine, ThemedLabel, heading
from scoreviz.gui.widgets.status_panel import Headline, StatusPanel
from scoreviz.gui.worker import Worker
from scoreviz.gui.workspace import Workspace
from scoreviz.model.calibration.binary import BinaryCalibration
from scoreviz.model.calibration.calibrate import AnyCalibration
from scoreviz.model.calibration.diagrams import decisions
from scoreviz.plotting.style import Space
from scoreviz.workspaces.calibration import findings, summary
from scoreviz.workspaces.calibration.apply import Applied, apply_to_own_rows, map_of
from scoreviz.workspaces.calibration.figure import scene_for
from scoreviz.workspaces.calibration.findings import decisions_sentence
from scoreviz.workspaces.calibration.gui.source_panel import SourcePanel
from scoreviz.workspaces.calibration.gui.store import CheckStore
from scoreviz.workspaces.calibration.map_format import save_map
from scoreviz.workspaces.calibration.plots import check_plots, registry_for
from scoreviz.workspaces.calibration.reading.score_file import ScoreFile

_DETAILS_HEIGHT = 240
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_HUES = {"warning": "orange", "ok": "blue", "info": "text"}  # of the map in use, as in the plots
_TABLES = "Tables (*.csv *.tsv *.txt *.parquet *.npy)"


class Results(QWidget):
    """Holds the plots and the details, and keeps them and the status panel up to date."""

    def __init__(
        self, workspace: Workspace, store: CheckStore, controls: SourcePanel, writer: Worker
    ) -> None:
        super().__init__()
        self._plots, self._store, self._controls = workspace.plots, store, controls
        self._presenting = False
        self.status, self._details = CheckStatus(workspace, writer), MapDetails(workspace, store)
        self.setLayout(column(self._plots, self._details, spacing=0))
        controls.maps_fold.button.toggled.connect(self._show_details)

    def refresh(self) -> None:
        """Show the store's result."""
        checked, scene = self._store.result.checked, self._store.solved
        self.status.setVisible(checked is not None)
        if checked is None:
            return
        calibration = checked.calibration
        selected = scene.selected or calibration.first_choice
        self.status.show_check(checked, selected)
        self._details.show_check(calibration, selected)
        if isinstance(calibration, BinaryCalibration):
            changes = decisions(calibration, selected, scene.cut)
            self._controls.threshold.outcome.show_text(decisions_sentence(calibration, changes))
        self._plots.registry = registry_for(calibration)
        self._plots.show_plots(check_plots(calibration, scene))

    def present(self, scale: float | None) -> None:
        """Become large and brief for presentation mode, or return to normal for None."""
        self._presenting = scale is not None
        self.status.present(scale)
        self._show_details()

    def _show_details(self) -> None:
        is_open = self._controls.maps_fold.button.isChecked()
        self._details.setVisible(is_open and not self._presenting)


class MapDetails(QWidget):
    """Shows every map that was tried, and the selected one's line of Python."""

    def __init__(self, workspace: Workspace, store: CheckStore) -> None:
        super().__init__()
        self._workspace, self._store = workspace, store
        self._calibration: AnyCalibration | None = None
        self._table, self._code = self._make_table(), CodeLine()
        self._sentences = ThemedLabel(hue="muted")
        self._explore = button("Show in the explorer", self._show_in_explorer, "explore")
        self._code.buttons.insertWidget(1, self._explore)
        python = scroll_area(column(heading("The selected map, in Python"), self._code, None))
        python.setFixedWidth(digits_wide(48))
        maps = column(self._table, self._sentences)
        self.setLayout(row(maps, python, margin=Space.MEDIUM, spacing=Space.LARGE))
        self.setFixedHeight(_DETAILS_HEIGHT)

    def _make_table(self) -> QTableWidget:
        table = QTableWidget(0, 1)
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

    def show_check(self, calibration: AnyCalibration, selected: str) -> None:
        """Show a check's maps, with one of them selected."""
        with QSignalBlocker(self._table):
            if calibration is not self._calibration:
                self._calibration = calibration
                self._fill(calibration)
            if selected in calibration.candidates:
                self._table.selectRow(list(calibration.candidates).index(selected))
        self._code.show_text(summary.python_line(calibration, selected))

    def _fill(self, calibration: AnyCalibration) -> None:
        columns, rows = summary.table_columns(calibration), summary.table_rows(calibration)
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
        self._explore.setVisible(isinstance(calibration, BinaryCalibration))

    def _select(self, down: int) -> None:
        if self._calibration and down >= 0:
            self._store.select(list(self._calibration.candidates)[down])

    def _show_in_explorer(self) -> None:
        assert isinstance(self._calibration, BinaryCalibration)
        selected = self._store.solved.selected or self._calibration.first_choice
        try:
            scene = scene_for(self._calibration, selected)
        except InputError as error:
            show_warning(self, str(error))
        else:
            self._workspace.scene_requested.emit("explore", scene.options())


class CheckStatus(StatusPanel):
    """Shows a check's answer. `writer` applies a map off the window's thread."""

    _checked: ScoreFile
    _selected: str

    def __init__(self, workspace: Workspace, writer: Worker) -> None:
        super().__init__("check_status")
        self._workspace, self._writer = workspace, writer
        self._apply = self.banner_button("Apply the fix…", self._ask_to_apply, "apply")
        self._apply.setToolTip("Save the file's rows with a column of probabilities")
        self._buttons = (
            self._apply,
            self.banner_button("Save the map…", self._ask_to_save, "save_map", "quiet"),
            self.banner_button("Copy as Python", self._copy_python, "copy_python", "quiet"),
        )
        # A second run would cancel the first.
        writer.busy_changed.connect(lambda: self._apply.setEnabled(not writer.busy))

    def show_check(self, checked: ScoreFile, selected: str) -> None:
        """Show the answer for a file, with the cards and buttons of the selected map."""
        self._checked, self._selected, calibration = checked, selected, checked.calibration
        said = findings.answer(calibration)
        hues = _HUES[said.severity], "blue", "text"
        cards = [
            each._replace(hue=hue)
            for each, hue in zip(summary.key_numbers(calibration, selected), hues, strict=True)
        ]
        is_advised = selected == calibration.advised and calibration.needs_fix
        is_other = selected != calibration.first_choice
        is_fix = is_advised and calibration.status == "miscalibrated"
        self._apply.setText("Apply the fix…" if is_fix else "Apply this map…")
        actions = self._buttons if is_advised or is_other else ()
        shown = f"Shown: {summary.map_title(calibration, selected)}."
        detail, advice = said.cause or said.error, shown if is_other else said.fix
        headline = Headline(said.severity, said.title, said.gist, detail, advice=advice)
        notes = [f"⚠ {note}" for note in findings.notes(calibration, checked.dataset)]
        more = [each for each in said.paragraphs[1:] if each not in (detail, advice)]
        self.show_status(cards, headline, [*more, *notes], actions)

    def _copy_python(self) -> None:
        line = summary.python_line(self._checked.calibration, self._selected)
        QApplication.clipboard().setText(line)
        self._workspace.notified.emit("Copied a line of Python")

    def _ask_to_apply(self) -> None:
        table = self._checked.table
        suffix = (
            ".npy" if table.arrays else ".parquet" if table.path.suffix == ".parquet" else ".csv"
        )
        name = f"{table.path.stem}-probabilities{suffix}"
        then = partial(self._write_rows, self._checked, self._selected)
        ask_for_file(self, "Save the rows with probabilities", _TABLES, then, name)

    def _write_rows(self, checked: ScoreFile, selected: str, path: Path) -> None:
        write = partial(apply_to_own_rows, checked, selected, path)

        def announce(applied: Applied) -> None:
            self._workspace.notified.emit(" · ".join([f"Saved {path}", *applied.notes]))

        self._writer.start(write, announce)

    def _ask_to_save(self) -> None:
        name = f"{self._checked.table.path.stem}-map.json"
        then = partial(self._save, self._checked, self._selected)
        ask_for_file(self, "Save the map", "Maps (*.json)", then, name)

    def _save(self, checked: ScoreFile, selected: str, path: Path) -> None:
        try:
            for source in checked.inputs:
                refuse_input(source, path)
            save_map(map_of(checked, selected), path)
        except InputError as error:
            show_warning(self, str(error))
        else:
            self._workspace.notified.emit(f"Saved {path}")
