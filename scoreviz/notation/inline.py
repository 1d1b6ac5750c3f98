"""Typesets a typed formula within a line of text, such as a label or a caption.

The line stays a string, in which two invisible characters enclose the formula's plain text. What
they enclose is parsed and set from its tree, so no text is ever markup. Lengths are in ems.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from scoreviz.core.errors import InputError
from scoreviz.model.formula.reading.grammar import parse_text
from scoreviz.model.formula.reading.tree import Node, plain_text
from scoreviz.model.formula.reading.vocabulary import GREEK

_START, _END = "\u2063", "\u2064"
FORMULA = f"{_START}[^{_START}{_END}]*{_END}"  # a regular expression
LONGEST_WHOLE = 36  # characters: a longer formula is set in parts, between which a line can break
_SUM, _PRODUCT, _POWER, _ATOM = range(4)  # how tightly a piece binds, loosest first
_SIGNS = {"-": "−", "<=": "≤", ">=": "≥", "==": "=", "!=": "≠", "atan": "arctan", "sqrt": "√"}
_SCRIPT_SIZE, _SMALLEST_SIZE = 0.72, 0.55
_RISES = {"raised": 0.38, "lowered": -0.2}
_FRACTION_SIZE, _NUMERATOR, _BAR, _DENOMINATOR, _BESIDE_BAR = 0.8, 0.53, 0.28, -0.42, 0.1
BAR_THICKNESS = 0.055


class TextRun(NamedTuple):
    """A stretch of a line that is set in one way. It holds either text or further runs."""

    text: str = ""
    kind: Literal["text", "variable", "raised", "lowered", "fraction", "formula", "around"] = "text"
    parts: tuple["TextRun", ...] = ()
    below: tuple["TextRun", ...] = ()  # a fraction's denominator


Runs = tuple[TextRun, ...]
# A formula is set in a line of text, in a script or fraction of that, or on a line of its own. Only
# there is every fraction built up, and does a sign such as √ stretch "around" its parts.
_Place = Literal["line", "small", "display"]
_SIGMOID, _LOG2 = (TextRun("σ", "variable"),), (TextRun("log"), TextRun("2", "lowered"))


@lru_cache(maxsize=256)
def marked(formula: str) -> str:
    """Mark a formula to be typeset. It may end with values, as in ', where a = 2'."""
    body, where, values = formula.partition(", where ")
    if not (tree := _tree_of(body)):
        return formula
    values = re.sub(r"\w+(?= = )", rf"{_START}\g<0>{_END}", values)
    if len(rest := plain_text(tree)) <= LONGEST_WHOLE:
        return _START + body + _END + where + values
    line = ""
    for part in _short_parts(tree):
        if found := re.search(rf"(?<![\w.]){re.escape(part)}(?![\w.])", rest):
            line, rest = f"{line}{rest[: found.start()]}{_START}{part}{_END}", rest[found.end() :]
    return line + rest + where + values


def of_score(letter: str) -> str:
    """Return the start of a function's definition, as in 'q(t) = ', with its letters marked."""
    return f"{marked(letter)}({marked('t')}) = "


def unmarked(line: str) -> str:
    """Return a line with its formulas as plain text."""
    return line.replace(_START, "").replace(_END, "")


def _tree_of(formula: str) -> Node | None:
    try:
        return parse_text(formula).tree
    except InputError:
        return None


def _short_parts(node: Node) -> Iterator[str]:
    if len(text := plain_text(node)) <= LONGEST_WHOLE or node.op == "all":
        yield text
    else:
        for argument in node.args:
            yield from _short_parts(argument)


@lru_cache(maxsize=1024)
def split_formulas(line: str) -> Runs:
    """Split a line into its text and its marked formulas."""
    runs = []
    for index, part in enumerate(re.split(f"({FORMULA})", line)):
        tree = _tree_of(unmarked(part)) if index % 2 else None
        runs.append(TextRun("", "formula", tree_runs(tree)) if tree else TextRun(unmarked(part)))
    return tuple(run for run in runs if run.text or run.parts)


def _joined(*pieces: str | Runs) -> Runs:
    return tuple(run for p in pieces for run in ((TextRun(p),) if isinstance(p, str) else p))


def tree_runs(node: Node, place: _Place = "line", needed: int = _SUM) -> Runs:
    """Return the runs of a formula, in brackets if it binds less tightly than is `needed`."""
    runs, binding = _runs_and_binding(node, place)
    return runs if binding >= needed else _joined("(", runs, ")")


