"""The options of an exported figure, which every command and function that draws one shares."""

import argparse
import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from scoreviz.core.arguments import given_options
from scoreviz.core.errors import InputError, look_up, quoted
from scoreviz.core.options import as_given, declared, listed, number, option, read_options, switch
from scoreviz.plotting.style import FIGURE_THEMES, LIGHT, Theme

MM_PER_INCH = 25.4
POINTS_PER_INCH = 72
SIDE_MM = (20, 2000)
DPI = (30, 2400)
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
_CONTROL, _UNDECODED = re.compile(r"[\x00-\x1f\x7f-\x9f]"), re.compile(r"[\ud800-\udfff]")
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
    journal: bool = False  # it has panel letters, and its titles and caption are the article's
    lettering: str = "sans"  # a key of `typesetting.TYPESETTERS`


STYLES = {
    style.name: style
    for style in (
        FigureStyle("screen"),
        FigureStyle("slides", 8, (24, 16), 1.35, size=(12.8, 7.2)),
        FigureStyle("paper", 8.5, line_scale=0.85, journal=True, lettering="serif"),
    )
}


Renaming = list[tuple[str, str]]  # each way to read it as an old name and a new: both may hold a =


def printable(text: str) -> str:
    """Replace what neither a font nor XML can hold: control characters and undecoded bytes."""
    lines = unicodedata.normalize("NFC", text).splitlines()
    return "\n".join(_UNDECODED.sub("\ufffd", _CONTROL.sub(" ", line)) for line in lines)


def _text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise InputError(f"{name} must be text, not {quoted(value)}.")
    if len(value) > _LONGEST_TEXT:
        raise InputError(f"{name} has {len(value):,} characters; the limit is {_LONGEST_TEXT:,}.")
    return printable(value).strip()


def _titles(given: object) -> bool | dict[str, str]:
    if isinstance(given, Mapping):
        return {name: _text("A plot's title", text) for name, text in given.items()}
    if not isinstance(given, bool):
        raise InputError(f"titles must be True, False or a title by plot, not {quoted(given)}.")
    return given


def read_renamings(given: object) -> list[Renaming]:
    """Read a mapping of old names to new ones, or texts such as 'OLD=NEW'."""

    def cleaned(old: object, new: object) -> tuple[str, str]:
        return _text("A name", old), _text("A name", new).replace("\n", " ")

    def readings(text: str) -> Renaming:
        if "=" not in text:
            raise InputError(f"Write a renaming as OLD=NEW, not {quoted(text)}.")
        return [cleaned(text[:k], text[k + 1 :]) for k, letter in enumerate(text) if letter == "="]

    if isinstance(given, Mapping):
        return [[cleaned(*pair)] for pair in given.items()]
    return [] if given is None else [readings(_text("A renaming", each)) for each in listed(given)]


