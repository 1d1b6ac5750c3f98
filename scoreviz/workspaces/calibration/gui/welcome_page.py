"""The page that stands in for the plots: what the check is for, or what it must ask first."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QPushButton, QSizePolicy, QWidget

from scoreviz.gui.widgets.basic import column, container, row, scroll_area
from scoreviz.gui.widgets.buttons import Button, IconButton
from scoreviz.gui.widgets.labels import ThemedLabel, small_print
from scoreviz.plotting.style import Space, Type
from scoreviz.workspaces.calibration.gui.source_panel import ProblemQuestion, SourcePanel
from scoreviz.workspaces.calibration.gui.store import CheckStore, Outcome
from scoreviz.workspaces.calibration.scene import samples

_COLUMNS = 3
_CARD_WIDTH = 244
_INVITATION = (
    "Are your model's probabilities right?",
    "Drop a file here, with scores and a true label for each held-out row: "
    "CSV, Excel, Parquet, JSON or NumPy.",
)


def _card(name: str, store: CheckStore) -> QPushButton:
    sample = samples()[name]
    card = Button("", partial(store.open, sample.path), f"sample_{name}", "card")
    heading, detail = ThemedLabel(sample.title, bold=True), small_print(sample.about)
    for label in (heading, detail):
        label.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    card.setAccessibleName(f"Sample: {sample.title}")
    card.setLayout(column(heading, detail, None, margin=Space.LARGE))
    card.setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Minimum)
    card.setMaximumWidth(_CARD_WIDTH)
    return card


class WelcomePage(QWidget):
    """Offers to open a file or a sample, or else says why the open file gave no result."""

    def __init__(self, store: CheckStore, panel: SourcePanel) -> None:
        super().__init__()
        action = IconButton("folder-open", "Open a score file…", panel.ask_for_file, kind="primary")
        self._headline = ThemedLabel(scale=Type.TITLE, bold=True)
        self._detail = ThemedLabel(hue="muted")
        samples_heading = ThemedLabel("Or try a sample", "muted")
        for label in (self._headline, self._detail, samples_heading):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        grid = QGridLayout()
        grid.setSpacing(Space.LARGE)
        for index, name in enumerate(samples()):
            grid.addWidget(_card(name, store), *divmod(index, _COLUMNS))
        cards = container(grid)
        cards.setMaximumWidth(_COLUMNS * (_CARD_WIDTH + Space.LARGE))
        centred = row(None, cards, None)
        centred.setStretch(1, 100)
        self._choices = container(
            column(row(None, action, None), Space.WIDE, samples_heading, centred)
        )
        self._question = ProblemQuestion(store, panel.ask_for_labels)
        question = row(None, self._question, None)
        parts = (None, self._headline, self._detail, question, self._choices, None)
        self.setLayout(column(scroll_area(column(*parts, margin=Space.WIDE, spacing=Space.LARGE))))

    def show_outcome(self, outcome: Outcome) -> None:
        self._question.show_outcome(outcome)
        title = "One question first" if outcome.answers else "This file needs a closer look"
        headline, detail = (title, outcome.problem) if outcome.problem else _INVITATION
        self._headline.setText(headline)
        self._detail.setText(detail)
        self._choices.setVisible(not outcome.problem)
