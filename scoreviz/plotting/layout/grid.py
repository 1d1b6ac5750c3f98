"""Divides a window or a page among several plots."""

import math
from collections.abc import Sequence

from scoreviz.plotting.layout.frame import Box, Frame, Measure, arrange
from scoreviz.plotting.marks import Plot

_BEST_ASPECT = 1.5  # a plot's width over its height
_EMPTY_CELL_PENALTY = 0.25  # the power of the share of a grid's cells that are filled
_DIAGRAM_ROWS = 1.45  # in a single column: a diagram cannot stretch to use the width
_STACKED = 2  # plots in a column, beside a tall one
_BESIDE_TALL = (0, 1, 2, 4)  # with any other number of plots beside it, an even grid does better


def grid_shape(count: int, width: float, height: float) -> tuple[int, int]:
    """Return the numbers of rows and columns that give each of `count` plots most room."""

    def room(columns: int) -> float:
        rows = math.ceil(count / columns)
        size = min(width / columns / _BEST_ASPECT, height / rows)
        return size * math.pow(count / (rows * columns), _EMPTY_CELL_PENALTY)

    columns = max(range(1, count + 1), key=room)
    return math.ceil(count / columns), columns


def _columns(
    plots: Sequence[Plot], width: float, height: float, count: int | None
) -> list[tuple[list[int], int]]:
    """Return, for each column, the indices of its plots and its number of rows."""
    indices = list(range(len(plots)))
    if count:
        return [(indices[column::count], len(indices[::count])) for column in range(count)]
    tall = [index for index in indices if plots[index].cell.tall]
    rest = [index for index in indices if index not in tall]
    if not tall or width < height or len(rest) not in _BESIDE_TALL:
        rows, count = grid_shape(len(plots), width, height)
        if all(plot.cell.downward for plot in plots):
            return [(indices[start : start + rows], rows) for start in indices[::rows]]
        return [(indices[column::count], rows) for column in range(count)]
    stacks = [rest[start : start + _STACKED] for start in range(0, len(rest), _STACKED)]
    return [(column, len(column)) for column in sorted([[index] for index in tall] + stacks)]


def cells(
    plots: Sequence[Plot], width: float, height: float, count: int | None = None
) -> list[Box]:
    """Return each plot's part of an area, in the units of the area.

    There are `count` columns, or else the plots are arranged as each one's `cell` asks.
    """
    columns = _columns(plots, width, height, count)
    shares = [max(plots[index].cell.width for index in column) for column, _ in columns]
    boxes, left = {}, 0.0
    for (column, rows), share in zip(columns, shares, strict=True):
        across = width * share / sum(shares)
        alone = len(columns) == 1  # else its rows must line up with others
        spans = [_DIAGRAM_ROWS if alone and plots[index].diagram else 1 for index in column]
        unit = height / (sum(spans) if alone else rows)
        for row, index in enumerate(column):
            boxes[index] = Box(left, sum(spans[:row]) * unit, across, spans[row] * unit)
        left += across
    return [boxes[index] for index in range(len(plots))]


def filled(boxes: Sequence[Box], width: float) -> list[Box]:
    """Return the cells with those of the last row widened, if that row has an empty cell."""
    foot = max(box.bottom for box in boxes)
    last = [box for box in boxes if math.isclose(box.bottom, foot)]
    stretch = width / sum(box.width for box in last)
    return [
        box._replace(left=box.left * stretch, width=box.width * stretch)
        if box in last and not math.isclose(stretch, 1)
        else box
        for box in boxes
    ]


def lined_up(
    plots: Sequence[Plot], boxes: Sequence[Box], measure: Measure, numbers: Sequence[str]
) -> list[Frame]:
    """Return frames whose axes line up: on the left in each column, and on top in each row.

    `boxes` are the cells in ems, and each frame is measured from its own cell's corner.
    """
    entries = list(zip(plots, boxes, numbers, strict=True))
    alone = [
        (box, arrange(plot, box.width, box.height, measure, number=number).axes)
        for plot, box, number in entries
        if not plot.diagram
    ]
    frames = []
    for plot, box, number in entries:
        left = max((axes.left for other, axes in alone if other.left == box.left), default=0)
        top = max((axes.top for other, axes in alone if other.top == box.top), default=0)
        frames.append(arrange(plot, box.width, box.height, measure, (left, top), number=number))
    return frames
