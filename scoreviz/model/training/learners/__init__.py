"""Five models of one input, each fitted under any loss."""

from scoreviz.model.training.learners.fitting import fit
from scoreviz.model.training.learners.run import Ending, TrainingRun
from scoreviz.model.training.learners.settings import (
    MODELS,
    MOST_PENALTY,
    Capacity,
    FitOptions,
    ModelKind,
)
from scoreviz.model.training.learners.training_set import ArrayLoss, array_loss

__all__ = [
    "MODELS",
    "MOST_PENALTY",
    "ArrayLoss",
    "Capacity",
    "Ending",
    "FitOptions",
    "ModelKind",
    "TrainingRun",
    "array_loss",
    "fit",
]
