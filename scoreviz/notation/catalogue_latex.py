"""The catalogue's display text as LaTeX, so that each formula is written once.

A slash between spaces is a built-up fraction, and one without is left in the line. Clauses are
joined by ', where', ', else', ' for' and ', clipped to'.
"""

import re

from scoreviz.notation.line_breaks import broken, with_proviso

_SYMBOLS = str.maketrans(
    {"−": "-", "′": "'", "²": "^{2}", "½": r"\tfrac{1}{2}", "¼": r"\tfrac{1}{4}"}
    | {"φ": r"\varphi ", "Φ": r"\Phi ", "η": r"\eta ", "σ": r"\sigma ", "γ": r"\gamma "}
    | {"ε": r"\varepsilon ", "∞": r"\infty ", "≥": r"\geq", "≤": r"\leq", "≠": r"\neq"}
    | {"α": r"\alpha ", "ℓ": r"\ell", "₊": "_{+}", "₋": "_{-}"}
)
_OPERATORS = ("exp", "log", "max", "min", "tan", "tanh", "arctan")
_INNERMOST = re.compile(r"(√|log|logit)?\(([^()]*)\)")
_HELD = re.compile(r"⟨(\d+)⟩")
_FRACTION = re.compile(r"(\\text\{\w+\}\\ )?(.+) / (.+)")  # after any word such as 'else'
_SUM = re.compile(r"( [-+=<>·] | \\[lg]eq |, )")


def _word(found: re.Match[str]) -> str:
    word = found[0]
    if word in _OPERATORS:
        return rf"\{word}"
    return rf"\mathrm{{{word}}}" if word in ("sign", "logit") else rf"\text{{{word}}}\ "


def expression(text: str) -> str:
    """One formula, without clauses."""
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

    def written(part: str) -> str:
        return "".join(map(term, _SUM.split(part)))

    def hold(found: re.Match[str]) -> str:
        before, inside = found[1] or "", written(found[2])
        tall = r"\dfrac" in inside
        bracketed = rf"\left({inside}\right)" if tall else f"({inside})"
        if before == "√":
            held.append((rf"\sqrt{{{inside}}}",) * 2)
        elif before == "log" and tall and not _SUM.search(found[2]):
            held.append((f"log{inside}",) * 2)
        else:
            held.append((before + bracketed, before + bracketed if before else inside))
        return f"⟨{len(held) - 1}⟩"

    text = re.sub(r"([₊₋])′", r"′\1", text)  # a prime goes above the subscript
    text = re.sub(r"(?<![a-z])[a-z]{3,}", _word, text).translate(_SYMBOLS)
    text = re.sub(r"(?<=\d)e\+?(-?)0*(\d+)", r"\\cdot 10^{\1\2}", text)
    text, count = re.sub(r"(\d+)/(\d+)", r"\\tfrac{\1}{\2}", text), 1
    while count:
        text, count = _INNERMOST.subn(hold, text)
    latex = re.sub(" +", " ", written(text).replace("·", r"\,")).removesuffix("\\ ").strip()
    return re.sub(r"-(?! )", "{-}", latex)  # braces keep a sign from being spaced as a subtraction


def lines_of(text: str) -> tuple[str, ...]:
    """A formula with its clauses, as short lines."""
    lines: list[str] = []
    for clause in re.split(r", where |, (?=else |clipped to )", text):
        if clause.startswith("clipped to "):
            lines.append(r"\text{clipped to}\ " + clause.removeprefix("clipped to "))
            continue
        value, _, condition = clause.partition(" for ")
        latex = expression(value)
        lines += with_proviso(latex, "for", expression(condition)) if condition else broken(latex)
    return tuple(lines)
