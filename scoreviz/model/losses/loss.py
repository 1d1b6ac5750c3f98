"""Defines a loss as two partial losses, ℓ₊ and ℓ₋, with its minimizer and its properties."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from scoreviz.model.functions import Floats, Function, evaluate
from scoreviz.model.links.link import Link
from scoreviz.model.minimizer import Minimizer, Optimum, Posterior, representative_score

LARGEST_AT_ZERO = 1e100  # the limit on the size of a typed or made loss at t = 0


class TangentLine(NamedTuple):
    """A function's value at a score, and its derivatives from the left and from the right."""

    value: float
    left: float
    right: float

    @property
    def is_kink(self) -> bool:
        return self.left != self.right


@dataclass(frozen=True, eq=False, kw_only=True)
class PartialLoss:
    """The loss on one class as a function of the score. In `formula`, ^{…} is a superscript."""

    formula: str
    value: Function
    derivative: Function
    kinks: tuple[float, ...] = ()
    jumps: tuple[float, ...] = ()

    def tangent(self, weight: float, score: float, step: float) -> TangentLine:
        """Return the tangent to this loss times a weight. A kink's slopes are read `step` away."""
        left = right = float(evaluate(self.derivative, score))
        if any(abs(kink - score) < step for kink in self.kinks):
            left, right = self._one_sided(score, -step), self._one_sided(score, step)
        value = float(evaluate(self.value, score))
        return TangentLine(weight * value, weight * left, weight * right)

    def _one_sided(self, score: float, step: float) -> float:
        """Return the limit of the derivative from the side of `step`. At a cusp it is infinite."""
        near, far = evaluate(self.derivative, [score + step, score + 1000 * step]).tolist()
        if abs(near) > 1.01 * abs(far):
            return math.copysign(math.inf, near)
        return 0.0 if abs(far) > 1.01 * abs(near) else float(f"{near:.10g}")


