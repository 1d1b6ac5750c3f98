"""`scoreviz check`. The check is imported only when it runs, since polars and SciPy load slowly."""

import argparse
import sys
from functools import partial
from pathlib import Path

from scoreviz.cli.options import add_json_option, add_page_options, page_of
from scoreviz.cli.output import print_json, terminal_progress
from scoreviz.core.documents import located
from scoreviz.core.errors import InputError
from scoreviz.core.files import refuse_input
from scoreviz.export.save import Sheet

PURPOSE = "find the link that a real model's scores behave like"
_USUAL_SIZE = "250x80mm"  # three pictures in a row


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = partial(parser.add_argument, default=None)
    parser.add_argument("file", metavar="FILE", type=Path, help="CSV, TSV, Parquet or xlsx")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--score", metavar="COL", help="a column's name or number, or A-B for a pair of logits")
    add("--label", metavar="COL", help="the column of true labels")
    add("--positive", metavar="VALUE", help="the label of the positive class")
    add("--map", metavar="NAME", help="the map to draw and apply (default: the advised one)")
    add("--figure", metavar="OUT", type=Path, help="save the pictures")
    add("--apply", metavar="OUT", type=Path, help="save the rows with a probability column")
    add_json_option(parser)
    add_page_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from scoreviz.check.labels import NeedsChoice
    from scoreviz.check.reading.checked_file import check_table
    from scoreviz.check.reading.columns import pick_columns
    from scoreviz.check.reading.open_table import open_table
    from scoreviz.check.scene import CheckScene
    from scoreviz.export.applied import write_applied
    from scoreviz.export.check_sheet import check_sheet
    from scoreviz.report.check.result import score_check_of

    scene = CheckScene(selected=arguments.map)
    page = page_of(arguments, len(scene.shown), arguments.figure, _USUAL_SIZE)
    _check_destinations(arguments)
    progress = terminal_progress()
    with located(str(arguments.file)):
        try:
            table = open_table(arguments.file, arguments.sheet)
            columns = pick_columns(table, arguments.score, arguments.label)
            checked = check_table(table, columns, arguments.positive, progress)
        except NeedsChoice as choice:
            raise InputError(f"{choice} Use --{choice.option}.") from None
    verdict = checked.verdict
    result = score_check_of(verdict, arguments.map)
    saved = []
    if arguments.apply and result.map is None:
        raise InputError(f"{result.reason} To apply a map all the same, name it with --map.")
    if arguments.apply:
        write_applied(checked, verdict.candidate(arguments.map).map, arguments.apply, progress)
        saved.append(arguments.apply)
    if arguments.figure:
        sheet = check_sheet(verdict, arguments.file.name, scene)
        sheet.save(arguments.figure, page, progress)
        saved.append(arguments.figure)
    progress.reach(1)
    chosen = {"score": columns.score_text, "label": columns.label, "positive": checked.positive}
    if arguments.json:
        print_json(result.to_dict() | {"columns": chosen})
    else:
        print(result)
        positive = f" Positive class: {checked.positive}." if checked.positive else ""
        print(f"Score: {columns.score_text}. Label: {columns.label}.{positive}")
    for path in saved:
        print(f"Saved {path}", file=sys.stderr if arguments.json else sys.stdout)


def _check_destinations(arguments: argparse.Namespace) -> None:
    """Refuse a bad place to save before the work of reading the file."""
    from scoreviz.export.applied import check_destination

    if arguments.apply:
        check_destination(arguments.file, arguments.apply)
    if arguments.figure:
        refuse_input(arguments.file, arguments.figure)
        Sheet((), "").format_of(arguments.figure)
        if arguments.apply and arguments.apply.resolve() == arguments.figure.resolve():
            raise InputError("--apply and --figure name the same file.")
