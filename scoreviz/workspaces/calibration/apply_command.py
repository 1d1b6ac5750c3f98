"""`scoreviz apply`. Like the check, it imports polars and SciPy only when it runs."""

import argparse
from functools import partial
from pathlib import Path

from scoreviz.core.console import terminal_progress
from scoreviz.core.documents import located
from scoreviz.core.errors import NeedsChoice
from scoreviz.core.files import file_name
from scoreviz.workspaces.calibration.command import add_score_option, score_of, with_remedy

PURPOSE = "add a saved map's probabilities to a file of scores"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = partial(parser.add_argument, default=None)
    add("map", metavar="MAP.json", type=Path, help="as 'scoreviz check --save-map' wrote it")
    add("file", metavar="FILE", type=Path, help="any file that check reads; it needs no labels")
    add("out", metavar="OUT", type=Path, help="a .csv, .tsv, .txt, .parquet or .npy file")
    add_score_option(add)
    add("--predicted", metavar="COL", help="the predicted class, if the score is its confidence")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--separator", metavar="C", help="the character between cells, or tab or space")


def run(arguments: argparse.Namespace) -> None:
    from scoreviz.tables.files import open_table
    from scoreviz.workspaces.calibration.apply import check_destination, write_probabilities
    from scoreviz.workspaces.calibration.map_columns import scores_for_map
    from scoreviz.workspaces.calibration.map_format import read_map

    score_map, progress = read_map(arguments.map), terminal_progress()
    check_destination(arguments.out, arguments.file, arguments.map)
    with located(file_name(arguments.file)):
        try:
            table = open_table(arguments.file, progress, arguments.sheet, arguments.separator)
            columns = scores_for_map(table, score_map, score_of(arguments), arguments.predicted)
        except NeedsChoice as choice:
            raise with_remedy(choice) from None
    applied = write_probabilities(table, columns, score_map, arguments.out, progress)
    progress.reach(1)
    print(f"{columns.description}\nMap: {score_map}")
    for note in (*table.notes, *applied.notes):
        print(f"⚠ {note}")
    print(f"Saved {arguments.out}, with {applied.added}")