@dataclass(frozen=True, eq=False, kw_only=True)
class Loss(PartialLoss):
    """A pair of partial losses: the inherited fields describe ℓ₊, and `negative` is ℓ₋.

    A margin loss φ has no `negative`, since ℓ₋(t) = φ(−t). Its `minimize` and `wrong_sign_excess`
    are then called only for η ≥ ½, and symmetry gives the rest. Those of a two-sided loss are
    called for every η.
    """

    negative: PartialLoss | None = None
    minimize: Callable[[Posterior], Minimizer | Optimum]  # an Optimum where H(η) needs its own form
    minimizer_formula: str
    link: Link | None
    title: str = ""
    meaning: str = ""  # what its minimizer is, in words
    convex: bool | None = True  # None, here and below: could not be established
    calibrated: bool | None = True
    # H⁻(η) − H(η), where H⁻ is the least risk of a wrong sign, if that is not the risk at t = 0.
    wrong_sign_excess: Callable[[Posterior], float] | None = None
    # −H″ as a function of η and 1 − η, where it has a closed form.
    weight_function: Callable[[Floats, Floats], Floats] | None = None
    # The rest describes a loss whose properties come from a search and not from a proof.
    numerical: bool = False
    link_uncertain: bool = False
    scale: float = 1.0  # a score at which φ has changed markedly
    critical_etas: tuple[Fraction, ...] = ()  # where to look for counterexamples
    chord: tuple[float, float] | None = None  # two scores between which a side is above its chord
    sticking: tuple[float, ...] | None = None  # see `sticks_at`; by default, the corners

    @property
    def has_link(self) -> bool | None:
        """Whether η can be recovered from the minimizer, or None if that is not established."""
        return None if self.link_uncertain else self.link is not None

    @property
    def symmetric(self) -> bool:
        """Whether it is a margin loss."""
        return self.negative is None

    @property
    def full_formula(self) -> str:
        """The whole loss on one line: φ, or both sides by name."""
        if self.negative is None:
            return self.formula
        return f"ℓ₊ = {self.formula}; ℓ₋ = {self.negative.formula}"

    @cached_property
    def sides(self) -> tuple[PartialLoss, PartialLoss]:
        """The partial losses ℓ₊ and ℓ₋, each as a function of the score."""
        return self, self.negative or PartialLoss(
            formula="φ(−t)",
            value=lambda t: self.value(-t),
            derivative=lambda t: -self.derivative(-t),
            kinks=tuple(0.0 - t for t in self.kinks[::-1]),
            jumps=tuple(0.0 - t for t in self.jumps[::-1]),
        )

    @cached_property
    def corners(self) -> tuple[float, ...]:
        """The scores at which either side has a kink or a jump."""
        return tuple(sorted({t for side in self.sides for t in side.kinks + side.jumps}))

    def sticks_at(self, score: float) -> bool:
        """Return whether a unique minimizer can stay at this score while η moves."""
        return score in (self.corners if self.sticking is None else self.sticking)

    def terms(self, score: ArrayLike) -> tuple[Floats, Floats]:
        """Return ℓ₊ and ℓ₋ at each score."""
        positive, negative = self.sides
        return evaluate(positive.value, score), evaluate(negative.value, score)

    def derivatives(self, score: ArrayLike) -> tuple[Floats, Floats]:
        """Return ℓ₊′ and ℓ₋′ at each score."""
        positive, negative = self.sides
        return evaluate(positive.derivative, score), evaluate(negative.derivative, score)

    def risk(self, positive: float, negative: float, score: float) -> float:
        """Return the conditional risk for these class weights. A term of weight 0 is always 0."""
        losses = evaluate(self.value, [score, -score]) if self.symmetric else self.terms(score)
        terms = zip((positive, negative), losses, strict=True)
        return sum((weight * float(cost) for weight, cost in terms if weight), 0.0)

    def optimum(self, posterior: Posterior) -> Optimum:
        """Return the minimizer and the infimum of the conditional risk."""
        if self.symmetric and posterior.gap < 0:
            minimizer, risk = self.optimum(posterior.mirrored())
            return Optimum(minimizer.mirrored(), risk)
        found = self.minimize(posterior)
        if isinstance(found, Optimum):
            return found
        score = representative_score(found)
        return Optimum(found, self.risk(posterior.positive, posterior.negative, score))

    def minimizer(self, posterior: Posterior) -> Minimizer:
        """Return the minimizer alone, which saves evaluating the risk."""
        if self.symmetric and posterior.gap < 0:
            return self.minimizer(posterior.mirrored()).mirrored()
        found = self.minimize(posterior)
        return found.minimizer if isinstance(found, Optimum) else found

    def risk_derivative(self, positive: float, negative: float, score: float) -> float | None:
        """Return ∂C/∂t for these class weights, or None where it does not exist."""
        total = 0.0
        for weight, side in zip((positive, negative), self.sides, strict=True):
            if weight:
                if score in side.kinks + side.jumps:
                    return None
                total += weight * float(evaluate(side.derivative, score))
        return None if math.isnan(total) else total


def weighted(weight: float, values: Floats) -> Floats:
    """Return one class's term of the risk, which is 0 at weight 0 even where the loss overflows."""
    return evaluate(lambda v: weight * v, values) if weight else np.zeros_like(values)


def partial_losses(loss: Loss, scores: Floats) -> Floats:
    """Return a row each of ℓ₊ and ℓ₋, with NaN at a jump so that no line is drawn across it."""
    jump = np.isin(scores, [t for side in loss.sides for t in side.jumps])
    return np.where(jump, np.nan, loss.terms(scores))


def risk_terms(losses: Floats, weights: tuple[float, float]) -> tuple[Floats, Floats, Floats]:
    """Return both weighted partial losses, and their sum, which is the conditional risk."""
    positive, negative = map(weighted, weights, losses)
    return positive, negative, evaluate(lambda term: term + negative, positive)
