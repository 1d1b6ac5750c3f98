"""A button as wide as the panel, with wrapped text and a mark: a choice, or a summary's row."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from scoreviz.gui.lessons.outcomes import LOOKS, paint_card, paint_outcome
from scoreviz.gui.lessons.prose_view import ProseView
from scoreviz.gui.look.theme import body_font, current_theme
from scoreviz.gui.widgets.basic import column
from scoreviz.lessons.record import Outcome
from scoreviz.plotting.style import Space

_MARK, _INDENT = 1.15, 2.2  # ems


class MarkedButton(QAbstractButton):
    """It shows `letter` until it has an outcome. Without a letter, it has no frame either."""

    def __init__(self, action: Callable[[], object], name: str, letter: str = "") -> None:
        super().__init__()
        self.setObjectName(name)
        self.outcome: Outcome | None = None
        self._letter, self.words = letter, ProseView()
        self._column = column(self.words)
        self.setLayout(self._column)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setFont(body_font())
        self.clicked.connect(lambda: action())
        self._indent()

    def say(self, text: str, outcome: Outcome | None) -> None:
        self.words.say(text)
        self.outcome = outcome
        self.setAccessibleName(self.words.text())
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
        em, lit = (
            self.font().pixelSize(),
            self.isEnabled() and (self.underMouse() or self.hasFocus()),
        )
        side = _MARK * em
        spot = QRectF((_INDENT * em - side) / 2, (self.height() - side) / 2, side, side)
        hue = LOOKS[self.outcome][1] if self.outcome and self._letter else ""
        with QPainter(self) as painter:
            if self._letter or lit:
                paint_card(painter, QRectF(self.rect()), hue, hue or ("blue" if lit else "border"))
            if self.outcome:
                paint_outcome(painter, self.outcome, spot)
            else:
                painter.setPen(QColor(current_theme().muted))
                painter.drawText(spot, Qt.AlignmentFlag.AlignCenter, self._letter)
