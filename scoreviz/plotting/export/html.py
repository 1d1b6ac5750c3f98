"""Writes figures as one HTML file, which needs no network and computes nothing.

Every mark of every frame is drawn by matplotlib's SVG renderer, and is stored once however many
frames show it. A frame is a `<template>` that refers to its marks, and the page's script only
puts the chosen one on show. The markup, style and script are in resources/web.
"""

import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from html import escape
from importlib.resources import files
from itertools import pairwise
from string import Template, ascii_letters, digits, punctuation

from matplotlib.artist import Artist
from matplotlib.backends.backend_svg import RendererSVG

from scoreviz.core.findings import SYMBOLS, Finding
from scoreviz.core.progress import Progress
from scoreviz.notation.inline import TextRun, split_formulas, unmarked
from scoreviz.plotting.export.edits import edited
from scoreviz.plotting.export.figure import FigurePainter, export_settings
from scoreviz.plotting.export.fonts import with_fonts
from scoreviz.plotting.export.layout import FigureLayout, lay_out
from scoreviz.plotting.export.page import POINTS_PER_INCH, Page, printable
from scoreviz.plotting.export.slider import Slider, SliderStop
from scoreviz.plotting.export.typesetting import TYPESETTERS
from scoreviz.plotting.marks import Plot

_PLOT_WIDTH, _PLOT_HEIGHT = 3.4, 2.5  # inches: at a phone's width, 8 pt type is then 12 px
_LEGEND_HEIGHT = 0.35
_TAG = re.compile(r"<[^>]*>")
_GROUP = re.compile(r'(?<=<g) id="[^"]*"')
_COORDINATES = re.compile(r' [dxy]="[^"]*"')
_SPARE_DIGITS = re.compile(r"(?<=\.\d\d)\d+")
_STYLE = re.compile(r'style="([^"]*)"')


