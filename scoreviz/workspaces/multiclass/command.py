"""`scoreviz classes`."""

import argparse
import sys
from pathlib import Path

from scoreviz.core.console import print_json, terminal_progress
from scoreviz.plotting.export.arguments import (
    add_framing_options,
    add_json_option,
    add_page_options,
    page_of,
    scene_options,
)
from scoreviz.workspaces.multiclass.api import ClassOptions, class_scene_from, explained

PURPOSE = "print the best scores and findings for three or more classes"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the scene").add_argument
    add("--scene", metavar="FILE", help="start from a saved scene, or an exported PNG or SVG")
    add("--eta", help="2 to 10 class probabilities: 6:3:1 (default) or 0.6,0.3,0.1")
    add("--loss", help="as in focal:gamma=2; see 'scoreviz list' (default cross_entropy)")
    add("--link", help="matched (default), softmax, softmax:temperature=T, sigmoid or identity")
    add("--weight", metavar="W", help="each class's weight in the loss, as in 1:1:4")
    output = parser.add_argument_group("the output")
    output.add_argument(
        "--figure", metavar="OUT", type=Path, default=None, help="save the plots, as 'export' does"
    )
    add_framing_options(output, log=False)
    add_page_options(parser)
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> None:
    from scoreviz.workspaces.multiclass.figure import figure_of

    scene, out = class_scene_from(scene_options(arguments, ClassOptions)), arguments.figure
    page = page_of(arguments, len(scene.shown), out)
    if out:
        figure_of(scene).save(out, page, terminal_progress())
    if arguments.json:
        print_json(explained(scene).to_dict())
    else:
        print(explained(scene))
    if out:
        print(f"Saved {out}", file=sys.stderr if arguments.json else sys.stdout)
