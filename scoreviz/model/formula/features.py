"""What a survey shows of a loss's shape: kinks, dents, its scale, and where a best score sticks."""

import math
from fractions import Fraction
from itertools import pairwise

import numpy as np

from scoreviz.model.formula.balls import MOST_BITS, sign
from scoreviz.model.formula.partials import CLASSES
from scoreviz.model.formula.precision import FLOAT_BITS, precision
from scoreviz.model.formula.survey import MOSTLY, Survey, beside
from scoreviz.model.functions import sigmoid

_LEAST_KINK = 1e-12  # relative to the slope; a smaller change is rounding
_NEARLY_HALF = 0.49  # so that a move of exactly half counts, however it rounds
_SCALES = (1e-60, 1e60)  # beyond these, the survey's samples are too sparse to give a scale
_MOST_LOG_ODDS = 25  # keeps an η written with 13 digits short of 1


@precision(FLOAT_BITS)
def is_kink(survey: Survey, label: int, knot: float) -> bool:
    """Across a kink the slope changes as much over a tiny gap as over a wider one."""
    (left, far_left), (right, far_right) = (
        [pair.samples[label].slope for pair in survey.approach(knot, way)] for way in (-1, 1)
    )
    change = abs(right - left)
    return bool(change > MOSTLY * abs(far_right - far_left) and change > _LEAST_KINK * abs(left))


def is_stall(survey: Survey, knot: float) -> bool:
    """Whether both losses level off here, which makes the risk level at every η."""
    return all(
        math.prod(sign(survey.sample(label, t).slope) for t in beside(knot)) <= 0
        for label in CLASSES
    )


def chord(survey: Survey, label: int, jumps: tuple[float, ...]) -> tuple[float, float] | None:
    """Two scores with the slope at the first above that at the second, or astride a jump."""
    if jumps:
        gap = abs(jumps[0]) / 100 or 0.01
        return jumps[0] - gap, jumps[0] + gap
    slopes = {t: survey.sample(label, t).slope for t in survey.scores}
    known = [t for t, slope in slopes.items() if slope.is_finite()]
    readable = [t for t in known if float(f"{t:.4g}") == t]
    # The pair is quoted to the user, so the roundest scores are tried first.
    for tried in ([t for t in readable if abs(t) <= 8 and t % 0.5 == 0], readable, known):
        if falls := [(a, b) for a, b in pairwise(tried) if slopes[a] > slopes[b]]:
            return max(falls, key=lambda ends: (ends[1] - ends[0]) / (1 + ends[0] * ends[0]))
    return None


@precision(MOST_BITS)
def scale(survey: Survey) -> float:
    """The smallest size of score at which a loss has moved by half its height at 0."""
    sizes = []
    for label in survey.partials.distinct:
        start = survey.value(label, 0.0)
        moves = {t: survey.sample(label, t).value - start for t in survey.scores}
        falls = [-move.upper() for move in moves.values() if move < 0]
        if falls:
            enough = _NEARLY_HALF * max(falls)
            sizes += [abs(t) for t, move in moves.items() if abs(move) > enough]
    size = min(sizes, default=1.0)
    return size if _SCALES[0] < size < _SCALES[1] else 1.0


def telling_etas(survey: Survey, corners: tuple[float, ...]) -> tuple[Fraction, ...]:
    """A corner is the best score for a whole range of η, so try two inside each such range."""
    etas = set()
    for knot in corners:
        low, high = (survey.pairs[t].log_odds for t in beside(knot))
        inside = np.clip(np.linspace(low, high, 6)[3:5], -_MOST_LOG_ODDS, _MOST_LOG_ODDS)
        for log_odds in np.abs(inside) if survey.partials.symmetric else inside:
            etas.add(Fraction(f"{sigmoid(log_odds):.13g}"))
    return tuple(sorted(etas))
