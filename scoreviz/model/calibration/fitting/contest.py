"""Fits every map that the rows allow, and scores each one."""

import math
from typing import NamedTuple

import numpy as np

from scoreviz.core.progress import Progress
from scoreviz.model.calibration.advice.curves import fit_scale
from scoreviz.model.calibration.advice.folds import out_of_fold
from scoreviz.model.calibration.advice.smooth import smooth_map
from scoreviz.model.calibration.fitting import maps, rule
from scoreviz.model.calibration.fitting.candidates import (
    Candidate,
    calibration_error,
    scored_maps,
    scored_steps,
)
from scoreviz.model.calibration.fitting.isotonic import isotonic
from scoreviz.model.calibration.fitting.platt import Line, fit_line
from scoreviz.model.calibration.fitting.runs import MOST_ONE_BY_ONE
from scoreviz.model.calibration.fitting.shapes import Axis
from scoreviz.model.calibration.pool import Block, ScoreCounts
from scoreviz.model.links.link import Link

_GROUPS_FOR_LINES = 30_000  # quick to fit, and within a Newton step or so of the fit to all rows
_GROUPS_FOR_CURVES = 1000


class CalibratorComparison(NamedTuple):
    groups: Block
    axis: Axis
    obstacle: rule.Obstacle | None
    auc: float | None
    platt: Line | None
    offset: Line | None
    temperature: float | None
    losses: dict[str, float]  # charged, of every map that was tried
    candidates: dict[str, Candidate]  # the smooth map is among them if a map can be advised
    held_out: dict[str, Block]


def contest(pool: ScoreCounts, name: str, in_use: Link, progress: Progress) -> CalibratorComparison:
    """The named links, the map in use under this name, and the fitted maps."""
    coarse = pool.coarsened(_GROUPS_FOR_LINES)
    summary = coarse.summarised(_GROUPS_FOR_CURVES)
    rough, groups, axis, steps = coarse.whole, summary.whole, Axis.for_scores(pool), isotonic(pool)
    progress.reach(0.4)
    obstacle = rule.obstacle_to_fitting(pool)
    auc = pool.auc() if pool.positive_count and pool.negative_count else None
    named, lines = maps.named_maps(pool) | {name: in_use}, {}
    platt = offset = temperature = None
    if obstacle is None:
        platt, offset = (fit_line(pool, rough, axis.of, free_slope=free) for free in (True, False))
        temperature = _temperature(groups, axis)
        lines = _lines(axis, platt, offset, temperature)
    links, unusual = named | lines, dict[str, Link]()
    if auc is not None and rule.allows_a_map(pool, obstacle, auc):
        unusual, links["smooth"] = _curved(groups, axis, named, lines, pool.half_a_row)
        links |= unusual
    progress.reach(0.6)
    # Among millions of scores, the maps that were fitted to groups are scored on groups.
    roughly = {*unusual, "temperature", "smooth"} if len(pool.scores) > MOST_ONE_BY_ONE else set()
    scored: dict[str, Candidate] = {}
    for rows, names in (pool, links.keys() - roughly), (coarse, links.keys() & roughly):
        scored |= scored_maps(rows, {k: links[k] for k in links if k in names}, steps, progress)
    if obstacle in (None, "few_scores"):
        scored["isotonic"] = scored_steps(pool, steps)
    losses = {key: each.charged for key, each in scored.items()}
    if obstacle is None and auc is not None:
        obstacle = rule.obstacle_to_advice(pool, losses, auc)
    advisable = auc is not None and rule.allows_a_map(pool, obstacle, auc)
    if obstacle:
        scored = {k: c for k, c in scored.items() if k in named or (k == "smooth" and advisable)}
    held_out = {}
    if advisable:
        blended = [*named.values(), *(links[k] for k in unusual if rule.stands_out(k, losses))]
        folds = out_of_fold(groups, summary.unweighted.whole, axis, blended)
        held_out = {key: rows for key, rows in folds.items() if key in scored}
    candidates = {k: _completed(c, rough, groups, held_out.get(k)) for k, c in scored.items()}
    return CalibratorComparison(
        groups, axis, obstacle, auc, platt, offset, temperature, losses, candidates, held_out
    )


def _temperature(groups: Block, axis: Axis) -> float | None:
    """To the three digits that are shown, so that typing it gives the same map."""
    slope = float(fit_scale(axis.of(groups.scores), groups).coefficients[0])
    return float(f"{1 / slope:.3g}") if slope > 0 and math.isfinite(1 / slope) else None


def _lines(
    axis: Axis, platt: Line | None, offset: Line | None, temperature: float | None
) -> dict[str, Link]:
    lines = {}
    if offset:
        lines["offset"] = maps.offset_map(offset, axis)
    if platt:
        lines["platt"] = maps.platt_map(platt, axis)
    if temperature:
        lines["temperature"] = maps.temperature_map(temperature, axis)
    return lines


def _curved(
    groups: Block, axis: Axis, named: dict[str, Link], lines: dict[str, Link], floor: float
) -> tuple[dict[str, Link], Link]:
    """The best other link of the catalogue, if it fits where no usual one does; the smooth map."""

    def charged(name: str, link: Link) -> float:
        return groups.log_loss(link.probability(groups.scores), floor) + rule.CHARGES.get(name, 0)

    name, link = maps.best_of_catalogue(groups, axis, floor)
    losses = {key: charged(key, each) for key, each in (named | lines | {name: link}).items()}
    if lines and rule.stands_out(name, losses):
        return {name: link}, smooth_map(groups, axis, [*named.values(), link])
    smooth = smooth_map(groups, axis, named.values())
    best = charged("smooth", smooth)
    fitting = [key for key in losses if rule.is_as_good(losses[key], best)]
    alone = name in fitting and not {*named, "offset"} & {*fitting}
    return {name: link} if lines and alone else {}, smooth


def _completed(
    candidate: Candidate, rough: Block, groups: Block, held_out: Block | None
) -> Candidate:
    """With its ECE, and its loss out of fold if it is fitted."""
    if held_out is None:
        predicted = rough._replace(scores=candidate.map.probability(rough.scores))
        return candidate._replace(ece=calibration_error(predicted))
    rows = float(np.sum(groups.rows))
    return candidate._replace(
        ece=calibration_error(held_out), out_of_fold=held_out.log_loss(held_out.scores) / rows
    )
