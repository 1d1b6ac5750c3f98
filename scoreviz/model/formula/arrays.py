"""Evaluates a formula with NumPy, which is quick enough to draw and train with but unverified.

Each node gives its value and its derivative in t together (forward-mode automatic differentiation).

A pole, a step or a narrow dip lies where some inner part, such as t − 3, changes sign or turns
round. Those scores are the knots, around which a formula is examined so that no feature is missed.
Unlike that of `sampling`, this search for them is quick enough to follow a slider, but is no proof.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache, partial, reduce
from typing import Any, TypeVar

import numpy as np

from scoreviz.model.formula.reading.meaning import ReadLoss
from scoreviz.model.formula.reading.tree import COMPARISONS, Node, number_node
from scoreviz.model.formula.stable import stabilize
from scoreviz.model.functions import Floats, Function, sigmoid, softplus, sorted_union, special
from scoreviz.model.links.rounding import Precision
from scoreviz.model.losses.loss import Loss, PartialLoss

Dual = tuple[Floats, Floats]  # values, and their derivatives in t
_Side = TypeVar("_Side", bound=PartialLoss)

_ERF_RATE = 2 / math.sqrt(math.pi)
_CONSTANTS = {"e": math.e, "pi": math.pi}
# Each gives f(x) and f′(x).
_UNARY: dict[str, Callable[[Floats], tuple[Any, Any]]] = {
    "neg": lambda x: (-x, -1.0),
    "exp": lambda x: (value := np.exp(x), value),
    "expm1": lambda x: (np.expm1(x), np.exp(x)),
    "log": lambda x: (np.log(x), 1 / x),
    "log2": lambda x: (np.log2(x), 1 / (x * math.log(2))),
    "log1p": lambda x: (np.log1p(x), 1 / (1 + x)),
    "sqrt": lambda x: (value := np.sqrt(x), 0.5 / value),
    "tanh": lambda x: (np.tanh(x), np.cosh(x) ** -2),
    "cosh": lambda x: (np.cosh(x), np.sinh(x)),
    "sinh": lambda x: (np.sinh(x), np.cosh(x)),
    "sin": lambda x: (np.sin(x), np.cos(x)),
    "cos": lambda x: (np.cos(x), -np.sin(x)),
    "atan": lambda x: (np.arctan(x), 1 / (1 + x * x)),
    "erf": lambda x: (special("erf", x), _ERF_RATE * np.exp(-x * x)),
    "erfc": lambda x: (special("erfc", x), -_ERF_RATE * np.exp(-x * x)),
    "sigmoid": lambda x: (value := sigmoid(x), value * sigmoid(-x)),
    "softplus": lambda x: (softplus(x), sigmoid(x)),
}
SIZES = np.r_[np.arange(1, 193) / 24, np.logspace(-7, 8, 151), np.logspace(-60, 60, 121)]
GRID = sorted_union(SIZES, 0.0, -SIZES)
_AROUND = 1 + np.outer([-1, 1], np.logspace(-15, 0, 61)).ravel()
_CUTS, _ZOOMS = np.linspace(0, 1, 257), 7  # together they reach a float's last digit
_PASSES = 3  # two roots close together show only beside the turning point between them
_MOST_ROOTS = 20  # of one part in one pass; rounding can make any number of them far out


def _chain(rate: Floats, inner: Floats) -> Floats:
    """Apply the chain rule. A zero inner derivative gives zero, even times an infinite rate."""
    return np.where(inner == 0, 0.0, rate * inner)


def _divide(a: Dual, b: Dual) -> Dual:
    value = a[0] / b[0]
    return value, (a[1] - _chain(value, b[1])) / b[0]


def _raise(a: Dual, b: Dual) -> Dual:
    value = a[0] ** b[0]
    derivative = _chain(_chain(a[0] ** (b[0] - 1), b[0]), a[1])
    if b[1].any():
        derivative = derivative + _chain(_chain(np.log(a[0]), value), b[1])
    return value, derivative


def _choose(first: Any, a: Dual, b: Dual) -> Dual:
    return np.where(first, a[0], b[0]), np.where(first, a[1], b[1])


def _ahead(a: Dual, b: Dual) -> Any:
    """Return whether a ≥ b just right of t. Kinks then give right derivatives, and can cancel."""
    return (a[0] > b[0]) | ((a[0] == b[0]) & (a[1] >= b[1]))


_BINARY: dict[str, Callable[[Dual, Dual], Dual]] = {
    "+": lambda a, b: (a[0] + b[0], a[1] + b[1]),
    "-": lambda a, b: (a[0] - b[0], a[1] - b[1]),
    "*": lambda a, b: (a[0] * b[0], _chain(b[0], a[1]) + _chain(a[0], b[1])),
    "/": _divide,
    "^": _raise,
    "max": lambda a, b: _choose(_ahead(a, b) | np.isnan(a[0]), a, b),
    "min": lambda a, b: _choose(_ahead(b, a) | np.isnan(a[0]), a, b),
}


def _dual(node: Node, t: Floats, rounded: Function) -> Dual:
    op, args = node.op, node.args
    if op == "t":
        return rounded(t), np.ones(())
    if not args:
        return rounded(np.asarray(_CONSTANTS.get(op, float(node.number)))), np.zeros(())
    if op == "if":
        holds = [
            COMPARISONS[test.op](*(_dual(side, t, rounded)[0] for side in test.args))
            for test in args[0].args
        ]
        then, otherwise = (_dual(branch, t, rounded) for branch in args[1:])
        return _choose(reduce(np.logical_and, holds), then, otherwise)
    if op == "^" and args[0].op == "e":
        op, args = "exp", args[1:]
    parts = [_dual(argument, t, rounded) for argument in args]
    if op == "abs":
        op, parts = "max", [parts[0], (-parts[0][0], -parts[0][1])]
    if op in _BINARY:
        value, derivative = reduce(_BINARY[op], parts)
    else:
        value, rate = _UNARY[op](parts[0][0])
        derivative = _chain(rate, parts[0][1])
    return rounded(value), derivative


def value_and_slope(tree: Node, t: Floats) -> Dual:
    """Return the formula's value and derivative at each score, or NaN where it has none."""
    with np.errstate(all="ignore"):
        value, derivative = _dual(tree, np.asarray(t, float), lambda exact: exact)
    shape = np.shape(t)
    return np.broadcast_to(value, shape).copy(), np.broadcast_to(derivative, shape).copy()


