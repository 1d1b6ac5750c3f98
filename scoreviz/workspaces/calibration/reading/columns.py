"""What a column's name says about it, and how one column or a set of them is read."""

import ast
import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from scoreviz.core.errors import quoted, quoted_list, unknown_name
from scoreviz.model.calibration.dataset import Scores
from scoreviz.tables.cells import is_list, is_missing, list_length
from scoreviz.tables.table import Piece, Table
from scoreviz.workspaces.calibration.reading.labels import (
    Labels,
    class_of,
    counted,
    encode,
    finder,
    from_one_hot,
    usual_sign,
)
from scoreviz.workspaces.calibration.scene import NO_COLUMN, joined_names

_PREDICTION = "y?pred|predict|predicted|prediction|y?hat|guess|assigned"
_LOGIT = "logit|log_?odd|log_?prob|log_?proba|logp"
_PROBABILITY = "y?proba?|probability|probabilities|p|phat|softmax|sigmoid|confidence|conf"
_OUTPUT = f"{_PREDICTION}|{_LOGIT}|{_PROBABILITY}|forecast|oof|posterior|propensity"
_TRUTH = "truth|groundtruth|true|actual|gold|observed|gt"
_WORD_START = re.compile(r"(?<=[\W_])(?=[^\W_])|(?<=[a-z])(?=[A-Z])|(?<=[^\W\d_])(?=\d)")
_WORD_END = re.compile(r"(?<=[^\W_])(?=[\W_])|(?<=[a-z])(?=[A-Z])")
_NUMPY_NUMBER = re.compile(r"np\.\w+\(([^()]*)\)")
_LONGEST_TITLE = 60


def _word(words: str) -> str:
    """Match any of these as a whole word of a name, so that `prediabetes` is no prediction."""
    return rf"(.*_)?({words})s?\d*(_.*)?"


class Called:
    """The well-known names, as patterns for `says`."""

    LABEL = r"(y|label|target|class|outcome|obs)s?|ytrue|y_?(test|val|valid|obs)"
    TRUTH = _word(_TRUTH)
    LIKE_LABEL = _word(f"{_TRUTH}|y|label|target|outcome")
    CORRECT = _word("correct|right|hit|acc|accuracy")  # whether the predicted class was right
    PREDICTION = _word(_PREDICTION)
    LOGIT = _word(_LOGIT)
    PROBABILITY = f"(?!.*log){_word(_PROBABILITY)}"
    OUTPUT = _word(_OUTPUT)  # only a model's output is called so
    SCORE = "(y_?|raw_|model_|decision_)?scores?|margin|decision_(function|value)"
    LIKE_SCORE = _word(f"{_OUTPUT}|y?score|margin|raw|output|risk|decision")  # or a feature
    CONFIDENCE = _word("confidence|conf|max|top")
    DERIVED = _word(
        "loss|logloss|brier|residual|entropy|threshold|cutoff|std|se|lower|upper|p_value"
    )
    SUMMARY = "max|min|sum|mean|top1?|best|margin|entropy|total|true|pred(icted)?|correct|gap"
    FEATURE = "x|f|v|feat(ure)?s?|emb(ed(ding)?)?s?|pca?|dim|pixels?|hidden|inputs?"
    WEIGHT = "sample_weights?"
    LIKE_WEIGHT = rf"{_word('.*weight|wt|ipw')}|.*wgt.*|w|n|count|freq|frequency"
    ID = r"(.*_)?(id|uuid)"
    INDEX = rf"{ID}|(.*_)?(index|idx|k?fold)|row|unnamed_\d+|index_level_\d+|split|seed|epoch"


def plain_name(name: str) -> str:
    """Return one spelling for 'True Label', 'trueLabel' and 'true.label'."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)
    return re.sub(r"[\W_]+", "_", spaced.casefold()).strip("_")


def says(name: str, *patterns: str) -> bool:
    """Return whether a name matches any of these patterns of `Called`."""
    plain = plain_name(name)
    return any(re.fullmatch(pattern, plain) for pattern in patterns)


def is_nameless(name: str) -> bool:
    """Return whether only its place names a column, as in a file with no header."""
    return re.fullmatch(r"column \d+|\[\d+\]", name) is not None


def natural_order(name: str) -> list[str]:
    """Return a sorting key that puts logit_10 after logit_9."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


