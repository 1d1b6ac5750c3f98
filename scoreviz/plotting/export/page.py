"""The options of an exported figure, which every command and function that draws one shares."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TypedDict

from scoreviz.core.errors import InputError, quoted
from scoreviz.core.numbers import Number, parse_between
from scoreviz.plotting.export.style import FigureStyle, FigureText, parse_figure_text, style_named
from scoreviz.plotting.style import LIGHT, Theme, theme_named

MM_PER_INCH = 25.4
POINTS_PER_INCH = 72
SIDE_MM = (20, 2000)
DPI = (30, 2400)
FONT_SIZE = (3, 200)  # points
USUAL_DPI = 300
MOST_PIXELS = 100_000_000
_GIF_DPI = 150
_PAPER_COLUMN_MM, _PAPER_WIDTH_MM = 85, 170
_TWO_ABREAST_MM, _THREE_ABREAST_MM = 110, 220  # the least widths for plots side by side
_MOST_IN_TWO_COLUMNS = 4  # unless the figure is too narrow for three
_PLOT_HEIGHT, _SPARE_HEIGHT = 0.7, 0.08  # as shares of one plot's width
_PER_INCH = {"mm": MM_PER_INCH, "cm": MM_PER_INCH / 10, "in": 1.0}
_SIDE = r"(\d{1,9}(?:[.,]\d{1,9})?)\s*"
_SIZE = re.compile(rf"{_SIDE}(?:(mm|cm|in|px)?\s*[x×]\s*{_SIDE})?(mm|cm|in|px)", re.ASCII)


class PageOptions(TypedDict, total=False):
    """The keywords that describe a figure; None is the default. `figure` documents each."""

    size: str | None
    dpi: Number | None
    theme: str | None
    style: str | None
    title: str | None
    titles: bool | Mapping[str, str] | None
    caption: str | None
    font_size: Number | None


@dataclass(frozen=True)
class Page:
    width: float  # inches
    height: float
    dpi: float
    theme: Theme
    style: FigureStyle
    text: FigureText
    font_size: float | None  # points; None is the largest that suits the page

    def check_pixels(self, most: int = MOST_PIXELS) -> None:
        if (pixels := self.width * self.height * self.dpi**2) > most:
            raise InputError(
                f"That is {pixels / 1e6:,.1f} megapixels, and the limit is "
                f"{most // 10**6}. Lower the size or the dpi."
            )


def usual_dpi(kind: str) -> int:
    return _GIF_DPI if kind == "gif" else USUAL_DPI


def usual_width(plots: int) -> float:
    """In mm: one column of a paper for one plot, two for more."""
    return _PAPER_COLUMN_MM if plots == 1 else _PAPER_WIDTH_MM


def usual_shape(plots: int, width: float) -> float:
    """Height over width, for a width in mm. A narrow figure stacks its plots."""
    if plots == 1 or width < _TWO_ABREAST_MM:
        columns = 1
    elif plots <= _MOST_IN_TWO_COLUMNS or width < _THREE_ABREAST_MM:
        columns = 2
    else:
        columns = 3
    return (_PLOT_HEIGHT * math.ceil(plots / columns) + _SPARE_HEIGHT) / columns


def parse_page(
    options: PageOptions, plots: int, kind: str = "png", usual_size: str | None = None
) -> Page:
    """The page for this many plots in a file of this kind. Raises InputError for a bad option.

    `usual_size` is for when neither the options nor the style give a size.
    """
    theme, style_name = options.get("theme"), options.get("style")
    style = style_named("screen" if style_name is None else style_name)
    dpi, size, font_size = options.get("dpi"), options.get("size"), options.get("font_size")
    resolution = usual_dpi(kind) if dpi is None else float(parse_between(dpi, "The dpi", *DPI))
    if size is not None:
        sides = _parse_size(size, resolution, plots, style)
    else:
        usual_size = usual_size or f"{usual_width(plots)}mm"
        sides = style.size or _parse_size(usual_size, resolution, plots, style)
    colours = theme_named("light" if theme is None else theme)
    if style.journal and colours is LIGHT:
        colours = replace(colours, text="#000000")  # as the article's own text is
    return Page(
        *sides,
        resolution,
        colours,
        style,
        parse_figure_text(
            style, options.get("title"), options.get("titles"), options.get("caption")
        ),
        None if font_size is None else float(parse_between(font_size, "The font size", *FONT_SIZE)),
    )


def _parse_size(
    size: str, resolution: float, plots: int, style: FigureStyle
) -> tuple[float, float]:
    """In inches, from '170x80mm', '6x4in' or '1600x900px'; '85mm' takes the usual height."""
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
