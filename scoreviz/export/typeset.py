"""Typesets a formula with matplotlib's mathtext."""

from functools import lru_cache

import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.mathtext import MathTextParser
from numpy.typing import NDArray

from scoreviz.export.figure import house_style

_PARSER = MathTextParser("agg")


@lru_cache(maxsize=256)
def typeset(latex: str, pixels: float) -> NDArray[np.uint8]:
    """How much ink each pixel has, for type of this size."""
    with house_style():
        font = FontProperties(size=pixels, math_fontfamily="stix")
        return np.array(_PARSER.parse(f"${latex}$", dpi=72, prop=font).image, dtype=np.uint8)
