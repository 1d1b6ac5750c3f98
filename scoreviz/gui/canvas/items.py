"""The graphics items that show a plot: curves, dots, markers, patches and text.

An item is made once. Its `display` method is called again whenever its part of the plot, the style
or the view changes. `item_class` says which item shows which kind of part.
"""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainterPath, QPen, QPolygonF, QTransform
from PySide6.QtWidgets import (
    QGraphicsItem,
    QGraphicsPathItem,
    QGraphicsPolygonItem,
    QGraphicsSimpleTextItem,
)

from scoreviz.core.view import View
from scoreviz.gui.canvas.style import CanvasStyle
from scoreviz.notation.inline import unmarked
from scoreviz.plotting.layout.frame import Box, Coordinate, Text, locate
from scoreviz.plotting.layout.patches import Patch, outlines_of
from scoreviz.plotting.mark_style import OUTLINES, paint_of, style_of
from scoreviz.plotting.marks import Curve, Mark, Point, Role, Scatter, drawable

CACHED, UNCACHED = QGraphicsItem.CacheMode.DeviceCoordinateCache, QGraphicsItem.CacheMode.NoCache
_BASELINE = 0.35  # ems below the middle of a line of text
_EXTREME = 1e6


def _origin_and_unit(low: float, high: float) -> tuple[float, float]:
    size = high - low
    ordinary = 1 / _EXTREME < size < _EXTREME and abs(low) < _EXTREME * size
    return (0.0, 1.0) if ordinary else (low, size)


class Coordinates:
    """Converts between one view of linear axes, the coordinates of its ViewBox, and pixels.

    The ViewBox works in the data's own units. The exception is an extreme zoom, whose transform Qt
    would take for a singular one: there the ViewBox's axis runs from 0 to 1 across the view.
    """

    def __init__(self, view: View, axes: QRectF, pixel_ratio: float) -> None:
        self.view, self.pixel_ratio = view, pixel_ratio
        self.axes = Box(axes.x(), axes.y(), axes.width(), axes.height())
        self._x, self._x_unit = _origin_and_unit(view.left, view.right)
        self._y, self._y_unit = _origin_and_unit(view.bottom, view.top)
        shown = self.range_of(view)
        across, down = shown.width / max(axes.width(), 1), shown.height / max(axes.height(), 1)
        self.from_pixels = QTransform(
            across, 0, 0, -down, shown.left - across * axes.x(), shown.top + down * axes.y()
        )

    def to_pixels(self, x: Coordinate, y: Coordinate) -> tuple[Coordinate, Coordinate]:
        """Convert data to the canvas's pixels."""
        return locate(x, y, self.view, self.axes)

    def to_box(self, x: Coordinate, y: Coordinate) -> tuple[Coordinate, Coordinate]:
        """Convert data to the ViewBox's coordinates."""
        return (x - self._x) / self._x_unit, (y - self._y) / self._y_unit

    def range_of(self, view: View) -> View:
        """Return the ViewBox range that shows this view of the data."""
        left, bottom = self.to_box(view.left, view.bottom)
        right, top = self.to_box(view.right, view.top)
        return View(left, right, bottom, top)

    def view_of(self, xs: list[float], ys: list[float]) -> View:
        """Return the view of the data that this ViewBox range shows."""
        left, right = (self._x + x * self._x_unit for x in xs)
        return View(left, right, *(self._y + y * self._y_unit for y in ys))


class FixedBounds:
    """Gives a pyqtgraph item a bounding rectangle that is set, and not worked out."""

    _bounds = QRectF()

    def set_bounds(self: Any, bounds: QRectF) -> None:
        if bounds != self._bounds:
            self.prepareGeometryChange()
            self._bounds = bounds

    def boundingRect(self) -> QRectF:
        return self._bounds


class CurveItem(FixedBounds, pg.PlotCurveItem):  # type: ignore[misc]
    """Shows a `Curve`. It holds the curve's own values, cut off a little outside the view."""

    def display(self, curve: Curve, style: CanvasStyle, coordinates: Coordinates) -> None:
        axes = QRectF(*coordinates.axes.grown(0, style.em / 2))
        self.set_bounds(coordinates.from_pixels.mapRect(axes))  # spares a search of the data
        pen = QPen(style.tools(paint_of(curve, style.theme))[0])
        pen.setCosmetic(True)  # so its width is in device pixels, whatever the axes' scales
        pen.setWidthF(pen.widthF() * coordinates.pixel_ratio)
        x, y = coordinates.to_box(*drawable(curve, coordinates.view))
        known = np.isfinite(x + y)
        joined = np.flatnonzero(known[:-1] & known[1:])  # a lone point draws nothing
        unbroken = len(joined) > 0 and joined[-1] - joined[0] + 1 == len(joined)
        if unbroken:  # pyqtgraph builds a path without gaps much faster
            x, y = x[joined[0] : joined[-1] + 2], y[joined[0] : joined[-1] + 2]
        path = {"connect": "all" if unbroken else "finite", "skipFiniteCheck": unbroken}
        self.setData(x, y, name=curve.key, pen=pen, antialias=True, **path)


