"""A scene as JSON, the content of a .scoreviz file."""

import json
from pathlib import Path
from typing import Any

from scoreviz.core.documents import check_format, check_size, located, parse_json
from scoreviz.core.errors import InputError
from scoreviz.core.framing import BaseScene
from scoreviz.core.numbers import exact_text
from scoreviz.model.loss_choice import TYPED_OPTIONS, Formula, as_option
from scoreviz.model.scene import Scene
from scoreviz.model.specs import parse_loss
from scoreviz.scenes.kind import kind_named
from scoreviz.workspaces.explore.plots.registry import PLOTS

NEWEST_FORMAT = 2
LARGEST = 64_000  # bytes
_EXPLORE = Scene.kind  # the only kind of scene in format 1


def options_of(scene: Scene) -> dict[str, Any]:
    """Plain values that `Scene().changed` turns back into this scene."""
    return {
        "eta": exact_text(scene.eta),
        **_loss_options(scene),
        "link": str(scene.link),
        "compare": [str(choice) for choice in scene.compare],
        "weight": exact_text(scene.weight),
        "threshold": exact_text(scene.threshold),
        **({"precision": str(scene.precision)} if scene.precision else {}),
        "probe": scene.probe,
        "terms": scene.terms,
        **scene.framing_options(),
    }


def _loss_options(scene: Scene) -> dict[str, object]:
    # `set` and `labels` would reach the compared formulas too.
    if isinstance(scene.loss, Formula) and len(scene.typed) > 1:
        return {"formula": str(scene.loss)}
    return as_option(scene.loss)


def scene_json(scene: BaseScene) -> str:
    """Return the content of the scene's file, in the newest format."""
    options = kind_named(scene.kind).options_of(scene)
    return json.dumps({"format": NEWEST_FORMAT, "kind": scene.kind} | options, indent=2) + "\n"


def _explorer_scene(options: dict[str, Any], typed: bool) -> Scene:
    formula = {key: options.pop(key) for key in ("formula", *TYPED_OPTIONS) if key in options}
    if typed and formula.get("formula") is not None and "loss" in options:
        parse_loss(options.pop("loss"))
    return PLOTS.vetted(Scene().changed(**options, **(formula if typed else {})))


def parse_scene(content: bytes | str, *, typed: bool = True) -> BaseScene:
    """A file may name a loss beside its formula. That loss counts only without `typed`."""
    if len(content) > LARGEST:
        raise InputError(f"The scene is larger than {LARGEST // 1000} kB.")
    # Numbers stay text, so that 0.1 is read exactly.
    options = parse_json(content, "scene", parse_float=str, parse_int=str, parse_constant=str)
    number = options.pop("format", None) if isinstance(options, dict) else None
    check_format(number, "scene", NEWEST_FORMAT)
    kind = _EXPLORE if int(str(number)) == 1 else options.pop("kind", None)
    if kind is None:
        raise InputError(f"A scene of format {number} needs a 'kind', such as '{_EXPLORE}'.")
    return _explorer_scene(options, typed) if kind == _EXPLORE else kind_named(kind).read(options)


SCENE_SUFFIXES = (".scoreviz", ".png", ".svg")
_LARGEST_PICTURE = 100_000_000


def open_scene(path: Path, *, typed: bool = True) -> BaseScene:
    """See `parse_scene` for `typed`."""
    with located(str(path)):
        reader = {".png": _png_description, ".svg": _svg_description}.get(path.suffix.lower())
        check_size(path, _LARGEST_PICTURE if reader else LARGEST)
        if reader is None:
            return parse_scene(path.read_bytes(), typed=typed)
        description = reader(path)
        if '"format"' not in description:
            raise InputError("This picture carries no scene. Only one exported by scoreviz does.")
        return parse_scene(description, typed=typed)


def _png_description(path: Path) -> str:
    from PIL.PngImagePlugin import PngImageFile

    try:
        with path.open("rb") as stream:
            return str(PngImageFile(stream).info.get("Description", ""))
    except (SyntaxError, ValueError):  # how Pillow reports a bad header or chunk
        raise InputError("The PNG is damaged.") from None


def _svg_description(path: Path) -> str:
    from xml.etree import ElementTree

    try:
        with path.open("rb") as stream:
            for _, element in ElementTree.iterparse(stream):
                if element.tag == "{http://purl.org/dc/elements/1.1/}description":
                    return element.text or ""
                element.clear()
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"The SVG is damaged ({error}).") from None
    return ""
