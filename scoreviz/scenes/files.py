"""Scene files. The newest format is written, and an older one is migrated as it is read."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from scoreviz.core.documents import check_format, check_size, parse_json
from scoreviz.core.errors import InputError
from scoreviz.core.scene import BaseScene
from scoreviz.model.scene import FORMULA_OPTIONS
from scoreviz.model.specs import parse_loss
from scoreviz.scenes.migration import with_roles_written

NEWEST_FORMAT = 3
SCENE_SUFFIXES = (".scoreviz", ".png", ".svg")
_LARGEST_SCENE, _LARGEST_PICTURE = 64_000, 100_000_000  # bytes

Document = dict[str, Any]


class SavedScene(NamedTuple):
    """The content of a scene file, in the newest format. Its options are not yet validated."""

    kind: object
    options: Document
    figure: object = None  # the options of the figure that it was exported with

    def with_one_loss(self, keep_formula: bool = True) -> Document:
        """Return the options with the formula or the loss, since a file may hold both."""
        options = dict(self.options)
        if not keep_formula:
            for each in FORMULA_OPTIONS:
                options.pop(each.name, None)
        elif options.get("formula") is not None and "loss" in options:
            parse_loss(options.pop("loss"))
        return options


def scene_json(scene: BaseScene) -> str:
    """Return the content of the scene's file."""
    document = {"format": NEWEST_FORMAT, "kind": scene.kind} | scene.options()
    if scene.figure_options:
        document["figure"] = scene.figure_options
    return json.dumps(document, indent=2) + "\n"


def parse_scene_file(content: bytes | str) -> SavedScene:
    """Parse a scene file of any format, or raise InputError."""
    if len(content) > _LARGEST_SCENE:
        raise InputError(f"The scene is larger than {_LARGEST_SCENE // 1000} kB.")
    # Numbers stay text, so that 0.1 is read exactly.
    document = parse_json(content, "scene", parse_float=str, parse_int=str, parse_constant=str)
    number = document.pop("format", None) if isinstance(document, dict) else None
    check_format(number, "scene", NEWEST_FORMAT)
    if int(str(number)) == 1:  # it held only the explorer's scenes
        document.setdefault("kind", "explore")
    if (kind := document.pop("kind", None)) is None:
        raise InputError(f"A scene of format {number} needs a 'kind', such as 'explore'.")
    figure = document.pop("figure", None)
    return SavedScene(kind, migrated(document, int(str(number))), figure)


def migrated(options: Document, scene_format: int) -> Document:
    """Return the options of a scene of this format as the newest format has them."""
    return with_roles_written(options) if scene_format < 3 else options


def read_scene_file(path: Path) -> SavedScene:
    """Read a .scoreviz file, or the scene in the metadata of an exported PNG or SVG."""
    reader = {".png": _png_description, ".svg": _svg_description}.get(path.suffix.lower())
    check_size(path, _LARGEST_PICTURE if reader else _LARGEST_SCENE)
    if reader is None:
        return parse_scene_file(path.read_bytes())
    description = reader(path)
    if '"format"' not in description:
        raise InputError("This picture carries no scene. Only one exported by scoreviz does.")
    return parse_scene_file(description)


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
