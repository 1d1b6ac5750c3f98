"""Five models of one input, each fitted under any loss."""

from scoreviz.model.training.learners.fitting import fit
from scoreviz.model.training.learners.losses import ArrayLoss, array_loss
from scoreviz.model.training.learners.recipe import (
    MODELS,
    MOST_PENALTY,
    Capacity,
    ModelKind,
    Recipe,
)
from scoreviz.model.training.learners.run import Ending, Run

__all__ = [
    "MODELS",
    "MOST_PENALTY",
    "ArrayLoss",
    "Capacity",
    "Ending",
    "ModelKind",
    "Recipe",
    "Run",
    "array_loss",
    "fit",
]
