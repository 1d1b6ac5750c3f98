"""Questions that are answered with a choice or a number, and how a typed number is read."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeVar

from scoreviz.core.errors import InputError
from scoreviz.core.numbers import parse_number
from scoreviz.notation import text
from scoreviz.notation.prose import plain_text

MAX_CHOICES = 8
MAX_ANSWER_LENGTH = 400  # characters
_MAX_NUMBER = 1e300
_THREE_DIGITS = 2e-3  # as a relative error
_HALF_A_PLACE = 0.51  # a little over, so that a tie may be rounded either way
_APPROXIMATELY = re.compile(r"^(about|around|roughly|approx(imately|\.)?|~)\s*")
_DIGITS = re.compile(r"[+\-−]?(\d*)(?:[.,](\d+))? ?(%?)")
_NO_SCORE = re.compile(
    r"(there is )?(none|no (finite )?(best )?(score|minimi[sz]er|solution))|undefined"
    r"|(it )?does ?n[o']t exist|unattained|not attained"
)
_INFINITE = re.compile(r"[+\-−]?\s*(∞|inf|infinity)")
_COUNTS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_SHARES = {"half": 2, "halves": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "tenth": 10}
_WORDS = {  # each pattern of words, and the signs that it stands for
    r"^(minus|negative) ": "-",
    r"\b(nought|naught|nil)\b": "0",
    **{rf"\b{word}\b": str(count) for count, word in enumerate(_COUNTS)},
    **{rf"(?<=\d)[ -]{word}s?\b": f"/{parts}" for word, parts in _SHARES.items()},
    **{rf"\b(a )?{word}\b( of)?": f"1/{parts}" for word, parts in _SHARES.items()},
    r"(?<=\d) (in|out of|over) (?=\d)": "/",
}
_CLOSE = 0.1  # relative

Outcome = Literal["right at first try", "right later", "answer shown", "not right yet", "not tried"]
Key = TypeVar("Key")


class TypedNumber(NamedTuple):
    """A number as a student typed it."""

    value: float
    rounding: float = 0  # how far rounding may have moved it

    def is_near(self, value: float, tolerance: float | None = None) -> bool:
        """Return whether it is within `tolerance` of `value`, or else right to its own digits."""
        if tolerance is None:
            return math.isclose(self.value, value, rel_tol=_THREE_DIGITS, abs_tol=self.rounding)
        return abs(self.value - value) <= tolerance + 1e-12 * max(abs(value), tolerance)


def bare_answer(entry: str) -> str:
    """Strip the words around an answer, so that "t* = about 0.55." becomes "0.55".

    Numbers in words, such as "zero" or "three quarters", become digits.
    """
    last = entry[:MAX_ANSWER_LENGTH].lower().replace("≈", "=").rpartition("=")[2]
    typed = _APPROXIMATELY.sub("", last.strip().rstrip("."))
    for words, signs in _WORDS.items():
        typed = re.sub(words, signs, typed)
    return re.sub(r"\s*per ?cent$", "%", re.sub(r"^[–—−-]\s*", "-", typed)).strip()


def read_number(typed: str) -> TypedNumber:
    """Read a decimal, fraction, percentage or formula, or raise InputError."""
    try:
        number = parse_number(typed, "The answer")
    except InputError:
        from scoreviz.model.formula.typed_loss import constant_value  # slow to import

        # On paper, ln3 and 1/2 log 3 are clear enough.
        typed = re.sub(r"(ln|log|sqrt)(\d+)(?![\w(])", r"\1 \2", typed)
        return TypedNumber(constant_value(re.sub(r"^(-?\d+/\d+) *(?=[a-z√])", r"\1*", typed)))
    if abs(number) > _MAX_NUMBER:
        raise InputError("That number is too large.")
    digits = _DIGITS.fullmatch(typed)
    if not digits or len((digits[1] + (digits[2] or "")).lstrip("0")) < 2:
        return TypedNumber(float(number))
    places = len(digits[2] or "") + (2 if digits[3] else 0)
    return TypedNumber(float(number), _HALF_A_PLACE * 10.0**-places if places else 0)


class Reply(NamedTuple):
    """The verdict on one try."""

    right: bool
    message: str = ""  # a diagnosis, if the mistake is recognised


class Choice(NamedTuple):
    """One choice of a multiple-choice question, with the reply to it."""

    text: str
    reply: Reply


class StudentAnswer(NamedTuple):
    """A student's tries at one question."""

    tries: tuple[str, ...] = ()
    right: bool = False  # whether the last try was right
    shown: bool = False  # whether the student asked for the solution

    @property
    def settled(self) -> bool:
        return self.right or self.shown

    @property
    def outcome(self) -> Outcome:
        if self.shown:
            return "answer shown"
        if self.right:
            return "right at first try" if len(self.tries) == 1 else "right later"
        return "not right yet" if self.tries else "not tried"