class _Drawings:
    """Draws plots as SVG, and keeps one copy of each different axes, mark and label."""

    def __init__(self, page: Page) -> None:
        sized = replace(page, width=_PLOT_WIDTH, dpi=POINTS_PER_INCH, font_size=None)
        self._page = replace(sized, title="", caption="", columns=1)
        self.face = TYPESETTERS[page.style.lettering].face
        self._stream = io.StringIO()
        self._renderers: dict[float, RendererSVG] = {}  # by the height of the column of plots
        self._painters: dict[object, FigurePainter] = {}  # by the layout's backdrop
        self._numbers: dict[Artist, int] = {}  # of the shape that each one drew
        self._shapes: dict[str, int] = {}

    def draw(self, plots: Sequence[Plot]) -> str:
        """Return an `<svg>` for each plot. They are laid out as a column, and then cut apart."""
        height = (_PLOT_HEIGHT + _LEGEND_HEIGHT * self._page.legend) * len(plots)
        layout = lay_out(plots, "", replace(self._page, height=height))
        cuts = [panel.cell.top for panel in layout.panels[: len(plots)]]
        cuts.append(height * POINTS_PER_INCH / layout.em)
        return "".join(self._draw_between(layout, *pair) for pair in pairwise(cuts))

    def _draw_between(self, whole: FigureLayout, top: float, bottom: float) -> str:
        """Return the `<svg>` of the plot, and of any legend, that lies between two heights."""
        panels = [panel for panel in whole.panels if top <= panel.cell.top < bottom]
        headings = [line for line in whole.headings if top <= line.y < bottom]
        layout, plot = whole._replace(panels=panels, headings=headings), panels[0].plot
        if (painter := self._painters.get(layout.backdrop)) is None:
            painter = self._painters[layout.backdrop] = FigurePainter(layout)
            painter.figure.patch.set_visible(False)
            self._use(painter.figure, layout.page)  # now, while it holds only axes and headings
        artists = painter.figure, *painter.contents(layout)
        drawn = "".join(self._use(artist, layout.page) for artist in artists)
        sides = 0, top * layout.em, _PLOT_WIDTH * POINTS_PER_INCH, (bottom - top) * layout.em
        box = " ".join(f"{side:.1f}" for side in sides)
        name = _text(plot.title or plot.name)
        kind = "diagram" if plot.diagram else "axes"
        return f'<svg class="{kind}" viewBox="{box}" role="img" aria-label="{name}">{drawn}</svg>'

    def _use(self, artist: Artist, page: Page) -> str:
        """Draw an artist, and return a reference to the one copy of that drawing."""
        if page.height not in self._renderers:
            size = page.width * POINTS_PER_INCH, page.height * POINTS_PER_INCH
            self._renderers[page.height] = RendererSVG(*size, self._stream)  # type: ignore[no-untyped-call]
            self._take()  # the head of an SVG file
        if artist not in self._numbers:
            artist.draw(self._renderers[page.height])
            self._numbers[artist] = self._shapes.setdefault(self._take(), len(self._shapes))
        return f'<use href="#d{self._numbers[artist]}"/>'

    def _take(self) -> str:
        """Return what has been drawn since the last call, to a hundredth of a point."""

        def shortened(tag: re.Match[str]) -> str:
            unnamed = _GROUP.sub("", " ".join(tag[0].split()))
            return _COORDINATES.sub(lambda found: _SPARE_DIGITS.sub("", found[0]), unnamed)

        drawn = self._stream.getvalue()
        self._stream.seek(0)
        self._stream.truncate()
        return re.sub(r">\n *", ">", _TAG.sub(shortened, drawn)).strip()

    def definitions(self, prose: str) -> str:
        """Return all that the plots refer to: shapes, clipping paths, hatches, styles and fonts."""
        shapes = [f'<g id="d{number}">{shape}</g>' for shape, number in self._shapes.items()]
        # The fonts keep only the letters of SVG text, so the page's own are listed as such.
        letters = escape("".join(sorted({*prose, *ascii_letters, *digits, *punctuation})))
        fonts = "", "font-weight: 600", *(["font-style: italic"] if "<var>" in prose else [])
        shapes += [f'<text style="{css}">{letters}</text>' for css in fonts]
        for renderer in self._renderers.values():
            renderer.finalize()  # type: ignore[no-untyped-call]
            shapes.append(self._take().removesuffix("</svg>"))
        styles: dict[str, int] = {}

        def as_class(style: re.Match[str]) -> str:
            return f'class="s{styles.setdefault(style[1], len(styles))}"'

        svg = with_fonts("\n".join(["<defs>", *shapes, "</defs>"]), self.face)
        svg = _TAG.sub(lambda tag: _STYLE.sub(as_class, tag[0]), svg)
        rules = "\n".join(f".s{number} {{{style}}}" for style, number in styles.items())
        return f"{svg}<style>{rules}</style>"


