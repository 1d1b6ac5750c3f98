"""The graphics items that show a plot: one class for each kind of mark.

An item is made once. Its `display` method is called again whenever its mark, the style or the
view changes. To add a kind of mark, write its class and add it to `ITEM_CLASSES`.
"""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainterPath, QPen, QPolygonF
from PySide6.QtWidgets import (
    QGraphicsEllipseItem,
    QGraphicsItem,
    QGraphicsLineItem,
    QGraphicsPathItem,
    QGraphicsPolygonItem,
    QGraphicsSimpleTextItem,
)

from scoreviz.gui.canvas.coordinates import Coordinates
from scoreviz.gui.canvas.style import CanvasStyle
from scoreviz.gui.theme import tinted
from scoreviz.notation.inline import unmarked
from scoreviz.plotting.layout.clipping import arrow_outlines
from scoreviz.plotting.layout.frame import Text
from scoreviz.plotting.layout.placing import PlacedLabel
from scoreviz.plotting.mark_style import (
    BACKING_OPACITY,
    BACKING_RADIUS,
    HAIRLINE,
    MARKER_EDGE,
    OUTLINES,
    marker_colours,
    style_of,
)
from scoreviz.plotting.marks import (
    Area,
    Arrows,
    Bars,
    Curve,
    Guide,
    Point,
    Scatter,
    drawable,
    guide_ends,
)

_BASELINE = 0.35  # ems below the middle of a line of text
_NO_PEN = QPen(Qt.PenStyle.NoPen)


def rounded(rectangle: QRectF, radius: float) -> QPainterPath:
    """Return the outline of a rectangle with rounded corners."""
    path = QPainterPath()
    path.addRoundedRect(rectangle, radius, radius)
    return path


class CurveItem(pg.PlotCurveItem):  # type: ignore[misc]
    """Shows a `Curve`. It holds the curve's own values, cut off a little outside the view."""

    def __init__(self) -> None:
        self._bounds = QRectF()
        super().__init__(antialias=True)

    def display(self, curve: Curve, style: CanvasStyle, coordinates: Coordinates) -> None:
        self.prepareGeometryChange()
        self._bounds = coordinates.from_pixels.mapRect(
            QRectF(*coordinates.axes.grown(0, style.em / 2))
        )
        pen = QPen(style.pen(curve.role))
        pen.setCosmetic(True)  # so its width is in device pixels, whatever the axes' scales
        pen.setWidthF(pen.widthF() * coordinates.pixel_ratio)
        x, y = coordinates.to_box(*drawable(curve, coordinates.view))
        known = np.isfinite(x + y)
        joined = np.flatnonzero(known[:-1] & known[1:])  # a lone point draws nothing
        unbroken = len(joined) > 0 and joined[-1] - joined[0] + 1 == len(joined)
        if unbroken:  # pyqtgraph builds a path without gaps much faster
            x, y = x[joined[0] : joined[-1] + 2], y[joined[0] : joined[-1] + 2]
        connect = "all" if unbroken else "finite"
        self.setData(x, y, name=curve.key, pen=pen, connect=connect, skipFiniteCheck=unbroken)

    def boundingRect(self) -> QRectF:
        """Return the axes' rectangle, which spares pyqtgraph a search of the data each frame."""
        return self._bounds


class ScatterItem(pg.ScatterPlotItem):  # type: ignore[misc]
    """Shows a `Scatter`."""

    def display(self, dots: Scatter, style: CanvasStyle, coordinates: Coordinates) -> None:
        x, y = coordinates.to_box(*drawable(dots, coordinates.view))
        colour = tinted(style_of(style.theme, dots.role).colour, dots.opacity)
        self.setData(
            x, y, name=dots.key, size=dots.size * style.em, pen=None, brush=colour, antialias=True
        )


class AreaItem(QGraphicsPathItem):
    """Shows an `Area` or `Bars`."""

    def display(self, area: Area, style: CanvasStyle, coordinates: Coordinates) -> None:
        x, y = coordinates.to_pixels(*drawable(area, coordinates.view))
        self.setTransform(coordinates.from_pixels)
        self.setPen(_NO_PEN)
        self.setBrush(style.fill(area.role))
        self.setPath(pg.arrayToQPath(x, y, connect="all"))


class ArrowsItem(QGraphicsPathItem):
    """Shows `Arrows` as one path."""

    def display(self, arrows: Arrows, style: CanvasStyle, coordinates: Coordinates) -> None:
        path = QPainterPath()
        path.setFillRule(Qt.FillRule.WindingFill)  # so that crossing arrows leave no hole
        for outline in arrow_outlines(arrows, coordinates.view, coordinates.axes, style.em):
            path.addPolygon(pg.functions.arrayToQPolygonF(*outline.T))
        self.setTransform(coordinates.from_pixels)
        self.setPen(_NO_PEN)
        self.setBrush(style.pen(arrows.role).color())
        self.setPath(path)


class GuideItem(QGraphicsLineItem):
    """Shows a `Guide`."""

    _styled_for: object = None

    def display(self, guide: Guide, style: CanvasStyle, coordinates: Coordinates) -> None:
        start, end = (coordinates.to_pixels(*end) for end in guide_ends(guide, coordinates.view))
        if (state := (guide.role, style, coordinates)) != self._styled_for:
            self._styled_for = state
            self.setTransform(coordinates.from_pixels)
            self.setPen(style.pen(guide.role))
        self.setLine(*start, *end)


