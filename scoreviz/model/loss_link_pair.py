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
from typing import Literal

import numpy as np

from scoreviz.model.functions import Floats, bisect_floats, sigmoid, sorted_union
from scoreviz.model.link_choice import LinkChoice, link_for
from scoreviz.model.links.link import Link
from scoreviz.model.links.rounding import Precision, reported_by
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

    def posterior(self, eta: Eta) -> Posterior:
        return Posterior.of(eta, self._rounded_weight if isinstance(eta, float) else self.weight)

    @cached_property
    def _rounded_weight(self) -> float:
        return float(self.weight)

    def seen(self, eta: Fraction) -> Fraction:
        """Return the η at which the unweighted loss has the same minimizer."""
        return self.weight * eta / (self.weight * eta + 1 - eta)

    def eta_seen_as(self, seen: Fraction) -> Fraction:
        """Invert `seen`: return the η that the weight turns into this one."""
        return seen / (seen + self.weight * (1 - seen))

    def optimum(self, eta: Eta) -> Optimum:
        """Return the minimizer and the infimum of the weighted conditional risk."""
        minimizer, risk = self.loss.optimum(self.posterior(eta))
        return Optimum(minimizer, risk * sum(self.class_weights(eta)))

    def minimizers(self, etas: Sequence[Eta]) -> list[Minimizer]:
        if len(etas) == 1:  # a search asks for many of these, which would push curves out
            return [self.loss.minimizer(self.posterior(etas[0]))]
        return list(_minimizers(self, tuple(etas)))


@lru_cache(maxsize=24)  # several plots ask for the same ones, and some losses need a search
def _minimizers(objective: Objective, etas: tuple[Eta, ...]) -> tuple[Minimizer, ...]:
    return tuple(objective.loss.minimizer(objective.posterior(eta)) for eta in etas)


@lru_cache(maxsize=64)
def _grid_minimizers(objective: Objective) -> list[Minimizer]:
    return objective.minimizers(_GRID.tolist())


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
    def _grid(self) -> tuple[Floats, list[Minimizer]]:
        """The values of η to compare, with their minimizers. A typed link adds some."""
        if isinstance(self.chosen, Spec) or self.link is None or self.matching is None:
            return _GRID, _grid_minimizers(self.objective)
        knots = np.array(self.link.function.corners)
        etas = self.matching.probability(np.append(knots, (knots[1:] + knots[:-1]) / 2))
        etas = np.append(etas[(etas > _TAILS[0]) & (etas < _TAILS[-1])], _TAILS)
        added = self.objective.minimizers(etas.tolist())
        return np.append(_GRID, etas), _grid_minimizers(self.objective) + added

    @cached_property
    def _reported(self) -> tuple[Floats, Floats]:
        assert self.link is not None
        return reported_ranges(self.link, self._grid[1])

    @cached_property
    def _errors(self) -> Floats:
        """The larger error at each η of the grid, or 0 where that is only rounding."""
        (low, high), etas = self._reported, self._grid[0]
        errors = np.where(high - etas > etas - low, high, low) - etas
        return np.where(np.abs(errors) <= 1e-9 * np.minimum(etas, 1 - etas) + 1e-13, 0, errors)

    @cached_property
    def matched(self) -> bool:
        """Whether q(t*(η)) = η at every η. This compares functions, not names."""
        if self.matching is None:
            return False
        assert self.link is not None
        return self.link.function == self.matching.function or not self._errors.any()

    @cached_property
    def tendency(self) -> Tendency:
        """The direction in which a mismatched link moves probabilities."""
        signs = np.sign(self._errors)
        outward = signs * np.sign(self._grid[0] - 0.5)
        same_side = np.all((self._reported[0] - 0.5) * (self._grid[0] - 0.5) >= 0)
        if np.all(signs >= 0):
            return "up"
        if np.all(signs <= 0):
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

        wrong = self.decides_wrongly(etas, _grid_minimizers(self.objective))
        known = dict(zip(etas, wrong, strict=True))
        # A narrow stretch always touches the threshold, so look on both sides of it.
        margin = 1e-8 * min(threshold, 1 - threshold) + 1e-15
        known = {eta: flipped for eta, flipped in known.items() if abs(eta - threshold) > margin}
        known |= {eta: wrong_at(eta) for eta in (threshold - margin, threshold + margin)}
        edges = [0.0] * known[min(known)]
        for ends in pairwise(sorted(known)):
            if known[ends[0]] != known[ends[1]]:
                edge = bisect_floats(
                    wrong_at, *sorted(ends, key=known.__getitem__), ulps=_EDGE_ULPS
                )
                edges.append(threshold if math.isclose(edge, threshold) else edge)
        edges += [1.0] * known[max(known)]
        return tuple(zip(edges[::2], edges[1::2], strict=True))


def _new_pair(loss: Loss, link: LinkChoice, weight: Fraction, threshold: Fraction) -> LossLinkPair:
    return LossLinkPair(Objective(loss, weight), link, threshold)


_named_pair = lru_cache(maxsize=1024)(_new_pair)  # holds the whole table of losses and links
_typed_pair = lru_cache(maxsize=64)(_new_pair)  # fewer, as each keeps a solved formula's megabytes


def make_pair(loss: Loss, link: LinkChoice, weight: Fraction, threshold: Fraction) -> LossLinkPair:
    """Return the pair for these arguments, cached so that its properties are computed once."""
    named = isinstance(link, Spec) and not loss.numerical
    return (_named_pair if named else _typed_pair)(loss, link, weight, threshold)
