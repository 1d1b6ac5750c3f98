"""A figure's style, and the titles and caption that a user may edit or remove."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field

from scoreviz.core.errors import InputError, quoted, unknown_name

_LONGEST_TEXT = 2000


@dataclass(frozen=True)
class FigureStyle:
    name: str
    default_font_size: float = 8  # points, on a page that is not large
    roomy_cell: tuple[float, float] = (42, 25)  # ems: the font grows if a plot would get more
    line_scale: float = 1
    size: tuple[float, float] | None = None  # inches, if it does not depend on the plots
    journal: bool = False  # serif type and panel letters; titles and caption are the article's


STYLES = {
    style.name: style
    for style in (
        FigureStyle("screen"),
        FigureStyle("slides", 8, (24, 16), 1.35, size=(12.8, 7.2)),
        FigureStyle("paper", 8.5, line_scale=0.85, journal=True),
    )
}


def style_named(name: object) -> FigureStyle:
    if not isinstance(name, str) or name not in STYLES:
        raise unknown_name("style", name, STYLES)
    return STYLES[name]


@dataclass(frozen=True)
class FigureText:
    title: str = ""  # of the whole figure
    show_plot_titles: bool = True  # whether plots keep their own titles
    plot_titles: Mapping[str, str] = field(default_factory=dict)  # replacements, by plot name
    caption: str | None = None  # None is the one that describes the scene


def printable(text: str) -> str:
    """Replace what neither a font nor XML can hold: control characters and undecoded bytes."""
    lines = (
        "".join(
            {"Cc": " ", "Cs": "\ufffd"}.get(unicodedata.category(letter), letter) for letter in line
        )
        for line in unicodedata.normalize("NFC", text).splitlines()
    )
    return "\n".join(lines)


def parse_figure_text(
    style: FigureStyle, title: object, titles: object, caption: object
) -> FigureText:
    """Validate the text options. None leaves one to the style, and `titles` may map plot names."""
    if not isinstance(titles, bool | Mapping | None):
        raise InputError(f"titles must be True, False or a title by plot, not {quoted(titles)}.")
    edited = titles if isinstance(titles, Mapping) else {}
    if caption is None and style.journal:
        caption = ""
    return FigureText(
        "" if title is None else _text(title, "The title"),
        titles if isinstance(titles, bool) else not style.journal,
        {name: _text(text, "A plot's title") for name, text in edited.items()},
        None if caption is None else _text(caption, "The caption"),
    )


def _text(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise InputError(f"{name} must be text, not {quoted(value)}.")
    if len(value) > _LONGEST_TEXT:
        raise InputError(f"{name} has {len(value):,} characters; the limit is {_LONGEST_TEXT:,}.")
    return printable(value).strip()
