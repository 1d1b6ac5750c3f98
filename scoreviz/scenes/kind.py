"""Makes a workspace's scenes from keywords, flags and files."""

import argparse
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Generic

from scoreviz.core.arguments import add_json_option, add_options
from scoreviz.core.documents import located
from scoreviz.core.errors import InputError, look_up, quoted
from scoreviz.core.options import Option, declared
from scoreviz.core.scene import BaseScene
from scoreviz.core.workspaces import Workspaces
from scoreviz.plotting.export.figure_spec import FigureSpec
from scoreviz.plotting.export.page import FIGURE_OPTIONS, parse_page
from scoreviz.plotting.registry import PlotRegistry, SceneT
from scoreviz.scenes.files import read_scene_file

Choices = dict[str, Mapping[str, str]]  # under each heading, what each name means

_COMMANDS = {"explore": "explain", "train": "train", "classes": "classes"}  # by a file's kind
_SCENE_FILE = Option(
    "A .scoreviz file, or an exported PNG or SVG, to start from. Other options override it.",
    name="scene",
    takes="str or path-like",
    metavar="FILE",
)


def scene_options(scene_class: type) -> tuple[Option, ...]:
    """Return the options of a command or function that takes a scene: `scene`, and its fields."""
    return (_SCENE_FILE, *declared(scene_class))


def add_scene_and_figure(parser: argparse.ArgumentParser, options: Iterable[Option]) -> None:
    """Add the flags of a command that prints a scene's result, and can save its figure."""
    purpose = "save the plots, as 'export' does"
    parser.add_argument("--figure", metavar="OUT", type=Path, default=None, help=purpose)
    add_json_option(parser)
    add_options(parser, "the scene", options)
    add_options(parser, "the figure", FIGURE_OPTIONS)


@dataclass(frozen=True, kw_only=True)
class SceneKind(Generic[SceneT]):
    """What can be done with one workspace's scenes. It is `KIND` in that one's scene_kind.py."""

    default: SceneT
    plots: PlotRegistry[SceneT, Any]
    solve: Callable[[SceneT], Any]  # raises InputError if that cannot be done; may be slow
    figure_spec: Callable[[SceneT], FigureSpec]
    choices: Callable[[], Choices]  # what `scoreviz list` prints

    def changed(self, scene: SceneT, options: Mapping[str, object]) -> SceneT:
        """Return the scene with these options changed, having checked the names of its plots."""
        return self.plots.vetted(scene.changed(**options))

    def read(self, options: Mapping[str, object]) -> SceneT:
        """Return the default scene with these options changed."""
        return self.changed(self.default, options)

    def from_keywords(
        self, keywords: Mapping[str, object], others: Workspaces | None = None
    ) -> SceneT:
        """Return the scene that the keywords give.

        A file named by `scene` must be of this kind, or of one of the workspaces in `others`.
        """
        given = dict(keywords)
        if (path := given.pop("scene", None)) is None:
            return self.read(given)
        if not isinstance(path, str | PathLike):
            raise InputError(f"scene must be the path of a file, not {quoted(path)}.")
        with located(str(path)):
            saved = read_scene_file(Path(path))
            kind = kind_named(saved.kind, others) if others else self
            if saved.kind != kind.default.kind:
                command = look_up("kind of scene,", saved.kind, _COMMANDS)
                raise InputError(f"This is a scene for 'scoreviz {command}'.")
            keep_formula = given.get("formula", "") is not None
            opened = kind.read(saved.with_one_loss(keep_formula))
            if saved.figure is not None:
                if not isinstance(saved.figure, dict):
                    raise InputError("The scene's 'figure' must hold figure options by name.")
                checked = parse_page(saved.figure, len(opened.shown)).options
                opened = replace(opened, saved_figure=json.dumps(checked))
        return kind.changed(opened, given)


def kind_named(name: object, workspaces: Workspaces) -> SceneKind[Any]:
    """Return the kind of scene with this name, or raise InputError."""
    kind: SceneKind[Any] = workspaces.with_scene_files().named(name).module("scene_kind").KIND
    return kind


def any_scene_from(keywords: Mapping[str, object], workspaces: Workspaces) -> BaseScene:
    """Return a scene of the first workspace, unless the keyword `scene` opens another's."""
    first: SceneKind[BaseScene] = kind_named(workspaces[0].kind, workspaces)
    return first.from_keywords(keywords, workspaces)
