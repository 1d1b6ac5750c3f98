"""Two-class rows in order of score, with the rows that share a score counted together."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from math import isclose
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlog1py, xlogy

from scoreviz.model.calibration.dataset import Dataset, Indices, Scores
from scoreviz.model.functions import Floats, Function

_BLOCK = 1 << 15  # scores; few enough for a block's temporary arrays to stay in the cache
_GROUPS_IN_A_TAIL = 30
_STRETCH_EDGES = np.array([0.2, 0.4, 0.6, 0.8])  # as shares of the weight
_MIN_WEIGHT = 1e-100  # a weight that rounded to 0 would leave a score with no rows
_MAX_SCORED_SINGLY = 1_000_000
_RUN, _NARROW = 64, 5e-4  # a run of neighbouring scores, and the width under which it is merged
_ECE_BINS = 10
_ECE_EDGES = np.linspace(0, 1, _ECE_BINS + 1)[1:-1]
_FINE_STEP = 2e-4
_STEPS_BELOW_ONE = (2**-7, 2**-8, 2**-10, 2**-11)  # of bfloat16 and float16
_SATURATED_SHARE = 0.02  # of the rows
_BULK = (0.05, 0.95)  # the quantiles between which scores count as ordinary
_OUTLIER_DISTANCE = 10  # from the bulk, in widths of the bulk

Counts = NDArray[Any]  # of rows as integers, or of their weights as floats
ResultT = TypeVar("ResultT")


class Bins(NamedTuple):
    """Groups of rows, each with one score and a count of either class."""

    scores: Floats
    positives: Counts
    negatives: Counts

    @property
    def rows(self) -> Counts:
        return np.asarray(self.positives + self.negatives)

    def select(self, which: Any) -> "Bins":
        """Return the groups that this index picks."""
        return Bins._make(column[which] for column in self)

    def log_loss(self, probabilities: Floats, floor: float = 0) -> float:
        """Return the total log loss of one probability a group, kept `floor` from 0 and 1."""
        p = probabilities.clip(floor, 1 - floor)
        return -float((xlogy(self.positives, p) + xlog1py(self.negatives, -p)).sum())

    def binned_gaps(self) -> Floats:
        """Return the expected less the observed positives, in even bins of probability."""
        gaps = self.rows * self.scores - self.positives
        return np.asarray(np.bincount(_ECE_EDGES.searchsorted(self.scores), gaps, _ECE_BINS), float)

    @property
    def ece(self) -> float:
        """The expected calibration error, if the scores are probabilities."""
        return float(np.abs(self.binned_gaps()).sum() / self.rows.sum())


def map_blocks(work: Callable[[Bins], ResultT], blocks: Sequence[Bins]) -> list[ResultT]:
    """Apply `work` to each block, on two threads and with NumPy's warnings off."""

    def quietly(block: Bins) -> ResultT:
        with np.errstate(all="ignore"):
            return work(Bins._make(np.asarray(column, float) for column in block))

    if len(blocks) == 1:
        return [quietly(blocks[0])]
    with ThreadPoolExecutor(2) as threads:
        return list(threads.map(quietly, blocks))


def effective_weights(weights: Floats) -> Floats:
    """Scale weights to add up to Kish's effective sample size, (Σw)² / Σw²."""
    scaled: Floats = np.maximum(weights / weights.max(), _MIN_WEIGHT)
    scaled *= scaled.sum() / (scaled @ scaled)
    return scaled


