"""The three things a minimizer can be: a point, a set, or never attained."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple


class Interval(NamedTuple):
    """Scores from low to high; one score if they are equal. An infinite end is open."""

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
        """A finite score inside: a closed end if there is one."""
        for score in (self.low, self.high, (self.low + self.high) / 2, 0.0):
            if math.isfinite(score) and self.contains(score):
                return score
        end = self.low if math.isfinite(self.low) else self.high
        return end + math.copysign(max(1.0, abs(end)), self.low + self.high)


def strict_json(number: float) -> float | str:
    return number if math.isfinite(number) else str(number)


@dataclass(frozen=True)
class Unique:
    """One score has the least risk. `exact` says that a closed form gave it."""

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
    """Several scores tie for the least risk: intervals, rays or separate points, in order."""

    intervals: tuple[Interval, ...]
    exact: bool = True
    kind = "set"

    @property
    def pieces(self) -> tuple[Interval, ...]:
        return self.intervals

    def mirrored(self) -> "ScoreSet":
        return ScoreSet(tuple(piece.mirrored() for piece in self.intervals[::-1]), self.exact)

    def to_dict(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "intervals": [[strict_json(p.low), strict_json(p.high)] for p in self.intervals],
            "closed": [
                [p.includes_low and p.low > -math.inf, p.includes_high and p.high < math.inf]
                for p in self.intervals
            ],
            "exact": self.exact,
        }


@dataclass(frozen=True)
class Unattained:
    """The risk only approaches its infimum, as the score moves in `direction` (0: both ways).

    It moves toward infinity, or toward `jump`, a score at which the loss jumps back up.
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
    minimizer: Minimizer
    risk: float  # the infimum


def span(minimizer: Minimizer) -> tuple[float, float]:
    """The lowest and highest best score, or the limits that stand in for them."""
    pieces = minimizer.pieces
    return pieces[0].low, pieces[-1].high


def sign_of(minimizer: Minimizer) -> int:
    """The sign that every best score has; 0 if they include zero or differ."""
    if isinstance(minimizer, Unattained) and minimizer.jump == 0:
        return -minimizer.direction
    low, high = span(minimizer)
    if any(piece.contains(0) for piece in minimizer.pieces):
        return 0
    return 1 if low >= 0 else -1 if high <= 0 else 0


def point_or_limit(score: float) -> Minimizer:
    """What a closed form for t* means: infinity is a direction, not a score."""
    return Unique(score) if math.isfinite(score) else Unattained(1 if score > 0 else -1)


def between(low: float, high: float) -> Minimizer:
    return Unique(high) if low == high else ScoreSet((Interval(low, high),))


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
