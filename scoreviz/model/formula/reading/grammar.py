"""Parses a formula into a tree whose letters have no meaning yet. Nothing is ever run as code."""

from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from scoreviz.core.errors import InputError, quoted
from scoreviz.core.numbers import parse_number
from scoreviz.model.formula.reading.calls import NONE, Argument, called
from scoreviz.model.formula.reading.cursor import CLOSERS, Cursor
from scoreviz.model.formula.reading.tokens import tokens_of
from scoreviz.model.formula.reading.tree import (
    COMPARISONS,
    MAGNITUDE,
    Node,
    in_range,
    number_node,
)
from scoreviz.model.formula.reading.vocabulary import ALIASES, CALLS, GRAMMAR

MOST_PARTS = 2000  # of a tree, once each function is written out
_ZERO, _ONE = number_node(0), number_node(1)
_NO_FACTOR = ("if", "else", "endcases")


class Written(NamedTuple):
    tree: Node
    declared: tuple[str, ...]  # the arguments in a heading such as 'L(y, z) ='
    basic: bool  # whether the grammar of scene format 1 is enough, whatever the spelling


@lru_cache(maxsize=256)
def written(text: str, also: tuple[str, ...] = (), variable: str = "t") -> Written:
    """`also` names more functions of one argument, which no loss holds. Errors cite `variable`."""
    tokens, declared = tokens_of(text, also)
    if not tokens:
        raise InputError("The formula is empty. Try exp(-t).")
    parser = _Parser(text, tokens)
    parser.calls, parser.variable = (*CALLS, *also), variable
    return Written(parser.formula(), tuple(declared), parser.basic)


