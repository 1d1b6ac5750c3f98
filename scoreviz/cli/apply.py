"""`scoreviz apply`. Like the check, it imports polars and SciPy only when it runs."""

import argparse
from functools import partial
from pathlib import Path

from scoreviz.cli.output import terminal_progress
from scoreviz.core.documents import located
from scoreviz.core.errors import InputError
from scoreviz.core.files import file_name, refuse_input

PURPOSE = "add a saved map's probabilities to a file of scores"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = partial(parser.add_argument, default=None)
    add("map", metavar="MAP.json", type=Path, help="as 'scoreviz check --save-map' wrote it")
    add("file", metavar="FILE", type=Path, help="any file that check reads; it needs no labels")
    add("out", metavar="OUT", type=Path, help="a .csv, .tsv, .txt or .parquet file")
    add("--score", metavar="COL", help="a column, or A-B (default: what the map was fitted on)")
    add("--predicted", metavar="COL", help="the predicted class, if the score is its confidence")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--separator", metavar="C", help="the character between cells, or tab or space")


def run(arguments: argparse.Namespace) -> None:
    from scoreviz.check.labels import NeedsChoice
    from scoreviz.check.map_file import read_map
    from scoreviz.check.reading.open_table import open_table
    from scoreviz.check.reading.unlabelled import columns_to_map
    from scoreviz.check.scene import OPTIONS
    from scoreviz.export.applied import check_destination, write_probabilities

    score_map = read_map(arguments.map)
    refuse_input(arguments.map, arguments.out)
    check_destination(arguments.file, arguments.out)
    with located(file_name(arguments.file)):
        try:
            table = open_table(arguments.file, arguments.sheet, arguments.separator)
            columns, how_read = columns_to_map(
                table, score_map, arguments.score, arguments.predicted
            )
        except NeedsChoice as choice:
            raise InputError(f"{choice} Use --{OPTIONS[choice.role]}.") from None
    progress = terminal_progress()
    applied = write_probabilities(table, columns, score_map, arguments.out, progress)
    progress.reach(1)
    positive = f" Positive class: {score_map.positive}." if score_map.positive else ""
    print(f"{how_read}{positive}\nMap: {score_map}")
    for note in (*table.notes, *applied.notes(score_map)):
        print(f"⚠ {note}")
    print(f"Saved {arguments.out}, with the column '{applied.column}'")
