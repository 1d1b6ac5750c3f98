"""Parses a lesson's TOML, and migrates older formats. No other module knows that they existed."""

import tomllib
from typing import Any

from scoreviz.core.documents import check_format, located
from scoreviz.core.errors import InputError

FORMAT = 3
MAX_BYTES = 200_000
DEFAULT_KIND = "explore"  # of a scene that names none

_ADDED_IN_2 = {"show", "reveal", "then", "titles", "plain", "kind"}
_ADDED_IN_2 |= {"value", "task", "tolerance", "mistakes", "hint"}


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
    if int(document["format"]) == 1:
        document = _migrate_format_1(document)
    if int(document["format"]) == 2:
        # Its scenes are migrated as they are read, since saved answers depend on their text.
        document = document | {"format": 3, "scene_format": 2}
    return document


def _migrate_format_1(document: dict[str, Any]) -> dict[str, Any]:
    """Convert format 1, which had fewer keys, required a text, and had no markup."""
    _refuse_newer_keys(document)
    steps = document.get("step")
    for number, step in enumerate(steps if isinstance(steps, list) else (), start=1):
        if isinstance(step, dict):  # the reader reports anything else
            with located(f"step {number}"):
                _refuse_newer_keys(step)
                _refuse_newer_keys(step.get("scene"))
                if "text" not in step:
                    raise InputError("'text' is missing.")
    return document | {"format": 2, "plain": True}


def _refuse_newer_keys(table: object) -> None:
    for key in table if isinstance(table, dict) else ():
        if key in _ADDED_IN_2:
            raise InputError(f"'{key}' needs format = 2.")
