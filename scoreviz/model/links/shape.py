"""The mathematics of a link, apart from what it is called."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from scoreviz.model.functions import Floats

# Read as integers, the floats from 0 to ∞ keep their order, so 63 halvings single one out.
_INFINITY_AS_INTEGER = np.array(np.inf).view(np.int64)
_HALVINGS = 63


def literal(number: float) -> str:
    """The shortest Python that gives exactly this number."""
    return repr(float(number)).removesuffix(".0")


class Shape(ABC):
    """A monotone function q from scores to probabilities, not necessarily symmetric.

    A subclass is a frozen dataclass of plain values, so that it pickles and compares. It must give
    `probability`, and overrides the rest where it has a closed or more accurate form.
    """

    @abstractmethod
    def probability(self, t: Floats) -> Floats:
        """q(t), with its limits at ±∞."""

    def complement(self, t: Floats) -> Floats:
        """1 − q(t)."""
        return 1 - self.probability(t)

    def logs(self, t: Floats) -> tuple[Floats, Floats]:
        """log q(t) and log(1 − q(t))."""
        p = np.clip(self.probability(t), 0, 1)
        return np.log(p), np.log1p(-p)

    def score(self, p: Floats, rest: Floats) -> Floats:
        """The t nearest 0 at which q reaches p. `rest` is 1 − p, which keeps the digits near 1."""

        def shortfall(t: Floats) -> Floats:
            return np.where(p <= rest, p - self.probability(t), self.complement(t) - rest)

        needed = np.sign(shortfall(np.zeros_like(p)))
        at_left, at_right = self.probability(np.array([-np.inf, np.inf]))
        side = needed if at_right >= at_left else -needed

        def reached(size: Floats) -> NDArray[np.bool_]:
            return needed * shortfall(side * size) <= 0

        low = np.zeros(p.shape, np.int64)
        high = np.full(p.shape, _INFINITY_AS_INTEGER)
        for _ in range(_HALVINGS):
            middle = np.asarray(low + (high - low) // 2)
            there = reached(middle.view(np.float64))
            low, high = np.where(there, low, middle), np.where(there, middle, high)
        size = high.view(np.float64)
        return np.where(needed == 0, 0.0, np.where(reached(size), side * size, np.nan))

    @property
    def level_outside(self) -> tuple[float, float] | None:
        """The two scores beyond which q is clipped, if it is."""
        return None

    @property
    def takes_probabilities(self) -> bool:
        """Whether q means something only for scores in [0, 1]."""
        return False

    def python(self, argument: str) -> str | None:
        """q of `argument`, a float64 array, as an expression in NumPy and SciPy, if it has one.

        It gives the numbers of `probability` at any score, without a warning.
        """
        return None


class Symmetric(Shape):
    """A shape with q(−t) = 1 − q(t), which gives the upper tail as accurately as the lower."""

    def complement(self, t: Floats) -> Floats:
        return self.probability(-t)

    def logs(self, t: Floats) -> tuple[Floats, Floats]:
        p, rest = self.probability(t), self.complement(t)
        return (
            np.where(p <= rest, np.log(p), np.log1p(-rest)),
            np.where(p <= rest, np.log1p(-p), np.log(rest)),
        )


class FromSlope(Symmetric):
    """The link of a margin loss φ that is known to have one: the η at which t is stationary."""

    @abstractmethod
    def slope(self, t: Floats) -> Floats:
        """φ′(t)."""

    def probability(self, t: Floats) -> Floats:
        return self.slope(-t) / (self.slope(-t) + self.slope(t))
