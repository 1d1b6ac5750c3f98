"""Makes a workspace's scenes from keywords, flags and files."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Generic

from scoreviz.core.documents import located
from scoreviz.core.errors import InputError, quoted
from scoreviz.core.options import Option, declared
from scoreviz.core.scene import BaseScene
from scoreviz.core.workspaces import Workspaces
from scoreviz.plotting.export.figure_spec import FigureSpec
from scoreviz.plotting.export.page import parse_page
from scoreviz.plotting.registry import PlotRegistry, SceneT
from scoreviz.scenes.files import read_scene_file

Choices = dict[str, Mapping[str, str]]  # under each heading, what each name means

_SCENE_FILE = Option(
    "A .scoreviz file, or an exported PNG or SVG, to start from. Other options override it.",
    name="scene",
    takes="str or path-like",
    metavar="FILE",
)


def scene_options(scene_class: type) -> tuple[Option, ...]:
    """Return the options of a command or function that takes a scene: `scene`, and its fields."""
    return (_SCENE_FILE, *declared(scene_class))


@dataclass(frozen=True, kw_only=True)
class SceneKind(Generic[SceneT]):
    """What can be done with one workspace's scenes. It is `KIND` in that one's scene_kind.py."""

    default: SceneT
    plots: PlotRegistry[SceneT, Any]
    solve: Callable[[SceneT], object]  # raises InputError if that cannot be done; may be slow
    figure_spec: Callable[[SceneT], FigureSpec]
    choices: Callable[[], Choices]  # what `scoreviz list` prints

    def changed(self, scene: SceneT, options: Mapping[str, object]) -> SceneT:
        """Return the scene with these options changed, having checked the names of its plots."""
        return self.plots.vetted(scene.changed(**options))

    def read(self, options: Mapping[str, object]) -> SceneT:
        """Return the default scene with these options changed."""
        return self.changed(self.default, options)

    def from_keywords(self, keywords: Mapping[str, object]) -> SceneT:
        """Return the scene that the keywords give. A file named by `scene` must be of this kind."""
        scene: SceneT = _from_keywords(keywords, self, self._only_this_kind)
        return scene

    def _only_this_kind(self, name: object) -> "SceneKind[SceneT]":
        if name != self.default.kind:
            raise InputError(
                f"This scene has the kind {quoted(name)}, but '{self.default.kind}' is needed "
                "here. The window and 'scoreviz export' open every kind."
            )
        return self


def kind_named(name: object, workspaces: Workspaces) -> SceneKind[Any]:
    """Return the kind of scene with this name, or raise InputError."""
    kind: SceneKind[Any] = workspaces.with_scene_files().named(name).module("scene_kind").KIND
    return kind


def any_scene_from(keywords: Mapping[str, object], workspaces: Workspaces) -> BaseScene:
    """Return a scene of the first workspace, unless the keyword `scene` opens another's."""
    first = kind_named(workspaces[0].kind, workspaces)
    scene: BaseScene = _from_keywords(keywords, first, lambda name: kind_named(name, workspaces))
    return scene


def open_scene(path: Path, workspaces: Workspaces) -> BaseScene:
    """Return the scene in a .scoreviz file, or in an exported PNG or SVG."""
    return any_scene_from({"scene": path}, workspaces)


def _from_keywords(
    keywords: Mapping[str, object],
    default_kind: SceneKind[Any],
    find_kind: Callable[[object], SceneKind[Any]],
) -> Any:
    given = dict(keywords)
    if (path := given.pop("scene", None)) is None:
        return default_kind.read(given)
    if not isinstance(path, str | PathLike):
        raise InputError(f"scene must be the path of a file, not {quoted(path)}.")
    with located(str(path)):
        saved = read_scene_file(Path(path))
        kind = find_kind(saved.kind)
        opened = kind.read(saved.with_one_loss(keep_formula=given.get("formula", "") is not None))
        if saved.figure is not None:
            if not isinstance(saved.figure, dict):
                raise InputError("The scene's 'figure' must hold figure options by name.")
            checked = parse_page(saved.figure, len(opened.shown)).options
            opened = replace(opened, saved_figure=json.dumps(checked))
    return kind.changed(opened, given)
