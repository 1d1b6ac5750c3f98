"""The controls of Three classes: η, the loss and the link, and what is folded away below them."""

from dataclasses import replace
from fractions import Fraction
from functools import partial

from PySide6.QtGui import QAction

from scoreviz.core.errors import InputError
from scoreviz.core.numbers import parse_between
from scoreviz.gui.section import FoldedSection, Section
from scoreviz.gui.widgets.basic import column, restyle
from scoreviz.gui.widgets.inputs.number_box import NumberBox
from scoreviz.gui.widgets.inputs.selectors import Selector
from scoreviz.gui.widgets.inputs.sliders import NumberRow, NumberSlider, RatioSlider
from scoreviz.gui.widgets.labels import ThemedLabel
from scoreviz.gui.widgets.panel import ControlPanel, as_part, defined_heading
from scoreviz.gui.widgets.typeset import NamedFormula, Typeset
from scoreviz.model.multiclass.catalogue import (
    CLASS_LINKS,
    CLASS_LOSSES,
    parse_class_link,
    parse_class_loss,
)
from scoreviz.model.multiclass.vectors import FEWEST_CLASSES, MOST_CLASSES
from scoreviz.model.specs import MATCHED
from scoreviz.plotting.style import Space, Type
from scoreviz.workspaces.multiclass.formulas import link_lines, loss_lines, matching_lines
from scoreviz.workspaces.multiclass.gui.store import ClassStore
from scoreviz.workspaces.multiclass.gui.vectors import EtaSection, WeightSection

_LOSS = "What a model pays for the scores t, one for each class, when the right class is y."
_LINK = "The function that turns the scores t into the reported probabilities q."


class _LossSection(Section[ClassStore]):
    def __init__(self, store: ClassStore) -> None:
        super().__init__(store)
        choices = [(name, entry.title, "") for name, entry in CLASS_LOSSES.items()]
        parameters = {name: entry.parameters for name, entry in CLASS_LOSSES.items()}
        self._selector = Selector("classes_loss", "Loss", choices, parameters, parse_class_loss)
        self._selector.chosen.connect(partial(self.write, "loss"))
        self._formula = Typeset()
        self._formula.setObjectName("classes_loss_formula")
        title = defined_heading("Trained with this l&oss", _LOSS, self._selector.box)
        self.setLayout(column(title, self._selector, Space.SMALL, self._formula))

    def refresh(self) -> None:
        self._selector.show_spec(self.store.scene.loss)

    def describe(self) -> None:
        self._formula.show_lines(loss_lines(self.store.result.pair))


class _LinkSection(Section[ClassStore]):
    def __init__(self, store: ClassStore) -> None:
        super().__init__(store)
        choices = [(name, entry.title, "") for name, entry in CLASS_LINKS.items()]
        parameters = {name: entry.parameters for name, entry in CLASS_LINKS.items()}
        self._selector = Selector("classes_link", "Link", choices, parameters, parse_class_link)
        self._selector.chosen.connect(partial(self.write, "link"))
        temperature = replace(parameters["softmax"]["temperature"], symbol="temperature T")
        slider = RatioSlider(0.1, 10)
        slider.setObjectName("classes_link_temperature_slider")
        self._temperature = self._selector.row_elsewhere("temperature", temperature, slider)
        self._link = NamedFormula("link", _LINK)
        self._matching = NamedFormula("matching", "The link that gives η back from these scores.")
        self._none = ThemedLabel("No link matches this loss.", "muted")
        restyle(self._none, scale=Type.SMALL)
        title = defined_heading("Read with this l&ink", _LINK, self._selector.box)
        formulas = (self._link, self._matching, self._none)
        self.setLayout(column(title, self._selector, self._temperature, Space.SMALL, *formulas))

    def refresh(self) -> None:
        self._selector.show_spec(self.store.scene.link)
        self._temperature.setVisible(self.store.scene.link.name == "softmax")

    def describe(self) -> None:
        pair, hidden = self.store.result.pair, self.store.hidden_parts.answers
        secret = hidden and pair.link.name == MATCHED
        hue = "text" if hidden else "blue" if pair.matched else "orange"
        self._link.show_lines(() if secret else link_lines(pair), hue)
        self._matching.show_lines(() if hidden else matching_lines(pair), "blue")
        self._none.setVisible(pair.loss.link is None and not hidden)


def _read_count(value: object) -> Fraction:
    count = parse_between(value, "The number of classes", FEWEST_CLASSES, MOST_CLASSES)
    if count.denominator != 1:
        raise InputError("The number of classes must be a whole number.")
    return count


class _CountSection(FoldedSection[ClassStore]):
    def __init__(self, store: ClassStore) -> None:
        super().__init__(store, "Mo&re classes", "classes_count_fold")
        box = NumberBox("Number of classes", _read_count, FEWEST_CLASSES, MOST_CLASSES, 1)
        box.setObjectName("classes_count")
        self._row = NumberRow(
            "number of classes", box, NumberSlider(FEWEST_CLASSES, MOST_CLASSES, 1)
        )
        self._row.slider.setObjectName("classes_count_slider")
        self._row.chosen.connect(self._choose)
        note = ThemedLabel("Only three classes make a triangle.", "muted")
        restyle(note, scale=Type.SMALL)
        self.setLayout(column(self._row, note))

    def _choose(self, count: Fraction, gesture: object) -> None:
        self.store.replace(self.store.scene.with_count(int(count)), gesture)

    def refresh(self) -> None:
        self._row.show_number(Fraction(self.store.scene.count))


class ClassControls(ControlPanel):
    def __init__(self, store: ClassStore, play: QAction) -> None:
        super().__init__()
        self._store = store
        self._shown: object = None
        self._eta = as_part("eta", EtaSection(store, play))
        in_view = [as_part("loss", _LossSection(store)), as_part("link", _LinkSection(store))]
        folded = [WeightSection(store), _CountSection(store)]
        self._others = [*in_view, *folded]
        self.fill([self._eta, *in_view], [section.fold for section in folded])
        self.setFocusProxy(self._eta.field)
        store.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        """Results come at once here, so the scene and its result never differ."""
        self._eta.refresh()
        if (shown := (self._store.result.pair, self._store.hidden_parts.answers)) != self._shown:
            self._shown = shown
            for section in self._others:
                section.refresh()
                section.describe()
