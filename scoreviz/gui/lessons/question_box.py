"""The widgets that ask one question and reply to each try."""

from functools import partial

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QWidget

from scoreviz.gui.lessons.outcomes import OutcomeButton
from scoreviz.gui.lessons.prose_view import ProseView
from scoreviz.gui.widgets.basic import (
    TextField,
    button,
    column,
    container,
    named,
    row,
    scroll_to,
    styled,
)
from scoreviz.gui.widgets.labels import ThemedLabel
from scoreviz.lessons.answers import Outcome, StudentAnswer
from scoreviz.lessons.questions import (
    MAX_ANSWER_LENGTH,
    ChoiceQuestion,
    NumberQuestion,
    Question,
    Reply,
)
from scoreviz.lessons.tasks import DragTask
from scoreviz.plotting.style import Space

_LETTERS = "ABCDEFGH"
_Key = Qt.Key
_IDLE_KEYS = (_Key.Key_Left, _Key.Key_Right, _Key.Key_Home, _Key.Key_End, _Key.Key_Space)


class _AnswerField(TextField):
    """A text field that, while empty, leaves the arrow keys and the like to the presenter."""

    def event(self, event: QEvent) -> bool:
        asked = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride
        idle = isinstance(event, QKeyEvent) and event.key() in _IDLE_KEYS and not self.text()
        return not (asked and idle) and super().event(event)


class ReplyCard(QFrame):
    """A tinted card with a headline and up to two lines of explanation."""

    def __init__(self) -> None:
        super().__init__()
        self._headline = ThemedLabel(bold=True)
        self._lines = ProseView(), ProseView()
        self.setLayout(column(self._headline, *self._lines, margin=10, spacing=Space.HAIR))

    def show_text(self, hue: str, headline: str, first: str = "", second: str = "") -> None:
        styled(self, kind="card", tint=hue)
        self._headline.set_hue(hue)
        self._headline.setText(headline)
        for view, line in zip(self._lines, (first, second), strict=True):
            view.show_text(line)
        self.show()


