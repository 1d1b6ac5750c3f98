"""The controls dock: η, the loss, the link, and what is folded away below them."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial

from PySide6.QtCore import QSignalBlocker, QSize
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QFormLayout, QSizePolicy, QToolButton, QWidget

from scoreviz.gui.explore.store import ExplorerStore
from scoreviz.gui.widgets.basic import (
    Fold,
    button,
    column,
    digits_wide,
    heading,
    holder,
    restyle,
    row,
    scrolling,
)
from scoreviz.gui.widgets.formula_field import FormulaField
from scoreviz.gui.widgets.number_box import NumberBox, NumberSlider
from scoreviz.gui.widgets.selectors import Selector
from scoreviz.gui.widgets.words import Complaint, Words
from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.losses.choice import Formula
from scoreviz.model.scene import Scene
from scoreviz.model.specs import (
    MATCHED,
    STANDARD_LINKS,
    Spec,
    link_parameters,
    link_title,
    parse_link,
    parse_loss,
)
from scoreviz.plots.explore.registry import warmed
from scoreviz.report.text import formula_html

_TYPED = Spec(Formula.name)
_PRESETS = ("0", "1/5", "1/2", "2/3", "3/4", "1")


class _Section(QWidget):
    def __init__(self, store: ExplorerStore) -> None:
        super().__init__()
        self._store = store
        self._complaint = Complaint()

    def refresh(self) -> None:
        """Make the controls show the scene."""
        raise NotImplementedError

    def describe(self) -> None:
        """Make the labels show the result. This may come late, so it must touch no control."""

    def _write(self, field: str, value: object, gesture: object = None) -> None:
        self._store.edit(gesture, **{field: value})

    def _number_box(
        self, field: str, spoken: str, low: float, high: float, step: float
    ) -> NumberBox:
        def read(value: object) -> Fraction:
            number: Fraction = getattr(Scene().changed(**{field: value}), field)
            return number

        box = NumberBox(spoken, read, low, high, step)
        box.setObjectName(field)
        box.chosen.connect(partial(self._write, field))
        box.refused.connect(self._complaint.say)
        box.lineEdit().textEdited.connect(self._complaint.hide)
        return box


def _loss_selector(name: str, spoken: str, *extra: tuple[str, str, str]) -> Selector:
    choices = [(key, entry.title, entry.group) for key, entry in LOSSES.items()]
    parameters = {key: entry.parameters for key, entry in LOSSES.items()}
    return Selector(name, spoken, [*choices, *extra], parameters, parse_loss)


class _EtaSection(_Section):
    def __init__(self, store: ExplorerStore, play: QAction) -> None:
        super().__init__(store)
        self._box = self._number_box("eta", "Class probability eta", 0, 1, 0.01)
        self._box.setToolTip("P(class +1). Type 0.75, 3/4, 75% or 1e-9.")
        self._slider = NumberSlider("Class probability slider", 0, 1, 0.001)
        self._slider.chosen.connect(partial(self._write, "eta"))
        self._presets: dict[Fraction, QToolButton] = {}
        for text in _PRESETS:
            preset = self._presets[Fraction(text)] = QToolButton()
            preset.setText(text)
            preset.setAccessibleName(f"Set eta to {text}")
            preset.setCheckable(True)
            preset.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            preset.clicked.connect(partial(self._choose_preset, text))
        player = QToolButton(autoRaise=True)
        player.setDefaultAction(play)
        title = row(heading("Class &probability η", self._box), None, player)
        presets = row(*self._presets.values(), spacing=3)
        self.setLayout(column(title, self._box, self._complaint, self._slider, presets))

    def _choose_preset(self, text: str, _checked: bool = False) -> None:
        self._write("eta", text)
        self.refresh()  # a second click must not leave the button up

    def refresh(self) -> None:
        eta = self._store.scene.eta
        self._complaint.hide()
        self._box.show_number(eta)
        self._slider.show_number(eta)
        for value, preset in self._presets.items():
            preset.setChecked(value == eta)
            if preset.font().bold() != (value == eta):
                restyle(preset, bold=value == eta)


class _LossSection(_Section):
    def __init__(self, store: ExplorerStore) -> None:
        super().__init__(store)
        self._selector = _loss_selector("loss", "Loss", (_TYPED.name, "Typed formula…", "Your own"))
        self._selector.chosen.connect(self._choose)
        self._typed = FormulaField(lambda formula: warmed(store.scene.changed(loss=formula)))
        self._typed.chosen.connect(partial(self._write, "loss"))
        self._formulas = Words(hue="muted", rich=True)
        self._shown: object = None
        title = heading("Trained with this l&oss", self._selector.box)
        self.setLayout(column(title, self._selector, self._typed, self._formulas))

    def _choose(self, spec: Spec, gesture: object) -> None:
        scene = self._store.scene
        if spec == _TYPED:
            self._selector.show_spec(spec)
            self._formulas.hide()
            self._typed.show()
            self._typed.submit()
            self._typed.field.setFocus()
            self._typed.field.selectAll()
            return
        # Choosing the overlaid loss swaps the two, so that it is never compared with itself.
        swapped = (spec,) == scene.compare and spec.name != scene.loss.name and scene.quick
        self._store.edit(gesture, loss=spec, compare=scene.loss if swapped else scene.compare)
        self._show()

    def refresh(self) -> None:
        # Only on a change, so that a formula being typed survives a change of anything else.
        if self._shown != self._store.scene.loss:
            self._show()

    def _show(self) -> None:
        self._shown = loss = self._store.scene.loss
        self._selector.show_spec(_TYPED if isinstance(loss, Formula) else loss)
        self._typed.show_formula(loss if isinstance(loss, Formula) else None)
        self.describe()

    def describe(self) -> None:
        loss, weighted = self._store.result.loss, self._store.solved.weight != 1
        lines = [] if loss.numerical else [f"φ(t) = {loss.formula}"]
        if not self._store.concealed:
            lines.append(_best_formula(loss.best_formula, weighted=weighted))
        self._formulas.say("<br>".join(map(formula_html, lines)))


def _best_formula(formula: str, *, weighted: bool) -> str:
    if not formula:
        return "t*(η) is found numerically"
    if weighted:
        return f"t* = {formula.replace('η', 'p')}, where p = wη / (wη + 1 − η)"
    return f"t*(η) = {formula}"


class _LinkSection(_Section):
    def __init__(self, store: ExplorerStore) -> None:
        super().__init__(store)
        groups = {MATCHED: ""} | dict.fromkeys(STANDARD_LINKS, "Standard")
        choices = [(n, link_title(n), groups.get(n, "Of other losses")) for n in link_parameters()]
        self._selector = Selector("link", "Link", choices, link_parameters(), parse_link)
        self._selector.chosen.connect(partial(self._write, "link"))
        self._formula = Words(hue="muted", rich=True)
        title = heading("Read with this l&ink", self._selector.box)
        self.setLayout(column(title, self._selector, self._formula))

    def refresh(self) -> None:
        self._selector.show_spec(self._store.scene.link)

    def describe(self) -> None:
        link = self._store.result.setup.link
        words = formula_html(f"q(t) = {link.formula}") if link else "No link to match."
        self._formula.say(
            "" if self._store.concealed and self._store.scene.link.name == MATCHED else words
        )


class _ShowSection(_Section):
    def __init__(self, store: ExplorerStore) -> None:
        super().__init__(store)
        self._terms = QCheckBox("The two class &terms")
        self._terms.setObjectName("terms")
        self._terms.toggled.connect(partial(self._write, "terms"))
        self._overlay = QCheckBox("&Another loss, to compare")
        self._overlay.setObjectName("overlay")
        self._overlay.toggled.connect(self._toggle_overlay)
        self._rival = _loss_selector("compare", "Loss to compare")
        self._rival.chosen.connect(partial(self._write, "compare"))
        self.setLayout(column(heading("Show"), self._terms, self._overlay, self._rival))

    def _toggle_overlay(self, shown: bool) -> None:
        self._write("compare", self._store.scene.other_loss if shown else None)

    def refresh(self) -> None:
        scene = self._store.scene
        for box, checked in ((self._terms, scene.terms), (self._overlay, bool(scene.compare))):
            with QSignalBlocker(box):
                box.setChecked(checked)
        self._rival.setVisible(bool(scene.compare))
        if scene.compare and isinstance(scene.compare[0], Spec):
            self._rival.show_spec(scene.compare[0])


class _WeightSection(_Section):
    def __init__(self, store: ExplorerStore) -> None:
        super().__init__(store)
        self._weight = self._number_box("weight", "Weight on class +1", 1e-6, 1e6, 1)
        self._threshold = self._number_box("threshold", "Decision threshold", 0, 1, 0.05)
        self._shown = Scene().weight, Scene().threshold
        form = QFormLayout()
        form.addRow("Weight on class +1", self._weight)
        form.addRow("Act when above", self._threshold)
        self._fold = Fold("Class &weight and threshold", holder(column(form, self._complaint)))
        self._fold.button.setObjectName("weight_fold")
        self.setLayout(column(self._fold))

    def refresh(self) -> None:
        scene = self._store.scene
        self._weight.show_number(scene.weight)
        self._threshold.show_number(scene.threshold)
        if (scene.weight, scene.threshold) != self._shown:  # never hide a setting that matters
            self._shown = scene.weight, scene.threshold
            self._complaint.hide()
            if self._shown != (Scene().weight, Scene().threshold):
                self._fold.button.setChecked(True)


class Controls(QWidget):
    def __init__(self, store: ExplorerStore, play: QAction, export: Callable[[], object]) -> None:
        super().__init__()
        self._store = store
        self._edited: object = None
        self._described: object = None
        kinds = (_LossSection, _LinkSection, _ShowSection, _WeightSection)
        self._sections = [_EtaSection(store, play), *(kind(store) for kind in kinds)]
        area = scrolling(column(*self._sections, None, margin=10, spacing=14))
        self.setFocusProxy(self._sections[0].findChild(NumberBox) or self)
        footer = row(button("Export figure…", export, "export_button"), margin=10)
        self.setLayout(column(area, footer, spacing=0))
        store.edited.connect(self._refresh)
        store.changed.connect(self._describe)
        self._refresh()
        self._describe()

    def _refresh(self) -> None:
        # During a drag only η changes, and only the first section shows it.
        rest = replace(self._store.scene, eta=Fraction(0), probe=None, zoom=())
        for section in self._sections[:1] if rest == self._edited else self._sections:
            section.refresh()
        self._edited = rest

    def _describe(self) -> None:
        if (described := (self._store.result.setup, self._store.concealed)) != self._described:
            self._described = described
            for section in self._sections:
                section.describe()

    def sizeHint(self) -> QSize:
        return QSize(digits_wide(self, 34), 500)

    def minimumSizeHint(self) -> QSize:
        return QSize(digits_wide(self, 32), 120)