class WebPage:
    """One HTML file: a sequence of sections, which may each hold text and figures.

    Call `still` or `sliding` for each figure, and then `document` once. Only `page`'s look is used,
    and not its size, since the plots take the width of the reader's screen.
    """

    def __init__(self, page: Page) -> None:
        self._page, self._drawings = page, _Drawings(page)

    def still(self, stop: SliderStop) -> str:
        """Return the markup of a figure that has one frame."""
        with export_settings():
            return f"<figure>{self._frame(stop, self._page.caption)}</figure>"

    def sliding(self, slider: Slider, caption: str | None, progress: Progress) -> str:
        """Return the markup of a figure with a slider. A `caption` replaces that of each stop."""
        with export_settings():
            shown = self._frame(slider.stop(0, slider.start), caption)
            places = range(len(slider.positions))
            stops = [(link, place) for link in range(len(slider.links)) for place in places]
            frames = []
            for done, (link, place) in enumerate(stops):
                progress.reach(done / len(stops))
                frames.append(
                    f'<template data-stop="{link} {place}" '
                    f'data-position="{_text(slider.positions[place])}">'
                    f"{self._frame(slider.stop(link, place), caption)}</template>\n"
                )
        return f"<figure>{self._controls(slider)}{shown}\n{''.join(frames)}</figure>"

    def _controls(self, slider: Slider) -> str:
        choices = "".join(
            f'<label><input type="radio" name="link" value="{number}"'
            f"{'' if number else ' checked'}><span>{_text(link)}</span></label>"
            for number, link in enumerate(slider.links)
        )
        return filled(
            "controls.html",
            label=_text(slider.label),
            position=_text(slider.positions[slider.start]),
            start=slider.start,
            last=len(slider.positions) - 1,
            switch=f'<fieldset aria-label="Link">{choices}</fieldset>' if slider.links[1:] else "",
        )

    def _frame(self, stop: SliderStop, caption: str | None) -> str:
        numbers = "".join(
            f'<div><dt>{_text(each.caption)}</dt><dd class="value">{_text(each.value)}</dd>'
            f"<dd>{_text(each.note)}</dd></div>"
            for each in stop.numbers
        )
        if caption is None:
            _, caption = edited(stop.plots, stop.caption, self._page)
        return filled(
            "frame.html",
            agreement="mismatch" if stop.mismatch else "",
            numbers=numbers,
            verdict="".join(map(_headline, stop.findings[:1])),
            findings="".join(map(_finding, stop.findings)),
            plots=self._drawings.draw(stop.plots),
            caption="".join(map(_typeset, split_formulas(printable(caption)))),
        )

    def document(self, title: str, sections: Iterable[str], extras: Sequence[str] = ()) -> bytes:
        """Return the file.

        Parameters
        ----------
        title
            Plain text, which the page's own title replaces if it has one.
        sections
            The markup of each section, in which the caller has escaped users' text.
        extras
            The names of further .css and .js files in resources/web.
        """
        theme, names = self._page.theme, ["page.css", "page.js", *extras]
        colours = {name: value for name, value in vars(theme).items() if str(value)[0] == "#"}
        title = _text(self._page.title or title)
        body = "\n".join(f"<section>{section}</section>" for section in sections)
        return filled(
            "page.html",
            title=title,
            columns=self._page.columns or self._page.usual_columns or 2,
            font=self._drawings.face.family,
            scheme="dark" if theme.name == "dark" else "light",
            colours=" ".join(f"--{name}: {colour};" for name, colour in colours.items()),
            style="\n".join(_resource(name) for name in names if name.endswith(".css")),
            script="\n".join(_resource(name) for name in names if name.endswith(".js")),
            sections=body,
            drawings=self._drawings.definitions(title + body),
        ).encode()


def html_of(slider: Slider, own_caption: str, page: Page, progress: Progress) -> bytes:
    """Return the page of one scene. Its own caption follows the slider, even if `page` has it."""
    is_own = unmarked(page.caption or "") == unmarked(own_caption)
    web_page = WebPage(page)
    figure = web_page.sliding(slider, None if is_own else page.caption, progress)
    return web_page.document("What a score means", [figure])


def _finding(finding: Finding) -> str:
    words = f"{_text(finding.gist)} <span>{_text(finding.detail)}</span>"
    return f'<li class="{finding.severity}">{_headline(finding)} {words}</li>'


def _headline(finding: Finding) -> str:
    symbol = SYMBOLS[finding.severity]
    return f'<b class="{finding.severity}">{symbol} {_text(finding.headline)}.</b>'


def _typeset(run: TextRun) -> str:
    """Return the markup of some text, or of a part of a typed formula."""
    inner = escape(run.text) + "".join(map(_typeset, run.parts))
    if run.kind == "fraction":
        halves = inner, "".join(map(_typeset, run.below))
        rows = "".join(f"<mtext><span>{half}</span></mtext>" for half in halves)
        return f"<math><mfrac>{rows}</mfrac></math>"
    tag = {"variable": "var", "raised": "sup", "lowered": "sub"}.get(run.kind)
    return f"<{tag}>{inner}</{tag}>" if tag else inner


def _text(words: str) -> str:
    return escape(printable(unmarked(words)))


def _resource(name: str) -> str:
    return (files("scoreviz_resources") / "web" / name).read_text(encoding="utf-8")


def filled(name: str, **parts: object) -> str:
    """Return a file of resources/web, with markup in place of each $name."""
    return Template(_resource(name)).substitute(parts)
