"""The lesson panel, which shows one page: a step with its question, or the summary."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from scoreviz.core.errors import InputError
from scoreviz.core.scene import BaseScene
from scoreviz.gui.dialogs.common import confirm
from scoreviz.gui.lessons.outcomes import StepBar
from scoreviz.gui.lessons.prose_view import ProseView
from scoreviz.gui.lessons.question_box import QuestionBox
from scoreviz.gui.lessons.stage import Stage
from scoreviz.gui.lessons.summary import ReadRecords, SummaryPage
from scoreviz.gui.widgets.basic import (
    SIDE_DIGITS,
    button,
    column,
    container,
    digits_wide,
    named,
    row,
    scroll_area,
    scroll_to,
)
from scoreviz.gui.widgets.labels import CodeLine, ErrorLabel, ThemedLabel, small_print
from scoreviz.gui.workspace import Workspace
from scoreviz.lessons.answers import AnswerRecord, StudentAnswer
from scoreviz.lessons.lesson import LANDMARKS, Step
from scoreviz.lessons.tasks import DragTask
from scoreviz.plotting.style import Space

_MIN_WIDTH_DIGITS = 35  # enough for the tally to fit between Back and Next


class LessonPanel(QWidget):
    """Shows one page of a lesson, records the tries, and has the stage show the scene."""

    turned = Signal(int)  # carries the number of pages
    jumped = Signal(int)  # carries the index of a page
    staged = Signal()
    recalled = Signal()  # the user wants the lesson's workspace back

    def __init__(
        self,
        show_scene: Callable[[BaseScene], Workspace],
        read_course: ReadRecords,
        window: QWidget,
    ) -> None:
        super().__init__()
        self.setObjectName("lesson")
        self.setMinimumWidth(digits_wide(_MIN_WIDTH_DIGITS))
        self.stage = Stage(show_scene, window)
        self.stage.edited.connect(self._show_position)
        self.stage.confirmed.connect(self._submit_position)
        self._own: AnswerRecord | None = None
        self._record: AnswerRecord  # the user's own, or its stand-in while presenting
        self._stand_ins: dict[AnswerRecord, AnswerRecord] = {}
        self._index, self._presenting = 0, False
        self._place, self._bar = small_print(), StepBar()
        self._title = ThemedLabel(scale=1.2, bold=True)
        self._text, self._after, self._look = ProseView(), ProseView(), ThemedLabel(hue="purple")
        self._code, self._question = CodeLine(), QuestionBox()
        self.summary = SummaryPage(read_course)
        parts = self._title, self._text, self._look, self._code, self._question, self._after
        self._step = container(column(*parts, spacing=Space.MEDIUM))
        self._problem = ErrorLabel()
        page = column(self._problem, self._step, self.summary, None, spacing=Space.MEDIUM)
        page.setContentsMargins(Space.LARGE, Space.MEDIUM, Space.LARGE, 0)
        self._area = scroll_area(page)
        header = column(self._place, self._bar, spacing=Space.HAIR)
        header.setContentsMargins(Space.LARGE, 0, Space.LARGE, 0)
        self._elsewhere = ThemedLabel()
        recall = button("Return to the lesson", self.recalled.emit, "return_to_lesson")
        self._away = container(column(self._elsewhere, recall, None, margin=Space.LARGE))
        self._away.hide()
        self.setLayout(column(header, self._away, self._area, self._make_footer(), spacing=0))
        # These work in the whole window, since a task leaves the focus on a plot.
        self._page_keys = [
            QShortcut(QKeySequence(key), self, partial(self.turned.emit, pages))
            for key, pages in (("PgUp", -1), ("PgDown", 1))
        ]
        self._bar.chosen.connect(self.jumped)
        self.summary.revisited.connect(self.jumped)
        self.summary.restarted.connect(self.start_again)
        self._question.entered.connect(self._submit)
        self._question.placed.connect(self._submit_position)
        self._question.given_up.connect(self.give_up)
        self._question.hinted.connect(self._take_focus)

    def _make_footer(self) -> QWidget:
        self._back = button("Back", lambda: self.turned.emit(-1), "lesson_back")
        self._next = button("Next", lambda: self.turned.emit(1), "lesson_next", "primary")
        self._next.setAutoDefault(True)
        self._tally = named(small_print(), "lesson_tally")
        self._tally.setAlignment(Qt.AlignmentFlag.AlignCenter)
        parts = self._back, self._tally, self._next
        margin = Space.LARGE, Space.MEDIUM, Space.LARGE, Space.LARGE
        return container(row(*parts, margin=margin, spacing=Space.MEDIUM, growing=[self._tally]))

    def sizeHint(self) -> QSize:
        return QSize(digits_wide(SIDE_DIGITS), 500)

    def present(self, presenting: bool) -> None:
        """Enter or leave a presentation, which starts with no answers and saves none.

        While presenting, the page keys are the presenter's and the focus stays on the plots.
        """
        if presenting == self._presenting:
            return
        self._presenting, self._stand_ins = presenting, {}
        for each in self._page_keys:
            each.setEnabled(not presenting)
        if self._own and self.stage.workspace:
            before = self._answer
            self._use(self._own)
            if self._answer != before:  # otherwise the scene stays as the user has set it
                self._set_stage()
            self._refresh()

    def show_elsewhere(self, tab: str) -> None:
        """Say which tab the lesson is waiting in, or with "" show the page again."""
        self._elsewhere.setText(f"This lesson is waiting for you in the {tab} tab.")
        self._away.setVisible(bool(tab))
        self._area.setVisible(not tab)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self._question.choose(event.text()):
            super().keyPressEvent(event)

    def _use(self, own: AnswerRecord) -> None:
        self._own = self._record = own
        if self._presenting:
            self._record = self._stand_ins.setdefault(own, own.unsaved_blank())
        self._record.reload()
        self.summary.show_record(self._record, self._presenting)

    def show_page(self, record: AnswerRecord, index: int, has_before: bool, next_text: str) -> None:
        """Show a step or, past the last, the summary. An empty `next_text` disables Next."""
        self._index = index
        self._use(record)
        steps = record.lesson.steps
        where = f"{index + 1} of {len(steps)}" if index < len(steps) else "Summary"
        self._place.setText(f"{record.lesson.title} · {where}")
        self._step.setVisible(index < len(steps))
        self.summary.setVisible(index == len(steps))
        self._back.setEnabled(has_before)
        self._next.setText(next_text or "Next")
        self._next.setEnabled(bool(next_text))
        if index < len(steps):
            self._show_step(steps[index])
        self._set_stage()
        self._refresh()
        self._area.verticalScrollBar().setValue(0)
        self._take_focus()

    @property
    def asking(self) -> bool:
        """Whether this page has a question that is still open."""
        has_question = self._own is not None and self._index in self._own.answers
        return has_question and not self._answer.settled

    def give_up(self) -> None:
        if self.asking:
            self._record.give_up(self._index)
            self._show_settled()

    def start_again(self) -> None:
        before = self._record.answers
        self._record.reload()
        if self._record.answers != before:  # another window has saved some
            self.jumped.emit(self._index)
        if count := self._record.attempted:
            answers = "answer" if count == 1 else f"{count} answers"
            question = f"Clear your {answers} to this lesson? This cannot be undone."
            confirm(self.window(), question, "Clear and start again", self._clear)
        else:
            self.jumped.emit(0)

    def _clear(self) -> None:
        self._record.start_again()
        self.jumped.emit(0)

    @property
    def _current_step(self) -> Step:
        """The step on this page. For the summary it is the last step, whose scene stays."""
        steps = self._record.lesson.steps
        return steps[min(self._index, len(steps) - 1)]

    @property
    def _answer(self) -> StudentAnswer:
        return self._record.answers.get(
            min(self._index, len(self._record.lesson.steps) - 1), StudentAnswer()
        )

    def _show_step(self, step: Step) -> None:
        if step.text_only:  # the middle of the window shows it
            step = step._replace(text="", look="", code="")
        self._title.setText(step.title)
        self._text.show_text(step.text)
        landmark = LANDMARKS.get(step.look) or "the outlined plot"
        self._look.show_text(step.look and f"▣ Look at {landmark}.")
        self._code.show_text(step.code)
        self._question.setVisible(step.question is not None)

    def _set_stage(self) -> None:
        step, answer = self._current_step, self._answer
        scene, task = step.scene, step.question if isinstance(step.question, DragTask) else None
        if answer.settled and step.then:
            scene = step.then
        elif task and (answer.tries or answer.shown):
            scene = task.scene_at(repr(task.targets[-1]) if answer.shown else answer.tries[-1])
        unsettled = step.question is not None and not answer.settled
        on_step = not self._step.isHidden()
        self.stage.set(scene, step.hidden_parts(unsettled), step.look if on_step else "")
        self.stage.open_panel(step.panel if on_step and not unsettled else "")
        self.staged.emit()

    def _refresh(self, latest: str | None = None) -> None:
        record, step = self._record, self._current_step
        if step.question:
            self._question.ask(step.question, self._answer, latest)
            self._show_position()
        self._after.show_text("" if self.asking or step.text_only else step.after)
        self._look.setVisible(bool(step.look) and not self._answer.settled)
        tally = f"{record.right_at_first_try} of {record.attempted} at first try"
        self._tally.setText(tally if record.attempted and not self._step.isHidden() else "")
        self._problem.show_text(record.problem)
        steps = range(record.lesson.page_count)
        self._bar.show_steps(
            [record.answers.get(k, StudentAnswer()).outcome for k in steps], self._index
        )

    def _take_focus(self) -> None:
        if self._presenting and self.stage.workspace:
            self.stage.workspace.plots.setFocus()
        elif self.asking and isinstance(task := self._current_step.question, DragTask):
            self.stage.focus_handle(task.handle)
        elif self.asking:
            self._question.take_focus()
        else:
            (self._next if self._next.isEnabled() else self._back).setFocus()

    def _show_position(self) -> None:
        if isinstance(task := self._current_step.question, DragTask) and self.stage.workspace:
            self._question.show_position(task.entry_in(self.stage.workspace.store.scene))

    def _submit_position(self) -> None:
        task, workspace = self._current_step.question, self.stage.workspace
        assert isinstance(task, DragTask) and workspace is not None
        if task.matches_scene(workspace.store.scene):
            self._submit(task.entry_in(workspace.store.scene))
        else:
            self._set_stage()
            moved = f"Only {task.handle.name} may move here, so the rest has been put back."
            self._question.refuse("The scene had changed.", moved)
            self._take_focus()

    def _submit(self, entry: str) -> None:
        if not self.asking:
            return
        try:
            self._record.submit(self._index, entry)
        except InputError as error:
            headline = "Not understood." if entry.strip() else "No answer yet."
            self._question.refuse(headline, str(error))
        else:
            if not self.asking:  # it was right, or another window has settled the question
                self._show_settled()
                return
            self._refresh(entry)
            if self._presenting or isinstance(self._current_step.question, DragTask):
                self._take_focus()
        scroll_to(self._question.reply)

    def _show_settled(self) -> None:
        self._set_stage()
        self._refresh()
        self._take_focus()
        scroll_to(self._after if self._after.text() else self._question.reply)
