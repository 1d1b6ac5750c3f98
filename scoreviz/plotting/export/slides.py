"""Writes 16:9 slides as a PDF, each with typeset text, alone or beside a figure.

Text shrinks to fit its column. What would then be too small to read runs on to a further page.
"""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from fontTools.pens.recordingPen import RecordingPen
from fontTools.svgLib.path import SVGPath
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Bbox, BboxTransformFrom

from scoreviz.core.progress import Progress
from scoreviz.notation.outlines import SET_AT, formula_svg, view_box
from scoreviz.notation.prose import Paragraph, Span
from scoreviz.plotting.export.figure import draw_figure, export_settings
from scoreviz.plotting.export.fonts import SANS, pdf_font_type
from scoreviz.plotting.export.page import POINTS_PER_INCH, Page, printable
from scoreviz.plotting.export.typesetting import TYPESETTERS, text_width
from scoreviz.plotting.marks import Plot

# These lengths are in points.
_WIDTH, _HEIGHT, _MARGIN, _COLUMN = 960, 540, 36, 372
_FIGURE = Bbox.from_extents(432, 24, _WIDTH - 20, _HEIGHT - 24)
_TITLE_SIZE, _PLOT_SIZE, _FOOTER_SIZE, _TEXT_SIZES = 28, 13, 10, range(20, 10, -1)
# These are in ems.
_ASCENT, _DESCENT, _PARAGRAPH_GAP, _ITEM_GAP, _INDENT, _RISE = 0.95, 0.33, 0.65, 0.25, 1.4, 0.38
_STROKE = 0.068  # of a frame in a formula
_ROOMY_CELL = 35, 20  # of a plot, so that its type is a little smaller than the text
# A line may break after a space, within a long word, and in a script that has no spaces.
_WORD = re.compile(r"[^\s\u2e80-\uffff]{1,20} ?|\S ?|\s")
_SHAPE = re.compile(rb"<[^>]*/>")
_PEN_CODES = {"moveTo": Path.MOVETO, "lineTo": Path.LINETO, "qCurveTo": Path.CURVE3}


class Slide(NamedTuple):
    """One slide. A span's styles may also name a colour of the theme: blue, green or muted."""

    title: str
    paragraphs: Sequence[Paragraph]
    plots: Sequence[Plot]
    caption: str


class _Piece(NamedTuple):
    """A word or a formula, with its size in points."""

    span: Span
    size: float
    width: float
    above: float
    below: float


class _Line(NamedTuple):
    pieces: list[_Piece]
    left: float
    above: float  # the baseline, with the gap before a paragraph
    below: float


def slides_pdf(
    title: str, footer: str, slides: Sequence[Slide], page: Page, progress: Progress
) -> bytes:
    """Return the PDF, with each slide's number after `footer`. `page`'s size is not used."""
    width, height = _FIGURE.width / POINTS_PER_INCH, _FIGURE.height / POINTS_PER_INCH
    style = replace(page.style, roomy_cell=_ROOMY_CELL, default_font_size=_PLOT_SIZE)
    page = replace(page, width=width, height=height, style=style, title="")
    figures = []
    with export_settings():
        for done, slide in enumerate(slides):
            progress.reach(done / len(slides) / 2)
            numbered = f"{footer} · {done + 1} of {len(slides)}"
            figures += [_draw(slide, lines, numbered, page) for lines in _columns(slide)]
    words = "".join(text.get_text() for figure in figures for text in figure.findobj(Text))
    # A slide is the figure's own page, extended on every side.
    whole = Bbox.from_bounds(-_FIGURE.x0, -_FIGURE.y0, _WIDTH, _HEIGHT)
    inches, stream = Bbox(whole.get_points() / POINTS_PER_INCH), io.BytesIO()
    font_type = pdf_font_type(words, SANS)
    with export_settings(font_type), PdfPages(stream, metadata={"Title": printable(title)}) as pdf:
        for done, figure in enumerate(figures):
            progress.reach((1 + done / len(figures)) / 2)
            Figure.savefig(figure, pdf, format="pdf", bbox_inches=inches)
    return stream.getvalue()


def _columns(slide: Slide) -> list[list[_Line]]:
    """Return the lines of each page, at the largest size that needs only one if there is such."""
    heading = Paragraph((Span(slide.title, frozenset({"strong"})),))
    width = _COLUMN if slide.plots else _WIDTH - 2 * _MARGIN
    for size in _TEXT_SIZES:
        lines = [*_wrap(heading, min(_TITLE_SIZE, 1.7 * size), 0, width)]
        for each in slide.paragraphs:
            lines += _wrap(each, size, size * (_ITEM_GAP if each.marker else _PARAGRAPH_GAP), width)
        columns, filled = [list[_Line]()], 0.0
        for line in lines:
            filled += line.above + line.below
            if filled > _HEIGHT - 2 * _MARGIN:
                columns, filled = [*columns, []], line.above + line.below
            columns[-1].append(line)
        if len(columns) == 1:
            break
    return columns


