"""Makes a loss for a link, by putting the link into a proper scoring rule.

A proper rule is least in expectation when the reported probability is η. So the loss's minimizer is
the link's inverse at η, and its least risk is the rule's own. Only convexity needs a search.
"""

import math
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from scoreviz.core.errors import InputError
from scoreviz.model.functions import Floats, Function, evaluate, root_between, sorted_union
from scoreviz.model.links.function import Clipped, LinkFunction
from scoreviz.model.links.link import Link
from scoreviz.model.losses.loss import LARGEST_AT_ZERO, Loss, PartialLoss
from scoreviz.model.minimizer import (
    Interval,
    Minimizer,
    Optimum,
    Posterior,
    ScoreSet,
    Unattained,
    Unique,
)

Inverse = Callable[[Posterior], Minimizer]  # gives the score at which a link reports η

# The scores of a search, in units of the scale. Few lie far out, where a typed link is slow.
_SPREAD = np.sinh(sorted_union(np.arange(-150, 151) / 50, np.arange(-70, 71) / 5))
_LARGEST_LOG_ODDS = 690  # beyond this, a probability loses digits


class ScoringRule(NamedTuple):
    """A proper scoring rule, whose weight function is `factor` · (η (1 − η))^`power`."""

    title: str
    formulas: tuple[str, str]  # of ℓ₊ and ℓ₋, for the link g
    of_log_odds: Function | None  # ℓ₊, if it grows without bound as the report nears 0
    least_risk: Callable[[Posterior], float]
    factor: float
    power: float


def _entropy(p: Posterior) -> float:
    rarer, likelier = sorted(p[:2])
    return -rarer * math.log(rarer) - likelier * math.log1p(-rarer) if rarer else 0.0


RULES = {
    "log": ScoringRule(
        "Log", ("−log g(t)", "−log(1 − g(t))"), lambda z: np.logaddexp(0, -z), _entropy, 1, -1
    ),
    "brier": ScoringRule("Brier", ("(1 − g(t))²", "g(t)²"), None, lambda p: p[0] * p[1], 2, 0),
    "boosting": ScoringRule(
        "Boosting",
        ("√((1 − g(t)) / g(t))", "√(g(t) / (1 − g(t)))"),
        lambda z: np.exp(-z / 2),
        lambda p: 2 * math.sqrt(p.positive * p.negative),
        0.5,
        -1.5,
    ),
}


def loss_for_link(rule: ScoringRule, link: Link, inverse: Inverse) -> Loss:
    """Return the rule's loss for a link, or raise InputError with the reason why there is none."""
    q, limits = link.function, link.probability([-math.inf, math.inf])
    levels = _level_stretches(q)
    _check(rule, link, limits, levels)

    def minimize(p: Posterior) -> Optimum:
        at = [ends for level, ends in levels if math.isclose(level, p.log_odds, rel_tol=1e-14)]
        best = ScoreSet((Interval(at[0][0], at[-1][1]),)) if at else inverse(p)
        return Optimum(best, rule.least_risk(p))

    low, high = sorted(inverse(Posterior.of(eta)).pieces[0].low for eta in (0.25, 0.75))
    centre, scale = (low + high) / 2, 10.0 ** round(math.log10((high - low) / 2))
    scores = sorted_union(centre + scale * _SPREAD, q.corners)
    positive, negative = (_partial_loss(rule, q, label, scale) for label in (1, -1))
    if not max(evaluate(side.value, 0.0) for side in (positive, negative)) <= LARGEST_AT_ZERO:
        raise InputError("The link is so near 0 or 1 at t = 0 that the loss there is above 1e100.")
    here, mirrored = (evaluate(partial(_log_odds, q), t) for t in (scores, -scores))
    centred, rises = link.probability(0.0) == 0.5, limits[0] < limits[1]
    symmetric = centred and np.allclose(here, -mirrored, rtol=1e-10, atol=1e-13)
    representable = (np.abs(here) < _LARGEST_LOG_ODDS) | (rule.of_log_odds is None)
    # Round scores come first, so that a chord is easy to read.
    grids = scale * (round(centre / scale) + np.linspace(-4, 4, 9)), scores[representable]
    chords = (_chord(side, grid) for grid in grids for side in (positive, negative))
    chord = next(filter(None, chords), None)
    matching = Link(link.title, "g(t)", q)
    if limits.min() < 0 or limits.max() > 1:  # no minimizer lies where the link leaves [0, 1]
        matching = Link(link.title, "g(t), clipped to [0, 1]", Clipped(q))
    return Loss(
        **vars(positive),
        negative=None if symmetric else negative,
        minimize=minimize,
        minimizer_formula="g^{−1}(η)",
        link=matching,
        convex=chord is None,
        chord=chord,
        calibrated=bool(centred and rises),
        wrong_sign_excess=None if rises else lambda p: 0.0,
        weight_function=lambda p, rest: rule.factor * (p * rest) ** rule.power,
        scale=scale,
    )


