"""`scoreviz apply`. Like the check, it imports polars and SciPy only when it runs."""

import argparse
from pathlib import Path

from scoreviz.core.arguments import add_options
from scoreviz.core.console import terminal_progress
from scoreviz.core.documents import located
from scoreviz.core.errors import NeedsChoice
from scoreviz.core.files import file_name
from scoreviz.workspaces.calibration.command import source_of, with_remedy
from scoreviz.workspaces.calibration.scene import SOURCE_OPTIONS

PURPOSE = "add a saved map's probabilities to a file of scores"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("map", metavar="MAP.json", type=Path, help="as 'scoreviz check --save-map' wrote it")
    add("file", metavar="FILE", type=Path, help="any file that check reads; it needs no labels")
    add("out", metavar="OUT", type=Path, help="a .csv, .tsv, .txt, .parquet or .npy file")
    roles = ("score", "predicted", "sheet", "separator")
    add_options(parser, "reading the file", (SOURCE_OPTIONS[role] for role in roles))


def run(arguments: argparse.Namespace) -> None:
    from scoreviz.tables.files import open_table
    from scoreviz.workspaces.calibration.apply import Applier, check_destination
    from scoreviz.workspaces.calibration.map_format import read_map
    from scoreviz.workspaces.calibration.reading.survey import Survey

    saved, source, progress = read_map(arguments.map), source_of(arguments), terminal_progress()
    check_destination(arguments.out, source.path, arguments.map)
    with located(file_name(source.path)):
        try:
            table = open_table(source.path, progress, source.sheet, source.separator)
            survey = Survey(table, progress.part(0, 0))
            scores = survey.named(source.score, saved.classes) if source.score else None
            applier = Applier(table, saved, scores, source.predicted)
        except NeedsChoice as choice:
            raise with_remedy(choice) from None
    applied = applier.write(arguments.out, progress)
    progress.reach(1)
    print(f"{applier.description}\nMap: {saved}")
    for note in (*table.notes, *applied.notes):
        print(f"⚠ {note}")
    print(f"Saved {arguments.out}, with {applied.added}")
