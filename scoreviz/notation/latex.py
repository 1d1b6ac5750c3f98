"""Writes formulas as LaTeX: a typed one from its tree, and a built-in one from its display text.

Converting the catalogue's text means that each formula is written only once. In that text, a slash
between spaces is a built-up fraction, and one without spaces stays in the line. Clauses are joined
by ', where', ', else', ' for' and ', clipped to'.
"""

import re

from scoreviz.core.numbers import short_text
from scoreviz.model.formula.reading.tree import Node
from scoreviz.model.formula.reading.vocabulary import GREEK
from scoreviz.notation.line_breaks import broken, with_proviso

# How tightly a piece binds, loosest first. One that is looser than its place needs gets brackets.
_LOOSEST, _SUM, _PRODUCT, _POWER, _ATOM = range(5)
_LETTERS = {"t": "t", "e": "e", "pi": r"\pi"}
_NAMES = {"log2": r"\log_2", "atan": r"\arctan", "sigmoid": r"\sigma"}
_RELATIONS = {"<=": r"\leq", ">=": r"\geq", "==": "=", "!=": r"\neq"}
_DEEPEST = 14  # beyond this, typesetting is slow and the result too small to read


def latex_lines(tree: Node, name: str) -> list[str]:
    """Write a tree as short lines, one or more a branch. A tree that is too deep gives none."""
    if _depth(tree) > _DEEPEST:
        return []
    lines, start = [], f"{name}(t) = "
    while tree.op == "if":
        condition, value, tree = tree.args
        lines += with_proviso(start + _within(value, _SUM), "if", _condition(condition))
        start = r"\mathrm{else}\ \ "
    return lines + broken(start + _within(tree, _SUM))


def latex_name(name: str) -> str:
    """Write a parameter's name: a letter, a Greek name or a word, with any subscript."""
    stem, _, index = re.sub(r"_?(\d)$", r"_\1", name).strip("_").partition("_")
    index = index.replace("_", r"\_")
    letter = rf"{{\{stem}}}" if stem in GREEK else stem if len(stem) == 1 else rf"\mathrm{{{stem}}}"
    return rf"{letter}_{{\mathrm{{{index}}}}}" if index else letter


def _depth(node: Node) -> int:
    return 1 + max(map(_depth, node.args), default=0)


def _condition(node: Node) -> str:
    steps = (f" {_RELATIONS.get(t.op, t.op)} {_within(t.args[1], _SUM)}" for t in node.args)
    return _within(node.args[0].args[0], _SUM) + "".join(steps)


def _within(node: Node, needed: int) -> str:
    text, binding = _latex_and_binding(node)
    return text if binding >= needed else rf"\left({text}\right)"


def _latex_and_binding(node: Node) -> tuple[str, int]:
    """Return a node's LaTeX, and how tightly it binds."""
    op, args = node.op, node.args
    if op in _LETTERS:
        return _LETTERS[op], _ATOM
    if not args and op != "number":
        return latex_name(op), _ATOM
    if op == "number":
        digits, _, power = short_text(node.number).partition("e")
        return (rf"{digits}\cdot 10^{{{power}}}", _PRODUCT) if power else (digits, _ATOM)
    if op == "if":
        value, otherwise = (_within(branch, _SUM) for branch in args[1:])
        condition = _condition(args[0])
        return rf"{value}\ \mathrm{{if}}\ {condition}\ \mathrm{{else}}\ {otherwise}", _LOOSEST
    if op == "neg":
        return "{-}" + _within(args[0], _PRODUCT), _SUM
    if op in ("+", "-"):
        return f"{_within(args[0], _SUM)} {op} {_within(args[1], _PRODUCT)}", _SUM
    if op == "*":
        left, binding = _latex_and_binding(args[0])
        if binding < _PRODUCT and args[0].op not in ("neg", "*"):  # a sign needs no brackets
            left, binding = rf"\left({left}\right)", _PRODUCT
        right = _within(args[1], _PRODUCT)
        joint = r"\cdot " if right[0].isdigit() or right.startswith(r"\dfrac") else r"\,"
        return left + joint + right, min(binding, _PRODUCT)
    if op == "^":
        return f"{{{_within(args[0], _ATOM)}}}^{{{_small(args[1])}}}", _POWER
    if op == "exp":
        return f"e^{{{_small(args[0])}}}", _POWER
    inner = [_within(argument, _LOOSEST) for argument in args]
    if op == "/":
        return rf"\dfrac{{{inner[0]}}}{{{inner[1]}}}", _POWER
    if op == "sqrt":
        return rf"\sqrt{{{inner[0]}}}", _POWER
    if op == "abs":
        return rf"\left|{inner[0]}\right|", _ATOM
    name, listed = _NAMES.get(op, rf"\mathrm{{{op}}}"), r",\ ".join(inner)
    return rf"{name}\left({listed}\right)", _ATOM


def _small(node: Node) -> str:
    return _within(node, _LOOSEST).replace(r"\dfrac", r"\frac")


_SYMBOLS = str.maketrans(
    {"−": "-", "′": "'", "²": "^{2}", "½": r"\tfrac{1}{2}", "¼": r"\tfrac{1}{4}"}
    | {"φ": r"\varphi ", "Φ": r"\Phi ", "η": r"\eta ", "σ": r"\sigma ", "γ": r"\gamma "}
    | {"ε": r"\varepsilon ", "∞": r"\infty ", "≥": r"\geq", "≤": r"\leq", "≠": r"\neq"}
    | {"α": r"\alpha ", "β": r"\beta ", "∫": r"\int", "ℓ": r"\ell", "₊": "_{+}", "₋": "_{-}"}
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
        lines += with_proviso(latex, "for", expression(condition)) if condition else broken(latex)
    return tuple(lines)
