"""Which decisions at a threshold change when another map replaces the one in use."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from scoreviz.core.errors import InputError
from scoreviz.model.calibration.pool import ScoreCounts
from scoreviz.model.calibration.verdict import Verdict
from scoreviz.model.links.link import Link


class Decisions(NamedTuple):
    """A row is called positive if its probability is at least the threshold."""

    threshold: float
    cut_now: float | None  # on the raw score; None if the map never crosses the threshold
    cut_fixed: float | None
    band: tuple[float, float]  # the present probabilities between which decisions change
    to_positive: int  # rows, whatever their weights
    to_negative: int

    @property
    def changed(self) -> int:
        return self.to_positive + self.to_negative


def decisions(verdict: Verdict, name: str | None, threshold: float) -> Decisions:
    """The map in use beside the named one, or else the advised one.

    Raises InputError if there is no such map, or the threshold is not between 0 and 1.
    """
    if not 0 < threshold < 1:
        raise InputError(f"The threshold must be between 0 and 1, not {threshold:g}.")
    pool, now, fixed = verdict.pool.unweighted, verdict.in_use.map, verdict.candidate(name).map
    before, after = (_called_positive(pool, link, threshold) for link in (now, fixed))
    both = slice(max(before.start, after.start), min(before.stop, after.stop))
    was, will, stay = map(pool.rows_in, (before, after, both))
    cut_now, cut_fixed = (_cut(link, threshold) for link in (now, fixed))
    never_crossed = 0.0 if will else 1.0
    edge = never_crossed if cut_fixed is None else float(now.probability(cut_fixed))
    band = min(edge, threshold), max(edge, threshold)
    return Decisions(threshold, cut_now, cut_fixed, band, will - stay, was - stay)


def _cut(link: Link, threshold: float) -> float | None:
    score = float(link.score(threshold))
    return score if np.isfinite(score) else None


def _called_positive(pool: ScoreCounts, link: Link, threshold: float) -> slice:
    """The stretch of the pool's scores that a monotone link calls positive."""
    first, last = link.probability(pool.scores[[0, -1]])
    rising = bool(first <= last)

    def is_past(score: float) -> bool:
        return bool(link.probability(score) >= threshold) == rising

    turn = bisect_left(pool.scores, True, key=is_past)
    return slice(turn, len(pool.scores)) if rising else slice(0, turn)
