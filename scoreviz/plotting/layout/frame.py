"""Positions a plot's title, axes and ticks. Lengths are in ems, and y points down."""

import math
import re
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple, TypeVar

from scoreviz.core.view import View
from scoreviz.model.functions import Floats
from scoreviz.notation.inline import FORMULA, split_formulas, unmarked
from scoreviz.plotting.axis_ranges import Spacing, odds_ticks
from scoreviz.plotting.marks import AnyRole, Plot, Role, Ticks

Measure = Callable[[str, bool], float]  # the width of one line of text, semibold or not
Coordinate = TypeVar("Coordinate", float, Floats)

LINE, _FRACTION_LINE = 1.25, 1.8
_BELOW_CENTRE = 0.33  # from the middle of a line of text to its baseline
TICK_GAP = 0.45
_EDGE = 0.5
_ABOVE_TITLE, _BELOW_TITLE = 0.3, 0.6
_AFTER_NUMBER = 0.55
_RIGHT_MARGIN = 1.1
_BOTTOM_PADDING = 0.3  # in the bottom margin, besides a line of ticks and the axis title
_BELOW_X_TITLE, _BESIDE_Y_TITLE = 0.15, 0.2
_X_TICK_SPACING, _Y_TICK_SPACING = 6.0, 3.0
_WIDE_LABEL, _BETWEEN_LABELS = 3.4, 1.2  # a wider label needs more than the usual spacing
_LABEL_CLEARANCE = 0.1  # from the plot's edge
_BETWEEN_NAMES = 0.4
_WIDEST_Y_NAME = 0.3  # of the plot's width

_FEWEST_STEPS = 2.2  # between ticks, along one axis
_MORE_STEPS = 1.3  # the factor by which to ask for more, when too few ticks came out
_ROOM_FOR_THREE = 3.5  # steps
_FEWEST_DIGITS = 5
_DECADE_STEPS = (1, 2, 3, 5, 10, 20, 50, 100, 200, 500)
_SPACED_VALUES, _NARROWEST = (1e-300, 1e300), 1e-12  # beyond these, ticks cannot be told apart
_PLAIN_POWERS = range(-4, 6)  # of ten, that are written out


class Box(NamedTuple):
    """A rectangle on the screen or page."""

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

    def grown(self, across: float, down: float) -> "Box":
        """Return the box with this much added on each side."""
        left, top, width, height = self
        return Box(left - across, top - down, width + 2 * across, height + 2 * down)

    def moved(self, across: float, down: float) -> "Box":
        return self._replace(left=self.left + across, top=self.top + down)

    def holds(self, other: "Box") -> bool:
        across = self.left <= other.left and other.right <= self.right
        return across and self.top <= other.top and other.bottom <= self.bottom

    def overlaps(self, other: "Box") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom


def locate(x: Coordinate, y: Coordinate, view: View, axes: Box) -> tuple[Coordinate, Coordinate]:
    """Convert data coordinates to the units of `axes`."""
    return (
        axes.left + (x - view.left) * (axes.width / view.width),
        axes.top + (view.top - y) * (axes.height / view.height),
    )


class Text(NamedTuple):
    """One line of text, whose middle is at the height y."""

    plot: str  # the name of its plot, or '' for a figure's own title and caption
    key: str  # a label's, or one of 'number', 'title', 'x_title', 'y_title' and 'caption'
    role: AnyRole
    x: float
    y: float
    text: str
    bold: bool = False
    centred: bool = True  # on x, or else starting there
    scale: float = 1

    @property
    def rotated(self) -> bool:
        return self.key == "y_title"

    @property
    def baseline(self) -> tuple[float, float]:
        """The anchor on the baseline, which keeps lines level whatever letters they hold."""
        drop = _BELOW_CENTRE * self.scale
        return (self.x + drop, self.y) if self.rotated else (self.x, self.y + drop)

    def moved(self, across: float, down: float) -> "Text":
        return self._replace(x=self.x + across, y=self.y + down)

    def wrapped(self, width: float, measure: Measure) -> list["Text"]:
        """Return the text broken into lines, with the first where this is. Empty text has none."""
        rows = self.text.splitlines()
        lines = [line for row in rows for line in wrap(row, width / self.scale, measure, self.bold)]
        pitch = LINE * self.scale
        return [self._replace(y=self.y + k * pitch, text=line) for k, line in enumerate(lines)]


