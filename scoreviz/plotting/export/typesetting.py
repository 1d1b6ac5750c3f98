"""Finds the mathematics in a line of plain text, and measures and draws the line.

Variables are set in italics and powers are raised. Nothing in the text is markup: a dollar sign or
a backslash is only ever itself.
"""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Any, Literal, NamedTuple

from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Rectangle
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, Bbox

from scoreviz.notation.inline import BAR_THICKNESS, SetLine, TextRun, split_formulas
from scoreviz.plotting.export.fonts import REGULAR, SANS, SERIF, Typeface, families_for
from scoreviz.plotting.export.page import POINTS_PER_INCH
from scoreviz.plotting.layout import frame

_RAISED, _LEVEL = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "0123456789+−"
_LOWERED = str.maketrans(_RAISED, _LEVEL)
_POWER = rf"(?P<power>[{_RAISED}]+)"
_GREEK = r"(?<![α-ωά-ώΑ-Ω])[α-ω](?![α-ωά-ώ])"
_MINIMIZER = r"(?<![\w*])t(?=\*(?![\w(*]))"
_STAR = r"(?<=\bt)(?P<star>\*)(?![\w(*])"
_LETTER = r"(?:[Keqtwxy]|[CH](?=[(″]))"  # C and H alone are classes
_LATIN = rf"(?<![^\W\dα-ω]|['’.\\]){_LETTER}(?![^\W\dα-ω⁰¹²³⁴-⁹]|['’]|\.\w|\d)"
_SCIENTIFIC = re.compile(r"(?<![\w.])(\d+(?:\.\d+)?)e([−-]?)\+?0*(\d+)(?![\w.])")
_PATTERNS = {
    "none": re.compile(_POWER),
    "prose": re.compile(rf"(?P<variable>{_GREEK}|{_MINIMIZER})|{_STAR}|{_POWER}"),
    "label": re.compile(rf"(?P<variable>{_GREEK}|{_LATIN})|{_STAR}|{_POWER}"),
}

# How much is taken for mathematics. In "prose", which a user may have written, a Latin letter
# could be anything, so only Greek letters and t* are. In our own "label", t and q are too.
Notation = Literal["none", "prose", "label"]


def runs_of(line: str, notation: Notation) -> list[TextRun]:
    """Split a line into runs of plain text, variables, superscripts and typed formulas."""
    parts = split_formulas(line)
    return [run for p in parts for run in ([p] if p.parts else _text_runs(p.text, notation))]


def _text_runs(line: str, notation: Notation) -> list[TextRun]:
    if notation == "label":
        line = _SCIENTIFIC.sub(_power_of_ten, line)
    runs, start = [], 0
    for match in _PATTERNS[notation].finditer(line):
        runs.append(TextRun(line[start : match.start()]))
        if match.lastgroup == "variable":
            runs.append(TextRun(match[0], "variable"))
        else:
            runs.append(TextRun(match[0].translate(_LOWERED).replace("*", "∗"), "raised"))
        start = match.end()
    return [run for run in (*runs, TextRun(line[start:])) if run.text]


def _power_of_ten(number: re.Match[str]) -> str:
    figures, sign, power = number.groups()
    raised = ("⁻" if sign else "") + power.translate(str.maketrans(_LEVEL, _RAISED))
    return f"10{raised}" if figures == "1" else f"{figures}×10{raised}"


_AFTER_ITALIC = 0.04  # ems, so that a slanted letter does not lean on the next
_BOLD_STRETCH = 1.5  # a power, since a wide font's bold is wider still
_MEASURING_SIZE = 100
_SHARE_BEFORE_ANCHOR = {"left": 0.0, "center": 0.5, "right": 1.0}


@contextmanager
def ignore_missing_glyphs() -> Iterator[None]:
    """Silence the warning about a letter that no font has, which is visibly drawn as a box."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


class Typesetter(NamedTuple):
    """A typeface, and the rule for which letters are set as mathematics."""

    face: Typeface
    notation: Notation
    stretch: float = 1  # allows for a wider font than the one measured

    def for_key(self, key: str) -> "Typesetter":
        """Return the typesetter for a `Text`. A title or a caption may be a user's prose."""
        is_prose = key in ("number", "title", "caption") and self.notation == "label"
        return self._replace(notation="prose") if is_prose else self

    def font(self, text: str, size: float, bold: bool, italic: bool = False) -> FontProperties:
        weight = self.face.bold_weight if bold else REGULAR
        families = families_for(text, self.face)
        font = FontProperties(family=families, weight=weight, size=size, math_fontfamily="stix")
        if italic and (self.face is SERIF or text.isascii()):  # the sans italic has no Greek
            font.set_style("italic")
        return font

    def measure(self, line: str, bold: bool) -> float:
        """Return the width of a line in ems."""
        stretch = self.stretch ** (_BOLD_STRETCH if bold else 1)
        return stretch * _set_line(line, self, bold).width


