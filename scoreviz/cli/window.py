"""`scoreviz` with no command."""

import argparse

from scoreviz.cli.options import add_scene_options, scene_of

PURPOSE = "See what a classifier's score means. With no command, opens the window."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from scoreviz.gui.launch import launch  # Qt is slow to import

    launch(scene_of(arguments), wait=True)
