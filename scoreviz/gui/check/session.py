"""The state of the check workspace. Reading, fitting and writing run off the GUI thread."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from scoreviz.check.labels import NeedsChoice
from scoreviz.core.documents import located
from scoreviz.core.errors import InputError
from scoreviz.core.progress import Progress
from scoreviz.gui.worker import Worker

if TYPE_CHECKING:  # these bring polars and SciPy, which the worker thread imports
    from scoreviz.check.reading.checked_file import CheckedFile
    from scoreviz.check.reading.table import Table
    from scoreviz.plots.check.pictures import CheckPlots


@dataclass(frozen=True)
class State:
    """A file, the choices made in it, and either what they gave or why they gave nothing."""

    table: "Table"
    score: str | None = None
    minus: str | None = None
    label: str | None = None
    positive: str | None = None
    classes: tuple[str, ...] = ()
    checked: "CheckedFile | None" = None
    plots: "CheckPlots | None" = None
    problem: str = ""
    selected: str = ""


def _opened(path: Path, sheet: str | None, progress: Progress) -> State:
    from scoreviz.check.reading.open_table import open_table

    with located(path.name):
        return _checked(State(open_table(path, sheet)), progress)


def _checked(state: State, progress: Progress) -> State:
    from scoreviz.check.reading.checked_file import check_table
    from scoreviz.check.reading.columns import guess_label, pick_columns
    from scoreviz.plots.check.pictures import CHECK_PLOTS, CheckPlots

    state = replace(state, checked=None, plots=None, problem="", classes=())
    try:
        with suppress(NeedsChoice):  # show the label, even if the score must be asked for
            state = replace(state, label=state.label or guess_label(state.table, (state.score,)))
        columns = pick_columns(state.table, state.score, state.label).less(state.minus)
        state = replace(state, score=columns.score, label=columns.label)
        checked = check_table(state.table, columns, state.positive, progress)
    except InputError as error:
        classes = error.classes if isinstance(error, NeedsChoice) else ()
        return replace(state, problem=str(error), classes=classes)
    plots, selected = CheckPlots(checked.verdict), checked.verdict.first_choice
    plots.plots(list(CHECK_PLOTS), selected, {})
    return replace(
        state,
        positive=checked.positive,
        classes=checked.classes,
        checked=checked,
        plots=plots,
        selected=selected,
    )


class Session(QObject):
    changed = Signal()
    told = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.state: State | None = None
        self.refusal = ""  # why the last file or write was refused; the state before it stays
        self.worker = Worker(self, "check")
        self.worker.failed.connect(self._refuse)

    def open(self, path: Path, sheet: str | None = None) -> None:
        self._start(lambda progress: _opened(path, sheet, progress))

    def choose(self, field: str, value: str | None) -> None:
        if self.state is not None and field == "sheet":
            self.open(self.state.table.path, value)
        elif self.state is not None:
            changes = {field: value} | ({"positive": None} if field == "label" else {})
            wanted = replace(self.state, **changes)  # type: ignore[arg-type]
            self._start(lambda progress: _checked(wanted, progress))

    def select(self, name: str) -> None:
        if self.state is not None and name != self.state.selected:
            self.state = replace(self.state, selected=name)
            self.changed.emit()

    def apply_to(self, path: Path) -> None:
        from scoreviz.export.applied import write_applied

        def done(_: None) -> None:
            self.told.emit(f"Saved {path}")
            self.changed.emit()

        if self.state and (checked := self.state.checked):
            score_map, self.refusal = checked.verdict.candidate(self.state.selected).map, ""
            self.worker.start(
                lambda progress: write_applied(checked, score_map, path, progress), done
            )
            self.changed.emit()

    def cancel(self) -> None:
        self.worker.cancel()
        self.changed.emit()

    def _start(self, job: Callable[[Progress], State]) -> None:
        self.refusal = ""
        self.worker.start(job, self._adopt)
        self.changed.emit()

    def _adopt(self, state: State) -> None:
        self.state = state
        self.changed.emit()

    def _refuse(self, message: str) -> None:
        self.refusal = message
        self.changed.emit()
