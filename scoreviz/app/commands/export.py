"""The command `scoreviz export`."""

import argparse
from pathlib import Path

from scoreviz.app.workspaces import SCENE_OPTIONS, WORKSPACES
from scoreviz.core.arguments import add_options, given_options
from scoreviz.core.console import terminal_progress
from scoreviz.plotting.export.page import FIGURE_OPTIONS, page_of
from scoreviz.scenes.kind import any_scene_from, kind_named

PURPOSE = "save a figure; needs no display"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "out",
        metavar="OUT",
        type=Path,
        help="a .png, .svg, .pdf, .tex, .csv, .gif or .scoreviz file",
    )
    add_options(parser, "the scene", SCENE_OPTIONS)
    add_options(parser, "the figure", FIGURE_OPTIONS)


def run(arguments: argparse.Namespace) -> None:
    scene = any_scene_from(given_options(arguments, SCENE_OPTIONS), WORKSPACES)
    figure_spec = kind_named(scene.kind, WORKSPACES).figure_spec(scene)
    page = page_of(arguments, len(figure_spec.plots), arguments.out)
    figure_spec.save(arguments.out, page, terminal_progress())
    print(f"Saved {arguments.out}")
