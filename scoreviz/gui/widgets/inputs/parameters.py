"""A slider for each free parameter of a typed loss."""

from fractions import Fraction
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from scoreviz.core.numbers import parse_between
from scoreviz.gui.widgets.basic import column
from scoreviz.gui.widgets.inputs.number_box import NumberBox
from scoreviz.gui.widgets.inputs.sliders import NumberRow, NumberSlider
from scoreviz.model.formula.reading.vocabulary import symbol
from scoreviz.model.loss_choice import Formula, read_formula

_USUAL_REACH, _STEP = 5, 0.01
_LARGEST = 1e6


class ParameterSliders(QWidget):
    chosen = Signal(object, object)  # the Formula, and the gesture it belongs to

    def __init__(self, name: str) -> None:
        super().__init__()
        self._name = name
        self._formula: Formula | None = None
        self._rows: dict[str, NumberRow] = {}
        self._column = column()
        self.setLayout(self._column)
        self.hide()

    def show_formula(self, formula: Formula | None) -> None:
        self._formula = formula
        values = read_formula(formula).parameters if formula else {}
        for key in self._rows.keys() - values.keys():
            gone = self._rows.pop(key)
            gone.hide()
            gone.deleteLater()
        for key, value in values.items():
            row = self._rows.get(key) or self._add_row(key)
            row.slider.reach_to(value)
            row.show_number(value)
        self.setVisible(bool(values))

    def _add_row(self, key: str) -> NumberRow:
        def read(value: object) -> Fraction:
            return parse_between(value, key, -_LARGEST, _LARGEST)

        box = NumberBox(f"Parameter {key}", read, -_LARGEST, _LARGEST, 10 * _STEP)
        box.setObjectName(f"{self._name}_{key}")
        row = self._rows[key] = NumberRow(
            symbol(key), box, NumberSlider(_STEP, _USUAL_REACH, _STEP)
        )
        row.slider.setObjectName(f"{self._name}_{key}_slider")
        row.chosen.connect(partial(self._set, key))
        self._column.addWidget(row)
        return row

    def _set(self, key: str, value: Fraction, gesture: object) -> None:
        if self._formula:
            self.chosen.emit(self._formula.with_setting(key, value), gesture)
