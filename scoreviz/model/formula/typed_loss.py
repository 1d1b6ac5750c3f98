"""Builds a `Loss` from a formula, with its minimizer, link and properties found numerically."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from scoreviz.core.errors import InputError
from scoreviz.model.formula.balls import BallFormula, Undefined
from scoreviz.model.formula.derived_link import derive_link
from scoreviz.model.formula.partials import POSITIVE, BallLosses
from scoreviz.model.formula.reading.meaning import parse
from scoreviz.model.formula.reading.tree import Node
from scoreviz.model.formula.sampling import (
    LossSamples,
    beside,
    critical_etas,
    is_flat_point,
    is_kink,
    nonconvex_chord,
    scale,
)
from scoreviz.model.formula.solver import Solver
from scoreviz.model.formula.stable import stabilize
from scoreviz.model.functions import Function
from scoreviz.model.links.link import MARGIN_LINK_FORMULA, TWO_SIDED_LINK_FORMULA, Link
from scoreviz.model.losses.loss import LARGEST_AT_ZERO, Loss, PartialLoss
from scoreviz.model.losses.properties import ROUND_ETAS, shared_score, wrong_sign_eta
from scoreviz.model.minimizer import Posterior


@lru_cache(maxsize=32)
def typed_loss(positive: Node, negative: Node | None = None) -> Loss:
    """Solve the loss with these two sides, or the margin loss `positive`.

    The result has no display text. A formula that is no loss, or is past a limit, raises InputError
    with the cause.
    """
    trees = stabilize(positive), negative and stabilize(negative)
    samples = LossSamples(BallLosses(*trees))
    solver = Solver(samples)
    sides = [
        _partial_loss(tree, label, samples, solver) for label, tree in enumerate(trees) if tree
    ]
    chords = (nonconvex_chord(samples, label, side.jumps) for label, side in enumerate(sides))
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
        flat_points=tuple(
            t for t in samples.knots if (negative or t >= 0) and is_flat_point(samples, t)
        ),
        corners_never_optimal=solver.never_optimal,
        wrong_sign_excess=solver.wrong_sign_excess,
        numerical=True,
        scale=scale(samples),
    )
    loss = replace(loss, critical_etas=critical_etas(samples, loss.corners))
    loss = replace(loss, calibrated=established if wrong_sign_eta(loss) is None else False)
    if shared_score(loss):
        return loss
    # Minimizers that differ by less than a float can show give neither a link nor a witness.
    first, second = (loss.minimizer(Posterior.of(eta)) for eta in ROUND_ETAS)
    if first == second or not established:
        return replace(loss, link_uncertain=True)
    formula = MARGIN_LINK_FORMULA if loss.symmetric else TWO_SIDED_LINK_FORMULA
    return replace(loss, link=Link("Derived", formula, derive_link(loss, trees, samples)))


def constant_value(text: str) -> float:
    """Return the value of a formula without t, such as log(3)/2."""
    tree = parse(text)
    if not tree.constant:
        raise InputError("Give a number here, without t.")
    try:
        value = BallFormula(tree).number(0)
    except Undefined as fault:
        raise InputError(f"That has no value: {fault}.") from None
    if math.isnan(value):
        raise InputError("That could not be evaluated.")
    return value


def _partial_loss(tree: Node, label: int, samples: LossSamples, solver: Solver) -> PartialLoss:
    compiled = BallFormula(tree)
    if not abs(_number(compiled, 0.0)) <= LARGEST_AT_ZERO:
        name = samples.partials.name(label)
        raise InputError(f"{name} at t = 0 is above 1e100 in size, or could not be evaluated.")
    kinks = tuple(knot for knot in samples.knots if is_kink(samples, label, knot))

    def derivative(t: float) -> float:
        found = _number(compiled, t, derivative=True)
        if t not in samples.knots or t in kinks:
            return found
        # Parts may have kinks that cancel, as in max(t, 0) + log(1 + exp(−|t|)).
        low, high = sorted(_number(compiled, near, derivative=True) for near in beside(t))
        return found if low <= found <= high else (low + high) / 2

    return PartialLoss(
        formula="",
        value=_elementwise(lambda t: _number(compiled, t)),
        derivative=_elementwise(derivative),
        kinks=kinks,
        jumps=solver.jumps(label),
    )


def _elementwise(function: Callable[[float], float]) -> Function:
    return lambda t: np.array([function(each) for each in t.ravel().tolist()]).reshape(t.shape)


def _number(compiled: BallFormula, t: float, *, derivative: bool = False) -> float:
    try:
        return compiled.number(t, derivative=derivative)
    except Undefined:
        return math.nan