class _Parser(Cursor):
    basic = True
    calls: tuple[str, ...] = CALLS
    variable = "t"
    _open_ended = False  # the last factor ended in a bare exponent or argument
    _in_bars = False  # so the next | closes

    def formula(self) -> Node:
        tree = self._expression()
        if self.next:
            raise self.unexpected("an operator")
        return tree

    def _expression(self) -> Node:
        with self.deeper():
            value = self._sum()
            if not self.take("if"):
                return value
            condition = self._condition()
            self.require("else")
            return Node("if", (condition, value, self._expression()))

    def _condition(self) -> Node:
        if self.next != "(" or not any(each in COMPARISONS for each in self.bracketed()):
            return self._compared(self._sum())
        self.take("(")
        with self.deeper():
            inner = self._condition()
        self.require(")")
        return inner

    def _compared(self, left: Node) -> Node:
        start, tests = self.at, []
        while comparison := self.take(*COMPARISONS, "="):
            self.basic &= comparison != "="
            tests.append(Node({"=": "=="}.get(comparison, comparison), (left, left := self._sum())))
        if not tests:
            raise self.unexpected("a comparison such as <")
        if any(test.holds("if") for test in tests):
            raise self.mistake("A condition cannot hold another conditional", "Nest them.", start)
        return Node("all", tuple(tests))

    def _sum(self) -> Node:
        total = self._product()
        while sign := self.take("+", "-"):
            total = Node(sign, (total, self._product()))
        return total

    def _product(self) -> Node:
        product, operator = self._signed(), "*"
        while True:
            after_division = operator == "/"
            if not (operator := self.take("*", "/")):
                if not self._factor_follows():
                    return product
                if after_division or self._open_ended:
                    raise self.mistake(
                        "The product can be read two ways",
                        "Add brackets or *, as in e^(2*t), 1/(2*t) or 1/2*t.",
                    )
            product = Node(operator or "*", (product, self._signed()))

    def _factor_follows(self) -> bool:
        if self.peek().kind == "name":
            return self.next not in _NO_FACTOR
        return self.next in CLOSERS or (self.next == "|" and not self._in_bars)

    def _signed(self) -> Node:
        if sign := self.take("+", "-"):
            with self.deeper():
                return Node("neg", (self._signed(),)) if sign == "-" else self._signed()
        base = self._suffixed()
        if not self.take("^", "**"):
            return base
        with self.deeper():
            exponent = self._signed()
        closed = self.peek(-1).text in CLOSERS.values()
        # No one takes the bracket of p^2 (1 - p) for a part of the exponent.
        plain = self.next == "(" and not exponent.args and bool(base.letters)
        synonym = self.next in self.calls and self.next_as_typed.lower() in ALIASES
        self.basic &= closed or not (plain or synonym)
        self._open_ended = not (closed or plain or self.next in self.calls)
        return Node("^", (base, exponent))

    def _suffixed(self) -> Node:
        """An atom with any positive part, as in (1 - t)₊, and methods, as in t.exp()."""
        node = self._atom()
        while suffix := self.take("₊", "."):
            if suffix == "₊":
                node = Node("max", (_ZERO, node))
            elif self.next in self.calls and self.next != "if" and self.peek(1).text == "(":
                node = self._call(node)
            else:
                raise self.unexpected("a method such as .exp()")
        return node

    def _atom(self) -> Node:
        token = self.peek()
        if token.text in self.calls and (token.text != "logit" or self.peek(1).text == "("):
            return self._call()
        if token.text in CLOSERS or token.text == "|":
            node = self._group()
        elif self.take("frac"):
            with self.deeper():
                node = Node("/", (self._atom(), self._atom()))
        elif self.take("cases"):
            node = self._cases()
        elif token.kind == "number":
            node = self._number()
        elif token.kind == "name" and token.text not in (*GRAMMAR, "base"):
            node = Node(self.take(token.text))
        else:
            raise self.unexpected(f"a number, {self.variable} or a function")
        self._open_ended = False
        return node

    def _number(self) -> Node:
        value = parse_number(self.next.lower(), "a number in the formula")
        if not in_range(value):
            raise self.mistake(
                f"{quoted(self.next)} is outside the range 1e-{MAGNITUDE} to 1e{MAGNITUDE}",
                "Rescale the loss.",
            )
        self.take(self.next)
        return number_node(value)

    def _group(self) -> Node:
        """A comparison in brackets is 1 where it holds, and 0 elsewhere."""
        opener = self.take(self.next)
        outside, self._in_bars = self._in_bars, opener == "|"
        node = self._expression()
        if self.next in (*COMPARISONS, "="):
            self.basic = False
            with self.deeper():
                node = Node("if", (self._compared(node), _ONE, _ZERO))
        self.require(CLOSERS.get(opener, "|"))
        self._in_bars = outside
        return Node("abs", (node,)) if opener == "|" else node

    def _cases(self) -> Node:
        """The rows of LaTeX's cases. The last takes whatever the others leave."""
        with self.deeper():
            value = self._sum()
            self.take(",")
            self.require("&")
            self.take("if")
            condition = None if self.take("else") else self._condition()
            self.take(",", ".")
            self.take("↵")
            if self.take("endcases"):
                return value
            if condition is None or not self.next:
                raise self.unexpected(r"\end{cases}")
            return Node("if", (condition, value, self._cases()))

    def _call(self, receiver: Node | None = None) -> Node:
        start, name = self.at, self.take(self.next)
        power = None
        if self.take("^"):  # as in tanh^2(t)
            with self.deeper():
                self.basic, power = False, self._atom()
            if power.op != "number":
                raise self.mistake("This power is unclear", f"Write {name}(…)^2.", start)
        arguments = [("", receiver)] if receiver else []
        if bare := self.next not in CLOSERS:  # as in 'log 3'
            if name in ("max", "min", "if"):
                raise self.unexpected("'('")
            with self.deeper():
                arguments.append(("", self._signed()))
        else:
            arguments += self._arguments(name, may_be_empty=bool(receiver))
        self._open_ended = bare
        try:
            node = called(name, arguments, lambda definition: written(definition).tree)
        except InputError as usage:
            raise self.mistake("Wrong arguments", str(usage), start) from None
        self.basic &= node.op == name
        if next(islice(node.walk(), MOST_PARTS, None), None):
            problem = f"Written out, the formula has over {MOST_PARTS:,} parts"
            raise self.mistake(problem, "Simplify it.", start)
        return Node("^", (node, power)) if power else node

    def _arguments(self, name: str, may_be_empty: bool) -> list[Argument]:
        whole = self.peek(1).text in CLOSERS and len(self.bracketed()) == len(self.bracketed(1)) + 2
        openers = [self.take(self.next)]
        if whole and name in ("max", "min"):  # as in max([0, t])
            self.basic = False
            openers.append(self.take(self.next))
        outside, self._in_bars = self._in_bars, False
        with self.deeper():
            arguments = [("", self._condition())] if name == "if" else []
        if not (may_be_empty and self.next == ")"):
            while not arguments or self.take(","):
                arguments.append(self._argument())
        for opener in reversed(openers):
            self.require(CLOSERS[opener])
        self._in_bars = outside
        return arguments

    def _argument(self) -> Argument:
        keyword = ""
        if self.peek().kind == "name" and self.peek(1).text == "=":
            keyword = self.take(self.next)
            self.take("=")
        return keyword, NONE if self.take("none") else self._expression()
