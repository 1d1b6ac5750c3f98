"""A Loss from a formula: its minimizer, link and properties, all found numerically."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from scoreviz.core.errors import InputError
from scoreviz.model.formula.balls import BallFormula, Evaluation, Undefined, to_float
from scoreviz.model.formula.derived_link import derive_link
from scoreviz.model.formula.partials import POSITIVE, BallLosses
from scoreviz.model.formula.reading.meaning import parse
from scoreviz.model.formula.reading.tree import Node
from scoreviz.model.formula.sampling import (
    LossSamples,
    beside,
    critical_etas,
    is_kink,
    is_stall,
    nonconvex_chord,
    scale,
)
from scoreviz.model.formula.solver import Solver
from scoreviz.model.formula.stable import stabilize
from scoreviz.model.functions import Function
from scoreviz.model.links.link import MARGIN_LINK_FORMULA, TWO_SIDED_LINK_FORMULA, Link
from scoreviz.model.losses.loss import Loss, PartialLoss
from scoreviz.model.losses.properties import ROUND_ETAS, shared_score, wrong_sign_eta
from scoreviz.model.minimizer import Posterior

_LARGEST_AT_ZERO = 1e100


@lru_cache(maxsize=32)
def typed_loss(positive: Node, negative: Node | None = None) -> Loss:
    """The loss with these two sides, or the margin loss `positive`. Its display text is empty.

    Raises InputError, with the cause, for a formula that is no loss or is past a limit.
    """
    trees = stabilize(positive), negative and stabilize(negative)
    survey = LossSamples(BallLosses(*trees))
    solver = Solver(survey)
    sides = [_side(tree, label, survey, solver) for label, tree in enumerate(trees) if tree]
    chords = (nonconvex_chord(survey, label, side.jumps) for label, side in enumerate(sides))
    chord = next(filter(None, chords), None)
    established = True if solver.complete else None
    loss = Loss(
        **vars(sides[POSITIVE]),
        negative=sides[-1] if negative else None,
        title="Typed",
        minimize=lru_cache(maxsize=4096)(solver.optimum),
        minimizer_formula="",
        link=None,
        convex=False if chord else established,
        chord=chord,
        stalls=tuple(t for t in survey.knots if (negative or t >= 0) and is_stall(survey, t)),
        passed=solver.passed,
        wrong_sign_risk=solver.wrong_sign_risk,
        wrong_sign_excess=solver.wrong_sign_excess,
        numerical=True,
        scale=scale(survey),
    )
    loss = replace(loss, critical_etas=critical_etas(survey, loss.corners))
    loss = replace(loss, calibrated=established if wrong_sign_eta(loss) is None else False)
    if shared_score(loss):
        return loss
    # Best scores that differ by less than a float can show give neither a link nor a witness.
    first, second = (loss.minimizer(Posterior.of(eta)) for eta in ROUND_ETAS)
    if first == second or not established:
        return replace(loss, link_uncertain=True)
    formula = MARGIN_LINK_FORMULA if loss.symmetric else TWO_SIDED_LINK_FORMULA
    return replace(loss, link=Link("Derived", formula, derive_link(loss, trees, survey)))


def constant_value(text: str) -> float:
    """The value of a formula without t, such as log(3)/2."""
    tree = parse(text)
    if not tree.constant:
        raise InputError("Give a number here, without t.")
    try:
        value = to_float(BallFormula(tree).value(0))
    except Undefined as fault:
        raise InputError(f"That has no value: {fault}.") from None
    if math.isnan(value):
        raise InputError("That could not be evaluated.")
    return value


def _side(tree: Node, label: int, survey: LossSamples, solver: Solver) -> PartialLoss:
    program = BallFormula(tree)
    if not abs(_part(program, 0.0, 0)) <= _LARGEST_AT_ZERO:
        name = survey.partials.name(label)
        raise InputError(f"{name} at t = 0 is above 1e100 in size, or could not be evaluated.")
    kinks = tuple(knot for knot in survey.knots if is_kink(survey, label, knot))

    def slope(t: float) -> float:
        found = _part(program, t, 1)
        if t not in survey.knots or t in kinks:
            return found
        # Parts may have kinks that cancel, as in max(t, 0) + log(1 + exp(−|t|)).
        low, high = sorted(_part(program, near, 1) for near in beside(t))
        return found if low <= found <= high else (low + high) / 2

    return PartialLoss(
        formula="",
        value=_elementwise(lambda t: _part(program, t, 0)),
        derivative=_elementwise(slope),
        kinks=kinks,
        jumps=solver.jumps(label),
    )


def _elementwise(function: Callable[[float], float]) -> Function:
    return lambda t: np.array([function(each) for each in t.ravel().tolist()]).reshape(t.shape)


def _part(program: BallFormula, t: float, index: int) -> float:
    """The value (0) or slope (1) at t, or NaN where it cannot be had."""

    def as_float(sample: Evaluation) -> float:
        return to_float(sample.slope if index else sample.value)

    try:
        return as_float(program.refined(t, lambda sample: not math.isnan(as_float(sample))))
    except Undefined:
        return math.nan
