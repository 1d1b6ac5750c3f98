"""The Python function `train`. Its work needs SciPy, and so is imported on use."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from scoreviz.core.errors import InputError, name_among
from scoreviz.core.options import Option, documented
from scoreviz.core.progress import Progress
from scoreviz.model.training.scene import TrainScene
from scoreviz.plotting.export.drawable import with_figure
from scoreviz.scenes.kind import scene_options

if TYPE_CHECKING:
    from scoreviz.workspaces.training.result import Training

_DEMO = Option(
    "A demonstration to start from: mismatch, separable, overfitting, outlier or hinge.",
    name="demo",
    metavar="NAME",
)
OPTIONS = (_DEMO, *scene_options(TrainScene))


@documented(OPTIONS)
def train(**options: Any) -> "Training":
    """Fit a model to points whose true probability η(x) is known, and measure its errors.

    Parameters
    ----------
    {options}

    Returns
    -------
    Training
        The errors, the findings and the sample, with `to_dict` and `figure`.

    Raises
    ------
    InputError
        If an option cannot be used, or the model cannot train under the loss.
    """
    return trained(train_scene_from(options), Progress())


def train_scene_from(options: Mapping[str, object]) -> TrainScene:
    """Return the scene that the keywords of `train` give."""
    from scoreviz.model.training.demonstrations import DEMONSTRATIONS
    from scoreviz.workspaces.training.scene_kind import KIND

    given = dict(options)
    if (demo := given.pop("demo", None)) is None:
        return KIND.from_keywords(given)
    if given.pop("scene", None) is not None:
        raise InputError("Start from a demonstration or a scene, not both.")
    start = DEMONSTRATIONS[name_among(demo, "demonstration", DEMONSTRATIONS)].scene
    return KIND.changed(start, given)


def trained(scene: TrainScene, progress: Progress) -> "Training":
    """Train a scene's model, and return the result that `train` gives."""
    from scoreviz.model.training.result import train_model
    from scoreviz.workspaces.training.figure import figure_of
    from scoreviz.workspaces.training.result import training_of

    result = training_of(train_model(scene, progress.part(0, 0.8)), progress.part(0.8, 1))
    return with_figure(result, partial(figure_of, scene))
