"""The lesson panel, which shows one page: a step with its question, or the summary."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from scoreviz.core.errors import InputError
from scoreviz.core.files import replacing
from scoreviz.core.scene import BaseScene
from scoreviz.gui.dialogs.common import ask_for_file, confirm, settings
from scoreviz.gui.lessons.outcomes import OutcomeButton, StepBar
from scoreviz.gui.lessons.prose_view import ProseView
from scoreviz.gui.lessons.question_box import QuestionBox
from scoreviz.gui.lessons.stage import Stage
from scoreviz.gui.widgets.basic import (
    SIDE_DIGITS,
    TextField,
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
from scoreviz.lessons.answers import AnswerRecord, StudentAnswer, summary_csv, tally_sentences
from scoreviz.lessons.lesson import LANDMARKS, Step
from scoreviz.lessons.tasks import DragTask
from scoreviz.plotting.style import Space, Type

_MAX_NAME_LENGTH = 100
_MIN_WIDTH_DIGITS = 35  # enough for the tally to fit between Back and Next


class SummaryPage(QWidget):
    """A lesson's last page, with the outcome of each question and the CSV to hand in."""

    revisited = Signal(int)  # a step's index
    restarted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("lesson_summary")
        self._record: AnswerRecord
        self._score = ThemedLabel(scale=Type.LEAD, bold=True)
        self._rest, self._saved = ThemedLabel(hue="muted"), ThemedLabel(hue="green")
        self._rows: list[OutcomeButton] = []
        self._list = column(spacing=0)
        self._name = TextField(placeholderText="Your name", maxLength=_MAX_NAME_LENGTH)
        named(self._name, "student_name", "Your name").setText(str(settings().value("student", "")))
        self._name.returnPressed.connect(self._ask_to_save)
        self._error = ErrorLabel()
        save = button("Save as CSV…", self._ask_to_save, "save_summary")
        again = button("Start again…", self.restarted.emit, "start_again", "quiet")
        again.setToolTip("Clear this lesson's answers. The CSV then counts one more attempt.")
        score, buttons = column(self._score, self._rest, spacing=Space.HAIR), row(save, None, again)
        parts = score, self._list, self._name, buttons, self._error, self._saved
        self.setLayout(column(*parts, spacing=Space.MEDIUM))

    def show_record(self, record: AnswerRecord) -> None:
        self._record = record
        score, rest = tally_sentences(record)
        self._score.setText(score)
        self._rest.show_text(rest)
        self._error.show_text("")
        self._saved.show_text("")
        for index in range(len(self._rows), len(record.answers)):
            self._rows.append(OutcomeButton(partial(self._revisit, index), f"summary_{index}"))
            self._list.addWidget(self._rows[-1])
        for index, each in enumerate(self._rows):
            each.setVisible(index < len(record.answers))
        for each, (index, answer) in zip(self._rows, record.answers.items(), strict=False):
            each.show_text(record.lesson.steps[index].title, answer.outcome)
            each.setToolTip(f"Step {index + 1}: {answer.outcome}")

    def _revisit(self, row_index: int) -> None:
        self.revisited.emit(list(self._record.answers)[row_index])

    def _ask_to_save(self) -> None:
        if not (name := self._name.text().strip()):
            self._error.show_text("Type your name first, so that the file says whose it is.")
            self._name.setFocus()
            return
        self._error.show_text("")
        settings().setValue("student", name)
        words = "".join(c if c.isalnum() else " " for c in f"{name} {self._record.lesson.title}")
        suggested = f"{'-'.join(words.split())[:_MAX_NAME_LENGTH]}.csv"
        save = partial(self._save, self._record, name)
        ask_for_file(self.window(), "Save the summary", "CSV (*.csv)", save, suggested)

    def _save(self, record: AnswerRecord, name: str, path: Path) -> None:
        record.reload()
        self.show_record(record)
        try:
            with replacing(path) as stream:
                stream.write(summary_csv(record, name, datetime.now().astimezone()))
        except InputError as error:
            self._error.show_text(str(error))
        else:
            self._saved.show_text(f"Saved {path.name}")


