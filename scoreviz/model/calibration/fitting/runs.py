"""Millions of scores lie so close together that a map can be scored on runs of neighbours."""

from collections.abc import Callable, Iterable

import numpy as np

from scoreviz.model.calibration.pool import Block
from scoreviz.model.functions import Floats

MOST_ONE_BY_ONE = 1_000_000  # distinct scores
_RUN = 64  # neighbouring scores
_NARROW = 5e-4  # nats across a run. Its mean loss then errs by about an eighth of the square

Heights = Callable[[Floats], Iterable[Floats]]


class Runs:
    """A block in runs, with the mean score of each class in each run."""

    def __init__(self, block: Block) -> None:
        whole = len(block.scores) // _RUN * _RUN
        self._rest = [each[whole:] for each in block]
        self._runs = scores, *classes = [each[:whole].reshape(-1, _RUN) for each in block]
        self._ends = low, high = scores[:, [0, -1]].T.copy()
        self._counts = [rows.sum(axis=1) for rows in classes]
        self._means = [
            (np.einsum("ij,ij->i", scores, rows) / np.where(count, count, 1)).clip(low, high)
            for rows, count in zip(classes, self._counts, strict=True)
        ]

    def condensed(self, heights: Heights) -> Block:
        """Rows with the same total loss, out of order: a narrow run becomes its two means.

        A run is narrow if each of the `heights`, which are monotone, hardly changes across it.
        """
        ends = np.array(heights(self._ends.ravel())).reshape(-1, *self._ends.shape)
        low, high = ends[:, 0], ends[:, 1]
        narrow = ((low == high) | (np.abs(high - low) < _NARROW)).all(axis=0)
        positives, negatives = (count[narrow] for count in self._counts)
        none = np.zeros(len(positives))
        pairs = [mean[narrow] for mean in self._means], (positives, none), (none, negatives)
        return Block._make(
            np.concatenate([*pair, runs[~narrow].ravel(), rest])
            for pair, runs, rest in zip(pairs, self._runs, self._rest, strict=True)
        )
