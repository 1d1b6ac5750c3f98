"""A drop-down of losses or links, with controls for the parameters of the one chosen."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import partial

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QLabel, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from scoreviz.core.numbers import parse_number
from scoreviz.gui.widgets.basic import column, combo, holder, row
from scoreviz.gui.widgets.number_box import NumberBox, NumberSlider
from scoreviz.gui.widgets.words import Complaint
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
            font.setBold(True)
            painter.setFont(font)
            painter.setPen(option.palette.placeholderText().color())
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
        self._parameters, self._parse, self._spec = parameters, parse, Spec("")
        self._forms: dict[str, tuple[QWidget, list[tuple[str, NumberBox | NumberSlider]]]] = {}
        self.box = combo(name, spoken_name)
        self.box.setItemDelegate(_GroupHeadings(self.box))
        self.box.setMaxVisibleItems(30)
        last_group = ""
        for key, title, group in choices:
            self.box.addItem(title, key)
            if group != last_group:
                self.box.setItemData(self.box.count() - 1, last_group := group, _GROUP)
        self.box.currentIndexChanged.connect(self._pick)
        self._complaint = Complaint()
        self._column = column(self.box, self._complaint)
        self.setLayout(self._column)
        self.setFocusProxy(self.box)

    def show_spec(self, spec: Spec) -> None:
        if spec == self._spec:
            return
        self._spec = spec
        self._complaint.say("")
        with QSignalBlocker(self.box):
            self.box.setCurrentIndex(self.box.findData(spec.name))
        parameters = self._parameters.get(spec.name, {})
        if parameters and spec.name not in self._forms:
            self._add_form(spec.name, parameters)
        for name, (form, controls) in self._forms.items():
            form.setVisible(name == spec.name)
            for key, control in controls if name == spec.name else ():
                control.show_number(spec.values(parameters)[key])

    def _pick(self) -> None:
        self.chosen.emit(Spec(self.box.currentData()), None)

    def _add_form(self, name: str, parameters: dict[str, Parameter]) -> None:
        controls: list[tuple[str, NumberBox | NumberSlider]] = []
        rows, unbounded = column(), row()
        for key, p in parameters.items():
            spoken = f"{self.box.accessibleName()}: {key}"
            box = NumberBox(spoken, partial(self._read, key), p.low, p.high, p.step)
            box.setObjectName(f"{self.box.objectName()}_{key}")
            box.refused.connect(self._complaint.say)
            controls.append((key, box))
            if p.high - p.low > 100:
                unbounded.addLayout(row(QLabel(p.symbol), box))
            else:
                controls.append(
                    (key, slider := NumberSlider(f"{spoken} slider", p.low, p.high, 0.01))
                )
                rows.addLayout(row(QLabel(p.symbol), box, slider))
        if unbounded.count():
            rows.addLayout(unbounded)
        self._forms[name] = holder(rows), controls
        self._column.insertWidget(1, self._forms[name][0])
        previous: QWidget = self.box
        for key, control in controls:
            control.chosen.connect(partial(self._set, key))
            QWidget.setTabOrder(previous, previous := control)

    def _read(self, key: str, value: object) -> Fraction:
        number = parse_number(value, key)
        self._parse(self._spec.with_setting(key, number))
        return number

    def _set(self, key: str, number: Fraction, gesture: object) -> None:
        self.chosen.emit(self._spec.with_setting(key, number), gesture)
