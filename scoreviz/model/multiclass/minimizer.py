"""The best scores for one η: a point, a set, or unattained."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from scoreviz.model.functions import Floats
from scoreviz.model.multiclass.losses import ClassLoss
from scoreviz.model.multiclass.shares import Shares, below_top
from scoreviz.model.multiclass.vectors import Vector


@dataclass(frozen=True, eq=False)
class ClassMinimizer:
    """Scores here are less their largest, unless the loss feels a shift.

    A set is every mixture of `points`, with the scores of `falling` lowered by any amounts. An
    unattained minimizer has one point, the limit, in which some scores are infinite.
    """

    kind: Literal["unique", "set", "unattained"]
    points: Floats  # one a row
    leaders: tuple[int, ...]  # the classes that have the largest score in some minimizer
    falling: tuple[int, ...] = ()
    exact: bool = True  # whether a closed form gave it

    @property
    def sinking(self) -> tuple[int, ...]:
        """The classes whose scores must go to −∞."""
        return tuple(np.flatnonzero(self.points[0] == -np.inf).tolist())

    @property
    def extremes(self) -> Floats:
        """Points and limits among which each class's reported probability is least and greatest."""
        if not self.falling:
            return self.points
        alone = np.eye(self.points.shape[-1], dtype=bool)[list(self.falling)]
        every = alone.any(axis=0)
        fallen = np.vstack([np.zeros_like(every), every, alone, every & ~alone])
        return np.concatenate([np.where(fallen, -np.inf, point) for point in self.points])


def largest(values: Vector) -> tuple[int, ...]:
    top = max(values)
    return tuple(k for k, value in enumerate(values) if value == top)


@np.errstate(all="ignore")
def minimizer_of(loss: ClassLoss, p: Vector) -> ClassMinimizer:
    """At the weighted probabilities p. Ties are decided on the fractions, and so exactly."""
    if loss.needs_majority:
        return _hinge_face(p)
    scores = loss.best(Shares.exactly(p))
    if loss.shift != "felt":
        scores = below_top(scores)
    finite = int(np.isfinite(scores).sum())
    searched = loss.numerical or (loss.bounded and finite < len(p))
    return ClassMinimizer(
        "unique" if finite == len(p) else "unattained",
        scores[None],
        largest(p),
        exact=not searched or finite == 1,  # a corner needs no search
    )


def _hinge_face(p: Vector) -> ClassMinimizer:
    """Crammer and Singer's whole optimal face.

    If class j leads all others by g ≤ 1, the risk is 1 + g (1 − 2 p_j). So a majority leads by 1,
    exactly half by anything up to 1, and otherwise none leads. A class that never occurs can fall.
    """
    count, top = len(p), 2 * max(p)
    leading = np.eye(count)[list(largest(p))] - 1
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
        largest(p) if top > 1 else tuple(range(count)),
        falling,
    )
