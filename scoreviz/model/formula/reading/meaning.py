"""Works out which two partial losses a formula gives, from its roles and its labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, partial

from scoreviz.core.errors import InputError, quoted
from scoreviz.model.formula.reading.roles import (
    Roles,
    factors,
    find_roles,
    of_margin_alone,
    question,
)
from scoreviz.model.formula.reading.statements import tidy
from scoreviz.model.formula.reading.tree import COMPARISONS, Node, folded, number_node, substituted
from scoreviz.model.formula.reading.vocabulary import ROLES, symbol, usual_role

DEFAULT = Fraction(1)  # of a parameter
MOST_PARAMETERS = 8
ZERO_ONE, SIGNS = "0,1", "-1,1"
_NEGATIVE_LABEL = {ZERO_ONE: 0, SIGNS: -1}
_STANDARD = {"score": "t", "probability": "p", "label": "y", "true_class": "p_t"}
_PRIME = "'"  # keeps a parameter called t or p apart from the score and the probability
_T, _Y, _ALPHA, _ONE = Node("t"), Node("y"), Node("alpha"), number_node(1)
_MINUS_T = Node("neg", (_T,))
_SIGMOID = Node("sigmoid", (_T,))
_UNPRIMED = {name + _PRIME: Node(name) for name in ("p", "p_t", "y")}
_FOR_POSITIVES = _UNPRIMED | {"p": _SIGMOID, "p_t": _SIGMOID, "alpha_t": _ALPHA}
_FOR_NEGATIVES = _UNPRIMED | {
    "p": _SIGMOID,
    "p_t": Node("sigmoid", (_MINUS_T,)),
    "alpha_t": Node("-", (_ONE, _ALPHA)),
}
_MEANINGS = {
    "p": "p is σ(t)",
    "p_t": "p_t is the probability of the true class",
    "alpha_t": "α_t is α for positives and 1 − α for negatives",
}


class UnclearLabelsError(InputError):
    """Raised when a formula has one meaning for y = 0 or 1, and another for y = ±1."""


@dataclass(frozen=True)
class ReadLoss:
    """A parsed loss. `positive` and `negative` hold only t, constants, operators and functions."""

    positive: Node
    negative: Node | None  # None for a margin loss, where it is positive(−t)
    parameters: dict[str, Fraction]  # the free ones, with their present values
    shown: tuple[Node, Node]  # both losses, with each parameter by its name
    assumed: tuple[str, ...]  # what the letters were taken to mean
    defaulted: tuple[str, ...]  # the parameters that were given no value


def read_loss(
    text: str,
    negative: str | None,
    settings: Mapping[str, Fraction],
    labels: str | None,
    roles: Roles = (),
) -> ReadLoss:
    """Parse a loss, and substitute its parameters. Settings for other names are ignored."""
    shown, margin, assumed = _class_losses(text, negative, labels, roles)
    names = {leaf.removesuffix(_PRIME): leaf for leaf in _parameters(shown)}
    values = {name: settings.get(name, DEFAULT) for name in names}
    numbers = {names[name]: number_node(value) for name, value in values.items()}
    return ReadLoss(
        substituted(shown[0], numbers),
        None if margin else substituted(shown[1], numbers),
        values,
        shown,
        assumed,
        tuple(name for name in names if name not in settings),
    )


def _parameters(trees: Sequence[Node]) -> list[str]:
    return [name for name in Node("all", tuple(trees)).letters if name != "t"]


@lru_cache(maxsize=256)
def _class_losses(
    text: str, negative: str | None, labels: str | None, roles: Roles
) -> tuple[tuple[Node, Node], bool, tuple[str, ...]]:
    """Return both losses, whether they mirror each other by construction, and the assumptions."""
    trees, assumed = _in_standard_letters((text,) if negative is None else (text, negative), roles)
    both = Node("all", tuple(trees))
    assumed += [meaning for name, meaning in _MEANINGS.items() if both.holds(name)]
    first, last = trees[0], trees[-1]
    margin = negative is None and not both.holds("alpha_t")
    if last.holds("y"):
        labels = labels or _labels_of(last)
        margin &= labels == SIGNS and of_margin_alone(last)
        last = _with_label(last, _NEGATIVE_LABEL[labels])
        assumed.insert(0, "y is −1 or 1" if labels == SIGNS else "y is 0 or 1")
    elif negative is None:
        last = _mirrored(substituted(last, {"p": _SIGMOID}))
        if margin and not both.holds("p_t"):
            assumed.append("ℓ₋(t) = ℓ₊(−t)")
    shown = substituted(_with_label(first, 1), _FOR_POSITIVES), substituted(last, _FOR_NEGATIVES)
    _check_parameters(_parameters(shown))
    return shown, margin, tuple(assumed)


def _mirrored(node: Node) -> Node:
    if node == _T:
        return _MINUS_T
    return _tidied(Node(node.op, tuple(map(_mirrored, node.args)))) if node.args else node


def _in_standard_letters(texts: tuple[str, ...], roles: Roles) -> tuple[list[Node], list[str]]:
    """Return the trees in t, p, p_t and y, and phrases that say which names those replace."""
    names = find_roles(texts, roles)
    if names.in_doubt:
        raise question(texts, roles)
    if names.lacks_score:
        raise InputError(
            f"The formula has no score, only {', '.join(map(symbol, list(names.roles)[:4]))}. "
            "One name must be the score, such as t, or its probability, such as p."
        )
    renamed, phrases = {}, []
    for name, role in names.roles.items():
        if role == "product":
            phrases.append(f"{name} is {'·'.join(name)}")
        elif role in _STANDARD:
            renamed[name] = Node(letter := _STANDARD[role])
            phrases += [f"{symbol(name)} is {ROLES[role]} {letter}"] if name != letter else []
        elif name in _STANDARD.values():
            renamed[name] = Node(name + _PRIME)
    return [substituted(tree, renamed) for tree in names.trees], phrases


def _check_parameters(names: list[str]) -> None:
    if len(names) > MOST_PARAMETERS:
        raise InputError(
            f"The formula has {len(names)} parameters, and the limit is {MOST_PARAMETERS}."
        )


@lru_cache(maxsize=64)
def parse_function(text: str) -> Node:
    """Parse a function of the score alone, such as a link, into a tree in t and its parameters."""
    tidy(text)  # for its length. The text is parsed as typed, so that an error's place is right.
    names = find_roles((text,), ())
    letters = names.trees[0].letters
    if any(usual_role(name) in ("label", "probability", "true_class") for name in letters):
        raise InputError("A link is a formula in the score t, without a label or a probability.")
    usual = [n for n in letters if usual_role(n) == "score" and n.islower()]  # T is a temperature
    possible = usual or [n for n in letters if names.roles[n] in ("score", None)]
    scores = ["t"] if "t" in letters else possible
    if len(scores) > 1:
        raise InputError(f"Is the score {' or '.join(map(symbol, scores))}? Call it t.")
    tree = substituted(names.trees[0], dict.fromkeys(scores, _T))
    _check_parameters(_parameters([tree]))
    return tree


def parse_labels(given: object) -> str:
    """Parse text or a pair of numbers into '0,1' or '-1,1'."""
    text = ",".join(map(str, given)) if isinstance(given, tuple | list) else given
    if isinstance(text, str):
        plain = text.replace("−", "-").replace("±", "-1,").replace("/", ",")
        values = sorted(each.strip(" +{}[]()") for each in plain.split(","))
        if (labels := ",".join(values)) in _NEGATIVE_LABEL:
            return labels
    raise InputError(f"The labels must be 0,1 or -1,1, not {quoted(text)}.")


def _labels_of(tree: Node) -> str:
    """Return the labels that the formula's form implies, or raise UnclearLabelsError."""
    parts = list(tree.walk())
    tested = {side for each in parts if each.op == "==" and _Y in each.args for side in each.args}
    if number_node(-1) in tested:
        return SIGNS
    multiplied = {side for each in parts if each.op == "*" for side in factors(each)}
    complement = {Node("-", (_ONE, _Y)), Node("-", (_Y, _ONE))} & multiplied
    residual = any(each.op == "-" and set(each.args) == {_Y, _SIGMOID} for each in parts)
    halved = {Node("+", (_ONE, _Y)), Node("+", (_Y, _ONE))} & multiplied  # as in (1 + y)/2
    if (tree.holds("p") or complement or residual or number_node(0) in tested) and not halved:
        return ZERO_ONE
    if of_margin_alone(tree):
        return SIGNS
    if _with_label(tree, 0) == _with_label(tree, -1):
        return ZERO_ONE
    raise UnclearLabelsError(
        "Is y 0 or 1, or is it −1 or 1? The formula could mean either. "
        'Say which with --labels 0,1 or --labels -1,1 (in Python, labels="0,1").'
    )


