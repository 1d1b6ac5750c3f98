"""Scores in order, with the rows that share a score pooled."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlog1py, xlogy

from scoreviz.model.functions import Floats

MOST_ROWS = 20_000_000
LARGEST_SCORE = 1e100
_BLOCK = 1 << 15  # small enough for a block's temporaries to stay in the cache
_GROUPS_IN_A_TAIL = 30
_STRETCH_EDGES = np.array([0.2, 0.4, 0.6, 0.8])  # of the weight
_LEAST_WEIGHT = (
    1e-100  # of the largest: a weight that rounded to 0 would leave a score with no rows
)

Counts = NDArray[np.int32] | Floats  # of rows, or of their weights
Places = NDArray[np.intp]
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

    @property
    def rows(self) -> Floats:
        return self.positives + self.negatives

    def log_loss(self, probabilities: Floats, floor: float = 0) -> float:
        """The total for these probabilities, one a score, when kept `floor` away from 0 and 1."""
        p = probabilities.clip(floor, 1 - floor)
        return -float((xlogy(self.positives, p) + xlog1py(self.negatives, -p)).sum())


@dataclass(frozen=True, eq=False)
class ScoreCounts:
    """Row weights are scaled to add up to the effective sample size, and then stand for counts."""

    scores: Floats  # distinct and ascending
    positives: Counts
    negatives: Counts
    tally: "ScoreCounts | None" = None  # the rows by number, if they have weights
    excess_noise: float = 1.0  # how much more chance moves a loss than the effective size says

    @classmethod
    def of(cls, rows: Rows) -> "ScoreCounts":
        """Sorts the rows' arrays in place, weights and all."""
        weights = [each for each in rows.weights or () if len(each)]
        largest = max((each.max() for each in weights), default=1)
        if rows.weights is None or all(each.min() == largest for each in weights):
            return cls._counted(rows)
        classes = list(zip((rows.positive, rows.negative), rows.weights, strict=True))
        for scores, each in classes:
            order = scores.argsort()
            scores[:], each[:] = scores[order], each[order]
        del order
        tally = cls._counted(rows)
        # Kish's effective sample size is (Σw)² / Σw².
        total = sum((each / largest).sum() for each in weights)
        scale = total / sum(np.square(each / largest).sum() for each in weights)
        positives, negatives = (
            _sums_of_runs(each / largest * scale, counts)
            for each, counts in zip(rows.weights, (tally.positives, tally.negatives), strict=True)
        )
        reached = np.cumsum(positives + negatives)
        cuts = tally.scores[reached.searchsorted(reached[-1] * _STRETCH_EDGES)]
        del reached
        parts = [np.split(w / largest * scale, t.searchsorted(cuts)) for t, w in classes]
        noise = max(1.0, *map(_design_effect, *parts))
        return cls(tally.scores, positives, negatives, tally, noise)

    @classmethod
    def _counted(cls, rows: Rows) -> "ScoreCounts":
        with ThreadPoolExecutor(2) as threads:
            list(threads.map(np.ndarray.sort, (rows.positive, rows.negative)))
        # Merged a stretch of score at a time, which stays in the cache and needs little memory.
        classes = rows.positive, rows.negative
        cuts = np.unique(np.concatenate([each[_BLOCK::_BLOCK] for each in classes]))
        stretches = (np.split(each, each.searchsorted(cuts)) for each in classes)
        size, filled = sum(map(len, classes)), 0
        columns: list[NDArray[Any]] = [np.empty(size, kind) for kind in (float, np.int32, np.int32)]
        with ThreadPoolExecutor(2) as threads:
            for part in threads.map(_tallied, *stretches):
                for column, values in zip(columns, part, strict=True):
                    column[filled : filled + len(values)] = values
                filled += len(part[0])
        scores, positives, negatives = columns
        return cls(scores[:filled], positives[:filled], negatives[:filled])

    @property
    def unweighted(self) -> "ScoreCounts":
        return self.tally or self

    @cached_property
    def positive_count(self) -> float:
        """An int, unless the rows have weights. So are the other counts."""
        return cast(float, self.positives.sum().item())

    @cached_property
    def negative_count(self) -> float:
        return cast(float, self.negatives.sum().item())

    @property
    def count(self) -> float:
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
        rows = np.add(self.positives, self.negatives, dtype=np.int32)
        return rows.cumsum(dtype=np.int32, out=rows)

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
        """Of the rows by number."""
        rows = self.unweighted
        place = rows._rows_up_to.searchsorted(np.int32(share * (rows.count - 1)), "right")
        return float(self.scores[place])

    def rows_in(self, part: slice) -> int:
        """By number, in this stretch of the scores."""
        if part.start >= part.stop:
            return 0
        reached = self.unweighted._rows_up_to
        return int(reached[part.stop - 1] - (reached[part.start - 1] if part.start else 0))

    def rows_outside(self, low: float, high: float) -> int:
        inside = slice(self.scores.searchsorted(low), self.scores.searchsorted(high, "right"))
        return int(self.unweighted.count) - self.rows_in(inside)

    def grouped(self, most: int) -> Block:
        """At most this many groups of about equally many rows, each at its mean score."""
        return self.coarsened(most).whole

    def coarsened(self, most: int) -> "ScoreCounts":
        """As `grouped`, but a pool."""
        if len(self.scores) <= most:
            return self
        rows = self.unweighted
        shares = (np.arange(most) * (rows.count / most)).astype(np.int32)
        return self._merged(np.unique(rows._rows_up_to.searchsorted(shares, "right")))

    def summarised(self, most: int) -> "ScoreCounts":
        """About this many groups, which are small in the tails and where a rare class is found."""
        size, rows = len(self.scores), self.unweighted
        if size <= most:
            return self
        shares = np.linspace(0, 1, most // 2, endpoint=False)
        tails = np.geomspace(1, size / 10, _GROUPS_IN_A_TAIL).astype(np.intp)
        starts = [np.zeros(1, np.intp), tails, size - tails]
        for counts in rows.positives, rows.negatives:
            starts.append(counts.cumsum().searchsorted(shares * counts.sum(), "right"))
        # Many rows at one score, as at an exact 0 or 1, are a group to themselves.
        crowded = np.flatnonzero(rows.positives + rows.negatives > 2 * rows.count / most)
        places = np.unique(np.concatenate([*starts, crowded, crowded + 1]))
        return self._merged(places[places < size])

    def _merged(self, starts: Places) -> "ScoreCounts":
        positives, negatives = (
            np.add.reduceat(c, starts, dtype=c.dtype) for c in (self.positives, self.negatives)
        )
        sums = np.zeros(len(starts))
        for first in range(0, len(self.scores), _BLOCK):
            block = self._block(first)
            low, high = starts.searchsorted([first, first + len(block.scores) - 1], "right")
            within = (starts[low - 1 : high] - first).clip(0)
            sums[low - 1 : high] += np.add.reduceat(block.scores * block.rows, within)
        ends = np.append(starts[1:], len(self.scores)) - 1
        means = np.clip(sums / (positives + negatives), self.scores[starts], self.scores[ends])
        tally = self.tally and replace(self.tally._merged(starts), scores=means)
        return ScoreCounts(means, positives, negatives, tally, self.excess_noise)

    @property
    def whole(self) -> Block:
        return Block(self.scores, self.positives.astype(float), self.negatives.astype(float))

    def histogram(self, edges: Floats) -> tuple[Floats, Floats]:
        """Each class's share of its own rows in each bin."""
        places = self.scores.searchsorted(edges)
        spans = [slice(low, high) for low, high in pairwise(places)]
        totals = self.positive_count, self.negative_count
        positive, negative = (
            np.array([counts[span].sum() for span in spans]) / (total or 1)
            for counts, total in zip((self.positives, self.negatives), totals, strict=True)
        )
        return positive, negative

    def auc(self) -> float:
        def within(block: Block) -> tuple[float, float, float]:
            _, positives, negatives = block
            beaten = negatives.cumsum() - negatives / 2
            return (positives * beaten).sum(), positives.sum(), negatives.sum()

        below, wins = 0.0, 0.0
        for own, positives, negatives in self.each_block(within):
            wins += float(own + positives * below)
            below += float(negatives)
        return wins / (self.positive_count * below)

    @property
    def separated(self) -> bool:
        """Whether some cut leaves no class on the other's side."""
        (first, last), (other_first, other_last) = (
            ((counts > 0).argmax(), len(counts) - 1 - (counts > 0)[::-1].argmax())
            for counts in (self.positives, self.negatives)
        )
        return bool(last <= other_first or other_last <= first)


def _tallied(positive: Floats, negative: Floats) -> tuple[NDArray[Any], ...]:
    """The distinct values of two sorted arrays, and how often each is in either."""
    both = np.concatenate([positive, negative])
    order = both.argsort(kind="stable")  # a merge of two sorted runs
    scores, is_positive = both[order], order < len(positive)
    if (changes := scores[1:] != scores[:-1]).all():
        return scores, is_positive, ~is_positive
    starts = np.flatnonzero(np.concatenate([[True], changes]))
    positives = np.add.reduceat(is_positive, starts, dtype=np.intp)
    return scores[starts], positives, np.diff(starts, append=len(scores)) - positives


def _design_effect(positive: Floats, negative: Floats) -> float:
    """The variance of the share of positives under these weights, over that if they were counts."""
    # Half a row of each class stands in for one that chance has left out.
    p, n = float(positive.sum()) + 0.5, float(negative.sum()) + 0.5
    as_counts = float(positive.sum()) * n * n + float(negative.sum()) * p * p
    weighted = float(positive @ positive) * n * n + float(negative @ negative) * p * p
    return weighted / as_counts if as_counts else 1.0


def _sums_of_runs(weights: Floats, lengths: Counts) -> Floats:
    """The sums of consecutive runs of weights, of these lengths."""
    sums, held = np.zeros(len(lengths)), lengths > 0
    runs = lengths[held].astype(np.intp)
    sums[held] = np.add.reduceat(weights, runs.cumsum() - runs).clip(_LEAST_WEIGHT)
    return sums
