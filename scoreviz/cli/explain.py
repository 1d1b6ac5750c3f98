"""`scoreviz explain`."""

import argparse

from scoreviz.api.explore import explain
from scoreviz.cli.options import add_json_option, add_scene_options, scene_options
from scoreviz.cli.output import print_json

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
