"""What a table's columns hold, and which sets of them could be a score for each class."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import groupby, pairwise

import numpy as np
import polars as pl

from scoreviz.core.errors import InputError, quoted
from scoreviz.core.progress import Progress
from scoreviz.model.calibration.dataset import (
    Scores,
    are_distributions,
    are_probabilities,
)
from scoreviz.tables.cells import as_numbers, is_missing, is_number
from scoreviz.tables.table import Piece, Table
from scoreviz.workspaces.calibration.reading.columns import (
    Called,
    Columns,
    affixes,
    class_parts,
    find_column,
    is_nameless,
    list_column,
    named_column,
    natural_order,
    says,
)
from scoreviz.workspaces.calibration.reading.labels import (
    MOST_CLASSES,
    are_whole_numbers,
    classes_of,
    finder,
    is_plain,
    usual_sign,
)
from scoreviz.workspaces.calibration.scene import split_names

_SAMPLE_ROWS = (100, 2000)  # the fewest and the most

_SAMPLE_CELLS = 200_000

_GAME_RESULTS = {"0", "0.5", "0,5", "1"}

Taken = Collection[str | None]


class Survey:
    """The kinds of a table's columns, judged from rows spread over its first piece.

    Attributes
    ----------
    numbers : dict
        The sampled values of each column of numbers, with NaN where a cell is missing or bad.
    fractional : list of str
        The columns of numbers that are not all whole.
    discrete : list of str
        The columns that could hold classes: words, whole numbers, or the 0, ½ and 1 of games.
    indices : set of str
        The columns that only number or group the rows.
    lists : list of Columns
        The columns that hold several scores in each cell.
    """

    def __init__(self, table: Table, progress: Progress, *, is_of_labels: bool = False) -> None:
        first, done = next(((p.without_empty_rows(), done) for p, done in table.read()), (None, 1))
        if first is None or not len(first.cells) or not (is_of_labels or table.has_numbers):
            raise InputError(f"No {'label' if is_of_labels else 'column of numbers'} was found.")
        self.table, self._progress, self._first, self._is_whole = table, progress, first, done >= 1
        size = int(np.clip(_SAMPLE_CELLS // len(table.names), *_SAMPLE_ROWS))
        step = -(-len(first.cells) // size)
        self.sample = Piece(first.cells[::step], first.row_numbers[::step])
        self.lists = [found for name in table.names if (found := list_column(table, name))]
        plain = [name for name in table.names if all(name not in e.names for e in self.lists)]
        self.indices = set(filter(self._is_index, plain))
        self.numbers = {name: self._numbers(name) for name in filter(self._is_numeric, plain)}
        self.fractional = [n for n, x in self.numbers.items() if (x[np.isfinite(x)] % 1).any()]
        self.discrete = [n for n in plain if n not in self.indices and self._is_discrete(n)]
        self.patterns = _patterns(plain)

    def _is_numeric(self, name: str) -> bool:
        cells = [cell for cell in self.table.sample(name)[:30] if not is_missing(cell)]
        cells = cells or [str(cell) for cell in self.sample.column(name).drop_nulls()[:30]]
        return 2 * sum(map(is_number, cells)) > len(cells)

    def _numbers(self, name: str) -> Scores:
        with suppress(InputError):  # a bad cell is named if the column is read
            return self.table.numbers(self.sample, name)
        cells = self.sample.column(name).cast(pl.String).str.replace(",", ".")
        return as_numbers(cells, ".")[0].to_numpy()

    def _is_index(self, name: str) -> bool:
        cells = self.table.sample(name)
        fewest = 30 if says(name, Called.LABEL) else 3  # a few labels may count up by chance
        if len(cells) < fewest or not all(re.fullmatch("[0-9]{1,18}", cell) for cell in cells):
            return says(name, Called.INDEX)
        is_unnamed_first = name == "column 1" and len(set(cells)) == len(cells)
        counts_up = np.mean(np.diff(list(map(int, cells))) == 1).item() > 0.9
        return is_unnamed_first or counts_up or says(name, Called.INDEX)

    def _is_discrete(self, name: str) -> bool:
        if name not in self.fractional:
            return is_plain(self.sample.column(name))
        return (
            self.distinct(name) < 8 and {*classes_of(_values(self.sample, name))} <= _GAME_RESULTS
        )

    def distinct(self, name: str) -> int:
        """Count a column's distinct values among the sampled rows."""
        return self.sample.column(name).drop_nulls().n_unique()

    def scores(self, columns: Columns) -> Scores:
        """Return the sampled rows' scores, with NaN where a cell is missing or bad."""
        if not columns.minus and all(name in self.numbers for name in columns.names):
            found = np.stack([self.numbers[name] for name in columns.names], axis=1)
            return found if columns.heads else found[:, 0]
        with suppress(InputError):
            return columns.read(self.table, self.sample)
        return np.full((len(self.sample.cells), len(columns.heads) or 1), np.nan)

    def is_in_unit(self, name: str) -> bool:
        values = self.numbers.get(name)
        return values is not None and are_probabilities(values[np.isfinite(values)])

    def is_one_hot(self, columns: Columns) -> bool:
        with suppress(InputError):
            codes = columns.read_labels(self.table, self.sample).codes
            return bool(2 * np.count_nonzero(codes == len(columns.heads)) < len(codes))
        return False

    @property
    def widest(self) -> int:
        """The most classes that could each have a score."""
        return max([len(self.fractional), *(len(each.heads) for each in self.lists)])

    def classes(self, name: str, skip: Sequence[str] = (), *, complete: bool = False) -> list[str]:
        """Return a column's classes: in all rows if `complete`, since a sorted file misleads."""
        if complete and name in self.discrete and not self._is_whole:
            return classes_of(self._all_values[name], skip)
        return classes_of(_values(self._first, name), skip)

    @cached_property
    def _all_values(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {name: set() for name in self.discrete}
        for piece in self.table.pieces(self._progress):
            for name, seen in found.items():
                seen.update(_values(piece, name) if len(seen) <= MOST_CLASSES else ())
        return found

    def sets(self, classes: Sequence[str], taken: Taken) -> list[Columns]:
        """Return each set of columns, but those `taken`, that could be a score for each class."""
        free = [name for name in self.numbers if name not in taken and name not in self.indices]
        found = [self._for_classes(each, classes, free) for each in self.patterns]
        found += [Columns.of(*each, classes=classes) for each in self._neighbours(classes, free)]
        fractional = set(self.fractional)
        found = [each for each in found if each.heads and fractional.intersection(each.names)]
        found = list({frozenset(each.names): each for each in reversed(found)}.values())[::-1]
        lists = [self._for_classes(e, classes, ()) for e in self.lists if e.stem not in taken]
        return [*lists, *found]

    def _for_classes(
        self, found: Columns, classes: Sequence[str], free: Collection[str]
    ) -> Columns:
        """Return a set with the heads that the labels spell, and without a summary like p_max."""
        if found.is_list:
            return replace(found, heads=class_parts(found.keys, classes)) if found.keys else found
        find, free = finder(classes), set(free)
        kept = tuple(
            name
            for name, head in zip(found.names, found.heads, strict=True)
            if name in free
            if find(head) is not None
            or head.isdecimal()
            or (name in self.fractional and not says(head, Called.SUMMARY))
        )
        return replace(found, names=kept, heads=class_parts(kept, classes) if kept[1:] else ())

    def _neighbours(self, classes: Sequence[str], free: list[str]) -> Iterator[list[str]]:
        """Yield the columns that are named as classes, that have no names, or that add up to 1."""
        find = finder(classes)
        nameless = [k for k, n in enumerate(free) if is_nameless(n) and n in self.fractional]
        yield free[nameless[0] : nameless[-1] + 1] if nameless else []
        numbered = [name for name in free if are_whole_numbers([name])]
        named = [name for name in free if find(name) is not None]
        is_score = {*named, *self.fractional}.intersection(free).__contains__
        for names in (list(run) for ok, run in groupby(self.table.names, is_score) if ok):
            inside = [k for k, name in enumerate(names) if name in named]
            # A gap is a class with no row, and then the columns beyond may be such classes too.
            if inside and inside[-1] - inside[0] >= len(named) == len(inside) and not numbered:
                yield names
        yield numbered or named
        for names in (list(run) for in_unit, run in groupby(free, self.is_in_unit) if in_unit):
            for each in (
                names,
                names[1:],
                names[:-1],
            ):  # one more, such as the confidence, may adjoin
                if each[1:] and are_distributions(self.scores(Columns.of(*each))):
                    yield each

    def differences(self) -> list[str]:
        """Return B-A, as `--score` takes it, for neighbours that could be a pair of logits."""
        signed = [name for name in self.fractional if (self.numbers[name] < 0).any()]
        pairs = (
            sorted(two, key=lambda n: usual_sign(n.split("_")[-1])) for two in pairwise(signed)
        )
        return [f"{second}-{first}" for first, second in pairs]

    def named(self, wanted: str, classes: Sequence[str] = ()) -> Columns:
        """Return what `--score` names: a column, a difference, a pattern or several columns."""
        if name := find_column(self.table, wanted):
            found = next((each for each in self.lists if each.stem == name), None)
            return self._for_classes(found, classes, ()) if found else Columns.of(name)
        for dash in re.finditer("[-−]", wanted):
            first = find_column(self.table, wanted[: dash.start()])
            if first and (second := find_column(self.table, wanted[dash.end() :])):
                return Columns((first,), minus=second)
        spellings = {f"{wanted}{end}".casefold() for end in ("", "[*]", ".*")}
        for found in self.patterns:
            if found.pattern.casefold() in spellings:
                scores = self._for_classes(found, classes, self.numbers)
                return scores if scores.heads else found
        names = [name for each in split_names(wanted) or [""] for name in self._matching(each)]
        if len(set(names)) < len(names):
            raise InputError("The same column is used twice. Each class needs its own.")
        return Columns.of(*names, classes=classes)

    def _matching(self, typed: str) -> list[str]:
        start, star, end = typed.casefold().partition("*")
        if not star or find_column(self.table, typed):
            return [named_column(self.table, typed)]
        pattern = re.compile(f"{re.escape(start)}.*{re.escape(end)}")
        if len(found := [name for name in self.numbers if pattern.fullmatch(name.casefold())]) < 2:
            raise InputError(f"{quoted(typed)} matches fewer than two columns of numbers.")
        return sorted(found, key=natural_order) if are_whole_numbers(class_parts(found)) else found


def _values(piece: Piece, name: str) -> list[str]:
    distinct = piece.column(name).drop_nulls().unique().head(MOST_CLASSES + 1)
    return distinct.cast(pl.String).to_list()


def _patterns(names: list[str]) -> list[Columns]:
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
