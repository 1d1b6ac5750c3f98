"""The check's store. Reading and fitting run off the window's thread."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject

from scoreviz.core.documents import located
from scoreviz.core.errors import InputError, NeedsChoice
from scoreviz.core.progress import Progress
from scoreviz.gui.store import Store
from scoreviz.workspaces.calibration.plots import check_plots
from scoreviz.workspaces.calibration.scene import NO_COLUMN, CheckScene, Source

if TYPE_CHECKING:  # these bring polars and SciPy, which the worker thread imports
    from scoreviz.workspaces.calibration.reading.score_file import ScoreFile

_COLUMN_ROLES = ("score", "label", "weights", "predicted")
_OF_THE_LABEL = ("classes", "positive", "skip_labels", "predicted")
_DEPENDANTS = {  # the roles that are worked out afresh when one changes
    "score": ("predicted", "classes", "using"),
    "label": _OF_THE_LABEL,
    "label_file": ("label", *_OF_THE_LABEL),
    "classes": ("positive",),
}


@dataclass(frozen=True)
class Outcome:
    """What a file gave, or why it gave nothing. It is empty before any file is opened."""

    source: Source | None = None  # with the roles that were worked out filled in
    reader: "ScoreFile | None" = None  # None while the separator or the sheet is asked for
    checked: "ScoreFile | None" = None  # the same, once it has been judged
    problem: str = ""
    answers: Mapping[str, Sequence[str]] = field(default_factory=dict)  # that would settle it

    @property
    def heads(self) -> Sequence[str]:
        """The class of each column of scores, or nothing if a row has one score."""
        return self.reader.scores.heads if self.reader else ()

    @property
    def is_of_every_class(self) -> bool:
        """Whether more than two classes are judged together."""
        return bool(len(self.heads) > 2 and self.source and not self.source.positive)


class CheckStore(Store[CheckScene, Outcome]):
    def __init__(self, parent: QObject) -> None:
        super().__init__(CheckScene(), Outcome(), parent)
        self._openings = count()

    def open(self, path: Path, sheet: str | None = None) -> None:
        self._read(Source(path, next(self._openings), sheet))

    def choose(self, role: str, value: Any) -> None:
        """Set a field of the Source. None leaves it to be worked out."""
        source = self.scene.source if self.worker.busy else self.result.source
        if source is None:
            return
        if role != "using" and (shown := self.result.source) and shown.path != source.path:
            return  # the pickers still list the last file's columns
        afresh = list(_DEPENDANTS.get(role, ()))
        if role in ("sheet", "separator"):  # another table, with other columns
            source = Source(source.path, next(self._openings), using=source.using)
        elif role == "skip_labels":
            value = (*source.skip_labels, value) if value else ()
        elif role == "positive" and len(self.result.heads) > 2:
            afresh.append("using")  # two classes and more have different maps
        elif role in _COLUMN_ROLES and not source.label_file:  # a column leaves its old role
            afresh += [old for old in _COLUMN_ROLES if getattr(source, old) == value != NO_COLUMN]
        blank = {other: getattr(Source, other) for other in afresh}
        self._read(replace(source, **(blank | {role: value})))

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
        """A file that cannot be opened is refused. Any later problem is shown with its columns."""
        from scoreviz.workspaces.calibration.reading.score_file import ScoreFile

        source, before = scene.source, last.reader
        assert source is not None
        opened = before and (before.source.path, before.source.opening)
        table = before.table if before and opened == (source.path, source.opening) else None
        with located(source.path.name):
            try:
                file = ScoreFile(source, progress.part(0, 0.1), table)
            except NeedsChoice as choice:
                return Outcome(source, problem=str(choice), answers=choice.answers)
        try:
            file.check(progress.part(0.1, 1))
        except InputError as problem:
            answers = problem.answers if isinstance(problem, NeedsChoice) else {}
            return Outcome(file.source, file, None, str(problem), answers)
        check_plots(file.calibration, CheckScene())  # fills caches off the window's thread
        return Outcome(file.source, file, file)
