"""Drop-down lists of losses and links, with controls for the chosen one's parameters."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import Any

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QPainter
from PySide6.QtWidgets import QCheckBox, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from scoreviz.core.errors import InputError
from scoreviz.core.numbers import parse_between, parse_number
from scoreviz.gui.controls.formula_field import FormulaField, FormulaLine, Solver
from scoreviz.gui.controls.numbers import NumberBox, NumberRow, NumberSlider, RatioSlider
from scoreviz.gui.store import Store
from scoreviz.gui.theme import current_theme
from scoreviz.gui.widgets.basic import column, named, row
from scoreviz.gui.widgets.fields import ChoiceBox
from scoreviz.gui.widgets.labels import ErrorLabel, reporting, small_print
from scoreviz.model.formula.reading.tokens import FormulaError
from scoreviz.model.formula.reading.vocabulary import symbol
from scoreviz.model.link_choice import LinkChoice, LinkFormula, link_for, parse_link_formula
from scoreviz.model.loss_choice import Formula, LossChoice, MadeLoss, parse_loss_choice
from scoreviz.model.losses.catalogue import LOSSES, Parameter
from scoreviz.model.losses.from_link import RULES
from scoreviz.model.specs import (
    MATCHED,
    STANDARD_LINKS,
    Spec,
    link_parameters,
    link_title,
    parse_link,
)

_GROUP = Qt.ItemDataRole.UserRole + 1
_Index = QModelIndex | QPersistentModelIndex
_Choice = LossChoice | LinkChoice
_Item = tuple[str, str, str]  # a name, a title and a group
_TYPED = Spec(Formula.name)
_TYPED_ITEM = (_TYPED.name, "Typed formula…", "")  # it heads a list, to be in sight
_FREE = Parameter("", 1, -1e6, 1e6, 0.1, slider=(0.01, 5))  # any parameter of a typed formula


class _GroupHeadings(QStyledItemDelegate):
    """Draws a heading above each group's first item, so that every item is a real choice."""

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        line = option.fontMetrics.height() + 5
        width = super().sizeHint(option, index).width() + 16
        return QSize(width, 2 * line if index.data(_GROUP) else line)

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


class _GroupedBox(ChoiceBox):
    def showPopup(self) -> None:
        """Open the list at its top, where a typed formula is offered, whatever is chosen."""
        super().showPopup()
        self.view().scrollToTop()


