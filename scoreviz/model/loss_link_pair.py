"""Pairs a loss with a link, and works out everything about them that does not depend on η.

Whether a link matches, which way it errs and where it flips a decision are all found by comparing
q(t*(η)) with η on a fixed grid of η. The ends of a flipped range are then refined by bisection.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from scoreviz.model.functions import Floats, bisect_floats, evaluate, sigmoid, sorted_union
from scoreviz.model.link_choice import LinkChoice, link_for
from scoreviz.model.links.link import Link
from scoreviz.model.links.rounding import Precision, reported_by, score_within_steps
from scoreviz.model.losses.loss import Loss
from scoreviz.model.losses.properties import recoverable_range, sign_change
from scoreviz.model.minimizer import Minimizer, Optimum, Posterior, ScoreSet, span
from scoreviz.model.specs import MATCHED, Spec

Eta = Fraction | float
Tendency = Literal["toward_half", "away_from_half", "up", "down", "mixed"]

# Functions are compared at these values of η, which reach 1e-7 from each end.
_GRID = sorted_union(sigmoid(np.linspace(-16, 16, 64)), np.arange(0.005, 1, 0.01))
_TAILS = np.array([1e-12, 1e-9, 1 - 1e-9, 1 - 1e-12])  # a typed link may be clipped this far out
_EDGE_ULPS = 4096  # the ends of a flipped range are found to about 12 digits
_WIDEST_LOG_ODDS = 36.0  # of the search for the η with some minimizer, where no link gives it


@dataclass(frozen=True)
class Objective:
    """A loss with a weight on the positive class."""

    loss: Loss
    weight: Fraction

    @property
    def tie(self) -> Fraction:
        """The η at which the two classes weigh the same."""
        return 1 / (1 + self.weight)

    @cached_property
    def boundary(self) -> Fraction | None:
        """The η at which t* changes sign, or None unless there is exactly one."""
        seen = sign_change(self.loss)
        return None if seen is None else self.eta_seen_as(seen)

    @property
    def recoverable_range(self) -> tuple[Fraction, ...]:
        """The ends of the range of η that t* still determines, for a loss without a link."""
        stretch = recoverable_range(self.loss) if self.loss.has_link is False else None
        return tuple(map(self.eta_seen_as, stretch or ()))

    @property
    def matching(self) -> Link | None:
        """The link that recovers η from t* under this weight, if the loss has a link."""
        return self.loss.link and self.loss.link.unweighted(self.weight)

    def class_weights(self, eta: Eta) -> tuple[float, float]:
        """Return the factors of ℓ₊ and ℓ₋ in the conditional risk."""
        return float(self.weight * eta), float(1 - eta)

    def eta_seen_as(self, seen: Fraction) -> Fraction:
        """Return the η that has the minimizer which the unweighted loss has at `seen`."""
        return seen / (seen + self.weight * (1 - seen))

    def optimum(self, eta: Eta) -> Optimum:
        """Return the minimizer and the infimum of the weighted conditional risk."""
        minimizer, risk = self.loss.optimum(Posterior.of(eta, self.weight))
        return Optimum(minimizer, risk * sum(self.class_weights(eta)))

    def minimizers(self, etas: Sequence[Eta]) -> list[Minimizer]:
        if len(etas) == 1:  # a search asks for many of these, which would push curves out
            return [self.loss.minimizer(Posterior.of(etas[0], self.weight))]
        return list(_minimizers(self, tuple(etas)))

    def eta_with_minimizer(self, score: float, side: int) -> tuple[float, int]:
        """Return the log-odds of the η from which t* lies beyond `score`, and on which side."""
        if link := self.matching:
            at_left, at_right = link.probability([-math.inf, math.inf])
            log_p, log_rest = link.logs(score)
            return float(log_p - log_rest), side if at_right >= at_left else -side

        def beyond(log_odds: float) -> bool:
            odds = Fraction(math.exp(log_odds))
            (minimizer,) = self.minimizers([odds / (1 + odds)])
            return all(side * each >= side * score for each in span(minimizer))

        low, high = -_WIDEST_LOG_ODDS, _WIDEST_LOG_ODDS
        at_low, at_high = beyond(low), beyond(high)
        if at_low == at_high:
            return -side * math.inf if at_low else side * math.inf, side
        start = bisect_floats(lambda log_odds: beyond(log_odds) == at_high, low, high)
        return round(start, 10) + 0.0, 1 if at_high else -1


@lru_cache(maxsize=64)  # several plots ask for the same ones, and some losses need a search
def _minimizers(objective: Objective, etas: tuple[Eta, ...]) -> tuple[Minimizer, ...]:
    return tuple(objective.loss.minimizer(Posterior.of(eta, objective.weight)) for eta in etas)


def reported_ranges(
    link: Link, minimizers: Sequence[Minimizer], precision: Precision | None = None
) -> tuple[Floats, Floats]:
    """Return the lowest and the highest value of a link over each minimizer's scores."""
    spans = np.reshape([span(minimizer) for minimizer in minimizers], (-1, 2))
    ends = reported_by(link, spans, precision)
    return ends.min(axis=1), ends.max(axis=1)


