"""Scores in order, with the rows that share a score pooled."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from scoreviz.model.functions import Floats

MOST_ROWS = 20_000_000
LARGEST_SCORE = 1e100
_BLOCK = 1 << 15  # small enough for a block's temporaries to stay in the cache

Counts = NDArray[np.int32]
Result = TypeVar("Result")


class Rows(NamedTuple):
    """The usable rows' scores, by class and in any order."""

    positive: Floats
    negative: Floats
    skipped: int = 0
    notes: tuple[str, ...] = ()
    weights: tuple[Floats, Floats] | None = None  # of the positive and the negative rows, above 0


class Block(NamedTuple):
    scores: Floats
    positives: Floats
    negatives: Floats


@dataclass(frozen=True, eq=False)
class Pool:
    scores: Floats  # distinct and ascending
    positives: Counts
    negatives: Counts

    @classmethod
    def of(cls, rows: Rows) -> "Pool":
        """Sorts the rows' arrays in place."""
        with ThreadPoolExecutor(2) as threads:
            list(threads.map(np.ndarray.sort, (rows.positive, rows.negative)))
        everything = np.concatenate([rows.positive, rows.negative])
        everything.sort(kind="stable")  # a merge of two sorted runs
        starts = np.concatenate([[True], everything[1:] != everything[:-1]])
        scores = everything[starts]
        del everything
        edges = np.flatnonzero(np.append(starts, True)).astype(np.int32)
        reached = np.empty(len(scores), dtype=np.int32)
        for first in range(0, len(scores), _BLOCK):
            part = scores[first : first + _BLOCK]
            low, high = (
                rows.positive.searchsorted(part[0]),
                rows.positive.searchsorted(part[-1], "right"),
            )
            reached[first : first + _BLOCK] = low + rows.positive[low:high].searchsorted(
                part, "right"
            )
        positives = np.diff(reached, prepend=np.int32(0))
        return cls(scores, positives, np.diff(edges) - positives)

    @cached_property
    def positive_count(self) -> int:
        return int(self.positives.sum(dtype=np.int64))

    @cached_property
    def negative_count(self) -> int:
        return int(self.negatives.sum(dtype=np.int64))

    @property
    def count(self) -> int:
        return self.positive_count + self.negative_count

    @property
    def half_a_row(self) -> float:
        """As a share of all rows: a probability too small for these rows to tell from 0."""
        return 0.5 / self.count

    @property
    def in_unit(self) -> bool:
        """Whether every score is in [0, 1]."""
        return bool(self.scores[0] >= 0 and self.scores[-1] <= 1)

    @cached_property
    def _rows_up_to(self) -> Counts:
        return np.cumsum(self.positives + self.negatives, dtype=np.int32)

    def blocks(self) -> Iterator[Block]:
        return map(self._block, range(0, len(self.scores), _BLOCK))

    def _block(self, first: int) -> Block:
        part = slice(first, first + _BLOCK)
        return Block(
            self.scores[part],
            self.positives[part].astype(float),
            self.negatives[part].astype(float),
        )

    def each_block(self, work: Callable[[Block], Result]) -> list[Result]:
        def quietly(first: int) -> Result:
            with np.errstate(all="ignore"):
                return work(self._block(first))

        if len(self.scores) <= _BLOCK:
            return [quietly(0)]
        with ThreadPoolExecutor(2) as threads:
            return list(threads.map(quietly, range(0, len(self.scores), _BLOCK)))

    def quantile(self, share: float) -> float:
        return float(
            self.scores[self._rows_up_to.searchsorted(np.int32(share * (self.count - 1)), "right")]
        )

    def rows_outside(self, low: float, high: float) -> int:
        inside = slice(self.scores.searchsorted(low), self.scores.searchsorted(high, "right"))
        return self.count - int(self.positives[inside].sum() + self.negatives[inside].sum())

    def grouped(self, most: int) -> Block:
        """At most this many groups of about equally many rows, each at its mean score."""
        if len(self.scores) <= most:
            return Block(self.scores, self.positives.astype(float), self.negatives.astype(float))
        shares = (np.arange(most) * (self.count / most)).astype(np.int32)
        starts = np.unique(self._rows_up_to.searchsorted(shares, "right"))
        positives, negatives = (
            np.add.reduceat(c, starts, dtype=np.int32).astype(float)
            for c in (self.positives, self.negatives)
        )
        sums = np.add.reduceat(self.scores * (self.positives + self.negatives), starts)
        ends = np.append(starts[1:], len(self.scores)) - 1
        means = np.clip(sums / (positives + negatives), self.scores[starts], self.scores[ends])
        return Block(means, positives, negatives)

    def histogram(self, edges: Floats) -> tuple[Floats, Floats]:
        """Each class's share of its own rows in each bin."""
        places = self.scores.searchsorted(edges)
        spans = [slice(low, high) for low, high in pairwise(places)]
        totals = self.positive_count, self.negative_count
        positive, negative = (
            np.array([counts[span].sum(dtype=np.int32) for span in spans]) / max(total, 1)
            for counts, total in zip((self.positives, self.negatives), totals, strict=True)
        )
        return positive, negative

    def auc(self) -> float:
        below, wins = 0.0, 0.0
        for _, positives, negatives in self.blocks():
            wins += float((positives * (below + negatives.cumsum() - negatives / 2)).sum())
            below += float(negatives.sum())
        return wins / (self.positive_count * below)

    @property
    def separated(self) -> bool:
        """Whether some cut leaves no class on the other's side."""
        (first, last), (other_first, other_last) = (
            ((counts > 0).argmax(), len(counts) - 1 - (counts > 0)[::-1].argmax())
            for counts in (self.positives, self.negatives)
        )
        return bool(last <= other_first or other_last <= first)
