"""A place in a formula's tokens, and the errors that point at it."""

from collections.abc import Iterator
from contextlib import contextmanager

from scoreviz.core.errors import quoted
from scoreviz.model.formula.reading.errors import FormulaError, mistake
from scoreviz.model.formula.reading.tokens import Token
from scoreviz.model.formula.reading.tree import COMPARISONS

DEEPEST = 24
CLOSERS = {"(": ")", "[": "]", "{": "}"}
_FIXES = (
    dict.fromkeys(COMPARISONS, "A comparison belongs in if(t < 0, a, b).")
    | dict.fromkeys(CLOSERS.values(), "Check that the brackets pair up, and that none is empty.")
    | {",": "Write decimals with a point.", "=": "Compare with ==."}
)


class Cursor:
    def __init__(self, text: str, tokens: list[Token]) -> None:
        self._text, self._tokens = text, tokens
        self.at = 0
        self._depth = 0

    def peek(self, ahead: int = 0) -> Token:
        """Past the last token, it is empty."""
        if self.at + ahead < len(self._tokens):
            return self._tokens[self.at + ahead]
        return Token("sign", "", (len(self._text),) * 2)

    @property
    def next(self) -> str:
        return self.peek().text

    @property
    def next_as_typed(self) -> str:
        return self._text[slice(*self.peek().span)].strip()

    def take(self, *wanted: str) -> str:
        found = self.next if self.next in wanted else ""
        if found:
            self.at += 1
        return found

    def require(self, token: str) -> None:
        if not self.take(token):
            raise self.unexpected(f"'{token}'")

    def bracketed(self, ahead: int = 0) -> list[str]:
        """The tokens inside the bracket that opens there, at any depth."""
        depth, inside = 1, []
        for token in self._tokens[self.at + ahead + 1 :]:
            depth += (token.text in CLOSERS) - (token.text in CLOSERS.values())
            if depth == 0:
                break
            inside.append(token.text)
        return inside

    def mistake(self, problem: str, fix: str, since: int | None = None) -> FormulaError:
        """At the next token, or at all that were taken `since` that place."""
        span = self.peek().span
        if since is not None:
            span = self._tokens[since].span[0], self.peek(-1).span[1]
        return mistake(self._text, span, problem, fix)

    def unexpected(self, wanted: str) -> FormulaError:
        if not self.next:
            return self.mistake(f"Expected {wanted}", "Add it.")
        found = quoted(self.next_as_typed)
        fix = "Put * before it to multiply." if self.peek().kind == "number" else "Add it before."
        return self.mistake(f"Expected {wanted}, but found {found}", _FIXES.get(self.next, fix))

    @contextmanager
    def deeper(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > DEEPEST:
            raise self.mistake(f"The formula nests more than {DEEPEST} levels deep", "Simplify it.")
        yield
        self._depth -= 1
