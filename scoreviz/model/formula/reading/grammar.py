"""Parses a formula by recursive descent, into a tree whose letters have no meaning yet.

From the loosest binding to the tightest, the levels are: conditional, sum, product, sign and power,
suffix, and atom. A call of a library function is expanded into the few operations that can be
evaluated. Nothing is ever run as code.
"""

from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from scoreviz.core.errors import InputError, quoted
from scoreviz.core.numbers import parse_number
from scoreviz.model.formula.reading.tokens import (
    ASSIGNED,
    FormulaError,
    Span,
    Token,
    mistake,
    tokens_of,
)
from scoreviz.model.formula.reading.tree import (
    COMPARISONS,
    MAGNITUDE,
    Node,
    in_range,
    number_node,
    substituted,
)
from scoreviz.model.formula.reading.vocabulary import CALLS, DEFINED, GRAMMAR, OPTIONS, usual_role

_Argument = tuple[str, Node]  # its keyword, or ''
_NONE, _ZERO, _ONE = Node("none"), number_node(0), number_node(1)
MOST_PARTS = 2000  # of a tree, once each function is written out
_NO_FACTOR = ("if", "else", "endcases")
DEEPEST = 24
CLOSERS = {"(": ")", "[": "]", "{": "}"}
_FIXES = (
    dict.fromkeys(COMPARISONS, "A comparison belongs in if(t < 0, a, b).")
    | dict.fromkeys(CLOSERS.values(), "Check that the brackets pair up, and that none is empty.")
    | {",": "Write decimals with a point.", "=": "Compare with ==."}
)


class ParsedFormula(NamedTuple):
    """A formula's tree, before its letters are given their meanings."""

    tree: Node
    declared: tuple[str, ...]  # the arguments in a heading such as 'L(y, z) ='


@lru_cache(maxsize=256)
def parse_text(
    text: str, also: tuple[str, ...] = (), variable: str = "t", products: tuple[str, ...] = ()
) -> ParsedFormula:
    """Parse a formula, with each name that a line defines replaced by its definition.

    `also` allows more functions of one argument, errors cite `variable`, and the words in
    `products` are products of their letters.
    """
    tokens, declared = tokens_of(text, also, products)
    if all(token.kind == "target" for token in tokens):
        raise InputError("The formula is empty. Try exp(-t).")
    return ParsedFormula(_Parser(text, tokens, also, variable).formula(), tuple(declared))


