"""A label that wraps text with LaTeX formulas in it. A formula is never broken across lines."""

import re
from contextlib import suppress
from functools import cache, lru_cache
from math import ceil
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QFontMetricsF,
    QPainter,
    QPaintEvent,
    QTextCharFormat,
    QTextLayout,
    QTextOption,
)
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QLabel

from scoreviz.gui.theme import body_font, current_theme
from scoreviz.gui.widgets.basic import digits_wide
from scoreviz.gui.widgets.typeset import SET_AT, typeset
from scoreviz.lessons.prose import Paragraph, Span, paragraphs, plain_text
from scoreviz.notation.text import unbreakable
from scoreviz.plotting.style import font_file

_PLACEHOLDER = "x"  # an invisible letter, which keeps punctuation on the line of its formula
# ziamath would space a sign here as it does a subtraction.
_SIGN = re.compile(r"((?:[(\[,=<>]|\\(?:to|approx|[lg]eq?|cdot|times))\s*)([+-])")
# These lengths are in ems.
_FORMULA_SIZE, _FORMULA_PADDING = 1.04, 0.05
_ABOVE, _BELOW, _CLEARANCE = 1.02, 0.34, 0.12  # the space above and below a baseline
_PARAGRAPH_GAP, _ITEM_GAP, _INDENT = 0.6, 0.2, 1.3


@lru_cache(maxsize=2048)
def formula_svg(formula: Span) -> bytes:
    """Typeset a formula as SVG, or return b"" if that fails. The first call for each is slow."""
    with suppress(Exception):  # ziamath's errors share no base class
        latex = _SIGN.sub(r"\1{\2}", formula.text)
        return typeset(latex, inline="display" not in formula.styles)
    return b""


@lru_cache(maxsize=256)
def _renderer(formula: Span, colour: str) -> QSvgRenderer:
    return QSvgRenderer(formula_svg(formula).replace(b'"black"', f'"{colour}"'.encode()))


@cache
def _load_italics() -> None:
    for weight in ("It", "SemiboldIt"):
        QFontDatabase.addApplicationFont(str(font_file(weight)))


class PlacedFormula(NamedTuple):
    """A formula and the box in which it is drawn."""

    formula: Span
    box: QRectF


class _LaidOutText(NamedTuple):
    layouts: list[QTextLayout]
    markers: list[tuple[QPointF, str]]
    formulas: list[PlacedFormula]
    height: float


def _format_for(span: Span, font: QFont) -> QTextCharFormat:
    style = QTextCharFormat()
    if "em" in span.styles:
        _load_italics()
        style.setFontItalic(True)
    if "strong" in span.styles:
        style.setFontWeight(QFont.Weight.DemiBold)
    if span.styles & {"code", "formula"}:  # a formula comes here only if it could not be typeset
        style.setFontFamilies(
            [QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()]
        )
        style.setProperty(QTextCharFormat.Property.FontPixelSize, round(0.87 * font.pixelSize()))
    if "raised" in span.styles:
        style.setVerticalAlignment(QTextCharFormat.VerticalAlignment.AlignSuperScript)
    return style


def _box_of(formula: Span, em: int, room: float) -> QRectF:
    """Return a formula's box relative to its baseline, shrunk if it is wider than a line."""
    box = _renderer(formula, "black").viewBoxF()
    scale = min(_FORMULA_SIZE * em / SET_AT, max(room - em, 1) / box.width())
    return QRectF(0, scale * box.top(), scale * box.width(), scale * box.height())


def _gap_of(width: float, font: QFont) -> QTextCharFormat:
    style = QTextCharFormat()
    style.setForeground(Qt.GlobalColor.transparent)
    style.setFontLetterSpacingType(QFont.SpacingType.AbsoluteSpacing)
    style.setFontLetterSpacing(width - QFontMetricsF(font).horizontalAdvance(_PLACEHOLDER))
    return style


