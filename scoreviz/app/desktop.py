"""`scoreviz-gui`: the window, for a launcher or a file manager, where there is no console."""

import io
import sys
import traceback
from collections.abc import Sequence
from contextlib import redirect_stdout, suppress
from pathlib import Path

from scoreviz import __version__
from scoreviz.app.launch import announce, launch
from scoreviz.app.workspaces import SCENE_OPTIONS
from scoreviz.core.arguments import Parser, add_options, given_options
from scoreviz.core.console import prepare_streams
from scoreviz.core.errors import InputError
from scoreviz.scenes.files import SCENE_SUFFIXES

_PURPOSE = "See what a classifier's score means."
_FAULT, _BAD_INPUT = 1, 2


def main(argv: Sequence[str] | None = None) -> int:
    """Open the window. What the command line would print is shown in a dialog.

    `argv` is as for `scoreviz.app.cli.main`. Returns 0, or 2 for bad input, or 1 for our own fault.
    """
    prepare_streams()
    try:
        _open(sys.argv[1:] if argv is None else argv)
    except InputError as error:
        return _refuse(_BAD_INPUT, str(error))
    except Exception:
        apology = "Something went wrong inside scoreviz. The details are what a bug report needs."
        return _refuse(_FAULT, apology, traceback.format_exc())
    return 0


def _open(words: Sequence[str]) -> None:
    parser = Parser("scoreviz-gui", "For the commands, see 'scoreviz --help'.")
    parser.add_argument("file", nargs="?", metavar="FILE", help="a scene, lesson or score file")
    parser.add_argument("--version", action="version", version=f"scoreviz {__version__}")
    add_options(parser, "the scene", SCENE_OPTIONS)
    try:
        with redirect_stdout(io.StringIO()) as printed:
            arguments = parser.read(words)
    except SystemExit:  # after --help or --version
        announce(f"scoreviz {__version__}", _PURPOSE, printed.getvalue())
        return
    options = given_options(arguments, SCENE_OPTIONS)
    path = Path(arguments.file) if "file" in arguments else None
    if path and not path.exists():
        raise InputError(f"There is no file {path}. For the commands, see 'scoreviz --help'.")
    if path and path.suffix.lower() in SCENE_SUFFIXES:  # read first, so that options override it
        options["scene"], path = path, None
    launch(options, wait=True, opening=path)


def _refuse(status: int, message: str, details: str = "") -> int:
    """Show an error, and print it too, since without Qt or a display nothing can be shown."""
    print(f"scoreviz: {message}\n{details}".rstrip(), file=sys.stderr)
    with suppress(InputError):
        announce(f"scoreviz {__version__} could not start", message, details)
    return status
