"""The risk of three classes over the plane of score A − score C and score B − score C."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.functions import Floats
from scoreviz.model.multiclass.analysis import ClassAnalysis
from scoreviz.model.multiclass.losses import ClassLoss

_GRID_POINTS = 61  # a side


class Surface(NamedTuple):
    x: Floats
    y: Floats
    risk: Floats  # one row for each y. It is infinite where it overflows


def risk_surface(analysis: ClassAnalysis, view: View, points: int = _GRID_POINTS) -> Surface:
    """A loss that feels a shift of all scores is taken at the shift of least risk."""
    x, y, losses = _losses(analysis.loss, view, points)
    masses = analysis.eta * analysis.pair.weights
    with np.errstate(over="ignore"):
        return Surface(x, y, losses[..., masses > 0] @ masses[masses > 0])


@lru_cache(maxsize=8)
@np.errstate(all="ignore")
def _losses(loss: ClassLoss, view: View, points: int) -> tuple[Floats, Floats, Floats]:
    x, y = np.linspace(view.left, view.right, points), np.linspace(view.bottom, view.top, points)
    scores = np.stack([*np.meshgrid(x, y), np.zeros((points, points))], axis=-1)
    return x, y, loss.value(loss.placed(scores))
