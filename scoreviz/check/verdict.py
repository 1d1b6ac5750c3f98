"""Fits and scores every candidate map, and says which the scores behave like."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from scoreviz.check.candidates import Candidate, scored_maps, scored_steps
from scoreviz.check.isotonic import isotonic
from scoreviz.check.maps import NAMED, named_maps, offset_map, platt_map
from scoreviz.check.platt import Line, fit_line
from scoreviz.check.pool import Block, Pool, Rows
from scoreviz.check.rule import Kind, Obstacle, decide, obstacle_to_advice, obstacle_to_fitting
from scoreviz.check.shapes import Axis
from scoreviz.core.errors import InputError, unknown_name
from scoreviz.core.progress import Progress

_GROUPS_FOR_PICTURES = 2000  # more than a plot is wide in pixels
_GROUPS_FOR_FITTING = 30_000  # quick to fit, and within a Newton step or so of the fit to all rows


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
    """The verdict on these rows, whose arrays it sorts. Raises InputError if there are none."""
    if not len(rows.positive) + len(rows.negative):
        raise InputError("No row has both a score and a label.")
    pool = Pool.of(rows)
    progress.reach(0.25)
    groups, axis, steps = pool.grouped(_GROUPS_FOR_PICTURES), Axis.for_scores(pool), isotonic(pool)
    progress.reach(0.4)
    obstacle = obstacle_to_fitting(pool)
    auc = pool.auc() if 0 < pool.positive_count < pool.count else None
    maps, platt, offset = named_maps(pool), None, None
    if obstacle is None:
        rough = pool.grouped(_GROUPS_FOR_FITTING)
        platt, offset = (fit_line(pool, rough, axis.of, free_slope=free) for free in (True, False))
        if offset:
            maps["offset"] = offset_map(offset, axis)
        if platt:
            maps["platt"] = platt_map(platt, axis)
    progress.reach(0.6)
    scored = scored_maps(pool, maps, steps, progress)
    kind: Kind = "abstain"
    links: Sequence[str] = ()
    advised = None
    if obstacle is None and auc is not None:
        scored["isotonic"] = scored_steps(pool, steps)
        losses = {name: candidate.charged for name, candidate in scored.items()}
        obstacle = obstacle_to_advice(pool, losses, auc)
        if obstacle is None:
            kind, links, advised = decide(losses)
    kept = [c for c in scored.values() if obstacle is None or c.name in NAMED]
    ranked = {c.name: c for c in sorted(kept, key=lambda c: (c.log_loss, c.charged))}
    return Verdict(
        pool=pool,
        groups=groups,
        skipped=rows.skipped,
        notes=rows.notes,
        axis=axis,
        kind=kind,
        links=tuple(links),
        obstacle=obstacle,
        advised=advised,
        auc=auc,
        platt=platt,
        offset=offset,
        candidates=ranked,
    )
