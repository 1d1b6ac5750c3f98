"""Draws plots on a matplotlib Figure, laid out by the same code as the window."""

import io
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.path import Path as MarkerPath
from matplotlib.transforms import Affine2D, Bbox

from scoreviz.plotting.export.fonts import SANS, TRUETYPE, Typeface, pdf_font_type, with_fonts
from scoreviz.plotting.export.layout import FigureLayout, FigurePanel, lay_out
from scoreviz.plotting.export.page import POINTS_PER_INCH, Page
from scoreviz.plotting.export.typesetting import MathTextLine, ignore_missing_glyphs, runs_of
from scoreviz.plotting.layout.frame import TICK_GAP, Text
from scoreviz.plotting.layout.patches import Patch, outlines_of
from scoreviz.plotting.mark_style import HAIRLINE, OUTLINES
from scoreviz.plotting.marks import Area, Arrows, Label, Plot, Point, Role, Scatter, Ticks
from scoreviz.plotting.scale import drawn_values

_AREAS, _SPINES, _LINES, _POINTS, _LABELS, _TEXT = 0.8, 1, 2, 3, 4, 5  # from back to front
_NOTEBOOK_DPI = 120
_NUDGE = 1e-9  # inches: keeps 1600 px from being cut to 1599 by rounding


class FigurePainter:
    """Draws a layout's axes and headings once, and then the contents of one or more frames."""

    def __init__(self, layout: FigureLayout) -> None:
        self._layout, page, inches = layout, layout.page, layout.em / POINTS_PER_INCH
        size = page.width + _NUDGE, page.height + _NUDGE
        self.figure = StyledFigure(size, page.dpi, facecolor=page.theme.background)
        self.figure.face, self.figure.outline_text = layout.typesetter.face, page.outline_text
        self.canvas = FigureCanvasAgg(self.figure)
        across, down = inches / page.width, inches / page.height
        self._to_fraction = Affine2D().scale(across, -down).translate(0, 1)
        self._transform = self._to_fraction + self.figure.transFigure
        self._axes = [self._add_axes(panel) for panel in layout.panels]
        self._add = cache(self._add_part)  # frames share the artists of what they have in common
        for line in layout.headings:
            self._add_part(0, line)

    def contents(self, layout: FigureLayout) -> list[Artist]:
        """Add a frame's marks, labels and caption, and return their artists from back to front."""
        patches, lines = layout.labels()
        marks = [(k, m) for k, panel in enumerate(layout.panels) for m in panel.plot.marks]
        parts = [*marks, *((0, part) for part in [*patches, *lines, *layout.caption])]
        artists = (self._add(*each) for each in parts if not isinstance(each[1], Label))
        return sorted(artists, key=Artist.get_zorder)

    def _add_part(self, index: int, part: Any) -> Artist:
        """Add text or a patch to the figure, or a mark to the axes with this index."""
        layout = self._layout
        if isinstance(part, Text):
            text = MathTextLine(part, layout.typesetter.for_key(part.key), layout.em)
            text.set(color=layout.colour(part.role), transform=self._transform, zorder=_TEXT)
            return self.figure.add_artist(text)
        if isinstance(part, Patch):
            return self.figure.add_artist(self._polygons(part, _LABELS))
        artist = self._artist_of(part, layout.panels[index])
        artist.set_gid(f"{layout.panels[index].plot.name}.{part.key}")
        return self._axes[index].add_artist(artist)  # which leaves the axes' limits alone

    def _polygons(self, patch: Patch, depth: float) -> Artist:
        paint = patch.paint
        shape = PolyCollection(list(patch.outlines), closed=bool(paint.fill), zorder=depth)
        shape.set(facecolor=paint.fill or "none", edgecolor=paint.line or "none")
        shape.set(alpha=paint.opacity, linewidth=paint.width * self._layout.em)
        shape.set(transform=self._transform, clip_on=False)
        return shape

    def _add_axes(self, panel: FigurePanel) -> Axes:
        (plot, _, frame), box, layout = panel, panel.axes, self._layout
        corners = self._to_fraction.transform([(box.left, box.bottom), (box.right, box.top)])
        axes = self.figure.add_axes(Bbox(corners).bounds, facecolor="none")
        axes.set(label=plot.name, yscale="log" if plot.log_y else "linear", axisbelow=True)
        axes.minorticks_off()
        colour, hairline = layout.colour(Role.AXIS), HAIRLINE * layout.em
        axes.tick_params(length=0, pad=TICK_GAP * layout.em, labelsize=layout.em, labelcolor=colour)
        axes.tick_params(labelfontfamily=layout.typesetter.face.family)
        axes.grid(color=layout.page.theme.grid, linewidth=hairline)
        self._set_ticks(axes.xaxis, frame.x_ticks, named=bool(plot.x_names))
        self._set_ticks(axes.yaxis, frame.y_ticks, named=bool(plot.y_names))
        axes.set(xlim=plot.view[:2], ylim=plot.view[2:])
        axes.set_frame_on(not plot.diagram)
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[["left", "bottom"]].set(color=colour, linewidth=hairline, zorder=_SPINES)
        return axes

    def _set_ticks(self, axis: Axis, ticks: Ticks, *, named: bool) -> None:
        """Label an axis. Names may be a user's, and so are never read as mathematics."""
        typesetter, labels = self._layout.typesetter, []
        for _, label in ticks:
            *figures, last = runs_of(label or " ", typesetter.notation)
            base = "".join(run.text for run in figures).replace("×", r"{\times}")
            is_power = last.kind == "raised" and not named
            labels.append(f"${base}^{{{last.text}}}$" if is_power else label)
        font = typesetter.font("".join(labels), self._layout.em, bold=False)
        axis.set_ticks([x for x, _ in ticks], labels, fontproperties=font, parse_math=not named)
        axis.grid(not named)

    def _artist_of(self, mark: Any, panel: FigurePanel) -> Artist:
        """Return a mark's artist. All but arrows are in the coordinates of the data."""
        paint, em = self._layout.paint(mark), self._layout.em
        if isinstance(mark, Arrows):
            outlines = outlines_of(mark, panel.plot.view, panel.axes)
            return self._polygons(Patch(mark.key, outlines, paint), _LINES)
        if isinstance(mark, Point):
            outline = OUTLINES[mark.shape]
            marker = MarkerPath([*outline, outline[0]], closed=True)
            point = Line2D([mark.x], [mark.y], marker=marker, clip_on=False, zorder=_POINTS)
            point.set(markersize=2 * em * np.abs(outline).max(), markerfacecolor=paint.fill)
            point.set(markeredgecolor=paint.line, markeredgewidth=paint.width * em)
            return point
        x, y = drawn_values(mark, panel.plot)
        if isinstance(mark, Area):
            colour = to_rgba(paint.fill, paint.opacity)
            fill: dict[str, Any] = {"facecolor": colour}
            if paint.hatched:
                fill = {"facecolor": "none", "edgecolor": colour, "hatch": "/////"}
            return Polygon(np.c_[x, y], zorder=_AREAS, linewidth=0, **fill)
        line = Line2D(x, y, color=paint.line or paint.fill, zorder=_LINES, solid_capstyle="butt")
        if isinstance(mark, Scatter):
            line.set(linestyle="none", marker="o", markersize=mark.size * em)
            line.set(alpha=paint.opacity, markeredgewidth=0)
        else:
            dashes = (0, paint.dashes) if paint.dashes else "-"
            line.set(linewidth=paint.width * em, linestyle=dashes)
        return line


