"""The command `scoreviz explain`."""

import argparse

from scoreviz.core.arguments import add_json_option, add_options, given_options
from scoreviz.core.console import print_result
from scoreviz.workspaces.explore.api import OPTIONS, explain

PURPOSE = "print the findings"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_options(parser, "the scene", OPTIONS)
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> None:
    print_result(explain(**given_options(arguments, OPTIONS)), arguments.json)
