"""All that is true of one scene with K classes."""

import math
from dataclasses import dataclass

import numpy as np

from scoreviz.model.functions import Floats
from scoreviz.model.multiclass.loss_link_pair import SAME, ClassLossLinkPair, class_pair
from scoreviz.model.multiclass.losses import ClassLoss
from scoreviz.model.multiclass.minimizer import ClassMinimizer, largest, minimizer_of
from scoreviz.model.multiclass.scene import ClassScene
from scoreviz.model.multiclass.vectors import Vector


@dataclass(frozen=True, eq=False)
class ClassReading:
    """The least and the most that the link reports for each class, over the best scores."""

    low: Floats
    high: Floats

    @property
    def value(self) -> Floats | None:
        """None unless every best score, or their limit, is read as the same finite numbers."""
        single = self.low is self.high or np.array_equal(self.low, self.high)
        return self.low if single and np.isfinite(self.low).all() else None

    @property
    def in_range(self) -> bool:
        return bool(self.low.min() >= 0 and self.high.max() <= 1)

    @property
    def total(self) -> float:
        """Of a single value. Centred scores add up to 0, whatever rounding makes of them."""
        total = math.fsum(self.low)
        return 0.0 if abs(total) < SAME * abs(self.low).max() else total

    @property
    def adds_up(self) -> bool:
        """Whether it is a single value that adds up to 1."""
        return self.value is not None and abs(self.total - 1) < SAME


@dataclass(frozen=True, eq=False)
class ClassAnalysis:
    scene: ClassScene
    pair: ClassLossLinkPair
    eta: Floats
    seen: Vector  # η as the weights make the loss see it
    minimizer: ClassMinimizer
    min_risk: float  # the infimum, if it is unattained
    reading: ClassReading | None  # None for the matching link of a loss that has none
    likeliest: tuple[int, ...]

    @property
    def loss(self) -> ClassLoss:
        return self.pair.loss

    @property
    def scores(self) -> Floats | None:
        """The one minimizer, centred where a shift changes nothing."""
        best = self.minimizer
        return self.pair.shown(best.points[0]) if best.kind == "unique" else None

    @property
    def probabilities(self) -> Floats | None:
        """What the link reports, or its limit. None where there is no single finite value."""
        return self.reading.value if self.reading else None

    @property
    def class_recovered(self) -> bool:
        """Whether, in every minimizer, each largest score belongs to a likeliest class."""
        return set(self.minimizer.leaders) <= set(self.likeliest)

    @property
    def agrees(self) -> bool:
        """Whether this η is given back, as it may be by a link that does not match."""
        reported = self.probabilities
        return reported is not None and bool((abs(reported - self.eta) <= SAME * self.eta).all())

    @property
    def overconfidence(self) -> int:
        """1 if the likeliest classes are reported as too likely, −1 if as too unlikely, else 0."""
        if (reported := self.probabilities) is None:
            return 0
        # The other classes tell, as they keep their digits where the likeliest is nearly 1.
        others = [k for k in range(self.scene.count) if k not in self.likeliest]
        true, said = self.eta[others].sum(), reported[others].sum()
        return 0 if abs(true - said) <= SAME * true else int(np.sign(true - said))

    @property
    def beyond_link(self) -> bool:
        """Whether other values of η share these best scores, so that no link can give it back."""
        return self.loss.link is None or (self.loss.bounded and self.minimizer.kind != "unique")


@np.errstate(all="ignore")
def analyze_classes(scene: ClassScene) -> ClassAnalysis:
    pair, seen = class_pair(scene), scene.eta
    if pair.weighted:
        masses = [weight * share for weight, share in zip(scene.weight, scene.eta, strict=True)]
        total = sum(masses)
        seen = tuple(mass / total for mass in masses)
    eta = np.array([float(share) for share in scene.eta])
    minimizer = minimizer_of(pair.loss, seen)
    terms = eta * pair.weights * pair.loss.value(minimizer.points[0])
    risk = math.fsum(terms[eta > 0]) + 0.0  # never −0
    reading = _reading(pair, minimizer, eta)
    return ClassAnalysis(scene, pair, eta, seen, minimizer, risk, reading, largest(scene.eta))


def _reading(
    pair: ClassLossLinkPair, minimizer: ClassMinimizer, eta: Floats
) -> ClassReading | None:
    if not pair.readable:
        return None
    if pair.matched and (minimizer.kind == "unique" or not pair.loss.bounded):
        return ClassReading(eta, eta)  # the way there and back would only lose digits
    reported = pair.read(minimizer.extremes)
    return ClassReading(reported.min(axis=0), reported.max(axis=0))