class SpecSelector(QWidget):
    """A drop-down list of named choices, with a row for each parameter of the chosen one.

    `parse` checks a spec as the scene would.
    """

    chosen = Signal(object, object)  # the choice, and the gesture it belongs to

    def __init__(
        self,
        name: str,
        accessible_name: str,
        choices: Sequence[_Item],
        parameters: dict[str, dict[str, Parameter]],
        parse: Callable[[object], _Choice],
    ) -> None:
        super().__init__()
        self._parameters, self._parse = parameters, parse
        self._choice: _Choice = Spec("")  # the scene's
        self._rows: dict[tuple[str, Parameter], NumberRow] = {}
        self._external_rows: dict[str, NumberRow] = {}
        self._switches: dict[tuple[str, Parameter], QCheckBox] = {}
        self.box = _GroupedBox(name, accessible_name, {})
        self._before_rows: QWidget = self.box  # for the Tab key
        self.box.setItemDelegate(_GroupHeadings(self.box))
        self.box.setMaxVisibleItems(26)
        last_group = ""
        for key, title, group in choices:
            self.box.addItem(title, key)
            if group != last_group:
                self.box.setItemData(self.box.count() - 1, last_group := group, _GROUP)
        self.box.currentIndexChanged.connect(self._pick)
        self.top_line = row(self.box, growing=[self.box])
        self._column = column(self.top_line)
        self.setLayout(self._column)
        self.setFocusProxy(self.box)

    def row_elsewhere(self, key: str, parameter: Parameter, slider: NumberSlider) -> NumberRow:
        """Make a parameter's row for the caller to lay out. It is greyed where it is unused."""
        self._external_rows[key] = self._make_row(key, parameter, slider)
        return self._external_rows[key]

    def show_spec(self, choice: _Choice) -> None:
        """Show this choice and its parameters, without emitting `chosen`."""
        self._choice = choice
        with QSignalBlocker(self.box):
            self.box.show_choice(choice.name)
        self._show_parameters(choice)

    def _show_parameters(self, choice: _Choice) -> None:
        parameters, values = self._parameters.get(choice.name, {}), {}
        if isinstance(choice, Spec):
            values = choice.values(parameters)
        elif not isinstance(choice, MadeLoss):
            values = choice.parameters
            parameters = {key: replace(_FREE, symbol=symbol(key)) for key in values}
        external = {} if choice.name == _TYPED.name else self._external_rows
        for key, parameter in parameters.items():
            if key not in external and (key, parameter) not in self._rows:
                self._add_row(key, parameter)
        for (key, parameter), switch in self._switches.items():
            switch.setVisible(parameters.get(key) == parameter)
            switch.setChecked(key in values)
        for (key, parameter), each in self._rows.items():
            each.setVisible(applies := parameters.get(key) == parameter and key in values)
            # Two losses can have a parameter of one name, and the name belongs to the one in use.
            each.set_name(f"{self.box.objectName()}_{key}" if applies else "")
            if applies:
                if choice.name == _TYPED.name:
                    each.slider.reach_to(values[key])
                each.show_number(values[key])
        for key, each in self._external_rows.items():
            each.setEnabled(applies := key in external and key in values)
            each.show_number(values[key] if applies else each.usual)

    def _pick(self) -> None:
        self._offer(Spec(self.box.currentData()), None)

    def _offer(self, choice: _Choice, gesture: object) -> None:
        self.chosen.emit(choice, gesture)

    def _add_row(self, key: str, p: Parameter) -> None:
        last = [self._before_rows, *(each.slider for each in self._rows.values())][-1]
        slider = NumberSlider(*(p.slider or (p.low, p.high)), 0.01)
        made = self._rows[key, p] = self._make_row(key, p, slider)
        added: list[QWidget] = [made.box, made.slider]
        if p.switch:
            switch = named(QCheckBox(p.switch), f"{self.box.objectName()}_with_{key}")
            self._switches[key, p] = switch
            switch.clicked.connect(lambda on: self._set(key, made.usual if on else None, None))
            self._column.addWidget(switch)
            added.insert(0, switch)
        self._column.addWidget(made)
        for before, after in pairwise([last, *added]):
            QWidget.setTabOrder(before, after)

    def _make_row(self, key: str, p: Parameter, slider: NumberSlider) -> NumberRow:
        accessible_name = f"{self.box.accessibleName()}: {key}"
        box = NumberBox(accessible_name, partial(self._read, key, p), p.low, p.high, p.step)
        made = NumberRow(p.symbol, box, slider, f"{self.box.objectName()}_{key}")
        made.usual = parse_number(p.default, key)
        made.chosen.connect(partial(self._set, key))
        return made

    def _read(self, key: str, p: Parameter, value: object) -> Fraction:
        number = parse_between(value, key, p.low, p.high)
        self._with(key, number)
        return number

    def _set(self, key: str, number: Fraction | None, gesture: object) -> None:
        self._offer(self._with(key, number), gesture)

    def _with(self, key: str, number: Fraction | None) -> _Choice:
        """Return the present choice with this value of a parameter, or without one for None."""
        if isinstance(choice := self._choice, Spec):
            return self._parse(choice.with_setting(key, number))
        if isinstance(choice, MadeLoss) or number is None:  # from a row that is being hidden
            return choice
        return choice.with_settings({key: number})


