"""A Loss from a formula: its minimizer, link and properties, all found numerically."""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

import numpy as np

from scoreviz.core.errors import InputError
from scoreviz.model.formula.balls import (
    Evaluation,
    Program,
    Undefined,
    accurate,
    sign,
    to_float,
)
from scoreviz.model.formula.derived_link import Derived
from scoreviz.model.formula.precision import FLOAT_BITS, precision
from scoreviz.model.formula.solver import Solver
from scoreviz.model.formula.survey import Survey, sides
from scoreviz.model.formula.syntax import parse
from scoreviz.model.functions import Function, sigmoid
from scoreviz.model.links.link import SLOPE_RATIO, Link
from scoreviz.model.losses.loss import Loss
from scoreviz.model.losses.properties import ROUND_ETAS, TRIED_ETAS, shared_score, wrong_sign_eta
from scoreviz.model.minimizer import span
from scoreviz.model.posterior import Posterior

_LARGEST_AT_ZERO = 1e100
_WIDER_GAP = 64  # times the gap at which a knot's sides are sampled
_KINK_SHARE = 0.99  # of the slope's change over the wider gap, that a kink makes at once
_LEAST_KINK = 1e-12  # relative to the slope; a smaller change is rounding
_NEARLY_HALF = 0.49  # so that a move of exactly half counts, however it rounds
_SCALES = (1e-60, 1e60)  # beyond these, the survey's samples are too sparse to give a scale
_MOST_LOG_ODDS = 25  # keeps an η written with 13 digits short of 1


@lru_cache(maxsize=32)
def typed_loss(formula: str) -> Loss:
    """Raises InputError, with the cause, for a formula that is no loss or is past a limit."""
    survey = Survey(Program(parse(formula)))
    if not to_float(survey.value(0.0)) <= _LARGEST_AT_ZERO:
        raise InputError("The loss at t = 0 is above 1e100, or could not be evaluated.")
    solver = Solver(survey)
    kinks = tuple(knot for knot in survey.signed_knots if _is_kink(survey, knot))
    chord = _chord(survey, solver.jumps)
    established = True if solver.complete else None
    loss = Loss(
        title="Typed",
        formula=formula,
        value=_elementwise(lambda t: _part(survey.program, t, 0)),
        slope=_elementwise(lambda t: _part(survey.program, t, 1)),
        best=lru_cache(maxsize=4096)(solver.optimum),
        best_formula="",
        link=None,
        convex=False if chord else established,
        chord=chord,
        kinks=kinks,
        jumps=solver.jumps,
        stalls=tuple(knot for knot in survey.knots if _is_stall(survey, knot)),
        wrong_sign_risk=solver.wrong_sign_risk,
        numerical=True,
        scale=_scale(survey),
        telling_etas=_telling_etas(survey, kinks + solver.jumps),
    )
    loss = replace(loss, calibrated=established if wrong_sign_eta(loss) is None else False)
    if shared_score(loss):
        return loss
    # Best scores that differ by less than a float can show give neither a link nor a witness.
    first, second = (loss.minimizer(Posterior.of(eta)) for eta in ROUND_ETAS)
    if first == second or not established:
        return replace(loss, link_uncertain=True)
    return replace(loss, link=_link(loss))


def constant_value(text: str) -> float:
    """The value of a formula without t, such as log(3)/2."""
    tree = parse(text)
    if not tree.constant:
        raise InputError("Give a number here, without t.")
    try:
        value = to_float(Program(tree).value(0))
    except Undefined as fault:
        raise InputError(f"That has no value: {fault}.") from None
    if math.isnan(value):
        raise InputError("That could not be evaluated.")
    return value


def _elementwise(function: Callable[[float], float]) -> Function:
    return lambda t: np.array([function(each) for each in t.ravel().tolist()]).reshape(t.shape)


