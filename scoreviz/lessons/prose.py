"""A lesson's text as paragraphs of styled spans. No text is ever read as HTML."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import count, repeat
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

# As in Pandoc, a dollar with a space inside it or a digit after it is money.
_FORMULA = re.compile(r"\$\$((?:\\.|[^\\$])+)\$\$|\$(?!\s)((?:\\.|[^\\$])+)(?<!\s)\$(?!\d)", re.S)
_SPACES = re.compile(r"[ \t\r\n]+")
_DEEPEST_INDENT = 3


class Markup(str):
    """Text with LaTeX, emphasis and lists. Any other `str` shows as it is written."""


class Span(NamedTuple):
    text: str
    styles: frozenset[str] = frozenset()  # of em, strong, code, raised, formula and display


class Paragraph(NamedTuple):
    spans: tuple[Span, ...]
    depth: int = 0  # of the list that it is in
    marker: str = ""  # the bullet or number before it


@lru_cache(maxsize=1024, typed=True)
def paragraphs(text: str) -> tuple[Paragraph, ...]:
    if isinstance(text, Markup):
        return tuple(_marked_up(_markdown().parse(text)))
    parts = (_SPACES.sub(" ", part).strip() for part in text.split("\n\n"))
    return tuple(Paragraph(_with_superscripts(part)) for part in parts if part)


def formulas_in(text: str) -> list[Span]:
    return [span for each in paragraphs(text) for span in each.spans if "formula" in span.styles]


def readable(text: str) -> str:
    """Without its styles, for a screen reader or a spreadsheet. A formula stays LaTeX."""

    def written(span: Span) -> str:
        if "formula" in span.styles:
            return f"${span.text}$"
        return f"^{{{span.text}}}" if "raised" in span.styles else span.text

    lines = (f"{each.marker} {''.join(map(written, each.spans))}" for each in paragraphs(text))
    return "\n".join(line.strip() for line in lines)


def _with_superscripts(text: str) -> tuple[Span, ...]:
    pieces = enumerate(re.split(r"\^\{([^}]{0,200})\}", text))
    return tuple(
        Span(piece, frozenset({"raised"} if k % 2 else ())) for k, piece in pieces if piece
    )


def _read_formula(state: StateInline, silent: bool) -> bool:
    found = _FORMULA.match(state.src, state.pos, state.posMax)
    if found is None:
        return False
    if not silent:
        token = state.push("display" if found[1] else "formula", "", 0)
        token.content = _SPACES.sub(" ", found[1] or found[2]).strip()
    state.pos = found.end()
    return True


@cache
def _markdown() -> MarkdownIt:
    parser = MarkdownIt("zero").enable(["list", "emphasis", "backticks", "escape", "newline"])
    parser.inline.ruler.before("escape", "formula", _read_formula)
    return parser


def _marked_up(tokens: Sequence[Token]) -> Iterator[Paragraph]:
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
            for spans in _parted_at_displays(_spans(token.children or ())):
                yield Paragraph(spans, min(len(lists), _DEEPEST_INDENT), marker)
                marker = ""


def _spans(tokens: Sequence[Token]) -> list[Span]:
    own = {"formula": {"formula"}, "display": {"formula", "display"}, "code_inline": {"code"}}
    spans: list[Span] = []
    opened: list[str] = []
    for token in tokens:
        if token.type.endswith("_open"):
            opened.append(token.tag)
        elif token.type.endswith("_close"):
            opened.pop()
        elif text := {"softbreak": " ", "hardbreak": "\u2028"}.get(token.type, token.content):
            styles = frozenset({*opened, *own.get(token.type, ())})
            if spans and spans[-1].styles == styles and "formula" not in styles:
                text = spans.pop().text + text
            spans.append(Span(text, styles))
    return spans


def _parted_at_displays(spans: list[Span]) -> list[tuple[Span, ...]]:
    runs: list[list[Span]] = [[]]
    for span in spans:
        if "display" in span.styles:
            runs += [[span], []]
        elif runs[-1] or span.text.strip():
            runs[-1].append(span if runs[-1] else span._replace(text=span.text.lstrip()))
    return [tuple(run) for run in runs if run]
