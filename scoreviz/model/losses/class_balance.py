"""A margin loss with its two classes weighted by α and 1 − α."""

import math

from scoreviz.model.links.link import PAIR_RATIO, Link
from scoreviz.model.links.transforms import Unweighted
from scoreviz.model.losses.loss import Loss, Partial
from scoreviz.model.minimizer import Optimum
from scoreviz.model.posterior import Posterior


def balanced(margin: Loss, alpha: float, formulas: tuple[str, str]) -> Loss:
    """α φ(t) on a positive and (1 − α) φ(−t) on a negative, for a smooth φ that has a link."""
    assert margin.link is not None
    rest = 1 - alpha

    def best(p: Posterior) -> Optimum:
        positive, negative = alpha * p.positive, rest * p.negative
        total = positive + negative
        gap = p.gap if alpha == rest else (positive - negative) / total
        if alpha != rest and abs(gap) <= math.ulp(1) / min(alpha, rest):  # η is 1 − α, rounded
            gap = 0.0
        minimizer, risk = margin.optimum(Posterior(positive / total, negative / total, gap))
        return Optimum(minimizer, total * risk)

    return Loss(
        formula=formulas[0],
        value=lambda t: alpha * margin.value(t),
        slope=lambda t: alpha * margin.slope(t),
        negative=Partial(
            formula=formulas[1],
            value=lambda t: rest * margin.value(-t),
            slope=lambda t: -rest * margin.slope(-t),
        ),
        best=best,
        best_formula="",
        link=Link(margin.link.title, PAIR_RATIO, Unweighted(margin.link.shape, alpha / rest)),
        convex=margin.convex,
        calibrated=alpha == rest,
    )
