"""Gives each name in a formula its role, and asks about a name whose role is in doubt.

A role comes from the user, or else from what the name usually means. The shape of a formula can
put a usual meaning in doubt, but never replaces it with another.
"""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple, cast

from scoreviz.core.errors import InputError, NeedsChoice, name_among, quoted
from scoreviz.model.formula.reading.grammar import parse_text
from scoreviz.model.formula.reading.tokens import plain_name
from scoreviz.model.formula.reading.tree import Node, number_node, substituted
from scoreviz.model.formula.reading.vocabulary import (
    PREDICTIONS,
    ROLES,
    Role,
    symbol,
    usual_role,
    without_index,
)

Roles = tuple[tuple[str, Role], ...]  # names with the roles that the user gave them
_Found = dict[str, Role | None]  # None where the role is in doubt

_OUTPUTS = {"score", "probability", "true_class"}  # a loss needs one of these
_USUAL_PRODUCT = re.compile(r"[abckw]?y[tzxsmf]|[abckw][tzx]|[tzxsf]y")
# A letter that is often enough not a parameter.
_OPEN_LETTER = re.compile(r"(?![abckmpw])[a-zA-Z](_?\d|_[inp]|_pos|_neg)?")
_SQUASHING = ("exp", "sigmoid", "softplus", "tanh", "erfc", "^")


class Names(NamedTuple):
    """The parsed sides of a loss, and the role of each name in them, in the order of writing."""

    trees: tuple[Node, ...]
    roles: _Found

    @property
    def in_doubt(self) -> list[str]:
        return [name for name, role in self.roles.items() if role is None]

    @property
    def lacks_score(self) -> bool:
        """Whether there are names, and none is or could be the score or its probability."""
        return bool(self.roles) and not {None, *_OUTPUTS} & {*self.roles.values()}


class UnclearRolesError(NeedsChoice):
    """Raised when only the user can say what a name in a formula stands for."""


def parse_roles(given: object) -> dict[str, Role]:
    """Parse a mapping, or one or several texts such as 't=label,d=score'."""
    if isinstance(given, Mapping):
        given = [f"{name}={role}" for name, role in given.items()]
    text = ",".join(map(str, given)) if isinstance(given, list | tuple) else str(given)
    roles: dict[str, Role] = {}
    for entry in filter(str.strip, text.split(",")):
        typed, _, word = entry.partition("=")
        if not (name := plain_name(typed)) or not word:
            raise InputError(f"Give a name its role as in t=label, not {quoted(entry)}.")
        role = cast(Role, name_among(word, "role", ROLES))
        if roles.setdefault(name, role) != role:
            raise InputError(f"{quoted(name)} is given two roles.")
        if role not in roles_for(name):
            raise InputError(f"{quoted(name)} is not a product of two or three letters.")
    return roles


def roles_text(roles: Roles) -> str:
    """Write roles as `parse_roles` reads them."""
    return ",".join(map("=".join, roles))


def roles_for(name: str) -> list[Role]:
    """Return the roles that this name can be given."""
    return [role for role in ROLES if role != "product" or re.fullmatch("[a-zA-Z]{2,3}", name)]


@lru_cache(maxsize=256)
def find_roles(texts: tuple[str, ...], roles: Roles) -> Names:
    """Parse the sides of a loss, and give a role to each name that is not in doubt."""
    given = dict(roles)
    typed = Node("all", tuple(parse_text(text).tree for text in texts))
    products = [name for name in typed.letters if given.get(name) == "product"]
    products += _usual_products(typed, given)
    sides = [parse_text(text, products=tuple(products)) for text in texts]
    tree = Node("all", tuple(side.tree for side in sides))
    found = {name: given.get(name) or usual_role(name) for name in tree.letters}
    for name in found:
        if _is_prediction(name) and name not in given:
            found[name] = _role_by_use(tree, name, found)
    declared = [name for side in sides for name in side.declared]
    if not {None, *_OUTPUTS} & {*found.values()}:
        free = [name for name in found if found[name] == "parameter" and name not in given]
        found |= _score_among(free, declared)
    doubts = {*_doubts(tree, found, declared, two_sided=len(texts) > 1)} - given.keys()
    multiplied: _Found = dict.fromkeys(products, "product")
    return Names(tree.args, multiplied | found | dict.fromkeys(doubts))


