"""The built-in link functions. The catalogue of losses gives their formulas."""

import math
from dataclasses import dataclass

import numpy as np

from scoreviz.model.functions import Floats, log_sigmoids, sigmoid, special
from scoreviz.model.links.function import LinkFunction, LogOddsLink, SymmetricLink, literal

_LARGEST_EXPONENT = 690  # e^{−690} is still a float with all its digits


@dataclass(frozen=True)
class Logistic(LogOddsLink):
    expression = "scipy.special.expit({})"

    def log_odds(self, t: Floats) -> Floats:
        return t

    def slope(self, t: Floats) -> Floats:
        return sigmoid(t) * sigmoid(-t)


@dataclass(frozen=True)
class Probit(SymmetricLink):
    expression = "scipy.special.ndtr({})"

    def probability(self, t: Floats) -> Floats:
        return special("ndtr", t)

    def logs(self, t: Floats) -> tuple[Floats, Floats]:
        rarer = special("log_ndtr", -np.abs(t))
        likelier = np.log1p(-np.exp(rarer))
        return np.where(t > 0, likelier, rarer), np.where(t > 0, rarer, likelier)

    def slope(self, t: Floats) -> Floats:
        return np.asarray(np.exp(-t * t / 2) / math.sqrt(2 * math.pi))


@dataclass(frozen=True)
class Linear(SymmetricLink):
    expression = "numpy.clip((1 + {}) / 2, 0, 1)"
    level_outside = -1, 1

    def probability(self, t: Floats) -> Floats:
        return np.clip((1 + t) / 2, 0, 1)

    def slope(self, t: Floats) -> Floats:
        return np.where(np.abs(t) <= 1, 0.5, 0.0)


@dataclass(frozen=True)
class Identity(LinkFunction):
    """The score itself, even where that lies outside [0, 1]."""

    expression = "{}"

    def probability(self, t: Floats) -> Floats:
        return t

    def slope(self, t: Floats) -> Floats:
        return np.ones_like(t)


@dataclass(frozen=True)
class ClippedScore(LinkFunction):
    expression = "numpy.clip({}, 0, 1)"
    level_outside = 0, 1

    def probability(self, t: Floats) -> Floats:
        return np.clip(t, 0, 1)

    def slope(self, t: Floats) -> Floats:
        return np.where((t >= 0) & (t <= 1), 1.0, 0.0)


@dataclass(frozen=True)
class ComplementaryLogLog(LinkFunction):
    expression = f"(-numpy.expm1(-numpy.exp(numpy.minimum({{}}, {_LARGEST_EXPONENT}))))"

    def probability(self, t: Floats) -> Floats:
        return np.asarray(-np.expm1(-np.exp(t)))

    def complement(self, t: Floats) -> Floats:
        return np.asarray(np.exp(-np.exp(t)))

    def logs(self, t: Floats) -> tuple[Floats, Floats]:
        rare = np.where(t < -_LARGEST_EXPONENT, t, np.log(self.probability(t)))
        return np.where(t < 0, rare, np.log1p(-self.complement(t))), np.asarray(-np.exp(t))

    def slope(self, t: Floats) -> Floats:
        return np.asarray(np.exp(t - np.exp(t)))


@dataclass(frozen=True)
class Matsushita(LogOddsLink):
    expression = "scipy.special.expit(2 * numpy.arcsinh({}))"

    def log_odds(self, t: Floats) -> Floats:
        return np.asarray(2 * np.arcsinh(t))

    def slope(self, t: Floats) -> Floats:
        return np.asarray(np.hypot(1, t) ** -3 / 2)


