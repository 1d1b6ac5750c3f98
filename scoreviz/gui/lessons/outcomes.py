"""The widgets that show the outcome of a question: a button with an icon, and the bar of steps."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from scoreviz.gui.lessons.prose_view import ProseView
from scoreviz.gui.theme import current_theme
from scoreviz.gui.widgets.basic import named, row, styled
from scoreviz.gui.widgets.labels import Glyph
from scoreviz.lessons.answers import Outcome
from scoreviz.notation.prose import plain_text
from scoreviz.plotting.style import Space

OUTCOME_STYLES: dict[Outcome, tuple[str, str]] = {  # an icon and a hue
    "right at first try": ("circle-check", "green"),
    "right later": ("circle-check", "blue"),
    "answer shown": ("eye", "muted"),
    "not right yet": ("circle-x", "orange"),
    "not tried": ("circle", "muted"),
}
_ICON_SIZE = 1.15  # ems
_BAR_HEIGHT, _THIN, _THICK, _GAP = 14, 4, 8, 3  # pixels


class OutcomeButton(QPushButton):
    """A wide button with wrapped text, for a choice or a row of the summary.

    It shows `letter` until it has an outcome. Without a letter, it has no frame either.
    """

    def __init__(self, action: Callable[[], object], name: str, letter: str = "") -> None:
        super().__init__(autoDefault=False)
        styled(named(self, name), kind="" if letter else "listed")
        self.outcome: Outcome | None = None
        self._letter, self.label, self._sign = letter, ProseView(), Glyph(_ICON_SIZE)
        edge = Space.MEDIUM - Space.HAIR if letter else Space.HAIR
        margin = Space.MEDIUM, edge, Space.MEDIUM, edge
        self._row = row(self._sign, self.label, margin=margin, spacing=Space.MEDIUM)
        self.setLayout(self._row)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.clicked.connect(lambda: action())

    def show_text(self, text: str, outcome: Outcome | None) -> None:
        self.outcome = outcome
        self.label.show_text(text)
        self.setAccessibleName(plain_text(text))
        self.setAccessibleDescription(outcome or "")
        glyph, hue = OUTCOME_STYLES[outcome] if outcome else ("", "")
        self._sign.show_icon(glyph, hue or "muted", self._letter)
        styled(self, tint=self._letter and hue)

    def sizeHint(self) -> QSize:
        return self._row.sizeHint()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)


class StepBar(QWidget):
    """Shows one dash for each step, coloured by its outcome. A click goes to that step."""

    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        named(self, "lesson_steps", "Steps of the lesson")
        self.setFixedHeight(_BAR_HEIGHT)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._outcomes: Sequence[Outcome] = ()
        self._index = 0

    def show_steps(self, outcomes: Sequence[Outcome], index: int) -> None:
        self._outcomes, self._index = outcomes, index
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        count = len(self._outcomes)
        self.chosen.emit(min(max(int(event.position().x() / self.width() * count), 0), count - 1))

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, pitch = current_theme(), (self.width() + _GAP) / max(len(self._outcomes), 1)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for index, outcome in enumerate(self._outcomes):
                here = index == self._index
                untried = "text" if here else "border"
                hue = untried if outcome == "not tried" else OUTCOME_STYLES[outcome][1]
                thick = _THICK if here else _THIN
                dash = QRectF(index * pitch, (_BAR_HEIGHT - thick) / 2, max(pitch - _GAP, 1), thick)
                painter.setBrush(QColor(getattr(theme, hue)))
                painter.drawRoundedRect(dash, thick / 2, thick / 2)
