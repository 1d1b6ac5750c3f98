"""Provides the small buttons in a plot's corner, which match the plot's font and colours."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QWidget

from scoreviz.gui.canvas.style import CanvasStyle
from scoreviz.plotting.style import Space, blend

_HEIGHT, _PADDING = 1.55, 0.55  # ems
_TINT = 0.14


class CornerButton(QAbstractButton):
    """Shows muted text: outlined on hover, tinted if checked, and filled if `highlighted`."""

    def __init__(self, parent: QWidget, text: str, purpose: str) -> None:
        super().__init__(parent)
        self.setText(text)
        self.setToolTip(purpose)
        self.setAccessibleName(purpose)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the plot's own keys do the same
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.hide()
        self.highlighted = False
        self._style: CanvasStyle | None = None

    def set_style(self, style: CanvasStyle) -> None:
        """Take the plot's colours and font, and resize to fit the text."""
        self._style, height = style, round(_HEIGHT * style.em)
        width = QFontMetrics(style.small).horizontalAdvance(self.text())
        self.resize(max(width + round(2 * _PADDING * style.em), height), height)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._style is None:
            return
        theme = self._style.theme
        fill, colour = theme.background, theme.muted
        if self.isChecked():
            fill, colour = blend(theme.background, theme.blue, _TINT), theme.blue
        elif self.highlighted:
            fill, colour = theme.blue, theme.background
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setBrush(QColor(fill))
            painter.setPen(QColor(theme.blue if self.underMouse() or self.hasFocus() else fill))
            face = QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
            painter.drawRoundedRect(face, Space.RADIUS, Space.RADIUS)
            painter.setPen(QPen(QColor(colour), 1.4))
            painter.setFont(self._style.small)
            self.paint_face(painter)

    def paint_face(self, painter: QPainter) -> None:
        painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self.text())


class EnlargeButton(CornerButton):
    """Shows four corner brackets in place of text."""

    def paint_face(self, painter: QPainter) -> None:
        far, near = 0.24 * self.height(), 0.09 * self.height()
        painter.translate(QRectF(self.rect()).center())
        for _ in range(4):
            painter.drawPolyline([QPointF(near, far), QPointF(far, far), QPointF(far, near)])
            painter.rotate(90)
