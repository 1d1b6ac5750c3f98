"""The smooth map: an average of simple and flexible fits, each weighted by how well it predicts.

The weights are Akaike's, tempered: S. Buckland, K. Burnham and N. Augustin (1997),
"Model selection: an integral part of inference".
"""

from collections.abc import Iterable

import numpy as np
from scipy.special import expit, logit, ndtri, softmax

from scoreviz.model.calibration.counts import Bins
from scoreviz.model.calibration.logistic import (
    FittedCurve,
    fit_offset,
    fit_platt,
    fit_scale,
    fit_splines,
)
from scoreviz.model.calibration.maps import Axis, OnAxis, PiecewiseLinearLogit
from scoreviz.model.functions import Floats
from scoreviz.model.links.link import Link

MIN_FLOOR = 1e-7  # 1 − floor still differs from 1 in float32
_MAX_FLOOR = 0.0005
_PENALTIES = (10.0, 1.0)
_TEMPERING = 0.6  # under 1, since no member is the truth and few rows favour one by luck
_PER_PARAMETER = 1.5  # nats. Akaike's 1 holds on many rows, and is too little on few
_MADE_UP_LOGITS = 2  # nats: the handicap of a fit that needs a stand-in for infinite logits
_BEYOND = np.array([0.1, 0.25, 0.5, 1, 2])  # where the map is extended to, in ranges of the rows
_MAX_KNOTS = 12
_NEGLIGIBLE = 0.05  # nats in all: what leaving out the other knots may cost


def floor_for(rows: float) -> float:
    """Return the least probability that this many rows can support."""
    return float(f"{min(max(0.25 / rows, MIN_FLOOR), _MAX_FLOOR):.1g}")


def blend(groups: Bins, z: Floats, axis: Axis, links: Iterable[Link]) -> Floats:
    """Return, at each group, the weighted average of the fits and of these links."""

    def bent(variable: Floats) -> list[FittedCurve]:
        return [fit_platt(variable, groups), *fit_splines(variable, groups, _PENALTIES)]

    on_z = [fit_offset(z, groups), fit_scale(z, groups), *bent(z)]
    # Ranks serve where the scores' own spacing means little, as with naive Bayes.
    ranks = (groups.rows.cumsum() - groups.rows / 2 + 0.5) / (groups.rows.sum() + 1)
    others = fit_splines(ndtri(ranks), groups, _PENALTIES[-1:])
    if axis.is_logit or axis.limit:  # scores that can reach certainty are fitted both ways
        others += bent(groups.scores if axis.is_logit else expit(groups.scores))
    members = [(link.probability(groups.scores), 0.0) for link in links]
    for curves, handicap in (on_z, _MADE_UP_LOGITS if axis.clipping else 0), (others, 0):
        members += [
            (expit(curve.log_odds), _PER_PARAMETER * curve.degrees_of_freedom + handicap)
            for curve in curves
        ]
    members = [(p, penalty) for p, penalty in members if p[-1] >= p[0]]
    floor = floor_for(groups.rows.sum())
    costs = np.array([groups.log_loss(p, floor) + penalty for p, penalty in members])
    table = np.array([p for p, _ in members]).clip(floor, 1 - floor)
    return np.asarray(softmax(-_TEMPERING * costs) @ table)


def smooth_map(groups: Bins, axis: Axis, links: Iterable[Link]) -> Link:
    """Return the blend as a link with few knots."""
    wide, z = _extended(groups, axis)
    p = blend(wide, z, axis, links)
    z, first = np.unique(z, return_index=True)
    log_odds = np.maximum.accumulate(logit(p[first]))
    kept = _choose_knots(z, log_odds, np.add.reduceat(wide.rows, first))
    shape = PiecewiseLinearLogit(_rounded(z[kept]), tuple(log_odds[kept].round(3).tolist()))
    return Link("Smooth", f"a curve through {len(kept)} points", OnAxis(shape, Axis(axis.is_logit)))


def _extended(groups: Bins, axis: Axis) -> tuple[Bins, Floats]:
    """Add empty groups beyond each end, where new scores may fall, and give z at each group."""
    z = axis.close_up(groups.scores)
    beyond = np.r_[z[0] - np.ptp(z) * _BEYOND[::-1], z[-1] + np.ptp(z) * _BEYOND]
    scores = np.asarray(expit(beyond) if axis.is_logit else beyond)
    # Nothing lies beyond a certain prediction.
    below, above = scores < groups.scores[0], scores > groups.scores[-1]
    counts = (np.pad(column, (below.sum(), above.sum())) for column in groups[1:])
    wide = Bins(np.r_[scores[below], groups.scores, scores[above]], *counts)
    return wide, np.r_[beyond[below], z, beyond[above]]


def _choose_knots(z: Floats, log_odds: Floats, rows: Floats) -> list[int]:
    """Choose the points to join. Each next one is where the line so far costs the most."""
    p, kept = expit(log_odds), sorted({0, len(z) - 1})
    rows = np.maximum(rows, rows.sum() / len(z) / 4)  # new rows may fall where none has yet
    while len(kept) < _MAX_KNOTS:
        line = np.interp(z, z[kept], log_odds[kept])
        costs = (expit(line) - p) * (line - log_odds) / 2
        if rows @ costs < _NEGLIGIBLE:
            break
        stretch = int(np.add.reduceat(rows * costs, kept[:-1]).argmax())
        low, high = kept[stretch : stretch + 2]
        kept.insert(stretch + 1, low + int(costs[low:high].argmax()))
    return kept


def _rounded(knots: Floats) -> tuple[float, ...]:
    """Keep only the digits that tell each knot well from its neighbours."""
    gaps = np.diff(knots, prepend=-np.inf, append=np.inf)
    digits = (3 - np.floor(np.log10(np.minimum(gaps[:-1], gaps[1:])))).clip(-300)
    return tuple(round(float(k), int(d)) for k, d in zip(knots, digits, strict=True))
