"""A Loss from a formula: its minimizer, link and properties, all found numerically."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from scoreviz.core.errors import InputError
from scoreviz.model.formula import features
from scoreviz.model.formula.balls import Evaluation, Program, Undefined, to_float
from scoreviz.model.formula.derived_link import derive
from scoreviz.model.formula.partials import POSITIVE, Partials
from scoreviz.model.formula.solver import Solver
from scoreviz.model.formula.stable import stable
from scoreviz.model.formula.survey import Survey, beside
from scoreviz.model.formula.syntax import Node, parse
from scoreviz.model.functions import Function
from scoreviz.model.links.link import PAIR_RATIO, SLOPE_RATIO, Link
from scoreviz.model.losses.loss import Loss, Partial
from scoreviz.model.losses.properties import ROUND_ETAS, shared_score, wrong_sign_eta
from scoreviz.model.posterior import Posterior

_LARGEST_AT_ZERO = 1e100


@lru_cache(maxsize=32)
def typed_loss(positive: Node, negative: Node | None = None) -> Loss:
    """The loss with these two sides, or the margin loss `positive`. Its display text is empty.

    Raises InputError, with the cause, for a formula that is no loss or is past a limit.
    """
    trees = stable(positive), negative and stable(negative)
    survey = Survey(Partials(*trees))
    solver = Solver(survey)
    sides = [_side(tree, label, survey, solver) for label, tree in enumerate(trees) if tree]
    chords = (features.chord(survey, label, side.jumps) for label, side in enumerate(sides))
    chord = next(filter(None, chords), None)
    established = True if solver.complete else None
    loss = Loss(
        **vars(sides[POSITIVE]),
        negative=sides[-1] if negative else None,
        title="Typed",
        best=lru_cache(maxsize=4096)(solver.optimum),
        best_formula="",
        link=None,
        convex=False if chord else established,
        chord=chord,
        stalls=tuple(
            t for t in survey.knots if (negative or t >= 0) and features.is_stall(survey, t)
        ),
        passed=solver.passed,
        wrong_sign_risk=solver.wrong_sign_risk,
        wrong_sign_cost=solver.wrong_sign_cost,
        numerical=True,
        scale=features.scale(survey),
    )
    loss = replace(loss, telling_etas=features.telling_etas(survey, loss.corners))
    loss = replace(loss, calibrated=established if wrong_sign_eta(loss) is None else False)
    if shared_score(loss):
        return loss
    # Best scores that differ by less than a float can show give neither a link nor a witness.
    first, second = (loss.minimizer(Posterior.of(eta)) for eta in ROUND_ETAS)
    if first == second or not established:
        return replace(loss, link_uncertain=True)
    formula = SLOPE_RATIO if loss.symmetric else PAIR_RATIO
    return replace(loss, link=Link("Derived", formula, derive(loss, trees, survey)))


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


def _side(tree: Node, label: int, survey: Survey, solver: Solver) -> Partial:
    program = Program(tree)
    if not abs(_part(program, 0.0, 0)) <= _LARGEST_AT_ZERO:
        name = survey.partials.name(label)
        raise InputError(f"{name} at t = 0 is above 1e100 in size, or could not be evaluated.")
    kinks = tuple(knot for knot in survey.knots if features.is_kink(survey, label, knot))

    def slope(t: float) -> float:
        found = _part(program, t, 1)
        if t not in survey.knots or t in kinks:
            return found
        # Parts may have kinks that cancel, as in max(t, 0) + log(1 + exp(−|t|)).
        low, high = sorted(_part(program, near, 1) for near in beside(t))
        return found if low <= found <= high else (low + high) / 2

    return Partial(
        formula="",
        value=_elementwise(lambda t: _part(program, t, 0)),
        slope=_elementwise(slope),
        kinks=kinks,
        jumps=solver.jumps(label),
    )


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
