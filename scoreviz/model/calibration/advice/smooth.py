"""The smooth map: an average of simple and flexible fits, each weighted by how well it predicts.

The weights are Akaike's, tempered: S. Buckland, K. Burnham and N. Augustin (1997),
"Model selection: an integral part of inference".
"""

import math
from collections.abc import Iterable

import numpy as np
from scipy.special import expit, logit, ndtri, softmax

from scoreviz.model.calibration.advice.curves import fit_bent, fit_offset, fit_scale, fit_straight
from scoreviz.model.calibration.advice.shapes import PiecewiseLinearLogit
from scoreviz.model.calibration.fitting.shapes import Axis, OnAxis
from scoreviz.model.calibration.pool import Block
from scoreviz.model.functions import Floats
from scoreviz.model.links.link import Link

LEAST_FLOOR = 1e-7  # 1 − floor still differs from 1 in float32
_LARGEST_FLOOR = 0.0005
_PENALTIES = (10.0, 1.0)
_TEMPERING = 0.6  # under 1, since no member is the truth and few rows favour one by luck
_NEAREST_TO_ONE = 2e-16
_BEYOND = np.array([0.1, 0.25, 0.5, 1, 2])  # where the map is carried on to, in ranges of the rows
_MOST_KNOTS = 12
_NEGLIGIBLE = 0.05  # nats in all: what leaving out the other knots may cost


def floor_for(rows: float) -> float:
    """The least probability that this many rows can support."""
    return float(f"{min(max(0.25 / rows, LEAST_FLOOR), _LARGEST_FLOOR):.1g}")


def finite_axis(scores: Floats, axis: Axis) -> Floats:
    """z at each score. An exact 0 or 1 sits just beyond the most extreme other score."""
    if not axis.is_logit:
        return scores
    inner = scores[(scores > 0) & (scores < 1)]
    low, high = inner.min(initial=0.5), inner.max(initial=0.5)
    ends = max(low / 2, math.ulp(0)), 1 - max((1 - high) / 2, _NEAREST_TO_ONE)
    return np.asarray(logit(scores.clip(*ends)))


def blend(groups: Block, z: Floats, axis: Axis, named: Iterable[Floats]) -> Floats:
    """The average, at each group, of the fits and of the links whose probabilities are `named`."""
    curves = [fit_offset(z, groups), fit_scale(z, groups)]
    for variable in (z, groups.scores) if axis.is_logit else (z,):
        curves += [fit_straight(variable, groups), *fit_bent(variable, groups, _PENALTIES)]
    # Ranks serve where the scores' own spacing means little, as with naive Bayes.
    ranks = (groups.rows.cumsum() - groups.rows / 2 + 0.5) / (groups.rows.sum() + 1)
    curves += fit_bent(ndtri(ranks), groups, _PENALTIES[-1:])
    members = [(expit(curve.log_odds), curve.freedom) for curve in curves]
    members += [(p, 0) for p in named if p[-1] >= p[0]]
    floor = floor_for(groups.rows.sum())
    table = np.array([p for p, _ in members]).clip(floor, 1 - floor)
    costs = np.array([groups.log_loss(p) + m[1] for p, m in zip(table, members, strict=True)])
    weights = softmax(-_TEMPERING * costs)
    return np.asarray(weights @ table)


def smooth_map(groups: Block, axis: Axis, named: Iterable[Link]) -> Link:
    """The blend as a link with few knots."""
    wide, z = _carried_on(groups, axis)
    p = blend(wide, z, axis, [link.probability(wide.scores) for link in named])
    z, first = np.unique(z, return_index=True)
    log_odds = np.maximum.accumulate(logit(p[first]))
    kept = _knots(z, log_odds, np.add.reduceat(wide.rows, first))
    shape = PiecewiseLinearLogit(_shortened(z[kept]), tuple(log_odds[kept].round(3).tolist()))
    formula = f"a curve through {len(kept)} points"
    return Link("Smooth", formula, OnAxis(shape, Axis(axis.is_logit)))


def _carried_on(groups: Block, axis: Axis) -> tuple[Block, Floats]:
    """The groups with empty ones beyond each end, where fresh scores may fall, and z at each."""
    z = finite_axis(groups.scores, axis)
    below, above = z[0] - np.ptp(z) * _BEYOND[::-1], z[-1] + np.ptp(z) * _BEYOND
    if axis.is_logit:  # nothing lies beyond an exact 0 or 1
        below, above = (
            below[expit(below) < groups.scores[0]],
            above[expit(above) > groups.scores[-1]],
        )
    ends = (expit(below), expit(above)) if axis.is_logit else (below, above)
    counts = (np.pad(c, (len(below), len(above))) for c in (groups.positives, groups.negatives))
    return Block(np.r_[ends[0], groups.scores, ends[1]], *counts), np.r_[below, z, above]


def _knots(z: Floats, log_odds: Floats, rows: Floats) -> list[int]:
    """The points to join: each next one is where the line so far costs the most."""
    p, kept = expit(log_odds), [0, len(z) - 1]
    rows = np.maximum(rows, rows.sum() / len(z) / 4)  # fresh rows may fall where none has yet
    while len(kept) < _MOST_KNOTS:
        line = np.interp(z, z[kept], log_odds[kept])
        costs = (expit(line) - p) * (line - log_odds) / 2
        if rows @ costs < _NEGLIGIBLE:
            break
        stretch = int(np.add.reduceat(rows * costs, kept[:-1]).argmax())
        low, high = kept[stretch : stretch + 2]
        kept.insert(stretch + 1, low + int(costs[low:high].argmax()))
    return kept


def _shortened(knots: Floats) -> tuple[float, ...]:
    """Each knot with only the digits that tell it well from its neighbours."""
    gaps = np.diff(knots, prepend=-np.inf, append=np.inf)
    digits = 3 - np.floor(np.log10(np.minimum(gaps[:-1], gaps[1:])))
    return tuple(round(float(k), int(d)) for k, d in zip(knots, digits, strict=True))