class _Parser:
    """Takes a formula's tokens from left to right, and makes errors that point at them."""

    def __init__(
        self, text: str, tokens: list[Token], also: tuple[str, ...], variable: str
    ) -> None:
        self._text, self._tokens = text, tokens
        self.calls, self.variable = (*CALLS, *also), variable
        self.at, self._depth = 0, 0
        self._open_ended = False  # the last factor ended in a bare exponent or argument
        self._in_bars = False  # so the next | closes
        self._assigned: dict[str, Node] = {}
        self._unused: dict[str, Span] = {}  # where each was defined

    def peek(self, ahead: int = 0) -> Token:
        """Return a token without taking it. Past the last token, its text is empty."""
        if self.at + ahead < len(self._tokens):
            return self._tokens[self.at + ahead]
        return Token("sign", "", (len(self._text),) * 2)

    @property
    def next(self) -> str:
        return self.peek().text

    def take(self, *wanted: str) -> str:
        """Take the next token if it is one of `wanted`, and return its text, or else ''."""
        found = self.next if self.next in wanted else ""
        if found:
            self.at += 1
        return found

    def require(self, token: str) -> None:
        if not self.take(token):
            raise self.unexpected(f"'{token}'")

    def bracketed(self, ahead: int = 0) -> list[str]:
        """Return the tokens inside the bracket that opens `ahead` tokens on, at any depth."""
        depth, inside = 1, []
        for token in self._tokens[self.at + ahead + 1 :]:
            depth += (token.text in CLOSERS) - (token.text in CLOSERS.values())
            if depth == 0:
                break
            inside.append(token.text)
        return inside

    def mistake(self, problem: str, fix: str, since: int | None = None) -> FormulaError:
        """Make an error at the next token, or at all that were taken since the position `since`."""
        span = self.peek().span
        if since is not None:
            span = self._tokens[since].span[0], self.peek(-1).span[1]
        return mistake(self._text, span, problem, fix)

    def unexpected(self, wanted: str) -> FormulaError:
        if not self.next:
            return self.mistake(f"Expected {wanted}", "Add it.")
        found = quoted(self._text[slice(*self.peek().span)].strip())
        fix = "Put * before it to multiply." if self.peek().kind == "number" else "Add it before."
        return self.mistake(f"Expected {wanted}, but found {found}", _FIXES.get(self.next, fix))

    def formula(self) -> Node:
        while True:
            start, first = self.at, self.peek()
            name = self.take(self.next) if first.kind == "target" else ""
            tree = self._test_or_expression() if name else self._expression()
            self._check_size(tree, start)
            if not name or not self.take(";") or not self.next or ASSIGNED + name in self._unused:
                break
            self._assigned[ASSIGNED + name] = tree
            if tree.letters:
                self._unused[ASSIGNED + name] = first.span
        if self.next and self.peek(-1).text != ";":
            raise self.unexpected("an operator")
        for name, span in self._unused.items():
            problem = f"{quoted(name.removeprefix(ASSIGNED))} is defined but never used"
            raise mistake(self._text, span, problem, "End with a line that gives the whole loss.")
        return tree

    def _check_size(self, node: Node, start: int) -> None:
        if next(islice(node.walk(), MOST_PARTS, None), None):
            problem = f"Written out, the formula has over {MOST_PARTS:,} parts"
            raise self.mistake(problem, "Simplify it.", start)

    def _test_or_expression(self) -> Node:
        """Parse an expression, or a comparison, which is 1 where it holds and 0 elsewhere."""
        node = self._expression()
        if self.next not in (*COMPARISONS, "="):
            return node
        return Node("if", (self._compared(node), _ONE, _ZERO))

    def _expression(self) -> Node:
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
        inner = self._condition()
        self.require(")")
        return inner

    def _compared(self, left: Node) -> Node:
        start, tests = self.at, []
        while comparison := self.take(*COMPARISONS, "="):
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
        """Parse a factor. Every bracket, sign, exponent and argument nests through here."""
        self._depth += 1
        if self._depth > DEEPEST:
            raise self.mistake(f"The formula nests more than {DEEPEST} levels deep", "Simplify it.")
        sign = self.take("+", "-")
        node = self._signed() if sign else self._power()
        self._depth -= 1
        return Node("neg", (node,)) if sign == "-" else node

    def _power(self) -> Node:
        base = self._suffixed()
        if not self.take("^", "**"):
            return base
        exponent = self._signed()
        closed = self.peek(-1).text in CLOSERS.values()
        # No one takes the bracket of p^2 (1 - p) for a part of the exponent.
        plain = self.next == "(" and not exponent.args and bool(base.letters)
        self._open_ended = not (closed or plain or self.next in self.calls)
        return Node("^", (base, exponent))

    def _suffixed(self) -> Node:
        """Parse an atom with any positive part, as in (1 - t)₊, and methods, as in t.exp()."""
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
            node = Node("/", (self._atom(), self._atom()))
        elif self.take("cases"):
            node = self._cases()
        elif token.kind == "number":
            node = self._number()
        elif token.kind == "name" and token.text not in GRAMMAR:
            node = self._assigned.get(self.take(token.text), Node(token.text))
            self._unused.pop(token.text, None)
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
        """Parse brackets or bars."""
        opener = self.take(self.next)
        outside, self._in_bars = self._in_bars, opener == "|"
        node = self._test_or_expression()
        self.require(CLOSERS.get(opener, "|"))
        self._in_bars = outside
        return Node("abs", (node,)) if opener == "|" else node

    def _cases(self) -> Node:
        """Parse the rows of LaTeX's cases. The last row takes whatever the others leave."""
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
            power = self._atom()
            if power.op != "number":
                raise self.mistake("This power is unclear", f"Write {name}(…)^2.", start)
        arguments = [("", receiver)] if receiver else []
        if bare := self.next not in CLOSERS:  # as in 'log 3'
            if name in ("max", "min", "if"):
                raise self.unexpected("'('")
            arguments.append(("", self._signed()))
        else:
            arguments += self._arguments(name, may_be_empty=bool(receiver))
        self._open_ended = bare
        try:
            node = _expanded(name, arguments)
        except InputError as usage:
            raise self.mistake("Wrong arguments", str(usage), start) from None
        self._check_size(node, start)
        return Node("^", (node, power)) if power else node

    def _arguments(self, name: str, may_be_empty: bool) -> list[_Argument]:
        whole = self.peek(1).text in CLOSERS and len(self.bracketed()) == len(self.bracketed(1)) + 2
        openers = [self.take(self.next)]
        if whole and name in ("max", "min"):  # as in max([0, t])
            openers.append(self.take(self.next))
        outside, self._in_bars = self._in_bars, False
        arguments = [("", self._condition())] if name == "if" else []
        if not (may_be_empty and self.next == ")"):
            while not arguments or self.take(","):
                arguments.append(self._argument())
        for opener in reversed(openers):
            self.require(CLOSERS[opener])
        self._in_bars = outside
        return arguments

    def _argument(self) -> _Argument:
        keyword = ""
        if self.peek().kind == "name" and self.peek(1).text == "=":
            word = self.take(self.next).removeprefix(ASSIGNED)
            keyword = "y" if usual_role(word) == "label" else "x" if word == "input" else word
            self.take("=")
        return keyword, _NONE if self.take("none") else self._expression()


