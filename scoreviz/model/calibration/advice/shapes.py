"""The shapes that advice is given in."""

from dataclasses import dataclass

import numpy as np

from scoreviz.model.functions import Floats, log_sigmoids, sigmoid
from scoreviz.model.links.function import LinkFunction


@dataclass(frozen=True)
class PiecewiseLinearLogit(LinkFunction):
    """Log-odds that are straight between knots, and level beyond the first and the last."""

    knots: tuple[float, ...]
    log_odds: tuple[float, ...]

    def _log_odds(self, t: Floats) -> Floats:
        return np.asarray(np.interp(t, self.knots, self.log_odds))

    def probability(self, t: Floats) -> Floats:
        return sigmoid(self._log_odds(t))

    def logs(self, t: Floats) -> tuple[Floats, Floats]:
        return log_sigmoids(self._log_odds(t))

    def python(self, argument: str) -> str:
        line = f"numpy.interp({argument}, {list(self.knots)}, {list(self.log_odds)})"
        return f"scipy.special.expit({line})"


@dataclass(frozen=True)
class Floored(LinkFunction):
    """A shape that is kept within [floor, 1 − floor]."""

    inner: LinkFunction
    floor: float

    def probability(self, t: Floats) -> Floats:
        return np.clip(self.inner.probability(t), self.floor, 1 - self.floor)

    def score(self, p: Floats, rest: Floats) -> Floats:
        reached = (self.floor <= p) & (p <= 1 - self.floor)
        return np.where(reached, self.inner.score(p, rest), np.nan)

    @property
    def takes_probabilities(self) -> bool:
        return self.inner.takes_probabilities

    def python(self, argument: str) -> str | None:
        inner = self.inner.python(argument)
        return inner and f"numpy.clip({inner}, {self.floor}, 1 - {self.floor})"


@dataclass(frozen=True)
class FromLogarithm(LinkFunction):
    """Reads the score as the logarithm of a probability."""

    def probability(self, t: Floats) -> Floats:
        return np.asarray(np.exp(np.minimum(t, 0)))

    def logs(self, t: Floats) -> tuple[Floats, Floats]:
        log_p = np.minimum(t, 0)
        return log_p, np.log(-np.expm1(log_p))

    def score(self, p: Floats, rest: Floats) -> Floats:
        return np.asarray(np.log(p))

    def python(self, argument: str) -> str:
        return f"numpy.exp(numpy.minimum({argument}, 0))"
