"""The options of an exported figure, which every command and function that draws one shares."""

import argparse
import math
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from scoreviz.core.arguments import given_options
from scoreviz.core.errors import InputError, look_up, quoted
from scoreviz.core.options import as_given, declared, listed, number, option, read_options, switch
from scoreviz.plotting.style import FIGURE_THEMES, LIGHT, Theme

MM_PER_INCH = 25.4
POINTS_PER_INCH = 72
SIDE_MM = (20, 2000)
DPI = (30, 2400)
FONT_SIZE = (3, 200)  # points
USUAL_DPI = 300
MOST_PIXELS = 100_000_000
_GIF_DPI = 150
_LONGEST_TEXT = 2000
_ALWAYS_SAVED = ("theme", "style")  # if given, since the export dialog has defaults of its own
_PAPER_COLUMN_MM, _PAPER_WIDTH_MM = 85, 170
_TWO_ABREAST_MM, _THREE_ABREAST_MM = 110, 220  # the least widths for plots side by side
_ROW_OF_THREE_MM = 160  # the least width, if three columns leave fewer cells empty than two
_LOW_PLOT_MM, _LEGEND_MM = 54, 8  # the heights of a narrow plot, and of the room for a legend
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
    theme: str = option("light", as_given, "The colours: 'light', 'dark', or 'grey' for print.")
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
        reversible=True,
    )
    caption: str | bool | None = option(
        None,
        as_given,
        "A caption in place of the one that describes the scene. Empty text removes it. Python "
        "also takes True, for that description in any style.",
        metavar="TEXT",
    )
    font_size: float | None = number(
        None, "The font size", *FONT_SIZE, "The size of type in points.", metavar="PT"
    )
    columns: int | None = number(
        None, "The number of columns", 1, 12, "The number of columns of plots.", int, metavar="N"
    )
    callouts: bool = switch(
        True, "callouts", "Whether η has its callouts, markers and guides.", reversible=True
    )
    legend: bool = switch(
        False, "legend", "Whether a legend replaces the labels on curves.", reversible=True
    )
    rename: Mapping[str, str] | None = option(
        None,
        as_given,
        "A new name for a curve or an axis, as in 'hinge=SVM', or 'risk:hinge=SVM' for one plot.",
        takes="mapping of str to str",
        metavar="OLD=NEW",
        repeated=True,
    )
    outline_text: bool = switch(
        False, "outline_text", "Whether an SVG draws its letters as outlines.", reversible=True
    )


FIGURE_OPTIONS = declared(FigureOptions)


class Renaming(NamedTuple):
    """A new name for a curve or an axis."""

    readings: list[tuple[str, str]]  # each an old name and a new one, since both may hold a =
    required: bool  # false if it was saved with a figure, whose curves may have changed since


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
    columns: int | None  # None is the number that suits the page
    callouts: bool
    legend: bool
    rename: tuple[Renaming, ...]
    outline_text: bool
    required_plots: tuple[str, ...]  # those whose new titles were given, and not saved
    options: Mapping[str, Any]  # those that differ from their defaults, to save with the figure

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


def _usual_columns(plots: int, width: float) -> int:
    """Return the number of columns for a width in mm. A narrow figure stacks its plots."""
    if plots == 1 or width < _TWO_ABREAST_MM:
        return 1
    return (
        3
        if plots not in (2, 4) and width >= (_ROW_OF_THREE_MM if plots % 2 else _THREE_ABREAST_MM)
        else 2
    )


def _usual_height(plots: int, columns: int, width: float, legend: bool) -> float:
    """Return the height that suits these plots. Both it and the width are in mm."""
    across = width / columns
    down = _PLOT_HEIGHT * across
    if columns > 2:  # titles wrap, and would leave the axes flat
        down = max(down, min(across, _LOW_PLOT_MM))
    return (down + legend * _LEGEND_MM) * math.ceil(plots / columns) + _SPARE_HEIGHT * across


