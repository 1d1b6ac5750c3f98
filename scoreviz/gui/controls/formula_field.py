"""The fields for a typed loss, with their errors and the questions that they ask."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from PySide6.QtCore import QCoreApplication, QTimer, Signal
from PySide6.QtGui import QColor, QInputMethodEvent, QTextCharFormat
from PySide6.QtWidgets import QFormLayout, QWidget

from scoreviz.core.errors import InputError
from scoreviz.gui.theme import current_theme
from scoreviz.gui.widgets.basic import column, container, row
from scoreviz.gui.widgets.buttons import Action, Button, IconButton, bare_icon
from scoreviz.gui.widgets.fields import ChoiceBox, TextField
from scoreviz.gui.widgets.labels import ErrorLabel, small_print
from scoreviz.gui.worker import Worker
from scoreviz.model.formula.reading.meaning import SIGNS, ZERO_ONE, UnclearLabelsError
from scoreviz.model.formula.reading.roles import UnclearRolesError, roles_for, what_is_asked
from scoreviz.model.formula.reading.statements import one_line
from scoreviz.model.formula.reading.tokens import FormulaError, Span
from scoreviz.model.formula.reading.vocabulary import Role, symbol
from scoreviz.model.loss_choice import (
    Formula,
    negative_text,
    parse_formula,
    read_formula,
    with_negative,
)

TYPING_PAUSE_MS = 450
_MARK_OPACITY = 60  # of 255
_ANSWERS = {ZERO_ONE: ("y is 0 or 1", "_labels_01"), SIGNS: ("y is −1 or 1", "_labels_signs")}

Solver = Callable[[Formula], object]


class FormulaLine(TextField):
    """A line to type a formula in, which can underline a mistake.

    It calls `submit` on Enter, and after a pause in typing.
    """

    marked = ""

    def __init__(self, name: str, accessible_name: str, submit: Action, **properties: Any) -> None:
        super().__init__(name, accessible_name, **properties)
        self._submit, self._pause = submit, QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._pause.timeout.connect(submit)
        self.returnPressed.connect(submit)
        self.textEdited.connect(self._typing)

    def _typing(self, text: str) -> None:
        if "\n" in text:  # pasted lines, whose comments would swallow the rest
            with suppress(InputError):  # reported when the text is submitted
                self.selectAll()
                self.insert(one_line(text).replace("\n", " ").strip())
        self.mark(None)
        self._pause.start()

    def begin(self) -> None:
        """Submit the example that is here, and have it ready to be typed over."""
        self.show()
        self._submit()
        self.setFocus()
        self.selectAll()

    def settle(self) -> None:
        """Remove any underline, and stop waiting for a pause in typing."""
        self._pause.stop()
        self.mark(None)

    def mark(self, span: Span | None) -> None:
        """Underline a mistake. A selection would be overwritten by someone who is still typing."""
        text, marks = self.text(), []
        if span is None and not self.marked:
            return
        start, end = span or (0, 0)
        start = min(start, max(len(text) - 1, 0))  # what is missing at the end marks the last one
        self.marked = text[start:end]
        if self.marked:
            look, tint = QTextCharFormat(), QColor(current_theme().orange)
            look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
            look.setUnderlineColor(tint)
            tint.setAlpha(_MARK_OPACITY)
            look.setBackground(tint)
            offset = _qt_length(text[:start]) - self.cursorPosition()
            kind = QInputMethodEvent.AttributeType.TextFormat
            marks.append(QInputMethodEvent.Attribute(kind, offset, _qt_length(self.marked), look))
        # An input method's event is the one way to format a part of a line edit.
        QCoreApplication.sendEvent(self, QInputMethodEvent("", marks))


def _qt_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


class RoleBoxes(QWidget):
    """Shows the role of each name in a formula, in a list from which another can be chosen."""

    def __init__(self, name: str, choose: Callable[[str, Role], None], after: QWidget) -> None:
        super().__init__()
        self._name, self._choose = name, choose
        self._after = after  # the Tab key comes here from it
        self._boxes: dict[str, ChoiceBox] = {}
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapLongRows)

    def show_roles(self, roles: Mapping[str, str | None]) -> None:
        """Show these names. One whose role is None waits for a choice."""
        for name in self._boxes.keys() - roles.keys():
            gone = self._form.takeRow(self._boxes.pop(name))
            for widget in filter(None, (gone.labelItem.widget(), gone.fieldItem.widget())):
                widget.hide()
                widget.deleteLater()  # it may be the one whose signal led here
        for name, role in roles.items():
            (self._boxes.get(name) or self._add_box(name)).show_choice(role)

    def _add_box(self, name: str) -> ChoiceBox:
        texts = {"true_class": "true-class probability", "product": " × ".join(name)}
        titles: dict[str, str] = {role: texts.get(role, role) for role in roles_for(name)}
        box = ChoiceBox(f"{self._name}_role_{name}", f"Role of {name}", titles, "Choose…")
        box.chosen.connect(partial(self._choose, name))
        self._boxes[name] = box
        self._form.addRow(symbol(name), box)
        self.setTabOrder([self._after, *self._boxes.values()][-2], box)
        return box


class FormulaField(QWidget):
    """Takes a typed loss, and asks for the roles of its names and the values of y if unclear.

    `solve` is tried on each formula off the window's thread, and may raise InputError.
    """

    chosen = Signal(object)  # a Formula that has been solved

    def __init__(self, name: str, solve: Solver) -> None:
        super().__init__()
        self._solve = solve
        self._formula: Formula | None = None
        self._labels: str | None = None  # the user's last answer
        self._roles: dict[str, Role] = {}  # as the user has chosen them
        self._error_label = ErrorLabel()
        self._worker = Worker(self, "formula", self._error_label.show_text)
        self.field = FormulaLine(name, "Formula of the loss", self.submit, text="exp(-t/2)")
        self.field.setToolTip(
            "In the score t, as in max(0, 1 - t)^2, or with y and p, as in (y - p)^2.\n"
            "LaTeX, NumPy and PyTorch spellings will do, and so will lines such as p = sigmoid(x)."
        )
        spoken = "Formula of the loss on negatives"
        self.negative = FormulaLine(f"{name}_negative", spoken, self.submit)
        self.negative.setPlaceholderText("as in -log(1 - p)")
        for field in (self.field, self.negative):
            field.textEdited.connect(lambda: self._worker.cancel())
        offer = "Different loss on negatives"
        self.split = IconButton("plus", offer, self._add_negative, f"{name}_split", "quiet")
        join = bare_icon("x", "Use one formula", self._drop_negative, f"{name}_join")
        self._captions = small_print("On positives"), small_print("On negatives")
        self._second = container(column(self._captions[1], row(self.negative, join)))
        self._answers = {
            labels: Button(
                text, partial(self._answer, labels), name + end, "answer", checkable=True
            )
            for labels, (text, end) in _ANSWERS.items()
        }
        self._question = container(row(*self._answers.values()))
        self._role_boxes = RoleBoxes(name, self._choose_role, after=self._answers[SIGNS])
        parts = self._captions[0], self.field, self._second, self._error_label
        self.setLayout(column(*parts, self._question, self._role_boxes, row(self.split, None)))
        self._show_sides(two=False)
        self._question.hide()

    def _show_sides(self, *, two: bool) -> None:
        self._second.setVisible(two)
        self._captions[0].setVisible(two)
        self.split.setVisible(not two)

    def _add_negative(self) -> None:
        """Show the second field, holding the present loss on negatives to be typed over."""
        self._show_sides(two=True)
        if self._formula:
            self.negative.setText(negative_text(self._formula))
        self.negative.setFocus()
        self.negative.selectAll()

    def _drop_negative(self) -> None:
        self._show_sides(two=False)
        self.field.setFocus()
        self.submit()

    def _answer(self, labels: str) -> None:
        self._labels = labels
        self._show_question(labels, asking=True)
        self.submit()

    def _choose_role(self, name: str, role: Role) -> None:
        self._roles[name] = role
        self.submit(keep_roles=True)

    def _show_question(self, labels: str | None, *, asking: bool = False) -> None:
        self._question.setVisible(asking or labels is not None)
        for meant, answer in self._answers.items():
            answer.setChecked(meant == labels)

    def _drop_attempt(self) -> None:
        self._worker.cancel()
        self.field.settle()
        self.negative.settle()

    def submit(self, keep_roles: bool = False) -> None:
        """Read the fields, and have the formula solved or say what is wrong with it."""
        self._drop_attempt()
        try:
            formula = self._with_roles(keep_roles)
            self._role_boxes.show_roles(formula.names.roles)
            formula = self._completed(formula)
        except UnclearRolesError:
            self._error_label.show_text(what_is_asked(formula.names.in_doubt))
            self._show_question(None)
        except UnclearLabelsError:
            self._error_label.show_text("Which values does y take? The formula could mean either.")
            self._show_question(None, asking=True)
        except InputError as error:
            self._error_label.show_text(str(error))
            self._show_question(None)
            if isinstance(error, FormulaError):
                (self.negative if error.in_negative else self.field).mark(error.span)
        else:
            self._show_question(formula.labels)
            self._worker.start(lambda _: self._solve(formula), lambda _: self._accept(formula))

    def _with_roles(self, keep_roles: bool) -> Formula:
        """Read the fields. The chosen roles hold, unless they leave a new formula no score."""
        formula = parse_formula(self.field.text())
        if not self._second.isHidden() and self.negative.text().strip():
            formula = with_negative(formula, self.negative.text())
        answered = formula.with_roles(self._roles | dict(formula.roles))
        if keep_roles or not answered.names.lacks_score:
            formula = answered
        self._roles = dict(formula.roles)
        return formula

    def _completed(self, formula: Formula) -> Formula:
        """Return the formula with the parameters' last values, and the last answer about y."""
        kept = self._formula or formula
        if (kept.text, kept.negative) == (formula.text, formula.negative) and kept.labels:
            formula = formula.with_labels(formula.labels or self._labels)
        try:
            read_formula(formula)
        except UnclearLabelsError:
            read_formula(formula := formula.with_labels(self._labels))
        return formula.with_settings(dict(kept.settings + formula.settings))

    def _accept(self, formula: Formula) -> None:
        self._formula, self._labels = formula, formula.labels
        self._error_label.show_text("")
        self.chosen.emit(formula)

    def show_formula(self, formula: Formula | None) -> None:
        """Follow the scene. The text is left alone if that is where the formula came from."""
        self._drop_attempt()
        self._error_label.show_text("")
        self.setVisible(formula is not None)
        if formula is not None and formula != self._formula:
            self.field.show_text(formula.text)
            self.negative.show_text(formula.negative or "")
            self._labels = formula.labels
            self._show_sides(two=formula.negative is not None)
            self._show_question(formula.labels)
        if formula is not None and formula.text == self.field.text():
            self._roles = dict(formula.roles)
            self._role_boxes.show_roles(formula.names.roles)
        self._formula = formula