def _part(program: Program, t: float, index: int) -> float:
    """The value (0) or slope (1) at t, or NaN where it cannot be had."""

    def as_float(sample: Evaluation) -> float:
        return to_float(sample.slope if index else sample.value)

    try:
        return as_float(program.refined(t, lambda sample: not math.isnan(as_float(sample))))
    except Undefined:
        return math.nan


@precision(FLOAT_BITS)
def _is_kink(survey: Survey, knot: float) -> bool:
    """Across a kink the slope changes as much over a tiny gap as over a wider one."""
    left, right = (survey.sample(t).slope for t in sides(knot))
    gap = _WIDER_GAP * (sides(knot)[1] - knot)
    wide = [
        survey.program.refined(knot + s * gap, lambda x: accurate(x.slope)).slope for s in (1, -1)
    ]
    change = abs(right - left)
    return bool(change > _KINK_SHARE * abs(wide[0] - wide[1]) and change > _LEAST_KINK * abs(left))


def _is_stall(survey: Survey, knot: float) -> bool:
    """Whether φ(t) and φ(−t) both level off here, which makes the risk level at every η."""
    return all(
        math.prod(sign(survey.sample(t).slope) for t in sides(score)) <= 0
        for score in (knot, 0.0 - knot)
    )


def _chord(survey: Survey, jumps: tuple[float, ...]) -> tuple[float, float] | None:
    """Two scores with the slope at the first above that at the second, or astride a jump."""
    if jumps:
        gap = abs(jumps[0]) / 100 or 0.01
        return jumps[0] - gap, jumps[0] + gap
    scores = [-t for t in survey.scores[::-1]] + survey.scores
    known = [t for t in scores if survey.sample(t).slope.is_finite()]
    readable = [t for t in known if float(f"{t:.4g}") == t]
    # The pair is quoted to the user, so the roundest scores are tried first.
    for tried in ([t for t in readable if abs(t) <= 8 and t % 0.5 == 0], readable, known):
        falls = [
            (a, b) for a, b in pairwise(tried) if survey.sample(a).slope > survey.sample(b).slope
        ]
        if falls:
            return max(falls, key=lambda ends: (ends[1] - ends[0]) / (1 + ends[0] * ends[0]))
    return None


@precision(FLOAT_BITS)
def _scale(survey: Survey) -> float:
    """The smallest score at which φ has moved by half of φ(0)."""
    start = survey.value(0.0)
    for t in survey.scores if start > 0 else ():
        if any(abs(survey.sample(s * t).value - start) > _NEARLY_HALF * start for s in (1, -1)):
            return t if _SCALES[0] < t < _SCALES[1] else 1.0
    return 1.0


def _telling_etas(survey: Survey, corners: tuple[float, ...]) -> tuple[Fraction, ...]:
    """A corner is the best score for a whole range of η, so try two inside each such range."""
    etas = set()
    for knot in {abs(corner) for corner in corners}:
        low, high = (math.copysign(1, t) * survey.pairs[abs(t)].log_odds for t in sides(knot))
        for log_odds in np.clip(np.linspace(low, high, 6)[3:5], -_MOST_LOG_ODDS, _MOST_LOG_ODDS):
            etas.add(Fraction(f"{sigmoid(np.abs(log_odds)):.13g}"))
    return tuple(etas)


def _link(loss: Loss) -> Link:
    """The η at which t is stationary, held constant beyond the scores that are ever best."""
    spans = [span(loss.minimizer(Posterior.of(eta))) for eta in TRIED_ETAS]
    sizes = [abs(end) for ends in spans for end in ends]
    nearest = sizes[1] if sizes[1] <= min(sizes[2:]) else 0.0
    farthest, side = max(sizes), 1 if spans[-1][1] > 0 else -1
    certain = min(abs(end) for end in spans[-1]) if max(sizes[:-2]) <= max(sizes[-2:]) else math.inf
    shape = Derived(loss.formula, side, nearest, farthest, certain, extreme=sizes[-3])
    return Link("Derived", SLOPE_RATIO, shape)
