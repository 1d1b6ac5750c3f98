"""The function and the command `train`. Their work needs SciPy, and so is imported on use."""

import argparse
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scoreviz.core.arguments import given_options
from scoreviz.core.console import print_result, terminal_progress
from scoreviz.core.errors import InputError, name_among
from scoreviz.core.files import refuse_input
from scoreviz.core.options import Option, documented
from scoreviz.core.progress import Progress
from scoreviz.model.training.scene import TrainScene
from scoreviz.plotting.export.figure_spec import Animation, FigureSpec
from scoreviz.plotting.export.page import page_of
from scoreviz.scenes.kind import add_scene_and_figure, scene_options

if TYPE_CHECKING:
    from scoreviz.workspaces.training.result import Training

PURPOSE = "fit a model to known data, and measure its errors"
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
    from scoreviz.workspaces.training.result import training_of

    return training_of(train_scene_from(options), Progress())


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


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--save", metavar="OUT.csv", type=Path, default=None, help="save the points and scores")
    add_scene_and_figure(parser, OPTIONS)


def run(arguments: argparse.Namespace) -> None:
    from scoreviz.workspaces.training.result import save_columns, training_of
    from scoreviz.workspaces.training.scene_kind import figure_of

    scene = train_scene_from(given_options(arguments, OPTIONS))
    page = page_of(arguments, len(scene.shown), arguments.figure, saved=scene.figure_options)
    _check_destinations(arguments)
    progress = terminal_progress()
    result = training_of(scene, progress)
    if arguments.save:
        save_columns(vars(result.sample), arguments.save)
    if arguments.figure:
        figure_of(scene).save(arguments.figure, page, progress)
    print_result(result, arguments.json, [arguments.save, arguments.figure])


def _check_destinations(arguments: argparse.Namespace) -> None:
    """Refuse a bad place to save before the work of training."""
    save, figure = arguments.save, arguments.figure
    if save and save.suffix.lower() != ".csv":
        raise InputError(f"Cannot write {save}: --save writes CSV, so end its name in .csv.")
    if save and "scene" in arguments:
        refuse_input(save, Path(arguments.scene))
    if figure:
        FigureSpec((), "", "any scene", Animation("any animation", tuple)).format_of(figure)
    if save and figure and os.path.realpath(save) == os.path.realpath(figure):
        raise InputError("--save and --figure name the same file.")