def parse_page(
    given: Mapping[str, object],
    plots: int,
    kind: str = "png",
    usual_size: str | None = None,
    saved: Mapping[str, object] | None = None,
) -> Page:
    """Return the page for this many plots in a file of this kind, or raise InputError.

    `usual_size` is used when neither the options nor the style give a size. `saved` holds the
    options of a reopened figure, which those that are `given` override.
    """
    before, now = read_options(FigureOptions, saved or {}), read_options(FigureOptions, given)
    values = {name: value for name, value in (before | now).items() if value is not None}
    options = FigureOptions(**values)
    style = look_up("style", options.style, STYLES)
    theme = look_up("theme", options.theme, FIGURE_THEMES)
    dpi = options.dpi or usual_dpi(kind)
    size = (usual_size or f"{usual_width(plots)}mm") if options.size is None else options.size
    *sides, columns = _parse_size(size, dpi, plots, style, options)
    width, height = style.size if style.size and options.size is None else sides
    if style.journal and theme is LIGHT:
        theme = replace(theme, text="#000000")  # as the article's own text is
    if not isinstance(titles := options.titles, bool | Mapping | None):
        raise InputError(f"titles must be True, False or a title by plot, not {quoted(titles)}.")
    edited = titles if isinstance(titles, Mapping) else {}
    caption = "" if options.caption is None and style.journal else options.caption
    return Page(
        width,
        height,
        dpi,
        theme,
        style,
        options.font_size,
        title="" if options.title is None else _text(options.title, "The title"),
        show_plot_titles=titles if isinstance(titles, bool) else not style.journal,
        plot_titles={name: _text(text, "A plot's title") for name, text in edited.items()},
        caption=None if caption is None or caption is True else _text(caption, "The caption"),
        columns=columns,
        callouts=options.callouts,
        legend=options.legend,
        rename=(*_renamings(before.get("rename"), False), *_renamings(now.get("rename"), True)),
        outline_text=options.outline_text,
        required_plots=tuple(edited) if "titles" in now else (),
        options={
            k: v for k, v in values.items() if k in _ALWAYS_SAVED or v != getattr(FigureOptions, k)
        },
    )


def _renamings(given: object, required: bool) -> list[Renaming]:
    """Read a mapping of old names to new ones, or texts such as 'OLD=NEW'."""
    readings = []
    if isinstance(given, Mapping):
        readings = [[pair] for pair in given.items()]
    elif given is not None:
        for text in (_text(each, "A renaming") for each in listed(given)):
            if "=" not in text:
                raise InputError(f"Write a renaming as OLD=NEW, not {quoted(text)}.")
            readings.append([(text[: m.start()], text[m.end() :]) for m in re.finditer("=", text)])
    return [
        Renaming(
            [(_text(old, "A name"), _text(new, "A name").replace("\n", " ")) for old, new in pairs],
            required,
        )
        for pairs in readings
    ]


def page_of(
    arguments: argparse.Namespace,
    plots: int,
    out: Path | None,
    usual_size: str | None = None,
    saved: Mapping[str, object] | None = None,
) -> Page:
    """Return the page that a command's flags give for this many plots in the file `out`."""
    kind = out.suffix[1:].lower() if out else ""
    return parse_page(given_options(arguments, FIGURE_OPTIONS), plots, kind, usual_size, saved)


def _parse_size(
    size: str, resolution: float, plots: int, style: FigureStyle, options: FigureOptions
) -> tuple[float, float, int | None]:
    """Read '170x80mm', '6x4in' or '1600x900px' as inches. '85mm' takes the usual height.

    The third value is the number of columns, unless that is left to the layout.
    """
    match = _SIZE.fullmatch(size.strip().lower()) if isinstance(size, str) else None
    if match is None or match[2] not in (None, match[4]):
        raise InputError(f"Write a size as in 170x80mm, 6x4in or 1600x900px, not {quoted(size)}.")
    per_inch = _PER_INCH.get(match[4], resolution)
    width = float(match[1].replace(",", ".")) / per_inch
    millimetres = round(width * MM_PER_INCH, 6)
    columns = min(options.columns or _usual_columns(plots, millimetres), plots)
    height = _usual_height(plots, columns, millimetres, options.legend) / MM_PER_INCH
    fixed = options.columns or (columns == 3 and plots % 2 and not (match[3] or style.size))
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
    return width, height, columns if fixed else None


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
