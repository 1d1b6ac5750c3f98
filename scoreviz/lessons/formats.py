"""Parses a lesson's TOML, and migrates older formats. No other module knows that they existed."""

import tomllib
from typing import Any

from scoreviz.core.documents import check_format
from scoreviz.core.errors import InputError

FORMAT = 3
MAX_BYTES = 200_000
DEFAULT_KIND = "explore"  # of a scene that names none


def parse_document(content: bytes) -> dict[str, Any]:
    """Return the tables of a lesson file, in the newest format."""
    try:  # decimals stay text, so that 0.1 is read exactly
        document = tomllib.loads(content.decode("utf-8-sig"), parse_float=str)
    except UnicodeError:
        raise InputError("A lesson must be saved as UTF-8 text.") from None
    except (ValueError, RecursionError) as error:
        escape = "\\" in str(error) or "hex value" in str(error)
        advice = " Put text with LaTeX in single quotes." if escape else ""
        raise InputError(f"This is not valid TOML. {error}.{advice}") from None
    check_format(document.get("format"), "lesson", FORMAT)
    if int(document["format"]) == 1:  # its text had no markup
        document = {"plain": True} | document | {"format": 2}
    if int(document["format"]) == 2:
        # Its scenes are migrated as they are read, since saved answers depend on their text.
        document = document | {"format": 3, "scene_format": 2}
    return document
