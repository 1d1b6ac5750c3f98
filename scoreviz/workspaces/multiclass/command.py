"""The command `scoreviz classes`."""

import argparse
from pathlib import Path

from scoreviz.core.arguments import add_json_option, add_options, given_options
from scoreviz.core.console import print_result, terminal_progress
from scoreviz.plotting.export.page import FIGURE_OPTIONS, page_of
from scoreviz.workspaces.multiclass.api import OPTIONS, explained

PURPOSE = "print the minimizer and findings for three or more classes"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--figure", metavar="OUT", type=Path, default=None, help="save the plots, as 'export' does")
    add_json_option(parser)
    add_options(parser, "the scene", OPTIONS)
    add_options(parser, "the figure", FIGURE_OPTIONS)


def run(arguments: argparse.Namespace) -> None:
    from scoreviz.workspaces.multiclass.scene_kind import KIND

    scene, out = KIND.from_keywords(given_options(arguments, OPTIONS)), arguments.figure
    page = page_of(arguments, len(scene.shown), out, saved=scene.figure_options)
    if out:
        KIND.figure_spec(scene).save(out, page, terminal_progress())
    print_result(explained(scene), arguments.json, [out])