def _leaf(node: Node) -> tuple[Runs, int]:
    """Set a number, or a name with any subscript."""
    text = plain_text(node)
    if node.op == "number":
        digits, _, power = text.replace("-", "−").partition("e")
        scale = _joined("·10", (TextRun(power, "raised"),)) if power else ()
        return _joined(digits, scale), _PRODUCT if power or "/" in text else _ATOM
    stem, _, index = re.sub(r"_?(\d)$", r"_\1", "π" if text == "pi" else text).partition("_")
    stem = GREEK.get(stem, stem)
    letter = TextRun(stem, "variable" if len(stem) == 1 else "text")
    return (letter, TextRun(index, "lowered")) if index else (letter,), _ATOM


def _runs_and_binding(node: Node, place: _Place) -> tuple[Runs, int]:
    """Return a node's runs, and how tightly they bind."""
    op, args, small, display = node.op, node.args, place == "small", place == "display"
    space = "" if small else " "

    def part(index: int, needed: int = _SUM) -> Runs:
        return tree_runs(args[index], place, needed)

    def smaller(index: int) -> Runs:
        return tree_runs(args[index], place if display else "small")

    if not args:
        return _leaf(node)
    if op == "all":
        tests = (_joined(f" {_SIGNS.get(t.op, t.op)} ", tree_runs(t.args[1], place)) for t in args)
        return _joined(tree_runs(args[0].args[0], place), *tests), _SUM
    if op == "if":
        return _joined("(", part(1), " if ", part(0), ", else ", part(2), ")"), _ATOM
    if op == "neg":
        return _joined("−", part(0, _PRODUCT)), _SUM
    if op in ("+", "-"):
        return _joined(part(0), space + _SIGNS.get(op, op) + space, part(1, _PRODUCT)), _SUM
    if op == "/" and (display or not (small or node.holds("^", "exp", "log2", "if"))):
        return (TextRun("", "fraction", smaller(0), smaller(1)),), _POWER
    if op in ("*", "/"):
        signed = plain_text(args[0]).startswith("−") and args[0].op not in ("+", "-")
        left, right = part(0, _SUM if signed else _PRODUCT), part(1, _POWER)
        start, slashed = right[0].text[:1], any("/" in run.text for run in left)
        is_word = start.isalpha() and "text" in (right[0].kind, left[-1].kind) and not small
        joint = " " * (is_word and not (left[-1].text[-1:].isdigit() and right[0].kind != "text"))
        joint = "/" if op == "/" else "·" if slashed or start.isdigit() or not start else joint
        return _joined(left, joint, right), _SUM if signed else _PRODUCT
    if op in ("^", "exp"):
        base = part(0, _ATOM) if op == "^" else (TextRun("e", "variable"),)
        return (*base, TextRun("", "raised", smaller(-1))), _POWER
    if op in ("sqrt", "abs") and display:
        sign, binding = ("√", _POWER) if op == "sqrt" else ("|", _ATOM)
        return (TextRun(sign, "around", part(0)),), binding
    if op == "abs":
        return _joined("|", part(0), "|"), _ATOM
    name = {"sigmoid": _SIGMOID, "log2": _LOG2}.get(op, _SIGNS.get(op, op))
    others = (_joined(", ", part(index)) for index in range(1, len(args)))
    return _joined(name, "(", part(0), *others, ")"), _ATOM


class SetText(NamedTuple):
    """Text in one font, which starts at x on a baseline that is `rise` above the line's."""

    x: float
    rise: float
    size: float
    text: str
    italic: bool


class SetLine:
    """The places of a line's texts and fraction bars. `advance` measures text, italic or not."""

    def __init__(self, runs: Sequence[TextRun], advance: Callable[[str, bool], float]) -> None:
        self.texts: list[SetText] = []
        self.bars: list[tuple[float, float, float]] = []  # each one's start, end and rise
        self._advance = advance
        self.width = self._add(runs, 0, 0, 1)

    def _add(self, runs: Sequence[TextRun], x: float, rise: float, size: float) -> float:
        """Set runs from x on, and return where they end."""
        for text, kind, parts, below in runs:
            if kind == "formula":
                x = self._add(parts, x, rise, size)
            elif kind == "fraction":
                x = self._add_fraction(parts, below, x + _BESIDE_BAR) + _BESIDE_BAR
            elif kind in _RISES:
                smaller = max(size * _SCRIPT_SIZE, _SMALLEST_SIZE)
                x = self._add(parts or _joined(text), x, rise + size * _RISES[kind], smaller)
            elif text:
                self.texts.append(SetText(x, rise, size, text, kind == "variable"))
                x += size * self._advance(text, kind == "variable")
        return x

    def _add_fraction(self, above: Runs, below: Runs, x: float) -> float:
        widths = [_FRACTION_SIZE * SetLine(runs, self._advance).width for runs in (above, below)]
        self._add(above, x + (max(widths) - widths[0]) / 2, _NUMERATOR, _FRACTION_SIZE)
        self._add(below, x + (max(widths) - widths[1]) / 2, _DENOMINATOR, _FRACTION_SIZE)
        self.bars.append((x, x + max(widths), _BAR))
        return x + max(widths)
