"""Typesets LaTeX as SVG outlines, which need no font and no display."""

import re
from contextlib import suppress
from functools import lru_cache
from threading import Lock
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # its parsers are slow to import
    from scoreviz.notation.prose import Span

SET_AT = 100  # pixels to the em; the outlines are scaled from there
# ziamath would space a sign here as it does a subtraction.
_SIGN = re.compile(r"((?:[(\[,=<>]|\\(?:to|approx|[lg]eq?|cdot|times))\s*)([+-])")
# It would also leave these Greek letters upright, even where no command such as \mathrm asks.
_VARIANT = re.compile(r"(?<!math..\{|symbol\{)\\(?:phi|epsilon|var(?:theta|rho|pi))(?![a-zA-Z])")
_ziamath_lock = Lock()  # ziamath reads its font through one shared stream


@lru_cache(maxsize=256)
def typeset(latex: str, *, inline: bool = False) -> bytes:
    """Return a formula as SVG outlines, with its baseline at a height of 0."""
    from ziamath.config import config  # slow to import
    from ziamath.zmath import Latex

    config.svg2 = False  # Qt does not draw SVG 2's symbols
    latex = _VARIANT.sub(r"{\\mathit{\g<0>}}", latex)
    with _ziamath_lock:
        return str(Latex(latex, size=SET_AT, inline=inline).svg()).encode()


@lru_cache(maxsize=2048)
def formula_svg(formula: "Span") -> bytes:
    """Typeset a formula as SVG, or return b"" if that fails. The first call for each is slow."""
    with suppress(Exception):  # ziamath's errors share no base class
        latex = _SIGN.sub(r"\1{\2}", formula.text)
        return typeset(latex, inline="display" not in formula.styles)
    return b""


def view_box(svg: bytes) -> tuple[float, ...]:
    """Return the left, top, width and height of a typeset formula, in ems from its origin."""
    return tuple(float(each) / SET_AT for each in re.findall(rb'viewBox="(.*?)"', svg)[0].split())
