"""The shapes of link that only the check needs: for scores in [0, 1], and isotonic steps."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from scoreviz.model.calibration.fitting.isotonic import Staircase
from scoreviz.model.calibration.pool import ScoreCounts
from scoreviz.model.functions import Floats, sigmoid
from scoreviz.model.links.families import Identity
from scoreviz.model.links.function import LinkFunction

_LEAST_FLOOR = 1e-15  # 1 − floor must still differ from 1


@dataclass(frozen=True)
class AsProbability(Identity):
    """A score that is a probability already."""

    def probability(self, t: Floats) -> Floats:
        return np.clip(t, 0, 1)

    @property
    def takes_probabilities(self) -> bool:
        return True

    def python(self, argument: str) -> str:
        return f"numpy.clip({argument}, 0, 1)"


@dataclass(frozen=True)
class DoubleSigmoid(LinkFunction):
    """Undoes a sigmoid that was applied to a probability."""

    def probability(self, t: Floats) -> Floats:
        return np.asarray(logit(np.clip(t, *self.level_outside)).clip(0, 1))

    def score(self, p: Floats, rest: Floats) -> Floats:
        return sigmoid(p)

    @property
    def level_outside(self) -> tuple[float, float]:
        return 0.5, 1 / (1 + math.exp(-1))

    @property
    def takes_probabilities(self) -> bool:
        return True

    def python(self, argument: str) -> str:
        return f"numpy.clip(scipy.special.logit(numpy.clip({argument}, 0, 1)), 0, 1)"


@dataclass(frozen=True)
class Axis:
    """z, on which the fitted maps are straight: the score, or its logit if it is a probability."""

    is_logit: bool
    floor: float = 0.0  # how far an exact 0 or 1, which has no logit, is moved in

    @classmethod
    def for_scores(cls, pool: ScoreCounts) -> "Axis":
        if not pool.in_unit:
            return cls(is_logit=False)
        if pool.scores[0] > 0 and pool.scores[-1] < 1:
            return cls(is_logit=True)
        # A moved score stays beyond every other score.
        ends = np.concatenate([pool.scores[:2], 1 - pool.scores[-2:]])
        floor = max(min([pool.half_a_row, *(ends[ends > 0] / 2)]), _LEAST_FLOOR)
        return cls(is_logit=True, floor=float(f"{floor:.2g}"))

    @property
    def symbol(self) -> str:
        return "logit p" if self.is_logit else "t"

    def of(self, t: Floats) -> Floats:
        if not self.is_logit:
            return t
        return np.asarray(logit(np.clip(t, self.floor, 1 - self.floor)))

    def python(self, argument: str) -> str:
        if self.floor:
            argument = f"numpy.clip({argument}, {self.floor}, 1 - {self.floor})"
        return f"scipy.special.logit({argument})" if self.is_logit else argument


@dataclass(frozen=True)
class OnAxis(LinkFunction):
    """A shape that reads z in place of the score."""

    inner: LinkFunction
    axis: Axis

    def probability(self, t: Floats) -> Floats:
        return self.inner.probability(self.axis.of(t))

    def complement(self, t: Floats) -> Floats:
        return self.inner.complement(self.axis.of(t))

    def logs(self, t: Floats) -> tuple[Floats, Floats]:
        return self.inner.logs(self.axis.of(t))

    def score(self, p: Floats, rest: Floats) -> Floats:
        z = self.inner.score(p, rest)
        if not self.axis.is_logit:
            return z
        low, high = np.sort(self.probability(np.array([0.0, 1.0])))
        return np.where((low <= p) & (p <= high), sigmoid(z), np.nan)

    @property
    def takes_probabilities(self) -> bool:
        return self.axis.is_logit

    def python(self, argument: str) -> str | None:
        return self.inner.python(self.axis.python(argument))


@dataclass(frozen=True, eq=False)
class Isotonic(LinkFunction):
    steps: Staircase

    def probability(self, t: Floats) -> Floats:
        return self.steps.probability(t)

    def python(self, argument: str) -> str:
        corners = np.column_stack([self.steps.low, self.steps.high]).ravel().tolist()
        return f"numpy.interp({argument}, {corners}, numpy.repeat({self.steps.levels.tolist()}, 2))"
