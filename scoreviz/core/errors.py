"""The one error that bad input raises, and the messages that many modules share."""

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import TypeVar

from scoreviz.core.console import prints_anywhere

_Value = TypeVar("_Value")

MOST_SUGGESTIONS = 4  # of values for one option, in the message of a NeedsChoice


@prints_anywhere
class InputError(ValueError):
    """Bad input: a value, name, formula or file that cannot be used.

    Every public function raises it, and the command line prints it and exits with 2. It is a
    `ValueError`. A poor link or loss is no error: that is reported as a finding.

    Parameters
    ----------
    message : str
        One line that names the cause, fit to show to a user. `str(error)` returns it. Its wording
        may change between releases.
    """


def quoted(value: object) -> str:
    """Quote a user's text for a message, shortened and on one line."""
    text = value if isinstance(value, str) else type(value).__name__
    return repr(text if len(text) <= 40 else text[:39] + "…")


def quoted_list(names: Sequence[str], most: int = 8) -> str:
    """Quote names for a message, as in 'a', 'b' and 'c'. Those past `most` are only counted."""
    shown = [quoted(name) for name in names[:most]]
    if len(names) > most:
        shown[-2:] = [f"{len(names) - most + 2:,} more"]
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))


def unknown_name(kind: str, name: object, known: Iterable[str]) -> InputError:
    """Return the error for a name that is not known, which suggests the nearest one."""
    choices = list(known)
    nearest = []
    if isinstance(name, str) and name:
        typed = name[:40].lower()
        nearest = get_close_matches(typed, choices, n=1)
        nearest = nearest or [choice for choice in choices if choice.startswith(typed)]
    hint = f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from {', '.join(choices)}."
    return InputError(f"Unknown {kind} {quoted(name)}. {hint}")


def look_up(kind: str, name: object, known: Mapping[str, _Value]) -> _Value:
    """Return what has exactly this name, or raise the error of `unknown_name`."""
    if not isinstance(name, str) or name not in known:
        raise unknown_name(kind, name, known)
    return known[name]


def name_among(given: object, kind: str, known: Iterable[str]) -> str:
    """Return a known name that was typed in any case, with spaces or hyphens for underscores."""
    name = re.sub(r"[\s-]+", "_", given.strip().lower()) if isinstance(given, str) else None
    if name is None or name not in known:
        raise unknown_name(kind, given, known)
    return name


class NeedsChoice(InputError):
    """The data are ambiguous, and only the user can say which reading is meant.

    Each keyword is an option that would settle it, with the values to suggest, likeliest first.
    """

    def __init__(self, message: str, **answers: Sequence[str]) -> None:
        super().__init__(message)
        self.answers = answers
