"""Quotes words so that the user's shell passes them on unchanged."""

import re
import shlex
import sys
from collections.abc import Sequence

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
