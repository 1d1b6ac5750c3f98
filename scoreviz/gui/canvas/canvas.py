"""Shows one Plot with pyqtgraph.

What does not move is painted once into a pixmap; each step of η paints only the moving marks on it.
"""

import math

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QShowEvent,
)
from PySide6.QtWidgets import QGraphicsItem, QGraphicsView

from scoreviz.core.view import View
from scoreviz.gui.canvas.brush import Brush
from scoreviz.model.functions import Floats
from scoreviz.plotting.layout.frame import TICK_GAP, Box, Frame, locate
from scoreviz.plotting.layout.labels import Placed, Placer
from scoreviz.plotting.mark_style import OUTLINES
from scoreviz.plotting.marks import (
    Area,
    Arrows,
    Curve,
    Guide,
    Mark,
    Plot,
    Point,
    Scatter,
    drawable,
    guide_ends,
)
from scoreviz.plotting.scale import flat, true_value

_PAINTED_BY_US = QGraphicsItem.GraphicsItemFlag.ItemHasNoContents
# In ems: how far each marker reaches from its point, and how far a stroke may spill beyond that.
_REACH = {shape: max(math.hypot(*c) for c in outline) for shape, outline in OUTLINES.items()}
_SPILL = 0.5
_UNSEEN = 0.1  # pixels
_OVERHANG = 0.22  # of a line below the axes, so that one along 0 is drawn whole


