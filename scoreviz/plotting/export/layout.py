"""Lays out a figure for any renderer. Lengths are in ems, and y points down."""

import math
from collections.abc import Sequence
from dataclasses import replace
from string import ascii_lowercase
from typing import NamedTuple

from scoreviz.core.errors import InputError
from scoreviz.plotting.export.edits import edited
from scoreviz.plotting.export.legend import Legend, arrange_legend, legend_entries, shared_entries
from scoreviz.plotting.export.page import MM_PER_INCH, POINTS_PER_INCH, Page, printable
from scoreviz.plotting.export.typesetting import Typesetter
from scoreviz.plotting.hidden_parts import only_marks
from scoreviz.plotting.layout.frame import LINE, Box, Frame, Measure, Text
from scoreviz.plotting.layout.grid import cells, filled, lined_up
from scoreviz.plotting.layout.labels import LabelPlacer
from scoreviz.plotting.layout.patches import Patch
from scoreviz.plotting.mark_style import Paint, paint_of, style_of
from scoreviz.plotting.marks import AnyRole, Label, Mark, Plot, Role

_SMALLEST_CELL = (20.0, 15.5)  # when the font size is automatic
_SNUG_AXES, _LEAST_AXES = (15, 9), (10, 6)  # for an automatic font size, and a given one
_SHRINK, _SMALLEST_FONT = 0.96, 1.5  # the latter in points
_MARGIN, _BELOW_PLOT, _ABOVE_LEGEND = 0.5, 0.5, 0.3
_TITLE_SCALE = 1.25


class FigurePanel(NamedTuple):
    """One plot of a figure, with its place on the page."""

    plot: Plot
    cell: Box
    frame: Frame  # measured from the cell's corner

    @property
    def axes(self) -> Box:
        """The box of the axes, measured from the figure's corner."""
        return self.frame.axes.moved(self.cell.left, self.cell.top)


class FigureLayout(NamedTuple):
    """Where everything goes on the page, at one font size."""

    page: Page
    typesetter: Typesetter
    em: float  # points
    panels: list[FigurePanel]  # the plots, and then the samples of line in any legends
    headings: list[Text]  # the titles of the figure, its plots and their axes, and legends
    caption: list[Text]

    @property
    def backdrop(self) -> tuple[object, ...]:
        """All that decides how the axes and headings look, so that frames can share a drawing."""
        axes = ((plot.view, plot.log_y, cell, frame) for plot, cell, frame in self.panels)
        return self.page.height, self.em, *self.headings, *axes

    def colour(self, role: AnyRole) -> str:
        """Return the colour of a role. A journal's axes are as dark as its text."""
        dark = role is Role.AXIS and self.page.style.journal
        return style_of(self.page.theme, Role.TITLE if dark else role).colour

    def paint(self, mark: Mark) -> Paint:
        return paint_of(mark, self.page.theme, self.page.style.line_scale)

    def labels(self, placers: dict[str, LabelPlacer]) -> tuple[list[Patch], list[Text]]:
        """Place the plots' labels. `placers` remembers their places, by the name of the plot."""
        patches, lines = [], []
        for panel in self.panels:
            placer = placers.setdefault(panel.plot.name, LabelPlacer())
            for placed in placer.place(panel.plot, panel.axes, self.typesetter.measure):
                patches += placed.patches(self.page.theme)
                lines += placed.texts(panel.plot.name)
        return patches, lines


def lay_out(
    plots: Sequence[Plot], caption: str, page: Page, typesetter: Typesetter
) -> FigureLayout:
    """Lay out the plots at the page's font size, or else at the largest that suits them.

    Raises
    ------
    InputError
        If the plots and their text do not fit on the page.
    """
    plots, caption = edited(plots, caption, page)
    plots = [_retitled(plot, page, len(plots)) for plot in plots]
    caption = printable(caption) if page.caption is None else page.caption
    em = page.font_size or _default_font_size(plots, page)
    least = _LEAST_AXES if page.font_size else _SNUG_AXES
    while em >= _SMALLEST_FONT:
        layout = _at_size(plots, caption, page, typesetter, em)
        if layout and all(
            _fits(panel, least, typesetter.measure) for panel in layout.panels[: len(plots)]
        ):
            if page.font_size in (None, em):
                return layout
            sides = " × ".join(f"{side * MM_PER_INCH:.0f}" for side in (page.width, page.height))
            raise InputError(
                f"Type of {page.font_size:g} pt leaves the plots too little room on {sides} mm. "
                f"Use {em:g} pt or less, enlarge the figure, or choose fewer plots."
            )
        em = math.floor(em * _SHRINK * 10) / 10
    raise InputError("The figure is too small for these plots and words. Enlarge it, or cut some.")


