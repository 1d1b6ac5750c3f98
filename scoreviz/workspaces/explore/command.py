"""`scoreviz explain`."""

import argparse

from scoreviz.core.console import print_json
from scoreviz.plotting.export.arguments import add_json_option, add_scene_options, scene_options
from scoreviz.workspaces.explore.api import explain

PURPOSE = "print the findings"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene_options(parser)
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> None:
    result = explain(**scene_options(arguments))
    if arguments.json:
        print_json(result.to_dict())
    else:
        print(result)
