"""Draws plots on a matplotlib Figure, with the same layout code as the window."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import lru_cache
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

from scoreviz.core.errors import InputError
from scoreviz.export.page import Page
from scoreviz.plots.ink import (
    HAIRLINE,
    MARKER_EDGE,
    OUTLINES,
    ink_of,
    marker_colours,
)
from scoreviz.plots.layout.frame import LINE, TICK_GAP, Frame, arrange, wrap
from scoreviz.plots.layout.grid import grid_shape
from scoreviz.plots.layout.labels import Placed, place_labels
from scoreviz.plots.marks import AnyRole, Area, Curve, Guide, Mark, Plot, Point
from scoreviz.plots.scale import drawn_values

_FONT = "DejaVu Sans"  # ships with matplotlib, and has every symbol that we print
_SMALLEST_CELL = (21.0, 16.5)  # ems


def house_style() -> AbstractContextManager[None]:
    """Our settings in place of the user's matplotlibrc, for drawing and for saving."""
    ours = {
        "font.family": [_FONT, "sans-serif"],
        "text.parse_math": False,
        "text.hinting": "none",  # so that text is as wide as it was measured
        "pdf.fonttype": 42,
        "svg.fonttype": "none",
        "svg.hashsalt": "scoreviz",
    }
    return matplotlib.style.context(["default", ours])


@lru_cache(maxsize=4096)
def _measure(text: str, bold: bool) -> float:
    font = FontProperties(family=_FONT, size=100, weight="bold" if bold else "normal")
    return float(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]) / 100


def _lay_out(
    plots: Sequence[Plot], caption: str, width: float, height: float
) -> tuple[float, list[str], list[Frame], int]:
    """The largest type, in points, at which everything fits; and the layout at that size."""
    rows, columns = grid_shape(len(plots), width, height)
    cell = width / columns, height / rows
    em = min(cell[0] / _SMALLEST_CELL[0], cell[1] / _SMALLEST_CELL[1])
    em = min(em, max(7.5, min(cell[0] / 40, cell[1] / 24)))  # large type only on a large page
    while em >= 1.5:
        lines = wrap(caption, width / em - 1.4, _measure)
        size = cell[0] / em, (height / em - LINE * len(lines) - 0.7) / rows
        frames = [arrange(plot, *size, _measure) for plot in plots]
        margins = max(f.axes.left for f in frames), max(f.axes.top for f in frames)
        frames = [arrange(plot, *size, _measure, margins) for plot in plots]
        if all(f.axes.width >= 15 and f.axes.height >= 9 for f in frames):
            return em, lines, frames, columns
        em *= 0.96
    raise InputError("The figure is too small for these plots. Enlarge it, or choose fewer.")


