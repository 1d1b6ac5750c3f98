"""The sections that choose a loss and a link, and the strip of their formulas when presenting."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtWidgets import QWidget

from scoreviz.gui.controls.formula_field import Solver
from scoreviz.gui.controls.pickers import LossPicker, SpecSelector
from scoreviz.gui.controls.sections import Section, StoreT
from scoreviz.gui.theme import body_font
from scoreviz.gui.widgets.basic import Part, column, named, row
from scoreviz.gui.widgets.labels import ThemedLabel, heading, small_print
from scoreviz.gui.widgets.typeset import FormulaView, NamedFormula
from scoreviz.model.analysis import Analysis
from scoreviz.model.link_choice import LinkFormula
from scoreviz.model.specs import MATCHED
from scoreviz.notation import names, text
from scoreviz.notation.formulas import formulas, loss_in_one_line, parameter_lines
from scoreviz.notation.glossary import DEFINITIONS
from scoreviz.plotting.hidden_parts import HiddenParts
from scoreviz.plotting.style import Space

_HEIGHT = 39  # pixels at the usual size of type
_TITLES = {"loss": "Trained with this l&oss", "link": "Read with this l&ink"}
_MATCHING = "The matching link recovers η from this loss's minimizer t*, wherever that exists."


class WrittenPair(NamedTuple):
    """The names of a loss and a link, and their formulas as lines of LaTeX."""

    loss_name: str
    loss: Sequence[str]
    link_name: str
    link: Sequence[str]
    matching: Sequence[str]  # the matching link, if another is in use
    hue: str  # of the link
    link_is_derived: bool  # from the loss, so that its formula would answer a question
    has_no_match: bool
    agreement: str = ""  # of a typed link with a named one
    link_values: Sequence[str] = ()  # of a typed link's parameters, for where no slider shows them

    def without(self, hidden: HiddenParts) -> "WrittenPair":
        """Return the pair without what would answer a lesson's open question."""
        if not hidden.answers:
            return self
        link = () if self.link_is_derived else self.link
        return self._replace(link=link, matching=(), hue="text", has_no_match=False, agreement="")


Writer = Callable[[Any], WrittenPair]  # takes an analysis


def written_pair(analysis: Analysis) -> WrittenPair:
    """Write out a two-class loss and its link."""
    pair, written, weight = analysis.pair, formulas(analysis), analysis.pair.objective.weight
    return WrittenPair(
        names.loss_name(pair.loss) + ("" if weight == 1 else f", weight {text.fraction(weight)}"),
        loss_in_one_line(analysis),
        names.link_name(pair),
        written.link,
        written.matching,
        "blue" if pair.matched else "orange",
        link_is_derived=pair.chosen.name == MATCHED,
        has_no_match=pair.loss.has_link is False,
        link_values=parameter_lines(
            pair.chosen.parameters if isinstance(pair.chosen, LinkFormula) else {}
        ),
        agreement=names.agreements(analysis)[1],
    )


class ChoiceSection(Section[StoreT]):
    """Chooses the scene's loss or link, under its heading and above any other parts."""

    def __init__(
        self, store: StoreT, field: str, selector: SpecSelector, definition: str, *below: Part
    ) -> None:
        super().__init__(store)
        self.selector = selector
        self.bind(field, selector.chosen, selector.show_spec)
        self.setLayout(column(heading(_TITLES[field], selector.box, definition), selector, *below))


class LossSection(ChoiceSection[StoreT]):
    """Chooses the main two-class loss. If that was a compared one, the two swap places."""

    def __init__(self, store: StoreT, name: str, solve: Solver, *below: Part) -> None:
        picker = LossPicker(name, "Loss", store, solve)
        super().__init__(store, "loss", picker, DEFINITIONS["loss"], *below)

    def write(self, field: str, value: Any, gesture: object = None) -> None:
        scene = self.store.scene
        swap = {value: scene.loss} if value.name != scene.loss.name else {}
        self.store.edit(gesture, loss=value, compare=[swap.get(x, x) for x in scene.compare])


class LinkSection(ChoiceSection[StoreT]):
    """Chooses the link, and shows its formula above that of the matching link."""

    def __init__(
        self, store: StoreT, selector: SpecSelector, writer: Writer, definition: str, *rows: QWidget
    ) -> None:
        self._writer, self._link = writer, NamedFormula("link", definition)
        self._matching = NamedFormula("matching", _MATCHING)
        self._none = small_print("No link matches this loss.")
        self._agreement = named(small_print(), "link_agreement")
        shown = self._link, self._agreement, self._matching, self._none
        super().__init__(store, "link", selector, definition, *rows, Space.SMALL, *shown)

    def describe(self) -> None:
        written = self._writer(self.store.result).without(self.store.hidden_parts)
        self._link.show_lines(written.link, written.hue)
        self._matching.show_lines(written.matching, "blue")
        self._agreement.show_text(written.agreement)
        self._none.setVisible(written.has_no_match)


class FormulaStrip(QWidget):
    """Shows the loss, the link and the matching link in a row, while the dock is hidden."""

    def __init__(self, writer: Writer) -> None:
        super().__init__()
        self._writer, self._shown = writer, object()
        self._names = [ThemedLabel(wrap=False) for _ in range(3)]
        self.formulas = [FormulaView(across=True) for _ in self._names]
        self._line = row(None, margin=(Space.LARGE, 0, Space.LARGE, 0), spacing=Space.LARGE)
        for label, formula in zip(self._names, self.formulas, strict=True):
            self._line.addWidget(label)
            self._line.addWidget(formula)
            self._line.addStretch(1)
            formula.measured.connect(self._share_width)
        self.setLayout(self._line)
        self.hide()

    def present(self, scale: float | None) -> None:
        """Appear with type `scale` times as large as usual, or disappear for None."""
        self.setVisible(scale is not None)
        for part in (*self._names, *self.formulas):
            part.setFont(body_font(scale or 1))
        self.setFixedHeight(round(_HEIGHT * (scale or 1)))
        self._share_width()

    def show_analysis(self, analysis: Any, hidden: HiddenParts) -> None:
        """Show the pair of this analysis, if there is one and the strip is in sight."""
        if self.isHidden() or analysis is None or (analysis.pair, hidden) == self._shown:
            return
        self._shown, pair = (analysis.pair, hidden), self._writer(analysis).without(hidden)
        entries = (
            ("loss", pair.loss_name, pair.loss, "text"),
            ("link", pair.link_name, (*pair.link, *pair.link_values), pair.hue),
            ("link", "matching link" if pair.matching else "", pair.matching, "blue"),
        )
        for label, formula, entry in zip(self._names, self.formulas, entries, strict=True):
            part, name, lines, hue = entry
            label.show_text("" if part in hidden.parts else name)
            label.set_hue(hue)
            formula.show_lines(() if part in hidden.parts else lines, hue)
        self._share_width()

    def _share_width(self) -> None:
        """Divide the width, so that formulas that do not all fit shrink by the same factor."""
        for formula in self.formulas:
            width = formula.sizeHint().width()
            formula.setMaximumWidth(width)
            self._line.setStretchFactor(formula, width)
