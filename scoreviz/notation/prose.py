"""Parses and validates a lesson's text. No text is ever read as HTML."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import count, repeat
from typing import NamedTuple
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from scoreviz.core.errors import InputError, quoted

# As in Pandoc, a dollar with a space inside it or a digit after it is money.
_FORMULA = re.compile(r"\$\$((?:\\.|[^\\$])+)\$\$|\$(?!\s)((?:\\.|[^\\$])+)(?<!\s)\$(?!\d)", re.S)
_SPACES = re.compile(r"[ \t\r\n]+")
_MAX_INDENT = 3
_MAX_FORMULA_LENGTH = 300  # characters
_MAX_FORMULA_DEPTH = 12  # levels of MathML; each about doubles the time to typeset
_DEFINITION = re.compile(r"\\(?:(?:re)?new(?:command|environment)|def|DeclareMathOperator)\b")
# Between double quotes, TOML turns \t, \b, \f, \r and \e into control characters.
_TOML_ESCAPE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|\r(?!\n)|\$[^$\n]*\t[a-z][^$\n]*\$")


class Markup(str):
    """Text that may hold LaTeX, emphasis and lists. Any other `str` is shown as written."""


class Span(NamedTuple):
    """A run of text in one style."""

    text: str
    styles: frozenset[str] = frozenset()  # of em, strong, code, superscript, formula and display


class Paragraph(NamedTuple):
    """A paragraph, a list item or a displayed formula."""

    spans: tuple[Span, ...]
    depth: int = 0  # of the list that it is in
    marker: str = ""  # the bullet or number before it


@lru_cache(maxsize=1024, typed=True)
def paragraphs(text: str) -> tuple[Paragraph, ...]:
    """Split plain text or markup into paragraphs of styled spans."""
    if isinstance(text, Markup):
        return tuple(_markup_paragraphs(_markdown().parse(text)))
    parts = (_SPACES.sub(" ", part).strip() for part in text.split("\n\n"))
    return tuple(Paragraph(_with_superscripts(part)) for part in parts if part)


def formulas_in(text: str) -> list[Span]:
    """Return the spans of the text that are LaTeX."""
    return [span for each in paragraphs(text) for span in each.spans if "formula" in span.styles]


def plain_text(text: str) -> str:
    """Return the text without styles, for a screen reader or a CSV. Formulas stay LaTeX."""

    def written(span: Span) -> str:
        if "formula" in span.styles:
            return f"${span.text}$"
        return f"^{{{span.text}}}" if "superscript" in span.styles else span.text

    lines = (f"{each.marker} {''.join(map(written, each.spans))}" for each in paragraphs(text))
    return "\n".join(line.strip() for line in lines)


def _with_superscripts(text: str) -> tuple[Span, ...]:
    pieces = enumerate(re.split(r"\^\{([^}]{0,200})\}", text))
    styles = frozenset[str](), frozenset({"superscript"})
    return tuple(Span(piece, styles[k % 2]) for k, piece in pieces if piece)


def _read_formula(state: StateInline, silent: bool) -> bool:
    found = _FORMULA.match(state.src, state.pos, state.posMax)
    if found is None:
        return False
    if not silent:
        token = state.push("formula", "formula display" if found[1] else "formula", 0)
        token.content = _SPACES.sub(" ", found[1] or found[2]).strip()
    state.pos = found.end()
    return True


@cache
def _markdown() -> MarkdownIt:
    parser = MarkdownIt("zero").enable(["list", "emphasis", "backticks", "escape", "newline"])
    parser.inline.ruler.before("escape", "formula", _read_formula)
    return parser


def _markup_paragraphs(tokens: Sequence[Token]) -> Iterator[Paragraph]:
    lists: list[Iterator[str]] = []  # the markers to come, of each open list
    marker = ""
    for token in tokens:
        if token.type == "bullet_list_open":
            lists.append(repeat("•"))
        elif token.type == "ordered_list_open":
            lists.append(f"{number}." for number in count(int(token.attrs.get("start", 1))))
        elif token.type.endswith("_list_close"):
            lists.pop()
        elif token.type == "list_item_open":
            marker = next(lists[-1])
        elif token.type == "inline":
            for spans in _split_at_displays(_spans(token.children or ())):
                yield Paragraph(spans, min(len(lists), _MAX_INDENT), marker)
                marker = ""


def _spans(tokens: Sequence[Token]) -> list[Span]:
    """Return the tokens as spans. A token's tag holds its styles, such as em or code."""
    spans: list[Span] = []
    opened: list[str] = []
    for token in tokens:
        if token.type.endswith("_open"):
            opened.append(token.tag)
        elif token.type.endswith("_close"):
            opened.pop()
        elif text := {"softbreak": " ", "hardbreak": "\u2028"}.get(token.type, token.content):
            styles = frozenset({*opened, *token.tag.split()} - {"br"})
            if spans and spans[-1].styles == styles and "formula" not in styles:
                text = spans.pop().text + text
            spans.append(Span(text, styles))
    return spans


def _split_at_displays(spans: list[Span]) -> list[tuple[Span, ...]]:
    runs: list[list[Span]] = [[]]
    for span in spans:
        if "display" in span.styles:
            runs += [[span], []]
        elif runs[-1] or span.text.strip():
            runs[-1].append(span if runs[-1] else span._replace(text=span.text.lstrip()))
    return [tuple(run) for run in runs if run]


def validate_markup(text: str) -> None:
    """Raise InputError for a formula that cannot be typeset, or would take too long."""
    if _TOML_ESCAPE.search(text):
        raise InputError(
            "A backslash was read as one of TOML's escapes. Put text with LaTeX in single quotes."
        )
    for span in formulas_in(text):
        if problem := _formula_problem(span.text):
            raise InputError(f"The formula {quoted(span.text)} {problem}.".replace("\\\\", "\\"))


@lru_cache(maxsize=1024)
def _formula_problem(latex: str) -> str:
    """Return the end of a sentence that says what is wrong, or "" if nothing is."""
    if len(latex) > _MAX_FORMULA_LENGTH:
        return f"is longer than {_MAX_FORMULA_LENGTH} characters"
    if _DEFINITION.search(latex):
        return "defines a command, which a lesson cannot do"
    bare = re.sub(r"\\.", "", latex)
    if bare.count("{") != bare.count("}"):
        return "has a brace without its partner"
    try:
        tree = convert_to_element(latex)
    except Exception:  # its errors share no base class
        return "is not complete LaTeX"
    for node in tree.iter():
        if node.text and re.fullmatch(r"\\[A-Za-z]+", node.text):
            return f"has the unknown command {node.text}"
    return "is nested too deeply" if _depth(tree) > _MAX_FORMULA_DEPTH else ""


def _depth(node: Element) -> int:
    return 1 + max(map(_depth, node), default=0)
