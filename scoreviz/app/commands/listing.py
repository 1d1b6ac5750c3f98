"""The command `scoreviz list`."""

import argparse

from scoreviz.app.workspaces import WORKSPACES
from scoreviz.notation.text import formula_plain
from scoreviz.scenes.kind import kind_named

PURPOSE = "name the losses, links, data, models and plots"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add nothing, since the command takes no arguments."""


def run(arguments: argparse.Namespace) -> None:
    sections = []
    for entry in WORKSPACES.with_scene_files():
        for heading, choices in kind_named(entry.kind, WORKSPACES).choices().items():
            rows = [f"  {name:<32}{formula_plain(meaning)}" for name, meaning in choices.items()]
            sections.append("\n".join([heading, *rows]))
    print(*sections, sep="\n\n")
