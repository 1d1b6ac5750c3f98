"""A workspace's plots. Each is registered once, and nothing else switches on its name."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from scoreviz.core.errors import unknown_name
from scoreviz.core.framing import Framed
from scoreviz.core.view import View
from scoreviz.plots.marks import Plot

SceneT = TypeVar("SceneT", bound=Framed)
Subject = TypeVar("Subject")  # what the plots are of: an analysis, or a verdict


@dataclass(frozen=True)
class Drag(Generic[SceneT]):
    """What the mouse and the arrow keys do to the scene, on one plot."""

    purpose: str  # completes "Drag to …"
    to_point: Callable[[SceneT, float, float, View], SceneT]
    by_steps: Callable[[SceneT, int, View], SceneT]


@dataclass(frozen=True)
class PlotKind(Generic[SceneT, Subject]):
    name: str
    title: str  # in menus and lists
    build: Callable[[Subject, View | None], Plot]  # given the user's zoom, if there is one
    drag: Drag[SceneT] | None = None  # without one, a drag pans


class Registry(Generic[SceneT, Subject]):
    def __init__(self, *kinds: PlotKind[SceneT, Subject]) -> None:
        self.kinds = {kind.name: kind for kind in kinds}
        self.titles = {kind.name: kind.title for kind in kinds}

    def vetted(self, scene: SceneT) -> SceneT:
        """The scene, unless it names a plot that does not exist."""
        for name in scene.named_plots:
            if name not in self.kinds:
                raise unknown_name("plot", name, self.kinds)
        return scene

    def plots(self, scene: SceneT, subject: Subject) -> list[Plot]:
        return [
            replace(self.kinds[name].build(subject, scene.view_of(name)), name=name)
            for name in scene.shown
        ]
