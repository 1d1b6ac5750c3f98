"""Reads a scene from its own file, or from an exported PNG or SVG."""

from pathlib import Path

from scoreviz.core.documents import check_size, located
from scoreviz.core.errors import InputError
from scoreviz.core.framing import Framed
from scoreviz.export.scene_file import LARGEST, parse_scene

SCENE_SUFFIXES = (".scoreviz", ".png", ".svg")
_LARGEST_PICTURE = 100_000_000


def open_scene(path: Path, *, typed: bool = True) -> Framed:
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