def draw_figure(plots: Sequence[Plot], caption: str, page: Page) -> Figure:
    with house_style():
        em, lines, frames, columns = _lay_out(plots, caption, page.width * 72, page.height * 72)
        # The nudge keeps 1600 px from being cut to 1599 by rounding.
        size = page.width + 1e-9, page.height + 1e-9
        figure = Figure(size, page.dpi, facecolor=page.theme.background)
        FigureCanvasAgg(figure)
        width, height = page.width * 72 / em, page.height * 72 / em
        foot = height - LINE * len(lines) - 0.7
        rows = -(-len(plots) // columns)
        for index, (plot, frame) in enumerate(zip(plots, frames, strict=True)):
            row, column = divmod(index, columns)
            _Cell(figure, page, em, column * width / columns, row * foot / rows).draw(plot, frame)
        whole = _Cell(figure, page, em, 0, 0)
        for row, line in enumerate(lines):
            whole.write(
                width / 2, foot + 0.3 + (row + 0.5) * LINE, line, page.theme.text, ha="center"
            )
    return figure


class _Cell:
    """Draws in ems from a corner of the figure, with y pointing down."""

    def __init__(self, figure: Figure, page: Page, em: float, left: float, top: float) -> None:
        self._figure, self._theme, self._em = figure, page.theme, em
        across, down = em / 72 / page.width, em / 72 / page.height
        self._to_fraction = Affine2D().translate(left, top).scale(across, -down).translate(0, 1)
        self._transform = self._to_fraction + figure.transFigure

    def write(self, x: float, y: float, text: str, colour: str, **style: Any) -> None:
        # Text sits on its baseline, so that lines are level whatever letters they hold.
        x, y = (x + 0.35, y) if style.get("rotation") else (x, y + 0.35)
        style |= {"size": self._em, "va": "baseline", "rotation_mode": "anchor", "zorder": 5}
        self._figure.text(x, y, text, color=colour, transform=self._transform, **style)

    def draw(self, plot: Plot, frame: Frame) -> None:
        axes = self._axes(plot, frame)
        for mark in plot.marks:
            self._draw_mark(axes, plot, mark)
        for kind, x, y, words in frame.texts:
            styles: dict[str, dict[str, Any]] = {
                "title": {"weight": "bold"},
                "x_title": {"ha": "center"},
                "y_title": {"ha": "center", "rotation": 90},
            }
            colour = self._theme.text if kind == "title" else self._theme.muted
            self.write(x, y, words, colour, **styles.get(kind, {}))
        for placed in place_labels(plot, frame.axes, _measure):
            self._draw_label(placed)

    def _axes(self, plot: Plot, frame: Frame) -> Axes:
        box, theme, em = frame.axes, self._theme, self._em
        corners = self._to_fraction.transform([(box.left, box.bottom), (box.right, box.top)])
        (left, bottom), (width, height) = corners[0], corners[1] - corners[0]
        axes = self._figure.add_axes((left, bottom, width, height), facecolor="none")
        axes.set_label(plot.name)
        axes.set_yscale("log" if plot.log_y else "linear")
        axes.minorticks_off()
        for axis, ticks in ((axes.xaxis, frame.x_ticks), (axes.yaxis, frame.y_ticks)):
            axis.set_ticks([value for value, _ in ticks], [label for _, label in ticks])
        axes.set(xlim=plot.view[:2], ylim=plot.view[2:], axisbelow=True)
        axes.tick_params(length=0, pad=TICK_GAP * em, labelsize=em, labelcolor=theme.muted)
        axes.grid(color=theme.grid, linewidth=HAIRLINE * em)
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[["left", "bottom"]].set(color=theme.muted, linewidth=HAIRLINE * em, zorder=1)
        return axes

    def _line(self, role: AnyRole) -> dict[str, Any]:
        line = ink_of(self._theme, role)
        return {
            "color": ink_of(self._theme, role).colour,
            "linewidth": line.width * self._em,
            "linestyle": (0, line.dashes) if line.dashes else "-",
            "solid_capstyle": "butt",
        }

    def _fill(self, role: AnyRole) -> dict[str, Any]:
        colour = to_rgba(ink_of(self._theme, role).colour, ink_of(self._theme, role).fill)
        if ink_of(self._theme, role).hatched:
            return {"facecolor": "none", "edgecolor": colour, "hatch": "/////", "linewidth": 0}
        return {"facecolor": colour, "linewidth": 0}

    def _draw_mark(self, axes: Axes, plot: Plot, mark: Mark) -> None:
        gid = f"{plot.name}.{mark.key}"
        if isinstance(mark, Area):
            axes.fill(*drawn_values(mark, plot), gid=gid, zorder=0.8, **self._fill(mark.role))
        elif isinstance(mark, Curve | Guide):
            axes.plot(*drawn_values(mark, plot), gid=gid, zorder=2, **self._line(mark.role))
        elif isinstance(mark, Point):
            outline = OUTLINES[mark.shape]
            fill, edge = marker_colours(self._theme, mark.role, mark.shape)
            axes.plot(
                mark.x,
                mark.y,
                marker=Path([*outline, outline[0]], closed=True),
                markersize=2 * self._em * max(abs(v) for corner in outline for v in corner),
                markerfacecolor=fill,
                markeredgecolor=edge,
                markeredgewidth=MARKER_EDGE * self._em,
                clip_on=False,
                gid=gid,
                zorder=3,
            )

    def _draw_label(self, placed: Placed) -> None:
        label, _, _, leader = placed
        colour = ink_of(self._theme, label.role).colour
        if leader:
            tie = Line2D(leader[::2], leader[1::2], color=colour, linewidth=HAIRLINE * self._em)
            self._figure.add_artist(tie).set_transform(self._transform)
        for x, y, line, bold in placed.rows:
            self.write(x, y, line, colour, ha="center", weight="bold" if bold else "normal")
