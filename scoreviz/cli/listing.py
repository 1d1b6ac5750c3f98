"""`scoreviz list`."""

import argparse

from scoreviz.plots.explore.registry import PLOTS
from scoreviz.report.listing import listing

PURPOSE = "name the losses, links and plots"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(arguments: argparse.Namespace) -> None:
    print(listing(PLOTS.titles))
