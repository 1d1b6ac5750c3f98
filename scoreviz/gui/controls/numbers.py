"""Controls for exact numbers: a spin box, sliders, and the row that pairs them."""

import math
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction

from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QValidator
from PySide6.QtWidgets import QAbstractSpinBox, QDoubleSpinBox, QSlider, QStyle, QWidget

from scoreviz.core.errors import InputError
from scoreviz.core.numbers import short_text
from scoreviz.gui.store import GestureTimer
from scoreviz.gui.widgets.basic import column, digits_wide, row
from scoreviz.gui.widgets.fields import is_menu_key
from scoreviz.gui.widgets.labels import ErrorLabel, ThemedLabel, reporting
from scoreviz.plotting.style import Space

_DECIMALS = 323  # Qt rounds every value to this many
_HANDLE = 16  # pixels, as the style sheet has it
_PER_DECADE = 40
_SHORT_NAME = 3  # letters: a symbol leaves room for its slider on the same line


def as_fraction(number: Fraction | float) -> Fraction:
    """Return the number as it would be typed, so that the float 0.1 is one tenth."""
    return number if isinstance(number, Fraction) else Fraction(str(number))


class NumberBox(QDoubleSpinBox):
    """A spin box that reads numbers as the command line does, in any locale, and exactly.

    `read` turns text into an allowed number, or raises InputError. `write` may round. The
    label `error` says why an entry was refused, and is for the caller to lay out.
    """

    chosen = Signal(object, object)  # the number, and the gesture it belongs to

    def __init__(
        self,
        name: str,
        read: Callable[[object], Fraction],
        low: float,
        high: float,
        step: float,
        write: Callable[[Fraction], str] = short_text,
    ) -> None:
        self._read, self._write, self._gestures = read, write, GestureTimer()
        self._shown = self._typed = Fraction(0)
        self._half_typed = False
        super().__init__(decimals=_DECIMALS, minimum=low, maximum=high, singleStep=step)
        self.error = ErrorLabel()
        self.setAccessibleName(name)
        self.setKeyboardTracking(False)
        self.valueChanged.connect(self._emit_value)
        self.editingFinished.connect(self._emit_value)
        self.lineEdit().textEdited.connect(self._note_typing)

    def _note_typing(self) -> None:
        self._half_typed = True
        self.error.hide()

    def show_number(self, number: Fraction | float) -> None:
        self.error.hide()
        number = as_fraction(number)
        if self._half_typed and self.hasFocus():  # what is being typed is newer
            self._shown = number
        elif number != self._shown or self.value() != float(number):
            self._shown = self._typed = number
            with QSignalBlocker(self):
                self.setValue(float(number))

    def _exact(self, value: float) -> Fraction:
        return self._typed if float(self._typed) == value else as_fraction(value)

    def _emit_value(self) -> None:
        self._choose(self._exact(self.value()), None)

    def _choose(self, number: Fraction, gesture: object) -> None:
        self._half_typed = False
        try:
            if self._read(number) != self._shown:
                self.chosen.emit(number, gesture)
        except InputError as error:
            self.show_number(self._shown)
            self.error.show_text(str(error))

    def event(self, event: QEvent) -> bool:
        # Undo is the scene's too, unless a number is half typed.
        ours = is_menu_key(event, Qt.Key.Key_Z, Qt.Key.Key_Y)
        return not (ours and self.text() == self._write(self._shown)) and super().event(event)

    def stepBy(self, steps: int) -> None:
        self.interpretText()
        step = as_fraction(self.singleStep())
        start = (math.floor if steps > 0 else math.ceil)(self._shown / step)
        low, high = as_fraction(self.minimum()), as_fraction(self.maximum())
        self._choose(min(max((start + steps) * step, low), high), self._gestures.token())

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
        with reporting(self.error.show_text):
            self._read(text)
        self._typed = self._shown
        return self._write(self._shown)

    def sizeHint(self) -> QSize:
        return QSize(digits_wide(9), super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()


class NumberSlider(QSlider):
    """A slider of exact numbers. A number outside its range leaves the handle at an end."""

    chosen = Signal(object, object)  # the number, and the gesture it belongs to

    def __init__(self, low: float, high: float, step: float) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._step, self._gestures, self._drag = as_fraction(step), GestureTimer(), object()
        self.setRange(self.position_of(Fraction(low)), self.position_of(Fraction(high)))
        self.setSingleStep(max(1, (self.maximum() - self.minimum()) // 100))
        self.setPageStep(max(1, (self.maximum() - self.minimum()) // 10))
        self.valueChanged.connect(self._emit_value)

    def position_of(self, number: Fraction) -> int:
        return round(number / self._step)

    def number_at(self, position: int) -> Fraction:
        return position * self._step

    def reach_to(self, number: Fraction) -> None:
        """Widen the range, if it does not hold this number."""
        place = self.position_of(number)
        if not self.minimum() <= place <= self.maximum():
            with QSignalBlocker(self):
                self.setRange(min(self.minimum(), 2 * place), max(self.maximum(), 2 * place))

    def show_number(self, number: Fraction | float) -> None:
        number = as_fraction(number)
        if number == self.number_at(self.value()):  # neighbouring positions may round alike
            return
        with QSignalBlocker(self):
            self.setValue(min(max(self.position_of(number), self.minimum()), self.maximum()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Move the handle to the pointer, where Qt would take a page step toward it."""
        self._drag, span = object(), (self.minimum(), self.maximum())
        x, length = round(event.position().x()) - _HANDLE // 2, self.width() - _HANDLE
        handle = QStyle.sliderPositionFromValue(*span, self.value(), length)
        if event.button() == Qt.MouseButton.LeftButton and abs(x - handle) > _HANDLE / 2:
            self.setSliderDown(True)
            self.setValue(QStyle.sliderValueFromPosition(*span, x, length))
        super().mousePressEvent(event)

    def _emit_value(self, position: int) -> None:
        gesture = self._drag if self.isSliderDown() else self._gestures.token()
        self.chosen.emit(self.number_at(position), gesture)


class RatioSlider(NumberSlider):
    """A slider on a logarithmic scale, which gives two significant digits."""

    def __init__(self, low: float, high: float) -> None:
        super().__init__(low, high, 1)

    def position_of(self, number: Fraction) -> int:
        return round(_PER_DECADE * math.log10(number)) if number > 0 else self.minimum()

    def number_at(self, position: int) -> Fraction:
        return Fraction(f"{10 ** (position / _PER_DECADE):.2g}")


class NumberRow(QWidget):
    """A number under a title: a box to type it in, a slider, and what is wrong with an entry."""

    chosen = Signal(object, object)
    usual = Fraction(0)  # to show while the number is not in use

    def __init__(self, title: str, box: NumberBox, slider: NumberSlider, name: str = "") -> None:
        super().__init__()
        self.box, self.slider = box, slider
        self.label = label = ThemedLabel(title, "muted", wrap=False)
        self.set_name(name)
        box.setProperty("kind", "compact")
        box.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        box.setAlignment(Qt.AlignmentFlag.AlignRight)
        box.setFixedWidth(digits_wide(8))
        slider.setAccessibleName(f"{box.accessibleName()} slider")
        for control in (box, slider):
            control.chosen.connect(self.chosen)
        if len(title) <= _SHORT_NAME:
            self.setLayout(column(row(label, slider, box, spacing=Space.MEDIUM), box.error))
        else:
            self.setLayout(column(row(label, None, box), slider, box.error, spacing=0))

    def set_name(self, name: str) -> None:
        """Set the name by which scripts find the box. The slider's ends in _slider."""
        self.box.setObjectName(name)
        self.slider.setObjectName(name and f"{name}_slider")

    def show_number(self, number: Fraction | float) -> None:
        self.box.show_number(number)
        self.slider.show_number(number)
