"""The explorer's controls: η, the loss and the link, and the folded sections below them."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial

from PySide6.QtWidgets import QCheckBox, QSizePolicy, QToolButton

from scoreviz.core.numbers import parse_eta
from scoreviz.gui.controls.comparison import (
    ComparedLosses,
    ComparedRows,
    ComparisonSection,
    RowEditor,
    with_main_loss,
)
from scoreviz.gui.controls.numbers import NumberBox, NumberRow, NumberSlider, RatioSlider
from scoreviz.gui.controls.pair_formulas import LinkSection, written_pair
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
from scoreviz.gui.widgets.buttons import IconButton
from scoreviz.gui.widgets.labels import ErrorLabel, ThemedLabel, small_print
from scoreviz.gui.widgets.typeset import NamedFormula
from scoreviz.model.link_choice import LinkChoice, split_shift
from scoreviz.model.links.rounding import EXACT, TYPES
from scoreviz.model.loss_choice import LossChoice
from scoreviz.model.scene import MOST_COMPARED, Scene
from scoreviz.model.specs import MATCHED, Spec, link_parameters
from scoreviz.notation.formulas import formulas
from scoreviz.notation.glossary import DEFINITIONS
from scoreviz.notation.names import agreements, assumptions
from scoreviz.plotting.hidden_parts import ANSWERS
from scoreviz.plotting.mark_style import link_and_eta_roles
from scoreviz.plotting.marks import AnyRole
from scoreviz.plotting.style import Space
from scoreviz.workspaces.explore.gui.store import ExplorerStore, SweepPlayer
from scoreviz.workspaces.explore.plots.registry import PLOTS, solve_and_cache

_PRESETS = ("0", "1/5", "1/2", "2/3", "3/4", "1")


class _EtaSection(Section[ExplorerStore]):
    def __init__(self, store: ExplorerStore, play: SweepPlayer) -> None:
        super().__init__(store)
        self._complaint = ErrorLabel()
        self.box = self.number_box("eta", "Class probability eta", 0, 1, 0.01)
        self.box.chosen.connect(partial(self.write, "eta"))
        self.box.refused.connect(self._complaint.show_text)
        self.box.lineEdit().textEdited.connect(self._complaint.hide)
        self._slider = NumberSlider(0, 1, 0.001)
        self._slider.setAccessibleName("Class probability slider")
        self._slider.chosen.connect(partial(self.write, "eta"))
        self._presets = {Fraction(text): self._preset(text) for text in _PRESETS}
        player = play.button("play_button", "Play or pause a sweep of η")
        meaning = f"{DEFINITIONS['eta']} Type 0.75, 3/4, 75% or 1e-9."
        title = row(
            defined_heading("True &probability of class +1, η", meaning, self.box), None, player
        )
        presets = row(*self._presets.values())
        self.setLayout(
            column(title, self.box, self._complaint, Space.HAIR, self._slider, Space.HAIR, presets)
        )

    def _preset(self, text: str) -> QToolButton:
        preset = QToolButton()
        preset.setText(text)
        preset.setProperty("kind", "preset")
        preset.setAccessibleName(f"Set eta to {text}")
        preset.setCheckable(True)
        preset.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        preset.clicked.connect(partial(self._choose_preset, text))
        return preset

    def _choose_preset(self, text: str, _checked: bool = False) -> None:
        self.write("eta", text)
        self.refresh()  # a second click must not leave the button up

    def refresh(self) -> None:
        eta = self.store.scene.eta
        self._complaint.hide()
        self.box.show_number(eta)
        self._slider.show_number(eta)
        for value, preset in self._presets.items():
            preset.setChecked(value == eta)


class _ExplorerLossSection(Section[ExplorerStore]):
    def __init__(self, store: ExplorerStore) -> None:
        super().__init__(store)
        self._picker = LossPicker(
            "loss", "Loss", lambda typed: solve_and_cache(store.scene.changed(loss=typed))
        )
        self._picker.chosen.connect(self._choose)
        self._loss = NamedFormula("loss", DEFINITIONS["loss"])
        self._best = NamedFormula(
            "minimizer", f"{DEFINITIONS['minimizer']}\n{DEFINITIONS['conditional risk']}"
        )
        self._loss.formula.setObjectName("loss_formula")
        self._agreement = named(small_print(), "loss_agreement")
        self._unwritten = small_print("The minimizer has no formula: it is found numerically.")
        self._assumed = named(small_print(), "loss_assumed")
        self._weights = button("Plot the weight function", self._plot_weights, "weights", "quiet")
        box = self._picker.box
        title = defined_heading("Trained with this l&oss", DEFINITIONS["loss"], box)
        written = self._loss, self._assumed, self._agreement, self._best, self._unwritten
        self.setLayout(column(title, self._picker, row(self._weights, None), Space.SMALL, *written))

    def _plot_weights(self) -> None:
        self.write("plots", [*self.store.scene.plots, "weight_function"])

    def _choose(self, loss: LossChoice, gesture: object) -> None:
        self.store.replace(with_main_loss(self.store.scene, loss), gesture)

    def refresh(self) -> None:
        scene = self.store.scene
        self._picker.show_choice(scene.loss, scene.link)
        self._weights.setVisible(scene.loss.name == "beta" and "weight_function" not in scene.shown)

    def describe(self) -> None:
        written = formulas(self.store.result)
        hidden = not self.store.hidden_parts.parts.isdisjoint({ANSWERS, "best", "formula"})
        self._loss.show_lines(written.loss)
        assumed = "; ".join(assumptions(self.store.result.scene.loss))
        self._assumed.show_text(assumed and f"Assumed: {assumed}.")
        self._best.show_lines(() if hidden else written.minimizer)
        self._agreement.show_text("" if hidden else agreements(self.store.result)[0])
        self._unwritten.setVisible(not written.minimizer and not hidden)


class _ComparedLinks(ComparedRows[ExplorerStore]):
    def __init__(self, store: ExplorerStore) -> None:
        add = IconButton("plus", "Add a link", self._add_link, "add_compared_link", "quiet")
        super().__init__(store, "compare_link", "compare_link", "link", add)

    def editor(self, index: int, name: str) -> RowEditor:
        picker = link_picker(name, f"Compared link {index + 1}")
        picker.chosen.connect(partial(self.choose, index))
        shifts = container(column(*shift_rows(picker)))

        def show(link: LinkChoice) -> None:
            picker.show_spec(link)
            shifts.setVisible(isinstance(link, Spec) and link.name != MATCHED)

        return RowEditor(container(column(picker, shifts)), picker.top_line, show)

    def roles(self) -> Sequence[AnyRole]:
        return link_and_eta_roles(self.store.scene)[0]

    def _add_link(self) -> None:
        """Add the first link that is not yet drawn, under its own name or as the loss's."""
        scene = self.store.scene
        drawn = {each.name for each in (scene.link, scene.loss, *self.values)} | {MATCHED}
        self.append(next(Spec(name) for name in link_parameters() if name not in drawn))