class Frame(NamedTuple):
    """The positions of a plot's axes, titles and ticks."""

    axes: Box
    texts: tuple[Text, ...]
    x_ticks: Ticks
    y_ticks: Ticks  # true values, on a log axis too


def line_height(line: str) -> float:
    """Return the height of a line of text, which is greater if it has a built-up fraction."""
    has_fraction = any(part.below for run in split_formulas(line) for part in run.parts)
    return _FRACTION_LINE if has_fraction else LINE


def wrap(text: str, width: float, measure: Measure, bold: bool = False) -> list[str]:
    """Break text into lines at spaces, and inside a word or formula only if it fits no line."""
    if measure(text, bold) <= width:
        return [text]
    lines = [""]
    for word in re.findall(f"(?:{FORMULA}|[^ ])+", text):
        if measure(joined := f"{lines[-1]} {word}".lstrip(" "), bold) <= width:
            lines[-1] = joined
            continue
        if lines[-1]:
            lines.append("")
        whole = measure(word, bold) <= width
        for letter in [word] if whole else unmarked(word):
            if lines[-1] and measure(lines[-1] + letter, bold) > width:
                lines.append("")
            lines[-1] += letter
    return lines


def ticks(low: float, high: float, most: float) -> Ticks:
    """Return round values with distinct labels, cutting the range into about `most` steps."""
    rough = (high - low) / max(most, _FEWEST_STEPS)
    exponent = math.floor(math.log10(rough))
    # Quarters keep 0, ½ and 1 on a probability axis.
    factors = (1, 2.5, 5, 10) if exponent == -1 else (1, 2, 5, 10)
    step = next(f * 10.0**exponent for f in factors if f * 10.0**exponent >= rough)
    values = [k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1)]
    if len(values) < (3 if most >= _ROOM_FOR_THREE else 2):  # one tick gives no scale
        return ticks(low, high, max(most, _FEWEST_STEPS) * _MORE_STEPS)
    digits = max(math.floor(math.log10(max(abs(low), abs(high)))) - exponent + 2, _FEWEST_DIGITS)

    def label(value: float) -> str:
        figures, _, power = f"{value:.{digits}g}".partition("e")
        return (f"{figures}e{int(power)}" if power else figures).replace("-", "−")

    return tuple((value, label(value)) for value in values)


def log_ticks(low: float, high: float, most: float) -> Ticks:
    """Return the powers of ten in a positive range, or round values if it has under two."""
    first, last = math.ceil(math.log10(low)), math.floor(math.log10(high))
    for step in _DECADE_STEPS:
        powers = [power for power in range(first, last + 1) if power % step == 0]
        if len(powers) <= max(most, _FEWEST_STEPS) + 1:
            break
    if len(powers) < 2:
        return ticks(low, high, most)
    plain = all(power in _PLAIN_POWERS for power in powers)
    return tuple(
        (10.0**power, f"{10.0**power:g}" if plain or not power else f"1e{power}".replace("-", "−"))
        for power in powers
    )


def _spaced_ticks(spacing: Spacing, low: float, high: float, most: float) -> Ticks:
    if spacing is Spacing.EVEN:
        return ticks(low, high, most)
    least, largest = spacing.values([low, high]).clip(*_SPACED_VALUES).tolist()
    if largest - least < _NARROWEST * largest:
        return ()
    if spacing is Spacing.LOG:
        found = log_ticks(least, largest, most)
        return tuple((math.log10(value), label) for value, label in found if value > 0)
    if len(found := odds_ticks(low, high, most)) > 1:
        return found
    return tuple((math.log(p / (1 - p)), s) for p, s in ticks(least, largest, most) if 0 < p < 1)


def _cut_short(name: str, room: float, measure: Measure) -> str:
    if measure(name, False) <= room:
        return name
    kept = 1
    while measure(f"{name[: kept + 1]}…", False) <= room:
        kept += 1
    return f"{name[:kept]}…" if kept < len(name) - 1 else name