class QuestionBox(QWidget):
    """Shows a question and its answer so far. It only emits the tries, and keeps none."""

    entered = Signal(str)
    placed = Signal()  # the handle of a task is where the student wants it
    given_up = Signal()
    hinted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._prompt = ProseView(bold=True)
        self.field = named(_AnswerField(maxLength=MAX_ANSWER_LENGTH), "answer", "Your answer")
        self.field.returnPressed.connect(self._check)
        self._position = named(ThemedLabel(hue="purple"), "task_place")
        self._check_button = button("Check", self._check, "check_answer")
        self._check_button.setAutoDefault(True)
        entry = self.field, self._position, self._check_button
        self._entry = container(row(*entry, spacing=Space.MEDIUM, growing=[self._position]))
        self._choices = [
            OutcomeButton(partial(self.entered.emit, str(index)), f"choice_{index}", letter)
            for index, letter in enumerate(_LETTERS)
        ]
        self.reply = ReplyCard()
        self._give_up_button = button("Show the answer", self.given_up.emit, "show_answer", "quiet")
        self._hint = ReplyCard()
        self._hint_button = button("Hint", self._next_hint, "show_hint", "quiet")
        self._hint_button.setToolTip("A hint does not count as a try.")
        answers = column(self._entry, *self._choices)
        parts = (
            self._prompt,
            answers,
            self.reply,
            self._hint,
            row(self._hint_button, self._give_up_button, None),
        )
        self.setLayout(column(*parts, spacing=Space.MEDIUM))
        self._question: Question | None = None
        self._refused = False
        self._hints_seen = 0

    def ask(self, question: Question, answer: StudentAnswer, latest: str | None = None) -> None:
        """Show a question, with the reply to `latest` or else to the last try."""
        if latest is None:
            self._hints_seen = 0
        self._hints_seen = min(max(self._hints_seen, len(answer.tries)), len(question.hints))
        self._question, self._refused = question, False
        latest = latest or next(reversed(answer.tries), None)
        self._prompt.show_text(question.prompt)
        self._show_entry(question, answer, latest)
        self._show_choices(question, answer)
        self._give_up_button.setVisible(not answer.settled)
        self._hint_button.setVisible(self._hints_seen < len(question.hints) and not answer.settled)
        self.reply.hide()
        self._hint.hide()
        if answer.shown:
            self._show_solution(question, right=False)
        elif answer.right:
            self._show_solution(question, right=True)
        elif latest:
            self._show_wrong_try(question, question.check(latest))

    def choose(self, letter: str) -> bool:
        """Pick the choice with this letter, and return whether one is on offer."""
        chosen = dict(zip(_LETTERS, self._choices, strict=True)).get(letter.upper())
        if not (chosen and chosen.isVisible() and chosen.isEnabled()):
            return False
        chosen.click()
        return True

    def _next_hint(self) -> None:
        assert self._question is not None
        hints = self._question.hints
        self._hint.show_text("blue", "Hint", hints[self._hints_seen])
        self._hints_seen += 1
        self._hint_button.setVisible(self._hints_seen < len(hints))
        self.hinted.emit()
        scroll_to(self._hint)

    def take_focus(self) -> None:
        (self.field if self.field.isVisibleTo(self) else self._choices[0]).setFocus()

    def show_position(self, entry: str) -> None:
        """Show where a task's handle is now."""
        if isinstance(task := self._question, DragTask):
            self._position.setText(
                f"Now at {task.describe(entry)}" if entry else task.handle.instruction
            )
            if entry and self._refused:  # its reason, such as that nothing had moved, has gone
                self.reply.hide()

    def refuse(self, headline: str, reason: str) -> None:
        """Say why an entry did not count as a try."""
        self._refused = True
        self.reply.show_text("blue", headline, reason, "That did not count as a try.")

    def _show_entry(self, question: Question, answer: StudentAnswer, latest: str | None) -> None:
        typed = isinstance(question, NumberQuestion)
        self._entry.setVisible(not isinstance(question, ChoiceQuestion) and not answer.settled)
        self.field.setVisible(typed)
        self._position.setVisible(not typed)
        self.field.setText((latest or "") if typed else "")
        self.field.selectAll()
        if isinstance(question, NumberQuestion):
            within = question.tolerance and f"to within {question.tolerance:.2g}"
            self.field.setPlaceholderText(within or "A number, a formula or none")

    def _show_choices(self, question: Question, answer: StudentAnswer) -> None:
        choices = question.choices if isinstance(question, ChoiceQuestion) else ()
        for index, each in enumerate(self._choices):
            tried = str(index) in answer.tries
            right = index < len(choices) and choices[index].reply.right
            # Once it is settled, the choices that played no part make room for the explanation.
            each.setVisible(index < len(choices) and (tried or right or not answer.settled))
            each.setEnabled(not answer.settled)
            outcome: Outcome | None = "not right yet" if tried else None
            if right and answer.settled:
                outcome = "answer shown" if answer.shown else "right at first try"
            each.show_text(choices[index].text if index < len(choices) else "", outcome)

    def _show_solution(self, question: Question, *, right: bool) -> None:
        hue = "green" if right else "blue"
        if isinstance(question, ChoiceQuestion):
            reason = question.choices[question.right_index].reply.message
            self.reply.show_text(hue, "Right." if right else "That is the answer.", reason)
        elif isinstance(question, NumberQuestion) and question.value is None:
            self.reply.show_text(hue, "Right. There is none." if right else "There is none.")
        else:
            opening = "Right. It is" if right else "The answer is"
            self.reply.show_text(hue, f"{opening} {question.solution}.")

    def _show_wrong_try(self, question: Question, reply: Reply) -> None:
        hint = question.hints[self._hints_seen - 1] if question.hints else ""
        self.reply.show_text("orange", "Not yet. Try again.", reply.message, hint)

    def _check(self) -> None:
        if isinstance(self._question, DragTask):
            self.placed.emit()
        else:
            self.entered.emit(self.field.text())
