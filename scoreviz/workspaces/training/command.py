"""The command `scoreviz train`."""

import argparse
import os
from pathlib import Path

from scoreviz.core.arguments import add_json_option, add_options, given_options
from scoreviz.core.console import print_result, terminal_progress
from scoreviz.core.errors import InputError
from scoreviz.core.files import refuse_input
from scoreviz.plotting.export.figure_spec import Animation, FigureSpec
from scoreviz.plotting.export.page import FIGURE_OPTIONS, page_of
from scoreviz.workspaces.training.api import OPTIONS, train_scene_from, trained

PURPOSE = "fit a model to known data, and measure its errors"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--save", metavar="OUT.csv", type=Path, default=None, help="save the points and scores")
    add("--figure", metavar="OUT", type=Path, default=None, help="save the plots, as 'export' does")
    add_json_option(parser)
    add_options(parser, "the scene", OPTIONS)
    add_options(parser, "the figure", FIGURE_OPTIONS)


def run(arguments: argparse.Namespace) -> None:
    from scoreviz.workspaces.training.figure import figure_of
    from scoreviz.workspaces.training.result import save_points

    scene = train_scene_from(given_options(arguments, OPTIONS))
    page = page_of(arguments, len(scene.shown), arguments.figure, saved=scene.figure_options)
    _check_destinations(arguments)
    progress = terminal_progress()
    result = trained(scene, progress)
    if arguments.save:
        save_points(result.sample, arguments.save)
    if arguments.figure:
        figure_of(scene).save(arguments.figure, page, progress)
    print_result(result, arguments.json, [arguments.save, arguments.figure])


def _check_destinations(arguments: argparse.Namespace) -> None:
    """Refuse a bad place to save before the work of training."""
    save, figure = arguments.save, arguments.figure
    if save and save.suffix.lower() != ".csv":
        raise InputError(f"Cannot write {save}: --save writes CSV, so end its name in .csv.")
    if save and "scene" in arguments:
        refuse_input(Path(arguments.scene), save)
    if figure:
        FigureSpec((), "", "any scene", Animation("any animation", tuple)).format_of(figure)
    if save and figure and os.path.realpath(save) == os.path.realpath(figure):
        raise InputError("--save and --figure name the same file.")
