"""Shows one `Plot` as pyqtgraph items, which are made once and updated when their marks change."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPixmapCache, QShowEvent
from PySide6.QtWidgets import QGraphicsItem, QGraphicsScene, QGraphicsView, QSizePolicy

from scoreviz.core.view import View
from scoreviz.gui.canvas.items import CACHED, UNCACHED, Coordinates, FixedBounds, item_class
from scoreviz.gui.canvas.style import CanvasStyle
from scoreviz.notation.inline import unmarked
from scoreviz.plotting.layout.frame import TICK_GAP, Frame, Text
from scoreviz.plotting.layout.labels import LabelPlacer, PlacedLabel
from scoreviz.plotting.layout.patches import Patch
from scoreviz.plotting.marks import Curve, Label, Mark, Plot, Point, Scatter
from scoreviz.plotting.scale import flat_view, on_linear_axes, true_value
from scoreviz.plotting.style import Theme

_OVERHANG = 0.22  # ems that marks may reach below the axes, so that a line along 0 is drawn whole
_LAYERS = ("still", "moving", "titles", "labels", "readout", "focus")  # from back to front
_LAYER_DEPTH = 100_000  # more than the parts of any one layer
_CACHE_KILOBYTES = 128 * 1024  # Qt's default of 10 MB holds too few cached items for four plots


class _Axis(FixedBounds, pg.AxisItem):  # type: ignore[misc]
    """Is bounded by the whole canvas, since pyqtgraph drops a tick label that overhangs."""


class _ViewBox(FixedBounds, pg.ViewBox):  # type: ignore[misc]
    """Is bounded by the rectangle that marks are clipped to."""


class Canvas(pg.GraphicsView):  # type: ignore[misc]
    """Shows a plot. `PlotView` adds the mouse and keys.

    The frame says where the axes go, so pyqtgraph's PlotItem, which is slow to build, is not used.

    Attributes
    ----------
    content : Plot
        The plot that is shown.
    axes : QRectF
        The rectangle of the axes, in pixels.
    box : pyqtgraph.ViewBox
        The item that fills the axes and holds the clipped marks.
    labels : list of PlacedLabel
        The labels that there was room for.
    """

    def __init__(self) -> None:
        super().__init__()
        self.hide()  # until it has a plot
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.box = _ViewBox(enableMenu=False)
        self.box.disableAutoRange()
        self.box.setFlag(QGraphicsItem.GraphicsItemFlag.ItemHasNoContents)  # it only holds marks
        self.addItem(self.box)
        self._axis = {side: _Axis(side, linkView=self.box) for side in ("bottom", "left")}
        for axis in self._axis.values():
            axis.enableAutoSIPrefix(False)
            axis.setZValue(self.box.zValue() - 1)  # the grid lies behind the marks
            self.addItem(axis)
        self.setAntialiasing(True)
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        QPixmapCache.setCacheLimit(max(QPixmapCache.cacheLimit(), _CACHE_KILOBYTES))
        self.labels: list[PlacedLabel] = []
        self._placer = LabelPlacer()
        self.coordinates = Coordinates(View(0, 1, 0, 1), QRectF(), 1)
        self._items: dict[object, Any] = {}
        self._displayed: dict[str, dict[object, object]] = {}  # by layer, what its items show
        self._settled: dict[str, object] = {}  # the parts of each layer that has stopped changing
        self._laid_out_for: object = None

    def show_plot(self, plot: Plot, style: CanvasStyle, frame: Frame) -> None:
        """Show a plot in the style and frame that the grid chose, so that neighbours line up."""
        self.content, self.canvas_style, self.frame = plot, style, frame
        if self.isVisible():
            self.refresh()

    def refresh(self) -> None:
        """Bring the items up to date with the plot."""
        plot = on_linear_axes(self.content)
        layout = self.canvas_style, self.devicePixelRatioF(), self.size(), self.frame, plot.view
        if layout != self._laid_out_for:
            self._laid_out_for = layout
            self._displayed = {k: dict.fromkeys(each) for k, each in self._displayed.items()}
            self._settled.clear()
            self._lay_out(plot)
        self.labels = self._placer.place(plot, self.frame.axes, self.canvas_style.measure)
        labels = [part for each in self.labels for part in _parts_of(each, self.canvas_style.theme)]
        self.show_layer("still", plot.still)
        self.show_layer("moving", plot.moving)
        self.show_layer("titles", self.frame.texts)
        self.show_layer("labels", labels)
        self.setAccessibleDescription(unmarked("; ".join(x.label.text for x in self.labels)))

    def show_layer(self, layer: str, parts: Sequence[Mark | Patch | Text]) -> None:
        """Give each part of a layer an item, back to front, and hide those that are left over."""
        if parts == self._settled.get(layer):
            return
        before, now = self._displayed.get(layer, {}), dict[object, object]()
        self._displayed[layer], self._settled[layer] = now, parts
        seen: dict[object, int] = defaultdict(int)
        for depth, part in enumerate(parts, _LAYERS.index(layer) * _LAYER_DEPTH):
            if isinstance(part, Label):  # it is shown once it has been placed
                continue
            kind = item_class(part), part.key
            seen[kind] += 1
            key = layer, kind, seen[kind]
            now[key] = part, depth
            if key not in self._items:
                self._items[key] = self._add_item(part)
            item, unchanged = self._items[key], before.get(key) == (part, depth)
            # A cached picture costs more than it saves until the mark holds still.
            caching = CACHED if unchanged else UNCACHED
            if isinstance(part, Curve | Scatter) and item.cacheMode() != caching:
                item.setCacheMode(caching)
            if unchanged:
                continue
            self._settled[layer] = None
            item.display(part, self.canvas_style, self.coordinates)
            item.setZValue(depth)
            if key not in before:
                item.show()
        for unused in before.keys() - now.keys():
            self._items[unused].hide()
            if isinstance(self._items[unused], pg.GraphicsObject):
                self._items[unused].clear()

    def _add_item(self, part: Mark | Patch | Text) -> Any:
        item = item_class(part)()
        if isinstance(part, Point | Patch | Text):  # it is in pixels, and may overhang the axes
            self.scene().addItem(item)
        else:
            self.box.addItem(item, ignoreBounds=True)
        return item

    def _lay_out(self, plot: Plot) -> None:
        style, box = self.canvas_style, self.box
        self.setAccessibleName(plot.title)
        self.setBackground(style.theme.background)
        self.axes = axes = QRectF(QRectF(*(style.em * x for x in self.frame.axes)).toRect())
        self.coordinates = Coordinates(plot.view, axes, self.devicePixelRatioF())
        box.setGeometry(axes)
        left, bottom = self._axis["left"], self._axis["bottom"]
        left.setWidth(axes.left())
        left.setGeometry(0, axes.top(), axes.left(), axes.height())
        bottom.setHeight(below := self.height() - axes.bottom())
        bottom.setGeometry(axes.left(), axes.bottom(), axes.width(), below)
        box.set_bounds(QRectF(0, 0, axes.width(), axes.height() + round(_OVERHANG * style.em)))
        self.set_box_range(plot.view)
        self._set_axes(plot)

    def set_box_range(self, view: View) -> None:
        """Make the ViewBox show this view of the plot on linear axes."""
        shown = self.coordinates.range_of(view)
        self.box.setRange(xRange=shown[:2], yRange=shown[2:], padding=0)
        self.box.updateMatrix()  # left until the paint, it would ask for a second one

    def _set_axes(self, plot: Plot) -> None:
        style, theme, to_box = self.canvas_style, self.canvas_style.theme, self.coordinates.to_box
        x_ticks = [(to_box(x, 0.0)[0], label) for x, label in self.frame.x_ticks]
        y_ticks = [(to_box(0.0, self._height(y))[1], label) for y, label in self.frame.y_ticks]
        for side, ticks in (("left", y_ticks), ("bottom", x_ticks)):
            axis = self._axis[side]
            axis.set_bounds(axis.mapRectFromScene(QRectF(self.rect())))
            axis.setCacheMode(CACHED)
            axis.setTicks([ticks])
            line = theme.border if side == "bottom" and not plot.diagram else theme.background
            axis.setPen(pg.mkPen(line, width=self.devicePixelRatioF()))
            axis.setTickPen(pg.mkPen(theme.grid, width=self.devicePixelRatioF()))
            axis.setTextPen(theme.muted)
            axis.setGrid(False if (plot.y_names if side == "left" else plot.x_names) else 255)
            axis.setStyle(
                tickFont=style.small,
                tickLength=0,
                tickTextOffset=round((TICK_GAP if side == "left" else 0.15) * style.em),
                hideOverlappingLabels=False,
                textFillLimits=[(0, 10)],
            )

    def _height(self, y: float) -> float:
        return math.log10(y) if self.content.log_y else y

    def to_data(self, position: QPointF, view: View) -> tuple[float, float]:
        """Return the true x and y that a position in pixels has in a view."""
        view, axes = flat_view(view) if self.content.log_y else view, self.axes
        x = view.left + (position.x() - axes.left()) / axes.width() * view.width
        y = view.top - (position.y() - axes.top()) / axes.height() * view.height
        return x, true_value(y) if self.content.log_y else y

    def to_screen(self, x: float, y: float) -> QPointF:
        """Return the position in pixels of a true x and y."""
        return QPointF(*self.coordinates.to_pixels(x, self._height(y)))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self.updatesEnabled():  # otherwise the grid refreshes it, at its final size
            self.refresh()


@lru_cache(maxsize=256)  # a label that stays put has the same parts, and so is not painted again
def _parts_of(label: PlacedLabel, theme: Theme) -> list[Patch | Text]:
    return [*label.patches(theme), *label.texts("")]
