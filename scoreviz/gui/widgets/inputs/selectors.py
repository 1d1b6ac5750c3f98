"""A drop-down of losses or links, with controls for the parameters of the one chosen."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QPainter
from PySide6.QtWidgets import QCheckBox, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from scoreviz.core.numbers import parse_number
from scoreviz.gui.look.theme import current_theme
from scoreviz.gui.widgets.basic import column, combo, row
from scoreviz.gui.widgets.inputs.number_box import NumberBox
from scoreviz.gui.widgets.inputs.sliders import NumberRow, NumberSlider
from scoreviz.model.losses.catalogue import Parameter
from scoreviz.model.specs import Spec

_GROUP = Qt.ItemDataRole.UserRole + 1
_Index = QModelIndex | QPersistentModelIndex


class _GroupHeadings(QStyledItemDelegate):
    """Draws a heading above each group's first item, so that every item is a real choice."""

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        line = option.fontMetrics.height() + 5
        return QSize(
            super().sizeHint(option, index).width() + 16, line * (1 + bool(index.data(_GROUP)))
        )

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        item = QStyleOptionViewItem(option)
        half = option.rect.height() // 2 if index.data(_GROUP) else 0
        if half:
            painter.save()
            font = painter.font()
            font.setWeight(QFont.Weight.DemiBold)
            painter.setFont(font)
            painter.setPen(QColor(current_theme().muted))
            above = option.rect.adjusted(5, 0, 0, -half)
            painter.drawText(above, Qt.AlignmentFlag.AlignVCenter, index.data(_GROUP))
            painter.restore()
        item.rect = option.rect.adjusted(12, half, 0, 0)
        super().paint(painter, item, index)


class Selector(QWidget):
    """`choices` are (name, title, group); `parse` checks a spec as the scene would."""

    chosen = Signal(object, object)  # the Spec, and the gesture it belongs to

    def __init__(
        self,
        name: str,
        spoken_name: str,
        choices: Iterable[tuple[str, str, str]],
        parameters: dict[str, dict[str, Parameter]],
        parse: Callable[[object], Spec],
    ) -> None:
        super().__init__()
        self._parameters, self._parse, self.spec = parameters, parse, Spec("")
        self._rows: dict[tuple[str, Parameter], NumberRow] = {}
        self._elsewhere: dict[str, NumberRow] = {}
        self._switches: dict[tuple[str, Parameter], QCheckBox] = {}
        self.box = combo(name, spoken_name)
        self._last_in_order: QWidget = self.box
        self.box.setItemDelegate(_GroupHeadings(self.box))
        self.box.setMaxVisibleItems(26)
        last_group = ""
        for key, title, group in choices:
            self.box.addItem(title, key)
            if group != last_group:
                self.box.setItemData(self.box.count() - 1, last_group := group, _GROUP)
        self.box.currentIndexChanged.connect(self._pick)
        self.top_line = row(self.box)
        self.top_line.setStretch(0, 1)
        self._column = column(self.top_line)
        self.setLayout(self._column)
        self.setFocusProxy(self.box)

    def row_elsewhere(self, key: str, parameter: Parameter, slider: NumberSlider) -> NumberRow:
        """The row of a parameter that the caller lays out. It is greyed where it does not apply."""
        self._elsewhere[key] = self._make_row(key, parameter, slider)
        return self._elsewhere[key]

    def show_spec(self, spec: Spec) -> None:
        self.spec = spec
        with QSignalBlocker(self.box):
            self.box.setCurrentIndex(self.box.findData(spec.name))
        parameters = self._parameters.get(spec.name, {})
        values = spec.values(parameters)
        for key, parameter in parameters.items():
            if key not in self._elsewhere and (key, parameter) not in self._rows:
                self._add_row(key, parameter)
        for (key, parameter), switch in self._switches.items():
            switch.setVisible(parameters.get(key) == parameter)
            switch.setChecked(key in values)
        for (key, parameter), each in self._rows.items():
            each.setVisible(applies := parameters.get(key) == parameter and key in values)
            # Two losses can have a parameter of one name, and the name belongs to the one in use.
            each.box.setObjectName(f"{self.box.objectName()}_{key}" if applies else "")
            if applies:
                each.show_number(values[key])
        for key, each in self._elsewhere.items():
            each.setEnabled(key in values)
            each.show_number(values.get(key, each.usual))

    def _pick(self) -> None:
        self.chosen.emit(Spec(self.box.currentData()), None)

    def _add_row(self, key: str, p: Parameter) -> None:
        made = self._rows[key, p] = self._make_row(key, p, NumberSlider(p.low, p.high, 0.01))
        added: list[QWidget] = [made.box, made.slider]
        if p.switch:
            switch = self._switches[key, p] = QCheckBox(p.switch)
            switch.setObjectName(f"{self.box.objectName()}_with_{key}")
            switch.clicked.connect(lambda: self._switch(key, made.usual, switch.isChecked()))
            self._column.addWidget(switch)
            added.insert(0, switch)
        self._column.addWidget(made)
        for before, after in pairwise([self._last_in_order, *added]):
            QWidget.setTabOrder(before, after)
        self._last_in_order = made.slider

    def _switch(self, key: str, usual: Fraction, on: bool) -> None:
        spec = self.spec.with_setting(key, usual) if on else self.spec.without(key)
        self.chosen.emit(self._parse(spec), None)

    def _make_row(self, key: str, p: Parameter, slider: NumberSlider) -> NumberRow:
        spoken = f"{self.box.accessibleName()}: {key}"
        box = NumberBox(spoken, partial(self._read, key), p.low, p.high, p.step)
        box.setObjectName(f"{self.box.objectName()}_{key}")
        made = NumberRow(p.symbol, box, slider, usual=parse_number(p.default, key))
        made.chosen.connect(partial(self._set, key))
        return made

    def _read(self, key: str, value: object) -> Fraction:
        number = parse_number(value, key)
        self._parse(self.spec.with_setting(key, number))
        return number

    def _set(self, key: str, number: Fraction, gesture: object) -> None:
        self.chosen.emit(self._parse(self.spec.with_setting(key, number)), gesture)
