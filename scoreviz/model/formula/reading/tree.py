"""The tree of a formula, and the operations that it may hold."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import partial
from typing import NamedTuple

MAGNITUDE = 50  # numbers lie within 1e±this
FUNCTIONS = (
    *("exp", "log", "log2", "log1p", "sqrt", "abs", "tanh", "atan", "erf"),
    *("sigmoid", "softplus", "expm1", "erfc", "cosh", "sinh", "max", "min", "if"),
)
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")


class Node(NamedTuple):
    """`op` is 'number', a name, function, operator or comparison, 'neg', or 'all' (of tests)."""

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

    def holds(self, *ops: str) -> bool:
        return any(node.op in ops for node in self.walk())

    @property
    def letters(self) -> list[str]:
        """The names that stand for a variable or a parameter, in the order of writing."""
        leaves = dict.fromkeys(node.op for node in self.walk() if not node.args)
        return [name for name in leaves if name not in ("number", "e", "pi")]


def number_node(value: Fraction | int) -> Node:
    size = Node("number", number=abs(Fraction(value)))
    return Node("neg", (size,)) if value < 0 else size


def in_range(value: Fraction) -> bool:
    return not value or Fraction(1, 10**MAGNITUDE) <= abs(value) <= 10**MAGNITUDE


def substituted(node: Node, values: Mapping[str, Node]) -> Node:
    if not node.args:
        return values.get(node.op, node)
    return Node(node.op, tuple(map(partial(substituted, values=values), node.args)))
