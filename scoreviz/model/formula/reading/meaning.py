"""Works out which two partial losses a formula gives, from the roles of its names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from scoreviz.core.errors import InputError
from scoreviz.model.formula.reading.labels import (
    NEGATIVE_LABEL,
    SIGNS,
    labels_of,
    of_margin_alone,
    tidied,
    with_label,
)
from scoreviz.model.formula.reading.roles import Roles, find_roles, question
from scoreviz.model.formula.reading.statements import tidy
from scoreviz.model.formula.reading.tree import Node, number_node, substituted
from scoreviz.model.formula.reading.vocabulary import (
    LABEL,
    PROBABILITY,
    PRODUCT,
    ROLES,
    SCORE,
    TRUE_CLASS,
    symbol,
    usual_role,
)

DEFAULT = Fraction(1)  # of a parameter
MOST_PARAMETERS = 8
_STANDARD = {SCORE: "t", PROBABILITY: "p", LABEL: "y", TRUE_CLASS: "p_t"}
_PRIME = "'"  # keeps a parameter called t or p apart from the score and the probability
_T, _ALPHA = Node("t"), Node("alpha")
_MINUS_T = Node("neg", (_T,))
_SIGMOID = Node("sigmoid", (_T,))
_UNPRIMED = {name + _PRIME: Node(name) for name in ("p", "p_t", "y")}
_FOR_POSITIVES = _UNPRIMED | {"p": _SIGMOID, "p_t": _SIGMOID, "alpha_t": _ALPHA}
_FOR_NEGATIVES = _UNPRIMED | {
    "p": _SIGMOID,
    "p_t": Node("sigmoid", (_MINUS_T,)),
    "alpha_t": Node("-", (number_node(1), _ALPHA)),
}
_MEANINGS = {
    "p": "p is σ(t)",
    "p_t": "p_t is the probability of the true class",
    "alpha_t": "α_t is α for positives and 1 − α for negatives",
}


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
        labels = labels or labels_of(last)
        margin &= labels == SIGNS and of_margin_alone(last)
        last = with_label(last, NEGATIVE_LABEL[labels])
        assumed.insert(0, "y is −1 or 1" if labels == SIGNS else "y is 0 or 1")
    elif negative is None:
        last = _mirrored(substituted(last, {"p": _SIGMOID}))
        if margin and not both.holds("p_t"):
            assumed.append("ℓ₋(t) = ℓ₊(−t)")
    shown = substituted(with_label(first, 1), _FOR_POSITIVES), substituted(last, _FOR_NEGATIVES)
    _check_parameters(_parameters(shown))
    return shown, margin, tuple(assumed)


def _mirrored(node: Node) -> Node:
    if node == _T:
        return _MINUS_T
    return tidied(Node(node.op, tuple(map(_mirrored, node.args)))) if node.args else node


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
        if role == PRODUCT:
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


def parse_function(text: str) -> Node:
    """Parse a function of the score alone, such as a link, into a tree in t and its parameters."""
    tidy(text)  # for its length. The text is parsed as typed, so that an error's place is right.
    names = find_roles((text,), ())
    letters = names.trees[0].letters
    if any(usual_role(name) in (LABEL, PROBABILITY, TRUE_CLASS) for name in letters):
        raise InputError("A link is a formula in the score t, without a label or a probability.")
    usual = [n for n in letters if usual_role(n) == SCORE and n.islower()]  # T is a temperature
    possible = usual or [n for n in letters if names.roles[n] in (SCORE, None)]
    scores = ["t"] if "t" in letters else possible
    if len(scores) > 1:
        raise InputError(f"Is the score {' or '.join(map(symbol, scores))}? Call it t.")
    tree = substituted(names.trees[0], dict.fromkeys(scores, _T))
    _check_parameters(_parameters([tree]))
    return tree


def parse(text: object) -> Node:
    """Return the tree of the loss on positives, with any parameter at its default."""
    return read_loss(tidy(text), None, {}, None).positive
