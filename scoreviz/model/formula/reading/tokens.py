"""Cuts a formula into numbers, known names and signs."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple

from scoreviz.core.errors import quoted
from scoreviz.model.formula.reading.errors import Span, mistake
from scoreviz.model.formula.reading.spelling import respelled
from scoreviz.model.formula.reading.vocabulary import (
    ALIASES,
    CALLS,
    GRAMMAR,
    SCORES,
    VARIABLES,
    WORDS,
    is_parameter,
)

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
    """The tokens after any heading such as 'L(y, t) =', and the arguments that it declares."""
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
    """The known names that a word is made of, or none. `rest` is the text after it."""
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
