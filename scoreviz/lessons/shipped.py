"""Lists the lessons that ship with scoreviz, without importing the lesson reader."""

import tomllib
from importlib.resources import files
from pathlib import Path

_FOLDER = Path(str(files("scoreviz_resources") / "lessons"))
MISTAKES = _FOLDER / "mistakes.toml"


def course_titles() -> dict[Path, str]:
    """Return the title of each lesson by its file, in the order of the course."""
    paths = sorted(_FOLDER.glob("[0-9]*.toml"))
    return {path: tomllib.loads(path.read_text("utf-8"))["title"] for path in paths}


def mistake_titles() -> list[str]:
    """Return the titles of the entries under "Real mistakes"."""
    return [step["title"] for step in tomllib.loads(MISTAKES.read_text("utf-8"))["step"]]
