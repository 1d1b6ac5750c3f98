"""Gives exact values for the logistic and exponential losses when η is a simple fraction."""

import math
from fractions import Fraction
from typing import NamedTuple

from scoreviz.model.link_choice import split_shift
from scoreviz.model.scene import Scene

# Each loss's minimizer, as a multiple of the log-odds.
LOG_ODDS_MULTIPLE = {"logistic": Fraction(1), "exponential": Fraction(1, 2)}
LARGEST_SIMPLE = 12  # the largest numerator or denominator that is written as a fraction


class Log(NamedTuple):
    """The number factor · log(argument), with an argument of at least 1."""

    factor: Fraction
    argument: Fraction


class Surd(NamedTuple):
    """The number factor · √radicand, with no square factor left in the radicand."""

    factor: Fraction
    radicand: int


class ExactValues(NamedTuple):
    """The minimizer, the minimum risk and the reported odds, in closed form."""

    score: Log
    least_risk: Surd | tuple[Log, ...]
    reported_odds: tuple[Surd, Surd] | None  # for and against, if the link is one of the two


def square_root(number: Fraction) -> Surd:
    """Return the square root of a fraction, simplified."""
    product = number.numerator * number.denominator
    root = max(k for k in range(1, math.isqrt(product) + 1) if product % (k * k) == 0)
    return Surd(Fraction(root, number.denominator), product // root**2)


def logarithm(factor: Fraction, argument: Fraction) -> Log:
    """Return factor · log(argument), simplified."""
    if argument < 1:
        factor, argument = -factor, 1 / argument
    root = square_root(argument)
    if factor.denominator == 2 and root.radicand == 1:
        return Log(2 * factor, root.factor)
    return Log(factor, argument)


def reported_log_odds(scene: Scene) -> tuple[Fraction, Fraction] | None:
    """Return the slope and intercept of the reported log-odds against the weighted log-odds of η.

    The result is None unless the loss and the link are each logistic or exponential.
    """
    if not {scene.loss.name, scene.link.name} <= LOG_ODDS_MULTIPLE.keys():
        return None
    _, scale, offset = split_shift(scene.link)
    learned, assumed = LOG_ODDS_MULTIPLE[scene.loss.name], LOG_ODDS_MULTIPLE[scene.link.name]
    return scale * learned / assumed, offset / assumed


def exact_values(scene: Scene) -> ExactValues | None:
    """Return a scene's exact values, or None unless its loss, η and weight are simple enough."""
    share = LOG_ODDS_MULTIPLE.get(scene.loss.name)
    simple = (
        max(scene.eta.denominator, scene.weight.numerator, scene.weight.denominator)
        <= LARGEST_SIMPLE
    )
    if share is None or not simple or not 0 < scene.eta < 1:
        return None
    positive, negative = scene.weight * scene.eta, 1 - scene.eta
    odds, total = positive / negative, positive + negative
    least_risk: Surd | tuple[Log, ...] = square_root(4 * positive * negative)
    if scene.loss.name == "logistic":
        shares = (total,) if odds == 1 else (positive, negative)
        least_risk = tuple(Log(s, total / (s if odds != 1 else positive)) for s in shares)
    reported = None
    if scene.link.name in LOG_ODDS_MULTIPLE and not scene.link.settings:
        power = share / LOG_ODDS_MULTIPLE[scene.link.name]
        parts = Fraction(odds.numerator), Fraction(odds.denominator)
        first, second = (square_root(p) if power < 1 else Surd(p ** int(power), 1) for p in parts)
        reported = first, second
    return ExactValues(logarithm(share, odds), least_risk, reported)
