"""Breaks a long line of LaTeX, so that it fits a narrow column."""

import re
from collections.abc import Iterator

from scoreviz.model.formula.reading.vocabulary import GREEK

WIDEST = 26  # characters: about 13 em
_SCRIPT_SIZE = 0.7
_INDENT = r"\quad "
_PIECE = re.compile(r"\\left.|\\right.|\\[a-zA-Z]+|\\.| [-+=] |,\\ |.")
_INNERMOST = re.compile(
    r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}|(?<!frac)(?<!\})(\^?)\{([^{}]*)\}(?!\{)"
)
_SILENT = re.compile(r"\\(?:left|right|mathrm|text|[,!])")
_SYMBOL = re.compile(
    rf"\\(?:{'|'.join(GREEK)}|varphi|Phi|eta|varepsilon|pi|ell|infty|cdot|[lgn]eq|sqrt|ast)"
)


def width(latex: str) -> int:
    """Estimate how many characters wide a line of LaTeX is when typeset."""

    def flattened(group: re.Match[str]) -> str:
        above, below, raised, inside = group.groups()
        if inside is None:
            return "x" * max(len(above), len(below))
        return "x" * round(len(inside) * (_SCRIPT_SIZE if raised else 1))

    flat, count = _SYMBOL.sub("x", _SILENT.sub("", latex.replace("{-}", "-"))), 1
    flat = re.sub(r"\\(?![dt]?frac)", "", flat.replace(r"\quad", "xx"))
    while count:
        flat, count = _INNERMOST.subn(flattened, flat)
    return len(re.sub(r"\\[dt]?frac|[{}^]", "", flat))


def _parts(latex: str) -> Iterator[str]:
    """Cut a line before each + and − and after each =, outside any bracket."""
    part, depth = "", 0
    for piece in _PIECE.findall(latex):
        if piece.startswith((r"\left", "{", "(", "[")):
            depth += 1
        elif piece.startswith((r"\right", "}", ")", "]")):
            depth -= 1
        if depth == 0 and piece in (" + ", " - "):
            yield part
            part = ""
        part += piece
        if depth == 0 and piece == " = ":
            yield part
            part = ""
    yield part


def broken(latex: str) -> list[str]:
    """Break a line into as few as fit. A part that cannot be broken stays whole, however wide."""
    first, *rest = _parts(latex)
    lines = [first]
    for part in rest:
        if width(lines[-1] + part) <= WIDEST:
            lines[-1] += part
        else:
            lines.append(_INDENT + part)
    return [line.rstrip() for line in lines]


def unbroken(lines: list[str]) -> tuple[str, ...]:
    """Join broken lines into whole statements, with a comma after all but the last."""
    whole: list[str] = []
    for line in lines:
        if whole and line.startswith(_INDENT.strip()):
            whole[-1] += " " + line.removeprefix(_INDENT)
        else:
            whole.append(line)
    return (*(line + r",\quad" for line in whole[:-1]), *whole[-1:])


def with_proviso(latex: str, word: str, condition: str) -> list[str]:
    """Break a line, and add a condition such as 'if t < 0', on the last line if it fits."""
    *lines, last = broken(latex)
    proviso = rf"\quad\mathrm{{{word}}}\ {condition}"
    return [*lines, last + proviso] if width(last + proviso) <= WIDEST else [*lines, last, proviso]
