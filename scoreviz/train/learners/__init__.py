"""Five models of one input, each fitted under any loss."""

from scoreviz.train.learners.fitting import fit
from scoreviz.train.learners.losses import ArrayLoss, array_loss
from scoreviz.train.learners.recipe import MODELS, MOST_PENALTY, Capacity, ModelKind, Recipe
from scoreviz.train.learners.run import Ending, Run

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
