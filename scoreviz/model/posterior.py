"""A class probability in the form that keeps every digit near 0, ½ and 1."""

import math
from fractions import Fraction
from typing import NamedTuple


class Posterior(NamedTuple):
    positive: float  # η
    negative: float  # 1 − η
    gap: float  # 2η − 1

    @classmethod
    def of(cls, eta: Fraction | float, weight: Fraction | float = 1) -> "Posterior":
        """The posterior that a loss sees when positives count `weight` times."""
        positive, negative = weight * eta, 1 - eta
        total = positive + negative
        return cls(
            float(positive / total), float(negative / total), float((positive - negative) / total)
        )

    def mirrored(self) -> "Posterior":
        return Posterior(self.negative, self.positive, -self.gap)

    @property
    def log_odds(self) -> float:
        rarer = min(self.positive, self.negative)
        size = math.log1p(abs(self.gap) / rarer) if rarer else math.inf
        return math.copysign(size, self.gap)