def affixes(name: str) -> set[tuple[str, str]]:
    """Return each prefix and suffix that could stand round a class's name, as in P(cat)."""
    closing = name[-1] if name.endswith((")", "]")) else ""
    starts = {(name[: edge.start()], closing) for edge in _WORD_START.finditer(name)}
    ends = {("", name[edge.start() :]) for edge in _WORD_END.finditer(name)}
    around = {(name[: run.start()], name[run.end() :]) for run in re.finditer(r"\d+", name)}
    return {each for each in starts | ends | around if re.search(r"[^\W\d_]", "".join(each))}


def count_named(names: Sequence[str], classes: Collection[str]) -> int:
    """Count the classes that are among the names."""
    find = finder(names)
    return sum(find(name) is not None for name in classes)


def class_parts(names: Sequence[str], classes: Collection[str] = ()) -> tuple[str, ...]:
    """Return the class that each column is for, which is its name less what all the names share.

    In p_Iris-setosa the class is 'setosa', unless the labels' `classes` have 'Iris-setosa'.
    """
    if all(map(is_nameless, names)):
        return counted(len(names))
    shared = set.intersection(*map(affixes, names)) | {("", "")}
    readings = [
        tuple(name[len(start) : len(name) - len(end)] for name in names)
        for start, end in sorted(shared, key=lambda each: (-len("".join(each)), each))
    ]
    return max(readings, key=lambda parts: count_named(parts, classes))


@dataclass(frozen=True)
class Columns:
    """The columns that fill one role: a single one, one for each class, or one of lists.

    Attributes
    ----------
    names : tuple of str
        The table's columns.
    heads : tuple of str
        The class of each value in a row, as far as the names tell. It is empty for one value.
    pattern : str
        What the columns' names share, such as logit_*, if that picks out just these columns.
    keys : tuple of str
        The names by which each cell gives its classes, if it does.
    minus : str, optional
        A column to subtract, for a pair of logits.
    """

    names: tuple[str, ...]
    heads: tuple[str, ...] = ()
    pattern: str = ""
    keys: tuple[str, ...] = ()
    minus: str | None = None

    @classmethod
    def of(cls, *names: str, classes: Sequence[str] = ()) -> "Columns":
        """Return one column as it is, or several as a column for each class."""
        return cls(names, class_parts(names, classes) if names[1:] else ())

    @property
    def is_list(self) -> bool:
        return len(self.names) == 1 and bool(self.heads)

    @property
    def parts(self) -> tuple[str, ...]:
        """A name for each value, which is the same whether or not a list was spread out."""
        if not self.is_list:
            return self.names
        name = self.names[0].removesuffix("[*]")
        places = (f"{name}[{k}]" for k in range(len(self.heads)))
        return tuple(f"{name}.{key}" for key in self.keys) or tuple(places)

    @property
    def stem(self) -> str:
        """The one column's name, or what the names of several share."""
        return self.pattern.replace("*", "_") if self.names[1:] else self.names[0]

    @property
    def option(self) -> str:
        """The text that `--score` takes for these columns."""
        if self.minus:
            return f"{self.names[0]}-{self.minus}"
        return self.pattern or (joined_names(self.names) if self.names[1:] else self.names[0])

    def __str__(self) -> str:
        if self.minus:
            return f"{self.names[0]} - {self.minus}"
        whole = self.pattern or ", ".join(self.names)
        if len(whole) > _LONGEST_TITLE and self.names[1:]:
            return f"{self.names[0]} to {self.names[-1]}"
        return f"all {len(self.heads):,} columns" if whole == "[*]" else whole

    def read(self, table: Table, piece: Piece) -> Scores:
        """Return a piece's numbers, of shape (rows,) or (rows, classes), with NaN where missing."""
        name = self.names[0]
        if self.keys:
            return _keyed_scores(piece, name, self.keys)
        if self.is_list:
            return table.lists(piece, name, len(self.heads))
        if self.heads:
            return np.stack([table.numbers(piece, each) for each in self.names], axis=1)
        with np.errstate(all="ignore"):  # the difference of two infinities is missing
            numbers = table.numbers(piece, name)
            return numbers - table.numbers(piece, self.minus) if self.minus else numbers

    def read_labels(self, table: Table, piece: Piece) -> Labels:
        """Return a piece's labels, if these columns hold labels or are one-hot."""
        if not self.heads:
            return encode(piece.column(self.stem), f"Column {quoted(self.stem)}")
        if self.is_list:
            marks = np.nan_to_num(self.read(table, piece))
        else:
            parts = (Columns.of(name).read_labels(table, piece) for name in self.names)
            marks = np.stack([each.lookup(_zero_or_one) for each in parts], axis=1)
        return from_one_hot(marks, self.heads, lambda row: piece.place(row, str(self)))