def inverse_by_search(q: LinkFunction) -> Inverse:
    """Return the inverse of a rising link, which is bracketed in a table and then refined."""
    far = np.append(np.logspace(6, 60, 55), np.logspace(64, 308, 62))
    scores = sorted_union(_SPREAD.round(12), far, -far, q.corners)
    # Each tail is searched in the form that keeps its digits. Both of these rise.
    tails = q.probability, lambda t: -q.complement(t)
    tables = [np.maximum.accumulate(evaluate(tail, scores)) for tail in tails]

    @lru_cache(maxsize=4096)
    def inverse(p: Posterior) -> Minimizer:
        upper = p.gap > 0
        tail, wanted = tails[upper], -p.negative if upper else p.positive
        if not wanted and evaluate(tail, math.copysign(math.inf, p.gap)) == 0:
            return Unattained(1 if upper else -1)
        if not 0 < (index := int(np.searchsorted(tables[upper], wanted))) < len(scores):
            raise InputError("The link reaches this η only at a score beyond float64's range.")
        bracket = scores[index - 1 : index + 1]
        score = root_between(lambda t: float(evaluate(tail, t)) - wanted, *bracket)
        if 0 < abs(p.gap) < 1e-9:  # η has lost the digits that its gap keeps, so use the tangent
            middle = inverse(Posterior.of(0.5)).pieces[0].low
            slope = float(evaluate(q.slope, math.nextafter(middle, p.gap * math.inf)))
            score = middle + p.gap / 2 / slope if slope > 1e6 * abs(p.gap) else score
        return Unique(score, exact=False)

    return inverse


def _log_odds(q: LinkFunction, t: Floats) -> Floats:
    return np.asarray(np.subtract(*q.logs(t)))


def _level_stretches(q: LinkFunction) -> list[tuple[float, tuple[float, float]]]:
    """Return the log-odds and the ends of each stretch between corners where a link is level."""
    stretches = []
    for low, high in pairwise([-math.inf, *q.corners, math.inf]) if q.corners else ():
        room = max(map(abs, q.corners)) or 1.0
        left, right = max(low, q.corners[0] - room), min(high, q.corners[-1] + room)
        inside = left + (right - left) * np.array([1e-6, 1 - 1e-6])
        first, last = evaluate(partial(_log_odds, q), inside).tolist()
        value = evaluate(q.probability, inside)
        if first == last and value[0] == value[1] and 0 <= value[0] <= 1:
            stretches.append((first, (low, high)))
    return stretches


def _check(
    rule: ScoringRule, link: Link, limits: Floats, levels: list[tuple[float, tuple[float, float]]]
) -> None:
    """Refuse a link that leaves out some probabilities, or that the rule would make infinite."""
    lowest, highest = sorted(limits.tolist())
    if lowest > 0 or highest < 1:
        raise InputError(
            f"The link reports only values from {lowest:.15g} to {highest:.15g}, so no loss can "
            "make it report every η."
        )
    for corner in link.function.corners:
        beside = corner + (abs(corner) or 1e-200) * np.array([-1e-13, 1e-13, -1e-10, 1e-10])
        below, above, before, after = np.clip(link.probability(beside), 0, 1).tolist()
        if abs(above - below) > max(1e-9, 0.9 * abs(after - before)):
            raise InputError(
                f"The link jumps from {below:.6g} to {above:.6g} at t = {corner:.6g}, so no loss "
                "can make it report an η between them."
            )
    certain = lowest < 0 or highest > 1 or any(math.isinf(level) for level, _ in levels)
    if certain and rule.of_log_odds:
        raise InputError(
            f"The link reaches 0 or 1 at a finite score, where the {rule.title.lower()} rule is "
            "infinite. The Brier rule stays finite, so use that."
        )


def _partial_loss(rule: ScoringRule, q: LinkFunction, label: int, scale: float) -> PartialLoss:
    """Return the loss on the class with this label, 1 or −1."""
    missed = q.complement if label > 0 else q.probability

    def value(t: Floats) -> Floats:
        return rule.of_log_odds(label * _log_odds(q, t)) if rule.of_log_odds else missed(t) ** 2

    def derivative(t: Floats) -> Floats:
        if not rule.of_log_odds:
            return -2 * label * missed(t) * q.slope(t)
        own, other = q.logs(t)[::label]
        spread = np.exp(own + other)
        rate = np.asarray(q.slope(t) / spread)  # of the log-odds
        if (far := spread < 1e-290).any():  # both have underflowed, but the log-odds are smooth
            step = 3e-7 * (np.abs(t[far]) + scale)
            rate[far] = (_log_odds(q, t[far] + step) - _log_odds(q, t[far] - step)) / (2 * step)
        share = np.exp(other if rule.power == -1 else (other - own) / 2)
        return np.asarray(-label * rule.factor * np.where(share > 0, share * rate, 0.0))

    def is_kink(corner: float) -> bool:
        gap = 1e-11 * max(abs(corner), scale)
        left, right = evaluate(derivative, [corner - gap, corner + gap])
        return bool(abs(right - left) > 1e-6 * (abs(left) + abs(right) + 1 / scale))

    kinks = tuple(filter(is_kink, q.corners))
    return PartialLoss(
        formula=rule.formulas[label < 0], value=value, derivative=derivative, kinks=kinks
    )


def _chord(side: PartialLoss, scores: Floats) -> tuple[float, float] | None:
    """Find two scores, with one between them, where the loss is above its chord."""
    values = evaluate(side.value, scores)
    with np.errstate(all="ignore"):
        share = np.diff(scores)[:-1] / (scores[2:] - scores[:-2])
        chords = (1 - share) * values[:-2] + share * values[2:]
        above = (values[1:-1] > (1 + 1e-9) * chords + 1e-250) & (values[1:-1] < 1e250)
    if not above.any():
        return None
    first = min(np.flatnonzero(above), key=lambda index: abs(index - len(above) / 2))
    return float(scores[first]), float(scores[first + 2])
