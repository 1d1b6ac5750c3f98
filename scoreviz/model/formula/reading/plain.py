"""A tree as plain text, which reads back as the same function."""

from scoreviz.core.numbers import short_text
from scoreviz.model.formula.reading.tree import Node
from scoreviz.model.formula.reading.vocabulary import symbol

# How tightly a piece binds, loosest first. One that is looser than its place needs gets brackets.
_SUM, _PRODUCT, _POWER, _ATOM = range(4)


def plain_text(tree: Node) -> str:
    return _written(tree)[0]


def _within(written: tuple[str, int], needed: int) -> str:
    text, binding = written
    return text if binding >= needed else f"({text})"


def _written(node: Node) -> tuple[str, int]:
    op = node.op
    if op == "number":
        text = short_text(node.number)
        return text, _PRODUCT if "/" in text else _ATOM
    if not node.args:
        return symbol(op), _ATOM
    if op == "all":
        steps = (f" {test.op} {plain_text(test.args[1])}" for test in node.args)
        return plain_text(node.args[0].args[0]) + "".join(steps), _SUM
    parts = list(map(_written, node.args))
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
