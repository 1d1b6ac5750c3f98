"""The small buttons in a plot's corner. They paint themselves, to match the plot's type."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QWidget

from scoreviz.gui.canvas.brush import Brush
from scoreviz.plotting.style import Space, blend

_HEIGHT, _PADDING = 1.55, 0.55  # ems
_TINT = 0.14


class CornerButton(QAbstractButton):
    """Muted text, outlined under the pointer, tinted when checked and filled when `urged`."""

    def __init__(self, parent: QWidget, words: str, purpose: str) -> None:
        super().__init__(parent)
        self.setText(words)
        self.setToolTip(purpose)
        self.setAccessibleName(purpose)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the plot's own keys do the same
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.hide()
        self.urged = False
        self._brush: Brush | None = None

    def dress(self, brush: Brush) -> None:
        self._brush, height = brush, round(_HEIGHT * brush.em)
        words = QFontMetrics(brush.small).horizontalAdvance(self.text())
        self.resize(max(words + round(2 * _PADDING * brush.em), height), height)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._brush is None:
            return
        theme = self._brush.theme
        ground, ink = theme.background, theme.muted
        if self.isChecked():
            ground, ink = blend(theme.background, theme.blue, _TINT), theme.blue
        elif self.urged:
            ground, ink = theme.blue, theme.background
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setBrush(QColor(ground))
            painter.setPen(QColor(theme.blue if self.underMouse() or self.hasFocus() else ground))
            face = QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
            painter.drawRoundedRect(face, Space.RADIUS, Space.RADIUS)
            painter.setPen(QPen(QColor(ink), 1.4))
            painter.setFont(self._brush.small)
            self.paint_face(painter)

    def paint_face(self, painter: QPainter) -> None:
        painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self.text())


class EnlargeButton(CornerButton):
    def paint_face(self, painter: QPainter) -> None:
        far, near = 0.24 * self.height(), 0.09 * self.height()
        painter.translate(QRectF(self.rect()).center())
        for _ in range(4):
            painter.drawPolyline([QPointF(near, far), QPointF(far, far), QPointF(far, near)])
            painter.rotate(90)
