"""Parses a formula into a tree of allowed operations. Nothing is ever run as code."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import NamedTuple

from scoreviz.core.errors import InputError, quoted, unknown_name
from scoreviz.core.numbers import parse_number

LONGEST = 400
DEEPEST = 24
MAGNITUDE = 50  # numbers lie within 1e±this
_QUOTED_CONTEXT = 16  # characters before a mistake that its message shows

FUNCTIONS = (
    *("exp", "log", "log2", "log1p", "sqrt", "abs", "tanh", "atan", "erf"),
    *("sigmoid", "softplus", "expm1", "erfc", "cosh", "sinh", "max", "min", "if"),
)
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_LEAVES = ("t", "e", "pi")
_ALIASES = {"ln": "log", "arctan": "atan", "where": "if", "maximum": "max", "minimum": "min"}
_SPELLINGS = str.maketrans(
    {"−": "-", "–": "-", "×": "*", "·": "*", "÷": "/", "≤": "<=", "≥": ">=", "≠": "!="}
    | {"²": "^2", "³": "^3", "½": "(1/2)", "π": " pi ", "√": " sqrt ", "σ": " sigmoid "}
)
_TOKEN = re.compile(
    r"(?P<number>(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)|(?P<name>[a-z_][a-z_0-9]*)"
    r"|\*\*|[<>=!]=|[-+*/^(),<>]|(?P<stray>\S)",
    re.ASCII,
)


class Node(NamedTuple):
    """`op` is 'number', a leaf, function, operator or comparison, 'neg', or 'all' (of tests)."""

    op: str
    args: tuple["Node", ...] = ()
    number: Fraction = Fraction(0)

    def walk(self) -> Iterator["Node"]:
        yield self
        for argument in self.args:
            yield from argument.walk()

    @property
    def constant(self) -> bool:
        return all(node.op != "t" for node in self.walk())


def tidy(text: object) -> str:
    """The formula on one line, without a leading 'φ(t) ='."""
    if not isinstance(text, str):
        raise InputError(f"A formula must be text, not {quoted(text)}.")
    if len(text) > LONGEST:
        raise InputError(f"The formula has {len(text):,} characters, and the limit is {LONGEST}.")
    return re.sub(r"^(?:φ|phi) ?\(t\) ?=(?!=) ?", "", " ".join(text.split()))


def parse(text: object) -> Node:
    return _Parser(tidy(text)).formula()


class _Parser:
    def __init__(self, text: str) -> None:
        self._tokens = list(_TOKEN.finditer(text.translate(_SPELLINGS).lower()))
        self._at = 0
        self._depth = 0
        self._open_ended = False  # the last factor ended in a bare exponent or argument

    def formula(self) -> Node:
        if not self._tokens:
            raise InputError("The formula is empty. Try exp(-t).")
        for token in self._tokens:
            if token["stray"]:
                hint = {
                    "|": " Write abs(…).",
                    "=": " Compare with ==.",
                    ".": " Write exp, not np.exp.",
                }
                raise InputError(
                    f"A formula cannot hold {quoted(token[0])}.{hint.get(token[0], '')}"
                )
            known = (*_LEAVES, *FUNCTIONS, "else", *_ALIASES)
            if token["name"] and token[0] not in known:
                if len(token[0]) == 1:
                    raise InputError(f"Unknown name '{token[0]}'. The score is called t.")
                raise unknown_name("name", token[0], known)
        tree = self._expression()
        if self._next:
            raise self._unexpected("an operator")
        return tree

    @property
    def _next(self) -> str:
        return self._tokens[self._at][0] if self._at < len(self._tokens) else ""

    def _take(self, *wanted: str) -> str:
        found = self._next if self._next in wanted else ""
        if found:
            self._at += 1
        return found

    def _require(self, token: str) -> None:
        if not self._take(token):
            raise self._unexpected(f"'{token}'")

    def _unexpected(self, wanted: str) -> InputError:
        before = "".join(token[0] for token in self._tokens[: self._at])[-_QUOTED_CONTEXT:]
        place = f"after {quoted(before)}" if before else "at the start"
        found = f"found {quoted(self._next)}" if self._next else "the formula ends"
        hint = ""
        if self._next in COMPARISONS:
            hint = " A comparison belongs in if(t < 0, a, b)."
        elif self._next == ",":
            hint = " Write decimals with a point."
        return InputError(f"Expected {wanted} {place}, but {found}.{hint}")

    @contextmanager
    def _deeper(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > DEEPEST:
            raise InputError(f"The formula nests more than {DEEPEST} levels deep.")
        yield
        self._depth -= 1

    def _expression(self) -> Node:
        with self._deeper():
            value = self._sum()
            if not self._take("if"):
                return value
            condition = self._condition()
            self._require("else")
            return Node("if", (condition, value, self._expression()))

    def _condition(self) -> Node:
        start = self._at
        if self._take("(") and self._holds_comparison():
            with self._deeper():
                inner = self._condition()
            self._require(")")
            return inner
        self._at = start
        left, tests = self._sum(), []
        while comparison := self._take(*COMPARISONS):
            tests.append(Node(comparison, (left, left := self._sum())))
        if not tests:
            raise self._unexpected("a comparison such as <")
        if any(node.op == "if" for test in tests for node in test.walk()):
            raise InputError("A condition cannot hold another conditional.")
        return Node("all", tuple(tests))

    def _holds_comparison(self) -> bool:
        """Whether the bracket just opened is round a whole comparison."""
        depth = 1
        for token in self._tokens[self._at :]:
            depth += {"(": 1, ")": -1}.get(token[0], 0)
            if depth == 0 or token[0] in COMPARISONS:
                return depth > 0
        return False

    def _sum(self) -> Node:
        total = self._product()
        while sign := self._take("+", "-"):
            total = Node(sign, (total, self._product()))
        return total

    def _product(self) -> Node:
        product, operator = self._signed(), "*"
        while True:
            after_division = operator == "/"
            if not (operator := self._take("*", "/")):
                if not (self._next == "(" or self._next[:1].isalpha()) or self._next in (
                    "if",
                    "else",
                ):
                    return product
                if after_division or self._open_ended:
                    raise InputError(
                        f"The product before {quoted(self._next)} can be read two ways. "
                        "Add brackets or *, as in e^(2*t) or 1/(2*t)."
                    )
            product = Node(operator or "*", (product, self._signed()))

    def _signed(self) -> Node:
        if sign := self._take("+", "-"):
            with self._deeper():
                return Node("neg", (self._signed(),)) if sign == "-" else self._signed()
        base = self._atom()
        if not self._take("^", "**"):
            return base
        with self._deeper():
            exponent = self._signed()
        self._open_ended = self._tokens[self._at - 1][0] != ")" and self._next not in FUNCTIONS
        return Node("^", (base, exponent))

    def _atom(self) -> Node:
        token = self._tokens[self._at] if self._next else None
        if self._take("("):
            node = self._expression()
            self._require(")")
        elif token and token["number"]:
            self._at += 1
            node = Node("number", number=_number(token[0]))
        elif name := self._take(*_LEAVES):
            node = Node(name)
        elif name := self._take(*FUNCTIONS, *_ALIASES):
            return self._call(_ALIASES.get(name, name))
        else:
            raise self._unexpected("a number, t or a function")
        self._open_ended = False
        return node

    def _call(self, name: str) -> Node:
        if name not in ("max", "min", "if") and self._next != "(":  # as in 'log 3'
            with self._deeper():
                argument = self._signed()
            self._open_ended = True
            return Node(name, (argument,))
        self._require("(")
        with self._deeper():
            arguments = [self._condition()] if name == "if" else []
        while not arguments or self._take(","):
            arguments.append(self._expression())
        self._require(")")
        self._open_ended = False
        wanted = {"if": 3, "max": max(len(arguments), 2), "min": max(len(arguments), 2)}.get(
            name, 1
        )
        if len(arguments) != wanted:
            noun = "arguments" if wanted > 1 else "argument"
            raise InputError(f"{name} takes {wanted} {noun}, not {len(arguments)}.")
        return Node(name, tuple(arguments))


def _number(text: str) -> Fraction:
    number = parse_number(text, "a number in the formula")
    if number and not Fraction(1, 10**MAGNITUDE) <= number <= 10**MAGNITUDE:
        raise InputError(f"{quoted(text)} is outside the range 1e-{MAGNITUDE} to 1e{MAGNITUDE}.")
    return number
