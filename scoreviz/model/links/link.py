"""A link turns a score into a probability."""

import re
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from scoreviz.core.numbers import short_text
from scoreviz.model.functions import Floats, Function, evaluate, sigmoid, special


@dataclass(frozen=True, eq=False)
class Link:
    title: str
    formula: str  # of q(t); ^{…} marks a superscript
    function: Function

    def probability(self, score: ArrayLike) -> Floats:
        return evaluate(self.function, score)

    def shifted(self, scale: Fraction, offset: Fraction) -> "Link":
        """q(scale·t + offset)."""
        if scale == 1 and offset == 0:
            return self
        argument = "t" if scale == 1 else f"{short_text(scale)} t".replace("-", "−")
        if offset:
            argument += f" {'+' if offset > 0 else '−'} {short_text(abs(offset))}"
        formula = re.sub(r"(?<![a-z])t(?![a-z])", "u", self.formula)
        a, b = float(scale), float(offset)
        return Link(
            self.title, f"{formula}, where u = {argument}", lambda t: self.function(a * t + b)
        )

    def undoing(self, weight: Fraction) -> "Link":
        """The link that also divides the odds by a class weight. Needs q(−t) = 1 − q(t)."""
        if weight == 1:
            return self

        def unweighted(t: Floats) -> Floats:
            positive = self.function(t)
            return positive / (positive + float(weight) * self.function(-t))

        formula = f"p / (p + {short_text(weight)} (1 − p)), where p = {self.formula}"
        return Link(self.title, formula, unweighted)


def link_from_slope(title: str, slope: Function) -> Link:
    """The η at which t is stationary. Meaningful only for a loss known to have a link."""
    return Link(title, "φ′(−t) / (φ′(−t) + φ′(t))", lambda t: slope(-t) / (slope(-t) + slope(t)))


LOGISTIC = Link("Logistic", "1 / (1 + e^{−t})", sigmoid)
EXPONENTIAL = Link("Exponential", "1 / (1 + e^{−2t})", lambda t: sigmoid(2 * t))
PROBIT = Link("Probit", "Φ(t)", lambda t: special("ndtr", t))
LINEAR = Link("Linear", "(1 + t) / 2, clipped to [0, 1]", lambda t: np.clip((1 + t) / 2, 0, 1))
IDENTITY = Link("Identity", "t", lambda t: t)
