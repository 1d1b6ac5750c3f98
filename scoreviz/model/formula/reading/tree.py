"""Defines the syntax tree of a formula, and writes a tree back as plain text."""

import operator
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from scoreviz.core.numbers import short_text
from scoreviz.model.formula.reading.vocabulary import symbol

MAGNITUDE = 50  # numbers lie within 1e±this
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
COMPARISONS |= {"==": operator.eq, "!=": operator.ne}
ARITHMETIC: dict[str, Callable[..., Any]] = {"+": operator.add, "-": operator.sub}
ARITHMETIC |= {"*": operator.mul, "/": operator.truediv, "neg": operator.neg}


class Node(NamedTuple):
    """One operation of a formula, with its arguments.

    `op` is 'number', a name, a function, an operator, a comparison, 'neg', or 'all' for a chain of
    comparisons.
    """

    op: str
    args: tuple["Node", ...] = ()
    number: Fraction = Fraction(0)

    def walk(self) -> Iterator["Node"]:
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += node.args[::-1]

    @property
    def constant(self) -> bool:
        return not self.holds("t")

    @property
    def value(self) -> Fraction | None:
        """The number that this is, with any sign before it, or None if it is anything else."""
        if self.op == "neg" and self.args[0].op == "number":
            return -self.args[0].number
        return self.number if self.op == "number" else None

    def holds(self, *ops: str) -> bool:
        """Return whether any of these operations or names occurs in the tree."""
        return any(node.op in ops for node in self.walk())

    @property
    def letters(self) -> list[str]:
        """The names that stand for a variable or a parameter, in the order of writing."""
        leaves = dict.fromkeys(node.op for node in self.walk() if not node.args)
        return [name for name in leaves if name not in ("number", "e", "pi")]


def number_node(value: Fraction | int) -> Node:
    """Return the tree of a number. A negative one is its size with a sign before it."""
    size = Node("number", number=abs(Fraction(value)))
    return Node("neg", (size,)) if value < 0 else size


def folded(node: Node) -> Node:
    """Return the result if the node is arithmetic on numbers, and otherwise the node."""
    values = [each.value for each in node.args] if node.op in ARITHMETIC else [None]
    if any(value is None for value in values) or (node.op == "/" and not values[1]):
        return node
    return number_node(ARITHMETIC[node.op](*values))


def in_range(value: Fraction) -> bool:
    """Return whether a number is 0, or of a size that a formula may hold."""
    return not value or Fraction(1, 10**MAGNITUDE) <= abs(value) <= 10**MAGNITUDE


def substituted(node: Node, values: Mapping[str, Node]) -> Node:
    """Return the tree with each name in `values` replaced by its tree."""
    if not node.args:
        return values.get(node.op, node)
    return Node(node.op, tuple(map(partial(substituted, values=values), node.args)))


# How tightly a piece binds, loosest first. One that is looser than its place needs gets brackets.
_SUM, _PRODUCT, _POWER, _ATOM = range(4)


def plain_text(tree: Node) -> str:
    """Write a tree as text that parses back to the same function."""
    return _text_and_binding(tree)[0]


def _within(piece: tuple[str, int], needed: int) -> str:
    text, binding = piece
    return text if binding >= needed else f"({text})"


def _text_and_binding(node: Node) -> tuple[str, int]:
    op = node.op
    if op == "number":
        text = short_text(node.number)
        return text, _PRODUCT if "/" in text else _ATOM
    if not node.args:
        return symbol(op), _ATOM
    if op == "all":
        steps = (f" {test.op} {plain_text(test.args[1])}" for test in node.args)
        return plain_text(node.args[0].args[0]) + "".join(steps), _SUM
    parts = list(map(_text_and_binding, node.args))
    if op == "neg":
        return "−" + _within(parts[0], _PRODUCT), _SUM
    if op in ("+", "-"):
        return f"{parts[0][0]} {op.replace('-', '−')} {_within(parts[1], _PRODUCT)}", _SUM
    if op in ("*", "/"):
        signed = parts[0][0].startswith("−") and node.args[0].op not in ("+", "-")
        left = _within(parts[0], _SUM if signed else _PRODUCT)
        joined = left + op.replace("*", "·") + _within(parts[1], _POWER)
        return joined, _SUM if signed else _PRODUCT
    if op == "^":
        return f"{_within(parts[0], _ATOM)}^{_within(parts[1], _ATOM)}", _POWER
    return f"{'σ' if op == 'sigmoid' else op}({', '.join(text for text, _ in parts)})", _ATOM
