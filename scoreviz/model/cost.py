"""Computes the excess risk of reporting the probability q when the truth is η.

A loss composed with its own link is a proper scoring rule. The risk of the report q is the height
at η of the tangent to the minimum risk H at q. Its excess over H(η) is the Bregman divergence,
which also equals the integral from q to η of (η − s) times the weight function −H″(s).
"""

import math
from collections.abc import Sequence
from enum import Enum
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from scoreviz.model.analysis import Analysis
from scoreviz.model.functions import Floats, evaluate
from scoreviz.model.loss_link_pair import Eta, Objective
from scoreviz.model.losses.loss import Loss, risk_terms, weighted
from scoreviz.model.minimizer import ScoreSet, representative_score, span

_NEAREST = 1e-300  # a report nearer than this to 0 or 1 cannot be solved for
_STEP = Fraction(1, 10**4)  # of a difference in η, as a share of the way to the nearer end
_NOISE = 1e-11  # a difference below this share of its terms has too few digits left
_KINK_GRID, _KINK_HALVINGS = 200, 36
_KINK_RISE = 1.2  # how much more H′ falls in a cell with a kink than in those beside it


class Tangents(NamedTuple):
    """Tangents to H, given by their heights at η = 0 and 1, which are ℓ₋ and ℓ₊ at the report."""

    negative: Floats
    positive: Floats

    def at(self, eta: Eta) -> Floats:
        """Return the risk of each report at η."""
        return risk_terms(np.array(self[::-1]), (float(eta), float(1 - eta)))[2]

    @property
    def slope(self) -> Floats:
        return evaluate(lambda positive: positive - self.negative, self.positive)


def _one_tangent_each(objective: Objective, reports: Sequence[Eta]) -> Tangents:
    """Return the tangent to H at each report. At a kink, any one of the tangents is taken."""
    scores = [representative_score(minimizer) for minimizer in objective.minimizers(reports)]
    positive, negative = objective.loss.terms(scores)
    return Tangents(negative, weighted(float(objective.weight), positive))


@lru_cache(maxsize=64)
def _unweighted_kinks(loss: Loss) -> tuple[Fraction, ...]:
    """Find the cells of a grid in which H′ falls unusually far, and bisect each for a jump."""
    if loss.weight_function:
        return ()
    objective = Objective(loss, Fraction(1))

    def slope(eta: float) -> float:
        return float(_one_tangent_each(objective, [eta]).slope[0])

    etas = ((np.arange(_KINK_GRID) + 0.5) / _KINK_GRID).tolist()
    falls = -evaluate(np.diff, _one_tangent_each(objective, etas).slope)
    beside = np.maximum(np.r_[falls[1:], np.inf], np.r_[np.inf, falls[:-1]])
    found = []
    for cell in np.flatnonzero((falls > _KINK_RISE * beside) & (falls > 1e-6 * falls.max())):
        low, high = etas[cell : cell + 2]
        above, below = slope(low), slope(high)
        for _ in range(_KINK_HALVINGS):
            between = slope(middle := (low + high) / 2)
            if above - between >= between - below:
                high, below = middle, between
            else:
                low, above = middle, between
        if above - below > 0.01 * falls[cell]:  # a smooth peak would have dwindled
            found.append(Fraction(low).limit_denominator(10**6))
    return tuple(found)


def kinks(objective: Objective) -> tuple[Fraction, ...]:
    """Return the values of η at which H is found to have a kink, where −H″ has no value."""
    return tuple(map(objective.eta_seen_as, _unweighted_kinks(objective.loss)))


def tangents(objective: Objective, reports: Sequence[Eta]) -> Tangents:
    """Return the tangent to H at each report in [0, 1], or NaN at a kink, which has many."""
    corners = np.isin(np.array(reports, dtype=float), np.array(kinks(objective), dtype=float))
    found = _one_tangent_each(objective, reports)
    return Tangents(*(np.where(corners, np.nan, heights) for heights in found))


