"""Everything that the user has chosen in the check, and the samples to choose from."""

import csv
import io
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from scoreviz.core.arguments import shell_text
from scoreviz.core.errors import InputError, quoted
from scoreviz.core.options import declared, listed, option, pairs
from scoreviz.core.scene import BaseScene
from scoreviz.model.link_choice import is_link_formula
from scoreviz.model.scene import parse_threshold

NO_COLUMN = "none"  # as `weights` or `predicted`: use none, whatever the file holds


def _role(metavar: str, help: str, **details: Any) -> Any:
    return option(None, str, help, metavar=metavar, **details)


def _one_text(names: Any) -> str:
    return joined_names(names) if len(listed(names)) > 1 else str(listed(names)[0])


@dataclass(frozen=True)
class Source:
    """A file and how to read it. A role that is None is left to be worked out."""

    path: Path
    opening: int = 0  # opening a file again reads it again
    sheet: str | None = _role("NAME", "The sheet of a workbook.")
    separator: str | None = _role("C", "The character between cells, or tab or space.")
    score: str | None = option(
        None,
        _one_text,
        "A column's name or number, or A-B for a pair of logits. For a score for each class, "
        "A,B,C or 'logit_*'.",
        metavar="COL",
        repeated=True,
    )
    label: str | None = _role("COL", "The column of true labels.")
    label_file: Path | None = option(None, Path, "A second file, with the labels.", metavar="FILE")
    classes: str | None = _role("A,B,C", "The label that each column of scores is for.")
    positive: str | None = _role("VALUE", "The positive class; of several, against the rest.")
    skip_labels: tuple[str, ...] = option(
        (), tuple, "A label whose rows to skip.", metavar="VALUE", flag="skip-label", repeated=True
    )
    weights: str | None = _role(
        "COL", "The rows' weights, or none. The default is sample_weight.", flag="row-weights"
    )
    predicted: str | None = _role("COL", "The predicted class, if the score is its confidence.")
    using: str | None = _role("LINK", "The map in use, or none if the scores only rank.")
    minus: str | None = None  # a column to subtract from the score, as a lesson may name it
    origin: str = ""  # where the scores came from, if scoreviz itself wrote the file


SOURCE_OPTIONS = {each.name: each for each in declared(Source)}


@dataclass(frozen=True, kw_only=True)
class CheckScene(BaseScene):
    kind = "check"

    source: Source | None = option(None, lambda given: Source(**given), "What to check.", flag="")
    selected: str | None = None  # the map to show, if not the advised one
    threshold: float | None = None  # the probability at which decisions are made
    plots: tuple[str, ...] = ("reliability", "frequency", "decisions")

    @property
    def cut(self) -> float:
        """The threshold, which is ½ unless one is chosen."""
        return self.threshold or 0.5


def threshold_of(typed: object) -> float | None:
    return None if typed is None else float(parse_threshold(typed))


def with_settings(using: str | None, settings: object, misuse: str) -> str | None:
    """Return the map in use with its parameters set. `misuse` is the error if it is not typed."""
    if not settings:
        return using
    if using is None or not is_link_formula(using):
        raise InputError(misuse)
    values = pairs(settings, "Give a parameter its value as in a=2.")
    return "; ".join([using, *(f"{name}={value}" for name, value in values.items())])


def check_command_for(source: Source, selected: str | None, threshold: float | None = None) -> str:
    """Return the `scoreviz check` command that repeats a check."""
    options: list[tuple[str, object]] = [
        (each.flag_name, value.absolute() if isinstance(value, Path) else value)
        for name, each in SOURCE_OPTIONS.items()
        for value in listed(getattr(source, name))
    ]
    options += [("map", selected), ("threshold", threshold)]
    given = [f"--{key}={value}" for key, value in options if value]
    return f"scoreviz {shell_text(['check', str(source.path.absolute()), *given])}"


def split_names(text: str) -> list[str]:
    """Split names that have commas between them. One that holds a comma is in double quotes."""
    try:
        return [name.strip() for name in next(csv.reader([text], skipinitialspace=True), [])]
    except csv.Error:
        raise InputError(f"{quoted(text)} is not a list of names with commas between.") from None


def joined_names(names: Sequence[str]) -> str:
    """Join names so that `split_names` gives them back."""
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(names)
    return line.getvalue()


class Sample(NamedTuple):
    title: str
    about: str
    path: Path


@cache
def samples() -> dict[str, Sample]:
    """Return the score files that ship with scoreviz, by name."""
    folder = Path(str(files("scoreviz_resources") / "samples"))
    index = tomllib.loads((folder / "samples.toml").read_text(encoding="utf-8"))
    return {
        name: Sample(each["title"], each["about"], folder / f"{name}.csv")
        for name, each in index.items()
    }
