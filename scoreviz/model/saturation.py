"""Where rounding makes a link report exactly 0 or 1."""

import math
import struct
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from scoreviz.model.functions import Floats, evaluate, sigmoid
from scoreviz.model.links.link import Link
from scoreviz.model.links.rounding import Precision
from scoreviz.model.loss_link_pair import LossLinkPair, Objective
from scoreviz.model.minimizer import span

_WIDEST_LOG_ODDS = 36.0  # of the search for η, where no link gives it
_HALVINGS = 44


class SaturationPoint(NamedTuple):
    """Where the report reaches one end of [0, 1]."""

    end: int  # 0 or 1
    score: float  # the first that is reported so, before it is rounded
    side: int  # 1 if the scores above it are too, and −1 if those below
    log_odds: float  # of the η with that best score; infinite if no η has it
    eta_side: int  # as `side`, for η

    @property
    def eta(self) -> float | None:
        """None if no η strictly between 0 and 1 gets there."""
        if self.log_odds * self.eta_side == math.inf:
            return None
        return float(evaluate(sigmoid, self.log_odds))


def _rank(score: float) -> int:
    """Its place among the floats."""
    size: int = struct.unpack("q", struct.pack("d", abs(score)))[0]
    return size if score >= 0 else -size


def _at_rank(rank: int) -> float:
    return math.copysign(struct.unpack("d", struct.pack("q", abs(rank)))[0], rank)


def _first(holds: Callable[[float], bool], side: int) -> float:
    """The float from which something holds, all the way to infinity on that side."""
    outside, inside = _rank(-side * math.inf), _rank(side * math.inf)
    while abs(inside - outside) > 1:
        middle = (inside + outside) // 2
        outside, inside = (outside, middle) if holds(_at_rank(middle)) else (middle, inside)
    return _at_rank(inside)


def steps_from(end: int, precision: Precision, reports: Floats) -> Floats:
    """How far inside an end each rounded report is, in the type's last steps before it."""
    return evaluate(lambda q: (1 - q if end else q) / precision.step(end), reports)


def exact_steps_from(end: int, precision: Precision, link: Link, scores: Floats) -> Floats:
    """The same for the link without rounding."""
    return evaluate(lambda log: np.exp(log - math.log(precision.step(end))), link.logs(scores)[end])


@lru_cache(maxsize=64)
def score_within_steps(
    link: Link, precision: Precision, end: int, steps: int
) -> tuple[float, int] | None:
    """The score from which the report is at most `steps` from an end, and on which side of it."""

    def near(score: float) -> bool:
        return bool(steps_from(end, precision, precision.report(link, score)) <= steps)

    side = near(math.inf) - near(-math.inf)
    return (_first(near, side), side) if side else None


def _eta_with_best(objective: Objective, score: float, side: int) -> tuple[float, int]:
    """The log-odds of the η from which the best score lies beyond `score`, and on which side."""
    if link := objective.matching:
        at_left, at_right = link.probability([-math.inf, math.inf])
        log_p, log_rest = link.logs(score)
        return float(log_p - log_rest), side if at_right >= at_left else -side

    def beyond(log_odds: float) -> bool:
        odds = Fraction(math.exp(log_odds))
        (best,) = objective.minimizers([odds / (1 + odds)])
        return all(side * each >= side * score for each in span(best))

    low, high = -_WIDEST_LOG_ODDS, _WIDEST_LOG_ODDS
    at_low, at_high = beyond(low), beyond(high)
    if at_low == at_high:
        return -side * math.inf if at_low else side * math.inf, side
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if beyond(middle) == at_low else (low, middle)
    return round(high, 10) + 0.0, 1 if at_high else -1


@lru_cache(maxsize=64)
def saturation_point(pair: LossLinkPair, precision: Precision, end: int) -> SaturationPoint | None:
    """Where the report reaches `end`, 0 or 1. None without a link, or if no finite score does."""
    found = score_within_steps(pair.link, precision, end, 0) if pair.link else None
    if found is None or math.isinf(found[0]):
        return None
    return SaturationPoint(end, *found, *_eta_with_best(pair.objective, *found))


def saturates(link: Link, precision: Precision, score: float) -> bool:
    """Whether this score is reported as exactly 0 or 1 only because of rounding."""
    if float(precision.report(link, score)) not in (0, 1):
        return False
    return bool(np.all(np.isfinite(link.logs(score))))
