"""Lays out a figure for any renderer. Lengths are in ems, and y points down."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from string import ascii_lowercase
from typing import NamedTuple

from scoreviz.core.errors import InputError
from scoreviz.plotting.export.edits import TextSource, edited
from scoreviz.plotting.export.legend import Legend, arrange_legend, legend_entries, shared_entries
from scoreviz.plotting.export.page import MM_PER_INCH, POINTS_PER_INCH, Page, printable
from scoreviz.plotting.export.typesetting import Typesetter
from scoreviz.plotting.hidden_parts import only_marks
from scoreviz.plotting.layout.frame import LINE, Box, Frame, wrap
from scoreviz.plotting.layout.grid import cells, filled, lined_up
from scoreviz.plotting.layout.labels import LabelPlacer
from scoreviz.plotting.mark_style import style_of
from scoreviz.plotting.marks import AnyRole, Label, MarkStyle, Plot
from scoreviz.plotting.style import Theme

_BELOW_CENTRE = 0.33  # from the middle of a line of text to its baseline
_SMALLEST_CELL = (20.0, 15.5)  # when the font size is automatic
_SNUG_AXES, _LEAST_AXES = (15, 9), (10, 6)  # for an automatic font size, and a given one
_SHRINK, _SMALLEST_FONT = 0.96, 1.5  # the latter in points
_MARGIN, _BELOW_PLOT, _ABOVE_LEGEND = 0.5, 0.5, 0.3
_TITLE_SCALE = 1.25

Placers = defaultdict[str, LabelPlacer]  # by the name of the plot


class PlacedText(NamedTuple):
    """One line of text, whose middle is at the height y."""

    x: float
    y: float
    text: str
    colour: str
    typesetter: Typesetter
    centred: bool = True  # on x, or else starting there
    bold: bool = False
    rotated: bool = False
    scale: float = 1
    backing: Box | None = None  # is filled with the background's colour, behind the text
    source: TextSource | None = None  # if the author can edit it

    @property
    def box(self) -> Box:
        """The area that the line takes up."""
        long, tall = self.typesetter.measure(self.text, self.bold) * self.scale, LINE * self.scale
        if self.rotated:
            return Box(self.x - tall / 2, self.y - long / 2, tall, long)
        return Box(self.x - self.centred * long / 2, self.y - tall / 2, long, tall)

    @property
    def baseline(self) -> tuple[float, float]:
        """The anchor on the baseline, which keeps lines level whatever letters they hold."""
        drop = _BELOW_CENTRE * self.scale
        return (self.x + drop, self.y) if self.rotated else (self.x, self.y + drop)


class LeaderLine(NamedTuple):
    """A hairline from a label to what it names."""

    x: tuple[float, float]
    y: tuple[float, float]
    colour: str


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
    headings: list[PlacedText]  # the titles of the figure, its plots and their axes
    caption: list[PlacedText]

    @property
    def theme(self) -> Theme:
        return self.page.theme

    @property
    def axis_colour(self) -> str:
        return _axis_colour(self.page)

    def mark_style(self, role: AnyRole) -> MarkStyle:
        """Return the style of a role, with its line width in points."""
        style = style_of(self.theme, role)
        return style._replace(width=style.width * self.page.style.line_scale * self.em)

    def labels(self, placers: Placers) -> tuple[list[PlacedText], list[LeaderLine]]:
        """Place the plots' labels, and return their lines of text and their leader lines."""
        lines, leaders = [], []
        for plot, cell, frame in self.panels:
            for placed in placers[plot.name].place(plot, frame.axes, self.typesetter.measure):
                colour = self.mark_style(placed.label.role).colour
                rows = [
                    PlacedText(
                        cell.left + x, cell.top + y, text, colour, self.typesetter, bold=bold
                    )
                    for x, y, text, bold in placed.rows
                ]
                rows = [r._replace(source=TextSource(plot.name, placed.label.key)) for r in rows]
                if placed.label.backed:
                    rows[0] = rows[0]._replace(backing=placed.box.moved(cell.left, cell.top))
                lines += rows
                if placed.leader:
                    x, y, end_x, end_y = placed.leader
                    across = cell.left + x, cell.left + end_x
                    leaders.append(LeaderLine(across, (cell.top + y, cell.top + end_y), colour))
        return lines, leaders

    def all_lines(self) -> list[PlacedText]:
        """Return every line of text but those of the ticks."""
        return self.headings + self.labels(Placers(LabelPlacer))[0] + self.caption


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
    plots = _retitled(plots, page)
    caption = printable(caption) if page.caption is None else page.caption
    em = page.font_size or _default_font_size(plots, page)
    least = _LEAST_AXES if page.font_size else _SNUG_AXES
    while em >= _SMALLEST_FONT:
        layout = _at_size(plots, caption, page, typesetter, em)
        if layout and all(_fits(panel, least, typesetter) for panel in layout.panels[: len(plots)]):
            if page.font_size in (None, em):
                return layout
            sides = " × ".join(f"{side * MM_PER_INCH:.0f}" for side in (page.width, page.height))
            raise InputError(
                f"Type of {page.font_size:g} pt leaves the plots too little room on {sides} mm. "
                f"Use {em:g} pt or less, enlarge the figure, or choose fewer plots."
            )
        em = math.floor(em * _SHRINK * 10) / 10
    raise InputError("The figure is too small for these plots and words. Enlarge it, or cut some.")


