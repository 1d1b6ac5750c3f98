"""Works out which values the label y takes, and substitutes one of them into a formula."""

import operator
from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from scoreviz.core.errors import InputError, quoted
from scoreviz.model.formula.reading.errors import UnclearLabelsError
from scoreviz.model.formula.reading.tree import Node, number_node

ZERO_ONE, SIGNS = "0,1", "-1,1"
NEGATIVE_LABEL = {ZERO_ONE: 0, SIGNS: -1}
_Y, _ONE, _P = Node("y"), number_node(1), Node("sigmoid", (Node("t"),))
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "neg": operator.neg}
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_TESTS |= {"==": operator.eq, "!=": operator.ne}


def parse_labels(given: object) -> str:
    """Parse text or a pair of numbers into '0,1' or '-1,1'."""
    text = ",".join(map(str, given)) if isinstance(given, tuple | list) else given
    if isinstance(text, str):
        plain = text.replace("−", "-").replace("±", "-1,").replace("/", ",")
        values = sorted(each.strip(" +{}[]()") for each in plain.split(","))
        if (labels := ",".join(values)) in NEGATIVE_LABEL:
            return labels
    raise InputError(f"The labels must be 0,1 or -1,1, not {quoted(text)}.")


def labels_of(tree: Node) -> str:
    """Return the labels that the formula's form implies, or raise UnclearLabelsError."""
    parts = list(tree.walk())
    tested = {side for each in parts if each.op == "==" and _Y in each.args for side in each.args}
    if number_node(-1) in tested:
        return SIGNS
    multiplied = {side for each in parts if each.op == "*" for side in factors(each)}
    complement = {Node("-", (_ONE, _Y)), Node("-", (_Y, _ONE))} & multiplied
    residual = any(each.op == "-" and set(each.args) == {_Y, _P} for each in parts)
    halved = {Node("+", (_ONE, _Y)), Node("+", (_Y, _ONE))} & multiplied  # as in (1 + y)/2
    if (tree.holds("p") or complement or residual or number_node(0) in tested) and not halved:
        return ZERO_ONE
    if of_margin_alone(tree):
        return SIGNS
    if with_label(tree, 0) == with_label(tree, -1):
        return ZERO_ONE
    raise UnclearLabelsError(
        "Is y 0 or 1, or is it −1 or 1? The formula could mean either. "
        'Say which with --labels 0,1 or --labels -1,1 (in Python, labels="0,1").'
    )


def factors(node: Node) -> Iterator[Node]:
    """Yield a product's factors without their signs. A divisor stays in a quotient of its own."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        if node.op in ("*", "neg"):
            waiting += node.args
        elif node.op == "/":
            waiting.append(node.args[0])
            yield Node("/", node.args[1:])
        else:
            yield node


def of_margin_alone(tree: Node, score: str = "t") -> bool:
    """Return whether the label and the score occur only in their product, the margin."""
    waiting = [tree]
    while waiting:
        found = list(factors(waiting.pop()))
        ops = [factor.op for factor in found]
        if ops.count("y") != ops.count(score) or {"p", "p_t"} & set(ops) - {score}:
            return False
        for factor in found:
            waiting += factor.args
    return True


def with_label(tree: Node, label: int) -> Node:
    """Return the formula for one class, without the terms and factors that the label removes."""
    return _node(_folded(tree, Fraction(label)))


def _node(part: Node | Fraction) -> Node:
    return part if isinstance(part, Node) else number_node(part)


def _folded(node: Node, label: Fraction) -> Node | Fraction:
    """Substitute the label and fold constants. A part that became a number is a Fraction."""
    if node == _Y:
        return label
    if not node.holds("y"):
        return node
    if node.op == "if" and (holds := _decided(node.args[0], label)) is not None:
        return _folded(node.args[1 if holds else 2], label)
    parts = list(map(partial(_folded, label=label), node.args))
    values = [value for value in map(_value, parts) if value is not None]
    if node.op in _ARITHMETIC and len(values) == len(parts):
        return Fraction(_ARITHMETIC[node.op](*values))  # type: ignore[operator]
    return _shortened(node.op, parts)


def _value(part: Node | Fraction) -> Fraction | None:
    if isinstance(part, Fraction):
        return part
    if part.op == "neg" and part.args[0].op == "number":
        return -part.args[0].number
    return part.number if part.op == "number" else None


def _decided(condition: Node, label: Fraction) -> bool | None:
    outcomes = []
    for test in condition.args:
        left, right = (_value(_folded(side, label)) for side in test.args)
        if left is None or right is None:
            return None
        outcomes.append(_TESTS[test.op](left, right))
    return all(outcomes)


def _shortened(op: str, parts: list[Node | Fraction]) -> Node | Fraction:
    if len(parts) == 2:
        match op, parts[0], parts[1]:
            case ("*", 0, _) | ("*", _, 0) | ("/", 0, _):
                return Fraction(0)
            case ("^", _, 0):
                return Fraction(1)
            case ("*", 1, kept) | ("*" | "^", kept, 1) | ("+", 0, kept) | ("+" | "-", kept, 0):
                return kept
            case ("*", -1, kept) | ("*", kept, -1) | ("-", 0, kept):
                return negated(_node(kept))
    return tidied(Node(op, tuple(map(_node, parts))))


def negated(node: Node) -> Node:
    return node.args[0] if node.op == "neg" else Node("neg", (node,))


def tidied(node: Node) -> Node:
    """Merge two signs in a row at the top of a tree, which changes no rounding."""
    match node:
        case Node("neg", (inner,)):
            return negated(inner)
        case Node("+" | "-" as sign, (left, Node("neg", (right,)))):
            return Node("+" if sign == "-" else "-", (left, right))
        case Node("*", (left, Node("neg", (right,)))):
            return Node("*", (negated(left), right))
    return node
