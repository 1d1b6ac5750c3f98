"""Prints results and progress on any console, or on none."""

import io
import json
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

from scoreviz.core.progress import Progress

_Kind = TypeVar("_Kind", bound=type)

_PLAIN = {"−": "-", "′": "'", "∞": "inf", "≈": "~", "≤": "<=", "≥": ">=", "≠": "!=", "→": "->"}
_PLAIN |= {"⚠": "!", "✓": "*", "√": "sqrt ", "∈": "in", "ℹ": "i", "±": "+/-", "×": "x", "·": "*"}
_PLAIN |= {"–": "-", "—": "-", "‘": "'", "’": "'", "“": '"', "”": '"', "⁄": "/", "÷": "/"}
_PLAIN |= {"∪": "U", "∑": "sum", "∂": "d", "←": "<-", "↔": "<->", "•": "*", "\u0302": "_hat"}
_PLAIN |= {"ŷ": "y_hat", "◆": "-"}
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᵅᵝᵞᵟᶿᵀ"
_POWER_OR_CHARACTER = re.compile(f"[{_RAISED}]+|[^\0-\x7f]")


def prepare_streams() -> None:
    """Make standard output and error exist and write UTF-8. Only an entry point may call this.

    Under pythonw there are no streams, and a Windows pipe cannot otherwise carry η.
    """
    sys.stdout, sys.stderr = sys.stdout or io.StringIO(), sys.stderr or io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def for_console(text: str) -> str:
    """Spell out the characters that standard output cannot encode, so that η becomes eta."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"

    def printable(match: re.Match[str]) -> str:
        part = match[0]
        return part if all(each.encode(encoding, "ignore") for each in part) else _spelled(part)

    return _POWER_OR_CHARACTER.sub(printable, text)


def prints_anywhere(kind: _Kind) -> _Kind:
    """Put a class's `str` and `repr` through `for_console`. It goes above `@dataclass`."""

    def spelling(method: Callable[[object], str]) -> Callable[[object], str]:
        return wraps(method)(lambda self: for_console(method(self)))

    for name in ("__str__", "__repr__"):
        setattr(kind, name, spelling(getattr(kind, name)))
    return kind


def _spelled(part: str) -> str:
    """Spell one character, or a whole superscript, in ASCII."""
    plain = "".join(map(_in_ascii, _without_accent(part)))
    if part[0] in _RAISED:
        return f"^{plain}" if len(part) == 1 else f"^({plain})"
    return f"({plain})" if unicodedata.name(part, "").startswith("VULGAR FRACTION") else plain


def _without_accent(part: str) -> str:
    if part in _PLAIN:  # ≠ would come apart into = and an accent
        return part
    parts = unicodedata.normalize("NFKD", part)
    is_letter = parts[0].isalpha()
    return "".join(each for each in parts if not (is_letter and unicodedata.combining(each)))


def _in_ascii(character: str) -> str:
    name = unicodedata.name(character, "")
    if name.startswith("GREEK"):
        letter = name.split()[-1].replace("LAMDA", "LAMBDA")
        return letter.title() if "CAPITAL" in name else letter.lower()
    return character if character.isascii() else _PLAIN.get(character, "?")


def json_text(value: object) -> str:
    """Return a value as strict JSON."""
    return json.dumps(value, indent=2, allow_nan=False)


def print_result(result: Any, as_json: bool, saved: Iterable[Path | None] = ()) -> None:
    """Print a result, and name the files saved. Beside JSON, those go to standard error."""
    print(json_text(result.to_dict()) if as_json else result)
    for path in filter(None, saved):
        print(f"Saved {path}", file=sys.stderr if as_json else sys.stdout)


def terminal_progress() -> Progress:
    """Return a Progress that shows a percentage on standard error, if that is a terminal."""
    return Progress(_show_progress)


def _show_progress(fraction: float) -> None:
    if sys.stderr.isatty():
        print(f"{fraction:4.0%}" if fraction < 1 else "    ", end="\r", file=sys.stderr, flush=True)
