"""Solves a scene with K classes: its minimizer, its least risk, and what the link reports."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import product
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from scoreviz.model.functions import Floats, sigmoid
from scoreviz.model.multiclass.catalogue import ClassLoss, build_class_loss, temperature_of
from scoreviz.model.multiclass.scene import ClassScene, Vector
from scoreviz.model.multiclass.simplex import centred, exact_log, minus_max, normalized, softmax
from scoreviz.model.specs import MATCHED, Spec

SAME = 1e-10  # the relative difference below which two probabilities are one
_PROBE_DECAYS = (0.1, 0.7, 2.0, 7.0)  # in each probe, log η falls by this much from class to class


@dataclass(frozen=True)
class ClassLossLinkPair:
    """A loss on K scores, its class weights and a link: all that does not depend on η."""

    loss_spec: Spec
    link: Spec
    weight: Vector

    @property
    def count(self) -> int:
        return len(self.weight)

    @cached_property
    def loss(self) -> ClassLoss:
        return build_class_loss(self.loss_spec)

    @cached_property
    def weights(self) -> Floats:
        return np.array([float(each) for each in self.weight])

    @cached_property
    def weighted(self) -> bool:
        """Whether the weights differ, and so move the minimizer."""
        return len(set(self.weight)) > 1

    @property
    def has_link(self) -> bool:
        """Whether a link exists. It does not if the matching link of a loss with none is chosen."""
        return self.link.name != MATCHED or self.loss.link is not None

    @property
    def depends_on_shift(self) -> bool:
        """Whether shifting all scores changes the link's output but not the loss."""
        return self.loss.shift == "invariant" and self.link.name in ("sigmoid", "identity")

    @property
    def most_after_two_softmaxes(self) -> float:
        return math.e / (math.e + self.count - 1)

    @np.errstate(all="ignore")
    def best(self, eta: Floats) -> Floats:
        """Return one minimizer, or its limit, for each row of η."""
        p = normalized(eta * self.weights)
        return self.loss.best(p, np.log(p))

    @np.errstate(all="ignore")
    def shown(self, scores: Floats) -> Floats:
        """Return the scores as they are shown: centred, unless a shift changes the loss."""
        return scores if self.loss.shift == "sensitive" else centred(scores)

    @np.errstate(all="ignore")
    def read(self, scores: Floats) -> Floats:
        """Apply the link, which must exist, to scores or to their limit."""
        if self.link.name == "softmax":
            return softmax(minus_max(scores) / float(temperature_of(self.link)))
        if self.link.name == "sigmoid":
            return sigmoid(self.shown(scores))
        if self.link.name == "identity":
            return self.shown(scores)
        assert self.loss.link is not None
        return normalized(self.loss.link(scores) / self.weights)

    @cached_property
    def matched(self) -> bool:
        """Whether the link, as a function, gives η back wherever any link can."""
        if self.link.name == MATCHED or self.loss.link is None:
            return self.loss.link is not None
        # The probes run from the centre toward a corner, with each class likeliest in turn.
        falling = softmax(-np.outer(_PROBE_DECAYS, np.arange(self.count)))
        probes = np.concatenate([np.roll(falling, turn, axis=-1) for turn in range(self.count)])
        return bool(np.allclose(self.read(self.best(probes)), probes, rtol=SAME, atol=0))

    @cached_property
    def matching_link(self) -> Spec | None:
        """The named link that matches the loss and the weights, or None."""
        # No loss here scales log η by anything but a whole number.
        temperatures = map(Fraction, range(2, self.count + 1))
        links = [Spec("softmax"), Spec("sigmoid"), Spec("identity")]
        links += [Spec("softmax").with_setting("temperature", each) for each in temperatures]
        tried = (ClassLossLinkPair(self.loss_spec, link, self.weight) for link in links)
        return next((each.link for each in tried if each.matched), None)

    @cached_property
    def unweighted(self) -> "ClassLossLinkPair":
        return _pair(self.loss_spec, self.link, (Fraction(1),) * self.count)


_pair = lru_cache(maxsize=64)(ClassLossLinkPair)  # scenes that differ only in η share one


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

    def vertices(self, far: float = math.inf) -> Floats:
        """Return points whose convex hull is the minimizer, cut off where scores fall by `far`.

        Each reported probability is least and greatest at one of them.
        """
        falls = [(0, far) if k in self.falling else (0,) for k in range(self.points.shape[1])]
        return np.concatenate([point - list(product(*falls)) for point in self.points])


def _argmax_all(values: Vector) -> tuple[int, ...]:
    top = max(values)
    return tuple(k for k, value in enumerate(values) if value == top)


def _minimizer(loss: ClassLoss, p: Vector) -> ClassMinimizer:
    """Minimize the risk at the weighted probabilities p. Ties are decided on exact fractions."""
    if loss.needs_majority:
        return _crammer_singer_minimizer(p)
    scores = loss.best(np.array(p, float), np.array([exact_log(share) for share in p]))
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
    def single(self) -> NDArray[np.bool_]:
        """For each class, whether one finite value is reported at every minimizer."""
        return np.isfinite(self.low) & np.equal(self.low, self.high)

    @property
    def value(self) -> Floats | None:
        """The values that the link reports, or None unless each is `single`."""
        return self.low if self.single.all() else None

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
    def recovers(self) -> bool:
        """Whether the link both matches and gives this η back."""
        return self.pair.matched and self.agrees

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
    pair, seen = _pair(scene.loss, scene.link, scene.weight), scene.eta
    if pair.weighted:
        masses = [weight * share for weight, share in zip(scene.weight, scene.eta, strict=True)]
        total = sum(masses)
        seen = tuple(mass / total for mass in masses)
    eta = np.array(scene.eta, float)
    minimizer = _minimizer(pair.loss, seen)
    terms = eta * pair.weights * pair.loss.value(minimizer.points[0])
    risk = math.fsum(terms[eta > 0]) + 0.0  # never −0
    if not pair.has_link:
        reading = None
    elif pair.matched and (minimizer.kind == "unique" or not pair.loss.bounded):
        reading = ReportedRange(eta, eta)  # applying the link would only lose digits
    else:
        reported = pair.read(minimizer.vertices())
        reading = ReportedRange(reported.min(axis=0), reported.max(axis=0))
    return ClassAnalysis(scene, pair, eta, seen, minimizer, risk, reading, _argmax_all(scene.eta))
