"""A loss on K scores with its class weights and a link: all that does not depend on η."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np

from scoreviz.model.functions import Floats, sigmoid
from scoreviz.model.multiclass.catalogue import ClassLoss, build_class_loss, temperature_of
from scoreviz.model.multiclass.scene import ClassScene
from scoreviz.model.multiclass.simplex import ClassProbabilities, centred, minus_max, softmax
from scoreviz.model.multiclass.vectors import Vector
from scoreviz.model.specs import MATCHED, Spec

SAME = 1e-10  # the relative difference below which two probabilities are one
_PROBE_DECAYS = (0.1, 0.7, 2.0, 7.0)  # in each probe, log η falls by this much from class to class


@dataclass(frozen=True)
class ClassLossLinkPair:
    """A loss on K scores, its class weights and the link chosen for it. See `class_pair`."""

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
        return self.loss.best(ClassProbabilities.normalized(eta * self.weights))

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
        return ClassProbabilities.normalized(self.loss.link(scores) / self.weights).p

    @cached_property
    def matched(self) -> bool:
        """Whether the link, as a function, gives η back wherever any link can."""
        if self.link.name == MATCHED or self.loss.link is None:
            return self.loss.link is not None
        probes = _probes(self.count)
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


def _probes(count: int) -> Floats:
    """Return values of η from the centre toward a corner, with each class likeliest in turn."""
    falling = softmax(-np.outer(_PROBE_DECAYS, np.arange(count)))
    return np.concatenate([np.roll(falling, turn, axis=-1) for turn in range(count)])


_pair = lru_cache(maxsize=64)(ClassLossLinkPair)


def class_pair(scene: ClassScene) -> ClassLossLinkPair:
    """Return the scene's pair, which scenes that differ only in η or in their plots share."""
    return _pair(scene.loss, scene.link, scene.weight)
