"""`scoreviz-gui`: the window, for a launcher or a file manager, where there is no console."""

import argparse
import io
import sys
import traceback
from collections.abc import Sequence
from contextlib import redirect_stdout, suppress
from pathlib import Path

from scoreviz import __version__
from scoreviz.app.launch import announce, launch
from scoreviz.core.arguments import Parser
from scoreviz.core.console import print_as_utf8
from scoreviz.core.errors import InputError
from scoreviz.plotting.export.arguments import add_scene_options, scene_options
from scoreviz.scenes.files import SCENE_SUFFIXES
from scoreviz.scenes.keywords import any_scene_from

_PURPOSE = "See what a classifier's score means."
_FAULT, _BAD_INPUT = 1, 2


def main(argv: Sequence[str] | None = None) -> int:
    """Open the window. What the command line would print is shown in a dialog.

    `argv` is as for `scoreviz.app.cli.main`. Returns 0, or 2 for bad input, or 1 for our own fault.
    """
    # With no console there are no streams, which some libraries take for granted.
    sys.stdout, sys.stderr = sys.stdout or io.StringIO(), sys.stderr or io.StringIO()
    print_as_utf8()
    try:
        _open(sys.argv[1:] if argv is None else argv)
    except InputError as error:
        return _refuse(_BAD_INPUT, str(error))
    except Exception:
        apology = "Something went wrong inside scoreviz. The details are what a bug report needs."
        return _refuse(_FAULT, apology, traceback.format_exc())
    return 0


def _parser() -> Parser:
    parser = Parser("scoreviz-gui", "For the commands, see 'scoreviz --help'.")
    parser.add_argument("file", nargs="?", metavar="FILE", help="a scene, lesson or score file")
    parser.add_argument("--version", action="version", version=f"scoreviz {__version__}")
    add_scene_options(parser)
    return parser


def _open(words: Sequence[str]) -> None:
    arguments = argparse.Namespace()
    try:
        with redirect_stdout(io.StringIO()) as printed:
            _parser().read(words, arguments)
    except SystemExit:  # after --help or --version
        announce(f"scoreviz {__version__}", _PURPOSE, printed.getvalue())
        return
    options = scene_options(arguments)
    path = Path(arguments.file) if "file" in arguments else None
    if path and not path.exists():
        raise InputError(f"There is no file {path}. For the commands, see 'scoreviz --help'.")
    if path and path.suffix.lower() in SCENE_SUFFIXES:  # read first, so that options override it
        options["scene"], path = path, None
    launch(any_scene_from(options), wait=True, opening=path)


def _refuse(status: int, message: str, details: str = "") -> int:
    """Printed too, for a desktop's log, and because a missing Qt or display can show nothing."""
    print(f"scoreviz: {message}\n{details}".rstrip(), file=sys.stderr)
    with suppress(InputError):
        announce(f"scoreviz {__version__} could not start", message, details)
    return status
