"""Lays out a legend, which stands below the axes and so covers no data. Lengths are in ems."""

from itertools import chain
from typing import NamedTuple

from scoreviz.core.view import View
from scoreviz.plotting.layout.frame import Measure, Text, line_height, wrap
from scoreviz.plotting.marks import AnyRole, Curve, Guide, Label, Plot, Role

_SAMPLE, _AFTER_SAMPLE, _BETWEEN = 2.6, 0.5, 1.1  # a sample is long enough to show its dashes


class Legend(NamedTuple):
    """A legend's size and contents, measured from its top left corner."""

    width: float
    height: float
    samples: Plot  # a plot without axes, which every renderer can draw
    lines: list[Text]


def legend_entries(plot: Plot) -> list[Text]:
    """Return the name and role of each labelled curve, and of the main curve in any case."""
    labels = {mark.along: mark for mark in plot.marks if isinstance(mark, Label)}
    entries = []
    for curve in (mark for mark in plot.marks if isinstance(mark, Curve) and len(mark.x)):
        label = labels.get(curve.key)
        if label or (curve.role is Role.MAIN and curve.name):
            key, name = (
                (label.key, label.text.replace("\n", ", ")) if label else (curve.key, curve.name)
            )
            entries.append(Text(plot.name, key, curve.role, 0, 0, name, centred=False))
    return sorted(entries, key=lambda entry: entry.role is not Role.MAIN)


def shared_entries(entries: list[list[Text]]) -> list[Text]:
    """Return the entries of one legend for all plots, or none if a line has several meanings."""
    by_role: dict[AnyRole, Text] = {}
    for entry in chain(*entries):
        if by_role.setdefault(entry.role, entry).text != entry.text:
            return []
    return list(by_role.values())


def arrange_legend(entries: list[Text], room: float, measure: Measure) -> Legend | None:
    """Return the entries in as few rows as fit in this width, to be read down each column."""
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
    view, name = View(0, width, -height, 0), f"{entries[0].plot}.legend"
    return Legend(width, height, Plot("", "", view, tuple(samples), diagram=True, name=name), lines)