def _usual_products(tree: Node, given: dict[str, Role]) -> list[str]:
    """Return words such as yt, unless another name suggests that they are names themselves."""
    words = [name for name in tree.letters if name not in given and _USUAL_PRODUCT.fullmatch(name)]
    letters = {*"".join(words)}
    others = {*tree.letters} - {*words} - letters - {"y"}
    roles = {given.get(n) or (None if _OPEN_LETTER.fullmatch(n) else usual_role(n)) for n in others}
    as_label = letters & {*tree.letters} - {"y"} and any(_is_like_a_label(tree, n) for n in words)
    clear = roles <= {"parameter"} and len(letters & {*"tzxsmf"}) == 1 and not as_label
    return words if clear else []


def _score_among(names: list[str], declared: list[str]) -> _Found:
    """Find the score of a formula in which every name but the label is usually a parameter."""
    arguments = [name for name in names if name in declared]
    open_letters = [name for name in names if _OPEN_LETTER.fullmatch(name)]
    latin = [name for name in names if _is_letter(name) or without_index(name) == "margin"]
    if len(arguments) == 1:
        return {arguments[0]: "score"}
    likeliest = open_letters or latin or names
    is_usual = len(likeliest) == 1 and without_index(likeliest[0]) in ("s", "u", "v", "m", "margin")
    return dict.fromkeys(likeliest, "score" if is_usual else None)


def _is_letter(name: str) -> bool:
    return len(without_index(name)) == 1


def _doubts(tree: Node, found: _Found, declared: list[str], two_sided: bool) -> Iterator[str]:
    """Yield the names whose usual role does not fit the formula."""
    roles, parts = list(found.values()), set(tree.walk())

    def is_inside(name: str, *ops: str) -> bool:
        return any(Node(op, (Node(name),)) in parts for op in ops)

    labels = [n for n in found if found[n] == "label" and not is_inside(n, "log", "sigmoid")]
    lacks_label = not labels and not two_sided  # so any name may be the label
    outputs = [
        n for n in found if found[n] in ("score", "probability", "label") or _is_prediction(n)
    ]
    for name, role in found.items():
        use = _role_by_use(tree, name, found) if role in ("score", "probability") else None
        if role == "parameter":
            as_label = _is_letter(name) and _is_like_a_label(tree, name)
            as_argument = name in declared and _OPEN_LETTER.fullmatch(name)
            as_probability = _is_letter(name) and Node("log", (_complement(name),)) in parts
            doubted = lacks_label and bool(as_label or as_argument or as_probability)
            doubted |= name in declared and not _OUTPUTS & {*map(found.get, declared)}
        elif role == "score":
            as_probability = is_inside(name, "log") or (use == "probability" and "label" in roles)
            doubted = (lacks_label and len(outputs) > 1) or (as_probability and name != "t")
        elif role == "probability":
            as_label = lacks_label and len(outputs) > 1 and _is_like_a_label(tree, name)
            # With σ(x) written out, a p in no logarithm and no 1 − p may be a weight on positives.
            as_weight = labels and not use and _complement(name) not in parts
            squashed = any(found[n] == "score" and is_inside(n, "sigmoid") for n in found)
            # A pair may squash p again on purpose, as softplus(-p) and softplus(p) do.
            as_score = use == "score" and not (two_sided and name == "p")
            doubted = as_score or as_label or bool(as_weight and squashed)
        else:
            doubted = name not in labels if role == "label" else "label" in roles
        if doubted or (role != "parameter" and roles.count(role) > 1):
            yield name


def _is_prediction(name: str) -> bool:
    return name.lower() in PREDICTIONS


def _complement(name: str) -> Node:
    return Node("-", (number_node(1), Node(name)))


