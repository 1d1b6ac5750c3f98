"""Lists the lessons that ship with scoreviz, without importing the lesson reader."""

import tomllib
from functools import cache
from importlib.resources import files
from pathlib import Path

from scoreviz.core.errors import look_up

_FOLDER = Path(str(files("scoreviz_resources") / "lessons"))
MISTAKES = _FOLDER / "mistakes.toml"


def course_titles() -> dict[Path, str]:
    """Return the title of each lesson by its file, in the order of the course."""
    paths = sorted(_FOLDER.glob("[0-9]*.toml"))
    return {path: tomllib.loads(path.read_text("utf-8"))["title"] for path in paths}


@cache
def renamed_answer_keys() -> dict[str, str]:
    """Return the present key of each shipped question, by the key that release 0.1 saved."""
    return tomllib.loads((_FOLDER / "answer-keys.toml").read_text("utf-8"))


def mistake_titles() -> list[str]:
    """Return the titles of the entries under "Real mistakes"."""
    return [step["title"] for step in tomllib.loads(MISTAKES.read_text("utf-8"))["step"]]


def lesson_path(given: Path) -> Path:
    """Return a lesson's file. A shipped one may be given by its number, or as 'mistakes'."""
    if given.suffix or given.is_file():
        return given
    numbered = {str(number): path for number, path in enumerate(course_titles(), start=1)}
    return look_up("lesson", str(given), numbered | {MISTAKES.stem: MISTAKES})
