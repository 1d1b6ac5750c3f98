"""Parses, edits and builds the loss that a user chooses: named, typed, or made for a link.

Code that holds a `LossChoice` need not ask which kind it is. The last two have names that no
built-in loss has, and `loss_for` builds every kind.
"""

import re
from collections.abc import Container, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

from scoreviz.core.documents import located
from scoreviz.core.errors import InputError, name_among, quoted
from scoreviz.core.numbers import exact_text
from scoreviz.model.formula.reading.meaning import ReadLoss, parse_labels, read_loss
from scoreviz.model.formula.reading.roles import Names, Roles, find_roles, parse_roles, roles_text
from scoreviz.model.formula.reading.statements import (
    check_names,
    parse_settings,
    split_clauses,
    tidy,
)
from scoreviz.model.formula.reading.tokens import FormulaError
from scoreviz.model.formula.reading.tree import Node, plain_text, substituted
from scoreviz.model.formula.reading.vocabulary import ALIASES, FUNCTIONS, Role
from scoreviz.model.link_choice import (
    LinkChoice,
    LinkFormula,
    link_for,
    parse_link_choice,
    values_text,
)
from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.losses.from_link import RULES, inverse_by_search, loss_for_link
from scoreviz.model.losses.loss import Loss
from scoreviz.model.minimizer import Minimizer, Posterior, Unique, point_or_limit, span
from scoreviz.model.specs import MATCHED, Spec, build_loss, parse_loss, without_shift

_LIKE_A_NAME = re.compile(r"(?!lambda |def )[\w\s-]*(:.*)?", re.DOTALL)  # with any settings
_WORD = re.compile(r"[A-Za-z_]\w*|[^ -~−·×√²³½πσ]|[\\$#]", re.ASCII)  # or a sign of other notation
_ONE_WORD = re.compile(r"\s*[a-z_]{2,}\s*", re.IGNORECASE)
_MADE = re.compile(r"\s*(\w+)[\s_-]+rule\s+for\s+(.*)", re.IGNORECASE | re.DOTALL)
_LOSS_OF_LINK = {"linear": "squared", "identity": "least_squares"}  # the others share a name


@dataclass(frozen=True)
class Formula:
    """A typed loss as the user gave it, before it is solved."""

    text: str
    negative: str | None = None  # the loss on negatives, where `text` does not give it
    settings: tuple[tuple[str, Fraction], ...] = ()
    labels: str | None = None  # '0,1' or '-1,1', where the user has said
    roles: Roles = ()  # of the names, where the user has said
    name = "formula"

    def __str__(self) -> str:
        """Return one line that `parse_formula` turns back into this formula."""
        clauses = {"negative": self.negative, "labels": self.labels}
        clauses["roles"] = roles_text(self.roles) or None
        clauses |= {name: exact_text(value) for name, value in self.settings}
        return "; ".join([self.text, *(f"{k}={v}" for k, v in clauses.items() if v is not None)])

    def with_settings(self, values: Mapping[str, Fraction]) -> "Formula":
        """Return a copy with these values, ignoring names that are not its parameters.

        A name whose role is in doubt becomes a parameter by being given a value.
        """
        settled = self.with_roles({n: "parameter" for n in values if n in self.names.in_doubt})
        names, merged = settled.parameter_names, {**dict(self.settings), **values}
        return replace(settled, settings=tuple(sorted(x for x in merged.items() if x[0] in names)))

    def with_labels(self, labels: str | None) -> "Formula":
        """Return a copy with these labels, or with none if the loss on negatives has no label."""
        trees, roles = self.names
        has_label = any(roles[name] in ("label", None) for name in trees[-1].letters)
        return replace(self, labels=labels if has_label else None)

    def with_roles(self, roles: Mapping[str, Role]) -> "Formula":
        """Return a copy with these roles as well, ignoring names that it does not hold."""
        merged = tuple(sorted({**dict(self.roles), **roles}.items()))
        held = replace(self, roles=merged).names.roles
        return replace(self, roles=tuple(each for each in merged if each[0] in held))

    @property
    def names(self) -> Names:
        """The formula's names with their roles, some of which may be in doubt."""
        texts = (self.text,) if self.negative is None else (self.text, self.negative)
        return find_roles(texts, self.roles)

    @property
    def parameters(self) -> dict[str, Fraction]:
        """Each parameter's present value."""
        return read_formula(self).parameters

    @property
    def parameter_names(self) -> list[str]:
        """The names that are parameters, or may yet turn out to be."""
        names = (name for name, role in self.names.roles.items() if role in ("parameter", None))
        return list(dict.fromkeys("alpha" if name == "alpha_t" else name for name in names))