def _named_ticks(names: Ticks, low: float, high: float, room: float, measure: Measure) -> Ticks:
    seen = (tick for tick in names if low <= tick[0] <= high)
    return tuple((place, _cut_short(name, room, measure)) for place, name in seen)


def _y_ticks(plot: Plot, width: float, tall: float, measure: Measure) -> Ticks:
    if plot.y_names:
        return _named_ticks(plot.y_names, *plot.view[2:], _WIDEST_Y_NAME * width, measure)
    up = plot.view.bottom, plot.view.top, tall / _Y_TICK_SPACING
    found = log_ticks(*up) if plot.log_y else _spaced_ticks(plot.y_spacing, *up)
    return tuple(tick for tick in found if 0 <= tick[0] <= 1) if plot.unit_y else found


def _x_ticks(plot: Plot, width: float, measure: Measure) -> Ticks:
    if plot.x_names:
        gaps = (abs(b[0] - a[0]) for a, b in pairwise(plot.x_names))
        room = width * min([plot.view.width, *gaps]) / plot.view.width - _BETWEEN_NAMES
        return _named_ticks(plot.x_names, *plot.view[:2], room, measure)
    along = plot.x_spacing, plot.view.left, plot.view.right
    found = _spaced_ticks(*along, width / _X_TICK_SPACING)
    widest = max((measure(label, False) for _, label in found), default=0)
    if widest > _WIDE_LABEL:
        return _spaced_ticks(*along, width / (widest + _BETWEEN_LABELS))
    return found


def arrange(
    plot: Plot,
    width: float,
    height: float,
    measure: Measure,
    least: tuple[float, float] = (0, 0),
    *,
    number: str = "",
) -> Frame:
    """Return the frame of a plot in a cell of this size.

    `least` is the smallest left and top margin, for lining plots up. `number`, such as "1" or
    "(a)", goes before the title. An empty title is left out, and with no number takes no room.
    """
    y = _ABOVE_TITLE + LINE / 2
    title = Text(plot.name, "title", Role.TITLE, _EDGE, y, plot.title, bold=True, centred=False)
    texts = [title._replace(key="number", text=number)] if number else []
    title = title.moved(measure(number, True) + _AFTER_NUMBER if number else 0, 0)
    lines = title.wrapped(width - title.x - _EDGE, measure)
    texts += lines
    top = max(_ABOVE_TITLE + max(len(lines), bool(number)) * LINE + _BELOW_TITLE, least[1])
    if plot.diagram:
        room = Box(_EDGE, top, max(width - 2 * _EDGE, 1), max(height - top - _EDGE, 1))
        unit = min(room.width / plot.view.width, room.height / plot.view.height)  # across and up
        spare = room.width - unit * plot.view.width, room.height - unit * plot.view.height
        return Frame(room.grown(-spare[0] / 2, -spare[1] / 2), tuple(texts), (), ())
    tall = max(height - top - 2 * LINE - _BOTTOM_PADDING, 1)
    y_ticks = _y_ticks(plot, width, tall, measure)
    widest = max((measure(label, False) for _, label in y_ticks), default=0)
    widest = max(widest, measure("0.5", False))  # so that short labels do not move the axes
    left = max(_EDGE + LINE + widest + TICK_GAP + _BESIDE_Y_TITLE, least[0])
    axes = Box(left, top, max(width - left - _RIGHT_MARGIN, 1), tall)

    def fits(value: float, label: str) -> bool:
        centre = left + (value - plot.view.left) / plot.view.width * axes.width
        return measure(label, False) / 2 <= min(centre, width - centre) - _LABEL_CLEARANCE

    x_ticks = tuple(
        (value, label if fits(value, label) else "")
        for value, label in _x_ticks(plot, axes.width, measure)
    )
    below, beside = height - _BELOW_X_TITLE - LINE / 2, _EDGE + LINE / 2 - _BESIDE_Y_TITLE
    texts.append(Text(plot.name, "x_title", Role.AXIS, left + axes.width / 2, below, plot.x_title))
    texts.append(Text(plot.name, "y_title", Role.AXIS, beside, top + tall / 2, plot.y_title))
    return Frame(axes, tuple(texts), x_ticks, y_ticks)
