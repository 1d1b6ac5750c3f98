"""The widgets that ask one question, record each try and reply to it."""

from functools import partial
from string import ascii_uppercase

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from scoreviz.core.errors import InputError
from scoreviz.core.scene import BaseScene
from scoreviz.gui.lessons.course import Course
from scoreviz.gui.lessons.prose_view import ProseView
from scoreviz.gui.widgets.basic import column, container, named, row, scroll_to, styled
from scoreviz.gui.widgets.buttons import Action, Button
from scoreviz.gui.widgets.fields import TextField
from scoreviz.gui.widgets.labels import Glyph, ThemedLabel
from scoreviz.lessons.questions import MAX_ANSWER_LENGTH, NumberQuestion, Outcome, Question
from scoreviz.lessons.tasks import DragTask
from scoreviz.plotting.style import Space

OUTCOME_STYLES: dict[Outcome, tuple[str, str]] = {  # an icon and a hue
    "right at first try": ("circle-check", "green"),
    "right later": ("circle-check", "blue"),
    "answer shown": ("eye", "muted"),
    "not right yet": ("circle-x", "orange"),
    "not tried": ("circle", "muted"),
}
_ICON_SIZE = 1.15  # ems
_Key = Qt.Key
_IDLE_KEYS = (_Key.Key_Left, _Key.Key_Right, _Key.Key_Home, _Key.Key_End, _Key.Key_Space)


class OutcomeButton(Button):
    """A wide button with wrapped text, for a choice or a row of the summary.

    It shows `letter` until it has an outcome. Without a letter, it has no frame either.
    """

    def __init__(self, text: str, action: Action, name: str, letter: str = "") -> None:
        super().__init__("", action, name, "" if letter else "listed")
        self.outcome: Outcome | None = None
        self.letter, self.label, self._sign = letter, ProseView(text), Glyph(_ICON_SIZE)
        named(self, name, self.label.accessibleName())
        self._sign.show_icon("", "muted", letter)
        edge = Space.MEDIUM - Space.HAIR if letter else Space.HAIR
        margin = Space.MEDIUM, edge, Space.MEDIUM, edge
        self._row = row(self._sign, self.label, margin=margin, spacing=Space.MEDIUM)
        self.setLayout(self._row)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def show_outcome(self, outcome: Outcome) -> None:
        self.outcome, (glyph, hue) = outcome, OUTCOME_STYLES[outcome]
        self.setAccessibleDescription(outcome)
        self._sign.show_icon(glyph, hue)
        styled(self, tint=self.letter and hue)

    def sizeHint(self) -> QSize:
        return self._row.sizeHint()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (_Key.Key_Return, _Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)


class _AnswerField(TextField):
    """A text field that, while empty, leaves the arrow keys and the like to the presenter."""

    def event(self, event: QEvent) -> bool:
        asked = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride
        idle = isinstance(event, QKeyEvent) and event.key() in _IDLE_KEYS and not self.text()
        return not (asked and idle) and super().event(event)


