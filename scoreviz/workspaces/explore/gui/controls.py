"""The explorer's controls: η, the loss and the link, and the folded sections below them."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from operator import attrgetter

from PySide6.QtWidgets import QCheckBox, QSizePolicy, QToolButton

from scoreviz.core.numbers import parse_eta
from scoreviz.gui.controls.comparison import (
    ComparedLosses,
    ComparedRows,
    ComparisonSection,
    RowEditor,
)
from scoreviz.gui.controls.numbers import NumberBox, NumberRow, NumberSlider, RatioSlider
from scoreviz.gui.controls.pair_formulas import LinkSection, LossSection, written_pair
from scoreviz.gui.controls.pickers import LinkPicker, SpecSelector, shift_rows
from scoreviz.gui.controls.sections import FoldedSection, PlotTicks, SceneControls, Section, as_part
from scoreviz.gui.widgets.basic import column, container, named, row, styled
from scoreviz.gui.widgets.buttons import Button, IconButton
from scoreviz.gui.widgets.fields import ChoiceBox
from scoreviz.gui.widgets.labels import ThemedLabel, heading, small_print
from scoreviz.gui.widgets.typeset import NamedFormula
from scoreviz.model.link_choice import LinkChoice, split_shift
from scoreviz.model.links.rounding import EXACT, TYPES
from scoreviz.model.loss_choice import Formula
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
        box = self.box = self.number_box("eta", "Class probability eta", 0.01)
        slider = named(NumberSlider(0, 1, 0.001), "", "Class probability slider")
        for control in (box, slider):
            self.bind("eta", control.chosen, control.show_number)
        self._presets = {Fraction(text): self._preset(text) for text in _PRESETS}
        player = play.button("play_button", "Play or pause a sweep of η")
        meaning = f"{DEFINITIONS['eta']} Type 0.75, 3/4, 75% or 1e-9."
        title = row(heading("True &probability of class +1, η", box, meaning), None, player)
        presets = row(*self._presets.values())
        self.setLayout(column(title, box, box.error, Space.HAIR, slider, Space.HAIR, presets))

    def _preset(self, text: str) -> QToolButton:
        preset = named(styled(QToolButton(), kind="preset"), "", f"Set eta to {text}")
        preset.setText(text)
        preset.setCheckable(True)
        preset.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        preset.clicked.connect(partial(self._choose_preset, text))
        return preset

    def _choose_preset(self, text: str, _checked: bool = False) -> None:
        self.write("eta", text)
        self.refresh()  # a second click must not leave the button up

    def refresh(self) -> None:
        super().refresh()
        for value, preset in self._presets.items():
            preset.setChecked(value == self.store.scene.eta)


class _ExplorerLossSection(LossSection[ExplorerStore]):
    def __init__(self, store: ExplorerStore) -> None:
        self._loss = NamedFormula("loss", DEFINITIONS["loss"])
        self._best = NamedFormula(
            "minimizer", f"{DEFINITIONS['minimizer']}\n{DEFINITIONS['conditional risk']}"
        )
        self._loss.formula.setObjectName("loss_formula")
        self._agreement = named(small_print(), "loss_agreement")
        self._unwritten = small_print("The minimizer has no formula: it is found numerically.")
        self._assumed = named(small_print(), "loss_assumed")
        self._weights = Button("Plot the weight function", self._plot_weights, "weights", "quiet")
        offer = row(self._weights, None)
        written = self._loss, self._assumed, self._agreement, self._best, self._unwritten
        super().__init__(store, "loss", self._solve, offer, Space.SMALL, *written)

    def _solve(self, typed: Formula) -> object:
        return solve_and_cache(self.store.scene.changed(loss=typed))

    def _plot_weights(self) -> None:
        self.store.edit(plots=[*self.store.scene.plots, "weight_function"])

    def refresh(self) -> None:
        super().refresh()
        scene = self.store.scene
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
        super().__init__(store, "compare_link", "link", add)

    def editor(self, index: int, name: str) -> RowEditor:
        picker = LinkPicker(name, f"Compared link {index + 1}")
        picker.chosen.connect(partial(self.choose, index))
        shifts = container(column(*shift_rows(picker)))

        def show(link: LinkChoice) -> None:
            picker.show_spec(link)
            shifts.setVisible(isinstance(link, Spec) and link.name != MATCHED)

        return container(column(picker, shifts)), picker.top_line, show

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
        super().__init__(store, "compare_eta", "η", keep)
        store.edited.connect(self._offer)
        self._offer()

    def editor(self, index: int, name: str) -> RowEditor:
        box = NumberBox(f"Compared eta {index + 1}", parse_eta, 0, 1, 0.01)
        number = NumberRow("η", box, NumberSlider(0, 1, 0.01), name)
        number.chosen.connect(partial(self.choose, index))
        line = row(number)
        return container(line), line, number.show_number

    def roles(self) -> Sequence[AnyRole]:
        return link_and_eta_roles(self.store.scene)[1]

    def _keep(self) -> None:
        self.append(self.store.scene.eta)

    def _offer(self) -> None:
        self.add.setEnabled(self.store.scene.eta not in self.values)


def _shift_and_precision(scene: Scene) -> object:
    return split_shift(scene.link)[1:], scene.precision


class _ShiftSection(FoldedSection[ExplorerStore]):
    """The link's scale, offset and precision. The link's selector owns the first two rows."""

    def __init__(self, store: ExplorerStore, link: SpecSelector) -> None:
        super().__init__(store, "&Scale, offset and precision", "shift_fold", _shift_and_precision)
        self._note = small_print()
        box = ChoiceBox("precision", "Precision", {name: name for name in (EXACT, *TYPES)})
        box.setToolTip("The score, and then the probability, are rounded to this type.")
        self.bind("precision", box.chosen, lambda value: box.show_choice(str(value or EXACT)))
        precision = row(ThemedLabel("precision", "muted"), box, spacing=Space.MEDIUM, growing=[box])
        self.setLayout(column(self._note, *shift_rows(link), Space.SMALL, precision))

    def refresh(self) -> None:
        super().refresh()
        link = self.store.scene.link
        self._note.setText("Choose a named link to scale or shift it.")
        if isinstance(link, Spec) and link.name != MATCHED:
            self._note.setText("The link reads scale × t + offset.")


class _WeightSection(FoldedSection[ExplorerStore]):
    def __init__(self, store: ExplorerStore) -> None:
        watched = attrgetter("weight", "threshold")
        super().__init__(store, "Class &weight and threshold", "weight_fold", watched)
        weight = self.number_row("weight", "weight on class +1", RatioSlider(0.01, 100), 1)
        slider = NumberSlider(0.01, 0.99, 0.01)
        threshold = self.number_row("threshold", "decision threshold", slider, 0.05)
        self.setLayout(column(weight, threshold))


class _PlotsSection(PlotTicks[ExplorerStore]):
    """A tick for each plot, for the two terms of the conditional risk, and for their slopes."""

    def __init__(self, store: ExplorerStore, show_table: Callable[[], None]) -> None:
        super().__init__(store, PLOTS)
        terms = self._terms = named(QCheckBox("The two terms of C(η, t)"), "terms")
        self.bind("terms", terms.clicked, terms.setChecked, "shows_terms")
        slopes = named(QCheckBox("Slopes at the minimizer"), "slopes")
        slopes.setToolTip("Draws the tangents of the two terms of C(η, t) at t*.")
        self.bind("slopes", slopes.clicked, slopes.setChecked)
        table = row(Button("Loss × link table", show_table, kind="quiet"), None)
        self._column.addLayout(column(Space.SMALL, terms, slopes, table, spacing=Space.HAIR))

    def refresh(self) -> None:
        super().refresh()
        scene = self.store.scene
        self._terms.setEnabled(not scene.slopes and not scene.compare_eta)


class ExplorerControls(SceneControls):
    """The explorer's dock. `in_view` and `folded` list its sections from the top down."""

    def __init__(self, store: ExplorerStore, play: SweepPlayer, table: Callable[[], None]) -> None:
        eta, loss = _EtaSection(store, play), _ExplorerLossSection(store)
        link = LinkSection(store, LinkPicker("link", "Link"), written_pair, DEFINITIONS["link"])
        in_view = as_part("eta", eta), as_part("loss", loss), as_part("link", link)
        lists = _ComparedEtas(store), ComparedLosses(store, solve_and_cache), _ComparedLinks(store)
        folded = [
            ComparisonSection("&Compare η, losses and links", lists, MOST_COMPARED),
            _ShiftSection(store, link.selector),
            _WeightSection(store),
            _PlotsSection(store, table),
        ]
        super().__init__(eta, in_view, folded)
        self.setFocusProxy(eta.box)