def weight_function(objective: Objective, etas: Sequence[Eta]) -> Floats:
    """Return −H″ at each η, from its closed form or else by a central difference of H′.

    The value is NaN at 0, at 1, at a kink, and where the difference has too few digits left.
    """
    if closed_form := objective.loss.weight_function:
        positive, negative = np.reshape([objective.class_weights(e) for e in etas], (-1, 2)).T
        total = positive + negative
        with np.errstate(all="ignore"):
            unweighted = closed_form(positive / total, negative / total)
            values = unweighted * float(objective.weight) ** 2 / total**3
        return np.where((positive > 0) & (negative > 0), values, np.nan)
    centres = [Fraction(eta) for eta in etas]
    steps = [_STEP * min(eta, 1 - eta) for eta in centres]
    pairs = list(zip(centres, steps, strict=True))
    before = _one_tangent_each(objective, [eta - step for eta, step in pairs])
    after = _one_tangent_each(objective, [eta + step for eta, step in pairs])
    corners = kinks(objective)
    known = np.array(
        [step > 0 and all(abs(eta - k) > step for k in corners) for eta, step in pairs]
    )
    with np.errstate(all="ignore"):
        fall = before.slope - after.slope
        lost = fall < _NOISE * (np.abs(before.positive) + np.abs(before.negative))
        values = fall / (2 * np.array(steps, dtype=float))
    # Without a link H has straight stretches, so there a fall of nothing is the truth.
    return np.where(known, np.where(lost, np.nan if objective.loss.link else 0.0, values), np.nan)


class NoCostReason(Enum):
    """The reason why the excess risk of a report cannot be given."""

    NO_LINK = ""  # the words depend on the loss
    NO_REPORT = "q(t*) is not unique"
    NO_PROBABILITY = "q(t*) is not a probability"
    KINK = "H has a kink at q(t*)"
    TOO_NEAR_AN_END = "q(t*) is too near 0 or 1"


class Cost(NamedTuple):
    """A reported probability with its risk at the true η."""

    report: Fraction
    tangent: Tangents  # just one
    risk: float  # of the report, at η; infinite for a certainty that can be wrong
    excess: float  # over H(η)


def _report(analysis: Analysis) -> Fraction | NoCostReason:
    """Return the reported probability, with the digits near 1 that a float would lose."""
    link, value = analysis.pair.link, analysis.probability
    if link is None or analysis.loss.link is None:
        return NoCostReason.NO_LINK
    if value is None:
        single = analysis.reported and analysis.reported.low == analysis.reported.high
        return NoCostReason.NO_PROBABILITY if single else NoCostReason.NO_REPORT
    if not 0 <= value <= 1:
        return NoCostReason.NO_PROBABILITY
    if analysis.scene.precision:
        return NoCostReason.TOO_NEAR_AN_END if 0 < value < _NEAREST else Fraction(value)
    if analysis.pair.matched:
        return analysis.scene.eta
    minimizer = analysis.minimizer
    score = (
        representative_score(minimizer) if isinstance(minimizer, ScoreSet) else span(minimizer)[0]
    )
    if -math.inf < min(map(float, link.logs(score))) < math.log(_NEAREST):
        return NoCostReason.TOO_NEAR_AN_END
    rest = float(evaluate(link.function.complement, score))
    return Fraction(value) if value <= 0.5 else 1 - Fraction(rest)


def cost_of(analysis: Analysis) -> Cost | NoCostReason:
    """Return the cost of the scene's report at its η, or the reason why there is none."""
    objective, eta, min_risk = analysis.pair.objective, analysis.scene.eta, analysis.min_risk
    if isinstance(report := _report(analysis), NoCostReason):
        return report
    tangent, miss, room = tangents(objective, [report]), abs(eta - report), min(eta, 1 - eta)
    if miss <= 1e-12 * room:
        return Cost(report, tangent, min_risk, 0.0)
    if math.isnan(risk := float(tangent.at(eta)[0])):
        return NoCostReason.KINK if 0 < report < 1 else NoCostReason.TOO_NEAR_AN_END
    excess = max(risk - min_risk, 0.0)
    if miss < _STEP * room and excess < 1e-7 * abs(min_risk):  # the difference has cancelled
        weight = float(weight_function(objective, [(eta + 2 * report) / 3])[0])
        excess = weight * float(miss) * float(miss) / 2 if math.isfinite(weight) else excess
    return Cost(report, tangent, risk, excess)
