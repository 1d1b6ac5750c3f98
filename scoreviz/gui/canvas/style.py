"""Turns a theme and a font size into the Qt fonts, pens and brushes that plot items use."""

from functools import lru_cache

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QFontMetricsF, QPainterPath, QPen, QTransform

from scoreviz.gui.theme import tinted
from scoreviz.notation.inline import BAR_THICKNESS, SetLine, split_formulas, unmarked
from scoreviz.plotting.layout.frame import Box
from scoreviz.plotting.mark_style import style_of
from scoreviz.plotting.marks import AnyRole
from scoreviz.plotting.style import Theme

_THIN = 1.3  # pixels: a line up to this width is drawn 1 wide, which Qt does many times faster
_OUTLINE_SIZE = 100  # pixels to the em at which formulas are set, before they are scaled
_SMALL = 0.9  # the size of ticks and axis titles, relative to that of labels


class CanvasStyle:
    """Holds the fonts and pens of one theme at one font size, which is `em` pixels."""

    def __init__(self, theme: Theme, base: QFont, em: int) -> None:
        self.theme, self.em = theme, em
        self.font = QFont(base)
        self.font.setPixelSize(em)
        self.bold = QFont(self.font)
        self.bold.setWeight(QFont.Weight.DemiBold)
        self.small = QFont(self.font)
        self.small.setPixelSize(round(_SMALL * em))
        self._metrics = QFontMetricsF(self.font), QFontMetricsF(self.bold)
        self.measure = lru_cache(maxsize=1024)(self._measure)
        self.outline = lru_cache(maxsize=64)(self._outline)
        self.pen = lru_cache(maxsize=64)(self._pen)

    def _measure(self, text: str, bold: bool) -> float:
        if text != unmarked(text):
            return self.outline(text, bold)[1]
        return self._metrics[bold].horizontalAdvance(text) / self.em

    def _outline(self, text: str, bold: bool) -> tuple[QPainterPath, float]:
        """Return the outline of a line with a formula, on a baseline at 0, and its width in ems."""

        def font(italic: bool, size: float = 1) -> QFont:
            made = QFont(self.bold if bold else self.font)
            made.setPixelSize(round(size * _OUTLINE_SIZE))
            made.setItalic(italic)
            return made

        def advance(words: str, italic: bool) -> float:
            return QFontMetricsF(font(italic)).horizontalAdvance(words) / _OUTLINE_SIZE

        line, path = SetLine(split_formulas(text), advance), QPainterPath()
        path.setFillRule(Qt.FillRule.WindingFill)
        for x, rise, size, words, italic in line.texts:
            path.addText(x * _OUTLINE_SIZE, -rise * _OUTLINE_SIZE, font(italic, size), words)
        for start, end, rise in line.bars:
            bar = start, -rise - BAR_THICKNESS / 2, end - start, BAR_THICKNESS
            path.addRect(*(length * _OUTLINE_SIZE for length in bar))
        scale = self.em / _OUTLINE_SIZE
        return QTransform.fromScale(scale, scale).map(path), line.width

    def _pen(self, role: AnyRole) -> QPen:
        line = style_of(self.theme, role)
        width = line.width * self.em
        pen = QPen(QColor(line.colour), width if width > _THIN else 1)
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        if line.dashes:
            pen.setDashPattern(line.dashes)
        return pen

    def fill(self, role: AnyRole) -> QBrush:
        """Return the brush that fills or hatches an area."""
        line = style_of(self.theme, role)
        pattern = Qt.BrushStyle.BDiagPattern if line.hatched else Qt.BrushStyle.SolidPattern
        return QBrush(tinted(line.colour, line.fill * (1 + line.hatched / 2)), pattern)

    def rectangle(self, box: Box) -> QRectF:
        """Convert a box from ems to pixels."""
        return QRectF(*(length * self.em for length in box))
