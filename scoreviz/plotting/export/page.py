"""The options of an exported figure, which every command and function that draws one shares."""

import argparse
import math
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from scoreviz.core.arguments import given_options
from scoreviz.core.errors import InputError, look_up, quoted
from scoreviz.core.options import as_given, declared, number, option, read_options
from scoreviz.plotting.style import LIGHT, THEMES, Theme

MM_PER_INCH = 25.4
POINTS_PER_INCH = 72
SIDE_MM = (20, 2000)
DPI = (30, 2400)
FONT_SIZE = (3, 200)  # points
USUAL_DPI = 300
MOST_PIXELS = 100_000_000
_GIF_DPI = 150
_LONGEST_TEXT = 2000
_PAPER_COLUMN_MM, _PAPER_WIDTH_MM = 85, 170
_TWO_ABREAST_MM, _THREE_ABREAST_MM = 110, 220  # the least widths for plots side by side
_MOST_IN_TWO_COLUMNS = 4  # unless the figure is too narrow for three
_PLOT_HEIGHT, _SPARE_HEIGHT = 0.7, 0.08  # as shares of one plot's width
_PER_INCH = {"mm": MM_PER_INCH, "cm": MM_PER_INCH / 10, "in": 1.0}
_SIDE = r"(\d{1,9}(?:[.,]\d{1,9})?)\s*"
_SIZE = re.compile(rf"{_SIDE}(?:(mm|cm|in|px)?\s*[x×]\s*{_SIDE})?(mm|cm|in|px)", re.ASCII)


@dataclass(frozen=True)
class FigureStyle:
    """The type, lines and size that suit one use of a figure."""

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


@dataclass(frozen=True)
class FigureOptions:
    """The options of a figure, as they were given. For each, None asks for the default."""

    size: str | None = option(
        None,
        as_given,
        "The size, as in '170x80mm', '6x4in' or '1600x900px', with each side from 20 to 2000 mm. A "
        "width alone, as in '85mm', leaves the height to the plots. By default one plot is 85 mm "
        "wide, and several are 170 mm.",
    )
    dpi: float | None = number(None, "The dpi", *DPI, "Dots per inch: 300, or 150 for a GIF.")
    theme: str = option("light", as_given, "The colours: 'light' or 'dark'.")
    style: str = option(
        "screen",
        as_given,
        "The style. 'screen' looks like the window. 'slides' is 16:9, with large type and thick "
        "lines. 'paper' has serif type and panel letters, and by default no titles or caption.",
    )
    title: str | None = option(
        None, as_given, "The figure's title. It replaces a single plot's own.", metavar="TEXT"
    )
    titles: bool | Mapping[str, str] | None = option(
        None,
        as_given,
        "Whether the plots have titles. Python also takes new ones, as in {'risk': 'Risk'}.",
        takes="bool or mapping of str to str",
        sets=False,
    )
    caption: str | None = option(
        None,
        as_given,
        "A caption in place of the one that describes the scene. Empty text removes it.",
        metavar="TEXT",
    )
    font_size: float | None = number(
        None, "The font size", *FONT_SIZE, "The size of type in points.", metavar="PT"
    )


FIGURE_OPTIONS = declared(FigureOptions)


@dataclass(frozen=True)
class Page:
    """The size and look of a figure, with the defaults of its options worked out."""

    width: float  # inches
    height: float
    dpi: float
    theme: Theme
    style: FigureStyle
    font_size: float | None  # points, or None for the largest that suits the page
    title: str  # of the whole figure
    show_plot_titles: bool  # whether plots keep their own titles
    plot_titles: Mapping[str, str]  # replacements, by the name of the plot
    caption: str | None  # None is the one that describes the scene

    def check_pixels(self, most: int = MOST_PIXELS) -> None:
        """Raise InputError if the page has more than `most` pixels."""
        if (pixels := self.width * self.height * self.dpi**2) > most:
            raise InputError(
                f"That is {pixels / 1e6:,.1f} megapixels, and the limit is "
                f"{most // 10**6}. Lower the size or the dpi."
            )


def usual_dpi(kind: str) -> int:
    return _GIF_DPI if kind == "gif" else USUAL_DPI


def usual_width(plots: int) -> float:
    """Return the width in mm: one column of a paper for one plot, and two for more."""
    return _PAPER_COLUMN_MM if plots == 1 else _PAPER_WIDTH_MM


