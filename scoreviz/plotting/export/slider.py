"""Describes the slider of a web page, and what the page shows at each of its positions."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from scoreviz.core.findings import Finding, Readout
from scoreviz.plotting.marks import Plot


class SliderStop(NamedTuple):
    """What a web page shows at one position of its slider."""

    plots: Sequence[Plot]
    caption: str
    numbers: Sequence[Readout] = ()
    findings: Sequence[Finding] = ()
    mismatch: bool = False  # the last number is what a wrong link reports


class Slider(NamedTuple):
    """A web page's slider, and the links that its switch offers if there are two."""

    label: str
    positions: Sequence[str]
    start: int
    stop: Callable[[int, int], SliderStop]  # is given the indices of a link and a position
    links: Sequence[str] = ("",)