def _inner_span(minimizer: Minimizer) -> tuple[float, float]:
    """Return a minimizer's lowest and highest score, stepping just inside an open end."""
    low, high = span(minimizer)
    if isinstance(minimizer, ScoreSet):
        if not minimizer.pieces[0].includes_low and math.isfinite(low):
            low += 1e-9 * (abs(low) or 1)
        if not minimizer.pieces[-1].includes_high and math.isfinite(high):
            high -= 1e-9 * (abs(high) or 1)
    return low, high


@dataclass(frozen=True, eq=False)
class LossLinkPair:
    """A weighted loss, the link chosen for it and a decision threshold. See `make_pair`."""

    objective: Objective
    chosen: LinkChoice
    threshold: Fraction

    @property
    def loss(self) -> Loss:
        return self.objective.loss

    @cached_property
    def matching(self) -> Link | None:
        return self.objective.matching

    @cached_property
    def link(self) -> Link | None:
        """The link in use, or None if the matching link was chosen and the loss has none."""
        return self.matching if self.chosen.name == MATCHED else link_for(self.chosen)

    @cached_property
    def _errors(self) -> tuple[Floats, Floats, Floats]:
        """The η of a grid, the lowest report at each, and its larger error beyond rounding."""
        assert self.link is not None
        etas, best = _GRID, self.objective.minimizers(_GRID.tolist())
        if self.matching and not isinstance(self.chosen, Spec):  # a typed link adds values of η
            knots = np.array(self.link.function.corners)
            more = self.matching.probability(np.append(knots, (knots[1:] + knots[:-1]) / 2))
            more = np.append(more[(more > _TAILS[0]) & (more < _TAILS[-1])], _TAILS)
            etas, best = np.append(etas, more), best + self.objective.minimizers(more.tolist())
        low, high = reported_ranges(self.link, best)
        errors = np.where(high - etas > etas - low, high, low) - etas
        is_rounding = np.abs(errors) <= 1e-9 * np.minimum(etas, 1 - etas) + 1e-13
        return etas, low, np.where(is_rounding, 0, errors)

    @cached_property
    def matched(self) -> bool:
        """Whether q(t*(η)) = η at every η. This compares functions, not names."""
        if self.matching is None or self.link is None:
            return False
        return self.link.function == self.matching.function or not self._errors[2].any()

    @cached_property
    def tendency(self) -> Tendency:
        """The direction in which a mismatched link moves probabilities."""
        etas, reported, errors = self._errors
        outward = errors * np.sign(etas - 0.5)
        same_side = np.all((reported - 0.5) * (etas - 0.5) >= 0)
        if np.all(errors >= 0):
            return "up"
        if np.all(errors <= 0):
            return "down"
        if np.all(outward >= 0):
            return "away_from_half"
        return "toward_half" if np.all(outward <= 0) and same_side else "mixed"

    @cached_property
    def keeps_sign(self) -> bool:
        """Whether the reported probability is on η's side of ½ at every η."""
        return not make_pair(self.loss, self.chosen, self.objective.weight, Fraction(1, 2)).flips

    def decides_wrongly(self, etas: Sequence[Eta], minimizers: Sequence[Minimizer]) -> list[bool]:
        """Return for each η whether 'reported > threshold' can differ from 'η > threshold'."""
        if self.link is None or self.matched:
            return [False] * len(etas)
        ends = self.link.probability([_inner_span(minimizer) for minimizer in minimizers])
        acts = ends > (level := float(self.threshold))
        # Floats compare many times faster than fractions, and decide all but a tie.
        should = np.array([e > (self.threshold if float(e) == level else level) for e in etas])
        return list((acts != should[:, None]).any(axis=1).tolist())

    @cached_property
    def flips(self) -> tuple[tuple[float, float], ...]:
        """The ranges of η that are decided wrongly."""
        if self.link is None or self.matched:
            return ()
        threshold, etas = float(self.threshold), _GRID.tolist()

        def wrong_at(eta: float) -> bool:
            return self.decides_wrongly([eta], self.objective.minimizers([eta]))[0]

        wrong = self.decides_wrongly(etas, self.objective.minimizers(etas))
        known = dict(zip(etas, wrong, strict=True))
        # A narrow stretch always touches the threshold, so look on both sides of it.
        margin = 1e-8 * min(threshold, 1 - threshold) + 1e-15
        known = {eta: flipped for eta, flipped in known.items() if abs(eta - threshold) > margin}
        known |= {eta: wrong_at(eta) for eta in (threshold - margin, threshold + margin)}
        edges = [0.0] * known[min(known)]
        for ends in pairwise(sorted(known)):
            if known[ends[0]] != known[ends[1]]:
                right, flipped = sorted(ends, key=known.__getitem__)
                edge = bisect_floats(wrong_at, right, flipped, ulps=_EDGE_ULPS)
                edges.append(threshold if math.isclose(edge, threshold) else edge)
        edges += [1.0] * known[max(known)]
        return tuple(zip(edges[::2], edges[1::2], strict=True))


