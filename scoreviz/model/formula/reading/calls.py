"""Turns a call of any known function into the few operations that are evaluated."""

from collections.abc import Callable

from scoreviz.core.errors import InputError
from scoreviz.model.formula.reading.tree import Node, number_node, substituted
from scoreviz.model.formula.reading.vocabulary import DEFINED, KEYWORDS

Argument = tuple[str, Node]  # its keyword, or ''
NONE = Node("none")


def called(name: str, arguments: list[Argument], parse: Callable[[str], Node]) -> Node:
    """`parse` reads a definition. Raises InputError, saying how to call the function."""
    if name in KEYWORDS:
        return _with_options(name, _bound(name, arguments))
    letters = DEFINED[name][0].split() if name in DEFINED else ["x"]
    if sorted(keyword for keyword, _ in arguments) == sorted(letters):
        arguments = [("", dict(arguments)[letter]) for letter in letters]
    if any(keyword or value == NONE for keyword, value in arguments):
        raise InputError(f"Give {name} its arguments in order, without keywords or None.")
    values = tuple(value for _, value in arguments)
    wanted = {"if": 3, "max": max(len(values), 2), "min": max(len(values), 2)}.get(
        name, len(letters)
    )
    if len(values) != wanted:
        raise InputError(f"{name} takes {wanted} argument{'s' * (wanted > 1)}, not {len(values)}.")
    if name == "logaddexp" and number_node(0) in values:
        return Node("softplus", (values[values[0] == number_node(0)],))
    if name in DEFINED:
        return substituted(parse(DEFINED[name][1]), dict(zip(letters, values, strict=True)))
    return Node(name, values)


def _bound(name: str, arguments: list[Argument]) -> dict[str, Node]:
    keys = KEYWORDS[name]
    given = [keyword or key for (keyword, _), key in zip(arguments, keys, strict=False)]
    bound = {key: value for key, (_, value) in zip(given, arguments, strict=False) if value != NONE}
    if len(set(given) & set(keys)) != len(arguments) or "x" not in bound:
        raise InputError(f"Write {name}(x, {', '.join(f'{key}=…' for key in keys[1:])}).")
    return bound


def _with_options(name: str, bound: dict[str, Node]) -> Node:
    value = bound.pop("x")
    if name == "clip":
        if not bound:
            raise InputError("Give a limit, as in clamp(1 - t, min=0).")
        for key, op in (("min", "max"), ("max", "min")):
            value = Node(op, (value, bound[key])) if key in bound else value
        return value
    if beta := bound.get("beta"):
        return Node("/", (Node(name, (Node("*", (beta, value)),)), beta))
    if base := bound.get("base"):
        return Node("/", (Node(name, (value,)), Node(name, (base,))))
    return Node(name, (value,))
