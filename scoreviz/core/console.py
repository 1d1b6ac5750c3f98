"""Text that any console can print."""

import sys
import unicodedata

_PLAIN = {"−": "-", "′": "'", "∞": "inf", "≈": "~", "≤": "<=", "≥": ">=", "≠": "!=", "→": "->"}
_PLAIN |= {"⚠": "!", "✓": "*", "√": "sqrt ", "∈": "in", "ℹ": "i"}


def for_console(text: str) -> str:
    """`text`, with what standard output cannot encode spelled out, as η is as eta."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return "".join(each if each.encode(encoding, "ignore") else _spelled(each) for each in text)


def _spelled(character: str) -> str:
    name = unicodedata.name(character, "")
    if name.startswith("GREEK"):
        letter = name.split()[-1]
        return letter.title() if "CAPITAL" in name else letter.lower()
    plain = _PLAIN.get(character) or unicodedata.normalize("NFKD", character)
    return plain.encode("ascii", "ignore").decode() or "?"
