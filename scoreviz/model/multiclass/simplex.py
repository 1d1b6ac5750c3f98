"""Points of the simplex, and the maps onto it, with their digits kept near the corners."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from scoreviz.model.functions import Floats
from scoreviz.model.multiclass.vectors import Vector

_LEAST_NORMAL = 1e-307  # below it, a float has lost digits


class ClassProbabilities(NamedTuple):
    """The class probabilities p as the loss sees them, after any weights."""

    p: Floats
    log: Floats

    @classmethod
    def exactly(cls, p: Vector) -> "ClassProbabilities":
        return cls(np.array([float(each) for each in p]), np.array([_log(each) for each in p]))

    @classmethod
    def in_proportion(cls, masses: Floats) -> "ClassProbabilities":
        p = masses / masses.sum(axis=-1, keepdims=True)
        return cls(p, np.log(p))


def _log(share: Fraction) -> float:
    value = float(share)
    if value > 0.5:
        return math.log1p(float(share - 1))
    if value > _LEAST_NORMAL:
        return math.log(value)
    return math.log(share.numerator) - math.log(share.denominator) if share else -math.inf


def below_top(scores: Floats) -> Floats:
    """Each score less the largest, which may be +∞."""
    top = scores.max(axis=-1, keepdims=True)
    return np.where(scores == top, 0.0, scores - top)


def softmax(scores: Floats) -> Floats:
    powers = np.exp(below_top(scores))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True))


def log_softmax(scores: Floats) -> Floats:
    gaps = below_top(scores)
    tops = gaps == 0
    others = np.where(tops, 0.0, np.exp(gaps)).sum(axis=-1, keepdims=True)
    return np.asarray(gaps - np.log1p(others + (tops.sum(axis=-1, keepdims=True) - 1)))


def log_complement(log_p: Floats) -> Floats:
    """log(1 − p) from log p."""
    return np.where(log_p > -math.log(2), np.log(-np.expm1(log_p)), np.log1p(-np.exp(log_p)))


def centred(scores: Floats) -> Floats:
    """Shifted to add up to 0. If some are −∞, that sends the rest to +∞."""
    gaps = below_top(scores)  # so that equal scores come out as exactly 0
    return np.where(gaps == -np.inf, gaps, gaps - gaps.sum(axis=-1, keepdims=True) / gaps.shape[-1])
