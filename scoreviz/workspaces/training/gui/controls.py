"""Train's controls: the data, the model, the loss and link, the run, and the folded sections."""

from fractions import Fraction
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QMenu, QSizePolicy

from scoreviz.core.errors import InputError
from scoreviz.gui.controls.comparison import ComparedLosses, ComparisonSection, with_main_loss
from scoreviz.gui.controls.formula_field import FormulaLine
from scoreviz.gui.controls.numbers import NumberSlider, RatioSlider
from scoreviz.gui.controls.pickers import LossPicker, SpecSelector, link_picker, shift_rows
from scoreviz.gui.controls.sections import (
    FoldedSection,
    PlotTicks,
    SceneControls,
    Section,
    as_part,
    defined_heading,
)
from scoreviz.gui.widgets.basic import button, column, combo_box, container, named, row
from scoreviz.gui.widgets.buttons import IconButton, add_action, shortcut_text
from scoreviz.gui.widgets.labels import ErrorLabel, ThemedLabel, small_print
from scoreviz.model.loss_choice import loss_for
from scoreviz.model.training.data import PRESETS
from scoreviz.model.training.demonstrations import DEMONSTRATIONS
from scoreviz.model.training.scene import (
    FEWEST_POINTS,
    MODELS,
    MOST_NOISE,
    MOST_PENALTY,
    MOST_POINTS,
    MOST_STEPS,
    Capacity,
)
from scoreviz.notation.glossary import DEFINITIONS
from scoreviz.plotting.style import Space
from scoreviz.workspaces.training.gui.store import RunPlayer, TrainStore
from scoreviz.workspaces.training.plots import TRAIN_PLOTS

_MODEL = "The family of functions from x to a score, among which training chooses."


class _CountSlider(RatioSlider):
    def number_at(self, position: int) -> Fraction:
        return Fraction(round(super().number_at(position)))


class _PenaltySlider(RatioSlider):
    """A logarithmic slider whose left end is no penalty at all."""

    def number_at(self, position: int) -> Fraction:
        return super().number_at(position) if position > self.minimum() else Fraction(0)


class _ModelSection(Section[TrainStore]):
    def __init__(self, store: TrainStore) -> None:
        super().__init__(store)
        self._box = combo_box("train_model", "Model")
        for name, kind in MODELS.items():
            self._box.addItem(kind.title, name)
        self._box.activated.connect(lambda: self.write("model", self._box.currentData()))
        slider = _CountSlider(1, 1000)  # its ends, and those of its box, follow the model
        self._capacity = self.number_row(
            "capacity", "capacity", slider, (1, 1000, 1), "train_capacity"
        )
        self._penalty = self.number_row(
            "penalty", "penalty", _PenaltySlider(1e-6, 10), (0, MOST_PENALTY, 1e-3), "train_penalty"
        )
        title = defined_heading("&Model", _MODEL, self._box)
        self.setLayout(column(title, self._box, self._capacity, self._penalty))

    def refresh(self) -> None:
        scene = self.store.scene
        settings = scene.settings
        self._box.setCurrentIndex(self._box.findData(scene.model))
        self._capacity.setVisible((size := MODELS[scene.model].capacity) is not None)
        if size:
            self._suit_capacity_row(size)
            self._capacity.show_number(settings.capacity)
        self._penalty.show_number(settings.penalty)
        self._penalty.setToolTip(f"Training adds this much of {MODELS[scene.model].penalized}.")

    def _suit_capacity_row(self, size: Capacity) -> None:
        box, slider = self._capacity.box, self._capacity.slider
        self._capacity.label.setText(size.name)
        box.setAccessibleName(size.name.capitalize())
        with QSignalBlocker(box), QSignalBlocker(slider):
            box.setRange(size.least, size.most)
            slider.setRange(*(slider.position_of(Fraction(end)) for end in (size.least, size.most)))


