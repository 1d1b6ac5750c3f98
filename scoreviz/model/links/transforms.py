"""Shapes that are made from another shape."""

import math
from dataclasses import dataclass

import numpy as np

from scoreviz.model.functions import Floats, log_sigmoids
from scoreviz.model.links.shape import Shape, literal


@dataclass(frozen=True)
class Shifted(Shape):
    """q(scale·t + offset)."""

    inner: Shape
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

    def score(self, p: Floats, rest: Floats) -> Floats:
        return (self.inner.score(p, rest) - self.offset) / self.scale

    @property
    def level_outside(self) -> tuple[float, float] | None:
        if (ends := self.inner.level_outside) is None:
            return None
        low, high = sorted((end - self.offset) / self.scale for end in ends)
        return low, high

    def python(self, argument: str) -> str | None:
        if self.scale != 1:
            argument = f"{literal(self.scale)} * {argument}"
        if self.offset:
            argument += f" {'+' if self.offset > 0 else '-'} {literal(abs(self.offset))}"
        return self.inner.python(f"({argument})" if isinstance(self.inner, Shifted) else argument)


@dataclass(frozen=True)
class Unweighted(Shape):
    """q with its odds divided by a weight on the positive class."""

    inner: Shape
    weight: float

    def probability(self, t: Floats) -> Floats:
        positive = self.inner.probability(t)
        return positive / (positive + self.weight * self.inner.complement(t))

    def complement(self, t: Floats) -> Floats:
        negative = self.weight * self.inner.complement(t)
        return negative / (self.inner.probability(t) + negative)

    def logs(self, t: Floats) -> tuple[Floats, Floats]:
        log_p, log_rest = self.inner.logs(t)
        return log_sigmoids(log_p - log_rest - math.log(self.weight))

    def score(self, p: Floats, rest: Floats) -> Floats:
        total = self.weight * p + rest
        return self.inner.score(np.asarray(self.weight * p / total), np.asarray(rest / total))

    @property
    def level_outside(self) -> tuple[float, float] | None:
        return self.inner.level_outside

    @property
    def takes_probabilities(self) -> bool:
        return self.inner.takes_probabilities

    def python(self, argument: str) -> str | None:
        if (inner := self.inner.python(argument)) is None:
            return None
        return f"(lambda q: q / (q + {literal(self.weight)} * (1 - q)))({inner})"
