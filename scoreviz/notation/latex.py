"""Writes formulas as LaTeX: a typed one from its runs, and a built-in one from its display text.

A long formula is broken into lines that fit a narrow column.

Converting the catalogue's text means that each formula is written only once. In that text, a slash
between spaces is a built-up fraction, and one without spaces stays in the line. Clauses are joined
by ', where', ', else', ' for' and ', clipped to'.
"""

import re
from collections.abc import Iterator

from scoreviz.model.formula.reading.tree import Node
from scoreviz.model.formula.reading.vocabulary import GREEK
from scoreviz.notation.inline import Runs, TextRun, tree_runs

_NAMES = (
    "varepsilon eta pi Xi Pi Sigma Phi Psi pm times div cdot leftarrow uparrow rightarrow "
    "downarrow leftrightarrow partial in surd infty cup approx neq leq geq ast ell nabla sum"
)
COMMANDS = {letter: name for name, letter in GREEK.items()}  # LaTeX's name for each symbol
COMMANDS |= zip("εηπΞΠΣΦΨ±×÷⋅←↑→↓↔∂∈√∞∪≈≠≤≥∗ℓ∇∑", _NAMES.split(), strict=True)
_SIGNS = {"(": r"\left(", ")": r"\right)", "−": "{-}", " ": r"\,", ", ": r",\ ", "·": r"\cdot "}
_SIGNS |= {"·10": r"\cdot 10", " if ": r"\ \mathrm{if}\ ", ", else ": r",\ \mathrm{else}\ "}
_SIGNS |= {letter: rf"{{\{name}}}" for name, letter in (GREEK | {"pi": "π"}).items()}
_AROUND = {"√": r"\sqrt{%s}", "|": r"\left|%s\right|"}
_DEEPEST = 14  # beyond this, typesetting is slow and the result too small to read
_WIDEST = 26  # characters: about 13 em
_SCRIPT_SIZE = 0.7
_INDENT = r"\quad "
_PIECE = re.compile(r"\\left.|\\right.|\\[a-zA-Z]+|\\.| [-+=] |,\\ |.")
_INNERMOST_GROUP = re.compile(
    r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}|(?<!frac)(?<!\})(\^?)\{([^{}]*)\}(?!\{)"
)
_SILENT = re.compile(r"\\(?:left|right|mathrm|text|[,!])")
_ONE_SYMBOL = re.compile(rf"\\(?:{'|'.join(COMMANDS.values())}|epsilon|sqrt)(?![a-z])")


def latex_lines(tree: Node, name: str) -> list[str]:
    """Write a tree as short lines, one or more a branch. A tree that is too deep gives none."""
    if _depth(tree) > _DEEPEST:
        return []
    lines, start = [], f"{name}(t) = "
    while tree.op == "if":
        condition, value, tree = tree.args
        lines += _with_proviso(start + tree_latex(value), "if", tree_latex(condition))
        start = r"\mathrm{else}\ \ "
    return lines + _broken(start + tree_latex(tree))


def tree_latex(tree: Node) -> str:
    """Write a tree as one line."""
    return _written(tree_runs(tree, "display"))


def _depth(node: Node) -> int:
    return 1 + max(map(_depth, node.args), default=0)


def _written(runs: Runs) -> str:
    return "".join(map(_run_latex, runs))


def _run_latex(run: TextRun) -> str:
    text, kind, parts, below = run
    if kind == "fraction":
        return rf"\dfrac{{{_written(parts)}}}{{{_written(below)}}}"
    if kind == "around":
        return _AROUND[text] % _written(parts)
    if kind in ("raised", "lowered"):
        script = _written(parts or (TextRun(text),)).replace(r"\dfrac", r"\frac")
        return f"{'^' if kind == 'raised' else '_'}{{{script}}}"
    if text in _SIGNS:
        return _SIGNS[text]
    latex = text.replace("_", r"\_").translate(_SYMBOLS)
    return rf"\mathrm{{{latex}}}" if kind == "text" and text[:1].isalpha() else latex


_SYMBOLS = str.maketrans(  # φ is not \varphi, since the text font draws it as \phi
    {"−": "-", "′": "'", "²": "^{2}", "½": r"\tfrac{1}{2}", "¼": r"\tfrac{1}{4}"}
    | {"≥": r"\geq", "≤": r"\leq", "≠": r"\neq", "∫": r"\int", "ℓ": r"\ell"}
    | {"₊": "_{+}", "₋": "_{-}"}
    | {letter: rf"\{COMMANDS[letter]} " for letter in "αβγεησφΦ∞"}
)
_OPERATORS = ("exp", "log", "max", "min", "tan", "tanh", "arctan")
_INNERMOST = re.compile(r"(√|log|logit)?\(([^()]*)\)")
_HELD = re.compile(r"⟨(\d+)⟩")
_FRACTION = re.compile(r"(\\text\{\w+\}\\ )?(.+) / (.+)")  # after any word such as 'else'
_TERM_SEPARATOR = re.compile(r"( [-+=<>·] | \\[lg]eq |, )")


