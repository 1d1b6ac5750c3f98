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
        lines += [""] * bool(lines[-1])
        for letter in word:
            lines += [""] * (bool(lines[-1]) and measure(lines[-1] + letter, bold) > width)
            lines[-1] += letter
    return lines


def ticks(low: float, high: float, most: float) -> Ticks:
    """Round values, at most about `most` steps' worth, with labels that tell them apart."""
    rough = (high - low) / max(most, 2.2)
    exponent = math.floor(math.log10(rough))
    # Quarters keep 0, ½ and 1 on a probability axis.
    factors = (1, 2.5, 5, 10) if exponent == -1 else (1, 2, 5, 10)
    step = next(f * 10.0**exponent for f in factors if f * 10.0**exponent >= rough)
    values = [k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1)]
    if len(values) < 2:  # one tick gives no scale
        return ticks(low, high, max(most, 2.2) * 1.3)
    digits = max(math.floor(math.log10(max(abs(low), abs(high)))) - exponent + 2, 5)

    def label(value: float) -> str:
        figures, _, power = f"{value:.{digits}g}".partition("e")
        return (f"{figures}e{int(power)}" if power else figures).replace("-", "−")

    return tuple((value, label(value)) for value in values)


def _x_ticks(view: View, width: float, measure: Measure) -> Ticks:
    found = ticks(view.left, view.right, width / 4.6)
    widest = max((measure(label, False) for _, label in found), default=0)
    return ticks(view.left, view.right, width / (widest + 1.2)) if widest > 3.4 else found


def arrange(
    plot: Plot, width: float, height: float, measure: Measure, least: tuple[float, float] = (0, 0)
) -> Frame:
    """`least` is the smallest left and top margin, for lining plots up."""
    texts, swatches, y = [], [], 0.45
    for line in wrap(plot.title, width - 2 * _EDGE, measure, bold=True):
        texts.append(Text("title", _EDGE, y + LINE / 2, line))
        y += LINE
    x, y = _EDGE, y + 0.15
    for name, role, filled in plot.legend:
        lines = wrap(name, width - 2 * _EDGE - SWATCH - 0.4, measure)
        needed = SWATCH + 0.4 + max(measure(line, False) for line in lines)
        if x > _EDGE and x + needed > width - _EDGE:
            x, y = _EDGE, y + LINE
        swatches.append(Swatch(x, y + LINE / 2, role, filled))
        for row, line in enumerate(lines):
            texts.append(Text("legend", x + SWATCH + 0.4, y + (row + 0.5) * LINE, line))
        x, y = x + needed + 1.1, y + (len(lines) - 1) * LINE
    top = max(y + LINE + 0.5, least[1])
    tall = max(height - top - 2 * LINE - 0.75, 1)
    y_ticks = ticks(plot.view.bottom, plot.view.top, tall / 2.3)
    widest = max((measure(label, False) for _, label in y_ticks), default=0)
    left = max(_EDGE + LINE + max(widest, measure("0.75", False)) + TICK_GAP + 0.2, least[0])
    axes = Box(left, top, max(width - left - 1.1, 1), tall)

    def fits(value: float, label: str) -> bool:
        centre = left + (value - plot.view.left) / plot.view.width * axes.width
        return measure(label, False) / 2 <= min(centre, width - centre) - 0.1

    x_ticks = tuple(
        (value, label * fits(value, label))
        for value, label in _x_ticks(plot.view, axes.width, measure)
    )
    texts.append(Text("x_title", left + axes.width / 2, height - 0.3 - LINE / 2, plot.x_title))
    texts.append(Text("y_title", _EDGE + LINE / 2 - 0.2, top + tall / 2, plot.y_title))
    return Frame(axes, tuple(texts), tuple(swatches), x_ticks, y_ticks)


def grid_shape(count: int, width: float, height: float) -> tuple[int, int]:
    """The rows and columns that give each of `count` plots the most room."""

    def room(columns: int) -> float:
        rows = math.ceil(count / columns)
        return min(width / columns / 1.5, height / rows) * math.pow(count / (rows * columns), 0.25)

    columns = max(range(1, count + 1), key=room)
    return math.ceil(count / columns), columns
