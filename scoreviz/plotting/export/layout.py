"""Lays out a figure for any renderer, with its title, caption and legends.

A legend stands below the axes, and so covers no data. Lengths are in ems, and y points down.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from string import ascii_lowercase
from typing import NamedTuple

from scoreviz.core.errors import InputError
from scoreviz.core.view import View
from scoreviz.notation.inline import LONGEST_WHOLE, unmarked
from scoreviz.plotting.export.edits import edited
from scoreviz.plotting.export.page import MM_PER_INCH, POINTS_PER_INCH, Page, printable
from scoreviz.plotting.export.typesetting import TYPESETTERS, Typesetter
from scoreviz.plotting.hidden_parts import only_marks
from scoreviz.plotting.layout.frame import LINE, Box, Frame, Measure, Text, line_height, wrap
from scoreviz.plotting.layout.grid import cells, filled, lined_up
from scoreviz.plotting.layout.labels import LabelPlacer
from scoreviz.plotting.layout.patches import Patch
from scoreviz.plotting.mark_style import Paint, paint_of, style_of
from scoreviz.plotting.marks import AnyRole, Curve, Guide, Label, Mark, Plot, Role

_SMALLEST_CELL = (20.0, 15.5)  # when the font size is automatic
_SNUG_AXES, _LEAST_AXES = (15, 9), (10, 6)  # for an automatic font size, and a given one
_SHRINK, _SMALLEST_FONT = 0.96, 1.5  # the latter in points
_MARGIN, _BELOW_PLOT, _ABOVE_LEGEND = 0.5, 0.5, 0.3
_TITLE_SCALE = 1.25
_SAMPLE, _AFTER_SAMPLE, _BETWEEN = 2.6, 0.5, 1.1  # a legend's sample is long enough to show dashes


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

    def labels(self) -> tuple[list[Patch], list[Text]]:
        """Place the plots' labels, and return their leaders and backings, and their text."""
        patches, lines = [], []
        for panel in self.panels:
            for placed in LabelPlacer().place(panel.plot, panel.axes, self.typesetter.measure):
                patches += placed.patches(self.page.theme)
                lines += placed.texts(panel.plot.name)
        return patches, lines


def lay_out(
    plots: Sequence[Plot], caption: str, page: Page, listed: Sequence[Plot] = ()
) -> FigureLayout:
    """Lay out the plots at the page's font size, or else at the largest that suits them.

    `listed` may hold another frame of each plot, whose curves its legend names too. The figure gets
    legends, even if the page asks for none, when a long formula finds no room beside its curve.

    Raises
    ------
    InputError
        If the plots and their text do not fit on the page.
    """
    layout = _largest_fitting(plots, caption, page, listed or plots)
    if any(_loses_formula(panel, layout.typesetter.measure) for panel in layout.panels):
        with suppress(InputError):  # there is no room for a legend either
            return lay_out(plots, caption, replace(page, legend=True), listed)
    return layout


def _loses_formula(panel: FigurePanel, measure: Measure) -> bool:
    """Return whether a curve's name is a long formula, for which the plot has no room."""
    names = (mark for mark in panel.plot.marks if isinstance(mark, Label) and mark.along)
    long = {name.key for name in names if LONGEST_WHOLE < len(unmarked(name.text)) < len(name.text)}
    if long:
        (placer := LabelPlacer()).place(panel.plot, panel.axes, measure)
        long &= placer.left_out
    return bool(long)


def _largest_fitting(
    plots: Sequence[Plot], caption: str, page: Page, listed: Sequence[Plot]
) -> FigureLayout:
    plots, caption = edited(plots, caption, page)
    plots = [_retitled(plot, page, len(plots)) for plot in plots]
    caption = printable(caption) if page.caption is None else page.caption
    entries: list[list[Text]] = [[] for _ in plots]
    if page.legend:
        for found, *frames in zip(entries, edited(listed, "", page)[0], plots, strict=True):
            found += {entry.key: entry for p in frames for entry in legend_entries(p)}.values()
        plots = [only_marks(p, lambda m: not (isinstance(m, Label) and m.along)) for p in plots]
    em = page.font_size or _default_font_size(plots, page)
    least = _LEAST_AXES if page.font_size else _SNUG_AXES
    while em >= _SMALLEST_FONT:
        layout = _at_size(plots, entries, caption, page, em)
        if layout and all(_fits(p, least, layout.typesetter) for p in layout.panels[: len(plots)]):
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


def legend_entries(plot: Plot) -> list[Text]:
    """Return the name and role of each labelled curve, and of the main curve in any case."""
    labels = {mark.along: mark for mark in plot.marks if isinstance(mark, Label)}
    entries = []
    for curve in (mark for mark in plot.marks if isinstance(mark, Curve) and len(mark.x)):
        entry = Text(plot.name, curve.key, curve.role, 0, 0, curve.name, centred=False)
        if label := labels.get(curve.key):
            entries.append(entry._replace(key=label.key, text=label.text.replace("\n", ", ")))
        elif curve.role is Role.MAIN and curve.name:
            entries.append(entry)
    return sorted(entries, key=lambda entry: entry.role is not Role.MAIN)


