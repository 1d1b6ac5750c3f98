"""The check's store. Reading and fitting run off the window's thread."""

from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from scoreviz.core.documents import located
from scoreviz.core.errors import InputError
from scoreviz.core.progress import Progress
from scoreviz.gui.store import Store
from scoreviz.workspaces.calibration.intake.labels import NeedsChoice
from scoreviz.workspaces.calibration.scene import CheckScene, Source

if TYPE_CHECKING:  # these bring polars and SciPy, which the worker thread imports
    from scoreviz.workspaces.calibration.plots.either import VerdictPlots
    from scoreviz.workspaces.calibration.reading.checked_file import CheckedClasses, CheckedFile
    from scoreviz.workspaces.calibration.reading.classes.family import Family
    from scoreviz.workspaces.calibration.reading.table import Table


_OF_THE_LABEL: dict[str, object] = {
    "classes": None,
    "positive": None,
    "skip_labels": (),
    "predicted": None,
}
_DEPENDANTS: dict[str, dict[str, object]] = {  # what is worked out afresh when a role changes
    "score": {"predicted": None, "classes": None},
    "label": _OF_THE_LABEL,
    "label_file": {"label": None, **_OF_THE_LABEL},
    "classes": {"positive": None},
    "minus": {"classes": None},
}


@dataclass(frozen=True)
class Outcome:
    """What a file gave, or why it gave nothing. It is empty before any file is opened."""

    source: Source | None = None  # with the roles that were worked out filled in
    table: "Table | None" = None  # None while the separator is asked for
    classes: tuple[str, ...] = ()  # three or more, while `skip_labels` is asked for
    checked: "CheckedFile | CheckedClasses | None" = None
    plots: "VerdictPlots | None" = None
    problem: str = ""
    asking: str | None = None  # the role whose choice would settle the problem
    labels: "Table | None" = None  # of the label file, if there is one
    families: tuple[str, ...] = ()  # the sets of columns that could hold a score for each class
    family: "Family | None" = None  # the one that was read
    suggested: str = ""  # an answer to what is asked
    or_else: str = ""  # another role that would settle it

    @property
    def is_of_every_class(self) -> bool:
        """Whether more than two classes are judged together."""
        return bool(self.family and self.source and self.source.positive is None)

    @property
    def how_read(self) -> tuple[str, ...]:
        return self.checked.how_read if self.checked else ()


def _table(source: Source, last: Outcome) -> "Table | NeedsChoice":
    from scoreviz.workspaces.calibration.reading.checked_file import open_source

    before = last.source and (last.source.path, last.source.opening)
    if last.table and before == (source.path, source.opening):
        return last.table
    with located(source.path.name):
        try:
            return open_source(source)
        except NeedsChoice as choice:
            return choice


def _unsettled(outcome: Outcome, problem: InputError | None) -> Outcome:
    if isinstance(problem, NeedsChoice):
        outcome = replace(
            outcome, asking=problem.role, suggested=problem.value, or_else=problem.other
        )
    return replace(outcome, problem=str(problem))


def _outcome(source: Source, last: Outcome, progress: Progress) -> Outcome:
    from scoreviz.workspaces.calibration.plots.either import VerdictPlots
    from scoreviz.workspaces.calibration.reading.checked_file import check_source

    if isinstance(table := _table(source, last), NeedsChoice):
        return _unsettled(Outcome(source), table)
    reading = check_source(source, table, progress)
    outcome = Outcome(reading.source, table, reading.classes, labels=reading.labels)
    outcome = replace(outcome, families=reading.families, family=reading.family)
    if (checked := reading.checked) is None:
        return _unsettled(outcome, reading.problem)
    plots = VerdictPlots(checked.verdict)
    plots.of(CheckScene())  # fills caches
    return replace(outcome, checked=checked, plots=plots)


class CheckStore(Store[CheckScene, Outcome]):
    def __init__(self, parent: QObject) -> None:
        super().__init__(CheckScene(), Outcome(), "check", parent)
        self._openings = count()

    def open(self, path: Path, sheet: str | None = None) -> None:
        self._read(Source(path, next(self._openings), sheet))

    def choose(self, role: str, value: str | Path | tuple[str, ...] | None) -> None:
        """Set a field of the Source. None leaves it to be worked out."""
        source = self.scene.source if self.worker.busy else self.result.source
        if source is None:
            return
        if role != "using" and (shown := self.result.source) and shown.path != source.path:
            return  # the pickers still list the last file's columns
        if role in ("sheet", "separator"):  # another table, with other columns
            source = Source(source.path, next(self._openings), using=source.using)
        elif role == "skip_labels":
            value = (*source.skip_labels, value) if isinstance(value, str) else value or ()
        elif role in ("score", "positive", "classes") and self.result.families:
            source = replace(source, using=None)  # two classes and more have different maps
        changes = _DEPENDANTS.get(role, {}) | {role: value}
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
        return _outcome(scene.source, last, progress)
