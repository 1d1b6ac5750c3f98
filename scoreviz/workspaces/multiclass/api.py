"""The Python function `explain_classes`. Its work is imported on use, to keep start-up short."""

from functools import partial
from typing import TYPE_CHECKING, Any

from scoreviz.core.options import documented
from scoreviz.model.multiclass.scene import ClassScene
from scoreviz.plotting.export.drawable import with_figure
from scoreviz.scenes.kind import scene_options

if TYPE_CHECKING:
    from scoreviz.workspaces.multiclass.result import ClassExplanation

OPTIONS = scene_options(ClassScene)


@documented(OPTIONS)
def explain_classes(**options: Any) -> "ClassExplanation":
    """Find the minimizer of a loss for two to ten classes, and what a link makes of it.

    Parameters
    ----------
    {options}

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
    from scoreviz.workspaces.multiclass.scene_kind import KIND

    return explained(KIND.from_keywords(options))


def explained(scene: ClassScene) -> "ClassExplanation":
    """Solve a scene, and return the result that `explain_classes` gives."""
    from scoreviz.model.multiclass.analysis import analyze_classes
    from scoreviz.workspaces.multiclass.figure import figure_of
    from scoreviz.workspaces.multiclass.result import class_explanation_of

    return with_figure(class_explanation_of(analyze_classes(scene)), partial(figure_of, scene))
