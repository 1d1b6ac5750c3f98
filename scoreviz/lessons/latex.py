"""Refuses a formula in a lesson's text that could not be typeset, or would take too long to."""

import re
from functools import lru_cache
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from scoreviz.core.errors import InputError, quoted
from scoreviz.lessons.prose import formulas_in

_LONGEST = 300  # characters
_DEEPEST = 12  # levels of MathML. The time to typeset about doubles with each
_DEFINITION = re.compile(r"\\(?:(?:re)?new(?:command|environment)|def|DeclareMathOperator)\b")
# What TOML makes of \t, \b, \f, \r and \e between double quotes.
_SWALLOWED = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|\r(?!\n)|\$[^$\n]*\t[a-z][^$\n]*\$")


def vet_markup(text: str) -> None:
    """Raises InputError, naming the formula at fault."""
    if _SWALLOWED.search(text):
        raise InputError(
            "A backslash was read as one of TOML's escapes. Put text with LaTeX in single quotes."
        )
    for span in formulas_in(text):
        if fault := _fault(span.text):
            raise InputError(f"The formula {quoted(span.text)} {fault}.".replace("\\\\", "\\"))


@lru_cache(maxsize=1024)
def _fault(latex: str) -> str:
    if len(latex) > _LONGEST:
        return f"is longer than {_LONGEST} characters"
    if _DEFINITION.search(latex):
        return "defines a command, which a lesson cannot do"
    bare = re.sub(r"\\.", "", latex)
    if bare.count("{") != bare.count("}"):
        return "has a brace without its partner"
    try:
        tree = convert_to_element(latex)
    except Exception:  # its errors share no base class
        return "is not complete LaTeX"
    for node in tree.iter():
        if node.text and re.fullmatch(r"\\[A-Za-z]+", node.text):
            return f"has the unknown command {node.text}"
    return "is nested too deeply" if _depth(tree) > _DEEPEST else ""


def _depth(node: Element) -> int:
    return 1 + max(map(_depth, node), default=0)
