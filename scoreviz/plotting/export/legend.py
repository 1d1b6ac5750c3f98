"""Lays out a legend, which stands below the axes and so covers no data. Lengths are in ems."""

import math
from itertools import chain
from typing import NamedTuple

from scoreviz.core.view import View
from scoreviz.plotting.export.edits import TextSource
from scoreviz.plotting.layout.frame import Measure, line_height, wrap
from scoreviz.plotting.marks import AnyRole, Curve, Guide, Label, Plot, Role

_SAMPLE, _AFTER_SAMPLE, _BETWEEN = 2.6, 0.5, 1.1  # a sample is long enough to show its dashes


class LegendEntry(NamedTuple):
    """The role and name of one curve, and the mark that gave the name."""

    role: AnyRole
    text: str
    source: TextSource


class Legend(NamedTuple):
    """A legend's size and contents, measured from its top left corner."""

    width: float
    height: float
    samples: tuple[Guide, ...]  # y points up, as in any plot
    lines: list[tuple[float, float, str, TextSource]]  # each starts at its x and y

    def plot(self, name: str) -> Plot:
        """Return the samples as a plot without axes, which every renderer can draw."""
        view = View(0, self.width, -self.height, 0)
        return Plot("", "", view, self.samples, diagram=True, name=f"{name}.legend")


def legend_entries(plot: Plot) -> list[LegendEntry]:
    """Return an entry for each curve that has a label, and for the main curve in any case."""
    labels = {mark.along: mark for mark in plot.marks if isinstance(mark, Label)}
    entries = []
    for curve in (mark for mark in plot.marks if isinstance(mark, Curve) and len(mark.x)):
        if label := labels.get(curve.key):
            entries.append(
                LegendEntry(
                    curve.role, label.text.replace("\n", ", "), TextSource(plot.name, label.key)
                )
            )
        elif curve.role is Role.MAIN and curve.name:
            entries.append(LegendEntry(curve.role, curve.name, TextSource(plot.name, curve.key)))
    return sorted(entries, key=lambda entry: entry.role is not Role.MAIN)


def shared_entries(entries: list[list[LegendEntry]]) -> list[LegendEntry]:
    """Return the entries of one legend for all plots, or none if a line has several meanings."""
    by_role: dict[AnyRole, LegendEntry] = {}
    for entry in chain(*entries):
        if by_role.setdefault(entry.role, entry).text != entry.text:
            return []
    return list(by_role.values())


def arrange_legend(entries: list[LegendEntry], room: float, measure: Measure) -> Legend:
    """Return the entries in as few rows as fit in this width, to be read down each column."""
    indent = _SAMPLE + _AFTER_SAMPLE
    for rows in range(1, len(entries) + 1):
        columns = [
            entries[k * rows : (k + 1) * rows] for k in range(math.ceil(len(entries) / rows))
        ]
        widths = [indent + max(measure(each.text, False) for each in part) for part in columns]
        if (width := sum(widths) + _BETWEEN * (len(widths) - 1)) <= room:
            break
    samples, lines, x = [], [], 0.0
    pitch = max(line_height(each.text) for each in entries)
    for column, across in zip(columns, widths, strict=True):
        y = pitch / 2
        for role, text, source in column:
            samples.append(Guide(source.key, role, (x, x + _SAMPLE), (-y, -y)))
            for line in wrap(text, room - indent, measure):
                lines.append((x + indent, y, line, source))
                y += pitch
        x += across + _BETWEEN
    height = max(y for _, y, *_ in lines) + pitch / 2
    return Legend(min(width, room), height, tuple(samples), lines)
