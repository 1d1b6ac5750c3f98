"""Rewrites a formula by identities that avoid cancellation and overflow, as 1 − σ(u) = σ(−u).

The tree is rebuilt from its leaves. In an identity, u and v stand for any part, and a sum or a
product matches in either order. The first identity that matches is used.
"""

from fractions import Fraction
from functools import cache, lru_cache

from scoreviz.model.formula.reading.grammar import parse_text
from scoreviz.model.formula.reading.tree import ARITHMETIC, Node, folded, number_node, substituted

_IDENTITIES = (
    "-(-u) = u",
    "u + 0 = u",
    "-u + v = v - u",
    "1 + tanh(u) = 1 - tanh(-u)",
    "1 + erf(u) = erfc(-u)",
    "softplus(-u) + u = softplus(u)",
    "u - 0 = u",
    "0 - u = -u",
    "u - (-v) = u + v",
    "softplus(u) - u = softplus(-u)",
    "erfc(u) - 2 = -erfc(-u)",
    "u * 1 = u",
    "u * (-1) = -u",
    "exp(u) / (1 + exp(u)) = sigmoid(u)",
    "v / (1 + exp(u)) = v * sigmoid(-u)",
    "e^u = exp(u)",
    "(-u)^2 = u^2",
    "log(exp(u)) = u",
    "log(sigmoid(u)) = -softplus(-u)",
    "log(1 + u) = log1p(u)",
    "log(1 - u) = log1p(-u)",
    "log1p(exp(u)) = softplus(u)",
)
# These hold their own left side, so their result is not rewritten again.
_BY_CASES = (
    "log(-expm1(u)) = if(u < -1, log1p(-exp(u)), log(-expm1(u)))",
    "log(cosh(u)) = if(|u| < 1, log1p(2 * sinh(u/2)^2), |u| + softplus(-2 * |u|) - log(2))",
)
_COMPLEMENTS = (
    "1 - sigmoid(u) = sigmoid(-u)",
    "1 - tanh(u) = 2 * sigmoid(-2 * u)",
    "1 - erf(u) = erfc(u)",
    "1 - erfc(u) / 2 = erfc(-u) / 2",
    "1 - erfc(u) * 0.5 = erfc(-u) / 2",
    "1 - exp(u) = -expm1(u)",
    "1 - (-expm1(u)) = exp(u)",
)
_RANGES = {"tanh": (-1, 1), "erf": (-1, 1), "sigmoid": (0, 1), "erfc": (0, 2)}
_ZERO, _ONE = number_node(0), number_node(1)


@lru_cache(maxsize=64)
def stabilize(tree: Node) -> Node:
    """Return the same function on the same domain, in a form that is accurate in the tails."""
    return _rebuilt(tree, {})


def _rebuilt(node: Node, parts: dict[str, Node]) -> Node:
    """Stabilize a tree, with `parts`, which are stable already, in place of their names."""
    if not node.args:
        return parts.get(node.op, node)
    return _make(node.op, *map(_rebuilt, node.args, [parts] * len(node.args)))


def _make(op: str, *args: Node) -> Node:
    """Return the stable form of an operation whose arguments are already stable."""
    if (node := folded(Node(op, args))).value is not None:
        return node
    if op == "-" and _ONE in args and (rest := _complement(args[args[0] == _ONE])):
        return rest if args[0] == _ONE else _make("neg", rest)
    if op == "log1p" and (rest := _complement(_make("neg", *args))):
        return _make("log", rest)
    if found := _first_match(node, _BY_CASES):
        return substituted(*found)
    return _rebuilt(*found) if (found := _first_match(node, _IDENTITIES)) else node


def _complement(x: Node) -> Node | None:
    """Return 1 − x without a subtraction, or None if no identity applies."""
    if x.op in ("max", "min") and any(map(_complement, x.args)):
        opposite = "min" if x.op == "max" else "max"
        return Node(opposite, tuple(_make("-", _ONE, each) for each in x.args))
    found = _first_match(Node("-", (_ONE, x)), _COMPLEMENTS)
    return _rebuilt(*found) if found else None


@cache
def _parsed(identities: tuple[str, ...], op: str) -> list[list[Node]]:
    """Return both sides of the identities whose left side is this operation."""
    pairs = ([parse_text(side).tree for side in each.split(" = ")] for each in identities)
    return [pair for pair in pairs if pair[0].op == op]


def _first_match(node: Node, identities: tuple[str, ...]) -> tuple[Node, dict[str, Node]] | None:
    """Return the right side of the first identity that applies, and what its letters stand for."""
    for left, right in _parsed(identities, node.op):
        if parts := _match(left, node, {}):
            return right, parts
    return None


def _match(pattern: Node, node: Node, parts: dict[str, Node]) -> dict[str, Node] | None:
    """Return `parts` and the further ones that make the pattern this node, or None if none do."""
    if pattern.op in ("u", "v"):
        return {pattern.op: node} | parts if parts.get(pattern.op, node) == node else None
    if pattern.op != node.op or (not node.args and pattern != node):
        return None
    for args in (node.args, node.args[::-1]) if node.op in ("+", "*") else (node.args,):
        found: dict[str, Node] | None = parts
        for inner, argument in zip(pattern.args, args, strict=True):
            found = None if found is None else _match(inner, argument, found)
        if found is not None:
            return found
    return None


def stabilize_tails(tree: Node) -> tuple[Node, bool]:
    """Stabilize a formula that tends to 0, as ½ + ½ tanh t does. Say if it may still cancel."""
    stable = stabilize(tree)
    factor, core, constant = _affine(stable)
    if core.op not in _RANGES:
        return stable, _may_cancel(stable)
    end = _RANGES[core.op][factor < 0]  # at which the formula is lowest
    scale, tail, _ = _affine(_make("-", core, number_node(end)))
    lowest = constant + factor * end
    return _make(
        "+", _make("*", number_node(factor * scale), tail), number_node(lowest)
    ), lowest < 0


def _may_cancel(x: Node) -> bool:
    """Return whether x can be small because two terms nearly cancel."""
    if x.constant or x.op in ("exp", "sigmoid", "softplus", "erfc"):
        return False
    return x.op in ("+", "-", "log", "log2") or any(map(_may_cancel, x.args))


def _affine(x: Node) -> tuple[Fraction, Node, Fraction]:
    """Write x as factor · core + constant."""
    if x.op == "neg":
        x = Node("*", (*x.args, number_node(-1)))
    if x.op in ARITHMETIC and (number := x.args[1].value):
        (factor, core, constant), apply = _affine(x.args[0]), ARITHMETIC[x.op]
        factor = apply(factor, number) if x.op in ("*", "/") else factor
        return factor, core, apply(constant, number)
    if x.op in ("+", "-", "*") and x.args[0].value:
        other = _make("neg", x.args[1]) if x.op == "-" else x.args[1]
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
