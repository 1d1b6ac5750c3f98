"""Derives the link of a typed loss from its derivatives.

The conditional risk is stationary at t when η ℓ₊′(t) + (1 − η) ℓ₋′(t) = 0, so the link is q(t) =
ℓ₋′ / (ℓ₋′ − ℓ₊′). That holds on the scores that minimize the risk at some η. The minimizer of a
non-convex loss can jump over a range of scores, and the link is held constant across such a range.
"""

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
from scoreviz.model.functions import Floats, sigmoid
from scoreviz.model.links.function import LogOddsLink
from scoreviz.model.losses.loss import Loss
from scoreviz.model.losses.properties import TRIED_ETAS
from scoreviz.model.minimizer import Posterior, span

Trees = tuple[Node, Node | None]  # ℓ₊, and ℓ₋ unless it is a margin loss

_HALVINGS = 54  # of a range of log-odds, down to a float's digits
_NOISE = 1e-12  # in log-odds

# Kept outside the link function, because a compiled formula does not pickle.
_partials = lru_cache(maxsize=32)(BallLosses)


class _Plateau(NamedTuple):
    """A range of scores that the minimizer crosses all at once, as η passes these log-odds."""

    low: float
    high: float
    log_odds: float


@dataclass(frozen=True)
class DerivedLink(LogOddsLink):
    """The η at which t is stationary, held constant across scores that are never minimizers."""

    trees: Trees
    direction: int  # 1 if the minimizer rises with η, and −1 if it falls
    # The rest are scores times `direction`.
    minimizing: tuple[float, float]
    certain: tuple[float, float]  # from these outward the probability is exactly 0 and 1
    tried: tuple[float, float]  # the minimizers at the η nearest 0 and 1 that were tried
    plateaus: tuple[_Plateau, ...]

    @property
    def certain_scores(self) -> list[float]:
        return [self.direction * end for end in self.certain]

    def log_odds(self, t: Floats) -> Floats:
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
        for plateau in self.plateaus:
            if plateau.low <= u <= plateau.high:
                return plateau.log_odds
        pair = partials.pair(self.direction * min(max(u, self.minimizing[0]), self.minimizing[1]))
        if pair.opposed:
            return pair.log_odds
        if pair.signs == (0, 0) or UNKNOWN in pair.signs:  # beyond what can be resolved
            return -math.inf if u < self.tried[0] else math.inf if u > self.tried[1] else math.nan
        return math.inf if pair.negative_is_steeper else -math.inf


def derive_link(loss: Loss, trees: Trees, samples: LossSamples) -> DerivedLink:
    """Return the link function of a loss that is known to have one."""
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
    plateaus = []
    if all(before[1] <= after[0] for before, after in pairwise(spans)):
        reached = [_Plateau(*ends, p.log_odds) for ends, p in zip(spans, posteriors, strict=True)]
        plateaus = _plateaus(loss, direction, samples, reached[1:-1])
    for knot in samples.knots:  # on which the formula may take the derivative of either branch
        left, right = (samples.pairs[t] for t in beside(knot))
        if left.opposed and right.opposed and min(lows) < (u := direction * knot) < max(highs):
            plateaus.append(_Plateau(u, u, (left.log_odds + right.log_odds) / 2))
    return DerivedLink(trees, direction, (min(lows), max(highs)), certain, tried, tuple(plateaus))


def _span(loss: Loss, direction: int, posterior: Posterior) -> tuple[float, float]:
    minimizer = loss.minimizer(posterior)
    return span(minimizer if direction > 0 else minimizer.mirrored())


def _plateaus(
    loss: Loss, direction: int, samples: LossSamples, tried: list[_Plateau]
) -> list[_Plateau]:
    """Find the ranges that the minimizer jumps over: there, the stationary η runs backward."""
    plateaus = [plateau for plateau in tried if plateau.low < plateau.high]
    scores = [direction * t for t in samples.scores[::direction]]
    for before, u in pairwise(u for u in scores if tried[0].high < u < tried[-1].low):
        previous, pair = samples.pairs[direction * before], samples.pairs[direction * u]
        backward = previous.opposed and pair.log_odds < previous.log_odds - _NOISE
        if UNKNOWN in pair.signs or (pair.opposed and not backward):
            continue
        inside = (before + u) / 2 if pair.opposed else u
        if not any(plateau.low <= inside <= plateau.high for plateau in plateaus):
            plateaus.append(_jumped_range(loss, direction, inside, tried[0], tried[-1]))
    return plateaus


def _jumped_range(
    loss: Loss, direction: int, u: float, below: _Plateau, above: _Plateau
) -> _Plateau:
    """Bisect between two values of η for the range around `u` that the minimizer jumps over."""
    for _ in range(_HALVINGS):
        log_odds = (below.log_odds + above.log_odds) / 2
        positive, negative = sigmoid(np.array([log_odds, -log_odds])).tolist()
        posterior = Posterior(positive, negative, math.tanh(log_odds / 2))
        middle = _Plateau(*_span(loss, direction, posterior), log_odds)
        if middle.low <= u <= middle.high:
            return middle
        below, above = (middle, above) if middle.high < u else (below, middle)
    return _Plateau(below.high, above.low, above.log_odds)
