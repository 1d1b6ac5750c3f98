"""Cuts a formula into tokens: numbers, known names and signs.

A list of rules first rewrites LaTeX, library code and pasted Unicode into one plain spelling. Each
character remembers where it came from, so that an error can point into the text as it was typed.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from typing import NamedTuple

from scoreviz.core.errors import quoted
from scoreviz.model.formula.reading.errors import Span, mistake
from scoreviz.model.formula.reading.vocabulary import (
    ALIASES,
    CALLS,
    GRAMMAR,
    GREEK,
    SCORES,
    VARIABLES,
    WORDS,
    is_parameter,
)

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
    "backend|ops|K|self"
)
_FONTS = "operatorname\\*?|math(?:rm|it|bf|sf|cal|bb|ds|op)|text(?:rm|it)?|mbox|boldsymbol|bm"
_NOT_IN_A_WORD = r"(?<![A-Za-z_])"
_CALLED_ON_X = r"(?: *_ *\{? *(?:theta|w) *\}?)? *\( *x *\)"


def _compatible(found: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", found[0])


def _raised(found: re.Match[str]) -> str:
    if set(found[0]) <= set("²³"):  # each is a power of its own in saved scenes
        return "".join(f"^{unicodedata.digit(each)}" for each in found[0])
    plain = _compatible(found).replace("ɑ", "α")
    return "^{" + re.sub(r"(?<=[a-z])(?=\d)", "^", plain) + "}"


_RULES: tuple[Rule, ...] = (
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
    (r", *reduction *= *['\"]\w+['\"]|#.*", ""),
    # Subscripts, and the usual names that have them
    (r"(?<=[A-Za-z]) *(?:_(?:[in](?![a-z]{2}|[a-eg-su-y_])|\{[in]\})|\^\{\(i\)\}|\[i\])", " "),
    (r"(log) *_(?:\{(2|10)\}|(2|10))", r"\1\2\3 "),
    (r"(log) *_(?:\{e\}|e)", r"\1 "),
    (rf"\b({'|'.join(GREEK)}) *_(?:\+|\{{\+\}})", r"\1_pos "),
    (rf"\b({'|'.join(GREEK)}) *_(?:-|\{{-\}})", r"\1_neg "),
    (r"(?<=[A-Za-z]) *_(?:\{ *(\w+) *\}| *([t\d]|pos|neg)\b)", r"_\1\2 "),
    (r"_ *(?:\+|\{ *\+ *\})|\^ *\{ *\+ *\}|\^\+(?= *(?:$|[])}*/^,]))", "₊"),
    (r"(\^ *(?:[\w.]+|\{[^{}]*\})) *₊", r"₊\1"),
    (r"(?:w|theta) *\^ *\{? *T *\}? *x(?: *\+ *b(?= *\)))?", " f(x)"),
    (rf"(?<![A-Za-xz_])[fFg]{_CALLED_ON_X}", " f(x)"),
    (rf"(?<![A-Za-xz_])h{_CALLED_ON_X}", " h(x)"),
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
    r"|\*\*|[<>=!]=|[-+*/^()[\]{},<>|=&↵₊]|\.(?=[a-z])|(?P<stray>\S)",
    re.ASCII | re.IGNORECASE,
)
_ARGUMENTS = r"\(((?:[^()=]|\([^()]*\))*)\)"
_HEADING = re.compile(
    rf" *(?:lambda ([\w ,]+):|def \w+ *{_ARGUMENTS} *:|return\b"
    rf"|[A-Za-z]\w*+ *+(?:[_^]? *+(?:\{{[^{{}}]*\}}|(?<=_)[-+])|_ *\w+|₊)? *+"
    rf"(?:{_ARGUMENTS})? *+:?=(?!=))"
)
_KNOWN = (*CALLS, *GRAMMAR, *VARIABLES, "e", "pi", "base")
# Letters are split into a product only in these shapes, so that a misspelt function never is.
_GLUED = re.compile(r"([a-z]?)(y)([tzxsmfp])|([a-z])([tzxp])|([tzxsf])(y)")
_GLUED_TO_CALL = re.compile(r"([typ]?)(log|ln|exp)([tzp]?)|(y)([tzp])")
_FIXES = {
    ".": "Write a digit after a decimal point.",
    "!": "Compare with !=.",
    "%": "Write 5% as 0.05.",
    "\\": "Remove it, or finish the command.",
    "∑": "Give the loss of one example, without the sum.",
    "eta": "A loss sees the label and the score, and never η. Use another letter.",
    "root": "Write the root as a power, such as t^(1/3).",
}


class Token(NamedTuple):
    kind: str  # 'number', 'name' or 'sign'
    text: str
    span: Span


def tokens_of(typed: str, also: tuple[str, ...] = ()) -> tuple[list[Token], list[str]]:
    """Return the tokens after any heading such as 'L(y, t) =', and the heading's arguments."""
    text, origins = respelled(typed)
    start, declared = 0, []
    while heading := _HEADING.match(text, start):
        start = heading.end()
        declared += re.findall(r"[fh]\(x\)|\w+", "".join(heading.groups("")))
    tokens = []
    for found in _TOKEN.finditer(text, start):
        span = origins[found.start()][0], origins[found.end() - 1][1]
        if found["stray"]:
            fix = _FIXES.get(found[0], "Remove it.")
            raise mistake(typed, span, f"A formula cannot hold {quoted(found[0])}", fix)
        if not found["name"]:
            tokens.append(Token("number" if found["number"] else "sign", found[0], span))
            continue
        word, rest = found[0], text[found.end() :].lstrip()
        names = [word.lower()] if word.lower() in also else list(_names(word, rest))
        if not names:
            raise mistake(typed, span, f"Unknown name {quoted(found[0])}", _fix(found[0].lower()))
        tokens += [Token("name", name, span) for name in names]
    return tokens, [_known(name) or name for name in declared]


def _known(word: str) -> str:
    if is_parameter(word):
        return word
    name = ALIASES.get(word.lower(), word.lower())
    return name if name in _KNOWN or is_parameter(name) else ""


def _names(word: str, rest: str) -> Iterator[str]:
    """Yield the known names that a word is made of, if any. `rest` is the text after it."""
    if word.lower() == "sigma":
        as_number = re.match(r"$|[])}*/,]|\^(?! *\{? *\d+ *\}? *\()", rest)
        yield "sigma" if as_number else "sigmoid"
    elif word == "for":
        yield "if"
    elif word in ("f", "g", "h", "l", "q", "phi") and re.match(r"\( *-? *[tz] *\)", rest):
        return  # a function that was never defined
    elif name := _known(word):
        yield name
    else:
        glued = _GLUED_TO_CALL.fullmatch(word)
        if rest.startswith("^") and re.fullmatch("[a-z]e", word):
            yield from word
        elif glued := glued or (None if rest.startswith("(") else _GLUED.fullmatch(word)):
            yield from (_known(part) for part in glued.groups() if part)


def _fix(word: str) -> str:
    if word in _FIXES:
        return _FIXES[word]
    known = [name for name in (*CALLS, *ALIASES, *WORDS, *SCORES) if len(name) > 1]
    scrambled = [name for name in known if sorted(name) == sorted(word)]
    if len(word) > 1 and (near := scrambled or get_close_matches(word[:40], known, n=1)):
        return f"Did you mean '{near[0]}'?"
    return (
        "Use functions such as exp, log, max and sigmoid, and single letters or Greek names as "
        "parameters, with * between them."
    )
