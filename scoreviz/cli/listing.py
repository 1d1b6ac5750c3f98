"""`scoreviz list`."""

import argparse

from scoreviz.export.kinds import kind_named
from scoreviz.plots.explore.registry import PLOTS
from scoreviz.report.listing import listing

PURPOSE = "name the losses, links, data, models and plots"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(arguments: argparse.Namespace) -> None:
    from scoreviz.report.classes.listing import class_sections  # others start without these
    from scoreviz.report.train.listing import train_sections

    further = train_sections(kind_named("train").plots.titles)
    further |= class_sections(kind_named("classes").plots.titles)
    print(listing(PLOTS.titles, further))
