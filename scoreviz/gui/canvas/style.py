"""Turns a theme and a font size into the Qt fonts, pens and brushes that plot items use."""

from functools import lru_cache

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QFontMetricsF, QPen

from scoreviz.gui.theme import tinted
from scoreviz.plotting.layout.frame import Box
from scoreviz.plotting.mark_style import style_of
from scoreviz.plotting.marks import AnyRole
from scoreviz.plotting.style import Theme

_THIN = 1.3  # pixels: a line up to this width is drawn 1 wide, which Qt does many times faster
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
        self.pen = lru_cache(maxsize=64)(self._pen)

    def _measure(self, text: str, bold: bool) -> float:
        return self._metrics[bold].horizontalAdvance(text) / self.em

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
