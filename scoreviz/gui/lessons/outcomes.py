"""The widgets that show the outcome of a question: a button with an icon, and the bar of steps."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QWidget

from scoreviz.gui.lessons.prose_view import ProseView
from scoreviz.gui.theme import body_font, current_theme, paint_icon
from scoreviz.gui.widgets.basic import column
from scoreviz.lessons.answers import Outcome
from scoreviz.plotting.style import Space, blend

OUTCOME_STYLES: dict[Outcome, tuple[str, str]] = {  # an icon and a hue
    "right at first try": ("circle-check", "green"),
    "right later": ("circle-check", "blue"),
    "answer shown": ("eye", "muted"),
    "not right yet": ("circle-x", "orange"),
    "not tried": ("circle", "muted"),
}
_TINT = 0.1
_ICON_SIZE, _INDENT = 1.15, 2.2  # ems
_BAR_HEIGHT, _THIN, _THICK, _GAP = 14, 4, 8, 3  # pixels


def paint_outcome(painter: QPainter, outcome: Outcome, spot: QRectF) -> None:
    """Paint the icon of an outcome."""
    glyph, hue = OUTCOME_STYLES[outcome]
    paint_icon(painter, glyph, getattr(current_theme(), hue), spot)


def paint_card(painter: QPainter, place: QRectF, hue: str, outline: str = "") -> None:
    """Paint a rounded background, tinted with one of the theme's hues unless `hue` is empty."""
    theme = current_theme()
    fill = blend(theme.background, getattr(theme, hue), _TINT) if hue else theme.background
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(QColor(fill))
    if outline:
        painter.setPen(QColor(getattr(theme, outline)))
    else:
        painter.setPen(Qt.PenStyle.NoPen)
    painter.drawRoundedRect(place.adjusted(0.5, 0.5, -0.5, -0.5), Space.RADIUS, Space.RADIUS)


class OutcomeButton(QAbstractButton):
    """A wide button with wrapped text, for a choice or a row of the summary.

    It shows `letter` until it has an outcome. Without a letter, it has no frame either.
    """

    def __init__(self, action: Callable[[], object], name: str, letter: str = "") -> None:
        super().__init__()
        self.setObjectName(name)
        self.outcome: Outcome | None = None
        self._letter, self.label = letter, ProseView()
        self._column = column(self.label)
        self.setLayout(self._column)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setFont(body_font())
        self.clicked.connect(lambda: action())
        self._indent()

    def show_text(self, text: str, outcome: Outcome | None) -> None:
        self.label.show_text(text)
        self.outcome = outcome
        self.setAccessibleName(self.label.text())
        self.setAccessibleDescription(outcome or "")
        self.update()

    def _indent(self) -> None:
        edge = Space.MEDIUM - Space.HAIR if self._letter else Space.HAIR
        left = round(_INDENT * self.font().pixelSize())
        self._column.setContentsMargins(left, edge, Space.MEDIUM, edge)

    def sizeHint(self) -> QSize:
        return self._column.sizeHint()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._indent()
        super().changeEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        em, highlighted = (
            self.font().pixelSize(),
            self.isEnabled() and (self.underMouse() or self.hasFocus()),
        )
        side = _ICON_SIZE * em
        spot = QRectF((_INDENT * em - side) / 2, (self.height() - side) / 2, side, side)
        hue = OUTCOME_STYLES[self.outcome][1] if self.outcome and self._letter else ""
        with QPainter(self) as painter:
            if self._letter or highlighted:
                paint_card(
                    painter, QRectF(self.rect()), hue, hue or ("blue" if highlighted else "border")
                )
            if self.outcome:
                paint_outcome(painter, self.outcome, spot)
            else:
                painter.setPen(QColor(current_theme().muted))
                painter.drawText(spot, Qt.AlignmentFlag.AlignCenter, self._letter)


class StepBar(QWidget):
    """Shows one dash for each step, coloured by its outcome. A click goes to that step."""

    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("lesson_steps")
        self.setAccessibleName("Steps of the lesson")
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
