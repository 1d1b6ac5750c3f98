"""The controls of Three classes: η, the loss and the link, and the folded sections below them."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import Any

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtWidgets import QWidget

from scoreviz.core.numbers import parse_between, parse_whole_number, short_text
from scoreviz.gui.controls.numbers import NumberBox, NumberRow, NumberSlider, RatioSlider
from scoreviz.gui.controls.pair_formulas import ChoiceSection, LinkSection, WrittenPair
from scoreviz.gui.controls.pickers import SpecSelector
from scoreviz.gui.controls.player import Player
from scoreviz.gui.controls.sections import FoldedSection, SceneControls, Section, as_part
from scoreviz.gui.widgets.basic import column, digits_wide, named, row
from scoreviz.gui.widgets.fields import TextField, is_menu_key
from scoreviz.gui.widgets.labels import ErrorLabel, heading, reporting, small_print
from scoreviz.gui.widgets.typeset import FormulaView
from scoreviz.model.multiclass.analysis import ClassAnalysis, ClassLossLinkPair
from scoreviz.model.multiclass.catalogue import (
    CLASS_LINKS,
    CLASS_LOSSES,
    parse_class_link,
    parse_class_loss,
)
from scoreviz.model.multiclass.scene import (
    CLASS_NAMES,
    FEWEST_CLASSES,
    LEAST_WEIGHT,
    MOST_CLASSES,
    MOST_WEIGHT,
    Vector,
    eta_text,
)
from scoreviz.model.specs import Spec
from scoreviz.plotting.style import Space
from scoreviz.workspaces.multiclass.findings import link_name, loss_name, weights_text
from scoreviz.workspaces.multiclass.gui.store import ClassStore

_LOSS = "The surrogate loss of the scores t, one for each class, when the true class is y."
_LINK = "The function that turns the scores t into the reported probabilities q."
_SOFTMAX = r"\mathrm{softmax}"
_WHERE_S = rf"s = {_SOFTMAX}(t)"
_LOSSES = {
    "cross_entropy": (r"\ell_y(t) = {-}\log s_y", _WHERE_S),
    "smoothed": (
        r"\ell_y(t) = {-}(1 - \varepsilon)\log s_y",
        r"\quad - \tfrac{\varepsilon}{K}\,\Sigma_k \log s_k",
        _WHERE_S,
    ),
    "focal": (r"\ell_y(t) = {-}(1 - s_y)^{\gamma}\log s_y", _WHERE_S),
    "exponential": (r"\ell_y(t) = e^{{-}t_y/(K-1)},\quad \Sigma_k\, t_k = 0",),
    "one_vs_rest": (
        r"\ell_y(t) = \log(1 + e^{{-}t_y})",
        r"\quad + \Sigma_{k \neq y} \log(1 + e^{t_k})",
    ),
    "squared": (r"\ell_y(t) = (1 - t_y)^2 + \Sigma_{k \neq y}\, t_k^2",),
    "softmax_twice": (rf"\ell_y(t) = {{-}}\log {_SOFTMAX}(s)_y", _WHERE_S),
    "crammer_singer": (r"\ell_y(t) = (1 + \mathrm{max}_{k \neq y}\, t_k - t_y)_{+}",),
}
_LINKS = {"softmax": rf"{_SOFTMAX}(t/T)_k", "sigmoid": r"\sigma(t_k)", "identity": "t_k"}
# Each loss's own link, up to the factor that makes it add up to 1.
_MATCHING_LINKS = {
    "cross_entropy": "e^{t_k}",
    "smoothed": r"(s_k - \varepsilon/K)",
    "focal": r"{-}(\partial\ell_k/\partial s_k)^{-1}",
    "exponential": "e^{t_k/(K-1)}",
    "one_vs_rest": r"\sigma(t_k)",
    "squared": "t_k",
    "softmax_twice": "e^{s_k}",
}


def _for_count(latex: str, pair: ClassLossLinkPair) -> str:
    divided = f"/{pair.count - 1}" if pair.count > 2 else ""
    return latex.replace("/(K-1)", divided).replace("K", str(pair.count))


def written_class_pair(analysis: ClassAnalysis) -> WrittenPair:
    """Write out a multiclass loss and its link."""
    pair, name = analysis.pair, analysis.scene.loss.name
    first, *rest = _LOSSES[name]
    ends = (rf",\ \ {line}" if line == _WHERE_S else line.removeprefix(r"\quad") for line in rest)
    matching: tuple[str, ...] = ()
    chosen = _LINKS.get(pair.link.name)
    if pair.loss.link:
        own = _for_count(_MATCHING_LINKS[name], pair) + (r"\,/\,w_k" if pair.weighted else "")
        matching = (rf"q_k(t) \propto {own}",)
    return WrittenPair(
        loss_name(pair) + (f", weights {weights_text(pair.weight)}" if pair.weighted else ""),
        (_for_count(first + "".join(ends), pair),),
        link_name(pair),
        (f"q_k(t) = {chosen}",) if chosen else matching,
        () if pair.matched else matching,
        "blue" if pair.matched else "orange",
        link_is_derived=chosen is None,
        has_no_match=pair.loss.link is None,
    )


def _selector(
    title: str, entries: Mapping[str, Any], parse: Callable[[object], Spec]
) -> SpecSelector:
    choices = [(name, entry.title, "") for name, entry in entries.items()]
    parameters = {name: entry.parameters for name, entry in entries.items()}
    return SpecSelector(f"classes_{title.lower()}", title, choices, parameters, parse)


class _ClassLossSection(ChoiceSection[ClassStore]):
    def __init__(self, store: ClassStore) -> None:
        self._formula = named(FormulaView(), "classes_loss_formula")
        selector = _selector("Loss", CLASS_LOSSES, parse_class_loss)
        super().__init__(store, "loss", selector, _LOSS, Space.SMALL, self._formula)

    def describe(self) -> None:
        pair = self.store.result.pair
        self._formula.show_lines([_for_count(line, pair) for line in _LOSSES[pair.loss_spec.name]])


class _ClassLinkSection(LinkSection[ClassStore]):
    def __init__(self, store: ClassStore) -> None:
        selector = _selector("Link", CLASS_LINKS, parse_class_link)
        declared = CLASS_LINKS["softmax"].parameters["temperature"]
        parameter = replace(declared, symbol="temperature T")
        self._temperature = selector.row_elsewhere("temperature", parameter, RatioSlider(0.1, 10))
        super().__init__(store, selector, written_class_pair, _LINK, self._temperature)

    def refresh(self) -> None:
        super().refresh()
        self._temperature.setVisible(self.store.scene.link.name == "softmax")


def _read_count(value: object) -> Fraction:
    count = parse_whole_number(value, "The number of classes", FEWEST_CLASSES, MOST_CLASSES)
    return Fraction(count)


class _CountSection(FoldedSection[ClassStore]):
    def __init__(self, store: ClassStore) -> None:
        super().__init__(store, "Mo&re classes", "classes_count_fold")
        box = NumberBox("Number of classes", _read_count, FEWEST_CLASSES, MOST_CLASSES, 1)
        slider = NumberSlider(FEWEST_CLASSES, MOST_CLASSES, 1)
        self._row = NumberRow("number of classes", box, slider, "classes_count")
        self._row.chosen.connect(self._choose)
        self.setLayout(column(self._row, small_print("Only three classes make a triangle.")))

    def _choose(self, count: Fraction, gesture: object) -> None:
        self.store.replace(self.store.scene.with_count(int(count)), gesture)

    def refresh(self) -> None:
        self._row.show_number(self.store.scene.count)


_LONGEST_EXACT = 7  # characters that fit a row's box
_SHARE_STEP = 0.01
_ETA = (
    "η is the true probability of each class, among cases that look alike. "
    "Type 6:3:1 or 0.6, 0.3, 0.1, with 2 to 10 classes."
)


def _short_enough(number: Fraction) -> str:
    """Write a number exactly if that fits a box, and else rounded, but never rounded to 1."""
    exact, rounded = short_text(number), f"{float(number):.3g}"
    return exact if len(exact) <= _LONGEST_EXACT or rounded == "1" else rounded


class _ClassRows(QWidget):
    """A number box and a slider for each class, made when they are first needed."""

    chosen = Signal(int, object, object)  # the class, its number, and the gesture

    def __init__(
        self, name: str, make: Callable[[int], tuple[NumberBox, NumberSlider]], after: QWidget
    ) -> None:
        """Make no rows yet. The Tab key will reach them from `after`."""
        super().__init__()
        self._name, self._make, self._last_in_order = name, make, after
        self._rows: list[NumberRow] = []
        self._column = column(spacing=Space.HAIR)
        self.setLayout(self._column)

    def show_numbers(self, numbers: Vector) -> None:
        for index in range(len(self._rows), len(numbers)):
            self._add_row(index)
        for index, each in enumerate(self._rows):
            each.setVisible(index < len(numbers))
        for each, number in zip(self._rows, numbers, strict=False):
            each.show_number(number)

    def _add_row(self, index: int) -> None:
        letter = CLASS_NAMES[index]
        made = NumberRow(letter, *self._make(index), f"{self._name}_{letter}")
        made.label.setFixedWidth(digits_wide(2) - Space.SMALL)  # so that the sliders line up
        made.chosen.connect(partial(self.chosen.emit, index))
        self._column.addWidget(made)
        for before, after in pairwise([self._last_in_order, made.slider, made.box]):
            QWidget.setTabOrder(before, after)
        self._last_in_order = made.box
        self._rows.append(made)


class _WholeField(TextField):
    def event(self, event: QEvent) -> bool:
        # Undo is the scene's, unless something is half typed.
        ours = is_menu_key(event, Qt.Key.Key_Z, Qt.Key.Key_Y) and not self.isModified()
        return not ours and super().event(event)


class _ClassEtaSection(Section[ClassStore]):
    """The field for the whole of η, and a row for each class."""

    def __init__(self, store: ClassStore, play: Player[ClassStore]) -> None:
        super().__init__(store)
        self._gesture: object = None
        # The proportions at the start of a gesture outlast its visit to a corner.
        self._start = self._left_at = store.scene
        self.field = _WholeField("classes_eta", "True probabilities of all classes")
        self._complaint = ErrorLabel()
        self.field.editingFinished.connect(self._read_field)
        self.field.textEdited.connect(self._complaint.hide)
        self._rows = _ClassRows("classes_eta", self._controls, self.field)
        self._rows.chosen.connect(self._set_share)
        player = play.button("classes_play_button", "Play or pause a tour of η")
        title = row(heading("True &probabilities η", self.field, _ETA), None, player)
        self.setLayout(column(title, self.field, self._complaint, Space.HAIR, self._rows))

    def _controls(self, index: int) -> tuple[NumberBox, NumberSlider]:
        name = f"η of class {CLASS_NAMES[index]}"

        def read(value: object) -> Fraction:
            share = parse_between(value, name, 0, 1)
            self.store.scene.with_share(index, share)
            return share

        spoken = f"True probability of class {CLASS_NAMES[index]}"
        box = NumberBox(spoken, read, 0, 1, _SHARE_STEP, write=_short_enough)
        return box, NumberSlider(0, 1, _SHARE_STEP)

    def _set_share(self, index: int, share: Fraction, gesture: object) -> None:
        scene = self.store.scene
        if gesture is None:
            self.store.replace(scene.with_share(index, share))
            return
        if gesture is not self._gesture or self._left_at != scene:
            self._gesture, self._start = gesture, scene
        self._left_at = self._start.with_rounded_share(index, share)
        self.store.replace(self._left_at, gesture)

    def _read_field(self) -> None:
        if self.field.isModified():
            with reporting(self._complaint.show_text):
                self.write("eta", self.field.text())
                self.refresh()  # the scene may have stayed as it was

    def refresh(self) -> None:
        eta = self.store.scene.eta
        self._complaint.hide()
        self.field.setText(eta_text(eta).replace(":", " : "))
        self.field.setCursorPosition(0)
        self._rows.show_numbers(eta)


class _ClassWeightSection(FoldedSection[ClassStore]):
    """The weight of each class in the loss."""

    def __init__(self, store: ClassStore) -> None:
        super().__init__(store, "Class &weights", "classes_weight_fold", lambda s: set(s.weight))
        note = small_print("Each class's loss counts this many times.")
        self._rows = _ClassRows("classes_weight", self._controls, self.fold.button)
        self._rows.chosen.connect(self._set_weight)
        self.setLayout(column(note, self._rows))

    def _controls(self, index: int) -> tuple[NumberBox, NumberSlider]:
        name = f"The weight of class {CLASS_NAMES[index]}"
        limits = LEAST_WEIGHT, MOST_WEIGHT
        box = NumberBox(name, lambda v: parse_between(v, name, *limits), *limits, 1, _short_enough)
        return box, RatioSlider(0.1, 10)

    def _set_weight(self, index: int, weight: Fraction, gesture: object) -> None:
        weights = self.store.scene.weight
        self.write("weight", [*weights[:index], weight, *weights[index + 1 :]], gesture)

    def refresh(self) -> None:
        super().refresh()
        self._rows.show_numbers(self.store.scene.weight)


class ClassControls(SceneControls):
    """The dock of Three classes. `in_view` and `folded` list its sections from the top down."""

    def __init__(self, store: ClassStore, play: Player[ClassStore]) -> None:
        eta = _ClassEtaSection(store, play)
        loss, link = _ClassLossSection(store), _ClassLinkSection(store)
        in_view = as_part("eta", eta), as_part("loss", loss), as_part("link", link)
        folded = _ClassWeightSection(store), _CountSection(store)
        super().__init__(eta, in_view, folded)
        self.setFocusProxy(eta.field)
