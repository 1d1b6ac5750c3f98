"""The panel that shows the derivation. Only the lines that hold η change during a drag."""

import re
from itertools import zip_longest

from PySide6.QtCore import QEvent, QSize
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from scoreviz.gui.widgets.basic import SIDE_DIGITS, column, digits_wide, scroll_area
from scoreviz.gui.widgets.labels import ThemedLabel, heading
from scoreviz.gui.widgets.typeset import FormulaView
from scoreviz.notation.text import formula_html, unbreakable
from scoreviz.plotting.style import Space
from scoreviz.workspaces.explore.derivation import MOST_STEPS, DerivationStep, derive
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
        """Show display text, without breaking a line inside a short formula."""
        text = re.sub(r"(?<=log) | (?=log |[→∈≈<])|(?<=[→∈≈<]) ", "\u00a0", unbreakable(text))
        self.words.setText(formula_html(text))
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


class _StepView(QWidget):
    """Shows one step: its title, its reason, its formulas and its result at this η."""

    def __init__(self, number: int) -> None:
        super().__init__()
        self._number, self._title = number, heading("")
        self._reason, self.formulas, self._result = _LiveLabel(), FormulaView(), _LiveLabel()
        self._reason.words.set_hue("muted")
        self.setLayout(column(self._title, self._reason, self.formulas, self._result))

    def show_step(self, step: DerivationStep) -> None:
        self._title.setText(f"{self._number}. {step.title}")
        self._reason.show_text(step.reason)
        self.formulas.show_lines(step.formulas)
        self._result.setVisible(bool(step.result))
        self._result.show_text(step.result)
        self._result.words.set_hue("orange" if step.warning else "blue")


class DerivationPanel(QWidget):
    """The side panel with the steps from the conditional risk to the chosen link."""

    def __init__(self, store: ExplorerStore) -> None:
        super().__init__()
        self._store = store
        self._withheld = ThemedLabel()
        self.steps = [_StepView(number + 1) for number in range(MOST_STEPS)]
        page = column(self._withheld, *self.steps, None, margin=Space.LARGE, spacing=Space.LARGE)
        self.setLayout(column(scroll_area(page)))
        store.changed.connect(self._refresh)

    def open(self) -> None:
        """Show the dock that holds this panel, in front of any other."""
        if dock := self.parentWidget():
            dock.show()
            dock.raise_()

    def sizeHint(self) -> QSize:
        return QSize(digits_wide(SIDE_DIGITS), 500)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        hidden, withheld = self._store.hidden_parts, ""
        if hidden.answers:
            withheld = "Answer the question first."
        elif hidden.parts & {"best", "formula"}:
            withheld = "The working appears later in this lesson."
        self._withheld.show_text(withheld)
        steps = [] if withheld else derive(self._store.result)
        if "link" in hidden.parts:
            steps = [step for step in steps if not step.title.endswith("link")]
        for view, step in zip_longest(self.steps, steps):
            view.setVisible(step is not None)
            if step:
                view.show_step(step)
