"""The command line. A command is one module of this package, and one line in `COMMANDS`."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from typing import Protocol

from scoreviz import __version__
from scoreviz.cli import check, explain, export, listing, window
from scoreviz.cli.parser import Parser
from scoreviz.core.errors import InputError, unknown_name
from scoreviz.export.open_scene import SCENE_SUFFIXES


class Command(Protocol):
    """A command's module. All are imported at start-up, so slow imports belong inside `run`."""

    PURPOSE: str

    def add_arguments(self, parser: argparse.ArgumentParser) -> None: ...

    def run(self, arguments: argparse.Namespace) -> int | None:
        """Do the command. It may return an exit status; None stands for 0."""


COMMANDS: dict[str, Command] = {
    "explain": explain,
    "export": export,
    "check": check,
    "list": listing,
}

_BAD_INPUT = 2
_INTERRUPTED = 130  # as a shell reports SIGINT
_PIPE_CLOSED = 141  # as a shell reports SIGPIPE


def _main_parser() -> Parser:
    """Reads the options before the command, and leaves the words from there on in `rest`."""
    parser = Parser(
        "scoreviz",
        window.PURPOSE,
        usage="%(prog)s [options] [COMMAND] ...",
        epilog="Example: scoreviz --eta 3/4 --loss exponential --link logistic",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"scoreviz {__version__}")
    window.add_arguments(parser)
    purposes = "\n".join(f"{name:<22}{command.PURPOSE}" for name, command in COMMANDS.items())
    commands = parser.add_argument_group("commands", purposes)
    commands.add_argument("rest", nargs=argparse.REMAINDER, default=[], help=argparse.SUPPRESS)
    return parser


def _run(words: Sequence[str]) -> int:
    arguments = argparse.Namespace()
    _main_parser().read(words, arguments)
    if not arguments.rest:
        window.run(arguments)
        return 0
    name, *rest = arguments.rest
    if name not in COMMANDS:
        raise unknown_name("command", name, COMMANDS)
    command = COMMANDS[name]
    parser = Parser(f"scoreviz {name}", command.PURPOSE)
    command.add_arguments(parser)
    parser.read(rest, arguments)
    return command.run(arguments) or 0


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line.

    Parameters
    ----------
    argv : sequence of str, optional
        The words after the program's name. By default, those of this process.

    Returns
    -------
    int
        The exit status: 0 for any result, and 2 for bad input, after one line on standard error.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a Windows pipe cannot otherwise carry η
            stream.reconfigure(encoding="utf-8", errors="replace")
    words = list(sys.argv[1:] if argv is None else argv)
    if words and words[0].lower().endswith(SCENE_SUFFIXES) and not words[0].startswith("-"):
        words.insert(0, "--scene")  # as when a file manager opens one with scoreviz
    try:
        status = _run(words)
        print(end="", flush=True)  # so that a closed pipe is met here
    except InputError as error:
        print(f"scoreviz: {error}", file=sys.stderr)
        return _BAD_INPUT
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:  # as with `| head`; Python would flush the dead pipe again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    return status
