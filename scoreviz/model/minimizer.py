"""Defines the input and the output of minimizing a conditional risk.

The input is a `Posterior`. The minimizer is a single score (`Unique`), a set of scores
(`ScoreSet`), or does not exist because the infimum is not attained (`Unattained`).
"""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple


class Interval(NamedTuple):
    """The scores from `low` to `high`, or one score if they are equal. An infinite end is open."""

    low: float
    high: float
    includes_low: bool = True
    includes_high: bool = True

    def mirrored(self) -> "Interval":
        return Interval(0.0 - self.high, 0.0 - self.low, self.includes_high, self.includes_low)

    def contains(self, score: float) -> bool:
        above = score > self.low or (score == self.low and self.includes_low)
        return above and (score < self.high or (score == self.high and self.includes_high))

    @property
    def member(self) -> float:
        """A finite score in the interval, which is a closed end if there is one."""
        for score in (self.low, self.high, (self.low + self.high) / 2, 0.0):
            if math.isfinite(score) and self.contains(score):
                return score
        end = self.low if math.isfinite(self.low) else self.high
        return end + math.copysign(max(1.0, abs(end)), self.low + self.high)

    def inner_score(self, depth: float) -> float:
        """Return the middle of the interval or, for a ray, the score this far inside it."""
        if math.isfinite(self.low) == math.isfinite(self.high):
            return (self.low + self.high) / 2 if math.isfinite(self.low) else 0.0
        return self.low + depth if math.isfinite(self.low) else self.high - depth


def strict_json(number: float) -> float | str:
    """Return a finite number as it is, and any other as text, since JSON has no ∞ or NaN."""
    return number if math.isfinite(number) else str(number)


@dataclass(frozen=True)
class Unique:
    """The only score that minimizes the risk. `exact` says that a closed form gave it."""

    score: float
    exact: bool = True
    kind = "unique"

    @property
    def pieces(self) -> tuple[Interval, ...]:
        return (Interval(self.score, self.score),)

    def mirrored(self) -> "Unique":
        return Unique(0.0 - self.score, self.exact)

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind, "score": self.score, "exact": self.exact}


@dataclass(frozen=True)
class ScoreSet:
    """Several scores that all minimize the risk: intervals, rays or separate points, in order."""

    pieces: tuple[Interval, ...]
    exact: bool = True
    kind = "set"

    def mirrored(self) -> "ScoreSet":
        return ScoreSet(tuple(piece.mirrored() for piece in self.pieces[::-1]), self.exact)

    def to_dict(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "intervals": [[strict_json(p.low), strict_json(p.high)] for p in self.pieces],
            "closed": [
                [p.includes_low and p.low > -math.inf, p.includes_high and p.high < math.inf]
                for p in self.pieces
            ],
            "exact": self.exact,
        }


@dataclass(frozen=True)
class Unattained:
    """An infimum that the risk only approaches, as the score moves in `direction` (0: both ways).

    The score moves toward infinity, or toward `jump`, a score at which the loss jumps back up.
    """

    direction: int
    exact: bool = True
    jump: float | None = None
    kind = "unattained"

    @property
    def limits(self) -> tuple[float, ...]:
        if self.jump is not None:
            return (self.jump,)
        return (self.direction * math.inf,) if self.direction else (-math.inf, math.inf)

    @property
    def pieces(self) -> tuple[Interval, ...]:
        """The limits, as intervals that hold no score."""
        return tuple(Interval(limit, limit, False, False) for limit in self.limits)

    def mirrored(self) -> "Unattained":
        jump = None if self.jump is None else 0.0 - self.jump
        return replace(self, direction=-self.direction, jump=jump)

    def to_dict(self) -> dict[str, Any]:
        jump = {} if self.jump is None else {"jump": self.jump}
        return {"kind": self.kind, "direction": self.direction, **jump, "exact": self.exact}


Minimizer = Unique | ScoreSet | Unattained


class Optimum(NamedTuple):
    """A minimizer and the infimum of the conditional risk."""

    minimizer: Minimizer
    risk: float  # the infimum


def span(minimizer: Minimizer) -> tuple[float, float]:
    """Return the lowest and highest minimizing score, or the limits if none is attained."""
    if isinstance(minimizer, Unique):
        return minimizer.score, minimizer.score
    pieces = minimizer.pieces
    return pieces[0].low, pieces[-1].high


def representative_score(minimizer: Minimizer) -> float:
    """Return one minimizing score, or a limit at which the risk tends to its infimum."""
    return minimizer.limits[0] if isinstance(minimizer, Unattained) else minimizer.pieces[-1].member


def sign_of(minimizer: Minimizer) -> int:
    """Return the sign that all minimizing scores share, or 0 if they include zero or differ."""
    if isinstance(minimizer, Unattained) and minimizer.jump == 0:
        return -minimizer.direction
    low, high = span(minimizer)
    if any(piece.contains(0) for piece in minimizer.pieces):
        return 0
    return 1 if low >= 0 else -1 if high <= 0 else 0


def point_or_limit(score: float) -> Minimizer:
    """Turn the value of a closed form for t* into a minimizer. At ±∞ it is not attained."""
    return Unique(score) if math.isfinite(score) else Unattained(1 if score > 0 else -1)


def between(low: float, high: float) -> Minimizer:
    """Return the minimizer that consists of all scores from `low` to `high`."""
    return Unique(high) if low == high else ScoreSet((Interval(low, high),))


class Posterior(NamedTuple):
    """The class probability η in three forms, which keep every digit near 0, 1 and ½."""

    positive: float  # η
    negative: float  # 1 − η
    gap: float  # 2η − 1

    @classmethod
    def of(cls, eta: Fraction | float, weight: Fraction | int = 1) -> "Posterior":
        """Return the posterior that a loss is minimized at when positives count `weight` times."""
        if isinstance(eta, float):
            positive, negative = float(weight) * eta, 1 - eta
        else:  # over a common denominator, since whole numbers are much faster than fractions
            positive = weight.numerator * eta.numerator
            negative = weight.denominator * (eta.denominator - eta.numerator)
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
