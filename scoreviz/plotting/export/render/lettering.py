"""Measures and draws one line of text, with its variables in italics and its powers raised."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

from matplotlib.backend_bases import RendererBase
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, Bbox

from scoreviz.plotting.export.page import POINTS_PER_INCH
from scoreviz.plotting.export.render.fonts import REGULAR, Face, families_for
from scoreviz.plotting.export.render.notation import Notation, Run, runs_of

_RAISED_SIZE, _RISE = 0.72, 0.38  # ems
_AFTER_ITALIC = 0.04  # ems, so that a slanted letter does not lean on the next
_MEASURING_SIZE = 100
_SHARE_BEFORE_ANCHOR = {"left": 0.0, "center": 0.5, "right": 1.0}


@contextmanager
def missing_letters_allowed() -> Iterator[None]:
    """A letter that no font has is drawn as a box, which says enough."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


class Lettering(NamedTuple):
    face: Face
    notation: Notation
    stretch: float = 1  # allows for a wider font than the one measured

    def for_prose(self) -> "Lettering":
        """For words that a user may have written."""
        return self._replace(notation="prose") if self.notation == "label" else self

    def font(self, text: str, size: float, bold: bool = False) -> FontProperties:
        weight = self.face.bold_weight if bold else REGULAR
        families = families_for(text, self.face)
        return FontProperties(family=families, weight=weight, size=size, math_fontfamily="stix")

    def measure(self, line: str, bold: bool) -> float:
        """The width in ems."""
        runs = runs_of(line, self.notation)
        return self.stretch * sum(_advance(run, self, bold) for run in runs)


def _font_of(run: Run, lettering: Lettering, size: float, bold: bool) -> FontProperties:
    font = lettering.font(run.text, size * _RAISED_SIZE if run.kind == "raised" else size, bold)
    if run.kind == "variable":
        font.set_style("italic")
    return font


@lru_cache(maxsize=64)
def _ink_width(text: str, font: FontProperties) -> float:
    with missing_letters_allowed():
        return float(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0])


@lru_cache(maxsize=8192)
def _advance(run: Run, lettering: Lettering, bold: bool) -> float:
    font = _font_of(run, lettering, _MEASURING_SIZE, bold)
    # matplotlib measures ink. Between two bars, spaces and side bearings count too.
    fenced, fence = _ink_width(f"|{run.text}|", font), _ink_width("||", font)
    correction = _AFTER_ITALIC if run.kind == "variable" else 0
    return (fenced - fence) / _MEASURING_SIZE + correction


class Line(Text):
    """Text that sets its mathematics as it is drawn, so that `get_text` and `set_text` stay plain.

    mathtext would have no fallback for letters that its font lacks, and is many times slower.
    """

    def __init__(
        self, x: float, y: float, text: str, lettering: Lettering, size: float, *, bold: bool
    ) -> None:
        self._lettering, self._bold = lettering, bold
        font = lettering.font(text, size, self._bold)
        super().__init__(x, y, text, fontproperties=font, rotation_mode="anchor", parse_math=False)

    def _pieces(self) -> list[Text]:
        """One Text for each run, or none if the whole line is plain."""
        lettering, bold, size = self._lettering, self._bold, float(self.get_fontsize())
        runs = runs_of(self.get_text(), lettering.notation)
        if all(run.kind == "text" for run in runs) or self.figure is None:
            return []
        anchor = self.get_transform().transform(self.get_position())
        ems = Affine2D().scale(size * self.figure.dpi / POINTS_PER_INCH)
        ems.rotate_deg(self.get_rotation()).translate(*anchor)
        before = _SHARE_BEFORE_ANCHOR[self.get_horizontalalignment()]
        x, pieces = -before * lettering.measure(self.get_text(), bold), []
        for run in runs:
            if words := run.text.strip(" "):  # SVG would drop the spaces at either end
                indent = _advance(Run(run.text[: run.text.index(words)]), lettering, bold)
                piece = Text(x + indent, _RISE if run.kind == "raised" else 0, words)
                piece.update_from(self)
                font = _font_of(run, lettering, size, bold)
                piece.set(fontproperties=font, transform=ems, figure=self.figure, ha="left")
                piece.set(rotation_mode="anchor", parse_math=False)
                pieces.append(piece)
            x += _advance(run, lettering, bold)
        return pieces

    def draw(self, renderer: RendererBase) -> None:
        with missing_letters_allowed():
            pieces = self._pieces()
            for piece in pieces:
                piece.draw(renderer)
            if not pieces:
                super().draw(renderer)

    def get_window_extent(self, renderer: RendererBase | None = None, dpi: Any = None) -> Bbox:
        with missing_letters_allowed():
            boxes = [piece.get_window_extent(renderer, dpi) for piece in self._pieces()]
            return Bbox.union(boxes) if boxes else super().get_window_extent(renderer, dpi)
