"""Rewrites a formula by identities that avoid cancellation and overflow, as 1 − σ(u) = σ(−u).

The tree is rebuilt from its leaves. Each operation has a rule, which returns a better form or None.
"""

import operator
from collections.abc import Callable
from fractions import Fraction

from scoreviz.model.formula.reading.tree import Node


def _number(value: Fraction | int) -> Node:
    return Node("number", number=Fraction(value))


_ZERO, _ONE, _TWO = map(_number, range(3))
_HALF = _number(Fraction(1, 2))
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


def stabilize(tree: Node) -> Node:
    """Return the same function on the same domain, in a form that is accurate in the tails."""
    return _make(tree.op, *map(stabilize, tree.args)) if tree.args else tree


def stabilize_tails(tree: Node) -> tuple[Node, bool]:
    """Stabilize a formula that tends to 0, as ½ + ½ tanh t does. Say if it may still cancel."""
    stable = stabilize(tree)
    factor, core, constant = _affine(stable)
    if core.op not in ("tanh", "erf", "sigmoid", "erfc"):
        return stable, _may_cancel(stable)
    if core.op in ("sigmoid", "erfc") and factor < 0:  # use the other tail
        constant += factor * (1 if core.op == "sigmoid" else 2)
        factor, core = -factor, Node(core.op, (_negative(core.args[0]),))
    elif core.op in ("tanh", "erf"):
        odd = Node(core.op, (_negative(core.args[0]),)) if factor > 0 else core
        inner, core, _ = _affine(_make("-", _ONE, odd))
        factor, constant = abs(factor) * inner, constant - abs(factor)
    return _make("+", _make("*", _number(factor), core), _number(constant)), constant < 0


def _may_cancel(x: Node) -> bool:
    """Return whether x can be small because two terms nearly cancel."""
    if x.constant or x.op in ("exp", "sigmoid", "softplus", "erfc"):
        return False
    return x.op in ("+", "-", "log", "log2") or any(map(_may_cancel, x.args))


def _affine(x: Node) -> tuple[Fraction, Node, Fraction]:
    """Write x as factor · core + constant."""
    if x.op == "neg":
        x = Node("*", (_number(-1), *x.args))
    if x.op in _ARITHMETIC and x.args[1].op == "number" and x.args[1].number:
        (factor, core, constant), apply = _affine(x.args[0]), _ARITHMETIC[x.op]
        factor = apply(factor, x.args[1].number) if x.op in ("*", "/") else factor
        return factor, core, apply(constant, x.args[1].number)
    if x.op in ("+", "-", "*") and x.args[0].op == "number":
        other = _negative(x.args[1]) if x.op == "-" else x.args[1]
        if x.args[0].number:
            return _affine(Node("*" if x.op == "*" else "+", (other, x.args[0])))
    return Fraction(1), x, Fraction(0)


def split_constant(tree: Node) -> tuple[Node, Node]:
    """Split a formula into a part that varies with t and the constant that is added to it."""
    if tree.constant:
        return _ZERO, tree
    op, args = tree.op, tree.args
    if op in ("+", "-", "neg"):
        varying, constant = zip(*map(split_constant, args), strict=True)
        return _make(op, *varying), _make(op, *constant)
    if op == "*" and args[0].constant:
        args = args[::-1]
    if op in ("*", "/") and args[1].constant:
        inner, added = split_constant(args[0])
        if added != _ZERO:
            return _make(op, inner, args[1]), _make(op, added, args[1])
    return tree, _ZERO


def _make(op: str, *args: Node) -> Node:
    """Return the stable form of an operation whose arguments are already stable."""
    if op in _ARITHMETIC and all(x.op == "number" for x in args) and (op != "/" or args[1].number):
        return _number(_ARITHMETIC[op](args[0].number, args[1].number))
    rewritten = _RULES[op](*args) if op in _RULES else None
    return rewritten or Node(op, args)


def _negative(x: Node) -> Node:
    if x.op == "number":
        return _number(-x.number)
    return x.args[0] if x.op == "neg" else Node("neg", (x,))


def _sum(a: Node, b: Node) -> Node | None:
    for x, other in ((a, b), (b, a)):
        if other == _ZERO:
            return x
        if x.op == "neg":
            return _make("-", other, x.args[0])
        if other == _ONE and x.op in ("tanh", "erf"):
            return _complement(Node(x.op, (_negative(x.args[0]),)))
        if x.op == "softplus" and x.args[0] == _negative(other):
            return Node("softplus", (other,))
    return None


