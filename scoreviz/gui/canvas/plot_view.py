"""Adds the mouse and keys to a canvas: dragging, hovering, zooming and panning."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QEnterEvent,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPen,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QCheckBox, QGraphicsPathItem, QPushButton

from scoreviz.core.view import View
from scoreviz.gui.canvas.canvas import Canvas
from scoreviz.gui.canvas.items import ReadoutItem, rounded
from scoreviz.gui.widgets.basic import named, styled
from scoreviz.gui.widgets.gesture import GestureTimer
from scoreviz.notation.inline import unmarked
from scoreviz.notation.text import number
from scoreviz.plotting.layout.navigation import CurvePoint, nearest_point
from scoreviz.plotting.marks import Plot, Point
from scoreviz.plotting.scale import flat_view, true_view
from scoreviz.plotting.style import Space

_Key, _Cursor = Qt.Key, Qt.CursorShape
_ARROWS = {
    _Key.Key_Left: (-1, 0),
    _Key.Key_Right: (1, 0),
    _Key.Key_Up: (0, 1),
    _Key.Key_Down: (0, -1),
}
_FRONT = 1e6  # the depth of items that lie over every mark
_GRIP = 0.9  # ems from a handle, within which a press takes it
_ZOOMS = {_Key.Key_Plus: 0.8, _Key.Key_Equal: 0.8, _Key.Key_Minus: 1.25}


class PlotView(Canvas):
    """Turns gestures on a plot into signals.

    The ViewBox pans and zooms, and its new range is reported by `view_chosen`. The scene stores
    that range, so that it can be undone and saved, and the curves are computed again for it.
    """

    # The last argument of these four is the gesture that the change belongs to.
    dragged = Signal(float, float, object, object)  # x, y and the View
    gripped = Signal(int, float, float, object, object)  # a handle's number, x, y and the View
    nudged = Signal(int, int, object, object)  # steps across and up, and the View
    view_chosen = Signal(object, object)  # a View, or None for the automatic one
    clicked = Signal(float, float)  # x and y of a press that went nowhere, and took no handle
    enlarge_toggled = Signal()
    log_toggled = Signal(bool)

    def __init__(self, *, takes_log: bool = False) -> None:
        self.hovered: CurvePoint | None = None
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.reads_out = True
        self.drag_pans = False
        self.followers: tuple[str, ...] = ()  # the keys of points that any drag moves
        self._zoom: View | None = None
        self._gestures, self._drag = GestureTimer(), object()
        self._pan_from: tuple[QPointF, Plot] | None = None
        self._dragging = False
        self._held: tuple[int, View] | None = None  # the handle under the last press, and the view
        self._pressed_at: QPointF | None = None  # until it turns into a drag
        self.enlarge_button = self._add_button("", "Enlarge this plot, or show all (Enter)")
        self.enlarge_button.setObjectName("enlarge")
        self.enlarge_button.clicked.connect(self.enlarge_toggled)
        self.reset_button = self._add_button("reset zoom", "Reset zoom (Home)")
        self.reset_button.clicked.connect(self._reset)
        self.log_button = styled(QCheckBox("log axis", self), kind="corner")
        self.log_button.setToolTip("A log axis tells small values from 0")
        self.log_button.setCursor(_Cursor.PointingHandCursor)
        self.log_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.log_button.setVisible(takes_log)
        self.log_button.clicked.connect(self.log_toggled)
        self._buttons_placed_for: object = None
        self._readout, self._focus_ring = ReadoutItem(), QGraphicsPathItem()
        for item in (self._readout, self._focus_ring):
            item.hide()
            item.setZValue(_FRONT)
            self.scene().addItem(item)

    def _add_button(self, text: str, purpose: str) -> QPushButton:
        made = styled(named(QPushButton(text, self), "", purpose, purpose), kind="corner")
        made.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the plot's own keys do the same
        made.setCursor(_Cursor.PointingHandCursor)
        made.hide()
        return made

    def set_zoom(self, zoom: View | None) -> None:
        """Note the zoom that the scene holds, which is None for the automatic view."""
        self._zoom = zoom
        self.reset_button.setVisible(zoom is not None)

    @property
    def _at_latest_zoom(self) -> Plot | None:
        """Return the plot at the latest zoom, so that steps add up even if the screen lags."""
        plot, zoom = self.content, self._zoom
        if plot is None or zoom is None or (plot.log_y and zoom.bottom <= 0):
            return plot
        return replace(plot, view=zoom)

    @contextmanager
    def _navigating(self, plot: Plot, gesture: object) -> Iterator[pg.ViewBox]:
        """Yield the ViewBox at this plot's view, and then report the view that it was moved to."""
        box = self.box
        self.set_box_range(flat_view(plot.view) if plot.log_y else plot.view)
        if plot.unit_x:
            unit = self.coordinates.range_of(View(0, 1, 0, 1))
            box.setLimits(xMin=unit.left, xMax=unit.right)
        yield box
        view = self.coordinates.view_of(*box.viewRange())
        box.setLimits(xMin=None, xMax=None)
        self.view_chosen.emit(true_view(view) if plot.log_y else view, gesture)
        self.set_box_range(self.coordinates.view)  # the scene may refuse the view, or take a while

    def _pan(self, plot: Plot, across: float, up: float, gesture: object) -> None:
        """Move the view by these fractions of its size."""
        with self._navigating(plot, gesture) as box:
            shown = box.viewRect()
            box.translateBy(x=across * shown.width(), y=up * shown.height())

    def _scale(self, plot: Plot, factor: float, position: QPointF | None = None) -> None:
        """Scale the view about a position in pixels, or its centre. A factor below 1 zooms in."""
        centre = None if position is None else self.coordinates.from_pixels.map(position)
        with self._navigating(plot, self._gestures.token()) as box:
            box.scaleBy((factor, factor), centre)

    def _reset(self) -> None:
        self.view_chosen.emit(None, None)

    def _place_buttons(self, plot: Plot) -> None:
        """Put the log button after the title if there is room, and the others below the axes."""
        log, em = self.log_button, self.canvas_style.em
        suggested = plot.suggests_log and not plot.log_y
        styled(log, hue="blue" if suggested else "muted").setChecked(plot.log_y)
        log.setText("near 0? try a log axis" if suggested else "log axis")
        font = f"QAbstractButton {{ font-size: {self.canvas_style.small.pixelSize()}px }}"
        for each in (log, self.reset_button):
            if each.styleSheet() != font:
                each.setStyleSheet(font)
            each.adjustSize()
        self.enlarge_button.resize(log.height(), log.height())
        right = self.width() - Space.LARGE if plot.diagram else round(self.axes.right())
        foot = self.height() - log.height()
        self.enlarge_button.move(right - self.enlarge_button.width(), foot)
        self.reset_button.move(self.enlarge_button.x() - self.reset_button.width(), foot)
        titles = [text for text in self.frame.texts if text.kind == "title"]
        taken = em * max((t.x + self.canvas_style.measure(t.text, True) for t in titles), default=0)
        if right - log.width() < taken + Space.MEDIUM:
            log.setText("log axis")
            log.adjustSize()
        if right - log.width() < taken + Space.SMALL:
            log.move(Space.SMALL, foot)
        else:
            log.move(right - log.width(), Space.HAIR)

    def enterEvent(self, event: QEnterEvent) -> None:
        self.enlarge_button.show()

    def _point_at(self, position: QPointF) -> Point | None:
        """Return the nearest point within reach that can be dragged. The one in front wins ties."""
        gaps = {
            mark: QLineF(self.to_screen(mark.x, mark.y), position).length()
            for mark in reversed(self.content.marks if self.content else ())
            if isinstance(mark, Point) and (mark.handle is not None or mark.key in self.followers)
        }
        near = (point for point in gaps if gaps[point] <= _GRIP * self.canvas_style.em)
        return min(near, key=gaps.__getitem__, default=None)

    def _point_out(self, position: QPointF) -> None:
        """Show what is under the pointer: a hand on what can be dragged, or a curve's value."""
        assert self.content is not None
        inside, on_point = self.axes.contains(position), self._point_at(position) is not None
        readable = inside and self.reads_out and not on_point
        self._hover(nearest_point(self.content, *self.to_data(position)) if readable else None)
        cursor = _Cursor.CrossCursor if inside else _Cursor.ArrowCursor
        self.viewport().setCursor(_Cursor.OpenHandCursor if on_point else cursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.axes.adjusted(-8, -8, 8, 8).contains(event.position()):
            return
        self._drag = object()
        self._hover(None)
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        self._dragging = event.button() == Qt.MouseButton.LeftButton and not (
            shifted or self.drag_pans
        )
        plot, point = self._at_latest_zoom, self._point_at(event.position())
        if event.button() == Qt.MouseButton.LeftButton and not shifted and self.content:
            if point and point.handle is not None:
                self._held = point.handle, self.content.view
            self._pressed_at = event.position() if self.drag_pans or self._held else None
        if point or not self._dragging:
            self.viewport().setCursor(_Cursor.ClosedHandCursor)
        self._pan_from = None if self._dragging or not plot else (event.position(), plot)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (plot := self.content) is None:
            return
        position = event.position()
        if self._pressed_at is not None:
            if (position - self._pressed_at).manhattanLength() < QApplication.startDragDistance():
                return
            self._pressed_at = None
        if self._dragging or self._held is not None:
            # A handle keeps its first view: one that widens to hold it would carry it ever farther.
            view = self._held[1] if self._held else plot.view
            x, y = self.to_data(position, view)
            x, y = min(max(x, view.left), view.right), min(max(y, view.bottom), view.top)
            if self._held is None:
                self.dragged.emit(x, y, view, self._drag)
            else:
                self.gripped.emit(self._held[0], x, y, view, self._drag)
        elif self._pan_from is not None:
            # From where the drag began, since the plot on screen may lag behind it.
            moved, start = position - self._pan_from[0], self._pan_from[1]
            if not moved.isNull() or plot.view != start.view:
                across, up = -moved.x() / self.axes.width(), moved.y() / self.axes.height()
                self._pan(start, across, up, self._drag)
        else:
            self._point_out(position)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        place = self._pressed_at if self._held is None else None
        self._dragging, self._pan_from, self._held, self._pressed_at = False, None, None, None
        if self.content:
            self._point_out(event.position())
            self._hover(None)  # the bubble would cover what has just been placed
        if place is not None and self.axes.contains(place):
            self.clicked.emit(*self.to_data(place))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.axes.contains(event.position()):
            self.mousePressEvent(event)
        else:
            self.enlarge_toggled.emit()

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)
        self.enlarge_button.setVisible(self.hasFocus())

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.enlarge_button.show()
        self._focus_ring.show()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.enlarge_button.setVisible(self.underMouse())
        self._focus_ring.hide()

    def focusNextPrevChild(self, forward: bool) -> bool:
        return bool(self.parentWidget().focusNextPrevChild(forward))

    def wheelEvent(self, event: QWheelEvent) -> None:
        if (plot := self._at_latest_zoom) and event.angleDelta().y():
            factor = 0.85 ** max(-5, min(event.angleDelta().y() / 120, 5))
            self._scale(plot, factor, event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        plot, key = self._at_latest_zoom, _Key(event.key())
        if plot and key in _ARROWS and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            across, up = _ARROWS[key]
            self._pan(plot, across / 10, up / 10, self._gestures.token())
        elif plot and key in _ARROWS:
            self.nudged.emit(*_ARROWS[key], plot.view, self._gestures.token())
        elif plot and key in _ZOOMS:
            self._scale(plot, _ZOOMS[key])
        elif key == _Key.Key_Home:
            self._reset()
        elif key in (_Key.Key_Return, _Key.Key_Enter):
            self.enlarge_toggled.emit()
        else:
            event.ignore()

    def refresh(self) -> None:
        self._hover(None)  # its value may no longer be on the curve
        super().refresh()
        if (plot := self.content) and self.isVisible():
            state = self.canvas_style, self.frame, self.size(), plot.log_y, plot.suggests_log
            if state != self._buttons_placed_for:
                self._buttons_placed_for = state
                self._place_buttons(plot)
                edge = QRectF(self.rect()).adjusted(1.5, 1.5, -1.5, -1.5)
                self._focus_ring.setPen(QPen(QColor(self.canvas_style.theme.blue), 1))
                self._focus_ring.setPath(rounded(edge, 4))

    def hover_text(self) -> str:
        """Return the name and value of the curve under the pointer, or an empty string."""
        if self.hovered is None or (plot := self.content) is None:
            return ""
        curve, x, y = self.hovered
        x, y = float(plot.x_spacing.values(x)), float(plot.y_spacing.values(y))
        return f"{unmarked(curve.name)}: {number(y)} at {number(x)}"

    def _hover(self, point: CurvePoint | None) -> None:
        self.hovered = point
        self._readout.setVisible(point is not None)
        if point is not None:
            spot = self.to_screen(point.x, point.y)
            self._readout.display(self.hover_text(), point.curve, spot, self.canvas_style)
