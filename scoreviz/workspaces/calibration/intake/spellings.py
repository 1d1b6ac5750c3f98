"""Labels of any number of classes, and the lists of names that options take."""

import csv
import io
import re
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoreviz.core.errors import InputError, quoted
from scoreviz.workspaces.calibration.intake.labels import class_of
from scoreviz.workspaces.calibration.reading.names import plain_name

MOST_CLASSES = 50_000


class Labels(NamedTuple):
    spellings: list[str]  # distinct, as they were written
    codes: NDArray[np.intp]  # each row's place in `spellings`

    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes, minlength=len(self.spellings))

    def rows_with(self, classes: Collection[str | None]) -> NDArray[np.bool_]:
        """The rows whose label, as `class_named` spells it, is one of these."""
        return np.array([class_named(each) in classes for each in self.spellings], bool)[self.codes]

    @property
    def classes(self) -> list[str]:
        return in_order({name for each in self.spellings if (name := class_named(each))})


def class_named(label: object) -> str | None:
    """As `class_of`, but among several classes None and a dash are missing labels."""
    name = class_of(label)
    return None if name in ("none", "-") else name


def whole_number(label: str) -> int | None:
    name = class_of(label) or ""
    return int(name) if re.fullmatch(r"-?[0-9]{1,18}", name) else None


def in_order(names: Collection[str]) -> list[str]:
    """Sorted as scikit-learn sorts classes: numbers by value, and words by their letters."""
    try:
        return sorted(names, key=float)
    except ValueError:
        return sorted(names)


def finder(names: Sequence[str]) -> Callable[[str], int | None]:
    """Gives the place of the one name that a label spells, as nearly as any does."""
    spellers: tuple[Callable[[str], str], ...] = (
        str.strip,
        lambda name: class_of(name) or name.strip().casefold(),
        lambda name: "" if whole_number(name) is not None else plain_name(name).replace("_", ""),
    )
    places: list[dict[str, int | None]] = [{} for _ in spellers]
    for known, spell in zip(places, spellers, strict=True):
        for place, name in enumerate(names):
            if spelling := spell(name):
                known[spelling] = None if spelling in known else place

    def find(label: str) -> int | None:
        found = (known.get(spell(label)) for known, spell in zip(places, spellers, strict=True))
        return next((place for place in found if place is not None), None)

    return find


def split_names(text: str) -> list[str]:
    """Names with commas between them. One that holds a comma is in double quotes."""
    try:
        return [name.strip() for name in next(csv.reader([text], skipinitialspace=True), [])]
    except csv.Error:
        raise InputError(f"{quoted(text)} is not a list of names with commas between.") from None


def joined_names(names: Sequence[str]) -> str:
    """The inverse of `split_names`."""
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(names)
    return line.getvalue()


def listed(names: Sequence[str], most: int = 8) -> str:
    """For a message, which many names would swamp."""
    shown = [*map(quoted, names[:most])]
    if len(names) > most:
        shown[-2:] = [f"{len(names) - most + 2:,} more"]
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))
