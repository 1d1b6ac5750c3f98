"""Best scores as gaps to the last class's score, and reports as points of the simplex."""

import math
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from scoreviz.model.functions import Floats
from scoreviz.model.multiclass.analysis import ClassAnalysis
from scoreviz.model.multiclass.links import temperature_of
from scoreviz.model.multiclass.loss_link_pair import ClassLossLinkPair

_SATURATED = 40  # a gap this many times the temperature is as good as infinite to softmax
# The sides of a hinge's optimal face run at multiples of 45°, so each of these meets a corner.
_BEARINGS = np.exp(1j * math.pi * (np.arange(8) + 0.5) / 4)
_CURVE_POINTS = 201


class Escape(NamedTuple):
    """A straight way along which the risk falls to its infimum."""

    start: Floats
    direction: Floats


def gaps(scores: Floats) -> Floats:
    """Each score but the last, less the last."""
    return np.asarray(scores[..., :-1] - scores[..., -1:])


def escape(analysis: ClassAnalysis) -> Escape:
    """Of an unattained minimizer. Scores that are infinite in the limit go there equally fast."""
    limit = analysis.minimizer.points[0]
    finite = np.isfinite(limit)
    return Escape(gaps(np.where(finite, limit, 0.0)), gaps(np.where(finite, 0.0, np.sign(limit))))


def set_members(analysis: ClassAnalysis, far: float) -> Floats:
    """Best scores whose mixtures are the whole set, as far as scores fall by at most `far`."""
    best = analysis.minimizer
    alone = np.eye(analysis.scene.count)[list(best.falling)]
    falls = far * np.array(list(product((0, 1), repeat=len(alone)))) @ alone
    return np.concatenate([point - falls for point in best.points])


def set_corners(analysis: ClassAnalysis, far: float) -> Floats:
    """For three classes, the gaps at the corners of `set_members`, in order round the set."""
    members = gaps(set_members(analysis, far))
    outermost = (members @ [_BEARINGS.real, _BEARINGS.imag]).argmax(axis=0)
    return members[list(dict.fromkeys(outermost.tolist()))]


def set_image(analysis: ClassAnalysis) -> Floats:
    """For three classes read by softmax, the corners of what is reported over the whole set.

    Along a side of the set only one score moves, and softmax turns that into a straight line.
    """
    far = _SATURATED * max(float(temperature_of(analysis.scene.link)), 1)
    corners = set_corners(analysis, far)
    return analysis.pair.read(np.c_[corners, np.zeros(len(corners))])


@np.errstate(all="ignore")
def rescaled(reports: Floats) -> Floats:
    """Each report scaled to add up to 1. It is NaN unless its entries are all probabilities."""
    possible = ((reports >= 0) & (reports <= 1)).all(axis=-1, keepdims=True)
    return np.where(possible, reports / reports.sum(axis=-1, keepdims=True), np.nan)


@np.errstate(all="ignore")
def two_class_risk(analysis: ClassAnalysis, gap: Floats) -> Floats:
    """The risk at each score A − score B, under the shift of least risk."""
    loss, masses = analysis.loss, analysis.eta * analysis.pair.weights
    losses = loss.value(loss.placed(np.c_[gap, np.zeros(len(gap))]))
    return np.asarray(losses[:, masses > 0] @ masses[masses > 0])


@lru_cache(maxsize=8)
def two_class_reports(pair: ClassLossLinkPair) -> tuple[Floats, Floats]:
    """Class A's true probability from 0 to 1, and what is reported. NaN parts it at a jump."""
    true = np.linspace(0, 1, _CURVE_POINTS)
    reported = pair.read(pair.best(np.c_[true, 1 - true]))[:, 0]
    if pair.loss.needs_majority:
        tie = pair.weights[1] / pair.weights.sum()
        reported[np.abs(true - tie) < true[1]] = np.nan
    return true, np.where(np.isfinite(reported), reported, np.nan)
