"""Takes the selected map out of the window: to a table, a file, the clipboard or the explorer."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication

from scoreviz.core.errors import InputError
from scoreviz.gui.dialogs.common import ask_for_file, show_warning
from scoreviz.gui.worker import Worker
from scoreviz.gui.workspace import Workspace
from scoreviz.model.calibration.verdict import Verdict
from scoreviz.workspaces.calibration.apply import write_applied
from scoreviz.workspaces.calibration.gui.store import CheckStore
from scoreviz.workspaces.calibration.map_file import check_map_destination, save_map
from scoreviz.workspaces.calibration.reading.checked_file import CheckedClasses, CheckedFile
from scoreviz.workspaces.calibration.report.wording import wording
from scoreviz.workspaces.calibration.to_explorer import scene_for


class Shipping:
    def __init__(self, workspace: Workspace, store: CheckStore, writer: Worker) -> None:
        self._workspace, self._store, self.writer = workspace, store, writer

    def shown(self) -> tuple[CheckedFile | CheckedClasses, str]:
        """The file on screen, and the name of the selected map."""
        checked = self._store.result.checked
        assert checked is not None
        return checked, self._store.solved.selected or checked.verdict.first_choice

    def copy_python(self) -> None:
        checked, selected = self.shown()
        QApplication.clipboard().setText(wording(checked.verdict, selected).python)
        self._workspace.notified.emit("Copied a line of Python")

    def show_in_explorer(self) -> None:
        checked, selected = self.shown()
        verdict = checked.verdict
        assert isinstance(verdict, Verdict)
        try:
            self._workspace.scene_requested.emit("explore", scene_for(verdict, selected).options())
        except InputError as error:
            show_warning(self._workspace.plot_area, str(error))

    def ask_to_apply(self) -> None:
        shown = self.shown()
        source = shown[0].table.path
        suffix = source.suffix if source.suffix == ".parquet" else ".csv"
        suffix = ".npy" if shown[0].table.spread else suffix  # too wide to be a table
        name = f"{source.stem}-probabilities{suffix}"
        title, kinds = (
            "Save the rows with probabilities",
            "Tables (*.csv *.tsv *.txt *.parquet *.npy)",
        )
        ask_for_file(self._workspace.plot_area, title, kinds, partial(self._apply, *shown), name)

    def ask_to_save(self) -> None:
        shown = self.shown()
        name, then = f"{shown[0].table.path.stem}-map.json", partial(self._save, *shown)
        ask_for_file(self._workspace.plot_area, "Save the map", "Maps (*.json)", then, name)

    def _apply(self, checked: CheckedFile | CheckedClasses, selected: str, path: Path) -> None:
        link = checked.verdict.candidate(selected).map
        self.writer.start(
            lambda progress: write_applied(checked, link, path, progress),
            lambda _: self._workspace.notified.emit(f"Saved {path}"),
        )

    def _save(self, checked: CheckedFile | CheckedClasses, selected: str, path: Path) -> None:
        try:
            check_map_destination(checked.table.path, path)
            save_map(checked.score_map(selected), path)
        except InputError as error:
            show_warning(self._workspace.plot_area, str(error))
        else:
            self._workspace.notified.emit(f"Saved {path}")
