"""Writes plots as pgfplots code, which takes the fonts of the document that inputs it."""

import math
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple
from unicodedata import normalize

from scoreviz.notation.inline import TextRun
from scoreviz.notation.latex import COMMANDS
from scoreviz.plotting.export.layout import FigureLayout, FigurePanel, lay_out
from scoreviz.plotting.export.page import POINTS_PER_INCH, Page
from scoreviz.plotting.export.typesetting import Notation, runs_of
from scoreviz.plotting.layout.frame import LINE, TICK_GAP, Text
from scoreviz.plotting.layout.patches import Patch, outlines_of
from scoreviz.plotting.mark_style import HAIRLINE, Paint
from scoreviz.plotting.marks import Area, Arrows, Curve, Guide, Plot, Point, Role, Scatter, Ticks
from scoreviz.plotting.scale import drawn_values, on_linear_axes
from scoreviz.plotting.style import LIGHT

_NARROWEST_VIEW = 1e-3  # against its distance from 0: TeX reckons with about five digits
_MOST_DECADES = 30
_LINE_LENGTH = 100


class _TexAxis(NamedTuple):
    """Writes values on an axis as they are or, if TeX cannot hold them, as shares of its length."""

    name: str
    low: float
    high: float
    log: bool = False

    @property
    def in_data_units(self) -> bool:
        size = max(abs(self.low), abs(self.high))
        wide = self.high - self.low >= _NARROWEST_VIEW * size
        return wide and (self.log or abs(math.log10(size)) <= _MOST_DECADES)

    def __call__(self, value: float) -> str:
        if self.in_data_units:
            return f"{value:.7g}"
        level = math.log10 if self.log else float
        return f"{(level(value) - level(self.low)) / (level(self.high) - level(self.low)):.6f}"

    def options(self, ticks: Ticks, *, named: bool) -> Iterator[str]:
        name = self.name
        if named:
            yield f"{name}majorgrids=false,"
        if not self.in_data_units:
            yield f"% {name} runs from 0 to 1, which stand for {self.low!r} and {self.high!r}"
        elif self.log:
            yield f"{name}mode=log,"
        places = ",".join(self(value) for value, _ in ticks)
        labels = ",".join(f"{{{tex_line(s, 'none' if named else 'label')}}}" for _, s in ticks)
        yield f"{name}min={self(self.low)}, {name}max={self(self.high)}, {name}tick={{{places}}},"
        yield f"{name}ticklabels={{{labels}}},"


def tex_of(plots: Sequence[Plot], caption: str, page: Page) -> str:
    """Return the plots as one `tikzpicture`, headed by the preamble that it needs."""
    style = replace(page.style, lettering="document")
    layout = lay_out(plots, caption, replace(page, style=style))
    body = "\n".join(_TikzPicture(layout).lines())
    colours = sorted(set(re.findall(r"(?<=[=\[])sv#([0-9a-f]{6})", body)))
    preamble = [r"\usepackage{pgfplots}", r"\pgfplotsset{compat=1.16}"]
    if "pattern=" in body:
        preamble.append(r"\usetikzlibrary{patterns}")
    if not body.isascii():
        preamble.append(r"\usepackage[T1]{fontenc}")
    lines = [
        r"% A figure from scoreviz, to \input. It takes the document's fonts. The preamble needs:",
        *(f"%   {line}" for line in preamble),
        r"\begin{tikzpicture}",
        *([_LETTER_MACRO] if r"\svletter" in body else []),
        *(rf"\definecolor{{sv{colour}}}{{HTML}}{{{colour.upper()}}}" for colour in colours),
        body.replace("sv#", "sv"),  # a user's # has been escaped
        r"\end{tikzpicture}%",
    ]
    return "\n".join(lines) + "\n"


