"""Paints what is not a pyqtgraph item: text, markers, dots, guides and areas."""

import math
from functools import lru_cache

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QBrush,
    QColor,
    QFont,
    QFontMetricsF,
    QPainter,
    QPen,
    QPixmap,
    QPolygonF,
    QStaticText,
)

from scoreviz.core.view import View
from scoreviz.gui.look.theme import tinted
from scoreviz.plotting.layout.arrows import arrow_outlines
from scoreviz.plotting.layout.frame import Box, Frame, locate
from scoreviz.plotting.layout.labels import Placed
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
    AnyRole,
    Area,
    Arrows,
    Guide,
    Point,
    Scatter,
    Shape,
    drawable,
    guide_ends,
)
from scoreviz.plotting.style import Theme

_BASELINE = 0.35  # ems below the middle of a line
_THIN = 1.3  # pixels: up to here a line is drawn 1 wide, which Qt does many times sooner
_SMALL = 0.9  # the size of ticks and axis titles, against that of labels


class Brush:
    """One theme at one size of type. `em` is that size in pixels, and `axes` are in pixels."""

    def __init__(self, theme: Theme, base: QFont, em: int) -> None:
        self.theme, self.em = theme, em
        self.font = QFont(base)
        self.font.setPixelSize(em)
        self._bold = QFont(self.font)
        self._bold.setWeight(QFont.Weight.DemiBold)
        self.small = QFont(self.font)
        self.small.setPixelSize(round(_SMALL * em))
        self._metrics = QFontMetricsF(self.font), QFontMetricsF(self._bold)
        self.measure = lru_cache(maxsize=1024)(self._measure)
        self.pen = lru_cache(maxsize=64)(self._pen)
        self._hairline = lru_cache(maxsize=64)(
            lambda role: QPen(self.pen(role).color(), HAIRLINE * em)
        )
        self._set_line = lru_cache(maxsize=256)(self._static_text)
        self._marker = lru_cache(maxsize=64)(self._marker_picture)
        self._stamp = lru_cache(maxsize=16)(self._dot)
        self._outlines = {
            shape: QPolygonF([QPointF(x * em, -y * em) for x, y in outline])
            for shape, outline in OUTLINES.items()
        }

    def _measure(self, text: str, bold: bool) -> float:
        return self._metrics[bold].horizontalAdvance(text) / self.em

    def _static_text(self, line: str, bold: bool) -> tuple[QStaticText, QPointF]:
        """A line that is shaped only once, and the way from its middle to its top left corner."""
        text = QStaticText(line)
        text.setTextFormat(Qt.TextFormat.PlainText)
        top = _BASELINE * self.em - self._metrics[bold].ascent()
        return text, QPointF(-self.measure(line, bold) * self.em / 2, top)

    def _pen(self, role: AnyRole) -> QPen:
        line = style_of(self.theme, role)
        width = line.width * self.em
        pen = QPen(QColor(line.colour), width if width > _THIN else 1)
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        if line.dashes:
            pen.setDashPattern(line.dashes)
        return pen

    def _marker_picture(self, role: AnyRole, shape: Shape, ratio: float) -> tuple[QPixmap, float]:
        """A marker in the middle of a square, and half that square's side."""
        fill, edge = marker_colours(self.theme, role, shape)
        reach = max(max(abs(x), abs(y)) for x, y in OUTLINES[shape]) + MARKER_EDGE
        side = 2 * math.ceil(reach * self.em * ratio)
        picture = QPixmap(side, side)
        picture.setDevicePixelRatio(ratio)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(edge), MARKER_EDGE * self.em))
            painter.setBrush(QColor(fill))
            painter.drawPolygon(self._outlines[shape].translated(*[side / ratio / 2] * 2))
        return picture, side / ratio / 2

    def _dot(self, role: AnyRole, size: float, opacity: float, sharpness: float) -> QPixmap:
        radius = size * self.em * sharpness / 2
        side = math.ceil(2 * radius) + 2
        stamp = QPixmap(side, side)
        stamp.fill(Qt.GlobalColor.transparent)
        with QPainter(stamp) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(tinted(style_of(self.theme, role).colour, opacity))
            painter.drawEllipse(QPointF(side / 2, side / 2), radius, radius)
        stamp.setDevicePixelRatio(sharpness)
        return stamp

    def _fill(self, role: AnyRole) -> QBrush:
        line = style_of(self.theme, role)
        style = Qt.BrushStyle.BDiagPattern if line.hatched else Qt.BrushStyle.SolidPattern
        return QBrush(tinted(line.colour, line.fill * (1 + line.hatched / 2)), style)

    def rectangle(self, box: Box) -> QRectF:
        return QRectF(*(length * self.em for length in box))

    def write(self, painter: QPainter, x: float, y: float, text: str, colour: str) -> None:
        """Text that starts at x and is centred on y, both in ems."""
        painter.setPen(QColor(colour))
        painter.drawText(QPointF(x * self.em, (y + _BASELINE) * self.em), text)

    def draw_frame(self, painter: QPainter, frame: Frame) -> None:
        for kind, x, y, words in frame.texts:
            painter.save()
            painter.setFont(self._bold if kind in ("title", "number") else self.small)
            painter.translate(x * self.em, y * self.em)
            painter.rotate(-90 if kind == "y_title" else 0)
            start = (
                0
                if kind in ("title", "number")
                else -painter.fontMetrics().horizontalAdvance(words) / self.em / 2
            )
            self.write(
                painter, start, 0, words, self.theme.text if kind == "title" else self.theme.muted
            )
            painter.restore()

    def draw_area(self, painter: QPainter, area: Area, view: View, axes: Box) -> None:
        path = pg.arrayToQPath(*locate(*drawable(area, view), view, axes), connect="all")
        painter.fillPath(path, self._fill(area.role))

    def draw_arrows(self, painter: QPainter, arrows: Arrows, view: View, axes: Box) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(self.pen(arrows.role).color())
        for outline in arrow_outlines(arrows, view, axes, self.em):
            painter.drawPolygon(pg.functions.arrayToQPolygonF(*outline.T))

    def draw_scatter(self, painter: QPainter, dots: Scatter, view: View, axes: Box) -> None:
        """Stamping one picture of a dot is far quicker than filling each."""
        stamp = self._stamp(
            dots.role, dots.size, dots.opacity, painter.device().devicePixelRatioF()
        )
        x, y = locate(*drawable(dots, view), view, axes)
        half = stamp.deviceIndependentSize().width() / 2
        for left, top in zip((x - half).tolist(), (y - half).tolist(), strict=True):
            painter.drawPixmap(QPointF(left, top), stamp)

    def draw_guide(self, painter: QPainter, guide: Guide, view: View, axes: Box) -> None:
        start, end = (QPointF(*locate(x, y, view, axes)) for x, y in guide_ends(guide, view))
        painter.setPen(self.pen(guide.role))
        painter.drawLine(start, end)

    def draw_point(self, painter: QPainter, point: Point, view: View, axes: Box) -> None:
        picture, half = self._marker(point.role, point.shape, painter.device().devicePixelRatioF())
        x, y = locate(point.x, point.y, view, axes)
        painter.drawPixmap(QPointF(x - half, y - half), picture)

    def draw_label(self, painter: QPainter, placed: Placed) -> None:
        label, box, _, leader = placed
        if label.backed:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(tinted(self.theme.background, BACKING_OPACITY))
            radius = BACKING_RADIUS * self.em
            painter.drawRoundedRect(self.rectangle(box), radius, radius)
        painter.setPen(self._hairline(label.role))
        if leader:
            painter.drawLine(QLineF(*(v * self.em for v in leader)))
        for x, y, line, bold in placed.rows:
            painter.setFont(self._bold if bold else self.font)
            text, to_corner = self._set_line(line, bold)
            painter.drawStaticText(QPointF(x * self.em, y * self.em) + to_corner, text)
