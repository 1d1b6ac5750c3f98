"""`scoreviz` with no command."""

import argparse

from scoreviz.plotting.export.arguments import add_scene_options, scene_options
from scoreviz.scenes.keywords import any_scene_from

PURPOSE = "See what a classifier's score means. With no command, opens the window."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from scoreviz.app.launch import launch

    launch(any_scene_from(scene_options(arguments)), wait=True)