class ScatterItem(pg.ScatterPlotItem):  # type: ignore[misc]
    """Shows a `Scatter`."""

    def display(self, dots: Scatter, style: CanvasStyle, coordinates: Coordinates) -> None:
        x, y = coordinates.to_box(*drawable(dots, coordinates.view))
        _, brush = style.tools(paint_of(dots, style.theme))
        size = dots.size * style.em
        self.setData(x, y, name=dots.key, size=size, pen=None, brush=brush, antialias=True)


class PatchItem(QGraphicsPathItem):
    """Shows a `Patch` as one path."""

    def display(self, patch: Patch, style: CanvasStyle, coordinates: Coordinates) -> None:
        path, (pen, brush) = QPainterPath(), style.tools(patch.paint)
        path.setFillRule(Qt.FillRule.WindingFill)  # so that crossing arrows leave no hole
        for outline in filter(len, patch.outlines * style.em):
            path.addPolygon(pg.functions.arrayToQPolygonF(*outline.T))
        self.setPen(pen)
        self.setBrush(brush)
        self.setPath(path)


class OutlineItem(PatchItem):
    """Shows an `Area`, a `Guide` or `Arrows`."""

    def display(self, mark: Any, style: CanvasStyle, coordinates: Coordinates) -> None:
        outlines = outlines_of(mark, coordinates.view, style.in_ems(coordinates.axes))
        self.setTransform(coordinates.from_pixels)
        super().display(Patch(mark.key, outlines, paint_of(mark, style.theme)), style, coordinates)


class PointItem(QGraphicsPolygonItem):
    """Shows a `Point` as a marker."""

    _styled_for: object = None

    def display(self, point: Point, style: CanvasStyle, coordinates: Coordinates) -> None:
        if (state := (point.role, point.shape, style)) != self._styled_for:
            self._styled_for, em = state, style.em
            pen, brush = style.tools(paint_of(point, style.theme))
            self.setPolygon(QPolygonF([QPointF(x * em, -y * em) for x, y in OUTLINES[point.shape]]))
            self.setPen(pen)
            self.setBrush(brush)
            self.setCacheMode(CACHED)
        self.setPos(*coordinates.to_pixels(point.x, point.y))


class TextItem(QGraphicsSimpleTextItem):
    """Shows a line of `Text`."""

    _styled_for: object = None

    def display(self, text: Text, style: CanvasStyle, coordinates: Coordinates) -> None:
        if (state := (text.role, text.bold, style)) != self._styled_for:
            self._styled_for, role = state, Role.AXIS if text.key == "number" else text.role
            font = style.small if text.key in ("x_title", "y_title") else style.fonts[text.bold]
            self._middle = QFontMetricsF(font).ascent() - _BASELINE * style.em
            self.setFont(font)
            self.setBrush(QColor(style_of(style.theme, role).colour))
            self.setRotation(-90 if text.rotated else 0)
        self.setText(text.text)
        along = text.centred * self.boundingRect().width() / 2
        across, down = (self._middle, -along) if text.rotated else (along, self._middle)
        self.setPos(text.x * style.em - across, text.y * style.em - down)


class FormulaItem(QGraphicsPathItem):
    """Shows a line of a label that holds a typed formula, as an outline."""

    def display(self, text: Text, style: CanvasStyle, coordinates: Coordinates) -> None:
        outline, width = style.outline(text.text, text.bold)
        self.setPath(outline)
        self.setPen(Qt.PenStyle.NoPen)
        self.setBrush(QColor(style_of(style.theme, text.role).colour))
        self.setCacheMode(CACHED)
        self.setPos((text.x - width / 2) * style.em, (text.y + _BASELINE) * style.em)


_CLASSES = {Curve: CurveItem, Scatter: ScatterItem, Point: PointItem, Patch: PatchItem}


def item_class(part: Mark | Patch | Text) -> type:
    """Return the class of item that shows a part of a plot."""
    if isinstance(part, Text):
        return TextItem if part.text == unmarked(part.text) else FormulaItem
    return _CLASSES.get(type(part), OutlineItem)
