"""`scoreviz check`. It has a module of its own so that no other command imports polars."""

import argparse
import json
import sys

from scoreviz.check.labels import NeedsChoice
from scoreviz.check.reading.checked_file import check_table
from scoreviz.check.reading.columns import pick_columns
from scoreviz.check.reading.open_table import open_table
from scoreviz.core.documents import located
from scoreviz.core.errors import InputError
from scoreviz.core.files import refuse_input
from scoreviz.core.progress import Progress
from scoreviz.export.applied import check_destination, write_applied
from scoreviz.export.check_sheet import check_sheet
from scoreviz.export.page import parse_page
from scoreviz.export.save import Sheet
from scoreviz.plots.check.pictures import CHECK_PLOTS
from scoreviz.report.check.result import score_check_of


def run_check(arguments: argparse.Namespace, progress: Progress) -> None:
    page = parse_page(
        arguments.size or "250x80mm", arguments.dpi or 300, arguments.theme, len(CHECK_PLOTS)
    )
    if arguments.apply:
        check_destination(arguments.file, arguments.apply)
    if arguments.figure:
        refuse_input(arguments.file, arguments.figure)
        Sheet((), "").format_of(arguments.figure)
        if arguments.apply and arguments.apply.resolve() == arguments.figure.resolve():
            raise InputError("--apply and --figure name the same file.")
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
        selected = result.map or verdict.first_choice
        sheet = check_sheet(verdict, arguments.file.name, list(CHECK_PLOTS), selected, {})
        sheet.save(arguments.figure, page, progress)
        saved.append(arguments.figure)
    progress.reach(1)
    chosen = {"score": columns.score_text, "label": columns.label, "positive": checked.positive}
    if arguments.json:
        print(json.dumps(result.to_dict() | {"columns": chosen}, indent=2, allow_nan=False))
    else:
        print(result)
        positive = f" Positive class: {checked.positive}." if checked.positive else ""
        print(f"Score: {columns.score_text}. Label: {columns.label}.{positive}")
    for path in saved:
        print(f"Saved {path}", file=sys.stderr if arguments.json else sys.stdout)
