"""Adds the mouse and keys to a canvas: dragging, hovering, zooming and panning."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QLineF, QPointF, Qt, Signal
from PySide6.QtGui import QEnterEvent, QFocusEvent, QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QCheckBox, QPushButton

from scoreviz.core.errors import InputError
from scoreviz.core.view import View
from scoreviz.gui.canvas.canvas import Canvas
from scoreviz.gui.store import GestureTimer, Store
from scoreviz.gui.widgets.basic import named, styled
from scoreviz.notation.inline import unmarked
from scoreviz.notation.text import number
from scoreviz.plotting.layout.frame import Box, Text
from scoreviz.plotting.layout.patches import rounded_box
from scoreviz.plotting.mark_style import Paint, style_of
from scoreviz.plotting.marks import Curve, Plot, Point, Role
from scoreviz.plotting.registry import Drag, Grip, Hold, PlotKind
from scoreviz.plotting.scale import flat_view, true_view
from scoreviz.plotting.style import Space

_Key, _Cursor = Qt.Key, Qt.CursorShape
_ARROWS = {
    _Key.Key_Left: (-1, 0),
    _Key.Key_Right: (1, 0),
    _Key.Key_Up: (0, 1),
    _Key.Key_Down: (0, -1),
}
_GRIP = 0.9  # ems from a handle, within which a press takes it
_READING_REACH = 0.15  # of the axes' height, within which a curve is read out
_ACROSS_WEIGHT = 3  # a distance across counts for more, so a curve is read at the pointer's x
_ZOOMS = {_Key.Key_Plus: 0.8, _Key.Key_Equal: 0.8, _Key.Key_Minus: 1.25}


class CurvePoint(NamedTuple):
    """One computed point of a curve."""

    curve: Curve
    x: float
    y: float


def _hints(kind: PlotKind[Any, Any]) -> Iterator[str]:
    """Yield a sentence for each thing that the mouse and keys do on a plot."""
    if not (kind.drag or kind.click):
        yield "Hover to read a curve."
    if kind.grip:
        yield f"Drag a dot to {kind.grip.purpose}."
    if kind.click:
        yield f"Click to {kind.click}."
    if drag := kind.drag:
        keys = "← → ↑ ↓" if drag.by_steps_up else "← →"
        yield f"Drag{' elsewhere' if kind.grip else ''} or press {keys} to {drag.purpose}."
    yield "Scroll to zoom."
    yield "Right-drag or Shift-drag to pan." if drag else "Drag to pan."


class PlotView(Canvas):
    """Writes each gesture on a plot to the store, as the plot's kind says.

    The ViewBox pans and zooms, and the scene stores its new range. So a zoom can be undone and
    saved, and the curves are computed again for it.
    """

    clicked = Signal(float, float)  # x and y of a press that went nowhere, and took no handle

    def __init__(self, store: Store[Any, Any], kind: PlotKind[Any, Any]) -> None:
        self.hovered: CurvePoint | None = None
        super().__init__()
        self._store, self._kind = store, kind
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setStatusTip("   ".join(_hints(kind)))
        self._gestures, self._gesture = GestureTimer(), object()
        self._follow: Callable[[QPointF], None] = self._point_out  # what a move of the mouse does
        self._pressed_at: QPointF | None = None  # until it turns into a drag
        self._may_click = False
        self.enlarge_button = self._add_button("", "Enlarge this plot, or show all (Enter)")
        self.enlarge_button.setObjectName("enlarge")
        self.enlarge_button.clicked.connect(self._toggle_enlarged)
        self.reset_button = self._add_button("reset zoom", "Reset zoom (Home)")
        self.reset_button.clicked.connect(lambda: self._set_zoom(None))
        self.log_button = styled(QCheckBox("log axis", self), kind="corner")
        self.log_button.setToolTip("A log axis tells small values from 0")
        self.log_button.setCursor(_Cursor.PointingHandCursor)
        self.log_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.log_button.setVisible(kind.build_log is not None)
        self.log_button.clicked.connect(self._set_log)
        self._buttons_placed_for: object = None
        store.edited.connect(self._offer_reset)
        self._offer_reset()

    def _add_button(self, text: str, purpose: str) -> QPushButton:
        made = styled(named(QPushButton(text, self), "", purpose, purpose), kind="corner")
        made.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the plot's own keys do the same
        made.setCursor(_Cursor.PointingHandCursor)
        made.hide()
        return made

    def _offer_reset(self) -> None:
        self.reset_button.setVisible(self._store.scene.view_of(self._kind.name) is not None)

    def _set_zoom(self, view: View | None, gesture: object = None) -> None:
        with suppress(InputError):  # the zoom simply stops at its limits
            self._store.replace(self._store.scene.zoomed(self._kind.name, view), gesture)

    def _set_log(self, log: bool) -> None:
        self._store.replace(self._store.scene.with_log(self._kind.name, log))

    def _toggle_enlarged(self) -> None:
        scene = self._store.scene
        self._store.replace(replace(scene, enlarged=None if scene.enlarged else self._kind.name))

    @property
    def _at_latest_zoom(self) -> Plot:
        """The plot at the scene's zoom, so that steps add up even if the screen lags."""
        plot, zoom = self.content, self._store.scene.view_of(self._kind.name)
        return replace(plot, view=zoom) if zoom and not (plot.log_y and zoom.bottom <= 0) else plot

    @contextmanager
    def _navigating(self, plot: Plot, gesture: object) -> Iterator[pg.ViewBox]:
        """Yield the ViewBox at this plot's view, and then store the view that it was moved to."""
        box = self.box
        self.set_box_range(flat_view(plot.view) if plot.log_y else plot.view)
        if plot.unit_x:
            unit = self.coordinates.range_of(View(0, 1, 0, 1))
            box.setLimits(xMin=unit.left, xMax=unit.right)
        yield box
        view = self.coordinates.view_of(*box.viewRange())
        box.setLimits(xMin=None, xMax=None)
        self._set_zoom(true_view(view) if plot.log_y else view, gesture)
        self.set_box_range(self.coordinates.view)  # the scene may refuse the view, or take a while

    def _pan(self, plot: Plot, across: float, up: float, gesture: object) -> None:
        """Move the view by these fractions of its size."""
        with self._navigating(plot, gesture) as box:
            shown = box.viewRect()
            box.translateBy(x=across * shown.width(), y=up * shown.height())

    def _scale(self, factor: float, position: QPointF | None = None) -> None:
        """Scale the view about a position in pixels, or its centre. A factor below 1 zooms in."""
        centre = None if position is None else self.coordinates.from_pixels.map(position)
        with self._navigating(self._at_latest_zoom, self._gestures.token()) as box:
            box.scaleBy((factor, factor), centre)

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
        titles = [text for text in self.frame.texts if text.key == "title"]
        taken = em * max((t.x + self.canvas_style.measure(t.text, True) for t in titles), default=0)
        if right - log.width() < taken + Space.MEDIUM:
            log.setText("log axis")
            log.adjustSize()
        if right - log.width() < taken + Space.SMALL:
            log.move(Space.SMALL, foot)
        else:
            log.move(right - log.width(), Space.HAIR)

    def _point_at(self, position: QPointF) -> Point | None:
        """Return the nearest point within reach that can be dragged. The one in front wins ties."""
        followers = self._kind.drag.points if self._kind.drag else ()
        gaps = {
            mark: QLineF(self.to_screen(mark.x, mark.y), position).length()
            for mark in reversed(self.content.marks)
            if isinstance(mark, Point) and (mark.handle is not None or mark.key in followers)
        }
        near = (point for point in gaps if gaps[point] <= _GRIP * self.canvas_style.em)
        return min(near, key=gaps.__getitem__, default=None)

    def _curve_at(self, position: QPointF) -> CurvePoint | None:
        """Return the visible computed point nearest to a position. Nothing is interpolated."""
        view, best, least = self.content.view, None, _READING_REACH
        for curve in (mark for mark in self.content.marks if isinstance(mark, Curve)):
            seen = (curve.y >= view.bottom) & (curve.y <= view.top)
            seen &= (curve.x >= view.left) & (curve.x <= view.right)
            xs, ys = curve.x[seen], curve.y[seen]
            x, y = self.coordinates.to_pixels(xs, np.log10(ys) if self.content.log_y else ys)
            across, down = x - position.x(), y - position.y()
            gaps = np.hypot(_ACROSS_WEIGHT * across / self.axes.width(), down / self.axes.height())
            if len(xs) and gaps[k := int(gaps.argmin())] <= least:
                best, least = CurvePoint(curve, float(xs[k]), float(ys[k])), gaps[k]
        return best

    def _point_out(self, position: QPointF) -> None:
        """Show what is under the pointer: a hand on what can be dragged, or a curve's value."""
        inside, on_point = self.axes.contains(position), self._point_at(position) is not None
        readable = inside and not on_point and not self._store.hidden_parts.answers
        self._hover(self._curve_at(position) if readable else None)
        cursor = _Cursor.CrossCursor if inside else _Cursor.ArrowCursor
        self.viewport().setCursor(_Cursor.OpenHandCursor if on_point else cursor)

    def _inside(self, position: QPointF, view: View) -> tuple[float, float]:
        """Return the x and y at a position, or at the edge of the view if it lies beyond."""
        x, y = self.to_data(position, view)
        return min(max(x, view.left), view.right), min(max(y, view.bottom), view.top)

    def _drag_to(self, drag: Drag[Any], position: QPointF) -> None:
        view = self.content.view
        scene = drag.to_point(self._store.scene, *self._inside(position, view), view)
        self._store.replace(scene, self._gesture)

    def _grip_to(self, grip: Grip[Any], handle: int, view: View, position: QPointF) -> None:
        """Move a handle in its first view: one that widened to hold it would carry it on."""
        hold = Hold(handle, *self._inside(position, view), view, self._store.result)
        self._store.replace(grip.to_point(self._store.scene, hold), self._gesture)

    def _pan_to(self, start: Plot, pressed_at: QPointF, position: QPointF) -> None:
        """Pan from where the drag began, since the plot on screen may lag behind it."""
        moved = position - pressed_at
        if not moved.isNull() or self.content.view != start.view:
            across, up = -moved.x() / self.axes.width(), moved.y() / self.axes.height()
            self._pan(start, across, up, self._gesture)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        position, kind = event.position(), self._kind
        if not self.axes.adjusted(-8, -8, 8, 8).contains(position):
            return
        self._gesture, point = object(), self._point_at(position)
        self._hover(None)
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        plain = event.button() == Qt.MouseButton.LeftButton and not shifted
        self._pressed_at, self._may_click = None, False
        if plain and kind.grip and point and point.handle is not None:
            self._follow = partial(self._grip_to, kind.grip, point.handle, self.content.view)
            self._pressed_at = position
        elif plain and kind.drag:
            self._follow = partial(self._drag_to, kind.drag)
        else:
            self._follow = partial(self._pan_to, self._at_latest_zoom, position)
            self._pressed_at, self._may_click = position if plain else None, True
        if point or not (plain and kind.drag):
            self.viewport().setCursor(_Cursor.ClosedHandCursor)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        start, position = self._pressed_at, event.position()
        slack = QApplication.startDragDistance()
        if start is None or (position - start).manhattanLength() >= slack:
            self._pressed_at = None
            self._follow(position)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        place, self._pressed_at, self._follow = self._pressed_at, None, self._point_out
        self._point_out(event.position())
        self._hover(None)  # the bubble would cover what has just been placed
        if self._may_click and place is not None and self.axes.contains(place):
            self.clicked.emit(*self.to_data(place, self.content.view))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.axes.contains(event.position()):
            self.mousePressEvent(event)
        else:
            self._toggle_enlarged()

    def enterEvent(self, event: QEnterEvent) -> None:
        self.enlarge_button.show()

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)
        self.enlarge_button.setVisible(self.hasFocus())

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.enlarge_button.setVisible(self.hasFocus() or self.underMouse())
        self._ring_focus()

    focusOutEvent = focusInEvent

    def focusNextPrevChild(self, forward: bool) -> bool:
        return bool(self.parentWidget().focusNextPrevChild(forward))

    def wheelEvent(self, event: QWheelEvent) -> None:
        if clicks := event.angleDelta().y() / 120:
            self._scale(0.85 ** max(-5, min(clicks, 5)), event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, drag, store = _Key(event.key()), self._kind.drag, self._store
        if key in _ARROWS:
            (across, up), plot, gesture = _ARROWS[key], self._at_latest_zoom, self._gestures.token()
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self._pan(plot, across / 10, up / 10, gesture)
            elif drag:
                step = drag.by_steps_up if up and drag.by_steps_up else drag.by_steps
                store.replace(step(store.scene, across + up, plot.view), gesture)
        elif key in _ZOOMS:
            self._scale(_ZOOMS[key])
        elif key == _Key.Key_Home:
            self._set_zoom(None)
        elif key in (_Key.Key_Return, _Key.Key_Enter):
            self._toggle_enlarged()
        else:
            event.ignore()

    def refresh(self) -> None:
        self._hover(None)  # its value may no longer be on the curve
        super().refresh()
        plot = self.content
        state = self.canvas_style, self.frame, self.size(), plot.log_y, plot.suggests_log
        if state != self._buttons_placed_for:
            self._buttons_placed_for = state
            self._place_buttons(plot)
            self._ring_focus()

    def _ring_focus(self) -> None:
        style, rings = self.canvas_style, []
        if self.hasFocus():
            edge = Box(0, 0, self.width(), self.height()).grown(-1.5, -1.5)
            paint = Paint(line=style.theme.blue, width=1 / style.em)
            rings = [rounded_box("focus", style.in_ems(edge), 4 / style.em, paint)]
        self.show_layer("focus", rings)

    def hover_text(self) -> str:
        """Return the name and value of the curve under the pointer, or an empty string."""
        if self.hovered is None:
            return ""
        (curve, x, y), plot = self.hovered, self.content
        x, y = float(plot.x_spacing.values(x)), float(plot.y_spacing.values(y))
        return f"{unmarked(curve.name)}: {number(y)} at {number(x)}"

    def _hover(self, point: CurvePoint | None) -> None:
        """Show a ring on this point of a curve and a bubble with its value, or else neither."""
        self.hovered = point
        if point is None:
            self.show_layer("readout", ())
            return
        style, words = self.canvas_style, self.hover_text()
        spot, width = self.to_screen(point.x, point.y) / style.em, style.measure(words, False) + 1
        left = min(max(spot.x() - width / 2, 0.15), self.width() / style.em - width - 0.15)
        colour = style_of(style.theme, point.curve.role).colour
        paint = Paint(style.theme.background, line=colour, width=1.2 / style.em)
        ring = rounded_box("ring", Box(spot.x(), spot.y(), 0, 0).grown(0.3, 0.3), 0.3, paint)
        bubble = rounded_box("bubble", Box(left, spot.y() - 2.6, width, 1.7), 0.27, paint)
        text = Text("", "value", Role.TITLE, left + width / 2, spot.y() - 1.75, words)
        self.show_layer("readout", (bubble, ring, text))
