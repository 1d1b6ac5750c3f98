"""Sliders of exact numbers, and the row that pairs one with a box."""

import math
from fractions import Fraction

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QAbstractSpinBox, QSlider, QStyle, QWidget

from scoreviz.gui.widgets.basic import column, digits_wide, row
from scoreviz.gui.widgets.gesture import Burst
from scoreviz.gui.widgets.inputs.number_box import NumberBox
from scoreviz.gui.widgets.labels import ErrorLabel, ThemedLabel
from scoreviz.plotting.style import Space

_HANDLE = 16  # pixels, as the style sheet has it
_PER_DECADE = 40
_SHORT_NAME = 3  # letters: a symbol leaves room for its slider on the same line


class NumberSlider(QSlider):
    """A number outside its range leaves the handle at an end."""

    chosen = Signal(object, object)  # the number, and the gesture it belongs to

    def __init__(self, low: float, high: float, step: float) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._step, self._burst, self._drag = Fraction(repr(step)), Burst(), object()
        self.setRange(self.position_of(Fraction(low)), self.position_of(Fraction(high)))
        self.setSingleStep(max(1, (self.maximum() - self.minimum()) // 100))
        self.setPageStep(max(1, (self.maximum() - self.minimum()) // 10))
        self.valueChanged.connect(self._announce)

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

    def show_number(self, number: Fraction) -> None:
        if number == self.number_at(self.value()):  # neighbouring positions may round alike
            return
        with QSignalBlocker(self):
            self.setValue(min(max(self.position_of(number), self.minimum()), self.maximum()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """The handle comes to the pointer, where Qt would take a page step toward it."""
        self._drag, span = object(), (self.minimum(), self.maximum())
        x, length = round(event.position().x()) - _HANDLE // 2, self.width() - _HANDLE
        off_handle = (
            abs(x - QStyle.sliderPositionFromValue(*span, self.value(), length)) > _HANDLE / 2
        )
        if event.button() == Qt.MouseButton.LeftButton and off_handle:
            self.setSliderDown(True)
            self.setValue(QStyle.sliderValueFromPosition(*span, x, length))
        super().mousePressEvent(event)

    def _announce(self, position: int) -> None:
        gesture = self._drag if self.isSliderDown() else self._burst.token()
        self.chosen.emit(self.number_at(position), gesture)


class RatioSlider(NumberSlider):
    """Equal moves multiply by equal factors. It gives two significant digits."""

    def __init__(self, low: float, high: float) -> None:
        super().__init__(low, high, 1)

    def position_of(self, number: Fraction) -> int:
        return round(_PER_DECADE * math.log10(number)) if number > 0 else self.minimum()

    def number_at(self, position: int) -> Fraction:
        return Fraction(f"{10 ** (position / _PER_DECADE):.2g}")


class NumberRow(QWidget):
    """A named number: a box to type it in, a slider, and what is wrong with an entry."""

    chosen = Signal(object, object)

    def __init__(
        self, name: str, box: NumberBox, slider: NumberSlider, usual: Fraction = Fraction(0)
    ) -> None:
        super().__init__()
        self.box, self.slider, self.usual = box, slider, usual
        self._complaint = ErrorLabel()
        self.label = label = ThemedLabel(name, "muted")
        label.setWordWrap(False)
        box.setProperty("kind", "compact")
        box.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        box.setAlignment(Qt.AlignmentFlag.AlignRight)
        box.setFixedWidth(digits_wide(8))
        box.refused.connect(self._complaint.say)
        box.lineEdit().textEdited.connect(self._complaint.hide)
        slider.setAccessibleName(f"{box.accessibleName()} slider")
        for control in (box, slider):
            control.chosen.connect(self.chosen)
        if len(name) <= _SHORT_NAME:
            self.setLayout(column(row(label, slider, box, spacing=Space.MEDIUM), self._complaint))
        else:
            self.setLayout(column(row(label, None, box), slider, self._complaint, spacing=0))

    def show_number(self, number: Fraction) -> None:
        self._complaint.hide()
        self.box.show_number(number)
        self.slider.show_number(number)