@contextmanager
def export_settings(font_type: int = TRUETYPE) -> Iterator[None]:
    """Use scoreviz's matplotlib settings in place of the user's matplotlibrc."""
    ours = {
        "text.hinting": "none",  # so that text is as wide as it was measured
        "pdf.fonttype": font_type,
        "ps.fonttype": font_type,
        "svg.fonttype": "none",
        "svg.hashsalt": "scoreviz",
    }
    with matplotlib.style.context(["default", ours]), ignore_missing_glyphs():
        yield


class StyledFigure(Figure):
    """A Figure that applies scoreviz's settings, which matplotlib reads only to draw and save."""

    face: Typeface = SANS
    outline_text = False  # in SVG

    def draw(self, renderer: RendererBase) -> None:
        with matplotlib.rc_context({"text.hinting": "none"}):
            super().draw(renderer)

    def savefig(self, fname: Any, **options: Any) -> None:
        """Save as `Figure.savefig` does, with the fonts embedded."""
        named = isinstance(fname, str | os.PathLike)
        kind = options.get("format") or (Path(fname).suffix[1:] if named else "")
        words = "".join(line.get_text() for line in self.findobj(MathTextLine))
        with export_settings(pdf_font_type(words, self.face)):
            if self.outline_text:
                matplotlib.rcParams["svg.fonttype"] = "path"
            if kind.lower() != "svg" or self.outline_text:
                super().savefig(fname, **options)
                return
            options["format"], drawn = "svg", io.StringIO()
            super().savefig(drawn, **options)
        svg = with_fonts(drawn.getvalue(), self.face)
        if named:
            Path(fname).write_bytes(svg.encode())
        else:
            fname.write(svg if isinstance(fname, io.TextIOBase) else svg.encode())

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        """Show the figure in a notebook, with twice the pixels of its width for sharp screens."""
        stream = io.BytesIO()
        self.savefig(stream, format="png", dpi=2 * _NOTEBOOK_DPI)
        return stream.getvalue(), {"width": round(self.get_figwidth() * _NOTEBOOK_DPI)}


def draw_figure(plots: Sequence[Plot], caption: str, page: Page) -> Figure:
    """Return the plots and their caption as a matplotlib Figure."""
    with export_settings():
        painter = FigurePainter(layout := lay_out(plots, caption, page))
        painter.contents(layout)
    return painter.figure
