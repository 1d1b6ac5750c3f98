"""Turns a theme and a font size into the Qt fonts, pens and brushes that plot items use."""

from functools import lru_cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QBrush, QColor, QFont, QFontMetricsF, QPainterPath, QPen, QTransform

from scoreviz.gui.theme import tinted
from scoreviz.notation.inline import BAR_THICKNESS, SetLine, split_formulas, unmarked
from scoreviz.plotting.layout.frame import Box
from scoreviz.plotting.mark_style import Paint
from scoreviz.plotting.style import Theme

_THIN = 1.3  # pixels: a line up to this width is drawn 1 wide, which Qt does many times faster
_OUTLINE_SIZE = 100  # pixels to the em at which formulas are set, before they are scaled
_SMALL = 0.9  # the size of ticks and axis titles, relative to that of labels


class CanvasStyle:
    """Holds the fonts and pens of one theme at one font size, which is `em` pixels."""

    def __init__(self, theme: Theme, base: QFont, em: int) -> None:
        self.theme, self.em = theme, em
        self._base = base
        self.fonts = self._font(em, bold=False), self._font(em, bold=True)
        self.small = self._font(_SMALL * em, bold=False)
        self._metrics = [QFontMetricsF(font) for font in self.fonts]
        self.measure = lru_cache(maxsize=1024)(self._measure)
        self.outline = lru_cache(maxsize=64)(self._outline)
        self.tools = lru_cache(maxsize=128)(self._tools)

    def _font(self, pixels: float, bold: bool, italic: bool = False) -> QFont:
        font = QFont(self._base)
        font.setPixelSize(round(pixels))
        font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
        font.setItalic(italic)
        return font

    def _measure(self, text: str, bold: bool) -> float:
        if text != unmarked(text):
            return self.outline(text, bold)[1]
        return self._metrics[bold].horizontalAdvance(text) / self.em

    def _outline(self, text: str, bold: bool) -> tuple[QPainterPath, float]:
        """Return the outline of a line with a formula, on a baseline at 0, and its width in ems."""

        def advance(words: str, italic: bool) -> float:
            font = self._font(_OUTLINE_SIZE, bold, italic)
            return QFontMetricsF(font).horizontalAdvance(words) / _OUTLINE_SIZE

        line, path = SetLine(split_formulas(text), advance), QPainterPath()
        path.setFillRule(Qt.FillRule.WindingFill)
        for x, rise, size, words, italic in line.texts:
            font = self._font(size * _OUTLINE_SIZE, bold, italic)
            path.addText(x * _OUTLINE_SIZE, -rise * _OUTLINE_SIZE, font, words)
        for start, end, rise in line.bars:
            bar = start, -rise - BAR_THICKNESS / 2, end - start, BAR_THICKNESS
            path.addRect(*(length * _OUTLINE_SIZE for length in bar))
        scale = self.em / _OUTLINE_SIZE
        return QTransform.fromScale(scale, scale).map(path), line.width

    def _tools(self, paint: Paint) -> tuple[QPen, QBrush]:
        """Return the pen that draws a shape's line, and the brush that fills it."""
        pen, brush, width = QPen(Qt.PenStyle.NoPen), QBrush(), paint.width * self.em
        if paint.line:
            pen = QPen(QColor(paint.line), width if width > _THIN or paint.fill else 1)
            pen.setCapStyle(Qt.PenCapStyle.FlatCap)
            pen.setDashPattern(paint.dashes)
        if paint.fill:
            pattern = Qt.BrushStyle.BDiagPattern if paint.hatched else Qt.BrushStyle.SolidPattern
            brush = QBrush(tinted(paint.fill, paint.opacity * (1 + paint.hatched / 2)), pattern)
        return pen, brush

    def in_ems(self, box: Box) -> Box:
        """Convert a box from pixels to ems."""
        return Box(*(length / self.em for length in box))
