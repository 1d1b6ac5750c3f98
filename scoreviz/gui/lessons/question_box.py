"""Asks one question, and replies to each try. The record, not this, knows how things stand."""

from functools import partial

from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from scoreviz.gui.lessons.marked_button import MarkedButton
from scoreviz.gui.lessons.outcomes import paint_card
from scoreviz.gui.lessons.prose_view import ProseView
from scoreviz.gui.widgets.basic import TextField, button, column, holder, restyle, row
from scoreviz.gui.widgets.labels import ThemedLabel
from scoreviz.lessons.questions import ChoiceQuestion, NumberQuestion, Question, Reply
from scoreviz.lessons.record import Outcome, Work
from scoreviz.lessons.tasks import Task
from scoreviz.lessons.typed_answer import LONGEST
from scoreviz.plotting.style import Space

_LETTERS = "ABCDEFGH"
_Key = Qt.Key
_IDLE_KEYS = (_Key.Key_Left, _Key.Key_Right, _Key.Key_Home, _Key.Key_End, _Key.Key_Space)


class _AnswerField(TextField):
    """While it is empty, it leaves to the presenter the keys that would do nothing in it."""

    def event(self, event: QEvent) -> bool:
        asked = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride
        idle = isinstance(event, QKeyEvent) and event.key() in _IDLE_KEYS and not self.text()
        return not (asked and idle) and super().event(event)


class ReplyCard(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._hue, self._headline = "blue", ThemedLabel()
        restyle(self._headline, bold=True)
        self._lines = ProseView(), ProseView()
        self.setLayout(column(self._headline, *self._lines, spacing=Space.HAIR))
        self.setContentsMargins(12, Space.MEDIUM, 12, Space.MEDIUM)

    def say(self, hue: str, headline: str, first: str = "", second: str = "") -> None:
        self._hue = hue
        self._headline.set_hue(hue)
        self._headline.setText(headline)
        for view, line in zip(self._lines, (first, second), strict=True):
            view.say(line)
        self.show()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_card(painter, QRectF(self.rect()), self._hue)


class QuestionBox(QWidget):
    entered = Signal(str)
    placed = Signal()  # the handle of a task is where the student wants it
    given_up = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._prompt = ProseView(bold=True)
        self.field = _AnswerField(maxLength=LONGEST)
        self.field.setObjectName("answer")
        self.field.setAccessibleName("Your answer")
        self.field.returnPressed.connect(self._check)
        self._place = ThemedLabel(hue="purple")
        self._place.setObjectName("task_place")
        self._checker = button("Check", self._check, "check_answer")
        self._checker.setAutoDefault(True)
        entry = row(self.field, self._place, self._checker, spacing=Space.MEDIUM)
        entry.setStretch(1, 1)
        self._entry = holder(entry)
        self._choices = [
            MarkedButton(partial(self.entered.emit, str(index)), f"choice_{index}", letter)
            for index, letter in enumerate(_LETTERS)
        ]
        self.reply = ReplyCard()
        self._give_up = button("Show the answer", self.given_up.emit, "show_answer", "quiet")
        answers = column(self._entry, *self._choices)
        parts = self._prompt, answers, self.reply, row(self._give_up, None)
        self.setLayout(column(*parts, spacing=Space.MEDIUM))
        self._question: Question | None = None
        self._refused = False

    def ask(self, question: Question, work: Work, latest: str | None = None) -> None:
        """Show how a question stands, with the reply to `latest` or else to the last try."""
        self._question, self._refused = question, False
        latest = latest or next(reversed(work.tries), None)
        self._prompt.say(question.prompt)
        self._show_entry(question, work, latest)
        self._show_choices(question, work)
        self._give_up.setVisible(not work.settled)
        self.reply.hide()
        if work.shown:
            self._tell_solution(question, right=False)
        elif work.right:
            self._tell_solution(question, right=True)
        elif latest:
            self._tell_wrong(question, question.check(latest), len(work.tries))

    def take_focus(self) -> None:
        ways = (self.field, self._checker, self._choices[0])
        next(each for each in ways if each.isVisibleTo(self)).setFocus()

    def show_place(self, entry: str) -> None:
        """Where a task's handle is now."""
        if isinstance(task := self._question, Task):
            self._place.setText(f"Now at {task.worded(entry)}" if entry else task.handle.how)
            if entry and self._refused:  # the reason, such as that nothing has moved, is past
                self.reply.hide()

    def refuse(self, headline: str, reason: str) -> None:
        self._refused = True
        self.reply.say("blue", headline, reason, "That did not count as a try.")

    def _show_entry(self, question: Question, work: Work, latest: str | None) -> None:
        typed = isinstance(question, NumberQuestion)
        self._entry.setVisible(not isinstance(question, ChoiceQuestion) and not work.settled)
        self.field.setVisible(typed)
        self._place.setVisible(not typed)
        self.field.setText((latest or "") if typed else "")
        self.field.selectAll()
        if isinstance(question, NumberQuestion):
            within = question.tolerance and f"to within {question.tolerance:.2g}"
            self.field.setPlaceholderText(within or "1.234, log(5)/3 or none")

    def _show_choices(self, question: Question, work: Work) -> None:
        choices = question.choices if isinstance(question, ChoiceQuestion) else ()
        for index, each in enumerate(self._choices):
            tried, right = (
                str(index) in work.tries,
                index < len(choices) and choices[index].reply.right,
            )
            # Once it is settled, the choices that played no part make room for the explanation.
            each.setVisible(index < len(choices) and (tried or right or not work.settled))
            each.setEnabled(not work.settled)
            outcome: Outcome | None = "not right yet" if tried else None
            if right and work.settled:
                outcome = "answer shown" if work.shown else "right at first try"
            each.say(choices[index].text if index < len(choices) else "", outcome)

    def _tell_solution(self, question: Question, *, right: bool) -> None:
        hue = "green" if right else "blue"
        if isinstance(question, ChoiceQuestion):
            reason = question.choices[question.right_index].reply.message
            self.reply.say(hue, "Right." if right else "That is the answer.", reason)
        elif isinstance(question, NumberQuestion) and question.value is None:
            self.reply.say(hue, "Right. There is none." if right else "There is none.")
        else:
            opening = "Right. It is" if right else "The answer is"
            self.reply.say(hue, f"{opening} {question.solution}.")

    def _tell_wrong(self, question: Question, reply: Reply, tries: int) -> None:
        hint = question.hints[min(tries, len(question.hints)) - 1] if question.hints else ""
        self.reply.say("orange", "Not yet. Try again.", reply.message, hint)

    def _check(self) -> None:
        if isinstance(self._question, Task):
            self.placed.emit()
        else:
            self.entered.emit(self.field.text())
