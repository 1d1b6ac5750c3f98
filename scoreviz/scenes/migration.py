"""Brings the options of a scene of format 1 or 2 up to format 3.

Those formats had no roles: a fixed rule guessed what each name in a formula stood for. That rule
is kept here alone, to write its guesses down wherever today's reading would differ or would ask.
"""

import re
from typing import Any

from scoreviz.core.errors import InputError
from scoreviz.model.formula.reading.grammar import parse_text
from scoreviz.model.formula.reading.roles import find_roles, of_margin_alone, roles_text
from scoreviz.model.formula.reading.statements import split_clauses, tidy
from scoreviz.model.formula.reading.tokens import INDEX, respelled
from scoreviz.model.formula.reading.tree import Node, substituted
from scoreviz.model.formula.reading.vocabulary import PREDICTIONS, Role, is_parameter, usual_role

_PRODUCT = re.compile(r"(?!pt)(?:[a-z]?y[tzxsmfp]|[a-z][tzxpe]|[tzxsf]y)")
_SCORES = ("f(x)", "logit", "logits", "score", "scores", "z", "x", "f")
_SCORES_WITHOUT_P = ("s", "u", "v", "margin", "margins", "m")


def with_roles_written(options: dict[str, Any]) -> dict[str, Any]:
    """Return the options with the roles that their formulas had when they were saved."""
    options = dict(options)
    if isinstance(negative := options.get("negative"), str):
        options["negative"] = _respelled(negative)
    if "formula" in options and "roles" not in options:
        options["formula"] = _with_roles(options["formula"], options.get("negative"))
    if isinstance(compare := options.get("compare"), list | str):
        listed = compare if isinstance(compare, list) else [compare]
        options["compare"] = [_with_roles(each, None) for each in listed]
    return options


def _respelled(text: str) -> str:
    """Return the text with what it meant then.

    A line break was a space, 𝔼 was the number e, and a parameter such as w_n was w.
    """
    line = re.sub(r"𝔼|\\mathbb *\{E\}", " E ", " ".join(text.split()))
    if re.search("_[in] ", respelled(line)[0]):
        line = re.sub(rf"(?<=[^\W\d_]|\}})(?:{INDEX}|[ᵢₙ])", " ", line)
    return " ".join(line.split())


def _with_roles(text: object, negative: object) -> object:
    if not isinstance(text, str):
        return text
    line = _respelled(text)
    try:
        body, clauses = split_clauses(line)
        other = split_clauses(negative)[0] if negative else clauses.get("negative")
        texts = tuple(tidy(each) for each in (body, other) if each is not None)
        roles, today = _guessed_roles(texts), find_roles(texts, ()).roles
    except InputError:  # the scene's reader reports it, or it is the name of a loss
        return text
    if roles == today or "roles" in clauses or None in roles.values():
        return line
    return f"{line}; roles={roles_text(tuple((n, r) for n, r in roles.items() if r))}"


def _guessed_roles(texts: tuple[str, ...]) -> dict[str, Role | None]:
    """Return each name's role by the old rule, or None for a name that it refused."""
    words = Node("all", tuple(parse_text(text).tree for text in texts)).letters
    products = tuple(filter(_PRODUCT.fullmatch, words))
    sides = [parse_text(text, products=products) for text in texts]
    tree = Node("all", tuple(side.tree for side in sides))
    roles = {n: "parameter" if is_parameter(n) else usual_role(n) for n in tree.letters}
    standard = {"label": Node("y"), "probability": Node("p"), "true_class": Node("p_t")}
    renamed = {name: standard[role] for name, role in roles.items() if role in standard}
    predictions = [name for name in roles if name.lower() in PREDICTIONS]
    renamed |= {name: Node("h(x)" if "(" in name else "y_hat") for name in predictions}
    for name in predictions:
        roles[name] = _guessed_prediction(substituted(tree, renamed), renamed[name].op)
    if not any(roles[name] == "score" and name.lower() not in _SCORES for name in roles):
        has_p = bool({"probability", "true_class"} & {*roles.values()})
        usual = _SCORES if has_p else _SCORES + _SCORES_WITHOUT_P
        found = [name for each in usual for name in roles if name.lower() == each]
        declared = [name for side in sides for name in side.declared if name in roles]
        free = [] if has_p else list(filter(is_parameter, declared))
        roles |= dict.fromkeys(([n for n in found if n in declared] + free + found)[:1], "score")
    return {**dict.fromkeys(products, "product"), **roles}


def _guessed_prediction(tree: Node, name: str) -> Role:
    squashed = (
        each.args[-1].holds(name) and not each.args[-1].holds("log")
        for each in tree.walk()
        if each.op in ("exp", "sigmoid", "softplus", "tanh", "erfc", "^")
    )
    return "score" if any(squashed) or of_margin_alone(tree, name) else "probability"