class LessonPanel(QWidget):
    """Shows one page of a lesson, records the tries, and has the stage show the scene."""

    turned = Signal(int)  # carries the number of pages
    jumped = Signal(int)  # carries the index of a page
    staged = Signal()

    def __init__(self, show_scene: Callable[[BaseScene], Workspace], window: QWidget) -> None:
        super().__init__()
        self.setObjectName("lesson")
        self.setMinimumWidth(digits_wide(_MIN_WIDTH_DIGITS))
        self.stage = Stage(show_scene, window)
        self.stage.edited.connect(self._show_position)
        self._record: AnswerRecord
        self._index, self._presenting = 0, False
        self._place, self._bar = small_print(), StepBar()
        self._title = ThemedLabel(scale=1.2, bold=True)
        self._text, self._after, self._look = ProseView(), ProseView(), ThemedLabel(hue="purple")
        self._code, self._question, self._summary = CodeLine(), QuestionBox(), SummaryPage()
        parts = self._title, self._text, self._look, self._code, self._question, self._after
        self._step = container(column(*parts, spacing=Space.MEDIUM))
        self._problem = ErrorLabel()
        page = column(self._problem, self._step, self._summary, None, spacing=Space.MEDIUM)
        page.setContentsMargins(Space.LARGE, Space.MEDIUM, Space.LARGE, 0)
        self._area = scroll_area(page)
        header = column(self._place, self._bar, spacing=Space.HAIR)
        header.setContentsMargins(Space.LARGE, 0, Space.LARGE, 0)
        self.setLayout(column(header, self._area, self._make_footer(), spacing=0))
        # These work in the whole window, since a task leaves the focus on a plot.
        self._page_keys = [
            QShortcut(QKeySequence(key), self, partial(self.turned.emit, pages))
            for key, pages in (("PgUp", -1), ("PgDown", 1))
        ]
        self._bar.chosen.connect(self.jumped)
        self._summary.revisited.connect(self.jumped)
        self._summary.restarted.connect(self.start_again)
        self._question.entered.connect(self._submit)
        self._question.placed.connect(self._submit_position)
        self._question.given_up.connect(self.give_up)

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
        """While presenting, leave the page keys to the presenter and the focus on the plots."""
        self._presenting = presenting
        for each in self._page_keys:
            each.setEnabled(not presenting)

    def show_page(self, record: AnswerRecord, index: int, has_before: bool, next_text: str) -> None:
        """Show a step or, past the last, the summary. An empty `next_text` disables Next."""
        self._record, self._index = record, index
        record.reload()
        steps = record.lesson.steps
        where = f"{index + 1} of {len(steps)}" if index < len(steps) else "Summary"
        self._place.setText(f"{record.lesson.title} · {where}")
        self._step.setVisible(index < len(steps))
        self._summary.setVisible(index == len(steps))
        self._back.setEnabled(has_before)
        self._next.setText(next_text or "Next")
        self._next.setEnabled(bool(next_text))
        if index < len(steps):
            self._show_step(steps[index])
        else:
            self._summary.show_record(record)
        self._set_stage()
        self._refresh()
        self._area.verticalScrollBar().setValue(0)
        self._take_focus()

    @property
    def asking(self) -> bool:
        """Whether this page has a question that is still open."""
        return self._index in self._record.answers and not self._answer.settled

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
        look = step.look if self._step.isVisibleTo(self) else ""
        self.stage.set(scene, step.hidden_parts(unsettled), look)
        self.staged.emit()

    def _refresh(self, latest: str | None = None) -> None:
        record, step = self._record, self._current_step
        if step.question:
            self._question.ask(step.question, self._answer, latest)
            self._show_position()
        self._after.show_text("" if self.asking else step.after)
        self._look.setVisible(bool(step.look) and not self._answer.settled)
        tally = f"{record.right_at_first_try} of {record.attempted} at first try"
        self._tally.setText(tally if record.attempted and self._step.isVisibleTo(self) else "")
        self._problem.show_text(record.problem)
        steps = range(record.lesson.page_count)
        self._bar.show_steps(
            [record.answers.get(k, StudentAnswer()).outcome for k in steps], self._index
        )

    def _take_focus(self) -> None:
        if self._presenting and self.stage.workspace:
            self.stage.workspace.plots.setFocus()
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
            if self._presenting:
                self._take_focus()
        scroll_to(self._question.reply)

    def _show_settled(self) -> None:
        self._set_stage()
        self._refresh()
        self._take_focus()
        scroll_to(self._after if self._after.text() else self._question.reply)
