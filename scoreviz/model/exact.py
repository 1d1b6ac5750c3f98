"""Writes exact values for the logistic and exponential losses when η is a simple fraction."""

import math
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple
from unicodedata import numeric

from scoreviz.model.link_choice import split_shift
from scoreviz.model.scene import Scene

# Each loss's minimizer, as a multiple of the log-odds.
_MULTIPLES = {"logistic": Fraction(1), "exponential": Fraction(1, 2)}
LARGEST_SIMPLE = 12  # the largest numerator or denominator that is written as a fraction
GLYPHS = {Fraction(numeric(glyph)).limit_denominator(8): glyph for glyph in "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"}


class ExactForms(NamedTuple):
    """Exact values as text, such as ½ log 3. Each is empty if there is no exact form."""

    score: str = ""
    least_risk: str = ""
    reported: str = ""


def is_simple(number: Fraction) -> bool:
    return max(number.numerator, number.denominator) <= LARGEST_SIMPLE


def coefficient(number: Fraction) -> str:
    """Write a fraction that is about to multiply something, as in ½ or (3/7)."""
    return GLYPHS.get(number) or (f"({number})" if number.denominator > 1 else str(number))


def _root(number: Fraction) -> tuple[Fraction, int]:
    """Return a and b such that √number = a √b, with no square factor left in b."""
    product = number.numerator * number.denominator
    root = max(k for k in range(1, math.isqrt(product) + 1) if product % (k * k) == 0)
    return Fraction(root, number.denominator), product // root**2


def _root_text(number: Fraction) -> str:
    """Write the square root of a fraction, as in √3/2."""
    factor, radicand = _root(number)
    if radicand == 1:
        return str(factor)
    top, bottom = factor.numerator, factor.denominator
    return f"{top if top != 1 else ''}√{radicand}{f'/{bottom}' if bottom != 1 else ''}"


def _log_text(factor: Fraction, argument: Fraction) -> str:
    """Write a positive multiple of a logarithm, as in ½ log 3 or −log 4."""
    if argument <= 1:
        return "0" if argument == 1 else f"−{_log_text(factor, 1 / argument)}"
    start = "" if factor == 1 else f"{coefficient(factor)} "
    return f"{start}log {argument}" if argument.denominator == 1 else f"{start}log({argument})"


def _probability_text(odds: Fraction, power: Fraction) -> str:
    """Write the probability whose odds are these, raised to the power ½, 1 or 2."""
    raised, radicand = _root(odds) if power < 1 else (odds ** int(power), 1)
    if radicand == 1:
        return str(raised / (raised + 1))
    favour, against = map(Fraction, odds.as_integer_ratio())
    parts = sorted((favour, against), key=lambda part: _root(part)[1])
    return f"{_root_text(favour)}/({' + '.join(map(_root_text, parts))})"


@lru_cache(maxsize=4)
def exact_forms(scene: Scene) -> ExactForms:
    """Return the exact forms of the scene's minimizer, least risk and reported probability."""
    multiple, eta = _MULTIPLES.get(scene.loss.name), scene.eta
    if multiple is None or not (0 < eta < 1 and is_simple(eta) and is_simple(scene.weight)):
        return ExactForms()
    positive, negative = scene.weight * eta, 1 - eta
    odds, total = positive / negative, positive + negative
    score, risk, reported = _log_text(multiple, odds), _root_text(4 * positive * negative), ""
    if scene.loss.name == "logistic":
        terms = (_log_text(share, total / share) for share in (positive, negative))
        risk = _log_text(total, Fraction(2)) if odds == 1 else " + ".join(terms)
    elif (root := _root(odds))[1] == 1:  # ½ log 4 is log 2
        score = _log_text(Fraction(1), root[0])
    if scene.link.name in _MULTIPLES and not scene.link.settings:
        reported = _probability_text(odds, multiple / _MULTIPLES[scene.link.name])
    return ExactForms(score, risk, reported)


def reported_log_odds(scene: Scene) -> tuple[Fraction, Fraction] | None:
    """Return the slope and intercept of the reported log-odds against the weighted log-odds of η.

    The result is None unless the loss and the link are each logistic or exponential.
    """
    if not {scene.loss.name, scene.link.name} <= _MULTIPLES.keys():
        return None
    _, scale, offset = split_shift(scene.link)
    learned, assumed = _MULTIPLES[scene.loss.name], _MULTIPLES[scene.link.name]
    return scale * learned / assumed, offset / assumed
