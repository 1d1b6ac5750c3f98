"""Train's controls: the data, the model, the loss and link, the run, and the folded sections."""

from fractions import Fraction
from functools import partial
from operator import attrgetter

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QMenu, QSizePolicy

from scoreviz.gui.controls.comparison import ComparedLosses, ComparisonSection
from scoreviz.gui.controls.formula_field import FormulaLine
from scoreviz.gui.controls.numbers import NumberSlider, RatioSlider
from scoreviz.gui.controls.pair_formulas import ChoiceSection, LossSection
from scoreviz.gui.controls.pickers import LinkPicker, SpecSelector, shift_rows
from scoreviz.gui.controls.sections import FoldedSection, PlotTicks, SceneControls, Section, as_part
from scoreviz.gui.widgets.basic import column, named, row
from scoreviz.gui.widgets.buttons import Button, IconButton, add_action, bare_icon, shortcut_text
from scoreviz.gui.widgets.fields import ChoiceBox
from scoreviz.gui.widgets.labels import ErrorLabel, ThemedLabel, heading, reporting, small_print
from scoreviz.model.link_choice import split_shift
from scoreviz.model.loss_choice import loss_for
from scoreviz.model.training.data import PRESETS
from scoreviz.model.training.demonstrations import DEMONSTRATIONS
from scoreviz.model.training.scene import MODELS, Capacity, TrainScene
from scoreviz.notation.glossary import DEFINITIONS
from scoreviz.plotting.style import Space
from scoreviz.workspaces.training.gui.store import RunPlayer, TrainStore
from scoreviz.workspaces.training.plots import TRAIN_PLOTS

_TYPED = "typed"
_MEANING = "Each point has an input x, and is of class +1 with a known probability η(x)."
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
        box = ChoiceBox("train_model", "Model", {name: kind.title for name, kind in MODELS.items()})
        self.bind("model", box.chosen, box.show_choice)
        slider = _CountSlider(1, 1000)  # its ends, and those of its box, follow the model
        self._capacity = self.number_row("capacity", "capacity", slider, 1, "settings.capacity")
        scale = _PenaltySlider(1e-6, 10)
        self._penalty = self.number_row("penalty", "penalty", scale, 1e-3, "settings.penalty")
        self.setLayout(column(heading("&Model", box, _MODEL), box, self._capacity, self._penalty))

    def refresh(self) -> None:
        model = MODELS[self.store.scene.model]
        self._capacity.setVisible(model.capacity is not None)
        if model.capacity:
            self._suit_capacity_row(model.capacity)
        self._penalty.setToolTip(f"Training adds this much of {model.penalized}.")
        super().refresh()

    def _suit_capacity_row(self, size: Capacity) -> None:
        box, slider = self._capacity.box, self._capacity.slider
        self._capacity.label.setText(size.name)
        box.setAccessibleName(size.name.capitalize())
        with QSignalBlocker(box), QSignalBlocker(slider):
            box.setRange(size.least, size.most)
            slider.setRange(*(slider.position_of(Fraction(end)) for end in (size.least, size.most)))


class _RunSection(Section[TrainStore]):
    """The buttons and the slider of the run. The slider's length comes from the result."""

    def __init__(self, store: TrainStore, player: RunPlayer) -> None:
        super().__init__(store)
        play = self._play = IconButton("play", "Train", player.toggle, "train_play", "primary")
        keys = shortcut_text(player)
        play.setToolTip(f"Play the run from the untrained model, or pause it ({keys})")
        looks = {True: ("pause", "Pause"), False: ("play", "Train")}
        # Not the signal's value: a run with one step left has stopped before that arrives.
        player.toggled.connect(lambda: play.show_as(*looks[player.isChecked()]))
        fresh = Button(
            "New sample", lambda: store.replace(store.scene.with_new_sample()), "new_sample"
        )
        self._slider = named(NumberSlider(0, 1, 1), "train_step_slider", "Step of training")
        self._slider.chosen.connect(lambda step, gesture: player.go_to(int(step), gesture))
        self._where = named(ThemedLabel(wrap=False), "train_step_shown")
        self._steps = (
            bare_icon("chevron-left", "One step back", partial(player.step_by, -1), "step_back"),
            bare_icon("chevron-right", "One step on", partial(player.step_by, 1), "step_on"),
        )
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


def _weight_and_shift(scene: TrainScene) -> object:
    return scene.weight, split_shift(scene.link)[1:]


