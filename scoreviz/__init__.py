"""See what a classifier's score means.

explain
    The best score under a loss, and what a link makes of it. It documents the shared options.
figure
    The same scene's plots, as a matplotlib Figure.
show
    The same scene, in the window.
train
    Fit a model to known data, and see how near it comes to the best score.
explain_classes
    The same as `explain`, for two to ten classes.
check_scores
    Whether a real model's probabilities are right, and what to use if not.
load_map
    A saved map, to turn new scores into probabilities.

The names exported here are the whole public interface. Importing them loads neither Qt nor
matplotlib.
"""

from scoreviz.app.api import figure, show
from scoreviz.core.errors import InputError
from scoreviz.workspaces.calibration.api import check_scores, load_map
from scoreviz.workspaces.explore.api import explain
from scoreviz.workspaces.explore.result import Explanation
from scoreviz.workspaces.multiclass.api import explain_classes
from scoreviz.workspaces.training.api import train

__version__ = "0.2.0"
__all__ = [
    "Explanation",
    "InputError",
    "__version__",
    "check_scores",
    "explain",
    "explain_classes",
    "figure",
    "load_map",
    "show",
    "train",
]
