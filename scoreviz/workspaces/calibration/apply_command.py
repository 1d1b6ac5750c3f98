"""`scoreviz apply`. Like the check, it imports polars and SciPy only when it runs."""

import argparse
from pathlib import Path

from scoreviz.core.arguments import add_options
from scoreviz.core.console import terminal_progress
from scoreviz.workspaces.calibration.command import reading, source_of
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
    from scoreviz.workspaces.calibration.map_format import read_map
    from scoreviz.workspaces.calibration.reading.roles import Survey
    from scoreviz.workspaces.calibration.score_map import Applier, check_destination

    saved, source, progress = read_map(arguments.map), source_of(arguments), terminal_progress()
    check_destination(arguments.out, source.path, arguments.map)
    with reading(source):
        table = open_table(source.path, progress, source.sheet, source.separator)
        survey = Survey(table, progress.part(0, 0))
        scores = survey.named(source.score, saved.classes) if source.score else None
        applier = Applier(table, saved, scores, source.predicted)
    added, notes = applier.write(arguments.out, progress)
    progress.reach(1)
    print(f"{applier.description}\nMap: {saved}")
    for note in (*table.notes, *notes):
        print(f"⚠ {note}")
    print(f"Saved {arguments.out}, with {added}")