class _TikzPicture:
    """Places things in ems from the top left corner, as the layout does."""

    def __init__(self, layout: FigureLayout) -> None:
        self._layout, self._em = layout, layout.em

    def _length(self, ems: float) -> str:
        return f"{ems * self._em:.2f}bp"

    def _place(self, x: float, y: float) -> str:
        return f"({self._length(x)},{self._length(-y)})"

    def _font(self, scale: float = 1) -> str:
        return rf"\fontsize{{{self._em * scale:.3g}}}{{{self._em * scale * LINE:.3g}}}\selectfont"

    def lines(self) -> Iterator[str]:
        layout, page = self._layout, self._layout.page
        width, height = page.width * POINTS_PER_INCH, page.height * POINTS_PER_INCH
        whole = f"(0,0) rectangle ({width:.2f}bp,{-height:.2f}bp);"
        yield rf"\tikzset{{every node/.append style={{inner sep=0, font={self._font()}}}}}"
        yield rf"\useasboundingbox {whole}"
        if page.theme.background != LIGHT.background:  # otherwise the paper shows through
            yield rf"\fill[sv{page.theme.background}] {whole}"
        for panel in layout.panels:
            yield from self._axis(panel)
            yield from self._arrows_and_points(panel)
        patches, labels = layout.labels()
        yield from map(self._path, patches)
        yield from map(self._node, layout.headings + labels + layout.caption)

    def _axis(self, panel: FigurePanel) -> Iterator[str]:
        (plot, _, frame), box, layout = panel, panel.axes, self._layout
        across, up = _TexAxis("x", *plot.view[:2]), _TexAxis("y", *plot.view[2:], plot.log_y)
        hairline, colour = f"line width={self._length(HAIRLINE)}", f"sv{layout.colour(Role.AXIS)}"
        options = [
            f"at={{{self._place(box.left, box.bottom)}}}, anchor=south west, scale only axis,",
            f"width={self._length(box.width)}, height={self._length(box.height)},",
            f"axis lines*=left, axis line style={{draw={colour}, {hairline}}}, tickwidth=0,",
            f"grid=major, grid style={{draw=sv{layout.page.theme.grid}, {hairline}}},",
            f"tick style={{draw=none}}, ticklabel style={{text={colour}, font={self._font()}}},",
            f"ticklabel shift={self._length(TICK_GAP)}, scaled ticks=false, unbounded coords=jump,",
            *across.options(frame.x_ticks, named=bool(plot.x_names)),
            *up.options(frame.y_ticks, named=bool(plot.y_names)),
            *(["hide axis,"] if plot.diagram else []),
        ]
        yield rf"\begin{{axis}}[ % {plot.name}"
        yield from (f"  {option}" for option in options)
        yield "]"
        drawn = [mark for mark in plot.marks if isinstance(mark, Area | Curve | Scatter | Guide)]
        for mark in sorted(drawn, key=lambda mark: not isinstance(mark, Area)):
            points = [
                f"({across(x)},{up(y)})" if math.isfinite(x + y) else ""
                for x, y in zip(*drawn_values(mark, plot), strict=True)
            ]
            # One unbounded point stands for a whole gap.
            kept = [p or "(nan,nan)" for k, p in enumerate(points) if p or (k and points[k - 1])]
            if kept:
                paint = self._paint(layout.paint(mark))
                if isinstance(mark, Scatter):
                    paint = f"mark options={{{paint}, draw opacity=0}}, only marks, mark=*, "
                    paint += f"mark size={self._length(mark.size / 2)}"
                yield rf"\addplot[{paint}] coordinates {{ % {mark.key}"
                yield textwrap.fill(" ".join(kept), _LINE_LENGTH, break_on_hyphens=False)
                yield "} -- cycle;" if isinstance(mark, Area) else "};"
        yield r"\end{axis}"

    def _arrows_and_points(self, panel: FigurePanel) -> Iterator[str]:
        """Draw the marks whose size is set in ems, and which the axes must not clip."""
        plot = on_linear_axes(panel.plot)
        for mark in sorted(plot.marks, key=lambda mark: isinstance(mark, Point)):
            if isinstance(mark, Arrows | Point):
                outlines = outlines_of(mark, plot.view, panel.axes)
                yield self._path(Patch(mark.key, outlines, self._layout.paint(mark)))

    def _path(self, patch: Patch) -> str:
        end = ["cycle"] if patch.paint.fill else []
        paths = (" -- ".join([*map(self._place, *outline.T), *end]) for outline in patch.outlines)
        code = rf"\path[{self._paint(patch.paint)}] {' '.join(paths)}; "
        return f"{textwrap.fill(code, _LINE_LENGTH, break_on_hyphens=False)} % {patch.key}"

    def _paint(self, paint: Paint) -> str:
        pen = f"draw=sv{paint.line}, line width={self._length(paint.width)}, line join=round"
        options = [pen if paint.line else "draw=none"]
        if paint.dashes:
            lengths = (self._length(length * paint.width) for length in paint.dashes)
            steps = zip(("on", "off") * len(paint.dashes), lengths, strict=False)
            options.append("dash pattern=" + " ".join(map(" ".join, steps)))
        if paint.fill:
            fill = "pattern=north east lines, pattern color" if paint.hatched else "fill"
            options.append(f"{fill}=sv{paint.fill}, fill opacity={paint.opacity:g}")
        return ", ".join(options)

    def _node(self, line: Text) -> str:
        anchor = "base" if line.centred else "base west"
        options = [f"text=sv{self._layout.colour(line.role)}", f"anchor={anchor}"]
        if line.rotated:
            options.append("rotate=90")
        if line.bold:
            options.append(rf"font={self._font(line.scale)}\bfseries\boldmath")
        text = tex_line(line.text, self._layout.typesetter.for_key(line.key).notation)
        return rf"\node[{', '.join(options)}] at {self._place(*line.baseline)} {{{text}}};"


