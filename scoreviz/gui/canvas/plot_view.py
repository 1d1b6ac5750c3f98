"""A canvas that answers the mouse and keys: drag, hover, zoom and pan."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolButton, QWidget

from scoreviz.core.view import View
from scoreviz.gui.appearance import theme_of
from scoreviz.gui.canvas.canvas import Canvas
from scoreviz.gui.widgets.gesture import Burst
from scoreviz.plots.ink import ink_of
from scoreviz.plots.layout.navigation import CurvePoint, nearest_point, panned, zoomed
from scoreviz.plots.marks import Plot
from scoreviz.report.text import number

_Key = Qt.Key
_ARROWS = {
    _Key.Key_Left: (-1, 0),
    _Key.Key_Right: (1, 0),
    _Key.Key_Up: (0, 1),
    _Key.Key_Down: (0, -1),
}
_ZOOMS = {_Key.Key_Plus: 0.8, _Key.Key_Equal: 0.8, _Key.Key_Minus: 1.25}


class _CornerButton(QToolButton):
    def __init__(self, parent: QWidget, purpose: str) -> None:
        super().__init__(parent)
        self.setToolTip(purpose)
        self.setAccessibleName(purpose)
        self.setAutoRaise(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the plot's own keys do the same
        self.setFixedSize(24, 22)


class _EnlargeButton(_CornerButton):
    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme_of(self).muted), 1.4))
            painter.translate(QRectF(self.rect()).center())
            for _ in range(4):
                painter.drawPolyline([QPointF(2, 5.3), QPointF(5.3, 5.3), QPointF(5.3, 2)])
                painter.rotate(90)


class PlotView(Canvas):
    # The last argument of these three is the gesture that the change belongs to.
    dragged = Signal(float, float, object, object)  # x, y and the View
    nudged = Signal(int, object, object)  # steps and the View
    view_chosen = Signal(object, object)  # a View, or None for the automatic one
    enlarge_toggled = Signal()

    def __init__(self) -> None:
        self._buttons: list[QToolButton] = []
        self.hovered: CurvePoint | None = None
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.reads_out = True
        self.drag_pans = False
        self._zoom: View | None = None
        self._burst, self._drag = Burst(), object()
        self._pan_from: tuple[QPointF, Plot] | None = None
        self._dragging = False
        self.enlarge_button = _EnlargeButton(self, "Enlarge this plot, or show all (Enter)")
        self.enlarge_button.clicked.connect(self.enlarge_toggled)
        self.reset_button = _CornerButton(self, "Reset zoom (Home)")
        self.reset_button.setText("↺")
        self.reset_button.clicked.connect(self._reset)
        self._buttons += [self.enlarge_button, self.reset_button]

    def set_zoom(self, zoom: View | None) -> None:
        self._zoom = zoom
        self.reset_button.setVisible(zoom is not None)

    @property
    def _as_chosen(self) -> Plot | None:
        """The plot at the zoom last chosen. The screen may lag, and steps must still add up."""
        return (
            replace(self.content, view=self._zoom) if self.content and self._zoom else self.content
        )

    def _reset(self) -> None:
        self.view_chosen.emit(None, None)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        for index, each in enumerate(self._buttons, start=1):
            each.move(self.width() - 25 * index - 4, self.height() - 25)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.axes.adjusted(-8, -8, 8, 8).contains(event.position()):
            return
        self._drag, self.hovered = object(), None
        self.viewport().update()
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        self._dragging = event.button() == Qt.MouseButton.LeftButton and not (
            shifted or self.drag_pans
        )
        plot = self._as_chosen
        self._pan_from = None if self._dragging or not plot else (event.position(), plot)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (plot := self.content) is None:
            return
        position = event.position()
        if self._dragging:
            x, y = self.to_data(position)
            view = plot.view
            x, y = min(max(x, view.left), view.right), min(max(y, view.bottom), view.top)
            self.dragged.emit(x, y, view, self._drag)
        elif self._pan_from is not None:
            # From where the drag began, since the plot on screen may lag behind it.
            moved, start = position - self._pan_from[0], self._pan_from[1]
            if not moved.isNull() or plot.view != start.view:
                across, up = -moved.x() / self.axes.width(), moved.y() / self.axes.height()
                self.view_chosen.emit(panned(start, across, up), self._drag)
        else:
            inside = self.axes.contains(position)
            readable = inside and self.reads_out
            self.hovered = nearest_point(plot, *self.to_data(position)) if readable else None
            self.viewport().setCursor(
                Qt.CursorShape.CrossCursor if inside else Qt.CursorShape.ArrowCursor
            )
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._dragging, self._pan_from = False, None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.axes.contains(event.position()):
            self.mousePressEvent(event)
        else:
            self.enlarge_toggled.emit()

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered = None
        self.viewport().update()

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.viewport().update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.viewport().update()

    def focusNextPrevChild(self, forward: bool) -> bool:
        return bool(self.parentWidget().focusNextPrevChild(forward))

    def wheelEvent(self, event: QWheelEvent) -> None:
        if (plot := self._as_chosen) and event.angleDelta().y():
            factor = 0.85 ** max(-5, min(event.angleDelta().y() / 120, 5))
            view = zoomed(plot, *self.to_data(event.position()), factor)
            self.view_chosen.emit(view, self._burst.token())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        plot, key = self._as_chosen, _Key(event.key())
        if plot and key in _ARROWS and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            across, up = _ARROWS[key]
            self.view_chosen.emit(panned(plot, across / 10, up / 10), self._burst.token())
        elif plot and key in _ARROWS:
            self.nudged.emit(sum(_ARROWS[key]), plot.view, self._burst.token())
        elif plot and key in _ZOOMS:
            view = zoomed(plot, *plot.view.centre, _ZOOMS[key])
            self.view_chosen.emit(view, self._burst.token())
        elif key == _Key.Key_Home:
            self._reset()
        elif key in (_Key.Key_Return, _Key.Key_Enter):
            self.enlarge_toggled.emit()
        else:
            event.ignore()

    def refresh(self) -> None:
        if self.hovered:  # its value may no longer be on the curve
            self.hovered = None
            self.viewport().update()
        super().refresh()

    def hover_text(self) -> str:
        if self.hovered is None:
            return ""
        curve, x, y = self.hovered
        return f"{curve.name}: {number(y)} at {number(x)}"

    def paint_overlay(self, painter: QPainter) -> None:
        super().paint_overlay(painter)
        if self.hovered is None:
            return
        brush, words = self.brush, self.hover_text()
        spot, em = self.to_screen(self.hovered.x, self.hovered.y), brush.em
        bubble = QRectF(0, 0, (brush.measure(words, False) + 1) * em, 1.7 * em)
        left = min(max(spot.x() - bubble.width() / 2, 2), self.width() - bubble.width() - 2)
        bubble.moveTopLeft(QPointF(left, spot.y() - 2.6 * em))
        painter.setPen(QPen(QColor(ink_of(brush.theme, self.hovered.curve.role).colour), 1.2))
        painter.setBrush(QColor(brush.theme.background))
        painter.drawEllipse(spot, 0.3 * em, 0.3 * em)
        painter.drawRoundedRect(bubble, 4, 4)
        brush.write(painter, left / em + 0.5, bubble.center().y() / em, words, brush.theme.text)