def _expanded(name: str, arguments: list[_Argument]) -> Node:
    """Expand a call into basic operations, or raise InputError that says how to call it."""
    if name == "mean" and len(arguments) == 2 and not arguments[1][1].letters:
        return arguments[0][1]  # the second is an axis
    if name in OPTIONS:
        return _with_options(name, arguments)
    letters = DEFINED[name][0].split() if name in DEFINED else ["x"]
    if sorted(keyword for keyword, _ in arguments) == sorted(letters):
        arguments = [("", dict(arguments)[letter]) for letter in letters]
    if any(keyword or value == _NONE for keyword, value in arguments):
        raise InputError(f"Give {name} its arguments in order, without keywords or None.")
    values = tuple(value for _, value in arguments)
    wanted = max(len(values), 2) if name in ("max", "min") else 3 if name == "if" else len(letters)
    if len(values) != wanted:
        raise InputError(f"{name} takes {wanted} argument{'s' * (wanted > 1)}, not {len(values)}.")
    if name == "logaddexp" and _ZERO in values:
        return Node("softplus", (values[values[0] == _ZERO],))
    if name not in DEFINED:
        return Node(name, values)
    return substituted(parse_text(DEFINED[name][1]).tree, dict(zip(letters, values, strict=True)))


def _with_options(name: str, arguments: list[_Argument]) -> Node:
    keys = ["x", *OPTIONS[name]]
    given = {keyword or key: value for (keyword, value), key in zip(arguments, keys, strict=False)}
    if len(given.keys() & keys) != len(arguments) or given.get("x", _NONE) == _NONE:
        raise InputError(f"Write {name}(x, {', '.join(f'{key}=…' for key in keys[1:])}).")
    node, options = given["x"], [key for key in keys[1:] if given.get(key, _NONE) != _NONE]
    if name == "clip" and not options:
        raise InputError("Give a limit, as in clamp(1 - t, min=0).")
    for key in options:
        node = substituted(parse_text(OPTIONS[name][key]).tree, {"x": node, "a": given[key]})
    return node if options else Node(name, (node,))
