"""`scoreviz check`. The check is imported only when it runs, since polars and SciPy load slowly."""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from scoreviz.core.arguments import add_json_option, add_options, given_options, shell_text
from scoreviz.core.console import json_text, terminal_progress
from scoreviz.core.documents import located
from scoreviz.core.errors import MOST_SUGGESTIONS, InputError, NeedsChoice
from scoreviz.core.files import file_name, refuse_input
from scoreviz.core.options import read_options
from scoreviz.plotting.export.figure_spec import FigureSpec
from scoreviz.plotting.export.page import FIGURE_OPTIONS, page_of
from scoreviz.tables import STANDARD_INPUT
from scoreviz.workspaces.calibration.scene import (
    SOURCE_OPTIONS,
    CheckScene,
    Source,
    threshold_of,
    with_settings,
)

PURPOSE = "find whether a real model's probabilities are right, and fix them"
_USUAL_SIZE = "220x120mm"  # a tall picture beside two others
_MISCALIBRATED = 1
_LONGEST_SUGGESTION = 300


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = partial(parser.add_argument, default=None)
    parser.add_argument(
        "file",
        metavar="FILE",
        type=Path,
        help="CSV, TSV, JSON, Parquet, Feather, xlsx, npy or npz; - for standard input",
    )
    add("--set", metavar="NAME=VALUE", action="append", help="a parameter of a typed link")
    add("--details", action="store_true", help="also print the table of every map")
    add("--threshold", metavar="C", help="count the decisions that change at this probability")
    add("--map", metavar="NAME", help="the map to draw, apply and save (default: the advised one)")
    add("--figure", metavar="OUT", type=Path, help="save the pictures")
    add("--apply", metavar="OUT", type=Path, help="save the rows with their probabilities")
    add("--save-map", metavar="OUT.json", type=Path, help="save the map, for 'scoreviz apply'")
    add(
        "--fail-if-miscalibrated",
        action="store_true",
        help="exit with 1 if the map in use is wrong",
    )
    add_json_option(parser)
    add_options(parser, "reading the scores", SOURCE_OPTIONS.values())
    add_options(parser, "the figure", FIGURE_OPTIONS)


def source_of(arguments: argparse.Namespace) -> Source:
    """Return the file of a command, and how its options say to read it."""
    given = given_options(arguments, SOURCE_OPTIONS.values())
    misuse = "--set is for a typed link, as in --using 'sigmoid(a*t)' --set a=2."
    given["using"] = with_settings(given.get("using"), vars(arguments).get("set"), misuse)
    source = Source(arguments.file, **read_options(Source, given))
    if source.path == source.label_file == STANDARD_INPUT:
        raise InputError("Standard input can hold the scores or the labels, but not both.")
    return source


@contextmanager
def reading(source: Source) -> Iterator[None]:
    """Name the file in any error, and end a question with the options that answer it."""
    with located(file_name(source.path)):
        try:
            yield
        except NeedsChoice as choice:
            remedies = []
            for role, values in choice.answers.items():
                option = f"--{SOURCE_OPTIONS[role].flag_name}"
                typed = [_typed(option, v) for v in values if len(v) <= _LONGEST_SUGGESTION]
                typed = [" ".join(typed)] if typed and role == "skip_labels" else typed
                remedies += typed[:MOST_SUGGESTIONS] or [option]
            remedy = f" Use {', or '.join(remedies)}." if remedies else ""
            raise InputError(f"{choice}{remedy}") from None


def _typed(option: str, value: str) -> str:
    is_like_an_option = value.startswith("-") and not value[1:].isdecimal()
    return shell_text([f"{option}={value}"] if is_like_an_option else [option, value])


def run(arguments: argparse.Namespace) -> int:
    from scoreviz.workspaces.calibration.figure import check_figure
    from scoreviz.workspaces.calibration.map_format import save_map
    from scoreviz.workspaces.calibration.reading.score_file import ScoreFile
    from scoreviz.workspaces.calibration.result import check_result

    scene = CheckScene(selected=arguments.map, threshold=threshold_of(arguments.threshold))
    page = page_of(arguments, len(scene.shown), arguments.figure, _USUAL_SIZE)
    source, progress = source_of(arguments), terminal_progress()
    destinations = _destinations(arguments, source)
    with reading(source):
        checked = ScoreFile(source, progress.part(0, 0.1)).check(progress.part(0.1, 1))
    result = check_result(checked.calibration, scene.selected, scene.threshold)
    if (arguments.apply or arguments.save_map) and result.map is None:
        verb = "apply" if arguments.apply else "save"
        raise InputError(f"{result.reason} To {verb} a map all the same, name it with --map.")
    notes = checked.apply(result.map, arguments.apply, progress) if arguments.apply else []
    if arguments.save_map:
        save_map(checked.score_map(result.map), arguments.save_map)
    if arguments.figure:
        sheet = check_figure(checked.calibration, file_name(Path(arguments.file.name)), scene)
        sheet.save(arguments.figure, page, progress)
    progress.reach(1)
    if arguments.json:
        print(json_text(result.to_dict() | {"columns": checked.columns}))
    else:
        text = result.details() if arguments.details else result
        print(" ".join(checked.how_read), text, sep="\n\n")
    for line in [*(f"⚠ {note}" for note in notes), *(f"Saved {p}" for p in destinations)]:
        print(line, file=sys.stderr if arguments.json else sys.stdout)
    failed = arguments.fail_if_miscalibrated and result.status == "miscalibrated"
    return _MISCALIBRATED if failed else 0


def _destinations(arguments: argparse.Namespace, source: Source) -> list[Path]:
    """Return the outputs, and refuse a bad one before the work of reading the file."""
    from scoreviz.workspaces.calibration.map_format import check_map_name
    from scoreviz.workspaces.calibration.score_map import check_destination

    outputs = [
        ("--apply", arguments.apply, check_destination),
        ("--save-map", arguments.save_map, check_map_name),
        ("--figure", arguments.figure, FigureSpec((), "").format_of),
    ]
    options: dict[str, str] = {}  # by the file that each names
    for option, path, check_name in (each for each in outputs if each[1]):
        refuse_input(path, source.path, source.label_file)
        if (first := options.setdefault(os.path.realpath(path), option)) != option:
            raise InputError(f"{first} and {option} name the same file.")
        check_name(path)
    return [path for _, path, _ in outputs if path]
