"""Draws plots on a matplotlib Figure, laid out by the same code as the window."""

import io
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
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
from matplotlib.patches import FancyBboxPatch, Polygon
from matplotlib.path import Path as MarkerPath
from matplotlib.transforms import Affine2D

from scoreviz.plotting.export.fonts import SANS, SERIF, Typeface, embeds_as_truetype, with_fonts
from scoreviz.plotting.export.layout import FigureLayout, FigurePanel, PlacedText, Placers, lay_out
from scoreviz.plotting.export.page import POINTS_PER_INCH, Page
from scoreviz.plotting.export.typesetting import (
    MathTextLine,
    Typesetter,
    ignore_missing_glyphs,
    runs_of,
)
from scoreviz.plotting.layout.clipping import arrow_outlines
from scoreviz.plotting.layout.frame import TICK_GAP, Box
from scoreviz.plotting.layout.labels import LabelPlacer
from scoreviz.plotting.mark_style import (
    BACKING_OPACITY,
    BACKING_RADIUS,
    HAIRLINE,
    MARKER_EDGE,
    OUTLINES,
    marker_colours,
)
from scoreviz.plotting.marks import Area, Arrows, Curve, Guide, Label, Plot, Point, Scatter, Ticks
from scoreviz.plotting.scale import drawn_values

_AREAS, _SPINES, _LINES, _POINTS, _BACKING, _TEXT = 0.8, 1, 2, 3, 4, 5  # from back to front
_TRUETYPE, _OUTLINES = 42, 3  # the kinds of font that a PDF can hold
_NOTEBOOK_DPI = 120
_NUDGE = 1e-9  # inches: keeps 1600 px from being cut to 1599 by rounding


