"""`scoreviz` with no command."""

import argparse

from scoreviz.api.scenes import any_scene_from
from scoreviz.cli.options import add_scene_options, scene_options

PURPOSE = "See what a classifier's score means. With no command, opens the window."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from scoreviz.gui.launch import launch  # Qt is slow to import

    launch(any_scene_from(scene_options(arguments)), wait=True)
