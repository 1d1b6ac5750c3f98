"""The shape of a typed loss's link."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from scoreviz.model.formula.balls import UNKNOWN, Program
from scoreviz.model.formula.survey import FARTHEST, pair_at
from scoreviz.model.formula.syntax import parse
from scoreviz.model.functions import Floats, sigmoid
from scoreviz.model.links.shape import Symmetric


@lru_cache(maxsize=32)
def _program(formula: str) -> Program:
    """Kept outside the shape, because a compiled formula does not pickle."""
    return Program(parse(formula))


@dataclass(frozen=True)
class Derived(Symmetric):
    """The η at which t is stationary, held constant beyond the scores that are ever best."""

    formula: str
    side: int  # the sign of the scores that stand for the positive class
    # The rest are sizes of score.
    nearest: float  # up to here the probability is ½
    farthest: float  # the largest that is ever best
    certain: float  # from here the probability is exactly 0 or 1
    extreme: float  # the best score for the η nearest 1 that was tried

    def probability(self, t: Floats) -> Floats:
        return np.array([self._at(each) for each in t.ravel().tolist()]).reshape(t.shape)

    def score(self, p: Floats, rest: Floats) -> Floats:
        # A search would stop where the probability only rounds to 0 or 1.
        end = self.side * self.certain
        return np.select([p == 0, rest == 0], [-end, end], super().score(p, rest))

    def _at(self, t: float) -> float:
        if math.isnan(t):
            return math.nan
        if abs(t) <= self.nearest:
            return 0.5
        if abs(t) >= min(self.certain, FARTHEST):
            return float(t * self.side > 0)
        pair = pair_at(_program(self.formula), math.copysign(min(abs(t), self.farthest), t))
        if pair.signs in ((1, 1), (-1, -1)):
            return float(sigmoid(np.asarray(pair.log_odds)))
        if pair.signs == (0, 0) or UNKNOWN in pair.signs:  # beyond what can be resolved
            return float(t * self.side > 0) if abs(t) > self.extreme else math.nan
        return float(pair.steeper_behind)