def _with_label(node: Node, label: int) -> Node:
    """Return the formula for one class, without the terms and factors that the label removes."""
    if not node.holds("y"):
        return node
    if node == _Y:
        return number_node(label)
    if node.op == "if" and (holds := _decided(_with_label(node.args[0], label))) is not None:
        return _with_label(node.args[1 if holds else 2], label)
    parts = tuple(map(partial(_with_label, label=label), node.args))
    if node.op != "/" and (total := folded(Node(node.op, parts))).value is not None:
        return total
    # Numbers that were typed stay as they are.
    numbers = [new.value if new != old else None for new, old in zip(parts, node.args, strict=True)]
    match node.op, *numbers:
        case ("*", 0, _) | ("*", _, 0) | ("/", 0, _):
            return number_node(0)
        case ("^", _, 0):
            return _ONE
        case ("*", 1, _) | ("+", 0, _):
            return parts[1]
        case ("*" | "^", _, 1) | ("+" | "-", _, 0):
            return parts[0]
        case ("*", -1, _) | ("-", 0, _):
            return _negated(parts[1])
        case ("*", _, -1):
            return _negated(parts[0])
    return _tidied(Node(node.op, parts))


def _decided(condition: Node) -> bool | None:
    """Return whether a chain of comparisons holds, or None unless they compare only numbers."""
    tests = [(test.op, test.args[0].value, test.args[1].value) for test in condition.args]
    outcomes = [None if a is None or b is None else COMPARISONS[op](a, b) for op, a, b in tests]
    return None if None in outcomes else all(outcomes)


def _negated(node: Node) -> Node:
    return node.args[0] if node.op == "neg" else Node("neg", (node,))


def _tidied(node: Node) -> Node:
    """Merge two signs in a row at the top of a tree, which changes no rounding."""
    match node:
        case Node("neg", (inner,)):
            return _negated(inner)
        case Node("+" | "-" as sign, (left, Node("neg", (right,)))):
            return Node("+" if sign == "-" else "-", (left, right))
        case Node("*", (left, Node("neg", (right,)))):
            return Node("*", (_negated(left), right))
    return node