@dataclass(frozen=True)
class Page:
    """The options of a figure. `parse_page` reads them, and works out its size."""

    size: str | None = option(
        None,
        as_given,
        "The size, as in '170x80mm', '6x4in' or '1600x900px', with each side from 20 to 2000 mm. A "
        "width alone, as in '85mm', leaves the height to the plots. By default one plot is 85 mm "
        "wide, and several are 170 mm.",
    )
    dpi: float = number(None, "The dpi", *DPI, "Dots per inch: 300, or 150 for a GIF.")
    theme: Theme = option(
        LIGHT,
        lambda name: look_up("theme", name, FIGURE_THEMES),
        "The colours: 'light', 'dark', or 'grey' for print.",
        write=lambda theme: theme.name,
    )
    style: FigureStyle = option(
        STYLES["screen"],
        lambda name: look_up("style", name, STYLES),
        "The style. 'screen' looks like the window. 'slides' is 16:9, with large type and thick "
        "lines. 'paper' has serif type and panel letters, and by default no titles or caption.",
        write=lambda style: style.name,
    )
    title: str | None = option(
        None,
        partial(_text, "The title"),
        "The figure's title. It replaces a single plot's own.",
        metavar="TEXT",
    )
    titles: bool | Mapping[str, str] | None = option(
        None,
        _titles,
        "Whether the plots have titles. Python also takes new ones, as in {'risk': 'Risk'}.",
        takes="bool or mapping of str to str",
        sets=False,
        reversible=True,
    )
    caption: str | None = option(  # once parsed, None is the one that describes the scene
        None,
        lambda given: given is True or _text("The caption", given),
        "A caption in place of the one that describes the scene. Empty text removes it. Python "
        "also takes True, for that description in any style.",
        metavar="TEXT",
    )
    font_size: float | None = number(
        None, "The font size", 3, 200, "The size of type in points.", metavar="PT"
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
    width: float = 0  # inches
    height: float = 0
    usual_columns: int | None = None  # if the size was chosen for a number of columns
    options: Mapping[str, Any] = field(default_factory=dict)  # as they are saved with the figure
    renamings: Sequence[Renaming] = ()  # those saved with a reopened figure, and then any given
    given: Mapping[str, Any] = field(default_factory=dict)  # the options that were not saved ones

    @property
    def shows_titles(self) -> bool:
        """Whether plots keep their own titles."""
        return self.titles if isinstance(self.titles, bool) else not self.style.journal

    @property
    def new_titles(self) -> Mapping[str, str]:
        return self.titles if isinstance(self.titles, Mapping) else {}

    def check_pixels(self, most: int = MOST_PIXELS) -> None:
        """Raise InputError if the page has more than `most` pixels."""
        if (pixels := self.width * self.height * self.dpi**2) > most:
            raise InputError(
                f"That is {pixels / 1e6:,.1f} megapixels, and the limit is "
                f"{most // 10**6}. Lower the size or the dpi."
            )


FIGURE_OPTIONS = declared(Page)


def usual_dpi(kind: str) -> int:
    return _GIF_DPI if kind == "gif" else USUAL_DPI


def _usual_columns(plots: int, width: float) -> int:
    """Return the number of columns for a width in mm. A narrow figure stacks its plots."""
    if plots == 1 or width < _TWO_ABREAST_MM:
        return 1
    least = _ROW_OF_THREE_MM if plots % 2 else _THREE_ABREAST_MM
    return 3 if plots not in (2, 4) and width >= least else 2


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
    saved = saved or {}
    values = read_options(Page, {k: v for k, v in {**saved, **given}.items() if v is not None})
    options = {
        name: value.name if name in _ALWAYS_SAVED else value
        for name, value in values.items()
        if name in _ALWAYS_SAVED or value != getattr(Page, name)
    }
    renamings = read_renamings(saved.get("rename")) + read_renamings(given.get("rename"))
    page = Page(**values, options=options, renamings=renamings, given=given)
    caption = values.get("caption", "" if page.style.journal else True)
    page = replace(
        page, dpi=page.dpi or usual_dpi(kind), caption=None if caption is True else caption
    )
    if page.style.journal and page.theme is LIGHT:
        page = replace(page, theme=replace(LIGHT, text="#000000"))  # as the article's own text is
    usual_size = usual_size or f"{_PAPER_COLUMN_MM if plots == 1 else _PAPER_WIDTH_MM}mm"
    return _sized(page, usual_size if page.size is None else page.size, plots)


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


def _sized(page: Page, size: str, plots: int) -> Page:
    """Return the page at a size such as '170x80mm' or '6x4in'. '85mm' takes the usual height."""
    if (shape := page.style.size) and page.size is None:
        return replace(page, width=shape[0], height=shape[1])
    match = _SIZE.fullmatch(size.strip().lower()) if isinstance(size, str) else None
    if match is None or match[2] not in (None, match[4]):
        raise InputError(f"Write a size as in 170x80mm, 6x4in or 1600x900px, not {quoted(size)}.")
    per_inch = _PER_INCH.get(match[4], page.dpi)
    width = float(match[1].replace(",", ".")) / per_inch
    millimetres = round(width * MM_PER_INCH, 6)
    columns = min(page.columns or _usual_columns(plots, millimetres), plots)
    height = _usual_height(plots, columns, millimetres, page.legend) / MM_PER_INCH
    if shape:
        height = width * shape[1] / shape[0]
    if match[3]:
        height = float(match[3].replace(",", ".")) / per_inch
    if not all(
        SIDE_MM[0] <= round(side * MM_PER_INCH, 6) <= SIDE_MM[1] for side in (width, height)
    ):
        at = f" at {page.dpi:g} dpi" if match[4] == "px" else ""
        raise InputError(
            f"Each side must be between {SIDE_MM[0]} and {SIDE_MM[1]} mm, but {size}{at} is "
            f"{width * MM_PER_INCH:.0f} × {height * MM_PER_INCH:.0f} mm."
        )
    row_of_three = columns == 3 and plots % 2 and not (match[3] or shape)
    return replace(page, width=width, height=height, usual_columns=3 if row_of_three else None)
