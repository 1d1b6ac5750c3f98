"""The panel that shows the derivation. Only the lines that hold η change during a drag."""

from functools import partial

from PySide6.QtCore import QEvent, QSize
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from scoreviz.gui.widgets.basic import button, column, container, digits_wide, row, scroll_area
from scoreviz.gui.widgets.labels import ThemedLabel, heading
from scoreviz.gui.widgets.typeset import FormulaView
from scoreviz.model.exact import LOG_ODDS_MULTIPLE
from scoreviz.notation.text import formula_html
from scoreviz.plotting.style import Space
from scoreviz.workspaces.explore.derivation import TITLES, derive
from scoreviz.workspaces.explore.gui.store import ExplorerStore


class _LiveLabel(QWidget):
    """Wrapped rich text that can change during a drag without moving the layout at each step."""

    def __init__(self) -> None:
        super().__init__()
        self.words = ThemedLabel(rich=True)
        self.words.setParent(self)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._length = 0

    def show_text(self, text: str) -> None:
        self.words.setText(text)
        if len(text) != self._length:  # digits are all as wide, so equal lengths wrap alike
            self._length = len(text)
            self._fit()

    def _fit(self) -> None:
        height = max(self.words.heightForWidth(self.width()), 0)
        self.setFixedHeight(height)
        self.words.resize(self.width(), height)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._fit()


class DerivationPanel(QWidget):
    """The side panel with the steps from the conditional risk to the link."""

    def __init__(self, store: ExplorerStore) -> None:
        super().__init__()
        self._store = store
        self._preface = _LiveLabel()
        offers = [
            button(f"{name.capitalize()} loss", partial(store.edit, loss=name))
            for name in LOG_ODDS_MULTIPLE
        ]
        self._offers = container(row(*offers))
        self.formulas = [FormulaView() for _ in TITLES]
        self._lines = [_LiveLabel() for _ in TITLES]
        parts = zip(TITLES, self.formulas, self._lines, strict=True)
        self._steps = [
            container(column(heading(f"{number}. {title}"), formula, line, spacing=1))
            for number, (title, formula, line) in enumerate(parts, start=1)
        ]
        page = self._preface, self._offers, *self._steps, None
        contents = column(*page, margin=Space.LARGE, spacing=Space.MEDIUM)
        self.setLayout(column(scroll_area(contents)))
        store.changed.connect(self._refresh)

    def sizeHint(self) -> QSize:
        return QSize(digits_wide(44), 500)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        hidden = self._store.hidden_parts.answers or "best" in self._store.hidden_parts.parts
        derivation = None if hidden else derive(self._store.result)
        absent = "The derivation is written out for these two losses."
        self._preface.show_text(
            derivation.preface if derivation else "Answer the question first." if hidden else absent
        )
        self._offers.setVisible(not derivation and not hidden)
        reached = len(derivation.substituted) if derivation else 0
        for index, step in enumerate(self._steps):
            step.setVisible(index < reached)
            if derivation and index < reached:
                self.formulas[index].show_lines([derivation.general[index]])
                self._lines[index].show_text(formula_html(derivation.substituted[index]))
                self._lines[index].words.set_hue(
                    "orange" if index + 1 == reached < len(TITLES) else "blue"
                )