class LossPicker(SpecSelector):
    """Chooses a loss: a named one, one made for the store's link, or a typed one.

    `solve` tries a typed one off the window's thread.
    """

    def __init__(
        self, name: str, accessible_name: str, store: Store[Any, Any], solve: Solver
    ) -> None:
        choices = [_TYPED_ITEM, *((key, e.title, e.group) for key, e in LOSSES.items())]
        made = "Made for the present link"
        choices += [(f"{key} rule", f"{rule.title} rule", made) for key, rule in RULES.items()]
        parameters = {key: entry.parameters for key, entry in LOSSES.items()}
        super().__init__(name, accessible_name, choices, parameters, parse_loss_choice)
        self.box.activated.connect(self._make_again)
        self._typed = FormulaField("formula" if name == "loss" else f"{name}_formula", solve)
        self._typed.chosen.connect(lambda formula: self.chosen.emit(formula, None))
        self._before_rows, self._store = self._typed.split, store
        self._made_for, self._error = small_print(), ErrorLabel()
        for part in (self._made_for, self._error, self._typed):
            self._column.addWidget(part)

    def show_spec(self, choice: _Choice) -> None:
        self._error.show_text("")
        # Only on a change, so that a formula being typed survives a change of anything else.
        if choice != self._choice:
            self._show(choice)

    def _show(self, choice: _Choice) -> None:
        super().show_spec(choice)
        made_for = f"Made for the link {choice.link}." if isinstance(choice, MadeLoss) else ""
        self._made_for.show_text(made_for)
        self._typed.show_formula(choice if isinstance(choice, Formula) else None)

    def _make_again(self) -> None:
        """Make the loss for the present link if its rule is chosen a second time."""
        if isinstance(self._choice, MadeLoss) and self._choice.name == self.box.currentData():
            self._pick()

    def _pick(self) -> None:
        if (name := self.box.currentData()) == _TYPED.name:
            self._show_parameters(_TYPED)
            self._typed.show()
            self._typed.field.begin()
            return
        with reporting(self._error.show_text):
            link = self._store.scene.link
            self._offer(self._parse(name if name in LOSSES else f"{name} for {link}"), None)
        self._show(self._choice)  # the scene may have stayed as it was


class LinkPicker(SpecSelector):
    """Chooses a two-class link: a typed one, or one of `choices`, which are by default all."""

    def __init__(self, name: str, accessible_name: str, choices: Sequence[_Item] = ()) -> None:
        groups = {MATCHED: ""} | dict.fromkeys(STANDARD_LINKS, "Standard")
        every = [(n, link_title(n), groups.get(n, "Of other losses")) for n in link_parameters()]
        choices = [_TYPED_ITEM, *(choices or every)]
        super().__init__(name, accessible_name, choices, link_parameters(), parse_link)
        self.field = FormulaLine(f"{name}_formula", f"{accessible_name}: formula", self._submit)
        self.field.setText("0.5 + 0.5*tanh(t)")
        self.field.setToolTip("A formula in t that never falls. Any other letter gets a slider.")
        self._submitted: LinkFormula | None = None
        self._error = named(ErrorLabel(), f"{name}_error")
        for part in (self.field, self._error):
            self._column.addWidget(part)
        self._before_rows = self.field
        self.field.hide()

    def show_spec(self, choice: _Choice) -> None:
        if choice == self._choice and not self.field.isHidden():
            return  # so that a formula being typed survives a change of anything else
        super().show_spec(choice)
        self.field.settle()
        self.field.setVisible(isinstance(choice, LinkFormula))
        self._error.show_text("")
        if isinstance(choice, LinkFormula) and choice != self._submitted:
            self.field.show_text(choice.text)
        self._submitted = None

    def _pick(self) -> None:
        if self.box.currentData() == _TYPED.name:
            self.field.begin()
        else:
            self.field.hide()
            super()._pick()
            self.show_spec(self._choice)  # the scene may have stayed as it was

    def _submit(self) -> None:
        """Read the field. Parameters keep their values."""
        self.field.settle()
        try:
            typed = parse_link_formula(self.field.text())
        except InputError as error:
            self._error.show_text(str(error))
            self.field.mark(error.span if isinstance(error, FormulaError) else None)
        else:
            kept = self._choice.settings if isinstance(self._choice, LinkFormula) else ()
            self._submitted = typed.with_settings(dict(kept + typed.settings))
            self._offer(self._submitted, None)

    def _offer(self, choice: _Choice, gesture: object) -> None:
        """Choose a link, or say why a typed one is none and leave the sliders where they were."""
        try:
            if isinstance(choice, LinkFormula):
                link_for(choice)
            self._error.show_text("")
            super()._offer(choice, gesture)
        except InputError as error:
            self._error.show_text(str(error))
            self._show_parameters(self._choice)


def shift_rows(link: SpecSelector) -> list[NumberRow]:
    """Make the rows of a link's scale and offset. The selector keeps them up to date."""
    sliders = {"scale": RatioSlider(0.1, 10), "offset": NumberSlider(-5, 5, 0.05)}
    parameters = link_parameters()["logistic"]
    return [link.row_elsewhere(key, parameters[key], each) for key, each in sliders.items()]
