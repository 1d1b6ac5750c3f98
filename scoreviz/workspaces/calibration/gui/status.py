"""The check's status panel, whose buttons apply, save or copy the selected map."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication

from scoreviz.core.errors import InputError
from scoreviz.core.files import refuse_input
from scoreviz.gui.dialogs.common import ask_for_file, show_warning
from scoreviz.gui.widgets.basic import button
from scoreviz.gui.widgets.status_panel import Headline, KeyNumber, StatusPanel
from scoreviz.gui.worker import Worker
from scoreviz.gui.workspace import Workspace
from scoreviz.workspaces.calibration import findings, summary
from scoreviz.workspaces.calibration.apply import Applied, apply_to_own_rows, map_of
from scoreviz.workspaces.calibration.map_format import save_map
from scoreviz.workspaces.calibration.reading.score_file import ScoreFile

_HUES = {"warning": "orange", "ok": "blue", "info": "text"}  # of the map in use, as in the plots
_TABLES = "Tables (*.csv *.tsv *.txt *.parquet *.npy)"


class CheckStatus(StatusPanel):
    """Shows a check's answer. `writer` applies a map off the window's thread."""

    _checked: ScoreFile
    _selected: str

    def __init__(self, workspace: Workspace, writer: Worker) -> None:
        super().__init__("check_status")
        self._workspace, self._writer = workspace, writer
        self._apply = button("Apply the fix…", self._ask_to_apply, "apply", "primary")
        self._apply.setToolTip("Save the file's rows with a column of probabilities")
        self._buttons = (
            self._apply,
            button("Save the map…", self._ask_to_save, "save_map", "quiet"),
            button("Copy as Python", self._copy_python, "copy_python", "quiet"),
        )
        for each in self._buttons:
            each.setParent(self)
            each.hide()
        # A second run would cancel the first.
        writer.busy_changed.connect(lambda: self._apply.setEnabled(not writer.busy))

    def show_check(self, checked: ScoreFile, selected: str) -> None:
        """Show the answer for a file, with the cards and buttons of the selected map."""
        self._checked, self._selected, calibration = checked, selected, checked.calibration
        said = findings.answer(calibration)
        hues = _HUES[said.severity], "blue", "text"
        cards = [
            KeyNumber(each.caption, each.value, each.note, hue, each.definition)
            for each, hue in zip(summary.key_numbers(calibration, selected), hues, strict=True)
        ]
        is_advised = selected == calibration.advised and calibration.needs_fix
        is_other = selected != calibration.first_choice
        is_fix = is_advised and calibration.status == "miscalibrated"
        self._apply.setText("Apply the fix…" if is_fix else "Apply this map…")
        self.set_actions(*(self._buttons if is_advised or is_other else ()))
        detail, aside = said.cause or said.error, said.fix
        if is_advised and not is_fix:  # this advice is too long for the line beside the buttons
            detail, aside = f"{said.fix} {said.cause}", ""
        if is_other:
            aside = f"Shown: {summary.map_title(calibration, selected)}"
        headline = Headline(said.severity, said.title, said.gist, detail, aside)
        notes = [f"⚠ {note}" for note in findings.notes(calibration, checked.dataset)]
        self.show_status(cards, headline, [*said.paragraphs, *notes])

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