@dataclass(frozen=True)
class MadeLoss:
    """A proper scoring rule with its own copy of a link, which the scene's link does not change."""

    rule: str
    link: LinkChoice

    def __str__(self) -> str:
        return f"{self.name} for {self.link}"

    @property
    def name(self) -> str:
        return f"{self.rule} rule"


LossChoice = Spec | Formula | MadeLoss


@lru_cache(maxsize=256)
def read_formula(formula: Formula) -> ReadLoss:
    """Parse both partial losses without solving them. Unclear roles or labels raise InputError."""
    settings = dict(formula.settings)
    return read_loss(formula.text, formula.negative, settings, formula.labels, formula.roles)


def parse_formula(text: object) -> Formula:
    """Parse a formula with any clauses, as in 'exp(-a*t); a=2'. It is not solved yet."""
    body, clauses = split_clauses(text)
    roles = tuple(sorted(parse_roles(clauses.pop("roles", "")).items()))
    formula = Formula(_checked(body), roles=roles)
    if (negative := clauses.pop("negative", None)) is not None:
        formula = with_negative(formula, negative)
    if (labels := clauses.pop("labels", None)) is not None:
        formula = formula.with_labels(parse_labels(labels))
    return _with_own_settings(formula, clauses)


def with_negative(formula: Formula, text: object) -> Formula:
    """Return the formula with `text` as its loss on negatives."""
    try:
        body, clauses = split_clauses(text)
        formula = replace(formula, negative=_checked(body))
    except InputError as error:
        error.args = (f"In the loss on negatives: {error}",)
        if isinstance(error, FormulaError):
            error.in_negative = True
        raise
    return _with_own_settings(formula.with_labels(formula.labels), clauses)


def negative_text(formula: Formula) -> str:
    """Return the present loss on negatives as text, with the formula's own name for the score."""
    names = {role: Node(name) for name, role in formula.names.roles.items()}
    tree, score = read_formula(formula).shown[1], names.get("score", Node("t"))
    if "score" not in names and "t" in formula.names.roles:  # t has another role
        score = Node("z")
    return plain_text(substituted(tree, {"t": score})).replace("'", "")


def _checked(text: str) -> str:
    tidied = tidy(text)
    find_roles((text,), ())  # as typed, so that an error's place is right
    return tidied


def _with_own_settings(formula: Formula, clauses: Mapping[str, str]) -> Formula:
    if not clauses:
        return formula
    values = parse_settings(clauses)
    check_names(values, formula.parameter_names)
    settled = formula.with_settings(values)
    # Roles are kept for names that only a loss on negatives, given later, will hold.
    return replace(settled, roles=tuple(sorted({*settled.roles, *formula.roles})))


def parse_rule(name: object) -> str:
    return name_among(name, "scoring rule", RULES)


def parse_loss_choice(given: object) -> LossChoice:
    """Parse a loss's name with any settings, or 'RULE rule for LINK'."""
    if isinstance(given, str) and (found := _MADE.fullmatch(given)):
        return made_for(parse_rule(found[1]), parse_link_choice(found[2]))
    return given if isinstance(given, Formula | MadeLoss) else parse_loss(given)


def made_for(rule: str, link: LinkChoice) -> MadeLoss:
    """Choose a rule's loss for a link, or raise InputError with the reason why there is none."""
    if link.name == MATCHED:
        raise InputError(
            "A loss is made for a named or typed link, since the matching link depends on the "
            "loss. Choose a link first, such as probit (--link probit)."
        )
    _made(choice := MadeLoss(rule, link))
    return choice


