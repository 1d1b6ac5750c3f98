"""`scoreviz explain`."""

import argparse

from scoreviz.cli.options import add_json_option, add_scene_options, scene_of
from scoreviz.cli.output import print_json
from scoreviz.model.analysis import analyze
from scoreviz.report.explanation import explanation_of

PURPOSE = "print the findings"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene_options(parser)
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> None:
    result = explanation_of(analyze(scene_of(arguments)))
    if arguments.json:
        print_json(result.to_dict())
    else:
        print(result)
