"""Formats numbers, sets of scores and formulas as short text."""

import html
import math
import re
from fractions import Fraction

from scoreviz.core.numbers import short_text
from scoreviz.model.exact import LARGEST_SIMPLE
from scoreviz.model.minimizer import Interval, Minimizer, Unattained, Unique

_PROPER_NAMES = ("Savage", "Matsushita", "Brier")
_PLAIN_SIZES = (0.001, 1e5)  # written without an exponent
_FOUR_DECIMALS_BELOW = 0.01
# How near to 1 a number is when it gets six decimals, and when it is written as 1 − its gap.
_SIX_DECIMALS_GAP, _PROBABILITY_GAP, _FRACTION_GAP = 1e-3, 1e-5, 1e-7
_MOST_INTERVALS = 3


def number(value: float, *, signed: bool = False) -> str:
    """Format with three decimals, or with three significant digits if very small or large."""
    if math.isnan(value):
        return "unknown"
    if math.isinf(value):
        return "+∞" if value > 0 else "−∞"
    if value == 0:
        return "0"
    sign = "+" if signed else ""
    if _PLAIN_SIZES[0] <= abs(value) < _PLAIN_SIZES[1]:
        text = f"{value:{sign}.{4 if abs(value) < _FOUR_DECIMALS_BELOW else 3}f}"
    else:
        digits, exponent = f"{value:{sign}.2e}".split("e")
        text = f"{digits}e{int(exponent)}"
    return text.replace("-", "−")


def trimmed(value: float) -> str:
    """Format as `number` does, but write a whole number without decimals."""
    return number(value).removesuffix(".000") if value % 1 == 0 else number(value)


def magnitude(value: float) -> str:
    """Format a finite quantity that may have overflowed float64."""
    return "too large to compute" if math.isinf(value) else number(value)


def probability(value: float | Fraction) -> str:
    """Format a probability, without ever rounding it up to 1."""
    short_of_one = float(1 - value)
    if 0 < short_of_one < _PROBABILITY_GAP:
        return f"1 − {number(short_of_one)}"
    if 0 < short_of_one < _SIX_DECIMALS_GAP:
        return f"{float(value):.6f}".rstrip("0")
    return trimmed(float(value))


def fraction(value: Fraction) -> str:
    """Format as a fraction such as 3/4 where that is simple, and else as a decimal."""
    if value.denominator <= LARGEST_SIMPLE:
        return str(value)
    if 0 < 1 - value < _FRACTION_GAP:
        return f"1 − {float(1 - value):.3g}".replace("e-0", "e-").replace("-", "−")
    return short_text(value).replace("-", "−")


def class_name(sign: int) -> str:
    return "+1" if sign > 0 else "−1"


def interval(piece: Interval) -> str:
    if piece.low == piece.high:
        return f"{{{trimmed(piece.low)}}}"
    opening = "[" if piece.includes_low and math.isfinite(piece.low) else "("
    closing = "]" if piece.includes_high and math.isfinite(piece.high) else ")"
    return f"{opening}{trimmed(piece.low)}, {trimmed(piece.high).lstrip('+')}{closing}"


def scores(minimizer: Minimizer) -> str:
    """Format a minimizer's scores, as in '0.549', '[1, ∞)' or '→ +∞'."""
    if isinstance(minimizer, Unique):
        return trimmed(minimizer.score)
    if isinstance(minimizer, Unattained):
        if minimizer.jump is not None:
            side = "⁻" if minimizer.direction > 0 else "⁺"  # rising, it arrives from below
            return f"→ {trimmed(minimizer.jump)}{side}"
        return f"→ {number(minimizer.limits[0]) if minimizer.direction else '±∞'}"
    pieces = [interval(piece) for piece in minimizer.pieces]
    if len(pieces) > _MOST_INTERVALS:
        pieces[1:-1] = ["…"]
    return " ∪ ".join(pieces)


def statement(minimizer: Minimizer) -> str:
    """Format a minimizer as a statement, as in 't* = 0.549', 't* ∈ [1, ∞)' or 't → +∞'."""
    if isinstance(minimizer, Unattained):
        return f"t {scores(minimizer)}"
    relation = "∈" if minimizer.kind == "set" else "=" if minimizer.exact else "≈"
    return f"t* {relation} {scores(minimizer)}"


def in_sentence(title: str) -> str:
    """Lower a title's first letter, unless it starts with a person's name."""
    return title if title.startswith(_PROPER_NAMES) else title[0].lower() + title[1:]


def formula_html(formula: str) -> str:
    return re.sub(r"\^\{(.*?)\}", r"<sup>\1</sup>", html.escape(formula))


def formula_plain(formula: str) -> str:
    """Rewrite the scripts of display text for a terminal, as in e^(−2t)."""
    return re.sub(r"([_^])\{(.*?)\}", r"\1(\2)", re.sub(r"([_^])\{(.)\}", r"\1\2", formula))


def listed(items: list[str], conjunction: str = "and") -> str:
    """Join items as a sentence does, as in 'a, b and c'."""
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else items[0]


def unbreakable(sentences: str) -> str:
    """Insert no-break spaces, so that a line does not break inside a short formula."""
    return re.sub(r"(?<=\S) ([=−/]) ", "\u00a0\\1\u00a0", sentences)