def _word(found: re.Match[str]) -> str:
    word = found[0]
    if word in _OPERATORS:
        return rf"\{word}"
    return rf"\mathrm{{{word}}}" if word in ("sign", "logit") else rf"\text{{{word}}}\ "


def expression(text: str) -> str:
    """Convert display text without clauses to LaTeX."""
    held: list[tuple[str, str]] = []  # each bracket's LaTeX: as it stands, and as half a fraction

    def restored(part: str) -> str:
        return _HELD.sub(lambda found: held[int(found[1])][0], part)

    def half(part: str) -> str:
        whole = _HELD.fullmatch(part)
        return held[int(whole[1])][1] if whole else restored(part)

    def term(part: str) -> str:
        if not (fraction := _FRACTION.fullmatch(part)):
            return restored(part)
        word, above, below = fraction.groups(default="")
        return rf"{word}\dfrac{{{half(above.strip())}}}{{{half(below.strip())}}}"

    def converted(part: str) -> str:
        return "".join(map(term, _TERM_SEPARATOR.split(part)))

    def hold(found: re.Match[str]) -> str:
        before, inside = found[1] or "", converted(found[2])
        tall = r"\dfrac" in inside
        bracketed = rf"\left({inside}\right)" if tall else f"({inside})"
        if before == "√":
            held.append((rf"\sqrt{{{inside}}}",) * 2)
        elif before == "log" and tall and not _TERM_SEPARATOR.search(found[2]):
            held.append((f"log{inside}",) * 2)
        else:
            held.append((before + bracketed, before + bracketed if before else inside))
        return f"⟨{len(held) - 1}⟩"

    text = text.replace(" du", "·du")
    text = re.sub(r"([₊₋])′", r"′\1", text)  # a prime goes above the subscript
    text = re.sub(r"(?<![a-z])[a-z]{3,}", _word, text).translate(_SYMBOLS)
    text = re.sub(r"(?<=\d)e\+?(-?)0*(\d+)", r"\\cdot 10^{\1\2}", text)
    text, count = re.sub(r"(\d+)/(\d+)", r"\\tfrac{\1}{\2}", text), 1
    while count:
        text, count = _INNERMOST.subn(hold, text)
    latex = re.sub(" +", " ", converted(text).replace("·", r"\,")).removesuffix("\\ ").strip()
    return re.sub(r"-(?! )", "{-}", latex)  # braces keep a sign from being spaced as a subtraction


def lines_of(text: str) -> tuple[str, ...]:
    """Convert display text with any clauses to short lines of LaTeX."""
    lines: list[str] = []
    for clause in re.split(r", where |, (?=else |clipped to )", text):
        if clause.startswith("clipped to "):
            lines.append(r"\text{clipped to}\ " + clause.removeprefix("clipped to "))
            continue
        value, _, condition = clause.partition(" for ")
        latex = expression(value)
        lines += _with_proviso(latex, "for", expression(condition)) if condition else _broken(latex)
    return tuple(lines)


def _width(latex: str) -> int:
    """Estimate how many characters wide a line of LaTeX is when typeset."""

    def flattened(group: re.Match[str]) -> str:
        above, below, raised, inside = group.groups()
        if inside is None:
            return "x" * max(len(above), len(below))
        return "x" * round(len(inside) * (_SCRIPT_SIZE if raised else 1))

    flat, count = _ONE_SYMBOL.sub("x", _SILENT.sub("", latex.replace("{-}", "-"))), 1
    flat = re.sub(r"\\(?![dt]?frac)", "", flat.replace(r"\quad", "xx"))
    while count:
        flat, count = _INNERMOST_GROUP.subn(flattened, flat)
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


def _broken(latex: str) -> list[str]:
    """Break a line into as few as fit. A part that cannot be broken stays whole, however wide."""
    first, *rest = _parts(latex)
    lines = [first]
    for part in rest:
        if _width(lines[-1] + part) <= _WIDEST:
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


def _with_proviso(latex: str, word: str, condition: str) -> list[str]:
    """Break a line, and add a condition such as 'if t < 0', on the last line if it fits."""
    *lines, last = _broken(latex)
    proviso = rf"\quad\mathrm{{{word}}}\ {condition}"
    fits = _width(last + proviso) <= _WIDEST
    return [*lines, last + proviso] if fits else [*lines, last, proviso]