def _retitled(plot: Plot, page: Page, count: int) -> Plot:
    """Return one of `count` plots with the title that the page asks for."""
    title = page.new_titles.get(plot.name, plot.title if page.shows_titles else "")
    return replace(plot, title="" if count == 1 and page.title else title.replace("\n", " "))


def _cells(plots: Sequence[Plot], page: Page, width: float, height: float) -> list[Box]:
    if page.columns:
        return cells(plots, width, height, min(page.columns, len(plots)))
    return filled(cells(plots, width, height, page.usual_columns), width)


def _default_font_size(plots: Sequence[Plot], page: Page) -> float:
    boxes = _cells(plots, page, page.width * POINTS_PER_INCH, page.height * POINTS_PER_INCH)

    def size_for_cell(cell: tuple[float, float]) -> float:
        return min(min(box.width / cell[0], box.height / cell[1]) for box in boxes)

    preferred = max(page.style.default_font_size, size_for_cell(page.style.roomy_cell))
    return min(size_for_cell(_SMALLEST_CELL), preferred)


def _fits(panel: FigurePanel, least: tuple[float, float], measure: Measure) -> bool:
    plot, cell, (axes, *_) = panel
    across = 2 * (cell.width - axes.left - axes.width / 2)  # axis titles are centred on the axes
    down = 2 * min(axes.top + axes.height / 2, cell.height - axes.top - axes.height / 2)
    return (
        (cell.width if plot.diagram else axes.width) >= least[0]
        and axes.height >= least[1]
        and measure(plot.x_title, False) <= across
        and measure(plot.y_title, False) <= down
    )


def _at_size(
    plots: Sequence[Plot], caption: str, page: Page, typesetter: Typesetter, em: float
) -> FigureLayout | None:
    """Lay out the figure at one font size, or return None if its text leaves no room at all."""
    width, height = page.width * POINTS_PER_INCH / em, page.height * POINTS_PER_INCH / em
    measure, prose, room = (
        typesetter.measure,
        typesetter.for_key("title").measure,
        width - 2 * _MARGIN,
    )
    scale = 1 if len(plots) == 1 else _TITLE_SCALE
    title = Text("", "title", Role.TITLE, _MARGIN, _MARGIN + LINE * scale / 2, page.title or "")
    headings = title._replace(bold=True, centred=False, scale=scale).wrapped(room, prose)
    footer = Text("", "caption", Role.TITLE, width / 2, LINE / 2, caption).wrapped(room, prose)
    top = _MARGIN + len(headings) * LINE * scale if headings else 0
    foot = height - (len(footer) * LINE + _MARGIN if footer else 0)

    entries = [legend_entries(plot) if page.legend else [] for plot in plots]
    shared = arrange_legend(shared_entries(entries), room, measure) if len(plots) > 1 else None
    bottom = foot - (shared.height + _BELOW_PLOT if shared else 0)
    if bottom <= top:
        return None
    boxes = [
        box._replace(top=box.top + top, height=box.height - _BELOW_PLOT)
        for box in _cells(plots, page, width, bottom - top)
    ]
    legends = [
        None if shared else arrange_legend(each, box.width - 2 * _MARGIN, measure)
        for each, box in zip(entries, boxes, strict=True)
    ]
    boxes = [_above_legends(box, boxes, legends) for box in boxes]
    if page.legend:
        plots = [only_marks(p, lambda m: not (isinstance(m, Label) and m.along)) for p in plots]
    lettered = page.style.journal and len(plots) > 1
    numbers = [f"({letter})" if lettered else "" for letter in ascii_lowercase[: len(plots)]]
    panels = list(map(FigurePanel, plots, boxes, lined_up(plots, boxes, measure, numbers)))

    below = [(each, p.axes, p.cell) for each, p in zip(legends, panels, strict=True) if each]
    if shared:
        below = [(shared, whole := Box(0, 0, width, bottom - _BELOW_PLOT), whole)]
    for legend, axes, cell in below:
        left = min(axes.left + (axes.width - legend.width) / 2, cell.right - _MARGIN - legend.width)
        box = Box(0, 0, legend.width, legend.height)
        frame = Frame(box, tuple(legend.lines), (), ())
        panels.append(
            FigurePanel(legend.samples, box.moved(left, cell.bottom + _ABOVE_LEGEND), frame)
        )
    headings += [text.moved(*cell[:2]) for _, cell, frame in panels for text in frame.texts]
    footer = [line.moved(0, foot) for line in footer]
    return FigureLayout(page, typesetter, em, panels, headings, footer)


def _above_legends(cell: Box, boxes: Sequence[Box], legends: Sequence[Legend | None]) -> Box:
    """Return a cell less the room for the tallest legend in its row, so that axes stay level."""
    heights = (
        legend.height + _ABOVE_LEGEND
        for legend, box in zip(legends, boxes, strict=True)
        if legend and math.isclose(box.bottom, cell.bottom)
    )
    return cell._replace(height=cell.height - max(heights, default=0))