class FigurePainter:
    """Draws a layout's axes and headings once, and then the contents of one or more frames."""

    def __init__(self, figure: Figure, layout: FigureLayout) -> None:
        self._figure, self._layout = figure, layout
        inches = layout.em / POINTS_PER_INCH
        across, down = inches / layout.page.width, inches / layout.page.height
        self._to_fraction = Affine2D().scale(across, -down).translate(0, 1)
        self._transform = self._to_fraction + figure.transFigure
        self._placers = Placers(LabelPlacer)
        self._axes = [self._add_axes(panel) for panel in layout.panels]
        for line in layout.headings:
            self._add_text(line)

    def add_contents(self, layout: FigureLayout) -> list[Artist]:
        """Add the marks, labels and caption, and return them from the back to the front."""
        artists: list[Artist] = []
        for axes, panel in zip(self._axes, layout.panels, strict=True):
            for mark in panel.plot.marks:
                if isinstance(mark, Label):
                    continue
                artists.append(
                    self._add_arrows(axes, panel, mark)
                    if isinstance(mark, Arrows)
                    else self._add_mark(axes, panel.plot, mark)
                )
                artists[-1].set_gid(f"{panel.plot.name}.{mark.key}")
        lines, leaders = layout.labels(self._placers)
        artists += [self._add_backing(line.backing) for line in lines if line.backing]
        for x, y, colour in leaders:
            leader = Line2D(x, y, color=colour, linewidth=HAIRLINE * layout.em, zorder=_LINES)
            leader.set_transform(self._transform)
            artists.append(self._figure.add_artist(leader))
        artists += map(self._add_text, lines + layout.caption)
        return sorted(artists, key=Artist.get_zorder)

    def _add_backing(self, box: Box) -> Artist:
        patch = FancyBboxPatch(box[:2], *box[2:], f"round,pad=0,rounding_size={BACKING_RADIUS}")
        patch.set(facecolor=self._layout.theme.background, alpha=BACKING_OPACITY, linewidth=0)
        patch.set(transform=self._transform, zorder=_BACKING)
        return self._figure.add_artist(patch)

    def _add_arrows(self, axes: Axes, panel: FigurePanel, arrows: Arrows) -> Artist:
        outlines = PolyCollection(list(arrow_outlines(arrows, panel.plot.view, panel.axes)))
        outlines.set(facecolor=self._layout.mark_style(arrows.role).colour, linewidth=0)
        outlines.set(transform=self._transform, zorder=_LINES, clip_on=False)
        return axes.add_collection(outlines, autolim=False)

    def _add_text(self, line: PlacedText) -> Artist:
        size = self._layout.em * line.scale
        text = MathTextLine(*line.baseline, line.text, line.typesetter, size, bold=line.bold)
        text.set(color=line.colour, transform=self._transform, zorder=_TEXT)
        text.set(ha="center" if line.centred else "left", rotation=90 if line.rotated else 0)
        return self._figure.add_artist(text)

    def _add_axes(self, panel: FigurePanel) -> Axes:
        (plot, _, frame), box, layout = panel, panel.axes, self._layout
        corners = self._to_fraction.transform([(box.left, box.bottom), (box.right, box.top)])
        (left, bottom), (width, height) = corners[0], corners[1] - corners[0]
        axes = self._figure.add_axes((left, bottom, width, height), facecolor="none")
        axes.set(label=plot.name, yscale="log" if plot.log_y else "linear", axisbelow=True)
        axes.minorticks_off()
        colour, hairline = layout.axis_colour, HAIRLINE * layout.em
        axes.tick_params(length=0, pad=TICK_GAP * layout.em, labelsize=layout.em, labelcolor=colour)
        axes.tick_params(labelfontfamily=layout.typesetter.face.family)
        axes.grid(color=layout.theme.grid, linewidth=hairline)
        (self._name_ticks if plot.x_names else self._set_ticks)(axes.xaxis, frame.x_ticks)
        (self._name_ticks if plot.y_names else self._set_ticks)(axes.yaxis, frame.y_ticks)
        axes.set(xlim=plot.view[:2], ylim=plot.view[2:])
        axes.set_frame_on(not plot.diagram)
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[["left", "bottom"]].set(color=colour, linewidth=hairline, zorder=_SPINES)
        return axes

    def _name_ticks(self, axis: Axis, ticks: Ticks) -> None:
        """Label ticks with names, which may be a user's and so are never read as mathematics."""
        names = [name for _, name in ticks]
        font = self._layout.typesetter.font("".join(names), self._layout.em)
        axis.set_ticks([place for place, _ in ticks], names, fontproperties=font, parse_math=False)
        axis.grid(False)

    def _set_ticks(self, axis: Axis, ticks: Ticks) -> None:
        typesetter, labels = self._layout.typesetter, []
        for _, label in ticks:  # only digits and signs, so mathtext is safe here
            *figures, last = runs_of(label or " ", typesetter.notation)
            base = "".join(run.text for run in figures).replace("×", r"{\times}")
            labels.append(f"${base}^{{{last.text}}}$" if last.kind == "raised" else label)
        font = typesetter.font("", self._layout.em)
        axis.set_ticks([value for value, _ in ticks], labels, fontproperties=font, parse_math=True)

    def _add_mark(
        self, axes: Axes, plot: Plot, mark: Area | Curve | Scatter | Guide | Point
    ) -> Artist:
        """Add one mark with `add_artist`, which leaves the axes' limits alone."""
        style, em = self._layout.mark_style(mark.role), self._layout.em
        if isinstance(mark, Point):
            outline = OUTLINES[mark.shape]
            fill, edge = marker_colours(self._layout.theme, mark.role, mark.shape)
            marker = MarkerPath([*outline, outline[0]], closed=True)
            point = Line2D([mark.x], [mark.y], marker=marker)
            point.set_markersize(2 * em * max(abs(v) for corner in outline for v in corner))
            point.set(markerfacecolor=fill, markeredgecolor=edge, markeredgewidth=MARKER_EDGE * em)
            point.set(clip_on=False, zorder=_POINTS)
            return axes.add_artist(point)
        x, y = drawn_values(mark, plot)
        if isinstance(mark, Scatter):
            dots = Line2D(x, y, linestyle="none", marker="o", markersize=mark.size * em)
            dots.set(color=style.colour, alpha=mark.opacity, markeredgewidth=0, zorder=_LINES)
            return axes.add_artist(dots)
        if isinstance(mark, Area):
            colour = to_rgba(style.colour, style.fill)
            paint: dict[str, Any] = {"facecolor": colour}
            if style.hatched:
                paint = {"facecolor": "none", "edgecolor": colour, "hatch": "/////"}
            return axes.add_artist(Polygon(np.c_[x, y], zorder=_AREAS, linewidth=0, **paint))
        line = Line2D(x, y, color=style.colour, linewidth=style.width, solid_capstyle="butt")
        line.set(linestyle=(0, style.dashes) if style.dashes else "-", zorder=_LINES)
        return axes.add_artist(line)


@contextmanager
def export_settings(font_type: int = _TRUETYPE) -> Iterator[None]:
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
        with export_settings(_TRUETYPE if embeds_as_truetype(words, self.face) else _OUTLINES):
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


def layout_of(plots: Sequence[Plot], caption: str, page: Page) -> FigureLayout:
    """Lay out a figure in the typeface of the page's style."""
    typesetter = Typesetter(SERIF, "label") if page.style.journal else Typesetter(SANS, "none")
    return lay_out(plots, caption, page, typesetter)


def blank_figure(layout: FigureLayout) -> StyledFigure:
    """Return an empty Figure with the size and background of the layout's page."""
    page = layout.page
    size = page.width + _NUDGE, page.height + _NUDGE
    figure = StyledFigure(size, page.dpi, facecolor=page.theme.background)
    figure.face, figure.outline_text = layout.typesetter.face, page.outline_text
    FigureCanvasAgg(figure)
    return figure


def draw_figure(plots: Sequence[Plot], caption: str, page: Page) -> Figure:
    """Return the plots and their caption as a matplotlib Figure."""
    with export_settings():
        layout = layout_of(plots, caption, page)
        figure = blank_figure(layout)
        FigurePainter(figure, layout).add_contents(layout)
    return figure
