"""One dash for each step, in the hue of its question's outcome. A click goes to that step."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from scoreviz.gui.lessons.outcomes import LOOKS
from scoreviz.gui.look.theme import current_theme
from scoreviz.lessons.record import Outcome

_HEIGHT, _THIN, _THICK, _GAP = 14, 4, 8, 3  # pixels


class StepBar(QWidget):
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("lesson_steps")
        self.setAccessibleName("Steps of the lesson")
        self.setFixedHeight(_HEIGHT)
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
                hue = untried if outcome == "not tried" else LOOKS[outcome][1]
                thick = _THICK if here else _THIN
                dash = QRectF(index * pitch, (_HEIGHT - thick) / 2, max(pitch - _GAP, 1), thick)
                painter.setBrush(QColor(getattr(theme, hue)))
                painter.drawRoundedRect(dash, thick / 2, thick / 2)
