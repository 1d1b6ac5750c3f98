"""Judges every candidate map, and says which the scores behave like.

The rule and its constants are set out in resources/manual/check-method.md.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from scoreviz.check.isotonic import Staircase, isotonic
from scoreviz.check.maps import NAMED, Axis, ScoreMap, line_map, named_maps, step_map
from scoreviz.check.platt import Line, fit_line
from scoreviz.check.pool import Block, Pool, Rows
from scoreviz.core.errors import InputError, unknown_name
from scoreviz.core.progress import Progress
from scoreviz.model.functions import Floats

Kind = Literal["fits", "unconfirmed", "tie", "none", "abstain"]
Obstacle = Literal["few_rows", "few_scores", "separation", "no_signal", "reversed"]

MARGIN = 4.6  # nats: a likelihood ratio of 100
FEWEST_ROWS = 10


class Candidate(NamedTuple):
    map: ScoreMap
    log_loss: float  # a mean, like the Brier score and its parts
    brier: float
    miscalibration: float
    discrimination: float
    uncertainty: float
    contradicted: int  # rows given probability 0 for the label that they have
    charged: float  # total clipped loss plus a charge for what was fitted: what the verdict uses


@dataclass(frozen=True, eq=False)
class Verdict:
    pool: Pool
    groups: Block  # the pool in at most a few thousand groups, for pictures
    skipped: int
    notes: tuple[str, ...]
    axis: Axis
    kind: Kind
    links: tuple[str, ...]
    obstacle: Obstacle | None
    advised: str | None  # the map to use
    auc: float | None
    platt: Line | None
    offset: Line | None
    candidates: dict[str, Candidate]  # by log loss, least first

    @property
    def first_choice(self) -> str:
        return self.advised or next(iter(self.candidates))

    def excess(self, candidate: Candidate) -> float:
        """Log loss above the Platt fit's, or above the least if there is no fit."""
        base = self.candidates.get("platt") or next(iter(self.candidates.values()))
        return candidate.log_loss - base.log_loss if math.isfinite(candidate.log_loss) else math.inf

    def candidate(self, name: str | None) -> Candidate:
        """The one named, or else the one advised."""
        name = name or self.advised
        if name is None:
            raise InputError(f"No map can be advised. Name one of {', '.join(self.candidates)}.")
        if name not in self.candidates:
            raise unknown_name("map", name, self.candidates)
        return self.candidates[name]


def judge(rows: Rows, progress: Progress) -> Verdict:
    if not len(rows.positive) + len(rows.negative):
        raise InputError("No row has both a score and a label.")
    pool = Pool.of(rows)
    progress.reach(0.25)
    groups, axis, steps = pool.grouped(2000), Axis.for_scores(pool), isotonic(pool)
    progress.reach(0.4)
    obstacle = _early_obstacle(pool)
    auc = pool.auc() if 0 < pool.positive_count < pool.count else None
    maps, platt, offset = named_maps(pool), None, None
    if obstacle is None:
        rough = pool.grouped(30_000)
        platt, offset = (fit_line(pool, rough, axis.of, free_slope=free) for free in (True, False))
        fitted = {"offset": offset, "platt": platt}
        maps += [line_map(name, line, axis) for name, line in fitted.items() if line]
    progress.reach(0.6)
    scored = _scored(pool, maps, steps, progress)
    kind: Kind = "abstain"
    links: Sequence[str] = ()
    advised = None
    if obstacle is None and auc is not None:
        scored["isotonic"] = _scored_steps(pool, steps)
        losses = {name: candidate.charged for name, candidate in scored.items()}
        obstacle = _late_obstacle(pool, losses, auc)
        if obstacle is None:
            kind, links, advised = decide(losses)
    kept = [c for c in scored.values() if obstacle is None or c.map.name in NAMED]
    ranked = {c.map.name: c for c in sorted(kept, key=lambda c: (c.log_loss, c.charged))}
    return Verdict(
        pool, groups, rows.skipped, rows.notes, axis, kind, tuple(links), obstacle, advised, auc,
        platt, offset, ranked,
    )  # fmt: skip


