"""`scoreviz export`."""

import argparse
from pathlib import Path

from scoreviz.core.console import terminal_progress
from scoreviz.plotting.export.arguments import (
    add_page_options,
    add_scene_options,
    page_of,
    scene_options,
)
from scoreviz.scenes.keywords import any_scene_from
from scoreviz.scenes.kind import kind_named

PURPOSE = "save a figure; needs no display"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "out",
        metavar="OUT",
        type=Path,
        help="a .png, .svg, .pdf, .tex, .csv, .gif or .scoreviz file",
    )
    add_scene_options(parser)
    add_page_options(parser)


def run(arguments: argparse.Namespace) -> None:
    scene = any_scene_from(scene_options(arguments))
    figure_spec = kind_named(scene.kind).figure_spec(scene)
    page = page_of(arguments, len(figure_spec.plots), arguments.out)
    figure_spec.save(arguments.out, page, terminal_progress())
    print(f"Saved {arguments.out}")
