"""Evaluates a formula with NumPy, which is quick enough to draw and train with but unverified.

Each node gives its value and its derivative in t together (forward-mode automatic differentiation).
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from scoreviz.model.formula.reading.meaning import ReadLoss
from scoreviz.model.formula.reading.tree import Node
from scoreviz.model.formula.stable import stabilize
from scoreviz.model.functions import Floats, Function, sigmoid, softplus, special
from scoreviz.model.links.rounding import Precision
from scoreviz.model.losses.loss import Loss

Dual = tuple[Floats, Floats]  # values, and their derivatives in t
_Rounding = Callable[[Floats], Floats]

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
_COMPARISONS: dict[str, np.ufunc] = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
}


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


def _dual(node: Node, t: Floats, rounded: _Rounding) -> Dual:
    op, args = node.op, node.args
    if op == "t":
        return rounded(t), np.ones(())
    if not args:
        return rounded(np.asarray(_CONSTANTS.get(op, float(node.number)))), np.zeros(())
    if op == "if":
        holds = [
            _COMPARISONS[test.op](*(_dual(side, t, rounded)[0] for side in test.args))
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


def evaluator(tree: Node) -> tuple[Function, Function]:
    """Return the formula and its derivative as functions of an array of scores."""
    return lambda t: value_and_slope(tree, t)[0], lambda t: value_and_slope(tree, t)[1]


def with_array_functions(loss: Loss, read: ReadLoss) -> Loss:
    """Return a typed loss whose values and derivatives come from NumPy, and so are quick."""
    if loss.negative and read.negative:
        value, derivative = evaluator(stabilize(read.negative))
        loss = replace(loss, negative=replace(loss.negative, value=value, derivative=derivative))
    value, derivative = evaluator(stabilize(read.positive))
    return replace(loss, value=value, derivative=derivative)


def step_by_step(tree: Node, t: float, precision: Precision) -> float:
    """Evaluate the formula as a program would, with every number and result rounded."""
    with np.errstate(all="ignore"):
        return float(_dual(tree, np.asarray(t, float), precision.rounded)[0])
