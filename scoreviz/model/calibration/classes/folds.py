"""The rows, dealt into folds of small blocks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scoreviz.model.calibration.classes.maps import as_block, blocks
from scoreviz.model.calibration.classes.rows import ClassRows, Indices, Scores
from scoreviz.model.functions import Floats

FOLDS = 5


class Folds(NamedTuple):
    scores: Scores
    labels: Indices
    weights: Floats  # which add up to the effective number of rows
    folds: tuple[tuple[Indices, ...], ...]  # the rows of each block of each fold

    @property
    def blocks(self) -> list[Indices]:
        return [rows for fold in self.folds for rows in fold]

    def block(self, rows: Indices) -> Floats:
        return as_block(self.scores[rows])

    def thinned(self, cells: int) -> "Folds":
        """With only about this many cells in its folds, from all parts of the table."""
        if (step := self.scores.size // cells) < 2:
            return self
        kept = [np.concatenate(fold)[::step] for fold in self.folds if fold]
        return self._replace(folds=_in_blocks(kept, self.scores.shape[1]))


def deal(rows: ClassRows) -> Folds:
    """At random, but alike each time. Folds balanced by class would flatter the class offsets."""
    count, classes = rows.scores.shape
    weights = np.ones(count) if rows.weights is None else rows.weights / rows.weights.max()
    weights *= weights.sum() / (weights @ weights)  # Kish
    places = np.random.default_rng(0).permutation(count) % FOLDS
    folds = [np.flatnonzero(places == fold) for fold in range(FOLDS)]
    return Folds(np.asarray(rows.scores), rows.labels, weights, _in_blocks(folds, classes))


def _in_blocks(folds: Sequence[Indices], classes: int) -> tuple[tuple[Indices, ...], ...]:
    return tuple(tuple(fold[part] for part in blocks(len(fold), classes)) for fold in folds)
