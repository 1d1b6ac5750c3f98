"""A label that wraps text with LaTeX formulas in it. A formula is never broken across lines."""

import html
import re
from base64 import b64encode
from contextlib import suppress
from functools import cache, lru_cache
from math import ceil

from PySide6.QtCore import QBuffer, QEvent, QSize, Qt
from PySide6.QtGui import QFontDatabase, QPainter, QPixmap, QTransform
from PySide6.QtWidgets import QSizePolicy

from scoreviz.gui.theme import current_theme
from scoreviz.gui.widgets.labels import ThemedLabel
from scoreviz.gui.widgets.typeset import SET_AT, renderer_of, typeset
from scoreviz.lessons.prose import Markup, Span, paragraphs, plain_text
from scoreviz.notation.text import unbreakable
from scoreviz.plotting.style import font_file

# ziamath would space a sign here as it does a subtraction.
_SIGN = re.compile(r"((?:[(\[,=<>]|\\(?:to|approx|[lg]eq?|cdot|times))\s*)([+-])")
_LONG_WORD = re.compile(r"\S{30}")  # may be broken, since a label wraps only between words
_TAGS = {"em": "i", "strong": "b", "code": "code", "formula": "code", "superscript": "sup"}
# These lengths are in ems.
_FORMULA_SIZE = 1.04
_DESCENT, _MIDDLE = 0.27, 0.12  # Qt aligns an image's foot or its middle this far from the baseline
_PARAGRAPH_GAP, _ITEM_GAP, _INDENT = 0.6, 0.2, 1.3


@lru_cache(maxsize=2048)
def formula_svg(formula: Span) -> bytes:
    """Typeset a formula as SVG, or return b"" if that fails. The first call for each is slow."""
    with suppress(Exception):  # ziamath's errors share no base class
        latex = _SIGN.sub(r"\1{\2}", formula.text)
        return typeset(latex, inline="display" not in formula.styles)
    return b""


@cache
def _load_italics() -> None:
    for weight in ("It", "SemiboldIt"):
        QFontDatabase.addApplicationFont(str(font_file(weight)))


@lru_cache(maxsize=256)
def _image_tag(svg: bytes, em: int, colour: str, pixel_ratio: float) -> str:
    """Return a formula as an HTML image, padded so that its baseline lies on that of the text."""
    renderer, scale = renderer_of(svg, colour), _FORMULA_SIZE * em / SET_AT
    box = QTransform.fromScale(scale, scale).mapRect(renderer.viewBoxF())
    above, below, alignment = ceil(-box.top()), round(_DESCENT * em), "baseline"
    if box.bottom() > below:
        lift = round(2 * _MIDDLE * em)
        below = max(ceil(box.bottom()), above - lift)
        above, alignment = below + lift, "middle"
    size = QSize(ceil(box.width()) + 1, above + below)
    image, png = QPixmap(size * pixel_ratio), QBuffer()
    image.setDevicePixelRatio(pixel_ratio)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        renderer.render(painter, box.translated(-box.left(), above))
    image.save(png, "PNG")
    source = f"data:image/png;base64,{b64encode(png.data().data()).decode()}"
    style = f"vertical-align: {alignment}; max-width: 88%"
    return f'<img src="{source}" width="{size.width()}" style="{style}">'


class ProseView(ThemedLabel):
    """Shows plain text or markup. Its accessible name is the text without styles."""

    def __init__(self, *, bold: bool = False) -> None:
        self._prose = ""
        _load_italics()
        super().__init__(bold=bold, rich=True)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def show_text(self, text: str) -> None:
        self._prose = text
        self.setAccessibleName(plain_text(text))
        super().show_text(self._html())

    def changeEvent(self, event: QEvent) -> None:
        if self._prose and event.type() in (QEvent.Type.FontChange, QEvent.Type.StyleChange):
            self.setText(self._html())
        super().changeEvent(event)

    def _html(self) -> str:
        blocks, em = list[str](), self.font().pixelSize()
        for spans, depth, marker in paragraphs(self._prose):
            gap = round(em * (_ITEM_GAP if marker else _PARAGRAPH_GAP)) if blocks else 0
            centred = ' align="center"' if "display" in spans[0].styles else ""
            cells = f"<td{centred}>{''.join(map(self._span_html, spans))}</td>"
            if depth:
                indent = round(depth * _INDENT * em)
                cells = f'<td width="{indent}" align="right">{marker}&ensp;</td>{cells}'
            blocks.append(f'<table width="100%" cellspacing="0" style="margin-top: {gap}px">')
            blocks.append(f"<tr>{cells}</tr></table>")
        return "".join(blocks)

    def _span_html(self, span: Span) -> str:
        if "formula" in span.styles and (svg := formula_svg(span)):
            look = self.font().pixelSize(), current_theme().text, self.devicePixelRatioF()
            return _image_tag(svg, *look)
        text = span.text if isinstance(self._prose, Markup) else unbreakable(span.text)
        text = html.escape(_LONG_WORD.sub("\\g<0>\u200b", text))
        for tag in (_TAGS[style] for style in span.styles & _TAGS.keys()):
            text = f"<{tag}>{text}</{tag}>"
        return text