_named_pair = lru_cache(maxsize=1024)(LossLinkPair)  # holds the whole table of losses and links
_typed_pair = lru_cache(maxsize=64)(LossLinkPair)  # fewer, as each keeps a formula's megabytes


def make_pair(loss: Loss, link: LinkChoice, weight: Fraction, threshold: Fraction) -> LossLinkPair:
    """Return the pair for these arguments, cached so that its properties are computed once."""
    named = isinstance(link, Spec) and not loss.numerical
    return (_named_pair if named else _typed_pair)(Objective(loss, weight), link, threshold)


class SaturationPoint(NamedTuple):
    """The score and the η from which the rounded probability is exactly 0, or exactly 1."""

    end: int  # 0 or 1
    score: float  # the first that is reported so, before it is rounded
    side: int  # 1 if the scores above it are too, and −1 if those below
    log_odds: float  # of the η with that minimizer; infinite if no η has it
    eta_side: int  # as `side`, for η

    @property
    def eta(self) -> float | None:
        """The η at which saturation starts, or None if no η strictly inside (0, 1) saturates."""
        if self.log_odds * self.eta_side == math.inf:
            return None
        return float(evaluate(sigmoid, self.log_odds))


@lru_cache(maxsize=64)
def saturation(pair: LossLinkPair, precision: Precision, end: int) -> SaturationPoint | None:
    """Return where the report reaches `end`, 0 or 1, or None if no finite score gets there."""
    found = score_within_steps(pair.link, precision, end, 0) if pair.link else None
    if found is None or math.isinf(found[0]):
        return None
    return SaturationPoint(end, *found, *pair.objective.eta_with_minimizer(*found))
