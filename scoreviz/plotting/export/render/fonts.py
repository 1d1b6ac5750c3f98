"""The fonts of a figure: ours, and installed ones for the letters that ours lack."""

from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import matplotlib
from matplotlib.font_manager import findSystemFonts, fontManager, ttfFontProperty
from matplotlib.ft2font import FaceFlags, FT2Font

from scoreviz.plotting.style import FAMILY, font_file

REGULAR, SEMIBOLD, BOLD = 400, 600, 700
_SHIPPED = Path(matplotlib.get_data_path(), "fonts", "ttf")
_SYMBOLS, _SYMBOLS_FILE = "DejaVu Sans", _SHIPPED / "DejaVuSans.ttf"


class Face(NamedTuple):
    family: str
    regular: Path
    bold: Path
    bold_weight: int
    italic: Path | None  # for variables, if this face sets mathematics
    look_alikes: tuple[str, ...]  # of about the same width, for a reader who lacks it


SANS = Face(
    FAMILY,
    font_file("Regular"),
    font_file("Semibold"),
    SEMIBOLD,
    None,
    ("Source Sans 3", "Calibri", "Carlito", "Lato", "Helvetica", "Arial", "Liberation Sans"),
)
SERIF = Face(
    "STIXGeneral",
    _SHIPPED / "STIXGeneral.ttf",
    _SHIPPED / "STIXGeneralBol.ttf",
    BOLD,
    _SHIPPED / "STIXGeneralItalic.ttf",
    ("STIX Two Text", "Times New Roman", "Times", "Liberation Serif", "Nimbus Roman"),
)


def families_for(text: str, face: Face) -> list[str]:
    """The face's family, then those that have the letters it lacks."""
    _register(SANS.regular, REGULAR)
    _register(SANS.bold, SEMIBOLD)
    _register(_SHIPPED / "DejaVuSans-Bold.ttf", SEMIBOLD)
    others = [_register(path, REGULAR, SEMIBOLD, BOLD) for path in _fallbacks(text, face)]
    return [face.family, _SYMBOLS, *others]


def embeds_as_truetype(text: str, face: Face) -> bool:
    """Whether all the fonts that this text needs can go into a PDF as TrueType."""
    return all(map(_is_truetype, _fallbacks(text, face)))


def _fallbacks(text: str, face: Face) -> list[Path]:
    letters = frozenset(map(ord, text))
    return _covering(letters - _letters(face.regular) - _letters(_SYMBOLS_FILE))


@lru_cache(maxsize=256)
def _covering(lacking: frozenset[int]) -> list[Path]:
    """Few installed fonts that between them have as many of these letters as can be had."""
    chosen = []
    while lacking and _installed():
        best = max(_installed(), key=lambda path: len(lacking & _letters(path)))
        if not lacking & _letters(best):
            break
        chosen.append(best)
        lacking -= _letters(best)
    return chosen


@cache
def _installed() -> list[Path]:
    """Upright fonts, the plainest first. matplotlib's own list misses those installed lately."""
    ranked = []
    for name in findSystemFonts():
        try:
            font = FT2Font(name)
            entry = ttfFontProperty(font)
        except (OSError, RuntimeError, NotImplementedError):  # damaged, or only bitmaps
            continue
        if entry.style == "normal" and FaceFlags.COLOR not in font.face_flags:
            heaviness = abs(int(entry.weight) - REGULAR)
            ranked.append((heaviness, not _is_truetype(Path(name)), Path(name)))
    return [path for *_, path in sorted(ranked)]


@cache
def _is_truetype(path: Path) -> bool:
    """Whether its outlines are TrueType's, and not PostScript's."""
    from fontTools.ttLib import TTFont

    with TTFont(path, fontNumber=0, lazy=True) as font:
        return "glyf" in font


@cache
def _letters(path: Path) -> frozenset[int]:
    return frozenset(FT2Font(str(path)).get_charmap())


@cache
def _register(path: Path, *weights: int) -> str:
    """Offer this file at these weights, since matplotlib logs each weight that it cannot match."""
    entry = ttfFontProperty(FT2Font(str(path)))
    fontManager.addfont(path)
    fontManager.ttflist[:0] = [replace(entry, weight=weight) for weight in weights]
    return entry.name
