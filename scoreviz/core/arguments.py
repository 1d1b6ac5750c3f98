"""Parses command lines, with flags made from declared options, and quotes them for a shell."""

import re
import shlex
import sys
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from scoreviz.core.errors import InputError
from scoreviz.core.options import Option

# Every option but -h has two dashes, so any other word with one dash is a value. argparse would
# take it for an option, so it is parsed behind a character that no real argument can hold.
_VALUE_WITH_MINUS = re.compile(r"-[^-h]")
_SHIELD = "\0"
# PowerShell passes on what follows this word without expanding it. cmd takes it for an ordinary
# argument, so our parser skips it. One line then works in both.
STOP_PARSING = "--%"
_PLAIN_WORD = re.compile(r"[\w./:=+-]+", re.ASCII)
_CHANGED_BY_POWERSHELL = re.compile(r'[$`"“”„%]|\\\Z|\A\Z')


def shell_text(words: Sequence[str], windows: bool = sys.platform == "win32") -> str:
    """Join arguments of scoreviz for a POSIX shell or, on Windows, for cmd and PowerShell."""
    if not windows:
        return shlex.join(words)
    guard = [STOP_PARSING] if any(map(_CHANGED_BY_POWERSHELL.search, words)) else []
    return " ".join([*guard, *map(_windows_word, words)])


def _windows_word(word: str) -> str:
    if _PLAIN_WORD.fullmatch(word):
        return word
    # Quotes do not stop %NAME% from expanding, but no variable has the quotes of %"NAME"%.
    return "%".join(part and _in_quotes(part) for part in word.split("%")) or '""'


def _in_quotes(text: str) -> str:
    """Quote for the Windows C runtime. A quote is doubled, since cmd does not know \\"."""
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", text).replace('"', '""') + '"'


class Parser(ArgumentParser):
    """An argument parser with one-line errors, for which -1/2 and -log(t) are values.

    An option that is not given, and has no default of its own, is absent from the result.
    """

    def __init__(self, prog: str, description: str, **settings: Any) -> None:
        super().__init__(
            prog=prog,
            description=description,
            allow_abbrev=False,  # an abbreviation could stop working when an option is added
            argument_default=SUPPRESS,
            **settings,
        )
        self.register("type", None, lambda word: word.removeprefix(_SHIELD))
        self.register("type", Path, lambda word: Path(word.removeprefix(_SHIELD)))

    def read(self, words: Sequence[str], earlier: Namespace | None = None) -> Namespace:
        """Return what `words` say, added to any `earlier` arguments, or raise InputError."""
        words = [word for word in words if word != STOP_PARSING]
        shielded = [_SHIELD + word if _VALUE_WITH_MINUS.match(word) else word for word in words]
        return self.parse_args(shielded, earlier)

    def print_help(self, file: Any = None) -> None:
        print(self.format_help(), end="", file=file)  # argparse would hide a failed write

    def error(self, message: str) -> NoReturn:
        message = message.replace(_SHIELD, "")
        raise InputError(f"{message[0].upper()}{message[1:]}. See '{self.prog} --help'.")


def add_options(parser: ArgumentParser, title: str, options: Iterable[Option]) -> None:
    """Add the options' flags to the parser, as one group of its help."""
    group = parser.add_argument_group(title)
    for option in (each for each in options if each.flag_name):
        text = option.help
        settings: dict[str, Any] = {"metavar": option.metavar}
        flag = f"--{option.flag_name}"
        if option.reversible:
            flag, settings = flag.replace("--no-", "--"), {"action": BooleanOptionalAction}
        elif option.sets is not None:
            text += f" This flag says {'yes' if option.sets else 'no'}."
            settings = {"action": "store_const", "const": option.sets}
        elif option.repeated:
            text += " Repeat the flag for more."
            settings["action"] = "append"
        elif not option.is_optional:
            text += f" The default is {option.write(option.default)}."
        group.add_argument(flag, dest=option.name, help=text.replace("%", "%%"), **settings)


def given_options(arguments: Namespace, options: Iterable[Option]) -> dict[str, Any]:
    """Return, as keywords, those of the options whose flags were given."""
    return {each.name: getattr(arguments, each.name) for each in options if each.name in arguments}


def add_json_option(parser: ArgumentParser) -> None:
    """Add the flag --json."""
    parser.add_argument("--json", action="store_true", default=False, help="print strict JSON")
