"""Labels: which spellings are one class, which class is positive, and which column is whose."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from scoreviz.core.errors import InputError, NeedsChoice, quoted, quoted_list
from scoreviz.model.calibration.dataset import Dataset, Indices, Scores
from scoreviz.model.functions import Floats
from scoreviz.tables.table import NOT_PLAIN
from scoreviz.workspaces.calibration.scene import joined_names

MOST_CLASSES = 50_000
NO_CLASS = -1
FEWEST_ROWS = 20  # with fewer, any pattern in the scores or labels may be chance

_MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "\\n", "?", "."}
_POSITIVE = {"1", "true", "t", "yes", "y", "positive", "pos", "+", "wahr", "vrai", "ja", "oui"}
_NEGATIVE = {"0", "-1", "false", "f", "no", "n", "negative", "neg", "-"}
_NEGATIVE |= {"falsch", "faux", "nein", "non"}
_WHOLE = re.compile(r"\+?(-?\d+)(?:[.,]0*)?(?:e\+?0+)?")
_FEW_SPELLINGS = 4  # up to which comparing with each is quicker than a hash table
_IGNORED = "-100"  # PyTorch's label for a row that has none
_SAMPLE_CELLS = 2_000_000
_SAMPLE_ROWS = 20_000
_MOST_TO_REORDER = 1000  # classes; the work grows with their cube
_STANDARD_ERRORS = 4  # by which another order must fit better
_SAY_WHICH = "Say which label each column is for, in the columns' order."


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


class Inputs(NamedTuple):
    """Every row as it was given, with NaN for a missing number, and the user's choices."""

    scores: Scores
    labels: Labels
    place: Callable[[str, int], str]  # names a row of 'scores', 'labels' or 'sample_weight'
    heads: Sequence[str] = ()  # the class of each column of scores, as its name gives it
    classes: Sequence[str] | None = None  # the same, as the user gives it
    positive: object = None
    predicted: Labels | None = None
    weights: Floats | None = None
    skip_labels: Sequence[str] = ()
    from_python: bool = False  # so that columns may be in the order of `predict_proba`


def is_plain(cells: pl.Series) -> bool:
    """Return whether a column's cells can be written as text, and so could be labels."""
    return not cells.dtype.is_nested() and cells.dtype not in (pl.Object, pl.Binary, pl.Duration)


def encode(cells: pl.Series, name: str) -> Labels:
    """Encode a column of any plain type. `name` is what a message calls it."""
    if not is_plain(cells):
        raise InputError(f"{name} {NOT_PLAIN}")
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


def from_one_hot(
    marks: NDArray[Any], classes: Sequence[str], place_of: Callable[[int], str]
) -> Labels:
    """Return the labels that one-hot rows stand for. A row of zeros has none.

    `place_of` names a row in the error that is raised if it is not one-hot.
    """
    ones = marks == 1
    for row in np.flatnonzero((ones.sum(axis=1) > 1) | ~(ones | (marks == 0)).all(axis=1))[:1]:
        raise InputError(f"{place_of(int(row))}: a one-hot label must be one 1 among zeros.")
    return Labels([*classes, ""], np.where(ones.any(axis=1), ones.argmax(axis=1), len(classes)))


def places_of(wanted: Sequence[str], given: Sequence[str]) -> list[int]:
    """Return the place among `given` of each of `wanted`, or nothing if one is not there."""
    places = [place for place in map(finder(given), wanted) if place is not None]
    return places if len(set(places)) == len(wanted) else []


def counted(count: int) -> tuple[str, ...]:
    return tuple(map(str, range(count)))


def match_columns(inputs: Inputs) -> Dataset:
    """Match labels to columns by name, or else by position if the scores do not contradict it.

    A row with no label keeps its place in the result, as NO_CLASS.
    """
    scores, labels, classes = inputs.scores, inputs.labels, inputs.classes
    width = scores.shape[1]
    if classes is not None and (len(classes) != width or len({*classes} - {""}) != width):
        problem = f"There are {width:,} columns of scores, but {len({*classes} - {''}):,} classes"
        raise NeedsChoice(f"{problem} were named. {_SAY_WHICH}", classes=())
    heads = tuple(classes or inputs.heads)
    is_numbered = are_whole_numbers(heads)
    find, skipped = finder(heads), set(map(class_of, inputs.skip_labels)) - {None}
    found = [  # a label such as NA is a class if it has a column
        each
        for each in labels.spellings
        if class_of(each) not in skipped and (class_of(each) or find(each) is not None)
    ]
    places, names, note = _places(found, heads, may_count=not (classes and is_numbered))
    y, spelt = labels.lookup(places.get), list(names)
    for label, column in places.items():
        spelt[column] = _spelt(label) if whole_number(label) is not None else names[column]
    # One of two words may well be the negative class, so their order must earn its place.
    is_doubtful = width == 2 and bool(note) and heads != counted(2)
    order = _better_order(scores, y, 0 if is_doubtful else _STANDARD_ERRORS)
    is_unmatched = note is None and not (inputs.from_python and is_numbered)
    is_sparse = bool(note) and len(set(places.values())) == 2 < width
    is_contradicted = bool(order) and (note != "" or are_whole_numbers(names))
    if is_unmatched or (classes is None and (is_sparse or is_contradicted)):
        raise NeedsChoice(
            f"The labels are {quoted_list(_distinct(found))}, and the columns are for "
            f"{quoted_list(heads)}. {_SAY_WHICH}"
            + " The order suggested is the one that fits the scores best."
            * bool(order),
            classes=[joined_names([spelt[k] for k in order or range(width)])],
            **({"score": (), "label": ()} if is_sparse else {}),
        )
    if note is None:
        note = f"The columns were taken to be {quoted_list(names)}, as in predict_proba."
    notes = [note] if note else []
    if order:
        moved = quoted_list([names[k] for k, label in enumerate(order) if k != label])
        notes.append(f"The columns of {moved} would fit far better if they changed places.")
    return Dataset(scores, y, names, notes=tuple(notes))


