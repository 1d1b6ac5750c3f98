"""The controls that hold a number for each class: η, and the weights."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from scoreviz.core.errors import InputError
from scoreviz.core.numbers import parse_between, short_text
from scoreviz.gui.section import FoldedSection, Section
from scoreviz.gui.widgets.basic import TextField, column, digits_wide, is_menu_key, restyle, row
from scoreviz.gui.widgets.buttons import IconButton
from scoreviz.gui.widgets.inputs.number_box import NumberBox
from scoreviz.gui.widgets.inputs.sliders import NumberRow, NumberSlider, RatioSlider
from scoreviz.gui.widgets.labels import ErrorLabel, ThemedLabel
from scoreviz.gui.widgets.panel import defined_heading
from scoreviz.model.multiclass.vectors import (
    CLASS_NAMES,
    LEAST_WEIGHT,
    MOST_WEIGHT,
    Vector,
    eta_text,
)
from scoreviz.plotting.style import Space, Type
from scoreviz.workspaces.multiclass.gui.store import ClassStore
from scoreviz.workspaces.multiclass.plots.drags import slid

_LONGEST_EXACT = 7  # characters that fit a row's box
_SHARE_STEP = 0.01
_ETA = (
    "η: how often each class is the right one, among cases that look alike. "
    "Type 6:3:1 or 0.6, 0.3, 0.1, with 2 to 10 classes."
)


def _fitting(number: Fraction) -> str:
    """Exact where that fits a box. Never 1 for what is not 1."""
    exact, rounded = short_text(number), f"{float(number):.3g}"
    return exact if len(exact) <= _LONGEST_EXACT or rounded == "1" else rounded


class _ClassRows(QWidget):
    """A row for each class, made when first needed."""

    chosen = Signal(int, object, object)  # the class, its number, and the gesture

    def __init__(
        self, name: str, make: Callable[[int], tuple[NumberBox, NumberSlider]], after: QWidget
    ) -> None:
        """Tab reaches the rows from `after`."""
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
        made = NumberRow(letter, *self._make(index))
        made.label.setFixedWidth(digits_wide(2) - Space.SMALL)  # so that the sliders line up
        made.box.setObjectName(f"{self._name}_{letter}")
        made.slider.setObjectName(f"{self._name}_{letter}_slider")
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


class EtaSection(Section[ClassStore]):
    def __init__(self, store: ClassStore, play: QAction) -> None:
        super().__init__(store)
        self._gesture: object = None
        # The proportions at the start of a gesture outlast its visit to a corner.
        self._start = self._left_at = store.scene
        self.field, self._complaint = _WholeField(), ErrorLabel()
        self.field.setObjectName("classes_eta")
        self.field.setAccessibleName("True probabilities of all classes")
        self.field.editingFinished.connect(self._read_field)
        self.field.textEdited.connect(self._complaint.hide)
        self._rows = _ClassRows("classes_eta", self._controls, self.field)
        self._rows.chosen.connect(self._set_share)
        player = IconButton("play", "", play.toggle, "classes_play_button", "quiet")
        player.described("Play or pause a tour of η (Ctrl+Shift+P)")
        play.toggled.connect(lambda playing: player.show_as("pause" if playing else "play", ""))
        title = row(defined_heading("True &probabilities η", _ETA, self.field), None, player)
        self.setLayout(column(title, self.field, self._complaint, Space.HAIR, self._rows))

    def _controls(self, index: int) -> tuple[NumberBox, NumberSlider]:
        name = f"η of class {CLASS_NAMES[index]}"

        def read(value: object) -> Fraction:
            share = parse_between(value, name, 0, 1)
            self.store.scene.with_share(index, share)
            return share

        spoken = f"True probability of class {CLASS_NAMES[index]}"
        box = NumberBox(spoken, read, 0, 1, _SHARE_STEP, write=_fitting)
        return box, NumberSlider(0, 1, _SHARE_STEP)

    def _set_share(self, index: int, share: Fraction, gesture: object) -> None:
        scene = self.store.scene
        if gesture is None:
            self.store.replace(scene.with_share(index, share))
            return
        if gesture is not self._gesture or self._left_at != scene:
            self._gesture, self._start = gesture, scene
        self._left_at = slid(self._start, index, share)
        self.store.replace(self._left_at, gesture)

    def _read_field(self) -> None:
        if not self.field.isModified():
            return
        try:
            self.write("eta", self.field.text())
        except InputError as error:
            self._complaint.say(str(error))
        else:
            self.refresh()  # the scene may have stayed as it was

    def refresh(self) -> None:
        eta = self.store.scene.eta
        self._complaint.hide()
        self.field.setText(eta_text(eta).replace(":", " : "))
        self.field.setCursorPosition(0)
        self._rows.show_numbers(eta)


class WeightSection(FoldedSection[ClassStore]):
    def __init__(self, store: ClassStore) -> None:
        super().__init__(store, "Class &weights", "classes_weight_fold")
        note = ThemedLabel("Each class's loss counts this many times.", "muted")
        restyle(note, scale=Type.SMALL)
        self._rows = _ClassRows("classes_weight", self._controls, self.fold.button)
        self._rows.chosen.connect(self._set_weight)
        self.setLayout(column(note, self._rows))

    def _with(self, index: int, weight: object) -> list[object]:
        return [weight if k == index else each for k, each in enumerate(self.store.scene.weight)]

    def _controls(self, index: int) -> tuple[NumberBox, NumberSlider]:
        spoken = f"The weight of class {CLASS_NAMES[index]}"

        def read(value: object) -> Fraction:
            return parse_between(value, spoken, LEAST_WEIGHT, MOST_WEIGHT)

        box = NumberBox(spoken, read, LEAST_WEIGHT, MOST_WEIGHT, 1, write=_fitting)
        return box, RatioSlider(0.1, 10)

    def _set_weight(self, index: int, weight: Fraction, gesture: object) -> None:
        self.write("weight", self._with(index, weight), gesture)

    def refresh(self) -> None:
        weights = self.store.scene.weight
        self._rows.show_numbers(weights)
        self.reveal(set(weights), {1})
