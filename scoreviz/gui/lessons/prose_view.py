"""A label that wraps text with LaTeX formulas in it. A formula is never broken across lines."""

import html
import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from math import ceil

from PySide6.QtCore import QBuffer, QEvent, QSize, Qt
from PySide6.QtGui import QColor, QFontDatabase, QFontMetrics, QPainter, QPixmap, QTransform
from PySide6.QtWidgets import QSizePolicy

from scoreviz.gui.theme import body_font, current_theme
from scoreviz.gui.widgets.labels import ThemedLabel
from scoreviz.gui.widgets.typeset import renderer_of
from scoreviz.notation.outlines import SET_AT, formula_svg
from scoreviz.notation.prose import Markup, Span, paragraphs, plain_text
from scoreviz.notation.text import unbreakable
from scoreviz.plotting.style import Type, font_file

_LONG_WORD = re.compile(r"\S{30}")  # may be broken, since a label wraps only between words
_PUNCTUATION = re.compile(r"[.,;:!?)]{0,3}")
_REDRAWING_EVENTS = QEvent.Type.FontChange, QEvent.Type.StyleChange, QEvent.Type.Resize
_TAGS = {"em": "i", "code": "code", "formula": "code", "superscript": "sup"}
_SEMIBOLD = '<span style="font-weight: 600">{}</span>'
# These lengths are in ems.
_FORMULA_SIZE = 1.04
_ASCENT, _MIDDLE, _DESCENT = 1.0, 0.12, 0.28  # of a line, from its baseline, as Qt aligns images
_PARAGRAPH_GAP, _ITEM_GAP, _INDENT = 0.6, 0.2, 1.3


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
    svg: bytes, scale: float, tail: str, look: tuple[int, str, float], deep: bool
) -> str:
    """Return a formula as an HTML image, padded so that its baseline lies on that of the text.

    Qt can put an image at the foot of its line or, if the line has `deep` formulas, in its middle.
    It may break the line after any image, so the punctuation in `tail` is drawn as part of this.
    """
    em, colour, pixel_ratio = look
    renderer, font = renderer_of(svg, colour), body_font(em / Type.BODY_PIXELS)
    box = QTransform.fromScale(scale, scale).mapRect(renderer.viewBoxF())
    above, below = ceil(max(-box.top(), 0.7 * em)), round(_DESCENT * em)
    width = ceil(box.width()) + 1
    if deep:
        lift = round(2 * _MIDDLE * em)
        above = ceil(max(above, _ASCENT * em, box.bottom() + lift))
        below = above - lift
    size = QSize(width + QFontMetrics(font).horizontalAdvance(tail), above + below)
    image, png = QPixmap(size * pixel_ratio), QBuffer()
    image.setDevicePixelRatio(pixel_ratio)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        renderer.render(painter, box.translated(1 - box.left(), above))
        painter.setFont(font)
        painter.setPen(QColor(colour))
        painter.drawText(width, above, tail)
    image.save(png, "PNG")
    source = f"data:image/png;base64,{b64encode(png.data().data()).decode()}"
    style = f"vertical-align: {'middle' if deep else 'bottom'}"
    return f'<img src="{source}" width="{size.width()}" height="{size.height()}" style="{style}">'


class ProseView(ThemedLabel):
    """Shows plain text or markup. Its accessible name is the text without styles."""

    def __init__(self, text: str = "", *, bold: bool = False) -> None:
        self._prose = ""
        _load_italics()
        super().__init__(bold=bold, rich=True)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._set_prose(text)

    def show_text(self, text: str) -> None:
        self._set_prose(text)
        self.setVisible(bool(self.text()))

    def _set_prose(self, text: str) -> None:
        self._prose = text
        self.setAccessibleName(plain_text(text))
        self.setText(self._html())

    def event(self, event: QEvent) -> bool:
        if self._prose and event.type() in _REDRAWING_EVENTS:
            self.setText(self._html())
        return super().event(event)

    def _html(self) -> str:
        blocks, em = list[str](), self.font().pixelSize()
        for spans, depth, marker in paragraphs(self._prose):
            gap = round(em * (_ITEM_GAP if marker else _PARAGRAPH_GAP)) if blocks else 0
            centred = ' align="center"' if "display" in spans[0].styles else ""
            indent = round(depth * _INDENT * em)
            cells = f"<td{centred}>{''.join(self._pieces(spans, self.width() - indent))}</td>"
            if depth:
                cells = f'<td width="{indent}" align="right">{marker}&nbsp;&nbsp;</td>{cells}'
            blocks.append(f'<table width="100%" cellspacing="0" style="margin-top: {gap}px">')
            blocks.append(f"<tr>{cells}</tr></table>")
        return "".join(blocks)

    def _pieces(self, spans: Sequence[Span], room: int) -> Iterator[str]:
        """Yield the HTML of each span of a paragraph that is `room` pixels wide."""
        em, deep, tail = self.font().pixelSize(), any(map(_is_deep, spans)), ""
        look = em, current_theme().text, self.devicePixelRatioF()
        for span, after in pairwise([*spans, Span("")]):
            if "formula" in span.styles and (svg := formula_svg(span)):
                width = max(renderer_of(svg).viewBoxF().width(), 1)
                scale = min(_FORMULA_SIZE * em / SET_AT, max(room - em, 1) / width)
                tail = "" if "formula" in after.styles else _PUNCTUATION.findall(after.text)[0]
                yield _image_tag(svg, scale, tail, look, deep)
                continue
            text, tail = span.text.removeprefix(tail), ""
            text = text if isinstance(self._prose, Markup) else unbreakable(text)
            text = html.escape(_LONG_WORD.sub("\\g<0>\u200b", text))
            for tag in (_TAGS[style] for style in span.styles & _TAGS.keys()):
                text = f"<{tag}>{text}</{tag}>"
            yield _SEMIBOLD.format(text) if "strong" in span.styles else text
