"""A spin box that reads numbers as the command line does, in any locale, and keeps them exact."""

import math
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction

from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QValidator
from PySide6.QtWidgets import QDoubleSpinBox

from scoreviz.core.errors import InputError
from scoreviz.core.numbers import short_text
from scoreviz.gui.widgets.basic import digits_wide, is_menu_key
from scoreviz.gui.widgets.gesture import Burst


class NumberBox(QDoubleSpinBox):
    """`read` turns text into an allowed number, or raises InputError. `write` may round."""

    chosen = Signal(object, object)  # the number, and the gesture it belongs to
    refused = Signal(str)

    def __init__(
        self,
        name: str,
        read: Callable[[object], Fraction],
        low: float,
        high: float,
        step: float,
        *,
        write: Callable[[Fraction], str] = short_text,
    ) -> None:
        self._read, self._write, self._burst = read, write, Burst()
        self._shown = self._typed = Fraction(0)
        self._half_typed = False
        super().__init__()
        self.setAccessibleName(name)
        self.setDecimals(323)  # Qt rounds every value to this many
        self.setRange(low, high)
        self.setSingleStep(step)
        self.setKeyboardTracking(False)
        self.valueChanged.connect(self._announce)
        self.editingFinished.connect(self._announce)
        self.lineEdit().textEdited.connect(self._note_typing)

    def _note_typing(self) -> None:
        self._half_typed = True

    def show_number(self, number: Fraction) -> None:
        if self._half_typed and self.hasFocus():  # what is being typed is newer
            self._shown = number
        elif number != self._shown or self.value() != float(number):
            self._shown = self._typed = number
            with QSignalBlocker(self):
                self.setValue(float(number))

    def _exact(self, value: float) -> Fraction:
        return self._typed if float(self._typed) == value else Fraction(repr(value))

    def _announce(self) -> None:
        self._offer(self._exact(self.value()), None)

    def _offer(self, number: Fraction, gesture: object) -> None:
        self._half_typed = False
        try:
            if self._read(number) != self._shown:
                self.chosen.emit(number, gesture)
        except InputError as error:
            self.refused.emit(str(error))
            self.show_number(self._shown)

    def event(self, event: QEvent) -> bool:
        # Undo is the scene's too, unless a number is half typed.
        if is_menu_key(event, Qt.Key.Key_Z, Qt.Key.Key_Y) and self.text() == self._write(
            self._shown
        ):
            return False
        return super().event(event)

    def stepBy(self, steps: int) -> None:
        self.interpretText()
        step = Fraction(repr(self.singleStep()))
        start = (math.floor if steps > 0 else math.ceil)(self._shown / step)
        low, high = Fraction(repr(self.minimum())), Fraction(repr(self.maximum()))
        self._offer(min(max((start + steps) * step, low), high), self._burst.token())

    def textFromValue(self, value: float) -> str:
        return self._write(self._exact(value))

    def valueFromText(self, text: str) -> float:
        if text != self._write(self._typed):  # our own text may be rounded
            with suppress(InputError):
                self._typed = self._read(text)
        return float(self._typed)

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        try:
            self._read(text)
        except InputError:
            return QValidator.State.Intermediate, text, position
        return QValidator.State.Acceptable, text, position

    def fixup(self, text: str) -> str:
        try:
            self._read(text)
        except InputError as error:
            self.refused.emit(str(error))
        self._typed = self._shown
        return self._write(self._shown)

    def sizeHint(self) -> QSize:
        return QSize(digits_wide(9), super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()
