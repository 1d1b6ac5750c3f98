"""Finds where rounding to a floating-point type makes a link report exactly 0 or 1.

A link is monotone, so bisection over the float64 numbers finds the first such score exactly. The η
that has this score as its minimizer comes from the matching link, or else from a second bisection.
"""

import math
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from scoreviz.model.analysis import Analysis
from scoreviz.model.functions import Floats, bisect_floats, evaluate, sigmoid
from scoreviz.model.links.link import Link
from scoreviz.model.links.rounding import Precision
from scoreviz.model.loss_link_pair import LossLinkPair, Objective
from scoreviz.model.minimizer import span

_WIDEST_LOG_ODDS = 36.0  # of the search for η, where no link gives it


class SaturationPoint(NamedTuple):
    """The score and the η from which the reported probability is exactly 0, or exactly 1."""

    end: int  # 0 or 1
    score: float  # the first that is reported so, before it is rounded
    side: int  # 1 if the scores above it are too, and −1 if those below
    log_odds: float  # of the η with that minimizer; infinite if no η has it
    eta_side: int  # as `side`, for η

    @property
    def eta(self) -> float | None:
        """The η at which saturation starts, or None if no η strictly inside (0, 1) saturates."""
        if self.log_odds * self.eta_side == math.inf:
            return None
        return float(evaluate(sigmoid, self.log_odds))


def steps_from(end: int, precision: Precision, reports: Floats) -> Floats:
    """Return each report's distance from `end`, in units of the type's spacing at that end."""
    return evaluate(lambda q: (1 - q if end else q) / precision.step(end), reports)


def exact_steps_from(end: int, precision: Precision, link: Link, scores: Floats) -> Floats:
    """Return the distance of the unrounded link from `end`, in the units of `steps_from`."""
    return evaluate(lambda log: np.exp(log - math.log(precision.step(end))), link.logs(scores)[end])


@lru_cache(maxsize=64)
def score_within_steps(
    link: Link, precision: Precision, end: int, steps: int
) -> tuple[float, int] | None:
    """Return the score from which the report is within `steps` of an end, and on which side."""

    def near(score: float) -> bool:
        return bool(steps_from(end, precision, precision.report(link, score)) <= steps)

    side = near(math.inf) - near(-math.inf)
    return (bisect_floats(near, -side * math.inf, side * math.inf), side) if side else None


def _eta_with_minimizer(objective: Objective, score: float, side: int) -> tuple[float, int]:
    """Return the log-odds of the η from which t* lies beyond `score`, and on which side."""
    if link := objective.matching:
        at_left, at_right = link.probability([-math.inf, math.inf])
        log_p, log_rest = link.logs(score)
        return float(log_p - log_rest), side if at_right >= at_left else -side

    def beyond(log_odds: float) -> bool:
        odds = Fraction(math.exp(log_odds))
        (minimizer,) = objective.minimizers([odds / (1 + odds)])
        return all(side * each >= side * score for each in span(minimizer))

    low, high = -_WIDEST_LOG_ODDS, _WIDEST_LOG_ODDS
    at_low, at_high = beyond(low), beyond(high)
    if at_low == at_high:
        return -side * math.inf if at_low else side * math.inf, side
    start = bisect_floats(lambda log_odds: beyond(log_odds) == at_high, low, high)
    return round(start, 10) + 0.0, 1 if at_high else -1


@lru_cache(maxsize=64)
def saturation_point(pair: LossLinkPair, precision: Precision, end: int) -> SaturationPoint | None:
    """Return where the report reaches `end`, 0 or 1, or None if no finite score gets there."""
    found = score_within_steps(pair.link, precision, end, 0) if pair.link else None
    if found is None or math.isinf(found[0]):
        return None
    return SaturationPoint(end, *found, *_eta_with_minimizer(pair.objective, *found))


def saturation_points(analysis: Analysis) -> dict[int, SaturationPoint | None]:
    """Return the saturation point at 1 and at 0, or nothing if the scene is exact."""
    if (precision := analysis.scene.precision) is None:
        return {}
    return {end: saturation_point(analysis.pair, precision, end) for end in (1, 0)}


def saturates(link: Link, precision: Precision, score: float) -> bool:
    """Return whether this score is reported as exactly 0 or 1 only because of rounding."""
    if float(precision.report(link, score)) not in (0, 1):
        return False
    return bool(np.all(np.isfinite(link.logs(score))))