def _layout_of(
    paragraph: Paragraph, font: QFont, room: float, keep_together: bool
) -> tuple[QTextLayout, dict[int, PlacedFormula]]:
    """Return a layout with a gap for each formula, and the formulas by their index in its text."""
    text, start, ranges, formulas = "", 0, [], {}
    for span in paragraph.spans:
        piece, style = (
            unbreakable(span.text) if keep_together else span.text,
            _format_for(span, font),
        )
        if "formula" in span.styles and formula_svg(span):
            box = _box_of(span, font.pixelSize(), room)
            formulas[start] = PlacedFormula(span, box)
            piece = _PLACEHOLDER
            style = _gap_of(box.width() + 2 * _FORMULA_PADDING * font.pixelSize(), font)
        stretch = QTextLayout.FormatRange()
        length = len(piece.encode("utf-16-le", "replace")) // 2  # as Qt counts
        stretch.start, stretch.length, stretch.format = start, length, style
        ranges.append(stretch)
        text, start = text + piece, start + length
    displayed = "display" in paragraph.spans[0].styles
    option = QTextOption(Qt.AlignmentFlag.AlignHCenter if displayed else Qt.AlignmentFlag.AlignLeft)
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout = QTextLayout(text, font)
    layout.setTextOption(option)
    layout.setFormats(ranges)
    return layout, formulas


@lru_cache(maxsize=128, typed=True)
def _lay_out(text: str, width: int, pixels: int, bold: bool) -> _LaidOutText:
    font = body_font(bold=bold)
    font.setPixelSize(pixels)
    result, top = _LaidOutText([], [], [], 0), 0.0
    for paragraph in paragraphs(text):
        if result.layouts:
            top += pixels * (_ITEM_GAP if paragraph.marker else _PARAGRAPH_GAP)
        left = paragraph.depth * _INDENT * pixels
        layout, formulas = _layout_of(
            paragraph, font, width - left, keep_together=type(text) is str
        )
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(max(width - left, pixels))
            reach = range(line.textStart(), line.textStart() + line.textLength())
            own = {at: each for at, each in formulas.items() if at in reach}
            boxes, clear = [each.box for each in own.values()], _CLEARANCE * pixels
            baseline = round(top + max([_ABOVE * pixels, *(clear - b.top() for b in boxes)]))
            top = baseline + max([_BELOW * pixels, *(clear + b.bottom() for b in boxes)])
            line.setPosition(QPointF(left, baseline - line.ascent()))
            for at, (formula, box) in own.items():
                x = line.cursorToX(at)[0] + _FORMULA_PADDING * pixels  # type: ignore[index]
                result.formulas.append(PlacedFormula(formula, box.translated(x, baseline)))
            if paragraph.marker and not line.lineNumber():
                result.markers.append(
                    (QPointF(left - 0.85 * _INDENT * pixels, baseline), paragraph.marker)
                )
        layout.endLayout()
        result.layouts.append(layout)
    return result._replace(height=top)


class ProseView(QLabel):
    """Shows plain text or markup. `text()` returns what a screen reader is told."""

    def __init__(self, hue: str = "text", *, bold: bool = False) -> None:
        super().__init__()
        self._prose, self._hue, self._bold = "", hue, bold
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        self.setFont(body_font(bold=bold))

    @property
    def formulas(self) -> list[PlacedFormula]:
        return self._laid_out(self.width()).formulas

    def show_text(self, text: str) -> None:
        """Show this text or markup, or take up no room if there is none."""
        self._prose = text
        self.setText(plain_text(text))
        self.setHidden(not self.text())
        self.updateGeometry()
        self.update()

    def _laid_out(self, width: int) -> _LaidOutText:
        return _lay_out(self._prose, width, self.font().pixelSize(), self._bold)

    def heightForWidth(self, width: int) -> int:
        return ceil(self._laid_out(width).height)

    def sizeHint(self) -> QSize:
        return QSize(width := digits_wide(36), self.heightForWidth(width))

    def minimumSizeHint(self) -> QSize:
        return QSize(digits_wide(8), 0)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self.updateGeometry()
        super().changeEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        laid_out, colour = self._laid_out(self.width()), getattr(current_theme(), self._hue)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colour))
            for layout in laid_out.layouts:
                layout.draw(painter, QPointF())
            for spot, marker in laid_out.markers:
                painter.drawText(spot, marker)
            for formula, box in laid_out.formulas:
                _renderer(formula, colour).render(painter, box)