@dataclass(frozen=True)
class Focal(LogOddsLink):
    gamma: float

    def log_odds(self, t: Floats) -> Floats:
        """Return log(φ′(−t) / φ′(t)), arranged so that nothing overflows."""
        size = np.minimum(np.abs(t), _LARGEST_EXPONENT)
        small = np.exp(-size)
        tail = np.log1p(small)
        bend = np.log1p(self.gamma * small * (size + tail)) - np.log1p(self.gamma * tail / small)
        return np.asarray((self.gamma + 1) * t + np.sign(t) * bend)

    def python(self, argument: str) -> str:
        gamma, end = literal(self.gamma), _LARGEST_EXPONENT
        return (
            f"(lambda t: scipy.special.expit({literal(self.gamma + 1)} * t"
            f" + numpy.log1p(-{gamma} * numpy.exp(-t) * scipy.special.log_expit(-t))"
            f" - numpy.log1p(-{gamma} * numpy.exp(t) * scipy.special.log_expit(t))))"
            f"(numpy.clip({argument}, -{end}, {end}))"
        )


@dataclass(frozen=True)
class SmoothedLogistic(SymmetricLink):
    epsilon: float

    def probability(self, t: Floats) -> Floats:
        return np.clip((sigmoid(t) - self.epsilon / 2) / (1 - self.epsilon), 0, 1)

    def logs(self, t: Floats) -> tuple[Floats, Floats]:
        return super().logs(t) if self.epsilon else log_sigmoids(t)

    @property
    def level_outside(self) -> tuple[float, float] | None:
        if not self.epsilon:
            return None
        end = math.log(2 / self.epsilon - 1)
        return -end, end

    def slope(self, t: Floats) -> Floats:
        unclipped = sigmoid(-np.abs(t)) >= self.epsilon / 2
        return np.asarray(unclipped * sigmoid(t) * sigmoid(-t) / (1 - self.epsilon))

    def python(self, argument: str) -> str:
        floor, kept = literal(self.epsilon / 2), literal(1 - self.epsilon)
        return f"numpy.clip((scipy.special.expit({argument}) - {floor}) / {kept}, 0, 1)"


@dataclass(frozen=True)
class Tangent(SymmetricLink):
    expression = "numpy.clip(0.5 + numpy.arctan({}), 0, 1)"
    level_outside = -math.tan(0.5), math.tan(0.5)

    def probability(self, t: Floats) -> Floats:
        return np.asarray(np.clip(0.5 + np.arctan(t), 0, 1))

    def slope(self, t: Floats) -> Floats:
        return np.where(np.abs(t) <= math.tan(0.5), 1 / (1 + t * t), 0.0)


@dataclass(frozen=True)
class SmoothHinge(SymmetricLink):
    gamma: float
    level_outside = -1, 1

    def probability(self, t: Floats) -> Floats:
        up, down = np.clip([1 + t, 1 - t], 0, self.gamma)
        return np.asarray(up / (up + down))

    def slope(self, t: Floats) -> Floats:
        up, down = np.clip([1 + t, 1 - t], 0, self.gamma)
        rise = (up < self.gamma) * down + (down < self.gamma) * up
        return np.where(np.abs(t) <= 1, rise / (up + down) ** 2, 0.0)

    @property
    def corners(self) -> list[float]:
        return sorted({-1, 1, 1 - self.gamma, self.gamma - 1})

    def python(self, argument: str) -> str:
        up, down = (f"numpy.clip(1 {sign} t, 0, {literal(self.gamma)})" for sign in "+-")
        return f"(lambda t: {up} / ({up} + {down}))({argument})"


@dataclass(frozen=True)
class DistanceWeighted(LogOddsLink):
    q: float

    @property
    def knee(self) -> float:
        """The score up to which the loss is linear."""
        return self.q / (self.q + 1)

    def log_odds(self, t: Floats) -> Floats:
        beyond = np.maximum(np.abs(t) / self.knee, 1)
        return np.asarray(np.sign(t) * (self.q + 1) * np.log(beyond))

    def slope(self, t: Floats) -> Floats:
        spread = self.probability(t) * self.complement(t)
        return np.where(np.abs(t) > self.knee, (self.q + 1) * spread / np.abs(t), 0.0)

    @property
    def corners(self) -> list[float]:
        return [-self.knee, self.knee]

    def python(self, argument: str) -> str:
        knee = literal(self.knee)
        return (
            f"(lambda t: scipy.special.expit({literal(self.q + 1)} * numpy.sign(t)"
            f" * numpy.log(numpy.maximum(abs(t), {knee}) / {knee})))({argument})"
        )