def with_array_functions(loss: Loss, read: ReadLoss) -> Loss:
    """Return a typed loss whose values and derivatives come from NumPy, and so are quick."""
    negative = loss.negative and read.negative and _with_tree(loss.negative, read.negative)
    return replace(_with_tree(loss, read.positive), negative=negative)


def _with_tree(side: _Side, tree: Node) -> _Side:
    both = partial(value_and_slope, stabilize(tree))
    return replace(side, value=lambda t: both(t)[0], derivative=lambda t: both(t)[1])


def step_by_step(tree: Node, t: float, precision: Precision) -> float:
    """Evaluate the formula as a program would, with every number and result rounded."""
    with np.errstate(all="ignore"):
        return float(_dual(tree, np.asarray(t, float), precision.rounded)[0])


@lru_cache(maxsize=32)
def knots_and_scores(tree: Node) -> tuple[list[float], Floats]:
    """Return a formula's knots, and scores that cover the line and crowd around each knot."""
    knots, scores = [0.0], GRID
    parts = [part for part in dict.fromkeys(_inner_parts(tree)) if not part.constant]
    for _ in range(_PASSES):
        known = len(knots)
        for part in parts:
            for order, values in enumerate(value_and_slope(part, scores)):
                knots += _new_roots(part, order, scores, values, sorted(knots))
        if len(knots) == known:
            break
        scores = sorted_union(scores, knots, np.outer(knots, _AROUND))
    return knots, scores


def _inner_parts(tree: Node) -> Iterator[Node]:
    """Yield the parts that can reach zero although their arguments do not."""
    for node in tree.walk():
        if node.op in ("+", "-", "log", "log2"):
            yield node
        elif node.op == "log1p":
            yield Node("+", (number_node(1), *node.args))
        elif node.op in ("max", "min", *COMPARISONS):
            yield from (Node("-", (node.args[0], other)) for other in node.args[1:])


def _new_roots(
    part: Node, order: int, scores: Floats, values: Floats, knots: list[float]
) -> list[float]:
    """Find where a part (order 0) or its derivative (order 1) changes sign, away from any knot."""
    signed = np.abs(values) > 0
    scores, signs = scores[signed], np.sign(values[signed])
    unexplained = np.searchsorted(knots, scores[:-1]) == np.searchsorted(knots, scores[1:], "right")
    at = np.flatnonzero((signs[:-1] != signs[1:]) & unexplained)
    if not at.size:
        return []
    at = at[np.argsort(np.abs(scores[at]))[:_MOST_ROOTS]]
    low, high, rows = scores[at], scores[at + 1], np.arange(at.size)
    for _ in range(_ZOOMS):
        cuts = low[:, None] + np.outer(high - low, _CUTS)
        changed = np.sign(value_and_slope(part, cuts)[order]) != signs[at, None]
        changed[:, 0], changed[:, -1] = False, True
        first = changed.argmax(axis=1)
        low, high = cuts[rows, first - 1], cuts[rows, first]
    return list(high.tolist())
