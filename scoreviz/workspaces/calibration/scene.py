"""Everything that the user has chosen in the check."""

from dataclasses import dataclass
from pathlib import Path

from scoreviz.core.options import option
from scoreviz.core.scene import BaseScene
from scoreviz.core.shell import shell_text
from scoreviz.model.scene import parse_threshold

NO_COLUMN = "none"  # as `weights` or `predicted`: use none, whatever the file holds
OPTIONS = {  # the command line's option for each role of a Source
    "sheet": "sheet",
    "separator": "separator",
    "score": "score",
    "label": "label",
    "label_file": "label-file",
    "classes": "classes",
    "positive": "positive",
    "skip_labels": "skip-label",
    "weights": "row-weights",
    "predicted": "predicted",
    "using": "using",
}


@dataclass(frozen=True)
class Source:
    """A file and how to read it. A role that is None is left to be worked out."""

    path: Path
    opening: int = 0  # opening a file again reads it again
    sheet: str | None = None
    separator: str | None = None  # a character, or its name in SEPARATORS
    score: str | None = None  # a column; or, for a score a class, a pattern or a list of them
    minus: str | None = None
    label: str | None = None  # a column of `label_file`, if there is one
    label_file: Path | None = None
    classes: str | None = None  # the label of each column of scores, with commas between
    positive: str | None = None
    skip_labels: tuple[str, ...] = ()
    weights: str | None = None
    predicted: str | None = None  # the predicted class, if the score is the confidence in it
    using: str | None = None  # the map in use, as a link is typed
    origin: str = ""  # where the scores came from, if scoreviz itself wrote the file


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


def check_command_for(source: Source, selected: str | None, threshold: float | None = None) -> str:
    """Return the `scoreviz check` command that repeats a check."""
    roles = {role: getattr(source, role) for role in OPTIONS}
    if source.score and source.minus:
        roles["score"] = f"{source.score}-{source.minus}"
    if source.label_file:
        roles["label_file"] = source.label_file.absolute()
    skipped = [("skip-label", label) for label in roles.pop("skip_labels")]
    options = [*((OPTIONS[role], value) for role, value in roles.items()), *skipped]
    options += [("map", selected), ("threshold", threshold)]
    given = [f"--{key}={value}" for key, value in options if value]
    return f"scoreviz {shell_text(['check', str(source.path.absolute()), *given])}"