def in_compared(text: object) -> AbstractContextManager[None]:
    """Return a context in which an error names the compared formula that it is about."""
    return located(f"In the compared formula {quoted(str(text))}")


def parse_compared(given: object) -> LossChoice:
    """Parse a compared loss: a name from the catalogue, or else a formula in t."""
    if not isinstance(given, str) or _ONE_WORD.fullmatch(given) or _MADE.fullmatch(given):
        return parse_loss_choice(given)
    try:
        with in_compared(given):
            formula = parse_formula(given)
            if _LIKE_A_NAME.fullmatch(given):
                read_formula(formula.with_labels("-1,1"))
    except InputError:
        if not _LIKE_A_NAME.fullmatch(given):
            raise
        return parse_loss(given)
    # '0-1' reads as a number, but is meant as a name.
    return parse_loss(given) if not formula.names.roles and formula.negative is None else formula


def loss_for(choice: LossChoice) -> Loss:
    """Build the chosen loss. A new formula is slow, and raises InputError if it is no loss."""
    if isinstance(choice, MadeLoss):
        return _made(choice)
    return build_loss(choice) if isinstance(choice, Spec) else _solved(choice)


@lru_cache(maxsize=32)
def _made(choice: MadeLoss) -> Loss:
    rule, link = RULES[choice.rule], link_for(choice.link)
    if isinstance(choice.link, Spec):
        loss = loss_for_link(rule, link, partial(_named_inverse, choice.link))
    else:
        loss = loss_for_link(rule, link, inverse_by_search(link.function))
    return replace(loss, title=f"{rule.title}-rule (for {choice.link})")


def _named_inverse(link: Spec, p: Posterior) -> Minimizer:
    """Invert a named link by the minimizer of the catalogue's loss that it matches."""
    plain, scale, offset = without_shift(link)
    best = build_loss(replace(plain, name=_LOSS_OF_LINK.get(link.name, link.name))).minimizer(p)
    score = (span(best)[0] - float(offset)) / float(scale) + 0.0
    return Unique(score, best.exact) if isinstance(best, Unique) else point_or_limit(score)


@lru_cache(maxsize=32)
def _solved(formula: Formula) -> Loss:
    from scoreviz.model.formula.typed_loss import typed_loss  # slow to import

    read = read_formula(formula)
    try:
        loss = typed_loss(read.positive, read.negative)
    except InputError as error:
        if not read.defaulted:
            raise
        name = read.defaulted[-1]
        raise InputError(
            f"{error} That is with {values_text(read.parameters)}. Give another value after the "
            f"formula, as in '…; {name}=0.1', or with --set {name}=0.1."
        ) from None
    positive, negative = map(plain_text, read.shown)
    where = f", where {values_text(read.parameters)}" if read.parameters else ""
    if loss.negative is None:
        # A formula in t and the basic functions is already fit to show, in the user's own spelling.
        words = {ALIASES.get(word, word) for word in _WORD.findall(formula.text.lower())}
        plain = words <= {"t", "e", "pi", "else", *FUNCTIONS}
        return replace(loss, formula=formula.text if plain else positive + where)
    other = replace(loss.negative, formula=negative + where)
    return replace(loss, formula=positive, negative=other)


def as_option(choice: LossChoice) -> dict[str, object]:
    """Return the options that choose this loss, on the command line or in a file."""
    if not isinstance(choice, Formula):
        return {"loss": str(choice)}
    values = {name: exact_text(value) for name, value in choice.settings}
    rest = {"negative": choice.negative, "set": values, "labels": choice.labels}
    rest["roles"] = roles_text(choice.roles)
    return {"formula": choice.text} | {key: value for key, value in rest.items() if value}


def formulas_among(chosen: Mapping[str, Any], new: Container[str]) -> list[Formula | LinkFormula]:
    """Return the typed losses and links in a scene's options, and those of `new` made losses."""
    found = []
    for name, value in chosen.items():
        for each in value if isinstance(value, tuple) else (value,):
            found.append(each.link if isinstance(each, MadeLoss) and name in new else each)
    return [each for each in found if isinstance(each, Formula | LinkFormula)]


