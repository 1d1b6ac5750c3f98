"""The controls of the data: where the points come from, how many, and what spoils them."""

from fractions import Fraction
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QMenu

from scoreviz.core.errors import InputError
from scoreviz.gui.section import FoldedSection, Section
from scoreviz.gui.widgets.basic import TextField, button, column, combo, restyle, row
from scoreviz.gui.widgets.inputs.formula_field import TYPING_PAUSE_MS
from scoreviz.gui.widgets.inputs.sliders import NumberSlider, RatioSlider
from scoreviz.gui.widgets.labels import ErrorLabel, ThemedLabel
from scoreviz.gui.widgets.menus import add_action
from scoreviz.gui.widgets.panel import as_part, defined_heading
from scoreviz.model.training.data import PRESETS
from scoreviz.model.training.demonstrations import DEMONSTRATIONS
from scoreviz.model.training.scene import FEWEST_POINTS, MOST_NOISE, MOST_POINTS
from scoreviz.plotting.style import Space, Type
from scoreviz.workspaces.training.gui.store import TrainStore

_TYPED = "typed"
_MEANING = "Each point has an input x, and is of class +1 with a known probability η(x)."


class DataSection(Section[TrainStore]):
    def __init__(self, store: TrainStore) -> None:
        super().__init__(store)
        self.box = combo("train_data", "Data")
        for index, (name, preset) in enumerate(PRESETS.items()):
            self.box.addItem(preset.title, name)
            self.box.setItemData(index, preset.description, Qt.ItemDataRole.ToolTipRole)
        self.box.addItem("Typed formula…", _TYPED)
        self.box.setPlaceholderText("Dragged curve")
        self.box.activated.connect(self._choose)
        self._field, self._complaint = TextField("sigmoid(2 sin(2x))"), ErrorLabel()
        self._field.setObjectName("train_truth")
        self._field.setAccessibleName("True probability, as a formula in x")
        self._field.setToolTip("η as a formula in x, which is uniform from −3 to 3.")
        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._submit)
        self._field.textEdited.connect(lambda: self._pause.start())
        self._field.returnPressed.connect(self._submit)
        self._shown: object = None
        slider = RatioSlider(FEWEST_POINTS, MOST_POINTS)
        self._points = self.number_row(
            "points", "points", slider, (FEWEST_POINTS, MOST_POINTS, 10), "train_points"
        )
        self._menu = QMenu(self)
        for name, (title, scene) in DEMONSTRATIONS.items():
            add_action(self._menu, title, partial(store.replace, scene), name=f"demonstrate_{name}")
        self._offer = button("Demonstrations…", self._show_menu, "demonstrations", "quiet")
        restyle(self._offer, scale=Type.SMALL)
        heading = row(
            defined_heading("D&ata", _MEANING, self.box), None, as_part("more", self._offer)
        )
        self.setLayout(column(heading, self.box, self._field, self._complaint, self._points))

    def _show_menu(self) -> None:
        self._menu.popup(self._offer.mapToGlobal(self._offer.rect().bottomLeft()))

    def _choose(self) -> None:
        if self.box.currentData() != _TYPED:
            self.write("data", self.box.currentData())
            self._show()  # the scene may have stayed as it was
            return
        self._field.show()
        self._submit()
        self._field.setFocus()
        self._field.selectAll()

    def _submit(self) -> None:
        self._pause.stop()
        try:
            scene = self.store.scene.changed(truth=self._field.text())
        except InputError as error:
            self._complaint.say(str(error))
            return
        self._complaint.say("")
        self._shown = scene.data, scene.truth, scene.curve  # the text stays as it was typed
        self.store.replace(scene)

    def _show(self) -> None:
        scene = self.store.scene
        self._pause.stop()
        self._complaint.say("")
        chosen = None if scene.curve else _TYPED if scene.truth else scene.data
        with QSignalBlocker(self.box):
            self.box.setCurrentIndex(self.box.findData(chosen) if chosen else -1)
        self._field.setVisible(chosen == _TYPED)
        if scene.truth:
            self._field.setText(scene.truth)

    def refresh(self) -> None:
        scene = self.store.scene
        if (source := (scene.data, scene.truth, scene.curve)) != self._shown:
            self._shown = source
            self._show()
        self._points.show_number(Fraction(scene.points))


class NoiseSection(FoldedSection[TrainStore]):
    def __init__(self, store: TrainStore) -> None:
        super().__init__(store, "Label &noise and outliers", "noise_fold")
        slider = NumberSlider(0, MOST_NOISE, 0.01)
        self._noise = self.number_row(
            "noise", "chance of a flipped label", slider, (0, MOST_NOISE, 0.01), "train_noise"
        )
        hint = ThemedLabel(
            "To add an outlier, click in a row of points on the probability plot.", "muted"
        )
        restyle(hint, scale=Type.SMALL)
        self._clear = button("", partial(self.write, "outliers", None), "clear_outliers")
        self.setLayout(column(self._noise, hint, self._clear, spacing=Space.MEDIUM))

    def refresh(self) -> None:
        scene = self.store.scene
        self._noise.show_number(Fraction(repr(scene.noise)))
        count = len(scene.outliers)
        self._clear.setText("Remove the outlier" if count == 1 else f"Remove {count} outliers")
        self._clear.setVisible(bool(count))
        self.reveal((scene.noise, scene.outliers), (0, ()))
