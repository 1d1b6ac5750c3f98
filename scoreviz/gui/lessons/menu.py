"""The Lessons menu. What its entries need is imported on first use, to keep start-up short."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QIcon
from PySide6.QtWidgets import QMenu, QProgressDialog

from scoreviz.core.errors import quoted
from scoreviz.core.progress import Progress
from scoreviz.gui.dialogs.common import ask_for_file, confirm, settings, show_warning
from scoreviz.gui.lessons.course import Course
from scoreviz.gui.theme import current_theme, icon
from scoreviz.gui.widgets.buttons import add_action, add_menu
from scoreviz.gui.worker import Worker

if TYPE_CHECKING:
    from scoreviz.lessons.writer import Draft

_LAST_DIGIT = 9
_LONGEST_NAME = 60  # of an exported file


def _remembered(key: str) -> int:
    """Return a number that `Course` has noted about the student's place, or else 0."""
    value = str(settings().value(f"course/{key}"))
    return int(value) if value.isdecimal() else 0


class LessonsMenu(QMenu):
    """Offers the shipped lessons, practice and real mistakes, and changes the user's own steps."""

    def __init__(self, course: Course) -> None:
        super().__init__("&Lessons", course.window)
        self._course, self._window, add = course, course.window, partial(add_action, self)
        self._continue = add("&Continue", self._resume, name="continue_course")
        self.addSeparator()
        self._lessons: dict[Path, QAction] = {}
        self._divider = self.addSeparator()
        add("&Practice", course.begin, name="practice")
        self._mistakes = add_menu(self, "Real &mistakes")
        self._again = add("&Start this lesson again…", course.start_again, name="restart_lesson")
        self._export = add_menu(self, "&Export this lesson")
        for kind, text in (("html", "As a &web page…"), ("pdf", "As PDF &slides…")):
            export = partial(self._ask_to_export, kind)
            add_action(self._export, text, export, name=f"lesson_{kind}")
        self.addSeparator()
        add("&Open a lesson file…", self._ask_for_file, name="open_lesson")
        add("&Add this scene as a step…", self._ask_for_step, "Ctrl+Shift+L", name="add_step")
        edit = partial(self._ask_for_step, editing=True)
        self._changes = (
            add("E&dit this step…", edit, "Ctrl+Shift+E", name="edit_step"),
            add("Move it earl&ier", lambda: self._move(-1), "Ctrl+Shift+PgUp", name="step_earlier"),
            add("Move it &later", lambda: self._move(1), "Ctrl+Shift+PgDown", name="step_later"),
            add("Dele&te this step…", self._ask_to_delete, name="delete_step"),
        )
        self.aboutToShow.connect(self._list_lessons)
        for signal in (course.staged, course.loading, course.writer.busy_changed):
            signal.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        course, lesson = self._course, self._course.lesson
        self._again.setEnabled(bool(lesson and lesson.questions))
        self._export.setEnabled(lesson is not None)
        count = len(lesson.steps) if lesson else 0
        ready = bool(course.file and course.step) and not (course.writer.busy or course.reader.busy)
        possible = True, course.index > 0, course.index + 1 < count, count > 1
        for action, is_possible in zip(self._changes, possible, strict=True):
            action.setEnabled(ready and is_possible)

    def _list_lessons(self) -> None:
        """Bring the menu up to date, with a tick at each finished lesson."""
        if not self._lessons:
            self._add_shipped()
        tick = icon("circle-check", current_theme().green)
        for number, action in enumerate(self._lessons.values(), start=1):
            action.setIcon(tick if _remembered(f"finished_{number}") else QIcon())
            action.setIconVisibleInMenu(True)
        number, page = _remembered("lesson"), _remembered("page")
        self._continue.setVisible(1 <= number <= len(self._lessons))
        self._continue.setText(f"&Continue at lesson {number}, page {page + 1}")

    def _resume(self) -> None:
        self._course.begin(list(self._lessons), _remembered("lesson") - 1, _remembered("page"))

    def _add_shipped(self) -> None:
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

    def _ask_for_step(self, editing: bool = False) -> None:
        from scoreviz.gui.lessons.step_dialog import StepDialog

        self._course.tabs.current.pause()
        StepDialog(self._course, self._course.step if editing else None).open()

    def _move(self, places: int) -> None:
        path, index, step = self._course.file, self._course.index, self._course.step
        assert path and step
        self._change(path, lambda draft: draft.move(index, step, places), index + places)

    def _ask_to_delete(self) -> None:
        path, index, step = self._course.file, self._course.index, self._course.step
        assert path and step
        question = f"Delete {quoted(step.title)} from {path.name}? This cannot be undone."
        delete = partial(self._change, path, lambda draft: draft.delete(index, step), index)
        confirm(self._window, question, "Delete", delete)

    def _change(self, path: Path, change: Callable[["Draft"], None], index: int) -> None:
        from scoreviz.lessons.writer import rewrite

        self._course.save(path, partial(rewrite, path, self._course.tabs.entries, change), index)

    def _ask_to_export(self, kind: str) -> None:
        """Save the lesson on another thread, behind a bar that can cancel that."""
        lesson, notify = self._course.record.lesson, self._course.tabs.notified.emit

        def save(path: Path, progress: Progress) -> None:
            from scoreviz.lessons.export import save_lesson

            save_lesson(lesson, path, {}, progress)

        def export(path: Path) -> None:
            dialog = QProgressDialog("Exporting the lesson…", "Cancel", 0, 100, self._window)
            dialog.setWindowTitle("scoreviz")
            dialog.setAutoReset(False)
            worker = Worker(self, "matplotlib", partial(show_warning, self._window))
            worker.progressed.connect(lambda share: dialog.setValue(round(100 * share)))
            dialog.canceled.connect(worker.cancel)
            dialog.rejected.connect(worker.cancel)
            worker.start(partial(save, path), lambda _: notify(f"Saved {path}"))
            worker.busy_changed.connect(dialog.deleteLater)
            dialog.show()

        name = "-".join(re.findall(r"\w+", lesson.title.lower()))[:_LONGEST_NAME] or "lesson"
        kinds = f"{kind.upper()} (*.{kind})"
        ask_for_file(self._window, "Export the lesson", kinds, export, f"{name}.{kind}")
