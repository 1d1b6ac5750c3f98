"""Finds the sets of columns that could hold a number for each class."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import takewhile

import numpy as np

from scoreviz.core.errors import InputError, quoted
from scoreviz.model.functions import Floats
from scoreviz.workspaces.calibration.intake.heads import (
    counted,
    in_natural_order,
    likeliest_heads,
    patterns_of,
    readings_of,
)
from scoreviz.workspaces.calibration.intake.spellings import (
    finder,
    joined_names,
    split_names,
    whole_number,
)
from scoreviz.workspaces.calibration.reading import names as words
from scoreviz.workspaces.calibration.reading.cells import is_missing, is_number
from scoreviz.workspaces.calibration.reading.classes.family import Family, first_scores
from scoreviz.workspaces.calibration.reading.classes.lists import heads_of
from scoreviz.workspaces.calibration.reading.columns import find_column, named_column
from scoreviz.workspaces.calibration.reading.names import plain_name, says
from scoreviz.workspaces.calibration.reading.table import Table

FEWEST = 3
_FEW = 60  # columns, among which every run of neighbours can be tried
_TRUTHS = {"true", "false"}  # as pandas writes one-hot columns
_ROUNDING = 0.005  # of a probability with two decimals
_MOST_SLACK = 0.05
_NAMELESS = re.compile(r"column \d+|\[\d+\]")
_SUMMARIES = {"max", "min", "sum", "mean", "top", "top1", "best", "margin", "entropy", "total"}
_SUMMARIES |= {"true", "pred", "predicted", "label", "class", "correct", "gap", "std"}


class Families:
    """What the first rows of a table show of its columns."""

    def __init__(
        self, table: Table, classes: Collection[str] = (), leaving: Collection[str] = ()
    ) -> None:
        """`classes` are any that are known already. The columns in `leaving` are passed over."""
        self.table, self._classes = table, classes
        self._first: dict[Family, Floats] = {}
        self.values = {
            name: [cell for cell in dict.fromkeys(table.column(name)) if not is_missing(cell)]
            for name in table.names
            if name not in leaving
        }
        self.lists = list(self._lists())
        whole = {name for family in self.lists for name in family.columns}
        self.numeric = [
            name
            for name, cells in self.values.items()
            if name not in whole and 2 * sum(map(is_number, cells[:20])) > len(cells[:20])
        ]
        self.fractional = [
            name
            for name in self.numeric
            if any(is_number(cell) and whole_number(cell) is None for cell in self.values[name])
        ]
        self._numeric, self._fractional = set(self.numeric), set(self.fractional)
        whole |= self._fractional
        self.discrete = [name for name in self.values if name not in whole]

    def _lists(self) -> Iterator[Family]:
        for name in self.values:
            if (array := self.table.arrays.get((name,))) is not None:
                yield Family(name, (name,), counted(array.shape[1]))
            elif found := heads_of(self.table.column(name)):
                heads, keyed = found
                keys = heads if keyed else ()
                yield Family(name, (name,), readings_of(keys)[0] if keyed else heads, keys)

    def first_scores(self, family: Family) -> Floats:
        """The first complete rows; none if a cell is bad, which reading the file will name."""
        if family not in self._first:
            try:
                scores = first_scores(self.table, family)
            except InputError:
                scores = np.empty((0, len(family.heads)))
            self._first[family] = scores[~np.isnan(scores).any(axis=1)]
        return self._first[family]

    def adds_up(self, family: Family) -> bool:
        """Whether its rows are probabilities that add up to 1."""
        scores, slack = self.first_scores(family), _ROUNDING * len(family.heads)
        if not len(scores) or (scores < -_ROUNDING).any():
            return False
        return bool((np.abs(scores.sum(axis=1) - 1) <= min(slack, _MOST_SLACK)).all())

    def is_one_hot(self, family: Family) -> bool:
        if not family.is_list:
            cells = {cell for name in family.columns for cell in self.values[name]}
            if {cell.casefold() for cell in cells} == _TRUTHS:
                return True
            if not set(map(whole_number, cells)) <= {0, 1}:
                return False
        scores = self.first_scores(family)
        return bool(
            scores.any() and np.isin(scores, (0, 1)).all() and scores.sum(axis=1).max() <= 1
        )

    @cached_property
    def alike(self) -> list[Family]:
        """Lists, and columns whose names start or end in the same way."""
        cells = {name: set(map(str.casefold, self.values[name])) for name in self.discrete}
        truths = [name for name, found in cells.items() if found and found <= _TRUTHS]
        spoilt = [n for n in self.discrete if any(map(is_number, self.values[n][:20]))]
        usable = {*self.numeric, *truths, *spoilt}  # a bad cell is named when it is read
        groups: dict[tuple[str, str], list[str]] = defaultdict(list)
        for name in self.table.names:
            if name in usable and not words.INDEX_NAMES.fullmatch(plain_name(name)):
                for pattern in patterns_of(name):
                    groups[pattern].append(name)
        found: dict[frozenset[str], Family] = {}
        # Of patterns that take in the same columns, the one that leaves least of their names.
        for (start, end), names in sorted(groups.items(), key=lambda each: -len("".join(each[0]))):
            if len(names) >= FEWEST and frozenset(names) not in found:
                found[frozenset(names)] = self._of_pattern(start, end, names)
        families = {frozenset(each.columns): each for each in found.values()}.values()
        return [*self.lists, *(each for each in families if len(each.columns) >= FEWEST)]

    @cached_property
    def _summaries(self) -> set[str]:
        """What p_max has in place of a class, unless a class is called so."""
        worded = (name for name in self.discrete if name not in self._numeric)
        called = {plain_name(cell) for name in worded for cell in self.values[name]}
        return _SUMMARIES - called - set(map(plain_name, self._classes))

    def _of_pattern(self, start: str, end: str, names: list[str]) -> Family:
        heads = {name: name[len(start) : len(name) - len(end)] for name in names}
        numbered = [name for name in names if heads[name].isdecimal()]
        kept = [name for name in names if plain_name(heads[name]) not in self._summaries]
        if len(numbered) >= max(FEWEST, len(kept) - 1):
            kept = sorted(numbered, key=in_natural_order)
        if all(map(is_nameless, names)):  # so the labels or an index may be among them
            is_alone = tuple(names) in self.table.arrays and len(self.table.names) > len(names)
            kept = kept if is_alone else self._less_labels(kept)
            title = f"{start}*{end}" if len(kept) == len(names) else joined_names(kept)
            return Family(title, tuple(kept), counted(len(kept)))
        return Family(f"{start}*{end}", tuple(kept), tuple(heads[name] for name in kept))

    def _less_labels(self, names: list[str]) -> list[str]:
        """From the first column of fractions to the last."""
        places = [k for k, name in enumerate(names) if name in self._fractional]
        return names[places[0] : places[-1] + 1] if places else names

    def named_after(self, classes: Sequence[str], free: Collection[str]) -> Family | None:
        """The columns that are called just what the labels are, and any that complete their sum."""
        find = finder(classes)
        names = [name for name in self.numeric if name in free and find(name) is not None]
        if len(names) < 2 or 2 * len(names) <= len(classes):
            return None
        family = plain_family(names)
        if all(whole_number(name) is not None for name in names):
            numbers = [n for n in self.numeric if n in free and whole_number(n) is not None]
            return plain_family(numbers)
        if self.adds_up(family):
            return family
        # A class may have a column and no row. Its column stands beside the others.
        order = [name for name in self.table.names if name in free]
        first, last = order.index(names[0]), order.index(names[-1])
        for low, high in (first, last), (first, last + 1), (first - 1, last), (0, len(order)):
            run = [name for name in order[max(low, 0) : high + 1] if name in self.numeric]
            wider = plain_family([n for n in run if n in self._fractional or find(n) is not None])
            if self.adds_up(wider):
                return wider
        span = [n for n in order[first : last + 1] if n in self._fractional or n in names]
        if len(span) == len(names):
            return family
        before, after = self.neighbours(span, free)
        return plain_family([*before, *span, *after])

    def neighbours(self, names: Sequence[str], free: Collection[str]) -> list[list[str]]:
        """The columns of fractions that stand unbroken before these, and those after."""
        order, loose = self.table.names, set(self.loose(free))
        before, after = order[: order.index(names[0])], order[order.index(names[-1]) + 1 :]
        earlier, later = (list(takewhile(loose.__contains__, s)) for s in (before[::-1], after))
        return [earlier[::-1], later]

    def loose(self, free: Collection[str]) -> list[str]:
        """The columns of fractions, but for weights."""
        return [n for n in self.fractional if n in free and not says(words.WEIGHT_WORDS, n)]

    def runs(self, free: Collection[str], width: int) -> list[Family]:
        """Columns of fractions with any names: all of them, and neighbours that add up to 1."""
        names = self.loose(free)
        if len(names) < FEWEST:
            return []
        starts = range(len(names) - width + 1) if FEWEST <= width < len(names) <= _FEW else ()
        runs = (plain_family(names[start : start + width]) for start in starts)
        return [plain_family(names), *filter(self.adds_up, runs)]

    def named(self, wanted: str) -> Family | None:
        """What `--score` names: a list, a pattern or several columns. None for one plain column."""
        table = self.table
        if name := find_column(table, wanted):
            return next((each for each in self.lists if each.columns == (name,)), None)
        titles = {wanted.casefold(), f"{wanted}[*]".casefold(), f"{wanted}.*".casefold()}
        if family := next((each for each in self.alike if each.title.casefold() in titles), None):
            return family
        names = [name for each in split_names(wanted) for name in self._matching(each, wanted)]
        if len(set(names)) < len(names):
            raise InputError("The same column is used twice. Each class needs its own.")
        return plain_family(names) if len(names) > 1 else None

    def _matching(self, typed: str, whole: str) -> list[str]:
        start, star, end = typed.casefold().partition("*")
        if not star or find_column(self.table, typed):
            return [] if typed == whole.strip() else [named_column(self.table, typed)]
        names = [
            n for n in self.numeric if n.casefold().startswith(start) and n.casefold().endswith(end)
        ]
        if len(names) < 2:
            raise InputError(f"{quoted(typed)} matches fewer than two columns of numbers.")
        is_numbered = all(head.isdecimal() for head in plain_family(names).heads)
        return sorted(names, key=in_natural_order) if is_numbered else names


def is_nameless(column: str) -> bool:
    """Whether only its place names it, as in a file with no header."""
    return _NAMELESS.fullmatch(column) is not None


def plain_family(names: Sequence[str]) -> Family:
    """These columns in this order, less any start and end that all their names share."""
    if all(map(is_nameless, names)):
        return Family(joined_names(names), tuple(names), counted(len(names)))
    return Family(joined_names(names), tuple(names), readings_of(names)[0])


def headed_for(family: Family, classes: Collection[str]) -> Family:
    """With the part of its columns' names that these labels spell."""
    if (family.is_list and not family.keys) or is_nameless(family.parts[0]):
        return family
    names = family.keys or family.columns
    return replace(family, heads=likeliest_heads(names, classes, first=family.heads))