TYPESETTERS = {
    "sans": Typesetter(SANS, "none"),
    "serif": Typesetter(SERIF, "label"),
    # A LaTeX document's font is unknown. Computer Modern and Palatino are this much wider.
    "document": Typesetter(SERIF, "label", stretch=1.17),
}


@lru_cache(maxsize=8192)
def _set_line(line: str, typesetter: Typesetter, bold: bool) -> SetLine:
    return SetLine(runs_of(line, typesetter.notation), partial(_advance, typesetter, bold))


@lru_cache(maxsize=8192)
def _ink_width(text: str, font: FontProperties) -> float:
    with ignore_missing_glyphs():
        return float(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0])


def text_width(text: str, font: FontProperties) -> float:
    """Return the width in ems. matplotlib measures ink, so spaces count only between two bars."""
    return (_ink_width(f"|{text}|", font) - _ink_width("||", font)) / font.get_size_in_points()


@lru_cache(maxsize=8192)
def _advance(typesetter: Typesetter, bold: bool, text: str, italic: bool) -> float:
    font = typesetter.font(text, _MEASURING_SIZE, bold, italic)
    return text_width(text, font) + _AFTER_ITALIC * italic


class MathTextLine(Text):
    """A Text that sets its mathematics when drawn, so that `get_text` and `set_text` stay plain.

    mathtext would have no fallback for letters that its font lacks, and is many times slower.
    """

    def __init__(self, line: frame.Text, typesetter: Typesetter, em: float) -> None:
        self.line, self._lettering = line, typesetter
        font = typesetter.font(line.text, em * line.scale, line.bold)
        super().__init__(*line.baseline, line.text, fontproperties=font, parse_math=False)
        self.set(rotation=90 * line.rotated, rotation_mode="anchor")
        self.set_horizontalalignment("center" if line.centred else "left")

    def _pieces(self) -> list[Artist]:
        """Return an artist for each run and fraction bar, or none if the whole line is plain."""
        typesetter, bold, size = self._lettering, self.line.bold, float(self.get_fontsize())
        line = _set_line(self.get_text(), typesetter, bold)
        is_plain = all(each.text == self.get_text() and not each.italic for each in line.texts)
        if is_plain or self.figure is None:
            return []
        anchor = self.get_transform().transform(self.get_position())
        before = _SHARE_BEFORE_ANCHOR[self.get_horizontalalignment()] * line.width
        ems = Affine2D().translate(-before, 0).scale(size * self.figure.dpi / POINTS_PER_INCH)
        ems.rotate_deg(self.get_rotation()).translate(*anchor)
        pieces: list[Artist] = []
        for x, rise, scale, text, italic in line.texts:
            if words := text.strip(" "):  # SVG would drop the spaces at either end
                indent = scale * _advance(typesetter, bold, text[: text.index(words)], False)
                piece = Text(x + indent, rise, words)
                piece.update_from(self)
                font = typesetter.font(text, size * scale, bold, italic)
                piece.set(fontproperties=font, transform=ems, figure=self.figure, ha="left")
                piece.set(rotation_mode="anchor", parse_math=False)
                pieces.append(piece)
        for start, end, rise in line.bars:
            bar = Rectangle((start, rise - BAR_THICKNESS / 2), end - start, BAR_THICKNESS)
            bar.set(facecolor=self.get_color(), linewidth=0, transform=ems, snap=False)
            pieces.append(bar)
        return pieces

    def draw(self, renderer: RendererBase) -> None:
        with ignore_missing_glyphs():
            pieces = self._pieces()
            for piece in pieces:
                piece.draw(renderer)
            if not pieces:
                super().draw(renderer)

    def get_window_extent(self, renderer: RendererBase | None = None, dpi: Any = None) -> Bbox:
        with ignore_missing_glyphs():
            texts = (piece for piece in self._pieces() if isinstance(piece, Text))
            boxes = [text.get_window_extent(renderer, dpi) for text in texts]
            return Bbox.union(boxes) if boxes else super().get_window_extent(renderer, dpi)
