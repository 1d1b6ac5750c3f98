"""Defines `Link`, a link function with its title and formula, and the standard links.

A link here maps a score to a probability. Texts on generalized linear models call this the inverse
link.
"""

import re
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from scoreviz.core.numbers import short_text
from scoreviz.model.functions import Floats, evaluate, least_sizes
from scoreviz.model.links import families
from scoreviz.model.links.function import LinkFunction, Shifted, Unweighted

MARGIN_LINK_FORMULA = "φ′(−t) / (φ′(−t) + φ′(t))"  # the formula of any margin loss's link
TWO_SIDED_LINK_FORMULA = "ℓ₋′(t) / (ℓ₋′(t) − ℓ₊′(t))"  # and of any two-sided loss's


@dataclass(frozen=True, eq=False)
class Link:
    """A map q from scores to probabilities: a loss's own, one chosen by name, or a fitted one."""

    title: str
    formula: str  # of q(t); ^{…} marks a superscript
    function: LinkFunction

    def probability(self, score: ArrayLike) -> Floats:
        """Return q at each score, and its limit at ±∞."""
        return evaluate(self.function.probability, score)

    @np.errstate(all="ignore")
    def score(self, probability: ArrayLike) -> Floats:
        """Invert the link: return, for each probability, the score nearest 0 at which q has it.

        Where q only tends to the value, that is ±∞. Where q jumps over it, it is the jump's score.
        For a value beyond q's range or outside [0, 1], it is NaN.
        """
        p, q = np.asarray(probability, dtype=np.float64), self.function

        def shortfall(t: Floats) -> Floats:
            return np.where(p <= 0.5, p - q.probability(t), q.complement(t) - (1 - p))

        needed = np.sign(shortfall(np.zeros(1))).reshape(p.shape)
        at_left, at_right = self.probability([-np.inf, np.inf])
        side = np.copysign(1, needed if at_right >= at_left else -needed)
        size = least_sizes(lambda size: needed * shortfall(side * size) <= 0, p.shape)
        # The search stops where q only rounds to 0 or 1, which its logarithms give away.
        only_rounds = np.isin(p, (0, 1)) & np.isfinite(self.logs(side * size)).all(axis=0)
        found = np.where(needed == 0, 0.0, side * np.where(only_rounds, np.inf, size))
        return np.where((p >= 0) & (p <= 1), found, np.nan)

    def logs(self, score: ArrayLike) -> tuple[Floats, Floats]:
        """Return log q and log(1 − q) at each score, accurate also where q rounds to 0 or 1."""
        with np.errstate(all="ignore"):
            return self.function.logs(np.asarray(score, dtype=np.float64))

    @property
    def leaves_unit_interval(self) -> bool:
        """Whether q is below 0 or above 1 somewhere, as the identity is."""
        return bool(np.any(np.abs(self.probability([-np.inf, np.inf]) - 0.5) > 0.5))

    @property
    def python(self) -> str:
        """A Python expression for q in `score`, `numpy` and `scipy`."""
        return self.function.python("numpy.asarray(score, float)")  # float32 rounds to 1 early

    def shifted(self, scale: Fraction, offset: Fraction) -> "Link":
        """Return the link q(scale·t + offset)."""
        if scale == 1 and offset == 0:
            return self
        argument = "t" if scale == 1 else f"{short_text(scale)} t".replace("-", "−")
        if offset:
            argument += f" {'+' if offset > 0 else '−'} {short_text(abs(offset))}"
        formula = re.sub(r"(?<![a-z])t(?![a-z])", "u", self.formula)
        function = Shifted(self.function, float(scale), float(offset))
        return Link(self.title, f"{formula}, where u = {argument}", function)

    def unweighted(self, weight: Fraction) -> "Link":
        """Return the link that also divides the odds by a weight on the positive class."""
        if weight == 1:
            return self
        formula = f"p / (p + {short_text(weight)} (1 − p)), where p = {self.formula}"
        return Link(self.title, formula, Unweighted(self.function, float(weight)))


LOGISTIC = Link("Logistic", "1 / (1 + e^{−t})", families.Logistic())
EXPONENTIAL = Link("Exponential", "1 / (1 + e^{−2t})", Shifted(families.Logistic(), 2))
PROBIT = Link("Probit", "Φ(t)", families.Probit())
LINEAR = Link("Linear", "(1 + t) / 2, clipped to [0, 1]", families.Linear())
IDENTITY = Link("Identity", "t", families.Identity())
