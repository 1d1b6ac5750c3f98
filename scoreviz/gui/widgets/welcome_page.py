"""The page that an empty workspace shows: what it is for, and samples to click."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QPushButton, QSizePolicy, QWidget

from scoreviz.gui.widgets.basic import button, column, container, row, scroll_area
from scoreviz.gui.widgets.labels import ThemedLabel, small_print
from scoreviz.plotting.style import Space, Type

_COLUMNS = 3
_CARD_WIDTH = 244


def _card(name: str, title: str, about: str, choose: Callable[[], object]) -> QPushButton:
    card = button("", choose, f"sample_{name}", "card")
    heading, detail = ThemedLabel(title, bold=True), small_print(about)
    for label in (heading, detail):
        label.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    card.setAccessibleName(f"Sample: {title}")
    card.setLayout(column(heading, detail, None, margin=Space.LARGE))
    card.setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Minimum)
    card.setMaximumWidth(_CARD_WIDTH)
    return card


class WelcomePage(QWidget):
    """Shows a headline, a button and `samples`, which maps names to titles and descriptions."""

    def __init__(
        self,
        action: QPushButton,
        samples: Mapping[str, tuple[str, str]],
        choose: Callable[[str], object],
    ) -> None:
        super().__init__()
        self._headline = ThemedLabel(scale=Type.TITLE, bold=True)
        self._detail = ThemedLabel(hue="muted")
        samples_heading = ThemedLabel("Or try a sample", "muted")
        for label in (self._headline, self._detail, samples_heading):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        grid = QGridLayout()
        grid.setSpacing(Space.LARGE)
        for index, (name, (title, about)) in enumerate(samples.items()):
            grid.addWidget(
                _card(name, title, about, partial(choose, name)), *divmod(index, _COLUMNS)
            )
        cards = container(grid)
        cards.setMaximumWidth(_COLUMNS * (_CARD_WIDTH + Space.LARGE))
        centred = row(None, cards, None)
        centred.setStretch(1, 100)
        self._choices = container(
            column(row(None, action, None), Space.WIDE, samples_heading, centred)
        )
        self._below = row(None, None)
        parts = (None, self._headline, self._detail, self._below, self._choices, None)
        self.setLayout(column(scroll_area(column(*parts, margin=Space.WIDE, spacing=Space.LARGE))))

    def add_below_words(self, widget: QWidget) -> None:
        self._below.insertWidget(1, widget)

    def show_text(self, headline: str, detail: str, *, offering: bool) -> None:
        self._headline.setText(headline)
        self._detail.setText(detail)
        self._choices.setVisible(offering)
