"""Labels: which spellings are one class, which are missing, and which class is positive."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoreviz.core.errors import InputError, NeedsChoice, quoted, quoted_list
from scoreviz.model.calibration.dataset import Indices

MOST_CLASSES = 50_000
NO_CLASS = -1

_MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "\\n", "?", "."}
_POSITIVE = {"1", "true", "t", "yes", "y", "positive", "pos", "+", "wahr", "vrai", "ja", "oui"}
_NEGATIVE = {"0", "-1", "false", "f", "no", "n", "negative", "neg", "-"}
_NEGATIVE |= {"falsch", "faux", "nein", "non"}
_WHOLE = re.compile(r"\+?(-?\d+)(?:[.,]0*)?(?:e\+?0+)?")
_FEW_SPELLINGS = 4  # up to which comparing with each is quicker than a hash table


def class_of(label: object) -> str | None:
    """Return one spelling for ' Yes' and 'YES', or for '+1' and '1.0'; None for a missing label."""
    text = "" if label is None else unicodedata.normalize("NFC", str(label))
    text = text.strip().strip("\"'").casefold().replace("−", "-")
    if whole := _WHOLE.fullmatch(text):
        return "0" if whole[1] == "-0" else whole[1]
    return None if text in _MISSING else text


def classes_of(labels: Iterable[object], skip: Iterable[str] = ()) -> list[str]:
    """Return the distinct classes in order, without those to `skip`."""
    return in_order({name for name in map(class_of, labels) if name} - set(map(class_of, skip)))


def whole_number(label: str) -> int | None:
    name = class_of(label) or ""
    return int(name) if re.fullmatch(r"-?[0-9]{1,18}", name) else None


def are_whole_numbers(labels: Iterable[str]) -> bool:
    return all(whole_number(label) is not None for label in labels)


def in_order(names: Collection[str]) -> list[str]:
    """Sort classes as scikit-learn does: numbers by value, and words by their letters."""
    try:
        return sorted(names, key=float)
    except ValueError:
        return sorted(names)


def usual_sign(label: str) -> int:
    """Return +1 for a usual name of the positive class, -1 for the negative class, or else 0."""
    return (class_of(label) in _POSITIVE) - (class_of(label) in _NEGATIVE)


def have_usual_names(classes: Iterable[str]) -> bool:
    """Return whether these are two classes whose names tell which is positive, as yes and no."""
    return sorted(map(usual_sign, classes)) == [-1, 1]


def positive_class(classes: Sequence[str], wanted: object) -> str | None:
    """Return the `wanted` or else the usual positive class, or None if no row has that class."""
    if wanted is not None:
        if (place := finder(classes)(str(wanted))) is None:
            problem = f"The labels are {quoted_list(classes)}, so none is {quoted(str(wanted))}."
            raise NeedsChoice(problem, positive=classes)
        return classes[place]
    if len(classes) > 1 and not have_usual_names(classes):
        problem = f"The labels are {quoted_list(classes)}. Say which is the positive class."
        raise NeedsChoice(problem, positive=classes)
    return next((name for name in classes if usual_sign(name) > 0), None)


def finder(names: Sequence[str]) -> Callable[[str], int | None]:
    """Return a function that gives the place of the one name that a label spells most nearly."""
    spellers: tuple[Callable[[str], str], ...] = (
        str.strip,
        lambda name: class_of(name) or name.strip().casefold(),
        lambda name: re.sub(r"[\W_]+", "", name.casefold()) if re.search(r"[^\W\d]", name) else "",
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


class Labels(NamedTuple):
    """A column of labels, stored as its distinct spellings and each row's place among them."""

    spellings: list[str]
    codes: Indices

    def lookup(self, place_of: Callable[[str], int | None]) -> Indices:
        """Return `place_of(spelling)` for each row in a small type, with NO_CLASS for None."""
        places = [NO_CLASS if (k := place_of(each)) is None else k for each in self.spellings]
        return np.array(places, np.min_scalar_type(-max([0, *places]) - 1))[self.codes]

    def places(self, classes: Sequence[str]) -> Indices:
        """Return the place of each row's class among `classes`, or NO_CLASS."""
        find = finder(classes)
        return self.lookup(lambda label: find(class_of(label) or ""))


def is_plain(cells: pl.Series) -> bool:
    """Return whether a column's cells can be written as text, and so could be labels."""
    return not cells.dtype.is_nested() and cells.dtype not in (pl.Object, pl.Binary, pl.Duration)


def encode(cells: pl.Series, name: str) -> Labels:
    """Encode a column of any plain type. `name` is what a message calls it."""
    if not is_plain(cells):
        raise InputError(f"{name} holds neither plain numbers nor text.")
    distinct = cells.unique(maintain_order=True)
    if len(distinct) > MOST_CLASSES:
        raise InputError(f"{name} has too many different values to hold classes.")
    if len(distinct) <= _FEW_SPELLINGS:
        codes = np.zeros(len(cells), np.uint16)
        for code in range(1, len(distinct)):
            codes += cells.eq_missing(distinct[code : code + 1]).to_numpy() * np.uint16(code)
    else:
        places = pl.int_range(len(distinct), dtype=pl.UInt16, eager=True)
        codes = cells.replace_strict(distinct, places).to_numpy()
    return Labels(distinct.cast(pl.String).fill_null("").to_list(), codes)


def concatenated(parts: Sequence[Labels]) -> Labels:
    """Join the labels of a table's pieces."""
    spellings = list(dict.fromkeys(each for part in parts for each in part.spellings))
    if len(spellings) > MOST_CLASSES:
        raise InputError("The label has too many different values to hold classes.")
    places = {each: place for place, each in enumerate(spellings)}
    return Labels(spellings, np.concatenate([part.lookup(places.get) for part in parts]))


def first_not_one_hot(marks: NDArray[Any]) -> int | None:
    """Return the first row that is neither one 1 among zeros nor all zeros."""
    ones = (marks == 1).sum(axis=1)
    wrong = (ones > 1) | (ones + (marks == 0).sum(axis=1) < marks.shape[1])
    return int(wrong.argmax()) if wrong.any() else None


def from_one_hot(marks: NDArray[Any], classes: Sequence[str]) -> Labels:
    """Return the labels that one-hot rows stand for. A row of zeros has none."""
    ones = marks == 1
    return Labels([*classes, ""], np.where(ones.any(axis=1), ones.argmax(axis=1), len(classes)))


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