class PointItem(QGraphicsPolygonItem):
    """Shows a `Point` as a marker."""

    _styled_for: object = None

    def display(self, point: Point, style: CanvasStyle, coordinates: Coordinates) -> None:
        if (state := (point.role, point.shape, style)) != self._styled_for:
            self._styled_for, em = state, style.em
            fill, edge = marker_colours(style.theme, point.role, point.shape)
            self.setPolygon(QPolygonF([QPointF(x * em, -y * em) for x, y in OUTLINES[point.shape]]))
            self.setPen(QPen(QColor(edge), MARKER_EDGE * em))
            self.setBrush(QColor(fill))
            self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self.setPos(*coordinates.to_pixels(point.x, point.y))


class _TextLine(QGraphicsSimpleTextItem):
    _font: QFont | None = None

    def write(self, text: str, font: QFont, colour: QColor, em: int) -> QPointF:
        """Set the text, and return the offset from its centre to its top left corner."""
        if font is not self._font:
            self._font, self._ascent = font, QFontMetricsF(font).ascent()
            self.setFont(font)
        self.setText(text)
        self.setBrush(colour)
        return QPointF(-self.boundingRect().width() / 2, _BASELINE * em - self._ascent)


class TitleItem(_TextLine):
    """Shows a plot's number, a line of its title, or an axis title."""

    def display(self, text: Text, style: CanvasStyle, coordinates: Coordinates) -> None:
        heading = text.kind in ("title", "number")
        colour = QColor(style.theme.text if text.kind == "title" else style.theme.muted)
        corner = self.write(text.text, style.bold if heading else style.small, colour, style.em)
        if heading:
            corner.setX(0)
        self.setTransformOriginPoint(-corner)
        self.setRotation(-90 if text.kind == "y_title" else 0)
        self.setPos(QPointF(text.x, text.y) * style.em + corner)


class LabelItem(QGraphicsPathItem):
    """Shows a placed label: its backing, its leader line and its lines of text."""

    def __init__(self) -> None:
        super().__init__()
        self.setPen(_NO_PEN)
        self._leader = QGraphicsLineItem(self)
        self._lines: list[_TextLine] = []
        self._formulas = QGraphicsPathItem(self)
        self._formulas.setPen(_NO_PEN)
        self._formulas.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)

    def display(self, placed: PlacedLabel, style: CanvasStyle, coordinates: Coordinates) -> None:
        label, em, colour = placed.label, style.em, style.pen(placed.label.role).color()
        if label.backed:
            self.setBrush(tinted(style.theme.background, BACKING_OPACITY))
            self.setPath(rounded(style.rectangle(placed.box), BACKING_RADIUS * em))
        else:
            self.setPath(QPainterPath())
        self._leader.setVisible(placed.leader is not None)
        if placed.leader:
            self._leader.setPen(QPen(colour, HAIRLINE * em))
            self._leader.setLine(QLineF(*(length * em for length in placed.leader)))
        self._lines += [_TextLine(self) for _ in placed.lines[len(self._lines) :]]
        formulas = QPainterPath()
        for line, (x, y, text, bold) in zip(self._lines, placed.rows, strict=False):
            if text != unmarked(text):
                outline, width = style.outline(text, bold)
                formulas.addPath(outline.translated((x - width / 2) * em, (y + _BASELINE) * em))
                self._formulas.setBrush(colour)
                line.setText("")
                continue
            corner = line.write(text, style.bold if bold else style.font, colour, em)
            line.setPos(QPointF(x * em, y * em) + corner)
        for unused in self._lines[len(placed.lines) :]:
            unused.setText("")
        formulas.setFillRule(Qt.FillRule.WindingFill)
        self._formulas.setPath(formulas)


class ReadoutItem(QGraphicsPathItem):
    """Shows a ring on the curve under the pointer, and a bubble with its value."""

    def __init__(self) -> None:
        super().__init__()
        self._ring, self._line = QGraphicsEllipseItem(self), _TextLine(self)

    def display(self, text: str, curve: Curve, spot: QPointF, style: CanvasStyle) -> None:
        em, room = style.em, self.scene().views()[0].width()
        bubble = QRectF(0, 0, (style.measure(text, False) + 1) * em, 1.7 * em)
        left = min(max(spot.x() - bubble.width() / 2, 2), room - bubble.width() - 2)
        bubble.moveTopLeft(QPointF(left, spot.y() - 2.6 * em))
        for shape in (self, self._ring):
            shape.setPen(QPen(style.pen(curve.role).color(), 1.2))
            shape.setBrush(QColor(style.theme.background))
        self.setPath(rounded(bubble, 4))
        self._ring.setRect(spot.x() - 0.3 * em, spot.y() - 0.3 * em, 0.6 * em, 0.6 * em)
        corner = self._line.write(text, style.font, QColor(style.theme.text), em)
        self._line.setPos(bubble.center() + corner)


ITEM_CLASSES: dict[type, Any] = {
    Curve: CurveItem,
    Scatter: ScatterItem,
    Area: AreaItem,
    Bars: AreaItem,
    Arrows: ArrowsItem,
    Guide: GuideItem,
    Point: PointItem,
    PlacedLabel: LabelItem,
    Text: TitleItem,
}
# These are positioned in pixels and may overhang the axes. The ViewBox holds and clips the rest.
UNCLIPPED = (PointItem, LabelItem, TitleItem)
