"""Changes the user's own lesson from the window, and shows changes that an editor makes to it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QMenu, QWidget

from scoreviz.core.errors import quoted
from scoreviz.core.progress import Progress
from scoreviz.gui.dialogs.common import confirm, show_warning
from scoreviz.gui.lessons.course import Course, FileVersion, read_lesson
from scoreviz.gui.tabs import Tabs
from scoreviz.gui.widgets.buttons import add_action
from scoreviz.gui.worker import Worker

if TYPE_CHECKING:
    from scoreviz.gui.lessons.step_dialog import StepDialog
    from scoreviz.lessons.lesson import Lesson

# Qt's file watcher would lose a file that an editor saves by replacing it.
_POLL_MS = 400


class DeckEditor(QObject):
    """Adds the actions that change steps to a menu, and reopens the lesson's file as it changes."""

    notified = Signal(str)
    unreadable = Signal(str)  # why the changed file cannot be shown, or "" once it can

    def __init__(self, course: Course, tabs: Tabs, menu: QMenu, window: QWidget) -> None:
        super().__init__(window)
        self._course, self._tabs, self._window = course, tabs, window
        self._tried: FileVersion | None = None
        self._reader, self._writer = Worker(self, "formula"), Worker(self, "formula")
        self._reader.failed.connect(self._report_unreadable)
        self._writer.failed.connect(partial(show_warning, window))
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)
        add_action(menu, "&Add this scene as a step…", self._add, "Ctrl+Shift+L", name="add_step")
        earlier, later = partial(self._move, -1), partial(self._move, 1)
        self._actions = (
            add_action(menu, "E&dit this step…", self._edit, "Ctrl+Shift+E", name="edit_step"),
            add_action(menu, "Move it earl&ier", earlier, "Ctrl+Shift+PgUp", name="step_earlier"),
            add_action(menu, "Move it &later", later, "Ctrl+Shift+PgDown", name="step_later"),
            add_action(menu, "Dele&te this step…", self._ask_to_delete, name="delete_step"),
        )
        for signal in (course.staged, course.loading, self._writer.busy_changed):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        course = self._course
        count = len(course.lesson.steps) if course.lesson else 0
        ready = bool(course.file and course.step) and not (self._writer.busy or course.reader.busy)
        possible = True, course.index > 0, course.index + 1 < count, count > 1
        for action, is_possible in zip(self._actions, possible, strict=True):
            action.setEnabled(ready and is_possible)
        (self._timer.start if course.file else self._timer.stop)()
        if course.file is None or course.file == FileVersion.of(course.file.path):
            self._tried = None
            self.unreadable.emit("")

    def _poll(self) -> None:
        if (shown := self._course.file) is None or self._course.reader.busy or self._writer.busy:
            return
        if (now := FileVersion.of(shown.path)) != (self._tried or shown):
            self._tried, workspaces = now, self._tabs.entries
            self._reader.start(
                lambda _: read_lesson(now.path, workspaces, solve=True),
                partial(self._follow, shown),
            )

    def _follow(self, shown: FileVersion, lesson: "Lesson") -> None:
        """Reopen the file at the nearest step that has the present title, or else at this page."""
        course, index = self._course, self._course.index
        if course.file == shown and not course.reader.busy:
            title = course.step.title if course.step else None
            same = [place for place, step in enumerate(lesson.steps) if step.title == title]
            course.open_file(shown.path, min(same or [index], key=lambda k: abs(k - index)))

    def _report_unreadable(self, reason: str) -> None:
        if self._course.file:
            self.unreadable.emit(f"The lesson is shown as it was before its file changed. {reason}")

    def _add(self) -> None:
        from scoreviz.gui.lessons.step_dialog import AddStepDialog

        self._open(AddStepDialog, self._course.file.path if self._course.file else None)

    def _edit(self) -> None:
        from scoreviz.gui.lessons.step_dialog import EditStepDialog

        if file := self._course.file:
            self._open(EditStepDialog, file.path, self._course.index, self._course.step)

    def _open(self, make: Callable[..., "StepDialog"], *arguments: object) -> None:
        self._tabs.current.pause()
        dialog = make(self._window, self._tabs.current.store.scene, self._tabs.entries, *arguments)
        dialog.saved.connect(self._show_saved)
        dialog.open()

    def _move(self, places: int) -> None:
        from scoreviz.lessons.writer import move_step

        file, index, step = self._course.file, self._course.index, self._course.step
        assert file and step
        self._write(
            lambda _: move_step(file.path, index, step, places, self._tabs.entries),
            file.path,
            index + places,
        )

    def _ask_to_delete(self) -> None:
        from scoreviz.lessons.writer import delete_step

        file, index, step = self._course.file, self._course.index, self._course.step
        assert file and step
        question = f"Delete {quoted(step.title)} from {file.path.name}? This cannot be undone."

        def delete(_: Progress) -> "Lesson":
            return delete_step(file.path, index, step, self._tabs.entries)

        confirm(self._window, question, "Delete", partial(self._write, delete, file.path, index))

    def _write(self, change: Callable[[Progress], "Lesson"], path: Path, index: int) -> None:
        self._writer.start(change, lambda _: self._show_saved(path, index, f"Saved {path}"))

    def _show_saved(self, path: Path, index: int, message: str) -> None:
        if (file := self._course.file) and file.path.resolve() == path.resolve():
            self._course.open_file(file.path, index)
        self.notified.emit(message)
