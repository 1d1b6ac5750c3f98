"""Parses and builds the link that a user chooses: a name, or a formula in t."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache

from scoreviz.core.errors import InputError
from scoreviz.core.numbers import exact_text, short_text
from scoreviz.model.formula.reading.meaning import DEFAULT, parse_function
from scoreviz.model.formula.reading.statements import (
    check_names,
    parse_settings,
    split_clauses,
    tidy,
)
from scoreviz.model.formula.reading.tree import Node, number_node, plain_text, substituted
from scoreviz.model.formula.reading.vocabulary import symbol
from scoreviz.model.links.link import Link
from scoreviz.model.specs import Spec, build_link, parse_link, without_shift

# No name holds a lone t, a bracket or an operator, so a misspelt name is not read as parameters.
_SIGN_OF_A_FORMULA = re.compile(r"(?<![a-zA-Z_])t(?![a-zA-Z_])|[(+*/^\\]|^\s*lambda ")


@dataclass(frozen=True)
class LinkFormula:
    """A typed link as the user gave it."""

    text: str
    settings: tuple[tuple[str, Fraction], ...] = ()
    name = "formula"

    def __str__(self) -> str:
        """Return one line that `parse_link_choice` turns back into this link."""
        return "; ".join([self.text, *(f"{k}={exact_text(v)}" for k, v in self.settings)])

    @property
    def shown(self) -> Node:
        """The formula's tree, with each parameter by its name."""
        return parse_function(self.text)

    @cached_property
    def parameters(self) -> dict[str, Fraction]:
        """Each parameter's present value."""
        given = dict(self.settings)
        return {name: given.get(name, DEFAULT) for name in self.shown.letters if name != "t"}

    @property
    def tree(self) -> Node:
        """The formula's tree, with each parameter's value in its place."""
        return substituted(self.shown, {k: number_node(v) for k, v in self.parameters.items()})

    def with_settings(self, values: Mapping[str, Fraction]) -> "LinkFormula":
        """Return a copy with these values, ignoring names that are not its parameters."""
        merged = {**dict(self.settings), **values}.items()
        return replace(self, settings=tuple(sorted(x for x in merged if x[0] in self.parameters)))


LinkChoice = Spec | LinkFormula


def parse_link_choice(given: object) -> LinkChoice:
    """Parse a link's name with any settings, or a formula in t with any parameter values."""
    if isinstance(given, str) and is_link_formula(given):
        return parse_link_formula(given)
    return given if isinstance(given, LinkFormula) else parse_link(given)


def is_link_formula(text: str) -> bool:
    """Return whether the text of a link is a formula, as opposed to a name with any settings."""
    return bool(_SIGN_OF_A_FORMULA.search(text.partition(":")[0]))


def parse_link_formula(text: str) -> LinkFormula:
    """Parse a link such as 'sigmoid(a*t); a=2'. `link_for` checks that it never falls."""
    body, clauses = split_clauses(text)
    if parse_function(body).constant:  # as typed, so that an error's place is right
        raise InputError("A link is a formula in the score t, as in 0.5 + 0.5*tanh(t).")
    formula, values = LinkFormula(tidy(body)), parse_settings(clauses)
    check_names(values, list(formula.parameters))
    if not is_link_formula(formula.text):  # a lone z would later be taken for a name
        formula = LinkFormula(plain_text(formula.shown))
    return formula.with_settings(values)


def split_shift(link: LinkChoice) -> tuple[LinkChoice, Fraction, Fraction]:
    """Split a link into the link without scale and offset, its scale, and its offset."""
    return without_shift(link) if isinstance(link, Spec) else (link, Fraction(1), Fraction(0))


def values_text(parameters: Mapping[str, Fraction]) -> str:
    """Write a formula's parameters for a sentence, as in 'a = 2, γ = 0.5'."""
    return ", ".join(f"{symbol(name)} = {short_text(v)}" for name, v in parameters.items())


def link_for(choice: LinkChoice) -> Link:
    """Build any link but the matching one. A formula that is no link raises InputError."""
    return build_link(choice) if isinstance(choice, Spec) else _typed(choice)


@lru_cache(maxsize=64)
def _typed(formula: LinkFormula) -> Link:
    from scoreviz.model.links.typed import TypedLink  # slow to import

    values = values_text(formula.parameters)
    try:
        function = TypedLink.checked(str(formula), formula.tree)
    except InputError as error:
        raise InputError(f"{error} That is with {values}." if values else str(error)) from None
    return Link("Typed", plain_text(formula.shown) + (values and f", where {values}"), function)
