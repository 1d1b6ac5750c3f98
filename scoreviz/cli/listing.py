"""`scoreviz list`."""

import argparse

from scoreviz.plots.explore.registry import PLOTS
from scoreviz.report.listing import listing

PURPOSE = "name the losses, links, data, models and plots"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(arguments: argparse.Namespace) -> None:
    from scoreviz.export.kinds.train import KIND  # the other commands start without Train
    from scoreviz.report.train.listing import train_sections

    print(listing(PLOTS.titles, train_sections(KIND.plots.titles)))
