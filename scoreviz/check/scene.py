"""Everything that the user has chosen in the check."""

from dataclasses import dataclass
from pathlib import Path

from scoreviz.core.framing import Framed


@dataclass(frozen=True)
class Source:
    """A file and how to read it. A role that is None is left to be worked out."""

    path: Path
    opening: int = 0  # opening a file again reads it again
    sheet: str | None = None
    score: str | None = None
    minus: str | None = None
    label: str | None = None
    positive: str | None = None


@dataclass(frozen=True, kw_only=True)
class CheckScene(Framed):
    source: Source | None = None
    selected: str | None = None  # the map to show, if not the advised one
    plots: tuple[str, ...] = ("frequency", "reliability", "classes")
