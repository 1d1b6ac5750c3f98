"""Says whether the map in use is right, which map to use, and which link the scores behave like."""

import math
from dataclasses import dataclass

import numpy as np

from scoreviz.core.errors import InputError
from scoreviz.core.progress import Progress
from scoreviz.model.calibration.advice.advised import Advised
from scoreviz.model.calibration.advice.cause import Cause, likely_cause
from scoreviz.model.calibration.advice.choice import floored, simplest_good_map
from scoreviz.model.calibration.diagnosis import Gap, gap_between
from scoreviz.model.calibration.fitting import rule
from scoreviz.model.calibration.fitting.candidates import Candidate
from scoreviz.model.calibration.fitting.contest import CalibratorComparison, contest
from scoreviz.model.calibration.fitting.maps import CATALOGUE, MARGIN_LINKS, map_in_use
from scoreviz.model.calibration.fitting.platt import Line
from scoreviz.model.calibration.fitting.rule import Kind, Obstacle, Status
from scoreviz.model.calibration.fitting.shapes import Axis
from scoreviz.model.calibration.pool import Block, Rows, ScoreCounts
from scoreviz.model.functions import sigmoid


@dataclass(frozen=True, eq=False)
class Verdict(Advised[Candidate]):
    pool: ScoreCounts
    groups: Block  # the pool in about a thousand groups
    skipped: int
    notes: tuple[str, ...]
    axis: Axis
    status: Status
    gap: Gap | None  # of the map in use, if the rows allow an estimate
    cause: Cause | None
    kind: Kind
    links: tuple[str, ...]
    obstacle: Obstacle | None
    auc: float | None
    platt: Line | None
    offset: Line | None
    temperature: float | None
    unlisted: dict[str, Candidate]  # margin links that probabilities have no use for
    held_out: dict[str, Block]  # for each fitted map, the rows by out-of-fold probability

    @property
    def rows(self) -> int:
        """By number. `pool.count` is the effective number."""
        return int(self.pool.unweighted.count)

    @property
    def positives(self) -> int:
        return int(self.pool.unweighted.positive_count)

    @property
    def error(self) -> float | None:
        """The mean absolute error of the probabilities in use."""
        return self.gap.mean if self.gap else None

    @property
    def largest_error(self) -> float | None:
        return self.gap.largest if self.gap else None

    @property
    def every_candidate(self) -> dict[str, Candidate]:
        return self.candidates | self.unlisted

    def excess(self, candidate: Candidate) -> float:
        """Log loss above the Platt fit's, or above the least if there is no fit."""
        base = self.candidates.get("platt") or next(iter(self.candidates.values()))
        return candidate.log_loss - base.log_loss if math.isfinite(candidate.log_loss) else math.inf


def judge(rows: Rows, progress: Progress, using: str | None = None) -> Verdict:
    """The verdict on these rows, whose arrays it sorts.

    Args:
        rows: The scores by class, with any weights.
        progress: Is told how far the work is, and can cancel it.
        using: The map in use: a link as `--link` takes it, `probability` or `log_probability`.
            By default, scores in [0, 1] are taken as they stand, and others through σ(t).

    Raises:
        InputError: If there are no rows, or `using` is no map for these scores.
    """
    if not len(rows.positive) + len(rows.negative):
        raise InputError("No row has both a score and a label.")
    pool = ScoreCounts.of(rows)
    progress.reach(0.25)
    using_text, name, link = map_in_use(pool, using)
    found = contest(pool, name, link, progress)
    groups, scored, in_use = found.groups, dict(found.candidates), found.candidates[name]
    status = rule.status_of(pool, in_use.charged, found.losses, found.obstacle)
    kind, links = ("abstain", []) if found.obstacle else rule.decide(found.losses)
    advised = _advised(found, name, status, kind, links)
    if advised not in (None, "smooth"):
        scored[advised] = scored[advised]._replace(map=floored(scored[advised].map, groups))
    hidden = set(MARGIN_LINKS) - {name, advised, *links} if pool.in_unit else set()
    ranked = sorted(scored.values(), key=lambda c: (c.log_loss, c.charged))
    explained = status == "miscalibrated" and found.obstacle is None
    return Verdict(
        pool=pool,
        groups=groups,
        skipped=rows.skipped,
        notes=rows.notes,
        axis=found.axis,
        using=using_text,
        assumed=using is None,
        in_use=in_use,
        status=status,
        gap=_gap(found, in_use, status),
        cause=likely_cause(pool, groups, in_use, found.candidates, links) if explained else None,
        kind=kind,
        links=tuple(links),
        obstacle=found.obstacle,
        advised=advised,
        auc=found.auc,
        platt=found.platt,
        offset=found.offset,
        temperature=found.temperature,
        candidates={c.name: c for c in ranked if c.name not in hidden},
        unlisted={c.name: c for c in ranked if c.name in hidden},
        held_out=found.held_out,
    )


def _advised(
    found: CalibratorComparison, in_use: str, status: Status, kind: Kind, links: list[str]
) -> str | None:
    if "smooth" not in found.candidates:
        return None
    if status == "calibrated":
        return in_use
    barred = {*CATALOGUE} - {*links} | ({in_use} if status == "miscalibrated" else set())
    maps = {name: each for name, each in found.candidates.items() if name not in barred}
    return simplest_good_map(maps, found.groups, links[0] if kind == "fits" else None)


def _gap(found: CalibratorComparison, in_use: Candidate, status: Status) -> Gap | None:
    groups = found.groups
    if "smooth" in found.candidates:
        best = found.candidates["smooth"].map.probability(groups.scores)
    elif status != "miscalibrated":
        return None
    elif found.obstacle == "reversed" and found.platt:
        line = found.platt
        best = sigmoid(line.slope * found.axis.of(groups.scores) + line.intercept)
    elif found.obstacle == "few_scores":
        best = groups.positives / groups.rows
    else:
        best = np.full(len(groups.scores), groups.positives.sum() / groups.rows.sum())
    return gap_between(in_use.map.probability(groups.scores), best, groups)
