"""What the rest of scoreviz needs to know about a margin loss."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from scoreviz.model.functions import Floats, Function, evaluate
from scoreviz.model.links.link import Link
from scoreviz.model.minimizer import Minimizer, Optimum, Unattained
from scoreviz.model.posterior import Posterior


@dataclass(frozen=True, eq=False, kw_only=True)
class Loss:
    """A margin loss φ. Its callables see only η ≥ ½; symmetry gives the rest.

    Formulas are display text in which ^{…} marks a superscript.
    """

    formula: str
    value: Function
    slope: Function
    best: Callable[[Posterior], Minimizer | Optimum]  # an Optimum where H(η) needs its own form
    best_formula: str
    link: Link | None
    title: str = ""
    meaning: str = ""  # what its best score is, in words
    convex: bool | None = True  # None, here and below: could not be established
    calibrated: bool | None = True
    kinks: tuple[float, ...] = ()
    jumps: tuple[float, ...] = ()
    wrong_sign_risk: Callable[[Posterior], float] | None = None  # H⁻(η), where it is not φ(0)
    # The rest describes a loss whose properties come from a search and not from a proof.
    numerical: bool = False
    link_uncertain: bool = False
    scale: float = 1.0  # a score at which φ has changed markedly
    telling_etas: tuple[Fraction, ...] = ()  # where to look for counterexamples
    chord: tuple[float, float] | None = None  # two scores between which φ is above its chord
    stalls: tuple[float, ...] = ()  # t ≥ 0 at which both φ(t) and φ(−t) are level

    @property
    def has_link(self) -> bool | None:
        return None if self.link_uncertain else self.link is not None

    def at(self, margin: ArrayLike) -> Floats:
        return evaluate(self.value, margin)

    def optimum(self, posterior: Posterior) -> Optimum:
        if posterior.gap < 0:
            minimizer, risk = self.optimum(posterior.mirrored())
            return Optimum(minimizer.mirrored(), risk)
        found = self.best(posterior)
        if isinstance(found, Optimum):
            return found
        score = found.limits[0] if isinstance(found, Unattained) else found.pieces[-1].member
        for_positive, for_negative = self.at([score, -score]).tolist()
        risk = posterior.positive * for_positive
        if posterior.negative:
            risk += posterior.negative * for_negative
        return Optimum(found, risk)

    def minimizer(self, posterior: Posterior) -> Minimizer:
        """As `optimum`, without the cost of the risk."""
        if posterior.gap < 0:
            return self.minimizer(posterior.mirrored()).mirrored()
        found = self.best(posterior)
        return found.minimizer if isinstance(found, Optimum) else found

    def risk_slope(self, positive: float, negative: float, score: float) -> float | None:
        """∂C/∂t for these class weights, or None where it does not exist."""
        total = 0.0
        for weight, sign in ((positive, 1), (negative, -1)):
            if weight:
                if sign * score in self.kinks + self.jumps:
                    return None
                total += sign * weight * float(evaluate(self.slope, sign * score))
        return None if math.isnan(total) else total


def weighted(weight: float, values: Floats) -> Floats:
    """One class's term of the risk: zero at weight zero, even where φ overflows."""
    return evaluate(lambda v: weight * v, values) if weight else np.zeros_like(values)
