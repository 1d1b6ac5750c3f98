"""Chooses a figure's fonts, with fallbacks for missing letters, and embeds them in SVG."""

import base64
import html
import io
import re
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import matplotlib
from fontTools.ttLib import TTFont
from matplotlib.font_manager import findSystemFonts, fontManager, ttfFontProperty
from matplotlib.ft2font import FaceFlags, FT2Font

from scoreviz.notation.inline import unmarked
from scoreviz.plotting.style import FAMILY, font_file

REGULAR, SEMIBOLD, BOLD = 400, 600, 700
TRUETYPE, _OUTLINES = 42, 3  # the kinds of font that a PDF can hold
_MATPLOTLIB_FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")
_SYMBOLS, _SYMBOLS_FILE = "DejaVu Sans", _MATPLOTLIB_FONTS / "DejaVuSans.ttf"


class Typeface(NamedTuple):
    """A font family and its files."""

    family: str
    regular: Path
    bold: Path
    bold_weight: int
    italic: Path  # for variables
    look_alikes: tuple[str, ...]  # of about the same width, for a reader who lacks it


SANS = Typeface(
    FAMILY,
    font_file("Regular"),
    font_file("Semibold"),
    SEMIBOLD,
    font_file("It"),
    ("Source Sans 3", "Calibri", "Carlito", "Lato", "Helvetica", "Arial", "Liberation Sans"),
)
SERIF = Typeface(
    "STIXGeneral",
    _MATPLOTLIB_FONTS / "STIXGeneral.ttf",
    _MATPLOTLIB_FONTS / "STIXGeneralBol.ttf",
    BOLD,
    _MATPLOTLIB_FONTS / "STIXGeneralItalic.ttf",
    ("STIX Two Text", "Times New Roman", "Times", "Liberation Serif", "Nimbus Roman"),
)


def families_for(text: str, face: Typeface) -> list[str]:
    """Return the typeface's family, followed by those that have the letters it lacks."""
    _register(SANS.regular, REGULAR)
    _register(SANS.bold, SEMIBOLD)
    _register(SANS.italic, REGULAR, SEMIBOLD)
    _register(_MATPLOTLIB_FONTS / "DejaVuSans-Bold.ttf", SEMIBOLD)
    _register(_MATPLOTLIB_FONTS / "DejaVuSans-BoldOblique.ttf", SEMIBOLD)
    others = [_register(path, REGULAR, SEMIBOLD, BOLD) for path in _fallbacks(text, face)]
    return [face.family, _SYMBOLS, *others]


def pdf_font_type(text: str, face: Typeface) -> int:
    """Return how a PDF can hold the fonts that this text needs: as TrueType, or as outlines."""
    return TRUETYPE if all(map(_is_truetype, _fallbacks(text, face))) else _OUTLINES


def _fallbacks(text: str, face: Typeface) -> list[Path]:
    letters = frozenset(map(ord, unmarked(text)))
    return _covering(letters - _letters(face.regular) - _letters(_SYMBOLS_FILE))


@lru_cache(maxsize=256)
def _covering(lacking: frozenset[int]) -> list[Path]:
    """Choose a few installed fonts that together have as many of these letters as possible."""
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
    """List the upright system fonts, regular weights first. matplotlib's list misses new ones."""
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
    """Return whether a font has TrueType outlines, and not PostScript ones."""
    with TTFont(path, fontNumber=0, lazy=True) as font:
        return "glyf" in font


@cache
def _letters(path: Path) -> frozenset[int]:
    return frozenset(FT2Font(str(path)).get_charmap())


@cache
def _register(path: Path, *weights: int) -> str:
    """Register a font at these weights, since matplotlib logs each weight that it cannot match."""
    entry = ttfFontProperty(FT2Font(str(path)))
    fontManager.addfont(path)
    fontManager.ttflist[:0] = [replace(entry, weight=weight) for weight in weights]
    return entry.name


_TEXT = re.compile(r'<text style="([^"]*)"[^>]*>([^<]*)<')


def with_fonts(svg: str, face: Typeface) -> str:
    """Embed the letters in use, for browsers, and name similar fonts, for editors."""
    letters: dict[tuple[Path, int, str], str] = {}
    for css, text in _TEXT.findall(svg):
        if "italic" in css:
            variant = face.italic, REGULAR, "italic"
        elif "font-weight" in css:
            variant = face.bold, face.bold_weight, "normal"
        else:
            variant = face.regular, REGULAR, "normal"
        letters[variant] = letters.get(variant, "") + html.unescape(text)
    rules = "".join(
        f"@font-face {{font-family: '{face.family}'; font-weight: {weight}; font-style: {slant}; "
        f"src: url(data:font/woff;base64,{_subset(path, text)})}}\n"
        for (path, weight, slant), text in letters.items()
    )
    first = f"font-family: '{face.family}', "
    svg = svg.replace(first, first + "".join(f"'{name}', " for name in face.look_alikes))
    return svg.replace("<defs>", f'<defs>\n  <style type="text/css">\n{rules}  </style>', 1)


def _subset(path: Path, text: str) -> str:
    from fontTools import subset  # slow to import

    options = subset.Options(hinting=False, layout_features=["kern", "liga"])
    options.drop_tables += ["FFTM", "SVG"]  # fontTools logs each table that it cannot subset
    subsetter, stream = subset.Subsetter(options), io.BytesIO()
    subsetter.populate(text=text)
    with TTFont(path, lazy=True, recalcTimestamp=False) as font:
        subsetter.subset(font)
        font.flavor = "woff"
        font.save(stream)
    return base64.b64encode(stream.getvalue()).decode()
