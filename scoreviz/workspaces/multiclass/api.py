"""`explain_classes`."""

from collections.abc import Mapping, Sequence
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING, TypedDict, Unpack

from numpy.typing import ArrayLike

from scoreviz.core.numbers import Number
from scoreviz.plotting.export.drawable import with_figure
from scoreviz.scenes.keywords import scene_from

if TYPE_CHECKING:
    from scoreviz.model.multiclass.scene import ClassScene
    from scoreviz.workspaces.multiclass.result import ClassExplanation


class ClassOptions(TypedDict, total=False):
    """The keywords of `explain_classes`."""

    scene: str | PathLike[str]
    eta: str | Sequence[Number] | ArrayLike
    loss: str
    link: str
    weight: str | Sequence[Number] | ArrayLike | None
    plot: str | Sequence[str]
    plots: Sequence[str]
    zoom: Mapping[str, Sequence[Number]]


def explain_classes(**options: Unpack[ClassOptions]) -> "ClassExplanation":
    """The best scores for two to ten classes under a loss, and what a link makes of them.

    Parameters
    ----------
    eta : str or sequence of number, default '6:3:1'
        The true probabilities, as in '6:3:1', '0.6,0.3,0.1', '60% 30% 10%' or an array. They are
        divided by their sum.
    loss : str, default 'cross_entropy'
        Or 'smoothed:epsilon=0.1', 'focal:gamma=2', 'exponential', 'one_vs_rest', 'squared',
        'softmax_twice' or 'crammer_singer'.
    link : str, default 'matched'
        Or 'softmax', 'softmax:temperature=2', 'sigmoid' or 'identity'.
    weight : str or sequence of number, optional
        Each class's weight in the loss, as in '1:1:4', from 1e-6 to 1e6.
    scene : path, optional
        Start from a saved scene of classes, or a PNG or SVG exported from one.
    plot, plots, zoom
        As in `explain`, for the result's `figure`.

    Returns
    -------
    ClassExplanation
        The minimizer, the reported probabilities and the findings, with `to_dict` and `figure`.

    Raises
    ------
    InputError
        If an option cannot be used.

    Examples
    --------
    >>> explain_classes(eta="6:3:1", loss="exponential", link="softmax").matching_link
    'softmax:temperature=2'
    """
    return explained(class_scene_from(options))


def class_scene_from(options: Mapping[str, object]) -> "ClassScene":
    from scoreviz.model.multiclass.scene import ClassScene

    return scene_from(options, ClassScene)


def explained(scene: "ClassScene") -> "ClassExplanation":
    from scoreviz.model.multiclass.analysis import analyze_classes
    from scoreviz.workspaces.multiclass.figure import figure_of
    from scoreviz.workspaces.multiclass.result import class_explanation_of

    return with_figure(class_explanation_of(analyze_classes(scene)), partial(figure_of, scene))