def _zero_or_one(cell: str) -> int | None:
    return {1: 1, -1: 0}.get(usual_sign(cell)) if class_of(cell) else 0


def name_patterns(names: list[str]) -> list[Columns]:
    """Return the sets of columns whose names start or end in the same way."""
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name in names:
        for affix in () if is_nameless(name) else affixes(name):
            groups[affix].append(name)
    found: dict[tuple[str, ...], Columns] = {}
    for (start, end), members in sorted(groups.items(), key=lambda each: -len("".join(each[0]))):
        heads = {name: name[len(start) : len(name) - len(end)] for name in members}
        numbered = [name for name in members if heads[name].isdecimal()]
        if len(numbered) >= max(2, len(members) - 2):  # as beside prob_max or pred_class
            members = sorted(numbered, key=natural_order)
        if len(key := tuple(members)) > 1:
            found.setdefault(key, Columns(key, tuple(heads[n] for n in key), f"{start}*{end}"))
    return list(found.values())


def find_column(table: Table, wanted: str) -> str | None:
    """Return the column with this name, in any letter case, or else with this number."""
    for same in (str, lambda name: name.strip().casefold()):
        if len(found := [name for name in table.names if same(name) == same(wanted)]) == 1:
            return found[0]
    return {str(number): name for number, name in enumerate(table.names, 1)}.get(wanted.strip())


def named_column(table: Table, wanted: str) -> str:
    if (name := find_column(table, wanted)) is None:
        raise unknown_name("column", wanted, table.names[:30])
    return name


def optional_column(table: Table, wanted: str | None) -> str | None:
    """Return the named column, or None if `wanted` is None, or 'none' and no column's name."""
    if wanted is None or (wanted == NO_COLUMN and not find_column(table, wanted)):
        return None
    return named_column(table, wanted)


def list_column(table: Table, name: str) -> Columns | None:
    """Return a column as a score for each class, if its cells are lists or name their classes."""
    if name in table.arrays:
        return Columns((name,), counted(table.arrays[name].shape[1]))
    cells = [cell for cell in table.samples[name] if not is_missing(cell)]
    if not any(map(is_list, cells[:5])):
        return None
    if (length := list_length(cells)) > 1:
        return Columns((name,), counted(length))
    keys = keys_in_order(filter(None, map(class_scores, cells)))
    return Columns((name,), class_parts(keys), keys=keys) if len(keys) > 1 else None


def class_scores(cell: object) -> dict[str, float] | None:
    """Read {class: score} or [{"label": class, "score": score}]; None if the cell is neither."""
    with suppress(ValueError, TypeError, KeyError, SyntaxError, RecursionError, OverflowError):
        if isinstance(cell, str):
            try:
                cell = json.loads(cell)
            except ValueError:
                cell = ast.literal_eval(_NUMPY_NUMBER.sub(r"\1", cell.strip()))  # runs nothing
        if isinstance(cell, list) and len(cell) == 1 and isinstance(cell[0], list):
            cell = cell[0]  # a batch of one
        if isinstance(cell, list):
            cell = {each["label"]: each["score"] for each in cell}
        if isinstance(cell, dict):
            return {str(k): np.nan if score is None else float(score) for k, score in cell.items()}
    return None


def keys_in_order(rows: Iterable[dict[str, float]]) -> tuple[str, ...]:
    """Return the classes in the order that all rows have, or else in that of their names."""
    orders = list(dict.fromkeys(map(tuple, rows)))
    if len(orders) == 1:
        return orders[0]
    return tuple(sorted({name for order in orders for name in order}, key=natural_order))


def _keyed_scores(piece: Piece, name: str, keys: Sequence[str]) -> Scores:
    scores = np.full((len(piece.cells), len(keys)), np.nan)
    for row, cell in enumerate(piece.column(name).to_list()):
        if not cell or is_missing(str(cell)) or (found := class_scores(cell)) == {}:
            continue
        if found is None:
            raise piece.error(row, name, "the cell is not a list of labels with their scores")
        if odd := sorted(found.keys() ^ set(keys)):
            problem = (
                f"only some rows have a score for {quoted_list(odd)}. Save every class's score, "
                "as a Hugging Face pipeline does with top_k=None"
            )
            raise piece.error(row, name, problem)
        scores[row] = [found[key] for key in keys]
    return scores
