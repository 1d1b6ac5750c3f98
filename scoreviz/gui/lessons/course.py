"""Which lesson is open, and at which page. Its panel is built when the first one is opened."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from scoreviz.core.progress import Progress
from scoreviz.gui.dialogs.files import settings
from scoreviz.gui.shell.rearranging import rearranging
from scoreviz.gui.shell.tabs import Tabs
from scoreviz.gui.shell.workspace import PresenterKeys, Workspace
from scoreviz.gui.widgets.basic import complain
from scoreviz.gui.worker import Worker

if TYPE_CHECKING:
    from scoreviz.gui.lessons.panel import LessonPanel
    from scoreviz.lessons.lesson import Lesson
    from scoreviz.lessons.record import Record

_PATIENCE = 0.06  # seconds for which the window waits for a lesson
_LAST = -1


@dataclass(eq=False)
class _Stop:
    """A lesson in a chain. Its neighbours are kept, so that Page Up undoes Page Down."""

    load: Callable[[], "Lesson"]
    name: str = "Next lesson"  # on the button that leads here
    before: "_Stop | None" = None
    after: "_Stop | None" = None
    endless: bool = False  # a new one like it always follows
    record: "Record | None" = None

    def then(self, stop: "_Stop") -> "_Stop":
        self.after, stop.before = stop, self
        return stop


def _prepared(load: Callable[[], "Lesson"], folder: Path, progress: Progress) -> "Record":
    """All that is slow about opening a lesson, on a worker's thread."""
    import scoreviz.gui.lessons.panel
    from scoreviz.gui.lessons.prose_view import outlines
    from scoreviz.lessons.record import Record

    lesson = load()
    for formula in lesson.latex:
        progress.check()
        outlines(formula)
    if lesson.asked:
        import scoreviz.model.formula.typed_loss  # noqa: F401 (it reads an answer such as log 3)
    return Record(lesson, folder)


def _shipped(name: str) -> "Lesson":
    from scoreviz.lessons.lesson import shipped

    return shipped(name)


def _from_file(path: Path) -> "Lesson":
    from scoreviz.lessons.lesson import open_lesson

    return open_lesson(path)


class Course(QObject):
    built = Signal(object)  # the panel
    begun = Signal()
    staged = Signal()  # what is on show has changed
    loading = Signal(bool)

    def __init__(self, tabs: Tabs, window: QWidget) -> None:
        super().__init__(window)
        self._tabs, self._window = tabs, window
        self.panel: LessonPanel | None = None
        self.index = 0
        self.random = Random()
        self._stop: _Stop | None = None
        self._turns: list[int] = []  # asked for while a lesson loads
        self._presenting = False
        self.reader = Worker(self, "formula")
        self.reader.failed.connect(partial(complain, window))
        self.reader.busy_changed.connect(lambda: self.loading.emit(self.reader.busy))

    @property
    def record(self) -> "Record | None":
        return self._stop.record if self._stop else None

    @property
    def lesson(self) -> "Lesson | None":
        return self.record.lesson if self.record else None

    @property
    def workspace(self) -> Workspace | None:
        """The one that the present step is set in."""
        return self.panel.stage.workspace if self.panel else None

    def take(self, names: list[str], index: int) -> None:
        """Begin one of a row of shipped lessons, which practice follows."""
        stops = [_Stop(partial(_shipped, name)) for name in names]
        for stop, after in zip(stops, [*stops[1:], self._round("Practice")], strict=True):
            stop.then(after)
        self._open(stops[index], 0)

    def show_step(self, name: str, index: int) -> None:
        self._open(_Stop(partial(_shipped, name)), index)

    def practise(self) -> None:
        self._open(self._round("Practice"), 0)

    def open_file(self, path: Path) -> None:
        self._open(_Stop(partial(_from_file, path)), 0)

    def turn(self, pages: int) -> None:
        if self.reader.busy:
            self._turns.append(pages)
        elif (stop := self._stop) is None:
            return
        elif 0 <= self.index + pages < self._pages:
            self.go_to(self.index + pages)
        elif neighbour := stop.after if pages > 0 else stop.before:
            self._open(neighbour, 0 if pages > 0 else _LAST)

    def go_to(self, index: int) -> None:
        stop = self._stop
        assert stop is not None and stop.record is not None and self.panel is not None
        self.index = index % self._pages
        onward = "Summary" if self.index + 1 == len(stop.record.lesson.steps) else "Next"
        if self.index + 1 == self._pages:
            onward = stop.after.name if stop.after else ""
        has_before = self.index > 0 or stop.before is not None
        with rearranging(self._window):
            self.panel.show_page(stop.record, self.index, has_before, onward)

    def start_again(self) -> None:
        if self.panel and self._stop:
            self.panel.start_again()

    def end(self) -> None:
        self.reader.cancel()
        self._stop = None
        if self.panel:
            self.panel.stage.clear()
        self.staged.emit()

    def present(self, presenting: bool) -> None:
        self._presenting = presenting
        if self.panel:
            self.panel.present(presenting)

    def presenter_keys(self) -> list[PresenterKeys]:
        if self.record is None:
            return []
        turns = {"PgUp": partial(self.turn, -1), "PgDown": partial(self.turn, 1)}
        keys = [PresenterKeys("PgUp PgDn lesson", turns)]
        work = self.record.work.get(self.index)
        if self.panel and work and not work.settled:
            keys.append(PresenterKeys("R reveal", {"R": self.panel.give_up}))
        return keys

    @property
    def _pages(self) -> int:
        """A lesson with questions ends with a summary."""
        assert self.lesson is not None
        return len(self.lesson.steps) + (1 if self.lesson.asked else 0)

    def _round(self, name: str) -> _Stop:
        def draw() -> "Lesson":
            from scoreviz.workspaces.explore.practice import practice_round

            return practice_round(self.random)

        return _Stop(draw, name, endless=True)

    def _open(self, stop: _Stop, index: int) -> None:
        self._turns = []
        if stop.record:
            self._arrive(stop, index, stop.record)
            return
        folder = Path(settings().fileName()).parent / "answers"
        self.reader.start(partial(_prepared, stop.load, folder), partial(self._arrive, stop, index))
        self.reader.wait(_PATIENCE)

    def _arrive(self, stop: _Stop, index: int, record: "Record") -> None:
        stop.record, self._stop = record, stop
        if stop.endless and stop.after is None:
            stop.then(self._round("New round"))
        if self.panel is None:
            self._build()
        self.begun.emit()
        self.go_to(index)
        turns, self._turns = self._turns, []
        for pages in turns:
            self.turn(pages)

    def _build(self) -> None:
        from scoreviz.gui.lessons.panel import LessonPanel

        self.panel = LessonPanel(self._tabs.show_scene, self._window)
        self.panel.present(self._presenting)
        self.panel.turned.connect(self.turn)
        self.panel.jumped.connect(self.go_to)
        self.panel.staged.connect(self.staged)
        self.built.emit(self.panel)
