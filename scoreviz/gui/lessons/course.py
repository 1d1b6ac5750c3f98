"""Holds the open lesson, its page and its answers. The panel and the menu read them from here.

The lesson reader is imported on first use, to keep start-up short.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from scoreviz.core.progress import Progress
from scoreviz.gui.dialogs.common import confirm, settings, show_warning
from scoreviz.gui.lessons.stage import Stage
from scoreviz.gui.tabs import Tabs, batched_layout
from scoreviz.gui.worker import Worker
from scoreviz.gui.workspace import PresenterKeys, Workspace

if TYPE_CHECKING:
    from scoreviz.lessons.answers import AnswerRecord
    from scoreviz.lessons.lesson import Lesson, Step

_WAIT_SECONDS = 0.06  # before the window shows that it is busy
_LAST_PAGE = -1
_POLL_MS = 400  # Qt's file watcher would lose a file that an editor saves by replacing it


@dataclass(eq=False)
class _Series:
    """The lessons that pages turn through. Each stays loaded, so that Page Up undoes Page Down."""

    paths: Sequence[Path] = ()
    endless: bool = False  # rounds of practice follow the last of the paths
    version: object = None  # of the user's own file, when it was last read
    records: dict[int, "AnswerRecord"] = field(default_factory=dict)  # by the place in the series


def _version_of(path: Path) -> object:
    """Return a value that changes whenever the file is saved."""
    try:
        status = path.stat()
    except OSError:  # whoever reads the file says why
        return "missing"
    return status.st_mtime_ns, status.st_size, status.st_ino


class Course(QObject):
    """Opens lessons, turns their pages, and follows the user's own file as an editor changes it."""

    begun = Signal()
    paged = Signal()  # the page or its answer has changed
    ready = Signal(bool)  # the page and its scene are shown; true if its question was just settled
    staged = Signal()  # the scene or the hidden parts have changed
    loading = Signal(bool)
    unreadable = Signal(str)  # why the changed file cannot be shown, or "" once it can

    record: "AnswerRecord"  # the user's answers to the open lesson, or blank ones to present

    def __init__(self, tabs: Tabs, window: QWidget) -> None:
        super().__init__(window)
        self.tabs, self.window, self.stage = tabs, window, Stage(tabs, window)
        self.lesson: Lesson | None = None
        self.index, self.presenting, self.random = 0, False, Random()
        self.answers_folder = Path(settings().fileName()).parent / "answers"
        self._series, self._place = _Series(), 0
        self._blanks: dict[AnswerRecord, AnswerRecord] = {}
        self._turns: list[int] = []  # the page turns asked for while a lesson loads
        warn = partial(show_warning, window)
        self.reader, self.writer = Worker(self, "formula", warn), Worker(self, "formula", warn)
        stale = "The lesson is shown as it was before its file changed."
        self._watcher = Worker(self, "formula", lambda why: self.unreadable.emit(f"{stale} {why}"))
        self.reader.busy_changed.connect(lambda: self.loading.emit(self.reader.busy))
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._follow_file)

    @property
    def step(self) -> "Step | None":
        """The step on this page, or None on the summary."""
        steps = self.lesson.steps if self.lesson else ()
        return steps[self.index] if self.index < len(steps) else None

    @property
    def asking(self) -> bool:
        """Whether this page has a question that is still open."""
        return bool(self.step and self.step.question) and not self.record[self.index].settled

    @property
    def file(self) -> Path | None:
        """The file of the open lesson, if it is the user's own."""
        return self._series.paths[0] if self._series.version else None

    @property
    def number(self) -> int:
        """The open lesson's number in the shipped course, or 0 if it is no part of that."""
        in_course = self._series.endless and self._place < len(self._series.paths)
        return self._place + 1 if in_course else 0

    @property
    def workspace(self) -> Workspace | None:
        """The workspace that shows the current step."""
        return self.stage.workspace

    @property
    def has_page_before(self) -> bool:
        return bool(self.index or self._place)

    @property
    def next_page(self) -> str:
        """The name of the button that leads to the next page, or "" if there is none."""
        lesson, lessons_left = self.record.lesson, len(self._series.paths) - self._place - 1
        if self.index + 1 < lesson.page_count:
            return "Summary" if self.index + 1 == len(lesson.steps) else "Next"
        if not self._series.endless:
            return ""
        return "Next lesson" if lessons_left > 0 else "New round" if lessons_left else "Practice"

    def begin(self, paths: Sequence[Path] = (), place: int = 0, page: int = 0) -> None:
        """Open one of a series of shipped lessons. Practice follows them, or comes at once."""
        self._open(_Series(paths, endless=True), place, page)

    def show_step(self, path: Path, index: int) -> None:
        """Open a shipped lesson at one step."""
        self._open(_Series([path]), 0, index)

    def open_file(self, path: Path, index: int = 0) -> None:
        """Open the user's own lesson at a page, or at its last if it has too few."""
        self._open(_Series([path.absolute()], version=_version_of(path)), 0, index)

    def save(self, path: Path, write: Callable[[], object], index: int = 0) -> None:
        """Write a file on another thread. If it is the open lesson's, reopen that at a page."""
        self.writer.start(lambda _: write(), lambda _: self.show_saved(path, index))

    def show_saved(self, path: Path, index: int, message: str = "") -> None:
        if self.file and self.file.resolve() == path.resolve():
            self.open_file(self.file, index)
        self.tabs.notified.emit(message or f"Saved {path}")

    def turn(self, pages: int) -> None:
        """Turn a page forward for 1 or back for -1, into a neighbouring lesson if need be."""
        if self.reader.busy:
            self._turns.append(pages)
        elif self.lesson and 0 <= self.index + pages < self.lesson.page_count:
            self.go_to(self.index + pages)
        elif self.lesson and (self.next_page if pages > 0 else self.has_page_before):
            self._open(self._series, self._place + pages, 0 if pages > 0 else _LAST_PAGE)

    def go_to(self, index: int, *, settled: bool = False) -> None:
        """Show a page of the open lesson. A negative index counts from the end."""
        assert self.lesson is not None
        self.index = min(index, self.lesson.page_count - 1) % self.lesson.page_count
        with batched_layout(self.window):
            self._read_answers()
            self.set_stage()
            self.ready.emit(settled)

    def set_stage(self) -> None:
        """Show the page's scene as its answer leaves it. The summary keeps the last step's."""
        steps, step = self.record.lesson.steps, self.step
        index = min(self.index, len(steps) - 1)
        last, answer = steps[index], self.record[index]
        hidden = last.hidden_parts(asking=bool(last.question) and not answer.settled)
        self.stage.set(last.scene_after(answer), hidden, step.look if step else "")
        if step and step.panel and not self.asking:
            self.stage.open_panel(step.panel)
        self._remember_place()
        self.staged.emit()

    def give_up(self) -> None:
        self.record.give_up(self.index)
        self.go_to(self.index, settled=True)

    def start_again(self) -> None:
        """Go to the first page, after asking to clear the answers if there are any."""

        def clear() -> None:
            self.record.start_again()
            self.go_to(0)

        before = self.record.answers
        self.record.reload()
        if self.record.answers != before:  # another window has saved some
            self.go_to(self.index)
        if count := self.record.attempted:
            answers = "answer" if count == 1 else f"{count} answers"
            question = f"Clear your {answers} to this lesson? This cannot be undone."
            confirm(self.window, question, "Clear and start again", clear)
        else:
            self.go_to(0)

    def end(self) -> None:
        """Close the lesson, and bring back all that it hid."""
        self.reader.cancel()
        self._choose(_Series(), 0)
        self.stage.clear()
        self.staged.emit()

    def present(self, presenting: bool) -> None:
        """Enter or leave a presentation, which starts with no answers and saves none."""
        if presenting == self.presenting:
            return
        self.presenting, self._blanks = presenting, {}
        if self.lesson:
            index = min(self.index, len(self.lesson.steps) - 1)
            before = self.record[index]
            self._read_answers()
            if self.record[index] != before:  # otherwise the scene stays as the user has set it
                self.set_stage()
            else:
                self.staged.emit()

    def presenter_keys(self) -> list[PresenterKeys]:
        turns = {"PgUp": partial(self.turn, -1), "PgDown": partial(self.turn, 1)}
        keys = [PresenterKeys("PgUp PgDn lesson", turns)] if self.lesson else []
        return [*keys, PresenterKeys("R reveal", {"R": self.give_up})] if self.asking else keys

    def _remember_place(self) -> None:
        """Note the page and whether the lesson is finished, which the menu shows unopened."""
        if self.number and not self.presenting:
            finished = self.record.finished
            done = finished and self.index + 1 >= len(self.record.lesson.steps)
            store = settings()
            store.setValue(f"course/finished_{self.number}", int(finished))
            store.setValue("course/lesson", self.number + 1 if done else self.number)
            store.setValue("course/page", 0 if done else self.index)

    def _open(self, series: _Series, place: int, index: int) -> None:
        self._turns = []
        self._watcher.cancel()
        show = partial(self._show_loaded, series, place, index)
        if place in series.records:
            show(series.records[place])
        else:
            self.reader.start(partial(self._load, series, place), show)
            self.reader.wait(_WAIT_SECONDS)

    def _load(self, series: _Series, place: int, progress: Progress) -> "AnswerRecord":
        """Do all the slow work of opening a lesson. This runs on a worker thread."""
        from scoreviz.lessons.answers import AnswerRecord
        from scoreviz.lessons.reader import draw_practice, open_lesson
        from scoreviz.notation.outlines import formula_svg

        folder = self.answers_folder if place < len(series.paths) else None  # practice is not kept
        if folder:  # a shipped lesson is known to be valid, so it is not solved beforehand
            lesson = open_lesson(series.paths[place], self.tabs.entries, solve=bool(series.version))
        else:
            lesson = draw_practice(self.tabs.entries, self.random)
        for formula in lesson.formulas:
            progress.check()
            formula_svg(formula)
        if lesson.questions:
            import scoreviz.model.formula.typed_loss  # noqa: F401 (it reads an answer such as log 3)
        return AnswerRecord(lesson, folder)

    def _show_loaded(self, series: _Series, place: int, index: int, record: "AnswerRecord") -> None:
        first = not hasattr(self, "record")  # the panel is yet to be made
        self.record = series.records[place] = record
        self._choose(series, place)
        with batched_layout(self.window, slow=first):
            self.begun.emit()
            self.go_to(index)
        turns, self._turns = self._turns, []
        for pages in turns:
            self.turn(pages)

    def _choose(self, series: _Series, place: int) -> None:
        self._series, self._place = series, place
        self.lesson = series.records[place].lesson if series.records else None
        self._watcher.cancel()
        (self._timer.start if self.file else self._timer.stop)()
        self.unreadable.emit("")

    def _read_answers(self) -> None:
        from scoreviz.lessons.answers import AnswerRecord

        self.record = own = self._series.records[self._place]
        if self.presenting:
            self.record = self._blanks.setdefault(own, AnswerRecord(own.lesson))
        self.record.reload()
        self.paged.emit()

    def _follow_file(self) -> None:
        """Reopen a changed file at the nearest step with the present title, or else this page."""

        def show(record: "AnswerRecord") -> None:
            title = self.step.title if self.step else None
            same = [k for k, step in enumerate(record.lesson.steps) if step.title == title]
            nearest = min(same or [self.index], key=lambda k: abs(k - self.index))
            self._show_loaded(series, 0, nearest, record)

        series, now = self._series, _version_of(self._series.paths[0])
        if now != series.version and not (self.reader.busy or self.writer.busy):
            series.version = now
            self._watcher.start(partial(self._load, series, 0), show)