class _MoreSection(FoldedSection[TrainStore]):
    def __init__(self, store: TrainStore, link: SpecSelector) -> None:
        title = "&Weight, steps and link scale"
        super().__init__(store, title, "train_more_fold", _weight_and_shift)
        weight = self.number_row("weight", "weight on class +1", RatioSlider(0.01, 100), 1)
        slider = _CountSlider(*self.limits("steps"))
        steps = self.number_row("steps", "maximum steps", slider, 1, "settings.steps")
        self.setLayout(column(weight, steps, *shift_rows(link)))


class _DataSection(Section[TrainStore]):
    """The choice of the true curve η(x), and of the number of points."""

    def __init__(self, store: TrainStore) -> None:
        super().__init__(store)
        titles = {name: each.title for name, each in PRESETS.items()} | {_TYPED: "Typed formula…"}
        self.box = ChoiceBox("train_data", "Data", titles, "Dragged curve")
        for index, preset in enumerate(PRESETS.values()):
            self.box.setItemData(index, preset.description, Qt.ItemDataRole.ToolTipRole)
        self.box.chosen.connect(self._choose)
        spoken = "True probability, as a formula in x"
        self._field = FormulaLine("train_truth", spoken, self._submit, text="sigmoid(2 sin(2x))")
        self._field.setToolTip("η as a formula in x, which is uniform from −3 to 3.")
        self._complaint, self._shown = ErrorLabel(), object()
        points = self.number_row("points", "points", RatioSlider(*self.limits("points")), 10)
        offer = Button("Demonstrations…", lambda: None, "demonstrations", "quiet")
        offer.setMenu(menu := QMenu(offer))
        for name, (title, scene) in DEMONSTRATIONS.items():
            add_action(menu, title, partial(store.load, scene), name=f"demonstrate_{name}")
        top = row(heading("D&ata", self.box, _MEANING), None, as_part("more", offer))
        self.setLayout(column(top, self.box, self._field, self._complaint, points))

    def _choose(self, name: str) -> None:
        if name == _TYPED:
            self._field.begin()
        else:
            self.write("data", name)
            self._show()  # the scene may have stayed as it was

    def _submit(self) -> None:
        self._field.settle()
        with reporting(self._complaint.show_text):
            scene = self.store.scene.changed(truth=self._field.text())
            self._complaint.show_text("")
            self._shown = scene.data, scene.truth, scene.curve  # the text stays as it was typed
            self.store.replace(scene)

    def _show(self) -> None:
        scene = self.store.scene
        self._field.settle()
        self._complaint.show_text("")
        chosen = None if scene.curve else _TYPED if scene.truth else scene.data
        self.box.show_choice(chosen)
        self._field.setVisible(chosen == _TYPED)
        if scene.truth:
            self._field.setText(scene.truth)

    def refresh(self) -> None:
        scene = self.store.scene
        if (source := (scene.data, scene.truth, scene.curve)) != self._shown:
            self._shown = source
            self._show()
        super().refresh()


class _NoiseSection(FoldedSection[TrainStore]):
    """The controls of label noise and outliers."""

    def __init__(self, store: TrainStore) -> None:
        watched = attrgetter("noise", "outliers")
        super().__init__(store, "Label &noise and outliers", "noise_fold", watched)
        slider = NumberSlider(*self.limits("noise"), 0.01)
        noise = self.number_row("noise", "probability of a flip", slider, 0.01)
        hint = small_print("To add an outlier, click in a row of points on the probability plot.")
        self._clear = Button("", partial(self.write, "outliers", None), "clear_outliers")
        self.setLayout(column(noise, hint, self._clear, spacing=Space.MEDIUM))

    def refresh(self) -> None:
        super().refresh()
        count = len(self.store.scene.outliers)
        self._clear.setText("Remove the outlier" if count == 1 else f"Remove {count} outliers")
        self._clear.setVisible(bool(count))


class TrainControls(SceneControls):
    """Train's dock. `in_view` and `folded` list its sections from the top down."""

    moving = ("step", "zoom")

    def __init__(self, store: TrainStore, player: RunPlayer) -> None:
        data, model = as_part("data", _DataSection(store)), as_part("model", _ModelSection(store))
        loss = as_part("loss", LossSection(store, "train_loss", loss_for))
        link = ChoiceSection(store, "link", LinkPicker("train_link", "Link"), DEFINITIONS["link"])
        run = as_part("run", _RunSection(store, player))
        in_view = data, model, loss, as_part("link", link), run
        compared = ComparedLosses(store, lambda s: [loss_for(each) for each in s.compare])
        folded: list[FoldedSection[TrainStore]] = [
            _NoiseSection(store),
            ComparisonSection("&Compare with another loss", [compared], most=1),
            _MoreSection(store, link.selector),
            PlotTicks(store, TRAIN_PLOTS),
        ]
        super().__init__(run, in_view, folded, gap=Space.MEDIUM + Space.SMALL)
        self.setFocusProxy(data.box)