@dataclass(frozen=True, kw_only=True)
class Question:
    """A question that judges entries. An entry is the text that is saved for one try."""

    prompt: str = ""
    hints: tuple[str, ...] = ()  # each wrong try shows the next one
    choices: tuple[Choice, ...] = ()
    mistakes: tuple[tuple[float, str], ...] = ()  # each usual wrong number, and the reply to it

    @property
    def solution(self) -> str:
        """The right answer, as it is shown to the student."""
        raise NotImplementedError

    @property
    def reason(self) -> str:
        """The reply to the right choice, if there is one."""
        return next((reply.message for _, reply in self.choices if reply.right), "")

    def statement(self, opening: str) -> str:
        """Return a sentence that gives the solution, or "" where a marked choice does that."""
        if self.choices:
            return ""
        return "There is none." if self.solution == "none" else f"{opening} {self.solution}."

    def check(self, entry: str) -> Reply:
        """Judge an entry. Raise InputError if it is no answer at all."""
        raise NotImplementedError

    def describe(self, entry: str) -> str:
        """Return an entry as the summary shows it."""
        return entry


class ChoiceQuestion(Question):
    """A multiple-choice question. An entry is the index of a choice."""

    @property
    def solution(self) -> str:
        return next(plain_text(text) for text, reply in self.choices if reply.right)

    def check(self, entry: str) -> Reply:
        if entry not in map(str, range(len(self.choices))):
            raise InputError("There is no such choice.")
        return self.choices[int(entry)].reply

    def describe(self, entry: str) -> str:
        return plain_text(self.choices[int(entry)].text)


def computed_choice(labels: Mapping[Key, str], truth: Key | None, hint: str) -> ChoiceQuestion:
    """Return a multiple-choice question whose right answer is the label of `truth`."""
    if truth not in labels:
        raise InputError("In this scene, the answer could not be established.")
    choices = tuple(Choice(label, Reply(key == truth)) for key, label in labels.items())
    return ChoiceQuestion(choices=choices, hints=(hint,))


def yes_or_no(truth: bool | None, hint: str) -> ChoiceQuestion:
    """Return a question whose choices are Yes and No."""
    return computed_choice({True: "Yes", False: "No"}, truth, hint)


@dataclass(frozen=True, kw_only=True)
class NumberQuestion(Question):
    """A question that is answered by typing a number, or "none"."""

    value: float | None  # None if no such number exists
    exact_form: str = ""
    tolerance: float | None = None  # None asks for the digits that are typed to be right

    @property
    def solution(self) -> str:
        if self.value is None:
            return "none"
        return " = ".join(filter(None, dict.fromkeys([self.exact_form, text.trimmed(self.value)])))

    @property
    def precision(self) -> str:
        """The words that say how near an estimate must be, or "" if none will do."""
        return f"to within {self.tolerance:.2g}" if self.tolerance else ""

    def check(self, entry: str) -> Reply:
        if not (typed := bare_answer(entry)):
            raise InputError("Type a number, a formula such as log(5)/3, or 'none'.")
        if _NO_SCORE.fullmatch(typed):
            return Reply(True) if self.value is None else Reply(False, "There is one here.")
        if _INFINITE.fullmatch(typed):
            hint = "Infinity is not a score. If there is no minimizer, answer 'none'."
            return Reply(False, hint if self.value is None else "The answer is finite.")
        given = read_number(typed)
        if self.value is not None and given.is_near(self.value, self.tolerance):
            return Reply(True)
        return Reply(False, self._diagnosis(given))

    def _diagnosis(self, given: TypedNumber) -> str:
        known = [each for each in self.mistakes if given.is_near(each[0], self.tolerance)]
        if known:
            return min(known, key=lambda each: round(abs(each[0] - given.value), 9))[1]
        if self.value is None:
            return "Whatever score you pick, one farther out has a smaller conditional risk."
        if TypedNumber(given.value / 100, given.rounding / 100).is_near(self.value, self.tolerance):
            return "If that is a percentage, add the % sign."
        if self.tolerance is None and math.isclose(given.value, self.value, rel_tol=_CLOSE):
            return "It is close. Give three digits, or the exact form."
        if self.tolerance is None and self.hints:
            return ""
        return f"That is too {'high' if given.value > self.value else 'low'}."


def computed_number(
    value: float | None, mistakes: Mapping[str, float | None], hint: str = "", exact_form: str = ""
) -> NumberQuestion:
    """Return a question about a number. `mistakes` has each reply's wrong value, or else None."""
    wrong = tuple((each, reply) for reply, each in mistakes.items() if each is not None)
    hints = (hint,) if hint else ()
    return NumberQuestion(value=value, mistakes=wrong, hints=hints, exact_form=exact_form)
