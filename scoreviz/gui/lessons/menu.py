"""The Lessons menu: the shipped lessons, practice, real mistakes and a lecturer's own file."""

from functools import partial
from pathlib import Path
from random import Random

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from scoreviz.gui.dialogs.files import ask_for_file
from scoreviz.gui.lessons.panel import Sequel
from scoreviz.gui.widgets.basic import complain
from scoreviz.gui.widgets.menus import add_action, add_menu
from scoreviz.gui.worker import Worker
from scoreviz.teach.lesson import Lesson, open_lesson, shipped, shipped_lessons
from scoreviz.teach.practice import practice_round


class LessonsMenu(QMenu):
    chosen = Signal(object, int, object)  # the lesson, the step to start at, and its sequel

    def __init__(self, window: QWidget) -> None:
        super().__init__("&Lessons", window)
        self._window = window
        self._lessons: list[Lesson] = []
        self.random = Random()
        self._reader = Worker(self, "formula")
        self._reader.failed.connect(partial(complain, window))
        self._divider = self.addSeparator()
        add_action(self, "&Practice", self.practise, name="practice")
        self._mistakes = add_menu(self, "Real &mistakes")
        self.addSeparator()
        add_action(self, "&Open a lesson file…", self._ask_for_file, name="open_lesson")
        self.aboutToShow.connect(self.load)

    def load(self) -> None:
        """Read the shipped lessons, which start-up has no need of."""
        if self._lessons:
            return
        self._lessons = shipped_lessons()
        for index, lesson in enumerate(self._lessons):
            title, name = f"&{index + 1}  {lesson.title}", f"lesson_{index + 1}"
            self.insertAction(
                self._divider, add_action(self, title, partial(self._begin, index), name=name)
            )
        mistakes = shipped("mistakes.toml")
        for index, step in enumerate(mistakes.steps):
            show = partial(self.chosen.emit, mistakes, index, None)
            add_action(self._mistakes, step.title, show, name=f"mistake_{index + 1}")

    def _begin(self, index: int) -> None:
        sequel: Sequel = "Practice", self.practise
        if index + 1 < len(self._lessons):
            sequel = "Next lesson", partial(self._begin, index + 1)
        self.chosen.emit(self._lessons[index], 0, sequel)

    def practise(self) -> None:
        self.chosen.emit(practice_round(self.random), 0, ("New round", self.practise))

    def _ask_for_file(self) -> None:
        ask_for_file(self._window, "Open a lesson", "Lessons (*.toml)", self.open_file)

    def open_file(self, path: Path) -> None:
        self._reader.start(
            lambda _: open_lesson(path), lambda lesson: self.chosen.emit(lesson, 0, None)
        )
