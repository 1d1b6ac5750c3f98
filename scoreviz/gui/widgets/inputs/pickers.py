"""The loss and link controls. They are the same wherever they appear."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from scoreviz.gui.widgets.basic import column
from scoreviz.gui.widgets.inputs.formula_field import FormulaField
from scoreviz.gui.widgets.inputs.parameters import ParameterSliders
from scoreviz.gui.widgets.inputs.selectors import Selector
from scoreviz.gui.widgets.inputs.sliders import NumberRow, NumberSlider, RatioSlider
from scoreviz.model.loss_choice import Formula, LossChoice
from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.specs import (
    MATCHED,
    STANDARD_LINKS,
    Spec,
    link_parameters,
    link_title,
    parse_link,
    parse_loss,
)

_TYPED = Spec(Formula.name)


class LossPicker(QWidget):
    """A loss of the catalogue with its parameters, or a typed one, which `solve` tries first."""

    chosen = Signal(object, object)  # a LossChoice, and the gesture it belongs to

    def __init__(self, name: str, spoken: str, solve: Callable[[Formula], object]) -> None:
        super().__init__()
        choices = [(key, entry.title, entry.group) for key, entry in LOSSES.items()]
        choices.append((_TYPED.name, "Typed formula…", "Your own"))
        parameters = {key: entry.parameters for key, entry in LOSSES.items()}
        self.selector = Selector(name, spoken, choices, parameters, parse_loss)
        self.selector.chosen.connect(self._choose)
        self._typed = FormulaField("formula" if name == "loss" else f"{name}_formula", solve)
        self._typed.chosen.connect(lambda formula: self.chosen.emit(formula, None))
        self._choice: LossChoice | None = None
        self._parameters = ParameterSliders(name)
        self._parameters.chosen.connect(self.chosen)
        self.setLayout(column(self.selector, self._typed, self._parameters))

    def show_choice(self, choice: LossChoice) -> None:
        # Only on a change, so that a formula being typed survives a change of anything else.
        if choice != self._choice:
            self._show(choice)

    def _show(self, choice: LossChoice) -> None:
        self._choice = choice
        self._parameters.show_formula(choice if isinstance(choice, Formula) else None)
        self.selector.show_spec(_TYPED if isinstance(choice, Formula) else choice)
        self._typed.show_formula(choice if isinstance(choice, Formula) else None)

    def _choose(self, spec: Spec, gesture: object) -> None:
        if spec == _TYPED:
            self.selector.show_spec(spec)
            self._typed.begin()
            return
        self.chosen.emit(spec, gesture)
        if self._choice:  # the scene may have stayed as it was
            self._show(self._choice)


def link_picker(name: str = "link", spoken: str = "Link") -> Selector:
    groups = {MATCHED: ""} | dict.fromkeys(STANDARD_LINKS, "Standard")
    choices = [(n, link_title(n), groups.get(n, "Of other losses")) for n in link_parameters()]
    return Selector(name, spoken, choices, link_parameters(), parse_link)


def shift_rows(link: Selector) -> list[NumberRow]:
    """The rows of a link's scale and offset, for a fold. The selector keeps them up to date."""
    sliders = {"scale": RatioSlider(0.1, 10), "offset": NumberSlider(-5, 5, 0.05)}
    parameters = link_parameters()["logistic"]
    return [link.row_elsewhere(key, parameters[key], each) for key, each in sliders.items()]