class _ComparedEtas(ComparedRows[ExplorerStore]):
    def __init__(self, store: ExplorerStore) -> None:
        keep = IconButton("pin", "Keep this η", self._keep, "keep_eta", "quiet")
        keep.setToolTip("Keeps the present curve in the plots while η moves on.")
        super().__init__(store, "compare_eta", "compare_eta", "η", keep)
        store.edited.connect(self._offer)
        self._offer()

    def editor(self, index: int, name: str) -> RowEditor:
        box = NumberBox(f"Compared eta {index + 1}", parse_eta, 0, 1, 0.01)
        number = NumberRow("η", box, NumberSlider(0, 1, 0.01))
        number.set_name(name)
        number.chosen.connect(partial(self.choose, index))
        line = row(number)
        return RowEditor(container(line), line, number.show_number)

    def roles(self) -> Sequence[AnyRole]:
        return link_and_eta_roles(self.store.scene)[1]

    def _keep(self) -> None:
        self.append(self.store.scene.eta)

    def _offer(self) -> None:
        self.add.setEnabled(self.store.scene.eta not in self.values)


class _ShiftSection(FoldedSection[ExplorerStore]):
    """The link's scale, offset and precision. The link's selector owns the first two rows."""

    def __init__(self, store: ExplorerStore, link: SpecSelector) -> None:
        super().__init__(store, "&Scale, offset and precision", "shift_fold")
        self._note = small_print()
        self._precision = combo_box("precision", "Precision")
        self._precision.setToolTip("The score, and then the probability, are rounded to this type.")
        for name in (EXACT, *TYPES):
            self._precision.addItem(name, name)
        self._precision.textActivated.connect(partial(self.write, "precision"))
        precision = row(ThemedLabel("precision", "muted"), self._precision, spacing=Space.MEDIUM)
        precision.setStretch(1, 1)
        self.setLayout(column(self._note, *shift_rows(link), Space.SMALL, precision))

    def refresh(self) -> None:
        link, precision = self.store.scene.link, self.store.scene.precision
        self._precision.setCurrentText(str(precision or EXACT))
        self._note.setText("Choose a named link to scale or shift it.")
        if isinstance(link, Spec) and link.name != MATCHED:
            self._note.setText("The link reads scale × t + offset.")
        self.reveal((*split_shift(link)[1:], precision), (1, 0, None))


