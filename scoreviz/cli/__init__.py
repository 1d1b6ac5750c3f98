"""The command line: arguments become a scene, and the scene a window, a report or a file."""

import argparse
import io
import json
import os
import re
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from scoreviz import __version__
from scoreviz.api import Options, scene_from
from scoreviz.core.errors import InputError, unknown_name
from scoreviz.core.progress import Progress
from scoreviz.export.open_scene import SCENE_SUFFIXES
from scoreviz.export.page import parse_page, usual_dpi
from scoreviz.export.save import sheet_of
from scoreviz.model.analysis import analyze
from scoreviz.model.scene import Scene
from scoreviz.report.explanation import explanation_of
from scoreviz.report.listing import listing


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        # Abbreviations would stop working whenever a later release added an option.
        super().__init__(allow_abbrev=False, argument_default=argparse.SUPPRESS, **settings)
        self._negative_number_matcher = re.compile(r"-[^-h]")  # -1/2 and -t are values

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See '{self.prog} --help'.")

    def _check_value(self, action: argparse.Action, value: Any) -> None:
        if action.choices is not None and value not in action.choices:
            raise unknown_name(action.dest, value, action.choices)


def _scene_options() -> _Parser:
    parser = _Parser(add_help=False)
    add = parser.add_argument_group("the scene").add_argument
    add("--scene", metavar="FILE", help="start from a saved scene, or an exported PNG or SVG")
    add("--eta", help="class probability: 0.75, 3/4, 75%% or 1e-9 (default 3/4)")
    add("--loss", help="as in exponential or focal:gamma=2 (default logistic)")
    add("--formula", help="a loss of your own, in t, as in 'exp(-t)'")
    add("--link", help="as in logistic or logistic:scale=0.5 (default matched)")
    add("--compare", metavar="LOSS", help="overlay another loss")
    add("--weight", metavar="W", help="weight on the positive class (default 1)")
    add("--threshold", metavar="C", help="act when the reported probability exceeds C (default ½)")
    add("--probe", metavar="T", help="read the risk, slope and probability at this score")
    add("--no-terms", dest="terms", action="store_false", help="hide the risk's two class terms")
    add("--plot", metavar="NAME", action="append", help="show this plot; repeat for more")
    add("--zoom", metavar="PLOT=L,R,B,T", action="append", help="one plot's four edges")
    return parser


def _page_options() -> _Parser:
    parser = _Parser(add_help=False)
    add = parser.add_argument_group("the figure").add_argument
    add("--size", default=None, help="as in 170x80mm, 6x4in, 1600x900px or 85mm")
    add("--dpi", default=None, help="resolution (default 300, or 150 for a GIF)")
    add("--theme", default="light", help="light (default) or dark")
    return parser


def _add_check_options(check: argparse.ArgumentParser) -> None:
    add = partial(check.add_argument, default=None)
    check.add_argument("file", metavar="FILE", type=Path, help="CSV, TSV, Parquet or xlsx")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--score", metavar="COL", help="a column's name or number, or A-B for a pair of logits")
    add("--label", metavar="COL", help="the column of true labels")
    add("--positive", metavar="VALUE", help="the label of the positive class")
    add("--map", metavar="NAME", help="the map to draw and apply (default: the advised one)")
    add("--figure", metavar="OUT", type=Path, help="save the pictures")
    add("--apply", metavar="OUT", type=Path, help="save the rows with a probability column")
    add("--json", action="store_true", default=False, help="print strict JSON")
    check.set_defaults(run=_check)


def _parser() -> _Parser:
    scene, page = [_scene_options()], _page_options()
    parser = _Parser(
        prog="scoreviz",
        parents=scene,
        description="See what a classifier's score means. With no command, opens the window.",
        epilog="Example: scoreviz --eta 3/4 --loss exponential --link logistic",
    )
    parser.add_argument("--version", action="version", version=f"scoreviz {__version__}")
    parser.set_defaults(run=_open_window)
    commands = parser.add_subparsers(dest="command", title="commands", metavar="[COMMAND]")

    explain = commands.add_parser("explain", parents=scene, help="print the findings")
    explain.add_argument("--json", action="store_true", default=False, help="print strict JSON")
    explain.set_defaults(run=_explain)

    export = commands.add_parser(
        "export", parents=[*scene, page], help="save a figure; needs no display"
    )
    export.add_argument(
        "out", metavar="OUT", type=Path, help="a .png, .svg, .pdf, .csv, .gif or .scoreviz file"
    )
    export.set_defaults(run=_export)

    purpose = "find the link that a real model's scores behave like"
    _add_check_options(commands.add_parser("check", parents=[page], help=purpose))

    names = commands.add_parser("list", help="name the losses, links and plots")
    names.set_defaults(run=lambda _: print(listing()))
    return parser


def _scene(arguments: argparse.Namespace) -> Scene:
    options = {
        key: value for key, value in vars(arguments).items() if key in Options.__annotations__
    }
    if "zoom" in options:
        options["zoom"] = dict(entry.partition("=")[::2] for entry in options["zoom"])
    return scene_from(options)


def _open_window(arguments: argparse.Namespace) -> None:
    from scoreviz.gui.launch import launch

    launch(_scene(arguments), wait=True)


def _explain(arguments: argparse.Namespace) -> None:
    result = explanation_of(analyze(_scene(arguments)))
    print(json.dumps(result.to_dict(), indent=2, allow_nan=False) if arguments.json else result)


def _export(arguments: argparse.Namespace) -> None:
    sheet = sheet_of(_scene(arguments))
    dpi = arguments.dpi or usual_dpi(arguments.out.suffix[1:].lower())
    page = parse_page(arguments.size, dpi, arguments.theme, len(sheet.plots))
    sheet.save(arguments.out, page, Progress(_show_progress))
    print(f"Saved {arguments.out}")


def _check(arguments: argparse.Namespace) -> None:
    from scoreviz.cli.check import run_check

    run_check(arguments, Progress(_show_progress))


def _show_progress(fraction: float) -> None:
    if sys.stderr.isatty():
        print(f"{fraction:4.0%}" if fraction < 1 else "    ", end="\r", file=sys.stderr, flush=True)


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a Windows pipe cannot otherwise carry η
            stream.reconfigure(encoding="utf-8", errors="replace")
    words = list(sys.argv[1:] if argv is None else argv)
    if words and words[0].lower().endswith(SCENE_SUFFIXES) and not words[0].startswith("-"):
        words.insert(0, "--scene")  # as when a file manager opens one with scoreviz
    try:
        arguments = _parser().parse_args(words)
        arguments.run(arguments)
        print(end="", flush=True)
    except InputError as error:
        print(f"scoreviz: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as with `| head`; Python would flush the dead pipe again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return 0
