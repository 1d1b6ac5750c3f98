"""The lessons that ship with scoreviz, as far as a menu needs to know them."""

import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Any

FOLDER = Path(str(files("scoreviz_resources") / "lessons"))
MISTAKES = "mistakes.toml"


def _document(name: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / name).read_text(encoding="utf-8"))


def course() -> dict[str, str]:
    """Each lesson's title by the name of its file, in the order in which they are taken."""
    names = sorted(path.name for path in FOLDER.glob("[0-9]*.toml"))
    return {name: _document(name)["title"] for name in names}


def mistake_titles() -> list[str]:
    return [step["title"] for step in _document(MISTAKES)["step"]]
