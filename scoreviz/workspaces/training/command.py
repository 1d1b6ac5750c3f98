"""`scoreviz train`."""

import argparse
import os
import sys
from pathlib import Path

from scoreviz.core.console import print_json, terminal_progress
from scoreviz.core.errors import InputError
from scoreviz.core.files import refuse_input
from scoreviz.plotting.export.arguments import (
    add_framing_options,
    add_json_option,
    add_loss_options,
    add_page_options,
    page_of,
    scene_options,
)
from scoreviz.plotting.export.figure_spec import Animation, FigureSpec
from scoreviz.workspaces.training.api import TrainOptions, train_scene_from, trained

PURPOSE = "fit a model to known data, and measure its errors"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the data").add_argument
    add("--scene", metavar="FILE", help="start from a saved scene, or an exported PNG or SVG")
    add("--demo", metavar="NAME", help="start from a demonstration; see 'scoreviz list'")
    add("--data", metavar="NAME", help="a preset; see 'scoreviz list' (default two_bumps)")
    add("--truth", metavar="FORMULA", help="η(x) for x uniform on [−3, 3], as in 'sigmoid(2x)'")
    add("--curve", metavar="ETAS", help="η at evenly spaced x, as in 0.1,0.9,0.3")
    add("--points", metavar="N", help="from 10 to 100000 (default 1000)")
    add("--seed", metavar="S", help="chooses the sample (default 0)")
    add("--noise", metavar="P", help="the chance that a label is flipped (default 0)")
    add("--outlier", metavar="X[:LABEL]", action="append", help="add a point, as in 2.5:-1")
    add = parser.add_argument_group("the model").add_argument
    add("--model", metavar="NAME", help="bins, line, smooth (default), boosting or network")
    add("--capacity", metavar="K", help="its bins, flexibility, stumps or hidden units")
    add("--penalty", metavar="L", help="default: the model's own, or none with --truth")
    add("--steps", metavar="S", help="the most steps of training")
    add("--step", metavar="S", help="report on this step of the run (default: the last)")
    add_loss_options(parser.add_argument_group("the loss"), "train one other loss beside it")
    output = parser.add_argument_group("the output")
    add = output.add_argument
    add("--save", metavar="OUT.csv", type=Path, default=None, help="save the points and scores")
    add("--figure", metavar="OUT", type=Path, default=None, help="save the plots, as 'export' does")
    add_framing_options(output)
    add_page_options(parser)
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> None:
    from scoreviz.workspaces.training.figure import figure_of
    from scoreviz.workspaces.training.points_file import save_points

    scene = train_scene_from(scene_options(arguments, TrainOptions))
    page = page_of(arguments, len(scene.shown), arguments.figure)
    _check_destinations(arguments)
    progress = terminal_progress()
    result = trained(scene, progress)
    if arguments.save:
        save_points(result.sample, arguments.save)
    if arguments.figure:
        figure_of(scene).save(arguments.figure, page, progress)
    if arguments.json:
        print_json(result.to_dict())
    else:
        print(result)
    for path in filter(None, (arguments.save, arguments.figure)):
        print(f"Saved {path}", file=sys.stderr if arguments.json else sys.stdout)


def _check_destinations(arguments: argparse.Namespace) -> None:
    """A bad place to save is refused before the work of training."""
    save, figure = arguments.save, arguments.figure
    if save and save.suffix.lower() != ".csv":
        raise InputError(f"Cannot write {save}: --save writes CSV, so end its name in .csv.")
    if save and "scene" in arguments:
        refuse_input(Path(arguments.scene), save)
    if figure:
        FigureSpec((), "", "any scene", Animation("any film", tuple)).format_of(figure)
    if save and figure and os.path.realpath(save) == os.path.realpath(figure):
        raise InputError("--save and --figure name the same file.")
