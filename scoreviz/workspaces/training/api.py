"""`train`."""

from collections.abc import Mapping, Sequence
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING, TypedDict, Unpack

from scoreviz.core.errors import InputError
from scoreviz.core.numbers import Number
from scoreviz.core.progress import Progress
from scoreviz.plotting.export.drawable import with_figure
from scoreviz.scenes.keywords import as_fields, scene_from

if TYPE_CHECKING:
    from scoreviz.model.training.scene import TrainScene
    from scoreviz.workspaces.training.result import Training


class TrainOptions(TypedDict, total=False):
    """The keywords of `train`."""

    scene: str | PathLike[str]
    demo: str
    data: str
    truth: str | None
    curve: Sequence[Number] | None
    points: int
    seed: int
    noise: Number
    outlier: Number | Sequence[Number | tuple[Number, int]]
    outliers: Sequence[Number | tuple[Number, int]]
    model: str
    capacity: int | None
    penalty: Number | None
    steps: int | None
    step: int | None
    loss: str
    formula: str | None
    negative: str | None
    set: Mapping[str, Number] | None
    labels: str | Sequence[int] | None
    link: str
    weight: Number
    compare: str | Sequence[str] | None
    plot: str | Sequence[str]
    plots: Sequence[str]
    zoom: Mapping[str, Sequence[Number]]
    log: str | Sequence[str]


def train(**options: Unpack[TrainOptions]) -> "Training":
    """Fit a model to points whose true probability η(x) is known, and measure its errors.

    Parameters
    ----------
    data : {'two_bumps', 'two_gaussians', 'separable', 'rare_positives'}, default 'two_bumps'
        A preset. Its x lies in [−3, 3].
    truth : str, optional
        In place of `data`, η as a formula in x, such as 'sigmoid(2x)'. Then x is uniform on
        [−3, 3], and there is no penalty unless one is given.
    curve : sequence of number, optional
        In place of η, its values at evenly spaced x, as the window's handles give them.
    points : int, default 1000
        From 10 to 100,000.
    seed : int, default 0
        The same seed gives the same points, and the same start to a network.
    noise : number, default 0
        The chance that a label is flipped, up to ½. η(x) becomes noise + (1 − 2 noise) η(x).
    outlier, outliers : sequence, optional
        Up to 50 added points, each (x, label) or 'x:label'. An x alone gets the less likely label.
    model : {'smooth', 'bins', 'line', 'boosting', 'network'}, default 'smooth'
        What is fitted.
    capacity : int, optional
        The bins, flexibility, stumps or hidden units. By default it grows with `points`.
    penalty : number, optional
        From 0 to 1000. Each model has its own default.
    steps : int, optional
        The most steps of training.
    step : int, optional
        Report on this step of the run, and not on its end.
    loss, formula, negative, set, labels, link, weight
        As in `explain`: by default, logistic loss with the matching link.
    compare : str, optional
        One other loss or formula, trained on the same points.
    demo : {'mismatch', 'separable', 'overfitting', 'outlier', 'hinge'}, optional
        Start from a demonstration.
    scene : path, optional
        Start from a saved scene of Train, or a PNG or SVG exported from one.
    plot, plots, zoom, log
        As in `explain`, for the result's `figure`.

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


def train_scene_from(options: Mapping[str, object]) -> "TrainScene":
    from scoreviz.model.training.demonstrations import DEMONSTRATIONS
    from scoreviz.model.training.reading import name_among
    from scoreviz.model.training.scene import TrainScene
    from scoreviz.workspaces.training.figure import KIND

    given = as_fields(options)
    if (demo := given.pop("demo", None)) is None:
        return scene_from(given, TrainScene)
    if given.pop("scene", None) is not None:
        raise InputError("Start from a demonstration or a scene, not both.")
    start = DEMONSTRATIONS[name_among(demo, "demonstration", DEMONSTRATIONS)].scene
    return KIND.changed(start, given)


def trained(scene: "TrainScene", progress: Progress) -> "Training":
    from scoreviz.model.training.result import train_model
    from scoreviz.workspaces.training.figure import figure_of
    from scoreviz.workspaces.training.result import training_of

    result = training_of(train_model(scene, progress.part(0, 0.8)), progress.part(0.8, 1))
    return with_figure(result, partial(figure_of, scene))
