"""Solves a scene with K classes: its minimizer, its least risk, and what the link reports."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from scoreviz.model.functions import Floats
from scoreviz.model.multiclass.catalogue import ClassLoss
from scoreviz.model.multiclass.loss_link_pair import SAME, ClassLossLinkPair, class_pair
from scoreviz.model.multiclass.scene import ClassScene
from scoreviz.model.multiclass.simplex import ClassProbabilities, minus_max
from scoreviz.model.multiclass.vectors import Vector


@dataclass(frozen=True, eq=False)
class ClassMinimizer:
    """The scores that minimize the conditional risk at one η: a point, a set, or a limit.

    The largest score is subtracted, unless a shift changes the loss. A set is the convex hull of
    `points`, with the scores of `falling` lowered by any amounts. An unattained minimizer has one
    point, the limit, in which some scores are infinite.
    """

    kind: Literal["unique", "set", "unattained"]
    points: Floats  # one a row
    top_classes: tuple[int, ...]  # the classes that have the largest score in some minimizer
    falling: tuple[int, ...] = ()
    exact: bool = True  # whether a closed form gave it

    @property
    def diverging(self) -> tuple[int, ...]:
        """The classes whose scores must go to −∞."""
        return tuple(np.flatnonzero(self.points[0] == -np.inf).tolist())

    @property
    def extremes(self) -> Floats:
        """The points and limits among which each reported probability is least and greatest."""
        if not self.falling:
            return self.points
        alone = np.eye(self.points.shape[-1], dtype=bool)[list(self.falling)]
        every = alone.any(axis=0)
        fallen = np.vstack([np.zeros_like(every), every, alone, every & ~alone])
        return np.concatenate([np.where(fallen, -np.inf, point) for point in self.points])


def _argmax_all(values: Vector) -> tuple[int, ...]:
    top = max(values)
    return tuple(k for k, value in enumerate(values) if value == top)


@np.errstate(all="ignore")
def _minimizer(loss: ClassLoss, p: Vector) -> ClassMinimizer:
    """Minimize the risk at the weighted probabilities p. Ties are decided on exact fractions."""
    if loss.needs_majority:
        return _crammer_singer_minimizer(p)
    scores = loss.best(ClassProbabilities.from_fractions(p))
    if loss.shift != "sensitive":
        scores = minus_max(scores)
    finite = int(np.isfinite(scores).sum())
    searched = loss.numerical or (loss.bounded and finite < len(p))
    return ClassMinimizer(
        "unique" if finite == len(p) else "unattained",
        scores[None],
        _argmax_all(p),
        exact=not searched or finite == 1,  # a corner needs no search
    )


def _crammer_singer_minimizer(p: Vector) -> ClassMinimizer:
    """Return the whole set of minimizers of Crammer and Singer's hinge loss.

    If class j leads all others by g ≤ 1, the risk is 1 + g (1 − 2 p_j). So a majority leads by 1,
    exactly half by anything up to 1, and otherwise none leads. A class that never occurs can fall.
    """
    count, top = len(p), 2 * max(p)
    leading = np.eye(count)[list(_argmax_all(p))] - 1
    level = np.zeros((1, count))
    if top > 1:
        points = leading
    elif top < 1:
        points = level
    else:  # with two classes, level scores are no vertex: they lie between the two leads
        points = leading if count == len(leading) else np.vstack([level, leading])
    falling = tuple(k for k, share in enumerate(p) if not share)
    return ClassMinimizer(
        "set" if falling or len(points) > 1 else "unique",
        points,
        _argmax_all(p) if top > 1 else tuple(range(count)),
        falling,
    )


@dataclass(frozen=True, eq=False)
class ReportedRange:
    """The least and greatest value that the link reports for each class, over all minimizers."""

    low: Floats
    high: Floats

    @property
    def value(self) -> Floats | None:
        """The finite values that the link reports at every minimizer, or None if they vary."""
        single = np.array_equal(self.low, self.high)
        return self.low if single and np.isfinite(self.low).all() else None

    @property
    def in_range(self) -> bool:
        return bool(self.low.min() >= 0 and self.high.max() <= 1)

    @property
    def total(self) -> float:
        """The sum of `value`. A sum that differs from 0 only by rounding is 0."""
        total = math.fsum(self.low)
        return 0.0 if abs(total) < SAME * abs(self.low).max() else total

    @property
    def adds_up(self) -> bool:
        """Whether `value` exists and adds up to 1."""
        return self.value is not None and abs(self.total - 1) < SAME


@dataclass(frozen=True, eq=False)
class ClassAnalysis:
    """The solution of a scene of K classes, from which the findings and plots are made."""

    scene: ClassScene
    pair: ClassLossLinkPair
    eta: Floats
    weighted_eta: Vector  # η times the class weights, normalized
    minimizer: ClassMinimizer
    min_risk: float  # the infimum, if it is unattained
    reading: ReportedRange | None  # None for the matching link of a loss that has none
    likeliest: tuple[int, ...]

    @property
    def loss(self) -> ClassLoss:
        return self.pair.loss

    @property
    def scores(self) -> Floats | None:
        """The unique minimizer, centred if a shift changes nothing, or None."""
        best = self.minimizer
        return self.pair.shown(best.points[0]) if best.kind == "unique" else None

    @property
    def probabilities(self) -> Floats | None:
        """What the link reports, or its limit, or None if that is not one finite vector."""
        return self.reading.value if self.reading else None

    @property
    def lead(self) -> float | None:
        """The first class's best score minus the second's, if the best scores are unique."""
        return None if self.scores is None else float(self.scores[0] - self.scores[1])

    @property
    def first_error(self) -> float | None:
        """How far the first class's reported probability is from its true one."""
        reported = self.probabilities
        return None if reported is None else abs(float(reported[0] - self.eta[0]))

    @property
    def class_recovered(self) -> bool:
        """Whether, in every minimizer, each largest score belongs to a likeliest class."""
        return set(self.minimizer.top_classes) <= set(self.likeliest)

    @property
    def agrees(self) -> bool:
        """Whether the link recovers this η, as even a link that does not match may."""
        reported = self.probabilities
        return reported is not None and bool((abs(reported - self.eta) <= SAME * self.eta).all())

    @property
    def overconfidence(self) -> int:
        """The sign of the error in the likeliest classes' probability: 1 is overconfident."""
        if (reported := self.probabilities) is None:
            return 0
        # The other classes tell, as they keep their digits where the likeliest is nearly 1.
        others = [k for k in range(self.scene.count) if k not in self.likeliest]
        true, said = self.eta[others].sum(), reported[others].sum()
        return 0 if abs(true - said) <= SAME * true else int(np.sign(true - said))

    @property
    def unrecoverable(self) -> bool:
        """Whether other values of η share this minimizer, so that no link can recover η."""
        return self.loss.link is None or (self.loss.bounded and self.minimizer.kind != "unique")


