"""The ψ-transform: the least excess φ-risk that goes with a given excess 0-1 risk."""

from functools import lru_cache

import numpy as np

from scoreviz.model.functions import Floats, merged
from scoreviz.model.losses.loss import Loss
from scoreviz.model.posterior import Posterior

_GAPS = merged(np.linspace(0, 1, 201), 1 - np.geomspace(1e-6, 0.03, 20))


def has_psi(loss: Loss) -> bool:
    """A two-sided loss has one only if it is calibrated, and its H⁻ is known."""
    known = loss.wrong_sign_cost or loss.wrong_sign_risk or loss.convex or loss.link
    return loss.symmetric or bool(loss.calibrated and known)


def _cost_at(loss: Loss, gap: float) -> float:
    """H⁻(η) − H(η) at η = (1 + gap) / 2."""
    posterior = Posterior((1 + gap) / 2, (1 - gap) / 2, gap)
    if loss.wrong_sign_cost:
        return loss.wrong_sign_cost(posterior)
    if loss.wrong_sign_risk:
        wrong = loss.wrong_sign_risk(posterior)
    else:
        wrong = float(loss.at(0.0)) if loss.symmetric else loss.risk(*posterior[:2], 0.0)
    return max(wrong - loss.optimum(posterior).risk, 0.0)


def _cost_of_wrong_sign(loss: Loss, gap: float) -> float:
    """The bound must hold on both sides of ½, so the cheaper one counts."""
    cost = _cost_at(loss, gap)
    return cost if loss.symmetric else min(cost, _cost_at(loss, -gap))


@lru_cache(maxsize=16)
def _envelope(loss: Loss) -> tuple[Floats, Floats]:
    """The corners of the lower convex hull of that cost."""
    hull: list[tuple[float, float]] = []
    for x, y in ((gap, _cost_of_wrong_sign(loss, gap)) for gap in _GAPS.tolist()):
        while len(hull) > 1:
            (x0, y0), (x1, y1) = hull[-2:]
            if (y1 - y0) * (x - x0) < (y - y0) * (x1 - x0):
                break
            hull.pop()
        hull.append((x, y))
    corners = np.array(hull)
    return corners[:, 0], corners[:, 1]


def psi(loss: Loss, gaps: Floats) -> Floats:
    """ψ at each excess 0-1 risk in [0, 1]: the cost itself wherever that is already convex."""
    chords = np.interp(gaps, *_envelope(loss))
    return np.asarray(np.minimum(chords, [_cost_of_wrong_sign(loss, g) for g in gaps.tolist()]))