class _TrainLossSection(Section[TrainStore]):
    def __init__(self, store: TrainStore) -> None:
        super().__init__(store)
        self._loss = LossPicker("train_loss", "Loss", loss_for)
        self._loss.chosen.connect(
            lambda loss, gesture: store.replace(with_main_loss(store.scene, loss), gesture)
        )
        self.link = link_picker("train_link")
        self.link.chosen.connect(partial(self.write, "link"))
        loss = defined_heading("Trained with this l&oss", DEFINITIONS["loss"], self._loss.box)
        link = defined_heading("Read with this l&ink", DEFINITIONS["link"], self.link.box)
        loss_part = as_part("loss", container(column(loss, self._loss)))
        link_part = as_part("link", container(column(link, self.link)))
        self.setLayout(column(loss_part, link_part, spacing=Space.MEDIUM + Space.SMALL))

    def refresh(self) -> None:
        self._loss.show_choice(self.store.scene.loss, self.store.scene.link)
        self.link.show_spec(self.store.scene.link)


class _RunSection(Section[TrainStore]):
    """The buttons and the slider of the run. The slider's length comes from the result."""

    def __init__(self, store: TrainStore, player: RunPlayer) -> None:
        super().__init__(store)
        play = self._play = IconButton("play", "Train", player.toggle, "train_play", "primary")
        play.setToolTip(
            f"Play the run from the untrained model, or pause it ({shortcut_text(player)})"
        )
        looks = {True: ("pause", "Pause"), False: ("play", "Train")}
        # Not the signal's value: a run with one step left has stopped before that arrives.
        player.toggled.connect(lambda: play.show_as(*looks[player.isChecked()]))
        fresh = button(
            "New sample", lambda: store.replace(store.scene.with_new_sample()), "new_sample"
        )
        self._slider = named(NumberSlider(0, 1, 1), "train_step_slider", "Step of training")
        self._slider.chosen.connect(lambda step, gesture: player.go_to(int(step), gesture))
        self._where = named(ThemedLabel(wrap=False), "train_step_shown")
        self._steps = [
            IconButton(glyph, "", partial(player.step_by, by), name, "quiet").with_tooltip(purpose)
            for glyph, by, name, purpose in (
                ("chevron-left", -1, "step_back", "One step back"),
                ("chevron-right", 1, "step_on", "One step on"),
            )
        ]
        for each in self._steps:
            each.setFixedSize(Space.WIDE, Space.WIDE)
        where = row(ThemedLabel("step", "muted"), *self._steps, self._where, spacing=Space.HAIR)
        where.setStretch(3, 1)
        self._where.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._where.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        buttons = row(play, fresh, spacing=Space.MEDIUM)
        self.setLayout(column(buttons, Space.SMALL, where, self._slider, spacing=0))
        store.changed.connect(self.refresh)

    def refresh(self) -> None:
        trained = self.store.result.trained
        for each in (self._play, self._slider, *self._steps):
            each.setEnabled(trained is not None)
        if trained is None:
            self._where.setText("")
            return
        step = self.store.scene.step_within(last := trained.last_step)
        with QSignalBlocker(self._slider):
            self._slider.setMaximum(last)
        self._slider.show_number(step)
        ending = trained.run.ending.kind.replace("_", " ")
        self._where.setText(f"{step:,} of {last:,}" if step < last else f"{last:,} · {ending}")


class _MoreSection(FoldedSection[TrainStore]):
    def __init__(self, store: TrainStore, link: SpecSelector) -> None:
        super().__init__(store, "&Weight, steps and link scale", "train_more_fold")
        self._weight = self.number_row(
            "weight", "weight on class +1", RatioSlider(0.01, 100), (1e-6, 1e6, 1), "train_weight"
        )
        slider, limits = _CountSlider(1, MOST_STEPS), (1, MOST_STEPS, 1)
        self._steps = self.number_row("steps", "maximum steps", slider, limits, "train_steps")
        self.setLayout(column(self._weight, self._steps, *shift_rows(link)))

    def refresh(self) -> None:
        scene = self.store.scene
        self._weight.show_number(scene.weight)
        self._steps.show_number(scene.settings.steps)
        shifts = [each for each in scene.link.settings if each[0] in ("scale", "offset")]
        self.reveal((scene.weight, shifts), (1, []))


_TYPED = "typed"
_MEANING = "Each point has an input x, and is of class +1 with a known probability η(x)."


