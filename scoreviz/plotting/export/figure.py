"""Plots as a matplotlib Figure, laid out by the same code as the window."""

import io
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from scoreviz.plotting.export.page import Page
from scoreviz.plotting.export.render.drawing import Drawing
from scoreviz.plotting.export.render.fonts import SANS, SERIF, Face, embeds_as_truetype
from scoreviz.plotting.export.render.layout import Layout, lay_out
from scoreviz.plotting.export.render.lettering import Lettering, Line, missing_letters_allowed
from scoreviz.plotting.marks import Plot

_TRUETYPE, _OUTLINES = 42, 3  # the kinds of font that a PDF can hold
_NUDGE = 1e-9  # inches: keeps 1600 px from being cut to 1599 by rounding


@contextmanager
def house_style(font_type: int = _TRUETYPE) -> Iterator[None]:
    """Our settings in place of the user's matplotlibrc, for drawing and for saving."""
    ours = {
        "text.hinting": "none",  # so that text is as wide as it was measured
        "pdf.fonttype": font_type,
        "ps.fonttype": font_type,
        "svg.fonttype": "none",
        "svg.hashsalt": "scoreviz",
    }
    with matplotlib.style.context(["default", ours]), missing_letters_allowed():
        yield


class HouseFigure(Figure):
    """Brings our settings with it, since matplotlib reads them only as it draws and saves."""

    face: Face = SANS

    def draw(self, renderer: RendererBase) -> None:
        with matplotlib.rc_context({"text.hinting": "none"}):
            super().draw(renderer)

    def savefig(self, fname: Any, **options: Any) -> None:
        """As `Figure.savefig`, with the fonts embedded."""
        named = isinstance(fname, str | os.PathLike)
        kind = options.get("format") or (Path(fname).suffix[1:] if named else "")
        words = "".join(line.get_text() for line in self.findobj(Line))
        with house_style(_TRUETYPE if embeds_as_truetype(words, self.face) else _OUTLINES):
            if kind.lower() != "svg":
                super().savefig(fname, **options)
                return
            from scoreviz.plotting.export.render.svg import with_fonts

            options["format"], drawn = "svg", io.StringIO()
            super().savefig(drawn, **options)
        svg = with_fonts(drawn.getvalue(), self.face)
        if named:
            Path(fname).write_bytes(svg.encode())
        else:
            fname.write(svg if isinstance(fname, io.TextIOBase) else svg.encode())


def layout_of(plots: Sequence[Plot], caption: str, page: Page) -> Layout:
    lettering = Lettering(SERIF, "label") if page.style.journal else Lettering(SANS, "none")
    return lay_out(plots, caption, page, lettering)


def blank_figure(layout: Layout) -> HouseFigure:
    page = layout.page
    size = page.width + _NUDGE, page.height + _NUDGE
    figure = HouseFigure(size, page.dpi, facecolor=page.theme.background)
    figure.face = layout.lettering.face
    FigureCanvasAgg(figure)
    return figure


def draw_figure(plots: Sequence[Plot], caption: str, page: Page) -> Figure:
    with house_style():
        layout = layout_of(plots, caption, page)
        figure = blank_figure(layout)
        Drawing(figure, layout).add_contents(layout)
    return figure
