"""The shape of the conditional risk: its slopes at the minimizer, and its excess over t and η."""

import math
from typing import NamedTuple

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.analysis import Analysis
from scoreviz.model.cost import kinks
from scoreviz.model.functions import Floats, evaluate, sorted_union
from scoreviz.model.loss_link_pair import Objective
from scoreviz.model.losses.loss import PartialLoss
from scoreviz.model.minimizer import Interval, Unattained
from scoreviz.model.sampling import least_risks, scores_in

_BESIDE = 1e-12  # how far from a kink its two slopes are read, as a share of the score's size
_ROUNDING = 1e-6  # of the sum of two slopes that cancel, as a share of either
_LARGEST = 1e300
_EDGE = np.geomspace(1e-6, 0.02, 24)  # rows lie closer near 0 and 1, where H is steep
_ROWS = sorted_union(np.sin(np.linspace(0, np.pi / 2, 121)) ** 2, _EDGE, 1 - _EDGE)


class TangentLine(NamedTuple):
    """A function's value at a score, and its derivatives from the left and from the right."""

    value: float
    left: float
    right: float

    @property
    def is_kink(self) -> bool:
        return self.left != self.right


class Slopes(NamedTuple):
    """The tangents at one minimizing score. A term whose class has probability 0 has none."""

    score: float
    positive: TangentLine | None
    negative: TangentLine | None
    risk: TangentLine


def _inner_score(piece: Interval, scale: float) -> float:
    """Return a score well inside an interval or a ray."""
    if math.isfinite(piece.low) == math.isfinite(piece.high):
        return (piece.low + piece.high) / 2 if math.isfinite(piece.low) else 0.0
    return piece.low + scale if math.isfinite(piece.low) else piece.high - scale


def _one_sided(side: PartialLoss, score: float, step: float) -> float:
    """Return the limit of the derivative from the side of `step`. At a cusp it is infinite."""
    near, far = evaluate(side.derivative, [score + step, score + 1000 * step]).tolist()
    if abs(near) > 1.01 * abs(far):
        return math.copysign(math.inf, near)
    return 0.0 if abs(far) > 1.01 * abs(near) else float(f"{near:.10g}")


def _tangent(side: PartialLoss, weight: float, score: float, step: float) -> TangentLine:
    left = right = float(evaluate(side.derivative, score))
    if any(abs(kink - score) < step for kink in side.kinks):
        left, right = (_one_sided(side, score, each) for each in (-step, step))
    return TangentLine(weight * float(evaluate(side.value, score)), weight * left, weight * right)


def slopes_at_minimizer(analysis: Analysis) -> Slopes | None:
    """Return the tangents at t*, or None if there is no minimizer or no derivative there."""
    if isinstance(analysis.minimizer, Unattained):
        return None
    loss, weights = analysis.loss, analysis.pair.objective.class_weights(analysis.scene.eta)
    score = _inner_score(analysis.minimizer.pieces[-1], loss.scale)
    sides = list(zip(loss.sides, weights, strict=True))
    if any(weight and score in side.jumps for side, weight in sides):
        return None
    step = _BESIDE * max(abs(score), loss.scale)
    terms = [_tangent(side, weight, score, step) if weight else None for side, weight in sides]
    present = [each for each in terms if each]
    left, right = sum(each.left for each in present), sum(each.right for each in present)
    size = (present[-1].left - present[0].left) / 2
    if left == right and abs(left) <= _ROUNDING * (abs(size) or 1 / loss.scale):
        left = right = 0.0  # a stationary point, so the two slopes differ only in sign
        signed = zip(terms, (-size, size), strict=True)
        terms = [
            e if not e or e.is_kink else TangentLine(e.value, slope, slope) for e, slope in signed
        ]
    if np.isnan([left, right, *np.ravel(present)]).any():
        return None
    return Slopes(score, terms[0], terms[1], TangentLine(analysis.min_risk, left, right))


def excess_risks(objective: Objective, view: View) -> tuple[Floats, Floats, Floats]:
    """Return scores across a view, values of η up it, and C(η, t) − H(η) with a row for each η."""
    scores = scores_in(view, objective.loss, 161)
    low, high = np.clip(view[2:], 0, 1)
    corners = [float(eta) for eta in kinks(objective) if low < eta < high]
    etas = sorted_union(low + (high - low) * _ROWS, corners)
    least = least_risks(objective, etas.tolist())
    # Capped, so that a weight of 0 cancels a loss that has overflowed.
    positive, negative = np.minimum(objective.loss.terms(scores), _LARGEST)
    risks = np.outer(float(objective.weight) * etas, positive) + np.outer(1 - etas, negative)
    return scores, etas, np.maximum(risks - least[:, None], 0)


def least_risks_at(objective: Objective, etas: Floats) -> Floats:
    """Return H at each η along a line, keeping the NaN that mark its gaps."""
    least, known = np.full(len(etas), np.nan), ~np.isnan(etas)
    least[known] = least_risks(objective, etas[known].tolist())
    return least
