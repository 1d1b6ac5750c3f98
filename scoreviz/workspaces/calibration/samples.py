"""The score files that ship with scoreviz."""

import tomllib
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple


class Sample(NamedTuple):
    title: str
    about: str
    path: Path


@cache
def samples() -> dict[str, Sample]:
    folder = Path(str(files("scoreviz_resources") / "samples"))
    listed = tomllib.loads((folder / "samples.toml").read_text(encoding="utf-8"))
    return {
        name: Sample(each["title"], each["about"], folder / f"{name}.csv")
        for name, each in listed.items()
    }
