"""Opens lessons from the Lessons menu, and keeps track of the page that is showing.

The lesson reader and the panel are imported on first use, to keep start-up short.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QIcon
from PySide6.QtWidgets import QMenu, QProgressDialog, QWidget

from scoreviz.core.progress import Progress
from scoreviz.core.workspaces import Workspaces
from scoreviz.gui.dialogs.common import ask_for_file, settings, show_warning
from scoreviz.gui.tabs import Tabs, batched_layout
from scoreviz.gui.theme import current_theme, icon
from scoreviz.gui.widgets.buttons import add_action, add_menu
from scoreviz.gui.worker import Worker
from scoreviz.gui.workspace import PresenterKeys, Workspace

if TYPE_CHECKING:
    from scoreviz.gui.lessons.panel import LessonPanel
    from scoreviz.lessons.answers import AnswerRecord
    from scoreviz.lessons.lesson import Lesson, Step

_WAIT_SECONDS = 0.06  # before the window shows that it is busy
_LAST_PAGE = -1
_LAST_DIGIT = 9
_LONGEST_NAME = 60  # of an exported file


class FileVersion(NamedTuple):
    """A file as it was at one moment. Two versions differ if it was saved in between."""

    path: Path
    stamp: tuple[int, ...]

    @classmethod
    def of(cls, path: Path) -> "FileVersion":
        try:
            status = path.stat()
        except OSError:  # whoever reads the file says why
            return cls(path, ())
        return cls(path, (status.st_mtime_ns, status.st_size, status.st_ino))


@dataclass(eq=False)
class _LinkedLesson:
    """A lesson in a chain. Its neighbours are kept, so that Page Up undoes Page Down."""

    load: Callable[[], "Lesson"]
    name: str = "Next lesson"  # on the button that leads here
    before: "_LinkedLesson | None" = None
    after: "_LinkedLesson | None" = None
    endless: bool = False  # a new one like it always follows
    record: "AnswerRecord | None" = None
    number: int = 0  # in the shipped course, if it is part of that
    file: FileVersion | None = None  # of the user's own lesson

    def followed_by(self, linked: "_LinkedLesson") -> "_LinkedLesson":
        self.after, linked.before = linked, self
        return linked


def _load(load: Callable[[], "Lesson"], folder: Path, progress: Progress) -> "AnswerRecord":
    """Do all the slow work of opening a lesson. This runs on a worker thread."""
    import scoreviz.gui.lessons.panel
    from scoreviz.lessons.answers import AnswerRecord
    from scoreviz.notation.outlines import formula_svg

    lesson = load()
    for formula in lesson.latex:
        progress.check()
        formula_svg(formula)
    if lesson.questions:
        import scoreviz.model.formula.typed_loss  # noqa: F401 (it reads an answer such as log 3)
    return AnswerRecord(lesson, folder)


def read_lesson(path: Path, workspaces: Workspaces, solve: bool) -> "Lesson":
    """Read a lesson file. The reader is imported only now."""
    from scoreviz.lessons.reader import open_lesson

    return open_lesson(path, workspaces, solve=solve)


def _read_course(workspaces: Workspaces, folder: Path, progress: Progress) -> list["AnswerRecord"]:
    """Read the saved answers to every shipped lesson. This runs on a worker thread."""
    from scoreviz.lessons.answers import AnswerRecord
    from scoreviz.lessons.shipped import course_titles

    lessons = (read_lesson(path, workspaces, solve=False) for path in course_titles())
    return [AnswerRecord(lesson, folder) for lesson in lessons]


def _answers_folder() -> Path:
    return Path(settings().fileName()).parent / "answers"


def _draw_practice(workspaces: Workspaces, random: Random) -> "Lesson":
    """Draw a round from the first workspace that offers practice."""
    from scoreviz.lessons.lesson import subject_of

    offers = (subject_of(workspaces, entry.kind).practice for entry in workspaces)
    return next(filter(None, offers))(random)


class Course(QObject):
    """Holds the open lesson and its page, and builds the panel when the first one opens."""

    built = Signal(object)  # carries the panel
    begun = Signal()
    staged = Signal()  # the scene or the hidden parts have changed
    loading = Signal(bool)

    def __init__(self, tabs: Tabs, window: QWidget) -> None:
        super().__init__(window)
        self._tabs, self._window = tabs, window
        self.panel: LessonPanel | None = None
        self.index = 0
        self.random = Random()
        self._current: _LinkedLesson | None = None
        self._turns: list[int] = []  # the page turns asked for while a lesson loads
        self._presenting = False
        self.reader = Worker(self, "formula")
        self.reader.failed.connect(partial(show_warning, window))
        self.reader.busy_changed.connect(lambda: self.loading.emit(self.reader.busy))
        for signal in (tabs.switched, self.staged):
            signal.connect(self._follow_tab)
        self.staged.connect(self._remember_place)

    @property
    def record(self) -> "AnswerRecord | None":
        return self._current.record if self._current else None

    @property
    def lesson(self) -> "Lesson | None":
        return self.record.lesson if self.record else None

    @property
    def step(self) -> "Step | None":
        """The step on this page, or None on the summary."""
        steps = self.lesson.steps if self.lesson else ()
        return steps[self.index] if self.index < len(steps) else None

    @property
    def file(self) -> FileVersion | None:
        """The file of the open lesson as it was read, if the lesson is the user's own."""
        return self._current.file if self._current else None

    @property
    def workspace(self) -> Workspace | None:
        """The workspace that shows the current step."""
        return self.panel.stage.workspace if self.panel else None

    def begin(self, paths: list[Path], index: int, page: int = 0) -> None:
        """Open one of a sequence of shipped lessons. Practice follows the last of them."""
        chain = [self._shipped(path) for path in paths]
        for number, linked in enumerate(chain, start=1):
            linked.number = number
        for linked, after in pairwise([*chain, self._practice_round("Practice")]):
            linked.followed_by(after)
        self._open(chain[index], page)

    def show_step(self, path: Path, index: int) -> None:
        """Open a shipped lesson at one step."""
        self._open(self._shipped(path), index)

    def practise(self) -> None:
        self._open(self._practice_round("Practice"), 0)

    def open_file(self, path: Path, index: int = 0) -> None:
        """Open the user's own lesson at a page, or at its last if it has too few."""
        read = partial(read_lesson, path, self._tabs.entries, solve=True)
        self._open(_LinkedLesson(read, file=FileVersion.of(path.absolute())), index)

    def turn(self, pages: int) -> None:
        """Turn forward or back by some pages, into a neighbouring lesson if need be."""
        if self.reader.busy:
            self._turns.append(pages)
        elif (linked := self._current) is None or linked.record is None:
            return
        elif 0 <= self.index + pages < linked.record.lesson.page_count:
            self.go_to(self.index + pages)
        elif neighbour := linked.after if pages > 0 else linked.before:
            self._open(neighbour, 0 if pages > 0 else _LAST_PAGE)

    def go_to(self, index: int) -> None:
        """Show a page of the open lesson. A negative index counts from the end."""
        linked = self._current
        assert linked is not None and linked.record is not None and self.panel is not None
        lesson = linked.record.lesson
        self.index = min(index, lesson.page_count - 1) % lesson.page_count
        next_text = "Summary" if self.index + 1 == len(lesson.steps) else "Next"
        if self.index + 1 == lesson.page_count:
            next_text = linked.after.name if linked.after else ""
        has_before = self.index > 0 or linked.before is not None
        with batched_layout(self._window):
            self.panel.show_elsewhere("")
            self.panel.summary.save_course.setVisible(linked.number > 0)
            self.panel.show_page(linked.record, self.index, has_before, next_text)

    def start_again(self) -> None:
        if self.panel and self._current:
            self.panel.start_again()

    def end(self) -> None:
        """Close the lesson, and bring back all that it hid."""
        self.reader.cancel()
        self._current = None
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
        if self.panel and self.panel.asking:
            keys.append(PresenterKeys("R reveal", {"R": self.panel.give_up}))
        return keys

    def _recall(self) -> None:
        if self.workspace:
            self._tabs.show(self.workspace)

    def _follow_tab(self) -> None:
        if self.panel:
            waiting = self.workspace if self.workspace is not self._tabs.current else None
            title = self._tabs.entries.named(waiting.store.scene.kind).title if waiting else ""
            self.panel.show_elsewhere(title)

    def _remember_place(self) -> None:
        """Note the page and whether the lesson is finished, which the menu shows unopened."""
        linked = self._current
        if linked and linked.number and linked.record and not self._presenting:
            finished = linked.record.finished
            done = finished and self.index + 1 >= len(linked.record.lesson.steps)
            store = settings()
            store.setValue(f"course/finished_{linked.number}", int(finished))
            store.setValue("course/lesson", linked.number + 1 if done else linked.number)
            store.setValue("course/page", 0 if done else self.index)

    def _shipped(self, path: Path) -> _LinkedLesson:
        # Its formulas are known to be valid, so nobody need wait for them to be solved.
        return _LinkedLesson(partial(read_lesson, path, self._tabs.entries, solve=False))

    def _practice_round(self, name: str) -> _LinkedLesson:
        return _LinkedLesson(
            partial(_draw_practice, self._tabs.entries, self.random), name, endless=True
        )

    def _open(self, linked: _LinkedLesson, index: int) -> None:
        self._turns = []
        if linked.record:
            self._show_loaded(linked, index, linked.record)
            return
        self.reader.start(
            partial(_load, linked.load, _answers_folder()),
            partial(self._show_loaded, linked, index),
        )
        self.reader.wait(_WAIT_SECONDS)

    def _show_loaded(self, linked: _LinkedLesson, index: int, record: "AnswerRecord") -> None:
        linked.record, self._current = record, linked
        if linked.endless and linked.after is None:
            linked.followed_by(self._practice_round("New round"))
        with batched_layout(self._window):
            if self.panel is None:
                self._build_panel()
            self.begun.emit()
            self.go_to(index)
        turns, self._turns = self._turns, []
        for pages in turns:
            self.turn(pages)

    def _build_panel(self) -> None:
        from scoreviz.gui.lessons.panel import LessonPanel

        read_course = partial(_read_course, self._tabs.entries, _answers_folder())
        self.panel = LessonPanel(self._tabs.show_scene, read_course, self._window)
        self.panel.recalled.connect(self._recall)
        self.panel.present(self._presenting)
        self.panel.turned.connect(self.turn)
        self.panel.jumped.connect(self.go_to)
        self.panel.staged.connect(self.staged)
        self.built.emit(self.panel)


