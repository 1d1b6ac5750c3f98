"""The function `explain_classes` and the command `classes`, which import their work on use."""

import argparse
from typing import TYPE_CHECKING, Any

from scoreviz.core.arguments import given_options
from scoreviz.core.console import print_result, terminal_progress
from scoreviz.core.options import documented
from scoreviz.model.multiclass.scene import ClassScene
from scoreviz.plotting.export.page import page_of
from scoreviz.scenes.kind import add_scene_and_figure, scene_options

if TYPE_CHECKING:
    from scoreviz.workspaces.multiclass.result import ClassExplanation

PURPOSE = "print the minimizer and findings for three or more classes"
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
    from scoreviz.workspaces.multiclass.result import explained
    from scoreviz.workspaces.multiclass.scene_kind import KIND

    return explained(KIND.from_keywords(options))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene_and_figure(parser, OPTIONS)


def run(arguments: argparse.Namespace) -> None:
    from scoreviz.workspaces.multiclass.result import explained
    from scoreviz.workspaces.multiclass.scene_kind import KIND

    scene, out = KIND.from_keywords(given_options(arguments, OPTIONS)), arguments.figure
    page = page_of(arguments, len(scene.shown), out, saved=scene.figure_options)
    if out:
        KIND.figure_spec(scene).save(out, page, terminal_progress())
    print_result(explained(scene), arguments.json, [out])
