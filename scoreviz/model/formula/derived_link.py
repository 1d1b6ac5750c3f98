"""The link of a typed loss: ℓ₋′ / (ℓ₋′ − ℓ₊′) on the scores that are ever best."""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from scoreviz.model.formula.balls import UNKNOWN
from scoreviz.model.formula.partials import BallLosses
from scoreviz.model.formula.reading.tree import Node
from scoreviz.model.formula.sampling import FARTHEST, LossSamples, beside
from scoreviz.model.functions import Floats, log_sigmoids, sigmoid
from scoreviz.model.links.function import LinkFunction
from scoreviz.model.losses.loss import Loss
from scoreviz.model.losses.properties import TRIED_ETAS
from scoreviz.model.minimizer import Posterior, span

Trees = tuple[Node, Node | None]  # ℓ₊, and ℓ₋ unless it is a margin loss

_HALVINGS = 54  # of a range of log-odds, down to a float's digits
_NOISE = 1e-12  # in log-odds

# Kept outside the shape, because a compiled formula does not pickle.
_partials = lru_cache(maxsize=32)(BallLosses)


class _Plateau(NamedTuple):
    """Scores that the best score crosses all at once, as η passes these log-odds."""

    low: float
    high: float
    log_odds: float


@dataclass(frozen=True)
class DerivedLink(LinkFunction):
    """The η at which t is stationary, held constant across the scores that are never best."""

    trees: Trees
    direction: int  # 1 if the best score rises with η, and −1 if it falls
    # The rest are scores times `direction`.
    ever_best: tuple[float, float]
    certain: tuple[float, float]  # from these outward the probability is exactly 0 and 1
    tried: tuple[float, float]  # the best at the η nearest 0 and 1 that were tried
    levels: tuple[_Plateau, ...]

    def probability(self, t: Floats) -> Floats:
        return sigmoid(self._log_odds(t))

    def complement(self, t: Floats) -> Floats:
        return sigmoid(-self._log_odds(t))

    def logs(self, t: Floats) -> tuple[Floats, Floats]:
        return log_sigmoids(self._log_odds(t))

    def score(self, p: Floats, rest: Floats) -> Floats:
        # A search would stop where the probability only rounds to 0 or 1.
        ends = [self.direction * end for end in self.certain]
        return np.select([p == 0, rest == 0], ends, super().score(p, rest))

    def _log_odds(self, t: Floats) -> Floats:
        partials = _partials(*self.trees)
        found = [self._at(partials, self.direction * each) for each in t.ravel().tolist()]
        return np.array(found).reshape(t.shape)

    def _at(self, partials: BallLosses, u: float) -> float:
        if math.isnan(u):
            return math.nan
        if u <= max(self.certain[0], -FARTHEST):
            return -math.inf
        if u >= min(self.certain[1], FARTHEST):
            return math.inf
        for level in self.levels:
            if level.low <= u <= level.high:
                return level.log_odds
        pair = partials.pair(self.direction * min(max(u, self.ever_best[0]), self.ever_best[1]))
        if pair.opposed:
            return pair.log_odds
        if pair.signs == (0, 0) or UNKNOWN in pair.signs:  # beyond what can be resolved
            return -math.inf if u < self.tried[0] else math.inf if u > self.tried[1] else math.nan
        return math.inf if pair.negative_is_steeper else -math.inf


def derive_link(loss: Loss, trees: Trees, survey: LossSamples) -> DerivedLink:
    """The shape of the link of a loss that is known to have one."""
    posteriors = [Posterior.of(eta) for eta in sorted({*TRIED_ETAS, *(1 - e for e in TRIED_ETAS)})]
    first, last = (span(loss.minimizer(posteriors[end])) for end in (0, -1))
    direction = 1 if last > first else -1
    spans = [_span(loss, direction, posterior) for posterior in posteriors]
    lows, highs = zip(*spans, strict=True)
    certain = (
        highs[0] if lows[0] == min(lows) else -math.inf,
        lows[-1] if highs[-1] == max(highs) else math.inf,
    )
    tried = lows[1], highs[-2]
    levels = []
    if all(before[1] <= after[0] for before, after in pairwise(spans)):
        inner = [_Plateau(*ends, p.log_odds) for ends, p in zip(spans, posteriors, strict=True)][
            1:-1
        ]
        levels = _levels(loss, direction, survey, inner)
    for knot in survey.knots:  # on which the formula may take the slope of either branch
        left, right = (survey.pairs[t] for t in beside(knot))
        if left.opposed and right.opposed and min(lows) < (u := direction * knot) < max(highs):
            levels.append(_Plateau(u, u, (left.log_odds + right.log_odds) / 2))
    return DerivedLink(trees, direction, (min(lows), max(highs)), certain, tried, tuple(levels))


def _span(loss: Loss, direction: int, posterior: Posterior) -> tuple[float, float]:
    minimizer = loss.minimizer(posterior)
    return span(minimizer if direction > 0 else minimizer.mirrored())


def _levels(
    loss: Loss, direction: int, survey: LossSamples, tried: list[_Plateau]
) -> list[_Plateau]:
    """Where the slopes' balance runs backward no score is best, so the best score leaps over."""
    levels = [level for level in tried if level.low < level.high]
    scores = [direction * t for t in survey.scores[::direction]]
    for before, u in pairwise(u for u in scores if tried[0].high < u < tried[-1].low):
        previous, pair = survey.pairs[direction * before], survey.pairs[direction * u]
        backward = previous.opposed and pair.log_odds < previous.log_odds - _NOISE
        if UNKNOWN in pair.signs or (pair.opposed and not backward):
            continue
        inside = (before + u) / 2 if pair.opposed else u
        if not any(level.low <= inside <= level.high for level in levels):
            levels.append(_leap(loss, direction, inside, tried[0], tried[-1]))
    return levels


def _leap(loss: Loss, direction: int, u: float, below: _Plateau, above: _Plateau) -> _Plateau:
    """The stretch round `u` that the best score leaps, between two η on either side of it."""
    for _ in range(_HALVINGS):
        log_odds = (below.log_odds + above.log_odds) / 2
        positive, negative = sigmoid(np.array([log_odds, -log_odds])).tolist()
        posterior = Posterior(positive, negative, math.tanh(log_odds / 2))
        middle = _Plateau(*_span(loss, direction, posterior), log_odds)
        if middle.low <= u <= middle.high:
            return middle
        below, above = (middle, above) if middle.high < u else (below, middle)
    return _Plateau(below.high, above.low, above.log_odds)