def _is_like_a_label(tree: Node, name: str) -> bool:
    """Return whether 1 − name is a factor, or the name is compared with the model's output."""
    targets = ("probability", "score") if _OPEN_LETTER.fullmatch(name) else ("probability",)
    for part in tree.walk():
        if part.op == "*" and _complement(name) in factors(part):
            return True
        if part.op in ("-", "==") and Node(name) in part.args:
            other = part.args[part.args[0] == Node(name)]
            if part.op == "==" or other.op == "sigmoid" or usual_role(other.op) in targets:
                return True
    return False


def _role_by_use(tree: Node, name: str, found: _Found) -> Role | None:
    """Return 'score' or 'probability' if the formula treats the name as only one of the two."""

    def is_argument_of(*ops: str) -> bool:
        waiting = [part.args[-1] for part in tree.walk() if part.op in ops]
        while waiting and (part := waiting.pop()).op != name:
            waiting += part.args if part.op in ("+", "-", "*", "/", "neg", "max", "min") else ()
        return bool(tree.holds(*ops)) and part.op == name

    renamed = {
        each: Node({"label": "y", "probability": "p"}.get(found[each] or "", "a")) for each in found
    }
    in_margin = of_margin_alone(substituted(tree, renamed | {name: Node("t")}))
    as_score = in_margin or is_argument_of(*_SQUASHING)
    if as_score == is_argument_of("log", "log2", "log1p"):
        return None
    return "score" if as_score else "probability"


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


def question(texts: tuple[str, ...], roles: Roles) -> UnclearRolesError:
    """Return the error that asks about the names in doubt, with one answer that would settle it."""
    asked, answer = find_roles(texts, roles).in_doubt, dict[str, Role]()
    while (names := find_roles(texts, (*roles, *answer.items()))).in_doubt:
        name, role = _likely_role(names)
        answer[name] = role
    option = roles_text(tuple(answer.items()))
    meaning = " and ".join(f"{symbol(name)} is {ROLES[role]}" for name, role in answer.items())
    message = (
        f'If {meaning}, add --roles "{option}" (in Python, roles="{option}"). '
        "A name can be a score, probability, label or parameter."
    )
    for name in (name for name, role in answer.items() if role == "parameter" and len(name) > 1):
        define = f"If {name} is computed, define it first, as in '{name} = …; …'."
        if re.search("loss|^b?ce$|^log", name.lower()):  # as a number, it would be another loss
            return UnclearRolesError(f"{what_is_asked(asked)} {define}")
        message += f" {define}"
    return UnclearRolesError(f"{what_is_asked(asked)} {message}", roles=[option])


def what_is_asked(names: list[str]) -> str:
    """Return the question about these names."""
    listed = " and ".join(quoted(symbol(name)) for name in names)
    return f"What {'do' if names[1:] else 'does'} {listed} stand for?"


def _likely_role(names: Names) -> tuple[str, Role]:
    """Return a name in doubt and a role for it. This is only ever the example in a question."""
    tree, taken = Node("all", names.trees), {*names.roles.values()}
    for name in names.in_doubt if "label" not in taken else ():
        is_output = _role_by_use(tree, name, names.roles)
        as_label = len(without_index(name)) < 3 and _is_like_a_label(tree, name)
        if not is_output and (as_label or re.search("^[gy]?t$|(true|truth|label|target)s?$", name)):
            return name, "label"
    name = names.in_doubt[0]
    usual, use = usual_role(name), _role_by_use(tree, name, names.roles)
    if not taken & _OUTPUTS or (use == "probability" and _is_letter(name)):
        return name, use or ("probability" if _is_prediction(name) else "score")
    if usual == "probability" and not use and {"score", "label"} <= taken:
        return name, "parameter"
    if usual and usual not in taken and (use in (None, usual) or usual == "score"):
        return name, usual
    if usual == "score" and "label" not in taken and name.islower():
        return name, "label"
    return name, "product" if _USUAL_PRODUCT.fullmatch(name) else "parameter"
