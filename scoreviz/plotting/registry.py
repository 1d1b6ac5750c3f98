"""The list of a workspace's plots. Each is registered once, and no other code tests its name."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Generic, NamedTuple, TypeVar

from scoreviz.core.errors import InputError, look_up
from scoreviz.core.scene import BaseScene
from scoreviz.core.view import View
from scoreviz.plotting.marks import Cell, Plot, Point

SceneT = TypeVar("SceneT", bound=BaseScene)
ResultT = TypeVar("ResultT")  # what the plots are drawn from, such as an analysis


@dataclass(frozen=True)
class Drag(Generic[SceneT]):
    """How a drag on one plot, or an arrow key, changes the scene."""

    purpose: str  # completes "Drag to …"
    to_point: Callable[[SceneT, float, float, View], SceneT]
    by_steps: Callable[[SceneT, int, View], SceneT]
    by_steps_up: Callable[[SceneT, int, View], SceneT] | None = None  # if ↑ differs from →
    points: tuple[str, ...] = ()  # the keys of those that follow it, where the pointer is a hand


def snapped(value: float, extent: float) -> Fraction:
    """Return a round number near a dragged value, fine enough for a view of this extent."""
    step = Fraction(10) ** math.floor(math.log10(extent / 200))
    step *= 5 if step * 5 <= extent / 200 else 1
    return round(Fraction(value) / step) * step


class Hold(NamedTuple):
    """A handle that is being dragged to (x, y)."""

    handle: int
    x: float
    y: float
    view: View
    result: Any  # what the plot was drawn from


@dataclass(frozen=True)
class Grip(Generic[SceneT]):
    """What dragging one of a plot's handles does to the scene."""

    purpose: str  # completes "Drag a dot to …"
    to_point: Callable[[SceneT, Hold], SceneT]
    points: tuple[str, ...] = ()  # the keys of moving points that become handles 0, 1 and so on


@dataclass(frozen=True)
class PlotKind(Generic[SceneT, ResultT]):
    """One plot that a workspace offers: how it is built, and how it answers the mouse."""

    name: str
    title: str  # above the plot, and in menus and lists
    build: Callable[[ResultT, View | None], Plot]  # given the user's zoom, if there is one
    drag: Drag[SceneT] | None = None  # without one, a drag pans
    cell: Cell = Cell()  # noqa: RUF009 (a Cell is immutable)
    build_log: Callable[[ResultT, View | None], Plot] | None = None  # the same on a log axis
    grip: Grip[SceneT] | None = None  # for its points that have a `handle`
    click: str = ""  # completes "Click to …", if the workspace answers the grid's `clicked`


class PlotRegistry(Generic[SceneT, ResultT]):
    """A workspace's plots by name, in the order in which they are offered."""

    def __init__(self, *kinds: PlotKind[SceneT, ResultT]) -> None:
        self.kinds = {kind.name: kind for kind in kinds}
        self.titles = {kind.name: kind.title for kind in kinds}

    def vetted(self, scene: SceneT) -> SceneT:
        """Return the scene, or raise InputError if it names an unknown plot or a bad log axis."""
        for name in (*scene.plots, *scene.shown, *dict(scene.zoom), *scene.log):
            look_up("plot", name, self.kinds)
        for name in scene.log:
            if (zoom := scene.view_of(name)) and zoom.bottom <= 0:
                raise InputError(f"On a log axis, the {name} plot's zoom must stay above 0.")
            if self.kinds[name].build_log is None:
                able = [kind.name for kind in self.kinds.values() if kind.build_log]
                others = f" These have one: {', '.join(able)}." if able else ""
                raise InputError(f"The {name} plot has no log axis.{others}")
        return scene

    def toggled(self, scene: SceneT, name: str) -> SceneT:
        """Return the scene with one plot added or removed. The last plot cannot be removed."""
        names = set(scene.plots) ^ {name}
        return scene.showing([each for each in self.kinds if each in names]) if names else scene

    def plots(self, scene: SceneT, result: ResultT) -> list[Plot]:
        """Build the plots that the scene shows."""
        return [self._plot(self.kinds[name], scene, result) for name in scene.shown]

    def _plot(self, kind: PlotKind[SceneT, ResultT], scene: SceneT, result: ResultT) -> Plot:
        build = kind.build_log if kind.build_log and kind.name in scene.log else kind.build
        plot, keys = build(result, scene.view_of(kind.name)), kind.grip.points if kind.grip else ()
        moving = tuple(
            mark._replace(handle=keys.index(mark.key))
            if mark.key in keys and isinstance(mark, Point)
            else mark
            for mark in plot.moving
        )
        return replace(plot, moving=moving, name=kind.name, title=kind.title, cell=kind.cell)
