"""Finds the mathematics in a line of plain text, so that it can be set as mathematics.

Nothing in the text is markup: a dollar sign or a backslash is only ever itself.
"""

import re
from typing import Literal, NamedTuple

_RAISED, _LEVEL = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "0123456789+−"
_LOWERED = str.maketrans(_RAISED, _LEVEL)
_POWER = rf"(?P<power>[{_RAISED}]+)"
_GREEK = r"(?<![α-ωά-ώΑ-Ω])[α-ω](?![α-ωά-ώ])"
_BEST_SCORE = r"(?<![\w*])t(?=\*(?![\w(*]))"
_STAR = r"(?<=\bt)(?P<star>\*)(?![\w(*])"
_LETTER = r"(?:[Keqtwxy]|[CH](?=[(″]))"  # C and H alone are classes
_LATIN = rf"(?<![^\W\dα-ω]|['’.\\]){_LETTER}(?![^\W\dα-ω⁰¹²³⁴-⁹]|['’]|\.\w|\d)"
_SCIENTIFIC = re.compile(r"(?<![\w.])(\d+(?:\.\d+)?)e([−-]?)\+?0*(\d+)(?![\w.])")
_PATTERNS = {
    "none": re.compile(_POWER),
    "prose": re.compile(rf"(?P<variable>{_GREEK}|{_BEST_SCORE})|{_STAR}|{_POWER}"),
    "label": re.compile(rf"(?P<variable>{_GREEK}|{_LATIN})|{_STAR}|{_POWER}"),
}

# How much is taken for mathematics. In "prose", which a user may have written, a Latin letter
# could be anything, so only Greek letters and t* are. In our own "label", t and q are too.
Notation = Literal["none", "prose", "label"]


class Run(NamedTuple):
    text: str
    kind: Literal["text", "variable", "raised"] = "text"


def runs_of(line: str, notation: Notation) -> list[Run]:
    if notation == "label":
        line = _SCIENTIFIC.sub(_power_of_ten, line)
    runs, start = [], 0
    for match in _PATTERNS[notation].finditer(line):
        runs.append(Run(line[start : match.start()]))
        if match.lastgroup == "variable":
            runs.append(Run(match[0], "variable"))
        else:
            runs.append(Run(match[0].translate(_LOWERED).replace("*", "∗"), "raised"))
        start = match.end()
    return [run for run in (*runs, Run(line[start:])) if run.text]


def _power_of_ten(number: re.Match[str]) -> str:
    figures, sign, power = number.groups()
    raised = ("⁻" if sign else "") + power.translate(str.maketrans(_LEVEL, _RAISED))
    return f"10{raised}" if figures == "1" else f"{figures}×10{raised}"