_MATHS = {letter: f"\\{name} " for letter, name in (COMMANDS | {"φ": "varphi"}).items()}
_MATHS |= {"−": "-", "′": "'", "″": "''", "₊": "{}_{+}", "₋": "{}_{-}"} | {s: s for s in "<>|=+"}
_TEXT = {letter: f"\\{letter}" for letter in "$%_#&{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "`": r"\textasciigrave{}",
    '"': "''",
    "·": r"\textperiodcentered{}",
    "⁄": "/",
    "\u2009": r"\,",
    "\u202f": r"\,",
    "\ufffd": "?",
}
_SPACED_BY_TEX = {",", *(_MATHS[sign] for sign in "−+=<>±×÷⋅←→↔∈∪≈≠≤≥")}
_EITHER = "0123456789()[]/., "  # these join the mathematics beside them
_FORMULA = re.compile(r"(?:[(\[]*[d]+(?:\.d+)? ?|[(\[]+)?m(?:[md()\[\]/., ]*[md)\]])?")
# pdfLaTeX stops at a letter that no package has set up. This prints ? for it, and warns.
_LETTER_MACRO = (
    r"\def\svletter#1{\ifdefined\Umathcode#1\else\ifdefined\CJKfamily#1\else"
    r"\ifcsname u8:\detokenize{#1}\endcsname#1\else"
    r"?\PackageWarning{scoreviz}{No font is set up for \detokenize{#1}}\fi\fi\fi}"
)


def tex_line(line: str, notation: Notation) -> str:
    """Convert a line of plain text to LaTeX. Whatever it holds is printed, and never run."""
    # Every font has 1/2, but not ½.
    line = re.sub("[¼-¾⅐-⅞]", lambda sign: normalize("NFKC", sign[0]).replace("⁄", "/"), line)
    atoms: list[tuple[str, str]] = []  # each a class, for `_FORMULA`, and its LaTeX
    for run in runs_of(line, notation):
        atoms += map(_atom, run.text) if run.kind == "text" else [("m", _maths(run))]
    classes, codes = "".join(kind for kind, _ in atoms), [code for _, code in atoms]
    for formula in _FORMULA.finditer(classes):
        for index in range(formula.start() + 1, formula.end() - 1):
            if codes[index] == " " and not {codes[index - 1], codes[index + 1]} & _SPACED_BY_TEX:
                codes[index] = r"\,"
        codes[formula.start()] = "$" + codes[formula.start()]
        codes[formula.end() - 1] = codes[formula.end() - 1].rstrip() + "$"
    code = re.sub(" +", " ", "".join(codes)).replace("}^{", "}{}^{")
    return re.sub("-(?=-)", "-{}", code)  # two hyphens would join into a dash


def _maths(run: TextRun) -> str:
    """Write a run for mathematics mode, letter by letter, so that none of it is a command."""
    text = re.sub(" ?([−+=<>≤≥≠,]) ?", r"\1", run.text).replace("·", "⋅")
    code = "".join(
        r"\:" if each == " " else rf"\mbox{{{letter}}}" if kind == "t" else letter
        for each in text
        for kind, letter in [("m", each) if each.isascii() and each.isalpha() else _atom(each)]
    )
    if run.kind != "variable":
        code = re.sub(r"(?<![\\a-zA-Z{])[a-zA-Z]+", r"\\mathrm{\g<0>}", code)
    code += "".join(map(_maths, run.parts))
    if run.kind == "fraction":
        return rf"\frac{{{code}}}{{{''.join(map(_maths, run.below))}}}"
    script = {"raised": "^", "lowered": "_"}.get(run.kind)
    return f"{script}{{{code.strip()}}}" if script else code


def _atom(letter: str) -> tuple[str, str]:
    if letter in _MATHS:
        return "m", _MATHS[letter]
    if letter in _EITHER:
        return "d" if letter.isdigit() else letter, letter
    return "t", _TEXT.get(letter, letter if letter.isascii() else rf"\svletter{{{letter}}}")