def _thinned(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Without every other point where the line is all but straight: each corner costs time."""
    kept = np.ones(len(x), bool)
    across, down = x[2::2] - x[:-2:2], y[2::2] - y[:-2:2]
    to_x, to_y = x[1:-1:2] - x[:-2:2], y[1:-1:2] - y[:-2:2]
    length = np.hypot(across, down)
    aside = np.abs(across * to_y - down * to_x) >= _UNSEEN * length
    kept[1:-1:2] = aside | (np.hypot(to_x, to_y) > length)
    return x[kept], y[kept]


def _overlaid(changed: set[Mark | Placed]) -> list[set[Mark | Placed]]:
    """Groups to repaint. A guide is long and thin, so one box round it and the rest is wasteful."""
    if any(isinstance(each, Curve | Area | Scatter) for each in changed):
        return [changed]
    groups: dict[str, set[Mark | Placed]] = {}
    for each in changed:
        groups.setdefault(each.key if isinstance(each, Guide) else "", set()).add(each)
    return list(groups.values())


class _Axis(pg.AxisItem):  # type: ignore[misc]
    def boundingRect(self) -> QRectF:
        # pyqtgraph drops a tick label that overhangs this, such as 0 or 1 at an end.
        return QRectF(super().boundingRect()).adjusted(-60, -60, 60, 60)


class Canvas(pg.PlotWidget):  # type: ignore[misc]
    def __init__(self) -> None:
        self.content: Plot | None = None
        self._flat: Plot | None = None  # the content as it is drawn
        axes = {side: _Axis(side) for side in ("left", "bottom")}
        super().__init__(enableMenu=False, background=None, axisItems=axes)
        self.plotItem.hideButtons()
        self.plotItem.setMouseEnabled(False, False)
        self.plotItem.vb.disableAutoRange()
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.NoViewportUpdate)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFrameShape(QGraphicsView.Shape.NoFrame)
        self.labels: list[Placed] = []
        self._curves: dict[str, pg.PlotCurveItem] = {}
        self._layout: object = None
        self._backdrop: QPixmap | None = None
        self._painted: set[Mark | Placed] = set()

    def show_plot(self, plot: Plot, brush: Brush, frame: Frame) -> None:
        """The brush and frame come from the grid, so that neighbours match and line up."""
        self.content, self._flat, self.brush, self.frame = plot, flat(plot), brush, frame
        self.refresh()

    def refresh(self) -> None:
        if (plot := self._flat) is None or not self.isVisible():
            return
        lines = [(mark.key, mark.role) for mark in plot.moving if isinstance(mark, Curve)]
        style = self.brush, self.devicePixelRatioF(), self.size()
        layout = style, self.frame, plot.view, plot.still, lines
        relaid = layout != self._layout
        if relaid:
            self._layout, self._backdrop = layout, None
            self._lay_out(plot)
        for curve in plot.moving:
            if isinstance(curve, Curve):
                self._set_curve(curve, plot)
        before = self._painted
        self.labels = self._placer.place(plot.moving)
        self._painted = {*plot.moving, *self.labels}
        self.setAccessibleDescription("; ".join(placed.label.text for placed in self.labels))
        if relaid:
            self.viewport().update()
        else:
            for group in _overlaid(before ^ self._painted):
                self.viewport().update(self._extent(group, plot.view))

    def _extent(self, changed: set[Mark | Placed], view: View) -> QRect:
        """The part of the canvas that these marks and labels touch. Floats are quicker than Qt."""
        axes, em = self.frame.axes, self.brush.em
        corners: list[tuple[float, float]] = []
        if any(isinstance(each, Curve | Area | Scatter) for each in changed):
            inner = axes.grown(_OVERHANG - _SPILL, _OVERHANG - _SPILL)  # these are clipped
            corners += [(inner.left, inner.top), (inner.right, inner.bottom)]
            changed = {each for each in changed if isinstance(each, Point | Placed)}
        for each in changed:
            if isinstance(each, Placed):
                corners += [(each.box.left, each.box.top), (each.box.right, each.box.bottom)]
                corners += [each.leader[:2]] if each.leader else []
            elif isinstance(each, Guide):
                corners += [locate(*end, view, axes) for end in guide_ends(each, view)]
            elif isinstance(each, Arrows):
                x, y = np.r_[each.x, each.to_x], np.r_[each.y, each.to_y]
                x, y = locate(x.clip(*view[:2]), y.clip(*view[2:]), view, axes)
                corners += [(x.min(), y.min()), (x.max(), y.max())]
            elif isinstance(each, Point):
                (x, y), reach = locate(each.x, each.y, view, axes), _REACH[each.shape]
                corners += [(x - reach, y - reach), (x + reach, y + reach)]
        if not corners:
            return QRect()
        xs, ys = zip(*corners, strict=True)
        left, top, right, bottom = (
            min(xs) - _SPILL,
            min(ys) - _SPILL,
            max(xs) + _SPILL,
            max(ys) + _SPILL,
        )
        return QRectF(em * left, em * top, em * (right - left), em * (bottom - top)).toAlignedRect()

    def _set_curve(self, curve: Curve, plot: Plot) -> None:
        x, y = drawable(curve, plot.view)
        known = np.isfinite(x + y)
        joined = np.flatnonzero(known[:-1] & known[1:])  # a lone point draws nothing
        if len(joined) and joined[-1] - joined[0] + 1 == len(joined):  # one stroke: far quicker
            run = slice(joined[0], joined[-1] + 2)
            self._curves[curve.key].setData(x[run], y[run], connect="all", skipFiniteCheck=True)
        else:
            self._curves[curve.key].setData(x, y, connect="finite", skipFiniteCheck=False)

    def _lay_out(self, plot: Plot) -> None:
        self.setAccessibleName(plot.title)
        self.axes = QRectF(self.brush.rectangle(self.frame.axes).toRect())
        self._pixels = Box(self.axes.x(), self.axes.y(), self.axes.width(), self.axes.height())
        self._set_axes(plot)
        self.plotItem.vb.setRange(xRange=plot.view[:2], yRange=plot.view[2:], padding=0)
        curves = {mark.key: mark for mark in plot.marks if isinstance(mark, Curve)}
        for key in curves.keys() - self._curves.keys():
            self._curves[key] = pg.PlotCurveItem(name=key, antialias=True)
            self._curves[key].setFlag(_PAINTED_BY_US)
            self.plotItem.addItem(self._curves[key], ignoreBounds=True)
        for key, item in self._curves.items():
            if key in curves:
                item.setPen(self.brush.pen(curves[key].role))
                self._set_curve(curves[key], plot)
            else:
                item.clear()
        self._placer = Placer(plot.view, self.frame.axes, self.brush.measure, plot.still)

    def _set_axes(self, plot: Plot) -> None:
        theme, em, y_ticks = self.brush.theme, self.brush.em, self.frame.y_ticks
        if self.content and self.content.log_y:
            y_ticks = tuple((math.log10(value), label) for value, label in y_ticks)
        for side, ticks in (("left", y_ticks), ("bottom", self.frame.x_ticks)):
            axis = self.plotItem.getAxis(side)
            axis.setTicks([list(ticks)])
            ruled = side == "bottom" and not plot.diagram
            line = theme.border if ruled else theme.background
            axis.setPen(pg.mkPen(line, width=self.devicePixelRatioF()))
            axis.setTickPen(pg.mkPen(theme.grid, width=self.devicePixelRatioF()))
            axis.setTextPen(theme.muted)
            axis.setGrid(False if (plot.y_names if side == "left" else plot.x_names) else 255)
            axis.setStyle(
                tickFont=self.brush.small,
                tickLength=0,
                tickTextOffset=round((TICK_GAP if side == "left" else 0.15) * em),
                hideOverlappingLabels=False,
                textFillLimits=[(0, 10)],
            )
        self.plotItem.getAxis("left").setWidth(self.axes.left())
        self.plotItem.getAxis("bottom").setHeight(self.height() - self.axes.bottom())
        self.plotItem.layout.setContentsMargins(
            0, self.axes.top(), self.width() - self.axes.right(), 0
        )
        self.plotItem.layout.activate()

    def to_data(self, position: QPointF) -> tuple[float, float]:
        assert self.content is not None and self._flat is not None
        view, axes = self._flat.view, self.axes
        x = view.left + (position.x() - axes.left()) / axes.width() * view.width
        y = view.top - (position.y() - axes.top()) / axes.height() * view.height
        return x, true_value(y) if self.content.log_y else y

    def to_screen(self, x: float, y: float) -> QPointF:
        assert self.content is not None and self._flat is not None
        height = math.log10(y) if self.content.log_y else y
        return QPointF(*locate(x, height, self._flat.view, self._pixels))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self.updatesEnabled():  # or else the grid refreshes it, at its final size
            self.refresh()

    def paintEvent(self, event: QPaintEvent) -> None:
        if (plot := self._flat) is None or self._layout is None:
            return
        if self._backdrop is None:
            self._backdrop = self._paint_backdrop(plot)
        with QPainter(self.viewport()) as painter:
            painter.drawPixmap(0, 0, self._backdrop)
            self._paint_marks(painter, plot, plot.moving)
            stale = QRectF(event.rect())
            for placed in self.labels:
                if placed.leader or stale.intersects(
                    self.brush.rectangle(placed.box.grown(_SPILL, _SPILL))
                ):
                    self.brush.draw_label(painter, placed)
            self.paint_overlay(painter)

    def paint_overlay(self, painter: QPainter) -> None:
        painter.setFont(self.brush.font)
        if self.hasFocus():
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(QPen(QColor(self.brush.theme.blue), 1))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1.5, 1.5, -1.5, -1.5), 4, 4)

    def _paint_backdrop(self, plot: Plot) -> QPixmap:
        pixmap = QPixmap(self.size() * self.devicePixelRatioF())
        pixmap.setDevicePixelRatio(self.devicePixelRatioF())
        pixmap.fill(QColor(self.brush.theme.background))
        with QPainter(pixmap) as painter:
            self.scene().prepareForPaint()
            self.scene().render(painter, QRectF(self.rect()), QRectF(self.rect()))
            self._paint_marks(painter, plot, plot.still)
            self.brush.draw_frame(painter, self.frame)
        return pixmap

    def _paint_marks(self, painter: QPainter, plot: Plot, marks: tuple[Mark, ...]) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        overhang = round(_OVERHANG * self.brush.em)
        painter.setClipRect(self.axes.adjusted(0, 0, 0, overhang))
        for mark in marks:
            if isinstance(mark, Area):
                self.brush.draw_area(painter, mark, plot.view, self._pixels)
            elif isinstance(mark, Arrows):
                self.brush.draw_arrows(painter, mark, plot.view, self._pixels)
            elif isinstance(mark, Scatter):
                self.brush.draw_scatter(painter, mark, plot.view, self._pixels)
            elif isinstance(mark, Guide):
                self.brush.draw_guide(painter, mark, plot.view, self._pixels)
            elif isinstance(mark, Curve):
                self._paint_curve(painter, plot, mark)
        painter.setClipping(False)
        for mark in marks:
            if isinstance(mark, Point):
                self.brush.draw_point(painter, mark, plot.view, self._pixels)

    def _paint_curve(self, painter: QPainter, plot: Plot, curve: Curve) -> None:
        """In pixels: Qt takes the transform of an extreme zoom for a singular one."""
        item = self._curves[curve.key]
        x, y = locate(item.xData, item.yData, plot.view, self._pixels)
        if item.opts["connect"] == "all":
            painter.setPen(self.brush.pen(curve.role))
            painter.drawPolyline(pg.functions.arrayToQPolygonF(*_thinned(x, y)))
        else:
            painter.strokePath(pg.arrayToQPath(x, y, "finite"), self.brush.pen(curve.role))
