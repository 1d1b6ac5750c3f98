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
_WORD_JOINER = "\u2060"  # keeps punctuation on the line of its formula
_REDRAWING_EVENTS = QEvent.Type.FontChange, QEvent.Type.StyleChange, QEvent.Type.Resize
_TAGS = {"em": "i", "code": "code", "formula": "code", "superscript": "sup"}
_WIDEST = 0.85  # the share of a line that a formula is shrunk to, which leaves room for a comma
# These lengths are in ems.
_FORMULA_SIZE = 1.04
_ASCENT, _MIDDLE, _DESCENT = 1.0, 0.12, 0.28  # of a line, from its baseline, as Qt aligns images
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


def _is_deep(span: Span) -> bool:
    """Return whether this is a formula that reaches below its line."""
    svg = formula_svg(span) if "formula" in span.styles else b""
    return bool(svg) and renderer_of(svg).viewBoxF().bottom() > _DESCENT * SET_AT


@lru_cache(maxsize=256)
def _image_tag(
    svg: bytes, scale: float, em: int, colour: str, pixel_ratio: float, deep: bool
) -> str:
    """Return a formula as an HTML image, padded so that its baseline lies on that of the text.

    Qt can put an image at the foot of its line or, if the line has `deep` formulas, in its middle.
    """
    renderer = renderer_of(svg, colour)
    box = QTransform.fromScale(scale, scale).mapRect(renderer.viewBoxF())
    above, below = ceil(-box.top()), round(_DESCENT * em)
    if deep:
        lift = round(2 * _MIDDLE * em)
        above = ceil(max(above, _ASCENT * em, box.bottom() + lift))
        below = above - lift
    size = QSize(ceil(box.width()) + 2, above + below)
    image, png = QPixmap(size * pixel_ratio), QBuffer()
    image.setDevicePixelRatio(pixel_ratio)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        renderer.render(painter, box.translated(1 - box.left(), above))
    image.save(png, "PNG")
    source = f"data:image/png;base64,{b64encode(png.data().data()).decode()}"
    style = f"vertical-align: {'middle' if deep else 'bottom'}; max-width: 88%"
    return f'<img src="{source}" width="{size.width()}" style="{style}">{_WORD_JOINER}'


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

    def event(self, event: QEvent) -> bool:
        if self._prose and event.type() in _REDRAWING_EVENTS:
            self.setText(self._html())
        return super().event(event)

    def _html(self) -> str:
        blocks, em = list[str](), self.font().pixelSize()
        for spans, depth, marker in paragraphs(self._prose):
            gap = round(em * (_ITEM_GAP if marker else _PARAGRAPH_GAP)) if blocks else 0
            centred = ' align="center"' if "display" in spans[0].styles else ""
            deep, indent = any(map(_is_deep, spans)), round(depth * _INDENT * em)
            parts = (self._span_html(each, deep, self.width() - indent) for each in spans)
            cells = f"<td{centred}>{''.join(parts)}</td>"
            if depth:
                cells = f'<td width="{indent}" align="right">{marker}&nbsp;&nbsp;</td>{cells}'
            blocks.append(f'<table width="100%" cellspacing="0" style="margin-top: {gap}px">')
            blocks.append(f"<tr>{cells}</tr></table>")
        return "".join(blocks)

    def _span_html(self, span: Span, deep: bool, room: int) -> str:
        if "formula" in span.styles and (svg := formula_svg(span)):
            em, width = self.font().pixelSize(), renderer_of(svg).viewBoxF().width()
            scale = min(_FORMULA_SIZE * em / SET_AT, _WIDEST * max(room, em) / max(width, 1))
            return _image_tag(svg, scale, em, current_theme().text, self.devicePixelRatioF(), deep)
        text = span.text if isinstance(self._prose, Markup) else unbreakable(span.text)
        text = html.escape(_LONG_WORD.sub("\\g<0>\u200b", text))
        for tag in (_TAGS[style] for style in span.styles & _TAGS.keys()):
            text = f"<{tag}>{text}</{tag}>"
        return f'<span style="font-weight: 600">{text}</span>' if "strong" in span.styles else text
