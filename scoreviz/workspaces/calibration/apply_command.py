"""`scoreviz apply`. Like the check, it imports polars and SciPy only when it runs."""

import argparse
from functools import partial
from pathlib import Path

from scoreviz.core.console import terminal_progress
from scoreviz.core.documents import located
from scoreviz.core.errors import InputError
from scoreviz.core.files import file_name, refuse_input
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
    from scoreviz.workspaces.calibration.intake.labels import NeedsChoice
    from scoreviz.workspaces.calibration.map_file import ScoreMap, read_map
    from scoreviz.workspaces.calibration.old_apply import (
        check_destination,
        of_classes,
        of_one_score,
        write_rows,
    )
    from scoreviz.workspaces.calibration.reading.classes.unlabelled import family_to_map
    from scoreviz.workspaces.calibration.reading.open_table import open_table
    from scoreviz.workspaces.calibration.reading.unlabelled import columns_to_map

    saved, score = read_map(arguments.map), score_of(arguments)
    refuse_input(arguments.map, arguments.out)
    check_destination(arguments.file, arguments.out)
    with located(file_name(arguments.file)):
        try:
            table = open_table(arguments.file, arguments.sheet, arguments.separator)
            if isinstance(saved, ScoreMap):
                columns, how_read = columns_to_map(table, saved, score, arguments.predicted)
                how_read += f" Positive class: {saved.positive}." if saved.positive else ""
                mapping = of_one_score(table, columns, saved)
            elif arguments.predicted:
                raise InputError("This map needs a score for every class, not a predicted one.")
            else:
                (family, order), how_read = family_to_map(table, saved, score)
                mapping = of_classes(table, family, saved, order)
        except NeedsChoice as choice:
            raise with_remedy(choice) from None
    progress = terminal_progress()
    applied = write_rows(mapping, arguments.out, progress)
    progress.reach(1)
    print(f"{how_read}\nMap: {saved}")
    for note in (*table.notes, *applied.notes(saved)):
        print(f"⚠ {note}")
    print(f"Saved {arguments.out}, with {applied.added}")
