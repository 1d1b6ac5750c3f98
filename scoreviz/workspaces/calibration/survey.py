"""What a table's columns hold, and which sets of them could be a score for each class."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import groupby

import numpy as np
import polars as pl

from scoreviz.core.errors import InputError, NeedsChoice, quoted, quoted_list
from scoreviz.core.progress import Progress
from scoreviz.model.calibration.dataset import (
    Scores,
    are_distributions,
    are_probabilities,
    sum_slack,
)
from scoreviz.model.functions import Floats
from scoreviz.tables.cells import as_numbers, is_missing, is_number
from scoreviz.tables.table import Piece, Table
from scoreviz.workspaces.calibration import column_names as names
from scoreviz.workspaces.calibration.column_names import is_nameless, says
from scoreviz.workspaces.calibration.labels import (
    MOST_CLASSES,
    Labels,
    are_whole_numbers,
    classes_of,
    encode,
    finder,
    is_plain,
    split_names,
)
from scoreviz.workspaces.calibration.score_columns import (
    ScoreColumns,
    find_column,
    list_column,
    named_column,
)

_SAMPLE_ROWS = 2000
_SAMPLE_CELLS = 200_000
_FEWEST_SAMPLE_ROWS = 100
_GAME_RESULTS = {"0", "0.5", "0,5", "1"}


class Survey:
    """The kinds of a table's columns, judged from rows spread over its first piece.

    Attributes
    ----------
    numbers : dict
        The sampled values of each column of numbers, with NaN where a cell is missing or bad.
    fractional : list of str
        The columns of numbers that are not all whole.
    lists : list of ScoreColumns
        The columns that hold several scores in each cell.
    """

    def __init__(self, table: Table, progress: Progress, *, is_of_labels: bool = False) -> None:
        if table.sheets and table.sheet is None:
            problem = f"The sheets {quoted_list(table.sheets)} each hold a table."
            raise NeedsChoice(f"{problem} Say which to read.", sheet=table.sheets)
        self.table, self._progress = table, progress
        first, done = next(((p.without_empty_rows(), done) for p, done in table.read()), (None, 1))
        if first is None or not len(first.cells) or not (is_of_labels or table.has_numbers):
            wanted = "label" if is_of_labels else "column of numbers"
            raise InputError(f"No {wanted} was found.")
        size = np.clip(_SAMPLE_CELLS // len(table.names), _FEWEST_SAMPLE_ROWS, _SAMPLE_ROWS)
        step = -(-len(first.cells) // int(size))
        self._first, self._is_whole = first, done >= 1
        self.sample = Piece(first.cells[::step], first.row_numbers[::step])
        self.lists = [found for name in table.names if (found := list_column(table, name))]
        self.plain = [
            name for name in table.names if all(name not in e.columns for e in self.lists)
        ]
        self.numbers = {name: self._numbers(name) for name in self.plain if self._is_numeric(name)}
        self.fractional = [
            name for name, found in self.numbers.items() if (found[np.isfinite(found)] % 1).any()
        ]
        self._scores: dict[ScoreColumns, Scores] = {}

    def _is_numeric(self, name: str) -> bool:
        cells = [cell for cell in self.table.sample(name)[:30] if not is_missing(cell)]
        cells = cells or [str(cell) for cell in self.sample.column(name).drop_nulls()[:30]]
        return 2 * sum(map(is_number, cells)) > len(cells)

    def _numbers(self, name: str) -> Floats:
        with suppress(InputError):  # a bad cell is named if the column is read
            return self.table.numbers(self.sample, name)
        cells = self.sample.column(name).cast(pl.String).str.replace(",", ".")
        return as_numbers(cells, ".")[0].to_numpy()

    def distinct(self, name: str) -> int:
        """Count a column's distinct values among the sampled rows."""
        return self.sample.column(name).drop_nulls().n_unique()

    def labels(self, name: str) -> Labels:
        """Return a column's sampled rows as labels."""
        return encode(self.sample.column(name), f"Column {quoted(name)}")

    def scores(self, columns: ScoreColumns) -> Scores:
        """Return the sampled rows' scores, with NaN where a cell is missing or bad."""
        if columns not in self._scores:
            if columns.is_list or columns.minus or columns.item_of:
                found: Scores = np.full((len(self.sample.cells), *np.shape(columns.heads)), np.nan)
                with suppress(InputError):
                    found = columns.read(self.table, self.sample)
            else:
                blank = np.full(len(self.sample.cells), np.nan)
                found = np.stack([self.numbers.get(name, blank) for name in columns.columns], 1)
            self._scores[columns] = found if columns.heads else found.reshape(len(found), -1)[:, 0]
        return self._scores[columns]

    def is_in_unit(self, name: str) -> bool:
        values = self.numbers.get(name)
        return values is not None and are_probabilities(values[np.isfinite(values)])

    def is_one_hot(self, columns: ScoreColumns) -> bool:
        with suppress(InputError):
            codes = columns.read_labels(self.table, self.sample).codes
            return bool(2 * np.count_nonzero(codes == len(columns.heads)) < len(codes))
        return False

    @property
    def widest(self) -> int:
        """The most classes that could each have a score."""
        return max([len(self.fractional), *(len(each.heads) for each in self.lists)])

    def is_index(self, name: str) -> bool:
        """Return whether a column only numbers or groups the rows."""
        if says(name, names.INDEX):
            return True
        cells = self.table.sample(name)
        fewest = 30 if says(name, names.LABEL) else 3  # a few labels may count up by chance
        if len(cells) < fewest or not all(re.fullmatch("[0-9]{1,18}", cell) for cell in cells):
            return False
        is_unnamed_first = name == "column 1" and len(set(cells)) == len(cells)
        return is_unnamed_first or np.mean(np.diff(list(map(int, cells))) == 1).item() > 0.9

    @cached_property
    def discrete(self) -> list[str]:
        """The columns that could hold classes: words, whole numbers, or the 0, ½ and 1 of games."""
        return [
            name
            for name in self.plain
            if is_plain(self.sample.column(name)) and not self.is_index(name)
            if name not in self.fractional
            or (
                self.distinct(name) < 8
                and {*classes_of(self.labels(name).spellings)} <= _GAME_RESULTS
            )
        ]

    def classes(self, name: str, skip: Sequence[str] = (), *, complete: bool = True) -> list[str]:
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

    @cached_property
    def patterns(self) -> list[ScoreColumns]:
        """The sets of columns whose names start or end in the same way."""
        groups: dict[tuple[str, str], list[str]] = defaultdict(list)
        for name in self.plain:
            for affix in () if is_nameless(name) else names.affixes(name):
                groups[affix].append(name)
        found: dict[tuple[str, ...], ScoreColumns] = {}
        for (start, end), members in sorted(groups.items(), key=lambda e: -len("".join(e[0]))):
            heads = {name: name[len(start) : len(name) - len(end)] for name in members}
            numbered = [name for name in members if heads[name].isdecimal()]
            if len(numbered) >= max(2, len(members) - 2):  # as beside prob_max or pred_class
                members = sorted(numbered, key=names.natural_order)
            if len(members) > 1:
                parts = tuple(heads[name] for name in members)
                found.setdefault(
                    tuple(members), ScoreColumns(tuple(members), parts, f"{start}*{end}")
                )
        return list(found.values())

    def sets(self, classes: Sequence[str], taken: Collection[str | None]) -> list[ScoreColumns]:
        """Return each set of columns, apart from those `taken`, that could be a score a class."""
        free = [name for name in self.numbers if name not in taken and not self.is_index(name)]
        fractional = set(self.fractional).intersection(free)
        found = [self.for_classes(each, classes, free) for each in self.patterns]
        found += [ScoreColumns.of(each, classes) for each in self._unpatterned(classes, free)]
        distinct = {
            frozenset(each.columns): each
            for each in reversed(found)
            if len(each.columns) > 1 and not fractional.isdisjoint(each.columns)
        }
        lists = [self.for_classes(e, classes, ()) for e in self.lists if e.columns[0] not in taken]
        return [*lists, *reversed(distinct.values())]

    def for_classes(
        self, found: ScoreColumns, classes: Sequence[str], free: Collection[str]
    ) -> ScoreColumns:
        """Return a set with the heads that the labels spell, and without a summary like p_max."""
        if found.keys:
            return replace(found, heads=names.class_parts(found.keys, classes))
        if found.is_list:
            return found
        find, free = finder(classes), set(free)
        kept = [
            name
            for name, head in zip(found.columns, found.heads, strict=True)
            if name in free
            if find(head) is not None
            or head.isdecimal()
            or (name in self.fractional and not says(head, names.SUMMARY))
        ]
        heads = names.class_parts(kept, classes) if len(kept) > 1 else ()
        return replace(found, columns=tuple(kept), heads=heads)

    def _unpatterned(self, classes: Sequence[str], free: list[str]) -> Iterator[list[str]]:
        """Yield the sets of columns that their order or their sum holds together."""
        find = finder(classes)
        named = [name for name in free if find(name) is not None]
        numbered = [name for name in free if are_whole_numbers([name])]
        nameless = [name for name in free if is_nameless(name)]
        places = [k for k, name in enumerate(nameless) if name in self.fractional]
        yield nameless[places[0] : places[-1] + 1] if places else []
        yield numbered
        is_score = {*self.fractional, *named}.intersection(free).__contains__
        for run in (list(run) for ok, run in groupby(self.table.names, is_score) if ok):
            yield from self._summing_to_one(run)
            inside = [k for k, name in enumerate(run) if name in named]
            if inside and len(inside) == len(named) and not numbered:
                # A class may have a column and no row, and then its column stands among the others.
                yield named if inside[-1] - inside[0] < len(named) else run
        yield [] if numbered else named

    def _summing_to_one(self, run: list[str]) -> Iterator[list[str]]:
        values = np.stack([self.numbers[name] for name in run], axis=1)
        values = values[np.isfinite(values).all(axis=1)].clip(-1, 2)
        totals = np.c_[np.zeros(len(values)), values.cumsum(axis=1)]
        means, start = totals.sum(axis=0) / max(len(totals), 1), 0
        while start < len(run):
            ends = np.flatnonzero(np.abs(means - means[start] - 1) <= sum_slack(len(run)))
            fits = (
                end
                for end in ends[::-1]
                if end > start + 1 and are_distributions(values[:, start:end])
            )
            if end := next(fits, 0):
                yield run[start:end]
            start = max(int(end), start + 1)

    def named(self, wanted: str, classes: Sequence[str] = ()) -> ScoreColumns:
        """Return what `--score` names: a column, a difference, a pattern or several columns."""
        table = self.table
        if name := find_column(table, wanted):
            found = next((each for each in self.lists if each.columns == (name,)), None)
            return self.for_classes(found, classes, ()) if found else ScoreColumns((name,))
        for found in self.lists:
            if wanted in found.parts:
                return ScoreColumns(found.columns, pattern=wanted, item_of=found)
        for dash in re.finditer("[-−]", wanted):
            first = find_column(table, wanted[: dash.start()])
            if first and (second := find_column(table, wanted[dash.end() :])):
                return ScoreColumns((first,), minus=second)
        spellings = {f"{wanted}{end}".casefold() for end in ("", "[*]", ".*")}
        for found in self.patterns:
            if found.pattern.casefold() in spellings:
                scores = self.for_classes(found, classes, self.numbers)
                return scores if scores.heads else found
        columns = [name for each in split_names(wanted) or [""] for name in self._matching(each)]
        if len(set(columns)) < len(columns):
            raise InputError("The same column is used twice. Each class needs its own.")
        return ScoreColumns.of(columns, classes) if columns[1:] else ScoreColumns(tuple(columns))

    def _matching(self, typed: str) -> list[str]:
        start, star, end = typed.casefold().partition("*")
        if not star or find_column(self.table, typed):
            return [named_column(self.table, typed)]
        found = [
            n for n in self.numbers if n.casefold().startswith(start) and n.casefold().endswith(end)
        ]
        if len(found) < 2:
            raise InputError(f"{quoted(typed)} matches fewer than two columns of numbers.")
        is_numbered = are_whole_numbers(names.class_parts(found))
        return sorted(found, key=names.natural_order) if is_numbered else found


def _values(piece: Piece, name: str) -> list[str]:
    distinct = piece.column(name).drop_nulls().unique().head(MOST_CLASSES + 1)
    return distinct.cast(pl.String).to_list()
