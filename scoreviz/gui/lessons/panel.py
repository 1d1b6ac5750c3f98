"""Shows one page of a lesson: a step with its scene and question, or the summary."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from scoreviz.core.errors import InputError
from scoreviz.core.framing import BaseScene
from scoreviz.gui.lessons.prose_view import ProseView
from scoreviz.gui.lessons.question_box import QuestionBox
from scoreviz.gui.lessons.stage import Stage
from scoreviz.gui.lessons.step_bar import StepBar
from scoreviz.gui.lessons.summary_page import SummaryPage
from scoreviz.gui.shell.docks import SIDE_DIGITS
from scoreviz.gui.shell.workspace import Workspace
from scoreviz.gui.widgets.basic import (
    button,
    column,
    confirm,
    digits_wide,
    holder,
    restyle,
    row,
    scroll_to,
    scrolling,
)
from scoreviz.gui.widgets.code_line import CodeLine
from scoreviz.gui.widgets.labels import ErrorLabel, ThemedLabel
from scoreviz.lessons.record import Record, Work
from scoreviz.lessons.step import LANDMARKS, Step
from scoreviz.lessons.tasks import Task
from scoreviz.plotting.style import Space, Type

_LEAST_DIGITS = 35  # of width, in which the tally fits between Back and Next


class LessonPanel(QWidget):
    turned = Signal(int)  # by so many pages
    jumped = Signal(int)  # to this page
    staged = Signal()

    def __init__(self, show_scene: Callable[[BaseScene], Workspace], window: QWidget) -> None:
        super().__init__()
        self.setObjectName("lesson")
        self.setMinimumWidth(digits_wide(_LEAST_DIGITS))
        self.stage = Stage(show_scene, window)
        self.stage.edited.connect(self._show_place)
        self._record: Record
        self._index, self._presenting = 0, False
        self._place, self._title, self._bar = ThemedLabel(hue="muted"), ThemedLabel(), StepBar()
        restyle(self._place, scale=Type.SMALL)
        restyle(self._title, scale=1.2, bold=True)
        self._text, self._after, self._look = ProseView(), ProseView(), ThemedLabel(hue="purple")
        self._code, self._question, self._summary = CodeLine(), QuestionBox(), SummaryPage()
        parts = self._title, self._text, self._look, self._code, self._question, self._after
        self._step = holder(column(*parts, spacing=Space.MEDIUM))
        self._trouble = ErrorLabel()
        page = column(self._trouble, self._step, self._summary, None, spacing=Space.MEDIUM)
        page.setContentsMargins(Space.LARGE, Space.MEDIUM, Space.LARGE, 0)
        self._area = scrolling(page)
        header = column(self._place, self._bar, spacing=Space.HAIR)
        header.setContentsMargins(Space.LARGE, 0, Space.LARGE, 0)
        self.setLayout(column(header, self._area, self._make_footer(), spacing=0))
        self._page_keys = [self._page_key("PgUp", -1), self._page_key("PgDown", 1)]
        self._bar.chosen.connect(self.jumped)
        self._summary.revisited.connect(self.jumped)
        self._summary.restarted.connect(self.start_again)
        self._question.entered.connect(self._submit)
        self._question.placed.connect(self._submit_place)
        self._question.given_up.connect(self.give_up)

    def _make_footer(self) -> QWidget:
        self._back = button("Back", lambda: self.turned.emit(-1), "lesson_back")
        self._next = button("Next", lambda: self.turned.emit(1), "lesson_next", "primary")
        self._next.setAutoDefault(True)
        self._tally = ThemedLabel(hue="muted")
        self._tally.setObjectName("lesson_tally")
        self._tally.setAlignment(Qt.AlignmentFlag.AlignCenter)
        restyle(self._tally, scale=Type.SMALL)
        footer = row(self._back, self._tally, self._next, spacing=Space.MEDIUM)
        footer.setContentsMargins(Space.LARGE, Space.MEDIUM, Space.LARGE, Space.LARGE)
        footer.setStretch(1, 1)
        return holder(footer)

    def _page_key(self, key: str, pages: int) -> QShortcut:
        """It works anywhere in the window, since a task leaves the focus on a plot or control."""
        shortcut = QShortcut(QKeySequence(key), self)
        shortcut.activated.connect(lambda: self.turned.emit(pages))
        return shortcut

    def sizeHint(self) -> QSize:
        return QSize(digits_wide(SIDE_DIGITS), 500)

    def present(self, presenting: bool) -> None:
        """The presenter's keys then turn the pages, and no field takes them unasked."""
        self._presenting = presenting
        for each in self._page_keys:
            each.setEnabled(not presenting)

    def show_page(self, record: Record, index: int, has_before: bool, onward: str) -> None:
        """Past the last step is the summary. `onward` names the way on, if there is one."""
        self._record, self._index = record, index
        steps = record.lesson.steps
        where = f"{index + 1} of {len(steps)}" if index < len(steps) else "Summary"
        self._place.setText(f"{record.lesson.title} · {where}")
        self._step.setVisible(index < len(steps))
        self._summary.setVisible(index == len(steps))
        self._back.setEnabled(has_before)
        self._next.setText(onward or "Next")
        self._next.setEnabled(bool(onward))
        if index < len(steps):
            self._show_step(steps[index])
        else:
            self._summary.sum_up(record)
        self._set_stage()
        self._refresh()
        self._area.verticalScrollBar().setValue(0)
        self._take_focus()

    @property
    def asking(self) -> bool:
        return self._index in self._record.work and not self._work.settled

    def give_up(self) -> None:
        if self.asking:
            self._record.give_up(self._index)
            self._settle()

    def start_again(self) -> None:
        if met := self._record.tally.met:
            answers = "answer" if met == 1 else f"{met} answers"
            question = f"Clear your {answers} to this lesson? This cannot be undone."
            confirm(self.window(), question, "Clear and start again", self._clear)
        else:
            self.jumped.emit(0)

    def _clear(self) -> None:
        self._record.start_again()
        self.jumped.emit(0)

    @property
    def _shown(self) -> Step:
        """The summary keeps the last step's scene."""
        steps = self._record.lesson.steps
        return steps[min(self._index, len(steps) - 1)]

    @property
    def _work(self) -> Work:
        return self._record.work.get(min(self._index, len(self._record.lesson.steps) - 1), Work())

    def _show_step(self, step: Step) -> None:
        self._title.setText(step.title)
        self._text.say(step.text)
        landmark = LANDMARKS.get(step.look) or "the outlined plot"
        self._look.say(step.look and f"▣ Look at {landmark}.")
        self._code.say(step.code)
        self._question.setVisible(step.question is not None)

    def _set_stage(self) -> None:
        step, work = self._shown, self._work
        scene, task = step.scene, step.question if isinstance(step.question, Task) else None
        if work.settled and step.then:
            scene = step.then
        elif task and (work.tries or work.shown):
            scene = task.scene_at(repr(task.targets[-1]) if work.shown else work.tries[-1])
        unsettled = step.question is not None and not work.settled
        look = step.look if self._step.isVisibleTo(self) else ""
        self.stage.set(scene, step.hidden_parts(unsettled), look)
        self.staged.emit()

    def _refresh(self, latest: str | None = None) -> None:
        record, step, tally = self._record, self._shown, self._record.tally
        if step.question:
            self._question.ask(step.question, self._work, latest)
            self._show_place()
        self._after.say("" if self.asking else step.after)
        self._look.setVisible(bool(step.look) and not self._work.settled)
        counting = tally.met and self._step.isVisibleTo(self)
        self._tally.setText(f"{tally.first} of {tally.met} at first try" if counting else "")
        self._trouble.say(record.trouble)
        steps = range(len(record.lesson.steps) + (1 if record.work else 0))
        self._bar.show_steps([record.work.get(k, Work()).outcome for k in steps], self._index)

    def _take_focus(self) -> None:
        if self._presenting and self.stage.workspace:
            self.stage.workspace.plots.setFocus()
        elif self.asking:
            self._question.take_focus()
        else:
            (self._next if self._next.isEnabled() else self._back).setFocus()

    def _show_place(self) -> None:
        if isinstance(task := self._shown.question, Task) and self.stage.workspace:
            self._question.show_place(task.entry_in(self.stage.workspace.store.scene))

    def _submit_place(self) -> None:
        task, workspace = self._shown.question, self.stage.workspace
        assert isinstance(task, Task) and workspace is not None
        if task.keeps_to(workspace.store.scene):
            self._submit(task.entry_in(workspace.store.scene))
        else:
            self._set_stage()
            moved = f"Only {task.handle.name} may move here, so the rest has been put back."
            self._question.refuse("The scene had changed.", moved)

    def _submit(self, entry: str) -> None:
        if not self.asking:
            return
        try:
            reply = self._record.submit(self._index, entry)
        except InputError as error:
            headline = "Not understood." if entry.strip() else "No answer yet."
            self._question.refuse(headline, str(error))
        else:
            if reply.right:
                self._settle()
                return
            self._refresh(entry)
            if self._presenting:
                self._take_focus()
        scroll_to(self._question.reply)

    def _settle(self) -> None:
        self._set_stage()
        self._refresh()
        self._take_focus()
        scroll_to(self._after if self._after.text() else self._question.reply)
