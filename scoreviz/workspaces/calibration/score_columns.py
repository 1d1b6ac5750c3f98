"""The columns that hold a table's scores: naming them, and reading them."""

import ast
import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from scoreviz.core.errors import InputError, quoted, quoted_list, unknown_name
from scoreviz.model.calibration.dataset import ROUNDING, Scores, log_odds
from scoreviz.tables.cells import is_list, is_missing, list_length
from scoreviz.tables.table import Piece, Table
from scoreviz.workspaces.calibration.column_names import class_parts, counted, natural_order
from scoreviz.workspaces.calibration.labels import (
    Labels,
    class_of,
    encode,
    first_not_one_hot,
    from_one_hot,
    joined_names,
    usual_sign,
)
from scoreviz.workspaces.calibration.make_dataset import (
    LARGEST_SCORE,
    first_huge,
    first_outside,
    of_positive_class,
)
from scoreviz.workspaces.calibration.scene import NO_COLUMN

_LONGEST_TITLE = 60
_NUMPY_NUMBER = re.compile(r"np\.\w+\(([^()]*)\)")


@dataclass(frozen=True)
class ScoreColumns:
    """One column of scores, a column for each class, or one column of lists.

    Attributes
    ----------
    columns : tuple of str
        The table's columns that hold the scores.
    heads : tuple of str
        The class of each score, as far as the names tell. It is empty for one score a row.
    pattern : str
        What the columns' names share, such as logit_*, if that picks out just these columns.
    keys : tuple of str
        The names by which each cell gives its classes, if it does.
    item_of : ScoreColumns, optional
        The list from which one score is taken, whose name is `pattern`.
    minus : str, optional
        A column to subtract, for a pair of logits.
    one_class : int, optional
        The place of the one class whose score `read` gives: its log-odds if `are_logits`.
    predicted : str, optional
        The column that names one of the two `classes`, in which the score is the confidence.
    """

    columns: tuple[str, ...]
    heads: tuple[str, ...] = ()
    pattern: str = ""
    keys: tuple[str, ...] = ()
    item_of: "ScoreColumns | None" = None
    minus: str | None = None
    one_class: int | None = None
    are_logits: bool = False
    predicted: str | None = None
    classes: tuple[str, ...] = ()  # the negative and the positive one

    @classmethod
    def of(cls, names: Sequence[str], classes: Sequence[str] = ()) -> "ScoreColumns":
        """Return these columns as a score for each class."""
        return cls(tuple(names), class_parts(names, classes))

    @property
    def is_list(self) -> bool:
        return len(self.columns) == 1 and bool(self.heads)

    @property
    def parts(self) -> tuple[str, ...]:
        """A name for each score, which is the same whether or not a list was spread out."""
        if not self.is_list:
            return (self.pattern,) if self.item_of else self.columns
        name = self.columns[0].removesuffix("[*]")
        places = (f"{name}[{k}]" for k in range(len(self.heads)))
        return tuple(f"{name}.{key}" for key in self.keys) or tuple(places)

    @property
    def stem(self) -> str:
        """What the names of a score for each class share."""
        return self.columns[0] if self.is_list else self.pattern.replace("*", "_")

    @property
    def option(self) -> str:
        """The text that `--score` takes for these columns."""
        if self.minus:
            return f"{self.columns[0]}-{self.minus}"
        return self.pattern or (joined_names(self.columns) if self.columns[1:] else self.columns[0])

    def __str__(self) -> str:
        if self.minus:
            return f"{self.columns[0]} - {self.minus}"
        whole = self.pattern or ", ".join(self.columns)
        if whole == "[*]":
            whole = f"all {len(self.heads):,} columns"
        elif len(whole) > _LONGEST_TITLE and self.columns[1:]:
            whole = f"{self.columns[0]} to {self.columns[-1]}"
        if self.one_class is None:
            return whole
        return self.parts[self.one_class] + (f" among {whole}" if self.are_logits else "")

    def read(self, table: Table, piece: Piece) -> Scores:
        """Return a piece's scores, of shape (rows,) or (rows, classes), with NaN where missing."""
        scores, name = self._cells(table, piece), self.columns[0]
        if (row := first_huge(scores)) is not None:
            raise bad_cell(piece, row, name, f"is beyond ±{LARGEST_SCORE:g}")
        if self.minus:
            with np.errstate(invalid="ignore"):  # the difference of two infinities is missing
                scores = scores - ScoreColumns((self.minus,)).read(table, piece)
        if (k := self.one_class) is not None:
            scores = log_odds(scores, k) if self.are_logits else scores[:, k].astype(float)
        if self.predicted:
            check_confidence(piece, name, scores)
            predicted = ScoreColumns((self.predicted,)).read_labels(table, piece)
            scores = of_positive_class(scores, predicted, self.classes)
        return scores

    def read_labels(self, table: Table, piece: Piece) -> Labels:
        """Return a piece's labels, if these columns hold labels or are one-hot."""
        parts = (encode(piece.column(name), f"Column {quoted(name)}") for name in self.columns)
        if not self.heads:
            return next(parts)
        if self.is_list:
            marks = np.nan_to_num(self._cells(table, piece))
        else:
            marks = np.stack([each.lookup(_zero_or_one) for each in parts], axis=1)
        if (row := first_not_one_hot(marks)) is not None:
            raise piece.error(
                row, str(self), "a one-hot label is one 1 among zeros, and this is not"
            )
        return from_one_hot(marks, self.heads)

    def _cells(self, table: Table, piece: Piece) -> Scores:
        name = self.columns[0]
        if whole := self.item_of:
            return whole._cells(table, piece)[:, whole.parts.index(self.pattern)].astype(float)
        if self.keys:
            return _keyed_scores(piece, name, self.keys)
        if self.is_list:
            return table.lists(piece, name, len(self.heads))
        if not self.heads:
            return table.numbers(piece, name)
        return np.stack([table.numbers(piece, each) for each in self.columns], axis=1)


def _zero_or_one(cell: str) -> int | None:
    return {1: 1, -1: 0}.get(usual_sign(cell)) if class_of(cell) else 0


def bad_cell(piece: Piece, row: int, name: str, problem: str) -> InputError:
    return piece.error(row, name, f"{quoted(str(piece.column(name)[row]))} {problem}")


def check_confidence(piece: Piece, name: str, scores: Scores) -> None:
    if (row := first_outside(scores, -ROUNDING, 1 + ROUNDING)) is not None:
        raise bad_cell(piece, row, name, "is not a confidence from 0 to 1")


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


def list_column(table: Table, name: str) -> ScoreColumns | None:
    """Return a column as a score for each class, if its cells are lists or name their classes."""
    if name in table.arrays:
        return ScoreColumns((name,), counted(table.arrays[name].shape[1]))
    cells = [cell for cell in table.sample(name) if not is_missing(cell)]
    if not any(map(is_list, cells[:5])):
        return None
    if (length := list_length(cells)) > 1:
        return ScoreColumns((name,), counted(length))
    keys = keys_in_order(filter(None, map(class_scores, cells)))
    return ScoreColumns((name,), class_parts(keys), keys=keys) if len(keys) > 1 else None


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
            raise bad_cell(piece, row, name, "is not a list of labels with their scores")
        if odd := sorted(found.keys() ^ set(keys)):
            problem = (
                f"only some rows have a score for {quoted_list(odd)}. Save every class's score, "
                "as a Hugging Face pipeline does with top_k=None"
            )
            raise piece.error(row, name, problem)
        scores[row] = [found[key] for key in keys]
    return scores
