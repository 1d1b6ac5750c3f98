"""How well each map predicts the labels: its log loss, and its Brier score in parts."""

import math
from typing import NamedTuple

import numpy as np

from scoreviz.core.progress import Progress
from scoreviz.model.calibration.fitting import isotonic
from scoreviz.model.calibration.fitting.isotonic import Staircase
from scoreviz.model.calibration.fitting.maps import step_map
from scoreviz.model.calibration.fitting.rule import CHARGES, STEP_CHARGE
from scoreviz.model.calibration.fitting.runs import MOST_ONE_BY_ONE, Runs
from scoreviz.model.calibration.pool import Block, ScoreCounts
from scoreviz.model.functions import Floats
from scoreviz.model.links.link import Link

ECE_BINS = 10
_LOWEST_LOG = -1e250  # stands in for log 0, so that a count of 0 times it is 0 and not NaN


class Candidate(NamedTuple):
    name: str
    map: Link
    log_loss: float  # a mean, like the Brier score and its parts
    brier: float
    miscalibration: float
    discrimination: float
    uncertainty: float
    contradicted: int  # rows given probability 0 for the label that they have
    charged: float  # total clipped loss plus a charge for what was fitted: what the verdict uses
    ece: float = 0.0  # expected calibration error, out of fold if the map is fitted
    out_of_fold: float | None = None  # the mean log loss on rows left out, if the map is fitted

    @property
    def fresh_log_loss(self) -> float:
        """What to expect on new rows."""
        return self.log_loss if self.out_of_fold is None else self.out_of_fold


class _Totals(NamedTuple):
    log_loss: float
    clipped_loss: float  # with probabilities kept off 0 and 1, so that no one row decides
    squared_error: float
    contradicted: float


def _totals(link: Link, floor: float, block: Block) -> _Totals:
    low, high = math.log(floor), math.log1p(-floor)
    log_p, log_rest = link.logs(block.scores)
    p = np.exp(log_p)
    squared_error = (block.positives * (1 - p) ** 2 + block.negatives * p * p).sum()
    loss = clipped = contradicted = 0.0
    for counts, logs in ((block.positives, log_p), (block.negatives, log_rest)):
        least, most = logs.min(), logs.max()
        if least == -np.inf:
            contradicted += counts[logs == -np.inf].sum()
            logs = np.maximum(logs, _LOWEST_LOG)
        total = (counts * logs).sum()
        loss -= total
        clipped -= total if low <= least and most <= high else (counts * logs.clip(low, high)).sum()
    return _Totals(loss, clipped, squared_error, contradicted)


def scored_maps(
    pool: ScoreCounts, maps: dict[str, Link], steps: Staircase, progress: Progress
) -> dict[str, Candidate]:
    """A candidate for each map, under the same name, from one pass over the pool.

    `steps` is the pool's isotonic fit, against which miscalibration is measured.
    """

    def work(block: Block) -> Floats:
        progress.check()
        runs = Runs(block) if len(pool.scores) > MOST_ONE_BY_ONE else None
        return np.array(
            [
                _totals(link, pool.half_a_row, runs.condensed(link.logs) if runs else block)
                for link in maps.values()
            ]
        )

    sums = np.sum(pool.each_block(work), axis=0).tolist()
    progress.reach(0.9)
    scored = {}
    for (name, link), totals in zip(maps.items(), map(_Totals._make, sums), strict=True):
        ends = link.function.level_outside
        recalibrated = isotonic.clipped(pool, steps, ends) if ends else steps
        scored[name] = Candidate(
            name,
            link,
            math.inf if totals.contradicted else totals.log_loss / pool.count,
            *_brier_parts(pool, totals.squared_error, recalibrated),
            _contradicted(pool, link)
            if pool.tally and totals.contradicted
            else int(totals.contradicted),
            totals.clipped_loss / pool.excess_noise + CHARGES.get(name, 0),
        )
    return scored


def _contradicted(pool: ScoreCounts, link: Link) -> int:
    """By number of rows, not by weight."""
    parts = pool.unweighted.each_block(lambda block: _totals(link, pool.half_a_row, block))
    return int(sum(part.contradicted for part in parts))


def calibration_error(predicted: Block) -> float:
    """The ECE of rows whose scores are probabilities, over bins of equal width."""
    bins = np.linspace(0, 1, ECE_BINS + 1)[1:-1].searchsorted(predicted.scores)
    gaps = np.bincount(bins, predicted.rows * predicted.scores - predicted.positives)
    return float(np.abs(gaps).sum() / predicted.rows.sum())


def scored_steps(pool: ScoreCounts, steps: Staircase) -> Candidate:
    """The candidate for the pool's isotonic fit, which needs no pass over the rows."""
    charged = steps.log_loss(pool.half_a_row) / pool.excess_noise + STEP_CHARGE * len(steps.low)
    parts = _brier_parts(pool, steps.squared_error, steps)
    return Candidate("isotonic", step_map(steps), steps.log_loss() / pool.count, *parts, 0, charged)


def _brier_parts(
    pool: ScoreCounts, squared_error: float, recalibrated: Staircase
) -> tuple[float, float, float, float]:
    """Brier score = miscalibration − discrimination + uncertainty."""
    brier, best = squared_error / pool.count, recalibrated.squared_error / pool.count
    rate = pool.positive_count / pool.count
    uncertainty = rate * (1 - rate)
    return brier, max(brier - best, 0.0), max(uncertainty - best, 0.0), uncertainty