class _WeightSection(FoldedSection[ExplorerStore]):
    def __init__(self, store: ExplorerStore) -> None:
        super().__init__(store, "Class &weight and threshold", "weight_fold")
        weight = self.number_box("weight", "Weight on class +1", 1e-6, 1e6, 1)
        threshold = self.number_box("threshold", "Decision threshold", 0, 1, 0.05)
        self._rows = {
            "weight": NumberRow("weight on class +1", weight, RatioSlider(0.01, 100)),
            "threshold": NumberRow("decision threshold", threshold, NumberSlider(0.01, 0.99, 0.01)),
        }
        for field, each in self._rows.items():
            each.chosen.connect(partial(self.write, field))
        self.setLayout(column(*self._rows.values()))

    def refresh(self) -> None:
        scene = self.store.scene
        for field, each in self._rows.items():
            each.show_number(getattr(scene, field))
        self.reveal((scene.weight, scene.threshold), (Scene().weight, Scene().threshold))


class _PlotsSection(PlotTicks[ExplorerStore]):
    """A tick for each plot, for the two terms of the conditional risk, and for their slopes."""

    def __init__(self, store: ExplorerStore, show_table: Callable[[], None]) -> None:
        super().__init__(store, PLOTS)
        self._terms = named(QCheckBox("The two terms of C(η, t)"), "terms")
        self._terms.clicked.connect(lambda: self.write("terms", self._terms.isChecked()))
        self._slopes = named(QCheckBox("Slopes at the minimizer"), "slopes")
        self._slopes.setToolTip("Draws the tangents of the two terms of C(η, t) at t*.")
        self._slopes.clicked.connect(lambda: self.write("slopes", self._slopes.isChecked()))
        table = row(button("Loss × link table", show_table, kind="quiet"), None)
        below = column(Space.SMALL, self._terms, self._slopes, table, spacing=Space.HAIR)
        self._column.addLayout(below)

    def refresh(self) -> None:
        super().refresh()
        scene = self.store.scene
        self._terms.setChecked(scene.shows_terms)
        self._terms.setEnabled(not scene.slopes and not scene.compare_eta)
        self._slopes.setChecked(scene.slopes)


class ExplorerControls(SceneControls):
    """The explorer's dock. `in_view` and `folded` list its sections from the top down."""

    def __init__(self, store: ExplorerStore, play: SweepPlayer, table: Callable[[], None]) -> None:
        super().__init__()
        eta, loss = _EtaSection(store, play), _ExplorerLossSection(store)
        link = LinkSection(store, link_picker(), written_pair, DEFINITIONS["link"])
        in_view = as_part("eta", eta), as_part("loss", loss), as_part("link", link)
        lists = _ComparedEtas(store), ComparedLosses(store, solve_and_cache), _ComparedLinks(store)
        folded = [
            ComparisonSection("&Compare η, losses and links", lists, MOST_COMPARED),
            _ShiftSection(store, link.selector),
            _WeightSection(store),
            _PlotsSection(store, table),
        ]
        self.follow(eta, in_view, folded)
        self.setFocusProxy(eta.box)
