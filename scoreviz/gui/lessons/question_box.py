"""Asks one question, and replies to each try."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from scoreviz.core.errors import InputError
from scoreviz.gui.widgets.basic import TextField, button, column, holder, restyle, row
from scoreviz.gui.widgets.card import Card
from scoreviz.gui.widgets.words import Words
from scoreviz.report.text import prose_html
from scoreviz.teach.questions import ChoiceQuestion, NumberQuestion, Question, Reply

_LETTERS = "ABCDEFGH"


class QuestionBox(QWidget):
    tried = Signal()
    settled = Signal(bool)  # whether the first try was right

    def __init__(self) -> None:
        super().__init__()
        self._question: Question | None = None
        self._tries = 0
        self._prompt = Words(rich=True)
        restyle(self._prompt, bold=True)
        self.field = TextField(placeholderText="1.234, log(5)/3 or none")
        self.field.setObjectName("answer")
        self.field.setAccessibleName("Your answer")
        self.field.returnPressed.connect(self._check_typed)
        self._typing = holder(row(self.field, button("Check", self._check_typed, "check_answer")))
        self._choices = []
        for index, letter in enumerate(_LETTERS):
            pick, words = (
                button(letter, partial(self._pick, index), f"choice_{index}"),
                Words(rich=True),
            )
            pick.setMaximumWidth(44)
            self._choices.append((holder(row(pick, words)), pick, words))
        self._reply = Card()
        self._give_up = button("Show the answer", self._reveal, "show_answer")
        choices = [line for line, _, _ in self._choices]
        self.setLayout(
            column(self._prompt, self._typing, *choices, self._reply, row(self._give_up, None))
        )

    def ask(self, question: Question | None) -> None:
        self._question, self._tries = question, 0
        self.setVisible(question is not None)
        self._prompt.setText(prose_html(question.prompt) if question else "")
        self._reply.hide()
        self._give_up.hide()
        self.field.clear()
        self._typing.setVisible(isinstance(question, NumberQuestion))
        choices = question.choices if isinstance(question, ChoiceQuestion) else ()
        for index, (line, pick, words) in enumerate(self._choices):
            line.setVisible(index < len(choices))
            if index < len(choices):
                words.setText(prose_html(choices[index].text))
                pick.setAccessibleName(choices[index].text)
        if question:
            (self._choices[0][1] if choices else self.field).setFocus()

    def _pick(self, index: int) -> None:
        if isinstance(self._question, ChoiceQuestion):
            self._judge(self._question.choices[index].reply)

    def _check_typed(self) -> None:
        if isinstance(self._question, NumberQuestion):
            try:
                self._judge(self._question.check(self.field.text()))
            except InputError as error:  # not a try, so the answer stays hidden
                self._say("◆", "Not understood.", str(error), "info")

    def _judge(self, reply: Reply) -> None:
        assert self._question is not None
        self._tries += 1
        self._give_up.setVisible(not reply.right)
        self.tried.emit()
        if reply.right:
            number = isinstance(self._question, NumberQuestion)
            self._say(
                "✓",
                "Right.",
                f"It is {self._question.solution}." if number else reply.message,
                "ok",
            )
            self.settled.emit(self._tries == 1)
        else:
            self._say("✗", "Not yet.", reply.message, "warning")

    def _reveal(self) -> None:
        assert self._question is not None
        self._give_up.hide()
        self._say("◆", "The answer:", f"{self._question.solution}.", "info")
        self.settled.emit(False)

    def _say(self, symbol: str, headline: str, detail: str, severity: str) -> None:
        self._reply.say(symbol, headline, detail, severity)
        self._reply.show()
