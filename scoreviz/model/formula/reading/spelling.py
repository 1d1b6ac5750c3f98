"""Brings LaTeX, library code and pasted Unicode to one plain spelling, keeping track of places."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

from scoreviz.model.formula.reading.errors import Span
from scoreviz.model.formula.reading.vocabulary import GREEK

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


@cache
def _compiled() -> list[re.Pattern[str]]:
    return [re.compile(pattern) for pattern, _ in _RULES]


def respelled(typed: str) -> tuple[str, list[Span]]:
    """The plain text, and for each of its characters the part of `typed` that it came from."""
    text, origins = typed, [(at, at + 1) for at in range(len(typed))]
    for pattern, (_, replacement) in zip(_compiled(), _RULES, strict=True):
        for found in reversed(list(pattern.finditer(text))):
            new = found.expand(replacement) if isinstance(replacement, str) else replacement(found)
            start, end = found.span()
            text = text[:start] + new + text[end:]
            origins[start:end] = [(origins[start][0], origins[end - 1][1])] * len(new)
    return text, origins
