"""Where a plot's title, legend, axes and ticks go. Lengths are in ems, and y points down."""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple, TypeVar

from scoreviz.core.view import View
from scoreviz.model.functions import Floats
from scoreviz.plots.marks import Plot, Role

Measure = Callable[[str, bool], float]  # the width of one line of text, bold or not
Ticks = tuple[tuple[float, str], ...]
Coordinate = TypeVar("Coordinate", float, Floats)

LINE = 1.3
SWATCH = 2.0
TICK_GAP = 0.45
_EDGE = 0.7
_ABOVE_TITLE, _BELOW_TITLE, _BELOW_LEGEND = 0.45, 0.15, 0.5
_AFTER_SWATCH, _BETWEEN_ENTRIES = 0.4, 1.1
_RIGHT_MARGIN = 1.1
_BOTTOM_PADDING = 0.75  # in the bottom margin, besides a line of ticks and the axis title
_BELOW_X_TITLE, _BESIDE_Y_TITLE = 0.3, 0.2
_X_TICK_SPACING, _Y_TICK_SPACING = 4.6, 2.3
_WIDE_LABEL, _BETWEEN_LABELS = 3.4, 1.2  # a wider label needs more than the usual spacing
_LABEL_CLEARANCE = 0.1  # from the plot's edge

_FEWEST_STEPS = 2.2  # between ticks, along one axis
_MORE_STEPS = 1.3  # the factor by which to ask for more, when too few ticks came out
_FEWEST_DIGITS = 5
_BEST_ASPECT = 1.5  # a plot's width over its height
_EMPTY_CELL_PENALTY = 0.25  # the power of the share of a grid's cells that are filled


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def overlaps(self, other: "Box") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom


def locate(x: Coordinate, y: Coordinate, view: View, axes: Box) -> tuple[Coordinate, Coordinate]:
    """From data coordinates to the units of `axes`."""
    return (
        axes.left + (x - view.left) * (axes.width / view.width),
        axes.top + (view.top - y) * (axes.height / view.height),
    )


class Text(NamedTuple):
    """One line, centred vertically on y. Only titles and legends start at x; the rest centre."""

    kind: Literal["title", "legend", "x_title", "y_title"]
    x: float
    y: float
    text: str


class Swatch(NamedTuple):
    x: float
    y: float
    role: Role
    filled: bool


class Frame(NamedTuple):
    axes: Box
    texts: tuple[Text, ...]
    swatches: tuple[Swatch, ...]
    x_ticks: Ticks
    y_ticks: Ticks


def wrap(text: str, width: float, measure: Measure, bold: bool = False) -> list[str]:
    """Break at spaces, and inside a word only if it fits no line."""
    if measure(text, bold) <= width:
        return [text]
    lines = [""]
    for word in text.split(" "):
        if measure(joined := f"{lines[-1]} {word}".lstrip(" "), bold) <= width:
            lines[-1] = joined
            continue
        if lines[-1]:
            lines.append("")
        for letter in word:
            if lines[-1] and measure(lines[-1] + letter, bold) > width:
                lines.append("")
            lines[-1] += letter
    return lines


def ticks(low: float, high: float, most: float) -> Ticks:
    """Round values, at most about `most` steps' worth, with labels that tell them apart."""
    rough = (high - low) / max(most, _FEWEST_STEPS)
    exponent = math.floor(math.log10(rough))
    # Quarters keep 0, ½ and 1 on a probability axis.
    factors = (1, 2.5, 5, 10) if exponent == -1 else (1, 2, 5, 10)
    step = next(f * 10.0**exponent for f in factors if f * 10.0**exponent >= rough)
    values = [k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1)]
    if len(values) < 2:  # one tick gives no scale
        return ticks(low, high, max(most, _FEWEST_STEPS) * _MORE_STEPS)
    digits = max(math.floor(math.log10(max(abs(low), abs(high)))) - exponent + 2, _FEWEST_DIGITS)

    def label(value: float) -> str:
        figures, _, power = f"{value:.{digits}g}".partition("e")
        return (f"{figures}e{int(power)}" if power else figures).replace("-", "−")

    return tuple((value, label(value)) for value in values)


def _x_ticks(view: View, width: float, measure: Measure) -> Ticks:
    found = ticks(view.left, view.right, width / _X_TICK_SPACING)
    widest = max((measure(label, False) for _, label in found), default=0)
    if widest > _WIDE_LABEL:
        return ticks(view.left, view.right, width / (widest + _BETWEEN_LABELS))
    return found


def arrange(
    plot: Plot, width: float, height: float, measure: Measure, least: tuple[float, float] = (0, 0)
) -> Frame:
    """`least` is the smallest left and top margin, for lining plots up."""
    texts, swatches, y = [], [], _ABOVE_TITLE
    for line in wrap(plot.title, width - 2 * _EDGE, measure, bold=True):
        texts.append(Text("title", _EDGE, y + LINE / 2, line))
        y += LINE
    x, y = _EDGE, y + _BELOW_TITLE
    for name, role, filled in plot.legend:
        lines = wrap(name, width - 2 * _EDGE - SWATCH - _AFTER_SWATCH, measure)
        needed = SWATCH + _AFTER_SWATCH + max(measure(line, False) for line in lines)
        if x > _EDGE and x + needed > width - _EDGE:
            x, y = _EDGE, y + LINE
        swatches.append(Swatch(x, y + LINE / 2, role, filled))
        for row, line in enumerate(lines):
            texts.append(Text("legend", x + SWATCH + _AFTER_SWATCH, y + (row + 0.5) * LINE, line))
        x, y = x + needed + _BETWEEN_ENTRIES, y + (len(lines) - 1) * LINE
    top = max(y + LINE + _BELOW_LEGEND, least[1])
    tall = max(height - top - 2 * LINE - _BOTTOM_PADDING, 1)
    y_ticks = ticks(plot.view.bottom, plot.view.top, tall / _Y_TICK_SPACING)
    widest = max((measure(label, False) for _, label in y_ticks), default=0)
    widest = max(widest, measure("0.75", False))  # so that short labels do not move the axes
    left = max(_EDGE + LINE + widest + TICK_GAP + _BESIDE_Y_TITLE, least[0])
    axes = Box(left, top, max(width - left - _RIGHT_MARGIN, 1), tall)

    def fits(value: float, label: str) -> bool:
        centre = left + (value - plot.view.left) / plot.view.width * axes.width
        return measure(label, False) / 2 <= min(centre, width - centre) - _LABEL_CLEARANCE

    x_ticks = tuple(
        (value, label if fits(value, label) else "")
        for value, label in _x_ticks(plot.view, axes.width, measure)
    )
    texts.append(
        Text("x_title", left + axes.width / 2, height - _BELOW_X_TITLE - LINE / 2, plot.x_title)
    )
    texts.append(Text("y_title", _EDGE + LINE / 2 - _BESIDE_Y_TITLE, top + tall / 2, plot.y_title))
    return Frame(axes, tuple(texts), tuple(swatches), x_ticks, y_ticks)


def grid_shape(count: int, width: float, height: float) -> tuple[int, int]:
    """The rows and columns that give each of `count` plots the most room."""

    def room(columns: int) -> float:
        rows = math.ceil(count / columns)
        size = min(width / columns / _BEST_ASPECT, height / rows)
        return size * math.pow(count / (rows * columns), _EMPTY_CELL_PENALTY)

    columns = max(range(1, count + 1), key=room)
    return math.ceil(count / columns), columns
