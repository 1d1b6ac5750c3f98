"""The command line. Its commands are those of the workspaces, `export` and `list`."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from scoreviz import __version__
from scoreviz.app.commands import export, listing
from scoreviz.app.workspaces import SCENE_OPTIONS, WORKSPACES
from scoreviz.core.arguments import Parser, add_options, given_options
from scoreviz.core.console import prepare_streams
from scoreviz.core.errors import InputError, look_up
from scoreviz.core.files import tidy_when_stopped
from scoreviz.scenes.files import SCENE_SUFFIXES

# Each is a module with PURPOSE, `add_arguments`, and `run`, which may return an exit status.
# All are imported at start-up, so slow imports belong inside `run`.
COMMANDS = {
    name: entry.module(module) for entry in WORKSPACES for name, module in entry.commands.items()
} | {"export": export, "list": listing}

_BAD_INPUT = 2
_INTERRUPTED = 130  # as a shell reports SIGINT
_PIPE_CLOSED = 141  # as a shell reports SIGPIPE


def _main_parser() -> Parser:
    """Return the parser of the options before the command. It leaves the rest in `rest`."""
    parser = Parser(
        "scoreviz",
        "See what a classifier's score means. With no command, opens the window.",
        usage="%(prog)s [options] [COMMAND] ...\n       %(prog)s SCENE.scoreviz | LESSON.toml",
        epilog="Example: scoreviz --eta 3/4 --loss exponential --link logistic",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"scoreviz {__version__}")
    add_options(parser, "the scene", SCENE_OPTIONS)
    purposes = "\n".join(f"{name:<22}{command.PURPOSE}" for name, command in COMMANDS.items())
    commands = parser.add_argument_group("commands", purposes)
    commands.add_argument("rest", nargs=argparse.REMAINDER, default=[], help=argparse.SUPPRESS)
    return parser


def _checked_lesson(words: Sequence[str], has_options: bool) -> Path:
    """Return the lesson file that `words` name, once it is known to open."""
    from scoreviz.lessons.reader import open_lesson

    if has_options or len(words) > 1:
        raise InputError("A lesson sets its own scenes, so give its file and nothing else.")
    open_lesson(path := Path(words[0]), WORKSPACES)
    return path


def _run(words: Sequence[str]) -> int:
    arguments = _main_parser().read(words)
    if not arguments.rest or arguments.rest[0].lower().endswith(".toml"):
        from scoreviz.app.launch import launch

        options = given_options(arguments, SCENE_OPTIONS)
        lesson = _checked_lesson(arguments.rest, bool(options)) if arguments.rest else None
        launch(options, wait=True, opening=lesson)
        return 0
    name, *rest = arguments.rest
    command = look_up("command", name, COMMANDS)
    parser = Parser(f"scoreviz {name}", command.PURPOSE)
    command.add_arguments(parser)
    return command.run(parser.read(rest, arguments)) or 0


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line.

    Parameters
    ----------
    argv : sequence of str, optional
        The words after the program's name. By default, those of this process.

    Returns
    -------
    int
        The exit status: 0 for a result, 1 if `check --fail-if-miscalibrated` fails, and 2 for bad
        input or a failed write, after one line on standard error.
    """
    prepare_streams()
    words = list(sys.argv[1:] if argv is None else argv)
    if words and words[0].lower().endswith(SCENE_SUFFIXES) and not words[0].startswith("-"):
        words.insert(0, "--scene")  # as when a file manager opens one with scoreviz
    try:
        try:
            with tidy_when_stopped():
                return _run(words)
        finally:  # also after --help
            print(end="", flush=True)  # so that a closed pipe or a full disk is met here
    except InputError as error:
        return _refuse(str(error))
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:  # as with `| head`, where nothing is wrong
        _abandon(sys.stdout)
        return _PIPE_CLOSED
    except OSError as error:
        if error.filename is not None:
            return _refuse(f"{error.filename}: {error.strerror}.")
        _abandon(sys.stdout)  # files are read and written under their names, so it is this
        return _refuse(f"Cannot write to standard output: {error.strerror or error}.")


def _refuse(message: str) -> int:
    try:
        print("scoreviz:", *message.splitlines(), file=sys.stderr, flush=True)
    except OSError:
        _abandon(sys.stderr)
    return _BAD_INPUT


def _abandon(stream: TextIO) -> None:
    """Point a dead stream at the null device, or Python would fail on it again at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