def _retitled(plots: Sequence[Plot], page: Page) -> list[Plot]:
    """Return the plots with the titles that the page asks for."""
    if len(plots) == 1 and page.title:
        return [replace(plots[0], title="")]
    titles = {plot.name: plot.title if page.show_plot_titles else "" for plot in plots}
    titles |= page.plot_titles
    return [replace(plot, title=titles[plot.name].replace("\n", " ")) for plot in plots]


def _cells(plots: Sequence[Plot], page: Page, width: float, height: float) -> list[Box]:
    boxes = cells(plots, width, height, page.columns)
    return boxes if "columns" in page.options else filled(boxes, width)


def _default_font_size(plots: Sequence[Plot], page: Page) -> float:
    boxes = _cells(plots, page, page.width * POINTS_PER_INCH, page.height * POINTS_PER_INCH)

    def size_for_cell(cell: tuple[float, float]) -> float:
        return min(min(box.width / cell[0], box.height / cell[1]) for box in boxes)

    preferred = max(page.style.default_font_size, size_for_cell(page.style.roomy_cell))
    return min(size_for_cell(_SMALLEST_CELL), preferred)


def _fits(panel: FigurePanel, least: tuple[float, float], typesetter: Typesetter) -> bool:
    plot, cell, (axes, *_) = panel
    across = 2 * (cell.width - axes.left - axes.width / 2)  # axis titles are centred on the axes
    down = 2 * min(axes.top + axes.height / 2, cell.height - axes.top - axes.height / 2)
    return (
        (cell.width if plot.diagram else axes.width) >= least[0]
        and axes.height >= least[1]
        and typesetter.measure(plot.x_title, False) <= across
        and typesetter.measure(plot.y_title, False) <= down
    )


