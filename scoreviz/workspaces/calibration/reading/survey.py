"""What all of a table's rows say about its columns. The first rows of a sorted file mislead."""

from collections.abc import Collection, Iterator
from functools import cached_property

import numpy as np

from scoreviz.core.progress import Progress
from scoreviz.model.calibration.fitting.rule import FEWEST_ROWS
from scoreviz.model.functions import Floats
from scoreviz.workspaces.calibration.intake.labels import class_of, real_classes
from scoreviz.workspaces.calibration.reading.cells import is_missing
from scoreviz.workspaces.calibration.reading.columns import Columns
from scoreviz.workspaces.calibration.reading.rows import by_class, scores_in
from scoreviz.workspaces.calibration.reading.table import Piece, Table

_FEW = 5  # a column with more classes than this is not two classes and some strays
_MOST_VALUES = 40

Ranges = dict[str, tuple[float, float]]


class Survey:
    """The file is read only for a question that its first rows cannot settle."""

    def __init__(self, table: Table, progress: Progress, skip_labels: Collection[str] = ()) -> None:
        self.table, self._progress = table, progress
        self.is_tiny = len(table.head) < 2 * FEWEST_ROWS  # so that a pattern may be chance
        self._skipped = {None, *map(class_of, skip_labels)}
        self._first = {name: list(dict.fromkeys(table.column(name))) for name in table.names}
        self.repetitive = [
            name for name, cells in self._first.items() if len(self._classes(cells)) <= _FEW
        ]

    def _classes(self, cells: list[str]) -> list[str]:
        names = {class_of(cell) for cell in cells} - self._skipped
        return real_classes(sorted(filter(None, names)))

    @cached_property
    def _distinct(self) -> dict[str, list[str]]:
        found: dict[str, set[str]] = {name: set() for name in self.repetitive}
        for piece in self.table.pieces():
            for name, seen in found.items():
                if len(seen) < _MOST_VALUES and not (cells := piece.column(name)).dtype.is_nested():
                    distinct = cells.drop_nulls().unique(maintain_order=True).head(_MOST_VALUES)
                    seen.update(map(str, distinct))
            self._progress.reach(piece.done)
        return self._first | {name: sorted(seen) for name, seen in found.items()}

    def _cells(self, name: str) -> list[str]:
        return (self._distinct if name in self.repetitive else self._first)[name]

    def values(self, name: str) -> list[str]:
        """Distinct cells that are not missing: all of them, unless there are many."""
        return [cell for cell in self._cells(name) if not is_missing(cell)]

    def classes(self, name: str) -> list[str]:
        return self._classes(self._cells(name))

    def is_cut(self, name: str, score: Columns) -> bool:
        """Whether this column's two classes are just the score, cut at a threshold."""
        spans: list[tuple[float, float]] = []
        for ranges in self._ranges(name, score):
            spans = sorted(ranges.values())
            if len(spans) == 2 and spans[0][1] > spans[1][0]:
                return False
        return len(spans) == 2

    def within(self, score: Columns, low: float, high: float) -> bool:
        """Whether every finite score lies from `low` to `high`."""
        return not any(((each < low) | (each > high)).any() for _, each in self._scores(score))

    def _scores(self, score: Columns) -> Iterator[tuple[Piece, Floats]]:
        """NaN where a score is missing or infinite."""
        for piece in self.table.pieces():
            self._progress.check()
            scores = scores_in(self.table, piece, score)
            yield piece, np.where(np.isinf(scores), np.nan, scores)

    def _ranges(self, name: str, score: Columns) -> Iterator[Ranges]:
        """Each class's lowest and highest score so far, after each piece."""
        ranges: Ranges = {}
        classes = self.classes(name)
        for piece, scores in self._scores(score):
            for each, _, rows in by_class(piece, name):
                if each in classes and len(found := scores[rows & ~np.isnan(scores)]):
                    low, high = ranges.get(each, (np.inf, -np.inf))
                    ranges[each] = min(low, found.min()), max(high, found.max())
            yield ranges
