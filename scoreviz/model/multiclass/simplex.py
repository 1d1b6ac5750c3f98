"""Points of the probability simplex and the softmax, computed accurately near the corners."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from scoreviz.model.functions import Floats
from scoreviz.model.multiclass.vectors import Vector

_LEAST_NORMAL = 1e-307  # below it, a float has lost digits


class ClassProbabilities(NamedTuple):
    """The class probabilities p after any class weights, with their logarithms."""

    p: Floats
    log: Floats

    @classmethod
    def from_fractions(cls, p: Vector) -> "ClassProbabilities":
        return cls(np.array([float(each) for each in p]), np.array([_log(each) for each in p]))

    @classmethod
    def normalized(cls, masses: Floats) -> "ClassProbabilities":
        p = masses / masses.sum(axis=-1, keepdims=True)
        return cls(p, np.log(p))


def _log(share: Fraction) -> float:
    value = float(share)
    if value > 0.5:
        return math.log1p(float(share - 1))
    if value > _LEAST_NORMAL:
        return math.log(value)
    return math.log(share.numerator) - math.log(share.denominator) if share else -math.inf


def minus_max(scores: Floats) -> Floats:
    """Subtract the largest score, which may be +∞, from each score."""
    top = scores.max(axis=-1, keepdims=True)
    return np.where(scores == top, 0.0, scores - top)


def softmax(scores: Floats) -> Floats:
    powers = np.exp(minus_max(scores))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True))


def log_softmax(scores: Floats) -> Floats:
    gaps = minus_max(scores)
    tops = gaps == 0
    others = np.where(tops, 0.0, np.exp(gaps)).sum(axis=-1, keepdims=True)
    return np.asarray(gaps - np.log1p(others + (tops.sum(axis=-1, keepdims=True) - 1)))


def log_complement(log_p: Floats) -> Floats:
    """Return log(1 − p), given log p."""
    return np.where(log_p > -math.log(2), np.log(-np.expm1(log_p)), np.log1p(-np.exp(log_p)))


def centred(scores: Floats) -> Floats:
    """Shift the scores to add up to 0. If some are −∞, that sends the rest to +∞."""
    gaps = minus_max(scores)  # so that equal scores come out as exactly 0
    return np.where(gaps == -np.inf, gaps, gaps - gaps.sum(axis=-1, keepdims=True) / gaps.shape[-1])