@dataclass(frozen=True, eq=False)
class ScoreCounts:
    """Each distinct score with its rows. If those have weights, effective weights are counted."""

    scores: Floats  # ascending. The first and the last may be infinite
    positives: Counts
    negatives: Counts
    by_number: "ScoreCounts | None" = None  # the same rows without their weights
    design_effect: float = 1.0  # how much more chance moves a loss than the effective size says

    @classmethod
    def of(cls, dataset: Dataset) -> "ScoreCounts":
        """Count the rows of a two-class dataset."""
        labels = dataset.y.astype(bool)
        plain = cls(*_count_distinct(dataset.scores, labels))
        if dataset.weights is None or np.ptp(dataset.weights) == 0:
            return plain
        order = dataset.scores.argsort()
        labels, weights = labels[order], dataset.weights[order]
        del order
        weights = effective_weights(weights)
        cuts = weights.cumsum().searchsorted(weights.sum() * _STRETCH_EDGES)
        effect = max(1.0, *map(_design_effect, np.split(weights, cuts), np.split(labels, cuts)))
        starts = np.r_[0, plain.cumulative_rows[:-1]]
        sums = [np.add.reduceat(weights * side, starts) for side in (labels, ~labels)]
        return cls(plain.scores, sums[0], sums[1], plain, effect)

    @property
    def unweighted(self) -> "ScoreCounts":
        return self.by_number or self

    @property
    def bins(self) -> Bins:
        return Bins(self.scores, self.positives, self.negatives)

    @cached_property
    def class_sizes(self) -> tuple[float, float]:
        """The numbers of positive and of negative rows."""
        return self.positives.sum().item(), self.negatives.sum().item()

    @property
    def count(self) -> float:
        return sum(self.class_sizes)

    @property
    def half_a_row(self) -> float:
        """A probability that is too small for these rows to tell from 0."""
        return 0.5 / self.count

    @property
    def in_unit(self) -> bool:
        """Whether every score lies in [0, 1]."""
        return bool(self.scores[0] >= 0 and self.scores[-1] <= 1)

    @cached_property
    def cumulative_rows(self) -> Counts:
        """The number of rows up to and including each score."""
        rows = self.unweighted.bins.rows
        return rows.cumsum(dtype=np.int32, out=rows)

    def quantile(self, share: float) -> float:
        """Return the finite score nearest to this quantile of the rows by number."""
        rank = np.int32(share * (self.unweighted.count - 1))
        score = self.scores[self.cumulative_rows.searchsorted(rank, "right")]
        ends = np.r_[self.scores[:2], self.scores[-2:]]
        finite = ends[np.isfinite(ends)]
        return float(score.clip(finite.min(), finite.max())) if finite.size else 0.0

    def rows_in(self, part: slice) -> int:
        """Return the number of rows in this stretch of the scores."""
        return int(sum(column.sum() for column in self.unweighted.bins.select(part)[1:]))

    def rows_between(self, low: float, high: float) -> int:
        """Return the number of rows whose score lies in [low, high]."""
        search = self.scores.searchsorted
        return self.rows_in(slice(search(low), search(high, "right")))

    def stretch_where(self, holds: Callable[[Floats], Any]) -> slice:
        """Find the scores that pass a test, if those are all the scores on one side of a cut."""
        first, last = holds(self.scores[[0, -1]])
        if first == last:
            return slice(0, len(self.scores) if first else 0)
        cut = bisect_left(self.scores, True, key=lambda score: holds(score) != first)
        return slice(0, cut) if first else slice(cut, len(self.scores))

    def blocks(self, cuts: Iterable[int] = ()) -> list[Bins]:
        """Split the scores into small blocks. One starts at each of the indices `cuts`."""
        edges = sorted({*range(0, len(self.scores), _BLOCK), *cuts, len(self.scores)})
        return [self.bins.select(slice(*ends)) for ends in pairwise(edges)]

    def condensed(self, log_odds: Function) -> list[Bins]:
        """Return blocks on which any smooth map has the loss that it has on all rows.

        Past a million scores, neighbours whose `log_odds` hardly differ are merged into the mean
        score of either class. The blocks are then no longer in order.
        """
        if len(self.scores) <= _MAX_SCORED_SINGLY:
            return self.blocks()
        middle = self.scores[[len(self.scores) // 6, -len(self.scores) // 6]]
        width = _NARROW * min(1, np.ptp(log_odds(middle)) / 2)

        def condense(block: Bins) -> Bins:
            if len(block.scores) % _RUN:
                return block
            runs = Bins._make(column.reshape(-1, _RUN) for column in block)
            low, high = runs.scores[:, 0], runs.scores[:, -1]
            narrow = log_odds(high) - log_odds(low) < width
            parts = [Bins._make(column[~narrow].ravel() for column in runs)]
            for side, counts in enumerate(runs[1:]):
                total = counts.sum(axis=1)
                mean = (np.einsum("ij,ij->i", runs.scores, counts) / total).clip(low, high)
                merged = Bins(mean, total * (1 - side), total * side)
                parts.append(merged.select(narrow & (total > 0)))
            scores, *classes = map(np.concatenate, zip(*parts, strict=True))
            return Bins(scores, *(each.astype(self.positives.dtype) for each in classes))

        return map_blocks(condense, self.blocks())

    def grouped(self, limit: int) -> "ScoreCounts":
        """Merge the rows into about `limit` groups, small in the tails and around a rare class."""
        size, rows = len(self.scores), self.unweighted
        if size <= limit:
            return self
        shares = np.linspace(0, 1, limit // 2, endpoint=False)
        tails = np.geomspace(1, size / 10, _GROUPS_IN_A_TAIL).astype(np.intp)
        starts = [np.zeros(1, np.intp), tails, size - tails]
        for counts, total in zip(rows.bins[1:], rows.class_sizes, strict=True):
            marks = (shares * total).astype(np.int32)
            starts.append(counts.cumsum(dtype=np.int32).searchsorted(marks, "right"))
        # Many rows at one score, as at an exact 0 or 1, are a group to themselves.
        crowded = np.flatnonzero(rows.bins.rows > int(2 * rows.count / limit))
        places = np.unique(np.concatenate([*starts, crowded, crowded + 1]))
        return self._merged(places[places < size])

    def _merged(self, starts: Indices) -> "ScoreCounts":
        """Merge the scores from each start to the next into their mean."""
        positives, negatives = (np.add.reduceat(c, starts, dtype=c.dtype) for c in self.bins[1:])
        ends = np.append(starts[1:], len(self.scores))
        rows, groups = self.bins.rows, map(slice, starts.tolist(), ends.tolist())
        sums = np.array([(self.scores[group] * rows[group]).sum() for group in groups])
        means = (sums / (positives + negatives)).clip(self.scores[starts], self.scores[ends - 1])
        by_number = self.by_number and replace(self.by_number._merged(starts), scores=means)
        return ScoreCounts(means, positives, negatives, by_number, self.design_effect)

    def histogram(self, edges: Floats) -> tuple[Floats, Floats]:
        """Return the shares of the positive rows, and of the negative, between the edges."""
        spans = [slice(*ends) for ends in pairwise(self.scores.searchsorted(edges))]
        positive, negative = (
            np.array([counts[span].sum() for span in spans]) / (total or 1)
            for counts, total in zip(self.bins[1:], self.class_sizes, strict=True)
        )
        return positive, negative

    def auc(self) -> float:
        """Return the area under the ROC curve. Both classes must have rows."""

        def within(block: Bins) -> tuple[float, float, float]:
            beaten = block.negatives.cumsum() - block.negatives / 2
            return (block.positives * beaten).sum(), block.positives.sum(), block.negatives.sum()

        wins, positives, negatives = np.transpose(map_blocks(within, self.blocks()))
        below = negatives.cumsum() - negatives
        return float((wins.sum() + positives @ below) / (positives.sum() * negatives.sum()))

    @cached_property
    def overlap(self) -> int:
        """The number of distinct scores in the range that both classes span."""
        present = self.positives > 0, self.negatives > 0
        outside = max(p.argmax() for p in present) + max(p[::-1].argmax() for p in present)
        return max(len(self.scores) - int(outside), 0)

    def saturation(self) -> tuple[int, float]:
        """Return 0 or 1, and the share of the probabilities that rounded to it, if many did."""
        found = 0, 0.0
        for value, inner in ((0, 1), (1, -2)) if self.in_unit and len(self.scores) > 2 else ():
            share = self.rows_between(value, value) / self.unweighted.count
            # The step to the next score must be a float's, and not one vote of many.
            step = abs(self.scores[inner] - value)
            coarse = value == 1 and any(isclose(step, s, rel_tol=0.02) for s in _STEPS_BELOW_ONE)
            if (step < _FINE_STEP or coarse) and share >= _SATURATED_SHARE and share > found[1]:
                found = value, share
        return found

    def outliers(self) -> tuple[int, float]:
        """Count the finite scores far from the rest, and give the farthest. No probability is."""
        least, low, high, most = map(self.quantile, (0, *_BULK, 1))
        reach = _OUTLIER_DISTANCE * (high - low)
        ordinary = self.rows_between(max(low - reach, least), min(high + reach, most))
        rows = self.rows_between(least, most) - ordinary if reach and not self.in_unit else 0
        return rows, max(least, most, key=lambda score: abs(score - low))


def _count_distinct(scores: Scores, labels: NDArray[np.bool_]) -> tuple[Counts, Counts, Counts]:
    """Count either class at each score, a stretch at a time so as to need little memory."""
    with ThreadPoolExecutor(1) as thread:
        sorting = thread.submit(np.sort, scores)
        positive = scores[labels]
        positive.sort()
    ordered = sorting.result()
    cuts = np.unique(ordered[_BLOCK::_BLOCK])
    stretches = (np.split(each, each.searchsorted(cuts)) for each in (ordered, positive))
    positives, negatives = np.empty((2, len(ordered)), np.int32)
    filled = 0
    for every, some in zip(*stretches, strict=True):
        starts = np.flatnonzero(np.r_[len(every) > 0, every[1:] != every[:-1]])
        distinct, part = every[starts], slice(filled, filled + len(starts))
        positives[part] = np.bincount(distinct.searchsorted(some), minlength=len(starts))
        negatives[part] = np.diff(starts, append=len(every)) - positives[part]
        ordered[part], filled = distinct, part.stop
    return ordered[:filled], positives[:filled], negatives[:filled]


def _design_effect(weights: Floats, labels: NDArray[np.bool_]) -> float:
    """Return the variance of the weighted share of positives, over that if weights were counts."""
    positive, negative = weights[labels], weights[~labels]
    # Half a row of each class stands in for one that chance has left out.
    p, n = positive.sum() + 0.5, negative.sum() + 0.5
    as_counts = positive.sum() * n * n + negative.sum() * p * p
    weighted = positive @ positive * n * n + negative @ negative * p * p
    return float(weighted / as_counts) if as_counts else 1.0