def _remembered(key: str) -> int:
    """Return a number that `Course` has noted about the student's place, or else 0."""
    value = str(settings().value(f"course/{key}"))
    return int(value) if value.isdecimal() else 0


class LessonsMenu(QMenu):
    """Offers the shipped lessons, practice, real mistakes and a lecturer's own files."""

    notified = Signal(str)

    def __init__(self, course: Course, tabs: Tabs, window: QWidget) -> None:
        super().__init__("&Lessons", window)
        self._course, self._tabs, self._window = course, tabs, window
        self._continue = add_action(self, "&Continue", self._resume, name="continue_course")
        self.addSeparator()
        self._lessons: dict[Path, QAction] = {}
        self._divider = self.addSeparator()
        add_action(self, "&Practice", course.practise, name="practice")
        self._mistakes = add_menu(self, "Real &mistakes")
        self._again = add_action(
            self, "&Start this lesson again…", course.start_again, name="restart_lesson"
        )
        self._export = add_menu(self, "&Export this lesson")
        for kind, text in (("html", "As a &web page…"), ("pdf", "As PDF &slides…")):
            add_action(
                self._export, text, partial(self._ask_to_export, kind), name=f"lesson_{kind}"
            )
        self.addSeparator()
        add_action(self, "&Open a lesson file…", self._ask_for_file, name="open_lesson")
        self.aboutToShow.connect(self.load)

    def load(self) -> None:
        """Bring the menu up to date, with a tick at each finished lesson."""
        self._again.setEnabled(bool(self._course.lesson and self._course.lesson.questions))
        self._export.setEnabled(self._course.lesson is not None)
        if not self._lessons:
            self._list_shipped()
        tick = icon("circle-check", current_theme().green)
        for number, action in enumerate(self._lessons.values(), start=1):
            action.setIcon(tick if _remembered(f"finished_{number}") else QIcon())
            action.setIconVisibleInMenu(True)
        number, page = _remembered("lesson"), _remembered("page")
        self._continue.setVisible(1 <= number <= len(self._lessons))
        self._continue.setText(f"&Continue at lesson {number}, page {page + 1}")

    def _resume(self) -> None:
        self._course.begin(list(self._lessons), _remembered("lesson") - 1, _remembered("page"))

    def _list_shipped(self) -> None:
        from scoreviz.lessons import shipped

        titles = shipped.course_titles()
        for number, (path, title) in enumerate(titles.items(), start=1):
            begin = partial(self._course.begin, list(titles), number - 1)
            text = f"{'&' if number <= _LAST_DIGIT else ''}{number}  {title}"
            self._lessons[path] = add_action(self, text, begin, name=f"lesson_{number}")
            self.insertAction(self._divider, self._lessons[path])
        for index, title in enumerate(shipped.mistake_titles()):
            show = partial(self._course.show_step, shipped.MISTAKES, index)
            add_action(self._mistakes, title, show, name=f"mistake_{index + 1}")

    def _ask_for_file(self) -> None:
        ask_for_file(self._window, "Open a lesson", "Lessons (*.toml)", self._course.open_file)

    def _ask_to_export(self, kind: str) -> None:
        if lesson := self._course.lesson:
            name = "-".join(re.findall(r"\w+", lesson.title.lower()))[:_LONGEST_NAME] or "lesson"
            kinds, export = f"{kind.upper()} (*.{kind})", partial(self._export_to, lesson)
            ask_for_file(self._window, "Export the lesson", kinds, export, f"{name}.{kind}")

    def _export_to(self, lesson: "Lesson", path: Path) -> None:
        """Save the lesson on another thread, behind a bar that can cancel that."""

        def save(progress: Progress) -> None:
            from scoreviz.lessons.export import save_lesson

            save_lesson(lesson, path, {}, progress)

        dialog = QProgressDialog("Exporting the lesson…", "Cancel", 0, 100, self._window)
        dialog.setWindowTitle("scoreviz")
        dialog.setAutoReset(False)
        worker = Worker(self, "matplotlib")
        worker.progressed.connect(lambda share: dialog.setValue(round(100 * share)))
        worker.failed.connect(partial(show_warning, self._window))
        dialog.canceled.connect(worker.cancel)
        dialog.rejected.connect(worker.cancel)
        worker.start(save, lambda _: self.notified.emit(f"Saved {path}"))
        worker.busy_changed.connect(dialog.deleteLater)
        dialog.show()