@np.errstate(all="ignore")
def analyze_classes(scene: ClassScene) -> ClassAnalysis:
    """Find the scene's minimizer and least risk, and what its link reports there."""
    pair, seen = class_pair(scene), scene.eta
    if pair.weighted:
        masses = [weight * share for weight, share in zip(scene.weight, scene.eta, strict=True)]
        total = sum(masses)
        seen = tuple(mass / total for mass in masses)
    eta = np.array([float(share) for share in scene.eta])
    minimizer = _minimizer(pair.loss, seen)
    terms = eta * pair.weights * pair.loss.value(minimizer.points[0])
    risk = math.fsum(terms[eta > 0]) + 0.0  # never −0
    reading = _reported_range(pair, minimizer, eta)
    return ClassAnalysis(scene, pair, eta, seen, minimizer, risk, reading, _argmax_all(scene.eta))


def _reported_range(
    pair: ClassLossLinkPair, minimizer: ClassMinimizer, eta: Floats
) -> ReportedRange | None:
    if not pair.has_link:
        return None
    if pair.matched and (minimizer.kind == "unique" or not pair.loss.bounded):
        return ReportedRange(eta, eta)  # applying the link would only lose digits
    reported = pair.read(minimizer.extremes)
    return ReportedRange(reported.min(axis=0), reported.max(axis=0))
