"""The Lessons menu: the shipped lessons, practice, real mistakes and a lecturer's own file."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from scoreviz.gui.dialogs.files import ask_for_file
from scoreviz.gui.lessons.course import Course
from scoreviz.gui.shell.tabs import Tabs
from scoreviz.gui.widgets.menus import add_action, add_menu

_LAST_DIGIT = 9


class LessonsMenu(QMenu):
    told = Signal(str)

    def __init__(self, course: Course, tabs: Tabs, window: QWidget) -> None:
        super().__init__("&Lessons", window)
        self._course, self._tabs, self._window = course, tabs, window
        self._divider = self.addSeparator()
        add_action(self, "&Practice", course.practise, name="practice")
        self._mistakes = add_menu(self, "Real &mistakes")
        self._again = add_action(
            self, "&Start this lesson again…", course.start_again, name="restart_lesson"
        )
        self.addSeparator()
        add_action(self, "&Open a lesson file…", self._ask_for_file, name="open_lesson")
        add_action(
            self, "&Add this scene as a step…", self._add_step, "Ctrl+Shift+L", name="add_step"
        )
        self.aboutToShow.connect(self.load)

    def load(self) -> None:
        """List the shipped lessons, which start-up has no need of."""
        from scoreviz.lessons import shipped as shelf

        self._again.setEnabled(bool(self._course.lesson and self._course.lesson.asked))
        if not self._mistakes.isEmpty():
            return
        titles = shelf.course()
        for number, title in enumerate(titles.values(), start=1):
            take = partial(self._course.take, list(titles), number - 1)
            text = f"{'&' if number <= _LAST_DIGIT else ''}{number}  {title}"
            self.insertAction(self._divider, add_action(self, text, take, name=f"lesson_{number}"))
        for index, title in enumerate(shelf.mistake_titles()):
            show = partial(self._course.show_step, shelf.MISTAKES, index)
            add_action(self._mistakes, title, show, name=f"mistake_{index + 1}")

    def _ask_for_file(self) -> None:
        ask_for_file(self._window, "Open a lesson", "Lessons (*.toml)", self._course.open_file)

    def _add_step(self) -> None:
        from scoreviz.gui.lessons.add_step import AddStepDialog

        self._tabs.current.pause()
        dialog = AddStepDialog(self._window, self._tabs.current.store.scene)
        dialog.added.connect(self.told)
        dialog.open()