def _spelt(label: str) -> str:
    """Return a word as it was written, and a number or a truth value in its one spelling."""
    name = class_of(label) or label
    return name if whole_number(name) is not None or name in ("true", "false") else label.strip()


def _distinct(labels: Sequence[str]) -> list[str]:
    return in_order({class_of(each) or each: _spelt(each) for each in reversed(labels)}.values())


def _places(
    found: list[str], heads: tuple[str, ...], *, may_count: bool
) -> tuple[dict[str, int], tuple[str, ...], str | None]:
    """Return each label's column, the classes' names, and what was assumed: None if only sorted."""
    width, find, classes = len(heads), finder(heads), _distinct(found)
    nearest = {each: k for each in found if (k := find(each)) is not None}
    if len(nearest) == len(found):
        return nearest, heads, ""
    if have_usual_names(heads) and have_usual_names(classes):
        signs = list(map(usual_sign, heads))
        names = sorted(classes, key=usual_sign, reverse=signs[0] > 0)
        return {each: signs.index(usual_sign(each)) for each in found}, tuple(names), ""
    numbers = {each: k for each in found if (k := whole_number(each)) is not None}
    for first in (0, 1) if may_count else ():
        by_index = {each: k - first for each, k in numbers.items() if 0 <= k - first < width}
        if len(by_index) == len(found):
            note = f"Labels were taken to count the columns from {first}"
            if are_whole_numbers(heads):
                return by_index, counted(width + first)[first:], f"{note}."
            return by_index, heads, f"{note}, so {first} is {quoted(heads[0])}."
        nearest = max(nearest, by_index, key=len)
    if len(classes) == width and _IGNORED not in classes:
        place = finder(classes)
        return {each: place(each) or 0 for each in found}, tuple(classes), None
    if 2 * len(nearest) > len(found):
        strays = _distinct([each for each in found if each not in nearest])
        problem = f"The label {quoted_list(strays)} has no column: those are for"
        raise NeedsChoice(f"{problem} {quoted_list(heads)}.", skip_labels=strays)
    problem = f"There are {len(classes):,} labels, {quoted_list(classes)}, but {width:,} columns"
    if len(classes) > width:
        raise NeedsChoice(f"{problem} of scores.", score=(), label=())
    raise NeedsChoice(f"{problem}, for {quoted_list(heads)}. {_SAY_WHICH}", classes=())


def _better_order(scores: Scores, y: Indices, standard_errors: float) -> list[int]:
    """Return the class that each column fits best, or nothing unless that beats the match made.

    The order is chosen on half of a sample and tested on the other half. Columns are standardised,
    so that a shifted prior does not look like a wrong order.
    """
    width = scores.shape[1]
    step = max(len(y) // min(_SAMPLE_ROWS, _SAMPLE_CELLS // width), 1)
    rows = np.flatnonzero(y[::step] != NO_CLASS) * step
    if len(rows) < FEWEST_ROWS or width > _MOST_TO_REORDER:
        return []
    sample, labels = np.array(scores[rows], float), y[rows]
    if not (finite := np.isfinite(sample)).any():
        return []
    lowest = sample[finite].min()
    sample = np.nan_to_num(sample, nan=lowest, neginf=lowest, posinf=sample[finite].max())
    sample /= np.abs(sample).max() or 1
    sample -= sample.mean(axis=1, keepdims=True)  # softmax ignores a row's level
    sample -= sample.mean(axis=0)
    sample /= np.maximum(sample.std(axis=0), np.finfo(float).eps)
    chooses = np.random.default_rng(0).random(len(rows)) < 0.5
    fit = np.eye(width) * np.finfo(np.float32).eps  # a class with no rows stays where it is
    np.add.at(fit, labels[chooses], sample[chooses])
    best = linear_sum_assignment(fit, maximize=True)[1]
    tested = np.flatnonzero(~chooses)
    gains = sample[tested, best[labels[tested]]] - sample[tested, labels[tested]]
    is_better = gains.sum() > standard_errors * np.sqrt(gains @ gains)
    return np.argsort(best).tolist() if is_better else []