class _ReplyCard(QFrame):
    """A tinted card with a headline and up to two lines of explanation."""

    def __init__(self) -> None:
        super().__init__()
        self.hide()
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
    """Asks the question on the course's page or, if that is settled, shows its answer."""

    tried = Signal()  # a wrong try has been recorded

    def __init__(self, course: Course, question: Question) -> None:
        super().__init__()
        self._course, self._question = course, question
        self._hints_seen, self._refused = 0, False
        self._choices = [
            OutcomeButton(text, partial(self._submit, str(k)), f"choice_{k}", ascii_uppercase[k])
            for k, (text, _) in enumerate(question.choices)
        ]
        self._field = _AnswerField("answer", "Your answer", maxLength=MAX_ANSWER_LENGTH)
        self._field.returnPressed.connect(self.check)
        self._position = named(ThemedLabel(hue="purple"), "task_place")
        check = Button("Check", self.check, "check_answer", autoDefault=True)
        fields = self._field, self._position, check
        entry = container(row(*fields, spacing=Space.MEDIUM, growing=[self._position]))
        self.reply, self._hint = _ReplyCard(), _ReplyCard()
        self._hint_button = Button("Hint", self._next_hint, "show_hint", "quiet")
        self._hint_button.setToolTip("A hint does not count as a try.")
        give_up = Button("Show the answer", course.give_up, "show_answer", "quiet")
        helps = container(row(self._hint_button, give_up, None))
        prompt, answers = ProseView(question.prompt, bold=True), column(entry, *self._choices)
        self.setLayout(column(prompt, answers, self.reply, self._hint, helps, spacing=Space.MEDIUM))
        entry.setVisible(course.asking and not self._choices)
        helps.setVisible(course.asking)
        if isinstance(question, NumberQuestion):
            self._field.setPlaceholderText(question.precision or "A number, a formula or none")
            self._position.hide()
        else:
            self._field.hide()
        if course.asking:
            self._show_tries(next(reversed(course.record[course.index].tries), ""))
        else:
            self._show_solution()

    def _show_tries(self, latest: str) -> None:
        """Mark the wrong choices, and reply to the latest try with the next hint."""
        tries, hints = self._course.record[self._course.index].tries, self._question.hints
        self._refused, self._hints_seen = False, min(max(self._hints_seen, len(tries)), len(hints))
        self._hint.hide()
        self._hint_button.setVisible(self._hints_seen < len(hints))
        self._field.setText(latest)
        self._field.selectAll()
        for entry in tries if self._choices else ():
            self._choices[int(entry)].show_outcome("not right yet")
        if latest:
            reply, hint = self._question.check(latest), hints[self._hints_seen - 1] if hints else ""
            self.reply.show_text("orange", "Not yet. Try again.", reply.message, hint)

    def _show_solution(self) -> None:
        question, answer = self._question, self._course.record[self._course.index]
        for index, each in enumerate(self._choices):
            each.setEnabled(False)
            if question.choices[index].reply.right:
                each.show_outcome("answer shown" if answer.shown else "right at first try")
            elif str(index) in answer.tries:
                each.show_outcome("not right yet")
            else:  # a choice that played no part makes room for the explanation
                each.hide()
        if answer.shown:
            headline = question.statement("The answer is") or "That is the answer."
        else:
            headline = f"Right. {question.statement('It is')}".strip()
        self.reply.show_text("blue" if answer.shown else "green", headline, question.reason)

    def _next_hint(self) -> None:
        hints = self._question.hints
        self._hint.show_text("blue", "Hint", hints[self._hints_seen])
        self._hints_seen += 1
        self._hint_button.setVisible(self._hints_seen < len(hints))
        self.take_focus()
        scroll_to(self._hint)

    def take_focus(self) -> None:
        """Focus what takes the answer. While presenting, the focus stays on the plots."""
        if self._course.presenting:
            self._course.tabs.current.plots.setFocus()
        elif isinstance(self._question, DragTask):
            self._course.stage.focus_handle(self._question.handle)
        else:
            (self._choices[0] if self._choices else self._field).setFocus()

    def choose(self, letter: str) -> bool:
        """Pick the choice with this letter, and return whether one is on offer."""
        for each in self._choices:
            if each.letter == letter.upper() and each.isVisible() and each.isEnabled():
                each.click()
                return True
        return False

    def show_position(self, scene: BaseScene) -> None:
        """Show where a task's handle is in this scene."""
        if isinstance(task := self._question, DragTask):
            entry = task.entry_in(scene)
            self._position.setText(
                f"Now at {task.describe(entry)}" if entry else task.handle.instruction
            )
            if entry and self._refused:  # its reason, such as that nothing had moved, has gone
                self.reply.hide()

    def check(self) -> None:
        """Submit what is typed, or the position of a task's handle."""
        task, scene = self._question, self._course.tabs.current.store.scene
        if not isinstance(task, DragTask):
            self._submit(self._field.text())
        elif task.matches_scene(scene):
            self._submit(task.entry_in(scene))
        else:
            self._course.set_stage()
            moved = f"Only {task.handle.name} may move here, so the rest has been put back."
            self._refuse("The scene had changed.", moved)
            self.take_focus()

    def _submit(self, entry: str) -> None:
        course = self._course
        try:
            course.record.submit(course.index, entry)
        except InputError as error:
            self._refuse("Not understood." if entry.strip() else "No answer yet.", str(error))
            return
        if not course.asking:  # it was right, or another window has settled the question
            course.go_to(course.index, settled=True)
            return
        self._show_tries(entry)
        self.tried.emit()
        if course.presenting or isinstance(self._question, DragTask):
            self.take_focus()
        scroll_to(self.reply)

    def _refuse(self, headline: str, reason: str) -> None:
        self._refused = True
        self.reply.show_text("blue", headline, reason, "That did not count as a try.")
        scroll_to(self.reply)