def with_typed_options(
    chosen: dict[str, Any], options: Mapping[str, object], new: Container[str]
) -> dict[str, Any]:
    """Apply `negative`, `set`, `labels` and `roles` to a scene's losses and links, and check them.

    All but `negative` apply to every formula. `new` names the options that are being changed. A
    newly compared formula keeps its own clauses, and a loss that was made earlier keeps its link.
    """
    negative, settings, labels, roles = map(options.get, ("negative", "set", "labels", "roles"))
    if negative is not None:
        if not isinstance(chosen["loss"], Formula):
            raise InputError("A loss on negatives needs a formula for the loss on positives.")
        chosen = chosen | {"loss": with_negative(chosen["loss"], negative).with_roles({})}
    given = {} if roles is None else parse_roles(roles)
    values = {} if settings is None else parse_settings(settings)
    label_values = None if labels is None else parse_labels(labels)
    _check_options(formulas_among(chosen, new), given, values, label_values)

    def complete(choice: Any, option: str) -> Any:
        keeps_own = option in new and option.startswith("compare")
        if isinstance(choice, MadeLoss) and option in new:
            return made_for(choice.rule, complete(choice.link, option))
        if isinstance(choice, LinkFormula):
            choice = choice.with_settings(values | dict(choice.settings if keeps_own else ()))
            link_for(choice)
        elif isinstance(choice, Formula):
            own = choice if keeps_own else Formula(choice.text)
            choice = choice.with_roles(given | dict(own.roles))
            choice = choice.with_labels(own.labels or label_values or choice.labels)
            choice = choice.with_settings(values | dict(own.settings))
            read_formula(choice)
        return choice

    def compared(choice: object, option: str) -> object:
        with in_compared(choice):
            return complete(choice, option)

    return {
        name: tuple(dict.fromkeys(compared(each, name) for each in value))
        if isinstance(value, tuple)
        else complete(value, name)
        for name, value in chosen.items()
    }


def _check_options(
    formulas: list[Formula | LinkFormula],
    roles: Mapping[str, Role],
    values: Mapping[str, Fraction],
    labels: str | None,
) -> None:
    """Refuse a role, a value or labels that none of these formulas takes."""
    losses = [each for each in formulas if isinstance(each, Formula)]
    if (values and not formulas) or ((labels or roles) and not losses):
        raise InputError(
            "set, labels and roles are for a typed formula. "
            "A named loss takes its parameters as in focal:gamma=2."
        )
    settled = [each.with_roles(roles) for each in losses]
    held = [*dict.fromkeys(name for each in settled for name in each.names.roles)]
    for name in (*roles, *(name for each in losses for name, _ in each.roles)):
        if name not in held:
            raise InputError(
                f"There is no {quoted(name)} to give a role. The names are: {', '.join(held)}."
            )
    names = [name for each in formulas if isinstance(each, LinkFormula) for name in each.parameters]
    names += [name for each in settled for name in each.parameter_names]
    check_names(values, [*dict.fromkeys(names)])


_TIMES_THE_DEFAULT = (1, 0, 0.5, 2.5, 5, 2, 1.5, 3)  # for the focal loss, γ = 2, 0, 1, 5, …


def unused_like(loss: LossChoice, used: Sequence[LossChoice]) -> LossChoice | None:
    """Return this loss or, if it is used, a variant with another value of its first parameter."""
    if loss not in used:
        return loss
    if not isinstance(loss, Spec) or not LOSSES[loss.name].parameters:
        return None
    key, parameter = next(iter(LOSSES[loss.name].parameters.items()))
    values = (factor * parameter.default for factor in _TIMES_THE_DEFAULT)
    allowed = (value for value in values if parameter.low <= value <= parameter.high)
    variants = (parse_loss(loss.with_setting(key, Fraction(f"{value:g}"))) for value in allowed)
    return next((variant for variant in variants if variant not in used), None)


def another_loss(used: Sequence[LossChoice]) -> LossChoice:
    """Suggest a loss to compare: a variant of the last one, or else the first unused one."""
    return unused_like(used[-1], used) or next(Spec(n) for n in LOSSES if Spec(n) not in used)