def _shared_entries(entries: list[list[Text]]) -> list[Text]:
    """Return the entries of one legend for all plots, or none if a line has several meanings."""
    by_role: dict[AnyRole, Text] = {}
    for entry in chain(*entries):
        if by_role.setdefault(entry.role, entry).text != entry.text:
            return []
    return list(by_role.values())


def _legend(entries: list[Text], room: float, measure: Measure) -> FigurePanel | None:
    """Return a panel at (0, 0) with the entries in as few rows as fit, to be read downward."""
    if not entries:
        return None
    indent = _SAMPLE + _AFTER_SAMPLE
    for rows in range(1, len(entries) + 1):
        columns = [entries[start : start + rows] for start in range(0, len(entries), rows)]
        widths = [indent + max(measure(each.text, False) for each in part) for part in columns]
        if (width := sum(widths) + _BETWEEN * (len(widths) - 1)) <= room:
            break
    samples, lines, x = [], [], 0.0
    pitch = max(line_height(each.text) for each in entries)
    for column, across in zip(columns, widths, strict=True):
        y = pitch / 2
        for entry in column:
            samples.append(Guide(entry.key, entry.role, (x, x + _SAMPLE), (-y, -y)))
            for line in wrap(entry.text, room - indent, measure):
                lines.append(entry._replace(role=Role.TITLE, x=x + indent, y=y, text=line))
                y += pitch
        x += across + _BETWEEN
    width, height = min(width, room), max(line.y for line in lines) + pitch / 2
    view, box = View(0, width, -height, 0), Box(0, 0, width, height)
    plot = Plot("", "", view, tuple(samples), diagram=True, name=f"{entries[0].plot}.legend")
    return FigurePanel(plot, box, Frame(box, tuple(lines), (), ()))


def _at_size(
    plots: Sequence[Plot], entries: list[list[Text]], caption: str, page: Page, em: float
) -> FigureLayout | None:
    """Lay out the figure at one font size, or return None if its text leaves no room at all."""
    width, height = page.width * POINTS_PER_INCH / em, page.height * POINTS_PER_INCH / em
    typesetter = TYPESETTERS[page.style.lettering]
    measure, prose = typesetter.measure, typesetter.for_key("title").measure
    room = width - 2 * _MARGIN
    scale = 1 if len(plots) == 1 else _TITLE_SCALE
    title = Text("", "title", Role.TITLE, _MARGIN, _MARGIN + LINE * scale / 2, page.title or "")
    headings = title._replace(bold=True, centred=False, scale=scale).wrapped(room, prose)
    footer = Text("", "caption", Role.TITLE, width / 2, LINE / 2, caption).wrapped(room, prose)
    top = _MARGIN + len(headings) * LINE * scale if headings else 0
    foot = height - (len(footer) * LINE + _MARGIN if footer else 0)

    shared = _legend(_shared_entries(entries), room, measure) if len(plots) > 1 else None
    bottom = foot - (shared.cell.height + _BELOW_PLOT if shared else 0)
    if bottom <= top:
        return None
    boxes = [
        box._replace(top=box.top + top, height=box.height - _BELOW_PLOT)
        for box in _cells(plots, page, width, bottom - top)
    ]
    legends = [
        None if shared else _legend(each, box.width - 2 * _MARGIN, measure)
        for each, box in zip(entries, boxes, strict=True)
    ]
    boxes = [_above_legends(box, boxes, legends) for box in boxes]
    lettered = page.style.journal and len(plots) > 1
    numbers = [f"({letter})" if lettered else "" for letter in ascii_lowercase[: len(plots)]]
    panels = list(map(FigurePanel, plots, boxes, lined_up(plots, boxes, measure, numbers)))

    below = [(each, p.axes, p.cell) for each, p in zip(legends, panels, strict=True) if each]
    if shared:
        below = [(shared, whole := Box(0, 0, width, bottom - _BELOW_PLOT), whole)]
    for legend, axes, cell in below:
        across = legend.cell.width
        left = min(axes.left + (axes.width - across) / 2, cell.right - _MARGIN - across)
        panels.append(legend._replace(cell=legend.cell.moved(left, cell.bottom + _ABOVE_LEGEND)))
    headings += [text.moved(*cell[:2]) for _, cell, frame in panels for text in frame.texts]
    footer = [line.moved(0, foot) for line in footer]
    return FigureLayout(page, typesetter, em, panels, headings, footer)


def _above_legends(cell: Box, boxes: Sequence[Box], legends: Sequence[FigurePanel | None]) -> Box:
    """Return a cell less the room for the tallest legend in its row, so that axes stay level."""
    heights = (
        legend.cell.height + _ABOVE_LEGEND
        for legend, box in zip(legends, boxes, strict=True)
        if legend and math.isclose(box.bottom, cell.bottom)
    )
    return cell._replace(height=cell.height - max(heights, default=0))
