"""The kinds of scene that can be saved. Each has a module here, imported when first needed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Generic

from scoreviz.core.errors import unknown_name
from scoreviz.core.framing import Framed
from scoreviz.export.save import Sheet
from scoreviz.plots.registry import Registry, SceneT

KINDS = ("explore", "train", "classes")


@dataclass(frozen=True)
class SceneKind(Generic[SceneT]):
    command: str  # that prints such a scene's findings
    change: Callable[..., SceneT]  # a scene, given it and any options as keywords
    usual: SceneT
    plots: Registry[SceneT, Any]
    options_of: Callable[[SceneT], dict[str, Any]]  # plain values that `read` turns back into it
    sheet: Callable[[SceneT], Sheet]
    vet: Callable[[SceneT], object]  # raises InputError if it cannot be solved; may be slow

    def changed(self, scene: SceneT, options: Mapping[str, object]) -> SceneT:
        return self.plots.vetted(self.change(scene, **options))

    def read(self, options: Mapping[str, object]) -> SceneT:
        return self.changed(self.usual, options)


def kind_named(name: object) -> SceneKind[Framed]:
    if not isinstance(name, str) or name not in KINDS:
        raise unknown_name("kind of scene,", name, KINDS)
    kind: SceneKind[Any] = import_module(f"{__name__}.{name}").KIND
    return kind
