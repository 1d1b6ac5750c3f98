"""Exact values as text: ½ log 3, √3/2, −log 4."""

from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple
from unicodedata import numeric

from scoreviz.model.exact import Log, Surd, exact_values
from scoreviz.model.scene import Scene

_GLYPHS = {str(Fraction(numeric(glyph)).limit_denominator(8)): glyph for glyph in "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"}


class ExactForms(NamedTuple):
    """Each is empty where there is no exact form to give."""

    score: str = ""
    least_risk: str = ""
    reported: str = ""


def coefficient(number: Fraction) -> str:
    """A fraction that is about to multiply something."""
    return _GLYPHS.get(str(number)) or (f"({number})" if number.denominator > 1 else str(number))


def log_text(value: Log) -> str:
    if value.argument == 1:
        return "0"
    size = abs(value.factor)
    sign = "−" if value.factor < 0 else ""
    factor = f"{coefficient(size)} " if size != 1 else ""
    argument = f" {value.argument}" if value.argument.denominator == 1 else f"({value.argument})"
    return f"{sign}{factor}log{argument}"


def surd_text(value: Surd) -> str:
    if value.radicand == 1:
        return str(value.factor)
    top, bottom = value.factor.numerator, value.factor.denominator
    return f"{top if top != 1 else ''}√{value.radicand}{f'/{bottom}' if bottom != 1 else ''}"


def _probability_text(favour: Surd, against: Surd) -> str:
    if favour.radicand == against.radicand:
        return str(favour.factor / (favour.factor + against.factor))
    parts = sorted((favour, against), key=lambda part: part.radicand)
    return f"{surd_text(favour)}/({' + '.join(map(surd_text, parts))})"


@lru_cache(maxsize=4)
def exact_forms(scene: Scene) -> ExactForms:
    if (values := exact_values(scene)) is None:
        return ExactForms()
    risk, odds = values.least_risk, values.reported_odds
    return ExactForms(
        log_text(values.score),
        surd_text(risk) if isinstance(risk, Surd) else " + ".join(map(log_text, risk)),
        _probability_text(*odds) if odds else "",
    )
