"""`scoreviz list`."""

import argparse

from scoreviz.scenes.kind import kind_named
from scoreviz.workspaces.explore.listing import listing
from scoreviz.workspaces.explore.plots.registry import PLOTS

PURPOSE = "name the losses, links, data, models and plots"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(arguments: argparse.Namespace) -> None:
    from scoreviz.workspaces.multiclass.listing import class_sections
    from scoreviz.workspaces.training.listing import train_sections

    further = train_sections(kind_named("train").plots.titles)
    further |= class_sections(kind_named("classes").plots.titles)
    print(listing(PLOTS.titles, further))
