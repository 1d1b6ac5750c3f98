"""The strip that names the loss and the link while presentation mode hides the controls."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtWidgets import QWidget

from scoreviz.gui.store import Store
from scoreviz.gui.theme import body_font
from scoreviz.gui.widgets.basic import row
from scoreviz.gui.widgets.labels import ThemedLabel
from scoreviz.gui.widgets.typeset import FormulaView
from scoreviz.model.analysis import Analysis
from scoreviz.model.specs import MATCHED
from scoreviz.notation import names, text
from scoreviz.notation.formulas import formulas, loss_in_one_line
from scoreviz.plotting.style import Space

_HEIGHT = 39  # pixels at the usual size of type


class StripEntry(NamedTuple):
    """Holds one formula of the strip, with its name and its colour."""

    name: str
    lines: Sequence[str]  # of LaTeX
    hue: str


class FormulaStrip(QWidget):
    """Three named formulas in a row. A subclass says which, in `_refresh`."""

    def __init__(self, store: Store[Any, Any], name: str) -> None:
        super().__init__()
        self.setObjectName(name)
        self._store = store
        self._shown: object = None
        self._hidden_parts = store.hidden_parts
        self._names = [ThemedLabel() for _ in range(3)]
        self.formulas = [FormulaView(across=True) for _ in self._names]
        line = self._line = row(None, spacing=Space.LARGE)
        for label, formula in zip(self._names, self.formulas, strict=True):
            label.setWordWrap(False)
            line.addWidget(label)
            line.addWidget(formula)
            line.addStretch(1)
            formula.measured.connect(self._share_width)
        line.setContentsMargins(Space.LARGE, 0, Space.LARGE, 0)
        self.setLayout(line)
        self.hide()
        store.changed.connect(self._follow)

    def _follow(self) -> None:
        if self._hidden_parts != self._store.hidden_parts:
            self._hidden_parts, self._shown = self._store.hidden_parts, None
        self._refresh()

    def present(self, scale: float | None) -> None:
        self.setVisible(scale is not None)
        for part in (*self._names, *self.formulas):
            part.setFont(body_font(scale or 1))
        self.setFixedHeight(round(_HEIGHT * (scale or 1)))
        self._share_width()
        self._refresh()

    def _share_width(self) -> None:
        """Divide the width, so that formulas that do not all fit shrink by the same factor."""
        for formula in self.formulas:
            width = formula.sizeHint().width()
            formula.setMaximumWidth(width)
            self._line.setStretchFactor(formula, width)

    def _refresh(self) -> None:
        raise NotImplementedError

    def _show(self, loss: StripEntry, link: StripEntry, matching: StripEntry) -> None:
        parts = [
            StripEntry("", (), "text") if part in self._hidden_parts.parts else each
            for part, each in (("loss", loss), ("link", link), ("link", matching))
        ]
        for name, formula, part in zip(self._names, self.formulas, parts, strict=True):
            name.show_text(part.name)
            name.set_hue(part.hue)
            formula.show_lines(part.lines, part.hue)
        self._share_width()


class LossLinkStrip(FormulaStrip):
    """Shows a two-class loss, its link and the matching link."""

    def __init__(
        self, store: Store[Any, Any], analysis: Callable[[], Analysis | None], name: str
    ) -> None:
        """Make the strip. `analysis` returns the analysis that is on screen, if any."""
        super().__init__(store, name)
        self._analysis = analysis

    def _refresh(self) -> None:
        if self.isHidden() or (analysis := self._analysis()) is None:
            return
        pair, hidden = analysis.pair, self._store.hidden_parts.answers
        if (pair, hidden) == self._shown:
            return
        self._shown, written = (pair, hidden), formulas(analysis)
        loss, weight = names.loss_name(pair.loss), pair.objective.weight
        if weight != 1:
            loss += f", weight {text.fraction(weight)}"
        hue = "text" if hidden else "blue" if pair.matched else "orange"
        link_hidden = hidden and pair.chosen.name == MATCHED
        matching = () if hidden else written.matching
        self._show(
            StripEntry(loss, loss_in_one_line(analysis), "text"),
            StripEntry(names.link_name(pair), () if link_hidden else written.link, hue),
            StripEntry("matching link" if matching else "", matching, "blue"),
        )