def _early_obstacle(pool: Pool) -> Obstacle | None:
    if min(pool.positive_count, pool.negative_count) < FEWEST_ROWS:
        return "few_rows"
    if len(pool.scores) < 3:
        return "few_scores"
    return "separation" if pool.separated else None


def _late_obstacle(pool: Pool, losses: dict[str, float], auc: float) -> Obstacle | None:
    counts = pool.positive_count, pool.negative_count
    base_rate_loss = -sum(count * math.log(count / pool.count) for count in counts)
    if base_rate_loss + 1 - _reference(losses) <= MARGIN:
        return "no_signal"
    return "reversed" if auc < 0.5 else None


def _reference(losses: dict[str, float]) -> float:
    return min(losses.get("platt", math.inf), losses["isotonic"])


def decide(losses: dict[str, float]) -> tuple[Kind, list[str], str]:
    """The verdict, the surviving links and the map to use, from each map's charged loss."""
    reference = _reference(losses)
    tolerance = max(MARGIN, 0.005 * reference)
    named = sorted((name for name in losses if name in NAMED), key=losses.__getitem__)
    best = next(
        (n for n in (named[0], "offset") if losses.get(n, math.inf) - reference <= tolerance), None
    )
    if best is None:
        wins = losses.get("platt", math.inf) - losses["isotonic"] > tolerance
        return "none", [], "isotonic" if wins else "platt"
    links = [
        best,
        *(name for name in named if name != best and losses[name] - losses[best] <= MARGIN),
    ]
    if len(links) > 1:
        return "tie", links, best
    sure = (math.sqrt(max(losses[best] - reference + 2, 0)) + 1.2) ** 2 <= 0.01 * reference
    return "fits" if sure else "unconfirmed", links, best


def _sums(maps: list[ScoreMap], floor: float, block: Block) -> Floats:
    """For each map: log loss, clipped log loss, squared error and contradicted rows."""
    found = np.zeros((len(maps), 4))
    low, high = math.log(floor), math.log1p(-floor)
    for row, each in zip(found, maps, strict=True):
        log_p, log_q = each.logs(block.scores)
        p = np.exp(log_p)
        row[2] = (block.positives * (1 - p) ** 2 + block.negatives * p * p).sum()
        for counts, logs in ((block.positives, log_p), (block.negatives, log_q)):
            least, most = logs.min(), logs.max()
            if least == -np.inf:
                row[3] += counts[logs == -np.inf].sum()
                logs = np.maximum(logs, -1e250)
            row[0] -= (total := (counts * logs).sum())
            row[1] -= (
                total if low <= least and most <= high else (counts * logs.clip(low, high)).sum()
            )
    return found


def _scored(
    pool: Pool, maps: list[ScoreMap], steps: Staircase, progress: Progress
) -> dict[str, Candidate]:
    def work(block: Block) -> Floats:
        progress.check()
        return _sums(maps, 0.5 / pool.count, block)

    totals = np.sum(pool.each_block(work), axis=0).tolist()
    progress.reach(0.9)
    scored = {}
    for each, (loss, clipped, squared, contradicted) in zip(maps, totals, strict=True):
        recalibrated = isotonic(pool, each.level_outside) if each.level_outside else steps
        charge = {"offset": 1, "platt": 2}.get(each.name, 0)
        scored[each.name] = Candidate(
            each,
            math.inf if contradicted else loss / pool.count,
            *_brier_parts(pool, squared, recalibrated),
            int(contradicted),
            clipped + charge,
        )
    return scored


def _scored_steps(pool: Pool, steps: Staircase) -> Candidate:
    charged = steps.log_loss(0.5 / pool.count) + 2 * len(steps.low)
    parts = _brier_parts(pool, steps.squared_error, steps)
    return Candidate(step_map(steps), steps.log_loss() / pool.count, *parts, 0, charged)


def _brier_parts(
    pool: Pool, squared_error: float, recalibrated: Staircase
) -> tuple[float, float, float, float]:
    """Brier score = miscalibration − discrimination + uncertainty."""
    brier, best = squared_error / pool.count, recalibrated.squared_error / pool.count
    rate = pool.positive_count / pool.count
    uncertainty = rate * (1 - rate)
    return brier, max(brier - best, 0.0), max(uncertainty - best, 0.0), uncertainty
