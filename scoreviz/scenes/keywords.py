"""From keywords to a scene."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TypedDict

from scoreviz.core.errors import InputError, quoted
from scoreviz.core.framing import BaseScene
from scoreviz.core.numbers import Number
from scoreviz.model.scene import Scene
from scoreviz.plotting.registry import SceneT
from scoreviz.scenes.files import open_scene
from scoreviz.scenes.kind import kind_named

_PLURALS = {"plot": "plots", "outlier": "outliers"}


class Options(TypedDict, total=False):
    """The keywords that describe a scene. `explain` documents each."""

    scene: str | PathLike[str]
    eta: Number
    loss: str
    formula: str | None
    negative: str | None
    set: Mapping[str, Number] | None
    labels: str | Sequence[int] | None
    link: str
    compare: str | Sequence[str] | None
    weight: Number
    threshold: Number
    precision: str | None
    probe: Number | None
    terms: bool
    plot: str | Sequence[str]
    plots: Sequence[str]
    zoom: Mapping[str, Sequence[Number]]
    log: str | Sequence[str]


def as_fields(options: Mapping[str, object]) -> dict[str, object]:
    """A flag that is repeated has a singular name, and the scene's field a plural one."""
    return {_PLURALS.get(key, key): value for key, value in options.items()}


def any_scene_from(options: Mapping[str, object], kind: str = Scene.kind) -> BaseScene:
    """A scene of this kind, unless the keyword `scene` opens one of another."""
    given = as_fields(options)
    if (path := given.pop("scene", None)) is None:
        return kind_named(kind).read(given)
    if not isinstance(path, str | PathLike):
        raise InputError(f"scene must be the path of a file, not {quoted(path)}.")
    opened = open_scene(Path(path), typed=given.get("formula", "") is not None)
    return kind_named(opened.kind).changed(opened, given)


def scene_from(options: Mapping[str, object], wanted: type[SceneT]) -> SceneT:
    scene = any_scene_from(options, wanted.kind)
    if not isinstance(scene, wanted):
        command = kind_named(scene.kind).command
        raise InputError(f"{options['scene']} is a scene for 'scoreviz {command}'.")
    return scene
