"""Converts between a plot's data, the coordinates of its ViewBox, and pixels."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QTransform

from scoreviz.core.view import View
from scoreviz.plotting.layout.frame import Box, Coordinate, locate

_EXTREME = 1e6


def _origin_and_unit(low: float, high: float) -> tuple[float, float]:
    size = high - low
    ordinary = 1 / _EXTREME < size < _EXTREME and abs(low) < _EXTREME * size
    return (0.0, 1.0) if ordinary else (low, size)


class Coordinates:
    """Maps one view of linear axes onto a rectangle of the canvas.

    The ViewBox works in the data's own units. The exception is an extreme zoom, whose transform Qt
    would take for a singular one: there the ViewBox's axis runs from 0 to 1 across the view.
    """

    def __init__(self, view: View, axes: QRectF, pixel_ratio: float) -> None:
        self.view, self.pixel_ratio = view, pixel_ratio
        self.axes = Box(axes.x(), axes.y(), axes.width(), axes.height())
        self._x, self._x_unit = _origin_and_unit(view.left, view.right)
        self._y, self._y_unit = _origin_and_unit(view.bottom, view.top)
        shown = self.range_of(view)
        across, down = shown.width / max(axes.width(), 1), shown.height / max(axes.height(), 1)
        self.from_pixels = QTransform(
            across, 0, 0, -down, shown.left - across * axes.x(), shown.top + down * axes.y()
        )

    def to_pixels(self, x: Coordinate, y: Coordinate) -> tuple[Coordinate, Coordinate]:
        """Convert data to the canvas's pixels."""
        return locate(x, y, self.view, self.axes)

    def to_box(self, x: Coordinate, y: Coordinate) -> tuple[Coordinate, Coordinate]:
        """Convert data to the ViewBox's coordinates."""
        return (x - self._x) / self._x_unit, (y - self._y) / self._y_unit

    def range_of(self, view: View) -> View:
        """Return the ViewBox range that shows this view of the data."""
        left, bottom = self.to_box(view.left, view.bottom)
        right, top = self.to_box(view.right, view.top)
        return View(left, right, bottom, top)

    def view_of(self, xs: list[float], ys: list[float]) -> View:
        """Return the view of the data that this ViewBox range shows."""
        return View(
            *(self._x + x * self._x_unit for x in xs), *(self._y + y * self._y_unit for y in ys)
        )
