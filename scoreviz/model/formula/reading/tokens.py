"""Cuts a formula into tokens: numbers, names and signs.

A list of rules first rewrites LaTeX, library code and pasted Unicode into one plain spelling. Each
character remembers where it came from, so that an error can point into the text as it was typed.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from typing import NamedTuple

from scoreviz.core.errors import InputError, quoted
from scoreviz.model.formula.reading.vocabulary import (
    ALIASES,
    CALLS,
    GRAMMAR,
    GREEK,
    PREDICTIONS,
    is_parameter,
    usual_role,
)

Span = tuple[int, int]  # of the text as it was typed
Rule = tuple[str, str | Callable[[re.Match[str]], str]]

_CHARACTERS = (
    dict.fromkeys("−–—‐‑", "-")
    | dict.fromkeys("×·⋅∙•∗\u2062", "*")
    | dict.fromkeys("\u200b\u2060\u2061\ufeff", " ")
    | {letter: f" {name} " for name, letter in GREEK.items()}
    | {"÷": "/", "⁄": "/", "∕": "/", "≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!="}
    | {"π": " pi ", "√": " sqrt ", "Φ": " Phi ", "η": " eta ", "ŷ": " y_hat ", "∣": "|"}
    | {"½": "(1/2)", "¼": "(1/4)", "¾": "(3/4)", "⅓": "(1/3)", "⅔": "(2/3)", "≔": "=", "⊤": "T"}
)
_COMMANDS = (
    dict.fromkeys(("cdot", "times", "ast"), "*")
    | dict.fromkeys(("vert", "lvert", "rvert"), "|")
    | {"le": "<=", "leq": "<=", "ge": ">=", "geq": ">=", "ne": "!=", "neq": "!=", "lt": "<"}
    | {"gt": ">", "div": "/", "dfrac": "frac", "tfrac": "frac", "top": "T", "sum": "∑", "ell": "l"}
    | {"varepsilon": "epsilon", "varphi": "phi", "lbrace": "{", "rbrace": "}", "coloneqq": "="}
)
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᵅᵝᵞᵟᶿᵀ"
_LOWERED = "₀₁₂₃₄₅₆₇₈₉₊₋ₑᵢₙₜ"
_LIBRARIES = (
    "np|numpy|torch|F|math|tf|tensorflow|jnp|jax|nn|functional|scipy|sp|special|stats|keras|"
    "backend|ops|K|self|cfg|config|args|hparams"
)
_RESHAPING = "view|view_as|reshape|flatten|ravel|(?:un)?squeeze|contiguous|item|to|type_as|astype"
_FONTS = "operatorname\\*?|math(?:rm|it|bf|sf|cal|bb|ds|op)|text(?:rm|it)?|mbox|boldsymbol|bm"
_NOT_IN_A_WORD = r"(?<![A-Za-z_])"
INDEX = r" *(?:_(?:[in](?![a-z]{2}|[a-eg-su-y_])|\{[in]\})|\^\{\(i\)\}|\[i\])"  # of an example
_CALLED_ON_X = r"(?: *_ *\{? *(?:theta|w) *\}?)? *\( *x *\)"


def _compatible(found: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", found[0])


def _raised(found: re.Match[str]) -> str:
    if set(found[0]) <= set("²³"):  # each is a power of its own in saved scenes
        return "".join(f"^{unicodedata.digit(each)}" for each in found[0])
    plain = _compatible(found).replace("ɑ", "α")
    return "^{" + re.sub(r"(?<=[a-z])(?=\d)", "^", plain) + "}"


def _index(found: re.Match[str]) -> str:
    """Drop the index of y_i or p_n. A parameter keeps it, since w_n and w may be two numbers."""
    name = re.split("[^A-Za-z]", found.string[: found.start()])[-1]
    is_function = re.match(_CALLED_ON_X, found.string[found.end() :]) and name in ("g", "h")
    kept = usual_role(name) == "parameter" and not is_function
    return f"_{'n' if 'n' in found[0] else 'i'} " if kept else " "


_RULES: tuple[Rule, ...] = (
    (r"(?:𝔼|\\mathbb *\{E\})(?:_\{(?:[^{}]|\{[^{}]*\})*\}|_\w)?", " mean "),
    # Unicode
    (r"[^\S ]", " "),
    ("[\U0001d400-\U0001d7ff\uff01-\uff5eℎℓℒℯⅇϵϕϑµ]", _compatible),
    (f"[{_RAISED}]+", _raised),
    (f"[{_LOWERED}]+", lambda found: f"_{{{_compatible(found)}}}"),
    ("([yp])\u0302", r" \1_hat "),
    (r"[^ -~]", lambda found: _CHARACTERS.get(found[0], found[0])),
    # LaTeX
    (r"\\\\", " ↵ "),
    (r"[$`~]|\\[][(),;:! ]|\\(?:begin|end)\{(?:equation|align)\*?\}", " "),
    (r"\\(?:left|right|[bB]igg?[lr]?|q?quad|displaystyle|rm)(?![a-zA-Z])", " "),
    (r"\\begin\{d?cases\}", " cases "),
    (r"\\end\{d?cases\}", " endcases "),
    (r"\\(?:wide)?hat *(?:\{ *([yp])(?:_[in])? *\}|([yp]))", r" \1\2_hat "),
    (rf"\\(?:{_FONTS}) *\{{([\w .,\\]*)\}}", r" \1 "),
    (r"\\sqrt *\[", " root ["),
    (r"(\\[dt]?frac) *(\d) *(\d)", r"\1{\2}{\3}"),
    (r"\\([a-zA-Z]+)", lambda found: f" {_COMMANDS.get(found[1], found[1])} "),
    (r"\\(?=[{}_])", ""),
    # Code
    (rf"{_NOT_IN_A_WORD}(?:(?:{_LIBRARIES})\.)+(?=[A-Za-z])", " "),
    (r"\bnorm\.cdf\b|\bPhi(?= *\()", "ndtr"),
    (r"#.*", ""),
    # A formula is the loss of one example, so shapes, types and reductions change nothing.
    (r"(?:, *|(?<=\())(?:reduction|axis|dim|keepdims?|dtype) *= *(?:[-\w.'\"]+|\([-\d, ]*\))", ""),
    (rf"\.(?:{_RESHAPING})\((?:[^()]|\([^()]*\))*\)|\.(?:mean|sum)\( *-?\d *\)", ""),
    (r"(?<![^;:]) *(\w+) *([-+*/])=([^;]*)", r"\1 = \1 \2 (\3)"),
    # Subscripts, and the usual names that have them
    (f"(?<=[A-Za-z]){INDEX}", _index),
    (r"(log) *_(?:\{(2|10)\}|(2|10))", r"\1\2\3 "),
    (r"(log) *_(?:\{e\}|e(?![a-z]{2}))", r"\1 "),
    (rf"\b({'|'.join(GREEK)}) *_(?:\+|\{{\+\}})", r"\1_pos "),
    (rf"\b({'|'.join(GREEK)}) *_(?:-|\{{-\}})", r"\1_neg "),
    (r"(?<=[A-Za-z]) *_(?:\{ *(\w+) *\}| *([t\d]|pos|neg)\b)", r"_\1\2 "),
    (r"_ *(?:\+|\{ *\+ *\})|\^ *\{ *\+ *\}|\^\+(?= *(?:$|[])}*/^,]))", "₊"),
    (r"(\^ *(?:[\w.]+|\{[^{}]*\})) *₊", r"₊\1"),
    (r"(?:w|theta)(?:_[in])? *\^ *\{? *T *\}? *x(?: *\+ *b(?= *\)))?", " f(x)"),
    (rf"(?<![A-Za-xz_])[fFg]{_CALLED_ON_X}", " f(x)"),
    (rf"(?<![A-Za-xz_])h{_CALLED_ON_X}", " h(x)"),
    (r"^ *(?:P|Pr|p) *\( *[yY] *= *\+?1 *\| *\w+ *\) *=", " "),  # the heading of a link
    (r"\bp *\( *[xt] *\)", "p "),
    (r"(?<![\w.])(?:I *_?|1 *_) *(?=[([{][^,]*[<>=])", " "),
    (r"(?<=\D)[.,] *$", ""),
)


def respelled(typed: str) -> tuple[str, list[Span]]:
    """Return the plain text, and for each of its characters the part of `typed` it came from."""
    text, origins = typed, [(at, at + 1) for at in range(len(typed))]
    for pattern, replacement in _RULES:
        for found in reversed(list(re.finditer(pattern, text))):
            new = found.expand(replacement) if isinstance(replacement, str) else replacement(found)
            start, end = found.span()
            text = text[:start] + new + text[end:]
            origins[start:end] = [(origins[start][0], origins[end - 1][1])] * len(new)
    return text, origins


_TOKEN = re.compile(
    r"(?P<number>(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)|(?P<name>[fh]\(x\)|[a-z_][a-z_0-9]*)"
    r"|\*\*|[<>=!]=|[-+*/^()[\]{},<>|=&↵₊;]|\.(?=[a-z])|(?P<stray>\S)",
    re.ASCII | re.IGNORECASE,
)
_ARGUMENTS = r"\(((?:[^()=]|\([^()]*\))*)\)"
_HEADING = re.compile(
    rf" *(?:lambda ([\w ,]+):|def \w+ *\(([^()]*)\) *(?:->[^:]*)?:|return\b"
    rf"|[A-Za-z]\w*+ *+(?:[_^]? *+(?:\{{[^{{}}]*\}}|(?<=_)[-+])|_ *\w+|₊)? *+"
    rf"(?:{_ARGUMENTS})? *+:?=(?!=))"
)
_TARGET = re.compile(r" *(\w+) *=")
_DEFAULT = re.compile(r"(\w+)[\w :]*= *(\d*\.?\d+\.?(?:e-?\d+)?) *(?:,|$)")  # as in gamma=2
_KNOWN = (*CALLS, *GRAMMAR, "e", "pi", "alpha_t")
_LONGEST_NAME = 40
ASSIGNED = "@"  # goes before a name that an earlier line defined, so that it can be any word
# Letters are split into a product only in these shapes, so that a misspelt function never is.
_GLUED_TO_CALL = re.compile(r"([typ]?)(log|ln|exp)([tzp]?)")
_FIXES = {
    ".": "Write a digit after a decimal point.",
    "!": "Compare with !=.",
    "%": "Write 5% as 0.05.",
    "\\": "Remove it, or finish the command.",
    "∑": "Give the loss of one example, without the sum.",
    "eta": "A loss sees the label and the score, and never η. Use another letter.",
    "number": "Use another name.",
    "all": "Use another name.",
    "root": "Write the root as a power, such as t^(1/3).",
}
_CONTEXT = 14  # characters on each side of a mistake that its message shows


class FormulaError(InputError):
    """A mistake at a known place in a formula."""

    span: Span = (0, 0)
    in_negative = False


def mistake(text: str, span: Span, problem: str, fix: str) -> FormulaError:
    """Make an error that quotes the text around `span`, names the problem and suggests a fix."""
    start, end = max(span[0] - _CONTEXT, 0), span[0] + _CONTEXT
    context = "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
    place = f"character {span[0] + 1}" if text[span[0] :].strip() else "the end"
    shown = quoted(context).replace("\\\\", "\\")
    error = FormulaError(f"{problem} at {place} of {shown}. {fix}")
    error.span = span
    return error


class Token(NamedTuple):
    kind: str  # 'number', 'name', 'sign', or 'target' for the name that a line defines
    text: str
    span: Span


def tokens_of(
    typed: str, also: tuple[str, ...] = (), products: tuple[str, ...] = ()
) -> tuple[list[Token], list[str]]:
    """Return the tokens without any heading such as 'L(y, t) =', and the heading's arguments.

    `also` names more functions, and the words in `products` are split into their letters.
    """
    text, origins = respelled(typed)
    tokens: list[Token] = []
    declared, assigned = list[str](), set[str]()
    for line in re.finditer("[^;]+;?", text):
        start, target = line.start(), None
        while heading := _HEADING.match(text, start, line.end()):
            start, target = heading.end(), _TARGET.fullmatch(heading[0])
            span = origins[heading.start()][0], origins[start - 1][1]
            arguments = "".join(heading.groups(""))
            declared += map(_known, re.findall(r"[fh]\(x\)|\w+", arguments))
            for name, value in _DEFAULT.findall(arguments):
                parts = ("target", name), ("number", value), ("sign", ";")
                tokens += [Token(kind, part, span) for kind, part in parts]
                assigned.add(name)
        if target:
            tokens.append(Token("target", target[1], span))
        for found in _TOKEN.finditer(text, start, line.end()):
            word, rest = found[0], text[found.end() :].lstrip()
            span = origins[found.start()][0], origins[found.end() - 1][1]
            if found["stray"]:
                fix = _FIXES.get(word, "Remove it.")
                raise mistake(typed, span, f"A formula cannot hold {quoted(word)}", fix)
            if not found["name"]:
                tokens.append(Token("number" if found["number"] else "sign", word, span))
            elif word in assigned and not (rest.startswith("(") and _known(word) in CALLS):
                tokens.append(Token("name", ASSIGNED + word, span))
            elif word.lower() in also:
                tokens.append(Token("name", word.lower(), span))
            elif names := list(word if word in products else _names(word, rest)):
                tokens += [Token("name", name, span) for name in names]
            else:
                raise mistake(typed, span, f"Unknown name {quoted(word)}", _fix(word.lower()))
        assigned |= {target[1]} if target else set()
    return tokens, declared


def plain_name(typed: str) -> str:
    """Return a name as a formula holds it, such as gamma for γ and margin for self.margin."""
    return respelled(typed[: 2 * _LONGEST_NAME])[0].strip()


def _known(word: str) -> str:
    """Return the standard spelling of a function, constant or parameter, or else the word."""
    name = ALIASES.get(word.lower(), word.lower())
    return name if not is_parameter(word) and (name in _KNOWN or is_parameter(name)) else word


def _names(word: str, rest: str) -> Iterator[str]:
    """Yield the names that a word is made of, or none to refuse it. `rest` is the text after it."""
    name = _known(word)
    if word.lower() == "sigma":
        as_number = re.match(r"$|[])}*/,;]|\^(?! *\{? *\d+ *\}? *\()", rest)
        yield "sigma" if as_number else "sigmoid"
    elif word == "for":
        yield "if"
    elif word in ("f", "g", "h", "l", "q", "phi") and re.match(r"\( *-? *[tz] *\)", rest):
        return  # a function that was never defined
    elif name in _KNOWN or usual_role(name) or name.lower() in PREDICTIONS:
        yield name
    elif glued := _GLUED_TO_CALL.fullmatch(word):
        yield from (_known(part) for part in glued.groups() if part)
    elif re.fullmatch("[a-z]e", word) and re.match(r"\^(?! *\{? *\d+(?![\w.]))", rest):
        yield from word
    elif word.lower() not in _FIXES and len(word) <= _LONGEST_NAME:
        is_called = rest.startswith("(") or re.match(r"(?!.?y)\w{3,} [a-z]\b", f"{word} {rest}")
        yield from () if is_called else [word]


def _fix(word: str) -> str:
    """Return advice on an unknown function. Only a slip of the fingers gets a suggestion."""
    if word in _FIXES:
        return _FIXES[word]
    known = [name for name in (*CALLS, *ALIASES) if len(name) > 2]
    near = [name for name in known if sorted(name) == sorted(word)]
    if near := near or (get_close_matches(word, known, 1, 0.92) if 5 < len(word) < 12 else []):
        return f"Did you mean '{near[0]}'?"
    return "Use functions such as exp, log, max and sigmoid, and put * after a name to multiply."