def _difference(a: Node, b: Node) -> Node | None:
    if b == _ZERO:
        return a
    if a == _ZERO:
        return _negative(b)
    if a == _ONE and (rest := _complement(b)):
        return rest
    if b.op == "neg":
        return _make("+", a, b.args[0])
    if a.op == "softplus" and a.args[0] == b:
        return Node("softplus", (_negative(b),))
    if b == _ONE and (rest := _complement(a)):
        return _negative(rest)
    return None


def _complement(x: Node) -> Node | None:
    """Return 1 − x without a subtraction, or None if no identity applies."""
    match x.op:
        case "sigmoid":
            return Node("sigmoid", (_negative(x.args[0]),))
        case "tanh":
            return _make("*", _TWO, Node("sigmoid", (_make("*", _number(-2), x.args[0]),)))
        case "erf":
            return Node("erfc", x.args)
        case "*" | "/" if (half := _halved(x)) and half.op == "erfc":
            return Node("/", (Node("erfc", (_negative(half.args[0]),)), _TWO))
        case "exp":
            return _negative(Node("expm1", x.args))
        case "neg" if x.args[0].op == "expm1":
            return Node("exp", x.args[0].args)
        case "max" | "min" if any(map(_complement, x.args)):
            opposite = "min" if x.op == "max" else "max"
            return Node(opposite, tuple(_make("-", _ONE, each) for each in x.args))
    return None


def _halved(x: Node) -> Node | None:
    """Return u if the product or quotient x is half of u."""
    factor = _TWO if x.op == "/" else _HALF
    if x.args[1] == factor:
        return x.args[0]
    return x.args[1] if x.op == "*" and x.args[0] == factor else None


def _product(a: Node, b: Node) -> Node | None:
    for x, other in ((a, b), (b, a)):
        if other == _ONE:
            return x
        if other == _number(-1):
            return _negative(x)
    return None


def _beside_one(x: Node) -> Node | None:
    """Return u if x is 1 + u."""
    if x.op == "+" and _ONE in x.args:
        return x.args[x.args[0] == _ONE]
    return _negative(x.args[1]) if x.op == "-" and x.args[0] == _ONE else None


def _quotient(a: Node, b: Node) -> Node | None:
    if (u := _beside_one(b)) is None or u.op != "exp":
        return None
    if a == u:
        return Node("sigmoid", u.args)
    return _make("*", a, Node("sigmoid", (_negative(u.args[0]),)))


def _power(base: Node, exponent: Node) -> Node | None:
    if base.op == "e":
        return Node("exp", (exponent,))
    if base.op == "neg" and exponent.op == "number" and exponent.number % 2 == 0:
        return Node("^", (base.args[0], exponent))
    return None


def _if_below(x: Node, limit: int, then: Node, otherwise: Node) -> Node:
    return Node("if", (Node("all", (Node("<", (x, _number(limit))),)), then, otherwise))


def _log(x: Node) -> Node | None:
    match x.op:
        case "exp":
            return x.args[0]
        case "sigmoid":
            return _negative(Node("softplus", (_negative(x.args[0]),)))
        case "neg" if x.args[0].op == "expm1":
            (u,) = x.args[0].args
            far = Node("log1p", (_negative(Node("exp", (u,))),))
            return _if_below(u, -1, far, Node("log", (x,)))
        case "cosh":
            size = Node("abs", x.args)
            half = Node("sinh", (_make("/", x.args[0], _TWO),))
            near = Node("log1p", (_make("*", _TWO, _make("^", half, _TWO)),))
            rest = Node("softplus", (_make("*", _number(-2), size),))
            far = _make("-", _make("+", size, rest), Node("log", (_TWO,)))
            return _if_below(size, 1, near, far)
    return _make("log1p", small) if (small := _beside_one(x)) else None


def _log1p(x: Node) -> Node | None:
    if x.op == "exp":
        return Node("softplus", x.args)
    if x.op == "neg" and (rest := _complement(x.args[0])):
        return _make("log", rest)
    return None


_RULES: dict[str, Callable[..., Node | None]] = {
    "neg": _negative,
    "+": _sum,
    "-": _difference,
    "*": _product,
    "/": _quotient,
    "^": _power,
    "log": _log,
    "log1p": _log1p,
}
