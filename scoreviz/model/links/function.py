"""Defines the base classes of link functions, and two that transform another link function.

A link function holds the mathematics of a link, and a `Link` adds its title and formula.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from scoreviz.model.functions import Floats, log_sigmoids, sigmoid


def literal(number: float) -> str:
    """Return the shortest Python literal that gives exactly this number."""
    return repr(float(number)).removesuffix(".0")


class LinkFunction(ABC):
    """A monotone function q from scores to probabilities, not necessarily symmetric.

    A subclass is a frozen dataclass of plain values, so that it pickles and compares. It must
    define `probability`, and it overrides the rest where it has a closed or more accurate form.
    """

    expression = ""  # what `python` gives, with {} for its argument, if q has no parameters

    @abstractmethod
    def probability(self, t: Floats) -> Floats:
        """Return q(t), with its limits at ±∞."""

    def complement(self, t: Floats) -> Floats:
        """Return 1 − q(t)."""
        return 1 - self.probability(t)

    def logs(self, t: Floats) -> tuple[Floats, Floats]:
        """Return log q(t) and log(1 − q(t)), both from the smaller, which has all its digits."""
        p, rest = self.probability(t), self.complement(t)
        rarer = np.maximum(np.minimum(p, rest), 0)
        lower, upper = np.log(rarer), np.log1p(-rarer)
        return np.where(p <= rest, lower, upper), np.where(p <= rest, upper, lower)

    def slope(self, t: Floats) -> Floats:
        """Return q′(t), by a central difference in the smaller of q and 1 − q."""
        step = 1e-6 * (1 + np.abs(t))
        rise = self.probability(t + step) - self.probability(t - step)
        fall = self.complement(t - step) - self.complement(t + step)
        return np.asarray(np.where(self.probability(t) < 0.5, rise, fall) / (2 * step))

    @property
    def level_outside(self) -> tuple[float, float] | None:
        """The two scores beyond which q is clipped, if it is."""
        return None

    @property
    def corners(self) -> list[float]:
        """Scores, in order, that include every kink, jump and end of a level stretch."""
        return [*(self.level_outside or ())]

    def python(self, argument: str) -> str:
        """Return a NumPy and SciPy expression for q of a float64 array, which the check prints.

        The expression gives the same numbers as `probability` at any score, without a warning.
        """
        return self.expression.format(argument)


class SymmetricLink(LinkFunction):
    """A link function with q(−t) = 1 − q(t), so its upper tail is as accurate as its lower."""

    def complement(self, t: Floats) -> Floats:
        return self.probability(-t)


class LogOddsLink(LinkFunction):
    """A link function that is given by its log-odds, and so is accurate in both tails."""

    @abstractmethod
    def log_odds(self, t: Floats) -> Floats:
        """Return log(q(t) / (1 − q(t)))."""

    def probability(self, t: Floats) -> Floats:
        return sigmoid(self.log_odds(t))

    def complement(self, t: Floats) -> Floats:
        return sigmoid(-self.log_odds(t))

    def logs(self, t: Floats) -> tuple[Floats, Floats]:
        return log_sigmoids(self.log_odds(t))


@dataclass(frozen=True)
class Shifted(LinkFunction):
    """The link function q(scale·t + offset), where q is `inner`."""

    inner: LinkFunction
    scale: float
    offset: float = 0.0

    def _argument(self, t: Floats) -> Floats:
        return self.scale * t + self.offset

    def probability(self, t: Floats) -> Floats:
        return self.inner.probability(self._argument(t))

    def complement(self, t: Floats) -> Floats:
        return self.inner.complement(self._argument(t))

    def logs(self, t: Floats) -> tuple[Floats, Floats]:
        return self.inner.logs(self._argument(t))

    def slope(self, t: Floats) -> Floats:
        return self.scale * self.inner.slope(self._argument(t))

    @property
    def corners(self) -> list[float]:
        return sorted((corner - self.offset) / self.scale for corner in self.inner.corners)

    @property
    def level_outside(self) -> tuple[float, float] | None:
        if (ends := self.inner.level_outside) is None:
            return None
        low, high = sorted((end - self.offset) / self.scale for end in ends)
        return low, high

    def python(self, argument: str) -> str:
        if self.scale != 1:
            argument = f"{literal(self.scale)} * {argument}"
        if self.offset:
            argument += f" {'+' if self.offset > 0 else '-'} {literal(abs(self.offset))}"
        return self.inner.python(f"({argument})" if isinstance(self.inner, Shifted) else argument)


@dataclass(frozen=True)
class Unweighted(LogOddsLink):
    """The link function `inner` with its odds divided by a weight on the positive class."""

    inner: LinkFunction
    weight: float

    def log_odds(self, t: Floats) -> Floats:
        log_p, log_rest = self.inner.logs(t)
        return log_p - log_rest - math.log(self.weight)

    def python(self, argument: str) -> str:
        inner = self.inner.python(argument)
        return f"(lambda q: q / (q + {literal(self.weight)} * (1 - q)))({inner})"


@dataclass(frozen=True)
class Clipped(LinkFunction):
    """The link function `inner`, kept within [floor, 1 − floor]."""

    inner: LinkFunction
    floor: float = 0

    def probability(self, t: Floats) -> Floats:
        return np.clip(self.inner.probability(t), self.floor, 1 - self.floor)

    def complement(self, t: Floats) -> Floats:
        return np.clip(self.inner.complement(t), self.floor, 1 - self.floor)

    def python(self, argument: str) -> str:
        return f"numpy.clip({self.inner.python(argument)}, {self.floor}, 1 - {self.floor})"
