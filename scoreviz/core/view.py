"""The rectangle of data that a plot shows."""

from collections.abc import Sequence
from typing import NamedTuple

from scoreviz.core.errors import InputError
from scoreviz.core.numbers import parse_between


class View(NamedTuple):
    """The four edges of a plot, in the units of its data."""

    left: float
    right: float
    bottom: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def centre(self) -> tuple[float, float]:
        return self.left + self.width / 2, self.bottom + self.height / 2

    def contains(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.bottom <= y <= self.top


def parse_view(edges: object) -> View:
    """Read a zoom from four numbers, or from text with commas between them."""
    if isinstance(edges, str):
        edges = edges.split(",")
    if not isinstance(edges, Sequence) or len(edges) != 4:
        raise InputError("A zoom is four numbers: left, right, bottom, top.")
    view = View(*(float(parse_between(edge, "A zoom's edge", -1e305, 1e305)) for edge in edges))
    for low, high in (view[:2], view[2:]):
        if high - low < max(1e-9 * max(abs(low), abs(high)), 1e-100):
            raise InputError(
                "A zoom must run from left to right and bottom to top, "
                "with edges that differ in their first 9 digits."
            )
    return view
