"""A workspace's plots. Each is registered once, and nothing else switches on its name."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from scoreviz.core.errors import InputError, unknown_name
from scoreviz.core.framing import BaseScene
from scoreviz.core.view import View
from scoreviz.plotting.marks import Cell, Plot

SceneT = TypeVar("SceneT", bound=BaseScene)
Subject = TypeVar("Subject")  # what the plots are of: an analysis, or a verdict


@dataclass(frozen=True)
class Drag(Generic[SceneT]):
    """What the mouse and the arrow keys do to the scene, on one plot."""

    purpose: str  # completes "Drag to …"
    to_point: Callable[[SceneT, float, float, View], SceneT]
    by_steps: Callable[[SceneT, int, View], SceneT]
    by_steps_up: Callable[[SceneT, int, View], SceneT] | None = None  # if ↑ differs from →


@dataclass(frozen=True)
class Grip(Generic[SceneT]):
    """What dragging one of a plot's handles does to the scene."""

    purpose: str  # completes "Drag a handle to …"
    to_point: Callable[[SceneT, int, float, float], SceneT]  # given the handle's number, x and y


@dataclass(frozen=True)
class PlotKind(Generic[SceneT, Subject]):
    name: str
    title: str  # in menus and lists
    build: Callable[[Subject, View | None], Plot]  # given the user's zoom, if there is one
    drag: Drag[SceneT] | None = None  # without one, a drag pans
    cell: Cell = Cell()  # noqa: RUF009 (a Cell is immutable)
    build_log: Callable[[Subject, View | None], Plot] | None = None  # the same on a log axis
    grip: Grip[SceneT] | None = None  # for its points that have a `handle`
    click: str = ""  # completes "Click to …", if the workspace answers the grid's `clicked`


class PlotRegistry(Generic[SceneT, Subject]):
    def __init__(self, *kinds: PlotKind[SceneT, Subject]) -> None:
        self.kinds = {kind.name: kind for kind in kinds}
        self.titles = {kind.name: kind.title for kind in kinds}

    def vetted(self, scene: SceneT) -> SceneT:
        """The scene, unless it names a plot that does not exist or a log axis that cannot."""
        for name in scene.named_plots:
            if name not in self.kinds:
                raise unknown_name("plot", name, self.kinds)
        for name in scene.log:
            if (zoom := scene.view_of(name)) and zoom.bottom <= 0:
                raise InputError(f"On a log axis, the {name} plot's zoom must stay above 0.")
            if self.kinds[name].build_log is None:
                able = [kind.name for kind in self.kinds.values() if kind.build_log]
                others = f" These have one: {', '.join(able)}." if able else ""
                raise InputError(f"The {name} plot has no log axis.{others}")
        return scene

    def toggled(self, scene: SceneT, name: str) -> SceneT:
        """The scene with one plot added or taken away. The last one stays."""
        names = set(scene.plots) ^ {name}
        return scene.showing([each for each in self.kinds if each in names]) if names else scene

    def plots(self, scene: SceneT, subject: Subject) -> list[Plot]:
        return [self._plot(self.kinds[name], scene, subject) for name in scene.shown]

    def _plot(self, kind: PlotKind[SceneT, Subject], scene: SceneT, subject: Subject) -> Plot:
        build = kind.build_log if kind.build_log and kind.name in scene.log else kind.build
        return replace(build(subject, scene.view_of(kind.name)), name=kind.name, cell=kind.cell)