def _at_size(
    plots: Sequence[Plot], caption: str, page: Page, typesetter: Typesetter, em: float
) -> FigureLayout | None:
    """Lay out the figure at one font size, or return None if its text leaves no room at all."""
    width, height = page.width * POINTS_PER_INCH / em, page.height * POINTS_PER_INCH / em
    prose, colour, journal = typesetter.for_prose(), page.theme.text, page.style.journal
    scale = 1 if len(plots) == 1 else _TITLE_SCALE
    above = _wrapped(page.title, (width - 2 * _MARGIN) / scale, prose, bold=True)
    below = _wrapped(caption, width - 2 * _MARGIN, prose, bold=False)
    top = _MARGIN + len(above) * LINE * scale if above else 0
    foot = height - (len(below) * LINE + _MARGIN if below else 0)
    if foot <= top:
        return None
    headings = [
        PlacedText(_MARGIN, _MARGIN + (row + 0.5) * LINE * scale, line, colour, prose)._replace(
            centred=False, bold=True, scale=scale, source=TextSource("", "title")
        )
        for row, line in enumerate(above)
    ]
    footer = [
        PlacedText(
            width / 2,
            foot + (row + 0.5) * LINE,
            line,
            colour,
            prose,
            source=TextSource("", "caption"),
        )
        for row, line in enumerate(below)
    ]
    entries = [legend_entries(plot) if page.legend else [] for plot in plots]
    shared = None
    if len(plots) > 1 and (common := shared_entries(entries)):
        shared = arrange_legend(common, width - 2 * _MARGIN, typesetter.measure)
        entries = [[] for _ in plots]
    bottom = foot - (shared.height + _BELOW_PLOT if shared else 0)
    if bottom <= top:
        return None
    whole = [
        box._replace(top=box.top + top, height=box.height - _BELOW_PLOT)
        for box in _cells(plots, page, width, bottom - top)
    ]
    legends = {
        index: arrange_legend(each, box.width - 2 * _MARGIN, typesetter.measure)
        for index, (each, box) in enumerate(zip(entries, whole, strict=True))
        if each
    }
    boxes = [_above_legends(box, whole, legends) for box in whole]
    if page.legend:
        plots = [only_marks(p, lambda m: not (isinstance(m, Label) and m.along)) for p in plots]
    lettered = journal and len(plots) > 1
    numbers = [f"({letter})" if lettered else "" for letter in ascii_lowercase[: len(plots)]]
    frames = lined_up(plots, boxes, typesetter.measure, numbers)
    panels = [FigurePanel(*parts) for parts in zip(plots, boxes, frames, strict=True)]
    for plot, cell, frame in panels:
        for kind, x, y, text in frame.texts:
            line = PlacedText(cell.left + x, cell.top + y, text, _axis_colour(page), typesetter)
            if kind in ("number", "title"):
                line = line._replace(colour=colour, typesetter=prose, centred=False, bold=True)
            source = None if kind == "number" else TextSource(plot.name, kind)
            headings.append(line._replace(rotated=kind == "y_title", source=source))
    placed = [(plots[k].name, legend, panels[k].axes, boxes[k]) for k, legend in legends.items()]
    if shared:
        above_it = Box(0, 0, width, bottom - _BELOW_PLOT)
        placed = [(plots[0].name, shared, above_it, above_it)]
    for name, legend, axes, cell in placed:
        left = min(axes.left + (axes.width - legend.width) / 2, cell.right - _MARGIN - legend.width)
        box = Box(left, cell.bottom + _ABOVE_LEGEND, legend.width, legend.height)
        frame = Frame(Box(0, 0, box.width, box.height), (), (), ())
        panels.append(FigurePanel(legend.plot(name), box, frame))
        headings += [
            PlacedText(
                box.left + x, box.top + y, text, colour, typesetter, centred=False, source=source
            )
            for x, y, text, source in legend.lines
        ]
    return FigureLayout(page, typesetter, em, panels, headings, footer)


def _above_legends(cell: Box, boxes: Sequence[Box], legends: Mapping[int, Legend]) -> Box:
    """Return a cell less the room for the tallest legend in its row, so that axes stay level."""
    row = [each for k, each in legends.items() if math.isclose(boxes[k].bottom, cell.bottom)]
    return cell._replace(
        height=cell.height - max((e.height + _ABOVE_LEGEND for e in row), default=0)
    )


def _axis_colour(page: Page) -> str:
    return page.theme.text if page.style.journal else page.theme.muted


def _wrapped(text: str, width: float, typesetter: Typesetter, *, bold: bool) -> list[str]:
    return [
        line for row in text.splitlines() for line in wrap(row, width, typesetter.measure, bold)
    ]