def _wrap(paragraph: Paragraph, size: float, gap: float, width: float) -> Iterator[_Line]:
    indent = paragraph.depth * _INDENT * size
    room = width - indent
    rows: list[list[_Piece]] = [[]]
    for piece in (each for span in paragraph.spans for each in _pieces(span, size, room)):
        row = rows[-1]
        if piece.span.text == "\n":
            rows.append([])
            continue
        if row and piece.span.text != " " and sum(each.width for each in [*row, piece]) > room:
            # What follows the last space moves down together, so a comma stays with its formula.
            ends = [k for k, each in enumerate(row, 1) if each.span.text.endswith(" ")]
            fits = (k for k in ends[-1:] if sum(each.width for each in [*row[k:], piece]) <= room)
            cut = next(fits, len(row))
            rows[-1:] = row[:cut], row[cut:]
        rows[-1].append(piece)
    marker = [*_pieces(Span(f"{paragraph.marker}  "), size, room)] if paragraph.marker else []
    for row in filter(None, rows):
        left = indent - sum(each.width for each in marker)
        if "display" in row[0].span.styles:
            left += (room - row[0].width) / 2
        above, below = max(each.above for each in row), max(each.below for each in row)
        yield _Line(marker + row, left, gap + above, below)
        marker, gap = [], 0


def _pieces(span: Span, size: float, room: float) -> Iterator[_Piece]:
    above, below = _ASCENT * size, _DESCENT * size
    if "formula" in span.styles and (svg := formula_svg(span)):
        _, top, width, height = view_box(svg)
        size = min(size, (room - size) / max(width, 1))  # a formula is never broken
        above, below = max(above, (0.1 - top) * size), max(below, (0.1 + top + height) * size)
        yield _Piece(span, size, (width + 0.03) * size, above, below)
        return
    size *= 0.72 if "superscript" in span.styles else 0.85 if "code" in span.styles else 1
    for word in _WORD.findall("\n".join(map(printable, span.text.split("\u2028")))):
        part = Span(word, span.styles - {"formula"})
        width = 0 if word == "\n" else text_width(word, _font(part, SET_AT))
        yield _Piece(part, size, width * size, above, below)


@lru_cache(maxsize=2048)
def _outline(svg: bytes, stroked: bool) -> Path | None:
    """Return, in ems, a formula's filled shapes or else its stroked ones, such as a frame."""
    pen = RecordingPen()
    kept = _SHAPE.sub(lambda shape: shape[0] if (b"stroke" in shape[0]) == stroked else b"", svg)
    SVGPath.fromstring(kept, (1 / SET_AT, 0, 0, -1 / SET_AT, 0, 0)).draw(pen)
    drawn = [(at, _PEN_CODES.get(verb, Path.CURVE4)) for verb, points in pen.value for at in points]
    return Path(*zip(*drawn, strict=True)) if drawn else None


@lru_cache(maxsize=8192)
def _font(span: Span, size: float) -> FontProperties:
    font = TYPESETTERS["sans"].font(span.text, size, "strong" in span.styles)
    if "code" in span.styles:
        return FontProperties(family=["DejaVu Sans Mono", *font.get_family()], size=size)
    if "em" in span.styles:
        return FontProperties(family=font.get_family(), style="italic", size=size)
    return font


def _draw(slide: Slide, lines: list[_Line], footer: str, page: Page) -> Figure:
    if slide.plots:
        figure = draw_figure(slide.plots, slide.caption, page)
    else:
        figure = Figure((page.width, page.height), facecolor=page.theme.background)
    points = BboxTransformFrom(_FIGURE) + figure.transFigure

    def put(span: Span, size: float, x: float, y: float) -> None:
        hue = next(iter(span.styles & {"blue", "green", "muted"}), "text")
        colour = getattr(page.theme, hue)
        if "formula" in span.styles:
            place = Affine2D().scale(size).translate(x, y) + points
            for stroke in (0, _STROKE * size):
                if outline := _outline(formula_svg(span), bool(stroke)):
                    shape = PathPatch(outline, color=colour, fill=not stroke, linewidth=stroke)
                    figure.add_artist(shape).set(transform=place, capstyle="projecting")
            return
        y += _RISE * size if "superscript" in span.styles else 0
        font = _font(span, size)
        figure.text(x, y, span.text, font=font, color=colour, transform=points, parse_math=False)

    y: float = _HEIGHT - _MARGIN
    for pieces, left, above, below in lines:
        x, y = _MARGIN + left, y - above
        for piece in pieces:
            put(piece.span, piece.size, x, y)
            x += piece.width
        y -= below
    put(Span(printable(footer), frozenset({"muted"})), _FOOTER_SIZE, _MARGIN, _MARGIN / 2)
    return figure