class _DataSection(Section[TrainStore]):
    """The choice of the true curve η(x), and of the number of points."""

    def __init__(self, store: TrainStore) -> None:
        super().__init__(store)
        self.box = combo_box("train_data", "Data")
        for index, (name, preset) in enumerate(PRESETS.items()):
            self.box.addItem(preset.title, name)
            self.box.setItemData(index, preset.description, Qt.ItemDataRole.ToolTipRole)
        self.box.addItem("Typed formula…", _TYPED)
        self.box.setPlaceholderText("Dragged curve")
        self.box.activated.connect(self._choose)
        self._field, self._complaint = FormulaLine(), ErrorLabel()
        self._field.setText("sigmoid(2 sin(2x))")
        named(self._field, "train_truth", "True probability, as a formula in x")
        self._field.setToolTip("η as a formula in x, which is uniform from −3 to 3.")
        self._field.submitted.connect(self._submit)
        self._shown: object = None
        slider = RatioSlider(FEWEST_POINTS, MOST_POINTS)
        self._points = self.number_row(
            "points", "points", slider, (FEWEST_POINTS, MOST_POINTS, 10), "train_points"
        )
        offer = button("Demonstrations…", lambda: None, "demonstrations", "quiet")
        offer.setMenu(menu := QMenu(offer))
        for name, (title, scene) in DEMONSTRATIONS.items():
            add_action(menu, title, partial(store.load, scene), name=f"demonstrate_{name}")
        heading = row(defined_heading("D&ata", _MEANING, self.box), None, as_part("more", offer))
        self.setLayout(column(heading, self.box, self._field, self._complaint, self._points))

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
        self._field.settle()
        try:
            scene = self.store.scene.changed(truth=self._field.text())
        except InputError as error:
            self._complaint.show_text(str(error))
            return
        self._complaint.show_text("")
        self._shown = scene.data, scene.truth, scene.curve  # the text stays as it was typed
        self.store.replace(scene)

    def _show(self) -> None:
        scene = self.store.scene
        self._field.settle()
        self._complaint.show_text("")
        chosen = None if scene.curve else _TYPED if scene.truth else scene.data
        self.box.setCurrentIndex(self.box.findData(chosen) if chosen else -1)
        self._field.setVisible(chosen == _TYPED)
        if scene.truth:
            self._field.setText(scene.truth)

    def refresh(self) -> None:
        scene = self.store.scene
        if (source := (scene.data, scene.truth, scene.curve)) != self._shown:
            self._shown = source
            self._show()
        self._points.show_number(scene.points)


class _NoiseSection(FoldedSection[TrainStore]):
    """The controls of label noise and outliers."""

    def __init__(self, store: TrainStore) -> None:
        super().__init__(store, "Label &noise and outliers", "noise_fold")
        slider = NumberSlider(0, MOST_NOISE, 0.01)
        self._noise = self.number_row(
            "noise", "probability of a flip", slider, (0, MOST_NOISE, 0.01), "train_noise"
        )
        hint = small_print("To add an outlier, click in a row of points on the probability plot.")
        self._clear = button("", partial(self.write, "outliers", None), "clear_outliers")
        self.setLayout(column(self._noise, hint, self._clear, spacing=Space.MEDIUM))

    def refresh(self) -> None:
        scene = self.store.scene
        self._noise.show_number(scene.noise)
        count = len(scene.outliers)
        self._clear.setText("Remove the outlier" if count == 1 else f"Remove {count} outliers")
        self._clear.setVisible(bool(count))
        self.reveal((scene.noise, scene.outliers), (0, ()))


class TrainControls(SceneControls):
    """Train's dock. `in_view` and `folded` list its sections from the top down."""

    moving = ("step", "zoom")

    def __init__(self, store: TrainStore, player: RunPlayer) -> None:
        super().__init__()
        data, model = as_part("data", _DataSection(store)), as_part("model", _ModelSection(store))
        losses, run = _TrainLossSection(store), as_part("run", _RunSection(store, player))
        in_view = data, model, losses, run
        compared = ComparedLosses(store, lambda s: [loss_for(each) for each in s.compare], "train_")
        folded: list[FoldedSection[TrainStore]] = [
            _NoiseSection(store),
            ComparisonSection("&Compare with another loss", [compared], most=1, prefix="train_"),
            _MoreSection(store, losses.link),
            PlotTicks(store, TRAIN_PLOTS, "train_"),
        ]
        self.follow(run, in_view, folded, gap=Space.MEDIUM + Space.SMALL)
        self.setFocusProxy(data.box)
