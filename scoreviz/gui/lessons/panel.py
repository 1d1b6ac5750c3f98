"""Walks through a lesson: each step sets the scene, points at something, and may ask a question."""

from collections.abc import Callable

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from scoreviz.core.framing import Framed
from scoreviz.gui.lessons.question_box import QuestionBox
from scoreviz.gui.lessons.spotlight import Spotlight
from scoreviz.gui.shell.workspace import Workspace
from scoreviz.gui.widgets.basic import (
    button,
    column,
    digits_wide,
    restyle,
    row,
    scroll_to,
    scrolling,
)
from scoreviz.gui.widgets.code_line import CodeLine
from scoreviz.gui.widgets.words import Words
from scoreviz.plots.design import Space
from scoreviz.report.text import prose_html
from scoreviz.teach.lesson import LANDMARKS, Lesson

Sequel = tuple[str, Callable[[], object]]  # the last step's button, and what it does


def _paragraphs(text: str) -> str:
    return "".join(f"<p>{prose_html(part)}</p>" for part in text.split("\n\n") if part.strip())


class LessonPanel(QWidget):
    """`show_scene` brings up the workspace that a step's scene belongs to."""

    def __init__(self, show_scene: Callable[[Framed], Workspace], window: QWidget) -> None:
        super().__init__()
        self.setObjectName("lesson")
        self._show_scene, self._window = show_scene, window
        self.workspace: Workspace | None = None
        self.spotlight = Spotlight(window)
        self.lesson: Lesson | None = None
        self.index = 0
        self._sequel: Sequel | None = None
        self._first_tries: dict[int, bool] = {}
        self._place, self._title = Words(hue="muted"), Words()
        restyle(self._title, bold=True)
        self._text, self._after = Words(rich=True), Words(rich=True)
        self._look, self._tally = Words(hue="purple"), Words(hue="muted")
        self._code, self._question = CodeLine(), QuestionBox()
        self._question.tried.connect(self._reveal)
        self._question.settled.connect(self._settle)
        self._back = button("Back", lambda: self.turn(-1), "lesson_back")
        self._next = button("Next", lambda: self.turn(1), "lesson_next", "primary")
        self._next.setAutoDefault(True)
        parts = (self._place, self._title, self._text, self._look, self._code, self._question)
        self._area = scrolling(
            column(*parts, self._after, None, margin=Space.LARGE, spacing=Space.MEDIUM)
        )
        footer = row(self._back, self._tally, self._next, margin=Space.LARGE, spacing=Space.MEDIUM)
        footer.setStretch(1, 1)
        self.setLayout(column(self._area, footer, spacing=0))

    def sizeHint(self) -> QSize:
        return QSize(digits_wide(44), 500)

    def begin(self, lesson: Lesson, index: int = 0, sequel: Sequel | None = None) -> None:
        self.lesson, self._sequel, self._first_tries = lesson, sequel, {}
        self._show(index)

    def end(self) -> None:
        if self.workspace:  # a step may have left a single plot, zoomed in
            store = self.workspace.store
            store.replace(store.scene.with_usual_plots())
        self._leave_workspace()
        self.lesson = None
        self.spotlight.point_at(None)

    def _reveal(self) -> None:
        if self.workspace:
            self.workspace.store.conceal(False)

    def _leave_workspace(self) -> None:
        if self.workspace:
            self.workspace.store.changed.disconnect(self._point)
        self._reveal()
        self.workspace = None

    def _point(self) -> None:
        look = self.lesson.steps[self.index].look if self.lesson else ""
        name = look.removesuffix("_control") if look in LANDMARKS else f"plot_{look}"
        if self.spotlight.target is None or self.spotlight.target.objectName() != name:
            self.spotlight.point_at(self._window.findChild(QWidget, name))

    def turn(self, pages: int) -> None:
        if self.lesson and 0 <= self.index + pages < len(self.lesson.steps):
            self._show(self.index + pages)
        elif self.lesson and pages > 0 and self._sequel:
            self._sequel[1]()

    def _show(self, index: int) -> None:
        assert self.lesson is not None
        self.index, step, count = index, self.lesson.steps[index], len(self.lesson.steps)
        self._leave_workspace()
        self.workspace = self._show_scene(step.scene)
        self.workspace.store.conceal(step.question is not None)
        self.workspace.store.changed.connect(self._point)  # a plot is made only once it is solved
        self._place.setText(f"{self.lesson.title} · {index + 1} of {count}")
        self._title.setText(step.title)
        self._text.setText(_paragraphs(step.text))
        landmark = LANDMARKS.get(step.look) or "the outlined plot"
        self._look.say(step.look and f"▣ Look at {landmark}.")
        self._code.say(step.code)
        self._after.say("" if step.question else _paragraphs(step.after))
        last = index == count - 1
        self._back.setEnabled(index > 0)
        self._next.setText(self._sequel[0] if last and self._sequel else "Next")
        self._next.setEnabled(not last or self._sequel is not None)
        self._next.setFocus()
        self._question.ask(step.question)
        self._area.verticalScrollBar().setValue(0)
        self._count()
        self._point()

    def _settle(self, at_first_try: bool) -> None:
        assert self.lesson is not None
        self._first_tries.setdefault(self.index, at_first_try)
        self._after.say(_paragraphs(self.lesson.steps[self.index].after))
        self._count()
        self._next.setFocus()
        scroll_to(self._after)

    def _count(self) -> None:
        tries = self._first_tries
        self._tally.setText(f"{sum(tries.values())} of {len(tries)} at first try" if tries else "")
