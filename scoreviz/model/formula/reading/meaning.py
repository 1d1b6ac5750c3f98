"""Works out what the letters of a formula stand for, and so which two partial losses it gives."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from scoreviz.core.errors import InputError, quoted
from scoreviz.model.formula.reading.grammar import ParsedFormula, parse_text
from scoreviz.model.formula.reading.labels import (
    NEGATIVE_LABEL,
    SIGNS,
    labels_of,
    of_margin_alone,
    tidied,
    with_label,
)
from scoreviz.model.formula.reading.tree import (
    Node,
    number_node,
    substituted,
)
from scoreviz.model.formula.reading.vocabulary import (
    PREDICTIONS,
    SCORES,
    SCORES_OR_PARAMETERS,
    is_parameter,
    symbol,
)

DEFAULT = Fraction(1)  # of a parameter
MOST_PARAMETERS = 8
_T, _P, _ALPHA = Node("t"), Node("p"), Node("alpha")
_MINUS_T = Node("neg", (_T,))
_SIGMOID = Node("sigmoid", (_T,))
_FOR_POSITIVES = {"p": _SIGMOID, "p_t": _SIGMOID, "alpha_t": _ALPHA}
_FOR_NEGATIVES = {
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
    text: str, negative: str | None, settings: Mapping[str, Fraction], labels: str | None
) -> ReadLoss:
    """Parse a loss, and substitute its parameters. Settings for other names are ignored."""
    shown, margin, assumed = _class_losses(text, negative, labels)
    names = _parameters(shown)
    values = {name: settings.get(name, DEFAULT) for name in names}
    numbers = {name: number_node(value) for name, value in values.items()}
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
    text: str, negative: str | None, labels: str | None
) -> tuple[tuple[Node, Node], bool, tuple[str, ...]]:
    """Return both losses, whether they mirror each other by construction, and the assumptions."""
    sides = [parse_text(each) for each in (text, negative) if each is not None]
    renamed, assumed = _variables(sides)
    trees = [substituted(side.tree, renamed) for side in sides]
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
            assumed.append("negatives pay ℓ₊(−t)")
    shown = substituted(with_label(first, 1), _FOR_POSITIVES), substituted(last, _FOR_NEGATIVES)
    _check_parameters(_parameters(shown))
    return shown, margin, tuple(assumed)


def _mirrored(node: Node) -> Node:
    if node == _T:
        return _MINUS_T
    return tidied(Node(node.op, tuple(map(_mirrored, node.args)))) if node.args else node


def _variables(sides: list[ParsedFormula]) -> tuple[dict[str, Node], list[str]]:
    """Return the names that stand for the score or the probability, and sentences that say so."""
    both = Node("all", tuple(side.tree for side in sides))
    renamed = {name: _predicted(both, name) for name in PREDICTIONS if both.holds(name)}
    letters = substituted(both, renamed).letters
    has_probability = "p" in letters or "p_t" in letters
    if "t" not in letters:
        usual = (*SCORES, *(() if has_probability else SCORES_OR_PARAMETERS))
        found = [name for each in usual for name in letters if name.lower() == each]
        declared = [name for side in sides for name in side.declared if name in letters]
        free = [] if has_probability else [name for name in declared if is_parameter(name)]
        if scores := [name for name in found if name in declared] + free + found:
            renamed[scores[0]] = _T
        elif letters and not has_probability:
            raise InputError(
                f"The formula has no score, only {', '.join(map(symbol, letters[:4]))}. "
                "The score is called t, and its probability p."
            )
    roles = {_T: "the score t", _P: "the probability p"}
    return renamed, [f"{symbol(name)} is {roles[role]}" for name, role in renamed.items()]


def _predicted(tree: Node, name: str) -> Node:
    """Take a prediction as a score if it is squashed or only multiplied by y, and else as p."""
    squashed = (
        each.args[-1].holds(name) and not each.args[-1].holds("log")
        for each in tree.walk()
        if each.op in ("exp", "sigmoid", "softplus", "tanh", "erfc", "^")
    )
    return _T if any(squashed) or of_margin_alone(tree, name) else _P


def _check_parameters(names: list[str]) -> None:
    for name in names:
        if not is_parameter(name):
            raise InputError(
                f"The formula has two names for the score. Write t for {symbol(name)} as well."
            )
    if len(names) > MOST_PARAMETERS:
        raise InputError(
            f"The formula has {len(names)} parameters, and the limit is {MOST_PARAMETERS}."
        )


LONGEST = 400


def tidy(text: object) -> str:
    """Return the formula on one line, without a leading 'φ(t) ='."""
    if not isinstance(text, str):
        raise InputError(f"A formula must be text, not {quoted(text)}.")
    if len(text) > LONGEST:
        raise InputError(f"The formula has {len(text):,} characters, and the limit is {LONGEST}.")
    return re.sub(r"^(?:φ|phi) ?\(t\) ?=(?!=) ?", "", " ".join(text.split()))


def parse_function(text: str) -> Node:
    """Parse a function of the score alone, such as a link, into a tree in t and its parameters."""
    parsed = parse_text(tidy(text) and text)
    renamed, _ = _variables([parsed])
    tree = substituted(parsed.tree, renamed)
    if tree.holds("y", "p", "p_t", "alpha_t"):
        raise InputError("A link is a formula in the score t, without a label or a probability.")
    _check_parameters(_parameters([tree]))
    return tree


def parse(text: object) -> Node:
    """Return the tree of the loss on positives, with any parameter at its default."""
    return read_loss(tidy(text), None, {}, None).positive