def usual_shape(plots: int, width: float) -> float:
    """Return the height over the width, for a width in mm. A narrow figure stacks its plots."""
    if plots == 1 or width < _TWO_ABREAST_MM:
        columns = 1
    elif plots <= _MOST_IN_TWO_COLUMNS or width < _THREE_ABREAST_MM:
        columns = 2
    else:
        columns = 3
    return (_PLOT_HEIGHT * math.ceil(plots / columns) + _SPARE_HEIGHT) / columns


def parse_page(
    given: Mapping[str, object], plots: int, kind: str = "png", usual_size: str | None = None
) -> Page:
    """Return the page for this many plots in a file of this kind, or raise InputError.

    `usual_size` is used when neither the options nor the style give a size.
    """
    values = read_options(FigureOptions, given)
    options = FigureOptions(**{key: value for key, value in values.items() if value is not None})
    style, theme = look_up("style", options.style, STYLES), look_up("theme", options.theme, THEMES)
    dpi = options.dpi or usual_dpi(kind)
    if options.size is not None:
        sides = _parse_size(options.size, dpi, plots, style)
    else:
        usual_size = usual_size or f"{usual_width(plots)}mm"
        sides = style.size or _parse_size(usual_size, dpi, plots, style)
    if style.journal and theme is LIGHT:
        theme = replace(theme, text="#000000")  # as the article's own text is
    if not isinstance(titles := options.titles, bool | Mapping | None):
        raise InputError(f"titles must be True, False or a title by plot, not {quoted(titles)}.")
    edited = titles if isinstance(titles, Mapping) else {}
    caption = "" if options.caption is None and style.journal else options.caption
    return Page(
        *sides,
        dpi,
        theme,
        style,
        options.font_size,
        title="" if options.title is None else _text(options.title, "The title"),
        show_plot_titles=titles if isinstance(titles, bool) else not style.journal,
        plot_titles={name: _text(text, "A plot's title") for name, text in edited.items()},
        caption=None if caption is None else _text(caption, "The caption"),
    )


def page_of(
    arguments: argparse.Namespace, plots: int, out: Path | None, usual_size: str | None = None
) -> Page:
    """Return the page that a command's flags give for this many plots in the file `out`."""
    kind = out.suffix[1:].lower() if out else ""
    return parse_page(given_options(arguments, FIGURE_OPTIONS), plots, kind, usual_size)


def _parse_size(
    size: str, resolution: float, plots: int, style: FigureStyle
) -> tuple[float, float]:
    """Read '170x80mm', '6x4in' or '1600x900px' as inches. '85mm' takes the usual height."""
    match = _SIZE.fullmatch(size.strip().lower()) if isinstance(size, str) else None
    if match is None or match[2] not in (None, match[4]):
        raise InputError(f"Write a size as in 170x80mm, 6x4in or 1600x900px, not {quoted(size)}.")
    per_inch = _PER_INCH.get(match[4], resolution)
    width = float(match[1].replace(",", ".")) / per_inch
    height = width * usual_shape(plots, width * MM_PER_INCH)
    if style.size:
        height = width * style.size[1] / style.size[0]
    if match[3]:
        height = float(match[3].replace(",", ".")) / per_inch
    if not all(
        SIDE_MM[0] <= round(side * MM_PER_INCH, 6) <= SIDE_MM[1] for side in (width, height)
    ):
        at = f" at {resolution:g} dpi" if match[4] == "px" else ""
        raise InputError(
            f"Each side must be between {SIDE_MM[0]} and {SIDE_MM[1]} mm, but {size}{at} is "
            f"{width * MM_PER_INCH:.0f} × {height * MM_PER_INCH:.0f} mm."
        )
    return width, height


def printable(text: str) -> str:
    """Replace what neither a font nor XML can hold: control characters and undecoded bytes."""
    lines = (
        "".join(
            {"Cc": " ", "Cs": "\ufffd"}.get(unicodedata.category(letter), letter) for letter in line
        )
        for line in unicodedata.normalize("NFC", text).splitlines()
    )
    return "\n".join(lines)


def _text(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise InputError(f"{name} must be text, not {quoted(value)}.")
    if len(value) > _LONGEST_TEXT:
        raise InputError(f"{name} has {len(value):,} characters; the limit is {_LONGEST_TEXT:,}.")
    return printable(value).strip()
