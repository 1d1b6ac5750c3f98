"""The check's store. Reading and fitting run off the window's thread."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from scoreviz.check.labels import NeedsChoice
from scoreviz.check.scene import CheckScene, Source
from scoreviz.core.documents import located
from scoreviz.core.errors import InputError
from scoreviz.core.progress import Progress
from scoreviz.gui.store import Store
from scoreviz.plots.check.registry import CHECK_PLOTS, Pictured

if TYPE_CHECKING:  # these bring polars and SciPy, which the worker thread imports
    from scoreviz.check.reading.checked_file import CheckedFile
    from scoreviz.check.reading.table import Table
    from scoreviz.plots.check.pictures import CheckPlots


@dataclass(frozen=True)
class Outcome:
    """What a file gave, or why it gave nothing. It is empty before any file is opened."""

    source: Source | None = None  # with the roles that were worked out filled in
    table: "Table | None" = None
    classes: tuple[str, ...] = ()
    checked: "CheckedFile | None" = None
    plots: "CheckPlots | None" = None
    problem: str = ""


def _table(source: Source, last: Outcome) -> "Table":
    from scoreviz.check.reading.open_table import open_table

    if last.source and last.table and last.source.opening == source.opening:
        return last.table
    with located(source.path.name):
        return open_table(source.path, source.sheet)


def _checked(source: Source, table: "Table", progress: Progress) -> Outcome:
    from scoreviz.check.reading.checked_file import check_table
    from scoreviz.check.reading.columns import guess_label, pick_columns
    from scoreviz.plots.check.pictures import CheckPlots

    try:
        with suppress(NeedsChoice):  # show the label, even if the score must be asked for
            source = replace(source, label=source.label or guess_label(table, (source.score,)))
        columns = pick_columns(table, source.score, source.label).less(source.minus)
        source = replace(source, score=columns.score, label=columns.label)
        checked = check_table(table, columns, source.positive, progress)
    except InputError as error:
        classes = error.classes if isinstance(error, NeedsChoice) else ()
        return Outcome(source, table, classes, problem=str(error))
    plots = CheckPlots(checked.verdict)
    CHECK_PLOTS.plots(CheckScene(), Pictured(plots, checked.verdict.first_choice))  # fills caches
    source = replace(source, positive=checked.positive)
    return Outcome(source, table, checked.classes, checked, plots)


class CheckStore(Store[CheckScene, Outcome]):
    def __init__(self, parent: QObject) -> None:
        super().__init__(CheckScene(), Outcome(), "check", parent)
        self._openings = count()

    def open(self, path: Path, sheet: str | None = None) -> None:
        self._read(Source(path, next(self._openings), sheet))

    def choose(self, role: str, name: str | None) -> None:
        source = self.scene.source if self.worker.busy else self.result.source
        if source is not None and role == "sheet":
            self.open(source.path, name)
        elif source is not None:
            changes = {role: name} | ({"positive": None} if role == "label" else {})
            self._read(replace(source, **changes))  # type: ignore[arg-type]

    def select(self, name: str) -> None:
        if not self.worker.busy:  # the name is of a map in the result on screen
            self.replace(replace(self.scene, selected=name))

    def _read(self, source: Source) -> None:
        self.replace(replace(self.scene, source=source, selected=None, zoom=()))

    def solve_at_once(self, scene: CheckScene) -> Outcome | None:
        if scene.source is None:
            return Outcome()
        return self.result if scene.source == self.solved.source else None

    def solve_slowly(self, scene: CheckScene, last: Outcome, progress: Progress) -> Outcome:
        assert scene.source is not None
        return _checked(scene.source, _table(scene.source, last), progress)
