"""Five models with one input, each of which `fitting.fit` can fit under any loss.

Only the settings are imported here, since the fitters need SciPy and start-up must not.
"""

from scoreviz.model.training.learners.settings import MODELS, MOST_PENALTY, FitOptions, ModelKind

__all__ = ["MODELS", "MOST_PENALTY", "FitOptions", "ModelKind"]
