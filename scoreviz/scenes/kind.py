"""The kinds of scene that can be saved. Each has a module here, imported when first needed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic

from scoreviz.core.framing import BaseScene
from scoreviz.plotting.export.figure_spec import FigureSpec
from scoreviz.plotting.registry import PlotRegistry, SceneT


@dataclass(frozen=True)
class SceneKind(Generic[SceneT]):
    command: str  # that prints such a scene's findings
    change: Callable[..., SceneT]  # a scene, given it and any options as keywords
    usual: SceneT
    plots: PlotRegistry[SceneT, Any]
    options_of: Callable[[SceneT], dict[str, Any]]  # plain values that `read` turns back into it
    figure_spec: Callable[[SceneT], FigureSpec]
    vet: Callable[[SceneT], object]  # raises InputError if it cannot be solved; may be slow

    def changed(self, scene: SceneT, options: Mapping[str, object]) -> SceneT:
        return self.plots.vetted(self.change(scene, **options))

    def read(self, options: Mapping[str, object]) -> SceneT:
        return self.changed(self.usual, options)


def kind_named(name: object) -> SceneKind[BaseScene]:
    from scoreviz.app.workspaces import WORKSPACES

    kind: SceneKind[Any] = WORKSPACES.with_scene_files().named(name).module("figure").KIND
    return kind
